#include "numeric/schur_form.hpp"

#include <Eigen/Eigenvalues>
#include <cfloat>

#include "numeric/newton.hpp"

namespace rootsweep {

SchurForm::SchurForm(const Eigen::MatrixXd& matrix) {
    const Eigen::RealSchur<Eigen::MatrixXd> schur(matrix, false);
    const Eigen::MatrixXd& blocks = schur.matrixT();
    if (schur.info() != Eigen::Success || !blocks.allFinite()) return;
    triangle_ = blocks.cast<std::complex<double>>();
    rounding_ = std::max(DBL_EPSILON * blocks.cwiseAbs().maxCoeff(), DBL_MIN);
    for (Eigen::Index k = 0; k < blocks.rows(); ++k) {
        if (k + 1 == blocks.rows() || blocks(k + 1, k) == 0) {
            values_.emplace_back(blocks(k, k));
            continue;
        }
        // A block of two has a complex pair. A rotation onto an eigenvector makes it triangular.
        const double size = blocks.block<2, 2>(k, k).cwiseAbs().maxCoeff();
        const Eigen::Matrix2d block = blocks.block<2, 2>(k, k) / size;
        const double half = (block(0, 0) - block(1, 1)) / 2;
        const std::complex<double> value(block(1, 1) + half,
                                         std::sqrt(std::abs(half * half + block(0, 1) * block(1, 0))));
        Eigen::JacobiRotation<std::complex<double>> rotation;
        rotation.makeGivens(value - block(1, 1), block(1, 0));
        triangle_.applyOnTheLeft(k, k + 1, rotation.adjoint());
        triangle_.applyOnTheRight(k, k + 1, rotation);
        values_.insert(values_.end(), {size * value, size * std::conj(value)});
        ++k;
    }
}

double SchurForm::condition(int position) const {
    const std::complex<double> value = triangle_(position, position);
    const auto inverse_gap = [&](Eigen::Index i) {
        const std::complex<double> gap = (value - triangle_(i, i)) / rounding_;
        return (std::norm(gap) < 1 ? 1 : std::conj(gap) / std::norm(gap)) / rounding_;
    };
    // The right eigenvector ends at the position, and the left one begins there. Both are 1 there.
    Eigen::VectorXcd both = triangle_.col(position);
    both[position] = 1;
    for (Eigen::Index i = position - 1; i >= 0; --i) {
        both[i] *= inverse_gap(i);
        both.head(i) += both[i] * triangle_.col(i).head(i);
    }
    for (Eigen::Index i = position + 1; i < both.size(); ++i) {
        const Eigen::Index count = i - position;
        both[i] =
            both.segment(position, count).cwiseProduct(triangle_.col(i).segment(position, count)).sum() *
            inverse_gap(i);
    }
    const double product = both.head(position + 1).norm() * both.tail(both.size() - position).norm();
    return std::isnan(product) ? HUGE_VAL : product;
}

// Inverse iteration finds the least singular value of the shifted matrix.
bool SchurForm::is_within(double change, std::complex<double> point) const {
    constexpr int rounds = 2;
    Eigen::MatrixXcd shifted = triangle_;
    shifted.diagonal().array() -= point;
    const std::vector<double> start = generic_direction(values_.size(), 4);
    Eigen::VectorXcd vector = Eigen::VectorXd::Map(start.data(), shifted.rows()).cast<std::complex<double>>();
    for (int round = 0; round < rounds; ++round) {
        shifted.triangularView<Eigen::Upper>().adjoint().solveInPlace(vector *= change / vector.norm());
        shifted.triangularView<Eigen::Upper>().solveInPlace(vector *= change / vector.norm());
    }
    return !(vector.norm() < 1);
}

}  // namespace rootsweep
