// The Expander's operators and built-in functions, spelled with the graph's primitives.

#include <cmath>

#include "expr/number.hpp"
#include "expr/special/special.hpp"
#include "language/meaning/expander.hpp"

namespace rootsweep::language {

using Kind = Syntax::Kind;
using Form = Builtin::Form;

namespace {

/// Languages differ on the order of these functions' arguments. A prefix such as `special.` says whose is
/// meant. Without one, a call is refused if it looks like the other order.
void check_argument_order(const Syntax& call, const Graph& graph, Value first) {
    if (call.is_qualified || call.arguments.size() != 2) return;
    const std::string_view name = call.builtin->name;
    const auto name_of = [&](std::size_t at) {
        return implied(Token::Kind::name,
                       call.arguments[at]->kind == Kind::name ? call.arguments[at]->text : "", {});
    };
    if (name == "gammainc" && !name_of(0).is_one_of("a k n s nu alpha shape") &&
        (graph.depends_on_unknowns(first.re) || name_of(1).text == "a")) {
        fail(call.span,
             "'gammainc' takes the shape first here and in SciPy, but last in MATLAB. Write "
             "special.gammainc(a, x), with the shape a first");
    }
    const double value = first.is_complex() ? NAN : graph.exact_value(first.re).value_or(NAN);
    if ((name == "lambertw" || name.starts_with("airy")) && value == std::floor(value)) {
        fail(call.span,
             "'{0}' takes the {1} last here, but first in MATLAB, Maple and Mathematica. Write "
             "special.{0}(x, k), with the {1} k last",
             name, name == "lambertw" ? "branch" : "derivative's order");
    }
}

}  // namespace

Value Expander::number(const Syntax& node) {
    spend(node.text.size() / 64, node.span);
    const auto [known, is_new] = numbers_.try_emplace(node.text);
    if (is_new) known->second = graph_.decimal(decimal_of(node.text));
    return {known->second};
}

Value Expander::constant(std::string_view name) {
    constants_.insert(name);
    if (name == "pi") return {graph_.pi()};
    if (name == "e") return {graph_.apply(Op::exp, graph_.number(1))};
    return {graph_.number(0), graph_.number(1)};
}

Value Expander::operate(const Syntax& node, std::span<const Value> arguments) {
    const Value a = arguments.front();
    const Value b = arguments.back();
    const auto binary = [&](Op op, Value left, Value right) {
        return apply(op, std::array{left, right}, node);
    };
    const auto truths = [&](Op op) {
        const NodeId left = truth(a, *node.arguments[0]);
        return binary(op, {left}, {truth(b, *node.arguments[1])});
    };
    // clang-format off
    switch (node.kind) {
        case Kind::builtin: return apply_builtin(node, arguments);
        case Kind::negate: return apply(Op::negate, arguments, node);
        case Kind::add: return arithmetic_.add(a, b);
        case Kind::subtract: return arithmetic_.subtract(a, b);
        case Kind::multiply: return arithmetic_.multiply(a, b);
        case Kind::divide: return arithmetic_.divide(a, b);
        case Kind::power: return binary(Op::pow, a, b);
        case Kind::both: return truths(Op::min);
        case Kind::either: return truths(Op::max);
        case Kind::less: return binary(Op::less, a, b);
        case Kind::less_equal: return binary(Op::less_equal, a, b);
        case Kind::greater: return binary(Op::less, b, a);
        case Kind::greater_equal: return binary(Op::less_equal, b, a);
        case Kind::equal: return binary(Op::equal, a, b);
        case Kind::not_equal: return binary(Op::subtract, {graph_.number(1)}, binary(Op::equal, a, b));
        default: return a;
    }
    // clang-format on
}

/// 1 or 0. Any value that is not zero counts as true.
NodeId Expander::truth(Value value, const Syntax& node) {
    if (node.ungrouped().is_truth()) return value.re;
    return arithmetic_.subtract({graph_.number(1)}, *arithmetic_.apply(Op::equal, value, {graph_.number(0)}))
        .re;
}

Value Expander::apply_builtin(const Syntax& node, std::span<const Value> arguments) {
    const Builtin& builtin = *node.builtin;
    const Value a = arguments.front();
    if (builtin.form == Form::formula) {
        try {
            return builtin.formula(arithmetic_, arguments);
        } catch (const std::bad_optional_access&) {
            refuse_complex(node);
        }
    }
    if (builtin.form == Form::special)
        return builtin.name == "by_order" ? by_order(node, arguments) : apply_special(node, arguments);
    if (builtin.form == Form::mod) return remainder(node, a, arguments[1]);
    if (arguments.size() == 1) return apply(builtin.op, arguments, node);
    Value result = a;
    for (const Value& next : arguments.subspan(1)) result = apply(builtin.op, std::array{result, next}, node);
    return result;
}

Value Expander::remainder(const Syntax& node, Value top, Value period) {
    if (top.is_complex() || period.is_complex()) refuse_complex(node);
    const auto whole_value = [&](Value value) -> std::optional<double> {
        const std::optional<double> exact = graph_.exact_value(value.re);
        return exact && *exact == std::trunc(*exact) ? exact : std::nullopt;
    };
    if (graph_.is_constant(period.re) && Number::of(graph_, period.re).value <= 0)
        fail(node.arguments[1]->span, "'mod' needs a positive divisor here");
    if (const auto k = whole_value(top), n = whole_value(period); k && n)
        return {graph_.number(std::fmod(std::fmod(*k, *n) + *n, *n))};
    const Value turns{graph_.apply(Op::floor, arithmetic_.divide(top, period).re)};
    return arithmetic_.subtract(top, arithmetic_.multiply(period, turns));
}

void Expander::refuse_complex(const Syntax& node) {
    fail(node.span, "'{}' takes only real values. Apply it to re(), im() or abs()", node.text);
}

Value Expander::apply_special(const Syntax& node, std::span<const Value> arguments) {
    using special::Order;
    const std::string_view name = node.builtin->name;
    const special::Function& function = special::functions()[special::position_of(name)];
    check_argument_order(node, graph_, arguments.front());
    const std::size_t place = function.order == Order::whole_last ? 1 : 0;
    Value x = place == 1 ? arguments.front() : arguments.back();
    Value order = arguments.size() == 2 ? arguments[place] : arithmetic_.number(0);
    const Span span = node.arguments[std::min(place, arguments.size() - 1)]->span;
    if (order.is_complex()) fail(span, "the order of '{}' must be real", name);
    if (function.order == Order::real && graph_.is_constant(order.re) &&
        std::abs(Number::of(graph_, order.re).value) > function.highest_order) {
        fail(span, "'{}' is computed for orders up to {} in size. Use an asymptotic formula for a larger one",
             name, fmt::group_digits(function.highest_order));
    }
    if (function.order == Order::whole_first || function.order == Order::whole_last) {
        const long long whole = to_whole(order, span);
        order = arithmetic_.number(static_cast<double>(whole));
        const bool is_branch = function.lowest_order < 0;
        if (whole < function.lowest_order || whole > function.highest_order) {
            if (!is_branch || !declarations_.has_complex) {
                fail(span, "'{}' takes a whole number from {} to {} here{}", name, function.lowest_order,
                     function.highest_order, is_branch ? ". Its other branches need a complex unknown" : "");
            }
            x = arithmetic_.as_complex(x);
        }
    }
    std::optional<Value> result = arithmetic_.special(name, order, x);
    if (!result) refuse_complex(node);
    if (result->is_complex() && graph_.depends_on_unknowns(order.re))
        fail(span, "with a complex value, the order of '{}' must be a constant or a parameter", name);
    // Beside complex unknowns, a constant such as lambertw(-1) has its complex value.
    if (declarations_.has_complex && function.takes_complex && graph_.is_constant(result->re) &&
        std::isnan(Number::of(graph_, result->re).value)) {
        return arithmetic_.special(name, order, arithmetic_.as_complex(x)).value();
    }
    return *result;
}

Value Expander::by_order(const Syntax& node, std::span<const Value> arguments) {
    Node inner = graph_[arguments[0].re];
    special::Call call = special::Call::of(inner.immediate);
    const special::Order order =
        inner.op == Op::special ? special::functions()[call.function].order : special::Order::none;
    if (call.is_complex || (order != special::Order::real && order != special::Order::positive))
        fail(node.arguments[0]->span, "'by_order' takes a real Bessel function or gammainc");
    const long long degree = to_whole(arguments[1], node.arguments[1]->span);
    if (degree < 0 || call.by_order + degree > special::Call::most_by_order)
        fail(node.arguments[1]->span, "there are 0 to {} derivatives by an order",
             special::Call::most_by_order);
    call.by_order += static_cast<int>(degree);
    inner.immediate = call.immediate();
    return {graph_.add(inner)};
}

Value Expander::apply(Op op, std::span<const Value> arguments, const Syntax& node) {
    const auto attempt = [&](Value first) {
        return arguments.size() == 1 ? arithmetic_.apply(op, first)
                                     : arithmetic_.apply(op, first, arguments[1]);
    };
    // e^x is exp(x), which is exact where a rounded e would not be.
    if (op == Op::pow && node.arguments[0]->kind == Kind::constant && node.arguments[0]->text == "e") {
        return *arithmetic_.apply(Op::exp, arguments[1]);
    }
    if (op == Op::pow && node.arguments[0]->ungrouped().text == "e" &&
        (arguments[1].is_complex() || !graph_.is_constant(arguments[1].re))) {
        const Element* const base = names_.find("e");
        if (base != nullptr && base->statement != nullptr && base->statement->kind == Statement::Kind::data) {
            fail(node.span,
                 "'e' is a column of the data, so this is no exponential. Write exp(...), or give the column "
                 "another name, as in: data dy = \"e\"");
        }
    }
    if (op == Op::sqrt && !arguments[0].is_complex() && graph_.exact_value(arguments[0].re) == -1.0)
        return {graph_.number(0), graph_.number(1)};
    const std::optional<Value> result = attempt(arguments[0]);
    if (!result && node.compares())
        fail(node.span, "complex values have no order. Compare their re(), im() or abs()");
    if (!result) refuse_complex(node);

    // Beside complex unknowns, a constant such as sqrt(-3) has its complex value.
    const std::optional<kernel::Traits>& traits = operation(op).traits;
    const bool has_cut = op == Op::pow || (traits && traits->domain.has_low);
    if (!has_cut || !declarations_.has_complex || result->is_complex() || !graph_.is_constant(result->re))
        return *result;
    const auto is_defined = [&](NodeId part) {
        const Number number = Number::of(graph_, part);
        if (number.exact) spend(4 * number.exact->steps.size(), node.span);
        return !std::isnan(number.value);
    };
    if (is_defined(result->re)) return *result;
    const Value complex = *attempt(arithmetic_.as_complex(arguments[0]));
    return is_defined(complex.re) ? complex : *result;
}

}  // namespace rootsweep::language
