#pragma once

#include <algorithm>
#include <vector>

#include "kernel/interval/workspace.hpp"
#include "proof/constraints.hpp"

namespace rootsweep {

/// Lets the host run parts of the kernel on single boxes, without the slopes. The constraints must outlive
/// it.
class HostWorkspace {
public:
    explicit HostWorkspace(const Constraints& constraints)
        : layout_(constraints.sizes, interval::widest_pack),
          cells_(layout_.cells),
          constraints_(constraints) {}

    /// `box` has the low and the high end of each unknown.
    interval::Workspace holding(const double* box) {
        std::copy_n(box, 2 * constraints_.sizes.unknowns, cells_.begin() + layout_.ranges);
        return interval::Workspace{constraints_.sizes,          layout_,
                                   constraints_.steps.data(),   constraints_.terms.data(),
                                   constraints_.outputs.data(), {cells_.data()}}
            .without_slopes();
    }

private:
    interval::Layout layout_;
    std::vector<double> cells_;
    const Constraints& constraints_;
};

}  // namespace rootsweep
