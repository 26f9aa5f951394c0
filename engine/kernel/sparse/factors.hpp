#pragma once

// Sparse LU factors with pivots chosen beforehand (kernel/sparse/layout.hpp), in any lane type. Vectors are
// in the order of the elimination.

#include "kernel/run_tape.hpp"
#include "kernel/sparse/layout.hpp"

namespace rootsweep::kernel {

/// Sets the target of each update to `result(update)`.
template <class Real, class Result>
RS_INLINE void for_each_update(const Rounds& rounds, Real* values, const Result& result) {
#if RS_GPU
    // Most rounds are narrow, and each waits for the one before. So one warp runs them, which needs no
    // barrier of the block, and it fetches each group of updates while it runs the last.
    wait_for_group();
    if (threadIdx.x < Rounds::width) {
        const u64* const own = reinterpret_cast<const u64*>(rounds.updates) + threadIdx.x;
        u64 next[Rounds::group];
        each(Fixed<Rounds::group>{}, [&](int k) { next[k] = own[k * Rounds::width]; });
        RS_ROLLED
        for (int first = 0; first < rounds.count;) {
            first += Rounds::group * Rounds::width;
            u64 words[Rounds::group];
            each(Fixed<Rounds::group>{}, [&](int k) {
                words[k] = next[k];
                next[k] = own[first + k * Rounds::width];
            });
            each(Fixed<Rounds::group>{}, [&](int k) {
                const auto part = [&](int which) {
                    return static_cast<unsigned short>(words[k] >> 16 * which);
                };
                // An idle thread computes too, so that no branch keeps the addresses waiting for the last
                // round.
                const bool is_idle = part(0) == Update::idle;
                const Update update{is_idle ? part(1) : part(0), part(1), part(2), part(3)};
                const Real value = result(update);
                if (!is_idle) values[update.target] = value;
                __syncwarp();
            });
        }
    }
    wait_for_group();
#else
    for (int k = 0; k < rounds.count; ++k) values[rounds.updates[k].target] = result(rounds.updates[k]);
#endif
}

/// The length that counts as large for an unknown, as the host's `scales_at` has it.
template <class Real>
RS_INLINE Real scale_of(const SparseStep& step, const Real& x) {
    const Real size = magnitude(x);
    return larger(smaller(larger(size, Real(step.least_scale)), Real(step.greatest_scale)),
                  Real(1e-6) * size);
}

template <class Real>
class FixedFactors {
public:
    using Mask = MaskOf<Real>;

    /// No usable entry of D or E is larger, and no pivot. That limits what underflow can do.
    static constexpr double largest_entry = 0x1p250;

    RS_INLINE FixedFactors(const SparsePlan& plan, Real* slots) : plan_(plan), slots_(slots) {}

    /// Factors the matrix that has `entry(k)` as the Jacobian's k-th. False where the pivots do not suit it,
    /// with the unknowns in their scales at `x`. It spoils two vectors at `spare`.
    template <class Entry>
    RS_INLINE Mask factor(const Entry& entry, const Real* x, Real* spare) const {
        each(GroupCount{plan_.slot_count}, [&](int slot) RS_LAMBDA {
            const int source = plan_.pattern[slot].entry;
            slots_[slot] = source < 0 ? Real(0) : entry(source);
        });
        Real* const scales = spare;
        Real* const row_sizes = spare + plan_.unknowns;
        each(rows(), [&](int i) RS_LAMBDA { scales[i] = scale_of(plan_.steps[i], x[i]); });
        each(rows(), [&](int i) RS_LAMBDA {
            Real size = magnitude(slots_[i]) * scales[i];
            for_row(plan_.steps[i].first_slot, plan_.steps[i].end_slot,
                    [&](const Real& value, int j) RS_LAMBDA { size = larger(size, value * scales[j]); });
            row_sizes[i] = size;
        });
        for_each_update(plan_.factor, slots_, [&](Update update) RS_LAMBDA {
            const Real& pivot = slots_[update.pivot % Update::inverts];
            const Real value = slots_[update.target] - slots_[update.left] * pivot * slots_[update.right];
            return update.pivot < Update::inverts ? value : reciprocal(value);
        });
        return all(rows(), [&](int i) RS_LAMBDA { return is_safe(i, row_sizes); });
    }

    RS_INLINE void solve(Real* vector) const {
        substitute(vector, [&](Update update) RS_LAMBDA {
            return vector[update.target] - slots_[update.left] * slots_[update.pivot] * vector[update.right];
        });
        each(rows(), [&](int i) RS_LAMBDA { vector[i] = vector[i] * slots_[i]; });
    }

    /// Applies <U>^-1 <L>^-1, which bounds |(L U)^-1|. <T> has |T| on its diagonal and -|T| off it.
    RS_INLINE void solve_comparison(Real* vector) const {
        substitute(vector, [&](Update update) RS_LAMBDA {
            return vector[update.target] +
                   magnitude(slots_[update.left] * slots_[update.pivot]) * vector[update.right];
        });
        each(rows(), [&](int i) RS_LAMBDA { vector[i] = vector[i] * magnitude(slots_[i]); });
    }

    /// Row i of |U| times a vector.
    RS_INLINE Real upper_product(int i, const Real* vector) const {
        Real total = vector[i] / magnitude(slots_[i]);
        for_row(plan_.steps[i].upper_slot, plan_.steps[i].end_slot,
                [&](const Real& value, int j) RS_LAMBDA { total = total + value * vector[j]; });
        return total;
    }

    /// Row i of |L| times a vector.
    RS_INLINE Real lower_product(int i, const Real* vector) const {
        Real total = vector[i];
        for_row(plan_.steps[i].first_slot, plan_.steps[i].upper_slot,
                [&](const Real& value, int j)
                    RS_LAMBDA { total = total + value * magnitude(slots_[j]) * vector[j]; });
        return total;
    }

private:
    /// Between rows of equal size. Newton's method corrects the digits that such a multiplier loses.
    static constexpr double largest_multiplier = 0x1p20;

    RS_INLINE GroupCount rows() const { return GroupCount{plan_.unknowns}; }

    /// Calls `visit(magnitude, column)`.
    template <class Visit>
    RS_INLINE void for_row(int first, int end, const Visit& visit) const {
        each(first, end,
             [&](int slot) RS_LAMBDA { visit(magnitude(slots_[slot]), plan_.pattern[slot].column); });
    }

    template <class Result>
    RS_INLINE void substitute(Real* vector, const Result& result) const {
        for_each_update(plan_.forward, vector, result);
        for_each_update(plan_.backward, vector, result);
    }

    RS_INLINE Mask is_safe(int i, const Real* row_sizes) const {
        const SparseStep step = plan_.steps[i];
        const Real inverse = magnitude(slots_[i]);
        Real total = inverse;
        for_row(step.first_slot, step.end_slot,
                [&](const Real& value, int) RS_LAMBDA { total = total + value; });
        Real multiple = Real(0);
        for_row(step.first_slot, step.upper_slot, [&](const Real& value, int j) RS_LAMBDA {
            multiple = larger(multiple, value * magnitude(slots_[j]) * row_sizes[j]);
        });
        return total <= Real(largest_entry) && inverse >= Real(1 / largest_entry) &&
               multiple <= Real(largest_multiplier) * row_sizes[i];
    }

    const SparsePlan& plan_;
    Real* slots_;
};

}  // namespace rootsweep::kernel
