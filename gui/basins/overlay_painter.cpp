#include "gui/basins/overlay_painter.hpp"

#include <QPainter>

#include "gui/dynamics/inks.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

/// Outlined markers are slow to draw, and in a crowd they would hide the picture.
constexpr int mostOutlinedMarks = 150;
/// A longer path is drawn in the quickest way, and has dots only on this many steps.
constexpr qsizetype mostDottedSteps = 200;
constexpr std::size_t mostShadedBoxes = 4096;
constexpr QColor shadow(0, 0, 0, 170);

/// Pulls a far point in along its direction from the plot, so that lines to it can be drawn.
QPointF within(const QRectF& rect, QPointF point) {
    const QPointF offset = point - rect.center();
    const double reach = std::max(std::abs(offset.x()), std::abs(offset.y()));
    constexpr double farthest = 2e4;
    return reach > farthest ? rect.center() + offset * (farthest / reach) : point;
}

QRectF clamped(const QRectF& rect, const QRectF& limit) {
    const auto pull = [&](QPointF point) {
        return QPointF(std::clamp(point.x(), limit.left(), limit.right()),
                       std::clamp(point.y(), limit.top(), limit.bottom()));
    };
    return {pull(rect.topLeft()), pull(rect.bottomRight())};
}

bool isFinite(QPointF point) {
    return std::isfinite(point.x()) && std::isfinite(point.y());
}

}  // namespace

QPointF OverlayPainter::pixelOf(const PlotMap& map, const Starts& plane, std::span<const double> x) {
    return map.toPixel({x[plane.x_axis], isLine(plane) ? 0 : x[plane.y_axis]});
}

Marker OverlayPainter::markerOf(const RootMark& mark) {
    if (!mark.stability) {
        return mark.status == Status::singular     ? Marker::diamond
               : mark.status == Status::unverified ? Marker::square
                                                   : Marker::disc;
    }
    switch (*mark.stability) {
        case Stability::stable:
            return Marker::disc;
        case Stability::unstable:
            return Marker::ring;
        case Stability::saddle:
            return Marker::halfDisc;
        default:
            return Marker::diamond;
    }
}

QColor OverlayPainter::curveColour(const Scene& scene, int equation) {
    if (hasPlainGround(scene) || isTinted(scene))
        return variableInk(scene.problem.system().equations[equation].rate_of.value_or(equation));
    static constexpr QRgb colours[] = {0xffffff, 0xff2fb4, 0xfff27a, 0x9ff3ff,
                                       0xff4a2d, 0xb8ff9e, 0xa070ff, 0xffc9e6};
    return colours[equation % std::ssize(colours)];
}

void OverlayPainter::drawBox(const std::vector<Axis>& box) {
    if (isLine(plane_) || !fits(box.size())) return;
    const QRectF outline = map_.toPixels(box[plane_.x_axis], box[plane_.y_axis]);
    if (outline.adjusted(-1, -1, 1, 1).contains(map_.rect)) return;
    painter_.setPen(QPen(withAlpha(isTinted(scene_) ? Theme::current().text : Qt::white, 90),
                         isFigure_ ? 1 : 0, Qt::DashLine));
    painter_.setBrush(Qt::NoBrush);
    painter_.drawRect(clamped(outline, map_.rect.adjusted(-2, -2, 2, 2)).adjusted(0, -1, 0, 0));
}

void OverlayPainter::drawUndecided(const std::vector<Box>& boxes) {
    // Boxes overlap when projected, so they go through a coarse mask and are blended only once.
    if (boxes.empty() || !fits(boxes.front().size())) return;
    constexpr double grain = 3;
    QImage mask((map_.rect.size() / grain).toSize() + QSize(1, 1), QImage::Format_ARGB32_Premultiplied);
    mask.fill(Qt::transparent);
    QPainter shade(&mask);
    shade.setCompositionMode(QPainter::CompositionMode_Source);
    for (const Box& box : std::span(boxes).first(std::min(boxes.size(), mostShadedBoxes))) {
        const auto axis = [&](int position) { return Axis{box[position].low, box[position].high}; };
        const QRectF whole =
            map_.toPixels(axis(plane_.x_axis), isLine(plane_) ? map_.y : axis(plane_.y_axis));
        const QRectF area = clamped(whole.adjusted(-2, -2, 2, 2), map_.rect).translated(-map_.rect.topLeft());
        if (!(area.width() > 0 && area.height() > 0)) continue;
        shade.fillRect(QRectF(area.topLeft() / grain, area.size() / grain).toAlignedRect(),
                       QColor(226, 32, 96, 130));
    }
    shade.end();
    painter_.drawImage(QRectF(map_.rect.topLeft(), QSizeF(mask.size()) * grain), mask);
}

void OverlayPainter::drawZeroCurves(const std::vector<std::vector<QLineF>>& curves) {
    painter_.setRenderHint(QPainter::Antialiasing);
    const int count = std::min(static_cast<int>(curves.size()), scene_.problem.equation_count());
    for (int equation = 0; equation < count; ++equation) {
        QList<QLineF> lines;
        for (const QLineF& line : curves[equation]) {
            const QLineF pixels(map_.toPixel(line.p1()), map_.toPixel(line.p2()));
            if (map_.rect.contains(pixels.p1()) || map_.rect.contains(pixels.p2()))
                lines.append({within(map_.rect, pixels.p1()), within(map_.rect, pixels.p2())});
        }
        // Hairlines are drawn many times faster than wide ones.
        const double width = isFigure_ ? 1.3 : lines.size() > 1200 ? 0 : hasPlainGround(scene_) ? 1.2 : 1.7;
        painter_.setPen(QPen(curveColour(scene_, equation), width, Qt::SolidLine, Qt::SquareCap));
        painter_.drawLines(lines);
    }
}

bool OverlayPainter::liesInSlice(std::span<const double> x) const {
    for (int position = 0; position < std::ssize(x); ++position) {
        if (position == plane_.x_axis || position == plane_.y_axis) continue;
        if (std::abs(x[position] - plane_.box[position].low) > 1e-6 * std::abs(x[position]) + 1e-300)
            return false;
    }
    return true;
}

void OverlayPainter::mark(std::span<const double> x, Marker marker, const QColor& colour, double radius) {
    if (!fits(x.size())) return;
    const QPointF pixel = pixelOf(map_, plane_, x);
    if (map_.rect.adjusted(-8, -8, 8, 8).contains(pixel)) drawMarker(painter_, pixel, marker, colour, radius);
}

void OverlayPainter::drawRoots(std::span<const RootMark> marks, const RootSelection& selection) {
    std::vector<const RootMark*> visible;
    for (const RootMark& root : marks) {
        if (fits(root.x.size()) && map_.rect.adjusted(-1, -1, 1, 1).contains(pixelOf(map_, plane_, root.x)))
            visible.push_back(&root);
    }
    const bool crowded = std::ssize(visible) > mostOutlinedMarks;
    const double radius = visible.size() > 30 ? 3.5 : 5.5;
    int rings = 0;
    for (const RootMark* root : visible) {
        const bool selected = !isFigure_ && selection.contains(root->colour) && ++rings <= mostOutlinedMarks;
        if (selected) {
            painter_.setRenderHint(QPainter::Antialiasing);
            painter_.setBrush(Qt::NoBrush);
            for (const QPen& pen : {QPen(shadow, 5), QPen(Qt::white, 2.4)}) {
                painter_.setPen(pen);
                painter_.drawEllipse(pixelOf(map_, plane_, root->x), 13, 13);
            }
        }
        if (crowded && !selected) {
            mark(root->x, Marker::dot,
                 isLine(plane_) || hasPlainGround(scene_) ? Theme::current().text : Qt::white, 0);
        } else {
            // In its basin's own colour, the disc of a stable root would look like the ring of an unstable
            // one.
            const bool attracts = hasPlainGround(scene_) && root->stability == Stability::stable;
            mark(root->x, markerOf(*root),
                 root->stability && !attracts ? markerInk : QColor(root_colour(root->colour, palette_)),
                 liesInSlice(root->x) ? radius : 0.7 * radius);
        }
    }
}

void OverlayPainter::drawSolutionSets(const std::vector<SolutionSet>& sets,
                                      const std::vector<std::vector<std::vector<double>>>& curves) {
    QList<QPolygonF> pieces;
    for (const std::vector<std::vector<double>>& curve : curves) {
        if (!fits(curve.front().size())) return;
        pieces.emplace_back();
        for (std::size_t point = 0; point < curve.size(); ++point) {
            const auto wraps = [&](int axis) {
                return wrapsBetween(scene_.problem.system(), axis, curve[point - 1][axis],
                                    curve[point][axis]);
            };
            if (point > 0 && (wraps(plane_.x_axis) || wraps(plane_.y_axis))) pieces.emplace_back();
            if (const QPointF pixel = pixelOf(map_, plane_, curve[point]); isFinite(pixel))
                pieces.back() << within(map_.rect, pixel);
        }
    }
    painter_.setRenderHint(QPainter::Antialiasing);
    for (const QPen& pen : {QPen(Qt::white, 4.5), QPen(Theme::of(false).accent, 2.5)}) {
        painter_.setPen(pen);
        for (const QPolygonF& piece : pieces) painter_.drawPolyline(piece);
    }
    for (const SolutionSet& set : sets) {
        if (set.dimension == 1 && !curves.empty()) continue;
        for (const std::vector<double>& sample : set.samples)
            mark(sample, Marker::dot, Theme::of(false).accent, 0);
    }
}

void OverlayPainter::drawMinima(const std::vector<Minimum>& minima) {
    for (const Minimum& minimum :
         std::span(minima).first(std::min<std::size_t>(minima.size(), mostOutlinedMarks)))
        mark(minimum.x, Marker::cross, Qt::white, 4);
}

void OverlayPainter::drawPath(const Problem& problem, std::span<const TraceStep> steps, bool pinned) {
    if (steps.empty() || !fits(steps.front().x.size()) || !fits(problem.unknown_count())) return;
    QPolygonF path;
    Evaluator evaluate(problem.residuals());
    for (const TraceStep& step : steps) {
        const QPointF pixel = pixelOf(map_, plane_, step.x);
        if (!isFinite(pixel)) continue;
        path.append(within(map_.rect, pixel));
        if (!isLine(plane_)) continue;
        // Up to the graph and down its tangent: the picture that textbooks draw of Newton's method.
        const QPointF onGraph = map_.toPixel({step.x[0], evaluate(step.x, problem.parameter_values())[0]});
        if (isFinite(onGraph)) path.append(within(map_.rect, onGraph));
    }
    if (path.isEmpty()) return;

    const QColor ink = isLine(plane_) ? Theme::current().warning : Qt::white;
    painter_.save();
    painter_.setRenderHint(QPainter::Antialiasing, isFigure_ || path.size() <= mostDottedSteps);
    painter_.setOpacity(pinned ? 1 : 0.8);
    // Long wide lines are slow, and a wandering path has many.
    const bool hairline = path.size() > 24;
    for (const QPen& pen : {QPen(shadow, pinned ? 3.6 : 2.8), QPen(ink, hairline ? (isFigure_ ? 0.7 : 0)
                                                                        : pinned ? 1.8
                                                                                 : 1.2)}) {
        if (pen.color() == shadow && (hairline || isLine(plane_))) continue;
        painter_.setPen(pen);
        for (qsizetype step = 1; step < path.size(); ++step) painter_.drawLine(path[step - 1], path[step]);
    }
    painter_.setPen(QPen(shadow, 0));
    painter_.setBrush(ink);
    for (const QPointF& point : path.mid(0, mostDottedSteps)) painter_.drawEllipse(point, 2.4, 2.4);
    if (pinned) drawMarker(painter_, path.first(), Marker::triangle, ink, 4);
    painter_.restore();
}

}  // namespace rootsweep::gui
