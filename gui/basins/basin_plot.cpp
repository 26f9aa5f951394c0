#include "gui/basins/basin_plot.hpp"

#include <QScopedValueRollback>

#include "gui/basins/flow_painter.hpp"
#include "gui/basins/overlay_painter.hpp"
#include "gui/models/text.hpp"
#include "roots/stability.hpp"

namespace rootsweep::gui {
namespace {

constexpr double pickRadius = 9;

}  // namespace

BasinPlot::BasinPlot(const QString& title, Workspace& workspace, BasinRenderer& renderer)
    : PicturePlot(title, workspace, renderer), curveRunner_(workspace.compute, {}) {
    const Document* document = &workspace.document;
    for (const auto signal : {&Document::problemChanged, &Document::optionsChanged, &Document::viewChanged,
                              &Document::studiesChanged})
        connect(document, signal, this, &BasinPlot::followDocument);
    connect(document, &Document::loaded, this, [this] {
        curveRunner_.cancel();
        curveScene_.reset();
        zeroCurves_.clear();
        portrait_ = {};
        setSeries({});
    });

    const auto redraw = [this] { update(); };
    connect(&workspace.search, &RootSearch::resultChanged, this, redraw);
    connect(&workspace.selection, &RootSelection::changed, this, redraw);
    connect(&workspace.paths, &PathTracer::pinnedChanged, this, redraw);
    connect(&workspace.paths, &PathTracer::hoveredChanged, this, [this] {
        if (hovering_) update();
    });
    connect(&workspace.trajectories, &Trajectories::changed, this, redraw);
    connect(&workspace.trajectories, &Trajectories::hoveredChanged, this, [this] {
        if (hovering_) update();
    });

    connect(this, &NavigablePlot::navigated, this, &BasinPlot::storeRanges);
    connect(this, &NavigablePlot::clicked, this, &BasinPlot::pick);
    connect(this, &NavigablePlot::hovered, this, &BasinPlot::hover);
    connect(this, &NavigablePlot::hoverEnded, this, [this, &workspace] {
        workspace.paths.endHover();
        workspace.trajectories.endHover();
        hovering_ = false;
    });
    followDocument();
}

void BasinPlot::setMethod(const std::string& method) {
    if (std::exchange(method_, method) != method) requestPicture();
}

void BasinPlot::followDocument() {
    const Problem* problem = workspace().document.problem();
    if (problem == nullptr) return;
    const View view = usableView(*problem, workspace().document.view());
    const Starts whole = plane_starts(*problem, {.x = {view.x.name}, .y = {view.y.name}}, 1, 1);
    const bool line = isLine(whole);
    const Axis across = acrossOf(whole);
    const Axis up = line ? map().y : upOf(whole);
    {
        const QScopedValueRollback following(following_, true);
        if (!line && !series().empty()) setSeries({});
        setLabels(toQt(view.x.name), line ? "f(" + toQt(view.x.name) + ")" : toQt(view.y.name));
        setGridVisible(line);
        setVerticalLocked(line);
        // Equal ranges suggest like quantities, whose circles should be round.
        const double proportion = (across.high - across.low) / (up.high - up.low);
        const bool complex =
            problem->system().unknowns[whole.x_axis].part == Part::real && whole.y_axis == whole.x_axis + 1;
        const bool moves = method_.empty() && workspace().document.work() == Work::dynamics;
        setEqualScale(!line && (complex || (!moves && problem->unknown_count() == 2 &&
                                            std::abs(proportion - 1) < 1e-9)));
        setHome(across, up);
        follow(view.x.range.value_or(across), view.y.range.value_or(up), !view.x.range && !view.y.range);
    }
    requestPicture();
}

void BasinPlot::storeRanges() {
    const Problem* problem = workspace().document.problem();
    if (problem == nullptr) return;
    View view = usableView(*problem, workspace().document.view());
    view.x.range = isAtHome() ? std::nullopt : std::optional(map().x);
    view.y.range = isAtHome() || view.y.name.empty() ? std::nullopt : std::optional(map().y);
    workspace().document.setView(view);
}

std::optional<Scene> BasinPlot::sceneFor(const PlotMap& map, double scale) const {
    std::optional<Scene> scene = workspace().scene((map.rect.size() * scale).toSize());
    if (!scene) return scene;
    scene->plane.box[scene->plane.x_axis] = map.x;
    if (!isLine(scene->plane)) scene->plane.box[scene->plane.y_axis] = map.y;
    if (!method_.empty()) {
        scene->iteration =
            pictureIteration(scene->problem, with_method(workspace().document.options().iteration, method_));
        scene->rescalesShades = false;
    } else if (const Document& document = workspace().document; document.work() == Work::dynamics) {
        scene->iteration.method = Method::flow;
        scene->isBare = document.hasOnlyTrajectories() || !document.studies().get<DynamicsSettings>().basins;
    }
    return scene;
}

void BasinPlot::requestPicture() {
    if (following_ || !isVisible()) return;
    const std::optional<Scene> scene = sceneFor(map(), devicePixelRatioF());
    if (!scene) return;
    renderer().request(*scene);
    requestCurves(*scene);
}

void BasinPlot::requestCurves(const Scene& scene) {
    const Overlays& overlays = workspace().document.view().overlays;
    const bool portrait = overlays.portrait && hasPortrait(scene);
    const bool wanted = isLine(scene.plane) || overlays.zero_curves || portrait;
    if (std::exchange(wantsPortrait_, portrait) != portrait) curveScene_.reset();
    if (wanted && curveScene_ && curveScene_->hasSamePixels(scene)) return;
    const bool samePlane = curveScene_ && curveScene_->plane.x_axis == scene.plane.x_axis &&
                           curveScene_->plane.y_axis == scene.plane.y_axis &&
                           curveScene_->shape == scene.shape;
    if (!wanted || !samePlane) {
        curveRunner_.cancel();
        zeroCurves_.clear();
        portrait_ = {};
    }
    curveScene_ = wanted ? std::optional(scene) : std::nullopt;
    if (!wanted) return;

    curveRunner_.startAfterCurrent([this, scene, portrait](JobContext& job) {
        if (isLine(scene.plane)) {
            job.post([this, graphs = graphsOf(scene.problem, acrossOf(scene.plane), scene.plane.width)] {
                setSeries(seriesOf(graphs));
                setRanges(map().x, graphs.range);
            });
            return;
        }
        job.post([this, curves = zeroCurves(scene.problem, scene.plane, job.stop()),
                  drawn = portrait ? portraitOf(scene, job.stop()) : Portrait()] {
            zeroCurves_ = curves;
            portrait_ = drawn;
            update();
        });
    });
}

void BasinPlot::paintAbove(QPainter& painter, const PlotMap& map) {
    const Print* print = printed();
    if (print == nullptr && !renderer().scene()) return;
    const Scene& scene = print != nullptr ? print->scene : *renderer().scene();
    OverlayPainter overlay(painter, map, scene, print != nullptr);
    const SearchResult* found = workspace().search.isCurrent() ? workspace().search.result().get() : nullptr;

    overlay.drawBox(search_box(scene.problem));
    if (found != nullptr && found->summary.proof) overlay.drawUndecided(found->summary.proof->undecided);
    overlay.drawZeroCurves(print != nullptr ? print->zeroCurves : zeroCurves_);
    paintFlow(painter, map, scene);
    // Beside other methods, a path belongs only on the picture of its own.
    const auto& pinned = workspace().paths.pinned();
    if (pinned && (method_.empty() || method_name(pinned->trace.iteration) == method_name(scene.iteration)))
        overlay.drawPath(pinned->problem, pinned->trace.path, true);
    if (!workspace().document.view().overlays.roots || (scene.isBare && needs_clock(scene.problem.system())))
        return;
    if (found != nullptr) {
        overlay.drawSolutionSets(found->summary.solution_sets, found->curves);
        if (!scene.problem.system().objective) overlay.drawMinima(found->summary.minima);
    }
    const std::span<const RootMark> all =
        print != nullptr && found == nullptr ? std::span(print->marks) : marks();
    std::vector<RootMark> shown(all.begin(), all.end());
    // A map's fixed points have no stability of their own, and only those that attract may look as if they
    // do.
    if (const FramePointer& frame = renderer().latest();
        hasPlainGround(scene) && scene.problem.system().is_map) {
        for (RootMark& mark : shown) {
            const bool attracts =
                (frame && std::ranges::count(frame->marks, mark.colour, &RootMark::colour) > 0) ||
                (found != nullptr && std::ranges::count(found->attractorColours, mark.colour) > 0);
            mark.stability = attracts ? Stability::stable : Stability::unstable;
        }
    }
    overlay.drawRoots(shown, workspace().selection);
}

void BasinPlot::paintFlow(QPainter& painter, const PlotMap& map, const Scene& scene) {
    const Print* print = printed();
    FlowPainter flow(painter, map, scene, print != nullptr);
    flow.drawPortrait(print != nullptr ? print->portrait : portrait_);
    const FramePointer& frame = renderer().latest();
    const Trajectories& trajectories = workspace().trajectories;
    for (int position = 0; isDynamical(scene) && position < std::ssize(trajectories.traced()); ++position) {
        const Trajectories::Traced& one = trajectories.traced()[position];
        flow.drawTrajectory(one.report->trajectory, one.colour, true, position == trajectories.chosen());
    }
    if (!workspace().document.view().overlays.roots) return;
    if (scene.isBare) {
        const auto& found = workspace().search.result();
        if (workspace().search.isCurrent() && found->report->census)
            flow.drawAttractors(found->report->census->attractors, found->attractorColours);
    } else if (print != nullptr) {
        flow.drawAttractors(print->attractors, print->colours);
    } else if (frame) {
        flow.drawAttractors(frame->attractors, frame->colours);
    }
}

void BasinPlot::paintTransient(QPainter& painter, const PlotMap& map) {
    if (const std::optional<Scene>& scene = renderer().scene(); scene && hovering_) {
        OverlayPainter(painter, map, *scene, false)
            .drawPath(scene->problem, workspace().paths.hovered(), false);
        if (const auto& orbit = workspace().trajectories.hovered())
            FlowPainter(painter, map, *scene, false).drawTrajectory(*orbit, Trajectories::noColour, false);
    }
    PicturePlot::paintTransient(painter, map);
}

const RootMark* BasinPlot::markNear(QPointF point) const {
    if (!workspace().document.view().overlays.roots) return nullptr;
    const PlotMap shown = map();
    const Starts& plane = renderer().scene()->plane;
    const RootMark* nearest = nullptr;
    double least = pickRadius;
    for (const RootMark& mark : marks()) {
        if (mark.x.size() != plane.box.size()) continue;
        const double distance =
            QLineF(OverlayPainter::pixelOf(shown, plane, mark.x), shown.toPixel(point)).length();
        if (!(distance < least)) continue;
        least = distance;
        nearest = &mark;
    }
    return nearest;
}

void BasinPlot::pick(QPointF point) {
    const std::optional<Scene>& scene = renderer().scene();
    if (!scene) return;
    if (const RootMark* mark = markNear(point)) return workspace().selection.set({mark->colour});
    if (isDynamical(*scene)) return workspace().trajectories.add(startAt(scene->plane, point.x(), point.y()));

    workspace().paths.pin(startAt(scene->plane, point.x(), point.y()),
                          method_.empty() ? std::nullopt : std::optional(scene->iteration));
    const FramePointer& frame = renderer().latest();
    const Fate* fate = frame ? frame->fateAt(point) : nullptr;
    const bool reached = fate != nullptr && fate->outcome == Outcome::root && fate->root >= 0 &&
                         fate->root < std::ssize(frame->colours);
    workspace().selection.set(reached ? std::vector{frame->colours[fate->root]} : std::vector<int>());
}

void BasinPlot::hover(QPointF point) {
    const std::optional<Scene>& scene = renderer().scene();
    if (!scene) return;
    hovering_ = true;
    const Starts& plane = scene->plane;
    if (!workspace().document.view().overlays.cursor_path) return;
    const FramePointer& frame = renderer().latest();
    if (!isDynamical(*scene)) {
        workspace().paths.hover(startAt(plane, point.x(), point.y()), scene->iteration);
    } else if (frame && frame->scene.hasSameFates(*scene)) {
        workspace().trajectories.hover(startAt(plane, point.x(), point.y()), frame->table);
    }
}

}  // namespace rootsweep::gui
