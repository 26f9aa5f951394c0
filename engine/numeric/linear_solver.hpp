#pragma once

#include <memory>
#include <span>

namespace rootsweep {

/// LU factors of square matrices of one size, with rows scaled alike. It allocates only when made.
class LinearSolver {
public:
    explicit LinearSolver(int size);
    ~LinearSolver();

    void clear();
    double& at(int row, int column) { return entries_[column * size_ + row]; }

    /// Spoils the entries. False when the matrix is singular or not finite. Rows are compared with each
    /// unknown in units of its entry of `scales`, if given.
    bool factor(std::span<const double> scales = {});
    /// Replaces the right-hand side by the solution. False when that is not finite.
    bool solve(std::span<double> vector);
    int determinant_sign() const;
    double log2_determinant() const;

private:
    struct Factors;
    std::unique_ptr<Factors> factors_;
    double* entries_;
    int size_;
};

}  // namespace rootsweep
