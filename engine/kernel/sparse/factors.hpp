#pragma once

// Sparse LU factors with pivots chosen beforehand (kernel/sparse/layout.hpp), in any lane type. Vectors are
// in the order of the elimination.

#include "kernel/run_tape.hpp"
#include "kernel/sparse/layout.hpp"

namespace rootsweep::kernel {

template <class Body>
RS_INLINE void for_each_update(const Rounds& rounds, const Body& body) {
#if RS_GPU
    // Most rounds are narrow, so their time is that of their loads. Each fetches the update for the next.
    const int thread = int(threadIdx.x);
    int begin = 0;
    int end = rounds.ends[0];
    Update update = rounds.updates[thread];
    wait_for_group();
    RS_ROLLED
    for (int round = 0; round < rounds.count; ++round) {
        const int next_end = rounds.ends[round + 1];
        const Update next = rounds.updates[end + thread];
        if (begin + thread < end) body(update);
        wait_for_group();
        begin = end;
        end = next_end;
        update = next;
    }
#else
    const Update* const end = rounds.updates + rounds.ends[rounds.count];
    for (const Update* update = rounds.updates; update < end; ++update) body(*update);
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
    /// with the unknowns in their scales at `x`. It spoils `spare`.
    template <class Entry>
    RS_INLINE Mask factor(const Entry& entry, const Real* x, Real* spare) const {
        each(GroupCount{plan_.slot_count}, [&](int slot) RS_LAMBDA {
            const int source = plan_.pattern[slot].entry;
            slots_[slot] = source < 0 ? Real(0) : entry(source);
        });
        Real* const row_sizes = spare;
        each(rows(), [&](int i) RS_LAMBDA {
            const SparseStep step = plan_.steps[i];
            Real size = magnitude(slots_[i]) * scale_of(step, x[i]);
            for_row(step.first_slot, step.end_slot, [&](const Real& value, int j) RS_LAMBDA {
                size = larger(size, value * scale_of(plan_.steps[j], x[j]));
            });
            row_sizes[i] = size;
        });
        for_each_update(plan_.factor, [&](Update update) RS_LAMBDA {
            const Real& pivot = slots_[update.pivot % Update::inverts];
            const Real value = slots_[update.target] - slots_[update.left] * pivot * slots_[update.right];
            if (update.pivot < Update::inverts)
                slots_[update.target] = value;
            else
                slots_[update.target] = reciprocal(value);
        });
        return all(rows(), [&](int i) RS_LAMBDA { return is_safe(i, row_sizes); });
    }

    RS_INLINE void solve(Real* vector) const {
        substitute([&](Update update) RS_LAMBDA {
            vector[update.target] =
                vector[update.target] - slots_[update.left] * slots_[update.pivot] * vector[update.right];
        });
        each(rows(), [&](int i) RS_LAMBDA { vector[i] = vector[i] * slots_[i]; });
    }

    /// Applies <U>^-1 <L>^-1, which bounds |(L U)^-1|. <T> has |T| on its diagonal and -|T| off it.
    RS_INLINE void solve_comparison(Real* vector) const {
        substitute([&](Update update) RS_LAMBDA {
            vector[update.target] =
                vector[update.target] +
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

    template <class Body>
    RS_INLINE void substitute(const Body& body) const {
        for_each_update(plan_.forward, body);
        for_each_update(plan_.backward, body);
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
