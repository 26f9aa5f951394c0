#pragma once

#include <complex>
#include <memory>
#include <span>
#include <vector>

#include "numeric/residual_map.hpp"

namespace rootsweep {

/// Triangular factors, with L U = P R A Q but for rounding. R scales the rows by powers of two.
struct SparseFactors {
    /// By columns, with the diagonal.
    struct Triangle {
        std::vector<int> starts;
        std::vector<int> rows;
        std::vector<double> values;
    };

    Triangle lower;
    Triangle upper;
    std::vector<int> rows;           ///< The row of A at each step of the elimination,
    std::vector<double> row_scales;  ///< its entry of R,
    std::vector<int> columns;        ///< and the column.
};

/// LU factors of square matrices that share one pattern, by KLU (Davis and Palamadai Natarajan 2010). The
/// ordering is found once, and the pivots are kept for as long as the entries do not grow under them.
///
///     solver.clear();
///     solver.add(row, column, value);  // The same places in the same order, for each matrix.
///     solver.factor() && solver.solve(right);
///
/// Throws InputError for a pattern that fills in so much that one factorisation would take minutes.
template <class T>
class SparseSolver {
public:
    /// A border is a dense last row, such as a curve's tangent. It is the pivot only where no other row will
    /// do.
    explicit SparseSolver(int size, bool has_border = false);
    ~SparseSolver();

    void clear() { entries_.clear(); }
    /// Entries at one place add up.
    void add(int row, int column, T value) {
        if (!is_ordered_) places_.emplace_back(row, column);
        entries_.push_back(value);
    }

    /// Chooses the ordering, with these entries as typical ones. `factor` does so at its first call.
    void order();
    /// False when the matrix is singular or not finite. `scales` are as for `DenseSolver::factor`.
    bool factor(std::span<const double> scales = {});
    /// Makes the next factors independent of those before.
    void forget_pivots();

    /// With the matrix that was last factored. False when the solution is not finite.
    bool solve(std::span<T> vector, bool is_transposed = false);
    /// Solves with the matrix that has been added since, to four digits, by iterating on the old factors.
    /// False, with the vector as it was, where new factors are the better way.
    bool solve_by_old_factors(std::span<T> vector);

    /// These three are for a real matrix. An entry is numbered as it was added.
    Determinant determinant() const;
    void get_factors(SparseFactors& factors) const;
    T factored_entry(std::size_t entry) const;
    /// Of one factorisation and a few solves, roughly, once the ordering is known.
    double operations() const;

private:
    struct State;

    std::unique_ptr<State> state_;
    std::vector<std::pair<int, int>> places_;
    std::vector<T> entries_;
    bool is_ordered_ = false;
};

}  // namespace rootsweep
