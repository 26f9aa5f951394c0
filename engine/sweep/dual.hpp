#pragma once

#include <array>
#include <cmath>
#include <compare>

#include "kernel/scalar.hpp"

namespace rootsweep {

/// A number with its exact derivatives in some directions. It is the host's counterpart of kernel::Bundle,
/// and compares by its value too.
template <int Directions>
struct Dual {
    static constexpr int directions = Directions;
    static constexpr int team_size = 1;

    std::array<double, Directions> slopes{};
    double value = 0;

    Dual() = default;
    Dual(double constant) : value(constant) {}

    static int member() { return 0; }
    static void meet() {}
    template <class Value>
    static Value agreed(Value own) {
        return own;
    }
    static double total(double own) { return own; }

    static Dual unknown(double value, int direction, double /*nudge*/) {
        Dual result(value);
        for (int k = 0; k < Directions; ++k) result.slopes[k] = k == direction ? 1 : 0;
        return result;
    }
    void write(double& place, double* others, int count, const double* /*inverse_nudges*/) const {
        place = value;
        for (int k = 0; k < count; ++k) others[k] = slopes[k];
    }

    /// Adds the share of an argument by which the value has this slope.
    RS_INLINE void chain(double slope, const Dual& argument) {
        *this = made(value, [&](int k) RS_LAMBDA { return slopes[k] + slope * argument.slopes[k]; });
    }

    friend RS_INLINE Dual operator+(const Dual& a, const Dual& b) {
        return made(a.value + b.value, [&](int k) RS_LAMBDA { return a.slopes[k] + b.slopes[k]; });
    }
    friend RS_INLINE Dual operator-(const Dual& a, const Dual& b) {
        return made(a.value - b.value, [&](int k) RS_LAMBDA { return a.slopes[k] - b.slopes[k]; });
    }
    friend RS_INLINE Dual operator*(const Dual& a, const Dual& b) {
        return made(a.value * b.value,
                    [&](int k) RS_LAMBDA { return b.value * a.slopes[k] + a.value * b.slopes[k]; });
    }
    friend RS_INLINE Dual operator*(double a, const Dual& b) {
        return made(a * b.value, [&](int k) RS_LAMBDA { return a * b.slopes[k]; });
    }
    friend RS_INLINE Dual operator/(const Dual& a, const Dual& b) {
        const double quotient = a.value / b.value;
        const double inverse = 1 / b.value;
        return made(quotient,
                    [&](int k) RS_LAMBDA { return (a.slopes[k] - quotient * b.slopes[k]) * inverse; });
    }
    friend bool operator==(const Dual& a, const Dual& b) { return a.value == b.value; }
    friend std::partial_ordering operator<=>(const Dual& a, const Dual& b) { return a.value <=> b.value; }

    friend double leading(const Dual& a) { return a.value; }
    friend Dual magnitude(const Dual& a) { return std::copysign(1.0, a.value) * a; }
    friend Dual select(bool holds, const Dual& yes, const Dual& no) { return holds ? yes : no; }

private:
    /// Unrolled, a whole formula stays in SIMD registers. As loops, its operations take several times as
    /// long.
    template <class Slope>
    static RS_INLINE Dual made(double value, const Slope& slope) {
        Dual result(value);
        RS_UNROLL
        for (int k = 0; k < Directions; ++k) result.slopes[k] = slope(k);
        return result;
    }
};

template <int Directions>
struct kernel::LaneTraits<Dual<Directions>> {
    using Scalar = double;
    using Mask = bool;
    static constexpr int count = 1;
};

}  // namespace rootsweep
