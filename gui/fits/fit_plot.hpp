#pragma once

#include "gui/fits/models/fit_results.hpp"
#include "gui/plot/navigable_plot.hpp"

namespace rootsweep::gui {

/// One pane of a fit: its data with the model, or its residuals. A click on a point, or a box about some,
/// leaves them out of the fit or takes them back.
class FitPlot : public NavigablePlot {
public:
    enum class Shows { values, nyquist, magnitude, phase, residuals };

    FitPlot(const QString& title, FitResults& results);

    /// `logX` is for all panes but Nyquist's.
    void present(Shows shows, bool logX, bool logY);
    void clear();
    /// Replicates are then drawn one by one, and any drag picks.
    void setLeavingOut(bool on);
    /// Takes the horizontal range of another pane. Residuals fill their height with those in view.
    void followAcross(const FitPlot& leader);
    /// The points that a logarithmic axis has no place for.
    std::size_t unplaced() const { return unplaced_; }

    std::pair<Axis, Axis> figureRanges(bool whole) const override;

protected:
    void paintTransient(QPainter& painter, const PlotMap& map) override;

private:
    /// A point as it is drawn. A mean stands for several.
    struct Mark {
        QPointF place;
        int table = no_table;
        std::vector<std::uint64_t> numbers;
    };
    class SeriesMaker;

    const Mark* markNear(QPointF point) const;
    void pick(const std::vector<const Mark*>& marks);
    Axis residualRange(const Axis& across) const;

    FitResults& results_;
    Shows shows_ = Shows::values;
    bool isLeavingOut_ = false;
    std::vector<Mark> marks_;
    std::optional<QPointF> hovered_;
    std::pair<Axis, Axis> whole_;
    std::size_t unplaced_ = 0;
};

}  // namespace rootsweep::gui
