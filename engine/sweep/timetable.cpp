#include "sweep/timetable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/errors.hpp"
#include "model/data.hpp"
#include "model/simulation.hpp"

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
    const bool filters = !problem.data()->takes_all_rows && !filter.outputs.empty() &&
                         std::ranges::count(filter.steps, Op::parameter, &Node::op) == 0;
    Evaluator is_chosen(filter);
    std::vector<double> inputs(objective.unknowns + source.names.size());
    const std::span<double> cells = std::span(inputs).subspan(objective.unknowns);
    std::vector<double> settings(places.columns.size());
    const std::size_t first = rows.first_row(fit);
    const double start = objective.simulation->model.start_time;
    for (std::size_t row = 0; first + row < rows.first_row(fit + 1); ++row) {
        for (std::size_t k = 0; k < cells.size(); ++k)
            cells[k] = rows.columns[k][rows.columns[k].is_shared ? row : first + row];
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

}  // namespace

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
        stops.assign(data.first_row(fit + 1) - data.first_row(fit), kernel::no_stop);
        const auto lines = std::ranges::count(objective.lines, static_cast<int>(table), &FitLine::table);
        each_fitted_row(problem, table, fit,
                        [&](std::size_t row, const std::vector<double>& settings, double time) {
                            rows[settings].emplace(time, &stops[row]);
                            timetable.points += static_cast<double>(lines);
                        });
    }
    const std::vector<double>* previous = nullptr;
    for (const auto& [settings, by_time] : rows) {
        const auto first = static_cast<u32>(timetable.times.size());
        for (const auto& [time, stop] : by_time) {
            if (timetable.times.size() == first || timetable.times.back() != time)
                timetable.times.push_back(time);
            *stop = static_cast<u32>(timetable.times.size() - 1);
        }
        const bool is_alike =
            previous != nullptr &&
            std::equal(settings.begin(), settings.begin() + simulation.steady_columns, previous->begin());
        timetable.experiments.push_back({first, static_cast<u32>(timetable.times.size()), is_alike});
        timetable.settings.insert(timetable.settings.end(), settings.begin(), settings.end());
        previous = &settings;
    }
    return timetable;
}

}  // namespace rootsweep
