#pragma once

#include "arithmetic/box_evaluator.hpp"
#include "model/problem.hpp"
#include "numeric/sparse_solver.hpp"

namespace rootsweep {

/// Krawczyk's test (krawczyk.hpp) with no inverse, in the time of a few solves. C is exactly the inverse of
/// the product of the rounded factors, L U. A triangular matrix T has |T^-1| <= <T>^-1, where <T> has |T| on
/// its diagonal and -|T| off it, and elimination leaves |L U - A| <= gamma |L| |U| (Higham, Accuracy and
/// Stability of Numerical Algorithms, theorems 8.12 and 9.3). So
///
///     |C f| <= <U>^-1 <L>^-1 |f|,        |I - C J(X)| <= <U>^-1 <L>^-1 (gamma |L| |U| + |A - J(X)|).
///
/// Nothing is lost for an M-matrix, as diffusion gives. For others the bounds may be far too large, and then
/// the test fails. The problem must outlive it.
class SparseKrawczyk {
public:
    explicit SparseKrawczyk(const Problem& problem) : problem_(problem) {}

    /// From a solver that has factored a Jacobian near x, and the residuals at x. False where one is
    /// undefined.
    bool find_correction(const SparseSolver<double>& solver, std::span<const interval::Enclosure> residuals);
    /// From the linearization over a box around x. If true, the box holds exactly one root, within `error` of
    /// x.
    bool contracts(const SparseSolver<double>& solver, std::span<const interval::Enclosure> outputs,
                   std::span<const double> largest_error);

    std::span<const double> correction() const { return correction_; }
    std::span<const double> error() const { return error_; }

private:
    void bound_inverse(std::vector<double>& by_step, std::vector<double>& by_unknown) const;
    void bound_spread(std::span<const double> e);

    const Problem& problem_;
    SparseFactors factors_;
    double rounding_ = 1;   // A sum of terms that are not negative falls short by less than this factor,
    double underflow_ = 0;  // and this amount.
    double gamma_ = 0;
    std::vector<double> slacks_;  // |A - J(X)|, for each entry of the Jacobian.
    std::vector<double> correction_;
    std::vector<double> error_;
};

}  // namespace rootsweep
