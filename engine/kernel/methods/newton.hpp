#pragma once

#include "kernel/method.hpp"

namespace rootsweep::kernel {

/// x - relaxation * J^-1 f, with no safeguard.
template <class Space>
struct Newton {
    using Mask = typename Space::Mask;

    RS_INLINE explicit Newton(Space& /*space*/) {}

    RS_INLINE Progress<Mask> step(Space space, const Settings<typename Space::Scalar>& settings,
                                  typename Space::Point& x, const Mask& /*first*/) {
        auto newton = space.point();
        space.newton_step(x, newton);
        return take_step(space, settings, x, newton, settings.relaxation);
    }
};

}  // namespace rootsweep::kernel
