#include <algorithm>
#include <cmath>

#include "roots/hunts/hunts.hpp"

namespace rootsweep {
namespace {

/// Some seconds on a CPU core.
constexpr int most_effort = 1 << 12;

/// A random walk that never meets fewer conditions than before, and so ends up spread evenly over where all
/// hold. It moves one coordinate at a time, by slice sampling (Neal, 2003).
class Walk {
public:
    explicit Walk(Explorer& explorer)
        : explorer_(explorer),
          conditions_(explorer.problem().conditions()),
          shares_(explorer.unknown_count(), 0.5) {
        for (const Axis& axis : explorer.box()) x_.push_back(axis.at(0.5));
    }

    const Points& x() const { return x_; }
    std::ptrdiff_t broken_at(std::span<const double> x) {
        return std::ranges::count_if(conditions_(x, explorer_.problem().parameter_values()),
                                     [](double truth) { return truth != 1; });
    }

    /// Moves every coordinate once. True if all the conditions hold.
    bool step() {
        std::ptrdiff_t broken = broken_at(x_);
        for (std::size_t i = 0; i < x_.size(); ++i) broken = move(i, broken);
        return broken == 0;
    }

private:
    std::ptrdiff_t move(std::size_t i, std::ptrdiff_t broken) {
        constexpr int most_tries = 24;
        const double before = x_[i];
        double low = 0;
        double high = 1;
        for (int attempt = 0; attempt < most_tries; ++attempt) {
            const double share = std::lerp(low, high, explorer_.random());
            x_[i] = explorer_.box()[i].at(share);
            if (const std::ptrdiff_t now = broken_at(x_); now <= broken) {
                shares_[i] = share;
                return now;
            }
            (share < shares_[i] ? low : high) = share;
        }
        x_[i] = before;
        return broken;
    }

    Explorer& explorer_;
    Evaluator conditions_;
    Points shares_;  // Of each range.
    Points x_;
};

}  // namespace

void hunt_within_conditions(Explorer& explorer) {
    constexpr int trials = 256;
    constexpr int most_steps_to_enter = 4096;
    Walk walk(explorer);
    int met = 0;
    for (int trial = 0; trial < trials; ++trial)
        met += walk.broken_at(explorer.uniform_points(1)) == 0 ? 1 : 0;
    if (16 * met > trials) return;
    for (int steps = 0; !walk.step(); ++steps) {
        if (steps == most_steps_to_enter || explorer.stop().due()) return;
    }

    // Once there are roots, it goes on to eight times the effort at which the last appeared.
    const RootTable& table = explorer.table();
    int last_effort = table.root_count() > 0 ? 8 : most_effort;
    for (int effort = 1; effort <= last_effort && !explorer.stop().due(); effort *= 2) {
        const std::size_t known = table.root_count();
        Points starts;
        for (std::size_t k = 0; k < explorer.affordable(effort) && !explorer.stop().due(); ++k) {
            walk.step();
            starts.insert(starts.end(), walk.x().begin(), walk.x().end());
        }
        // Short steps have the best chance of staying where the conditions hold.
        explorer.sweep_from(starts, explorer.iteration(Method::lm));
        if (table.root_count() > known) last_effort = std::min(most_effort, 8 * effort);
    }
}

}  // namespace rootsweep
