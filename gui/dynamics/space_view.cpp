#include "gui/dynamics/space_view.hpp"

#include <QComboBox>
#include <QLabel>

#include "gui/basins/overlay_painter.hpp"
#include "gui/dynamics/space_plot.hpp"
#include "gui/models/text.hpp"
#include "gui/models/wording.hpp"
#include "gui/models/workspace.hpp"
#include "gui/studies/settings_bar.hpp"
#include "gui/widgets/controls.hpp"
#include "report/root_values.hpp"

namespace rootsweep::gui {

Fields rows_of(Viewpoint& viewpoint) {
    return {{"azimuth", &viewpoint.azimuth}, {"elevation", &viewpoint.elevation}, {"zoom", &viewpoint.zoom}};
}

namespace {

using Thread = SpacePlot::Thread;

constexpr std::string_view viewpointKey = "space";

/// The chosen names, as far as they exist. By default the first three unknowns, or the time and the only two.
std::vector<std::size_t> axesAmong(const std::vector<std::string>& names,
                                   const std::vector<std::string>& chosen, std::size_t unknowns) {
    std::vector<std::size_t> positions{0, 1, 2};
    if (unknowns < 3) positions = {names.size() - 1, 0, unknowns - 1};
    // The alphabet knows better than the order of declaration which way is up.
    if (unknowns == 3)
        std::ranges::sort(positions, {}, [&](std::size_t position) { return names[position]; });
    for (std::size_t axis = 0; axis < std::min(chosen.size(), positions.size()); ++axis) {
        if (const auto found = std::ranges::find(names, chosen[axis]); found != names.end())
            positions[axis] = found - names.begin();
    }
    return positions;
}

std::vector<SpacePlot::Point> pointsAlong(const Problem& problem, const Trajectory& trajectory,
                                          const std::vector<std::size_t>& axes) {
    const std::vector<std::vector<double>> columns = valuesAlong(problem, trajectory, axes);
    std::vector<SpacePlot::Point> points;
    for (std::size_t point = 0; point < columns[0].size(); ++point) {
        for (std::size_t axis = 0; axis < 3 && point > 0; ++axis) {
            if (wrapsBetween(problem.system(), axes[axis], columns[axis][point - 1], columns[axis][point]))
                points.push_back({NAN, NAN, NAN});
        }
        points.push_back({columns[0][point], columns[1][point], columns[2][point]});
    }
    return points;
}

/// The attractors and the steady states, which have no time.
void addFindings(std::vector<Thread>& threads, const SearchResult& found,
                 const std::vector<std::size_t>& axes) {
    const auto pointsOf = [&](std::span<const double> values) {
        const std::size_t size = found.problem.unknown_count();
        Trajectory trajectory;
        for (; values.size() >= size; values = values.subspan(size))
            trajectory.path.emplace_back(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(size));
        trajectory.times.resize(trajectory.path.size());
        return pointsAlong(found.problem, trajectory, axes);
    };
    for (const Attractor& attractor :
         found.attractorColours.empty() ? std::span<const Attractor>() : found.report->census->attractors) {
        if (attractor.kind == Attractor::Kind::point) continue;
        threads.push_back({.kind = attractor.curve.empty()                    ? Thread::Kind::dots
                                   : attractor.kind == Attractor::Kind::cycle ? Thread::Kind::boldLine
                                                                              : Thread::Kind::line,
                           .points = pointsOf(attractor.curve.empty() ? attractor.dots : attractor.curve),
                           .colour = found.attractorColours[attractor.id],
                           .name = attractorText(found.problem.system(), attractor)});
    }
    constexpr std::size_t mostMarks = 100;
    for (const RootMark& mark : std::span(found.marks).first(std::min(found.marks.size(), mostMarks)))
        threads.push_back(
            {.points = pointsOf(mark.x),
             .colour = mark.stability == Stability::stable ? mark.colour : Trajectories::noColour,
             .marker = OverlayPainter::markerOf(mark)});
}

}  // namespace

SpaceView::SpaceView(Workspace& workspace)
    : workspace_(workspace),
      bar_(new SettingsBar(workspace.document)),
      note_(makeLabel({}, "muted")),
      plot_(new SpacePlot) {
    setObjectName("space");
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setFocusProxy(plot_);
    const std::array titles{tr("First axis"), tr("Second axis"), tr("Upright axis")};
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
        if (axis > 0) bar_->addWidget(makeLabel("×", "muted"));
        bar_->addWidget(axes_[axis] = makeChoice(titles[axis], titles[axis]));
        connect(axes_[axis], &QComboBox::activated, this, [this] {
            std::vector<std::string> names;
            for (const QComboBox* choice : axes_) names.push_back(choice->currentText().toStdString());
            bar_->change(&DynamicsSettings::axes, names);
        });
    }
    note_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    bar_->addWidget(note_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(bar_);
    layout->addWidget(plot_, 1);
    plot_->setCsvSource([&workspace] { return chosenTrajectoryCsv(workspace.trajectories); });

    const Document* document = &workspace.document;
    connect(&workspace.trajectories, &Trajectories::changed, this, &SpaceView::refresh);
    connect(&workspace.search, &RootSearch::resultChanged, this, &SpaceView::refresh);
    connect(document, &Document::studiesChanged, this, &SpaceView::refresh);
    connect(document, &Document::gathering, this,
            [this](Studies& window) { window.set(plot_->viewpoint(), viewpointKey); });
    connect(document, &Document::loaded, this, [this, document] {
        plot_->setViewpoint(document->project().window.get<Viewpoint>(viewpointKey));
    });
}

void SpaceView::refresh() {
    if (!isVisible()) return;
    const Trajectories& trajectories = workspace_.trajectories;
    note_->setText(trajectories.error().isEmpty() ? tr("Drag to turn, wheel to zoom, double-click to reset")
                                                  : trajectories.error());
    const std::shared_ptr<const TrajectoryReport> chosen = trajectories.chosenReport();
    if (!chosen) return plot_->setThreads({}, {});
    const System& system = chosen->problem.system();
    std::vector<std::string> names = value_names(system);
    names.push_back(chosen->time_name());
    const std::vector<std::size_t> axes =
        axesAmong(names, bar_->settings<DynamicsSettings>().axes, system.unknowns.size());
    std::array<QString, 3> titles;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
        setItems(axes_[axis], names);
        axes_[axis]->setCurrentIndex(static_cast<int>(axes[axis]));
        titles[axis] = toQt(names[axes[axis]]);
    }

    std::vector<Thread> threads;
    for (const Trajectories::Traced& one : trajectories.traced())
        threads.push_back({system.is_map ? Thread::Kind::dots : Thread::Kind::line,
                           pointsAlong(one.report->problem, one.report->trajectory, axes), one.colour,
                           Marker::square});
    const std::shared_ptr<const SearchResult>& found = workspace_.search.result();
    if (found && value_names(found->problem.system()) == value_names(system) && !system.time &&
        std::ranges::count(axes, names.size() - 1) == 0)
        addFindings(threads, *found, axes);
    plot_->setThreads(std::move(threads), titles);
}

}  // namespace rootsweep::gui
