#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Which of a table's titles are the names that are asked for.

namespace rootsweep {

struct TitleMatch {
    std::vector<std::vector<int>> columns;  ///< Of each name: none, one, or several that have one title.
    int count = 0;                          ///< Of the names that have a column.
    std::string conflict;                   ///< Why the titles cannot be told apart, if so.
};

/// Exact titles come first, then those with a unit, then those in another letter case. An empty name
/// matches nothing.
TitleMatch match_titles(std::span<const std::string> titles, std::span<const std::string> names);

/// "K" from "T (K)" or "T [K]".
std::string_view unit_in(std::string_view title);

/// A capital often makes a letter another quantity, as with t and T. This says why a column that matched only
/// in the other case may not be the one that was meant, and is empty if there is no such doubt.
/// `units` and `holds_numbers` are of each column.
std::string doubt_about_case(const TitleMatch& match, std::span<const std::string> titles,
                             std::span<const std::string> names, std::span<const std::string> units,
                             const std::vector<bool>& holds_numbers);

/// Why columns that share a title are no replicates; empty if they are. Replicates stand side by side, alone
/// or in blocks with the same titles, and each name has one column or as many as there are replicates.
std::string doubt_about_replicates(const TitleMatch& match, std::span<const std::string> titles,
                                   bool takes_replicates);

}  // namespace rootsweep
