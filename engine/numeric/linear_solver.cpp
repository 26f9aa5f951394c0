#include "numeric/linear_solver.hpp"

#include <Eigen/LU>

#include <cmath>

namespace rootsweep {

template <class T>
struct DenseSolver<T>::Factors {
    explicit Factors(int size) : matrix(size, size), row_sizes(size), right(size), lu(size) {}

    Eigen::MatrixX<T> matrix;
    Eigen::VectorXd row_sizes;
    Eigen::VectorX<T> right;
    Eigen::PartialPivLU<Eigen::MatrixX<T>> lu;
};

template <class T>
DenseSolver<T>::DenseSolver(int size)
    : factors_(std::make_unique<Factors>(size)), entries_(factors_->matrix.data()), size_(size) {}

template <class T>
DenseSolver<T>::~DenseSolver() = default;

template <class T>
void DenseSolver<T>::clear() {
    factors_->matrix.setZero();
}

template <class T>
bool DenseSolver<T>::factor(std::span<const double> scales) {
    Factors& f = *factors_;
    f.row_sizes.setZero();
    for (int j = 0; j < size_; ++j)
        f.row_sizes = f.row_sizes.cwiseMax(f.matrix.col(j).cwiseAbs() * (scales.empty() ? 1 : scales[j]));
    for (int j = 0; j < size_; ++j) f.matrix.col(j).array() /= f.row_sizes.array();
    // No entry is large now, so their sum is finite if they are.
    if (!std::isfinite(std::abs(f.matrix.sum()))) return false;
    f.lu.compute(f.matrix);
    return (f.lu.matrixLU().diagonal().array() != T(0)).all();
}

template <class T>
bool DenseSolver<T>::solve(std::span<T> vector, bool is_transposed) {
    Factors& f = *factors_;
    Eigen::Map<Eigen::VectorX<T>> x(vector.data(), size_);
    if (is_transposed) {
        f.right = f.lu.transpose().solve(x);
        x = f.right.array() / f.row_sizes.array();
    } else {
        f.right = x.array() / f.row_sizes.array();
        x = f.lu.solve(f.right);
    }
    return x.allFinite();
}

template <class T>
Determinant DenseSolver<T>::determinant() const {
    Determinant product{static_cast<int>(factors_->lu.permutationP().determinant())};
    for (int i = 0; i < size_; ++i) {
        const T pivot = factors_->lu.matrixLU()(i, i);
        if (std::real(pivot) < 0) product.sign = -product.sign;
        product.log2_size += std::log2(std::abs(pivot)) + std::log2(factors_->row_sizes[i]);
    }
    return product;
}

template class DenseSolver<double>;
template class DenseSolver<std::complex<double>>;

}  // namespace rootsweep
