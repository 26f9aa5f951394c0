// A file does not say how it is laid out, so each separator is tried on its first rows, in two ways.
//
// By titles: the row of titles is the one that has most of the wanted names, with numbers under them.
// By shape, where no row has a name: the data are the commonest kind of row, and the titles, if any, are the
// words just above the first of those.

#include "formats/table_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "formats/table_number.hpp"
#include "formats/table_titles.hpp"

namespace rootsweep {
namespace {

using Rows = std::span<const TableRow>;
using Titles = std::vector<std::string>;

/// Most titles are among the first few rows, so those are tried first.
constexpr std::size_t near_rows = 100;
constexpr std::size_t most_preamble_rows = 10'000;
/// How many rows under a row of titles are looked at, and how many of them may come before the numbers.
constexpr std::size_t rows_under_titles = 30;
constexpr int most_unit_rows = 5;

bool holds(const TableRow& row, CellKind kind) {
    return std::ranges::any_of(row.cells,
                               [kind](std::string_view cell) { return kind_of_cell(cell) == kind; });
}

/// One way to read a line as titles.
struct Heading {
    Titles titles;
    std::size_t width = 0;
    bool needs_exact_width = false;
};

/// Between gaps, "(s)" belongs to the title before it, and "----" is none. A sentence gives no titles.
Heading heading_of(const TableRow& row, char separator, bool is_foreign) {
    static const Titles joining_words = split_list("vs,vs.,versus,against,and,of,=");
    Heading heading{.width = row.width, .needs_exact_width = is_foreign || is_gap(separator)};
    Titles& titles = heading.titles;
    bool is_in_unit = false;
    for (const std::string_view cell : row.cells) {
        const std::string title(trimmed_cell(cell));
        const bool is_word = is_gap(separator) && !title.empty();
        if (is_word && !titles.empty() && (is_in_unit || title.front() == '(' || title.front() == '[')) {
            titles.back() += ' ' + title;
            is_in_unit = title.find_first_of(")]") == std::string::npos;
        } else if (is_word && std::ranges::count(joining_words, title) > 0) {
            return {};
        } else if (!is_word || title.find_first_not_of("-|") != std::string::npos) {
            titles.push_back(title);
        }
    }
    if (is_gap(separator)) heading.width = titles.size();
    return heading;
}

/// Titles in a comment, or above aligned columns, need not have the separator of the rows.
std::vector<Heading> headings_of(const TableRow& row, char separator) {
    std::vector<Heading> headings;
    std::vector<std::string_view> lines;
    if (row.is_comment()) {
        const std::string_view line = trimmed_cell(row.line);
        lines.push_back(line.substr(std::min(line.find_first_not_of(comment_marks), line.size())));
        // As in "# Columns: t, y".
        if (line.find(':') != std::string_view::npos) lines.push_back(line.substr(line.find(':') + 1));
    }
    const bool is_marked = !lines.empty() && trimmed_cell(row[0]).size() > 1;
    if (!is_marked) headings.push_back(heading_of(row, separator, false));
    if (lines.empty() && is_gap(separator)) lines.push_back(row.line);
    TableRows parts;
    for (const std::string_view line : lines) {
        const std::string text = std::string(line) + '\n';
        for (const char own : separators) {
            if (own != separator && line.find(own == wide_gap ? ' ' : own) == std::string_view::npos)
                continue;
            parts.split(text, {}, own, 1);
            if (!parts.rows.empty())
                headings.push_back(heading_of(parts.rows.front(), own, own != separator));
        }
    }
    if (is_marked) headings.push_back(heading_of(row, separator, false));
    return headings;
}

/// Whether the first cells are 1, 2, 3 and so on, as R names its rows by default.
bool counts_its_rows(Rows rows) {
    constexpr std::size_t fewest = 3;
    std::size_t count = 0;
    for (const TableRow& row : rows) {
        if (row.is_comment() || !holds(row, CellKind::value)) continue;
        if (row[0] != std::to_string(++count)) return false;
    }
    return count >= fewest;
}

/// R gives its row names no title, and nor does a printed data frame. One cell too many may also be a number
/// with a comma, or a last column that lacks its title, so it takes more than that.
bool has_row_names(const TableRow& top, Rows below, const Heading& heading, bool is_first_wanted,
                   char separator) {
    const auto is_quoted = [](const TableRow& row) { return trimmed_cell(row.line).starts_with('"'); };
    const auto start_of = [](const TableRow& row) { return row.line.find_first_not_of(' '); };
    int named = 0;
    bool is_wider = false;
    below = below.first(std::min(below.size(), rows_under_titles));
    const bool is_counted = separator != ',' && counts_its_rows(below);
    for (const TableRow& row : below) {
        if (row.is_comment() || !holds(row, CellKind::value)) continue;
        const bool is_word = kind_of_cell(row[0]) == CellKind::text;
        const bool is_name = (is_quoted(top) && is_quoted(row) && (separator != ',' || !is_word)) ||
                             is_counted || (is_word && is_first_wanted) ||
                             (is_gap(separator) && start_of(row) == 0 && row[0].size() <= start_of(top));
        if (!is_name || row.width != heading.width + 1) return false;
        is_wider = is_wider || row.cells.size() > heading.width;
        if (++named == 3) break;
    }
    return is_wider;
}

/// What the rows under a heading say for it.
struct Support {
    int values = 0;  ///< Under the wanted titles, in rows of a fitting width.
    std::uint64_t first_row = 0;
    bool has_same_width = false;
};

Support support_for(const Heading& heading, const TitleMatch& match, Rows below) {
    Support support;
    int other_rows = 0;
    std::size_t seen = 0;
    for (const TableRow& row : below) {
        // A mark that touches a word may be part of a row's name, as in "#3".
        if (row.is_comment() &&
            trimmed_cell(row[0]).find_first_not_of(comment_marks) == std::string_view::npos)
            continue;
        int values = 0;
        bool has_text = false;
        for (const std::vector<int>& columns : match.columns) {
            const CellKind kind = columns.empty() ? CellKind::missing : kind_of_cell(row[columns.front()]);
            values += kind == CellKind::value ? 1 : 0;
            has_text = has_text || kind == CellKind::text;
        }
        const bool has_same_width = row.cells.size() == heading.titles.size() || row.width == heading.width;
        if (values > 0 &&
            (has_same_width || (!heading.needs_exact_width && row.cells.size() <= heading.width))) {
            if (support.values == 0) support = {0, row.number, has_same_width};
            support.values += values;
        } else if (support.values == 0 && (has_text || values > 0) && !row.is_comment()) {
            if (++other_rows > most_unit_rows) break;
        }
        if (support.values > 0 && ++seen == rows_under_titles) break;
    }
    return support;
}

struct Candidate {
    TableLayout layout;
    TitleMatch match;
    Support support;
    bool is_comment = false;

    /// Titles that come again further down are no better than the first.
    bool beats(const Candidate& other) const {
        const auto rank = [](const Candidate& one) {
            return std::pair(one.support.values > 0, one.match.count);
        };
        if (rank(*this) != rank(other)) return rank(*this) > rank(other);
        const std::uint64_t row = layout.body.rows_before;
        const std::uint64_t other_row = other.layout.body.rows_before;
        if (row == other_row) {
            return std::pair(support.values, support.has_same_width) >
                   std::pair(other.support.values, other.support.has_same_width);
        }
        const auto looks = [](const Candidate& one) {
            return std::pair(one.support.has_same_width, !one.is_comment);
        };
        if (support.first_row == other.support.first_row && looks(*this) != looks(other))
            return looks(*this) > looks(other);
        return row < other_row;
    }
};

std::optional<Candidate> find_by_titles(std::string_view text, const Titles& names, std::size_t most_rows) {
    std::optional<Candidate> best;
    TableRows table;
    for (const char separator : separators) {
        table.split(text, {}, separator, most_rows + rows_under_titles);
        const Rows rows = table.rows;
        for (std::size_t at = 0; at < std::min(rows.size(), most_rows); ++at) {
            const TableRow& row = rows[at];
            const Rows below = rows.subspan(at + 1);
            const Rows near = below.first(std::min(below.size(), rows_under_titles));
            if (!holds(row, CellKind::text)) continue;
            const auto has_values = [](const TableRow& other) { return holds(other, CellKind::value); };
            if ((row.is_comment() || is_gap(separator)) && std::ranges::none_of(near, has_values)) continue;
            for (Heading& heading : headings_of(row, separator)) {
                const auto is_as_wide = [&](const TableRow& other) {
                    return other.cells.size() == heading.titles.size();
                };
                if (row.is_comment() && heading.needs_exact_width && std::ranges::none_of(near, is_as_wide))
                    continue;
                TitleMatch match = match_titles(heading.titles, names);
                if (match.count == 0) continue;
                const bool is_first_wanted = std::ranges::any_of(
                    match.columns,
                    [](const std::vector<int>& columns) { return !columns.empty() && columns[0] == 0; });
                const bool has_names =
                    !row.is_comment() && has_row_names(row, below, heading, is_first_wanted, separator);
                if (has_names) {
                    heading.titles.insert(heading.titles.begin(), "");
                    ++heading.width;
                    match = match_titles(heading.titles, names);
                }
                const Support support = support_for(heading, match, below);
                // With no numbers under them, words in a comment or a sentence are not titles.
                const bool is_all_names = std::cmp_equal(match.count, heading.titles.size());
                if (support.values == 0 && (row.is_comment() || (heading.needs_exact_width && !is_all_names)))
                    continue;
                Candidate candidate{{separator, row.place_after(text), std::string(row.line), heading.titles,
                                     heading.width, has_names},
                                    std::move(match),
                                    support,
                                    row.is_comment()};
                if (!best || candidate.beats(*best)) best = std::move(candidate);
            }
        }
    }
    return best;
}

/// The columns that are asked for by number, and those that names would take in order. -1 for the others.
std::vector<int> places_of(const TableQuery& query) {
    std::vector<int> places;
    int next = 0;
    for (const WantedColumn& wanted : query.columns) {
        while (std::ranges::count(query.columns, next + 1, &WantedColumn::number) > 0) ++next;
        places.push_back(wanted.number > 0 ? wanted.number - 1 : wanted.takes_place ? next++ : -1);
    }
    return places;
}

/// A letter for each cell: 't' for text, and 'v' for a value or the lack of one. Empty with no value at all.
std::string shape_of(const TableRow& row) {
    if (row.is_comment() || !holds(row, CellKind::value)) return {};
    std::string shape(row.width, 'v');
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
        if (kind_of_cell(row[column]) == CellKind::text) shape[column] = 't';
    }
    return shape;
}

bool has_values_at(const std::string& shape, const std::vector<int>& places) {
    return !shape.empty() && std::ranges::all_of(places, [&](int place) {
        return place < std::ssize(shape) && shape[place] == 'v';
    });
}

/// The separator and the shape of the data. A wrong separator leaves more cells that are no values.
std::pair<char, std::string> commonest_shape(std::string_view text, const std::vector<int>& places,
                                             bool has_decimal_commas) {
    std::tuple<bool, double, bool> best_score{};
    std::pair<char, std::string> best;
    TableRows table;
    for (const char separator : separators) {
        table.split(text, {}, separator, most_preamble_rows);
        std::map<std::string, int> counts;
        for (const TableRow& row : table.rows) ++counts[shape_of(row)];
        counts.erase("");
        for (const auto& [shape, count] : counts) {
            const double share = share_of(std::ranges::count(shape, 'v'), shape.size());
            const std::tuple score(has_values_at(shape, places), count * share,
                                   shape.size() > 1 && !(separator == ',' && has_decimal_commas));
            if (score <= best_score) continue;
            best_score = score;
            best = {separator, shape};
        }
    }
    return best;
}

/// The first row of data. Numbers that have only words under them still belong to the preamble.
std::size_t first_of_shape(Rows rows, const std::string& shape, std::vector<int> places) {
    if (places.empty() || !has_values_at(shape, places)) places = {static_cast<int>(shape.find('v'))};
    std::size_t first = rows.size();
    for (std::size_t at = 0; at < rows.size(); ++at) {
        if (rows[at].is_comment() || rows[at].width != shape.size()) continue;
        if (!has_values_at(shape_of(rows[at]), places)) {
            if (!holds(rows[at], CellKind::value) && holds(rows[at], CellKind::text) && at + 1 < rows.size())
                first = rows.size();
        } else if (first < rows.size()) {
            break;
        } else {
            first = at;
        }
    }
    const auto is_like = [&](const TableRow& row) { return shape_of(row) == shape; };
    return first < rows.size() ? first : std::ranges::find_if(rows, is_like) - rows.begin();
}

/// Gives the layout the topmost of the rows of words that stand just above the data, one word to a column.
void take_titles_above(std::string_view text, Rows above, TableLayout& layout) {
    const auto is_phrase = [](const std::string& title) {
        return std::ranges::count(title, ' ') > 2 && unit_in(title).empty();
    };
    for (int taken = 0; !above.empty() && taken < 3; above = above.first(above.size() - 1)) {
        const TableRow& row = above.back();
        if (row.is_rule()) continue;
        const auto fits = [&](const Heading& heading) {
            const auto words = std::ranges::count(heading.titles, CellKind::text, kind_of_cell);
            const auto values = std::ranges::count(heading.titles, CellKind::value, kind_of_cell);
            // Rows may leave out a last column, such as one of remarks.
            const bool is_wider = heading.width > layout.width && !heading.needs_exact_width &&
                                  !row.is_comment() && values == 0;
            if ((heading.width != layout.width && !is_wider) || words == 0 ||
                (words == 1 && values == 0 && layout.width > 1))
                return false;
            // A word beside a number is a setting, as in "Gain, 5".
            if (values > 0 && layout.width == 2) return false;
            // Most comments are not titles, and their mark is none.
            return !row.is_comment() || (values == 0 && std::ranges::none_of(heading.titles, is_phrase) &&
                                         !heading.titles[0].starts_with(trimmed_cell(row.line)[0]));
        };
        const std::vector<Heading> headings = headings_of(row, layout.separator);
        const auto heading = std::ranges::find_if(headings, fits);
        if (heading == headings.end() || (taken > 0 && (row.is_comment() || holds(row, CellKind::value))))
            return;
        layout.titles = heading->titles;
        layout.width = heading->width;
        layout.title_line = row.line;
        layout.body = row.place_after(text);
        ++taken;
    }
}

[[noreturn]] void refuse_headerless(const TableQuery& query) {
    constexpr std::size_t most = 12;
    std::string list;
    for (std::size_t at = 0; at < std::min(query.columns.size(), most); ++at)
        list += (at == 0 ? "" : ", ") + query.columns[at].title;
    throw InputError(fmt::format(
        " has no header: none of its first rows has a column named {}{}{}. Name the columns in a row, "
        "separated by commas, semicolons, tabs or spaces",
        query.columns.size() > 1 ? "one of " : "", list, query.columns.size() > most ? ", ..." : ""));
}

/// Names take columns in order only where nothing in the file says otherwise.
void check_places(std::string_view text, Rows above, const TableRow& first, const TableQuery& query,
                  const TableLayout& layout) {
    const auto in_order = std::ranges::count_if(
        query.columns, [](const WantedColumn& wanted) { return wanted.takes_place && wanted.number == 0; });
    if (query.use == TableQuery::Use::batch &&
        (in_order == 0 || std::cmp_not_equal(in_order, first.cells.size())))
        refuse_headerless(query);
    if (in_order == 0) return;
    if (!above.empty() && above.back().number + 1 == first.number && !above.back().is_comment()) {
        const TableRow& row = above.back();
        TableRows words;
        words.split(text, row.place_in(text), any_gap, 1);
        const std::size_t count = std::max(row.cells.size(), words.rows.front().cells.size());
        const bool is_setting = row.line.find_first_of(":=") != std::string_view::npos ||
                                holds(words.rows.front(), CellKind::value) || holds(row, CellKind::value);
        if (count > 1 && count + 1 >= layout.width && !is_setting && !row.is_rule() &&
            (is_gap(layout.separator) || row.cells.size() > 1)) {
            throw InputError(fmt::format(
                ": row {} may be titles, but they do not line up with the {} columns. Put a # before it, or "
                "give the columns by number, as in: data t = 1, y = 2",
                row.number, layout.width));
        }
    }
    if (layout.separator == ',' && in_order == 1 && layout.width > 1 && may_be_number(first.line)) {
        throw InputError(
            fmt::format(": row {}, {:.40}, could be one number or several. Give the column by number, as in "
                        "'data y = 1', or "
                        "a title, or use --decimal comma",
                        first.number, first.line));
    }
}

TableLayout find_by_shape(std::string_view text, const TableQuery& query) {
    const std::vector<int> places = places_of(query);
    std::vector<int> places_of_values;
    for (std::size_t at = 0; at < places.size(); ++at) {
        if (places[at] >= 0 && !query.columns[at].is_label) places_of_values.push_back(places[at]);
    }
    const auto [separator, shape] = commonest_shape(text, places_of_values, query.decimal == "comma");
    if (shape.empty()) refuse_headerless(query);
    TableRows table;
    table.split(text, {}, separator, most_preamble_rows);
    const std::size_t first = first_of_shape(table.rows, shape, places_of_values);
    const Rows above = Rows(table.rows).first(first);
    TableLayout layout{
        .separator = separator, .body = table.rows[first].place_in(text), .width = shape.size()};
    layout.columns.resize(places.size());
    take_titles_above(text, above, layout);
    if (!layout.title_line.empty()) {
        if (query.use == TableQuery::Use::batch) refuse_headerless(query);
        return layout;
    }
    check_places(text, above, table.rows[first], query, layout);
    std::size_t width = 0;
    for (const TableRow& row : Rows(table.rows).subspan(first))
        width = std::max(width, row.width == layout.width ? row.cells.size() : 0);
    for (std::size_t column = 0; column < width; ++column)
        layout.titles.push_back(fmt::format("column {}", column + 1));
    for (std::size_t at = 0; at < places.size(); ++at) {
        if (places[at] < 0 || places[at] >= std::ssize(layout.titles)) continue;
        layout.columns[at] = {places[at]};
        layout.titles[places[at]] = query.columns[at].title;
    }
    return layout;
}

/// Reads the units, and refuses titles that could mean another column.
void check_titles(std::string_view text, const Titles& names, const TitleMatch& match,
                  const TableQuery& query, TableLayout& layout) {
    TableRows table;
    table.split(text, layout.body, layout.separator, rows_under_titles);
    std::erase_if(table.rows, [](const TableRow& row) { return row.is_rule(); });
    const bool has_units = !table.rows.empty() && !holds(table.rows.front(), CellKind::value) &&
                           !table.rows.front().is_comment();
    std::vector<bool> holds_numbers;
    for (std::size_t column = 0; column < layout.titles.size(); ++column) {
        std::string_view unit = unit_in(layout.titles[column]);
        if (unit.empty() && has_units) unit = trimmed_cell(table.rows.front()[column]);
        layout.units.emplace_back(unit_in(unit).empty() ? unit : unit_in(unit));
        const auto has_value = [&](const TableRow& row) {
            return kind_of_cell(row[column]) == CellKind::value;
        };
        holds_numbers.push_back(!layout.titles[column].empty() &&
                                std::ranges::count(query.other_names, layout.titles[column]) == 0 &&
                                std::ranges::any_of(table.rows, has_value));
    }
    if (!match.conflict.empty()) throw InputError(": " + match.conflict);
    const bool is_fit = query.use == TableQuery::Use::fit;
    if (const std::string doubt = doubt_about_replicates(match, layout.titles, is_fit); !doubt.empty())
        throw InputError(fmt::format(": {}. Rename one{}", doubt,
                                     is_fit ? ", or give it by number, as in: data y = 2" : ""));
    if (const std::string doubt = doubt_about_case(match, layout.titles, names, layout.units, holds_numbers);
        !doubt.empty()) {
        throw InputError(
            fmt::format(": {}. {}", doubt,
                        is_fit ? "Give the title that you mean in full, as in: data t = \"Time (s)\""
                               : "Give the column that you mean the exact name, or rename this one"));
    }
}

}  // namespace

TableLayout find_layout(std::string_view text, const TableQuery& query) {
    Titles names;
    for (const WantedColumn& wanted : query.columns) names.push_back(wanted.number > 0 ? "" : wanted.title);
    const auto named = std::ssize(names) - std::ranges::count(names, "");
    std::optional<Candidate> best;
    if (named > 0) best = find_by_titles(text, names, near_rows);
    const bool is_settled = best && best->support.values > 0 &&
                            (best->match.count == named || best->support.values >= int{rows_under_titles});
    if (named > 0 && !is_settled && std::cmp_greater(std::ranges::count(text, '\n'), near_rows))
        best = find_by_titles(text, names, most_preamble_rows);

    TableLayout layout = best ? best->layout : find_by_shape(text, query);
    if (best) layout.columns = best->match.columns;
    for (std::size_t at = 0; at < names.size(); ++at) {
        const int number = query.columns[at].number;
        if (number == 0) continue;
        if (std::cmp_greater(number, layout.width))
            throw InputError(
                fmt::format(" has no column {}. It has {}", number, counted(layout.width, "column")));
        layout.titles.resize(std::max<std::size_t>(layout.titles.size(), number));
        layout.columns[at] = {number - 1};
    }
    TitleMatch match = best ? best->match : TitleMatch{std::vector<std::vector<int>>(names.size())};
    if (best) match.columns = layout.columns;
    check_titles(text, names, match, query, layout);
    return layout;
}

}  // namespace rootsweep
