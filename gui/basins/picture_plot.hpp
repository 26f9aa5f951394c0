#pragma once

#include <optional>

#include "gui/models/curves.hpp"
#include "gui/models/portrait.hpp"
#include "gui/models/workspace.hpp"
#include "gui/plot/navigable_plot.hpp"

namespace rootsweep::gui {

/// A plot with a start at each pixel, which a renderer keeps up to date: basins, or a parameter plane.
class PicturePlot : public NavigablePlot {
    Q_OBJECT

public:
    /// The warnings shown on the plot: stale, stopped, at the limit of the precision.
    QStringList warnings() const;
    /// For the legend under the plot.
    Key screenKey() const;

    Key key(Palette palette) const override;
    bool hasColourBar() const override;
    void print(const PlotLayout& layout, const std::function<void(Printed)>& done) override;

signals:
    /// What is under the cursor, in words; empty when it has left.
    void readout(const QString& text);
    void keyChanged();

protected:
    /// A picture made for one figure.
    struct Print {
        Scene scene;
        QImage image;
        std::vector<RootMark> marks;
        std::vector<std::vector<QLineF>> zeroCurves;
        Portrait portrait;
        std::vector<Attractor> attractors;
        std::vector<int> colours;  ///< By the ids of the roots or attractors.
    };

    PicturePlot(const QString& title, Workspace& workspace, BasinRenderer& renderer);

    /// What fills the map at `scale` pixels for each of its own. Absent when there is nothing to draw.
    virtual std::optional<Scene> sceneFor(const PlotMap& map, double scale) const = 0;
    virtual void requestPicture();

    Workspace& workspace() const { return workspace_; }
    BasinRenderer& renderer() const { return renderer_; }
    /// Null unless the paint hooks are drawing a figure.
    const Print* printed() const { return print_; }
    std::span<const RootMark> marks() const;
    static std::vector<Series> seriesOf(const Graphs& graphs);

    void paintBelow(QPainter& painter, const PlotMap& map) override;
    bool coversArea(const PlotMap& map) const override;
    void paintTransient(QPainter& painter, const PlotMap& map) override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    bool event(QEvent* event) override;

private:
    void describe(QPointF point);

    Workspace& workspace_;
    BasinRenderer& renderer_;
    const Print* print_ = nullptr;
    JobRunner printRunner_;
};

}  // namespace rootsweep::gui
