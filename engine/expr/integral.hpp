#pragma once

#include <functional>

#include "expr/ball.hpp"
#include "expr/special/special.hpp"
#include "expr/tape.hpp"

namespace rootsweep::special {

/// A range, and what else is known over the box.
struct Graded {
    Grades grades;
    Extent range;
    /// The range is only likely, as for an integrand that is unbounded at an end. Such a value is never
    /// graded `defined`, so no proof can rest on it.
    bool is_estimate = false;
    bool lost_a_term = false;  ///< A part of the integral is too small to change the range.
};

/// What an interval evaluator lends to `enclose_integral`.
struct IntegralContext {
    slong bits = 53;
    bool wants_estimates = false;
    /// The value of a step that is outside the loop.
    std::function<Graded(NodeId step)> input;
    /// The integrand over an interval of the abscissa.
    std::function<Graded(const Extent& abscissa)> integrand;
};

/// Encloses the `Op::integral` at this step. A divergent one is `empty`, or has no bounds.
Graded enclose_integral(const Tape& tape, NodeId step, const IntegralContext& context);

}  // namespace rootsweep::special
