#pragma once

#include "minima/minimum.hpp"
#include "minima/stationary.hpp"

namespace rootsweep {

inline bool is_robust(const Objective& objective) {
    return std::ranges::count(objective.lines, Loss::huber, &FitLine::loss) > 0;
}

inline bool fits_noise(const Objective& objective) {
    return std::ranges::count(objective.lines, Loss::normal, &FitLine::loss) > 0;
}

/// The factor of the covariance.
struct Noise {
    double variance = 1;
    std::optional<std::int64_t> dof;  ///< Of that estimate. Absent where the lines state their noise.
};

/// Sets the minimum's `quantile` and the `rise` of its intervals, from its `points` and `dof`. Only a global
/// fit has several `groups`.
void set_reach(const System& system, const Noise& noise, std::span<const double> statistics,
               std::size_t groups, Minimum& minimum);

/// For a point at which the slopes say nothing of the errors.
void drop_errors(Minimum& minimum);

/// Fills in the members of `minimum` that are for fits. `is_exact`: the model meets every point.
void add_errors(const Summation& sums, const Stationary& point, bool is_exact, Minimum& minimum);

/// The half-width of a 95% interval, in standard errors: Student's, or the normal one where the noise is
/// known.
double quantile_95(std::optional<double> dof);
/// The upper tail of F with `extra` and `dof` degrees of freedom, or with no `dof` that of chi-squared.
double chance_above(double statistic, std::int64_t extra, std::optional<std::int64_t> dof);

}  // namespace rootsweep
