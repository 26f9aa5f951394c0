#pragma once

#include "report/root_values.hpp"
#include "study/point.hpp"

namespace rootsweep {

/// A sentence that says what the status means.
std::string explain_status(const Root& root);

/// Rounds to as many digits as it takes for neighbours in this sorted list to read differently.
Format telling_apart(std::span<const Root> roots);

/// How the roots of a table are given.
struct RootDetail {
    std::uint64_t uniform_starts = 0;  ///< A root's share is its hits over these.
    int digits = 0;  ///< Above 0, the unknowns are also refined to that many correct digits, which is slow.
    Format format = significant(10);  ///< Of the unknowns and the `show` values.
};

/// All the columns of roots. Those of stability are read from `steady`.
ResultTable root_columns(const SharedValues& values, std::size_t size, const Rows<Root>& roots,
                         const Rows<PointRoot>& steady, const RootDetail& detail = {});
/// The same for the roots of one search, with their "number".
ResultTable root_columns(const Problem& problem, std::span<const Root> roots, const RootDetail& detail);

/// Of those, what a table of roots shows, split. For reading, a complex value has one cell.
ResultTable root_table(const Problem& problem, std::span<const Root> roots, ResultTable::Style style,
                       const RootDetail& detail);
/// And what JSON has.
ResultTable root_json(const Problem& problem, std::span<const Root> roots, const RootDetail& detail);

/// Of a boundary-value problem: a line for each root at each of its places.
void write_profiles_csv(const std::string& path, const Problem& problem, std::span<const Root> roots);
/// The name of its `time` line, or "t".
std::string place_name(const System& system);
/// Whether a column holds an unknown or a `show` value.
inline bool is_value(const ResultTable::Column& column) {
    return column.name == "x" || column.name == "digits" || column.name == "show";
}

}  // namespace rootsweep
