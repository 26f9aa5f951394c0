#pragma once

#include <QString>

#include "arithmetic/bounds.hpp"

namespace rootsweep::gui {

/// An end of the interval of `value`, with no more digits than are known: "0.294" or "open". Empty if it is
/// not known.
QString endText(double end, double value, double error);
/// "0.294 to 0.321", "above 41", or "unbounded". Empty unless both ends are known.
QString intervalText(Bounds ends, double value, double error);

}  // namespace rootsweep::gui
