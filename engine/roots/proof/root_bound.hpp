#pragma once

#include <optional>

#include "roots/root_table.hpp"

namespace rootsweep {

/// A square polynomial system has at most the product of its degrees in roots, and with that many regular
/// ones it has no curve of solutions either (Bezout's theorem; Fulton, Intersection Theory, 12.3). So
/// certified roots that reach the bound are all that there are, in the box or beyond it.
///
/// If the table has tracked paths, their bound serves too, and their roots that are not real count with it.
class RootBound {
public:
    /// Takes time in proportion to the equations. The table must outlive it.
    explicit RootBound(const RootTable& table);

    /// Cheap unless the table holds enough roots.
    bool is_reached();

private:
    bool has_distinct_roots(std::size_t count) const;

    const RootTable& table_;
    std::optional<std::size_t> bound_;
    bool assumes_analytic_ = false;
};

}  // namespace rootsweep
