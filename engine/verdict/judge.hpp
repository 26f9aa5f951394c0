#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/stop.hpp"
#include "model/problem.hpp"
#include "verdict/root.hpp"

namespace rootsweep {

struct JudgeOptions {
    bool ignore_box = false;  ///< Conditions still apply.
    Stop stop;                ///< When it falls due, the point is rejected.
};

/// What lies at or very near a point.
struct Judgement {
    enum class Kind {
        root,          ///< An isolated root.
        solution_set,  ///< A point of a curve or surface of solutions.
        outside,       ///< One of those two, but beyond the box or against a condition.
        minimum,       ///< A local minimum of the sum of squares that is no root.
        rejected,      ///< Anything else: a pole, a jump, a hole, an asymptote.
    };

    Kind kind = Kind::rejected;
    /// `x` and `residual` are always set, polished unless rejected. The rest is set for an isolated root.
    Root root;
    int dimension = 0;  ///< Of the set of solutions through the point.

    bool is_solution() const { return kind == Kind::root || kind == Kind::solution_set; }
};

/// Polishes a point and judges it. Pure and thread-safe.
Judgement judge_point(const Problem& problem, std::span<const double> point,
                      const JudgeOptions& options = {});

}  // namespace rootsweep
