#pragma once

#include <vector>

#include "kernel/outcome.hpp"

namespace rootsweep {

/// What an endpoint is counted as.
struct Label {
    Outcome outcome = Outcome::stalled;  ///< `root`, `outside` or `stalled`.
    int root = no_root;  ///< The id of an isolated root; below `no_root`, a least-squares minimum.
    int tally = -1;      ///< The table's own key for `add_hits`.
};

/// A box whose endpoints all get one label, so that the kernel can count them without the host.
struct Region {
    std::vector<double> centre;
    std::vector<double> radius;
    Label label;
    /// Starts that ended here without converging count too: near a multiple root or a domain's edge.
    bool takes_unconverged = false;
};

}  // namespace rootsweep
