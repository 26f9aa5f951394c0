#pragma once

// Labels an endpoint against the known regions and counts it. Only those that match none go back to the host.

#include "kernel/arguments.hpp"
#include "kernel/loops.hpp"

namespace rootsweep::kernel {

/// Counts in memory near the worker where it can, and adds that to the launch's counters at the end.
struct LocalCounts {
    static constexpr int capacity = 1024;

    u32* near;
    int near_count;
    u32* counters;

    RS_INLINE void add(int counter) const {
        if (counter >= near_count) {
            atomic_add(counters + counter, 1U);
        } else if (RS_GPU) {
            atomic_add(near + counter, 1U);
        } else {
            ++near[counter];
        }
    }

    RS_INLINE void flush(int first, int step) const {
        for (int counter = first; counter < near_count; counter += step) {
            if (near[counter] != 0) atomic_add(counters + counter, near[counter]);
        }
    }
};

inline constexpr int no_region = -1;

template <class Scalar, class Count, class Point>
RS_INLINE int find_region(const LabelTable<Scalar>& table, Count n, const Point& x, bool converged) {
    const Scalar key =
        sum(n, [&](int i) RS_LAMBDA { return (x[i] - table.axes[i].low) * table.axes[i].key_weight; });
    const u32 bucket = u32(key) & table.bucket_mask;
    const u32 end = table.bucket_starts[bucket + 1];
    RS_ROLLED
    for (u32 member = table.bucket_starts[bucket]; member < end; ++member) {
        const u32 region = table.members[member];
        const Extent<Scalar>* extents = table.extents + region * u32(int(n));
        const auto spans = [&](int i) RS_LAMBDA {
            const Extent<Scalar> extent = extents[i];
            return bool((x[i] >= extent.low) & (x[i] <= extent.high));
        };
        // The first coordinate alone rules out nearly all that share a bucket by chance.
        if (spans(0) && all(n, spans) && (converged || table.labels[region].takes_unconverged))
            return int(region);
    }
    return no_region;
}

RS_INLINE signed char clamped_log2(double residual) {
    constexpr int bound = 127;
    const int exponent = int(leading_bits(residual) >> 20 & 0x7FF) - 1023;
    return static_cast<signed char>(exponent < -bound ? -bound : exponent > bound ? bound : exponent);
}

template <class Scalar, class Count, class Point>
RS_INLINE void add_candidate(const Results<Scalar>& results, Count n, u32 offset, const Point& x) {
    const u32 slot = claim(n, results.counters + Counter::candidates, 1);
    if (slot >= results.candidate_capacity) return;
    if (leads(n)) results.candidate_offsets[slot] = offset;
    each(n, [&](int i) RS_LAMBDA { results.candidate_endpoints[slot * u32(int(n)) + i] = x[i]; });
}

/// Records a watcher's verdict, for which the job must want fates. A start that is still on its way, or at
/// rest in no trap, is a candidate.
template <class Scalar, class Count, class Point>
RS_INLINE void record_verdict(const Results<Scalar>& results, Count n, u32 offset, const Point& x,
                              Scalar verdict, int iterations) {
    const Outcome outcome = verdict >= 0 ? Outcome::root : Outcome(int(-1 - verdict));
    if (outcome == Outcome::limit || outcome == Outcome::stalled) add_candidate(results, n, offset, x);
    results.fates[offset] = {verdict >= 0 ? int(verdict) : no_root, static_cast<unsigned short>(iterations),
                             outcome, 0};
    if (results.endpoints != nullptr) {
        each(n, [&](int i) RS_LAMBDA { results.endpoints[u64(offset) * int(n) + i] = x[i]; });
    }
}

/// Records how the start at `offset` in this launch ended. All the threads that share `n` call it.
template <class Scalar, class Count, class Point>
RS_INLINE void record(const Arguments<Scalar>& arguments, const LocalCounts& counts, Count n, u32 offset,
                      Point& x, Outcome outcome, int iterations, Scalar residual) {
    const LabelTable<Scalar>& table = arguments.table;
    const Results<Scalar>& results = arguments.results;
    if (table.has_period) {
        each(n, [&](int i) RS_LAMBDA {
            const LabelAxis<Scalar>& axis = table.axes[i];
            if (axis.period != 0)
                x[i] -= axis.period * library::floor((x[i] - axis.period_start) * reciprocal(axis.period));
        });
    }

    const bool converged = outcome == Outcome::root;
    int region = no_region;
    bool is_candidate = false;
    if (table.enabled && (converged || table.takes_unconverged)) {
        const bool inside = all(n, [&](int i) RS_LAMBDA {
            return bool((x[i] >= table.axes[i].low) & (x[i] <= table.axes[i].high));
        });
        if (inside) region = find_region(table, n, x, converged);
        is_candidate = converged && inside && region == no_region;
        if (converged && !inside) outcome = Outcome::outside;
    }

    if (is_candidate) {
        add_candidate(results, n, offset, x);
    } else if (leads(n)) {
        counts.add(region == no_region ? Counter::outcomes + int(outcome) : Counter::regions + region);
    }
    if (results.fates != nullptr && leads(n)) {
        const RegionLabel label =
            region == no_region ? RegionLabel{no_root, outcome, false} : table.labels[region];
        results.fates[offset] = {label.root, static_cast<unsigned short>(iterations), label.outcome,
                                 clamped_log2(residual)};
    }
    if (results.endpoints != nullptr) {
        each(n, [&](int i) RS_LAMBDA { results.endpoints[u64(offset) * int(n) + i] = x[i]; });
    }
}

}  // namespace rootsweep::kernel
