#pragma once

// The complex linear algebra of a path's step, in memory and on any lane type.
//
// In this folder no complex local is `const`. GCC would keep it in memory, and copy it there in halves, which
// stalls each load and makes a step three times as long.

#include "kernel/lu.hpp"
#include "kernel/paths/layout.hpp"

namespace rootsweep::kernel {

/// A part of a workspace. A GPU interleaves those of its threads, so that a warp reads one stretch.
template <class Real>
struct Strided {
    ComplexOf<Real>* first;
    u32 stride;

    RS_INLINE ComplexOf<Real>& operator[](int i) const { return RS_GPU ? first[u32(i) * stride] : first[i]; }
    RS_INLINE Strided from(int i) const { return {&(*this)[i], stride}; }

    /// Splits off the first `count` numbers.
    RS_INLINE Strided take(int count) {
        const Strided part = *this;
        *this = from(count);
        return part;
    }
};

template <class Real>
RS_INLINE ComplexOf<Real> in_all_lanes(const ComplexNumber& number) {
    return {Real(number.re), Real(number.im)};
}

/// H(x, t) near a point. Row i has x_j dH_i/dx_j for each j, then H_i, then dH_i/dt. So the solutions are
/// relative to x, and a polynomial's row is made of its terms alone.
template <class Real>
struct NewtonSystem {
    using Complex = ComplexOf<Real>;
    using Mask = MaskOf<Real>;

    int n;
    Strided<Real> entries;
    Strided<Real> row_weights;

    RS_INLINE NewtonSystem(int unknowns, Strided<Real>& memory)
        : n(unknowns), entries(memory.take(n * (n + 2))), row_weights(memory.take(n)) {}

    RS_INLINE Strided<Real> row(int i) const { return entries.from(i * (n + 2)); }

    /// Replaces the first `sides` right-hand sides by the solutions. They are not finite if it is singular.
    RS_INLINE void solve(int sides) const {
        const int width = n + sides;
        weigh_rows();
        RS_ROLLED
        for (int k = 0; k < n; ++k) {
            choose_pivot(k, width);
            const Strided<Real> pivot = row(k);
            Complex inverse = reciprocal(pivot[k]);
            for (int j = k + 1; j < width; ++j) pivot[j] = pivot[j] * inverse;
            int i = k + 1;
            for (; i + 1 < n; i += 2) subtract_from_two(pivot, row(i), row(i + 1), k, width);
            if (i < n) subtract_from_one(pivot, row(i), k, k + 1, width);
        }
        RS_ROLLED
        for (int k = n - 1; k > 0; --k) {
            for (int i = 0; i < k; ++i) subtract_from_one(row(k), row(i), k, n, width);
        }
    }

private:
    /// An exchange is dear when each lane wants another, so a pivot may be this much smaller than the best.
    static constexpr double pivot_threshold = 32;

    /// Far out, the rows differ in size by many decades.
    RS_INLINE void weigh_rows() const {
        RS_ROLLED
        for (int i = 0; i < n; ++i) {
            const Strided<Real> entry = row(i);
            Real size = Real(0);
            for (int j = 0; j < n; ++j) size = size + magnitude(entry[j]);
            row_weights[i].re = reciprocal(size);
        }
    }

    RS_INLINE void choose_pivot(int k, int width) const {
        Real best = Real(pivot_threshold) * magnitude(row(k)[k]) * row_weights[k].re;
        Real chosen = Real(k);
        for (int i = k + 1; i < n; ++i) {
            const Real size = magnitude(row(i)[k]) * row_weights[i].re;
            chosen = select(size > best, Real(i), chosen);
            best = larger(size, best);
        }
        RS_ROLLED
        for (int lane = 0; lane < LaneTraits<Real>::count; ++lane) {
            const int i = int(LaneTraits<Real>::get(chosen, lane));
            if (i == k) continue;
            const Mask lanes = chosen == Real(i);
            chosen = select(lanes, Real(k), chosen);
            for (int j = k; j < width; ++j) {
                Complex upper = row(k)[j];
                Complex lower = row(i)[j];
                row(k)[j] = select(lanes, lower, upper);
                row(i)[j] = select(lanes, upper, lower);
            }
            exchange<Real>(lanes, row_weights[k].re, row_weights[i].re);
        }
    }

    static RS_INLINE void subtract_from_one(Strided<Real> pivot, Strided<Real> row, int k, int from, int to) {
        Complex multiplier = row[k];
        for (int j = from; j < to; ++j) row[j] = less_product(row[j], multiplier, pivot[j]);
    }

    /// Loads the pivot's row once for both.
    static RS_INLINE void subtract_from_two(Strided<Real> pivot, Strided<Real> upper, Strided<Real> lower,
                                            int k, int width) {
        Complex first = upper[k];
        Complex second = lower[k];
        for (int j = k + 1; j < width; ++j) {
            Complex entry = pivot[j];
            upper[j] = less_product(upper[j], first, entry);
            lower[j] = less_product(lower[j], second, entry);
        }
    }
};

/// The rules' blend at a time, and its derivative.
template <class Real>
struct Blend {
    ComplexOf<Real> value;
    ComplexOf<Real> rate;

    RS_INLINE Blend(const PathRules& rules, const Real& t) {
        ComplexOf<Real> a = in_all_lanes<Real>(rules.linear);
        ComplexOf<Real> b = in_all_lanes<Real>(rules.quadratic);
        ComplexOf<Real> c = in_all_lanes<Real>(rules.cubic);
        const Real damping = reciprocal(Real(1) + Real(rules.saturation) * t);
        value = (t * damping) * (a + t * (b + t * c));
        rate = damping * (a + t * (Real(2) * b + (Real(3) * t) * c) - Real(rules.saturation) * value);
    }
};

}  // namespace rootsweep::kernel
