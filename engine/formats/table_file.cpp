#include "formats/table_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <memory>
#include <system_error>
#include <utility>

#include "base/file.hpp"
#include "base/interruption.hpp"
#include "base/text.hpp"
#include "formats/decode.hpp"
#include "formats/workbook.hpp"

namespace rootsweep {
namespace {

/// Files that people take for tables, by their first bytes.
constexpr std::pair<std::string_view, std::string_view> unread_formats[] = {
    {"\xD0\xCF\x11\xE0", "an .xls workbook, or one with a password. Save it as CSV, or as a plain .xlsx"},
    {"\xFD\x37zXZ", "packed by xz. Unpack it, or pack it with gzip"},
    {"\x28\xB5\x2F\xFD", "packed by zstd. Unpack it, or pack it with gzip"},
    {"BZh91AY", "packed by bzip2. Unpack it, or pack it with gzip"}};

/// `first` in blocks, and then what `rest` gives.
ByteSource joined(std::string first, ByteSource rest = {}) {
    return [first = std::move(first), rest = std::move(rest), done = std::size_t{0}]() mutable {
        if (done >= first.size()) return rest ? rest() : std::string();
        return first.substr(std::exchange(done, done + table_block_size), table_block_size);
    };
}

std::optional<std::string> read_all(const ByteSource& source) {
    std::string bytes;
    for (std::string block = source(); !block.empty(); block = source()) {
        bytes += block;
        if (bytes.size() > largest_input) return std::nullopt;
    }
    return bytes;
}

struct Descriptor {
    explicit Descriptor(int opened) : number(opened) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { close(number); }

    int number;
};

class Gunzip {
public:
    Gunzip(ByteSource source, std::string path) : source_(std::move(source)), path_(std::move(path)) {
        constexpr int gzip_header = 16;
        if (inflateInit2(&stream_, MAX_WBITS + gzip_header) != Z_OK) throw std::bad_alloc();
    }
    Gunzip(const Gunzip&) = delete;
    Gunzip& operator=(const Gunzip&) = delete;
    ~Gunzip() { inflateEnd(&stream_); }

    std::string next() {
        std::string block(table_block_size, '\0');
        stream_.next_out = reinterpret_cast<Bytef*>(block.data());
        stream_.avail_out = static_cast<uInt>(block.size());
        while (stream_.avail_out > 0) {
            if (stream_.avail_in == 0) {
                input_ = source_();
                stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
                stream_.avail_in = static_cast<uInt>(input_.size());
            }
            if (status_ == Z_STREAM_END && stream_.avail_in == 0) break;
            // Packed files may be joined end to end.
            if (status_ == Z_STREAM_END) inflateReset(&stream_);
            status_ = inflate(&stream_, Z_NO_FLUSH);
            if (status_ == Z_OK || status_ == Z_STREAM_END) continue;
            throw InputError(fmt::format("{} is a damaged gzip file: {}. Copy or pack it again", path_,
                                         stream_.msg != nullptr ? stream_.msg : "it is cut short"));
        }
        block.resize(block.size() - stream_.avail_out);
        return block;
    }

private:
    ByteSource source_;
    std::string path_;
    std::string input_;
    z_stream stream_{};
    int status_ = Z_OK;
};

}  // namespace

std::string without_sheet(const std::string& path) {
    const std::size_t suffix = lower_case(path).find(".xlsx#");
    return suffix == std::string::npos ? path : path.substr(0, path.find('#', suffix));
}

ByteSource open_byte_source(const std::string& path) {
    const auto failure = [path] {
        return InputError(
            fmt::format("cannot read the table '{}': {}", path, std::generic_category().message(errno)));
    };
    // Opening a pipe would otherwise wait for its writer, and no stop could end that.
    const int opened = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                   : open(without_sheet(path).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (opened < 0) throw failure();
    return [file = std::make_shared<const Descriptor>(opened), failure, at_end = false]() mutable {
        constexpr int patience_milliseconds = 50;
        std::string block(at_end ? 0 : table_block_size, '\0');
        std::size_t filled = 0;
        while (filled < block.size() && !at_end) {
            pollfd waiting{.fd = file->number, .events = POLLIN, .revents = 0};
            const bool is_ready = poll(&waiting, 1, patience_milliseconds) > 0;
            checkpoint();
            if (!is_ready) continue;
            const ssize_t count = read(file->number, &block[filled], block.size() - filled);
            if (count < 0 && errno != EINTR && errno != EAGAIN) throw failure();
            if (count > 0) filled += static_cast<std::size_t>(count);
            at_end = count == 0;
        }
        block.resize(filled);
        return block;
    };
}

std::string read_block(const ByteSource& source) {
    std::string bytes = source();
    for (std::string more; bytes.size() < table_block_size && !(more = source()).empty();) bytes += more;
    return bytes;
}

ByteSource unpacked(ByteSource source, const std::string& path, std::vector<std::string>* notes) {
    std::string first = read_block(source);
    if (first.starts_with("\x1F\x8B")) {
        const auto gunzip = std::make_shared<Gunzip>(joined(first, source), path);
        source = [gunzip] { return gunzip->next(); };
        first = source();
    }
    for (const auto& [start, what] : unread_formats) {
        if (first.starts_with(start)) throw InputError(fmt::format("{} is {}", path, what));
    }
    const bool is_workbook = first.starts_with("PK\3\4");
    source = joined(std::move(first), std::move(source));
    if (!is_workbook) return source;
    const std::optional<std::string> bytes = read_all(source);
    if (!bytes) throw InputError(path + " is too large a workbook. Save it as CSV");
    const std::string file = without_sheet(path);
    SheetText sheet = read_sheet(*bytes, file, file == path ? "" : path.substr(file.size() + 1));
    if (notes != nullptr && !sheet.note.empty()) notes->push_back(sheet.note);
    return joined(std::move(sheet.text));
}

std::optional<std::string> table_text(std::string bytes, const std::string& path) {
    return table_text(joined(std::move(bytes)), path);
}

std::optional<std::string> table_text(ByteSource source, const std::string& path) {
    const std::optional<std::string> plain = read_all(unpacked(std::move(source), path));
    return plain ? std::optional(decode_text(*plain)) : std::nullopt;
}

}  // namespace rootsweep
