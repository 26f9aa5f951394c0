#include "expr/special/row.hpp"

#include <deque>

namespace rootsweep::special {
namespace {

/// The last few values are kept: neighbouring orders, the two parts of a complex value, and boxes that share
/// an end all ask for the same ones.
Ball at_point(const Row& row, const Ball& n, const Ball& z, slong bits) {
    struct Entry {
        decltype(Row::exact) function;
        Ball n, z, value;
    };
    constexpr std::size_t most_entries = 32;
    thread_local std::deque<Entry> entries;
    for (const Entry& entry : entries) {
        if (entry.function == row.exact && entry.value.bits == bits && entry.z == z && entry.n == n)
            return entry.value;
    }
    // Series lose up to three bits to cancellation for each unit of the argument, until asymptotic ones take
    // over.
    const auto loss = static_cast<slong>(3 * std::min(z.size().to_double(), 64.0));
    Ball value = sharpened(bits, [&](slong working) {
        return row.exact(n.with_bits(working + loss), z.with_bits(working + loss));
    });
    if (Interruptible::current().due()) return value;  // It may be less sharp than a later caller needs.
    if (entries.size() == most_entries) entries.pop_back();
    entries.push_front({row.exact, n, z, value});
    return value;
}

}  // namespace

Formula operator/(const Formula& a, const Formula& b) {
    if (b.im.is_zero()) return {a.re / b.re, a.im / b.re};
    return a * Formula(b.re, -b.im) / Formula(b.re.power(2) + b.im.power(2));
}

Formula exp(const Formula& a) {
    const Formula size = apply(Op::exp, a.re);
    return a.im.is_zero() ? size : size * Formula(apply(Op::cos, a.im), apply(Op::sin, a.im));
}

Formula At::other(std::string_view name, Term order) const {
    Graph& graph = n.graph();
    const auto part = [&](bool is_imaginary) {
        const Call wanted{position_of(name), call.by_order, call.is_complex, is_imaginary};
        return Term(graph,
                    add_call(graph, wanted, order.id(), x.re.id(), call.is_complex ? x.im.id() : no_node));
    };
    const Term re = part(false);
    return call.is_complex ? Formula(re, part(true)) : Formula(re);
}

void Query::keep_above(Extent& part, const Ball& edge, bool closed) {
    if (part.low > edge) return;
    smooth = false;
    empty = empty || part.high < edge || (!closed && (is_point || part.high <= edge));
    is_on_edge = is_point;
    defined = defined && closed && (is_point || part.low >= edge);
    part.low = std::max(part.low, edge.low());
}

void Query::keep_below(const Ball& edge, bool closed) {
    x = -x;
    keep_above(-edge, closed);
    x = -x;
}

void Query::avoid_poles(double first) {
    const Extent part = intersect(x, {first, 0});
    const Ball pole = part.last_integer();
    if (part.high < part.low || pole < part.low) return;
    defined = false;
    empty = is_point || x.is_point();
    is_split = pole > x.low && (pole < x.high || (pole - 1 > x.low && pole > first));
}

Ball Query::at(const Ball& order, const Ball& point) const {
    if (!point.is_finite()) return Ball::unknown();
    return at_point(row, order, point, bits);
}

Extent Query::between(const Ball& least, const Ball& greatest, const Extent& known) const {
    const Ball first = at(n.low, least);
    return intersect(known, {first.low(), (x.is_point() ? first : at(n.low, greatest)).high()});
}

// A difference of degree k is a mean of the k-th derivative over the points that it spans. Cauchy's estimate
// |f^(k)| <= k! bound / reach^k then bounds how that derivative varies over those points and over the box.
Extent Query::order_derivative(const Ball& bound, const Ball& reach) const {
    if (!bound.is_finite() || !n.is_bounded() || !x.is_bounded()) return {};
    const Ball spread = (n.radius() + x.radius()).size();
    const slong wanted =
        spread == 0 ? bits : std::clamp<slong>(-arf_abs_bound_lt_2exp_si(arb_midref(spread.re())), 0, bits);
    Query fine = *this;
    fine.bits = (by_order + 1) * (wanted + 32) + bits;
    Ball step(1, fine.bits);
    acb_mul_2exp_si(step, step, -wanted - 16);
    Ball weight(1, fine.bits);
    Ball size = bound;
    for (int j = 1; j <= by_order; ++j) {
        weight = -weight / step;
        size = size * j / reach;
    }
    Ball difference;
    for (int j = 0; j <= by_order; ++j) {
        difference = difference + weight * fine.at(n.middle() + j * step, x.middle());
        weight = weight * (j - by_order) / (j + 1);
    }
    const Ball distance = (by_order + 1) * (n.radius() + by_order * step) / reach + x.radius();
    // The steps reach a little beyond n, so half of `reach` is all that is left around them.
    return Extent::of(difference.widened(size * distance * std::ldexp(2.0, by_order)).with_bits(bits));
}

// With |p| <= P and |q| <= w^2, the sum E = |y'| + w |y| grows no faster than at the rate P + w (Gronwall),
// and |y''| <= (P + w) E bounds the remainder of the tangent.
Ball solution_over(const Ball& z, const Ball& value, const Ball& slope, const Ball& p, const Ball& q) {
    const Ball offset = z - z.middle();
    const Ball radius = offset.size();
    const Ball w = sqrt(q.size());
    const Ball rate = p.size() + w;
    const Ball bend = rate * (slope.size() + w * value.size()) * exp(rate * radius);
    return (value + slope * offset).widened(bend * radius * radius / 2, !z.is_real() || !value.is_real());
}

Ball at_middle(const Row& row, const Ball& n, const Ball& z) {
    if (acb_is_exact(n) != 0) return at_point(row, n, z.middle(), z.bits);
    return row.exact(n.with_bits(z.bits + 64), z.middle().with_bits(z.bits + 64));
}

}  // namespace rootsweep::special
