#pragma once

#include <QLineF>

#include "dynamics/trajectory.hpp"
#include "gui/models/scene.hpp"

namespace rootsweep::gui {

/// What a phase plane shows besides its nullclines.
struct Portrait {
    std::vector<QLineF> field;  ///< From points of a lattice, a very short way along the flow.
    std::vector<Separatrix> separatrices;
};

/// Whether the scene is the whole plane of a flow that does not change with time.
bool hasPortrait(const Scene& scene);
Portrait portraitOf(const Scene& scene, const Stop& stop);

}  // namespace rootsweep::gui
