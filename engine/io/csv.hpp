#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "io/file.hpp"

namespace rootsweep {

/// The fewest digits that read back as the same double, in any locale; "nan", "inf" or "-inf" otherwise.
std::string exact_text(double value);

/// Appends text as one cell: quoted where it must be, and behind an apostrophe where a spreadsheet would run
/// it as a formula. Text that is a plain number, such as "-1.5", stays a number.
void append_cell(std::string& row, std::string_view text, char separator = ',');

/// Streams comma-separated rows to a file that appears on `commit`.
class CsvWriter {
public:
    explicit CsvWriter(std::string path) : file_(std::move(path)) {}

    CsvWriter& text(std::string_view cell);
    CsvWriter& texts(std::span<const std::string> cells);
    CsvWriter& number(double cell);
    CsvWriter& numbers(std::span<const double> cells);
    CsvWriter& integer(std::int64_t cell);
    void end_row();
    void commit() { file_.commit(); }

private:
    void separate();

    OutputFile file_;
    std::string row_;
    bool row_begun_ = false;
};

}  // namespace rootsweep
