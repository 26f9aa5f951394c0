#include "report/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "formats/csv.hpp"
#include "formats/json.hpp"

namespace rootsweep {
namespace {

using Column = ResultTable::Column;
using Style = ResultTable::Style;

std::string text_of(Cell cell, const Column& column, Style style, bool blanks_nan) {
    if (const double* number = std::get_if<double>(&cell)) {
        if (blanks_nan && std::isnan(*number)) return {};
        return style == Style::exact ? exact_text(*number + 0.0) : column.format(*number);
    }
    if (const auto* pair = std::get_if<std::complex<double>>(&cell))
        return complex_text(column.format(pair->real()), column.format(pair->imag()));
    if (const auto* count = std::get_if<std::int64_t>(&cell)) return std::to_string(*count);
    if (const bool* truth = std::get_if<bool>(&cell)) return *truth ? "true" : "false";
    return std::holds_alternative<std::string>(cell) ? std::move(std::get<std::string>(cell)) : "";
}

/// Appends a column for each part. They read the list once a row, since it may take high precision.
void add_parts(std::vector<Column>& columns, const Column& list, bool joins_complex) {
    struct Latest {
        Reader read;
        std::size_t row = SIZE_MAX;
        Cell cell;
    };
    const auto latest = std::make_shared<Latest>(Latest{list.read});
    for (std::size_t at = 0; at < list.parts->size(); ++at) {
        auto [title, part] = (*list.parts)[at];
        const bool is_pair = joins_complex && part == Part::real;
        if (part != Part::whole && !is_pair)
            title = fmt::format("{}({})", part == Part::real ? "re" : "im", title);
        if (list.title.ends_with("()")) title = std::string(list.title).insert(list.title.size() - 1, title);
        const auto read = [latest, at, is_pair](std::size_t row) -> Cell {
            if (latest->row != row) latest->cell = latest->read(row);
            latest->row = row;
            if (const auto* texts = std::get_if<std::vector<std::string>>(&latest->cell))
                return is_pair ? complex_text((*texts)[at], (*texts)[at + 1]) : (*texts)[at];
            const std::span<const double> numbers = numbers_in(latest->cell);
            if (at >= numbers.size()) return {};
            return is_pair ? Cell(std::complex(numbers[at], numbers[at + 1])) : Cell(numbers[at]);
        };
        columns.push_back({.name = list.name, .read = read, .format = list.format, .title = title});
        if (is_pair) ++at;
    }
}

/// A complex value is [re, im].
template <class Value>
Json list_json(const Column& column, std::span<const Value> values) {
    if (!column.parts) return array_of(values, std::identity());
    Json json = column.is_named ? Json::object() : Json::array();
    for (std::size_t at = 0; at < values.size(); ++at) {
        const ListPart& part = (*column.parts)[at];
        Json& item = column.is_named ? json[part.name] : json.emplace_back();
        item = part.part == Part::real ? Json::array({values[at], values[at + 1]}) : Json(values[at]);
        if (part.part == Part::real) ++at;
    }
    return json;
}

}  // namespace

std::span<const double> numbers_in(const Cell& cell) {
    if (const auto* borrowed = std::get_if<std::span<const double>>(&cell)) return *borrowed;
    if (const auto* own = std::get_if<Numbers>(&cell)) return own->values;
    return {};
}

Reader ordinal(std::int64_t first) {
    return [first](std::size_t row) { return first + static_cast<std::int64_t>(row); };
}

Format significant(int digits) {
    return [digits](double value) { return rounded_text(value, digits); };
}

Format printed(const char* pattern, double factor) {
    return [=](double value) {
        return std::isnan(value) ? "" : fmt::format(fmt::runtime(pattern), factor * value);
    };
}

std::string complex_text(const std::string& real, const std::string& imaginary) {
    if (real == rounded_text(NAN) || imaginary == rounded_text(NAN)) return rounded_text(NAN);
    const bool negative = imaginary.starts_with('-');
    return fmt::format("{} {} {}i", real, negative ? '-' : '+', imaginary.substr(negative ? 1 : 0));
}

Json Column::json(const Cell& cell) const {
    if (const double* number = std::get_if<double>(&cell)) return *number;
    if (const auto* text = std::get_if<std::string>(&cell)) return *text;
    if (const auto* count = std::get_if<std::int64_t>(&cell)) return *count;
    if (const bool* truth = std::get_if<bool>(&cell)) return *truth;
    if (const auto* texts = std::get_if<std::vector<std::string>>(&cell))
        return list_json(*this, std::span(*texts));
    if (std::holds_alternative<std::monostate>(cell)) return {};
    const Numbers* const own = std::get_if<Numbers>(&cell);
    if (own == nullptr || own->width == 0) return list_json(*this, numbers_in(cell));
    Json lists = Json::array();
    for (std::size_t at = 0; at < own->values.size(); at += own->width)
        lists.push_back(array_of(numbers_in(cell).subspan(at, own->width), std::identity()));
    return lists;
}

void ResultTable::add(std::vector<Column> more) {
    std::ranges::move(more, back_inserter(columns));
}

ResultTable ResultTable::pick(std::string_view names) const {
    ResultTable picked{size, {}, blanks_nan};
    for (const std::string& item : split_list(names)) {
        const std::size_t mark = item.find('=');
        const auto column = std::ranges::find(columns, std::string_view(item).substr(0, mark), &Column::name);
        if (column == columns.end()) continue;
        picked.columns.push_back(*column);
        if (mark != std::string::npos) picked.columns.back().title = item.substr(mark + 1);
    }
    return picked;
}

ResultTable ResultTable::select(const std::vector<std::size_t>& rows) const {
    const auto kept = std::make_shared<const std::vector<std::size_t>>(rows);
    ResultTable chosen{rows.size(), columns, blanks_nan};
    for (Column& column : chosen.columns)
        column.read = [kept, read = column.read](std::size_t row) { return read((*kept)[row]); };
    return chosen;
}

ResultTable ResultTable::sample(std::size_t most) const {
    std::vector<std::size_t> chosen(std::min(size, most));
    for (std::size_t row = 1; row < chosen.size(); ++row)
        chosen[row] = row * (size - 1) / (chosen.size() - 1);
    return select(chosen);
}

ResultTable ResultTable::narrowed(std::size_t most) const {
    ResultTable narrow = *this;
    for (Column& column : narrow.columns) {
        if (column.parts && column.parts->size() > most) column.parts->resize(most);
    }
    return narrow;
}

ResultTable ResultTable::split(bool joins_complex) const {
    ResultTable flat{size, {}, blanks_nan};
    for (const Column& column : columns)
        column.parts ? add_parts(flat.columns, column, joins_complex) : flat.columns.push_back(column);
    return flat;
}

std::string ResultTable::text(const Column& column, std::size_t row, Style style) const {
    return text_of(column.read(row), column, style, blanks_nan);
}

std::vector<std::string> ResultTable::cells(std::size_t row, Style style) const {
    std::vector<std::string> texts;
    texts.reserve(columns.size());
    for (const Column& column : columns) texts.push_back(text(column, row, style));
    return texts;
}

std::vector<std::string> ResultTable::titles() const {
    std::vector<std::string> texts;
    for (const Column& column : split().columns) texts.push_back(column.title);
    return texts;
}

TextRows ResultTable::rows(Style style) const {
    const ResultTable flat = split();
    TextRows all{style == Style::exact ? distinct_titles({titles()}) : titles()};
    for (std::size_t row = 0; row < size; ++row) all.push_back(flat.cells(row, style));
    return all;
}

void ResultTable::append_csv(std::string& text, std::size_t first, std::size_t last) const {
    const ResultTable flat = split();
    for (std::size_t row = first; row < std::min(last, size); ++row) {
        for (const Column& column : flat.columns) {
            Cell cell = column.read(row);
            if (const double* number = std::get_if<double>(&cell);
                number != nullptr && !std::isnan(*number)) {
                append_number(text, *number);
            } else if (!std::holds_alternative<std::monostate>(cell)) {
                append_cell(text, text_of(std::move(cell), column, Style::exact, blanks_nan));
            }
            text += ',';
        }
        text.back() = '\n';
    }
}

void ResultTable::write_csv(const std::string& path, int threads) const {
    CsvWriter csv(path, {titles()});
    csv.rows(size, threads, std::bind_front(&ResultTable::append_csv, this));
    csv.commit();
}

void ResultTable::add_json(Json& object, std::size_t row) const {
    for (const Column& column : columns) {
        const Cell cell = column.read(row);
        if (!std::holds_alternative<std::monostate>(cell)) object[column.title] = column.json(cell);
    }
}

Json ResultTable::json(std::size_t row) const {
    Json object = roomy_object();
    add_json(object, row);
    return object;
}

Json ResultTable::json() const {
    Json list = Json::array();
    for (std::size_t row = 0; row < size; ++row) list.push_back(json(row));
    return list;
}

Json ResultTable::json_by_column() const {
    Json object = Json::object();
    for (const Column& column : columns) {
        Json& list = object[column.title] = Json::array();
        for (std::size_t row = 0; row < size; ++row) list.push_back(column.json(column.read(row)));
    }
    return object;
}

TextRows without_blank_columns(TextRows rows) {
    for (std::size_t column = rows.front().size(); column-- > 0;) {
        if (std::any_of(rows.begin() + 1, rows.end(), [&](const auto& row) { return !row[column].empty(); }))
            continue;
        for (std::vector<std::string>& row : rows)
            row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
    }
    return rows;
}

}  // namespace rootsweep
