#include "report/data_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <iterator>
#include <unordered_map>

#include "base/errors.hpp"
#include "base/file.hpp"
#include "base/interruption.hpp"
#include "base/text.hpp"
#include "model/limits.hpp"
#include "model/simulation.hpp"
#include "report/column_copies.hpp"
#include "report/row_parser.hpp"
#include "report/table_source.hpp"

namespace rootsweep {
namespace {

[[noreturn]] void refuse_length(const TableSource& source) {
    throw InputError(fmt::format("{} has more than {} rows for one fit. Average them, or take a sample",
                                 source.name(), with_commas(limits::data_rows)));
}

/// Counting the lines that hold a digit is many times quicker than reading them.
void check_length(const TableSource& source, std::uint64_t title_rows) {
    const ByteSource bytes = unpacked(source.open(), source.name());
    std::uint64_t lines = 0;
    bool has_digit = false;
    for (std::string block = bytes(); !block.empty(); block = bytes()) {
        for (const char byte : block) {
            lines += static_cast<std::uint64_t>(byte == '\n' && has_digit);
            has_digit = byte != '\n' && (has_digit || (byte >= '0' && byte <= '9'));
        }
        if (lines > limits::data_rows + title_rows) refuse_length(source);
    }
}

}  // namespace

DataTable read_data_table(const DataSource& line, const DataFiles& files, std::vector<std::string>& notes) {
    const TableSource source = current_source(line, files, {});
    RowParser parser(source, true);
    DataTable table{std::vector<Column>(line.names.size(), {.is_decimal = true})};
    std::vector<Clock> clocks;
    for (bool is_first = true;; is_first = false) {
        checkpoint();
        const std::span<const TableRow> rows = parser.reader.next(rows_at_once);
        if (rows.empty()) break;
        if (is_first && !parser.reader.has_read_all() && !source.is_stream())
            check_length(source, rows.front().number - 1);
        for (const TableRow& row : rows) {
            const std::string error = parser.parse(row, clocks, [&] { parser.append_to(table.columns); });
            if (!error.empty()) throw InputError(source.name() + ": " + error);
        }
        table.rows = table.columns.front().size();
        if (table.rows > limits::data_rows) refuse_length(source);
    }
    parser.check_omitted();
    if (table.rows == 0 && !line.omitted.empty())
        throw InputError("'omit' leaves no point of " + source.name() + " to fit");
    const auto is_blank = [](const Column& column) {
        return std::ranges::all_of(column.own, [](double cell) { return std::isnan(cell); });
    };
    if (std::ranges::any_of(table.columns, is_blank))
        throw InputError(source.name() + " has no row with a number in each of the columns");
    parser.add_notes(notes);
    return table;
}

TablePoints read_points(DataSource line, const DataFiles& files, std::size_t most_groups) {
    line.omitted = {};
    const TableSource source = current_source(line, files, {});
    RowParser parser(source, false);
    TablePoints points{.columns = std::vector<Column>(line.names.size())};
    const int key_column = line.by.empty() ? no_column : parser.key_column();
    std::unordered_map<std::string, std::size_t> groups;
    std::vector<std::vector<Clock>> clocks;
    for (auto rows = parser.reader.next(rows_at_once); !rows.empty();
         rows = parser.reader.next(rows_at_once)) {
        checkpoint();
        for (const TableRow& row : rows) {
            const std::string key(key_column == no_column ? "" : trimmed_cell(row[key_column]));
            if ((key_column != no_column && key.empty()) ||
                (groups.size() == most_groups && !groups.contains(key))) {
                parser.leave_out(row);
                continue;
            }
            const std::size_t group = groups.try_emplace(key, groups.size()).first->second;
            if (group == points.keys.size()) points.keys.push_back(key);
            clocks.resize(groups.size());
            parser.parse(row, clocks[group], [&] {
                parser.append_to(points.columns);
                points.numbers.push_back(parser.point());
                points.groups.push_back(static_cast<std::uint32_t>(group));
            });
        }
        if (points.numbers.size() > limits::data_rows) refuse_length(source);
    }
    return points;
}

Problem with_rows_of_group(const Problem& problem, const PointTables& tables, std::uint32_t group) {
    const Objective& objective = *problem.system().objective;
    if (!objective.simulation || objective.simulation->forcings.empty()) return problem;
    Data data;
    for (const DataSource& source : objective.sources) {
        const TablePoints& points = *tables[data.tables.size()];
        DataTable& table = data.tables.emplace_back(DataTable{std::vector<Column>(points.columns.size())});
        for (std::size_t row = 0; row < points.groups.size(); ++row) {
            if ((!source.by.empty() && points.groups[row] != group) ||
                source.omitted.contains(points.numbers[row]))
                continue;
            for (std::size_t k = 0; k < points.columns.size(); ++k)
                table.columns[k].append(points.columns[k][row]);
            ++table.rows;
        }
    }
    return problem.with_data(std::make_shared<const Data>(std::move(data)));
}

std::vector<std::string> numeric_titles(const std::shared_ptr<const std::string>& text) {
    TableReader reader(bytes_of(text), "the table", {});
    const std::span<const TableRow> rows = reader.next(rows_at_once);
    std::vector<std::string> titles;
    for (std::size_t column = 0; column < reader.titles().size() && reader.has_titles(); ++column) {
        const std::string& title = reader.titles()[column];
        const auto has_value = [&](const TableRow& row) {
            return kind_of_cell(row[column]) == CellKind::value;
        };
        if (!title.empty() && std::ranges::count(titles, title) == 0 && std::ranges::any_of(rows, has_value))
            titles.push_back(title);
    }
    return titles;
}

class FitReader::State {
public:
    State(const System& system, const DataFiles& files)
        : source_(current_source(*system.objective->grouped(), files, system.unknowns)),
          parser_(source_, false),
          key_column_(parser_.key_column()),
          is_streamed_(!source_.is_stream() && keeps_fits_together()),
          guess_columns_(parser_.guess_columns(system.unknowns)) {}

    FitChunk next() {
        constexpr std::size_t rows_a_chunk = 1 << 19;
        while (!at_end_ && (!is_streamed_ || rows_held_ < rows_a_chunk || fits_.size() < 2)) read_rows();
        if (!std::exchange(has_begun_, true) && fits_.empty())
            throw InputError(
                fmt::format("{} has no row with a value for {}", source_.name(), source_.line.by));
        // The last fit may go on in the rows to come.
        const std::size_t whole = fits_.size() - (at_end_ ? 0 : 1);
        FitChunk chunk{.table = {.columns = std::vector<Column>(source_.line.names.size()), .starts = {0}}};
        if (std::ranges::count(guess_columns_, no_column) < std::ssize(guess_columns_))
            chunk.guesses.resize(guess_columns_.size());
        while (chunk.keys.size() < whole && (is_streamed_ || chunk.table.starts.back() < rows_a_chunk)) {
            move_into(chunk, fits_.front());
            fits_.pop_front();
        }
        return chunk;
    }

    std::vector<std::string> notes() const {
        std::vector<std::string> notes;
        for (const int column : guess_columns_) {
            if (column != no_column)
                notes.push_back(
                    fmt::format("the column '{}' gives each fit's guess", parser_.reader.titles()[column]));
        }
        parser_.add_notes(notes);
        return notes;
    }

private:
    struct Fit {
        std::string key;
        std::vector<double> cells;  // Row after row.
        std::vector<double> guesses;
        std::vector<Clock> clocks;
        std::string error;
    };

    /// Two keys with one hash only make the table be read whole.
    bool keeps_fits_together() const {
        TableReader reader(source_.open(), source_.name(), source_.query());
        std::vector<std::size_t> runs;
        std::string last;
        for (auto rows = reader.next(rows_at_once); !rows.empty(); rows = reader.next(rows_at_once)) {
            checkpoint();
            for (const TableRow& row : rows) {
                const std::string_view key = trimmed_cell(row[key_column_]);
                if (key.empty() || key == last) continue;
                last = key;
                runs.push_back(std::hash<std::string>()(last));
            }
        }
        std::sort(runs.begin(), runs.end());
        return std::adjacent_find(runs.begin(), runs.end()) == runs.end();
    }

    Fit& fit_for(std::string_view key, const TableRow& row) {
        if (!fits_.empty() && fits_.back().key == key) return fits_.back();
        if (!is_streamed_) {
            const auto [known, is_new] = positions_.try_emplace(std::string(key), fits_.size());
            if (!is_new) return fits_[known->second];
        }
        Fit& fit = fits_.emplace_back(Fit{std::string(key)});
        for (const int column : guess_columns_) {
            const CellNumber guess = column == no_column
                                         ? CellNumber{NAN}
                                         : read_cell_number(row[column], parser_.reader.style(column));
            fit.guesses.push_back(guess.fault == CellNumber::Fault::none ? guess.value : NAN);
        }
        return fit;
    }

    void read_rows() {
        checkpoint();
        const std::span<const TableRow> rows = parser_.reader.next(rows_at_once);
        at_end_ = rows.empty();
        if (at_end_) parser_.check_omitted();
        for (const TableRow& row : rows) {
            const std::string_view key = trimmed_cell(row[key_column_]);
            if (key.empty()) {
                parser_.leave_out(row);
                continue;
            }
            Fit& fit = fit_for(key, row);
            std::string error = parser_.parse(row, fit.clocks, [&] {
                fit.cells.insert(fit.cells.end(), parser_.values().begin(), parser_.values().end());
            });
            if (fit.error.empty() && !error.empty()) fit.error = std::move(error);
            if (fit.cells.size() > limits::data_rows * parser_.values().size()) refuse_length(source_);
        }
        rows_held_ += rows.size();
    }

    void move_into(FitChunk& chunk, Fit& fit) {
        DataTable& table = chunk.table;
        if (!fit.error.empty()) fit.cells.clear();
        for (std::size_t at = 0; at < fit.cells.size(); ++at)
            table.columns[at % table.columns.size()].append(fit.cells[at]);
        for (std::size_t at = 0; at < chunk.guesses.size(); ++at) chunk.guesses[at].append(fit.guesses[at]);
        table.rows = std::max(table.rows, fit.cells.size() / table.columns.size());
        table.starts.push_back(table.columns.front().size());
        chunk.keys.push_back(std::move(fit.key));
        chunk.errors.push_back(std::move(fit.error));
        rows_held_ = 0;
    }

    TableSource source_;
    RowParser parser_;
    int key_column_;
    bool is_streamed_;
    std::vector<int> guess_columns_;
    std::deque<Fit> fits_;
    std::unordered_map<std::string, std::size_t> positions_;
    std::size_t rows_held_ = 0;
    bool has_begun_ = false;
    bool at_end_ = false;
};

FitReader::FitReader(const System& system, const DataFiles& files)
    : state_(std::make_unique<State>(system, files)) {}
FitReader::~FitReader() = default;

FitChunk FitReader::next() {
    return state_->next();
}

std::vector<std::string> FitReader::notes() const {
    return state_->notes();
}

}  // namespace rootsweep
