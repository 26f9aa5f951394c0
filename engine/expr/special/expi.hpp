#pragma once

// The exponential integral Ei: its series (DLMF 6.6.1), to the left a continued fraction (6.9.1), and far to
// the right its asymptotic series (6.12.2).

#include "kernel/special.hpp"

namespace rootsweep::kernel::special {

RS_NOINLINE double expi(double /*n*/, double x) {
    if (x == 0) return not_a_number();
    if (x < -2) {
        double tail = 0;
        RS_ROLLED
        for (double k = floor(8 - 100 / x); k > 0; --k) tail = k * k / (2 * k + 1 - x - tail);
        return -exp(x) / (1 - x - tail);
    }
    const bool is_far = x > 45;
    double term = 1;
    double sum = 0;
    RS_ROLLED
    for (double k = 1; fabs(term) > rounding / 20 * (1 + fabs(sum)); ++k) {
        term *= is_far ? k / x : x / k;
        sum += is_far ? term : term / k;
    }
    return is_far ? exp(x / 2) * ((1 + sum) / x) * exp(x / 2) : 0.5772156649015329 + log(fabs(x)) + sum;
}

}  // namespace rootsweep::kernel::special

// Host only:
#include "expr/special/row.hpp"

namespace rootsweep::special {

// clang-format off
inline const Row expi_rows[] = {
    {.name = "expi", .help = "expi(x): exponential integral Ei", .real = code::expi,
     .slope = [](const At& at) { return exp(at.x) / at.x; },
     // Arb's Ei has its cut on the negative axis, where -E1(-z) has none.
     .exact = [](const Ball&, const Ball& z) { return z < 0 ? -Ball::of(acb_hypgeom_expint, Ball(1), -z) : Ball::of(acb_hypgeom_ei, z); },
     .domain = [](Query& query) { query.avoid_poles(0); },
     .range = [](const Query& query) { return query.x.low >= 0 ? query.rising() : query.falling({-HUGE_VAL, 0}); },
     .gap = itself},
};
// clang-format on

}  // namespace rootsweep::special
// End of host only.
