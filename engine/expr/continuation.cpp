#include "expr/continuation.hpp"

#include "expr/special/special.hpp"

namespace rootsweep::special {
namespace {

/// For atan and asinh, whose cuts are on the imaginary axis beyond +-i.
Ball off_imaginary_cuts(void (*function)(acb_ptr, acb_srcptr, slong), const Ball& z) {
    return z > 0 || z < 0 || z.imaginary_part().size() < 1 ? Ball::of(function, z) : Ball::unknown();
}

Ball cube_root(const Ball& z) {
    return z > 0 ? exp(log(z) / 3) : z < 0 ? -cube_root(-z) : Ball::unknown();
}

Ball angle(const Ball& y, const Ball& x) {
    if (x > 0) return off_imaginary_cuts(acb_atan, y / x);
    if (!(y > 0 || y < 0)) return Ball::unknown();
    return Ball::pi(std::max(x.bits, y.bits)) / (y > 0 ? 2 : -2) - off_imaginary_cuts(acb_atan, x / y);
}

/// By the sign of `gap`. An exact tie can only be between constants.
Ball by_sign(const Ball& gap, const Ball& negative, const Ball& zero, const Ball& positive) {
    return gap < 0 ? negative : gap > 0 ? positive : gap == 0 ? zero : Ball::unknown();
}

/// The other cuts and the poles of these lie on the real axis outside their domains, or give no finite ball.
Ball function_of(Op op, const Ball& z) {
    const kernel::Stretch& domain = operation(op).traits->domain;
    if ((domain.has_low && !(z > domain.low)) || (domain.has_high && !(z < domain.high)))
        return Ball::unknown();
#define RS_ROW(name, help, source, traits, slope, complex, bend, argument, ball) \
    if (op == Op::name) return ball;
    RS_FUNCTIONS(RS_ROW)
#undef RS_ROW
    return Ball::unknown();
}

}  // namespace

Ball continued(const Node& node, const Ball& a, const Ball& b, const Ball& c) {
    const Op op = node.op;
    if (!a.is_finite()) return a;
    if (op == Op::select) return by_sign(a, b, c, b);
    if (!b.is_finite() || !c.is_finite()) return Ball::unknown();
    if (op == Op::add) return a + b;
    if (op == Op::subtract) return a - b;
    if (op == Op::multiply) return a * b;
    if (op == Op::divide) return a / b;
    if (op == Op::negate) return -a;
    if (op == Op::integer_power) return Ball::of(acb_pow, a, Ball(node.immediate));
    if (op == Op::pow) return a > 0 || acb_is_int(b) != 0 ? Ball::of(acb_pow, a, b) : Ball::unknown();
    if (op == Op::hypot) return function_of(Op::sqrt, a * a + b * b);
    if (op == Op::atan2) return angle(a, b);
    if (op == Op::abs) return by_sign(a, -a, a, a);
    if (op == Op::sign) return by_sign(a, -1, 0, 1);
    if (op == Op::floor)
        return acb_contains_int(a.real_part()) != 0 ? Ball::unknown() : Extent::of(a).last_integer();
    if (op == Op::min) return by_sign(a - b, a, a, b);
    if (op == Op::max) return by_sign(a - b, b, a, a);
    if (op == Op::less) return by_sign(a - b, 1, 0, 0);
    if (op == Op::less_equal) return by_sign(a - b, 1, 1, 0);
    if (op == Op::equal) return by_sign(a - b, 0, 1, 0);
    if (op == Op::where_defined) return a;
    if (op == Op::special) return continued(node.immediate, a, b, c);
    return operation(op).traits ? function_of(op, a) : Ball::unknown();
}

}  // namespace rootsweep::special
