#pragma once

#include "gui/basins/picture_plot.hpp"

namespace rootsweep::gui {

/// The basins of the document's view, with the overlays. Moving it changes that view, so all of these plots
/// move together. With one unknown it shows the graph of f over a strip of basins.
class BasinPlot : public PicturePlot {
    Q_OBJECT

public:
    /// Plots that are never in sight together may share a renderer.
    BasinPlot(const QString& title, Workspace& workspace, BasinRenderer& renderer);

    /// A method as `with_method` takes it, in place of the document's.
    void setMethod(const std::string& method);
    const std::vector<std::vector<QLineF>>& shownZeroCurves() const { return zeroCurves_; }
    const Portrait& shownPortrait() const { return portrait_; }

protected:
    std::optional<Scene> sceneFor(const PlotMap& map, double scale) const override;
    void requestPicture() override;
    void paintAbove(QPainter& painter, const PlotMap& map) override;
    void paintTransient(QPainter& painter, const PlotMap& map) override;

private:
    void followDocument();
    void storeRanges();
    void requestCurves(const Scene& scene);
    const RootMark* markNear(QPointF point) const;
    void pick(QPointF point);
    void hover(QPointF point);
    void paintFlow(QPainter& painter, const PlotMap& map, const Scene& scene);

    std::string method_;
    bool following_ = false;
    bool hovering_ = false;
    std::optional<Scene> curveScene_;
    std::vector<std::vector<QLineF>> zeroCurves_;
    Portrait portrait_;
    bool wantsPortrait_ = false;
    JobRunner curveRunner_;
};

}  // namespace rootsweep::gui
