#pragma once

#include <QLineF>
#include <QPointF>

#include <vector>

#include "base/stop.hpp"
#include "model/problem.hpp"
#include "sweep/job.hpp"

namespace rootsweep::gui {

/// Curves of more equations than this would hide the picture.
inline constexpr int mostCurves = 8;

/// For each equation, short lines along which it is zero in the plane. Poles and jumps are left out.
std::vector<std::vector<QLineF>> zeroCurves(const Problem& problem, const Starts& plane, const Stop& stop);

/// The residuals of a system with one unknown.
struct Graphs {
    std::vector<std::vector<QPointF>> curves;  ///< For each equation; NaN where it is undefined or breaks.
    Axis range{-1, 1};                         ///< Holds zero and most values, but not the spikes of poles.
};

Graphs graphsOf(const Problem& problem, const Axis& across, int samples);

}  // namespace rootsweep::gui
