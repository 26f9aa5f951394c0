#include "model/syntax/builtins.hpp"

#include <array>
#include <limits>
#include <unordered_map>
#include <vector>

#include "expr/operations.hpp"
#include "model/syntax/source.hpp"

namespace rootsweep::language {
namespace {

using Form = Builtin::Form;
constexpr int any = std::numeric_limits<int>::max();

constexpr auto composed = std::to_array<Builtin>({
    {"ln", Form::primitive, Op::log},
    {"cot", Form::cot},
    {"sec", Form::reciprocal, Op::cos},
    {"csc", Form::reciprocal, Op::sin},
    {"re", Form::re},
    {"im", Form::im},
    {"conj", Form::conj},
    {"arg", Form::arg},
    {"mod", Form::mod, Op::literal, 2, 2},
    {"sum", Form::sum, Op::add, 4, any},
    {"prod", Form::prod, Op::multiply, 4, any},
    {"diff", Form::diff, Op::literal, 2, 3},
    {"where_defined", Form::primitive, Op::where_defined, 2, 2},
});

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
            if (row.is_function)
                list.push_back({row.name, Form::primitive, row.op, row.arity, folds ? any : row.arity});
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
