#include "expr/graph.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <queue>

#include "base/errors.hpp"
#include "base/interruption.hpp"

namespace rootsweep {
namespace {

constexpr double largest_exact_integer = 0x1p53;
constexpr double largest_integer_exponent = 1 << 30;

bool is_small_integer(double value) {
    return std::abs(value) < largest_exact_integer && value == std::trunc(value);
}

/// A decimal as significant digits times a power of ten.
struct Scientific {
    std::string digits;
    long long exponent = 0;
};

Scientific to_scientific(std::string_view text) {
    constexpr long long huge_exponent = 1'000'000'000'000;
    Scientific result;
    const std::size_t mark = text.find_first_of("eE");
    if (mark != std::string_view::npos) {
        for (const char digit : text.substr(mark + 1)) {
            if (digit >= '0') result.exponent = std::min(huge_exponent, result.exponent * 10 + (digit - '0'));
        }
        if (text[mark + 1] == '-') result.exponent = -result.exponent;
    }
    bool after_point = false;
    for (const char symbol : text.substr(0, mark)) {
        after_point = after_point || symbol == '.';
        if (symbol < '0') continue;
        if (after_point) --result.exponent;
        if (symbol != '0' || !result.digits.empty()) result.digits += symbol;
    }
    for (; result.digits.ends_with('0'); ++result.exponent) result.digits.pop_back();
    return result;
}

bool equals_exactly(const Scientific& wanted, double value) {
    // The decimals of a binary fraction end in 5, so most numbers need no long expansion.
    if (wanted.exponent < 0 && !wanted.digits.ends_with('5')) return false;
    constexpr int most_digits_of_a_double = 767;
    std::array<char, most_digits_of_a_double + 16> text{};
    const auto end = std::to_chars(text.data(), text.data() + text.size(), value,
                                   std::chars_format::scientific, most_digits_of_a_double);
    const Scientific held = to_scientific({text.data(), end.ptr});
    return held.digits == wanted.digits && held.exponent == wanted.exponent;
}

std::optional<double> integer_result(Op op, double a, double b) {
    if (!is_small_integer(a) || !is_small_integer(b)) return std::nullopt;
    double result = std::numeric_limits<double>::quiet_NaN();
    if (op == Op::add) result = a + b;
    if (op == Op::subtract) result = a - b;
    if (op == Op::multiply) result = a * b;
    if (op == Op::divide && b != 0 && std::fmod(a, b) == 0) result = a / b;
    return is_small_integer(result) ? std::optional(result) : std::nullopt;
}

}  // namespace

Literal Literal::parse(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc::invalid_argument || end != text.data() + text.size() ||
        text.find_first_of("nN") != std::string_view::npos) {
        throw InputError("'" + std::string(text) + "' is not a number");
    }
    const Scientific exact = to_scientific(text);
    if (exact.digits.empty()) return {};
    if (error == std::errc::result_out_of_range) {
        const bool overflows = exact.exponent + std::ssize(exact.digits) > 0;
        value = std::copysign(overflows ? HUGE_VAL : 0.0, text.starts_with('-') ? -1.0 : 1.0);
    } else if ((exact.exponent >= 0 && is_small_integer(value)) || equals_exactly(exact, value)) {
        return {.value = value};
    }
    return {value, (text.starts_with('-') ? "-" : "") + exact.digits + "e" + std::to_string(exact.exponent)};
}

NodeId Graph::literal(const Literal& literal) {
    const double value = literal.value + 0.0;  // The reals have one zero.
    std::string key =
        literal.is_exact() ? std::to_string(std::bit_cast<std::uint64_t>(value)) : literal.decimal;
    const auto [known, is_new] = literal_nodes_.try_emplace(std::move(key), size());
    if (is_new) {
        intern({.op = Op::literal, .immediate = static_cast<std::int32_t>(literals_.size())});
        literals_.push_back({value, literal.decimal});
    }
    return known->second;
}

NodeId Graph::apply(Op op, NodeId a, NodeId b, NodeId c) {
    return add({.op = op, .args = {a, b, c}});
}

NodeId Graph::integer_power(NodeId base, int exponent) {
    return add({.op = Op::integer_power, .immediate = exponent, .args = {base, no_node, no_node}});
}

NodeId Graph::add(const Node& node) {
    if (const auto simpler = simplified(node)) return *simpler;
    Node canonical = node;
    const bool commutes = node.op == Op::add || node.op == Op::multiply;
    if (commutes && node.args[0] > node.args[1]) std::swap(canonical.args[0], canonical.args[1]);
    return intern(canonical);
}

std::optional<double> Graph::exact_value(NodeId id) const {
    if (id == no_node || nodes_[id].op != Op::literal || !literal_of(id).is_exact()) return std::nullopt;
    return literal_of(id).value;
}

std::optional<NodeId> Graph::simplified(const Node& node) {
    const auto [a, b, c] = node.args;
    const std::optional<double> left = exact_value(a);
    const std::optional<double> right = exact_value(b);
    if (left && right) {
        if (const auto folded = integer_result(node.op, *left, *right)) return number(*folded);
    }
    switch (node.op) {
        case Op::add:
            if (left == 0.0) return b;
            if (right == 0.0) return a;
            break;
        case Op::subtract:
            if (right == 0.0) return a;
            if (left == 0.0) return apply(Op::negate, b);
            break;
        case Op::multiply:
            if (left == 1.0) return b;
            [[fallthrough]];
        case Op::divide:
            if (right == 1.0) return a;
            break;
        case Op::negate:
            if (left) return number(-*left);
            if (nodes_[a].op == Op::negate) return nodes_[a].args[0];
            break;
        case Op::pow:
            if (right && is_small_integer(*right) && std::abs(*right) <= largest_integer_exponent) {
                return integer_power(a, static_cast<int>(*right));
            }
            break;
        case Op::integer_power:
            if (node.immediate == 1) return a;
            if (left && is_small_integer(*left) && node.immediate >= 0) {
                const double power = std::pow(*left, node.immediate);
                if (is_small_integer(power)) return number(power);
            }
            break;
        case Op::select:
            if (left) return *left != 0 ? b : c;
            break;
        default:
            break;
    }
    return std::nullopt;
}

std::size_t Graph::bucket_for(const Node& node) const {
    std::uint64_t hash = static_cast<std::uint64_t>(node.op) + 1;
    for (const std::int32_t field : {node.immediate, node.args[0], node.args[1], node.args[2]}) {
        hash = (hash ^ static_cast<std::uint32_t>(field)) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    const std::size_t mask = buckets_.size() - 1;
    std::size_t bucket = hash & mask;
    while (buckets_[bucket] != no_node && nodes_[buckets_[bucket]] != node) bucket = (bucket + 1) & mask;
    return bucket;
}

NodeId Graph::intern(const Node& node) {
    const std::size_t bucket = bucket_for(node);
    if (buckets_[bucket] != no_node) return buckets_[bucket];

    if (size() % 4096 == 0) checkpoint();
    std::uint8_t inputs = 0;
    if (node.op == Op::unknown) inputs = uses_unknowns;
    if (node.op == Op::parameter) inputs = uses_parameters;
    for (const NodeId arg : node.args) {
        if (arg != no_node) inputs |= inputs_[arg];
    }
    const NodeId id = size();
    nodes_.push_back(node);
    inputs_.push_back(inputs);
    buckets_[bucket] = id;
    if (2 * nodes_.size() > buckets_.size()) {
        buckets_.assign(2 * buckets_.size(), no_node);
        for (NodeId known = 0; known < size(); ++known) buckets_[bucket_for(nodes_[known])] = known;
    }
    return id;
}

std::vector<NodeId> Graph::reachable(std::span<const NodeId> outputs) const {
    std::priority_queue<NodeId> pending(outputs.begin(), outputs.end());
    std::vector<NodeId> found;
    while (!pending.empty()) {
        const NodeId id = pending.top();
        pending.pop();
        if (!found.empty() && found.back() == id) continue;
        found.push_back(id);
        for (const NodeId arg : nodes_[id].args) {
            if (arg != no_node) pending.push(arg);
        }
    }
    std::reverse(found.begin(), found.end());
    return found;
}

}  // namespace rootsweep
