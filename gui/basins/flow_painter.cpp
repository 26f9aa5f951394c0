#include "gui/basins/flow_painter.hpp"

#include <QPainter>

#include "gui/basins/overlay_painter.hpp"

namespace rootsweep::gui {
namespace {

constexpr QColor shadow(0, 0, 0, 170);
constexpr double arrowLength = 15;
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
    return isStable ? QPen(markerInk, 2) : QPen(markerInk, 1.4, Qt::DashLine);
}

QPen FlowPainter::attractorPen() {
    return {QColor(0xffe14d), 2.2};
}

QPointF FlowPainter::pixelOf(std::span<const double> x) const {
    return OverlayPainter::pixelOf(map_, scene_.plane, x);
}

void FlowPainter::drawCurve(const Points& points, QPen pen, bool isOutlined) {
    const auto wraps = [&](std::size_t point, int axis) {
        if (axis == Starts::no_axis) return false;
        const Unknown& unknown = scene_.problem.system().unknowns[axis];
        return unknown.declared_periodic &&
               std::abs(points[point][axis] - points[point - 1][axis]) > unknown.range.width() / 2;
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
    const bool isLong = length > longestWideCurve;
    if (isLong) pen.setWidthF(isFigure_ ? 0.5 : 0);
    painter_.setRenderHint(QPainter::Antialiasing);
    painter_.setBrush(Qt::NoBrush);
    for (const QPen& stroke : {QPen(shadow, pen.widthF() + 1.8), pen}) {
        if (stroke != pen && (isLong || !isOutlined)) continue;
        painter_.setPen(stroke);
        for (const QPolygonF& piece : pieces) painter_.drawPolyline(piece);
    }
}

void FlowPainter::drawDots(const Points& points, const QColor& colour) {
    painter_.setRenderHint(QPainter::Antialiasing, false);
    painter_.setPen(QPen(colour, 1.4));
    for (const std::span<const double> x : points) {
        if (x.size() != scene_.plane.box.size() || !map_.rect.contains(pixelOf(x))) continue;
        if (points.size() <= mostOutlinedDots) {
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
    painter_.setPen(QPen(QColor(255, 255, 255, 150), isFigure_ ? 0.7 : 0));
    painter_.drawLines(lines);
    for (const Separatrix& curve : portrait.separatrices)
        drawCurve({curve.path.begin(), curve.path.end()}, separatrixPen(curve.is_stable), false);
}

void FlowPainter::drawAttractors(std::span<const Attractor> attractors) {
    for (const Attractor& attractor : attractors) {
        drawCurve(pointsOf(attractor.curve, attractor.x.size()), attractorPen(), true);
        drawDots(pointsOf(attractor.dots, attractor.x.size()), attractorPen().color());
    }
}

void FlowPainter::drawTrajectory(const Trajectory& trajectory, bool pinned) {
    const Points points(trajectory.path.begin(), trajectory.path.end());
    if (points.front().size() != scene_.plane.box.size()) return;
    if (scene_.problem.system().is_map) {
        drawDots(points, Qt::white);
    } else {
        drawCurve(points, QPen(Qt::white, pinned ? 1.8 : 1.3), true);
    }
    if (pinned && map_.rect.contains(pixelOf(points.front())))
        drawMarker(painter_, pixelOf(points.front()), Marker::triangle, Qt::white, 4);
}

}  // namespace rootsweep::gui
