#include "codegen/event_formulas.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "expr/derivative.hpp"
#include "expr/rebuild.hpp"
#include "expr/term.hpp"
#include "kernel/events.hpp"
#include "model/events.hpp"

namespace rootsweep {
namespace {

using Formulas = std::vector<NodeId>;

class EventWriter {
public:
    EventWriter(const System& system, Graph& graph) : system_(system), graph_(graph) {
        const int n = static_cast<int>(system.unknowns.size());
        for (int i = 0; i < n; ++i) {
            now_.push_back(graph.unknown(i));
            before_.push_back(graph.unknown(n + i));
        }
    }

    EventFormulas write() {
        Term any = number(0);
        Formulas state = now_;
        for (const TimeEvent& event : system_.events) {
            const Term was_false = select(is(kernel::Occasion::start), number(event.initially ? 1 : 0),
                                          1 - at(before_, event.condition, equalities_at(before_, event)));
            Term fires = was_false * holds(event, now_);
            any = apply(Op::max, any, fires);
            if (event.revocable) fires = fires * holds(event, state);
            const Formulas seen = event.jointly ? now_ : state;
            for (const auto& [unknown, value] : event.assignments)
                state[unknown] = select(fires, at(seen, value), term(state[unknown])).id();
            for (const NodeId crossing : crossings_of(system_, event))
                turn_back(event, crossing, fires, state);
        }
        return {any.id(), std::move(state)};
    }

private:
    Term term(NodeId id) const { return {graph_, id}; }
    Term number(double value) const { return term(graph_.number(value)); }
    Term is(kernel::Occasion occasion) const {
        const Term given = term(graph_.unknown(2 * static_cast<int>(now_.size())));
        return apply(Op::equal, given, number(static_cast<double>(occasion)));
    }
    bool is_timed(NodeId formula) const {
        return std::ranges::all_of(graph_.reachable({&formula, 1}), [&](NodeId id) {
            if (graph_[id].op != Op::unknown) return true;
            const Equation& equation = system_.equations[graph_[id].immediate];
            return equation.rate_of && graph_.exact_value(equation.residual) == 1.0;
        });
    }

    /// The formula's size if none of its sums cancelled, against which its rounding counts.
    Term magnitude_of(NodeId formula) const {
        std::map<NodeId, Term> sizes;
        for (const NodeId id : graph_.reachable({&formula, 1})) {
            const Node node = graph_[id];
            const bool is_sum = node.op == Op::add || node.op == Op::subtract;
            const bool is_product = node.op == Op::multiply || node.op == Op::divide;
            sizes.emplace(
                id, graph_.depends_on_unknowns(id) && (is_sum || is_product)
                        ? apply(is_sum ? Op::add : node.op, sizes.at(node.args[0]), sizes.at(node.args[1]))
                        : apply(Op::abs, term(id)));
        }
        return sizes.at(formula);
    }

    /// The difference of the two sides. One of times is zero where it is only rounding, and a `floor` in it
    /// has then stepped: 0.3 is no multiple of 0.1 in doubles, but a row at that time follows the third dose.
    Term gap_of(NodeId comparison) const {
        constexpr double rounding = 0x1p-51;
        const Node sides = graph_[comparison];
        NodeId gap = (term(sides.args[0]) - term(sides.args[1])).id();
        if (!is_timed(gap)) return term(gap);
        const Term size = magnitude_of(gap);
        rebuild(graph_, std::array{&gap}, [&](NodeId id, const Node& node) {
            if (node.op != Op::floor || !graph_.depends_on_unknowns(id) || graph_.is_in_loop(id))
                return no_node;
            return apply(Op::floor, term(node.args[0]) + rounding * magnitude_of(node.args[0])).id();
        });
        return select(apply(Op::less_equal, apply(Op::abs, term(gap)), 2 * rounding * size), number(0),
                      term(gap));
    }

    /// The inequalities of times that the condition joins with `and` and `or`.
    std::vector<NodeId> time_limits_of(NodeId condition) const {
        std::vector<NodeId> limits;
        for (std::set<NodeId> pending{condition}; !pending.empty();) {
            const NodeId id = pending.extract(std::prev(pending.end())).value();
            const Node node = graph_[id];
            if (node.op == Op::min || node.op == Op::max) pending.insert({node.args[0], node.args[1]});
            if ((node.op == Op::less || node.op == Op::less_equal) && graph_.depends_on_unknowns(id) &&
                is_timed(id))
                limits.push_back(id);
        }
        return limits;
    }

    /// Whether each of the event's crossings is met exactly at this state.
    std::map<NodeId, NodeId> equalities_at(const Formulas& state, const TimeEvent& event) const {
        std::map<NodeId, NodeId> truths;
        for (const NodeId equality : crossings_of(system_, event))
            truths[equality] = at(state, apply(Op::equal, gap_of(equality), number(0)).id()).id();
        return truths;
    }

    /// The formula at another state. `images` has the nodes that are replaced as they stand.
    Term at(const Formulas& state, NodeId formula, std::map<NodeId, NodeId> images = {}) const {
        for (const NodeId id : graph_.reachable({&formula, 1})) {
            Node node = graph_[id];
            if (!graph_.depends_on_unknowns(id)) images.try_emplace(id, id);
            if (node.op == Op::unknown) images.try_emplace(id, state[node.immediate]);
            if (images.contains(id)) continue;
            for (NodeId& argument : node.args) argument = argument == no_node ? no_node : images.at(argument);
            images[id] = graph_.add(node);
        }
        return term(images.at(formula));
    }

    /// Whether the two sides have met on the way to this state. Both gaps are taken on one branch of each
    /// `floor`, so that mod(t, 24) passes 0 once a day, either way, and does not pass 12 as it wraps.
    Term has_crossed(NodeId equality, const Formulas& state) const {
        const NodeId gap = gap_of(equality).id();
        const auto on_branches_of = [&](const Formulas& place) {
            std::map<NodeId, NodeId> branches;
            for (const NodeId id : graph_.reachable({&gap, 1})) {
                if (graph_[id].op == Op::floor) branches[id] = at(place, id).id();
            }
            return apply(Op::sign, at(before_, gap, branches)) * apply(Op::sign, at(state, gap, branches));
        };
        const Term present = on_branches_of(state);
        const Term earlier = on_branches_of(before_);
        return apply(Op::less, present.id() == earlier.id() ? present : apply(Op::min, present, earlier),
                     number(0));
    }

    Term has_met(NodeId comparison, const Formulas& state) const {
        return apply(Op::max, at(state, apply(Op::equal, gap_of(comparison), number(0)).id()),
                     has_crossed(comparison, state));
    }

    /// An event's own jump onto or across an equality is no crossing. A step ends just past the time of one,
    /// so a limit at that same time, as in `mod(t, 24) = 0 and t <= 72`, is judged as if it had not.
    Term holds(const TimeEvent& event, const Formulas& state) const {
        std::map<NodeId, NodeId> images;
        Term is_due = number(0);
        for (const NodeId equality : crossings_of(system_, event)) {
            const Term met = select(is(kernel::Occasion::jump), number(0), has_met(equality, state));
            images[equality] = met.id();
            if (is_timed(equality)) is_due = apply(Op::max, is_due, met);
        }
        for (const NodeId limit :
             is_due.is_zero() ? std::vector<NodeId>() : time_limits_of(event.condition)) {
            const Term at_limit = number(graph_[limit].op == Op::less_equal ? 1 : 0);
            images[limit] = select(is_due * has_met(limit, state), at_limit, at(state, limit)).id();
        }
        return at(state, event.condition, std::move(images));
    }

    /// A ball that bounces at `y = 0` is just below the floor, and would cross it again on its way up. So
    /// where an event reverses the crossing that fired it, that crossing is undone.
    void turn_back(const TimeEvent& event, NodeId equality, Term fires, Formulas& state) const {
        if (is_timed(equality)) return;
        const NodeId gap = gap_of(equality).id();
        const std::vector<JacobianEntry> slopes = jacobian(graph_, {&gap, 1}, now_);
        Term speed = number(0);
        for (const JacobianEntry& slope : slopes) {
            const Equation& equation = system_.equations[slope.column];
            const bool is_assigned =
                std::ranges::count(event.assignments, slope.column, &std::pair<int, NodeId>::first) > 0;
            if (is_assigned || !equation.rate_of) return;
            speed = speed + term(slope.node) * term(equation.residual);
        }
        if (!graph_.depends_on_unknowns(speed.id())) return;
        const Term reverses = apply(Op::less, speed * at(state, speed.id()), number(0));
        const Term is_undone = select(fires * has_crossed(equality, now_), reverses, number(0));
        for (const JacobianEntry& slope : slopes) {
            const int i = slope.column;
            const Term is_untouched = apply(Op::equal, term(state[i]), term(now_[i]));
            state[i] = select(is_undone * is_untouched, term(before_[i]), term(state[i])).id();
        }
    }

    const System& system_;
    Graph& graph_;
    Formulas now_;
    Formulas before_;
};

}  // namespace

EventFormulas event_formulas(const System& system, Graph& graph) {
    return EventWriter(system, graph).write();
}

}  // namespace rootsweep
