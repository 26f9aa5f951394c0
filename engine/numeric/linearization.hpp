#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "model/problem.hpp"

namespace rootsweep {

/// Calls `visit(row, column, slope)` for each entry of the Jacobian. `outputs` are those of
/// `problem.linearization()`, in any number type.
template <class Outputs, class Visit>
void for_each_slope(const Problem& problem, const Outputs& outputs, const Visit& visit) {
    std::size_t output = problem.equation_count();
    for (const JacobianEntry& entry : problem.jacobian()) visit(entry.row, entry.column, outputs[output++]);
}

/// The residuals and the Jacobian at a point, in doubles. The problem must outlive it. Use one for each
/// thread.
class Linearization {
public:
    explicit Linearization(const Problem& problem) : problem_(&problem), evaluate_(problem.linearization()) {}

    void evaluate(std::span<const double> x, std::span<const double> parameters) {
        outputs_ = evaluate_(x, parameters);
    }
    void evaluate(std::span<const double> x) { evaluate(x, problem_->parameter_values()); }

    std::span<const double> residuals() const { return outputs_.first(problem_->equation_count()); }
    template <class Visit>
    void for_each_slope(const Visit& visit) const {
        rootsweep::for_each_slope(*problem_, outputs_, visit);
    }

private:
    const Problem* problem_;
    Evaluator evaluate_;
    std::span<const double> outputs_;
};

/// The maximum norm. NaN if an entry is.
inline double largest_magnitude(std::span<const double> values) {
    double largest = 0;
    for (const double value : values)
        largest = std::isnan(value) ? value : std::max(largest, std::abs(value));
    return largest;
}

}  // namespace rootsweep
