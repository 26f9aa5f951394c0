#pragma once

#include <string>
#include <vector>

#include "arithmetic/box_evaluator.hpp"
#include "numeric/varied_problem.hpp"
#include "roots/root.hpp"

namespace rootsweep {

inline constexpr int most_digits = 1000;

/// Each listed coordinate of a root, rounded to `digits` significant digits, such as "1.4142" or
/// "-1.3149e-29". Zero is "0". Where fewer digits can be had, only those are given. Thread-safe. Throws
/// InputError unless `digits` is from 1 to `most_digits`.
std::vector<std::string> root_digits(const Problem& problem, const Root& root, int digits);

/// Computes the `show` values at the exact root, not at its rounded coordinates. Intervals of doubles over
/// the root's enclosure come first; only where they are not tight is the root refined in high precision. Use
/// a copy for each thread.
class ShownValues {
public:
    /// Doubles serve where intervals prove them good to this share. The true error is some 50 times less.
    static constexpr double usual_tolerance = 1e-11;

    explicit ShownValues(const Problem& problem, double tolerance = usual_tolerance);

    /// As `VariedProblem::set_parameters`.
    void set_parameters(std::span<const int> varied, std::span<const double> values,
                        bool as_decimals = true) {
        problem_.set_parameters(varied, values, as_decimals);
    }
    /// One number for a real value and two for a complex one; NaN where undefined. Valid until the next call.
    std::span<const double> at(const Root& root);
    /// The same in plain doubles, for a point that was not judged, such as a vertex of a branch.
    /// That of a boundary-value problem is followed by its placed states, or else those count as undefined.
    std::span<const double> at(std::span<const double> x);

private:
    bool is_tight(const Root& root);

    VariedProblem problem_;
    double tolerance_;
    const Tape* tape_;  // `problem_` keeps it alive.
    Evaluator in_doubles_;
    BoxEvaluator in_intervals_;
    std::vector<double> values_;
};

}  // namespace rootsweep
