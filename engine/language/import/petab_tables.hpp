#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace rootsweep::petab {

/// One row of a table.
struct Row {
    std::string place;                         ///< Its file and line, for messages.
    std::map<std::string, std::string> cells;  ///< By their titles. NaN and empty ones are left out.

    /// Empty if it has none.
    std::string operator[](const std::string& title) const;
    /// These throw InputError if it has none, or no number there. A number may be infinite.
    std::string required(const std::string& title) const;
    double number(const std::string& title) const;
};

/// What a problem's YAML file names. Several tables of one kind are joined.
struct Tables {
    std::string sbml;
    std::vector<Row> parameters;
    std::vector<Row> conditions;
    std::vector<Row> observables;
    std::vector<Row> measurements;
};

/// Reads only files in the folder of `path`, or below it. Throws InputError.
Tables read_tables(std::string_view yaml, const std::string& path);

/// A table whose first row holds the titles, as PEtab's tools read it.
std::string table_text(const TextRows& rows);

}  // namespace rootsweep::petab
