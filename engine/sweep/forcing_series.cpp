#include "sweep/forcing_series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/errors.hpp"
#include "kernel/simulation/schedule.hpp"

namespace rootsweep {

ForcingSeries::ForcingSeries(const Simulation& simulation, const Forcing& forcing, const Data& data,
                             std::size_t fit, std::span<const double> settings)
    : simulation_(simulation), forcing_(forcing) {
    std::map<double, double> rows;
    for (const Forcing::Table& places : forcing.tables) {
        const DataTable& table = data.tables[places.table];
        double last = NAN;
        double way = 0;
        for (std::size_t row = 0; row < table.rows_of(fit); ++row) {
            const double time = table.cell(fit, row, places.time);
            const double value = table.cell(fit, row, places.value);
            const auto agrees = [&](int column, double setting) {
                return column < 0 || table.cell(fit, row, column) == setting;
            };
            if (!(time < kernel::steady_time) || std::isnan(value) ||
                !std::ranges::equal(places.columns, settings, agrees))
                continue;
            const double gap = time - std::exchange(last, time);
            const bool turns_back = gap * way < 0;
            way = std::abs(gap) > 0 ? gap : way;
            if (rows.try_emplace(time - simulation.model.start_time, value).first->second == value &&
                !turns_back)
                continue;
            throw InputError(
                fmt::format("{0} {1} at {2} = {3}. Its rows are one run in the order of time, and {4}({2}, "
                            "steps) makes a jump. For "
                            "several runs, end the 'data' line with 'by' and their column, and list the "
                            "unknowns after 'shared'",
                            forcing.name, turns_back ? "goes back in time" : "has two values",
                            simulation.time_name, time, forcing.column));
        }
    }
    if (rows.empty())
        throw InputError(
            fmt::format("{} has no row for one of the experiments. Give each its own", forcing.name));
    for (const auto& [time, value] : rows) {
        // A step to the same value is no corner.
        if (forcing.kind == Forcing::Kind::steps && times_.size() > 1 && value == values_.back()) continue;
        // A step comes more than rounding before its row, so that an event or a line then has the new value.
        const double lead = 0x1p-48 * (std::abs(time) + std::abs(simulation.model.start_time));
        times_.push_back(forcing.kind == Forcing::Kind::steps ? time - lead : time);
        values_.push_back(value);
    }
}

std::span<const double> ForcingSeries::corners() const {
    return forcing_.kind == Forcing::Kind::first ? std::span<const double>() : times_;
}

std::pair<double, double> ForcingSeries::line_between(double from, double to) const {
    const bool is_first = forcing_.kind == Forcing::Kind::first;
    const auto next =
        static_cast<std::size_t>(std::ranges::upper_bound(times_, is_first ? 0 : from) - times_.begin());
    if (next == 0) return {values_.front(), 0};
    if (next == times_.size() || forcing_.kind == Forcing::Kind::steps) return {values_[next - 1], 0};
    const double slope = (values_[next] - values_[next - 1]) / (times_[next] - times_[next - 1]);
    return {values_[next - 1] - slope * times_[next - 1], is_first || to == 0 ? 0 : slope};
}

void ForcingSeries::require_until(double end) const {
    constexpr double rounding = 1.001;
    const bool has_gaps = times_.size() > 1 && forcing_.kind == Forcing::Kind::linear;
    const double earliest = times_.front() - (has_gaps ? rounding * (times_[1] - times_[0]) : 0);
    const double latest = times_.back() + (has_gaps ? rounding * (times_.back() - times_.end()[-2]) : 0);
    if (earliest <= 0 && (latest >= end || forcing_.kind != Forcing::Kind::linear)) return;
    const double start = simulation_.model.start_time;
    throw InputError(
        earliest > 0
            ? fmt::format(
                  "{} has its first row at {} = {:.13g}, but the model starts at {}. Give the initial "
                  "values then, or add a row",
                  forcing_.name, simulation_.time_name, start + times_.front(), start)
            : fmt::format(
                  "{} has its last row at {} = {}, but the fitted rows go on to {}. Add a row, or leave "
                  "those out with a condition",
                  forcing_.name, simulation_.time_name, start + times_.back(), start + end));
}

}  // namespace rootsweep
