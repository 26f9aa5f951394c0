#pragma once

#include "minima/goodness.hpp"
#include "report/table.hpp"
#include "study/many_fits.hpp"

namespace rootsweep {

/// The results of some of many fits, or of a global fit's groups, as the rows of a table.
class FitRows {
public:
    /// `faults` has each fit's first bad cell, as in FitChunk.
    FitRows(Problem problem, std::vector<std::string> keys, std::vector<std::string> faults);

    FitArrays arrays();
    /// A fit with a bad cell ran with no rows of its own.
    void mark_unreadable(FitCounts& counts);
    /// Works out each fit's goodness. The first `fully` get their covariance too, as do all if the text has
    /// `show` values. `fits` is the problem with these fits' data.
    void describe(const Problem& fits, const FitFigures& figures, std::size_t fully, int threads);
    /// In place of those three, for a global fit.
    void take_groups(const std::vector<Minimum>& groups, FitCounts& counts);

    const std::vector<std::optional<Minimum>>& minima() const { return minima_; }
    /// Threads may share it.
    ResultTable table() const;
    ResultTable csv_table() const;

private:
    std::int64_t dof_of(std::size_t fit) const;

    Problem problem_;
    std::vector<std::string> keys_, faults_;
    std::size_t n_;
    std::vector<double> x_, errors_, rss_, value_;
    std::vector<int> outcomes_, iterations_, points_;
    std::optional<std::int64_t> global_dof_;
    std::vector<std::optional<Minimum>> minima_;
};

/// Writes a global fit's groups to those of the arrays that are not null, with no room for constants.
void write_groups(const std::vector<Minimum>& groups, const FitArrays& arrays);

}  // namespace rootsweep
