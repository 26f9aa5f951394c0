#include "language/syntax/source.hpp"

#include <algorithm>
#include <numeric>

#include "formats/decode.hpp"

namespace rootsweep::language {
namespace {

std::string printable(std::string text) {
    std::replace_if(
        text.begin(), text.end(), [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
    return text;
}

}  // namespace

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    std::vector<std::size_t> above = row;
    std::vector<std::size_t> two_above = row;
    for (std::size_t i = 1; i <= a.size(); ++i) {
        two_above.swap(above);
        above.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] != b[j - 1])});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], two_above[j - 2] + 1);
        }
    }
    return row.back();
}

std::string suggestion(std::string_view word, const std::vector<std::string_view>& candidates) {
    constexpr std::size_t longest_word = 32;
    if (word.size() > longest_word) return {};
    std::size_t best = word.size() > 5 ? 3 : word.size() > 2 ? 2 : 1;
    std::string found;
    for (const std::string_view candidate : candidates) {
        if (candidate.size() > word.size() + 2) continue;
        const std::size_t distance = edit_distance(lower_case(word), lower_case(candidate));
        if (distance >= best) continue;
        best = distance;
        found = fmt::format(" Did you mean '{}'?", candidate);
    }
    return found;
}

Source::Source(std::string_view text) : text_(text) {
    for (std::uint32_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\n') line_starts_.push_back(at + 1);
    }
}

int Source::line_of(Span span) const {
    return static_cast<int>(std::upper_bound(line_starts_.begin(), line_starts_.end(), span.begin) -
                            line_starts_.begin());
}

std::string Source::quote(Span span, std::size_t bytes) const {
    return printable(shortened(text_.substr(span.begin, std::max(span.begin, span.end) - span.begin), bytes));
}

TextError Source::error(const Fault& fault, const std::string& source_name) const {
    if (fault.span.end <= fault.span.begin)
        return {fmt::format("{}: {}", source_name, fault.what()), {.message = fault.what()}};

    const int line = line_of(fault.span);
    const std::size_t start = line_starts_[line - 1];
    const std::string_view whole = text_.substr(start, text_.find('\n', start) - start);
    const std::size_t at = fault.span.begin - start;
    const Diagnostic diagnostic{
        line, count_characters(whole.substr(0, at)) + 1,
        std::max(1, count_characters(whole.substr(at, fault.span.end - fault.span.begin))), fault.what()};

    constexpr std::size_t context = 70;
    const std::size_t first = at > context ? start_of_character(whole, at - context) : 0;
    const std::string before = (first > 0 ? "…" : "") + std::string(whole.substr(first, at - first));
    const std::string after = shortened(whole.substr(at), context);
    const int marked = std::clamp(count_characters(after), 1, diagnostic.length);
    return {fmt::format("{}:{}:{}: {}\n    {}\n    {}^{}", source_name, line, diagnostic.column, fault.what(),
                        printable(before + after), std::string(count_characters(before), ' '),
                        std::string(marked - 1, '~')),
            diagnostic};
}

void Source::note(std::string_view topic, Span span, const std::string& message) {
    constexpr int most_of_a_topic = 3;
    if (std::count(topics_.begin(), topics_.end(), topic) >= most_of_a_topic) return;
    std::string note = span.end > span.begin ? fmt::format("line {}: {}", line_of(span), message) : message;
    if (std::find(notes_.begin(), notes_.end(), note) != notes_.end()) return;
    topics_.emplace_back(topic);
    notes_.push_back(std::move(note));
}

}  // namespace rootsweep::language
