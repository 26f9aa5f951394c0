#pragma once

#include <algorithm>
#include <cmath>

#include "search/random.hpp"

namespace rootsweep {

/// A random walk that never meets fewer conditions than before, and so ends up spread evenly over where all
/// hold, however small a share of the box that is. It moves one coordinate at a time, by slice sampling
/// (Neal, 2003). The problem and the source of chance must outlive it.
class FeasibleWalk {
public:
    FeasibleWalk(const Problem& problem, Random& random)
        : random_(random),
          box_(search_box(problem)),
          conditions_(problem.conditions()),
          shares_(box_.size(), 0.5) {
        for (const Axis& axis : box_) x_.push_back(axis.at(0.5));
    }

    std::ptrdiff_t broken_at(std::span<const double> x, std::span<const double> parameters) {
        return std::ranges::count_if(conditions_(x, parameters), [](double truth) { return truth != 1; });
    }

    /// Moves every coordinate once. True if all the conditions hold.
    bool step(std::span<const double> parameters) {
        std::ptrdiff_t broken = broken_at(x_, parameters);
        for (std::size_t i = 0; i < x_.size(); ++i) broken = move(i, broken, parameters);
        return broken == 0;
    }

    /// Appends the point after each of `count` steps.
    void append(Points& points, std::size_t count, std::span<const double> parameters) {
        for (; count > 0; --count) {
            step(parameters);
            points.insert(points.end(), x_.begin(), x_.end());
        }
    }

private:
    std::ptrdiff_t move(std::size_t i, std::ptrdiff_t broken, std::span<const double> parameters) {
        constexpr int most_tries = 24;
        const double before = x_[i];
        double low = 0;
        double high = 1;
        for (int attempt = 0; attempt < most_tries; ++attempt) {
            const double share = std::lerp(low, high, random_.share());
            x_[i] = box_[i].at(share);
            if (const std::ptrdiff_t now = broken_at(x_, parameters); now <= broken) {
                shares_[i] = share;
                return now;
            }
            (share < shares_[i] ? low : high) = share;
        }
        x_[i] = before;
        return broken;
    }

    Random& random_;
    std::vector<Axis> box_;
    Evaluator conditions_;
    Points shares_;  // Of each range.
    Points x_;
};

}  // namespace rootsweep
