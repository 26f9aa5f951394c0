#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "gui/plot/plot_widget.hpp"

class QCustomPlot;

namespace rootsweep::gui {

/// All use of QCustomPlot. The plot is never shown: it draws straight on the target, which spares a copy of
/// every pixel and makes screen and file one path.
class Chart {
public:
    using Painting = std::function<void(QPainter&, const PlotMap&)>;

    Chart(Painting below, Painting above);
    ~Chart();

    /// These two say whether anything changed.
    bool setLabels(const QString& x, const QString& y);
    bool setGridVisible(bool visible);
    void setSeries(const std::vector<Series>& series);
    /// `map.rect` lies within `size`, and the rest is margin for the axes. If it will be `covered`, only
    /// the margin gets a background.
    void draw(QPaintDevice& device, QSize size, double scale, const PlotMap& map, const QFont& font,
              bool covered);

private:
    void applyTheme(const QFont& font);

    std::unique_ptr<QCustomPlot> plot_;
    PlotMap map_;
    QString xLabel_;
    QString yLabel_;
};

}  // namespace rootsweep::gui
