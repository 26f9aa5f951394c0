#include "expr/special/bessel_ranges.hpp"

#include "expr/special/bessel.hpp"

namespace rootsweep::special::bessel {
namespace {

enum class Kind { j, y, i };

/// The radius of the discs of complex orders in Cauchy's estimate.
constexpr double order_reach = 0.5;
/// Over more than this many units of its own scale of length, the tangent of a solution says nothing.
constexpr double longest_tangent = 4;
constexpr double beside_pole = 0x1p-10;

template <class Function>
Ball by_arb(Function function, const Ball& n, const Ball& z) {
    return n.size() <= code::highest_bessel_order + 2 ? Ball::of(function, n, z) : Ball::unknown();
}

bool is_whole(const Extent& n) {
    return n.is_point() && n.last_integer() == n.low;
}

/// Beyond the highest order the function has values, but nothing is known of them.
void limit_order(Query& query) {
    if (absolute(query.n).high <= code::highest_bessel_order) return;
    query.defined = false;
    query.is_split = true;
}

/// The orders whose values bound a function and its derivative by x on the discs around n.
Extent orders_around(const Extent& n) {
    return {(n.low - order_reach).low(), (n.high + (order_reach + 1)).high()};
}

/// Bounds |J| and |I| from their series, for real parts of the order above -1.
Ball series_bound(const Extent& orders, const Extent& x) {
    if (!(orders.low > -1)) return HUGE_VAL;
    const Ball n = Ball::complex(orders.ball(), Ball().widened(order_reach));
    const auto power_at = [](const Ball& base, const Ball& order) {
        return Ball::of(acb_pow, base / 2, order).size();
    };
    const Ball power =
        std::max({power_at(x.high, orders.low), power_at(x.high, orders.high), power_at(x.low, orders.low)});
    return (power * Ball::of(acb_rgamma, n + 1) * exp(x.high * x.high / (4 * (orders.low + 1)))).size();
}

// The integrals of DLMF 10.9.6, 10.9.7 and 10.32.4 are at most e^(pi/2) (1 + S), with e^x for 1 in the case
// of I, where S is the integral of exp(v t - x sinh t) over t > 0 and v the largest |Re n|. Its exponent is
// concave, and falls with a slope of at least 1 beyond the t at which x cosh t = max(v, x) + 1.
Ball order_bound(Kind kind, const Extent& n, const Extent& x) {
    if (!(x.low > 0)) return HUGE_VAL;
    const Extent orders = orders_around(n);
    const Ball v = absolute(orders).high;
    const Ball peak =
        v > x.low ? v * Ball::of(acb_acosh, (v / x.low).high()) - sqrt(((v - x.low) * (v + x.low)).low())
                  : Ball();
    const Ball tail = (Ball::of(acb_acosh, ((std::max(v, x.low) + 1) / x.low).high()) + 1) * exp(peak);
    Ball bound = (5 * ((kind == Kind::i ? exp(x.high) : 1) + tail)).size();
    if (kind != Kind::y) bound = std::min(bound, series_bound(orders, x));
    return bound * (1 + v / x.low);
}

/// At one order, for x >= 0.
Extent at_one_order(Kind kind, const Query& query) {
    const Ball& n = query.n.low;
    const Extent& x = query.x;
    if (x.is_point()) return query.rising();
    const Extent known = kind == Kind::j && n >= 0 ? Extent{-1, 1} : Extent{};
    // The first turning point of J lies beyond sqrt(n (n + 2)), or beyond 3 for n = 0, and that of Y beyond n
    // + 1.
    if (kind == Kind::i && n >= 0) return query.rising({0});
    if (kind == Kind::j && n > 0 && x.high * x.high <= n * (n + 2)) return query.rising({0, 1});
    if (kind == Kind::j && n == 0 && x.high <= 3) return query.falling(known);
    if (kind == Kind::y && n >= 0 && x.high <= n + 1) return query.rising();
    const int sign = kind == Kind::i ? -1 : 1;
    return intersect(known, Extent::of(over_ball(query.row, n, x.ball().with_bits(query.bits), sign, sign)));
}

/// For an order that is no single number.
Extent across_orders(Kind kind, const Query& query) {
    const Ball near_origin =
        kind == Kind::y || query.n.low < 0 ? Ball(HUGE_VAL) : series_bound(query.n, query.x);
    Query middle = query;
    middle.n = {query.n.middle(), query.n.middle()};
    const Extent range = at_one_order(kind, middle);
    const Ball error = order_bound(kind, query.n, query.x) * query.n.radius() / order_reach;
    return intersect({-near_origin, near_origin}, {(range.low - error).low(), (range.high + error).high()});
}

Extent for_positive_x(Kind kind, const Query& query) {
    if (kind != Kind::y && query.n.low > 0 && query.x.high == 0) return {0, 0};
    if (query.by_order > 0) return query.order_derivative(order_bound(kind, query.n, query.x), order_reach);
    if (query.n.is_point()) return at_one_order(kind, query);
    if (!query.n.is_bounded()) return {};
    // The bound across orders fails at the pole of Y, which rises from there up to 1 at least.
    if (kind == Kind::y && query.n.low >= 0 && query.x.low < beside_pole && query.x.high <= 1) {
        Query further = query;
        further.x.low = beside_pole;
        further.x.high = std::max(query.x.high, further.x.low);
        const Extent range = across_orders(kind, query);
        return {range.low, std::min(range.high, across_orders(kind, further).high)};
    }
    return across_orders(kind, query);
}

/// K of a whole order, by the series DLMF 10.31.2 and its derivative, and the upward recurrence. Arb takes
/// the limit of other orders in power series, which is ten times slower.
Ball whole_k(int order, const Ball& argument, double size) {
    const slong bits = argument.bits + static_cast<slong>(3 * size) + 8;
    const Ball z = argument.with_bits(bits);
    const Ball quarter_square = z * z / 4;
    Ball weight(0, bits);  // The harmonic number, less log(z/2) and Euler's constant.
    arb_const_euler(weight.re(), bits);
    weight = -weight - log(z / 2);
    Ball term(1, bits);
    Ball sum = weight;
    Ball slope(-1, bits);  // Of the sum, times z.
    Ball part(0, bits);
    const auto last_place = static_cast<slong>(1.5 * size) - bits;
    ulong k = 0;
    const auto is_negligible = [&](arb_srcptr x) {
        return arf_cmpabs_2exp_si(arb_midref(x), last_place) < 0;
    };
    while (static_cast<double>(k) < size + 2 || !is_negligible(term.re()) || !is_negligible(term.im())) {
        ++k;
        acb_mul(term, term, quarter_square, bits);
        acb_div_ui(term, term, k * k, bits);
        acb_one(part);
        acb_div_ui(part, part, k, bits);
        acb_add(weight, weight, part, bits);
        acb_mul(part, term, weight, bits);
        acb_add(sum, sum, part, bits);
        acb_addmul_ui(slope, part, 2 * k, bits);
        acb_sub(slope, slope, term, bits);
    }
    // From here on each term is less than a quarter of the one before, and the weights grow by less than 1/k.
    const Ball rest = 4 * static_cast<double>(k + 1) * term.size() * (weight.size() + 2);
    const bool is_complex = !z.is_real() || !weight.is_real();
    Ball here = sum.widened(rest, is_complex);
    Ball next = -slope.widened(rest, is_complex) / z;
    for (int step = 1; step <= order; ++step) here = std::exchange(next, here + 2 * step * next / z);
    return here.with_bits(argument.bits);
}

/// Brings negative arguments and negative whole orders to positive ones.
Extent range_of(Kind kind, Query query) {
    const bool whole = is_whole(query.n) && query.by_order == 0;
    const bool is_odd = whole && !is_whole(Extent::of(query.n.low / 2));
    if (whole && query.n.low < 0) {
        query.n = -query.n;
        return is_odd && kind != Kind::i ? -range_of(kind, query) : range_of(kind, query);
    }
    if (query.x.low >= 0) return for_positive_x(kind, query);
    if (!whole) return {};
    const Extent x = query.x;
    query.x = {std::max(Ball(), -x.high), -x.low};
    const Extent left = is_odd ? -for_positive_x(kind, query) : for_positive_x(kind, query);
    query.x = {0, x.high};
    return x.high > 0 ? hull(left, for_positive_x(kind, query)) : left;
}

}  // namespace

// clang-format off
Ball j(const Ball& n, const Ball& z) { return by_arb(acb_hypgeom_bessel_j, n, z); }
Ball y(const Ball& n, const Ball& z) { return by_arb(acb_hypgeom_bessel_y, n, z); }
Ball i(const Ball& n, const Ball& z) { return by_arb(acb_hypgeom_bessel_i, n, z); }
Extent range_of_j(const Query& query) { return range_of(Kind::j, query); }
Extent range_of_y(const Query& query) { return range_of(Kind::y, query); }
Extent range_of_i(const Query& query) { return range_of(Kind::i, query); }
// clang-format on

/// Where its series cancels, Arb turns to quadrature, which is ten times slower than the series with more
/// bits.
Ball k(const Ball& n, const Ball& z) {
    constexpr double longest_series = 64;
    const double size = z.size().to_double();
    // From here on Arb takes the asymptotic series.
    const bool is_far =
        !(size <= std::max(longest_series, static_cast<double>(std::max(n.bits, z.bits)) / 2 + 1));
    if (is_far || (acb_is_int(n) == 0 && acb_contains_int(n) != 0)) return by_arb(acb_hypgeom_bessel_k, n, z);
    // The series magnifies the argument's rounding by e^2z. So it is summed at the middle, and the slope is
    // bounded by K(v, x) <= sqrt(2 pi/x) exp(v^2/2x - x) for v = |n| + 1, which follows from DLMF 10.32.9.
    if (const Ball v = n.size() + 1; acb_is_exact(z) == 0 && n.is_real() && z > v * v) {
        const Ball x = z.low();
        const Ball error = ((z - z.middle()).size() * sqrt(7 / x) * exp(v * v / (2 * x) - x)).size();
        return k(n, z.middle()).widened(error, !z.is_real());
    }
    if (acb_is_int(n) != 0 && n.size() <= longest_series)
        return whole_k(static_cast<int>(std::abs(n.to_double())), z.with_bits(std::max(n.bits, z.bits)),
                       size);
    const auto by_series = [size](acb_ptr result, acb_srcptr order, acb_srcptr x, slong bits) {
        acb_hypgeom_bessel_k_0f1(result, order, x, 0, bits + static_cast<slong>(size));
    };
    return by_arb(by_series, n, z);
}

void through_origin(Query& query) {
    const Ball whole = query.n.last_integer();
    if (query.is_point && whole >= query.n.low && query.x.low <= 0) query.n = {whole, whole};
    if (query.by_order > 0 || whole < query.n.low) {
        query.keep_above(0, query.n.low > 0);
    } else if (!query.n.is_point() && query.x.low <= 0) {
        query.defined = false;
    }
    limit_order(query);
}

void positive(Query& query) {
    query.keep_above(0, false);
    limit_order(query);
}

bool is_off_cut(const Ball& /*n*/, const Ball& z) {
    return is_off_axis(z);
}

bool is_entire_or_off_cut(const Ball& n, const Ball& z) {
    return acb_is_int(n) != 0 || is_off_axis(z);
}

/// K falls with x and rises with |n|, and for a complex order it is no larger than for its real part.
Extent range_of_k(const Query& query) {
    const Extent& x = query.x;
    if (query.by_order > 0) {
        const Ball v = absolute(orders_around(query.n)).high;
        return query.order_derivative(query.at(v, x.low) * (1 + v / x.low), order_reach);
    }
    const Extent n = absolute(query.n);
    const Ball least = query.at(n.low, x.high);
    return intersect({0},
                     {least.low(), (n.is_point() && x.is_point() ? least : query.at(n.high, x.low)).high()});
}

/// Right of the imaginary axis |K(z)| <= K(Re z), which serves where the tangent does not.
Ball k_over(const Row& row, const Ball& n, const Ball& z) {
    if (!(z > 0)) return over_ball(row, n, z, -1, 1);
    const Ball radius = (z - z.middle()).size();
    if (radius * (1 + (1 + n.size()) / z.low()) < 0.25) return over_ball(row, n, z, -1, 1);
    return Ball().widened(at_middle(row, n, z.low().with_bits(MAG_BITS)), !z.is_real());
}

Extent unscaled(const Query& query, Exact exact, Extent (*range)(const Query&)) {
    const Row row{.exact = exact};
    return range({{}, row, query.n, query.x, query.by_order, query.bits, false});
}

Ball over_ball(const Row& row, const Ball& n, const Ball& z, int sign, int step) {
    const Ball p = 1 / z;
    const Ball q = sign - n * n * p * p;
    // Near 0 the equation is singular, but there Arb's series loses little.
    if (!((p.size() + sqrt(q.size())) * (z - z.middle()).size() <= longest_tangent))
        return z.size() <= 2 + n.size() ? row.exact(n, z) : Ball::unknown();
    const Ball value = at_middle(row, n, z);
    const Ball slope = n * value / z.middle() - step * at_middle(row, n.with_bits(n.bits + 64) + 1, z);
    return solution_over(z, value, slope, p, q);
}

}  // namespace rootsweep::special::bessel
