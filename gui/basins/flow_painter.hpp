#pragma once

#include "gui/models/portrait.hpp"
#include "gui/plot/plot_widget.hpp"

namespace rootsweep::gui {

/// Draws what moves in time onto one plane of the unknowns.
class FlowPainter {
public:
    /// A figure has time for wide lines.
    FlowPainter(QPainter& painter, const PlotMap& map, const Scene& scene, bool isFigure)
        : painter_(painter), map_(map), scene_(scene), isFigure_(isFigure) {}

    static QPen separatrixPen(bool isStable);

    void drawPortrait(const Portrait& portrait);
    /// Those that are no points, which have the markers of roots. `colours` is by their ids.
    void drawAttractors(std::span<const Attractor> attractors, std::span<const int> colours);
    /// `colour` is as `attractorInk` takes it. With a mark at its start and an arrow, if it is `pinned`.
    void drawTrajectory(const Trajectory& trajectory, int colour, bool pinned, bool isChosen = false);

private:
    using Points = std::vector<std::span<const double>>;

    QPointF pixelOf(std::span<const double> x) const;
    void drawCurve(const Points& points, QPen pen);
    void drawArrow(const Points& points, const QColor& colour);
    void drawDots(const Points& points, const QColor& colour, bool isAttractor);

    QPainter& painter_;
    const PlotMap& map_;
    const Scene& scene_;
    bool isFigure_;
};

}  // namespace rootsweep::gui
