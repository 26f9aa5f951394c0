#include "report/data_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <unordered_map>

#include "base/errors.hpp"
#include "base/interruption.hpp"
#include "base/text.hpp"
#include "model/limits.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t rows_at_once = 16'384;

ByteSource bytes_of(const std::shared_ptr<const std::string>& text) {
    constexpr std::size_t block_size = 1 << 20;
    return [text, done = std::size_t{0}]() mutable {
        std::string block = text->substr(done, block_size);
        done += block.size();
        return block;
    };
}

/// A `data` line's table, which can be opened again unless it is a stream.
struct TableSource {
    const DataSource& line;
    const DataFiles& files;

    std::filesystem::path path() const {
        return (std::filesystem::path(files.folder) / line.path).lexically_normal();
    }
    std::string name() const { return line.path == "-" ? "the table" : line.path; }
    bool is_stream() const {
        std::error_code ignored;
        return !files.carried.contains(line.path) &&
               (line.path == "-" || std::filesystem::is_other(path(), ignored));
    }
    ByteSource open() const {
        if (files.carried.contains(line.path)) return bytes_of(files.carried.at(line.path));
        if (files.folder.empty()) {
            throw InputError(
                fmt::format("line {} names the file '{}', but no folder was given to read it from. Set the "
                            "option 'folder'",
                            line.line, line.path));
        }
        return open_byte_source(line.path == "-" ? "-" : path().string());
    }

    [[noreturn]] void refuse_missing(std::string_view title, const std::vector<std::string>& titles) const {
        constexpr std::size_t most_listed = 40;
        std::string list;
        for (std::size_t at = 0; at < std::min(titles.size(), most_listed); ++at)
            list += fmt::format("{}\"{:.60}\"", at == 0 ? "" : ", ", titles[at]);
        throw InputError(
            fmt::format("{} has no column '{}'. Its columns are {}{}. To use one under another name, write "
                        "as in: data {} = \"{:.60}\"",
                        name(), title, list, titles.size() > most_listed ? ", ..." : "", line.names.front(),
                        titles.front()));
    }

    /// Its columns are those of the line, and then that of `by`.
    TableReader reader() const {
        std::vector<std::string> wanted = line.titles;
        if (!line.by.empty() && std::ranges::count(wanted, line.by) == 0) wanted.push_back(line.by);
        TableReader reader(open(), name(), wanted, TableReader::Header::any);
        for (std::size_t at = 0; at < wanted.size(); ++at) {
            if (reader.columns()[at] == TableReader::no_column) refuse_missing(wanted[at], reader.titles());
        }
        return reader;
    }
};

/// The cells of a `data` line's columns, one row at a time.
class RowParser {
public:
    RowParser(const TableReader& reader, std::size_t count, bool keeps_digits)
        : reader_(reader), values_(count), decimals_(count), keeps_digits_(keeps_digits) {}

    /// False if the row is dropped, or has an `error`.
    bool parse(std::span<const std::string_view> cells, std::uint64_t number) {
        error.clear();
        if (cells.size() > reader_.titles().size()) {
            error =
                fmt::format("row {} has {} cells, but the header has {}. A number with a comma needs quotes",
                            number, cells.size(), reader_.titles().size());
            return false;
        }
        bool is_whole = true;
        for (std::size_t at = 0; at < values_.size(); ++at) {
            const int column = reader_.columns()[at];
            const std::string_view cell = column < std::ssize(cells) ? cells[column] : std::string_view();
            const CellNumber read =
                read_cell_number(cell, reader_.style(at), keeps_digits_ ? &decimals_[at] : nullptr);
            values_[at] = read.value;
            is_whole = is_whole && read.fault == CellNumber::Fault::none;
            if (read.fault == CellNumber::Fault::none || read.fault == CellNumber::Fault::empty) continue;
            error = fmt::format("row {}, column {} ({}): {}", number, column + 1, reader_.titles()[column],
                                explain(read.fault, cell));
            return false;
        }
        if (!is_whole && dropped_++ == 0) first_dropped_ = number;
        return is_whole;
    }

    void append_to(std::vector<Column>& columns) const {
        for (std::size_t at = 0; at < values_.size(); ++at) columns[at].append(values_[at], decimals_[at]);
    }
    const std::vector<double>& values() const { return values_; }

    void add_notes(const TableSource& source, std::vector<std::string>& notes) const {
        for (std::size_t at = 0; at < values_.size(); ++at) {
            const std::string& title = reader_.titles()[reader_.columns()[at]];
            if (title != source.line.titles[at])
                notes.push_back(fmt::format("the column '{}' is read as {}", title, source.line.names[at]));
        }
        if (dropped_ == 0) return;
        notes.push_back(fmt::format("{}: {} with an empty cell {} left out, {}row {}", source.name(),
                                    counted(dropped_, "row"), dropped_ == 1 ? "is" : "are",
                                    dropped_ == 1 ? "" : "the first being ", first_dropped_));
    }

    std::string error;

private:
    const TableReader& reader_;
    std::vector<double> values_;
    std::vector<std::string> decimals_;
    bool keeps_digits_;
    std::uint64_t dropped_ = 0;
    std::uint64_t first_dropped_ = 0;
};

[[noreturn]] void refuse_length(const TableSource& source) {
    throw InputError(fmt::format("{} has more than {} rows for one fit. Average them, or take a sample",
                                 source.name(), with_commas(limits::data_rows)));
}

/// Counting the lines that hold a digit is many times quicker than reading them.
void check_length(const TableSource& source, std::uint64_t title_rows) {
    const ByteSource bytes = source.open();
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
    const TableSource source{line, files};
    TableReader reader = source.reader();
    RowParser parser(reader, line.names.size(), true);
    DataTable table{std::vector<Column>(line.names.size(), {.is_decimal = true})};
    for (bool is_first = true;; is_first = false) {
        checkpoint();
        const TableRows& rows = reader.next(rows_at_once);
        if (rows.size() == 0) break;
        if (is_first && !source.is_stream()) check_length(source, rows.numbers.front() - 1);
        for (std::size_t row = 0; row < rows.size(); ++row) {
            if (parser.parse(rows[row], rows.numbers[row])) parser.append_to(table.columns);
            if (!parser.error.empty()) throw InputError(source.name() + ": " + parser.error);
        }
        table.rows = table.columns.front().size();
        if (table.rows > limits::data_rows) refuse_length(source);
    }
    if (table.rows == 0) throw InputError(source.name() + " has no row with a number in each of the columns");
    parser.add_notes(source, notes);
    return table;
}

std::vector<std::string> numeric_titles(const std::shared_ptr<const std::string>& text) {
    TableReader reader(bytes_of(text), "the table", {}, TableReader::Header::any);
    const TableRows& rows = reader.next(rows_at_once);
    std::vector<std::string> titles;
    for (std::size_t column = 0; column < reader.titles().size(); ++column) {
        bool has_number = false;
        for (std::size_t row = 0; row < rows.size() && !has_number; ++row)
            has_number = column < rows[row].size() && may_be_number(rows[row][column]);
        if (has_number && !reader.titles()[column].empty()) titles.push_back(reader.titles()[column]);
    }
    return titles;
}

class FitReader::State {
public:
    State(const System& system, const DataFiles& files)
        : source_{*system.objective->grouped(), files},
          reader_(source_.reader()),
          parser_(reader_, source_.line.names.size(), false),
          key_column_(reader_.columns()[std::ranges::find(source_.line.titles, source_.line.by) -
                                        source_.line.titles.begin()]),
          is_streamed_(!source_.is_stream() && keeps_fits_together()) {
        for (const Unknown& unknown : system.unknowns) {
            const auto column = std::ranges::find(reader_.titles(), unknown.name) - reader_.titles().begin();
            const bool is_guess =
                column < std::ssize(reader_.titles()) && std::ranges::count(reader_.columns(), column) == 0;
            guess_columns_.push_back(is_guess ? static_cast<int>(column) : TableReader::no_column);
        }
    }

    FitChunk next() {
        constexpr std::size_t rows_a_chunk = 1 << 19;
        while (!at_end_ && (!is_streamed_ || rows_held_ < rows_a_chunk || fits_.size() < 2)) read_rows();
        // The last fit may go on in the rows to come.
        const std::size_t whole = fits_.size() - (at_end_ ? 0 : 1);
        FitChunk chunk{.table = {.columns = std::vector<Column>(source_.line.names.size()), .starts = {0}}};
        if (std::ranges::count(guess_columns_, TableReader::no_column) < std::ssize(guess_columns_))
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
            if (column != TableReader::no_column)
                notes.push_back(
                    fmt::format("the column '{}' gives each fit's guess", reader_.titles()[column]));
        }
        parser_.add_notes(source_, notes);
        return notes;
    }

private:
    struct Fit {
        std::string key;
        std::vector<double> cells;  // Row after row.
        std::vector<double> guesses;
        std::string error;
    };

    static std::string_view cell_at(std::span<const std::string_view> cells, int column) {
        return column >= 0 && column < std::ssize(cells) ? trimmed_cell(cells[column]) : std::string_view();
    }

    /// Two keys with one hash only make the table be read whole.
    bool keeps_fits_together() const {
        TableReader reader = source_.reader();
        std::vector<std::size_t> runs;
        std::string last;
        for (const TableRows* rows = &reader.next(rows_at_once); rows->size() > 0;
             rows = &reader.next(rows_at_once)) {
            checkpoint();
            for (std::size_t row = 0; row < rows->size(); ++row) {
                const std::string_view key = cell_at((*rows)[row], key_column_);
                if (key.empty() || key == last) continue;
                last = key;
                runs.push_back(std::hash<std::string>()(last));
            }
        }
        std::sort(runs.begin(), runs.end());
        return std::adjacent_find(runs.begin(), runs.end()) == runs.end();
    }

    Fit& fit_for(std::string_view key, std::span<const std::string_view> cells) {
        if (!fits_.empty() && fits_.back().key == key) return fits_.back();
        if (!is_streamed_) {
            const auto [known, is_new] = positions_.try_emplace(std::string(key), fits_.size());
            if (!is_new) return fits_[known->second];
        }
        Fit& fit = fits_.emplace_back(Fit{std::string(key)});
        for (const int column : guess_columns_) {
            const CellNumber guess = read_cell_number(cell_at(cells, column), reader_.style(0));
            fit.guesses.push_back(guess.fault == CellNumber::Fault::none ? guess.value : NAN);
        }
        return fit;
    }

    void read_rows() {
        checkpoint();
        const TableRows& rows = reader_.next(rows_at_once);
        at_end_ = rows.size() == 0;
        for (std::size_t row = 0; row < rows.size(); ++row) {
            const std::string_view key = cell_at(rows[row], key_column_);
            const bool is_whole = parser_.parse(key.empty() ? std::span<const std::string_view>() : rows[row],
                                                rows.numbers[row]);
            if (key.empty()) continue;
            Fit& fit = fit_for(key, rows[row]);
            if (fit.error.empty()) fit.error = parser_.error;
            if (!is_whole) continue;
            fit.cells.insert(fit.cells.end(), parser_.values().begin(), parser_.values().end());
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
    TableReader reader_;
    RowParser parser_;
    int key_column_;
    bool is_streamed_;
    std::vector<int> guess_columns_;
    std::deque<Fit> fits_;
    std::unordered_map<std::string, std::size_t> positions_;
    std::size_t rows_held_ = 0;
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
