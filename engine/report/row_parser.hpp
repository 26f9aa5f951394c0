#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "model/data.hpp"
#include "report/table_source.hpp"

namespace rootsweep {

inline constexpr std::size_t rows_at_once = 16'384;
inline constexpr int no_column = -1;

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
                    values_[at] = NAN;
                    decimals_[at].clear();
                } else if (read.fault != CellNumber::Fault::none) {
                    return reader.cell_error(row, column, read.fault);
                } else if (style.time == TimeForm::clock) {
                    clocks.resize(columns_.size());
                    const std::optional<double> seconds = clocks[first + at].follow(read.value);
                    if (!seconds) return midnight_error(row, column);
                    values_[at] = *seconds;
                }
            }
            if ((is_whole || source_.line.keeps_gaps) && !source_.line.omitted.contains(point_)) take();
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

}  // namespace rootsweep
