#include "language/syntax/builtins.hpp"

#include <array>
#include <limits>
#include <unordered_map>
#include <vector>

#include "expr/special/special.hpp"
#include "language/meaning/matrices.hpp"
#include "language/syntax/source.hpp"

namespace rootsweep::language {
namespace {

using Form = Builtin::Form;
constexpr int any = std::numeric_limits<int>::max();

Value call(Arithmetic& on, Op op, Value x) {
    return on.apply(op, x).value();
}

Value call(Arithmetic& on, std::string_view name, Value x) {
    return on.special(name, on.number(0), x).value();
}

Value negated(Arithmetic& on, Value x) {
    return call(on, Op::negate, x);
}

Value reciprocal(Arithmetic& on, Value x) {
    return on.divide(on.number(1), x);
}

Value cotangent(Arithmetic& on, Value x) {
    const Value cosine = call(on, Op::cos, x);
    return on.divide(cosine, call(on, Op::sin, x));
}

Value root_of(Arithmetic& on, double x) {
    return call(on, Op::sqrt, on.number(x));
}

Value in_degrees(Arithmetic& on, Op op, Value x) {
    return call(on, op, on.multiply(on.divide(x, on.number(180)), on.pi()));
}

/// Logarithms keep large arguments from overflowing, and serve where the signs are known.
Value beta(Arithmetic& on, Value a, Value b) {
    const Value sum = on.add(a, b);
    const Value plain =
        on.divide(on.multiply(call(on, "gamma", a), call(on, "gamma", b)), call(on, "gamma", sum));
    if (sum.is_complex()) return plain;
    const Value logarithm =
        on.subtract(on.add(call(on, "lgamma", a), call(on, "lgamma", b)), call(on, "lgamma", sum));
    const auto is_positive = [&](Value x) { return on.apply(Op::less, on.number(0), x).value(); };
    return on.select(on.multiply(is_positive(a), is_positive(b)).re, call(on, Op::exp, logarithm), plain);
}

Value normal_density(Arithmetic& on, Value x) {
    const Value bell = call(on, Op::exp, on.multiply(on.number(-0.5), on.power(x, on.number(2))));
    return on.divide(bell, call(on, Op::sqrt, on.multiply(on.number(2), on.pi())));
}

Value step(Arithmetic& on, Value x) {
    return on.divide(on.add(on.apply(Op::less, on.number(0), x).value(),
                            on.apply(Op::less_equal, on.number(0), x).value()),
                     on.number(2));
}

/// A formula that takes only real values throws std::bad_optional_access for others.
#define FORMULA(value) [](Arithmetic& on, std::span<const Value> x) { return value; }
#define OF_ARRAYS(count, method) \
    nullptr, count, count, Form::formula, Op::literal, [](ArrayCall& of) { return of.method; }
constexpr auto composed = std::to_array<Builtin>({
    {"ln(x): natural logarithm", nullptr, 1, 1, Form::primitive, Op::log},
    {"cot(x): cos(x)/sin(x)", FORMULA(cotangent(on, x[0]))},
    {"sec(x): 1/cos(x)", FORMULA(reciprocal(on, call(on, Op::cos, x[0])))},
    {"csc(x): 1/sin(x)", FORMULA(reciprocal(on, call(on, Op::sin, x[0])))},
    {"re(x): real part", FORMULA(on.real_part(x[0]))},
    {"im(x): imaginary part", FORMULA(on.imaginary_part(x[0]))},
    {"conj(x): complex conjugate", FORMULA(on.conjugate(x[0]))},
    {"arg(x): angle in (-pi, pi]", FORMULA(on.argument(x[0]))},
    {"sind(x): sine, in degrees", FORMULA(in_degrees(on, Op::sin, x[0]))},
    {"cosd(x): cosine, in degrees", FORMULA(in_degrees(on, Op::cos, x[0]))},
    {"tand(x): tangent, in degrees", FORMULA(in_degrees(on, Op::tan, x[0]))},
    {"ceil(x): the least whole number from x on",
     FORMULA(negated(on, call(on, Op::floor, negated(on, x[0]))))},
    {"heaviside(x): 0 below zero, 1/2 at zero, 1 above", FORMULA(step(on, x[0]))},
    {"digamma(x): derivative of lgamma", FORMULA(call(on, "polygamma", x[0]))},
    {"beta(x, y): beta function", FORMULA(beta(on, x[0], x[1])), 2},
    {"wofz(x): Faddeeva function, exp(-x^2)*erfc(-i*x)",
     FORMULA(call(on, "erfcx", on.multiply({on.number(0).re, on.number(-1).re}, x[0])))},
    {"normpdf(x): standard normal density", FORMULA(normal_density(on, x[0]))},
    {"normcdf(x): standard normal distribution",
     FORMULA(on.divide(call(on, Op::erfc, on.divide(negated(on, x[0]), root_of(on, 2))), on.number(2)))},
    {"norminv(x): inverse of normcdf",
     FORMULA(negated(on, on.multiply(root_of(on, 2), call(on, "erfcinv", on.multiply(on.number(2), x[0])))))},
    {"by_order(besselj(n, x), k): derivative k by the order", nullptr, 2, 2, Form::special},
    {"mod(x, y): remainder, from 0 up to y", nullptr, 2, 2, Form::mod},
    {"sum(k in 1..n, term): sum", nullptr, 4, any, Form::loop, Op::add,
     [](ArrayCall& of) { return of.fold(Op::add); }},
    {"prod(k in 1..n, factor): product", nullptr, 4, any, Form::loop, Op::multiply,
     [](ArrayCall& of) { return of.fold(Op::multiply); }},
    {"integral(t in [0, x], expression): definite integral; an end may be inf", nullptr, 4, 4,
     Form::integral},
    {"interp(x, xs, ys): straight lines through a table", OF_ARRAYS(3, interpolate(false))},
    {"spline(x, xs, ys): cubics through a table that keep its shape", OF_ARRAYS(3, interpolate(true))},
    {"det(A): determinant", OF_ARRAYS(1, det())},
    {"trace(A): sum of the diagonal", OF_ARRAYS(1, trace())},
    {"transpose(A): rows as columns", OF_ARRAYS(1, transpose())},
    {"eye(n): identity matrix", OF_ARRAYS(1, identity())},
    {"dot(xs, ys): sum of the products", OF_ARRAYS(2, dot())},
    {"cross(xs, ys): vector product", OF_ARRAYS(2, cross())},
    {"norm(xs): Euclidean length", OF_ARRAYS(1, norm())},
    {"diff(expression, x): exact derivative", nullptr, 2, 3, Form::diff},
});
#undef FORMULA
#undef OF_ARRAYS

// clang-format off
constexpr auto other_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"arcsin", "asin"}, {"arccos", "acos"}, {"arctan", "atan"}, {"arctan2", "atan2"}, {"arcsinh", "asinh"},
    {"arccosh", "acosh"}, {"arctanh", "atanh"}, {"arsinh", "asinh"}, {"arcosh", "acosh"}, {"artanh", "atanh"},
    {"fabs", "abs"}, {"absolute", "abs"}, {"power", "pow"}, {"sgn", "sign"}, {"minimum", "min"},
    {"maximum", "max"}, {"fmin", "min"}, {"fmax", "max"}, {"real", "re"}, {"imag", "im"}, {"aimag", "im"},
    {"conjg", "conj"}, {"conjugate", "conj"}, {"angle", "arg"}, {"dsqrt", "sqrt"}, {"dexp", "exp"},
    {"dlog", "log"}, {"alog", "log"}, {"dlog10", "log10"}, {"alog10", "log10"}, {"dabs", "abs"},
    {"dsin", "sin"}, {"dcos", "cos"}, {"dtan", "tan"}, {"datan", "atan"}, {"datan2", "atan2"},
    {"jv", "besselj"}, {"yv", "bessely"}, {"iv", "besseli"}, {"kv", "besselk"}, {"kve", "besselk_scaled"},
    {"gammaln", "lgamma"}, {"tgamma", "gamma"}, {"productlog", "lambertw"}, {"ndtr", "normcdf"},
    {"ndtri", "norminv"}, {"ceiling", "ceil"}, {"elliptick", "ellipk"}, {"elliptice", "ellipe"}});
// clang-format on

}  // namespace

std::span<const Builtin> builtins() {
    static const std::vector<Builtin> all = [] {
        std::vector<Builtin> list;
        for (const Operation& row : operations()) {
            const bool folds = row.op == Op::min || row.op == Op::max || row.op == Op::hypot;
            const int most = folds ? any : row.arity;
            if (!row.help.empty())
                list.push_back({row.help, nullptr, row.arity, most, Form::primitive, row.op});
        }
        list.insert(list.end(), composed.begin(), composed.end());
        for (const special::Function& row : special::functions()) {
            const bool has_two = row.order != special::Order::none;
            const bool needs_two = has_two && row.order != special::Order::whole_last;
            if (!row.help.empty())
                list.push_back({row.help, nullptr, needs_two ? 2 : 1, has_two ? 2 : 1, Form::special});
        }
        return list;
    }();
    return all;
}

const Builtin* find_builtin(std::string_view name) {
    static const auto by_name = [] {
        std::unordered_map<std::string_view, const Builtin*> map;
        for (const Builtin& builtin : builtins()) map[builtin.name] = &builtin;
        for (const auto& [other, own] : other_names) map[other] = map.at(own);
        return map;
    }();
    const auto found = by_name.find(lower_case(name));
    return found == by_name.end() ? nullptr : found->second;
}

}  // namespace rootsweep::language
