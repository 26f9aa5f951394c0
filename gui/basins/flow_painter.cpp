#include "gui/basins/flow_painter.hpp"

#include <QPainter>

#include "gui/basins/overlay_painter.hpp"
#include "gui/dynamics/inks.hpp"
#include "gui/dynamics/models/trajectories.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

constexpr double arrowLength = 13;
/// A trajectory has its arrow this many pixels from its start.
constexpr double wayToArrow = 45;
/// Wide lines are slow to draw, so a curve that is longer than this many pixels is a hairline.
constexpr double longestWideCurve = 6000;
constexpr std::size_t mostOutlinedDots = 64;
/// Points of a curve that are nearer than this many pixels add nothing.
constexpr double finestDetail = 2;

std::vector<std::span<const double>> pointsOf(std::span<const double> values, std::size_t size) {
    std::vector<std::span<const double>> points;
    for (; values.size() >= size; values = values.subspan(size)) points.push_back(values.first(size));
    return points;
}

}  // namespace

QPen FlowPainter::separatrixPen(bool isStable) {
    const QColor ink = withAlpha(Theme::current().text, 200);
    return isStable ? QPen(ink, 1.3) : QPen(ink, 1, Qt::DashLine);
}

QPointF FlowPainter::pixelOf(std::span<const double> x) const {
    return OverlayPainter::pixelOf(map_, scene_.plane, x);
}

void FlowPainter::drawCurve(const Points& points, QPen pen) {
    const auto wraps = [&](std::size_t point, int axis) {
        return axis != Starts::no_axis &&
               wrapsBetween(scene_.problem.system(), axis, points[point - 1][axis], points[point][axis]);
    };
    const QRectF near = map_.rect.adjusted(-2000, -2000, 2000, 2000);
    QList<QPolygonF> pieces(1);
    double length = 0;
    for (std::size_t point = 0; point < points.size() && points[point].size() == scene_.plane.box.size();
         ++point) {
        const QPointF pixel = pixelOf(points[point]);
        const bool isDrawable = std::isfinite(pixel.x() + pixel.y()) && near.contains(pixel);
        const bool breaks =
            !isDrawable ||
            (point > 0 && (wraps(point, scene_.plane.x_axis) || wraps(point, scene_.plane.y_axis)));
        if (breaks && !pieces.back().isEmpty()) pieces.emplace_back();
        if (!isDrawable) continue;
        const double way = pieces.back().isEmpty() ? 0 : QLineF(pieces.back().back(), pixel).length();
        if (!pieces.back().isEmpty() && way < finestDetail && point + 1 < points.size()) continue;
        length += way;
        pieces.back() << pixel;
    }
    if (length > longestWideCurve) pen.setWidthF(isFigure_ ? 0.5 : 0);
    painter_.setRenderHint(QPainter::Antialiasing);
    painter_.setBrush(Qt::NoBrush);
    painter_.setPen(pen);
    for (const QPolygonF& piece : pieces) painter_.drawPolyline(piece);
}

void FlowPainter::drawArrow(const Points& points, const QColor& colour) {
    double way = 0;
    for (std::size_t point = 1; point < points.size(); ++point) {
        const QLineF step(pixelOf(points[point - 1]), pixelOf(points[point]));
        if (!(step.length() < wayToArrow) || !map_.rect.contains(step.p2())) return;
        if ((way += step.length()) < wayToArrow) continue;
        const QPointF along = (step.p2() - step.p1()) / step.length();
        const QPointF across(-along.y(), along.x());
        painter_.setPen(Qt::NoPen);
        painter_.setBrush(colour);
        return painter_.drawPolygon(QPolygonF({step.p2() + 5 * along, step.p2() - 4 * along + 3.6 * across,
                                               step.p2() - 4 * along - 3.6 * across}));
    }
}

void FlowPainter::drawDots(const Points& points, const QColor& colour, bool isAttractor) {
    painter_.setRenderHint(QPainter::Antialiasing, false);
    painter_.setPen(QPen(colour, isAttractor ? 1.4 : 3));
    for (const std::span<const double> x : points) {
        if (x.size() != scene_.plane.box.size() || !map_.rect.contains(pixelOf(x))) continue;
        if (isAttractor && points.size() <= mostOutlinedDots) {
            drawMarker(painter_, pixelOf(x), Marker::disc, colour, 3.2);
        } else {
            painter_.drawPoint(pixelOf(x));
        }
    }
}

void FlowPainter::drawPortrait(const Portrait& portrait) {
    QList<QLineF> lines;
    for (const QLineF& way : portrait.field) {
        const QLineF pixels(map_.toPixel(way.p1()), map_.toPixel(way.p2()));
        if (!map_.rect.contains(pixels.p1()) || !std::isnormal(pixels.length())) continue;
        const QPointF half = (pixels.p2() - pixels.p1()) * (arrowLength / 2 / pixels.length());
        const QPointF tip = pixels.p1() + half;
        const QPointF across(-half.y(), half.x());
        lines << QLineF(pixels.p1() - half, tip) << QLineF(tip, tip - 0.6 * half + 0.33 * across)
              << QLineF(tip, tip - 0.6 * half - 0.33 * across);
    }
    painter_.setRenderHint(QPainter::Antialiasing);
    painter_.setPen(QPen(withAlpha(Theme::current().muted, 120), isFigure_ ? 0.7 : 0));
    painter_.drawLines(lines);
    for (const Separatrix& curve : portrait.separatrices)
        drawCurve({curve.path.begin(), curve.path.end()}, separatrixPen(curve.is_stable));
}

void FlowPainter::drawAttractors(std::span<const Attractor> attractors, std::span<const int> colours) {
    for (const Attractor& attractor : attractors) {
        // A solver's cycle lies in a basin of its own pale colour.
        const QColor ink = isDynamical(scene_) && attractor.id < std::ssize(colours)
                               ? attractorInk(colours[attractor.id], scene_.palette)
                               : QColor(cycle_colour(attractor.id));
        drawCurve(pointsOf(attractor.curve, attractor.x.size()),
                  QPen(ink, attractor.kind == Attractor::Kind::other ? 1 : 3));
        drawDots(pointsOf(attractor.dots, attractor.x.size()), ink, true);
    }
}

void FlowPainter::drawTrajectory(const Trajectory& trajectory, int colour, bool pinned, bool isChosen) {
    const Points points(trajectory.path.begin(), trajectory.path.end());
    if (points.empty() || points.front().size() != scene_.plane.box.size()) return;
    const QColor ink = pinned ? attractorInk(colour, scene_.palette) : Theme::current().text;
    if (scene_.problem.system().is_map) {
        drawDots(points, ink, false);
    } else {
        drawCurve(points, QPen(ink, !pinned ? 1 : isChosen && !isFigure_ ? 2 : 1.3));
        drawArrow(points, ink);
    }
    if (!pinned || !map_.rect.contains(pixelOf(points.front()))) return;
    painter_.setRenderHint(QPainter::Antialiasing);
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(ink);
    painter_.drawRect(QRectF(pixelOf(points.front()) - QPointF(2.5, 2.5), QSizeF(5, 5)));
}

}  // namespace rootsweep::gui
