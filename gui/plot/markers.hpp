#pragma once

#include <QColor>
#include <QPointF>

class QPainter;
class QRectF;
class QString;

namespace rootsweep::gui {

enum class Marker { none, dot, disc, ring, halfDisc, diamond, square, triangle, cross };

/// The dark of a marker's outline. It fills those whose filling says something.
inline constexpr QColor markerInk(0x14, 0x17, 0x1c);

/// A marker with a light and a dark outline, so that it shows on any picture.
void drawMarker(QPainter& painter, QPointF centre, Marker marker, const QColor& colour, double radius = 5);

/// The marker as a series has it: in one colour, with no outline.
void drawPlainMarker(QPainter& painter, QPointF centre, Marker marker, const QColor& colour, bool isFilled);

/// A short text on a rounded plate, at a side or corner of `area`. Returns the plate.
QRectF drawBadge(QPainter& painter, const QRectF& area, Qt::Alignment where, const QString& text,
                 const QColor& colour);

}  // namespace rootsweep::gui
