#pragma once

// A homotopy of polynomials, as the tracker's model. They are data, so one kernel serves every system.

#include "kernel/paths/newton_system.hpp"

namespace rootsweep::kernel {

/// exp(-a) for a >= 0, with no call that a built-in kernel could not make in SIMD. It is exactly 1 at 0, and
/// never falls so low that products with it underflow.
template <class Real>
RS_INLINE Real decay(const Real& a) {
    const Real x = Real(-1.0 / 256) * smaller(a, Real(128));
    Real series = Real(1.0 / 40320);
    series = Real(1.0 / 720) + x * (Real(1.0 / 5040) + x * series);
    series = Real(1.0 / 24) + x * (Real(1.0 / 120) + x * series);
    Real less_one = x + x * x * (Real(0.5) + x * (Real(1.0 / 6) + x * series));
    // The first squarings are of e^x - 1, which keeps the digits of a small x.
    each(Fixed<4>{}, [&](int) RS_LAMBDA { less_one = less_one * (less_one + Real(2)); });
    return square(square(square(square(less_one + Real(1)))));
}

template <class Lane>
class PolynomialHomotopy {
public:
    using Real = Lane;
    using Complex = ComplexOf<Real>;

    RS_INLINE PolynomialHomotopy(const PathPlan& plan, Strided<Real>& memory)
        : plan_(plan),
          monomials_(memory.take(1 + plan.unknowns + plan.product_count)),
          coefficients_(memory.take(plan.term_count)),
          rates_(memory.take(plan.term_count)),
          heights_(memory.take(plan.term_count)) {}

    /// Gives the lane the heights of this path, and returns the time at which it starts.
    RS_INLINE double begin(int lane, u64 path) const {
        using Traits = LaneTraits<Real>;
        if (plan_.cells == nullptr) return 1;
        const double* cell = plan_.cells + path * u64(plan_.unknowns + 1);
        RS_ROLLED
        for (int row = 0, first = 0, factor = 0; row < plan_.unknowns; first = plan_.row_ends[row++]) {
            double lowest = Limits<double>::largest;
            for (int term = first; term < plan_.row_ends[row]; ++term) {
                double height = plan_.terms[term].lift;
                for (; factor < plan_.terms[term].factor_end; ++factor)
                    height += plan_.factors[factor].exponent * cell[1 + plan_.factors[factor].unknown];
                Traits::set(heights_[term].re, lane, height);
                lowest = smaller(height, lowest);
            }
            for (int term = first; term < plan_.row_ends[row]; ++term)
                Traits::set(heights_[term].re, lane, Traits::get(heights_[term].re, lane) - lowest);
        }
        return cell[0];
    }

    RS_INLINE void set_time(const Real& time) const {
        const Blend<Real> blend(plan_.rules, time);
        const bool has_heights = plan_.cells != nullptr;
        const PathTerm* terms = plan_.terms;
        for (int term = 0, count = plan_.term_count; term < count; ++term) {
            Complex change = in_all_lanes<Real>(terms[term].change);
            Complex value = in_all_lanes<Real>(terms[term].target) + blend.value * change;
            Complex rate = blend.rate * change;
            if (has_heights) {
                const Real height = heights_[term].re;
                const Real weight = decay(height * time);
                value = weight * value;
                rate = weight * rate - height * value;
            }
            coefficients_[term] = value;
            rates_[term] = rate;
        }
    }

    RS_INLINE void linearize(Strided<Real> x, const NewtonSystem<Real>& system, bool wants_rate) const {
        const int n = plan_.unknowns;
        const MonomialProduct* products = plan_.products;
        const PathTerm* terms = plan_.terms;
        const TermFactor* factors = plan_.factors;
        monomials_[0] = Complex(Real(1), Real(0));
        for (int j = 0; j < n; ++j) monomials_[1 + j] = x[j];
        for (int k = 0, count = plan_.product_count; k < count; ++k)
            monomials_[1 + n + k] = monomials_[products[k].left] * monomials_[products[k].right];
        RS_ROLLED
        for (int i = 0, term = 0, factor = 0; i < n; ++i) {
            const Strided<Real> row = system.row(i);
            for (int j = 0; j < n; ++j) row[j].re = row[j].im = Real(0);
            Complex value;
            Complex rate;
            RS_ROLLED
            for (const int row_end = plan_.row_ends[i]; term < row_end; ++term) {
                Complex monomial = monomials_[terms[term].monomial];
                Complex product = coefficients_[term] * monomial;
                value = value + product;
                if (wants_rate) rate = rate + rates_[term] * monomial;
                RS_ROLLED
                for (const int end = terms[term].factor_end; factor < end; ++factor) {
                    Complex& slope = row[factors[factor].unknown];
                    slope = slope + Real(factors[factor].exponent) * product;
                }
            }
            row[n] = value;
            row[n + 1] = rate;
        }
    }

private:
    const PathPlan& plan_;
    Strided<Real> monomials_;
    Strided<Real> coefficients_;
    Strided<Real> rates_;
    Strided<Real> heights_;
};

}  // namespace rootsweep::kernel
