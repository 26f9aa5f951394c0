#pragma once

#include "task/points.hpp"

namespace rootsweep {

/// All the roots or minima, or one solve, for each row of a table of parameter values.
struct BatchRequest {
    static constexpr Goal goals[] = {Goal::roots, Goal::minima};
    static constexpr std::string_view key = "batch";
    static constexpr Command command{
        "batch", "All roots or minima, or one solve, for each row of a table of parameter values", "prove"};

    std::string table;  ///< The path of the CSV file.
    bool from_guess = false;
    std::string decimal;  ///< "point" or "comma". Empty: the table shows it.
    std::string csv;
    std::size_t lines_kept = 0;  ///< The report keeps the rows of about this many lines of results.

    void complete(const Arguments& arguments, const Project& project, const Problem& problem);
    void save_in(Project& project) const;
    bool operator==(const BatchRequest&) const = default;
};

Fields rows_of(BatchRequest& request);

struct BatchRow {
    std::uint64_t number = 0;  ///< As a spreadsheet counts it.
    std::vector<std::string> cells;
    std::vector<double> values;  ///< Of the varied parameters.
    std::string error;           ///< Why it could not be read; empty if it could.
    PointResult result;
};

struct BatchTotals {
    std::uint64_t rows = 0;
    std::uint64_t solved = 0;  ///< Rows with a root or a minimum.
    std::uint64_t roots = 0;   ///< In those rows.
    std::uint64_t non_isolated = 0;
    std::uint64_t undecided = 0;
    std::uint64_t unreadable = 0;
    std::uint64_t proved = 0;        ///< Rows that are `complete`,
    std::uint64_t proved_empty = 0;  ///< and those of them that have no root.
    bool from_guess = false;

    void add(const PointResult& result);
    BatchTotals& operator+=(const BatchTotals& other);
    /// "1000 rows: 997 solved, 2 with no root, 1 unreadable. 3 not proved complete".
    std::string text(Nouns nouns) const;
};

/// The rows themselves went to the request's CSV and to the observer as they came.
class BatchReport : public PointsReport {
public:
    using PointsReport::PointsReport;

    std::string text() const override { return {}; }

    BatchTotals totals;
    std::vector<std::string> titles;
    std::vector<std::string> column_notes;
    std::vector<std::shared_ptr<const BatchRow>> first_rows;
};

/// The same for sets in the caller's memory, which must outlive the run. Each value is exactly its double.
struct ArrayBatchRequest {
    static constexpr Goal goals[] = {Goal::roots, Goal::minima};
    std::size_t count = 0;
    const double* values = nullptr;  ///< Every parameter, set after set. Null: they keep their values.
    const double* starts =
        nullptr;              ///< Every listed unknown, set after set. Null: each set gets all its roots.
    std::vector<int> varied;  ///< If not empty, the positions of the only parameters that `values` holds.
    bool from_guess = false;  ///< With no `starts`, each set is solved once from the text's guess.

    bool operator==(const ArrayBatchRequest&) const = default;
};

std::shared_ptr<BatchReport> perform(const BatchRequest& request, const Task& given);
std::shared_ptr<BatchReport> perform(const ArrayBatchRequest& request, const Task& given);

}  // namespace rootsweep
