#pragma once

#include <vector>

#include "kernel/watch.hpp"

namespace rootsweep {

/// What a job needs to follow its starts to their attractors. Such a job must want fates: one that is caught
/// has `Outcome::root`, and the attractor for its root. No counter of the launch is kept.
struct Watch {
    bool is_stiff = false;
    kernel::WatchRules rules{};
    std::vector<kernel::WatchedAxis> axes;
    std::vector<kernel::Trap> traps;
    std::vector<kernel::TrapAxis> trap_axes;
    std::vector<double> cells;

    /// As the host sees it. It points into this.
    kernel::WatchTable table() const {
        return {rules,       static_cast<int>(traps.size()), axes.data(), traps.data(), trap_axes.data(),
                cells.data()};
    }
};

}  // namespace rootsweep
