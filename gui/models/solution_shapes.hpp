#pragma once

#include <QImage>
#include <QPointF>
#include <span>
#include <vector>

#include "report/colour.hpp"
#include "roots/solve.hpp"

// Solutions that are functions: of a place, or of one or two indices.

namespace rootsweep::gui {

/// No kernel runs it, so it has no basins, and opens on its solutions' shapes.
inline bool hasOnlyShapes(const System& system) {
    return system.is_large || system.boundary;
}

/// One unknown of a boundary-value problem's solution, against the place.
std::vector<QPointF> profileLine(const BoundaryProfile& profile, std::size_t unknown);

/// Values over two indices. The first runs across, and the second up.
struct Sheet {
    Sheet(std::vector<QPoint> indices, std::vector<double> values);

    /// A pixel for each pair of indices, and clear where there is no element.
    QImage image(double low, double high, Palette palette) const;

    std::vector<QPoint> places;
    std::vector<double> heights;
    QRect extent;
};

/// For the gallery: the first family or state of each solution.
QImage shapesThumbnail(const Problem& problem, const Summary& summary, int width);

}  // namespace rootsweep::gui
