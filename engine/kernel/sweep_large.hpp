#pragma once

// The sweep loop of the large layout. A block, or a CPU thread, takes one start at a time.

#include "kernel/labels.hpp"
#include "kernel/large_space.hpp"
#include "kernel/method.hpp"
#include "kernel/parameter_plane.hpp"
#include "kernel/starts.hpp"

namespace rootsweep::kernel {

/// Runs `body` on one thread of the group.
template <class Body>
RS_INLINE void once(const Body& body) {
    each(GroupCount{1}, [&](int) { body(); });
}

RS_INLINE u32 claim(u32* counter, u32 amount) {
    return claim(GroupCount{1}, counter, amount);
}

template <class Scalar>
RS_INLINE Scalar* claim_workspace(const Arguments<Scalar>& arguments) {
    return arguments.workspaces +
           u64(claim(arguments.results.counters + Counter::next_workspace, 1)) * arguments.tape.map.size;
}

template <class Scalar, template <class> class Method>
RS_INLINE void sweep_large(const Arguments<Scalar>& arguments, Scalar* workspace) {
    using Space = LargeSpace<Scalar>;
    const Results<Scalar>& results = arguments.results;
    const LocalCounts counts{nullptr, 0, results.counters};
    typename Space::Work work;
    Space space(arguments.tape, workspace, &work);
    Method<Space> method(space);
    Scalar* x = space.point();
    const Rolled n{space.unknowns};
#if RS_GPU && !defined(RS_PARAMETER_PLANE)
    constexpr bool is_parameter_plane = false;  // Other sweeps do not wait for that code to compile.
#else
    const bool is_parameter_plane = arguments.starts.is_parameter_plane;
#endif

    for (u32 offset = 0; (offset = claim(results.counters + Counter::next_start, 1)) < arguments.count;) {
        work = {};
        const Scalar* uniforms = make_start(arguments.starts, space.unknowns, arguments.first + offset, x);
        each(GroupCount{arguments.starts.uniform_count}, [&](int k) {
            workspace[arguments.tape.map.uniforms + k] =
                is_parameter_plane && k < 2
                    ? plane_parameter(arguments.starts, n, k, arguments.first + offset)
                    : uniforms[k];
        });
        if (is_parameter_plane) start_by_formulas(space, arguments.starts, true, x);
        Progress<bool> progress{};
        int iterations = 0;
        for (; iterations < arguments.settings.max_iterations && !progress.ended(); ++iterations) {
            progress = method.step(space, arguments.settings, x, iterations == 0);
            if (results.path == nullptr) continue;
            once([&] {
                double* row = results.path + iterations * (n + 2);
                each(n, [&](int i) { row[i] = x[i]; });
                row[n] = work.evaluations;
                row[n + 1] = work.jacobians;
            });
        }
        if constexpr (watches<Method<Space>>) {
            once([&] { record_verdict(results, n, offset, x, method.watcher.verdict, iterations); });
            continue;
        }
        const Scalar residual = progress.broke || results.fates != nullptr ? residual_at(space, x) : 0;
        Outcome outcome = outcome_of(progress, space.unknowns, x, residual);
        if (is_parameter_plane) outcome = with_verdict(outcome, verdict_at(space, arguments.settings, x));
        record(arguments, counts, space.unknowns, offset, x, outcome, iterations, residual);
    }
}

}  // namespace rootsweep::kernel
