#include "model/syntax/builtins.hpp"

#include <array>
#include <limits>
#include <unordered_map>
#include <vector>

#include "expr/operations.hpp"
#include "model/meaning/arithmetic.hpp"
#include "model/syntax/source.hpp"

namespace rootsweep::language {
namespace {

using Form = Builtin::Form;
constexpr int any = std::numeric_limits<int>::max();

Value quotient(Arithmetic& on, Value above, Op below, Value x) {
    return on.divide(above, on.apply(below, x).value());
}

#define FORMULA(value) [](Arithmetic& on, std::span<const Value> x) { return value; }
constexpr auto composed = std::to_array<Builtin>({
    {"ln(x): natural logarithm", nullptr, 1, 1, Form::primitive, Op::log},
    {"cot(x): cos(x)/sin(x)", FORMULA(quotient(on, on.apply(Op::cos, x[0]).value(), Op::sin, x[0]))},
    {"sec(x): 1/cos(x)", FORMULA(quotient(on, on.number(1), Op::cos, x[0]))},
    {"csc(x): 1/sin(x)", FORMULA(quotient(on, on.number(1), Op::sin, x[0]))},
    {"re(x): real part", FORMULA(on.real_part(x[0]))},
    {"im(x): imaginary part", FORMULA(on.imaginary_part(x[0]))},
    {"conj(x): complex conjugate", FORMULA(on.conjugate(x[0]))},
    {"arg(x): angle in (-pi, pi]", FORMULA(on.argument(x[0]))},
    {"mod(k, n): remainder, from 0 to n - 1", nullptr, 2, 2, Form::mod},
    {"sum(k in 1..n, term): sum", nullptr, 4, any, Form::loop, Op::add},
    {"prod(k in 1..n, factor): product", nullptr, 4, any, Form::loop, Op::multiply},
    {"diff(expression, x): exact derivative", nullptr, 2, 3, Form::diff},
});
#undef FORMULA

// clang-format off
constexpr auto other_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"arcsin", "asin"}, {"arccos", "acos"}, {"arctan", "atan"}, {"arctan2", "atan2"}, {"arcsinh", "asinh"},
    {"arccosh", "acosh"}, {"arctanh", "atanh"}, {"arsinh", "asinh"}, {"arcosh", "acosh"}, {"artanh", "atanh"},
    {"fabs", "abs"}, {"absolute", "abs"}, {"power", "pow"}, {"sgn", "sign"}, {"minimum", "min"},
    {"maximum", "max"}, {"fmin", "min"}, {"fmax", "max"}, {"real", "re"}, {"imag", "im"}, {"aimag", "im"},
    {"conjg", "conj"}, {"conjugate", "conj"}, {"angle", "arg"}, {"dsqrt", "sqrt"}, {"dexp", "exp"},
    {"dlog", "log"}, {"alog", "log"}, {"dlog10", "log10"}, {"alog10", "log10"}, {"dabs", "abs"},
    {"dsin", "sin"}, {"dcos", "cos"}, {"dtan", "tan"}, {"datan", "atan"}, {"datan2", "atan2"}});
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
    const auto found = by_name.find(lowercase(name));
    return found == by_name.end() ? nullptr : found->second;
}

}  // namespace rootsweep::language
