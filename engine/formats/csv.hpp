#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.hpp"
#include "formats/numbers.hpp"

namespace rootsweep {

using TitleGroups = std::initializer_list<std::vector<std::string>>;

/// A title that is taken gets a number, as when an unknown is named "share": a program that reads columns by
/// title would otherwise lose one of the two.
std::vector<std::string> distinct_titles(TitleGroups groups);

/// Appends text as one cell: quoted where it must be, and behind an apostrophe where a spreadsheet would run
/// it as a formula. Text that is a plain number, such as "-1.5", stays a number.
void append_cell(std::string& row, std::string_view text, char separator = ',');

/// Streams comma-separated rows to a file that appears on `commit`.
class CsvWriter {
public:
    /// Writes the header, with its titles made distinct.
    CsvWriter(std::string path, TitleGroups titles);

    CsvWriter& text(std::string_view cell);
    CsvWriter& texts(std::span<const std::string> cells);
    CsvWriter& number(double cell);
    CsvWriter& numbers(std::span<const double> cells);
    CsvWriter& integer(std::int64_t cell);
    void end_row();
    /// Adds whole lines in bulk, as `write_in_order` makes them.
    void rows(std::size_t count, int threads,
              const std::function<void(std::string&, std::size_t, std::size_t)>& append);
    void commit() { file_.commit(); }

private:
    void separate();

    OutputFile file_;
    std::string row_;
    bool row_begun_ = false;
};

}  // namespace rootsweep
