#pragma once

// The gamma function and its relatives. Recurrences carry the argument to where Stirling's series holds.

#include "kernel/special.hpp"

#if !RS_GPU
// Plain lgamma writes to a global.
extern "C" double lgamma_r(
    double, int*) noexcept;  // NOLINT(readability-redundant-declaration): kernels have no headers
#endif

namespace rootsweep::kernel::special {

RS_INLINE bool is_pole_of_gamma(Complex z) {
    return z.im == 0 && z.re <= 0 && is_whole(z.re);
}

RS_NOINLINE double gamma(double /*n*/, double x) {
    return is_pole_of_gamma(x) ? not_a_number() : RS_LIBRARY(tgamma)(x);
}

RS_NOINLINE double lgamma(double /*n*/, double x) {
    if (is_pole_of_gamma(x)) return not_a_number();
#if RS_GPU
    return ::lgamma(x);
#else
    int sign = 0;
    return lgamma_r(x, &sign);
#endif
}

RS_NOINLINE Complex gamma(double /*n*/, Complex z) {
    if (is_pole_of_gamma(z)) return {not_a_number(), not_a_number()};
    Complex w = z.re < 0.5 ? 1 - z : z;
    Complex product = 1;
    RS_ROLLED
    for (; size_of(w) < 15; w = w + 1) product = product * w;
    const Complex inverse = 1 / w;
    const Complex series = inverse * polynomial(inverse * inverse, 1.0 / 12, -1.0 / 360, 1.0 / 1260,
                                                -1.0 / 1680, 1.0 / 1188, -691.0 / 360360, 1.0 / 156);
    const Complex stirling = (w - 0.5) * logarithm(w) - w + 0.9189385332046728 + series;
    if (z.re >= 0.5) return exponential(stirling) / product;
    // The reflection formula, with the sine's growth e^(pi |y|) moved into the exponent.
    const double height = pi * fabs(z.im);
    const double rest = -0.5 * expm1(-2 * height);
    const Complex turn = half_turns(z.re);
    return pi * (exponential(-stirling - height) *
                 (product / Complex(turn.im * (1 - rest), turn.re * (z.im < 0 ? -rest : rest))));
}

/// (-1)^(n + 1) n! times Hurwitz's zeta(n + 1, z), by the Euler-Maclaurin formula.
template <class Number>
RS_NOINLINE Number polygamma(double n, Number z) {
    if (is_pole_of_gamma(z) || real_of(z) < -1e5) return not_a_number() * z;
    const auto raised = [n](Number base) {
        Number power = 1;
        RS_ROLLED
        for (double k = 1; k <= n; ++k) power = k * (power * base);
        return power;
    };
    const auto asymptotic = [&](Number far) {
        const Number inverse = 1 / far;
        const Number first = raised(inverse);
        Number term = (n + 1) / 2 * (first * (inverse * inverse));
        Number series = 0;
        double k = 2;
        const auto next = [&](double bernoulli) {
            series = series + bernoulli * term;
            term = ((n + k) * (n + k + 1) / ((k + 1) * (k + 2))) * (term * (inverse * inverse));
            k += 2;
        };
        next(1.0 / 6), next(-1.0 / 30), next(1.0 / 42), next(-1.0 / 30), next(5.0 / 66), next(-691.0 / 2730),
            next(7.0 / 6), next(-3617.0 / 510);
        return series + 0.5 * (first * inverse) + (n == 0 ? -logarithm(far) : (1 / n) * first);
    };
    Number sum = 0;
    // The cotangent in the reflection formula has the period 1, so the terms far to the left add up at once.
    if (const double skipped = library::floor(-real_of(z) - 12 - n); skipped > 0) {
        sum = (is_whole(n / 2) ? 1.0 : -1.0) * (asymptotic(1 - z) - asymptotic(1 - (z + skipped)));
        z = z + skipped;
    }
    RS_ROLLED
    for (; real_of(z) < 12 + n; z = z + 1) {
        const Number inverse = 1 / z;
        sum = sum + raised(inverse) * inverse;
    }
    sum = sum + asymptotic(z);
    return is_whole(n / 2) ? -sum : sum;
}

/// The series DLMF 8.7.1 below the mode, and above it the continued fraction 8.9.2 by Lentz's method.
RS_NOINLINE double gammainc(double a, double x) {
    constexpr double most_terms = 1e5;
    if (!(a > 0 && x > 0)) return a > 0 && x == 0 ? 0 : not_a_number();
    const double front = exp(a * log(x) - x - lgamma(0, a));
    if (x < a + 1) {
        double term = 1 / a;
        double sum = term;
        RS_ROLLED
        for (double k = 1; k < most_terms; ++k) {
            term *= x / (a + k);
            sum += term;
            if (term < rounding / 20 * sum) return front * sum;
        }
        return not_a_number();
    }
    double forward = Limits<double>::largest;
    double backward = 1 / (x + 1 - a);
    double fraction = backward;
    RS_ROLLED
    for (double k = 1; k < most_terms; ++k) {
        const double below = x + 2 * k + 1 - a;
        backward = 1 / (below - k * (k - a) * backward);
        forward = below - k * (k - a) / forward;
        fraction *= forward * backward;
        if (fabs(forward * backward - 1) < 4.5 * rounding) return 1 - front * fraction;
    }
    return not_a_number();
}

}  // namespace rootsweep::kernel::special

// Host only:
#include "expr/special/row.hpp"

namespace rootsweep::special {

inline Ball polygamma_exact(const Ball& n, const Ball& z) {
    // Arb takes a step for each unit that z lies to the left.
    return n == 0 ? Ball::of(acb_digamma, z) : z >= -1e5 ? Ball::of(acb_polygamma, n, z) : Ball::unknown();
}

inline Ball lgamma_exact(const Ball& /*n*/, const Ball& z) {
    const Ball value = z.is_real() || z > 0 ? Ball::of(acb_lgamma, z) : Ball::unknown();
    return z.is_real() && value.is_finite() ? value.real_part() : value;
}

/// log |gamma| is convex between poles, and rises from 2 on.
inline Extent lgamma_range(const Query& query) {
    const auto sharp = [&](auto exact) {
        return [&, exact](const Ball& x) {
            return sharpened(query.bits, [&](slong bits) { return exact(0, x.with_bits(bits)); });
        };
    };
    if (query.x.is_bounded()) return query.convex(sharp(lgamma_exact), sharp(polygamma_exact));
    return {query.x.low >= 2 ? sharp(lgamma_exact)(query.x.low).low() : Ball(-1)};
}

inline Extent gamma_range(const Query& query) {
    if (query.x.is_point()) return query.rising();
    const Extent logarithm = lgamma_range(query);
    const Extent size = intersect({0}, {exp(logarithm.low).low(), exp(logarithm.high).high()});
    const Ball pole = Extent{query.x.low, query.x.low}.last_integer();
    return pole < 0 && acb_is_int(pole / 2) == 0 ? -size : size;
}

/// Between poles an even order rises, and an odd one is positive and convex.
inline Extent polygamma_range(const Query& query) {
    if (acb_is_int(query.n.low / 2) != 0) return query.rising();
    if (query.x.low >= 0) return query.falling({0});
    return intersect({0}, query.convex([&](const Ball& x) { return query.at(query.n.low, x); },
                                       [&](const Ball& x) { return query.at(query.n.low + 1, x); }));
}

/// By the series DLMF 8.7.1, whose terms are positive, or far beyond the mode by a bound on the rest. For a
/// large shape Arb's own choice is a quadrature that takes minutes.
inline Ball gammainc_exact(const Ball& a, const Ball& z) {
    constexpr double largest_shape = 1e9;
    constexpr double largest_shape_for_arb = 20;
    if (!(a > 0) || !(a < largest_shape)) return Ball::unknown();
    if (a < largest_shape_for_arb || z == 0) {
        return Ball::of([](acb_ptr r, acb_srcptr s, acb_srcptr x,
                           slong bits) { acb_hypgeom_gamma_lower(r, s, x, 1, bits); },
                        a, z);
    }
    const Ball front = Ball::of(acb_pow, z, a) * exp(-z) * Ball::of(acb_rgamma, a + 1);
    const auto bits = static_cast<double>(front.bits);
    if (a.is_real() && z > a) {
        const Ball upper = (front * a / (z.real_part() - a + 1)).size();
        if (upper < exp(Ball(-0.7 * bits))) return Ball(1, front.bits).widened(upper, !z.is_real());
    }
    const double size = z.size().to_double();
    if (!(size < 4 * (a.to_double() + bits))) return Ball::unknown();
    const double terms = std::max(0.0, size - a.to_double()) + std::sqrt(2 * size * bits) + bits;
    Ball sum(0, front.bits);
    acb_hypgeom_pfq_direct(sum, nullptr, 0, a + 1, 1, z, static_cast<slong>(terms), sum.bits);
    return front * sum;
}

/// The derivative by x is the density e^L, and Leibniz's rule differentiates that by a.
inline Formula gammainc_slope(const At& at) {
    Graph& graph = at.n.graph();
    const auto of_a = [&](std::string_view name, int order) {
        return Term(graph, add_call(graph, {position_of(name)}, graph.number(order), at.n.id()));
    };
    const Term x = at.x.re;
    const Term log_x = apply(Op::log, x);
    std::vector<Term> slopes{apply(Op::exp, (at.n - 1) * log_x - x - of_a("lgamma", 0))};
    for (int k = 1; k <= at.call.by_order; ++k) {
        Term sum = slopes[k - 1] * log_x;
        double binomial = 1;
        for (int j = 0; j < k; ++j) {
            sum = sum - binomial * slopes[j] * of_a("polygamma", k - 1 - j);
            binomial = binomial * (k - 1 - j) / (j + 1);
        }
        slopes.push_back(sum);
    }
    return slopes.back();
}

// It rises with x and falls with a. For a complex a = s + it, |gamma(s)/gamma(a)| <= exp(t^2 (1/s^2 + 1/s)/2)
// (DLMF 5.8.3), so within the reach below, it and its density are less than twice what they are at s.
inline Extent gammainc_range(const Query& query) {
    const Extent& a = query.n;
    const Extent& x = query.x;
    if (x.high == 0) return {0, 0};
    if (query.by_order > 0) {
        const Ball reach = std::min((a.low / 4).low(), Ball(0.5));
        const Ball s = a.ball().widened(reach);
        const Ball density = exp((s - 1) * log(x.ball()) - x.ball() - Ball::of(acb_lgamma, s));
        return query.order_derivative(2 * (1 + density.size()), reach);
    }
    const Ball least = query.at(a.high, x.low);
    return intersect({0, 1},
                     {least.low(), (a.is_point() && x.is_point() ? least : query.at(a.low, x.high)).high()});
}

inline void between_poles(Query& query) {
    query.avoid_poles(-HUGE_VAL);
}

inline Term at_integers(Term x) {
    return apply(Op::sin, x.pi() * x);
}

inline bool is_off_poles(const Ball& /*n*/, const Ball& z) {
    return z > 0 || acb_contains_int(z) == 0;
}

// clang-format off
inline const Row gamma_rows[] = {
    {.name = "gamma", .help = "gamma(x): gamma function", .real = code::gamma, .complex = code::gamma,
     .slope = [](const At& at) { return at.f * at.other("polygamma", at.n); },
     .exact = [](const Ball&, const Ball& z) { return Ball::of(acb_gamma, z); },
     .domain = between_poles, .range = gamma_range, .gap = at_integers, .is_holomorphic = is_off_poles},
    {.name = "lgamma", .help = "lgamma(x): log(abs(gamma(x)))", .real = code::lgamma,
     .slope = [](const At& at) { return at.other("polygamma", at.n); }, .exact = lgamma_exact,
     .domain = between_poles, .range = lgamma_range, .gap = at_integers},
    {.name = "polygamma", .help = "polygamma(n, x): derivative n of digamma", .order = Order::whole_first,
     .highest_order = 20, .real = code::polygamma, .complex = code::polygamma,
     .slope = [](const At& at) { return at.shifted(1); }, .exact = polygamma_exact,
     .domain = between_poles, .range = polygamma_range, .gap = at_integers, .is_holomorphic = is_off_poles},
    {.name = "gammainc", .help = "gammainc(n, x): regularised lower incomplete gamma function", .order = Order::positive,
     .real = code::gammainc, .slope = gammainc_slope,
     .exact = gammainc_exact,
     .domain = [](Query& query) { query.keep_above(query.n, 0, false), query.keep_above(0, true); },
     .range = gammainc_range, .gap = itself, .on_edge = 0},
};
// clang-format on

}  // namespace rootsweep::special
// End of host only.
