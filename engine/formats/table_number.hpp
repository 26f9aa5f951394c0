#pragma once

#include <string>
#include <string_view>

#include "formats/table_time.hpp"

namespace rootsweep {

/// Which decimal marks some cells are known to use.
struct DecimalMarks {
    bool point = false;
    bool comma = false;

    /// Learns from a cell that can be read in one way only.
    void note(std::string_view cell);
    bool operator==(const DecimalMarks&) const = default;
};

/// How a column spells its values.
struct NumberStyle {
    /// These three decide whether "1,234" and "1.234" are about one or about a thousand.
    DecimalMarks column;
    DecimalMarks table;
    bool doubts_point = false;
    TimeForm time = TimeForm::none;
    int first_day = 0;  ///< Dates count from it.
};

struct CellNumber {
    enum class Fault { none, empty, malformed, ambiguous, out_of_range, no_time, ambiguous_date };

    double value = 0;
    Fault fault = Fault::none;
};

/// Digits with at most a sign, a decimal mark and an exponent.
bool is_plain_number(std::string_view text);

/// Without the spaces around it, non-breaking ones included.
std::string_view trimmed_cell(std::string_view cell);

/// Reads a number as spreadsheets show it: "1.5", "1,5", "1,234.5", "1 234,5", "−2E-3", "12%".
/// In a column of times, a clock time gives seconds and a date days. A missing value has the fault `empty`.
/// `decimal` gets its exact value in plain spelling, or nothing where the double's shortest digits are that.
CellNumber read_cell_number(std::string_view cell, const NumberStyle& style, std::string* decimal = nullptr);
/// In some style.
bool may_be_number(std::string_view cell);
/// Empty, or a word for that: "NA", "NaN", "#N/A", "-".
bool is_missing(std::string_view cell);

/// A value is a number, a clock time or a date.
enum class CellKind { missing, value, text };
CellKind kind_of_cell(std::string_view cell);

/// What is wrong with a cell.
std::string explain(CellNumber::Fault fault, std::string_view cell);

}  // namespace rootsweep
