#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/errors.hpp"

namespace rootsweep {
namespace {

std::size_t width_of(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

bool is_words(const std::string& cell) {
    return !cell.empty() && cell != "inf" && cell != "nan" && cell != "undefined" &&
           cell.find_first_of("-<0123456789") != 0;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    }
    return lower;
}

std::vector<std::string> split_list(std::string_view text, char separator) {
    std::vector<std::string> pieces;
    std::size_t begin = 0;
    int depth = 0;
    for (std::size_t position = 0; position < text.size(); ++position) {
        const char character = text[position];
        if (character == '[' || character == '(') ++depth;
        if (character == ']' || character == ')') --depth;
        if (character != separator || depth > 0) continue;
        pieces.emplace_back(trimmed(text.substr(begin, position - begin)));
        begin = position + 1;
    }
    pieces.emplace_back(trimmed(text.substr(begin)));
    return pieces;
}

std::string list_of_choices(std::span<const std::string_view> names) {
    if (names.size() < 2) return fmt::to_string(fmt::join(names, ""));
    return fmt::format("{} or {}", fmt::join(names.first(names.size() - 1), ", "), names.back());
}

std::size_t position_among(std::span<const std::string_view> names, std::string_view name) {
    const auto found = std::ranges::find(names, lower_case(name));
    if (found != names.end()) return found - names.begin();
    throw InputError(fmt::format("'{:.40}' is not one of {}", name, list_of_choices(names)));
}

std::string with_commas(std::uint64_t count) {
    return fmt::format("{}", fmt::group_digits(count));
}

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
    const bool is_regular = count == 1 || many.empty();
    return fmt::format("{} {}{}", with_commas(count), is_regular ? one : many,
                       is_regular && count != 1 ? "s" : "");
}

std::string short_count(double count) {
    if (count < 999.5) return fmt::format("{:.0f}", count);
    for (const char prefix : {'k', 'M', 'G', 'T'}) {
        count /= 1000;
        if (count < 999.5)
            return fmt::format("{:.{}f} {}", count, count < 9.995 ? 2 : count < 99.95 ? 1 : 0, prefix);
    }
    return fmt::format("{:.2f} P", count / 1000);
}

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

std::string shortened_table(TextRows rows) {
    constexpr std::size_t most_rows = 41;  // With the titles.
    if (rows.size() <= most_rows) return format_table(rows) + '\n';
    const std::string hidden = with_commas(rows.size() - most_rows);
    rows.resize(most_rows);
    return fmt::format("{}and {} more; --json and --csv have all\n\n", format_table(rows), hidden);
}

std::size_t start_of_character(std::string_view text, std::size_t at) {
    while (at > 0 && at < text.size() && (text[at] & 0xC0) == 0x80) --at;
    return at;
}

std::string shortened(std::string_view text, std::size_t bytes) {
    if (text.size() <= bytes) return std::string(text);
    return std::string(text.substr(0, start_of_character(text, bytes))) + "…";
}

}  // namespace rootsweep
