#include "report/fit_curve.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>

#include "formats/csv.hpp"
#include "minima/minimum.hpp"
#include "model/data.hpp"
#include "model/objective.hpp"
#include "model/simulation.hpp"
#include "sweep/simulator.hpp"

namespace rootsweep {
namespace {

/// The positions from `first` up to `end` of the unknowns that a node uses, ascending. Columns follow the
/// true unknowns.
std::vector<int> inputs_of(const Graph& graph, NodeId node, int first, int end) {
    std::vector<int> inputs;
    for (const NodeId id : graph.reachable({&node, 1})) {
        if (graph[id].op == Op::unknown && graph[id].immediate >= first && graph[id].immediate < end)
            inputs.push_back(graph[id].immediate - first);
    }
    std::ranges::sort(inputs);
    return inputs;
}

/// The terms of a sum from the left, each with its sign. None if there are too many to draw.
std::vector<std::pair<NodeId, double>> terms_of(const Graph& graph, NodeId sum) {
    constexpr std::size_t most_terms = 64;
    std::vector<std::pair<NodeId, double>> terms;
    for (std::vector<std::pair<NodeId, double>> open{{sum, 1}}; !open.empty();) {
        const auto [id, sign] = open.back();
        open.pop_back();
        const Node& node = graph[id];
        if (node.op == Op::add || node.op == Op::subtract) {
            open.emplace_back(node.args[1], node.op == Op::add ? sign : -sign);
            open.emplace_back(node.args[0], sign);
        } else if (node.op == Op::negate) {
            open.emplace_back(node.args[0], -sign);
        } else {
            terms.emplace_back(id, sign);
        }
        if (terms.size() > most_terms) return {};
    }
    return terms;
}

}  // namespace

std::vector<int> columns_in(const System& system, NodeId node) {
    if (node == no_node) return {};
    const Objective& objective = *system.objective;
    std::vector<int> columns = inputs_of(system.graph, node, objective.unknowns, INT_MAX);
    const auto line = std::ranges::find_if(objective.lines, [node](const FitLine& one) {
        return one.table != no_table && (one.left == node || one.right == node || one.sigma == node);
    });
    if (!objective.simulation || line == objective.lines.end()) return columns;
    const auto cells = std::ssize(objective.sources[line->table].names);
    if (std::erase_if(columns, [cells](int column) { return column >= cells; }) == 0) return columns;
    const Simulation::Table& places = objective.simulation->tables[line->table];
    std::vector<int> all = places.columns;
    all.insert(all.begin(), places.time);
    std::ranges::copy_if(columns, back_inserter(all),
                         [&](int column) { return std::ranges::count(all, column) == 0; });
    return all;
}

std::vector<Component> components_of(const System& system, std::size_t line) {
    const Objective& objective = *system.objective;
    if (objective.simulation) return {};
    std::vector<Component> components;
    Component baseline{.is_baseline = true};
    std::vector<NodeId> linear_terms;
    std::vector<int> uses(objective.unknowns);
    for (const auto& [node, sign] : terms_of(system.graph, objective.lines[line].right)) {
        const std::vector<int> unknowns = inputs_of(system.graph, node, 0, objective.unknowns);
        for (const int unknown : unknowns) ++uses[unknown];
        if (std::ranges::all_of(unknowns, [&](int unknown) { return objective.is_linear[unknown] != 0; })) {
            linear_terms.push_back(node);
            baseline.signs.push_back(sign);
        } else {
            components.push_back({unknowns, make_tape(system.graph, std::array{node}), {sign}});
        }
    }
    if (components.size() < 2) return {};
    for (Component& component : components)
        std::erase_if(component.unknowns, [&](int unknown) { return uses[unknown] > 1; });
    std::ranges::stable_sort(components, {}, &Component::unknowns);
    baseline.tape = make_tape(system.graph, linear_terms);
    if (!linear_terms.empty()) components.insert(components.begin(), std::move(baseline));
    return components;
}

FitCurve::FitCurve(const Problem& problem, const Minimum& minimum, std::size_t line)
    : problem_(problem),
      minimum_(minimum),
      line_(problem.system().objective->lines[line]),
      evaluate_(line_.curve) {}

std::size_t FitCurve::rows() const {
    return line_.table == no_table ? 1 : problem_.data()->tables[line_.table].rows;
}

bool FitCurve::is_simulated() const {
    const Simulation* simulation = problem_.system().objective->simulation.get();
    return simulation != nullptr && line_.table != no_table && simulation->tables[line_.table].time >= 0;
}

std::vector<double> FitCurve::cells_of(const Problem& problem, std::size_t row) const {
    std::vector<double> cells;
    if (line_.table == no_table) return cells;
    for (const Column& column : problem.data()->tables[line_.table].columns) cells.push_back(column[row]);
    return cells;
}

std::optional<FittedPoint> FitCurve::at_row(std::size_t row) {
    if (is_simulated() && awaits_states(problem_))
        problem_ = with_states(problem_, minimum_.x, Slopes::wanted);
    std::vector<double> cells = cells_of(problem_, row);
    if (std::ranges::any_of(cells, [](double cell) { return std::isnan(cell); })) return std::nullopt;
    FittedPoint point = evaluate(std::move(cells));
    return point.is_chosen ? std::optional(std::move(point)) : std::nullopt;
}

FittedPoint FitCurve::at(std::vector<double> cells) {
    return is_simulated() ? at_each({std::move(cells)}).front() : evaluate(std::move(cells));
}

std::vector<FittedPoint> FitCurve::at_each(std::vector<std::vector<double>> rows) {
    if (is_simulated()) rows = rows_with_states(problem_, minimum_.x, line_.table, std::move(rows));
    std::vector<FittedPoint> points;
    points.reserve(rows.size());
    for (std::vector<double>& cells : rows) points.push_back(evaluate(std::move(cells)));
    return points;
}

FittedPoint FitCurve::evaluate(std::vector<double> cells) {
    std::vector<double> inputs = minimum_.x;
    inputs.insert(inputs.end(), cells.begin(), cells.end());
    const std::span<const double> outputs = evaluate_(inputs, problem_.parameter_values());
    const std::span<const double> slopes = outputs.subspan(4);
    const std::vector<double>& covariance = minimum_.curve_covariance;
    double variance = covariance.empty() ? NAN : 0;
    for (std::size_t at = 0; at < covariance.size(); ++at)
        variance += slopes[at / slopes.size()] * covariance[at] * slopes[at % slopes.size()];
    const double sigma = line_.loss == Loss::poisson ? std::sqrt(outputs[1]) : outputs[2];
    if (line_.table != no_table) cells.resize(problem_.system().objective->sources[line_.table].names.size());
    return {std::move(cells),
            outputs[0],
            outputs[1],
            sigma,
            minimum_.quantile * std::sqrt(std::max(variance, 0.0)),
            outputs[3] != 0 && !std::isinf(sigma)};
}

void write_curve_csv(const std::string& path, const Problem& problem, const Minimum& minimum) {
    const Objective& objective = *problem.system().objective;
    std::vector<std::string> names;
    for (const DataSource& source : objective.sources)
        names.insert(names.end(), source.names.begin(), source.names.end());
    CsvWriter csv(path, {{"line"}, names, {"data", "model", "low_95", "high_95", "residual"}});
    for (std::size_t line = 0; line < objective.lines.size(); ++line) {
        FitCurve curve(problem, minimum, line);
        for (std::size_t row = 0; row < curve.rows() && objective.lines[line].has_residual(); ++row) {
            const std::optional<FittedPoint> point = curve.at_row(row);
            if (!point) continue;
            csv.integer(static_cast<std::int64_t>(line) + 1);
            for (int table = 0; table < std::ssize(objective.sources); ++table) {
                table == objective.lines[line].table
                    ? csv.numbers(point->cells)
                    : csv.texts(std::vector<std::string>(objective.sources[table].names.size()));
            }
            const double figures[] = {point->data, point->model, point->model - point->band,
                                      point->model + point->band, point->residual()};
            csv.numbers(figures).end_row();
        }
    }
    csv.commit();
}

}  // namespace rootsweep
