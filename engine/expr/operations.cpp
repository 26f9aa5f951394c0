#include "expr/operations.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace rootsweep {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

double checked_pow(double base, double exponent) {
    if (exponent == 2) return base * base;
    return base == 0 && exponent < 0 ? undefined : std::pow(base, exponent);
}

double checked_atan2(double y, double x) {
    return x == 0 && y == 0 ? undefined : std::atan2(y + 0.0, x);  // Adding zero turns -0 into 0.
}

Term flat(const Chain& at) {
    return at.f.number(0);
}

Term pow_derivative(const Chain& at) {
    const Term by_base = at.b * apply(Op::pow, at.a, at.b - 1) * at.da;
    return at.db.is_zero() ? by_base : by_base + at.f * apply(Op::log, at.a) * at.db;
}

Term erf_derivative(const Chain& at) {
    return 2 / apply(Op::sqrt, at.f.pi()) * apply(Op::exp, -at.a.power(2)) * at.da;
}

Term asin_derivative(const Chain& at) {
    return at.da / apply(Op::sqrt, (1 - at.a) * (1 + at.a));
}

#define VALUE(formula) []([[maybe_unused]] double a, [[maybe_unused]] double b) -> double { return formula; }
#define SLOPE(formula) [](const Chain& at) { return formula; }

// clang-format off
constexpr std::array<Operation, op_count> table{{
    {Op::literal, "literal", 0, false, nullptr, flat},
    {Op::unknown, "unknown", 0, false, nullptr, flat},
    {Op::parameter, "parameter", 0, false, nullptr, flat},
    {Op::pi, "pi", 0, false, nullptr, flat},
    {Op::add, "add", 2, false, VALUE(a + b), SLOPE(at.da + at.db)},
    {Op::subtract, "subtract", 2, false, VALUE(a - b), SLOPE(at.da - at.db)},
    {Op::multiply, "multiply", 2, false, VALUE(a * b), SLOPE(at.da * at.b + at.a * at.db)},
    {Op::divide, "divide", 2, false, VALUE(b == 0 ? undefined : a / b), SLOPE((at.da - at.f * at.db) / at.b)},
    {Op::negate, "negate", 1, false, VALUE(-a), SLOPE(-at.da)},
    {Op::integer_power, "integer_power", 1, false, checked_pow, SLOPE(at.immediate * at.a.power(at.immediate - 1) * at.da)},
    {Op::pow, "pow", 2, true, checked_pow, pow_derivative},
    {Op::exp, "exp", 1, true, VALUE(std::exp(a)), SLOPE(at.f * at.da)},
    {Op::log, "log", 1, true, VALUE(a > 0 ? std::log(a) : undefined), SLOPE(at.da / at.a)},
    {Op::log2, "log2", 1, true, VALUE(a > 0 ? std::log2(a) : undefined), SLOPE(at.da / (at.a * apply(Op::log, at.f.number(2))))},
    {Op::log10, "log10", 1, true, VALUE(a > 0 ? std::log10(a) : undefined), SLOPE(at.da / (at.a * apply(Op::log, at.f.number(10))))},
    {Op::expm1, "expm1", 1, true, VALUE(std::expm1(a)), SLOPE(apply(Op::exp, at.a) * at.da)},
    {Op::log1p, "log1p", 1, true, VALUE(a > -1 ? std::log1p(a) : undefined), SLOPE(at.da / (1 + at.a))},
    {Op::sqrt, "sqrt", 1, true, VALUE(std::sqrt(a)), SLOPE(at.da / (2 * at.f))},
    {Op::cbrt, "cbrt", 1, true, VALUE(std::cbrt(a)), SLOPE(at.da / (3 * at.f.power(2)))},
    {Op::hypot, "hypot", 2, true, VALUE(std::hypot(a, b)), SLOPE(at.a * at.da / at.f + at.b * at.db / at.f)},
    {Op::abs, "abs", 1, true, VALUE(std::abs(a)), SLOPE(apply(Op::sign, at.a) * at.da)},
    {Op::sign, "sign", 1, true, VALUE((a > 0) - (a < 0)), flat},
    {Op::min, "min", 2, true, VALUE(std::min(a, b)), SLOPE(select(apply(Op::less_equal, at.a, at.b), at.da, at.db))},
    {Op::max, "max", 2, true, VALUE(std::max(a, b)), SLOPE(select(apply(Op::less_equal, at.b, at.a), at.da, at.db))},
    {Op::sin, "sin", 1, true, VALUE(std::sin(a)), SLOPE(apply(Op::cos, at.a) * at.da)},
    {Op::cos, "cos", 1, true, VALUE(std::cos(a)), SLOPE(-(apply(Op::sin, at.a) * at.da))},
    {Op::tan, "tan", 1, true, VALUE(std::tan(a)), SLOPE((1 + at.f.power(2)) * at.da)},
    {Op::asin, "asin", 1, true, VALUE(std::asin(a)), asin_derivative},
    {Op::acos, "acos", 1, true, VALUE(std::acos(a)), SLOPE(-asin_derivative(at))},
    {Op::atan, "atan", 1, true, VALUE(std::atan(a)), SLOPE(at.da / (1 + at.a.power(2)))},
    {Op::atan2, "atan2", 2, true, checked_atan2, SLOPE((at.b * at.da - at.a * at.db) / (at.a.power(2) + at.b.power(2)))},
    {Op::sinh, "sinh", 1, true, VALUE(std::sinh(a)), SLOPE(apply(Op::cosh, at.a) * at.da)},
    {Op::cosh, "cosh", 1, true, VALUE(std::cosh(a)), SLOPE(apply(Op::sinh, at.a) * at.da)},
    {Op::tanh, "tanh", 1, true, VALUE(std::tanh(a)), SLOPE(at.da / apply(Op::cosh, at.a).power(2))},
    {Op::asinh, "asinh", 1, true, VALUE(std::asinh(a)), SLOPE(at.da / apply(Op::hypot, at.a, at.f.number(1)))},
    {Op::acosh, "acosh", 1, true, VALUE(std::acosh(a)), SLOPE(at.da / (apply(Op::sqrt, at.a - 1) * apply(Op::sqrt, 1 + at.a)))},
    {Op::atanh, "atanh", 1, true, VALUE(std::abs(a) < 1 ? std::atanh(a) : undefined), SLOPE(at.da / ((1 - at.a) * (1 + at.a)))},
    {Op::erf, "erf", 1, true, VALUE(std::erf(a)), erf_derivative},
    {Op::erfc, "erfc", 1, true, VALUE(std::erfc(a)), SLOPE(-erf_derivative(at))},
    {Op::less, "less", 2, false, VALUE(a < b), flat},
    {Op::less_equal, "less_equal", 2, false, VALUE(a <= b), flat},
    {Op::equal, "equal", 2, false, VALUE(a == b), flat},
    {Op::select, "choose", 3, false, nullptr, SLOPE(select(at.a, at.db, at.dc))},
    {Op::where_defined, "where_defined", 2, false, VALUE(a), SLOPE(at.da)},
}};
// clang-format on

#undef VALUE
#undef SLOPE

constexpr bool rows_follow_the_enum() {
    for (int row = 0; row < op_count; ++row) {
        if (table[row].op != static_cast<Op>(row)) return false;
    }
    return true;
}
static_assert(rows_follow_the_enum());

}  // namespace

const Operation& operation(Op op) {
    return table[static_cast<std::size_t>(op)];
}

std::span<const Operation> operations() {
    return table;
}

double apply_to_doubles(const Node& node, double a, double b, double c) {
    if (std::isnan(a)) return undefined;
    if (node.op == Op::select) return a != 0 ? b : c;
    const Operation& row = operation(node.op);
    if (row.arity == 1) return row.value(a, node.immediate);
    return std::isnan(b) ? undefined : row.value(a, b);
}

}  // namespace rootsweep
