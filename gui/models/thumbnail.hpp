#pragma once

#include <QImage>

#include "gui/models/root_colours.hpp"
#include "gui/models/scene.hpp"

namespace rootsweep {
class Engine;
}

namespace rootsweep::gui {

/// A small picture of the scene, with its roots and, for one unknown, its graph. Null if it was stopped.
QImage thumbnailOf(Engine& engine, RootColours& colours, const Scene& scene, int samples, const Stop& stop);
/// The data of a fit's first line, with the best curve that a short search finds. Null if there is none.
QImage fitThumbnail(Engine& engine, const Problem& problem, int width, const Stop& stop);

}  // namespace rootsweep::gui
