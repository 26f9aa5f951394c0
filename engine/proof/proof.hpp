#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "arithmetic/bounds.hpp"

namespace rootsweep {

struct Proof {
    /// Every root in the table is certified, and the box holds no other. Of minima: no point is better than
    /// the first.
    bool complete = false;
    double cleared_share = 0;    ///< Of the box's volume.
    std::vector<Box> undecided;  ///< A bounded number of boxes that cover all that is not cleared.
    std::string obstacle;        ///< Why it is not complete, in words.
    std::uint64_t boxes = 0;     ///< How many were examined.
    double seconds = 0;
    bool cut_short = false;  ///< It was stopped with boxes still waiting: more time could decide more.
    bool by_count = false;   ///< It is complete because the roots reach a bound on their number.
    /// Of minima, no point has a lower value than this; of maxima, none a higher. It may be infinite.
    std::optional<double> bound;
    /// It covers the box, but not all the values of an unknown whose range was assumed.
    bool leaves_far_values = false;

    bool covers_all() const { return complete && !leaves_far_values; }
};

}  // namespace rootsweep
