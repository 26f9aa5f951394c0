#include "gui/fits/models/state_courses.hpp"

#include <set>

#include "gui/models/axis_math.hpp"
#include "gui/models/text.hpp"
#include "kernel/simulation/schedule.hpp"
#include "model/print.hpp"
#include "model/simulation.hpp"
#include "sweep/simulator.hpp"

namespace rootsweep::gui {
namespace {

/// More would not be told apart on one plot.
constexpr std::size_t mostExperiments = 16;
constexpr int timeSteps = 400;

QStringList namesOf(const Simulation& simulation, const std::set<std::vector<double>>& experiments) {
    QStringList names;
    for (const std::vector<double>& settings : experiments) {
        QStringList parts;
        for (std::size_t k = 0; k < settings.size(); ++k) {
            const auto differs = [&](const std::vector<double>& other) { return other[k] != settings[k]; };
            if (std::ranges::any_of(experiments, differs))
                parts << toQt(simulation.columns[k]) + " = " + numberText(settings[k]);
        }
        names << parts.join(", ");
    }
    return names;
}

}  // namespace

std::vector<double> placesAcross(std::vector<double> places, int steps) {
    // A peak that is narrower than the even steps still shows at the rows.
    const std::size_t mostOwn = 4 * static_cast<std::size_t>(steps);
    std::erase_if(places, [](double x) { return !std::isfinite(x) || x == kernel::steady_time; });
    if (places.empty()) return places;
    const Axis all{std::ranges::min(places), std::ranges::max(places)};
    double leastPositive = HUGE_VAL;
    std::vector<double> chosen;
    for (std::size_t at = 0; at < places.size(); ++at) {
        if (places[at] > 0) leastPositive = std::min(leastPositive, places[at]);
        if (at % (places.size() / mostOwn + 1) == 0) chosen.push_back(places[at]);
    }
    for (int k = 0; k <= steps; ++k) chosen.push_back(valueAt(all, 1.0 * k / steps));
    const int logSteps = 3 * steps / 8;
    for (int k = 0; k < logSteps && all.high > 10 * leastPositive; ++k)
        chosen.push_back(valueAt({leastPositive, all.high, true}, 1.0 * k / logSteps));
    std::ranges::sort(chosen);
    chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
    return chosen;
}

StateCourses stateCoursesOf(const Problem& problem, const PointTables& tables, std::uint32_t group,
                            std::span<const double> x) {
    using Kind = StateCourses::Quantity::Kind;
    const Objective& objective = *problem.system().objective;
    const Simulation& simulation = *objective.simulation;
    StateCourses courses;
    std::set<std::vector<double>> experiments;
    std::vector<double> times{simulation.model.start_time};
    for (std::size_t table = 0; table < tables.size(); ++table) {
        const Simulation::Table& places = simulation.tables[table];
        const TablePoints& points = *tables[table];
        if (places.time < 0) continue;
        courses.timeTitle = toQt(objective.sources[table].titles[places.time]);
        for (std::size_t row = 0; row < points.groups.size(); ++row) {
            if (!objective.sources[table].by.empty() && points.groups[row] != group) continue;
            if (!points.is_whole(row)) continue;
            std::vector<double> settings;
            for (const int column : places.columns) settings.push_back(points.columns[column][row]);
            if (experiments.size() < mostExperiments) experiments.insert(settings);
            courses.hasMoreExperiments = courses.hasMoreExperiments || !experiments.contains(settings);
            times.push_back(std::max(points.columns[places.time][row], times.front()));
        }
    }
    times = placesAcross(std::move(times), timeSteps);
    courses.experiments = namesOf(simulation, experiments);
    for (int i = 0; i < simulation.states(); ++i) {
        courses.quantities.push_back(
            {toQt(part_name(simulation.model.unknowns[i])),
             std::ranges::count(simulation.observed, i) > 0 ? Kind::observed : Kind::hidden});
    }
    for (const Shown& shown : simulation.model.shown)
        courses.quantities.push_back({toQt(shown.name), Kind::shown});
    for (const std::vector<double>& settings : experiments) {
        const std::vector<double> values = time_course(problem, x, settings, times);
        for (std::size_t k = 0; k < courses.quantities.size(); ++k) {
            std::vector<QPointF>& curve = courses.quantities[k].curves.emplace_back();
            for (std::size_t at = 0; at < times.size(); ++at)
                curve.emplace_back(times[at], values[at * courses.quantities.size() + k]);
        }
    }
    std::ranges::stable_sort(courses.quantities, {}, &StateCourses::Quantity::kind);
    return courses;
}

}  // namespace rootsweep::gui
