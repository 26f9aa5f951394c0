#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/pacer.hpp"

namespace rootsweep::cli {

/// Notes and the progress line, which go to standard error.
class Console {
public:
    Console();
    Console(const Console&) = delete;
    Console& operator=(const Console&) = delete;
    ~Console() { clear_progress(); }

    /// Each note is shown once, however often it comes.
    void note(const std::string& text);

    /// Call it as often as is convenient. A short run shows nothing, a terminal rewrites one line, and a log
    /// gets a line now and then.
    void progress(std::string_view text);
    void clear_progress();

private:
    bool is_terminal_;
    bool progress_shown_ = false;
    Stopwatch clock_;
    Pacer pacer_;
    std::set<std::string> noted_;
};

}  // namespace rootsweep::cli
