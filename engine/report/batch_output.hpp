#pragma once

#include <optional>

#include "formats/csv.hpp"
#include "report/parameter_table.hpp"
#include "report/point_csv.hpp"

namespace rootsweep {

class JsonWriter;

/// Writes a table's rows out again with their roots. What it is given must outlive it.
class BatchOutput {
public:
    /// `csv` may be empty, and `json` null. The rows become items of the list that `json` has open.
    BatchOutput(const Problem& problem, const ParameterTable& table, const std::string& csv, JsonWriter* json,
                int threads);

    /// The first of the rows that the table last read, one for each result.
    void write(const ParameterSets& sets, std::span<const PointResult> results);
    void commit();

private:
    void append_own_cells(std::string& text, std::size_t row) const;
    void write_csv(const ParameterSets& sets, std::span<const PointResult> results);
    void write_json(const ParameterSets& sets, std::span<const PointResult> results);

    const Problem& problem_;
    const ParameterTable& table_;
    PointCsv cells_;
    std::optional<CsvWriter> csv_;
    JsonWriter* json_;
    int threads_;
};

}  // namespace rootsweep
