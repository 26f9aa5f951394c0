#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/errors.hpp"

namespace rootsweep {

/// The largest equation file or project that is read, in bytes.
inline constexpr std::size_t largest_input = std::size_t{256} << 20;

/// A file's bytes; "-" is standard input. Throws InputError, naming the file and the cause.
std::string read_file(const std::string& path);

/// Whether two paths name one regular file, or would once it is written.
bool same_file(const std::string& one, const std::string& other);

/// The absolute path with every link resolved. The file need not exist. Empty if it cannot be told.
std::string real_path(const std::string& path);
/// Whether `path` is the file `place`, or is under that folder, once links are resolved.
bool lies_within(const std::string& path, const std::string& place);
/// Unlike a pipe or a terminal, it can be read again.
bool is_regular_file(const std::string& path);

/// A file that appears whole or not at all. Bytes go to a temporary file beside it, which `commit` moves into
/// place; without a commit, the old file stays as it was. A link is followed and permissions are kept.
/// A pipe or a device is written directly, and "-" is standard output.
/// Throws InputError for a path that cannot be written, and DiskError.
class OutputFile {
public:
    /// A `cache` file is closed to other users, and is not made to last through a power cut.
    enum class Kind { document, cache };

    explicit OutputFile(std::string path, Kind kind = Kind::document);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view bytes);  ///< Buffered.
    void commit();

private:
    void open_temporary();
    void flush();
    [[noreturn]] void fail(int error) const;

    std::string path_;
    Kind kind_;
    std::string target_;     ///< `path_` with links followed; empty when writing directly.
    std::string temporary_;  ///< Empty while the temporary file has no name.
    int descriptor_ = -1;
    std::string buffer_;
};

/// Throws what opening an OutputFile would, and leaves nothing behind.
void check_writable(const std::string& path);

/// Writes a whole file through an OutputFile.
void write_file(const std::string& path, std::string_view bytes, OutputFile::Kind kind = {});

}  // namespace rootsweep
