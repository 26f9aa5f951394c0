#pragma once

#include <QString>

namespace rootsweep {
struct System;
}

namespace rootsweep::gui {

/// The kinds of work, each of which has a workspace. A window with no text yet has `none`.
enum class Work { none, solve, fit, dynamics };

/// The work that a text asks for by itself: a fit has a `fit` line, and dynamics have rates or are a map.
Work workOf(const System& system);
QString titleOf(Work work);

}  // namespace rootsweep::gui
