#include "roots/judge/edges.hpp"

#include <algorithm>

#include "arithmetic/interval_evaluator.hpp"
#include "expr/algebra.hpp"
#include "numeric/rewrite.hpp"

namespace rootsweep {
namespace {

/// A short fraction in the interval, from the continued fraction of its middle.
std::optional<mpq_class> short_fraction(const Interval& range) {
    if (range.contains(0)) return mpq_class(0);
    if (std::abs(range.middle().log2()) > 4096) return std::nullopt;
    mpq_class rest;
    mpfr_get_q(rest.get_mpq_t(), range.middle());
    // Any number has a fraction this close with half as many bits below the line.
    const double most_bits = -std::max(range.width().log2(), -static_cast<double>(range.precision())) / 3;
    std::array<mpz_class, 2> tops{0, 1};
    std::array<mpz_class, 2> bottoms{1, 0};
    while (static_cast<double>(mpz_sizeinbase(bottoms[1].get_mpz_t(), 2)) < most_bits) {
        mpz_class whole;
        mpz_fdiv_q(whole.get_mpz_t(), rest.get_num_mpz_t(), rest.get_den_mpz_t());
        tops = {tops[1], whole * tops[1] + tops[0]};
        bottoms = {bottoms[1], whole * bottoms[1] + bottoms[0]};
        const mpq_class fraction(tops[1], bottoms[1]);
        const bool is_short = static_cast<double>(mpz_sizeinbase(bottoms[1].get_mpz_t(), 2)) < most_bits;
        if (is_short && mpfi_is_inside_q(fraction.get_mpq_t(), range) != 0) return fraction;
        if ((rest -= whole) == 0) break;
        rest = 1 / rest;
    }
    return std::nullopt;
}

/// Gaussian elimination on forms.
class Span {
public:
    Form reduced(Form form) const {
        for (const auto& [pivot, row] : rows_) {
            if (const auto term = form.find(pivot); term != form.end()) {
                const mpq_class factor = -term->second / row.at(pivot);
                form = plus(std::move(form), factor, row);
            }
        }
        return form;
    }
    /// `row` must be reduced.
    void add(Monomial pivot, const Form& row) { rows_.emplace_back(std::move(pivot), row); }

private:
    std::vector<std::pair<Monomial, Form>> rows_;
};

/// A problem seen from a tiny box around a root. Each kink that misses the box is replaced by the branch that
/// is taken. Each edge that passes through it gives a *gap*, which is zero if the root is exactly on that
/// edge.
class Surroundings {
public:
    Surroundings(const Problem& problem, IntervalVector box, bool ignore_box)
        : problem_(problem), box_(std::move(box)), system_(problem.system()) {
        for (int i = 0; i < problem.unknown_count() && !ignore_box; ++i) {
            const Unknown& unknown = system_.unknowns[i];
            if (unknown.periodic) continue;
            const Interval low = enclose(unknown.range.low, precision());
            const Interval high = enclose(unknown.range.high, precision());
            beyond_box_ = beyond_box_ || box_[i].below(low) || high.below(box_[i]);
            if (box_[i].meets(low)) gaps_.push_back(offset(i, node_of(system_.graph, unknown.range.low)));
            if (box_[i].meets(high)) gaps_.push_back(offset(i, node_of(system_.graph, unknown.range.high)));
        }
        on_boundary_ = !gaps_.empty();
    }

    /// Where the root is if intervals alone can tell.
    std::optional<Placement> evident() const {
        const std::optional<bool> meets = beyond_box_ ? false : meets_conditions();
        if (meets == false) return Placement::outside;
        return meets && !on_boundary_ ? std::optional(Placement::inside) : std::nullopt;
    }

    /// Where the root is if it can be shown that every gap is zero.
    std::optional<Placement> exact(const Limit& limit, std::span<const double> scales) {
        take_branches();
        const std::optional<bool> meets = meets_conditions();
        if (!meets) return std::nullopt;
        std::vector<NodeId> pins = simple_coordinates();
        pins.insert(pins.end(), gaps_.begin(), gaps_.end());
        if (!closes_gaps(gaps_, limit, scales) && !closes_gaps(pins, limit, scales) &&
            !closes_gaps({}, limit, scales))
            return std::nullopt;
        return !*meets ? Placement::outside : on_boundary_ ? Placement::on_boundary : Placement::inside;
    }

private:
    Bits precision() const { return box_.front().precision(); }
    NodeId offset(int unknown, NodeId value) {
        return system_.graph.apply(Op::subtract, system_.graph.unknown(unknown), value);
    }

    std::optional<bool> meets_conditions() const {
        bool decided = true;
        for (const DecoratedInterval& truth :
             enclose(make_tape(system_.graph, system_.conditions), problem_.parameters(), box_)) {
            if (truth.empty || !truth.range.contains(1)) return false;
            decided = decided && truth.defined && truth.range.is_point();
        }
        return decided ? std::optional(true) : std::nullopt;
    }

    /// In the conditions, a comparison that the box leaves open gives a gap, and takes its value at equality.
    void take_branches() {
        Graph& graph = system_.graph;
        const std::vector<NodeId> of_conditions = graph.reachable(system_.conditions);
        const std::vector<NodeId> nodes = graph.reachable(residuals_of(system_, system_.conditions));
        const std::vector<DecoratedInterval> values =
            enclose(make_tape(graph, nodes), problem_.parameters(), box_);
        const auto value = [&](NodeId id) -> const DecoratedInterval& {
            return values[std::ranges::lower_bound(nodes, id) - nodes.begin()];
        };
        rewrite(system_, [&](NodeId id, const Node& node) {
            const Op op = node.op;
            // Within an integral, one branch need not be taken throughout.
            if (node.args[0] == no_node || graph.is_in_loop(id) || !value(id).defined) return no_node;
            const Interval& a = value(graph[id].args[0]).range;
            const Interval& b = value(graph[id].args[node.args[1] == no_node ? 0 : 1]).range;
            if (op == Op::abs && !a.contains(0))
                return mpfr_sgn(a.low()) > 0 ? node.args[0] : graph.apply(Op::negate, node.args[0]);
            if ((op == Op::min || op == Op::max) && !a.meets(b))
                return node.args[a.below(b) == (op == Op::min) ? 0 : 1];
            if (op != Op::less && op != Op::less_equal && op != Op::equal) return no_node;
            if (value(id).range.is_point()) return graph.number(value(id).range.bounds().low);
            if (!std::ranges::binary_search(of_conditions, id)) return no_node;
            gaps_.push_back(graph.apply(Op::subtract, node.args[0], node.args[1]));
            return graph.number(op == Op::less ? 0 : 1);
        });
    }

    /// Guesses at the coordinates that look like a fraction, or one of pi.
    std::vector<NodeId> simple_coordinates() {
        Graph& graph = system_.graph;
        std::vector<NodeId> guesses;
        for (int i = 0; i < problem_.unknown_count(); ++i) {
            Interval turns(precision());
            mpfi_const_pi(turns);
            mpfi_div(turns, box_[i], turns);
            const std::optional<mpq_class> plain = short_fraction(box_[i]);
            const std::optional<mpq_class> fraction = plain ? plain : short_fraction(turns);
            if (!fraction) continue;
            const NodeId value = graph.apply(Op::divide, graph.decimal(fraction->get_num().get_str()),
                                             graph.decimal(fraction->get_den().get_str()));
            guesses.push_back(offset(i, plain ? value : graph.apply(Op::multiply, value, graph.pi())));
        }
        return guesses;
    }

    /// Solves each pin for an unknown, and puts that into the equations. Suppose that as many of them then
    /// drop out, as zero or as sums of the others, and that the pins and the rest have a certified root in
    /// the box. Then all the equations hold at that root, so it is ours. And any gap that is a sum of them is
    /// zero there.
    bool closes_gaps(const std::vector<NodeId>& pins, const Limit& limit,
                     std::span<const double> scales) const {
        Algebra algebra;
        Span solved;
        const auto forms = [&](std::span<const NodeId> nodes) {
            return algebra.forms_of(make_tape(system_.graph, nodes), [&](const Node& input) {
                return input.op == Op::unknown ? solved.reduced(algebra.atom(input))
                                               : algebra.form_of(problem_.parameters()[input.immediate]);
            });
        };
        std::vector<Equation> kept;
        for (const NodeId pin : pins) {
            const Form form = solved.reduced(forms({&pin, 1}).front());
            for (int i = 0; i < problem_.unknown_count(); ++i) {
                Monomial unknown = algebra.atom({.op = Op::unknown, .immediate = i}).begin()->first;
                if (!form.contains(unknown)) continue;
                solved.add(std::move(unknown), form);
                kept.push_back({.residual = pin});
                break;
            }
        }
        Span zero = solved;
        const std::vector<NodeId> residuals = residuals_of(system_);
        const std::vector<Form> equations = forms(residuals);
        for (std::size_t row = 0; row < equations.size(); ++row) {
            const Form form = zero.reduced(equations[row]);
            if (form.empty()) continue;
            zero.add(form.begin()->first, form);
            kept.push_back({.residual = residuals[row]});
        }
        if (kept.size() != box_.size() ||
            !std::ranges::all_of(forms(gaps_), [&](const Form& gap) { return zero.reduced(gap).empty(); }))
            return false;
        const Problem pinned = Problem({.graph = system_.graph,
                                        .unknowns = system_.unknowns,
                                        .parameters = system_.parameters,
                                        .equations = std::move(kept)})
                                   .with_parameters(problem_.parameters());
        const std::optional<IntervalVector> root = enclose_tightly(pinned, limit, scales);
        return root && holds(box_, *root);
    }

    const Problem& problem_;
    IntervalVector box_;
    System system_;
    std::vector<NodeId> gaps_;
    bool beyond_box_ = false;
    bool on_boundary_ = false;
};

}  // namespace

Placement place_with_proof(const Problem& problem, Limit limit, const Certificate& certificate,
                           const JudgeOptions& options) {
    const auto around = [&](const IntervalVector& box) {
        return Surroundings(problem, box, options.ignore_box);
    };
    if (const auto placement = around(certificate.enclosure).evident()) return *placement;
    // In bits. It tells exp(-1400) from zero, and takes some tenths of a second for 20 unknowns.
    const double highest_goal = problem.unknown_count() <= 32 ? 2048 : 512;
    RefineOptions nearby = RefineOptions::near(problem, to_doubles(limit.x), options.stop);
    nearby.resolves_zeros = false;
    while (true) {
        const std::optional<IntervalVector> root = enclose_tightly(problem, limit, nearby.scales);
        if (root && holds(certificate.unique_in, *root)) {
            if (const auto placement = around(*root).evident()) return *placement;
            const bool is_nested = holds(certificate.unique_in, limit.box) && holds(limit.box, *root);
            if (const auto placement =
                    is_nested ? around(limit.box).exact(limit, nearby.scales) : std::nullopt)
                return *placement;
        }
        if (limit.accuracy > 0.9 * highest_goal) break;
        const double accuracy = limit.accuracy;
        nearby.goal = std::min(highest_goal, 4 * accuracy + 64);
        std::optional<Limit> finer = refine(problem, limit.x, nearby);
        if (!finer || finer->accuracy <= accuracy) break;
        limit = *std::move(finer);
    }
    return Placement::undecided;
}

}  // namespace rootsweep
