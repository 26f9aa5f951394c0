#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "codegen/method.hpp"
#include "model/problem.hpp"

namespace rootsweep {

/// A problem's expressions in the form that is quickest to evaluate, for one method.
/// Rounding may differ from the text's by a few ulps, which a search can bear: verdicts never use this.
struct Lowered {
    /// Literals are finite doubles, `Op::parameter` stands for a uniform, and there is no `pi` or
    /// `integer_power`.
    Graph graph;
    int unknowns = 0;
    std::vector<NodeId> residuals;
    std::vector<JacobianEntry> jacobian;  ///< Empty for a method that is a formula.
    std::vector<NodeId> next;             ///< Only for such a method.
    /// Only for a parameter plane, whose two parameters are the first two uniforms and differ from start to
    /// start: each unknown's `start` formula or 0.
    std::vector<NodeId> start;
    /// The truth of all the conditions: for a parameter plane, and for a flow or a map that has any.
    std::vector<NodeId> allowed;
    /// For a flow that has switching surfaces, as in codegen/switches.hpp.
    std::vector<NodeId> time_to_switch;
    /// For a flow that has events, as in codegen/event_formulas.hpp.
    std::vector<NodeId> fires;
    std::vector<NodeId> jump;
    /// From the parameters to the uniforms: the values that do not depend on the unknowns, which the host
    /// computes.
    Tape uniforms;
    /// Newton's step is taken in complex arithmetic. `jacobian` is still that of the real and imaginary
    /// parts, but the columns of the imaginary parts repeat the others' nodes.
    bool is_analytic = false;

    /// The residuals with the Jacobian's entries, or else the next point.
    std::vector<NodeId> main_outputs() const;
    /// Whether its tape can run in SIMD lanes, which take no special function and no integral.
    bool suits_lanes() const { return !graph.holds(Op::special) && !graph.holds(Op::abscissa); }
    /// For code that solves an analytic system as a complex one, and so needs only half of the Jacobian.
    Lowered without_repeated_columns() const;
};

/// `iteration` names the user's, and `plane` holds the positions of a parameter plane's parameters. Throws
/// InputError when the problem does not suit the method.
Lowered lower(const Problem& problem, Method method, std::string_view iteration = {},
              std::span<const int> plane = {});

/// Any nodes of the problem's graph, which become the `residuals`.
Lowered lower_outputs(const Problem& problem, const std::vector<NodeId>& outputs);

/// The residuals and the Jacobian, for a kernel in which each start has its own parameters. Those are the
/// first uniforms, and the host works out nothing that depends on them.
Lowered lower_with_parameters(const Problem& problem);

}  // namespace rootsweep
