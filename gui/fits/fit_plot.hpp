#pragma once

#include "gui/plot/navigable_plot.hpp"
#include "report/fit_curve.hpp"

namespace rootsweep::gui {

/// One `fit` line's data with the model's curve and its 95% band, or its residuals.
class FitPlot : public NavigablePlot {
public:
    enum class Shows { curve, residuals };

    FitPlot(const QString& title, Shows shows);

    /// Against the column at position `across` of the line's table, or against the row's number if that is
    /// -1.
    void present(const Problem& problem, const Minimum& minimum, std::size_t line, int across,
                 const QColor& colour);
    void clear();

protected:
    void paintBelow(QPainter& painter, const PlotMap& map) override;

private:
    struct Stretch {
        double place = 0;
        double low = 0;
        double high = 0;
    };

    Shows shows_;
    QColor colour_;
    std::vector<Stretch> band_;
    std::vector<Stretch> errorBars_;
};

}  // namespace rootsweep::gui
