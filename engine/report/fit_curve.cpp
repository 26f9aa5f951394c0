#include "report/fit_curve.hpp"

#include <algorithm>
#include <cmath>

#include "formats/csv.hpp"
#include "minima/minimum.hpp"
#include "model/data.hpp"
#include "model/objective.hpp"

namespace rootsweep {

FitCurve::FitCurve(const Problem& problem, const Minimum& minimum, std::size_t line)
    : problem_(problem),
      minimum_(minimum),
      line_(problem.system().objective->lines[line]),
      evaluate_(line_.curve) {}

std::size_t FitCurve::rows() const {
    return line_.table == no_table ? 1 : problem_.data()->tables[line_.table].rows;
}

std::optional<FittedPoint> FitCurve::at_row(std::size_t row) {
    std::vector<double> cells;
    if (line_.table != no_table) {
        for (const Column& column : problem_.data()->tables[line_.table].columns)
            cells.push_back(column[row]);
    }
    if (std::ranges::any_of(cells, [](double cell) { return std::isnan(cell); })) return std::nullopt;
    FittedPoint point = at(std::move(cells));
    return is_chosen_ ? std::optional(std::move(point)) : std::nullopt;
}

FittedPoint FitCurve::at(std::vector<double> cells) {
    std::vector<double> inputs = minimum_.x;
    inputs.insert(inputs.end(), cells.begin(), cells.end());
    const std::span<const double> outputs = evaluate_(inputs, problem_.parameter_values());
    is_chosen_ = outputs[3] != 0;
    const std::span<const double> slopes = outputs.subspan(4);
    const std::vector<double>& covariance = minimum_.curve_covariance;
    double variance = covariance.empty() ? NAN : 0;
    for (std::size_t at = 0; at < covariance.size(); ++at)
        variance += slopes[at / slopes.size()] * covariance[at] * slopes[at % slopes.size()];
    const double sigma = line_.loss == Loss::poisson ? std::sqrt(outputs[1]) : outputs[2];
    return {std::move(cells), outputs[0], outputs[1], sigma,
            minimum_.quantile * std::sqrt(std::max(variance, 0.0))};
}

std::vector<int> FitCurve::model_columns() const {
    const Graph& graph = problem_.system().graph;
    std::vector<int> columns;
    for (const NodeId id : graph.reachable({&line_.right, 1})) {
        if (graph[id].op == Op::unknown && graph[id].immediate >= problem_.unknown_count())
            columns.push_back(graph[id].immediate - problem_.unknown_count());
    }
    std::ranges::sort(columns);
    return columns;
}

void write_curve_csv(const std::string& path, const Problem& problem, const Minimum& minimum) {
    const Objective& objective = *problem.system().objective;
    std::vector<std::string> names;
    for (const DataSource& source : objective.sources)
        names.insert(names.end(), source.names.begin(), source.names.end());
    CsvWriter csv(path, {{"line"}, names, {"data", "model", "low_95", "high_95", "residual"}});
    for (std::size_t line = 0; line < objective.lines.size(); ++line) {
        FitCurve curve(problem, minimum, line);
        for (std::size_t row = 0; row < curve.rows(); ++row) {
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
