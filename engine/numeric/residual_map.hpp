#pragma once

#include <span>
#include <vector>

namespace rootsweep {

/// In two parts, since that of a large matrix overflows.
struct Determinant {
    int sign = 1;
    double log2_size = 0;
};

/// Equations F(x) = 0, as Newton's method and continuation see them. The Jacobian stays inside, so it may be
/// dense, banded or sparse, and need not come from a text. There are as many equations as unknowns, or for a
/// curve one fewer. Use one for each thread.
class ResidualMap {
public:
    virtual ~ResidualMap() = default;

    /// Gives F(x), valid until the next call, and keeps the Jacobian there. It is NaN where F is undefined.
    virtual std::span<const double> linearize(std::span<const double> x) = 0;
    /// Factors that Jacobian with `border` as its last row, which is empty for a square map. False when the
    /// matrix is singular or not finite.
    virtual bool factor(std::span<const double> border) = 0;
    /// Replaces a right-hand side by the solution. False when that is not finite.
    virtual bool solve(std::span<double> vector, bool is_transposed) = 0;
    virtual Determinant determinant() const = 0;

    /// What Newton's method subtracts from x. It is square to `border`.
    virtual bool newton_step(std::span<const double> x, std::span<const double> border,
                             std::vector<double>& step) {
        const std::span<const double> residuals = linearize(x);
        step.assign(residuals.begin(), residuals.end());
        step.resize(x.size());
        return factor(border) && solve(step, false);
    }
};

}  // namespace rootsweep
