#pragma once

#include "verdict/refine.hpp"

namespace rootsweep {

/// What doubles cannot hold of a root or a hole.
struct PreciseRoot {
    Limit limit;
    IntervalVector unique_in;  ///< Empty unless it is proved that no other root lies there.
};

}  // namespace rootsweep
