#include "report/data_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <filesystem>
#include <iterator>
#include <unordered_map>

#include "base/errors.hpp"
#include "base/interruption.hpp"
#include "base/text.hpp"
#include "model/limits.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t rows_at_once = 16'384;
constexpr int no_column = -1;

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

    /// Its columns are those of the line, and then that of `by`.
    TableQuery query() const {
        TableQuery query{.decimal = files.decimal};
        for (std::size_t at = 0; at < line.names.size(); ++at)
            query.columns.push_back({line.titles[at], line.numbers[at], line.titles[at] == line.names[at]});
        if (line.by.empty()) return query;
        const auto listed = std::ranges::find(query.columns, line.by, &WantedColumn::title);
        if (listed == query.columns.end()) query.columns.push_back({line.by, line.by_number, false, true});
        return query;
    }
    std::size_t place_of_key() const { return std::ranges::find(line.titles, line.by) - line.titles.begin(); }

    [[noreturn]] void refuse_missing(std::string_view title, const TableReader& reader) const {
        constexpr std::size_t most_listed = 40;
        const std::vector<std::string>& titles = reader.titles();
        if (!reader.has_titles()) {
            throw InputError(fmt::format(
                "{} has no column '{}': it has {} and no titles. Give columns by number, as in: data {} = 1",
                name(), title, counted(titles.size(), "column"), line.names.front()));
        }
        std::string list;
        for (std::size_t at = 0; at < std::min(titles.size(), most_listed); ++at)
            list += fmt::format("{}\"{:.60}\"", at == 0 ? "" : ", ", titles[at]);
        throw InputError(fmt::format(
            "{0} has no column '{1}'. Its columns are {2}{3}. To use one under another name, write "
            "as in: data {4} = \"{5:.60}\", or by its number: data {4} = 1",
            name(), title, list, titles.size() > most_listed ? ", ..." : "", line.names.front(),
            titles.front()));
    }
};

/// Follows one fit's clock times past midnight.
class Clock {
public:
    /// The seconds from the first midnight. Nothing if it is unclear whether a day has passed.
    std::optional<double> follow(double seconds) {
        constexpr double day = 86'400;
        constexpr double longest_step = day / 6;
        // Hours beyond 24 show a stopwatch, which can only start again.
        const bool falls_far = last_ < day && last_ - seconds > day / 2;
        if (std::isnan(first_)) first_ = seconds;
        // Times that start over may as well be a replicate as the next day.
        if (falls_far && (seconds + day - last_ > longest_step || (days_ == 0 && seconds >= first_)))
            return std::nullopt;
        days_ += falls_far ? 1 : 0;
        last_ = seconds;
        return seconds + days_ * day;
    }

private:
    double first_ = NAN;
    double last_ = NAN;
    int days_ = 0;
};

/// Reads the cells of a `data` line's columns, one row at a time.
class RowParser {
public:
    RowParser(const TableSource& source, bool keeps_digits)
        : reader(source.open(), source.name(), source.query()),
          source_(source),
          values_(source.line.names.size()),
          decimals_(values_.size()),
          keeps_digits_(keeps_digits) {
        const TableQuery query = source.query();
        for (std::size_t at = 0; at < query.columns.size(); ++at) {
            if (reader.columns(at).empty()) source.refuse_missing(query.columns[at].title, reader);
            if (at < values_.size()) replicates_ = std::max(replicates_, reader.columns(at).size());
        }
        for (std::size_t replicate = 0; replicate < replicates_; ++replicate) {
            for (std::size_t at = 0; at < values_.size(); ++at)
                columns_.push_back(reader.columns(at)[replicate % reader.columns(at).size()]);
        }
    }

    /// Calls `take` for each replicate that has all its values. Returns what is wrong with the row, if
    /// anything. `clocks` belong to the row's fit.
    template <class Take>
    std::string parse(const TableRow& row, std::vector<Clock>& clocks, const Take& take) {
        std::string error = reader.shape_error(row);
        for (std::size_t first = 0; first < columns_.size() && error.empty(); first += values_.size()) {
            bool is_whole = true;
            for (std::size_t at = 0; at < values_.size(); ++at) {
                const int column = columns_[first + at];
                const NumberStyle& style = reader.style(column);
                const CellNumber read =
                    read_cell_number(row[column], style, keeps_digits_ ? &decimals_[at] : nullptr);
                values_[at] = read.value;
                if (read.fault == CellNumber::Fault::empty) {
                    is_whole = false;
                } else if (read.fault != CellNumber::Fault::none) {
                    return reader.cell_error(row, column, read.fault);
                } else if (style.time == TimeForm::clock) {
                    clocks.resize(columns_.size());
                    const std::optional<double> seconds = clocks[first + at].follow(read.value);
                    if (!seconds) return midnight_error(row, column);
                    values_[at] = *seconds;
                }
            }
            if (is_whole) take();
            if (!is_whole) incomplete_.add(row.number);
        }
        return error;
    }
    void leave_out(const TableRow& row) { incomplete_.add(row.number); }

    void append_to(std::vector<Column>& columns) const {
        for (std::size_t at = 0; at < values_.size(); ++at) columns[at].append(values_[at], decimals_[at]);
    }
    const std::vector<double>& values() const { return values_; }

    void add_notes(std::vector<std::string>& notes) const {
        std::ranges::copy(reader.notes(), std::back_inserter(notes));
        for (std::size_t at = 0; at < values_.size(); ++at) {
            const std::string& title = reader.titles()[columns_[at]];
            const std::string& name = source_.line.names[at];
            if (reader.columns(at).size() > 1) {
                notes.push_back(fmt::format("the {} columns '{}' are read as replicates of {}, each as a row",
                                            replicates_, title, name));
            } else if (title != source_.line.titles[at]) {
                notes.push_back(fmt::format("the column '{}' is read as {}", title, name));
            }
        }
        std::ranges::copy(reader.left_out(), std::back_inserter(notes));
        incomplete_.add_note(source_.name(), "with a missing value", notes);
    }

    TableReader reader;

private:
    std::string midnight_error(const TableRow& row, int column) const {
        return fmt::format(
            "row {}, column {} ({}): {} could be on the next day or the same one. Add dates, or sort the "
            "rows by time",
            row.number, column + 1, reader.titles()[column], trimmed_cell(row[column]));
    }

    const TableSource& source_;
    std::size_t replicates_ = 1;
    std::vector<int> columns_;  // Of each name, replicate after replicate.
    std::vector<double> values_;
    std::vector<std::string> decimals_;
    bool keeps_digits_;
    LeftOut incomplete_;
};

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
    const TableSource source{line, files};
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
    if (table.rows == 0) throw InputError(source.name() + " has no row with a number in each of the columns");
    parser.add_notes(notes);
    return table;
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
        : source_{*system.objective->grouped(), files},
          parser_(source_, false),
          key_column_(parser_.reader.columns(source_.place_of_key()).front()),
          is_streamed_(!source_.is_stream() && keeps_fits_together()) {
        const std::vector<std::string>& titles = parser_.reader.titles();
        if (parser_.reader.columns(source_.place_of_key()).size() > 1)
            throw InputError(fmt::format("{} has several columns named {}. Rename all but one",
                                         source_.name(), source_.line.by));
        std::vector<int> used{key_column_};
        for (std::size_t at = 0; at < source_.line.names.size(); ++at)
            std::ranges::copy(parser_.reader.columns(at), std::back_inserter(used));
        for (const Unknown& unknown : system.unknowns) {
            const auto column = static_cast<int>(std::ranges::find(titles, unknown.name) - titles.begin());
            const bool is_guess = column < std::ssize(titles) && std::ranges::count(used, column) == 0;
            guess_columns_.push_back(is_guess ? column : no_column);
        }
    }

    FitChunk next() {
        constexpr std::size_t rows_a_chunk = 1 << 19;
        while (!at_end_ && (!is_streamed_ || rows_held_ < rows_a_chunk || fits_.size() < 2)) read_rows();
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
