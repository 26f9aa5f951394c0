#pragma once

#include <string>

#include "base/text.hpp"

// A table of text, whose first row holds the titles, for other programs.

namespace rootsweep {

/// CSV, or with a tab for the separator what a spreadsheet pastes.
std::string separated_table(const TextRows& rows, char separator = ',');

/// A `tabular` that needs no package. Every cell stays text, and numbers are set as mathematics. The note
/// stands before it as a comment.
std::string latex_table(const TextRows& rows, const std::string& note = {});

/// Whether a table for this path is LaTeX.
inline bool names_latex(std::string_view path) {
    return lower_case(path).ends_with(".tex");
}

}  // namespace rootsweep
