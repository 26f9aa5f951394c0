#include "io/comparison.hpp"

#include <fmt/core.h>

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

std::vector<std::string> MethodFigures::titles() {
    return {"method", "success", "mean iterations", "starts a second"};
}

std::vector<std::string> MethodFigures::row() const {
    return {label, fmt::format("{:.2f}%", 100 * success_share()),
            successes == 0 ? "" : fmt::format("{:.2f}", mean_iterations()), short_count(starts_per_second())};
}

}  // namespace rootsweep
