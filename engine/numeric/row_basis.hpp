#pragma once

#include <vector>

#include "arithmetic/real.hpp"

namespace rootsweep {

/// A rank-revealing factorisation A = L Q, by modified Gram-Schmidt on the rows with pivoting, for `double`
/// and for `Real`. The rows should be of about unit length, or zero.
template <class T>
class RowBasis {
public:
    using Vector = std::vector<T>;

    /// `rows` must not be empty. A row counts as dependent when less than 2^log2_threshold of it is left.
    RowBasis(std::vector<Vector> rows, double log2_threshold);

    int rank() const { return static_cast<int>(pivots_.size()); }
    /// The independent rows, most independent first.
    const std::vector<int>& pivots() const { return pivots_; }
    /// log2 of what was left of the last of them.
    double log2_last_pivot() const { return log2_last_pivot_; }

    /// The shortest x that minimises |A x - b|. `b` becomes b - A x.
    Vector solve(Vector& b) const;
    /// Leaves of `x` only its part in the null space.
    void project_out(Vector& x) const;

private:
    Vector least_squares(const Vector& b) const;

    std::vector<Vector> q_;  // Each row, less its parts along the pivots before it.
    std::vector<Vector> l_;  // Each row's coefficient on each pivot.
    Vector squared_lengths_;
    std::vector<int> pivots_;
    T zero_;
    double log2_last_pivot_ = 0;
};

extern template class RowBasis<double>;
extern template class RowBasis<Real>;

}  // namespace rootsweep
