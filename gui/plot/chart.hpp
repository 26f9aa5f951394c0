#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "gui/plot/plot_widget.hpp"

class QCustomPlot;

namespace rootsweep::gui {

/// The title of an axis over this range. Where its ticks would be long, it holds their offset and unit.
QString axisTitle(const QString& label, const Axis& range);

/// The width of the longest number on a vertical axis of this height.
int tickLabelWidth(const Axis& range, int height, const QFont& font);

/// A colour of either theme becomes that of the current one, and an invalid one its accent.
QColor inTheme(const QColor& colour);

/// All use of QCustomPlot. The plot is never shown: it draws straight on the target, which spares a copy of
/// every pixel and makes screen and file one path.
class Chart {
public:
    using Painting = std::function<void(QPainter&, const PlotMap&)>;

    Chart(Painting below, Painting above);
    ~Chart();

    /// Says whether that is a change.
    bool setGridVisible(bool visible);
    void setSeries(const std::vector<Series>& series);
    /// False once the theme is another than that in which the series were set.
    bool suitsTheme() const;
    /// Paints no background and no legend.
    void draw(QPaintDevice& device, const PlotLayout& layout, bool isFigure);

private:
    void applyTheme(const QFont& font, bool isFigure);
    void drawTitles(QPainter& painter, const PlotLayout& layout) const;

    std::unique_ptr<QCustomPlot> plot_;
    PlotMap map_;
    std::vector<Series> spanned_;  // Those with error bars or a band.
    bool isDark_ = false;
    bool hasGrid_ = true;
};

}  // namespace rootsweep::gui
