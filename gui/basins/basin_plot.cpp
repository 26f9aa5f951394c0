#include "gui/basins/basin_plot.hpp"

#include <QEvent>
#include <QPainter>
#include <QScopedValueRollback>

#include <limits>

#include "gui/basins/overlay_painter.hpp"
#include "gui/models/text.hpp"
#include "gui/models/wording.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

constexpr double stripHeight = 26;
constexpr double pickRadius = 9;
/// The middle of the hovered point's text needs this many digits more than the view's ends have in common.
constexpr int readoutDigits = 4;

/// Whether neighbouring pixels have run out of distinct numbers.
bool exceeds(const Axis& axis, int pixels, double epsilon) {
    return pixels > 1 && relativeWidth(axis) / pixels < epsilon;
}

QString coordinateText(const std::string& name, const Axis& axis, double value) {
    const int shared = std::max(0, static_cast<int>(-std::log10(relativeWidth(axis))));
    return toQt(name) + " = " + numberText(value, std::min(17, shared + readoutDigits));
}

}  // namespace

BasinPlot::BasinPlot(Workspace& workspace, QWidget* parent)
    : BasinPlot(workspace, workspace.picture, parent) {}

BasinPlot::BasinPlot(Workspace& workspace, BasinRenderer& renderer, QWidget* parent)
    : NavigablePlot(tr("Basins"), parent),
      workspace_(workspace),
      renderer_(renderer),
      curveRunner_(workspace.compute, {}),
      printRunner_(workspace.compute, tr("Drawing for export")) {
    const Document* document = &workspace.document;
    for (const auto signal : {&Document::problemChanged, &Document::optionsChanged, &Document::viewChanged})
        connect(document, signal, this, &BasinPlot::followDocument);
    connect(document, &Document::loaded, this, [this] {
        forgetHistory();
        renderer_.clear();
        curveRunner_.cancel();
        curveScene_.reset();
        zeroCurves_.clear();
        setSeries({});
    });

    const auto redraw = [this] { update(); };
    connect(document, &Document::viewChanged, this, redraw);
    // A slider's move must not repaint the old picture, which would hold up the new one.
    connect(document, &Document::textRead, this, [this, wasStale = false]() mutable {
        const bool stale = workspace_.document.diagnostic().has_value();
        if (std::exchange(wasStale, stale) || stale) update();
    });
    connect(&renderer, &BasinRenderer::changed, this, redraw);
    connect(&workspace.search, &RootSearch::resultChanged, this, redraw);
    connect(&workspace.selection, &RootSelection::changed, this, redraw);
    connect(&workspace.paths, &PathTracer::pinnedChanged, this, redraw);
    connect(&workspace.paths, &PathTracer::hoveredChanged, this, [this] {
        if (hovering_) update();
    });

    connect(this, &PlotWidget::mapChanged, this, &BasinPlot::requestPicture);
    connect(this, &NavigablePlot::navigated, this, &BasinPlot::storeRanges);
    connect(this, &NavigablePlot::clicked, this, &BasinPlot::pick);
    connect(this, &NavigablePlot::hovered, this, &BasinPlot::hover);
    connect(this, &NavigablePlot::hoverEnded, this, [this] {
        workspace_.paths.endHover();
        hovering_ = false;
        emit readout({});
    });
    setGridVisible(false);
    followDocument();
}

void BasinPlot::setVariant(const Variant& variant) {
    variant_ = variant;
    requestPicture();
}

void BasinPlot::followDocument() {
    const Problem* problem = workspace_.document.problem();
    if (problem == nullptr) return;
    const View view = usableView(*problem, workspace_.document.view());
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
        setEqualScale(!line && (complex || std::abs(proportion - 1) < 1e-9));
        setHome(across, up);
        follow(view.x.range.value_or(across), view.y.range.value_or(up), !view.x.range && !view.y.range);
    }
    requestPicture();
}

void BasinPlot::storeRanges() {
    const Problem* problem = workspace_.document.problem();
    if (problem == nullptr) return;
    View view = usableView(*problem, workspace_.document.view());
    view.x.range = isAtHome() ? std::nullopt : std::optional(map().x);
    view.y.range = isAtHome() || view.y.name.empty() ? std::nullopt : std::optional(map().y);
    workspace_.document.setView(view);
}

std::optional<Scene> BasinPlot::sceneFor(const PlotMap& map, double scale) const {
    std::optional<Scene> scene = workspace_.scene((map.rect.size() * scale).toSize());
    if (!scene) return scene;
    scene->plane.box[scene->plane.x_axis] = map.x;
    if (!isLine(scene->plane)) scene->plane.box[scene->plane.y_axis] = map.y;
    if (variant_) {
        scene->iteration.method = variant_->method;
        scene->iteration.precision = variant_->precision;
        scene->iteration = pictureIteration(scene->problem, scene->iteration);
    }
    return scene;
}

void BasinPlot::requestPicture() {
    if (following_ || !isVisible()) return;
    const std::optional<Scene> scene = sceneFor(map(), devicePixelRatioF());
    if (!scene) return;
    renderer_.request(*scene);
    requestCurves(*scene);
}

void BasinPlot::requestCurves(const Scene& scene) {
    const bool wanted = isLine(scene.plane) || workspace_.document.view().overlays.zero_curves;
    if (wanted && curveScene_ && curveScene_->hasSamePixels(scene)) return;
    const bool samePlane = curveScene_ && curveScene_->plane.x_axis == scene.plane.x_axis &&
                           curveScene_->plane.y_axis == scene.plane.y_axis &&
                           curveScene_->shape == scene.shape;
    if (!wanted || !samePlane) {
        curveRunner_.cancel();
        zeroCurves_.clear();
    }
    curveScene_ = wanted ? std::optional(scene) : std::nullopt;
    if (!wanted) return;

    curveRunner_.startAfterCurrent([this, scene](JobContext& job) {
        if (isLine(scene.plane)) {
            job.post([this, graphs = graphsOf(scene.problem, acrossOf(scene.plane), scene.plane.width)] {
                showGraphs(graphs);
            });
            return;
        }
        job.post([this, curves = zeroCurves(scene.problem, scene.plane, job.stop())] {
            zeroCurves_ = curves;
            update();
        });
    });
}

void BasinPlot::showGraphs(const Graphs& graphs) {
    std::vector<Series> lines;
    for (const std::vector<QPointF>& curve : graphs.curves)
        lines.push_back({.points = curve, .style = lines.empty() ? Qt::SolidLine : Qt::DashLine});
    setSeries(std::move(lines));
    setRanges(map().x, graphs.range);
}

void BasinPlot::prepareDrawing(QSize size, double scale,
                               const std::function<void(const QString& error)>& ready) {
    const PlotMap target = mapFor(size);
    const std::optional<Scene> scene = sceneFor(target, scale);
    if (!scene) return ready(tr("There is nothing to draw until the equations are valid."));

    const bool curves = !isLine(scene->plane) && workspace_.document.view().overlays.zero_curves;
    printRunner_.disconnect(this);
    connect(&printRunner_, &JobRunner::failed, this, ready);
    printRunner_.start([this, print = Print{*scene, target.rect}, curves, ready](JobContext& job) mutable {
        const Scene& scene = print.scene;
        RootTable table(scene.problem, scene.device.threads);
        FramePainter painter(job.engine(), table, workspace_.colours, scene, job.stop());
        try {
            print.image = painter.image({scene.plane.width, scene.plane.height}, 2,
                                        [&](double share) { job.reportProgress(share); });
        } catch (const Cancelled&) {
            print.image = {};
        }
        if (print.image.isNull()) return job.post([ready] { ready(tr("The drawing was stopped.")); });

        const std::vector<Root> roots = table.roots();
        print.marks =
            marksOf(scene.problem, roots, workspace_.colours.assign(scene.revision, scene.problem, roots));
        if (curves) print.zeroCurves = zeroCurves(scene.problem, scene.plane, job.stop());
        std::optional<Graphs> graphs;
        if (isLine(scene.plane)) graphs = graphsOf(scene.problem, acrossOf(scene.plane), scene.plane.width);
        job.post([this, print, graphs, ready] {
            if (graphs) showGraphs(*graphs);
            print_ = print;
            ready({});
            print_.reset();
        });
    });
}

const BasinPlot::Print* BasinPlot::printFor(const PlotMap& map) const {
    return print_ && print_->rect == map.rect ? &*print_ : nullptr;
}

std::span<const RootMark> BasinPlot::marks() const {
    const auto& found = workspace_.search.result();
    const FramePointer& frame = renderer_.latest();
    // While a slider moves, the picture's own roots are ahead of the search's.
    if (found && (!frame || found->revision >= frame->scene.revision)) return found->marks;
    return frame ? std::span(frame->marks) : std::span<const RootMark>();
}

void BasinPlot::paintBelow(QPainter& painter, const PlotMap& map) {
    const auto draw = [&](const Starts& plane, const QImage& image) {
        PlotMap area = map;
        if (isLine(plane)) {
            area.rect.setTop(map.rect.bottom() - stripHeight);
            area.y = upOf(plane);
        }
        drawPicture(painter, area, image, acrossOf(plane), upOf(plane));
    };
    if (const Print* print = printFor(map)) return draw(print->scene.plane, print->image);
    const std::optional<Scene>& scene = renderer_.scene();
    for (const FramePointer& frame : renderer_.layers()) {
        const Starts& plane = frame->scene.plane;
        if (plane.x_axis == scene->plane.x_axis && plane.y_axis == scene->plane.y_axis)
            draw(plane, frame->image);
    }
}

bool BasinPlot::coversArea(const PlotMap& map) const {
    if (!renderer_.isComplete() || !renderer_.latest()->isWhole()) return false;
    const Starts& plane = renderer_.latest()->scene.plane;
    return !isLine(plane) && acrossOf(plane) == map.x && upOf(plane) == map.y;
}

void BasinPlot::paintAbove(QPainter& painter, const PlotMap& map) {
    const Print* print = printFor(map);
    if (print == nullptr && !renderer_.scene()) return;
    const Scene& scene = print != nullptr ? print->scene : *renderer_.scene();
    OverlayPainter overlay(painter, map, scene.plane);
    const auto& searched = workspace_.search.result();
    const bool found = searched && workspace_.search.isCurrent();

    overlay.drawBox(search_box(scene.problem));
    if (found && searched->summary.proof) overlay.drawUndecided(searched->summary.proof->undecided);
    overlay.drawZeroCurves(print != nullptr ? print->zeroCurves : zeroCurves_);
    // Beside other methods, a path belongs only on the picture of its own.
    const auto& pinned = workspace_.paths.pinned();
    if (pinned && (!variant_ || pinned->trace.iteration.method == scene.iteration.method))
        overlay.drawPath(pinned->problem, pinned->trace.path, true);
    if (!workspace_.document.view().overlays.roots) return;
    if (found) {
        overlay.drawSolutionSets(searched->summary.solution_sets);
        overlay.drawMinima(searched->summary.minima);
    }
    overlay.drawRoots(print != nullptr && !found ? std::span(print->marks) : marks(), workspace_.selection);
}

void BasinPlot::paintTransient(QPainter& painter, const PlotMap& map) {
    const Theme& theme = Theme::current();
    if (hovering_ && renderer_.scene()) {
        OverlayPainter(painter, map, renderer_.scene()->plane)
            .drawPath(renderer_.scene()->problem, workspace_.paths.hovered(), false);
    }
    if (workspace_.document.diagnostic() || !renderer_.error().isEmpty())
        painter.fillRect(map.rect, withAlpha(theme.surface, 120));
    const QStringList lines = warnings();
    if (!lines.isEmpty())
        drawBadge(painter, map.rect, Qt::AlignTop | Qt::AlignHCenter, lines.join('\n'), theme.warning);
    NavigablePlot::paintTransient(painter, map);
}

QStringList BasinPlot::warnings() const {
    QStringList lines;
    if (workspace_.document.diagnostic()) {
        lines << (workspace_.document.problem() != nullptr
                      ? tr("Stale: this is the last valid system")
                      : tr("Type equations, or pick an example from the gallery"));
    }
    if (!renderer_.error().isEmpty()) return lines << renderer_.error();
    if (renderer_.scene() && renderer_.isSettled() && !renderer_.isComplete())
        lines << tr("Stopped. F5 runs again");
    const FramePointer& frame = renderer_.latest();
    if (!frame) return lines;

    for (const std::string& note : frame->preparation.notes) lines << toQt(note);
    const Starts& plane = renderer_.scene()->plane;
    const auto beyond = [&](double epsilon) {
        return exceeds(acrossOf(plane), plane.width, epsilon) || exceeds(upOf(plane), plane.height, epsilon);
    };
    const Precision precision = frame->preparation.iteration.precision;
    if (beyond(std::numeric_limits<double>::epsilon())) {
        lines << tr("The zoom has reached the limit of double precision");
    } else if ((precision == Precision::single || precision == Precision::mixed) &&
               beyond(std::numeric_limits<float>::epsilon())) {
        lines << tr("The zoom has reached the limit of single precision. Choose double to go deeper");
    }
    return lines;
}

const RootMark* BasinPlot::markNear(QPointF point) const {
    if (!workspace_.document.view().overlays.roots) return nullptr;
    const PlotMap shown = map();
    const Starts& plane = renderer_.scene()->plane;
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
    const std::optional<Scene>& scene = renderer_.scene();
    if (!scene) return;
    if (const RootMark* mark = markNear(point)) return workspace_.selection.set({mark->colour});

    workspace_.paths.pin(startAt(scene->plane, point.x(), point.y()),
                         variant_ ? std::optional(scene->iteration) : std::nullopt);
    const FramePointer& frame = renderer_.latest();
    const Fate* fate = frame ? frame->fateAt(point) : nullptr;
    const bool reached = fate != nullptr && fate->root >= 0 && fate->root < std::ssize(frame->colours);
    workspace_.selection.set(reached ? std::vector{frame->colours[fate->root]} : std::vector<int>());
}

void BasinPlot::hover(QPointF point) {
    const std::optional<Scene>& scene = renderer_.scene();
    if (!scene) return;
    hovering_ = true;
    const Starts& plane = scene->plane;
    if (workspace_.document.view().overlays.cursor_path)
        workspace_.paths.hover(startAt(plane, point.x(), point.y()), scene->iteration);

    const std::vector<std::string> names = coordinate_names(scene->problem.system());
    QString text = coordinateText(names[plane.x_axis], acrossOf(plane), point.x());
    if (!isLine(plane)) text += ",  " + coordinateText(names[plane.y_axis], upOf(plane), point.y());
    if (const Fate* fate = renderer_.latest() ? renderer_.latest()->fateAt(point) : nullptr)
        text += tr(":  %1 after %2 steps").arg(outcomeText(fate->outcome)).arg(fate->iterations);
    emit readout(text);
}

void BasinPlot::showEvent(QShowEvent* /*event*/) {
    requestPicture();
}

bool BasinPlot::event(QEvent* event) {
    // Another screen may have another pixel ratio.
    if (event->type() == QEvent::ScreenChangeInternal) requestPicture();
    return NavigablePlot::event(event);
}

}  // namespace rootsweep::gui
