#pragma once

// The sweep loop of the small layout. A lane whose start has ended takes a new one while the others go on.

#include "kernel/labels.hpp"
#include "kernel/method.hpp"
#include "kernel/parameter_plane.hpp"
#include "kernel/small_space.hpp"
#include "kernel/starts.hpp"

namespace rootsweep::kernel {

/// The starts of a launch that one worker has taken and not yet begun.
struct Chunk {
    u32 next = 0;
    u32 end = 0;

    template <class Scalar>
    RS_INLINE void assign(const Arguments<Scalar>& arguments, u32 first) {
        next = first < arguments.count ? first : arguments.count;
        end = first + arguments.chunk < arguments.count ? first + arguments.chunk : arguments.count;
    }

    template <class Scalar>
    RS_INLINE bool needs_more(const Arguments<Scalar>& arguments) const {
        return next == end && end != arguments.count;
    }
};

template <class Scalar>
RS_INLINE u32 claim_chunk(const Arguments<Scalar>& arguments) {
    return atomic_add(arguments.results.counters + Counter::next_start, arguments.chunk);
}

/// The count for making and recording a start. Beside the iterations of a larger system these take little
/// time, and unrolled they would take most of the compile.
template <int Unknowns>
RS_INLINE auto bookkeeping_count() {
    constexpr int most_unrolled = 6;
    if constexpr (Unknowns <= most_unrolled) {
        return Fixed<Unknowns>{};
    } else {
        return Rolled{Unknowns};
    }
}

#if RS_GPU

template <class Space, template <class> class Method>
RS_INLINE void sweep_small(const Arguments<typename Space::Scalar>& arguments) {
    using Scalar = typename Space::Scalar;
    __shared__ u32 block_counts[LocalCounts::capacity];
    const LocalCounts counts{block_counts, LocalCounts::capacity, arguments.results.counters};
    for (u32 counter = threadIdx.x; counter < LocalCounts::capacity; counter += blockDim.x)
        block_counts[counter] = 0;
    __syncthreads();

    Space space{};
    Method<Space> method(space);
    auto x = space.point();
    const auto n = bookkeeping_count<Space::n>();
    Chunk chunk;
    u32 offset = 0;
    int iterations = 0;
    bool running = false;
    [[maybe_unused]] Array<Scalar, Space::uniform_count> own_uniforms;
    if constexpr (Space::is_parameter_plane) {
        each(Fixed<Space::uniform_count>{},
             [&](int k) RS_LAMBDA { own_uniforms[k] = arguments.starts.uniforms[k]; });
        space.uniforms = own_uniforms.at;
    }
    for (;;) {
        if (chunk.needs_more(arguments)) {
            chunk.assign(arguments,
                         __shfl_sync(whole_warp, warp_lane() == 0 ? claim_chunk(arguments) : 0, 0));
        }
        const u32 idle = __ballot_sync(whole_warp, !running);
        const u32 mine = chunk.next + __popc(idle & ((1U << warp_lane()) - 1));
        if (!running && mine < chunk.end) {
            offset = mine;
            typename Space::Point start;
            [[maybe_unused]] const Scalar* uniforms =
                make_start(arguments.starts, n, arguments.first + offset, start);
            x = start;
            if constexpr (Space::is_parameter_plane) {
                own_uniforms[0] = plane_parameter(arguments.starts, Space::n, 0, arguments.first + offset);
                own_uniforms[1] = plane_parameter(arguments.starts, Space::n, 1, arguments.first + offset);
                start_by_formulas(space, arguments.starts, true, x);
            } else {
                space.uniforms = uniforms;
            }
            iterations = 0;
            running = true;
        }
        chunk.next = min(chunk.end, chunk.next + __popc(idle));
        const int busy = __popc(__ballot_sync(whole_warp, running));
        if (busy == 0) break;

        // Refilling costs the whole warp its time, so it waits until enough threads are idle.
        const int enough_busy = max(busy - arguments.refill_at, 0);
        Progress<bool> progress{};
        bool ended = false;
        while (running) {
            progress = method.step(space, arguments.settings, x, iterations == 0);
            ended = ++iterations >= arguments.settings.max_iterations || progress.ended();
            if (ended) break;
            if (__popc(__activemask()) <= enough_busy) break;
        }
        __syncwarp();

        if constexpr (watches<Method<Space>>) {
            const typename Space::Point end = x;
            if (ended) record_verdict(arguments.results, n, offset, end, method.watcher.verdict, iterations);
            running = running && !ended;
        } else if (ended) {
            running = false;
            const Scalar residual =
                progress.broke || arguments.results.fates != nullptr ? residual_at(space, x) : 0;
            typename Space::Point end = x;
            Outcome outcome = outcome_of(progress, n, end, residual);
            if constexpr (Space::is_parameter_plane)
                outcome = with_verdict(outcome, verdict_at(space, arguments.settings, x));
            record(arguments, counts, n, offset, end, outcome, iterations, residual);
        }
    }
    __syncthreads();
    counts.flush(threadIdx.x, blockDim.x);
}

#else

/// Makes the lanes that are not `running` copies of one that is.
template <class Real>
RS_INLINE void copy_running_lane(u32 running, int count, Real* values) {
    using Traits = LaneTraits<Real>;
    for (int lane = 0; lane < Traits::count; ++lane) {
        for (int i = 0; (running >> lane & 1) == 0 && i < count; ++i)
            Traits::set(values[i], lane, Traits::get(values[i], __builtin_ctz(running)));
    }
}

/// The space reads the `uniforms`, which this fills. `n` counts its unknowns, up to `Space::n`.
template <template <class> class Method, class Space, class Count>
RS_INLINE void sweep_lanes(const Arguments<typename Space::Scalar>& arguments, Space space, Count n,
                           typename Space::Real* uniforms, int uniform_count) {
    using Real = typename Space::Real;
    using Scalar = typename Space::Scalar;
    constexpr int lanes = Real::count;
    u32 thread_counts[LocalCounts::capacity] = {};
    const LocalCounts counts{thread_counts, LocalCounts::capacity, arguments.results.counters};

    for (int k = 0; k < uniform_count; ++k) uniforms[k] = Real(arguments.starts.uniforms[k]);
    Method<Space> method(space);
    auto x = space.point();
    Real iterations = Real(0);
    Chunk chunk;
    u32 offsets[lanes] = {};
    u32 running = 0;
    u32 idle = ~0U >> (32 - lanes);
    for (;;) {
        for (; idle != 0; idle &= idle - 1) {
            if (chunk.needs_more(arguments)) chunk.assign(arguments, claim_chunk(arguments));
            if (chunk.next == chunk.end) break;
            const int lane = __builtin_ctz(idle);
            const auto here = Real::only_lane(lane);
            Scalar start[Space::n];
            offsets[lane] = chunk.next++;
            const Scalar* values = make_start(arguments.starts, n, arguments.first + offsets[lane], start);
            each(space.unknowns, [&](int i) RS_LAMBDA { x[i] = select(here, Real(start[i]), x[i]); });
            for (int k = 0; arguments.starts.has_points && k < uniform_count; ++k) {
                uniforms[k] = select(here, Real(values[k]), uniforms[k]);
            }
            for (int k = 0; Space::is_parameter_plane && k < 2; ++k) {
                const Scalar value =
                    plane_parameter(arguments.starts, Space::n, k, arguments.first + offsets[lane]);
                uniforms[k] = select(here, Real(value), uniforms[k]);
            }
            iterations = select(here, Real(0), iterations);
            running |= 1U << lane;
        }
        if (running == 0) break;
        if constexpr (Space::idle_lanes_follow) {
            copy_running_lane(running, n, x);
            copy_running_lane(running, uniform_count, uniforms);
        }
        if constexpr (Space::is_parameter_plane)
            start_by_formulas(space, arguments.starts, iterations == Real(0), x);

        Progress<typename Space::Mask> progress;
        do {
            progress = method.step(space, arguments.settings, x, iterations == Real(0));
            iterations = iterations + Real(1);
            idle =
                (progress.ended() || iterations >= Real(arguments.settings.max_iterations)).bits() & running;
        } while (idle == 0);
        running &= ~idle;

        const u32 converged = progress.converged.bits();
        const u32 stalled = progress.stalled.bits();
        const u32 broke = progress.broke.bits() & idle;
        Scalar endpoints[Space::n][lanes];
        Scalar iteration_counts[lanes];
        Scalar residuals[lanes] = {};
        each(space.unknowns, [&](int i) RS_LAMBDA { x[i].store(endpoints[i]); });
        iterations.store(iteration_counts);
        [[maybe_unused]] Scalar verdicts[lanes];
        if constexpr (watches<Method<Space>>) {
            method.watcher.verdict.store(verdicts);
        } else if (broke != 0 || arguments.results.fates != nullptr) {
            residual_at(space, x).store(residuals);
        }
        if constexpr (Space::is_parameter_plane) verdict_at(space, arguments.settings, x).store(verdicts);
        for (u32 rest = idle; rest != 0; rest &= rest - 1) {
            const int lane = __builtin_ctz(rest);
            Scalar end[Space::n];
            each(n, [&](int i) RS_LAMBDA { end[i] = endpoints[i][lane]; });
            if constexpr (watches<Method<Space>>) {
                record_verdict(arguments.results, n, offsets[lane], end, verdicts[lane],
                               int(iteration_counts[lane]));
                continue;
            }
            const Progress<bool> last{bool(converged >> lane & 1), bool(stalled >> lane & 1),
                                      bool(broke >> lane & 1)};
            Outcome outcome = outcome_of(last, n, end, residuals[lane]);
            if constexpr (Space::is_parameter_plane) outcome = with_verdict(outcome, verdicts[lane]);
            record(arguments, counts, n, offsets[lane], end, outcome, int(iteration_counts[lane]),
                   residuals[lane]);
        }
    }
    counts.flush(0, 1);
}

template <class Space, template <class> class Method>
RS_INLINE void sweep_small(const Arguments<typename Space::Scalar>& shared_arguments) {
    const Arguments<typename Space::Scalar> arguments = shared_arguments;  // No store can alias a copy.
    Array<typename Space::Real, Space::uniform_count> uniforms;
    sweep_lanes<Method>(arguments, Space{uniforms.at}, bookkeeping_count<Space::n>(), uniforms.at,
                        Space::uniform_count);
}

#endif

}  // namespace rootsweep::kernel
