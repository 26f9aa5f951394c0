#include "python/columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "kernel/simulation/schedule.hpp"
#include "model/objective.hpp"
#include "model/simulation.hpp"
#include "report/fit_curve.hpp"

namespace rootsweep::python {
namespace {

/// `usual` fills the columns that are null.
std::vector<double> interleaved(const std::vector<const double*>& columns, std::size_t count,
                                std::span<const double> usual) {
    std::vector<double> all(count * columns.size());
    for (std::size_t k = 0; k < columns.size(); ++k) {
        for (std::size_t row = 0; row < count; ++row)
            all[row * columns.size() + k] = columns[k] != nullptr ? columns[k][row] : usual[k];
    }
    return all;
}

/// One column, as doubles.
struct Gathered {
    std::vector<double> values;
    std::vector<std::string> words;

    void add(const Cell& cell) {
        if (const auto* text = std::get_if<std::string>(&cell)) {
            values.push_back(static_cast<double>(std::ranges::find(words, *text) - words.begin()));
            if (values.back() == static_cast<double>(words.size())) words.push_back(*text);
        } else if (const auto* count = std::get_if<std::int64_t>(&cell)) {
            values.push_back(static_cast<double>(*count));
        } else if (const auto* truth = std::get_if<bool>(&cell)) {
            values.push_back(*truth ? 1 : 0);
        } else {
            values.push_back(std::holds_alternative<double>(cell) ? std::get<double>(cell) : NAN);
        }
    }
};

/// Against the `column` the model is drawn smoothly. With none it is drawn at the rows, against their
/// numbers.
void hand_over_set(const Objective& objective, const FitLine& line, FitCurve& curve,
                   std::vector<FittedPoint> points, int column, int number, ColumnReceiver receive) {
    constexpr int smooth_points = 500;
    const bool is_smooth = column >= 0 && !points.empty();
    const auto hand_over = [&](const char* kind, const std::string& name, const auto& value_of) {
        std::vector<double> values(points.size());
        std::ranges::transform(points, values.begin(),
                               [&](const FittedPoint& point) { return std::invoke(value_of, point); });
        receive(fmt::format("{} {}", kind, number).c_str(), name.c_str(), values.data(), values.size(), "");
    };
    const std::string name = is_smooth ? objective.sources[line.table].names[column] : "row";
    const auto across = [&](const FittedPoint& point) {
        return is_smooth ? point.cells[column] : static_cast<double>(&point - points.data());
    };
    hand_over("rows", name, across);
    hand_over("rows", "data " + line.left_text, &FittedPoint::data);
    const bool has_sigma = line.sigma != no_node || line.loss == Loss::poisson;
    hand_over("rows", "the sigma",
              [has_sigma](const FittedPoint& point) { return has_sigma ? point.sigma : NAN; });
    if (is_smooth) {
        const auto ends = std::ranges::minmax(points, {}, across);
        std::vector rows(smooth_points + 1, ends.min.cells);
        for (int step = 0; step <= smooth_points; ++step)
            rows[step][column] =
                std::lerp(across(ends.min), across(ends.max), static_cast<double>(step) / smooth_points);
        points = curve.at_each(std::move(rows));
    }
    hand_over("curve", name, across);
    hand_over("curve", "the model", &FittedPoint::model);
    hand_over("curve", "the band", &FittedPoint::band);
}

/// A model in time has a set for each experiment, and any other has one. `sets` counts them.
void hand_over_line(const Problem& problem, const Minimum& best, std::size_t position, int& sets,
                    ColumnReceiver receive) {
    const Objective& objective = *problem.system().objective;
    const FitLine& line = objective.lines[position];
    std::vector<int> used = columns_in(problem.system(), line.right);
    const int time = objective.simulation ? objective.simulation->tables[line.table].time : -1;
    const bool is_in_time = std::erase(used, time) > 0;
    FitCurve curve(problem, best, position);
    std::map<std::vector<double>, std::vector<FittedPoint>> experiments;
    for (std::size_t row = 0; row < curve.rows(); ++row) {
        std::optional<FittedPoint> point = curve.at_row(row);
        if (!point || (is_in_time && point->cells[time] >= kernel::steady_time)) continue;
        std::vector<double> settings;
        for (std::size_t k = 0; is_in_time && k < used.size(); ++k) settings.push_back(point->cells[used[k]]);
        experiments[settings].push_back(std::move(*point));
    }
    const int column = is_in_time ? time : used.size() == 1 ? used.front() : -1;
    for (auto& [settings, points] : experiments)
        hand_over_set(objective, line, curve, std::move(points), column, sets++, receive);
}

}  // namespace

void hand_over_curves(const SolveReport& report, ColumnReceiver receive) {
    const Problem& problem = report.problem;
    if (!problem.data() || report.summary.minima.empty()) return;
    const std::vector<FitLine>& lines = problem.system().objective->lines;
    int sets = 0;
    for (std::size_t line = 0; line < lines.size(); ++line) {
        if (lines[line].table != no_table && lines[line].has_residual())
            hand_over_line(problem, report.summary.minima.front(), line, sets, receive);
    }
}

BatchArrays::BatchArrays(const BatchColumns& rows, const Problem& problem, bool from_guess)
    : count_(rows.count), from_guess_(from_guess) {
    const std::vector<std::string> unknowns = listed_names(problem.system());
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
    if (varied_.size() == rows.column_count) return;
    const std::vector<double> guess = starting_guess(problem);
    starts_ = interleaved(guess_columns, count_, numbers_in(RootValues(problem).listed(as_cell(guess))));
}

ArrayBatchRequest BatchArrays::request() const {
    return {count_, values_.empty() ? nullptr : values_.data(), starts_.empty() ? nullptr : starts_.data(),
            varied_, from_guess_};
}

void hand_over_columns(const Report& report, std::string_view names, ColumnReceiver receive) {
    ResultTable flat;
    std::vector<Gathered> gathered;
    report.give_table([&](const ResultTable& part) {
        flat = part.pick(names).split();
        gathered.resize(flat.columns.size());
        for (std::size_t row = 0; row < flat.size; ++row) {
            for (std::size_t k = 0; k < gathered.size(); ++k) gathered[k].add(flat.columns[k].read(row));
        }
    });
    for (std::size_t k = 0; k < gathered.size(); ++k) {
        const auto& [values, words] = gathered[k];
        receive(flat.columns[k].name.c_str(), flat.columns[k].title.c_str(), values.data(), values.size(),
                fmt::to_string(fmt::join(words, "\n")).c_str());
    }
}

}  // namespace rootsweep::python
