#pragma once

#include <QList>
#include <QPen>
#include <QRect>

#include <optional>
#include <vector>

#include "gui/plot/markers.hpp"

class QFont;

// What a plot's colours, lines and markers mean, drawn alike on screen and in figures.

namespace rootsweep::gui {

struct KeyEntry {
    QString label;
    QList<QColor> colours;  ///< Side by side in one swatch; of the marker; or behind the line.
    Marker marker = Marker::none;
    std::optional<QPen> line;
    bool isPlain = false;  ///< The marker is a series's.
    bool isFilled = false;

    bool operator==(const KeyEntry&) const = default;
};

using Key = std::vector<KeyEntry>;

/// The place of each entry, in lines that wrap at `width`. Labels may hold mathematics.
std::vector<QRect> layOutKey(const Key& key, const QFont& font, int width);
void drawKey(QPainter& painter, const Key& key, const std::vector<QRect>& places, const QColor& text);

/// Colours that blend from one stop to the next, from the bottom up.
struct ColourBar {
    QString title;
    QList<std::pair<QColor, QString>> stops;
};

/// The bar is at the left of `area`, and its labels and title fill the rest.
void drawColourBar(QPainter& painter, const ColourBar& bar, const QRectF& area);

}  // namespace rootsweep::gui
