#pragma once

#include <string>
#include <string_view>

namespace rootsweep {

/// Which decimal marks some cells are known to use.
struct DecimalMarks {
    bool point = false;
    bool comma = false;

    /// Learns from a cell that can be read in one way only.
    void note(std::string_view cell);
    bool operator==(const DecimalMarks&) const = default;
};

/// What decides whether "1,234" and "1.234" are about one or about a thousand.
struct NumberStyle {
    DecimalMarks column;
    DecimalMarks table;
};

struct CellNumber {
    enum class Fault { none, empty, malformed, ambiguous, out_of_range };

    double value = 0;
    Fault fault = Fault::none;
};

/// Digits with at most a sign, a decimal mark and an exponent.
bool is_plain_number(std::string_view text);

/// Without the spaces around it, non-breaking ones included.
std::string_view trimmed_cell(std::string_view cell);

/// Reads a number as spreadsheets show it: "1.5", "1,5", "1,234.5", "1 234,5", "−2E-3", "12%".
/// `decimal` gets its exact value in plain spelling, or nothing where the double's shortest digits are that.
CellNumber read_cell_number(std::string_view cell, const NumberStyle& style, std::string* decimal = nullptr);
/// In some style.
bool may_be_number(std::string_view cell);
/// What is wrong with a cell.
std::string explain(CellNumber::Fault fault, std::string_view cell);

}  // namespace rootsweep
