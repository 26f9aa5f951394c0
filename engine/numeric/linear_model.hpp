#pragma once

#include <optional>
#include <span>
#include <vector>

#include "numeric/linearization.hpp"
#include "numeric/row_basis.hpp"

namespace rootsweep {

/// The equations near a point in doubles, of any shape and rank, with each unknown in units of its scale and
/// each row divided by its largest entry. Use one for each thread.
class LinearModel {
public:
    explicit LinearModel(const Problem& problem) : linearization_(problem) {}

    /// False where a residual is not finite. The threshold is RowBasis's.
    bool linearise(std::span<const double> x, std::span<const double> scales, double log2_threshold);

    const RowBasis<double>& basis() const { return *basis_; }
    /// The Gauss-Newton step of least length, in units of the scales. Call it once for each `linearise`.
    std::vector<double> step() { return basis_->solve(right_); }

private:
    Linearization linearization_;
    std::vector<double> right_;
    std::optional<RowBasis<double>> basis_;
};

}  // namespace rootsweep
