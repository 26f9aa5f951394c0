#pragma once

#include <cmath>
#include <optional>

#include "arithmetic/interval_evaluator.hpp"
#include "model/problem.hpp"
#include "numeric/row_basis.hpp"

namespace rootsweep {

/// The equations at a point or over a tiny box, with each unknown in units of its scale and each row divided
/// by its largest entry. So no factor on an equation or an unknown changes what follows. Sizes are log2.
struct ScaledLinearization {
    std::vector<RealVector> rows;  ///< Zero where no slope can be told from zero, or one is undefined.
    RealVector right;              ///< Minus the residuals.
    RealVector noise;              ///< Their uncertainty.
    RealVector divisors;           ///< What each row was divided by.
    double slope_noise = -HUGE_VAL;
    bool defined = true;
    bool exactly_zero = true;  ///< Every residual is.
    bool stuck = false;        ///< A row without slope has a residual.
    bool blind = false;        ///< A row without slope may have one at a higher precision.

    /// `values` has evaluated the problem's linearization.
    /// An equation that seems to hold is left out if its rounding error calls for a step of over
    /// 2^most_noise.
    ScaledLinearization(const Problem& problem, const IntervalEvaluator& values,
                        std::span<const double> scales, double most_noise = HUGE_VAL);
    RowBasis<Real> basis() const;
};

/// Sizes are log2 of the largest coordinate over its scale.
struct NewtonStep {
    enum class State {
        taken,
        undefined,  ///< The point is outside the domain.
        hopeless,   ///< No step reduces the residual.
        lost,       ///< The highest precision cannot tell.
    };

    State state = State::hopeless;
    RealVector move;
    double size = HUGE_VAL;
    double noise = -HUGE_VAL;  ///< How much rounding could change the step.
    int rank = 0;

    bool taken() const { return state == State::taken; }
    double bound() const { return std::max(size, noise); }
};

/// Computes Gauss-Newton steps of least length in MPFR, raising the precision until rounding does not matter.
class NewtonStepper {
public:
    /// Steps are made to stay orthogonal to each of `fixed_directions`, given in scaled unknowns.
    NewtonStepper(const Problem& problem, std::vector<double> scales, Bits precision, Bits most_precision,
                  std::vector<std::vector<double>> fixed_directions = {});

    /// Noise below the size `negligible` is ignored. A rank below `expected_rank` is put down to rounding,
    /// unless the equations have branches and the step is long.
    /// `offset`, how far x has strayed along each fixed direction, is undone too.
    NewtonStep step(const RealVector& x, double negligible, int expected_rank = 0,
                    const RealVector& offset = {});

    bool is_exact_root(const RealVector& x);

    Bits precision() const { return values_.precision(); }
    double size_of(const RealVector& move) const;

private:
    void add_fixed_directions(ScaledLinearization& system, const RealVector& offset) const;
    std::optional<NewtonStep> solve_in_doubles(const ScaledLinearization& system) const;
    std::optional<NewtonStep> without_noisy_rows(const RealVector& x, double negligible,
                                                 const RealVector& offset, int rank) const;
    NewtonStep solve(const ScaledLinearization& system, double negligible) const;

    const Problem& problem_;
    std::vector<double> scales_;
    Bits most_precision_;
    std::vector<std::vector<double>> fixed_directions_;
    IntervalEvaluator values_;
    bool has_branches_;
};

/// log2 of the largest magnitude.
double log2_largest(const RealVector& values);

/// `x + factor * move`, to at least `precision` bits.
RealVector moved(const RealVector& x, const Real& factor, const RealVector& move, Bits precision);
RealVector difference(const RealVector& a, const RealVector& b);

}  // namespace rootsweep
