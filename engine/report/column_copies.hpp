#pragma once

#include "base/errors.hpp"
#include "report/table_source.hpp"

// The copies of their tables' columns that projects carry. All of it throws InputError.

namespace rootsweep {

class TableTooLong : public InputError {
public:
    using InputError::InputError;
};

/// What one of the system's lines reads, for a project to carry.
std::shared_ptr<const ColumnCopy> copy_columns(const System& system, const DataSource& line,
                                               const DataFiles& files);
/// The same, but it refuses a single fit's bad cell, so that such a table never replaces a good copy.
std::shared_ptr<const ColumnCopy> checked_copy(const System& system, const DataSource& line,
                                               const DataFiles& files);
/// Whether the line reads something that is carried, and would read other values from the file.
bool file_has_changed(const System& system, const DataSource& line, const DataFiles& files);

/// Where a line's table is read from. It refuses a copy that differs from its file, unless `files` choose
/// one.
TableSource current_source(const DataSource& line, const DataFiles& files, std::span<const Unknown> unknowns);

}  // namespace rootsweep
