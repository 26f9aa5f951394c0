#pragma once

#include <optional>
#include <span>
#include <vector>

#include "roots/judge/refine.hpp"
#include "roots/root.hpp"

namespace rootsweep {

/// How far from a converged endpoint its root may lie, against the scales.
inline constexpr double usual_reach = 0.1;

struct JudgeOptions {
    bool ignore_box = false;  ///< Conditions still apply.
    Stop stop;                ///< When it falls due, the point is rejected.
    /// Otherwise a regular root may be left at eleven digits, and a coordinate that is lost in the rounding
    /// of the others at zero. That spares it the last rung, which costs ten times the rest.
    bool to_last_digit = true;
    /// Points that are most likely no root are turned away by cheap tests, before high precision. A study
    /// needs that, since it meets the same ones at every value.
    bool screens = false;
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

/// The verdict in high precision, on what RegularJudge cannot decide. A rejected point keeps `Root::precise`
/// when it leads to a hole or a jump.
Judgement judge_carefully(const Problem& problem, std::span<const double> point, double reach,
                          const JudgeOptions& options, const IsKnown& is_known = {});
Judgement judge_limit(const Problem& problem, Limit limit, const JudgeOptions& options);

/// NaN where an equation is undefined.
double largest_residual(const Problem& problem, std::span<const double> x);

/// Whether two judged roots are one. Enclosures are far smaller than uniqueness boxes, so two that meet lie
/// in each other's.
bool same_root(const Problem& problem, const Root& a, const Root& b);

}  // namespace rootsweep
