#include "language/import/xpp_lines.hpp"

#include <algorithm>
#include <optional>
#include <span>

#include "base/text.hpp"
#include "formats/decode.hpp"
#include "language/import/xpp_formulas.hpp"
#include "model/limits.hpp"

namespace rootsweep::xpp {
namespace {

constexpr std::size_t npos = std::string_view::npos;
/// XPPAUT itself stops at 1,024.
constexpr std::size_t longest_line = 20'000;
constexpr std::size_t most_lines = 100'000;

struct IndexRange {
    int first = 0;
    int last = 0;
};

std::vector<Line> joined_lines(const std::string& text) {
    std::vector<Line> lines;
    bool is_continued = false;
    int number = 0;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find('\n', start), text.size());
        std::string_view line = trimmed(std::string_view(text).substr(start, end - start));
        ++number;
        if (line.starts_with("#include"))
            refuse("line {}: '#include' is not supported. Paste that file in", number);
        if (!is_continued && line.starts_with('"')) continue;
        line = trimmed(line.substr(0, line.find('#')));
        if (line.empty()) continue;
        if (const std::string word = lower_case(line);
            !is_continued && std::string_view("done").starts_with(word))
            break;
        if (!is_continued) lines.push_back({number, ""});
        is_continued = line.ends_with('\\');
        if (lines.back().text.append(line.substr(0, line.size() - (is_continued ? 1 : 0))).size() >
            longest_line)
            refuse("line {} is longer than {} characters", number, with_commas(longest_line));
    }
    return lines;
}

/// Turns the first "[1..5]" into "[j]".
std::optional<IndexRange> take_range(std::string& text) {
    const std::size_t dots = text.find("..");
    const std::size_t open = text.rfind('[', dots);
    const std::size_t close = text.find(']', open);
    if (dots == npos || open == npos || close == npos || close < dots) return std::nullopt;
    const IndexRange range{index_value(text.substr(open + 1, dots - open - 1), 0),
                           index_value(text.substr(dots + 2, close - dots - 2), 0)};
    if (range.last < range.first) refuse("the range [{}..{}] is reversed", range.first, range.last);
    text.replace(open, close + 1 - open, "[j]");
    return range;
}

/// With each "[j-1]" replaced by its value, so that x[j] is the name x3.
std::string element_of(std::string_view text, int j) {
    std::string line;
    for (std::size_t open = 0; (open = text.find('[')) != npos;) {
        const std::size_t close = std::min(text.find(']', open), text.size());
        line += text.substr(0, open);
        if (lower_case(line).ends_with("int") && text.substr(close).starts_with("]{"))
            refuse("Volterra integrals, 'int', are not supported");
        const int value = index_value(text.substr(open + 1, close - open - 1), j);
        line += value < 0 ? fmt::format("({})", value) : std::to_string(value);
        text.remove_prefix(std::min(close + 1, text.size()));
    }
    return line.append(text);
}

class ArrayExpander {
public:
    std::vector<Line> expand(std::vector<Line> lines) {
        for (auto line = lines.begin(); line != lines.end(); ++line) {
            const std::optional<IndexRange> range =
                at_line(line->number, [&] { return take_range(line->text); });
            if (!line->text.starts_with('%')) {
                add({line, line + 1}, range.value_or(IndexRange()));
                continue;
            }
            const auto end = std::find_if(line + 1, lines.end(),
                                          [](const Line& later) { return later.text.starts_with('%'); });
            if (!range || end == lines.end())
                refuse("line {}: a block begins as in %[1..5], and ends with a line that has only %",
                       line->number);
            add({line + 1, end}, *range);
            line = end;
        }
        return std::move(expanded_);
    }

private:
    void add(std::span<const Line> block, IndexRange range) {
        for (int j = range.first; j <= range.last && !block.empty(); ++j) {
            for (const Line& line : block) {
                expanded_.push_back(
                    {line.number, at_line(line.number, [&] { return element_of(line.text, j); })});
                bytes_ += line.text.size();
                if (expanded_.size() > most_lines || bytes_ > limits::text_bytes)
                    refuse("line {}: with its arrays written out, the file has more than {} lines or 4 MB",
                           line.number, with_commas(most_lines));
            }
        }
    }

    std::vector<Line> expanded_;
    std::size_t bytes_ = 0;
};

}  // namespace

std::vector<Line> lines_of(std::string_view bytes) {
    if (bytes.size() > limits::text_bytes) refuse("an .ode file may have at most 4 MB");
    return ArrayExpander().expand(joined_lines(decode_text(bytes)));
}

}  // namespace rootsweep::xpp
