#pragma once

#include "minima/minimum_table.hpp"

namespace rootsweep {

struct MinimumJudging {
    int threads = 0;
    Stop stop;  ///< After it, minima get no test.
    /// All but the best get none after this long.
    double seconds = 3;
    /// In rows times operations: what high precision gets for the best minima, about a second on one core.
    /// Beyond it, doubles serve wherever intervals show that they give the loss to nine digits.
    double precise_work = 1e6;
    /// Otherwise all stay, in the order of their depths in doubles, as the basins of a picture do.
    bool ranks = true;
};

struct JudgedMinima {
    std::vector<Minimum> minima;  ///< Best first.
    std::size_t collapsed =
        0;  ///< Flat places, worse than the best fit, where part of the model has vanished.
};

/// The one judge of minima. It polishes, tests and describes some that a MinimumTable has found for this
/// problem. The best are worked in high precision, and the others in doubles where those suffice.
JudgedMinima judge_minima(const Problem& problem, std::span<const FoundMinimum> found,
                          const MinimumJudging& options);

/// The minimum of a fit beside `x`, by Newton's method and with its errors, but with no test. Nothing unless
/// that converges where the data determine every unknown. `has_converged`: a kernel did at `x`.
std::optional<Minimum> polished_fit(const Problem& problem, std::span<const double> x, bool has_converged);
/// The errors and `show` values of a fit that a kernel ended at `x`. Nothing if it is undefined there.
std::optional<Minimum> described_fit(const Problem& problem, std::span<const double> x);

}  // namespace rootsweep
