#pragma once

#include "io/view.hpp"

namespace rootsweep::gui {

/// What is drawn over a basin picture. It is saved with the view.
struct Overlays {
    bool roots = true;
    bool zeroCurves = false;
    bool cursorPath = true;

    static Overlays of(const View& view);
    void storeIn(View& view) const;
};

}  // namespace rootsweep::gui
