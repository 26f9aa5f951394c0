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

    double value = 0;
    std::array<double, Directions> slopes{};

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
    void chain(double slope, const Dual& argument) {
        for (int k = 0; k < Directions; ++k) slopes[k] += slope * argument.slopes[k];
    }
    static Dual chained(double value, double by_a, const Dual& a, double by_b, const Dual& b) {
        Dual result(value);
        for (int k = 0; k < Directions; ++k) result.slopes[k] = by_a * a.slopes[k] + by_b * b.slopes[k];
        return result;
    }

    friend Dual operator+(const Dual& a, const Dual& b) { return chained(a.value + b.value, 1, a, 1, b); }
    friend Dual operator-(const Dual& a, const Dual& b) { return chained(a.value - b.value, 1, a, -1, b); }
    friend Dual operator*(const Dual& a, const Dual& b) {
        return chained(a.value * b.value, b.value, a, a.value, b);
    }
    friend Dual operator*(double a, Dual b) {
        b.value *= a;
        for (double& slope : b.slopes) slope *= a;
        return b;
    }
    friend Dual operator/(const Dual& a, const Dual& b) {
        const double quotient = a.value / b.value;
        return chained(quotient, 1 / b.value, a, -quotient / b.value, b);
    }
    friend bool operator==(const Dual& a, const Dual& b) { return a.value == b.value; }
    friend std::partial_ordering operator<=>(const Dual& a, const Dual& b) { return a.value <=> b.value; }

    friend double leading(const Dual& a) { return a.value; }
    friend Dual magnitude(const Dual& a) { return std::copysign(1.0, a.value) * a; }
    friend Dual select(bool holds, const Dual& yes, const Dual& no) { return holds ? yes : no; }
};

template <int Directions>
struct kernel::LaneTraits<Dual<Directions>> {
    using Scalar = double;
    using Mask = bool;
    static constexpr int count = 1;
};

}  // namespace rootsweep
