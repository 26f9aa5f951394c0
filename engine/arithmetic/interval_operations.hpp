#pragma once

#include "arithmetic/interval_evaluator.hpp"

namespace rootsweep {

/// Sets the range of `result`, and lowers its flags as this operation alone demands.
/// For every operation that has arguments but `select`. One of one argument ignores `b`.
void apply_to_intervals(const Node& node, const Interval& a, const Interval& b, EdgeRule edge_rule,
                        DecoratedInterval& result);

}  // namespace rootsweep
