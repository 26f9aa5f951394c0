#include "language/import/sbml_math.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "model/limits.hpp"

namespace rootsweep::sbml {
namespace {

using Binding = Text::Binding;
using enum LIBSBML_CPP_NAMESPACE::ASTNodeType_t;

/// A function of one argument: f(x), or with reciprocals 1/f(x) or f(1/x).
struct PlainFunction {
    enum class Reciprocal { none, of_value, of_argument };

    MathType type;
    const char* name;
    Reciprocal reciprocal = Reciprocal::none;
};

constexpr auto of_value = PlainFunction::Reciprocal::of_value;
constexpr auto of_argument = PlainFunction::Reciprocal::of_argument;

// clang-format off
constexpr auto plain_functions = std::to_array<PlainFunction>({
    {AST_FUNCTION_ABS, "abs"}, {AST_FUNCTION_EXP, "exp"}, {AST_FUNCTION_LN, "ln"}, {AST_FUNCTION_FLOOR, "floor"},
    {AST_FUNCTION_CEILING, "ceil"}, {AST_FUNCTION_LOG, "log10"}, {AST_FUNCTION_ROOT, "sqrt"},
    {AST_FUNCTION_SIN, "sin"}, {AST_FUNCTION_COS, "cos"}, {AST_FUNCTION_TAN, "tan"},
    {AST_FUNCTION_SEC, "sec"}, {AST_FUNCTION_CSC, "csc"}, {AST_FUNCTION_COT, "cot"},
    {AST_FUNCTION_SINH, "sinh"}, {AST_FUNCTION_COSH, "cosh"}, {AST_FUNCTION_TANH, "tanh"},
    {AST_FUNCTION_SECH, "cosh", of_value}, {AST_FUNCTION_CSCH, "sinh", of_value}, {AST_FUNCTION_COTH, "tanh", of_value},
    {AST_FUNCTION_ARCSIN, "asin"}, {AST_FUNCTION_ARCCOS, "acos"}, {AST_FUNCTION_ARCTAN, "atan"},
    {AST_FUNCTION_ARCSINH, "asinh"}, {AST_FUNCTION_ARCCOSH, "acosh"}, {AST_FUNCTION_ARCTANH, "atanh"},
    {AST_FUNCTION_ARCSEC, "acos", of_argument}, {AST_FUNCTION_ARCCSC, "asin", of_argument},
    {AST_FUNCTION_ARCCOT, "atan", of_argument}, {AST_FUNCTION_ARCSECH, "acosh", of_argument},
    {AST_FUNCTION_ARCCSCH, "asinh", of_argument}, {AST_FUNCTION_ARCCOTH, "atanh", of_argument}});

constexpr auto comparison_signs = std::to_array<std::pair<MathType, const char*>>({
    {AST_RELATIONAL_EQ, " == "}, {AST_RELATIONAL_NEQ, " != "}, {AST_RELATIONAL_LT, " < "},
    {AST_RELATIONAL_LEQ, " <= "}, {AST_RELATIONAL_GT, " > "}, {AST_RELATIONAL_GEQ, " >= "}});
// clang-format on

/// Pairs of a value and its condition, and then perhaps the value otherwise.
Text piecewise(const std::vector<Text>& parts) {
    Text rest = parts.size() % 2 == 1 ? parts.back() : Text{"0/0", Binding::product};
    for (std::size_t pair = parts.size() / 2; pair-- > 0;)
        rest = chosen(parts[2 * pair + 1], parts[2 * pair], rest);
    return rest;
}

std::string name_in(const Math& node) {
    return node.getName() == nullptr ? "" : node.getName();
}

[[noreturn]] void refuse_operation(const Math& node) {
    const char* sign = node.getOperatorName();
    refuse("MathML's '{}' with {} is not supported", shortened(sign != nullptr ? sign : name_in(node)),
           counted(node.getNumChildren(), "argument"));
}

}  // namespace

Text MathWriter::time() {
    if (time_name_.empty()) time_name_ = symbols_.new_name(symbols_.is_taken("t") ? "time" : "t");
    return {time_name_};
}

Text MathWriter::write(const Math* node, const Place& place) {
    if (node == nullptr) refuse("a formula is missing");
    if (node == place.left_out) return {"1"};
    switch (node->getType()) {
        case AST_INTEGER:
            return number_text(static_cast<double>(node->getInteger()));
        case AST_REAL_E:
            // libSBML multiplies by the power of ten, which can spoil the last digit.
            if (const Text digits = number_text(node->getMantissa());
                digits.text.find('e') == std::string::npos)
                return {fmt::format("{}e{}", digits.text, node->getExponent()), digits.binding};
            [[fallthrough]];
        case AST_REAL:
        case AST_NAME_AVOGADRO:
            return number_text(node->getReal());
        case AST_RATIONAL:
            return number_text(static_cast<double>(node->getNumerator())) /
                   number_text(static_cast<double>(node->getDenominator()));
        case AST_NAME:
            return name(*node, place);
        case AST_NAME_TIME:
            if (place.function != nullptr)
                refuse("a function uses the time, which SBML passes as an argument");
            return place.is_at_start ? Text{"0"} : time();
        case AST_FUNCTION_DELAY:
            refuse("a formula uses delay(), and delay equations are not supported");
        case AST_FUNCTION_RATE_OF:
            if (node->getNumChildren() != 1 || node->getChild(0)->getType() != AST_NAME ||
                place.function != nullptr)
                refuse("rateOf() is supported only of one of the model's ids, outside functions");
            return defined_name(symbols_.find(name_in(*node->getChild(0)), place.reaction), Aspect::rate,
                                place.is_at_start);
        default:
            break;
    }
    std::vector<Text> arguments;
    for (unsigned k = 0; k < node->getNumChildren(); ++k)
        arguments.push_back(write(node->getChild(k), place));
    Text result = node->getType() == AST_FUNCTION ? call_own(*node, arguments) : apply(*node, arguments);
    if (result.text.size() > limits::text_bytes) refuse("a formula is longer than 4 MB as text");
    return result;
}

Text MathWriter::name(const Math& node, const Place& place) {
    const std::string id = name_in(node);
    if (place.function == nullptr) return value_of(symbols_.find(id, place.reaction), place.is_at_start);
    for (unsigned k = 0; k < place.function->getNumBvars(); ++k) {
        if (name_in(*place.function->getChild(k)) == id) return {symbols_.name_of(id)};
    }
    refuse("a function uses '{}', which is none of its arguments", shortened(id));
}

Text MathWriter::value_of(const Symbol& symbol, bool is_at_start) {
    if (symbol.kind == Symbol::Kind::function) refuse("the function '{}' is used as a value", symbol.id);
    if (symbol.role == Symbol::Role::constant) {
        if (symbol.initial_assignment == nullptr) initial_value(symbol);  // It may lack one.
        return {symbol.name};
    }
    if (is_at_start && symbol.role == Symbol::Role::algebraic)
        refuse("an initial value depends on '{}', which only an algebraic rule gives", symbol.id);
    if (is_at_start || symbol.kind == Symbol::Kind::reaction)
        return defined_name(symbol, Aspect::value, is_at_start);
    return {symbol.name};
}

Text MathWriter::initial_value(const Symbol& symbol) {
    if (symbol.role == Symbol::Role::assigned) return write(symbol.formula, {true, symbol.scope});
    if (symbol.initial_assignment != nullptr) return write(symbol.initial_assignment, {true});
    if (!symbol.value || !std::isfinite(*symbol.value))
        refuse("'{}' has no value, or none that is finite. Give it one", symbol.id);
    Text value = number_text(*symbol.value);
    if (symbol.is_concentration == symbol.value_is_concentration || *symbol.value == 0) return value;
    const Text size = value_of(*symbol.compartment, true);
    return symbol.is_concentration ? value / size : value * size;
}

Text MathWriter::rate_in(const Reaction& reaction, const Symbol* compartment) {
    const Math* law = reaction.getKineticLaw()->getMath();
    if (compartment == nullptr) return write(law, {false, &reaction});
    // Most laws have the compartment as a factor, which then cancels.
    for (std::vector<const Math*> factors{law}; !factors.empty();) {
        const Math* node = factors.back();
        factors.pop_back();
        if (node->getType() == AST_NAME && &symbols_.find(name_in(*node), &reaction) == compartment)
            return write(law, {false, &reaction, nullptr, node});
        for (unsigned k = 0; k < node->getNumChildren(); ++k) {
            if (node->getType() == AST_TIMES || (node->getType() == AST_DIVIDE && k == 0))
                factors.push_back(node->getChild(k));
        }
    }
    return write(law, {false, &reaction}) / value_of(*compartment);
}

Text MathWriter::stoichiometry(const Reaction& reaction, unsigned member, bool is_at_start) {
    const unsigned reactants = reaction.getNumReactants();
    const auto& reference =
        *(member < reactants ? reaction.getReactant(member) : reaction.getProduct(member - reactants));
    const Symbol* factor = symbols_.find(reference.getSpecies()).conversion_factor;
    const Text converted = factor == nullptr ? Text{"1"} : value_of(*factor, is_at_start);
    if (reference.isSetStoichiometryMath())
        return write(reference.getStoichiometryMath()->getMath(), {is_at_start}) * converted;
    if (reaction.getLevel() > 2 && reference.isSetId())
        return value_of(symbols_.find(reference.getId()), is_at_start) * converted;
    if (!std::isfinite(reference.getStoichiometry()))
        refuse("'{}' has no stoichiometry in the reaction '{}'. Give it one", reference.getSpecies(),
               reaction.getId());
    return number_text(reference.getStoichiometry()) * converted;
}

Text MathWriter::rate_of(const Symbol& symbol, bool is_at_start) {
    if (symbol.role == Symbol::Role::assigned || symbol.role == Symbol::Role::algebraic)
        refuse("rateOf('{}') is not supported, since a rule gives its value", symbol.id);
    if (symbol.rate_rule != nullptr) return write(symbol.rate_rule, {is_at_start});
    Text rate{"0"};
    for (const Reaction* reaction : symbol.reactions) {
        const unsigned reactants = reaction->getNumReactants();
        for (unsigned k = 0; k < reactants + reaction->getNumProducts(); ++k) {
            if ((k < reactants ? reaction->getReactant(k) : reaction->getProduct(k - reactants))
                    ->getSpecies() != symbol.id)
                continue;
            const Text flux = stoichiometry(*reaction, k, is_at_start) *
                              value_of(symbols_.find(reaction->getId()), is_at_start);
            rate = k < reactants ? rate - flux : rate + flux;
        }
    }
    if (!symbol.amount_name.empty())
        rate = rate -
               value_of(symbol, is_at_start) * defined_name(*symbol.compartment, Aspect::rate, is_at_start);
    return symbol.is_concentration && rate.text != "0" ? rate / value_of(*symbol.compartment, is_at_start)
                                                       : rate;
}

Text MathWriter::defined_name(const Symbol& symbol, Aspect aspect, bool is_at_start) {
    const auto [entry, is_new] = names_.try_emplace({&symbol, aspect, is_at_start}, symbol.name);
    if (!is_new) return {entry->second};
    const std::string ending = std::string(aspect == Aspect::rate ? "_rate" : "") + (is_at_start ? "_0" : "");
    if (!ending.empty()) entry->second = symbols_.new_name(symbol.name + ending);
    pending_.push_back(entry->first);
    return {entry->second};
}

std::string MathWriter::definition(const Wanted& wanted) {
    const auto [symbol, aspect, is_at_start] = wanted;
    if (aspect == Aspect::rate) return " = " + rate_of(*symbol, is_at_start).text;
    if (is_at_start) return " = " + initial_value(*symbol).text;
    if (symbol->kind == Symbol::Kind::reaction) return " = " + rate_in(*symbol->scope, nullptr).text;
    const Math& function = *symbol->formula;
    std::string arguments;
    for (unsigned k = 0; k < function.getNumBvars(); ++k)
        arguments += (k == 0 ? "(" : ", ") + symbols_.name_of(name_in(*function.getChild(k)));
    return arguments + (arguments.empty() ? " = " : ") = ") +
           write(function.getChild(function.getNumBvars()), {.function = &function}).text;
}

std::string MathWriter::definitions() {
    std::string lines;
    for (; !pending_.empty(); pending_.pop_front()) {
        const Wanted wanted = pending_.front();
        lines += "let " + names_.at(wanted) + definition(wanted) + "\n";
    }
    return lines;
}

Text MathWriter::call_own(const Math& node, const std::vector<Text>& arguments) {
    const Symbol& function = symbols_.find(name_in(node));
    if (function.kind != Symbol::Kind::function || function.formula == nullptr ||
        !function.formula->isLambda())
        refuse("'{}' is called, but is no function with a formula", function.id);
    if (function.formula->getNumBvars() != arguments.size())
        refuse("the function '{}' is called with {}, but takes {}", function.id,
               counted(arguments.size(), "argument"), function.formula->getNumBvars());
    Text own = defined_name(function, Aspect::value, false);
    if (!arguments.empty()) own.text += "(" + joined(arguments, Binding::choice, ", ", "").text + ")";
    return own;
}

/// With a prefix, a function is ours whatever the model names so.
Text MathWriter::call(const std::string& function, const std::vector<Text>& arguments) const {
    return {(symbols_.is_taken(function) ? "math." : "") + function + "(" +
            joined(arguments, Binding::choice, ", ", "").text + ")"};
}

Text MathWriter::apply(const Math& node, const std::vector<Text>& arguments) const {
    const MathType type = node.getType();
    const auto folded = [&](Text result, const auto& combine) {
        for (const Text& argument : arguments) result = combine(result, argument);
        return result;
    };
    if (type == AST_CONSTANT_TRUE || type == AST_CONSTANT_FALSE)
        return {type == AST_CONSTANT_TRUE ? "1" : "0"};
    if (type == AST_CONSTANT_PI) return {symbols_.is_taken("pi") ? "math.pi" : "pi"};
    if (type == AST_CONSTANT_E) return call("exp", {{"1"}});
    if (type == AST_PLUS) return folded({"0"}, std::plus());
    if (type == AST_TIMES) return folded({"1"}, std::multiplies());
    if (type == AST_LOGICAL_AND) return joined(arguments, Binding::both, " and ", "1");
    if (type == AST_LOGICAL_OR) return joined(arguments, Binding::either, " or ", "0");
    if (type == AST_LOGICAL_XOR) {
        return folded({"0"}, [](const Text& a, const Text& b) {
            return a.text == "0" ? truth_of(b) : compared(a, " != ", truth_of(b));
        });
    }
    if (type == AST_FUNCTION_PIECEWISE) return piecewise(arguments);
    if ((type == AST_FUNCTION_MIN || type == AST_FUNCTION_MAX) && !arguments.empty())
        return arguments.size() == 1 ? arguments[0]
                                     : call(type == AST_FUNCTION_MIN ? "min" : "max", arguments);
    for (const auto& [comparison, sign] : comparison_signs) {
        if (comparison != type) continue;
        std::vector<Text> links;
        for (std::size_t k = 1; k < arguments.size(); ++k)
            links.push_back(compared(arguments[k - 1], sign, arguments[k]));
        return joined(links, Binding::both, " and ", "1");
    }
    if (arguments.size() == 1) return apply_to_one(node, arguments[0]);
    if (arguments.size() == 2) return apply_to_two(node, arguments[0], arguments[1]);
    refuse_operation(node);
}

Text MathWriter::apply_to_one(const Math& node, const Text& x) const {
    const Text one{"1"};
    if (node.getType() == AST_MINUS) return negated(x);
    if (node.getType() == AST_LOGICAL_NOT) return chosen(x, {"0"}, one);
    if (node.getType() == AST_FUNCTION_FACTORIAL) return call("gamma", {x + one});
    const auto row = std::ranges::find(plain_functions, node.getType(), &PlainFunction::type);
    if (row == plain_functions.end()) refuse_operation(node);
    const Text value = call(row->name, {row->reciprocal == of_argument ? one / x : x});
    return row->reciprocal == of_value ? one / value : value;
}

Text MathWriter::apply_to_two(const Math& node, const Text& a, const Text& b) const {
    const auto truncated = [&] { return call("sign", {a / b}) * call("floor", {call("abs", {a / b})}); };
    switch (node.getType()) {
        case AST_MINUS:
            return a - b;
        case AST_DIVIDE:
            return a / b;
        case AST_POWER:
        case AST_FUNCTION_POWER:
            return raised(a, b);
        case AST_FUNCTION_ROOT:
            return a.text == "2"   ? call("sqrt", {b})
                   : a.text == "3" ? call("cbrt", {b})
                                   : raised(b, Text{"1"} / a);
        case AST_FUNCTION_LOG:
            return a.text == "10" ? call("log10", {b}) : call("ln", {b}) / call("ln", {a});
        case AST_FUNCTION_QUOTIENT:
            return truncated();
        case AST_FUNCTION_REM:
            return a - b * truncated();
        case AST_LOGICAL_IMPLIES:
            return chosen(a, truth_of(b), {"1"});
        default:
            refuse_operation(node);
    }
}

}  // namespace rootsweep::sbml
