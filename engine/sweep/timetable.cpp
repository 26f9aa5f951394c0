#include "sweep/timetable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/errors.hpp"
#include "model/data.hpp"
#include "sweep/forcing_series.hpp"

namespace rootsweep {
namespace {

using kernel::u32;

/// Calls `take(row, settings, time)` for each row that may be fitted. A timetable serves all values of the
/// parameters, so a condition that uses one leaves no row out.
template <class Take>
void each_fitted_row(const Problem& problem, std::size_t table, std::size_t fit, const Take& take) {
    const Objective& objective = *problem.system().objective;
    const Simulation::Table& places = objective.simulation->tables[table];
    const DataSource& source = objective.sources[table];
    const DataTable& rows = problem.data()->tables[table];
    const Tape filter =
        make_tape(problem.system().graph, {&source.filter, source.filter == no_node ? 0U : 1U});
    const bool filters = !problem.data()->fitted && !filter.outputs.empty() &&
                         std::ranges::count(filter.steps, Op::parameter, &Node::op) == 0;
    Evaluator is_chosen(filter);
    std::vector<double> inputs(objective.unknowns + source.names.size());
    const std::span<double> cells = std::span(inputs).subspan(objective.unknowns);
    std::vector<double> settings(places.columns.size());
    const double start = objective.simulation->model.start_time;
    for (std::size_t row = 0; row < rows.rows_of(fit); ++row) {
        for (std::size_t k = 0; k < cells.size(); ++k) cells[k] = rows.cell(fit, row, k);
        if (std::ranges::any_of(cells, [](double cell) { return std::isnan(cell); })) continue;
        if (filters && is_chosen(inputs, {}).front() == 0) continue;
        if (cells[places.time] < start) {
            throw InputError(fmt::format(
                "the data of line {0} have a row at {1} = {2}, but the model starts at {3}. Give the "
                "initial values earlier, or leave such rows out with the condition {1} >= {3}",
                source.line, source.names[places.time], cells[places.time], start));
        }
        for (std::size_t k = 0; k < settings.size(); ++k) settings[k] = cells[places.columns[k]];
        take(row, settings, cells[places.time] - start);
    }
}

/// Separate experiments each begin their times anew. Where the time only goes on, a column that changes is
/// more likely a record of one run.
void refuse_unnamed_forcings(const Simulation& simulation, const Simulation::Table& places,
                             const DataTable& table, std::size_t fit) {
    constexpr std::size_t fewest_rows_of_a_record = 6;
    const std::size_t rows = table.rows_of(fit);
    if (rows < fewest_rows_of_a_record || simulation.doubtful_columns.empty()) return;
    std::size_t later = 0;
    std::size_t earlier = 0;
    for (std::size_t row = 1; row < rows; ++row) {
        const double gap = table.cell(fit, row, places.time) - table.cell(fit, row - 1, places.time);
        later += gap > 0 ? 1 : 0;
        earlier += gap < 0 ? 1 : 0;
    }
    // A record may have its newest row first, or repeat a few.
    if (std::min(later, earlier) > 0 || 3 * (later + earlier) < 2 * rows) return;
    for (const int column : simulation.doubtful_columns) {
        const auto at = [&](std::size_t row) { return table.cell(fit, row, places.columns[column]); };
        for (std::size_t row = 1; row < rows; ++row) {
            if (!(std::abs(at(row) - at(row - 1)) > 0)) continue;
            throw InputError(fmt::format(
                "the column '{0}' changes while the time goes on. If it drives the model, write {0}({1}), or "
                "{0}({1}, steps) if each value holds until the next row. If each of its values is an "
                "experiment "
                "of its own, write {0}(row)",
                simulation.columns[column], simulation.time_name));
        }
    }
}

}  // namespace

std::vector<u32> Timetable::add(const Simulation& simulation, const Data& data, std::size_t fit,
                                std::span<const double> columns, std::span<const double> ascending_times,
                                bool is_fitted) {
    const auto first = static_cast<u32>(times.size());
    std::vector<double> own(ascending_times.begin(), ascending_times.end());
    std::vector<ForcingSeries> series;
    for (const Forcing& forcing : simulation.forcings) {
        series.emplace_back(simulation, forcing, data, fit, columns);
        const auto steady = std::ranges::lower_bound(ascending_times, kernel::steady_time);
        if (is_fitted)
            series.back().require_until(steady == ascending_times.begin() ? 0 : *std::prev(steady));
        std::ranges::copy_if(series.back().corners(), back_inserter(own),
                             [&](double time) { return time > 0 && time < ascending_times.back(); });
    }
    std::ranges::sort(own);
    std::ranges::unique_copy(own, back_inserter(times));
    const bool is_alike = series.empty() && !experiments.empty() &&
                          std::equal(columns.begin(), columns.begin() + simulation.steady_columns,
                                     settings.end() - std::ssize(columns));
    experiments.push_back({first, static_cast<u32>(times.size()), is_alike});
    if (series.empty()) std::ranges::copy(columns, back_inserter(settings));
    for (std::size_t stop = first; stop < times.size() && !series.empty(); ++stop) {
        std::ranges::copy(columns, back_inserter(settings));
        for (const ForcingSeries& one : series) {
            const auto [level, slope] = one.line_between(stop == first ? 0 : times[stop - 1], times[stop]);
            settings.insert(settings.end(), {level, slope});
        }
    }
    std::vector<u32> found;
    found.reserve(ascending_times.size());
    for (const double time : ascending_times)
        found.push_back(
            static_cast<u32>(std::lower_bound(times.begin() + first, times.end(), time) - times.begin()));
    return found;
}

kernel::Schedule Timetable::schedule() const {
    double latest = 0;
    for (const double time : times) latest = std::max(latest, time < kernel::steady_time ? time : 0);
    // With no time to go by, the steady state is looked for well beyond the unit of time.
    constexpr double scale_without_times = 1e4;
    return {experiments.data(),
            settings.data(),
            times.data(),
            nullptr,
            unknowns.data(),
            static_cast<u32>(experiments.size()),
            static_cast<u32>(times.size()),
            latest > 0 ? latest : scale_without_times,
            points};
}

Timetable timetable_of(const Problem& problem, std::size_t fit) {
    const Objective& objective = *problem.system().objective;
    const Simulation& simulation = *objective.simulation;
    Timetable timetable{.unknowns = simulation.dynamic};
    timetable.unknowns.insert(timetable.unknowns.end(), simulation.inner.begin(), simulation.inner.end());
    timetable.stops.resize(simulation.tables.size());

    // The rows of each time of each experiment.
    std::map<std::vector<double>, std::multimap<double, u32*>> rows;
    for (std::size_t table = 0; table < simulation.tables.size(); ++table) {
        if (simulation.tables[table].time < 0) continue;
        std::vector<u32>& stops = timetable.stops[table];
        const DataTable& data = problem.data()->tables[table];
        stops.assign(data.rows_of(fit), kernel::no_stop);
        if (!problem.data()->fitted && !problem.data()->is_pooled)
            refuse_unnamed_forcings(simulation, simulation.tables[table], data, fit);
        const auto lines = std::ranges::count(objective.lines, static_cast<int>(table), &FitLine::table);
        each_fitted_row(problem, table, fit,
                        [&](std::size_t row, const std::vector<double>& settings, double time) {
                            rows[settings].emplace(time, &stops[row]);
                            timetable.points += static_cast<double>(lines);
                        });
    }
    const Data& fitted = problem.data()->fitted ? *problem.data()->fitted : *problem.data();
    for (const auto& [settings, by_time] : rows) {
        std::vector<double> times;
        for (const auto& [time, stop] : by_time) times.push_back(time);
        const std::vector<u32> found =
            timetable.add(simulation, fitted, fit, settings, times, !problem.data()->fitted);
        for (std::size_t at = 0; const auto& [time, stop] : by_time) *stop = found[at++];
    }
    return timetable;
}

}  // namespace rootsweep
