#pragma once

#include <QImage>

#include "gui/models/root_colours.hpp"
#include "gui/models/scene.hpp"

namespace rootsweep {
class Engine;
}

namespace rootsweep::gui {

inline constexpr QColor thumbnailPaper(0xfb, 0xfc, 0xfd);

/// A small picture of the scene, with its roots and, for one unknown, its graph. Null if it was stopped.
QImage thumbnailOf(Engine& engine, RootColours& colours, const Scene& scene, int samples, const Stop& stop);

}  // namespace rootsweep::gui
