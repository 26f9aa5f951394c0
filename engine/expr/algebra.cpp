#include "expr/algebra.hpp"

#include <algorithm>
#include <cmath>

namespace rootsweep {
namespace {

constexpr std::size_t most_terms = 256;
constexpr std::size_t most_limbs = 256;  // Of 64 bits, in a coefficient.
constexpr long largest_exponent = 1 << 12;
/// In terms handled: some tenths of a second.
constexpr std::size_t most_work = 1'000'000;

std::optional<mpq_class> rational(const Form& form) {
    if (form.empty()) return mpq_class(0);
    if (form.size() == 1 && form.begin()->first.empty()) return form.begin()->second;
    return std::nullopt;
}

Form negated(const Form& form) {
    return plus({}, -1, form);
}

bool is_large(const Form& form) {
    return form.size() > most_terms || std::ranges::any_of(form, [](const auto& term) {
               return mpz_size(term.second.get_num_mpz_t()) + mpz_size(term.second.get_den_mpz_t()) >
                          most_limbs ||
                      std::ranges::any_of(
                          term.first, [](auto factor) { return std::abs(factor.second) > largest_exponent; });
           });
}

bool is_odd(Op op) {
    constexpr std::array odd{Op::cbrt, Op::sign,  Op::asin,  Op::atan, Op::sinh,
                             Op::tanh, Op::asinh, Op::atanh, Op::erf};
    return std::ranges::count(odd, op) > 0;
}

}  // namespace

Form plus(Form sum, const mpq_class& factor, const Form& term) {
    for (const auto& [monomial, coefficient] : term) {
        if ((sum[monomial] += factor * coefficient) == 0) sum.erase(monomial);
    }
    return sum;
}

Form constant_form(const mpq_class& value) {
    return value == 0 ? Form{} : Form{{{}, value}};
}

bool is_total(const Node& node) {
    constexpr std::array total{Op::add, Op::subtract, Op::negate, Op::multiply, Op::sin, Op::cos};
    return std::ranges::count(total, node.op) > 0 || (node.op == Op::integer_power && node.immediate >= 0);
}

NodeId node_of(Graph& graph, const Number& number) {
    if (!number.exact) return graph.number(number.value);
    std::vector<NodeId> image;
    for (Node step : number.exact->steps) {
        for (NodeId& argument : step.args) argument = argument == no_node ? no_node : image[argument];
        if (step.op == Op::integral) step.immediate = 0;
        image.push_back(step.op == Op::literal ? graph.literal(number.exact->literals[step.immediate])
                                               : graph.add(step));
    }
    return image[number.exact->outputs.front()];
}

Form Algebra::atom(const Node& node, std::vector<Form> arguments) {
    const auto [known, is_new] =
        numbers_.try_emplace({node.op, node.immediate, std::move(arguments)}, calls_.size());
    if (is_new) calls_.push_back(&known->first);
    return {{{{known->second, 1}}, 1}};
}

Form Algebra::unlike_any() {
    return atom({.op = Op::literal, .immediate = static_cast<int>(calls_.size())});
}

/// The same value in one small term.
Form Algebra::packed(const Form& form) {
    if (form.size() <= 1 && !is_large(form)) return form;
    const mpq_class lead = is_large(form) ? mpq_class(sgn(form.begin()->second)) : form.begin()->second;
    return plus({}, lead, atom({.op = Op::add}, {plus({}, 1 / lead, form)}));
}

/// If the form is just a call of `op`.
const Form* Algebra::argument_of(Op op, const Form& form) const {
    if (form.size() != 1 || form.begin()->second != 1 || form.begin()->first.size() != 1) return nullptr;
    const auto [number, exponent] = *form.begin()->first.begin();
    const Call& call = *calls_[number];
    return exponent == 1 && std::get<Op>(call) == op ? &std::get<2>(call).front() : nullptr;
}

Form Algebra::product(const Form& a, const Form& b) {
    if (a.size() * b.size() > 4 * most_terms || is_large(a) || is_large(b))
        return product(packed(a), packed(b));
    work_ += a.size() * b.size();
    Form sum;
    for (const auto& [left, p] : a) {
        for (const auto& [right, q] : b) {
            Monomial monomial = left;
            mpq_class coefficient = p * q;
            for (const auto& [number, exponent] : right) {
                int& total = monomial[number] += exponent;
                const auto& [op, immediate, arguments] = *calls_[number];
                if (const auto square =
                        op == Op::sqrt && total == 2 ? rational(arguments[0]) : std::nullopt) {
                    coefficient *= *square;
                    total = 0;
                }
                if (total == 0) monomial.erase(number);
            }
            if ((sum[monomial] += coefficient) == 0) sum.erase(monomial);
        }
    }
    return sum;
}

Form Algebra::power(const Form& base, long exponent) {
    if (exponent < 0) {
        if (base.empty()) return unlike_any();
        auto [monomial, coefficient] = std::pair<Monomial, mpq_class>(*packed(base).begin());
        for (auto& factor : monomial) factor.second = -factor.second;
        return power({{monomial, 1 / coefficient}}, -exponent);
    }
    if (exponent <= 1) return exponent == 0 ? constant_form(1) : base;
    if (const Form* square = exponent == 2 ? argument_of(Op::sqrt, base) : nullptr) return *square;
    const Form half = power(base, exponent / 2);
    return exponent % 2 == 0 ? product(half, half) : product(product(half, half), base);
}

/// Brings the angle to u + r pi, with a positive first term in u and r from 0 up to 1. Without u, r is 1/2 at
/// most.
Form Algebra::sine(Form angle) {
    const auto pi = angle.extract(pi_times(1).begin()->first);
    mpq_class turn = pi ? pi.mapped() : mpq_class(0);
    int sign = angle.empty() ? 1 : sgn(angle.begin()->second);
    angle = plus({}, sign, angle);
    turn *= sign;
    mpz_class whole;
    mpz_fdiv_q(whole.get_mpz_t(), turn.get_num_mpz_t(), turn.get_den_mpz_t());
    turn -= whole;
    if (whole % 2 != 0) sign = -sign;
    if (angle.empty()) {
        if (2 * turn > 1) turn = 1 - turn;
        if (turn == 0) return {};
        // At a sixth, a quarter, a third and a half of pi it is half the root of 1, 2, 3 and 4.
        constexpr std::array parts{6, 4, 3, 2};
        for (int k = 0; k < 4; ++k) {
            if (turn * parts[k] == 1)
                return plus({}, mpq_class(sign, 2), apply({.op = Op::sqrt}, constant_form(k + 1), {}, {}));
        }
    }
    return plus({}, sign, atom({.op = Op::sin}, {plus(angle, 1, pi_times(turn))}));
}

/// Where a function's value is plain.
std::optional<Form> Algebra::known_value(Op op, const Form& a, const Form& b) {
    if (const Form* inner = op == Op::exp   ? argument_of(Op::log, a)
                            : op == Op::log ? argument_of(Op::exp, a)
                                            : nullptr)
        return *inner;
    if (const auto gap = rational(plus(a, -1, b))) {
        if (op == Op::min || op == Op::max) return (*gap < 0) == (op == Op::min) ? a : b;
        if (op == Op::less) return constant_form(*gap < 0 ? 1 : 0);
        if (op == Op::less_equal) return constant_form(*gap <= 0 ? 1 : 0);
        if (op == Op::equal) return constant_form(*gap == 0 ? 1 : 0);
    }
    const std::optional<mpq_class> x = rational(a);
    if (!x) return std::nullopt;
    if (op == Op::abs || (op == Op::hypot && b.empty())) return constant_form(abs(*x));
    if (op == Op::sign) return constant_form(sgn(*x));
    if (op == Op::sqrt && *x >= 0) {
        const mpq_class root(sqrt(x->get_num()), sqrt(x->get_den()));
        if (root.get_num() * root.get_num() == x->get_num() &&
            root.get_den() * root.get_den() == x->get_den())
            return constant_form(root);
    }
    if (*x == 0) {
        if (is_odd(op) || op == Op::expm1 || op == Op::log1p ||
            (op == Op::pow && rational(b).value_or(0) > 0))
            return Form{};
        if (op == Op::exp || op == Op::cosh || op == Op::erfc) return constant_form(1);
        if (op == Op::acos) return pi_times({1, 2});
    }
    if (*x == 1) {
        if (op == Op::log || op == Op::log2 || op == Op::log10 || op == Op::acos || op == Op::acosh)
            return Form{};
        if (op == Op::pow || op == Op::cbrt) return a;
        if (op == Op::asin || op == Op::atan) return pi_times({1, op == Op::asin ? 2 : 4});
    }
    return std::nullopt;
}

Form Algebra::apply(const Node& node, const Form& a, const Form& b, const Form& c) {
    const Op op = node.op;
    if (op == Op::add || op == Op::subtract) return plus(a, op == Op::add ? 1 : -1, b);
    if (op == Op::negate) return negated(a);
    if (op == Op::multiply) return product(a, b);
    if (op == Op::divide) return product(a, power(b, -1));
    if (op == Op::integer_power) return power(a, node.immediate);
    if (op == Op::where_defined) return a;
    if (op == Op::sin) return sine(a);
    if (op == Op::cos) return sine(plus(a, 1, pi_times({1, 2})));
    if (op == Op::tan) return product(sine(a), power(apply({.op = Op::cos}, a, {}, {}), -1));
    if (const auto condition = op == Op::select ? rational(a) : std::nullopt) return *condition != 0 ? b : c;
    if (const auto exponent = op == Op::pow ? rational(b) : std::nullopt) {
        if (exponent->get_den() == 1 && abs(*exponent) <= largest_exponent)
            return power(a, exponent->get_num().get_si());
        if (2 * *exponent == 1) return apply({.op = Op::sqrt}, a, {}, {});
    }
    if ((is_odd(op) || op == Op::abs || op == Op::cosh) && !a.empty() && a.begin()->second < 0) {
        return plus({}, is_odd(op) ? -1 : 1, apply(node, negated(a), b, c));
    }
    std::optional<Form> value = known_value(op, a, b);
    return value ? *std::move(value) : atom(node, {a, b, c});
}

Form Algebra::of_literal(const Literal& literal) {
    if (literal.is_exact()) return std::isfinite(literal.value) ? constant_form(literal.value) : unlike_any();
    const std::size_t mark = literal.decimal.find('e');
    const long exponent = std::stol(literal.decimal.substr(mark + 1));
    if (std::abs(exponent) > largest_exponent || mark > largest_exponent) {
        return long_literals_.try_emplace(literal.decimal, unlike_any()).first->second;
    }
    return product(constant_form(mpz_class(literal.decimal.substr(0, mark), 10)),
                   power(constant_form(10), exponent));
}

std::vector<Form> Algebra::forms_of(const Tape& tape, const Inputs& inputs) {
    std::vector<Form> values(tape.steps.size() +
                             1);  // An absent argument, -1, reads the spare first element.
    auto result = values.begin() + 1;
    for (const Node& step : tape.steps) {
        const auto [a, b, c] = step.args;
        if (work_ > most_work) {
            *result = unlike_any();
        } else if (step.op == Op::literal) {
            *result = of_literal(tape.literals[step.immediate]);
        } else if (a != no_node) {
            *result = apply(step, values[a + 1], values[b + 1], values[c + 1]);
        } else {
            *result =
                inputs && (step.op == Op::unknown || step.op == Op::parameter) ? inputs(step) : atom(step);
        }
        if (is_large(*result)) *result = packed(*result);
        work_ += 1 + result++->size();
    }
    std::vector<Form> outputs;
    outputs.reserve(tape.outputs.size());
    for (const NodeId output : tape.outputs) outputs.push_back(values[output + 1]);
    return outputs;
}

Form Algebra::form_of(const Number& number) {
    return number.exact ? forms_of(*number.exact).front() : of_literal({number.value});
}

}  // namespace rootsweep
