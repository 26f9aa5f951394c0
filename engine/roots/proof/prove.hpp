#pragma once

#include <functional>
#include <string>
#include <vector>

#include "roots/root_table.hpp"
#include "sweep/engine.hpp"

namespace rootsweep {

struct Proof {
    bool complete = false;       ///< Every root in the table is certified, and the box holds no other.
    double cleared_share = 0;    ///< Of the box's volume.
    std::vector<Box> undecided;  ///< A bounded number of boxes that cover all that is not cleared.
    std::string obstacle;        ///< Why it is not complete, in words.
    std::uint64_t boxes = 0;     ///< How many were examined.
    double seconds = 0;
    bool cut_short = false;  ///< It was stopped with boxes still waiting: more time could decide more.
    bool by_count = false;   ///< It is complete because the roots reach Bezout's bound.
    /// It covers the box, but not all the values of an unknown whose range was assumed.
    bool leaves_far_values = false;

    bool covers_all() const { return complete && !leaves_far_values; }
};

/// What reaching Bezout's bound proves.
Proof proof_by_count(const RootTable& table);

/// Interval branch and prune over the box. Roots that it turns up join the table.
/// Ends when nothing is left to decide or `stop` falls due. `progress` is called a few times a second,
/// without `undecided`. A short proof runs on the host and waits for no compiler.
Proof prove(Engine& engine, RootTable& table, const std::function<void(const Proof&)>& progress = {},
            const Stop& stop = {});

}  // namespace rootsweep
