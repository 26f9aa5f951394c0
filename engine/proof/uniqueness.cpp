#include "proof/uniqueness.hpp"

#include <Eigen/LU>

namespace rootsweep {
namespace {

using interval::Enclosure;
using interval::Grade;
using interval::Interval;
using interval::point;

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

/// For a matrix with no negative entry: a positive v with M v < v shows that its spectral radius is below 1.
bool contracts(const std::vector<double>& matrix, std::size_t size) {
    std::vector<double> weights(size, 1.0);
    std::vector<double> image(size);
    for (int attempt = 0; attempt < 16; ++attempt) {
        bool shrinks = true;
        for (std::size_t row = 0; row < size; ++row) {
            Interval total = point(0);
            for (std::size_t column = 0; column < size; ++column) {
                total = total + point(matrix[row * size + column]) * point(weights[column]);
            }
            image[row] = total.high;
            shrinks = shrinks && total.high < weights[row];
        }
        if (shrinks) return true;
        for (std::size_t row = 0; row < size; ++row) weights[row] = 1 + 1.25 * image[row];
    }
    return false;
}

}  // namespace

UniquenessTest::UniquenessTest(const Problem& problem)
    : problem_(problem),
      parameters_(bounds_of(problem.parameters())),
      linearization_(problem.linearization()) {}

bool UniquenessTest::passes(const Box& box) {
    const std::size_t unknowns = box.size();
    const std::size_t equations = problem_.equation_count();
    if (equations < unknowns) return false;
    const std::span<const Enclosure> values = linearization_(box, parameters_);
    for (const Enclosure& residual : values.first(equations)) {
        if (residual.grade != Grade::continuous) return false;
    }

    const std::vector<JacobianEntry>& entries = problem_.jacobian();
    const std::span<const Enclosure> slopes = values.subspan(equations);
    Eigen::MatrixXd centre = Eigen::MatrixXd::Zero(problem_.equation_count(), problem_.unknown_count());
    for (std::size_t entry = 0; entry < entries.size(); ++entry) {
        if (slopes[entry].grade == Grade::maybe_undefined || !is_bounded(slopes[entry].range)) return false;
        centre(entries[entry].row, entries[entry].column) = middle(slopes[entry].range);
    }
    const Eigen::MatrixXd inverse = left_inverse(centre);
    if (!inverse.allFinite()) return false;

    std::vector<Interval> defect(unknowns * unknowns, point(0));  // I - inverse * J
    for (std::size_t row = 0; row < unknowns; ++row) {
        defect[row * unknowns + row] = point(1);
        for (std::size_t entry = 0; entry < entries.size(); ++entry) {
            Interval& cell = defect[row * unknowns + entries[entry].column];
            cell = cell -
                   point(inverse(static_cast<Eigen::Index>(row), entries[entry].row)) * slopes[entry].range;
        }
    }
    std::vector<double> sizes;
    sizes.reserve(defect.size());
    for (const Interval& cell : defect) sizes.push_back(magnitude(cell));
    return contracts(sizes, unknowns);
}

}  // namespace rootsweep
