#pragma once

// The sweep of a homotopy. A start is a path, which belongs to a GPU's thread or a SIMD lane. A lane whose
// path has ended takes a new one while the others go on.

#include "kernel/arguments.hpp"
#include "kernel/paths/polynomials.hpp"
#include "kernel/paths/tracker.hpp"

namespace rootsweep::kernel {

template <class Model>
RS_INLINE void sweep_paths(const Arguments<double>& arguments) {
    using Real = typename Model::Real;
    constexpr int lanes = LaneTraits<Real>::count;
    const PathPlan& plan = arguments.paths;
    const Results<double>& results = arguments.results;
    const int most_steps = arguments.settings.max_iterations;
    const u64 parts = 2 * u64(plan.unknowns);

    auto* workspaces = reinterpret_cast<ComplexOf<Real>*>(arguments.workspaces);
#if RS_GPU
    Strided<Real> memory{workspaces + blockIdx.x * blockDim.x + threadIdx.x, plan.workers};
#else
    const u64 size = path_workspace(plan.unknowns, plan.product_count, plan.term_count);
    Strided<Real> memory{workspaces + size * atomic_add(results.counters + Counter::next_workspace, 1U), 1};
    // Lanes that get no path compute too, and must not meet subnormal numbers.
    for (u64 k = 0; k < size; ++k) memory.first[k] = ComplexOf<Real>(Real(1), Real(0));
#endif
    Model model(plan, memory);
    PathTracker<Model> tracker(model, plan, arguments.settings.tolerance, memory);

    u32 offsets[lanes] = {};
    const auto refill = [&](int lane) RS_LAMBDA {
        offsets[lane] = atomic_add(results.counters + Counter::next_start, 1U);
        if (offsets[lane] >= arguments.count) return false;
        const u64 path = arguments.first + offsets[lane];
        tracker.begin(lane, path, arguments.starts.given + (path - arguments.starts.first_given) * parts);
        return true;
    };
    Real ended = Real(1);
    for (int round = 0, running = lanes;; ++round) {
        RS_ROLLED
        for (int lane = 0; lane < lanes; ++lane) {
            if (LaneTraits<Real>::get(ended, lane) == 0 || (round > 0 && offsets[lane] >= arguments.count))
                continue;
            if (round > 0) {
                const Outcome outcome =
                    tracker.finish(lane, most_steps, results.endpoints + offsets[lane] * parts);
                results.fates[offsets[lane]] = {no_root, static_cast<unsigned short>(tracker.steps(lane)),
                                                outcome, 0};
                atomic_add(results.counters + Counter::outcomes + int(outcome), 1U);
            }
            if (!refill(lane)) --running;
        }
        if (running == 0) return;
        ended = tracker.step(most_steps);
    }
}

}  // namespace rootsweep::kernel
