#pragma once

#include "roots/minima/minimum_table.hpp"

namespace rootsweep {

/// All that is said of one minimum of a fit or a formula, besides its place.
struct Estimate {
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
    double quantile = 0;            ///< A 95% interval reaches this many errors to each side.
    std::vector<int> undetermined;  ///< The unknowns that the data cannot tell apart.
    /// The covariance with numbers in place of NaN. It is right for all that the data determine, such as the
    /// curve.
    std::vector<double> curve_covariance;

    double correlation(std::size_t i, std::size_t j) const {
        return covariance[i * errors.size() + j] / (errors[i] * errors[j]);
    }
};

struct JudgedMinima {
    std::vector<Minimum> minima;  ///< Best first.
    std::size_t collapsed =
        0;  ///< Flat places, worse than the best fit, where part of the model has vanished.
};

/// Polishes, tests and describes the table's minima. The best are worked in high precision, and the others in
/// doubles where those suffice. After `stop`, or but for the best after `seconds`, they get no test.
JudgedMinima judge_minima(const MinimumTable& table, int threads, const Stop& stop, double seconds);

/// The half-width of a 95% interval, in standard errors: Student's, or the normal one where the noise is
/// known.
double quantile_95(std::optional<std::int64_t> dof);

}  // namespace rootsweep
