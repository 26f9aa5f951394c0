#pragma once

#include <string>
#include <string_view>

namespace rootsweep {

struct SheetText {
    std::string text;  ///< Tab-separated, with a line for each of the sheet's rows.
    std::string note;  ///< Which sheet it is, where there was a choice.
};

/// The named sheet of an .xlsx workbook, or else the first visible one with two rows that hold numbers.
/// Formulas give their saved values, and dates and times are spelled as in ISO 8601. Throws InputError.
SheetText read_sheet(std::string_view bytes, const std::string& path, const std::string& sheet);

}  // namespace rootsweep
