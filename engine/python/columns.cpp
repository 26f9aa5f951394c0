#include "python/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/objective.hpp"
#include "report/fit_curve.hpp"
#include "report/root_values.hpp"
#include "report/view.hpp"
#include "roots/trace.hpp"

namespace rootsweep::python {
namespace {

/// `usual` fills the columns that are null.
std::vector<double> interleaved(const std::vector<const double*>& columns, std::size_t count,
                                const std::vector<double>& usual) {
    std::vector<double> all(count * columns.size());
    for (std::size_t k = 0; k < columns.size(); ++k) {
        for (std::size_t row = 0; row < count; ++row)
            all[row * columns.size() + k] = columns[k] != nullptr ? columns[k][row] : usual[k];
    }
    return all;
}

void hand_over_details(const RootArrays& arrays, const Report& report, ColumnReceiver receive) {
    const Problem& problem = report.problem;
    std::vector<std::string> names = value_names(problem.system());
    names.erase(names.begin(), names.begin() + problem.unknown_count());
    const bool dynamic = has_dynamics(problem.system());
    if (names.empty() && !dynamic) return;

    const std::size_t roots = arrays.verdicts.size();
    std::vector<double> shown(names.size() * roots);
    std::vector<double> stability(roots, -1);
    for_each_block(arrays.outcomes.size(), report.threads, [&](std::size_t first, std::size_t last) {
        const ParameterSets sets = arrays.sets(first, last - first);
        ShownValues values(problem);
        std::size_t set = 0;
        std::size_t position = arrays.offsets[first];
        for (const PointResult& result : arrays.results(problem, first, last - first)) {
            values.set_parameters(sets.varied, sets[set++], sets.as_decimals);
            for (const PointRoot& root : result.roots) {
                const std::span<const double> own = values.at(root);
                for (std::size_t k = 0; k < own.size(); ++k) shown[k * roots + position] = own[k];
                if (root.spectrum) stability[position] = static_cast<int>(root.spectrum->stability);
                ++position;
            }
        }
    });
    for (std::size_t k = 0; k < names.size(); ++k)
        receive("show", names[k].c_str(), shown.data() + k * roots, roots);
    if (dynamic) receive("stability", "stability", stability.data(), roots);
}

/// A model of one column is drawn smoothly against it. Any other is drawn at the rows, against their numbers.
void hand_over_line(const Problem& problem, const Minimum& best, std::size_t position, int number,
                    ColumnReceiver receive) {
    constexpr int smooth_points = 500;
    const Objective& objective = *problem.system().objective;
    const FitLine& line = objective.lines[position];
    FitCurve curve(problem, best, position);
    std::vector<FittedPoint> points;
    for (std::size_t row = 0; row < curve.rows(); ++row) {
        if (std::optional<FittedPoint> point = curve.at_row(row)) points.push_back(std::move(*point));
    }
    const std::vector<int> used = curve.model_columns();
    const bool is_smooth = used.size() == 1 && !points.empty();
    const auto hand_over = [&](const char* kind, const std::string& name, const auto& value_of) {
        std::vector<double> values(points.size());
        std::ranges::transform(points, values.begin(),
                               [&](const FittedPoint& point) { return std::invoke(value_of, point); });
        receive(fmt::format("{} {}", kind, number).c_str(), name.c_str(), values.data(), values.size());
    };
    const std::string name = is_smooth ? objective.sources[line.table].names[used.front()] : "row";
    const auto across = [&](const FittedPoint& point) {
        return is_smooth ? point.cells[used.front()] : static_cast<double>(&point - points.data());
    };
    hand_over("rows", name, across);
    hand_over("rows", "data " + line.left_text, &FittedPoint::data);
    const bool has_sigma = line.sigma != no_node || line.loss == Loss::poisson;
    hand_over("rows", "the sigma",
              [has_sigma](const FittedPoint& point) { return has_sigma ? point.sigma : NAN; });
    if (is_smooth) {
        const auto ends = std::ranges::minmax(points, {}, across);
        std::vector<double> cells = ends.min.cells;
        points.clear();
        for (int step = 0; step <= smooth_points; ++step) {
            cells[used.front()] =
                std::lerp(across(ends.min), across(ends.max), static_cast<double>(step) / smooth_points);
            points.push_back(curve.at(cells));
        }
    }
    hand_over("curve", name, across);
    hand_over("curve", "the model", &FittedPoint::model);
    hand_over("curve", "the band", &FittedPoint::band);
}

}  // namespace

void hand_over_curves(const SolveReport& report, ColumnReceiver receive) {
    const Problem& problem = report.problem;
    if (!problem.data() || report.summary.minima.empty()) return;
    const std::vector<FitLine>& lines = problem.system().objective->lines;
    int number = 0;
    for (std::size_t line = 0; line < lines.size(); ++line) {
        if (lines[line].table != no_table)
            hand_over_line(problem, report.summary.minima.front(), line, number++, receive);
    }
}

BatchArrays::BatchArrays(const Rows& rows, const Problem& problem, bool from_guess)
    : count_(rows.count), from_guess_(from_guess) {
    const std::vector<std::string> unknowns = coordinate_names(problem.system());
    const std::vector<Parameter>& parameters = problem.system().parameters;
    std::vector<const double*> value_columns;
    std::vector<const double*> guess_columns(unknowns.size());
    for (std::size_t column = 0; column < rows.column_count; ++column) {
        const std::string name = rows.names[column];
        const auto parameter = std::ranges::find(parameters, name, &Parameter::name);
        const auto unknown = std::ranges::find(unknowns, name);
        if (parameter != parameters.end()) {
            varied_.push_back(static_cast<int>(parameter - parameters.begin()));
            value_columns.push_back(rows.columns[column]);
        } else if (unknown != unknowns.end() && from_guess) {
            guess_columns[unknown - unknowns.begin()] = rows.columns[column];
        } else {
            throw InputError(fmt::format("'{}' is no parameter. Declare it with 'param'", name));
        }
    }
    values_ = interleaved(value_columns, count_, {});
    if (varied_.size() < rows.column_count)
        starts_ = interleaved(guess_columns, count_, starting_guess(problem));
}

ArrayBatchRequest BatchArrays::request() const {
    return {count_, values_.empty() ? nullptr : values_.data(), starts_.empty() ? nullptr : starts_.data(),
            varied_, from_guess_};
}

void hand_over_columns(const RootArrays& arrays, const Report& report, ColumnReceiver receive) {
    const ParameterSets sets = arrays.sets(0, arrays.outcomes.size());
    std::vector<double> column(sets.count);
    for (std::size_t k = 0; k < sets.varied.size(); ++k) {
        for (std::size_t set = 0; set < sets.count; ++set) column[set] = sets[set][k];
        receive("parameter", report.problem.system().parameters[sets.varied[k]].name.c_str(), column.data(),
                sets.count);
    }
    hand_over_details(arrays, report, receive);
}

}  // namespace rootsweep::python
