#pragma once

// The sweep of fits and minima. One start belongs to a CPU thread, whose SIMD lanes take the rows of the
// data, and to a GPU's thread or, with many rows, its warp. With a simulation, the lanes or a team of threads
// take its derivatives.

#include "kernel/minima/descent.hpp"
#include "kernel/sweep_small.hpp"

namespace rootsweep::kernel {

/// The rows of one table for one fit.
template <class Scalar>
struct Rows {
    const ColumnPlan<Scalar>* columns;
    u64 first;
    u32 count;

    RS_INLINE Rows(const TablePlan<Scalar>& table, u32 fit)
        : columns(table.columns),
          first(table.starts != nullptr ? table.starts[fit] : u64(fit) * table.rows),
          count(table.starts != nullptr ? table.starts[fit + 1] - table.starts[fit] : table.rows) {}

    RS_INLINE const Scalar* column(int position) const {
        return columns[position].values + (columns[position].is_shared ? 0 : first);
    }
};

/// Writes the standard errors and the figures of one of many fits, and says whether it lies on an edge. An
/// unknown at a bound has no error, and all have -1 where these sums cannot give them: the host then tries.
template <class Model>
RS_INLINE bool estimate(Model& model, const Descent<Model>& descent, double* errors, bool writes) {
    using Scalar = typename Model::Scalar;
    using Point = typename Descent<Model>::Point;
    const auto n = model.count();
    Array<Scalar, Statistic::count(Model::capacity, Model::may_mix_errors)> sums;
    model.statistics(descent.x.at, sums.at);
    Scalar* information = sums.at + Statistic::information;
    bool is_on_edge = false;
    Scalar freedom = sums[Statistic::scattered] - int(n);
    Point own_diagonal;
    each(n, [&](int i) RS_LAMBDA { own_diagonal[i] = information[packed(i, i)]; });
    for (int k = 0; k < model.constraints(); ++k) {
        if (!descent.is_binding(k)) continue;
        is_on_edge = is_on_edge || !model.is_equation(k);
        freedom += model.is_equation(k) ? 1 : 0;
        typename Descent<Model>::Expansion c;
        model.constraint(k, descent.x.at, c.at);
        const Scalar stiffness = descent.penalty(k) * Scalar(sizeof(Scalar) == sizeof(double) ? 1e3 : 1);
        each(n, [&](int i) RS_LAMBDA {
            each(i, n,
                 [&](int j) RS_LAMBDA { information[packed(j, i)] += stiffness * c[1 + i] * c[1 + j]; });
        });
    }
    Point diagonal;
    each(n, [&](int i) RS_LAMBDA { diagonal[i] = information[packed(i, i)]; });
    Factors<Model> factors;
    factors.factor(n, information, diagonal, [&](int i) RS_LAMBDA { return descent.is_at_bound(i); });
    // The normal equations lose as many digits as their condition has, and an error should keep two or more.
    constexpr Scalar worst_condition = sizeof(Scalar) == sizeof(double) ? 1e10 : 1e5;
    bool is_determined = true;
    Point variances;
    Point stated;  // The part of each that comes from lines that state their noise.
    each(n, [&](int i) RS_LAMBDA {
        Point column;
        each(n, [&](int j) RS_LAMBDA { column[j] = j == i ? 1 : 0; });
        factors.solve(n, column);
        variances[i] = column[i];
        is_determined = is_determined &&
                        (descent.is_at_bound(i) ||
                         (factors.inverse_pivots[i] > 0 && own_diagonal[i] * column[i] < worst_condition));
        stated[i] = 0;
        if (!model.mixes_errors()) return;
        each(n, [&](int j) RS_LAMBDA {
            const Scalar product =
                sum(n, [&](int k) RS_LAMBDA { return information[packed(n, 0) + packed(j, k)] * column[k]; });
            stated[i] += column[j] * product;
            freedom += j == i ? product : 0;
        });
    });
    is_determined = is_determined && !(model.scales_errors() && has_few_inliers(sums.at, freedom));
    const Scalar noise = !model.scales_errors()
                             ? 1
                             : only_if<Scalar>(freedom >= Scalar(0.5), noise_variance(sums.at, freedom));
    each(n, [&](int i) RS_LAMBDA {
        is_on_edge = is_on_edge || descent.is_at_bound(i);
        const Scalar variance = noise * larger(variances[i] - stated[i], Scalar(0)) + stated[i];
        if (writes)
            errors[i] = !is_determined ? -1 : only_if(!descent.is_at_bound(i), library::sqrt(variance));
    });
    if (!writes) return is_on_edge;
    errors[n + Figure::value] = model.is_least_squares() ? sums[Statistic::rss] / 2 : descent.value;
    errors[n + Figure::rss] = sums[Statistic::rss];
    errors[n + Figure::points] = sums[Statistic::points];
    return is_on_edge;
}

/// Runs the start at `offset` in this launch. Of the threads that share it, one `writes`.
template <class Model>
RS_INLINE void run_start(Model& model, const Arguments<typename Model::Scalar>& arguments,
                         const LocalCounts& counts, u32 offset, bool writes) {
    using Scalar = typename Model::Scalar;
    const DataPlan<Scalar>& data = arguments.data;
    const auto n = model.count();
    // Many fits all get the same starts.
    const Division place = data.has_many_fits
                               ? divide(arguments.first + offset, arguments.starts.starts_per_point)
                               : Division{0, arguments.first + offset};
    model.fit = u32(place.quotient - data.first_fit);
    Descent<Model> descent(model, arguments.settings, data.axes);
    descent.holding = data.holding;
    if (data.holding.in_turn) descent.holding.one = int(place.remainder % u64(int(n)));
    Scalar start[Model::capacity];
    make_start(arguments.starts, Rolled{int(n)}, place.remainder, start);
    each(n, [&](int i) RS_LAMBDA {
        const Scalar* guesses = data.axes[i].guesses;
        descent.x[i] = guesses != nullptr && is_defined(guesses[model.fit]) ? guesses[model.fit] : start[i];
    });
    const int figure_count = 2 * n + Figure::count;
    const auto own_figures = [&]() RS_LAMBDA {
        return arguments.results.endpoints +
               u64(offset) * (figure_count + (is_simulated<Model> ? expansion_size(n) : 0));
    };
    if constexpr (is_simulated<Model>)
        model.begin(data.has_many_fits ? own_figures() + figure_count : nullptr);
    const Outcome outcome = descent.run();
    const int iterations = descent.iterations < 0xFFFF ? descent.iterations : 0xFFFF;
    if (model.is_fit() && data.has_many_fits) {
        double* figures = own_figures();
        // The errors of a global fit come from all its groups together, on the host.
        const bool is_part = is_simulated<Model> || data.holding.first > 0;
        bool is_on_edge = false;
        if constexpr (!is_simulated<Model>)
            is_on_edge = !is_part && estimate(model, descent, figures + n, writes);
        if (!writes) return;
        if (is_part) figures[2 * n + Figure::value] = descent.value;
        each(n, [&](int i) RS_LAMBDA { figures[i] = descent.x[i]; });
        counts.add(Counter::outcomes + int(outcome));
        arguments.results.fates[offset] = {is_on_edge ? 1 : 0, static_cast<unsigned short>(iterations),
                                           outcome, 0};
    } else if constexpr (is_simulated<Model>) {
        if (!writes) return;
        const bool has_value = outcome != Outcome::domain && outcome != Outcome::diverged;
        record(arguments, counts, Rolled{int(n)}, offset, descent.x, outcome, iterations,
               magnitude(descent.value));
        if (!arguments.table.enabled && arguments.results.fates != nullptr)
            arguments.results.fates[offset].root = int(leading_bits(has_value ? descent.value : infinity()));
    } else if (writes) {
        each(n, [&](int i) RS_LAMBDA { start[i] = descent.x[i]; });
        const Scalar size = model.is_fit() && !model.is_likelihood()
                                ? library::sqrt(2 * magnitude(descent.value))
                                : magnitude(descent.value);
        record(arguments, counts, Rolled{int(n)}, offset, start, outcome, iterations, size);
    }
}

template <class Model>
RS_INLINE void sweep_minima(Model& model, const Arguments<typename Model::Scalar>& arguments) {
#if RS_GPU
    __shared__ u32 block_counts[LocalCounts::capacity];
    const LocalCounts counts{block_counts, LocalCounts::capacity, arguments.results.counters};
    for (u32 counter = threadIdx.x; counter < LocalCounts::capacity; counter += blockDim.x)
        block_counts[counter] = 0;
    __syncthreads();
    if constexpr (is_simulated<Model>) {
        using Team = typename Model::Team;
        for (u32 offset = 0;
             (offset = Team::agreed(Team::member() == 0 ? claim_chunk(arguments) : 0)) < arguments.count;)
            run_start(model, arguments, counts, offset, Team::member() == 0);
    } else {
        const bool shares_rows = arguments.data.shares_rows;
        for (;;) {
            const u32 first = __shfl_sync(whole_warp, warp_lane() == 0 ? claim_chunk(arguments) : 0, 0);
            if (first >= arguments.count) break;
            const u32 offset = shares_rows ? first : first + warp_lane();
            if (offset < arguments.count)
                run_start(model, arguments, counts, offset, !shares_rows || warp_lane() == 0);
        }
    }
    __syncthreads();
    counts.flush(threadIdx.x, blockDim.x);
#else
    u32 thread_counts[LocalCounts::capacity] = {};
    const LocalCounts counts{thread_counts, LocalCounts::capacity, arguments.results.counters};
    for (Chunk chunk; chunk.needs_more(arguments);) {
        chunk.assign(arguments, claim_chunk(arguments));
        for (; chunk.next < chunk.end; ++chunk.next) run_start(model, arguments, counts, chunk.next, true);
    }
    counts.flush(0, 1);
#endif
}

}  // namespace rootsweep::kernel
