#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/stopwatch.hpp"
#include "io/json.hpp"

namespace rootsweep::cli {

using TextRows = std::vector<std::vector<std::string>>;

/// Aligned columns under the first row, which holds the titles. Columns of numbers align to the right.
std::string format_table(const TextRows& rows);

/// "1,048,576".
std::string with_commas(std::uint64_t count);
/// "1 root", "2,720 roots".
std::string counted(std::uint64_t count, std::string_view one, std::string_view many);

/// Results go to standard output; notes and the progress line go to standard error.
class Console {
public:
    Console();
    Console(const Console&) = delete;
    Console& operator=(const Console&) = delete;
    ~Console() { clear_progress(); }

    /// Drops the printed results, when a file is written to standard output in their place.
    void mute_results() { muted_ = true; }

    void print(std::string_view text);
    void print_json(const Json& json) { print(json.dump() + '\n'); }
    /// Each note is shown once, however often it comes.
    void note(const std::string& text);
    void notes(const std::vector<std::string>& texts);

    /// Call it as often as is convenient. A short run shows nothing, a terminal rewrites one line, and a log
    /// gets a line now and then.
    void progress(std::string_view text);
    void clear_progress();

private:
    bool is_terminal_;
    bool muted_ = false;
    bool progress_shown_ = false;
    Stopwatch clock_;
    double next_progress_;
    std::set<std::string> noted_;
};

}  // namespace rootsweep::cli
