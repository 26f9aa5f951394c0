#pragma once

#include "numeric/damped_newton.hpp"
#include "numeric/newton.hpp"
#include "roots/judge/judge.hpp"
#include "sweep/options.hpp"

namespace rootsweep {

/// Single solves of a large system, on the host. Use one for each thread.
class SparseNewton : private ProblemMap {
public:
    using Point = std::vector<double>;

    /// The stop ends a solve with `Outcome::limit`.
    SparseNewton(const Problem& problem, const Iteration& iteration, Stop stop);

    /// They must outlive the solves.
    void set_parameters(std::span<const double> values) { parameters_ = values; }

    /// Newton's method alone. It is damped, unless the iteration's method is `newton`.
    Outcome from_start(Point& x);
    /// The same, for a start that is worth more. Where that fails, and the method is automatic, it tries
    /// whole steps, steps in time that grow until they are Newton's, and the homotopy F(x) = t F(start).
    Outcome from_guess(Point& x);
    /// Newton's method on equations that are divided by the distances to the known roots, so that it is
    /// driven from those (Farrell, Birkisson and Funke 2015).
    Outcome deflated(Point& x, const std::vector<Point>& known);
    /// The other roots on the curve F(x) = t d through this one, one way, where d pushes it the way that it
    /// gives most easily. That leads around a fold to the root beyond.
    std::vector<Point> along_curve(const Point& root, int direction, int most_steps);

    /// Of one step, roughly.
    double operations() const;

    /// Hears of each iterate, and with an empty one that the solve begins again.
    std::function<void(std::span<const double>)> on_step;

private:
    Outcome iterate(Point& x, Damping damping);
    Outcome in_pseudo_time(Point& x);
    std::vector<Point> follow(const Point& x, double from, const Point& push, int direction, int most_steps,
                              std::size_t wanted);

    Iteration iteration_;
    Stop stop_;
    std::optional<Problem> pushed_;  // F(x) - t d, with t as its last unknown and d as its last parameters.
};

/// The problem with each assumed range reaching `room` times as far as its family does at these points, or
/// as 1.
Problem with_ranges_around(const Problem& problem, const std::vector<std::vector<double>>& points,
                           double room);

/// `judge_point` for a large system. An assumed range keeps no root out.
Judgement judge_sparse(const Problem& problem, std::span<const double> point, const JudgeOptions& options);

}  // namespace rootsweep
