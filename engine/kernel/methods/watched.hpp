#pragma once

#include "kernel/methods/formula.hpp"
#include "kernel/methods/newton.hpp"
#include "kernel/watcher.hpp"

namespace rootsweep::kernel {

/// Iterates a method as a map, until an attractor has caught the start.
template <class Space, template <class> class Map>
struct Watched {
    using Real = typename Space::Real;
    using Mask = typename Space::Mask;

    Map<Space> map;
    Watcher<Space> watcher;
    Real steps = Real(0);

    RS_INLINE explicit Watched(Space& space) : map(space) {}

    RS_INLINE Progress<Mask> step(Space space, const Settings<double>& settings, typename Space::Point& x,
                                  const Mask& first) {
        watcher.begin(first);
        watcher.check_conditions(space, settings.watch, x, first);
        steps = select(first, Real(1), steps + Real(1));
        const Progress<Mask> progress = map.step(space, settings, x, first);
        watcher.end(progress.broke, verdict_for(Outcome::domain));
        watcher.look(space.unknowns, settings.watch, x, steps, Mask(true));
        watcher.end(progress.converged,
                    verdict_for(settings.watch.rules.ignores_rest ? Outcome::outside : Outcome::stalled));
        return {false, !watcher.is_open(), false};
    }
};

template <class Space>
using WatchedFormula = Watched<Space, Formula>;
template <class Space>
using WatchedNewton = Watched<Space, Newton>;

}  // namespace rootsweep::kernel
