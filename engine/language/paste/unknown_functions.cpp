#include <algorithm>
#include <array>

#include "language/paste/advice.hpp"
#include "language/syntax/brackets.hpp"

namespace rootsweep::language {
namespace {

using Row = std::pair<std::string_view, std::string_view>;

// clang-format off
constexpr auto formulas = std::to_array<Row>({
    {"sech", "(u) = 1/cosh(u)"}, {"csch cosech", "(u) = 1/sinh(u)"}, {"coth cth", "(u) = 1/tanh(u)"},
    {"cosec", "(u) = csc(u)"}, {"tg", "(u) = tan(u)"}, {"ctg cotg cotan", "(u) = cot(u)"}, {"arctg", "(u) = atan(u)"},
    {"sh", "(u) = sinh(u)"}, {"ch", "(u) = cosh(u)"}, {"th", "(u) = tanh(u)"},
    {"asec arcsec", "(u) = acos(1/u)"}, {"acsc arccsc", "(u) = asin(1/u)"},
    {"acoth arccoth", "(u) = atanh(1/u)"}, {"asech arcsech", "(u) = acosh(1/u)"}, {"acsch arccsch", "(u) = asinh(1/u)"},
    {"asind", "(u) = asin(u)*180/pi"}, {"acosd", "(u) = acos(u)*180/pi"}, {"atand", "(u) = atan(u)*180/pi"},
    {"atan2d", "(v, u) = atan2(v, u)*180/pi"}, {"cotd", "(u) = cot(u*pi/180)"}, {"secd", "(u) = sec(u*pi/180)"},
    {"cscd", "(u) = csc(u*pi/180)"}, {"sinpi", "(u) = sin(pi*u)"}, {"cospi", "(u) = cos(pi*u)"},
    {"radians deg2rad", "(u) = u*pi/180"}, {"degrees rad2deg", "(u) = u*180/pi"},
    {"log_2", "(u) = log2(u)"}, {"log_10", "(u) = log10(u)"},
    {"exp2", "(u) = 2^u"}, {"exp10", "(u) = 10^u"}, {"square", "(u) = u^2"}, {"abs2", "(u) = abs(u)^2"},
    {"loggamma", "(u) = where_defined(lgamma(u), log(u))"}, {"cuberoot", "(u) = cbrt(u)"}, {"inv reciprocal", "(u) = 1/u"}, {"rational", "(p, q) = p/q"},
    {"nthroot surd", "(u, n) = sign(u)*abs(u)^(1/n)"}, {"float double evalf", "(u) = u"},
    {"expit sigmoid logistic", "(u) = 1/(1 + exp(-u))"}, {"logit", "(p) = log(p/(1 - p))"},
    {"factorial", "(n) = math.gamma(n + 1)"}, {"binomial nchoosek comb choose", "(n, m) = prod(k in 1..m, (n - m + k)/k)"},
    {"ifelse where if", "(c, a, b) = c ? a : b"}, {"clip clamp", "(u, low, high) = min(max(u, low), high)"}});

constexpr auto remarks = std::to_array<Row>({
    {"sinc", "Write sin(pi*x)/(pi*x) for that of NumPy, MATLAB and Julia, or sin(x)/x for that of Mathematica and SymPy"},
    {"acot arccot", "Write atan(1/x) for that of MATLAB, Mathematica and SymPy, or pi/2 - atan(x) for Maple's"},
    {"assume assumealso", "Write the assumption as a condition on a line of its own, such as x > 0"},
    {"sqr", "Write x^2 for a square, or sqrt(x) for a square root"},
    {"lg", "Write log10(x) or log2(x), whichever is meant"},
    {"root", "Write the nth root of x as x^(1/n)"},
    {"d derivative", "Write a derivative as diff(f, x)"},
    {"piecewise", "Write the cases as in x < 0 ? a : b"},
    {array_makers, "Arrays need no setting up here. Remove the line"},
    {"linspace arange seq range", "To search a range write 'var x in [low, high]', and to scan one 'param a = 1 in [low, high]'"}});
// clang-format on

/// The function that `word` is a slip of the finger for. A letter more at either end is no slip, unless it is
/// doubled: cosd, sinc and asec are other functions than cos, sin and sec.
std::string_view mistyped(const std::string& word, const std::vector<std::string_view>& functions) {
    std::vector<std::string_view> close;
    bool extends_one = false;
    for (const std::string_view function : functions) {
        const std::string known = lower_case(function);
        if (known == word) return function;
        if (word.size() < 3 || known.size() > word.size() + 1 || edit_distance(word, known) > 1) continue;
        const auto at = static_cast<std::size_t>(std::ranges::mismatch(word, known).in1 - word.begin());
        if (word.size() > known.size() && at > 0 && word[at] == word[at - 1]) return function;
        extends_one = extends_one || word.starts_with(known) || word.ends_with(known);
        close.push_back(function);
    }
    return close.size() == 1 && !extends_one ? close[0] : "";
}

}  // namespace

std::string foreign_function_advice(const Token& name) {
    for (const auto& [names, formula] : formulas) {
        if (name.is_one_of(names))
            return fmt::format("{} the line: let {}{}",
                               name.qualified ? "Call it without a prefix, and add" : "Add", name.text,
                               formula);
    }
    for (const auto& [names, remark] : remarks) {
        if (name.is_one_of(names) && name.text != "d") return std::string(remark);
    }
    return "";
}

void refuse_call(Tokens tokens, std::size_t at, const Declarations& declarations) {
    const Token& name = tokens[at];
    if (const std::string advice = foreign_function_advice(name); !advice.empty())
        fail(name.span, "unknown function '{}'. {}", name.text, advice);
    if (declarations.states.contains(name.text) && token_at(tokens, at + 2).is_word("t") &&
        token_at(tokens, at + 3).is("-"))
        fail(name.span,
             "delay equations are not supported. A chain of n stages, each of rate n/delay, approximates the "
             "delay "
             "in '{}'",
             name.text);
    std::vector<std::string_view> functions;
    for (const Builtin& known : builtins()) functions.push_back(known.name);
    for (const auto& [known, declared] : declarations.names) {
        if (declared.function) functions.push_back(known);
    }
    if (const std::string_view close = mistyped(lower_case(name.text), functions); !close.empty())
        fail(name.span, "unknown function '{}'. Did you mean '{}'?", name.text, close);
    const Token& index = token_at(tokens, at + 2);
    if (index.is_number() && index.text.size() <= 2 && token_at(tokens, at + 3).is(")") &&
        name.text.size() <= 4 && !name.qualified) {
        fail<Cause::index_in_round_brackets>(
            name.span,
            "unknown function '{0}'. An element, as in MATLAB or Fortran, takes its index in square "
            "brackets. Write {0}[{1}]",
            name.text, index.text);
    }
    Tokens rest = tokens.subspan(at + 1);
    const bool may_be_factor = !name.qualified && !has_symbol(inside(take_brackets(rest)), ",");
    if (!may_be_factor)
        fail(name.span,
             "unknown function '{0}'. Define it as in 'let {0}(u, v) = u*v', or for an index write {0}[...]",
             name.text);
    const std::string_view tail = name.text.substr(1);
    if (const Builtin* builtin = find_builtin(tail); builtin && builtin->name == tail && name.text[0] != 'a')
        fail(name.span, "unknown function '{}'. For a product write {}*{}(...), or define it with 'let'",
             name.text, name.text[0], tail);
    fail(name.span,
         "unknown function '{0}'. For a product write {0}*(...), for an index {0}[...], or define it as in "
         "'let {0}(u) = u^2'",
         name.text);
}

}  // namespace rootsweep::language
