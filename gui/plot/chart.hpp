#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "gui/plot/plot_widget.hpp"

class QCustomPlot;

namespace rootsweep::gui {

/// The title of an axis over this range. Where its ticks would be long, it holds their offset and unit.
QString axisTitle(const QString& label, const Axis& range);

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
    /// Paints no background. A figure has a legend of its own.
    void draw(QPaintDevice& device, const PlotLayout& layout, bool isFigure);

private:
    void applyTheme(const QFont& font, bool isFigure);

    std::unique_ptr<QCustomPlot> plot_;
    PlotMap map_;
};

}  // namespace rootsweep::gui
