#pragma once

#include "dynamics/boundary/boundary_equations.hpp"
#include "dynamics/integrator.hpp"

namespace rootsweep {

/// The states that an integrator passes through from `start` in this time: as a Piecewise of the first
/// `states` on the interval from 0 to 1, with no constants. Its mesh follows the steps, and has the `fixed`
/// points. Absent if the integrator fails.
std::optional<Piecewise> integrated(Integrator& integrator, const State& start, double duration, int states,
                                    const std::vector<double>& fixed = {});

/// Single shooting: Newton's method on the values at the left end that no condition pins, with slopes from
/// differences. It only has to come near, since collocation finishes the work. Both arguments must outlive
/// it. Use one for each thread.
class Shooter : private ResidualMap {
public:
    /// `flow` is that of `equations.rates()`.
    Shooter(const BoundaryEquations& equations, const DynamicalSystem& flow);

    /// Moves the states at the left end, and the constants after them.
    Outcome aim(std::vector<double>& left, const Stop& stop);
    std::optional<Piecewise> trajectory(const std::vector<double>& left);

private:
    std::span<const double> linearize(std::span<const double> x) override;
    bool factor(std::span<const double> border) override;
    bool solve(std::span<double> vector, bool is_transposed) override {
        return solver_.solve(vector, is_transposed);
    }
    Determinant determinant() const override { return solver_.determinant(); }

    State state_at_left(const std::vector<double>& left);
    std::vector<double> misses(std::span<const double> x);
    std::vector<double> scales_of(std::span<const double> x) const;

    const BoundaryEquations& equations_;
    Integrator integrator_;
    Evaluator rates_;
    Evaluator conditions_;
    std::vector<int> free_;  // The slots that are aimed,
    std::vector<int> rows_;  // and the conditions that are left for them.
    std::vector<double> stops_;
    LinearSolver solver_;
    std::vector<double> left_;
    std::vector<double> x_;
    std::vector<double> residuals_;
    int steps_left_ = 0;
};

}  // namespace rootsweep
