#include "formats/table_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <functional>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t longest_line = std::size_t{8} << 20;
/// No row is handed out until so much text follows it, which shows its quotes' ends and whether it is a
/// footer.
constexpr std::size_t look_ahead = 2 * longest_quoted_cell;
constexpr std::size_t rows_that_set_the_style = 5000;
constexpr std::size_t npos = std::string_view::npos;

/// Whether two cells could be the "1" and the "250.5" of 1,250.5.
bool are_halves(std::string_view first, std::string_view second) {
    constexpr std::string_view digits = "0123456789";
    first = trimmed_cell(first);
    if (first.starts_with('-')) first.remove_prefix(1);
    return !first.empty() && first.size() <= 3 && first[0] != '0' &&
           first.find_first_not_of(digits) == npos &&
           std::min(second.find_first_not_of(digits), second.size()) == 3 && may_be_number(second);
}

/// The form of a column's first value, and for dates the order of day and month that all of them allow.
TimeForm time_form_of(std::span<const TableRow> sample, std::size_t column, std::string_view unit) {
    const auto first = std::ranges::find(sample, CellKind::value,
                                         [&](const TableRow& row) { return kind_of_cell(row[column]); });
    if (first == sample.end() || may_be_number((*first)[column])) return TimeForm::none;
    if (!read_moment(trimmed_cell((*first)[column]), TimeForm::date).value_or(Moment()).day)
        return lower_case(unit).starts_with('m') && unit.find(':') != npos ? TimeForm::minutes_first
                                                                           : TimeForm::clock;
    const auto count_under = [&](TimeForm form) {
        return std::ranges::count_if(sample, [&](const TableRow& row) {
            return read_moment(trimmed_cell(row[column]), form).has_value();
        });
    };
    const auto all = count_under(TimeForm::date);
    const bool takes_day_first =
        count_under(TimeForm::day_first) == all && !lower_case(unit).starts_with("m");
    const bool takes_month_first =
        count_under(TimeForm::month_first) == all && !lower_case(unit).starts_with("dd");
    return takes_day_first == takes_month_first ? TimeForm::date
           : takes_day_first                    ? TimeForm::day_first
                                                : TimeForm::month_first;
}

}  // namespace

TableReader::TableReader(ByteSource source, std::string name, const TableQuery& query)
    : name_(std::move(name)), source_(unpacked(std::move(source), name_, &notes_)) {
    read_more();
    if (!query.known_titles.empty()) {
        take_known_layout(query);
        return;
    }
    try {
        layout_ = find_layout(text_, query);
    } catch (const InputError& error) {
        throw InputError(name_ + error.what());
    }
    place_ = layout_.body;
    read_more();
    for (std::size_t at = 0; at < query.columns.size(); ++at) {
        if (!query.columns[at].is_label)
            value_columns_.insert(value_columns_.end(), columns(at).begin(), columns(at).end());
    }
    std::ranges::sort(value_columns_);
    if (!has_titles()) {
        notes_.push_back(fmt::format("{} has no titles, so its columns are read as {}, from row {} on", name_,
                                     shortened(fmt::format("{}", fmt::join(titles(), ", "))),
                                     place_.rows_before + 1));
    }

    if (layout_.has_row_names)
        notes_.push_back(name_ + " has one title too few, so its first column is taken for row names");

    table_.split(text_, place_, layout_.separator, rows_that_set_the_style);
    std::vector<TableRow> sample = table_.rows;
    if (!std::ranges::all_of(sample, &TableRow::is_comment))
        std::erase_if(sample, std::mem_fn(&TableRow::is_comment));
    learn_widths(sample, query);
    learn_decimal_marks(sample, query.decimal);
    learn_times(sample, query);
    sieve_.emplace(layout_, query, styles_, table_.rows);
    if (at_end_) find_footer();
}

void TableReader::take_known_layout(const TableQuery& query) {
    layout_.titles = query.known_titles;
    layout_.width = titles().size();
    layout_.title_line = titles().front();
    styles_.resize(titles().size());
    for (const WantedColumn& wanted : query.columns) {
        std::vector<int>& found = layout_.columns.emplace_back();
        for (int column = 0; column < std::ssize(titles()); ++column) {
            if (titles()[column] == wanted.title) found.push_back(column);
        }
    }
}

void TableReader::find_footer() {
    table_.split(text_, place_, layout_.separator, SIZE_MAX);
    sieve_->find_footer(table_.rows);
}

/// Reads until the text reaches well beyond the next row.
void TableReader::read_more() {
    if (at_end_ || text_.size() > place_.offset + look_ahead) return;
    text_.erase(0, std::exchange(place_.offset, 0));
    while (!at_end_ && text_.size() <= 2 * look_ahead) {
        const std::string bytes = read_block(source_);
        at_end_ = bytes.size() < table_block_size;
        last_line_ += decoder_.decode(bytes, at_end_);
        if (at_end_ && !last_line_.ends_with('\n')) last_line_ += '\n';
        const std::size_t whole = last_line_.rfind('\n') + 1;
        text_.append(last_line_, 0, whole);
        last_line_.erase(0, whole);
        if (last_line_.size() > longest_line) {
            throw InputError(fmt::format("{}: row {} is longer than {} MB. Is it a table of text?", name_,
                                         place_.rows_before + std::ranges::count(text_, '\n') + 1,
                                         longest_line >> 20));
        }
    }
    if (at_end_ && sieve_) find_footer();
}

/// An unquoted 1,250.5 makes two cells, which a trailing comma or an empty last column can hide. The rows
/// with no such pair of cells show how wide a row should be.
void TableReader::learn_widths(std::span<const TableRow> sample, const TableQuery& query) {
    const std::size_t titled = layout_.titles.size();
    // A spreadsheet pads the titles over a last column that has none.
    for (const TableRow& row : sample) {
        if (row.width <= layout_.width)
            layout_.titles.resize(std::max(layout_.titles.size(), row.cells.size()));
    }
    layout_.units.resize(layout_.titles.size());
    const auto is_numbered = [](const WantedColumn& wanted) { return wanted.number > 0; };
    if (layout_.separator != ',' || value_columns_.empty() || std::ranges::any_of(query.columns, is_numbered))
        return;
    std::size_t widest = 0;
    bool spills = true;
    for (const TableRow& row : sample) {
        if (kind_of_cell(row[value_columns_.back()]) != CellKind::value) continue;
        if (!has_split_number(row)) widest = std::max(widest, row.width);
        const std::size_t last = row.cells.size() - 1;
        spills =
            spills && last > 0 && are_halves(row[last - 1], row[last]) && (last >= titled || !has_titles());
    }
    usual_width_ = widest > 0 ? widest : spills ? 0 : layout_.width;

    // A row that was typed may lack its trailing comma, and spill into a column of words or of nothing.
    const std::size_t next = value_columns_.back() + 1;
    if (next >= titles().size()) return;
    bool has_words = false;
    for (const TableRow& row : sample) {
        if (kind_of_cell(row[next - 1]) != CellKind::value) continue;
        const CellKind kind = kind_of_cell(row[next]);
        if (kind == CellKind::value && !are_halves(row[next - 1], row[next])) return;
        has_words = has_words || kind == CellKind::text;
    }
    if (has_words || (widest > 0 && (titles()[next].empty() || !has_titles()))) spare_column_ = next;
}

/// Whether the row reaches beyond the used columns, perhaps only because a comma has split one of their
/// numbers.
bool TableReader::has_split_number(const TableRow& row) const {
    const std::size_t last = value_columns_.back();
    for (std::size_t column = 0; column <= last && last + 1 < row.cells.size(); ++column) {
        if (are_halves(row[column], row[column + 1]))
            return row.line.find(std::string(row[column]) + ',' + std::string(row[column + 1])) != npos;
    }
    return false;
}

void TableReader::learn_decimal_marks(std::span<const TableRow> sample, const std::string& decimal) {
    const DecimalMarks chosen{decimal == "point", decimal == "comma"};
    styles_.assign(layout_.titles.size(), {chosen, chosen});
    if (chosen != DecimalMarks()) return;
    if (!decimal.empty() && decimal != "auto")
        throw InputError(fmt::format("the decimal mark is 'point' or 'comma', not '{}'", decimal));
    // Between commas, a quoted "1,2" in a column that nobody reads is more likely a list than a number.
    constexpr std::size_t rows_of_unused_columns = 200;
    DecimalMarks table;
    for (int column = 0; column < std::ssize(styles_); ++column) {
        const bool is_used = std::ranges::binary_search(value_columns_, column);
        if (!is_used && layout_.separator == ',') continue;
        DecimalMarks& marks = styles_[column].column;
        for (const TableRow& row :
             is_used ? sample : sample.first(std::min(sample.size(), rows_of_unused_columns)))
            marks.note(row[column]);
        table = {table.point || marks.point, table.comma || marks.comma};
    }
    for (NumberStyle& style : styles_) {
        style.table = table;
        // Semicolons are what spreadsheets use where the comma is the decimal mark.
        style.doubts_point = layout_.separator == ';' && !table.point;
    }
}

/// All columns of dates count from the earliest, so that they can be compared.
void TableReader::learn_times(std::span<const TableRow> sample, const TableQuery& query) {
    for (const int column : value_columns_) {
        const TimeForm form = styles_[column].time = time_form_of(sample, column, layout_.units[column]);
        for (const TableRow& row : form >= TimeForm::date ? sample : sample.first(0))
            first_day_ = std::min(
                first_day_,
                read_moment(trimmed_cell(row[column]), form).value_or(Moment()).day.value_or(INT_MAX));
    }
    if (first_day_ != INT_MAX && query.first_day_elsewhere)
        first_day_ = std::min(first_day_, query.first_day_elsewhere());
    for (const int column : value_columns_) {
        NumberStyle& style = styles_[column];
        if (style.time == TimeForm::none) continue;
        style.first_day = first_day_;
        std::string meaning = style.time == TimeForm::clock
                                  ? "seconds from 00:00:00, where 01:30 is an hour and a half"
                                  : "seconds from 00:00";
        if (style.time >= TimeForm::date) {
            const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(first_day_))};
            meaning = fmt::format("days from the start of {}-{:02}-{:02}", int{date.year()},
                                  unsigned{date.month()}, unsigned{date.day()});
        }
        notes_.push_back(fmt::format("{}: the times in column {} ({}) are read as {}", name_, column + 1,
                                     titles()[column], meaning));
    }
}

std::span<const TableRow> TableReader::next(std::size_t most) {
    do {
        read_more();
        place_ =
            table_.split(text_, place_, layout_.separator, most, text_.size() - (at_end_ ? 0 : look_ahead));
        if (sieve_) sieve_->sift(table_.rows, text_);
    } while (table_.rows.empty() && (!at_end_ || place_.offset < text_.size()));
    return table_.rows;
}

std::string TableReader::shape_error(const TableRow& row) const {
    const std::size_t cells = row.cells.size();
    const std::size_t columns = titles().size();
    const bool is_aligned = is_gap(layout_.separator);
    if (cells > columns || (is_aligned && cells < columns)) {
        const bool has_commas = layout_.separator == ',';
        return fmt::format("row {} has {}, but the {} {}. {}", row.number, counted(cells, "cell"),
                           has_titles() ? "header has" : "other rows have", columns,
                           has_commas ? "A number with a comma needs quotes"
                           : cells > columns
                               ? "Give every column a title, also one of row names"
                               : "Between spaces, write NA for a missing value, and # before a remark");
    }
    const bool spills = row.width > usual_width_ || (spare_column_ && may_be_number(row[*spare_column_]));
    if (!spills || !has_split_number(row)) return {};
    return fmt::format(
        "row {} has one cell too many if the comma in one of its numbers parts the thousands. Such a number "
        "needs quotes, "
        "and any other column a title",
        row.number);
}

std::string TableReader::cell_error(const TableRow& row, std::size_t column, CellNumber::Fault fault) const {
    const bool is_remark = fault == CellNumber::Fault::malformed &&
                           std::ranges::count(row.cells, CellKind::value, kind_of_cell) == 0;
    return fmt::format("row {}, column {} ({}): {}{}", row.number, column + 1, titles()[column],
                       explain(fault, row[column]),
                       is_remark && row.cells.size() != titles().size() ? ". Put a # before a remark" : "");
}

std::vector<std::string> TableReader::left_out() const {
    std::vector<std::string> notes;
    if (sieve_) sieve_->add_notes(name_, notes);
    return notes;
}

}  // namespace rootsweep
