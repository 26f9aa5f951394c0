#pragma once

#include <QLineF>

#include <span>
#include <vector>

#include "gui/models/root_colours.hpp"
#include "gui/models/scene.hpp"
#include "gui/plot/plot_widget.hpp"
#include "roots/trace.hpp"

namespace rootsweep::gui {

class RootSelection;

/// Draws things that live in the space of all the unknowns onto one plane of it.
class OverlayPainter {
public:
    /// A figure shows no selection, and has time for wide lines.
    OverlayPainter(QPainter& painter, const PlotMap& map, const Scene& scene, bool isFigure)
        : painter_(painter),
          map_(map),
          scene_(scene),
          plane_(scene.plane),
          palette_(scene.palette),
          isFigure_(isFigure) {}

    /// Where a point shows. With one unknown, that is on the line f = 0.
    static QPointF pixelOf(const PlotMap& map, const Starts& plane, std::span<const double> x);
    static Marker markerOf(const RootMark& mark);
    static QColor curveColour(const Scene& scene, int equation);

    /// The search box's outline, where the view reaches beyond it.
    void drawBox(const std::vector<Axis>& box);
    void drawUndecided(const std::vector<Box>& boxes);
    void drawZeroCurves(const std::vector<std::vector<QLineF>>& curves);
    void drawRoots(std::span<const RootMark> marks, const RootSelection& selection);
    /// As lines where `curves` has them, and otherwise by their samples.
    void drawSolutionSets(const std::vector<SolutionSet>& sets,
                          const std::vector<std::vector<std::vector<double>>>& curves);
    void drawMinima(const std::vector<Minimum>& minima);
    /// With one unknown, the path runs along the graph of the first equation.
    void drawPath(const Problem& problem, std::span<const TraceStep> steps, bool pinned);

private:
    bool fits(std::size_t coordinates) const { return coordinates == plane_.box.size(); }
    bool liesInSlice(std::span<const double> x) const;
    void mark(std::span<const double> x, Marker marker, const QColor& colour, double radius);

    QPainter& painter_;
    const PlotMap& map_;
    const Scene& scene_;
    const Starts& plane_;
    Palette palette_;
    bool isFigure_;
};

}  // namespace rootsweep::gui
