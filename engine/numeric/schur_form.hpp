#pragma once

#include <Eigen/Core>

#include "numeric/eigenvalues.hpp"

namespace rootsweep {

/// A triangular matrix that is unitarily similar to a given one. It has the same eigenvalues, and they are
/// just as sensitive.
class SchurForm {
public:
    explicit SchurForm(const Eigen::MatrixXd& matrix);

    /// Empty when the QR iteration fails.
    const Eigenvalues& values() const { return values_; }
    /// How much further than the matrix's entries this eigenvalue moves, to first order: |x| |y| / |y'x| for
    /// its two eigenvectors. For a repeated eigenvalue that may be infinite.
    double condition(int position) const;
    /// Whether a change of the matrix by this much can make the point an eigenvalue.
    bool is_within(double change, std::complex<double> point) const;

private:
    Eigenvalues values_;
    Eigen::MatrixXcd triangle_;
    double rounding_ = 0;
};

}  // namespace rootsweep
