#pragma once

// Airy functions and their derivatives, from Bessel functions of orders 1/3 and 2/3 (DLMF 9.6).

#include "expr/special/bessel.hpp"

namespace rootsweep::kernel::special {

RS_NOINLINE double airy(bool is_bi, bool is_slope, double x) {
    constexpr double root_3 = 1.7320508075688772;
    const double size = fabs(x);
    if (size < 1e-9) {
        const double slope = 0.2588194037928068 * (is_bi ? root_3 : -1);
        return is_slope ? slope : 0.3550280538878172 * (is_bi ? root_3 : 1) + slope * x;
    }
    const double n = is_slope ? 2.0 / 3 : 1.0 / 3;
    const double zeta = 2.0 / 3 * size * sqrt(size);
    const double factor = is_slope ? size : sqrt(size);
    const double sign = is_slope ? -1 : 1;
    if (x > 0) {
        const double k = besselk(n, zeta) / pi;
        return factor * (is_bi ? 2 / root_3 * besseli(n, zeta) + k : sign / root_3 * k);
    }
    const Complex h = cylinder(n, zeta);
    return factor / 2 * (is_bi ? -sign / root_3 * h.re - h.im : h.re - sign / root_3 * h.im);
}

RS_INLINE double airyai(double derivative, double x) {
    return airy(false, derivative != 0, x);
}

RS_INLINE double airybi(double derivative, double x) {
    return airy(true, derivative != 0, x);
}

}  // namespace rootsweep::kernel::special

// Host only:
namespace rootsweep::special {

template <bool IsBi>
Ball airy_exact(const Ball& derivative, const Ball& z) {
    Ball result(0, z.bits);
    std::array<acb_ptr, 4> wanted{};
    wanted[(IsBi ? 2 : 0) + (derivative == 0 ? 0 : 1)] = result;
    acb_hypgeom_airy(wanted[0], wanted[1], wanted[2], wanted[3], z, z.bits);
    return result;
}

inline Formula airy_slope(const At& at) {
    return at.n.is_zero() ? at.shifted(1) : at.x * at.shifted(-1);
}

/// All four are monotonic for x >= 0. Elsewhere Arb's own bounds on the derivatives serve.
template <bool IsBi>
Extent airy_range(const Query& query) {
    const bool is_slope = query.n.low > 0;
    if (query.x.low >= 0 || query.x.is_point())
        return IsBi       ? query.rising(query.x.low >= 0 ? Extent{0} : Extent{})
               : is_slope ? query.rising()
                          : query.falling();
    return Extent::of(query.row.exact(query.n.low, query.x.ball().with_bits(query.bits + 20)));
}

// clang-format off
inline const Row airy_rows[] = {
    {.name = "airyai", .help = "airyai(x): Airy function Ai; airyai(x, 1) is its derivative", .order = Order::whole_last,
     .highest_order = 1, .real = code::airyai, .slope = airy_slope, .exact = airy_exact<false>, .range = airy_range<false>},
    {.name = "airybi", .help = "airybi(x): Airy function Bi; airybi(x, 1) is its derivative", .order = Order::whole_last,
     .highest_order = 1, .real = code::airybi, .slope = airy_slope, .exact = airy_exact<true>, .range = airy_range<true>},
};
// clang-format on

}  // namespace rootsweep::special
// End of host only.
