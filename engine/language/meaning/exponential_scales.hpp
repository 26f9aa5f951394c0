#pragma once

#include "expr/graph.hpp"

namespace rootsweep::language {

/// The same expression, with the exponential growth of I and decay of K cancelled wherever it meets its
/// like, so that I1(x)/I0(x) does not overflow. With `only_zeros_matter`, a factor that is common to the
/// whole expression is dropped too. An expression with neither function comes back as it is.
NodeId with_scales_cancelled(Graph& graph, NodeId expression, bool only_zeros_matter);

}  // namespace rootsweep::language
