#include "formats/table_titles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "formats/decode.hpp"
#include "formats/table_number.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// Without spaces, and with Latin and Greek letters in lower case.
std::u32string folded(std::string_view title) {
    std::u32string key;
    for (title = trimmed_cell(title); !title.empty();) {
        const Character character = first_character(title);
        title.remove_prefix(character.bytes);
        const char32_t code = character.code;
        const bool is_capital =
            (code >= 'A' && code <= 'Z') || (code >= U'À' && code <= U'Þ') || (code >= U'Α' && code <= U'Ω');
        if (code != ' ') key += is_capital ? code + 32 : code;
    }
    return key;
}

/// Where the bracket of a title's unit opens.
std::size_t find_unit(std::string_view title) {
    if (!title.ends_with(')') && !title.ends_with(']')) return npos;
    const std::size_t open = title.rfind(title.ends_with(')') ? '(' : '[');
    // "k[3]" is an indexed name.
    return open == npos || title.find_first_not_of("0123456789, ]", open + 1) == npos ? npos : open;
}

std::string_view without_unit(std::string_view title) {
    return trimmed_cell(title.substr(0, find_unit(title)));
}

bool is_unit_of_time(std::string_view unit) {
    static const std::vector<std::string> units = split_list(
        "fs,ps,ns,us,µs,μs,ms,s,sec,secs,second,seconds,min,mins,minute,minutes,h,hr,hrs,hour,hours,d,day,"
        "days,week,weeks,month,months,a,y,yr,year,years,hh:mm:ss,hh:mm,mm:ss");
    return std::ranges::count(units, lower_case(unit)) > 0;
}

/// "t" or "v0", but not "time".
bool is_symbol(std::string_view name) {
    return !name.empty() && name.find_first_not_of("0123456789_", first_character(name).bytes) == npos;
}

}  // namespace

std::string_view unit_in(std::string_view title) {
    const std::size_t open = find_unit(title);
    return open == npos ? std::string_view() : trimmed_cell(title.substr(open + 1, title.size() - open - 2));
}

TitleMatch match_titles(std::span<const std::string> titles, std::span<const std::string> names) {
    TitleMatch match{std::vector<std::vector<int>>(names.size())};
    std::vector<int> owners(titles.size(), -1);
    const auto match_by = [&](auto key_of, bool drops_unit) {
        std::vector<std::pair<decltype(key_of("")), int>> keys;
        for (int name = 0; name < std::ssize(names); ++name) {
            if (match.columns[name].empty() && !names[name].empty())
                keys.emplace_back(key_of(names[name]), name);
        }
        std::ranges::sort(keys);
        for (int column = 0; column < std::ssize(titles) && !keys.empty(); ++column) {
            if (owners[column] >= 0) continue;
            const auto key = key_of(drops_unit ? without_unit(titles[column]) : titles[column]);
            for (auto found = std::ranges::lower_bound(keys, std::pair(key, 0));
                 found != keys.end() && found->first == key; ++found) {
                const int name = found->second;
                std::vector<int>& columns = match.columns[name];
                if (owners[column] >= 0 && names[owners[column]] != names[name]) {
                    match.conflict = fmt::format("the column '{}' could be {} or {}. Use the exact name",
                                                 titles[column], names[owners[column]], names[name]);
                } else if (!columns.empty() && titles[columns.front()] != titles[column]) {
                    match.conflict = fmt::format("columns {} and {} are both named {}. Rename one",
                                                 columns.front() + 1, column + 1, names[name]);
                } else {
                    match.count += columns.empty() ? 1 : 0;
                    columns.push_back(column);
                    owners[column] = name;
                }
            }
        }
    };
    const auto exact = [](std::string_view title) { return title; };
    match_by(exact, false);
    match_by(exact, true);
    match_by(folded, false);
    match_by(folded, true);
    return match;
}

std::string doubt_about_case(const TitleMatch& match, std::span<const std::string> titles,
                             std::span<const std::string> names, std::span<const std::string> units,
                             const std::vector<bool>& holds_numbers) {
    std::vector<bool> is_spare = holds_numbers;
    std::vector<std::size_t> recased;
    for (std::size_t name = 0; name < names.size(); ++name) {
        for (const int column : match.columns[name]) is_spare[column] = false;
        if (match.columns[name].empty() || !is_symbol(names[name])) continue;
        if (without_unit(titles[match.columns[name].front()]) != names[name]) recased.push_back(name);
    }
    // Where the case is a matter of style, it tells nothing.
    const bool is_style =
        recased.size() > 1 || std::ranges::all_of(titles, [](const std::string& title) {
            const std::string_view bare = without_unit(title);
            return std::ranges::none_of(bare, [](char byte) { return byte >= 'a' && byte <= 'z'; });
        });
    for (const std::size_t name : recased) {
        const int column = match.columns[name].front();
        const std::string doubt = fmt::format("the column '{}' may not be {}", titles[column], names[name]);
        if (lower_case(names[name]) == "t" && !units[column].empty()) {
            if (is_unit_of_time(units[column]) == (names[name] == "t")) continue;
            return fmt::format("{}, since its letter case differs and its unit is {}", doubt, units[column]);
        }
        for (std::size_t other = 0; other < titles.size(); ++other) {
            if (is_spare[other] &&
                (!is_style || folded(titles[other]).starts_with(folded(names[name]).front())))
                return fmt::format("{}, since its letter case differs and there is also '{}'", doubt,
                                   titles[other]);
        }
    }
    return {};
}

std::string doubt_about_replicates(const TitleMatch& match, std::span<const std::string> titles,
                                   bool takes_replicates) {
    std::size_t most = 0;
    for (const std::vector<int>& columns : match.columns) most = std::max(most, columns.size());
    const auto is_repeated = [&](const std::string& title) {
        return title.empty() || std::cmp_equal(std::ranges::count(titles, title), most);
    };
    for (const std::vector<int>& columns : match.columns) {
        if (columns.size() < 2) continue;
        if (takes_replicates && std::all_of(&titles[columns.front()], &titles[columns.back()], is_repeated))
            continue;
        return fmt::format("columns {} and {} are both named {}", columns[0] + 1, columns[1] + 1,
                           titles[columns[0]]);
    }
    return {};
}

}  // namespace rootsweep
