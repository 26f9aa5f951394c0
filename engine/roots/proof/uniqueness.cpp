#include "roots/proof/uniqueness.hpp"

#include <Eigen/LU>

#include "numeric/krawczyk.hpp"

namespace rootsweep {
namespace {

/// A left inverse, from the rows that pivoting picks. Rows and columns are equilibrated, so that units do not
/// sway the choice.
Eigen::MatrixXd left_inverse(const Eigen::MatrixXd& matrix) {
    const Eigen::VectorXd row_scales =
        (matrix.rowwise().lpNorm<Eigen::Infinity>().array() + interval::tiny).inverse();
    const Eigen::MatrixXd by_rows = row_scales.asDiagonal() * matrix;
    const Eigen::VectorXd column_scales =
        (by_rows.colwise().lpNorm<Eigen::Infinity>().array() + interval::tiny).inverse();
    Eigen::FullPivLU<Eigen::MatrixXd> factors(by_rows * column_scales.asDiagonal());
    factors.setThreshold(0);
    const Eigen::MatrixXd scaled_inverse = factors.solve(Eigen::MatrixXd(row_scales.asDiagonal()));
    return column_scales.asDiagonal() * scaled_inverse;
}

}  // namespace

bool holds_one_root_at_most(const Problem& problem, const Box& box) {
    const int equations = problem.equation_count();
    if (equations < problem.unknown_count()) return false;
    BoxEvaluator linearization(problem.linearization());
    const std::span<const interval::Enclosure> values = linearization(box, bounds_of(problem.parameters()));
    Eigen::MatrixXd centre = Eigen::MatrixXd::Zero(equations, problem.unknown_count());
    for_each_slope(problem, values, [&](int row, int column, const auto& slope) {
        centre(row, column) = middle(slope.range);
    });
    const Eigen::MatrixXd inverse = left_inverse(centre);

    Krawczyk<MidRadius, double> test(problem, {});
    test.inverse().assign(inverse.data(), inverse.data() + inverse.size());
    // Any e that the spread shrinks shows that its spectral radius is below 1.
    return test.find_spread(values) &&
           test.contracts(std::vector(box.size(), 1.0), std::vector(box.size(), 0x1p800));
}

}  // namespace rootsweep
