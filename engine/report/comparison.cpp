#include "report/comparison.hpp"

#include <cmath>
#include <limits>

#include "base/text.hpp"

namespace rootsweep {

void MethodFigures::add(std::span<const Fate> fates) {
    starts += fates.size();
    for (const Fate& fate : fates) {
        if (fate.outcome != Outcome::root) continue;
        ++successes;
        iterations += fate.iterations;
        if (fate.iterations >= by_iterations.size()) by_iterations.resize(fate.iterations + 1);
        ++by_iterations[fate.iterations];
    }
}

double MethodFigures::success_share() const {
    return share_of(successes, starts);
}

double MethodFigures::mean_iterations() const {
    if (successes == 0) return std::numeric_limits<double>::quiet_NaN();
    return static_cast<double>(iterations) / static_cast<double>(successes);
}

double MethodFigures::starts_per_second() const {
    return seconds > 0 ? static_cast<double>(starts) / seconds : 0;
}

}  // namespace rootsweep
