#include "gui/plot/time_course.hpp"

#include "gui/models/text.hpp"
#include "report/view.hpp"

namespace rootsweep::gui {

void showTimeCourse(PlotWidget& plot, const System& system, const Trajectory& trajectory) {
    constexpr std::size_t mostCurves = 6;
    constexpr std::size_t mostPoints = 20'000;
    const std::vector<std::string> names = coordinate_names(system);
    std::vector<Series> curves;
    for (std::size_t i = 0; i < std::min({names.size(), trajectory.path.front().size(), mostCurves}); ++i) {
        Series& curve = curves.emplace_back(
            Series{.colour = QColor(root_colour(static_cast<int>(i))), .width = 1, .name = toQt(names[i])});
        for (std::size_t point = 0; point < trajectory.path.size();
             point += trajectory.path.size() / mostPoints + 1)
            curve.points.emplace_back(trajectory.times[point], trajectory.path[point][i]);
    }
    plot.setSeries(std::move(curves));
    plot.setLabels(system.is_map ? QObject::tr("step") : QObject::tr("time"), {});
    const auto [across, up] = plot.seriesRanges();
    constexpr double roomForLegend = 0.25;
    plot.setRanges(across, partOf(up, 0, 1 + roomForLegend));
}

}  // namespace rootsweep::gui
