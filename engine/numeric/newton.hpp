#pragma once

#include <vector>

#include "numeric/linear_solver.hpp"
#include "numeric/linearization.hpp"
#include "numeric/sparse_solver.hpp"

namespace rootsweep {

/// The length that counts as large for each unknown near `x`. It sizes steps and regions, and decides no
/// verdict.
std::vector<double> scales_at(const Problem& problem, std::span<const double> x);
/// The largest difference of a coordinate, over its scale.
double scaled_distance(std::span<const double> a, std::span<const double> b, std::span<const double> scales);

/// How long a step was. Not finite where there was none.
struct StepSize {
    double scaled = HUGE_VAL;
    double relative = scaled;  ///< A stricter measure, if there is one: against each coordinate's own size.
};

/// When an iteration of Newton's kind ends.
struct Convergence {
    int most_steps = 0;
    double negligible = 0;   ///< A relative step this short is the last.
    double gain = HUGE_VAL;  ///< A step gains when it is shorter than this share of the one before.
    double noise = 0;        ///< A step this short that does not gain is rounding error, and the last.
    int grace_steps = 0;     ///< Of the first so many steps, a longer one need not gain.
};

/// Newton's loop. `step()` moves the caller's point and returns its StepSize. True when it converged.
template <class Step>
bool iterate(const Convergence& rule, const Step& step) {
    StepSize last;
    for (int count = 0; count < rule.most_steps; ++count) {
        const StepSize size = step();
        if (!std::isfinite(size.scaled)) return false;
        const bool gains = size.scaled < rule.gain * last.scaled || size.relative < rule.gain * last.relative;
        if (size.relative <= rule.negligible || (!gains && size.scaled < rule.noise)) return true;
        if (!gains && count >= rule.grace_steps) return false;
        last = size;
    }
    return false;
}

/// A problem's equations, with an LU of their Jacobian: a dense one, or for a large system a sparse one.
class ProblemMap : public ResidualMap {
public:
    explicit ProblemMap(Problem problem);

    std::span<const double> linearize(std::span<const double> x) override;
    bool factor(std::span<const double> border) override;
    bool solve(std::span<double> vector, bool is_transposed) override {
        return sparse_ ? sparse_->solve(vector, is_transposed) : solver_.solve(vector, is_transposed);
    }
    Determinant determinant() const override {
        return sparse_ ? sparse_->determinant() : solver_.determinant();
    }
    /// On a large system's curve, the factors of the last point serve for as long as they can.
    bool newton_step(std::span<const double> x, std::span<const double> border,
                     std::vector<double>& step) override;

protected:
    void load_sparse(std::span<const double> border);

    Problem problem_;
    int n_ = problem_.unknown_count();
    std::span<const double> parameters_ = problem_.parameter_values();
    Linearization linearization_{problem_};
    LinearSolver solver_{problem_.system().is_large ? 0 : n_};
    std::unique_ptr<SparseSolver<double>> sparse_;  ///< In its place, for a large system.
    double shift_ = 0;  ///< Taken from the slope of each rate by its own unknown, for a step in time.
    /// For a map in other coordinates than the problem's: each unknown's derivative by its coordinate.
    std::vector<double> stretches_ = std::vector<double>(n_, 1);
    std::vector<double> scales_;  ///< As for `LinearSolver::factor`.
};

/// Newton's method in doubles on a square system. Use one for each thread.
class Polisher : private ProblemMap {
public:
    explicit Polisher(const Problem& problem) : ProblemMap(problem) { scales_.resize(n_); }

    /// Moves `x` to where the steps stop gaining. False unless that is within `reach`, against the scales,
    /// and may be a simple root.
    bool polish(std::vector<double>& x, std::span<const double> parameters, double reach);
    /// Finds the step from `x` without taking it. Not finite where the Jacobian is singular.
    StepSize step_from(std::span<const double> x, std::span<const double> parameters);

    /// The inverse of the Jacobian of the last step, column after column. Returns the condition number in the
    /// maximum norm, which is infinite when there is no inverse.
    double invert(std::vector<double>& inverse);
    /// Of the last step.
    std::span<const double> scales() const { return scales_; }
    /// Of a large system, with the factors of the last step.
    SparseSolver<double>& sparse_solver() { return *sparse_; }
    /// As `invert` gives it, from a few solves. It may fall short by a small factor.
    double estimate_condition();

private:
    double jacobian_norm();

    std::vector<double> start_;
    std::vector<double> step_;
};

/// As `Polisher::invert` gives it, for a Jacobian of any shape and of full rank: in the least-squares sense.
double condition_number(const Problem& problem, std::span<const double> x);

/// Fixed numbers of size 0.25 to 1 and either sign, in no simple relation: a direction in general position.
std::vector<double> generic_direction(std::size_t size, int which);

}  // namespace rootsweep
