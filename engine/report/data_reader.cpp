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
#include "report/table_source.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t rows_at_once = 16'384;
constexpr int no_column = -1;
constexpr std::string_view bad_cell = "unreadable";  // In a copy.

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

    /// Calls `take` for each replicate that has all its values, and is not omitted. Returns what is wrong
    /// with the row, if anything. `clocks` belong to the row's fit.
    template <class Take>
    std::string parse(const TableRow& row, std::vector<Clock>& clocks, const Take& take) {
        std::string error = reader.shape_error(row);
        point_ = rows_++ * replicates_;
        for (std::size_t first = 0; first < columns_.size() && error.empty(); first += values_.size()) {
            ++point_;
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
            if (is_whole && !source_.line.omitted.contains(point_)) take();
            if (!is_whole) incomplete_.add(row.number);
        }
        return error;
    }
    void leave_out(const TableRow& row) {
        ++rows_;
        incomplete_.add(row.number);
    }
    /// The number of the point that is being taken, as `omit` counts.
    std::uint64_t point() const { return point_; }
    /// At the table's end. Numbers beyond it were meant for another table.
    void check_omitted() const {
        if (source_.line.omitted.last() <= rows_ * replicates_) return;
        throw InputError(fmt::format("line {} omits point {}, but {} has only {}. Mend the list after 'omit'",
                                     source_.line.line, source_.line.omitted.last(), source_.name(),
                                     rows_ * replicates_));
    }

    void append_to(std::vector<Column>& columns) const {
        for (std::size_t at = 0; at < values_.size(); ++at) columns[at].append(values_[at], decimals_[at]);
    }
    const std::vector<double>& values() const { return values_; }

    /// How the table was understood. A copy keeps these.
    std::vector<std::string> lasting_notes() const {
        if (source_.copy) return source_.copy->notes;
        std::vector<std::string> notes = reader.notes();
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
        return notes;
    }
    void add_notes(std::vector<std::string>& notes) const {
        source_.add_note(notes);
        std::ranges::copy(lasting_notes(), std::back_inserter(notes));
        incomplete_.add_note(source_.name(), "with a missing value", notes);
        if (const RowSet& omitted = source_.line.omitted; !omitted.empty()) {
            notes.push_back(fmt::format("{} of {} left out by 'omit'", counted(omitted.size(), "point"),
                                        source_.name() + (omitted.size() == 1 ? " is" : " are")));
        }
    }

    /// Of a line with `by`.
    int key_column() const {
        const std::vector<int>& columns = reader.columns(source_.place_of_key());
        if (columns.size() == 1) return columns.front();
        throw InputError(fmt::format("{} has several columns named {}. Rename all but one", source_.name(),
                                     source_.line.by));
    }
    /// For each unknown, the otherwise unused column that has its name, if there is one.
    std::vector<int> guess_columns(std::span<const Unknown> unknowns) const {
        const std::vector<std::string>& titles = reader.titles();
        std::vector<int> columns;
        for (const Unknown& unknown : unknowns) {
            const auto column = static_cast<int>(std::ranges::find(titles, unknown.name) - titles.begin());
            const bool is_guess = column < std::ssize(titles) && column != key_column() &&
                                  std::ranges::count(columns_, column) == 0;
            columns.push_back(is_guess ? column : no_column);
        }
        return columns;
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
    std::uint64_t rows_ = 0;
    std::uint64_t point_ = 0;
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

std::string in_quotes(std::string_view text) {
    if (text.find_first_of(",\"\n") == std::string_view::npos) return std::string(text);
    std::string cell = "\"";
    for (const char byte : text) cell.append(byte == '"' ? 2 : 1, byte);
    return cell + '"';
}

/// A cell's exact value in plain spelling. A bad cell stays bad, however the copy is read.
std::string copied_cell(std::string_view cell, const NumberStyle& style, Clock& clock) {
    std::string decimal;
    const CellNumber read = read_cell_number(cell, style, &decimal);
    if (read.fault == CellNumber::Fault::empty) return "NA";
    std::optional<double> value;
    if (read.fault == CellNumber::Fault::none)
        value = style.time == TimeForm::clock ? clock.follow(read.value) : read.value;
    if (!value) return in_quotes(fmt::format("{}: {}", bad_cell, shortened(trimmed_cell(cell))));
    return decimal.empty() ? fmt::format("{}", *value) : decimal;
}

ColumnCopy copy_of(const TableSource& source, std::span<const Unknown> unknowns) {
    RowParser parser(source, true);
    TableReader& reader = parser.reader;
    const std::vector<std::string> titles = titles_in_copy(source.line);
    const bool has_key = !source.line.by.empty();
    ColumnCopy copy{.path = source.line.path};
    std::vector<int> columns;
    const auto add = [&](int column, const std::string& title) {
        columns.push_back(column);
        copy.titles.push_back(title);
    };
    for (std::size_t at = 0; at < source.line.names.size(); ++at) {
        if (std::ranges::count(copy.titles, titles[at]) > 0) continue;
        for (const int column : reader.columns(at)) add(column, titles[at]);
    }
    for (const int column : has_key ? parser.guess_columns(unknowns) : std::vector<int>()) {
        if (column != no_column) add(column, reader.titles()[column]);
    }
    if (has_key) copy.titles.push_back(titles.back());
    const int key_column = has_key ? parser.key_column() : no_column;

    std::unordered_map<std::string, std::vector<Clock>> clocks;  // Of each fit.
    for (auto rows = reader.next(rows_at_once); !rows.empty(); rows = reader.next(rows_at_once)) {
        checkpoint();
        for (const TableRow& row : rows) {
            const std::string key = has_key ? in_quotes(trimmed_cell(row[key_column])) : "";
            std::vector<Clock>& own = clocks.try_emplace(key, columns.size()).first->second;
            // The cells of a row that is out of shape may belong to any column.
            const bool is_in_shape = reader.shape_error(row).empty();
            for (std::size_t at = 0; at < columns.size(); ++at) {
                if (at > 0) copy.rows += ',';
                copy.rows += is_in_shape ? copied_cell(row[columns[at]], reader.style(columns[at]), own[at])
                                         : fmt::format("{} row", bad_cell);
            }
            copy.rows += has_key ? ',' + key + '\n' : "\n";
        }
        if (copy.rows.size() > largest_input)
            throw TableTooLong(source.name() +
                               " is too long for a project. Keep long data beside a .eqs file");
    }
    copy.notes = parser.lasting_notes();
    return copy;
}

/// Only what the line reads counts, so a file may gain a remark or be saved in another form.
bool differs_from_file(const TableSource& source, std::span<const Unknown> unknowns) {
    if (!source.is_carried() || !source.has_file()) return false;
    const auto content_of =
        [&](const TableSource& one) -> std::optional<std::pair<std::vector<std::string>, std::string>> {
        try {
            ColumnCopy copy = copy_of(one, unknowns);
            return std::pair(std::move(copy.titles), std::move(copy.rows));
        } catch (const InputError&) {
            return std::nullopt;
        }
    };
    return content_of(source) != content_of({source.line, source.files});
}

TableSource current_source(const DataSource& line, const DataFiles& files,
                           std::span<const Unknown> unknowns) {
    TableSource source = TableSource::find(line, files);
    if (files.keeps_data || !differs_from_file(source, unknowns)) return source;
    throw InputError(
        fmt::format("the file '{}' differs from the project's copy of it. Add --reload to use the file, or "
                    "--keep-data to "
                    "use the copy",
                    files.file_of(line.path)));
}

}  // namespace

std::shared_ptr<const ColumnCopy> copy_columns(const System& system, const DataSource& line,
                                               const DataFiles& files) {
    const TableSource source = current_source(line, files, system.unknowns);
    ColumnCopy copy = copy_of(source, system.unknowns);
    if (source.copy && source.copy->titles == copy.titles) return source.copy;
    return std::make_shared<const ColumnCopy>(std::move(copy));
}

std::shared_ptr<const ColumnCopy> checked_copy(const System& system, const DataSource& line,
                                               const DataFiles& files) {
    std::shared_ptr<const ColumnCopy> copy = copy_columns(system, line, files);
    // Reading it names the cell as the file has it. Among many fits, a bad cell spoils only its own.
    std::vector<std::string> notes;
    if (line.by.empty() && copy->rows.find(bad_cell) != std::string::npos)
        read_data_table(line, files, notes);
    return copy;
}

bool file_has_changed(const System& system, const DataSource& line, const DataFiles& files) {
    return differs_from_file(TableSource::find(line, files), system.unknowns);
}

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
    if (table.rows == 0) throw InputError(source.name() + " has no row with a number in each of the columns");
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
