#include "model/polynomial.hpp"

#include <cmath>

namespace rootsweep {
namespace {

using Integer =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

/// In operations on small terms, each of some 100 ns. A network of 3,000 reactions fits.
constexpr std::size_t most_work = 1'000'000;
/// A product of sums with more terms than this is left as it is.
constexpr std::size_t most_terms_in_a_product = 1024;
constexpr int largest_power = 64;
constexpr int largest_decimal_exponent = 400;
constexpr std::size_t longest_decimal = 100;

Rational integer(const Integer& value) {
    return {value};
}

std::optional<Rational> rational_of(const Literal& literal) {
    if (literal.is_exact()) return Rational(literal.value);
    if (literal.decimal.size() > longest_decimal) return std::nullopt;
    const std::size_t mark = literal.decimal.find('e');
    const long long exponent = std::stoll(literal.decimal.substr(mark + 1));
    if (std::abs(exponent) > largest_decimal_exponent) return std::nullopt;
    const Rational digits = integer(Integer(literal.decimal.substr(0, mark)));
    const Rational scale = integer(pow(Integer(10), static_cast<unsigned>(std::abs(exponent))));
    return exponent < 0 ? digits / scale : digits * scale;
}

}  // namespace

Monomial product(const Monomial& a, const Monomial& b, int power) {
    Monomial result;
    auto left = a.begin();
    for (const auto& [atom, exponent] : b) {
        while (left != a.end() && left->first < atom) result.push_back(*left++);
        const int sum = power * exponent + (left != a.end() && left->first == atom ? left++->second : 0);
        if (std::abs(sum) > largest_power * largest_power) throw Algebra::Exhausted();
        if (sum != 0) result.emplace_back(atom, sum);
    }
    result.insert(result.end(), left, a.end());
    return result;
}

void Algebra::spend(std::size_t work) {
    if ((work_ += work) > most_work) throw Exhausted();
}

void Algebra::add(Polynomial& sum, const Polynomial& addend, const Rational& coefficient,
                  const Monomial& monomial) {
    for (const auto& [atoms, factor] : addend) {
        const auto term = sum.try_emplace(product(atoms, monomial)).first;
        term->second += coefficient * factor;
        const std::size_t words =
            numerator(term->second).backend().size() + denominator(term->second).backend().size();
        spend(words * words + term->first.size() / 4);
        if (term->second == 0) sum.erase(term);
    }
}

Polynomial Algebra::times(const Polynomial& a, const Polynomial& b) {
    Polynomial result;
    for (const auto& [monomial, coefficient] : a) add(result, b, coefficient, monomial);
    return result;
}

/// The same operation on equal arguments is one atom, however they were written.
Polynomial Algebra::atom(NodeId id, const Node& node, std::vector<Polynomial> arguments) {
    const NodeId first =
        atoms_.try_emplace({node.op, node.immediate, std::move(arguments)}, id).first->second;
    return {{{{first, 1}}, 1}};
}

Polynomial Algebra::raised(NodeId id, const Polynomial& base, int exponent) {
    const bool multiplies_out =
        base.size() == 1 || (exponent > 0 && std::pow(base.size(), exponent) <= most_terms_in_a_product);
    Polynomial factor = multiplies_out ? base : whole(id, base);
    if (exponent < 0) factor = {{product({}, factor.begin()->first, -1), 1 / factor.begin()->second}};
    Polynomial result{{{}, 1}};
    for (int count = 0; count < std::abs(exponent); ++count) result = times(result, factor);
    return result;
}

Polynomial Algebra::apply(NodeId id, const Node& node, std::vector<Polynomial> arguments) {
    if (node.op == Op::add || node.op == Op::subtract) {
        if (node.op == Op::add && arguments[0].size() < arguments[1].size()) arguments[0].swap(arguments[1]);
        add(arguments[0], arguments[1], node.op == Op::add ? 1 : -1);
        return std::move(arguments[0]);
    }
    if (node.op == Op::negate) return times({{{}, -1}}, arguments[0]);
    if (node.op == Op::divide) return times(arguments[0], raised(node.args[1], arguments[1], -1));
    if (node.op == Op::integer_power && std::abs(node.immediate) <= largest_power)
        return raised(node.args[0], arguments[0], node.immediate);
    if (node.op == Op::multiply) {
        const std::size_t terms = arguments[0].size() * arguments[1].size();
        if (terms <= std::max({most_terms_in_a_product, arguments[0].size(), arguments[1].size()}))
            return times(arguments[0], arguments[1]);
    }
    return atom(id, node, std::move(arguments));
}

std::vector<Polynomial> Algebra::expand(const Graph& graph, std::span<const NodeId> outputs) {
    const std::vector<NodeId> nodes = graph.reachable(outputs);
    spend(nodes.size());
    std::vector<int> uses(graph.size());
    for (const NodeId id : outputs) ++uses[id];
    for (const NodeId id : nodes) {
        for (const NodeId argument : graph[id].args) {
            if (argument != no_node) ++uses[argument];
        }
    }
    std::vector<Polynomial> expanded(graph.size());
    // The last use takes the polynomial itself, so a long sum is never copied.
    const auto take = [&](NodeId id) {
        if (--uses[id] == 0) return std::move(expanded[id]);
        spend(expanded[id].size());
        return expanded[id];
    };
    for (const NodeId id : nodes) {
        const Node& node = graph[id];
        if (const auto value = node.op == Op::literal ? rational_of(graph.literal_of(id)) : std::nullopt) {
            if (*value != 0) expanded[id] = {{{}, *value}};
            continue;
        }
        std::vector<Polynomial> arguments;
        for (const NodeId argument : node.args) {
            if (argument != no_node) arguments.push_back(take(argument));
        }
        expanded[id] = apply(id, node, std::move(arguments));
    }
    std::vector<Polynomial> results;
    for (const NodeId id : outputs) results.push_back(take(id));
    return results;
}

NodeId node_of(Graph& graph, const Rational& coefficient, const Monomial& monomial) {
    NodeId above = graph.decimal(numerator(coefficient).str());
    NodeId below = graph.decimal(denominator(coefficient).str());
    for (const auto& [atom, exponent] : monomial) {
        NodeId& side = exponent > 0 ? above : below;
        side = graph.apply(Op::multiply, side, graph.integer_power(atom, std::abs(exponent)));
    }
    return graph.apply(Op::divide, above, below);
}

}  // namespace rootsweep
