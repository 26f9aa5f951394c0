#pragma once

#include <QImage>

#include "report/data_files.hpp"
#include "sweep/engine.hpp"

namespace rootsweep::gui {

/// A fit's data, with the best curves that a short search finds. The problem has its tables. Null if there is
/// nothing to draw.
QImage fitThumbnail(Engine& engine, const Problem& problem, const DataFiles& files, int width,
                    const Stop& stop);

}  // namespace rootsweep::gui
