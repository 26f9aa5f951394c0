#include "gui/basins/legend.hpp"

#include <QPainter>

#include "gui/basins/overlay_painter.hpp"
#include "gui/models/basin_renderer.hpp"
#include "gui/models/curves.hpp"
#include "gui/models/document.hpp"
#include "gui/models/text.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

constexpr int swatchSize = 11;
constexpr int gap = 5;
constexpr int margin = 12;
/// The legend's height must not follow the roots, or the picture would change size as a slider moves.
constexpr int rootSwatches = 4;

int swatchWidth(qsizetype colours) {
    return static_cast<int>(colours > 1 ? rootSwatches * 8 : colours * swatchSize);
}

}  // namespace

Legend::Legend(const Document& document, const BasinRenderer& renderer)
    : document_(document), renderer_(renderer) {
    setAccessibleName(tr("Legend"));
    connect(&renderer, &BasinRenderer::changed, this, &Legend::refresh);
    for (const auto signal : {&Document::viewChanged, &Document::problemChanged, &Document::optionsChanged})
        connect(&document, signal, this, &Legend::refresh);
}

void Legend::refresh() {
    const Problem* problem = document_.problem();
    if (problem == nullptr) return;
    const View& view = document_.view();
    std::vector<Entry> entries;
    if (view.colouring == Colouring::root && problem->equation_count() < problem->unknown_count()) {
        entries.push_back({tr("reached a solution, which is not isolated"), {root_colour(no_root)}});
    } else if (view.colouring == Colouring::root) {
        Entry& roots = entries.emplace_back(Entry{tr("a colour a root, darker with more steps")});
        if (const FramePointer& frame = renderer_.latest()) {
            for (const int colour :
                 std::span(frame->colours).first(std::min<std::size_t>(frame->colours.size(), 8)))
                roots.colours << root_colour(colour);
        }
        while (roots.colours.size() < 2) roots.colours << roots.colours.value(0, root_colour(0));
    }
    for (const LegendEntry& entry :
         Colourer(view.colouring, document_.options().iteration.max_iterations).legend())
        entries.push_back({toQt(entry.label), {entry.colour}});
    if (view.overlays.zero_curves && problem->unknown_count() > 1) {
        for (int equation = 0; equation < std::min(problem->equation_count(), mostCurves); ++equation)
            entries.push_back({tr("f%1 = 0").arg(equation + 1), {OverlayPainter::curveColour(equation)}});
    }
    if (has_dynamics(problem->system())) {
        const QList<QColor> grey{QColor(Qt::darkGray)};
        entries.push_back({tr("stable"), grey, Marker::disc});
        entries.push_back({tr("saddle"), grey, Marker::halfDisc});
        entries.push_back({tr("unstable"), grey, Marker::ring});
        entries.push_back({tr("Colours are the solver's basins, not the flow's.")});
    }
    if (entries == entries_) return;

    entries_ = std::move(entries);
    QStringList labels;
    for (const Entry& entry : entries_) labels << entry.label;
    if (labels.join("; ") != accessibleDescription()) {
        setAccessibleDescription(labels.join("; "));
        updateGeometry();
    }
    update();
}

std::vector<QRect> Legend::layOut(int width) const {
    const int height = fontMetrics().height() + 3;
    std::vector<QRect> places;
    QPoint next(margin, 0);
    for (const Entry& entry : entries_) {
        const int length =
            swatchWidth(entry.colours.size()) + gap + fontMetrics().horizontalAdvance(entry.label);
        if (next.x() > margin && next.x() + length > width) next = {margin, next.y() + height};
        places.emplace_back(next, QSize(length + 1, height));
        next.rx() += length + margin;
    }
    return places;
}

int Legend::heightForWidth(int width) const {
    const std::vector<QRect> places = layOut(width);
    return (places.empty() ? fontMetrics().height() + 2 : places.back().bottom()) + 5;
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const std::vector<QRect> places = layOut(width());
    for (std::size_t index = 0; index < places.size(); ++index) {
        const Entry& entry = entries_[index];
        const QRect& place = places[index];
        const QRectF swatch(place.left(), place.center().y() - swatchSize / 2.0 + 1,
                            swatchWidth(entry.colours.size()), swatchSize);
        if (entry.marker != Marker::none) {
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
        painter.setPen(Theme::current().muted);
        painter.drawText(place, Qt::AlignRight | Qt::AlignVCenter, entry.label);
    }
}

}  // namespace rootsweep::gui
