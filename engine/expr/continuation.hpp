#pragma once

#include "expr/ball.hpp"
#include "expr/graph.hpp"

namespace rootsweep::special {

/// A real operation continued to complex balls as a holomorphic function. A piecewise one takes the piece
/// that the real parts choose. The result is not finite wherever that cannot be promised, which is always
/// safe: it only costs an integral its fast quadrature.
Ball continued(const Node& node, const Ball& a, const Ball& b, const Ball& c);

}  // namespace rootsweep::special
