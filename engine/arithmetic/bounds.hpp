#pragma once

#include <vector>

namespace rootsweep {

/// A closed interval whose ends are exact doubles.
struct Bounds {
    double low = 0;
    double high = 0;
};

using Box = std::vector<Bounds>;

}  // namespace rootsweep
