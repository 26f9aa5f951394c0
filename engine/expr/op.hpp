#pragma once

#include <cstdint>

#include "kernel/operations.hpp"

namespace rootsweep {

/// Every primitive operation on real numbers: the leaves, the rows of kernel/operations.hpp, and a few
/// of their own shape.
enum class Op : std::uint8_t {
    literal,    ///< The immediate indexes the literals.
    unknown,    ///< The immediate is the unknown's position.
    parameter,  ///< The immediate is the parameter's position.
    abscissa,   ///< The variable of a loop: of an integral, from 0 to 1. The immediate is 0 in a finished
                ///< graph.
    pi,
    RS_OPERATION_NAMES select,  ///< a != 0 ? b : c. The branch that is not taken may be undefined.
    special,                    ///< See expr/special/special.hpp.
    /// Of a over the abscissa. It is a loop over the nodes that depend on that, which `Tape::loops` lists. A
    /// loop may use the results of others, but not their variable.
    integral,
};

/// From here on, the kernels' own enums list the same operations in the same order.
inline constexpr Op first_with_arguments = static_cast<Op>(static_cast<int>(Op::pi) + 1);

/// The cases of a switch that are no row of the table.
#define RS_NO_ROW       \
    case Op::literal:   \
    case Op::unknown:   \
    case Op::parameter: \
    case Op::pi:        \
    case Op::select:    \
    case Op::special:   \
    case Op::abscissa:  \
    case Op::integral

}  // namespace rootsweep
