#pragma once

#include <QImage>

#include <memory>
#include <optional>

#include "gui/plot/navigable_plot.hpp"
#include "gui/studies/attractor_series.hpp"
#include "gui/studies/cycle_series.hpp"
#include "task/diagram.hpp"

namespace rootsweep::gui {

/// What a diagram can plot: the `value_names`, and for minima then their "value".
std::vector<std::string> quantityNames(const System& system);

struct DiagramResult {
    std::shared_ptr<const DiagramReport> report;
    QImage basins;  ///< Over the parameter's range and `basinRange`; null unless they were asked for.
    Axis basinRange;
    TrackColours colours;
};

/// Branches, drawn by their stability, with the events and the parameter's present value.
class DiagramPlot : public NavigablePlot {
public:
    DiagramPlot();

    /// `quantity` is a position in `quantityNames`.
    void setResult(std::shared_ptr<const DiagramResult> result, std::size_t quantity);
    void setPresentValue(double value);
    /// The event whose marker is at this point, or null.
    const Event* eventAt(QPointF point) const;
    /// The cycle nearest to this point, if a line of cycles passes there; or null.
    const Cycle* cycleAt(QPointF point) const;
    Key key(Palette palette) const override;

protected:
    void paintBelow(QPainter& painter, const PlotMap& map) override;
    void paintAbove(QPainter& painter, const PlotMap& map) override;
    void paintTransient(QPainter& painter, const PlotMap& map) override;

private:
    QString describe(QPointF point) const;

    std::shared_ptr<const DiagramResult> result_;
    std::vector<QPointF> events_;
    std::vector<std::vector<CycleMark>> cycles_;
    double presentValue_ = NAN;
    std::optional<QPointF> cursor_;
};

QString eventText(EventType type);
/// "subcritical Hopf".
QString eventText(const Event& event);

}  // namespace rootsweep::gui
