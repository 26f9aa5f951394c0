#include "model/objective.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "expr/derivative.hpp"
#include "expr/operations.hpp"
#include "kernel/minima/layout.hpp"
#include "model/limit_at_zero.hpp"

namespace rootsweep {
namespace {

using kernel::packed;
using kernel::Statistic;
using Nodes = std::vector<NodeId>;

class Differentiator {
public:
    Differentiator(Graph& graph, int unknowns) : graph_(graph), n_(unknowns), zero_(graph, graph.number(0)) {
        for (int i = 0; i < n_; ++i) unknowns_.push_back(graph.unknown(i));
    }

    Term term(NodeId id) const { return {graph_, id}; }
    Terms terms(Nodes nodes) const {
        Tape tape = make_tape(graph_, nodes);
        return {std::move(nodes), std::move(tape)};
    }

    Nodes gradient(NodeId function) const {
        Nodes slopes(n_, zero_.id());
        for (const JacobianEntry& entry : jacobian(graph_, {&function, 1}, unknowns_))
            slopes[entry.column] = entry.node;
        return slopes;
    }

    /// The expansion with this one's value and gradient, and the true Hessian.
    Nodes exact(Nodes expansion) const {
        expansion.resize(1 + n_);
        const std::vector<JacobianEntry> entries =
            jacobian(graph_, std::span(expansion).subspan(1), unknowns_);
        expansion.resize(kernel::expansion_size(n_), zero_.id());
        for (const JacobianEntry& entry : entries) {
            if (entry.row >= entry.column) expansion[1 + n_ + packed(entry.row, entry.column)] = entry.node;
        }
        return expansion;
    }

    Summand of_formula(NodeId formula) const {
        Nodes start = gradient(formula);
        start.insert(start.begin(), formula);
        const Terms expansion = terms(exact(start));
        return {no_table, {terms({formula}), expansion, expansion}};
    }

    Summand of_lines(const Objective& objective, int table) const {
        Nodes descent(kernel::expansion_size(n_), zero_.id());
        Nodes statistics(Statistic::count(n_, objective.mixes_errors), zero_.id());
        for (const FitLine& line : objective.lines) {
            if (line.table == table) add(objective, line, descent, statistics);
        }
        Summand summand{table};
        const NodeId filter = table == no_table ? no_node : objective.sources[table].filter;
        for (Nodes nodes : {Nodes{descent[0]}, descent, exact(descent), statistics}) {
            for (NodeId& node : nodes) {
                if (filter != no_node) node = select(term(filter), term(node), zero_).id();
            }
            summand.terms.push_back(terms(std::move(nodes)));
        }
        return summand;
    }

    Term residual(const FitLine& line) const {
        const Term difference = term(line.right) - term(line.left);
        return line.sigma == no_node ? difference : difference / term(line.sigma);
    }

    /// Marks the unknowns that these nodes use.
    std::vector<char> unknowns_in(const Nodes& nodes) const {
        std::vector<char> is_used(n_);
        for (const NodeId id : graph_.reachable(nodes)) {
            if (graph_[id].op == Op::unknown && graph_[id].immediate < n_) is_used[graph_[id].immediate] = 1;
        }
        return is_used;
    }

    /// The nodes at which a derivative may jump, or miss a jump of the value.
    Nodes breaks_in(const Nodes& nodes) const {
        Nodes breaks;
        for (const NodeId id : graph_.reachable(nodes)) {
            const Node& node = graph_[id];
            if (node.op == Op::select) breaks.push_back(node.args[0]);
            const bool may_meet_cut = node.op == Op::atan2 && !(graph_.exact_value(node.args[1]) >= 0.0);
            if (node.op == Op::floor || may_meet_cut || operation(node.op).kink != kernel::Kink::none)
                breaks.push_back(id);
        }
        return breaks;
    }

    /// A power's edge, and a test for equality, matter at single points only.
    bool has_kinks(const Nodes& nodes) const {
        Nodes breaks = breaks_in(nodes);
        std::erase_if(breaks,
                      [&](NodeId id) { return graph_[id].op == Op::pow || graph_[id].op == Op::equal; });
        return std::ranges::count(unknowns_in(breaks), 1) > 0;
    }

private:
    /// A row's loss as a function of its residual r.
    struct Shape {
        Term loss;
        Term slope;
        Term weight;  ///< Positive, and near the second derivative: that makes it Gauss and Newton's step.
        Term information;  ///< The weight for the errors.
        Term is_inlier;
    };

    Shape shape_of(const FitLine& line, Term r) const {
        const Term one = r.number(1);
        const Term half_square = 0.5 * r.power(2);
        if (line.loss == Loss::squares) return {half_square, r, one, one, one};
        if (line.loss == Loss::huber) {
            const Term limit = term(line.threshold);
            const Term size = apply(Op::abs, r);
            const Term is_inlier = apply(Op::less_equal, size, limit);
            return {select(is_inlier, half_square, limit * (size - 0.5 * limit)),
                    select(is_inlier, r, limit * apply(Op::sign, r)), select(is_inlier, one, limit / size),
                    one, is_inlier};
        }
        const Term count = term(line.left);
        const Term mean = term(line.right);
        // y log(y/m) is zero for a count of zero, though m must still be positive.
        const Term divisor = select(apply(Op::equal, count, zero_), one, count);
        const Term logarithm = apply(Op::log, mean / divisor);
        const Term loss = r - term(graph_.apply(Op::multiply, count.id(), logarithm.id()));
        return {loss, r / mean, 1 / mean, 1 / mean, one};
    }

    void add(const Objective& objective, const FitLine& line, Nodes& descent, Nodes& statistics) const {
        const auto add_to = [&](NodeId& sum, Term more) { sum = (term(sum) + more).id(); };
        const Term r = residual(line);
        const Nodes slopes = gradient(r.id());
        const Shape shape = shape_of(line, r);
        add_to(descent[0], shape.loss);
        add_to(statistics[Statistic::rss], r.power(2));
        add_to(statistics[Statistic::points], r.number(1));
        const bool stands_apart = objective.mixes_errors && line.states_noise();
        if (!stands_apart) {
            add_to(statistics[Statistic::scatter], shape.slope.power(2) / shape.information);
            add_to(statistics[Statistic::scattered], r.number(1));
            add_to(statistics[Statistic::inliers], shape.is_inlier);
        }
        for (int i = 0; i < n_; ++i) {
            if (slopes[i] == zero_.id()) continue;
            add_to(descent[1 + i], shape.slope * term(slopes[i]));
            for (int j = 0; j <= i; ++j) {
                if (slopes[j] == zero_.id()) continue;
                add_to(descent[1 + n_ + packed(i, j)], shape.weight * term(slopes[i]) * term(slopes[j]));
                const Term information = shape.information * term(slopes[i]) * term(slopes[j]);
                add_to(statistics[Statistic::information + packed(i, j)], information);
                if (stands_apart)
                    add_to(statistics[Statistic::information + packed(n_, 0) + packed(i, j)], information);
            }
        }
    }

    Graph& graph_;
    int n_;
    Term zero_;
    Nodes unknowns_;
};

/// An unknown joins the set if no slope by it uses itself or a member, and it is in no constraint or kink.
std::vector<char> linear_unknowns(const Differentiator& tools, const Nodes& residuals,
                                  const Formulation& formulation, int n) {
    std::vector<Nodes> slopes(n);
    for (const NodeId residual : residuals) {
        const Nodes gradient = tools.gradient(residual);
        for (int i = 0; i < n; ++i) slopes[i].push_back(gradient[i]);
    }
    Nodes constraints = formulation.inequalities;
    constraints.insert(constraints.end(), formulation.equations.begin(), formulation.equations.end());
    for (const NodeId node : tools.breaks_in(residuals)) constraints.push_back(node);
    const std::vector<char> is_barred = tools.unknowns_in(constraints);
    std::vector<char> is_linear(n);
    for (int i = 0; i < n; ++i) {
        const std::vector<char> uses = tools.unknowns_in(slopes[i]);
        is_linear[i] = static_cast<char>(is_barred[i] == 0);
        for (int j = 0; j <= i; ++j) {
            if (uses[j] != 0 && is_linear[j] != 0) is_linear[i] = 0;
        }
    }
    return is_linear;
}

void add_fit(Objective& objective, const Formulation& formulation, const Differentiator& tools) {
    std::vector<FitLine>& lines = objective.lines;
    Nodes residuals;
    for (const FitLine& line : lines) residuals.push_back(tools.residual(line).id());
    const auto all_have = [&](Loss loss) {
        return std::ranges::count(lines, loss, &FitLine::loss) == std::ssize(lines);
    };
    objective.is_linear = linear_unknowns(tools, residuals, formulation, objective.unknowns);
    objective.is_least_squares = all_have(Loss::squares);
    objective.value_factor = all_have(Loss::huber) ? 1 : 2;
    objective.scales_errors = !std::ranges::all_of(lines, &FitLine::states_noise);
    objective.mixes_errors = objective.scales_errors && std::ranges::any_of(lines, &FitLine::states_noise);
    objective.has_kinks = tools.has_kinks(residuals);

    for (FitLine& line : lines) {
        for (NodeId* side : {&line.left, &line.right})
            *side = with_limits_at_zero(tools.term(*side), objective.unknowns).id();
        const auto or_one = [&](NodeId id) {
            return id == no_node ? tools.term(line.left).number(1).id() : id;
        };
        Nodes curve{line.left, line.right, or_one(line.sigma),
                    or_one(line.table == no_table ? no_node : objective.sources[line.table].filter)};
        for (const NodeId slope : tools.gradient(line.right)) curve.push_back(slope);
        line.curve = tools.terms(curve).tape;
    }
    for (int table = no_table; table < std::ssize(objective.sources); ++table) {
        if (std::ranges::count(lines, table, &FitLine::table) > 0)
            objective.summands.push_back(tools.of_lines(objective, table));
    }
}

}  // namespace

bool Objective::is_linear_fit() const {
    return is_least_squares && std::ranges::count(is_linear, 0) == 0 && constraints.empty() &&
           allowed[Sum::value].tape.steps.size() == 1;
}

const DataSource* Objective::grouped() const {
    const auto found = std::ranges::find_if(sources, [](const DataSource& one) { return !one.by.empty(); });
    return found == sources.end() ? nullptr : &*found;
}

void differentiate(Objective& objective, const Formulation& formulation, Graph& graph) {
    const Differentiator tools(graph, objective.unknowns);
    if (objective.is_fit()) {
        add_fit(objective, formulation, tools);
    } else {
        const bool is_maximum = objective.kind == Objective::Kind::maximize;
        objective.summands = {tools.of_formula(is_maximum ? graph.apply(Op::negate, formulation.formula)
                                                          : formulation.formula)};
        objective.is_linear.assign(objective.unknowns, 0);
        objective.value_factor = is_maximum ? -1 : 1;
        objective.has_kinks = tools.has_kinks({formulation.formula});
    }
    for (const NodeId function : formulation.equations)
        objective.constraints.push_back({tools.of_formula(function), true});
    for (const NodeId function : formulation.inequalities)
        objective.constraints.push_back({tools.of_formula(function)});
    objective.allowed.terms = {tools.terms({formulation.allowed})};
}

System as_least_squares(System equations) {
    Graph& graph = equations.graph;
    Objective objective{.unknowns = static_cast<int>(equations.unknowns.size())};
    for (const Equation& equation : std::exchange(equations.equations, {}))
        objective.lines.push_back({.left = graph.number(0), .right = equation.residual});
    Formulation formulation{.allowed = graph.number(1)};
    for (const NodeId condition : equations.conditions)
        formulation.allowed = graph.apply(Op::multiply, formulation.allowed, condition);
    differentiate(objective, formulation, graph);
    for (Unknown& unknown : equations.unknowns) unknown.is_open = unknown.range_is_assumed;
    equations.objective = std::make_shared<const Objective>(std::move(objective));
    return equations;
}

bool same_sums(const Objective& one, const Objective& other) {
    const auto summand = [](const Summand& part) { return std::pair(part.table, part[Sum::value].tape); };
    const auto constraint = [](const Constraint& part) {
        return std::pair(part.is_equation, part.function[Sum::value].tape);
    };
    const auto names = &DataSource::names;
    return one.kind == other.kind && one.scales_errors == other.scales_errors &&
           one.mixes_errors == other.mixes_errors &&
           std::ranges::equal(one.sources, other.sources, {}, names, names) &&
           std::ranges::equal(one.summands, other.summands, {}, summand, summand) &&
           std::ranges::equal(one.constraints, other.constraints, {}, constraint, constraint);
}

}  // namespace rootsweep
