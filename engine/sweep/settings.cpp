#include "sweep/settings.hpp"

#include <algorithm>
#include <cmath>

namespace rootsweep {

double tolerance_of(const Iteration& iteration, bool single_precision) {
    constexpr double for_doubles = 1e-8;
    constexpr double for_floats = 1e-4;
    // A mixed search cannot meet a tolerance meant for the doubles that finish it.
    if (single_precision && iteration.precision == Precision::mixed)
        return std::max(for_floats, iteration.tolerance.value_or(0));
    return iteration.tolerance.value_or(single_precision ? for_floats : for_doubles);
}

std::vector<kernel::Scale<double>> scales_of(const Problem& problem, const Iteration& iteration,
                                             bool single_precision) {
    // A coordinate counts as zero below this share of its range, which keeps the test free of units.
    const double small_share = single_precision ? 1e-2 : 1e-4;
    std::vector<kernel::Scale<double>> scales;
    for (const Unknown& unknown : problem.system().unknowns) {
        const double low = unknown.range.low.value;
        const double high = unknown.range.high.value;
        const double size = unknown.range.log ? std::min(std::abs(low), std::abs(high)) : high - low;
        const double overhang = unknown.periodic ? HUGE_VAL : 0;
        scales.push_back({tolerance_of(iteration, single_precision) * small_share * size, low - overhang,
                          high + overhang});
    }
    return scales;
}

Iteration with_method_chosen(Iteration iteration, const Problem& problem, Method square_method) {
    if (iteration.method == Method::automatic) {
        iteration.method = problem.equation_count() == problem.unknown_count() ? square_method : Method::lm;
    }
    return iteration;
}

}  // namespace rootsweep
