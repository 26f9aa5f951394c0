#pragma once

#include "study/many_fits.hpp"
#include "task/solve.hpp"

namespace rootsweep {

/// Of `solve` on many fits. Their results went to the request's CSV file and the task's observer.
class FitsReport : public SolveReport {
public:
    /// For a task that has nowhere to stream them, so many are kept.
    static constexpr std::size_t most_kept = 200'000;
    /// And so many, a microplate's wells, are kept with all their figures.
    static constexpr std::size_t most_described = 384;

    using SolveReport::SolveReport;

    std::string text() const override;
    void write_json(JsonWriter& json) const override;
    void write_csv(const std::string& path) const override;
    void write_files() const override {}

    /// Where a column of the fits' table begins in the rows of `kept`, by its name: "x", "errors", "outcome".
    std::size_t column(std::string_view name) const;

    FitCounts counts;
    TextRows kept;                                  ///< The titles, and the first rows of a table's fits.
    std::vector<std::optional<Minimum>> described;  ///< Absent for a fit that has no result.
};

/// Whether the problem, with its tables, is many fits.
bool has_many_fits(const Problem& problem);

/// The caller's arrays have room for the constants, and were filled without them. This moves the values into
/// place.
void list_constants(const Problem& problem, const FitArrays& arrays, std::size_t fits);

std::shared_ptr<FitsReport> perform_many_fits(const SolveRequest& request, const Task& task);

}  // namespace rootsweep
