#pragma once

#include <functional>

#include "base/stop.hpp"
#include "kernel/outcome.hpp"
#include "numeric/residual_map.hpp"

namespace rootsweep {

/// How `damped_newton` runs.
struct Damping {
    using Vector = std::span<const double>;

    /// The length that counts as large for each unknown near x.
    std::function<std::vector<double>(Vector x)> scales_at;
    int most_steps = 100;
    double tolerance = 1e-10;  ///< A step this short, against the scales, is the last.
    /// Otherwise a step is shortened only to stay in the domain, which is what serves across kinks.
    bool is_monotone = true;
    std::function<double(Vector x, Vector step)> stretch;  ///< If given, the factor for each step.
    std::function<void(Vector x)> on_step;
    Stop stop;
};

/// Newton's method on a square map, from afar. A step is shortened until the step that would follow it, with
/// the same factors, is shorter: the natural monotonicity test (Deuflhard, Newton Methods for Nonlinear
/// Problems, section 3.3). Unlike a test of the residuals, that does not depend on how the equations are
/// scaled. `Outcome::root` means only that the steps became negligible.
Outcome damped_newton(ResidualMap& map, std::vector<double>& x, const Damping& damping);

/// Newton's method with the `known` roots deflated (Farrell, Birkisson and Funke 2015), so that it leads to
/// another if to any. Distances are root mean squares against the `widths`. Those of an unknown that has one
/// of the `periods` go the short way round. `known` must outlive the result.
Damping deflating(const std::vector<std::vector<double>>& known, std::vector<double> widths,
                  std::vector<double> periods = {});

}  // namespace rootsweep
