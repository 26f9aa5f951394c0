// Leaving out a row of data is as wrong as fitting a total, so a row goes only on evidence: its mark, its
// place before or after all the data, or its arithmetic. A word alone is not enough among the rows, where
// "total" may be a category, and "Max" a patient.

#include "formats/row_sieve.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

/// What a label says of its row. A `statistic` is a word that could also be a name.
enum class Label { ordinary, total, mean, statistic };

Label label_of(std::string_view cell) {
    static const std::pair<Label, std::vector<std::string>> words[] = {
        {Label::total,
         split_list("total,totals,subtotal,sum,sums,summe,gesamt,gesamtergebnis,somme,suma,soma,"
                    "somma,summa,totale,totaal,итого,Итого,合計,合计,总计,Σ,∑")},
        {Label::mean, split_list("mean,means,average,avg,median,stdev,stddev,deviation,variance,mittelwert,"
                                 "durchschnitt,moyenne,promedio,gemiddelde,平均")},
        {Label::statistic, split_list("min,max,minimum,maximum,sd,s.d,std,dev,se,sem,cv,rsd,n,count,range")}};
    if (cell.empty() || is_digit(cell.back())) return Label::ordinary;
    // The last word counts, as in "Grand total:" or "Mean (n = 6)".
    cell = cell.substr(0, cell.find('('));
    cell = trimmed_cell(cell.substr(0, cell.find_last_not_of(" .:=*") + 1));
    const std::string word = lower_case(cell.substr(cell.rfind(' ') + 1));
    for (const auto& [label, list] : words) {
        if (std::ranges::count(list, word) > 0) return label;
    }
    return Label::ordinary;
}

/// The first of a row's cells that is not ordinary, or its end.
std::size_t find_label(const TableRow& row) {
    return std::ranges::find_if(row.cells,
                                [](std::string_view cell) { return label_of(cell) != Label::ordinary; }) -
           row.cells.begin();
}

/// "12 kg" or "1.2.3" is a bad number, where "1/s" is a unit.
bool starts_as_number(std::string_view cell) {
    cell = trimmed_cell(cell);
    const std::size_t first = cell.find_first_not_of("+-.,<>~ ");
    return first != npos && is_digit(cell[first]) && cell.find_first_of("/^") == npos;
}

/// The sum of some cells, and whether they differ: a mean of equal values shows nothing.
struct Sum {
    double total = 0;
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    int count = 0;

    void add(double value) {
        if (std::isnan(value)) return;
        *this = {total + value, std::min(low, value), std::max(high, value), count + 1};
    }
    /// To the four digits that a sheet may show.
    bool gives(double value, Label label) const {
        const double wanted = label == Label::total ? total : total / count;
        return count > 1 && wanted != 0 && (label == Label::total || low < high) &&
               std::abs(value - wanted) <= 1e-3 * std::abs(wanted);
    }
};

}  // namespace

void LeftOut::add_note(std::string_view table, std::string_view why, std::vector<std::string>& notes) const {
    if (count == 0) return;
    notes.push_back(fmt::format("{}: {} {} {} left out, {}row {}", table, counted(count, "row"), why,
                                count == 1 ? "is" : "are", count == 1 ? "" : "the first being ", first));
}

RowSieve::RowSieve(const TableLayout& layout, const TableQuery& query, const std::vector<NumberStyle>& styles,
                   Rows sample)
    : layout_(layout), styles_(styles), is_fit_(query.use == TableQuery::Use::fit) {
    for (std::size_t at = 0; at < query.columns.size(); ++at) {
        std::vector<int>& columns = query.columns[at].is_label ? label_columns_ : value_columns_;
        columns.insert(columns.end(), layout.columns[at].begin(), layout.columns[at].end());
    }
    std::ranges::sort(value_columns_);
    if (sample.empty() || value_columns_.empty()) return;
    first_row_ = sample.front().number;
    find_marked_labels(sample);
    find_units(sample);
    find_summary_column(sample);
}

/// Among those that are read as numbers.
std::size_t RowSieve::count_cells(const TableRow& row, CellKind kind) const {
    return std::ranges::count(value_columns_, kind, [&](int column) { return kind_of_cell(row[column]); });
}

bool RowSieve::is_data(const TableRow& row) const {
    return count_cells(row, CellKind::text) == 0 && count_cells(row, CellKind::value) > 0 &&
           !is_comment(row) && (!is_gap(layout_.separator) || row.cells.size() == layout_.titles.size());
}

bool RowSieve::is_comment(const TableRow& row) const {
    return row.is_comment() && !(marks_are_labels_ && count_cells(row, CellKind::value) > 0);
}

bool RowSieve::is_summary(const TableRow& row) const {
    return summary_column_ && label_of(row[*summary_column_]) != Label::ordinary;
}

double RowSieve::value_at(const TableRow& row, int column) const {
    const CellNumber number = read_cell_number(row[column], styles_[column]);
    return number.fault == CellNumber::Fault::none ? number.value : NAN;
}

/// "#3" before a row's numbers is the row's name, unless the other rows have a bare number there. Other marks
/// are part of names if most rows have one.
void RowSieve::find_marked_labels(Rows sample) {
    if (value_columns_.front() == 0) return;
    int lead = 0;
    bool has_numbered = false;
    bool has_bare_number = false;
    for (const TableRow& row : sample) {
        if (count_cells(row, CellKind::value) < value_columns_.size()) continue;
        const std::string_view name = trimmed_cell(row[0]);
        lead += row.is_comment() ? 1 : -1;
        has_numbered = has_numbered || (name.size() > 1 && name[0] == '#' && is_digit(name[1]));
        has_bare_number = has_bare_number || (!name.empty() && is_digit(name[0]));
    }
    marks_are_labels_ = !has_bare_number && (has_numbered || lead > 0);
}

/// Rows of units, or of further titles, have no number and stand before the first row that has one.
void RowSieve::find_units(Rows sample) {
    constexpr std::size_t most = 5;
    std::vector<std::string> lines;
    std::uint64_t last = 0;
    for (const TableRow& row : sample) {
        if (is_comment(row) || row.is_rule()) continue;
        const bool has_value = std::ranges::count(row.cells, CellKind::value, kind_of_cell) > 0;
        if (has_value || std::ranges::any_of(row.cells, starts_as_number)) {
            last_unit_row_ = last;
            unit_lines_ = std::move(lines);
            return;
        }
        if (count_cells(row, CellKind::text) == 0 && row.cells.size() > 1) continue;
        if (lines.size() == most) return;
        lines.emplace_back(trimmed_cell(row.line));
        last = row.number;
    }
}

/// A row that is labelled as a total or a mean is one if it is that of the rows above it, back to the last
/// such row, or if it is the only one, of all other rows. Each group of a fit is fitted alone, so a group's
/// name may be any word.
void RowSieve::find_summary_column(Rows sample) {
    std::vector<std::size_t> places;
    for (const TableRow& row : sample) places.push_back(find_label(row));
    const auto is_labelled = [&](std::size_t at) { return places[at] < sample[at].cells.size(); };
    std::size_t labelled = 0;
    for (std::size_t at = 0; at < sample.size(); ++at) labelled += is_labelled(at) ? 1 : 0;
    if (labelled == 0) return;
    for (const int column : value_columns_) {
        Sum all;
        for (std::size_t at = 0; at < sample.size(); ++at)
            all.add(is_labelled(at) ? NAN : value_at(sample[at], column));
        Sum run;
        for (std::size_t at = 0; at < sample.size(); ++at) {
            const double value = value_at(sample[at], column);
            if (!is_labelled(at)) {
                if (at > 0 && is_labelled(at - 1)) run = {};
                run.add(value);
                continue;
            }
            const Label label = label_of(sample[at][places[at]]);
            if (label != Label::total && (label != Label::mean || !is_fit_)) continue;
            if (std::ranges::count(label_columns_, static_cast<int>(places[at])) > 0) continue;
            if (!run.gives(value, label) && (labelled > 1 || !all.gives(value, label))) continue;
            summary_column_ = places[at];
            return;
        }
    }
}

/// How many of the last rows are labelled as summaries, each by a word that no other row has.
std::size_t RowSieve::count_last_summaries(std::span<const TableRow* const> data) const {
    std::set<std::string_view> labels;
    std::size_t column = 0;
    bool is_sure = false;
    for (; data.size() > 1 && find_label(*data.back()) < data.back()->cells.size();
         data = data.first(data.size() - 1)) {
        column = find_label(*data.back());
        const std::string_view cell = (*data.back())[column];
        const Label label = label_of(cell);
        // In a batch, "min" and "mean" may be cases to solve.
        if (!is_fit_ && label != Label::total) break;
        if (!labels.insert(cell).second) return 0;
        is_sure = is_sure || label != Label::statistic || labels.size() > 1;
    }
    const auto is_labelled = [&](const TableRow* row) {
        return label_of((*row)[column]) == Label::total || labels.contains((*row)[column]);
    };
    return is_sure && std::ranges::none_of(data, is_labelled) ? labels.size() : 0;
}

/// Whether the last row is a total with no label, or one that we do not know. In one column that could be
/// chance.
bool RowSieve::is_sum_of_the_rest(std::span<const TableRow* const> data) const {
    constexpr std::size_t fewest_rows = 5;
    if (!is_fit_ || value_columns_.size() < 2 || data.size() < fewest_rows) return false;
    return std::ranges::all_of(value_columns_, [&](int column) {
        Sum sum;
        for (const TableRow* row : data.first(data.size() - 2)) sum.add(value_at(*row, column));
        const double last_but_one = value_at(*data[data.size() - 2], column);
        // In a series that doubles, every row is about the sum of those above it.
        const bool doubles = std::abs(last_but_one - sum.total) < 0.1 * std::abs(sum.total);
        sum.add(last_but_one);
        return !doubles && sum.gives(value_at(*data.back(), column), Label::total);
    });
}

/// Of a row after the last data. Unless it looks like a footer, it is a last row with a bad cell.
bool RowSieve::begins_footer(const TableRow& row, bool follows_gap) const {
    if (std::ranges::count(row.cells, CellKind::text, kind_of_cell) == 0) return false;
    const std::string_view first = trimmed_cell(row[0]);
    const bool has_values = count_cells(row, CellKind::value) > 0;
    const bool is_number = starts_as_number(first) || kind_of_cell(first) == CellKind::value;
    const bool has_table_width = row.width == layout_.width || row.cells.size() == layout_.titles.size();
    if (!has_table_width && !has_values) return true;
    if (is_number) return follows_gap && !has_table_width;
    if (follows_gap || first.ends_with(':') || !has_table_width || label_of(first) != Label::ordinary)
        return true;
    return value_columns_.front() == 0 && kind_of_cell(first) == CellKind::text &&
           (is_fit_ || (!has_values && first.find(' ') != npos));
}

void RowSieve::find_footer(Rows last_rows) {
    if (value_columns_.empty() || last_rows.empty()) return;
    // Only a table that is here whole can be summed, and a longer one need not be searched far.
    constexpr std::size_t most_rows = 5000;
    const bool is_whole = last_rows.front().number == first_row_ && last_rows.size() <= most_rows;
    std::vector<const TableRow*> data;
    for (const TableRow& row : last_rows.last(std::min(last_rows.size(), most_rows))) {
        if (is_data(row) && !is_summary(row)) data.push_back(&row);
    }
    if (data.empty()) return;
    std::size_t summaries = count_last_summaries(data);
    if (summaries == 0 && is_whole && is_sum_of_the_rest(data)) summaries = 1;
    if (summaries > 0) first_summary_row_ = data[data.size() - summaries]->number;
    // A block of results below the table may have a number under some of its columns.
    const auto is_complete = [this](const TableRow* row) {
        return count_cells(*row, CellKind::missing) == 0;
    };
    const auto complete = std::find_if(data.rbegin(), data.rend(), is_complete);
    const TableRow* const last = summaries == 0 && complete != data.rend() ? *complete : data.back();
    for (const TableRow* row = last + 1; row != last_rows.data() + last_rows.size(); ++row) {
        if (is_comment(*row) || is_summary(*row) || is_data(*row)) continue;
        if (summaries == 0 && !begins_footer(*row, row[-1].number + 1 < row->number || row[-1].is_rule()))
            continue;
        // A batch answers each row for itself, so a row that may be data keeps its line.
        const auto may_be_data = [this](const TableRow& later) { return is_data(later); };
        if (!is_fit_ && summaries == 0 && std::any_of(row, last_rows.data() + last_rows.size(), may_be_data))
            continue;
        first_footer_row_ = row->number;
        return;
    }
}

std::optional<RowSieve::Reason> RowSieve::reason_against(const TableRow& row, std::string_view text) const {
    if (row.number >= first_footer_row_) return Reason::footer;
    if (row.number >= first_summary_row_ || is_summary(row)) return Reason::summary;
    const std::string_view line = trimmed_cell(row.line);
    if (is_digit(line.empty() ? ' ' : line.front()) && is_digit(line.back()) && row.number > last_unit_row_ &&
        line != layout_.title_line)
        return std::nullopt;
    if (is_comment(row) || row.is_rule()) return Reason::comment;
    if (std::ranges::count(unit_lines_, line) > 0) return Reason::units;
    if (value_columns_.empty() || layout_.title_line.empty()) return std::nullopt;
    const std::string_view titles = trimmed_cell(layout_.title_line);
    if (line == titles) return Reason::titles;
    const std::string_view cell = row[value_columns_.front()];
    if (starts_as_number(cell) && count_cells(row, CellKind::value) > 0 &&
        (value_columns_.front() == 0 || row.cells.size() == layout_.titles.size()))
        return std::nullopt;
    // Where files were joined, each has its own preamble above its titles.
    constexpr std::size_t longest_preamble = 4096;
    const TextPlace after = row.place_after(text);
    const std::size_t found = text.substr(after.offset, longest_preamble).find(layout_.title_line + '\n');
    if (found == npos || is_data(row)) return std::nullopt;
    TableRows between;
    between.split(text, after, layout_.separator, longest_preamble, after.offset + found + 1);
    const bool ends_in_titles = !between.rows.empty() && trimmed_cell(between.rows.back().line) == titles;
    const auto holds_data = [this](const TableRow& other) { return is_data(other); };
    return ends_in_titles && std::ranges::none_of(between.rows, holds_data) ? std::optional(Reason::titles)
                                                                            : std::nullopt;
}

void RowSieve::sift(std::vector<TableRow>& rows, std::string_view text) {
    std::erase_if(rows, [&](const TableRow& row) {
        const std::optional<Reason> reason = reason_against(row, text);
        if (reason) left_out_[static_cast<std::size_t>(*reason)].add(row.number);
        return reason.has_value();
    });
}

void RowSieve::add_notes(std::string_view table, std::vector<std::string>& notes) const {
    constexpr std::string_view reasons[] = {"of units", "of comment", "of repeated heading",
                                            "of totals or statistics", "after the data"};
    for (std::size_t at = 0; at < left_out_.size(); ++at) left_out_[at].add_note(table, reasons[at], notes);
}

}  // namespace rootsweep
