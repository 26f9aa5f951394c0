#include "numeric/linear_solver.hpp"

#include <Eigen/LU>

#include <cmath>

namespace rootsweep {

struct LinearSolver::Factors {
    explicit Factors(int size) : matrix(size, size), row_sizes(size), right(size), lu(size) {}

    Eigen::MatrixXd matrix;
    Eigen::VectorXd row_sizes;
    Eigen::VectorXd right;
    Eigen::PartialPivLU<Eigen::MatrixXd> lu;
};

LinearSolver::LinearSolver(int size)
    : factors_(std::make_unique<Factors>(size)), entries_(factors_->matrix.data()), size_(size) {}

LinearSolver::~LinearSolver() = default;

void LinearSolver::clear() {
    factors_->matrix.setZero();
}

bool LinearSolver::factor(std::span<const double> scales) {
    Factors& f = *factors_;
    f.row_sizes.setZero();
    for (int j = 0; j < size_; ++j)
        f.row_sizes = f.row_sizes.cwiseMax(f.matrix.col(j).cwiseAbs() * (scales.empty() ? 1 : scales[j]));
    f.matrix.array().colwise() /= f.row_sizes.array();
    if (!f.matrix.allFinite()) return false;
    f.lu.compute(f.matrix);
    return (f.lu.matrixLU().diagonal().array() != 0).all();
}

bool LinearSolver::solve(std::span<double> vector) {
    Factors& f = *factors_;
    Eigen::Map<Eigen::VectorXd> x(vector.data(), size_);
    f.right = x.cwiseQuotient(f.row_sizes);
    x = f.lu.solve(f.right);
    return x.allFinite();
}

int LinearSolver::determinant_sign() const {
    const auto negatives = (factors_->lu.matrixLU().diagonal().array() < 0).count();
    return static_cast<int>(factors_->lu.permutationP().determinant()) * (negatives % 2 == 0 ? 1 : -1);
}

double LinearSolver::log2_determinant() const {
    double sum = 0;
    for (int i = 0; i < size_; ++i) {
        sum += std::log2(std::abs(factors_->lu.matrixLU()(i, i))) + std::log2(factors_->row_sizes[i]);
    }
    return sum;
}

}  // namespace rootsweep
