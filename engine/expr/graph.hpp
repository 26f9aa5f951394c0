#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "expr/op.hpp"

namespace rootsweep {

/// A node's position. Arguments always come before the nodes that use them, so no pass needs recursion.
using NodeId = std::int32_t;
inline constexpr NodeId no_node = -1;

struct Node {
    Op op = Op::literal;
    std::int32_t immediate = 0;
    std::array<NodeId, 3> args{no_node, no_node, no_node};

    bool operator==(const Node&) const = default;
};

/// The immediate of a `select` whose branches agree where its condition changes, so that it makes no jump.
inline constexpr std::int32_t seamless_select = 1;

struct Literal {
    double value = 0;     ///< The nearest double: 0 or infinite beyond its range.
    std::string decimal;  ///< The exact value, such as "-1.5e-3". Empty when `value` is exact.

    /// `text` is digits with an optional sign, point and exponent. Throws InputError otherwise.
    static Literal parse(std::string_view text);
    bool is_exact() const { return decimal.empty(); }
    bool operator==(const Literal&) const = default;
};

/// An arena of deduplicated expressions over the reals. A value type; const access is thread-safe.
/// It simplifies only where the value and the domain stay exactly the same.
class Graph {
public:
    NodeId literal(const Literal& literal);
    NodeId decimal(std::string_view text) { return literal(Literal::parse(text)); }
    NodeId number(double exact) { return literal({.value = exact}); }
    NodeId unknown(int position) { return intern({.op = Op::unknown, .immediate = position}); }
    NodeId parameter(int position) { return intern({.op = Op::parameter, .immediate = position}); }
    NodeId pi() { return intern({.op = Op::pi}); }

    /// `Op::pow` with an integer literal for its exponent becomes `Op::integer_power`.
    NodeId apply(Op op, NodeId a, NodeId b = no_node, NodeId c = no_node);
    NodeId integer_power(NodeId base, int exponent);
    /// Adds a node that is no literal, simplified as `apply` would.
    NodeId add(const Node& node);

    const Node& operator[](NodeId id) const { return nodes_[id]; }
    NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
    const Literal& literal_of(NodeId id) const { return literals_[nodes_[id].immediate]; }
    /// The node's value, if it is a literal that a double holds exactly.
    std::optional<double> exact_value(NodeId id) const;
    bool depends_on_unknowns(NodeId id) const { return (inputs_[id] & uses_unknowns) != 0; }
    bool is_constant(NodeId id) const { return inputs_[id] == 0; }

    /// The nodes that `outputs` need, in ascending order. Takes time in proportion to their number.
    std::vector<NodeId> reachable(std::span<const NodeId> outputs) const;

private:
    static constexpr std::uint8_t uses_unknowns = 1;
    static constexpr std::uint8_t uses_parameters = 2;

    std::optional<NodeId> simplified(const Node& node);
    NodeId intern(const Node& node);
    std::size_t bucket_for(const Node& node) const;

    std::vector<Node> nodes_;
    std::vector<std::uint8_t> inputs_;
    std::vector<NodeId> buckets_ = std::vector<NodeId>(64, no_node);  // Open addressing, at most half full.
    std::vector<Literal> literals_;
    std::unordered_map<std::string, NodeId> literal_nodes_;
};

}  // namespace rootsweep
