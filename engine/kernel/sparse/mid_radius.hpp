#pragma once

// Intervals as a middle and a radius (Rump 1999), in any lane type. They suit the narrow boxes of a
// certificate: sums and products take no branch, and so run in SIMD. Any other operation goes lane by lane to
// the proof's intervals. A value that may be undefined, or may jump, has a part that is not finite.
//
// As there, nothing touches the rounding mode, and a fused multiply-add only removes a rounding.

#include "kernel/interval/functions.hpp"
#include "kernel/run_tape.hpp"

namespace rootsweep::kernel {

template <class Real>
struct alignas(2 * sizeof(double)) alignas(Real) MidRad {
    /// The error of one operation, against its result.
    static constexpr double roundoff = 0x1p-53;
    /// More than any result can lose to underflow, and so large that radii are seldom subnormal, which is
    /// slow.
    static constexpr double underflow = 0x1p-900;

    Real middle;
    Real radius;

    MidRad() = default;
    RS_INLINE MidRad(double exact) : middle(exact), radius(0) {}
    RS_INLINE MidRad(const Real& own_middle, const Real& own_radius)
        : middle(own_middle), radius(own_radius) {}

    /// Covers up to a dozen roundings in a radius.
    static RS_INLINE Real widened(const Real& sum) { return sum * Real(1 + 0x1p-49); }

    RS_INLINE MaskOf<Real> is_bounded() const { return is_finite(magnitude(middle) + radius); }

    friend RS_INLINE MidRad operator+(const MidRad& a, const MidRad& b) {
        const Real sum = a.middle + b.middle;
        return {sum, widened(a.radius + b.radius + Real(roundoff) * magnitude(sum)) + Real(underflow)};
    }

    friend RS_INLINE MidRad operator*(const MidRad& a, const MidRad& b) {
        const Real product = a.middle * b.middle;
        const Real spread = magnitude(a.middle) * b.radius + a.radius * (magnitude(b.middle) + b.radius);
        return {product, widened(spread + Real(roundoff) * magnitude(product)) + Real(underflow)};
    }

    friend RS_INLINE MidRad operator/(const MidRad& a, const MidRad& b) {
        const Real quotient = a.middle / b.middle;
        const Real size = magnitude(quotient) + Real(underflow);
        const Real least = magnitude(b.middle) - b.radius;
        const Real spread = (a.radius + size * b.radius + Real(underflow)) / least;
        return {quotient,
                only_if(least > Real(0), widened(spread + Real(roundoff) * size) + Real(underflow))};
    }
};

template <class Real>
struct LaneTraits<MidRad<Real>> {
    using Scalar = double;
};

template <class Real>
RS_INLINE interval::Interval interval_in_lane(const MidRad<Real>& a, int lane) {
    const double middle = LaneTraits<Real>::get(a.middle, lane);
    const double radius = LaneTraits<Real>::get(a.radius, lane);
    if (radius == 0) return interval::point(middle);
    return {interval::below(middle - radius), interval::above(middle + radius)};
}

template <class Real>
RS_INLINE MidRad<Real> enclose_by_lanes(Opcode opcode, const MidRad<Real>& a, const MidRad<Real>& b) {
    // Both lists have the operations in the order of their table.
    const auto code = interval::Code(int(opcode) + int(interval::Code::sum) + 1);
    const Real sizes = magnitude(a.middle) + a.radius + magnitude(b.middle) + b.radius;
    MidRad<Real> result(not_a_number());
    for (int lane = 0; lane < LaneTraits<Real>::count; ++lane) {
        if (!is_finite(LaneTraits<Real>::get(sizes, lane))) continue;
        const auto [range, grade] =
            interval::enclose(code, interval_in_lane(a, lane), interval_in_lane(b, lane), 0);
        if (grade != interval::Grade::continuous || is_empty(range) || !is_bounded(range)) continue;
        const double middle = interval::middle(range);
        LaneTraits<Real>::set(result.middle, lane, middle);
        LaneTraits<Real>::set(result.radius, lane, interval::reach(range, middle));
    }
    return result;
}

/// For `run_routine`, on a tape with no integer powers.
template <class Real>
RS_INLINE MidRad<Real> function_value(Opcode opcode, const MidRad<Real>& a, const MidRad<Real>& b,
                                      const MidRad<Real>& c) {
    using Number = MidRad<Real>;
    if (opcode == Opcode::divide) return a / b;
    if (opcode == Opcode::sin || opcode == Opcode::cos) {
        // Their slopes are at most 1.
        const Real value = opcode == Opcode::sin ? math::sin(a.middle) : math::cos(a.middle);
        return {value, Number::widened(a.radius + Real(libm().relative) * magnitude(value)) +
                           Real(Number::underflow)};
    }
    if (opcode != Opcode::select) return enclose_by_lanes(opcode, a, b);
    const MaskOf<Real> holds = magnitude(a.middle) > a.radius && a.is_bounded();
    const MaskOf<Real> fails = a.middle == Real(0) && a.radius == Real(0);
    return {only_if(holds || fails, select(holds, b.middle, c.middle)), select(holds, b.radius, c.radius)};
}

}  // namespace rootsweep::kernel
