#include "expr/number.hpp"

namespace rootsweep {

Number Number::of(const Graph& graph, NodeId node) {
    if (const auto value = graph.exact_value(node)) return {.value = *value};
    auto tape = std::make_shared<const Tape>(make_tape(graph, {&node, 1}));
    return {Evaluator(*tape)({}, {}).front(), tape};
}

Number Number::from_decimal(std::string_view text) {
    Literal literal = Literal::parse(text);
    const double value = literal.value;
    if (literal.is_exact()) return {.value = value};
    return {value, std::make_shared<const Tape>(Tape{{Node{}}, {std::move(literal)}, {0}})};
}

}  // namespace rootsweep
