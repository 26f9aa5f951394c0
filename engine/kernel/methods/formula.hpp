#pragma once

#include "kernel/method.hpp"

namespace rootsweep::kernel {

/// An iteration given as a formula for the next point: the user's own, or Halley's.
template <class Space>
struct Formula {
    using Mask = typename Space::Mask;

    RS_INLINE explicit Formula(Space& /*space*/) {}

    RS_INLINE Progress<Mask> step(Space space, const Settings<typename Space::Scalar>& settings,
                                  typename Space::Point& x, const Mask& /*first*/) {
        auto next = space.point();
        auto change = space.point();
        space.next(x, next);
        each(space.unknowns, [&](int i) RS_LAMBDA { change[i] = x[i] - next[i]; });
        const Mask usable = all_finite(space.unknowns, next);
        const Mask converged = is_small(space, settings, x, change);
        accept(space, usable, next, x);
        return {usable && converged, false, !usable};
    }
};

}  // namespace rootsweep::kernel
