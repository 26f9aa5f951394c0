#pragma once

#include <functional>

#include "base/stop.hpp"
#include "numeric/curve.hpp"

namespace rootsweep {

/// The lengths of a walk's steps, and its budget.
struct Pace {
    double first_step = 0;
    double longest_step = 0;
    double shortest_step = 0;
    int most_steps = 0;           ///< Refused ones count too.
    double most_rise = HUGE_VAL;  ///< What one step may change the level by, along its tangent.
    bool turns_corners = false;   ///< Otherwise a kink ends the walk.
};

/// The one loop of continuation. It follows a curve one way, until that leaves its bounds, closes or is lost.
/// A step that is taken makes the next half as long again, and one that is refused is halved. The user sees
/// each step, and locates the events in it with a `Bracket`. The curve must outlive it.
class Walker {
public:
    enum class End {
        none,      ///< It is under way, or the stop fell due.
        finished,  ///< By the user.
        left,      ///< At a barrier: see `exit`.
        closed,    ///< The last step passed the start again.
        domain,    ///< The equations are undefined just ahead.
        lost,      ///< The steps got too short, or too many.
    };

    /// Returns false to refuse the step. `to` may lie beyond a barrier. A step at a corner is too short for a
    /// bracket.
    using Visit = std::function<bool(const CurvePoint& from, const CurvePoint& to, bool is_corner)>;

    Walker(Curve& curve, Stop stop) : curve_(curve), stop_(std::move(stop)) {}

    End run(CurvePoint here, const Pace& pace, const Visit& visit);

    /// Goes on to a point within the step, or to its end. A visit calls this before it records the point,
    /// since a curve may leave and come back within one step. False once the walk is over.
    bool move_to(const Scaled& u);
    void finish() { end_ = End::finished; }
    bool is_over() const { return end_ != End::none; }
    /// The last point that was inside.
    const Scaled& position() const { return position_; }
    std::pair<Scaled, Curve::Barrier> exit() { return curve_.exit_between(position_, outside_); }

private:
    bool passes(const CurvePoint& start, const CurvePoint& from, const CurvePoint& to);

    Curve& curve_;
    Stop stop_;
    Scaled position_;
    Scaled outside_;
    End end_ = End::none;
};

}  // namespace rootsweep
