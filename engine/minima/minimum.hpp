#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "arithmetic/bounds.hpp"
#include "sweep/options.hpp"

namespace rootsweep {

/// How well a fit meets its data, in figures that compare models. NaN where one does not apply.
struct Goodness {
    double r_squared = NAN;
    double aic = NAN;
    double aicc = NAN;  ///< With the correction for few points.
    double bic = NAN;
    bool is_least_squares = false;
    /// A digest of the fitted values and their stated noise. Only fits with the same one compare. 0: none do.
    std::uint64_t sample = 0;
};

/// The least loss that each value of one unknown allows, with the others fitted again.
struct Profile {
    struct Point {
        double x = 0;
        /// Twice the fall in the log-likelihood, on a scale on which the 95% interval ends at `threshold`.
        double rise = 0;
    };
    /// The 95% quantile of chi-squared with one degree of freedom.
    static constexpr double threshold = 3.841458820694124;

    std::vector<Point> points;  ///< Ascending.
    /// An end is infinite where the data do not bound the unknown within its range, and NaN until it is
    /// known.
    Bounds interval{NAN, NAN};
    /// For each end, another unknown that has come to an end of its range there, or -1.
    std::vector<int> limited_by{-1, -1};
};

/// How far a 95% interval goes.
struct Reach {
    double quantile = 0;  ///< In standard errors, to each side.
    double rise = NAN;    ///< Of F, at the ends of a profile's interval.
};

/// A fit's 95% intervals, with ends as a profile has them. intervals.hpp says how they are chosen.
struct Intervals {
    double rise = NAN;  ///< By how much F has risen at the ends of a profile's interval.
    Box unknowns;
    Box shown;
    std::vector<int> profiled;  ///< The unknowns whose symmetric interval gave way to their profile's.
    /// Where several sigmas are fitted, each unknown's, in place of that of all the points together.
    std::vector<Reach> own;
};

/// A local minimum of a fit or a formula, or one of the equations' sum of squares that is no root.
struct Minimum {
    int id = 0;  ///< The order of discovery in its table. Pictures are labelled with it.
    std::vector<double> x;
    double residual = 0;  ///< The root of `rss`; 0 for a formula.
    std::uint64_t hits = 0;
    /// `certified`: an interval test showed a strict local minimum. `singular`: the objective is flat there
    /// to second order. `unverified`: no test applies, as at a kink, or none was tried.
    Status status = Status::unverified;
    double value = 0;  ///< The loss, or the formula's value.
    bool on_boundary = false;
    Box enclosure;     ///< Of a certified one.
    int twin_of = -1;  ///< The position of the first minimum that is as good, if that is another.
    std::vector<double> shown;

    // The rest is for fits. What cannot be estimated is NaN.
    double rss = 0;
    std::int64_t points = 0;
    std::int64_t dof = 0;
    std::vector<double> covariance;  ///< Row after row.
    std::vector<double> errors;
    double quantile = 0;            ///< A symmetric 95% interval reaches this many errors to each side.
    std::vector<int> undetermined;  ///< The unknowns that the data cannot tell apart.
    /// The covariance with numbers in place of NaN. It is right for all that the data determine, such as the
    /// curve.
    std::vector<double> curve_covariance;
    std::vector<double> shown_errors;
    Goodness goodness;
    /// The position of the first minimum that is as good and has the same values in another order, or with
    /// other signs: the same peaks under other names.
    int permutation_of = -1;
    Intervals intervals;

    double quantile_of(std::size_t unknown) const {
        return intervals.own.empty() ? quantile : intervals.own[unknown].quantile;
    }
    std::vector<Profile> profiles;  ///< None, or one for each unknown.

    double correlation(std::size_t i, std::size_t j) const {
        return covariance[i * errors.size() + j] / (errors[i] * errors[j]);
    }
};

}  // namespace rootsweep
