#include "base/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>
#include <utility>

namespace rootsweep {
namespace {

constexpr std::size_t block_size = std::size_t{1} << 16;

std::string cause(int error) {
    return std::generic_category().message(error);
}

/// With its closing slash.
std::string folder_of(const std::string& path) {
    const std::size_t slash = path.rfind('/');
    return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

std::string follow_links(std::string path) {
    constexpr int most_links = 40;
    char link[PATH_MAX];
    for (int followed = 0; followed < most_links; ++followed) {
        const ssize_t length = readlink(path.c_str(), link, sizeof link);
        if (length <= 0) break;
        path = (link[0] == '/' ? "" : folder_of(path)).append(link, static_cast<std::size_t>(length));
    }
    return path;
}

std::string temporary_name_beside(const std::string& path) {
    std::random_device random;
    return fmt::format("{}.rootsweep-{:08x}{:08x}.tmp", folder_of(path), random(), random());
}

/// Such a path may lead to a regular file, but one that the shell has open: it must not be replaced.
bool names_a_descriptor(std::string_view path) {
    return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
}

/// Makes a rename last through a power cut, where the file system can.
void sync_folder(const std::string& folder) {
    const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return;
    fsync(descriptor);
    close(descriptor);
}

}  // namespace

std::string read_file(const std::string& path) {
    const bool is_stdin = path == "-";
    const std::string name = is_stdin ? "standard input" : "'" + path + "'";
    const auto failure = [&name] {
        return InputError(fmt::format("cannot read {}: {}", name, cause(errno)));
    };

    const std::unique_ptr<FILE, int (*)(FILE*)> owned(is_stdin ? nullptr : std::fopen(path.c_str(), "rbe"),
                                                      std::fclose);
    FILE* const file = is_stdin ? stdin : owned.get();
    if (file == nullptr) throw failure();

    std::string bytes;
    std::string block(block_size, '\0');
    while (const std::size_t count = std::fread(block.data(), 1, block.size(), file)) {
        if (bytes.size() + count > largest_input) {
            throw InputError(fmt::format("{} is too large: equation text may be 4 MB, and a project {} MB",
                                         name, largest_input >> 20));
        }
        bytes.append(block, 0, count);
    }
    if (std::ferror(file) != 0) throw failure();
    return bytes;
}

bool same_file(const std::string& one, const std::string& other) {
    struct stat first {};
    struct stat second {};
    if (stat(one.c_str(), &first) != 0 || stat(other.c_str(), &second) != 0)
        return one == other || (!real_path(one).empty() && real_path(one) == real_path(other));
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

std::string real_path(const std::string& path) {
    std::error_code error;
    const std::filesystem::path whole = std::filesystem::absolute(follow_links(path), error);
    return error ? "" : std::filesystem::weakly_canonical(whole, error).string();
}

bool lies_within(const std::string& path, const std::string& place) {
    const std::string inner = real_path(path);
    const std::string outer = real_path(place);
    return !outer.empty() &&
           (inner == outer || inner.starts_with(outer.ends_with('/') ? outer : outer + '/'));
}

bool is_regular_file(const std::string& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

OutputFile::OutputFile(std::string path, Kind kind) : path_(std::move(path)), kind_(kind) {
    struct stat old {};
    const bool exists = stat(path_.c_str(), &old) == 0;
    if (path_ == "-" || path_ == "/dev/stdout") {
        descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else if (exists && (!S_ISREG(old.st_mode) || names_a_descriptor(path_))) {
        descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    } else if (exists ? faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS) == 0
                      : errno == ENOENT && !path_.empty()) {
        target_ = follow_links(path_);
        open_temporary();
    }
    if (descriptor_ < 0) fail(errno);

    if (exists && !target_.empty() && kind_ == Kind::document) {
        // Only a privileged user may give a file away, and some file systems have no permissions.
        [[maybe_unused]] const int ignored = fchown(descriptor_, old.st_uid, old.st_gid);
        fchmod(descriptor_, old.st_mode & 0777);
    }
}

// A file with no name leaves no litter when the program is killed. It gets one through /proc.
void OutputFile::open_temporary() {
    const mode_t mode = kind_ == Kind::cache ? 0600 : 0666;
    if (access("/proc/self/fd", F_OK) == 0)
        descriptor_ = open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (descriptor_ >= 0) return;
    temporary_ = temporary_name_beside(target_);
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

OutputFile::~OutputFile() {
    if (descriptor_ >= 0) close(descriptor_);
    if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
    buffer_ += bytes;
    if (buffer_.size() >= block_size) flush();
}

void OutputFile::flush() {
    for (std::string_view rest = buffer_; !rest.empty();) {
        const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
        if (written >= 0) {
            rest.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno != EINTR) {
            fail(errno);
        }
    }
    buffer_.clear();
}

void OutputFile::commit() {
    flush();
    if (target_.empty()) return;
    if (kind_ == Kind::document && fsync(descriptor_) != 0 && errno != EINVAL) fail(errno);
    if (temporary_.empty()) {
        temporary_ = temporary_name_beside(target_);
        const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
        if (linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0)
            fail(errno);
    }
    if (close(std::exchange(descriptor_, -1)) != 0) fail(errno);
    if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
    temporary_.clear();
    if (kind_ == Kind::document) sync_folder(folder_of(target_));
}

void OutputFile::fail(int error) const {
    const std::string what = fmt::format(
        "cannot write {}: {}", path_ == "-" ? "to standard output" : "'" + path_ + "'", cause(error));
    switch (error) {
        case ENOSPC:
        case EDQUOT:
        case EFBIG:
            throw DiskError(what + ". Free some space, or choose another disk");
        case EIO:
            throw DiskError(what);
        case EACCES:
        case EPERM:
        case EROFS:
            throw InputError(what + ". The file or its folder is read-only; choose another place");
        case ENOENT:
            throw InputError(what + ". Create its folder first");
        default:
            throw InputError(what);
    }
}

void check_writable(const std::string& path) {
    // Opening and closing a pipe would tell its reader that the data had ended.
    struct stat status {};
    if (stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode)) return;
    const OutputFile trial(path);
}

void write_file(const std::string& path, std::string_view bytes, OutputFile::Kind kind) {
    OutputFile file(path, kind);
    file.write(bytes);
    file.commit();
}

}  // namespace rootsweep
