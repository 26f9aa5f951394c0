#pragma once

#include <string>
#include <vector>

#include "base/row_set.hpp"
#include "model/objective.hpp"

// What the fit's controls write into the text, which stays the one source of truth. All of it throws
// InputError for a text that cannot be split into statements.

namespace rootsweep::gui {

/// Whether this line is the real part of a complex fit, whose imaginary part is the next.
bool isComplexPair(const Objective& objective, std::size_t line);
/// Its left side as it was written.
std::string leftSideOf(const Objective& objective, std::size_t line);

/// The titles of the columns that have a role in a fit. Empty: none has.
struct ColumnRoles {
    std::string x;
    std::string y;
    std::string imaginary;
    std::string sigma;
    std::string group;

    bool operator==(const ColumnRoles&) const = default;
};

/// The first line that uses a table, or null.
const FitLine* firstLineWithData(const Objective& objective);
/// Those of that line.
ColumnRoles rolesIn(const System& system);

/// A name for each title that is none of `taken`, and no word of the language.
std::vector<std::string> namesForColumns(const std::vector<std::string>& titles,
                                         std::vector<std::string> taken = {});
/// A `data` line's columns for these roles, in their order.
DataSource sourceFor(const ColumnRoles& roles, const std::string& path);
/// Without a line end.
std::string dataLineOf(const DataSource& source);

/// Of the `data` line at this position.
RowSet omittedIn(const std::string& text, int table);
std::string withOmitted(const std::string& text, int table, const RowSet& omitted);
/// The first `data` line reads another table, so it omits nothing.
std::string withPath(const std::string& text, const std::string& path);

/// The same model on other columns, which are renamed throughout. `system` is what the text means, and has
/// one table.
std::string withColumns(const std::string& text, const System& system, const ColumnRoles& roles,
                        const std::string& path);
/// `model` in place of all but the opening comments, the first `data` line, the conditions that choose its
/// rows, and the definitions that the formula `observed` needs.
std::string withModel(const std::string& text, const std::string& model, const std::string& observed);

}  // namespace rootsweep::gui
