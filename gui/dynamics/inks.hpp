#pragma once

#include <QColor>

#include "report/colour.hpp"

// The colours of what moves in time, in the current theme.

namespace rootsweep::gui {

/// Of an attractor, and of all that goes to it, by its place in the palette. Below 0, for what reaches none.
QColor attractorInk(int colour, Palette palette = Palette::standard);
/// Of a variable's time course and its nullcline. The first few are apart from the attractors' own.
QColor variableInk(int position);

}  // namespace rootsweep::gui
