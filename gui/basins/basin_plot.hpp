#pragma once

#include <optional>
#include <vector>

#include "gui/models/curves.hpp"
#include "gui/models/workspace.hpp"
#include "gui/plot/navigable_plot.hpp"

namespace rootsweep::gui {

/// The basins of the document's view, with the overlays. Moving it changes that view, so all of these plots
/// move together. With one unknown it shows the graph of f over a strip of basins.
class BasinPlot : public NavigablePlot {
    Q_OBJECT

public:
    /// A method and a precision in place of the document's.
    struct Variant {
        Method method = Method::automatic;
        Precision precision = Precision::automatic;
    };

    explicit BasinPlot(Workspace& workspace, QWidget* parent = nullptr);
    BasinPlot(Workspace& workspace, BasinRenderer& renderer, QWidget* parent = nullptr);

    void setVariant(const Variant& variant);
    /// The warnings shown on the plot: stale, stopped, at the limit of the precision.
    QStringList warnings() const;
    const std::vector<std::vector<QLineF>>& shownZeroCurves() const { return zeroCurves_; }

    void prepareDrawing(QSize size, double scale,
                        const std::function<void(const QString& error)>& ready) override;

signals:
    /// What is under the cursor, in words; empty when it has left.
    void readout(const QString& text);

protected:
    void paintBelow(QPainter& painter, const PlotMap& map) override;
    bool coversArea(const PlotMap& map) const override;
    void paintAbove(QPainter& painter, const PlotMap& map) override;
    void paintTransient(QPainter& painter, const PlotMap& map) override;
    void showEvent(QShowEvent* event) override;
    bool event(QEvent* event) override;

private:
    /// A picture made for one drawing into a file.
    struct Print {
        Scene scene;
        QRectF rect;
        QImage image;
        std::vector<RootMark> marks;
        std::vector<std::vector<QLineF>> zeroCurves;
    };

    void followDocument();
    void storeRanges();
    std::optional<Scene> sceneFor(const PlotMap& map, double scale) const;
    void requestPicture();
    void requestCurves(const Scene& scene);
    void showGraphs(const Graphs& graphs);
    const Print* printFor(const PlotMap& map) const;
    std::span<const RootMark> marks() const;
    const RootMark* markNear(QPointF point) const;
    void pick(QPointF point);
    void hover(QPointF point);

    Workspace& workspace_;
    BasinRenderer& renderer_;
    std::optional<Variant> variant_;
    bool following_ = false;
    bool hovering_ = false;
    std::optional<Scene> curveScene_;
    std::vector<std::vector<QLineF>> zeroCurves_;
    std::optional<Print> print_;
    JobRunner curveRunner_;
    JobRunner printRunner_;
};

}  // namespace rootsweep::gui
