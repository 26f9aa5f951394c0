#include "gui/plot/key.hpp"

#include <QPainter>
#include <QtMath>

#include "gui/plot/math_text.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

constexpr int swatchSize = 11;
constexpr int gap = 5;
constexpr int margin = 12;

/// It does not follow the number of colours, or a picture would change its size as roots come and go.
int swatchWidth(const KeyEntry& entry) {
    return entry.line || entry.colours.size() > 1 ? 28 : entry.colours.isEmpty() ? 0 : swatchSize;
}

}  // namespace

std::vector<QRect> layOutKey(const Key& key, const QFont& font, int width) {
    const int height = QFontMetrics(font).height() + 3;
    std::vector<QRect> places;
    QPoint next;
    for (const KeyEntry& entry : key) {
        const int length = swatchWidth(entry) + gap + qCeil(MathText(entry.label, font).width());
        if (next.x() > 0 && next.x() + length > width) next = {0, next.y() + height};
        places.emplace_back(next, QSize(length + 1, height));
        next.rx() += length + margin;
    }
    return places;
}

void drawKey(QPainter& painter, const Key& key, const std::vector<QRect>& places, const QColor& text) {
    for (std::size_t index = 0; index < places.size(); ++index) {
        const KeyEntry& entry = key[index];
        const QRect& place = places[index];
        const QRectF swatch(place.left(), place.center().y() - swatchSize / 2.0 + 1, swatchWidth(entry),
                            swatchSize);
        if (entry.isPlain) {
            drawPlainMarker(painter, swatch.center(), entry.marker, entry.colours.first(), entry.isFilled);
        } else if (entry.marker != Marker::none) {
            drawMarker(painter, swatch.center(), entry.marker, entry.colours.first(), 4.5);
        } else if (!entry.colours.isEmpty()) {
            QRectF part(swatch.topLeft(),
                        QSizeF(swatch.width() / static_cast<double>(entry.colours.size()), swatchSize));
            painter.fillRect(swatch.adjusted(-1, -1, 1, 1), Theme::current().line);
            for (const QColor& colour : entry.colours) {
                painter.fillRect(part, colour);
                part.translate(part.width(), 0);
            }
        }
        if (entry.line) {
            painter.setPen(*entry.line);
            painter.drawLine(
                QLineF(swatch.left() + 2, swatch.center().y(), swatch.right() - 2, swatch.center().y()));
        }
        painter.setPen(text);
        MathText(entry.label, painter.font())
            .draw(painter, QRectF(place).adjusted(swatch.width() + gap, 0, margin, 0), Qt::AlignLeft);
    }
}

void drawColourBar(QPainter& painter, const ColourBar& bar, const QRectF& area) {
    if (bar.stops.size() < 2) return;
    const QRectF strip(area.topLeft(), QSizeF(12, area.height()));
    const double line = painter.fontMetrics().height();
    QLinearGradient blend(strip.bottomLeft(), strip.topLeft());
    painter.setPen(Theme::current().text);
    double labelled = HUGE_VAL;
    for (qsizetype stop = 0; stop < bar.stops.size(); ++stop) {
        const double share = static_cast<double>(stop) / static_cast<double>(bar.stops.size() - 1);
        blend.setColorAt(share, bar.stops[stop].first);
        const double y = strip.bottom() - share * strip.height();
        if (labelled - y < line) continue;
        labelled = y;
        painter.drawText(QRectF(strip.right() + gap, y - line / 2, area.width(), line), Qt::AlignVCenter,
                         bar.stops[stop].second);
    }
    painter.setPen(Theme::current().muted);
    painter.setBrush(blend);
    painter.drawRect(strip);

    painter.save();
    painter.setPen(Theme::current().text);
    painter.translate(area.right(), area.center().y());
    painter.rotate(-90);
    painter.drawText(QRectF(-area.height(), -line, 2 * area.height(), line), Qt::AlignCenter, bar.title);
    painter.restore();
}

}  // namespace rootsweep::gui
