#pragma once

// The large layout in SIMD: each lane solves a system of its own, and all run the same tape. No size is
// compiled in, so the program carries it, and a search is fast before any compiler has run. Only the CPU uses
// it.

#include "kernel/large_space.hpp"
#include "kernel/sweep_small.hpp"

namespace rootsweep::kernel {

template <class Real>
struct LaneSpace : LargeSpace<Real> {
    static constexpr int n = most_unknowns_in_lanes;  ///< Room for the unknowns of one lane.
    static constexpr bool is_parameter_plane = false;
    /// A lane that has no start left would go on from where it ended. That is often where steps are dearest.
    static constexpr bool idle_lanes_follow = true;

    using LargeSpace<Real>::LargeSpace;
};

/// A worker's memory is that of `Spacing` lanes.
template <class Real, template <class> class Method, int Spacing>
void sweep_tape_in_lanes(const void* untyped) {
    const Arguments<double> arguments = *static_cast<const Arguments<double>*>(untyped);
    const WorkspaceMap& map = arguments.tape.map;
    const u64 worker = atomic_add(arguments.results.counters + Counter::next_workspace, 1U);
    auto* const workspace = reinterpret_cast<Real*>(arguments.workspaces + worker * Spacing * map.size);
    for (int place = map.outputs; place < map.size; ++place) workspace[place] = Real(0);
    typename LaneSpace<Real>::Work work;
    sweep_lanes<Method>(arguments, LaneSpace<Real>(arguments.tape, workspace, &work), Rolled{map.unknowns},
                        workspace + map.uniforms, arguments.starts.uniform_count);
}

}  // namespace rootsweep::kernel
