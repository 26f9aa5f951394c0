#include "gui/dynamics/course_plot.hpp"

#include <QEvent>

#include "gui/dynamics/inks.hpp"
#include "gui/models/text.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/theme.hpp"
#include "report/root_values.hpp"

namespace rootsweep::gui {
namespace {

constexpr std::size_t usualVariables = 4;
/// Wide lines are slow to draw, and in a long course they run together.
constexpr std::size_t mostPointsOfWideLine = 1500;

Series courseOf(const Problem& problem, const Trajectory& trajectory, std::size_t variable) {
    const std::vector<std::vector<double>> columns = valuesAlong(problem, trajectory, {SIZE_MAX, variable});
    Series series;
    for (std::size_t point = 0; point < columns[0].size(); ++point) {
        const double value = columns[1][point];
        if (point > 0 && wrapsBetween(problem.system(), variable, columns[1][point - 1], value))
            series.points.emplace_back(columns[0][point], NAN);
        series.points.emplace_back(columns[0][point], value);
    }
    series.width = series.points.size() > mostPointsOfWideLine ? 1 : 1.5;
    if (problem.system().is_map) {
        series.width = 0.6;
        series.marker = Marker::dot;
    }
    return series;
}

}  // namespace

std::vector<std::size_t> chosenVariables(const Workspace& workspace, const System& system) {
    const std::vector<std::string> names = value_names(system);
    const std::vector<std::string> chosen = workspace.document.studies().get<DynamicsSettings>().variables;
    std::vector<std::size_t> positions;
    for (std::size_t position = 0; position < names.size(); ++position) {
        if (std::ranges::count(chosen, names[position]) > 0) positions.push_back(position);
    }
    const std::size_t usual = positions.empty() ? std::min(system.unknowns.size(), usualVariables) : 0;
    for (std::size_t position = 0; position < usual; ++position) positions.push_back(position);
    return positions;
}

CoursePlot::CoursePlot(const QString& title, Workspace& workspace)
    : NavigablePlot(title), workspace_(workspace) {
    setCsvSource([&workspace] { return chosenTrajectoryCsv(workspace.trajectories); });
}

void CoursePlot::showVariables(const std::vector<std::size_t>& variables, const Trajectory* other) {
    const std::shared_ptr<const TrajectoryReport> chosen = workspace_.trajectories.chosenReport();
    makeSeries_ = nullptr;
    if (chosen) {
        const std::vector<std::string> names = value_names(chosen->problem.system());
        const bool fits =
            other != nullptr && other->path.front().size() == chosen->trajectory.path.front().size();
        std::vector<Series> lines;
        for (const std::size_t variable : variables) {
            lines.push_back(courseOf(chosen->problem, fits ? *other : chosen->trajectory, variable));
            lines.back().name = toQt(names[variable]);
        }
        makeSeries_ = [lines, variables]() mutable {
            for (std::size_t line = 0; line < lines.size(); ++line)
                lines[line].colour = variableInk(static_cast<int>(variables[line]));
            return lines;
        };
        setLabels(toQt(chosen->time_name()), {});
    }
    draw();
}

void CoursePlot::showTrajectories(std::size_t variable) {
    const Trajectories& trajectories = workspace_.trajectories;
    std::vector<Series> lines;
    std::vector<int> colours;
    for (const Trajectories::Traced& one : trajectories.traced()) {
        lines.push_back(courseOf(one.report->problem, one.report->trajectory, variable));
        colours.push_back(one.colour);
        if (std::ssize(lines) != trajectories.chosen() + 1)
            lines.back().width = std::min(lines.back().width, 1.0);
        setLabels(toQt(one.report->time_name()), toQt(value_names(one.report->problem.system())[variable]));
    }
    makeSeries_ = [lines, colours]() mutable {
        for (std::size_t line = 0; line < lines.size(); ++line)
            lines[line].colour = attractorInk(colours[line]);
        return lines;
    };
    draw();
}

void CoursePlot::draw() {
    setSeries(makeSeries_ ? makeSeries_() : std::vector<Series>());
    setPlaceholder(workspace_.trajectories.error());
    const std::shared_ptr<const TrajectoryReport> chosen = workspace_.trajectories.chosenReport();
    const double start = chosen ? chosen->problem.system().start_time : 0;
    double end = start;
    for (const Series& line : series())
        end = std::max(end, line.points.empty() ? start : line.points.back().x());
    setHome({start, end > start ? end : start + 1}, seriesRanges().second);
}

void CoursePlot::print(const PlotLayout& layout, const std::function<void(Printed)>& done) {
    Printed printed;
    {
        const LightPaper paper;
        printed = record(layout, makeSeries_ ? makeSeries_() : std::vector<Series>());
    }
    done(std::move(printed));
}

void CoursePlot::changeEvent(QEvent* event) {
    NavigablePlot::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) draw();
}

CourseStrip::CourseStrip(Workspace& workspace)
    : CoursePlot(tr("Time course"), workspace), workspace_(workspace) {
    for (const auto signal : {&Trajectories::changed, &Trajectories::hoveredChanged})
        connect(&workspace.trajectories, signal, this, &CourseStrip::refresh);
    connect(&workspace.document, &Document::studiesChanged, this, &CourseStrip::refresh);
}

void CourseStrip::refresh() {
    if (!isVisible()) return;
    const std::shared_ptr<const TrajectoryReport> chosen = workspace_.trajectories.chosenReport();
    showVariables(chosen ? chosenVariables(workspace_, chosen->problem.system()) : std::vector<std::size_t>(),
                  workspace_.trajectories.hovered().get());
}

}  // namespace rootsweep::gui
