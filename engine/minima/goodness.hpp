#pragma once

#include "minima/minimum.hpp"
#include "model/problem.hpp"

namespace rootsweep {

/// What R² and the likelihood need of one fit's data, whatever the model's values.
struct Baseline {
    double total_squares = 0;  ///< About each line's weighted mean.
    double constant = 0;       ///< What -2 log L has from sigmas, weights and counts.
    std::uint64_t sample = 0;
};

/// Works out the figures that follow from a fit's minimum. Threads may share it.
class FitFigures {
public:
    /// The system must outlive it.
    explicit FitFigures(const System& system);

    /// `fit` chooses one of many. Only fitted noise depends on the minimum's `x`.
    Baseline baseline_of(const Problem& problem, std::span<const double> x, std::size_t fit = 0) const;
    /// From the minimum's `x`, `value`, `rss`, `points` and `dof`.
    Goodness goodness_of(const Problem& problem, const Baseline& baseline, const Minimum& minimum) const;
    /// By the delta method, with their intervals. A value that uses an unknown with no error has none.
    void add_shown_errors(const Problem& problem, Minimum& minimum) const;
    /// Fills in both for the minima of a single fit.
    void complete(const Problem& problem, std::span<Minimum> minima) const;

private:
    const Objective& objective_;
    std::vector<Tape>
        observed_;  // For each line: its left side, its sigma, whether the row is chosen, and its weight.
    bool observes_ = true;  // No left side holds an unknown.
    std::size_t shown_ = 0;
    std::vector<JacobianEntry> slopes_;  // Of the `show` values.
    Tape slope_values_;
};

/// Sets `permutation_of` for the ranked minima of a fit, and has the plainest order of each stand for the
/// rest.
void mark_permutations(std::span<Minimum> minima);

}  // namespace rootsweep
