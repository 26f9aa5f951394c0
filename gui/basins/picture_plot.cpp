#include "gui/basins/picture_plot.hpp"

#include <QEvent>
#include <QPainter>
#include <QScopedValueRollback>

#include <QHideEvent>
#include <limits>

#include "base/errors.hpp"
#include "gui/basins/legend.hpp"
#include "gui/models/text.hpp"
#include "gui/models/wording.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

constexpr double stripHeight = 26;
/// A view this narrow, beside its coordinates, lies deep in a zoom.
constexpr double deepZoom = 1e-6;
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

Printed failure(const QString& error) {
    Printed nothing;
    nothing.error = error;
    return nothing;
}

}  // namespace

PicturePlot::PicturePlot(const QString& title, Workspace& workspace, BasinRenderer& renderer)
    : NavigablePlot(title),
      workspace_(workspace),
      renderer_(renderer),
      printRunner_(workspace.compute, tr("Drawing for export")) {
    const Document* document = &workspace.document;
    connect(document, &Document::loaded, this, [this] {
        forgetHistory();
        renderer_.clear();
    });
    const auto redraw = [this] {
        update();
        emit keyChanged();
    };
    connect(document, &Document::viewChanged, this, redraw);
    connect(&renderer, &BasinRenderer::changed, this, redraw);
    connect(&workspace.search, &RootSearch::resultChanged, this, &PicturePlot::keyChanged);
    // A slider's move must not repaint the old picture, which would hold up the new one.
    connect(document, &Document::textRead, this, [this, wasStale = false]() mutable {
        const bool stale = workspace_.document.diagnostic().has_value();
        if (std::exchange(wasStale, stale) || stale) update();
    });
    connect(this, &PlotWidget::mapChanged, this, &PicturePlot::requestPicture);
    connect(this, &NavigablePlot::hovered, this, &PicturePlot::describe);
    connect(this, &NavigablePlot::hoverEnded, this, [this] { emit readout({}); });
    setGridVisible(false);
}

void PicturePlot::requestPicture() {
    if (!isVisible()) return;
    if (const std::optional<Scene> scene = sceneFor(map(), devicePixelRatioF())) renderer_.request(*scene);
}

std::vector<Series> PicturePlot::seriesOf(const Graphs& graphs) {
    std::vector<Series> lines;
    for (const std::vector<QPointF>& curve : graphs.curves)
        lines.push_back({.points = curve, .style = lines.empty() ? Qt::SolidLine : Qt::DashLine});
    return lines;
}

Key PicturePlot::screenKey() const {
    const FramePointer& frame = renderer_.latest();
    if (!renderer_.scene() || !frame) return {};
    return legendOnScreen(*renderer_.scene(), workspace_.document.view().overlays, marks(), frame.get());
}

Key PicturePlot::key(Palette palette) const {
    std::optional<Scene> scene = sceneFor(map(), 1);
    if (!scene) return {};
    scene->palette = palette;
    return legendOfFigure(*scene, workspace_.document.view().overlays, marks(), renderer_.latest().get());
}

bool PicturePlot::hasColourBar() const {
    const std::optional<Scene> scene = sceneFor(map(), 1);
    return workspace_.document.view().colouring != Colouring::failure && !(scene && hasPlainGround(*scene));
}

void PicturePlot::print(const PlotLayout& layout, const std::function<void(Printed)>& done) {
    std::optional<Scene> scene = sceneFor(layout.map, layout.scale);
    if (!scene) return done(failure(tr("there is nothing to draw until the equations are valid")));
    scene->palette = layout.palette;

    const Overlays& overlays = workspace_.document.view().overlays;
    const bool portrait = overlays.portrait && hasPortrait(*scene);
    const bool curves =
        portrait || (!isLine(scene->plane) && scene->plane.parameters.empty() && overlays.zero_curves);
    printRunner_.disconnect(this);
    connect(&printRunner_, &JobRunner::failed, this,
            [done](const QString& message) { done(failure(message)); });
    printRunner_.start(
        [this, print = Print{*scene}, layout = layout, curves, portrait, done](JobContext& job) mutable {
            const Scene& scene = print.scene;
            ColourBar bar;
            if (!scene.isBare) {
                PictureTable table = tableFor(scene);
                FramePainter painter(job.engine(), table, workspace_.colours, scene, job.stop());
                print.image =
                    painter.image({scene.plane.width, scene.plane.height}, hasPlainGround(scene) ? 1 : 2,
                                  [&](double share) { job.reportProgress(share); });
                if (print.image.isNull()) return job.post([done] { done(failure(tr("it was stopped"))); });

                const std::vector<Basin> basins = basinsOf(table);
                print.colours = workspace_.colours.assign(scene.revision, scene.problem, basins);
                print.marks = marksOf(scene.problem, basins, print.colours);
                if (table.attractors() != nullptr) print.attractors = table.attractors()->attractors();
                bar = colourBarOf(scene, painter.shading());
            }
            if (portrait) print.portrait = portraitOf(scene, job.stop());
            if (curves) print.zeroCurves = zeroCurves(scene.problem, scene.plane, job.stop());
            const Graphs graphs = isLine(scene.plane)
                                      ? graphsOf(scene.problem, acrossOf(scene.plane), scene.plane.width)
                                      : Graphs();
            if (isLine(scene.plane) && layout.fitsVertically) layout.map.y = graphs.range;
            job.post([this, print, layout, graphs, bar, done] {
                print_ = &print;
                Printed pane = record(layout, seriesOf(graphs));
                pane.bar = bar;
                print_ = nullptr;
                done(std::move(pane));
            });
        });
}

std::span<const RootMark> PicturePlot::marks() const {
    const auto& found = workspace_.search.result();
    const FramePointer& frame = renderer_.latest();
    // While a slider moves, the picture's own roots are ahead of the search's.
    if (found && (!frame || found->revision >= frame->scene.revision)) return found->marks;
    return frame ? std::span(frame->marks) : std::span<const RootMark>();
}

void PicturePlot::paintBelow(QPainter& painter, const PlotMap& map) {
    const auto draw = [&](const Starts& plane, const QImage& image) {
        PlotMap area = map;
        if (isLine(plane)) {
            area.rect.setTop(map.rect.bottom() - stripHeight);
            area.y = upOf(plane);
        }
        drawPicture(painter, area, image, acrossOf(plane), upOf(plane));
    };
    if (print_ == nullptr && !renderer_.scene()) return;
    const Scene& scene = print_ != nullptr ? print_->scene : *renderer_.scene();
    if (scene.isBare) return;
    if (print_ != nullptr) draw(scene.plane, print_->image);
    for (const FramePointer& frame : print_ != nullptr ? std::vector<FramePointer>() : renderer_.layers()) {
        const Starts& plane = frame->scene.plane;
        if (plane.x_axis == scene.plane.x_axis && plane.y_axis == scene.plane.y_axis &&
            plane.parameters == scene.plane.parameters)
            draw(plane, frame->image);
    }
    if (isTinted(scene)) painter.fillRect(map.rect, withAlpha(Theme::current().surface, washOverBasins));
}

bool PicturePlot::coversArea(const PlotMap& map) const {
    if (!renderer_.isComplete() || !renderer_.latest()->isWhole() || renderer_.scene()->isBare) return false;
    const Starts& plane = renderer_.latest()->scene.plane;
    return !isLine(plane) && acrossOf(plane) == map.x && upOf(plane) == map.y;
}

void PicturePlot::paintTransient(QPainter& painter, const PlotMap& map) {
    const Theme& theme = Theme::current();
    if (workspace_.document.diagnostic() || !renderer_.error().isEmpty())
        painter.fillRect(map.rect, withAlpha(theme.surface, 120));
    const QStringList lines = warnings();
    if (!lines.isEmpty())
        drawBadge(painter, map.rect, Qt::AlignTop | Qt::AlignHCenter, lines.join('\n'), theme.warning);
    NavigablePlot::paintTransient(painter, map);
}

QStringList PicturePlot::warnings() const {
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

    for (const std::string& note : frame->preparation.notes) lines << withoutFlags(toQt(note));
    const Starts& plane = renderer_.scene()->plane;
    const auto beyond = [&](double epsilon) {
        return exceeds(acrossOf(plane), plane.width, epsilon) || exceeds(upOf(plane), plane.height, epsilon);
    };
    const Precision precision = frame->preparation.iteration.precision;
    if (beyond(std::numeric_limits<double>::epsilon())) {
        lines << tr("The zoom has reached the limit of double precision: it can resolve no more");
    } else if ((precision == Precision::single || precision == Precision::mixed) &&
               beyond(std::numeric_limits<float>::epsilon())) {
        lines << tr("The zoom has reached the limit of single precision. Choose double to go deeper");
    }
    const Tally& tally = frame->tally;
    if (relativeWidth(acrossOf(plane)) < deepZoom && !isDynamical(frame->scene) &&
        2 * tally.outcomes[static_cast<int>(Outcome::limit)] > tally.starts)
        lines << tr("Most starts here ran out of iterations. Solver has the limit");
    return lines;
}

void PicturePlot::describe(QPointF point) {
    const std::optional<Scene>& scene = renderer_.scene();
    if (!scene) return;
    const Starts& plane = scene->plane;
    const std::vector<std::string> names = axis_names(scene->problem.system(), plane);
    QString text = coordinateText(names[plane.x_axis], acrossOf(plane), point.x());
    if (!isLine(plane)) text += ",  " + coordinateText(names[plane.y_axis], upOf(plane), point.y());
    const FramePointer& frame = renderer_.latest();
    if (const Fate* fate = frame ? frame->fateAt(point) : nullptr) {
        if (frame->table && fate->root != no_root &&
            (isDynamical(frame->scene) || fate->outcome == Outcome::limit)) {
            text += tr(":  goes to %1")
                        .arg(attractorText(frame->scene.problem.system(), (*frame->table)[fate->root]));
        } else if (isDynamical(frame->scene)) {
            text += ":  " + outcomeText(fate->outcome, true);
        } else {
            const bool isMinimum = fate->outcome == Outcome::root && frame->scene.problem.system().objective;
            text += tr(":  %1 after %2 steps")
                        .arg(isMinimum ? tr("converged") : outcomeText(fate->outcome))
                        .arg(fate->iterations);
        }
    }
    emit readout(text);
}

void PicturePlot::showEvent(QShowEvent* /*event*/) {
    requestPicture();
}

void PicturePlot::hideEvent(QHideEvent* event) {
    // The basins of a fit or a large model take minutes, in which they would slow the tab that is now in
    // front.
    if (!event->spontaneous() && !renderer_.isSettled()) renderer_.clear();
}

bool PicturePlot::event(QEvent* event) {
    // Another screen may have another pixel ratio.
    if (event->type() == QEvent::ScreenChangeInternal) requestPicture();
    return NavigablePlot::event(event);
}

}  // namespace rootsweep::gui
