#pragma once

#include <optional>

#include "roots/root_table.hpp"

namespace rootsweep {

/// A square polynomial system has at most the product of its degrees in roots, and with that many regular
/// ones it has no curve of solutions either (Bezout's theorem; Fulton, Intersection Theory, 12.3). So
/// certified roots that reach the bound are all that there are, in the box or beyond it.
class BezoutBound {
public:
    /// Takes time in proportion to the equations. The table must outlive it.
    explicit BezoutBound(const RootTable& table);

    /// Cheap unless the table holds enough roots.
    bool is_reached();

private:
    const RootTable& table_;
    std::optional<std::size_t> bound_;
    bool assumes_analytic_ = false;
};

}  // namespace rootsweep
