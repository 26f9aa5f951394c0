#include "cli/console.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace rootsweep::cli {
namespace {

std::size_t width_of(std::string_view text) {
    return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

bool is_words(const std::string& cell) {
    return !cell.empty() && cell != "inf" && cell != "nan" && cell != "undefined" &&
           cell.find_first_of("-<0123456789") != 0;
}

void put(std::FILE* stream, std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
}

std::size_t terminal_width() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

std::string format_table(const TextRows& rows) {
    std::vector<std::size_t> widths(rows.front().size());
    std::vector<bool> to_left(widths.size());
    for (const auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::max(widths[column], width_of(row[column]));
            if (&row != &rows.front() && is_words(row[column])) to_left[column] = true;
        }
    }

    std::string text;
    for (const auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string padding(widths[column] - width_of(row[column]), ' ');
            text += to_left[column] ? row[column] + padding : padding + row[column];
            text += "  ";
        }
        text.erase(text.find_last_not_of(' ') + 1) += '\n';
    }
    return text;
}

std::string with_commas(std::uint64_t count) {
    std::string digits = std::to_string(count);
    for (auto position = std::ssize(digits) - 3; position > 0; position -= 3)
        digits.insert(digits.begin() + position, ',');
    return digits;
}

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
    return fmt::format("{} {}", with_commas(count), count == 1 ? one : many);
}

Console::Console() : is_terminal_(isatty(STDERR_FILENO) != 0), next_progress_(is_terminal_ ? 0.5 : 2) {}

void Console::print(std::string_view text) {
    clear_progress();
    if (!muted_) put(stdout, text);
}

void Console::note(const std::string& text) {
    if (!noted_.insert(text).second) return;
    clear_progress();
    put(stderr, "note: " + text + '\n');
}

void Console::notes(const std::vector<std::string>& texts) {
    for (const std::string& text : texts) note(text);
}

void Console::progress(std::string_view text) {
    const double now = clock_.seconds();
    if (now < next_progress_) return;
    next_progress_ = now + (is_terminal_ ? 0.1 : 10);
    const std::string line = fmt::format("{:.0f} s: {}", now, text);
    put(stderr, is_terminal_ ? fmt::format("\r{:.{}}\x1b[K", line, terminal_width() - 1) : line + '\n');
    progress_shown_ = is_terminal_;
}

void Console::clear_progress() {
    if (progress_shown_) put(stderr, "\r\x1b[K");
    progress_shown_ = false;
}

}  // namespace rootsweep::cli
