#pragma once

#include <complex>
#include <memory>
#include <span>

#include "numeric/residual_map.hpp"

namespace rootsweep {

/// LU factors of square matrices of one size, with rows scaled alike. It allocates only when made.
template <class T>
class DenseSolver {
public:
    explicit DenseSolver(int size);
    ~DenseSolver();

    void clear();
    T& at(int row, int column) { return entries_[column * size_ + row]; }
    /// As a SparseSolver has it.
    void add(int row, int column, T value) { at(row, column) += value; }

    /// Spoils the entries. False when the matrix is singular or not finite. Rows are compared with each
    /// unknown in units of its entry of `scales`, if given.
    bool factor(std::span<const double> scales = {});
    /// Replaces the right-hand side by the solution. False when that is not finite.
    bool solve(std::span<T> vector, bool is_transposed = false);
    /// The sign means something only for a real matrix.
    Determinant determinant() const;

private:
    struct Factors;
    std::unique_ptr<Factors> factors_;
    T* entries_;
    int size_;
};

using LinearSolver = DenseSolver<double>;
using ComplexSolver = DenseSolver<std::complex<double>>;

}  // namespace rootsweep
