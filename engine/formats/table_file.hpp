#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

// The bytes of a table, however they are packed. All of it throws InputError.

namespace rootsweep {

/// Gives the next bytes of a file on each call, and none at its end.
using ByteSource = std::function<std::string()>;

/// "book.xlsx" of "book.xlsx#Run 2", which names a sheet. Any other path stays as it is.
std::string without_sheet(const std::string& path);

/// "-" is standard input. It calls `checkpoint`, also while it waits for a pipe.
ByteSource open_byte_source(const std::string& path);

/// Unzips gzip, turns a workbook's sheet into tab-separated text, and passes other bytes on. `path` is for
/// messages, and may name the sheet.
ByteSource unpacked(ByteSource source, const std::string& path, std::vector<std::string>* notes = nullptr);

/// The next megabyte or so. It is shorter than `table_block_size` only at the end.
std::string read_block(const ByteSource& source);
inline constexpr std::size_t table_block_size = std::size_t{1} << 20;

/// A file's bytes, unpacked and decoded. Nothing if the text is longer than `largest_input`.
std::optional<std::string> table_text(std::string bytes, const std::string& path);
std::optional<std::string> table_text(ByteSource source, const std::string& path);

}  // namespace rootsweep
