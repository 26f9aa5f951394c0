#pragma once

#include "formats/table_reader.hpp"
#include "model/objective.hpp"
#include "report/data_files.hpp"

namespace rootsweep {

ByteSource bytes_of(const std::shared_ptr<const std::string>& text);

/// The titles in a copy of the columns that a line asks for: its own, and then that of `by`.
std::vector<std::string> titles_in_copy(const DataSource& line);

/// A `data` line's table: a copy of its columns, a whole table that is carried, or else the file. It can be
/// opened again unless it is a stream. The line and the files must outlive it.
struct TableSource {
    const DataSource& line;
    const DataFiles& files;
    std::shared_ptr<const ColumnCopy> copy;
    std::shared_ptr<const std::string> whole;

    /// The first of the three that there is; but for `reloads`, the file if there is one.
    static TableSource find(const DataSource& line, const DataFiles& files);

    bool is_carried() const { return copy || whole; }
    /// Whether the line's file is there, and may be read, and can be read again.
    bool has_file() const;
    bool is_stream() const;
    std::string name() const;

    /// Throws InputError.
    ByteSource open() const;
    /// Its columns are those of the line, and then that of `by`.
    TableQuery query() const;
    std::size_t place_of_key() const;
    /// Says so if a copy is used that could not be compared with its source.
    void add_note(std::vector<std::string>& notes) const;
    [[noreturn]] void refuse_missing(std::string_view title, const TableReader& reader) const;
};

}  // namespace rootsweep
