#include "cli/console.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

namespace rootsweep::cli {
namespace {

void put(std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stderr);
}

std::size_t terminal_width() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Console::Console()
    : is_terminal_(isatty(STDERR_FILENO) != 0), pacer_(is_terminal_ ? Pacer(0.1, 0.5) : Pacer(10, 2)) {}

void Console::note(const std::string& text) {
    if (!noted_.insert(text).second) return;
    clear_progress();
    put("note: " + text + '\n');
}

void Console::progress(std::string_view text) {
    if (!pacer_.due()) return;
    const std::string line = fmt::format("{:.0f} s: {}", clock_.seconds(), text);
    put(is_terminal_ ? fmt::format("\r{:.{}}\x1b[K", line, terminal_width() - 1) : line + '\n');
    progress_shown_ = is_terminal_;
}

void Console::clear_progress() {
    if (progress_shown_) put("\r\x1b[K");
    progress_shown_ = false;
}

}  // namespace rootsweep::cli
