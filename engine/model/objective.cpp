#include "model/objective.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "expr/derivative.hpp"
#include "expr/operations.hpp"
#include "expr/special/special.hpp"
#include "kernel/minima/layout.hpp"
#include "model/limit_at_zero.hpp"
#include "model/simulation.hpp"

namespace rootsweep {
namespace {

using kernel::packed;
using kernel::Statistic;
using Nodes = std::vector<NodeId>;

Term residual_of(const FitLine& line, Graph& graph) {
    const Term difference = Term(graph, line.right) - Term(graph, line.left);
    if (line.weight != no_node) return difference * apply(Op::sqrt, Term(graph, line.weight));
    return line.sigma == no_node ? difference : difference / Term(graph, line.sigma);
}

/// A row's loss as a function of its residual r.
struct Shape {
    Term loss;
    Term slope;
    Term weight;       ///< Positive, and near the second derivative: that makes it Gauss and Newton's step.
    Term information;  ///< The weight for the errors.
    Term is_inlier;
};

/// One for a count of zero, since y log y is zero there.
Term nonzero(Term count) {
    return select(apply(Op::equal, count, count.number(0)), count.number(1), count);
}

Shape shape_of(const FitLine& line, Term r) {
    Graph& graph = r.graph();
    const Term one = r.number(1);
    const Term half_square = 0.5 * r.power(2);
    if (line.loss == Loss::huber) {
        const Term limit(graph, line.threshold);
        const Term size = apply(Op::abs, r);
        const Term is_inlier = apply(Op::less_equal, size, limit);
        return {select(is_inlier, half_square, limit * (size - 0.5 * limit)),
                select(is_inlier, r, limit * apply(Op::sign, r)), select(is_inlier, one, limit / size), one,
                is_inlier};
    }
    if (line.loss != Loss::poisson) return {half_square, r, one, one, one};
    const Term count(graph, line.left);
    const Term mean(graph, line.right);
    // The mean must be positive for a count of zero too, so this product is not simplified.
    const Term loss = r - apply(Op::multiply, count, apply(Op::log, mean / nonzero(count)));
    // An empty row whose mean tends to 0 would have infinite information, though it only bounds that mean.
    constexpr double least_mean_of_empty_row = 1e-4;
    const Term least =
        select(apply(Op::equal, count, r.number(0)), r.number(least_mean_of_empty_row), r.number(0));
    return {loss, r / mean, 1 / mean, 1 / apply(Op::max, mean, least), one};
}

/// What a row's negative log-likelihood has beside the loss of its residual.
Term normalisation_of(const FitLine& line, Graph& graph) {
    if (line.loss == Loss::poisson) {
        const Term count(graph, line.left);
        const NodeId log_factorial =
            special::add_call(graph, {special::position_of("lgamma")}, graph.number(0), (1 + count).id());
        return Term(graph, log_factorial) + count - count * apply(Op::log, nonzero(count));
    }
    const Term sigma(graph, line.sigma);
    return apply(Op::log, sigma) + 0.5 * apply(Op::log, 2 * sigma.pi());
}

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

    Nodes expansion_of(NodeId formula) const {
        Nodes start = gradient(formula);
        start.insert(start.begin(), formula);
        return exact(start);
    }

    Summand of_formula(NodeId formula) const {
        const Terms expansion = terms(expansion_of(formula));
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

    void add_summands(Objective& objective) const {
        for (int table = no_table; table < std::ssize(objective.sources); ++table) {
            if (std::ranges::count(objective.lines, table, &FitLine::table) > 0)
                objective.summands.push_back(of_lines(objective, table));
        }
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
    void add(const Objective& objective, const FitLine& line, Nodes& descent, Nodes& statistics) const {
        const auto add_to = [&](NodeId& sum, Term more) { sum = (term(sum) + more).id(); };
        const bool stands_apart = objective.mixes_errors && line.states_noise();
        const auto add_to_matrices = [&](int at, Term weight, Term information) {
            add_to(descent[1 + n_ + at], weight);
            add_to(statistics[Statistic::information + at], information);
            if (stands_apart) add_to(statistics[Statistic::information + packed(n_, 0) + at], information);
        };
        const RowLoss row = row_loss(objective, line, graph_);
        add_to(descent[0], term(row.loss));
        for (int k = 0; k < Statistic::information; ++k) add_to(statistics[k], term(row.statistics[k]));
        for (const RowLoss::Part& part : row.parts) {
            const Nodes slopes = gradient(part.function);
            for (int i = 0; i < n_; ++i) {
                if (slopes[i] == zero_.id()) continue;
                add_to(descent[1 + i], term(part.slope) * term(slopes[i]));
                for (int j = 0; j <= i; ++j) {
                    if (slopes[j] == zero_.id()) continue;
                    add_to_matrices(packed(i, j), term(part.weight) * term(slopes[i]) * term(slopes[j]),
                                    term(part.information) * term(slopes[i]) * term(slopes[j]));
                }
            }
        }
        if (!row.adds_hessian) return;
        const Nodes expansion = expansion_of(row.loss);
        for (int at = 0; at < packed(n_, 0); ++at)
            add_to_matrices(at, term(expansion[1 + n_ + at]), term(expansion[1 + n_ + at]));
    }

    Graph& graph_;
    int n_;
    Term zero_;
    Nodes unknowns_;
};

/// An unknown joins the set if no slope by it uses itself or a member, and it is in no constraint or kink,
/// nor in the `others`.
std::vector<char> linear_unknowns(const Differentiator& tools, const Nodes& residuals, const Nodes& others,
                                  const Formulation& formulation, int n) {
    std::vector<Nodes> slopes(n);
    for (const NodeId residual : residuals) {
        const Nodes gradient = tools.gradient(residual);
        for (int i = 0; i < n; ++i) slopes[i].push_back(gradient[i]);
    }
    Nodes constraints = formulation.inequalities;
    constraints.insert(constraints.end(), formulation.equations.begin(), formulation.equations.end());
    constraints.insert(constraints.end(), others.begin(), others.end());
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

void add_lines(Objective& objective, const Formulation& formulation, const Differentiator& tools,
               Graph& graph) {
    std::vector<FitLine>& lines = objective.lines;
    classify_lines(objective);
    Nodes residuals;
    Nodes others;
    for (const FitLine& line : lines) {
        (line.has_residual() ? residuals : others).push_back(residual_of(line, graph).id());
        if (line.loss == Loss::normal) others.push_back(line.sigma);
    }
    objective.is_linear = linear_unknowns(tools, residuals, others, formulation, objective.unknowns);
    objective.has_kinks = tools.has_kinks(residuals) || tools.has_kinks(others);

    for (FitLine& line : lines) {
        for (NodeId* node : {&line.left, &line.right, &line.sigma}) {
            if (node != &line.sigma || line.loss == Loss::normal)
                *node = with_limits_at_zero(tools.term(*node), objective.unknowns).id();
        }
        const auto or_one = [&](NodeId id) { return id == no_node ? graph.number(1) : id; };
        const NodeId sigma =
            line.weight == no_node ? or_one(line.sigma) : (1 / apply(Op::sqrt, tools.term(line.weight))).id();
        Nodes curve{line.left, line.right, sigma,
                    or_one(line.table == no_table ? no_node : objective.sources[line.table].filter)};
        for (const NodeId slope : tools.gradient(line.right)) curve.push_back(slope);
        line.curve = tools.terms(curve).tape;
    }
    tools.add_summands(objective);
}

}  // namespace

bool uses_unknowns(const Objective& objective, const Graph& graph, NodeId node) {
    return std::ranges::any_of(graph.reachable({&node, 1}), [&](NodeId id) {
        return graph[id].op == Op::unknown && graph[id].immediate < objective.unknowns;
    });
}

RowLoss row_loss(const Objective& objective, const FitLine& line, Graph& graph) {
    const NodeId zero = graph.number(0);
    const NodeId one = graph.number(1);
    if (!line.has_residual()) {
        const NodeId loss = line.loss == Loss::loglik ? graph.apply(Op::negate, line.right) : line.right;
        // A term of the data alone, such as the Jacobian of a transformation, is no further point.
        const NodeId point = uses_unknowns(objective, graph, loss) ? one : zero;
        return {loss, {{loss, one, zero, zero}}, true, {zero, point, point, point, point}};
    }
    const Term r = residual_of(line, graph);
    const Shape shape = shape_of(line, r);
    RowLoss row{shape.loss.id(), {{r.id(), shape.slope.id(), shape.weight.id(), shape.information.id()}}};
    if (objective.is_likelihood) row.loss = (shape.loss + normalisation_of(line, graph)).id();
    if (line.loss == Loss::normal) {
        // Fisher's scoring: the mean and the logarithm of sigma are orthogonal.
        const Term sigma(graph, line.sigma);
        const NodeId precision = (1 / sigma.power(2)).id();
        row.parts = {
            {graph.apply(Op::subtract, line.right, line.left), (r / sigma).id(), precision, precision},
            {apply(Op::log, sigma).id(), (1 - r.power(2)).id(), graph.number(2), graph.number(2)}};
    }
    const Term point(graph, line.weight == no_node ? one : graph.apply(Op::less, zero, line.weight));
    row.statistics = {r.power(2).id(), point.id(), (shape.slope.power(2) / shape.information).id(),
                      point.id(), (point * shape.is_inlier).id()};
    if (objective.mixes_errors && line.states_noise())
        std::fill(row.statistics.begin() + Statistic::scatter, row.statistics.end(), zero);
    return row;
}

void classify_lines(Objective& objective) {
    if (!objective.is_fit()) return;
    const std::vector<FitLine>& lines = objective.lines;
    const auto count = [&](Loss loss) { return std::ranges::count(lines, loss, &FitLine::loss); };
    objective.is_least_squares = count(Loss::squares) == std::ssize(lines);
    objective.is_likelihood = count(Loss::normal) + count(Loss::loglik) > 0;
    objective.has_residuals = std::ranges::any_of(lines, &FitLine::has_residual);
    objective.value_factor = objective.is_likelihood || count(Loss::huber) == std::ssize(lines) ? 1 : 2;
    objective.scales_errors = !std::ranges::all_of(lines, &FitLine::states_noise);
    objective.mixes_errors = objective.scales_errors && std::ranges::any_of(lines, &FitLine::states_noise);
}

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
    const bool is_maximum = objective.kind == Objective::Kind::maximize;
    if (is_maximum) objective.value_factor = -1;
    if (!objective.lines.empty()) {
        add_lines(objective, formulation, tools, graph);
    } else {
        objective.summands = {tools.of_formula(is_maximum ? graph.apply(Op::negate, formulation.formula)
                                                          : formulation.formula)};
        objective.is_linear.assign(objective.unknowns, 0);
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

static void keep_lines(Objective& objective, const std::vector<std::size_t>& positions, Graph& graph) {
    const std::vector<FitLine> lines = std::exchange(objective.lines, {});
    for (const std::size_t at : positions) objective.lines.push_back(lines[at]);
    objective.summands.clear();
    Differentiator(graph, objective.unknowns).add_summands(objective);
    if (!objective.simulation) return;
    Simulation simulation = *objective.simulation;
    keep_lines(simulation.by_states, positions, graph);
    for (int table = 0; table < std::ssize(simulation.tables); ++table) {
        if (std::ranges::count(objective.lines, table, &FitLine::table) == 0)
            simulation.tables[table].time = -1;
    }
    objective.simulation = std::make_shared<const Simulation>(std::move(simulation));
}

std::pair<System, System> split_by_groups(const System& system, const std::vector<bool>& is_grouped) {
    const Objective& whole = *system.objective;
    const auto part = [&](bool of_groups) {
        System copy = system;
        const Differentiator tools(copy.graph, whole.unknowns);
        const auto uses_own = [&](Nodes nodes) {
            std::erase(nodes, no_node);
            const std::vector<char> is_used = tools.unknowns_in(nodes);
            return std::count(is_used.begin() + whole.shared, is_used.end(), 1) > 0;
        };
        Objective objective = whole;
        std::vector<std::size_t> kept;
        for (std::size_t at = 0; at < whole.lines.size(); ++at) {
            const FitLine& line = whole.lines[at];
            if (of_groups == ((line.table != no_table && is_grouped[line.table]) ||
                              uses_own({line.left, line.right, line.sigma})))
                kept.push_back(at);
        }
        keep_lines(objective, kept, copy.graph);
        std::erase_if(objective.constraints, [&](const Constraint& constraint) {
            return of_groups != uses_own(constraint.function[Sum::value].nodes);
        });
        copy.objective = std::make_shared<const Objective>(std::move(objective));
        return copy;
    };
    return {part(true), part(false)};
}

bool same_sums(const Objective& one, const Objective& other) {
    const auto summand = [](const Summand& part) { return std::pair(part.table, part[Sum::value].tape); };
    const auto constraint = [](const Constraint& part) {
        return std::pair(part.is_equation, part.function[Sum::value].tape);
    };
    const auto names = &DataSource::names;
    if (one.simulation && other.simulation ? !same_model(*one.simulation, *other.simulation)
                                           : one.simulation != other.simulation)
        return false;
    return one.kind == other.kind && one.scales_errors == other.scales_errors &&
           one.mixes_errors == other.mixes_errors && one.shared == other.shared &&
           std::ranges::equal(one.sources, other.sources, {}, names, names) &&
           std::ranges::equal(one.summands, other.summands, {}, summand, summand) &&
           std::ranges::equal(one.constraints, other.constraints, {}, constraint, constraint);
}

}  // namespace rootsweep
