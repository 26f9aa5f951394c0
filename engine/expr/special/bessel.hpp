#pragma once

// Bessel functions of any real order. All come from K in the right half plane: its series near 0 and its
// backward recurrence elsewhere, for an order within 1/2 of 0 (Temme, J. Comput. Phys. 19, 1975), then the
// upward recurrence. I follows from the Wronskian, and J, Y and H by turning the argument (DLMF 10.27).

#include "kernel/special.hpp"

#if !RS_GPU
// NOLINTBEGIN(readability-redundant-declaration): kernels have no headers
extern "C" double j0(double) noexcept;
extern "C" double j1(double) noexcept;
extern "C" double y0(double) noexcept;
extern "C" double y1(double) noexcept;
// NOLINTEND(readability-redundant-declaration)
#endif

namespace rootsweep::kernel::special {

/// The recurrences take a step for each unit of the order.
inline constexpr double highest_bessel_order = 1e4;

template <class Number>
struct Neighbours {
    Number here;
    Number next;
};

/// e^z K at the orders mu and mu + 1, for |mu| <= 1/2 and |z| <= 2.
template <class Number>
RS_INLINE Neighbours<Number> k_by_series(double mu, Number z) {
    // The even part of 1/gamma(1 + mu), and its odd part over mu.
    const double even =
        polynomial(mu * mu, 1.0, -0.6558780715202539, 0.16653861138229148, -0.009621971527876973,
                   -0.0011651675918590652, 0.0001280502823881162, -1.2504934821426706e-06,
                   -2.056338416977607e-07, 5.002007644469223e-09, 1.0434267116911005e-10);
    const double odd =
        polynomial(mu * mu, 0.5772156649015329, -0.04200263503409524, -0.04219773455554433,
                   0.0072189432466631, -0.00021524167411495098, -2.013485478078824e-05, 1.133027231981696e-06,
                   6.116095104481416e-09, -1.18127457048702e-09, 7.782263439905071e-12);
    const Number depth = -logarithm(0.5 * z);
    const Number sigma = mu * depth;
    const Number up = exponential(sigma);
    const Number down = 1 / up;
    const Number sinh_ratio =
        size_of(sigma) < 0.1 ? polynomial(sigma * sigma, 1.0, 1.0 / 6, 1.0 / 120, 1.0 / 5040, 1.0 / 362880)
                             : (up - down) / (2 * sigma);
    const double plus = 1 / (even + mu * odd);
    const double minus = 1 / (even - mu * odd);
    Number f = (plus * minus) * (even * (sinh_ratio * depth) - (0.5 * odd) * (up + down));
    Number p = (0.5 * plus) * up;
    Number q = (0.5 * minus) * down;
    Number weight = 1;
    Neighbours<Number> sums{f, p};
    RS_ROLLED
    for (double k = 1; size_of(weight) > rounding / 200; ++k) {
        const double inverse = 1 / (k * (k * k - mu * mu));
        f = (k * inverse) * (k * f + p + q);
        p = (k * (k + mu) * inverse) * p;
        q = (k * (k - mu) * inverse) * q;
        weight = (0.25 / k) * (weight * (z * z));
        sums = {sums.here + weight * f, sums.next + weight * (p - k * f)};
    }
    return {exponential(z) * sums.here, exponential(z) * (2 * sums.next / z)};
}

/// The same for |z| > 2. The recurrence's ratios are kept as fractions, which saves dividing by a Number.
template <class Number>
RS_INLINE Neighbours<Number> k_by_recurrence(double mu, Number z) {
    Number above = 0;
    Number below = 1;
    Number sum = 1;
    const double reach = 0.7 * size_of(z) + real_of(z);
    RS_ROLLED
    for (double k = reach > 1e16 ? 0 : floor(rounding < 1e-10 ? 9 + 340 / reach : 4 + 80 / reach); k > 0;
         --k) {
        const double inverse = 1 / (k * (k + 1));
        const double a = ((k - 0.5) * (k - 0.5) - mu * mu) * inverse;
        const Number next = (2 * k * inverse) * ((z + k) * below) - above;
        above = a * below;
        below = next;
        sum = below + a * sum;
    }
    const Number value = root(pi / 2 / z) * (below / sum);
    return {value, value * ((z + (mu + 0.5) - above / below) / z)};
}

/// e^z K at the orders n and n + 1, for n >= 0 and Re z >= 0.
template <class Number>
RS_NOINLINE Neighbours<Number> scaled_k(double n, Number z) {
    if (n > highest_bessel_order || size_of(z) == 0) return {not_a_number(), not_a_number()};
    const double steps = floor(n + 0.5);
    const double mu = n - steps;
    Neighbours<Number> k = size_of(z) <= 2 ? k_by_series(mu, z) : k_by_recurrence(mu, z);
    const Number twice_inverse = 2 / z;
    RS_ROLLED
    for (double step = 1; step <= steps; ++step)
        k = {k.next, k.here + (mu + step) * (twice_inverse * k.next)};
    return k;
}

/// e^-z I, for Re z >= 0 and z != 0.
template <class Number>
RS_NOINLINE Number scaled_i(double n, Number z) {
    const double order = fabs(n);
    const double size = size_of(z);
    const double sideways = size - real_of(z);
    if (order > highest_bessel_order || sideways > 1e5) return not_a_number();
    if (real_of(z) > 25 + order * order / 2) {  // DLMF 10.40.1
        Number term = 1;
        Number sum = 1;
        RS_ROLLED
        for (double k = 1; size_of(term) > rounding / 20; ++k) {
            term = (((k - 0.5) * (k - 0.5) - n * n) / (2 * k)) * (term / z);
            sum = sum + term;
        }
        return sum / root(2 * pi * z);
    }
    const Number twice_inverse = 2 / z;
    Number ratio = 0;
    RS_ROLLED
    for (double k = floor(10 + 7 * sqrt(size) + sideways); k > 0; --k)
        ratio = 1 / ((order + k) * twice_inverse + ratio);
    const Neighbours<Number> k = scaled_k(order, z);
    const Number value = is_finite(size_of(k.next)) ? 1 / (z * (k.next + ratio * k.here)) : Number(0);
    if (n >= 0 || is_whole(n)) return value;
    return value + (2 / pi * half_turns(order).im) * (exponential(-2 * z) * k.here);
}

/// J and I at 0.
RS_INLINE double at_origin(double n) {
    return n == 0 ? 1 : n > 0 || is_whole(n) ? 0 : not_a_number();
}

RS_INLINE double parity(double n) {
    return is_whole(n / 2) ? 1 : -1;
}

// In the left half plane, DLMF 10.34 continues I and K.
RS_NOINLINE Complex besseli(double n, Complex z) {
    if (size_of(z) == 0) return at_origin(n) * Complex(1, 0);
    const Complex right = z.re < 0 ? -z : z;
    const Complex value = exponential(right) * scaled_i(n, right);
    return z.re < 0 ? half_turns(z.im < 0 ? -n : n) * value : value;
}

RS_NOINLINE Complex besselk(double n, Complex z) {
    const Complex right = z.re < 0 ? -z : z;
    const Complex value = exponential(-right) * scaled_k(fabs(n), right).here;
    const double side = z.im < 0 ? -1 : 1;
    return z.re < 0 ? half_turns(-side * n) * value - (side * pi) * times_i(besseli(n, right)) : value;
}

RS_INLINE Complex besselj(double n, Complex z) {
    const double side = z.im < 0 ? -1 : 1;
    return half_turns(side * n / 2) * besseli(n, -side * times_i(z));
}

/// The Hankel function that decays on z's side of the real axis: the first above it, the second below.
RS_INLINE Complex decaying_hankel(double n, Complex z) {
    const double side = z.im < 0 ? -1 : 1;
    return (2 / pi) * (half_turns(-side * (n + 1) / 2) * besselk(n, -side * times_i(z)));
}

RS_INLINE Complex bessely(double n, Complex z) {
    return (z.im < 0 ? -1 : 1) * times_i(besselj(n, z) - decaying_hankel(n, z));
}

RS_INLINE Complex hankel1(double n, Complex z) {
    return z.im < 0 ? 2 * besselj(n, z) - decaying_hankel(n, z) : decaying_hankel(n, z);
}

RS_INLINE Complex hankel2(double n, Complex z) {
    return z.im < 0 ? decaying_hankel(n, z) : 2 * besselj(n, z) - decaying_hankel(n, z);
}

/// J + iY for x > 0. Below the turning point Y swamps J, which is then found by itself.
RS_NOINLINE Complex cylinder(double n, double x) {
    const double order = fabs(n);
    if (order > highest_bessel_order) return {not_a_number(), not_a_number()};
    Complex value = decaying_hankel(order, x);
    if (!is_finite(value.im)) value.im = -Limits<double>::largest * 2;
    if (x < order + 2) value.re = besselj(order, Complex(x)).re;
    return n < 0 ? half_turns(order) * value : value;
}

/// Whole orders are quicker from the library's orders 0 and 1. CUDA's own jn takes seconds to compile.
RS_INLINE double by_upward_steps(double n, double x, double zeroth, double first) {
    const double twice_inverse = 2 / x;
    RS_ROLLED
    for (double k = 1; k < n && is_finite(first); ++k) {
        const double next = k * twice_inverse * first - zeroth;
        zeroth = first;
        first = next;
    }
    return n == 0 ? zeroth : first;
}

/// Stepping up is stable as far as the order x. The ratios from there on come from above.
RS_NOINLINE double whole_j(double n, double x) {
    const double stable = n <= 1 ? n : smaller(n, floor(x));
    double value = by_upward_steps(stable, x, stable == 1 ? 0 : j0(x), stable == 0 ? 0 : j1(x));
    double ratio = 0;
    RS_ROLLED
    for (double k = stable < n ? floor(n + 10 + sqrt(20 * x)) : 0; k > stable; --k) {
        ratio = x / (2 * k - x * ratio);
        if (k <= n) value *= ratio;
    }
    return value;
}

RS_NOINLINE double whole_y(double n, double x) {
    return by_upward_steps(n, x, n == 1 ? 0 : y0(x), n == 0 ? 0 : y1(x));
}

RS_INLINE double besselj(double n, double x) {
    if (is_whole(n) && fabs(n) <= highest_bessel_order)
        return ((n < 0) != (x < 0) ? parity(n) : 1) * whole_j(fabs(n), fabs(x));
    return x > 0 ? cylinder(n, x).re : x == 0 ? at_origin(n) : not_a_number();
}

RS_INLINE double bessely(double n, double x) {
    if (!(x > 0)) return not_a_number();
    if (is_whole(n) && fabs(n) <= highest_bessel_order) return (n < 0 ? parity(n) : 1) * whole_y(fabs(n), x);
    return cylinder(n, x).im;
}

/// e^-|x| I
RS_INLINE double damped_i(double n, double x) {
    if (x == 0) return at_origin(n);
    return x > 0 || is_whole(n) ? (x < 0 ? parity(n) : 1) * scaled_i(n, fabs(x)) : not_a_number();
}

RS_INLINE double besseli(double n, double x) {
    const double half = exp(fabs(x) / 2);
    return half * damped_i(n, x) * half;
}

RS_INLINE double besseli_scaled(double n, double x) {
    return exp(-1 / (hypot(1.0, x) + fabs(x))) * damped_i(n, x);
}

RS_INLINE double besselk_scaled(double n, double x) {
    return x > 0 ? scaled_k(fabs(n), x).here : not_a_number();
}

RS_INLINE double besselk(double n, double x) {
    return exp(-x) * besselk_scaled(n, x);
}

}  // namespace rootsweep::kernel::special

// Host only:
#include "expr/special/bessel_ranges.hpp"

namespace rootsweep::special {

inline constexpr int highest_order = static_cast<int>(code::highest_bessel_order);

inline Formula difference_of_neighbours(const At& at) {
    return at.n.is_zero() ? -at.shifted(1) : 0.5 * (at.shifted(-1) - at.shifted(1));
}

inline Formula mean_of_neighbours(const At& at) {
    return at.n.is_zero() ? at.shifted(1) : 0.5 * (at.shifted(-1) + at.shifted(1));
}

inline Ball damping(const Ball& z) {
    return exp(-sqrt(1 + z * z));
}

// clang-format off
inline const Row bessel_rows[] = {
    {.name = "besselj", .help = "besselj(n, x): Bessel function J", .order = Order::real,
     .highest_order = highest_order, .real = code::besselj, .complex = code::besselj, .slope = difference_of_neighbours, .exact = bessel::j,
     .domain = bessel::through_origin, .range = bessel::range_of_j, .gap = itself, .on_edge = 0,
     .is_holomorphic = bessel::is_entire_or_off_cut, .over = bessel::over<1, 1>},
    {.name = "bessely", .help = "bessely(n, x): Bessel function Y", .order = Order::real,
     .highest_order = highest_order, .real = code::bessely, .complex = code::bessely, .slope = difference_of_neighbours, .exact = bessel::y,
     .domain = bessel::positive, .range = bessel::range_of_y, .gap = itself,
     .is_holomorphic = bessel::is_off_cut, .over = bessel::over<1, 1>},
    {.name = "besseli", .help = "besseli(n, x): modified Bessel function I", .order = Order::real,
     .highest_order = highest_order, .real = code::besseli, .complex = code::besseli, .slope = mean_of_neighbours, .exact = bessel::i,
     .domain = bessel::through_origin, .range = bessel::range_of_i, .gap = itself, .on_edge = 0,
     .is_holomorphic = bessel::is_entire_or_off_cut, .over = bessel::over<-1, -1>},
    {.name = "besselk", .help = "besselk(n, x): modified Bessel function K", .order = Order::real,
     .highest_order = highest_order, .real = code::besselk, .complex = code::besselk, .slope = [](const At& at) { return -mean_of_neighbours(at); },
     .exact = bessel::k, .domain = bessel::positive, .range = bessel::range_of_k, .gap = itself,
     .is_holomorphic = bessel::is_off_cut, .over = bessel::k_over},
    {.name = "hankel1", .help = "hankel1(n, x): J + iY", .order = Order::real,
     .highest_order = highest_order, .complex = code::hankel1, .slope = difference_of_neighbours,
     .exact = [](const Ball& n, const Ball& z) { return bessel::j(n, z) + times_i(bessel::y(n, z)); },
     .is_holomorphic = bessel::is_off_cut, .over = bessel::over<1, 1>},
    {.name = "hankel2", .help = "hankel2(n, x): J - iY", .order = Order::real,
     .highest_order = highest_order, .complex = code::hankel2, .slope = difference_of_neighbours,
     .exact = [](const Ball& n, const Ball& z) { return bessel::j(n, z) - times_i(bessel::y(n, z)); },
     .is_holomorphic = bessel::is_off_cut, .over = bessel::over<1, 1>},
    {.name = "besseli_scaled", .help = "besseli_scaled(n, x): I times exp(-hypot(1, x))", .order = Order::real,
     .highest_order = highest_order, .real = code::besseli_scaled,
     .slope = [](const At& at) { return mean_of_neighbours(at) - at.x / apply(Op::hypot, at.number(1), at.x.re) * at.f; },
     .exact = [](const Ball& n, const Ball& z) { return 1 + z * z > 0 ? bessel::i(n, z) * damping(z) : Ball::unknown(); },
     .domain = bessel::through_origin,
     .range = [](const Query& query) {
         const Extent size = absolute(query.x);
         return bessel::unscaled(query, bessel::i, bessel::range_of_i) *
                intersect({0, 1}, {damping(size.high).low(), damping(size.low).high()});
     },
     .gap = itself, .on_edge = 0},
    {.name = "besselk_scaled", .help = "besselk_scaled(n, x): K times exp(x)", .order = Order::real,
     .highest_order = highest_order, .real = code::besselk_scaled, .slope = [](const At& at) { return at.f - mean_of_neighbours(at); },
     .exact = [](const Ball& n, const Ball& z) { return bessel::k(n, z) * exp(z); }, .domain = bessel::positive,
     .range = [](const Query& query) {
         if (query.by_order == 0) return bessel::range_of_k(query);  // It falls as K does.
         return bessel::unscaled(query, bessel::k, bessel::range_of_k) * Extent{exp(query.x.low).low(), exp(query.x.high).high()};
     },
     .gap = itself},
};
// clang-format on

}  // namespace rootsweep::special
// End of host only.
