#include "gui/plot/markers.hpp"

#include <QPainter>
#include <QPainterPath>

#include <cmath>

#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

QPainterPath outlineOf(Marker marker, double r) {
    QPainterPath path;
    switch (marker) {
        case Marker::diamond:
            path.addPolygon(QPolygonF({{0, -1.3 * r}, {1.3 * r, 0}, {0, 1.3 * r}, {-1.3 * r, 0}}));
            break;
        case Marker::triangle:
            path.addPolygon(QPolygonF({{0, -1.3 * r}, {1.2 * r, 0.9 * r}, {-1.2 * r, 0.9 * r}}));
            break;
        case Marker::square:
            path.addRect(-0.9 * r, -0.9 * r, 1.8 * r, 1.8 * r);
            break;
        case Marker::cross:
            path.addPolygon(QPolygonF({{-r, -r}, {r, r}, {0, 0}, {r, -r}, {-r, r}, {0, 0}}));
            break;
        default:
            path.addEllipse(QPointF(), r, r);
    }
    path.closeSubpath();
    return path;
}

}  // namespace

void drawMarker(QPainter& painter, QPointF centre, Marker marker, const QColor& colour, double radius) {
    // QRectF::contains lets a NaN through, so callers that clip do not stop one.
    if (marker == Marker::none || !std::isfinite(centre.x() + centre.y())) return;
    if (marker == Marker::dot) {
        painter.fillRect(QRectF(centre - QPointF(1.25, 1.25), QSizeF(2.5, 2.5)), colour);
        return;
    }
    const QPainterPath outline = outlineOf(marker, radius).translated(centre);
    const bool hollow = marker == Marker::ring || marker == Marker::halfDisc;

    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.strokePath(outline, QPen(Qt::white, 4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.fillPath(outline, hollow ? QColor(Qt::white) : colour);
    if (marker == Marker::halfDisc) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour);
        painter.drawPie(outline.boundingRect(), 90 * 16, 180 * 16);
    }
    painter.strokePath(outline, QPen(markerInk, 1.3));
    painter.restore();
}

void drawPlainMarker(QPainter& painter, QPointF centre, Marker marker, const QColor& colour, bool isFilled) {
    const bool isDisc = marker == Marker::dot || marker == Marker::disc;
    const QPainterPath outline = outlineOf(marker, isDisc ? 2.2 : 3.5).translated(centre);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    if (isFilled || isDisc) painter.fillPath(outline, colour);
    painter.strokePath(outline, QPen(colour, 1.3));
    painter.restore();
}

QRectF drawBadge(QPainter& painter, const QRectF& area, Qt::Alignment where, const QString& text,
                 const QColor& colour) {
    const QMarginsF padding(8, 4, 8, 4);
    const int flags = static_cast<int>(where) | Qt::TextWordWrap;
    const QRectF room = area.marginsRemoved(padding + 8);
    const QRectF plate = painter.boundingRect(room, flags, text).marginsAdded(padding);

    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(withAlpha(Theme::current().surface, 232));
    painter.drawRoundedRect(plate, 5, 5);
    painter.setPen(colour);
    painter.drawText(room, flags, text);
    painter.restore();
    return plate;
}

}  // namespace rootsweep::gui
