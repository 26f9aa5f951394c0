#pragma once

// The special functions. To the graph they are all one operation, `Op::special`, whose immediate is a `Call`
// and whose arguments are the order (0 where there is none), x, and for a complex argument x + iy also y.
// Each family is one header of this folder: its kernel code, then for the host its rows.

#include <mpfi.h>

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "expr/operations.hpp"
#include "kernel/interval/functions.hpp"

namespace rootsweep::special {

class Ball;

/// What the argument other than x is, and where it is written.
enum class Order {
    none,
    real,         ///< First, and any real number.
    positive,     ///< First, and any positive number.
    whole_first,  ///< A constant whole number.
    whole_last,   ///< The same, and 0 if it is left out.
};

/// What the language and the code generator know of a function.
struct Function {
    std::string_view name;  ///< Also of its kernel code.
    std::string_view help;  ///< Empty if the name belongs to a row of kernel/operations.hpp.
    Order order = Order::none;
    int lowest_order = 0;  ///< Of a whole one, for a real argument.
    int highest_order = 0;
    std::string_view header;
    bool takes_real = false;
    bool takes_complex = false;
};

std::span<const Function> functions();
/// The position in `functions()` of a name that is there.
int position_of(std::string_view name);

struct Call {
    static constexpr int most_by_order = 15;

    int function = 0;
    int by_order = 0;  ///< How often it is differentiated by its order.
    bool is_complex = false;
    bool is_imaginary = false;  ///< The node is the imaginary part of the value.

    static Call of(int immediate) {
        return {immediate >> 6, immediate >> 2 & most_by_order, (immediate & 2) != 0, (immediate & 1) != 0};
    }
    int immediate() const {
        return function << 6 | by_order << 2 | (is_complex ? 2 : 0) | (is_imaginary ? 1 : 0);
    }
};

/// The node for `call`. `y` is `no_node` unless the call is complex.
NodeId add_call(Graph& graph, Call call, NodeId order, NodeId x, NodeId y = no_node);

/// The derivative of such a node. Throws InputError beyond `Call::most_by_order`.
Term chain_rule(const Chain& at);

/// The closed edge of a function's domain, or its poles.
struct DomainEnd {
    NodeId gap;                   ///< Zero there.
    std::optional<double> value;  ///< Absent at a pole.
};
/// Whether a node's function has poles, or else whether it has a closed edge.
bool has_edge(const Node& node, bool pole);
/// For a node that has one or the other, and has its arguments in `graph`.
DomainEnd edge_of(Graph& graph, const Node& node);

/// What is known of a function over a box, with the meanings that `rootsweep::DecoratedInterval` gives them.
struct Grades {
    bool empty = false;
    bool defined = true;
    bool continuous = true;
    bool smooth = true;

    /// Each grade presumes the one before.
    void make_consistent() {
        defined = defined && !empty;
        continuous = continuous && defined;
        smooth = smooth && continuous;
    }
};

/// Sets `range` at its own precision. With `is_point`, the box stands for one point, which lies on any pole
/// or edge that the box touches. A real call ignores `y`.
Grades enclose(int immediate, mpfi_srcptr order, mpfi_srcptr x, mpfi_srcptr y, bool is_point, mpfi_ptr range);

/// The node's holomorphic continuation over complex balls. It is not finite unless that exists throughout.
Ball continued(int immediate, const Ball& order, const Ball& x, const Ball& y);

}  // namespace rootsweep::special
