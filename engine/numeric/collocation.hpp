#pragma once

#include <deque>

#include "numeric/linear_solver.hpp"
#include "numeric/linearization.hpp"
#include "numeric/piecewise.hpp"
#include "numeric/residual_map.hpp"
#include "numeric/rotations.hpp"

namespace rootsweep {

/// x' = f(x, c, t) for t from 0 to 1, with further conditions, as equations for a Piecewise: the polynomials
/// obey the rates at the Gauss points. At the mesh points that is of order 8 (Ascher, Mattheij and Russell,
/// Numerical Solution of Boundary Value Problems for Ordinary Differential Equations, chapter 5).
///
/// A solve takes time in proportion to the intervals. It eliminates each interval's inner nodes, and then the
/// mesh points one by one, by rotations: partial pivoting would let errors grow as fast as the flow's own
/// (Wright 1992). Solves with the transpose are not offered.
class Collocation : public ResidualMap {
public:
    /// Gives the conditions' residuals, and adds their slopes to `rows`, each as long as `x`.
    using Conditions =
        std::function<void(const Piecewise& x, std::span<double> residuals, std::span<double> rows)>;

    /// The unknowns of `rates` are the states, the constants, and then t. Its first equations are the states'
    /// rates; or one that is no rate is algebraic. There is a condition for each state and constant, less one
    /// for a curve.
    Collocation(Problem rates, int states, int condition_count, Conditions conditions);

    /// Takes the mesh from `scales`, which has the length that counts as large for each unknown.
    void set_mesh(Piecewise scales);
    const Piecewise& scales() const { return scales_; }
    const Problem& rates() const { return rates_; }

    std::span<const double> linearize(std::span<const double> x) override;
    bool factor(std::span<const double> border) override;
    bool solve(std::span<double> vector, bool is_transposed) override;
    Determinant determinant() const override;

    /// An estimate for each interval, against the scales, from how far the polynomials miss the rates between
    /// the nodes.
    std::vector<double> interval_errors(const Piecewise& solution, const Piecewise& scales);

private:
    /// Unknowns are in units of their scales, an interval's nodes in those of its start.
    struct Interval {
        explicit Interval(int size) : inner(size) {}

        LinearSolver inner;
        std::vector<double>
            response;  ///< Of the inner nodes to the start and the constants, column after column.
        /// Two block rows over the start, x(0), the end and the constants. The upper one gives the start.
        std::vector<double> panel;
        Rotations rotations;
        std::vector<double> multipliers;  ///< Of that row, for each condition.
    };

    bool is_algebraic(int state) const { return !rates_.system().equations[state].rate_of; }
    const double* units_at(int point) const {
        return scales_.node(point * Piecewise::nodes_per_interval).data();
    }
    bool eliminate_inner_nodes(int j);
    void condense_conditions(std::span<const double> border);
    void eliminate_mesh_point(int j);
    bool factor_ends();

    Problem rates_;
    Linearization linearization_{rates_};
    int n_;
    int constants_;
    int condition_count_;
    Conditions conditions_;
    Piecewise scales_;
    Piecewise x_;
    std::vector<double> residuals_;
    std::vector<double> slopes_;  // At each Gauss point, by the states and the constants, row after row.
    std::vector<double> rows_;    // Of the conditions.
    // What `factor` leaves.
    std::deque<Interval> intervals_;
    std::vector<double> dense_;  // The conditions and the border, condensed.
    LinearSolver ends_;          // For x(0), x(1) and the constants.
};

/// The matrix a_ik of the Runge-Kutta method that collocates at these shares of a step, row after row.
std::vector<double> runge_kutta_matrix(std::span<const double> shares);

}  // namespace rootsweep
