#include "io/table_batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.hpp"
#include "io/csv.hpp"
#include "io/json.hpp"
#include "io/titles.hpp"
#include "io/view.hpp"
#include "study/batch.hpp"
#include "sweep/trace.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t most_rows_at_a_time = 1 << 15;
constexpr std::size_t most_errors_kept = 5;

/// The parameters, then for `from_guess` the unknowns.
std::vector<std::string> column_names(const System& system, bool from_guess) {
    std::vector<std::string> names;
    for (const Parameter& parameter : system.parameters) names.push_back(parameter.name);
    if (names.empty() && !from_guess) {
        throw InputError("the system has no parameter for the table to set. Declare one, as in: param a = 1");
    }
    for (std::string& name : from_guess ? coordinate_names(system) : std::vector<std::string>())
        names.push_back(std::move(name));
    return names;
}

std::string explain(CellNumber::Fault fault, std::string_view cell) {
    constexpr std::size_t most_shown = 40;

    const std::string shown = Json(cell.substr(0, most_shown)).dump_on_one_line();
    switch (fault) {
        case CellNumber::Fault::empty:
            return "the cell is empty";
        case CellNumber::Fault::ambiguous:
            return shown +
                   " could have a decimal mark or a thousands mark. Choose with --decimal point or --decimal "
                   "comma";
        case CellNumber::Fault::out_of_range:
            return shown + " is beyond the range of a double";
        default:
            return shown + " is not a number";
    }
}

}  // namespace

std::string BatchTotals::text() const {
    std::string text = fmt::format("{} {}: {} solved", rows, rows == 1 ? "row" : "rows", solved);
    if (roots != solved) text += fmt::format(" with {} roots", roots);
    if (rows > solved + unreadable) text += fmt::format(", {} with no root", rows - solved - unreadable);
    return unreadable > 0 ? fmt::format("{}, {} unreadable", text, unreadable) : text;
}

TableBatch::TableBatch(const Problem& problem, ByteSource source, const StudySettings::Batch& settings)
    : problem_(&problem),
      from_guess_(settings.from_guess),
      reader_(std::move(source), settings.table == "-" ? "the table" : settings.table,
              column_names(problem.system(), from_guess_)),
      input_of_(reader_.titles().size(), -1) {
    const int parameters = static_cast<int>(problem.parameters().size());
    const DecimalMarks chosen{settings.decimal == "point", settings.decimal == "comma"};
    if (!settings.decimal.empty() && chosen == DecimalMarks()) {
        throw InputError(fmt::format("the decimal mark is 'point' or 'comma', not '{}'", settings.decimal));
    }
    for (int name = 0; name < std::ssize(reader_.columns()); ++name) {
        const int column = reader_.columns()[name];
        if (column == TableReader::no_column) continue;
        if (name < parameters) varied_.push_back(name);
        has_guesses_ = name >= parameters;
        input_of_[column] = static_cast<int>(inputs_.size());
        inputs_.push_back({column,
                           settings.decimal.empty() ? reader_.style(name) : NumberStyle{chosen, chosen},
                           std::max(name - parameters, -1)});
    }
}

std::vector<std::string> TableBatch::notes() const {
    const std::vector<std::string> names = column_names(problem_->system(), from_guess_);
    std::vector<std::string> notes;
    std::string unset;
    for (std::size_t name = 0; name < names.size(); ++name) {
        const int column = reader_.columns()[name];
        if (column != TableReader::no_column && reader_.titles()[column] != names[name]) {
            notes.push_back(
                fmt::format("the column '{}' is read as {}", reader_.titles()[column], names[name]));
        } else if (column == TableReader::no_column && name < problem_->parameters().size()) {
            unset += fmt::format("{}{} = {}", unset.empty() ? "" : ", ", names[name],
                                 problem_->parameter_values()[name]);
        }
    }
    if (!unset.empty()) notes.push_back("with no column of their own, these hold for every row: " + unset);
    return notes;
}

std::string_view TableBatch::cell(std::size_t row, std::size_t column) const {
    const std::span<const std::string_view> cells = (*rows_)[row];
    return column < cells.size() ? cells[column] : std::string_view();
}

std::span<const double> TableBatch::values_of(std::size_t row) const {
    return std::span(values_).subspan(row * varied_.size(), varied_.size());
}

/// Returns what is wrong with the row, if anything. Cells that cannot be read become NaN.
std::string TableBatch::read_row(std::size_t row, std::span<const double> own_guess) {
    std::string error;
    if ((*rows_)[row].size() > input_of_.size()) {
        std::fill_n(values_.begin() + row * varied_.size(), varied_.size(), NAN);
        return fmt::format("row {} has {} cells, but the header has {}. A number with a comma needs quotes",
                           rows_->numbers[row], (*rows_)[row].size(), input_of_.size());
    }
    if (has_guesses_) std::ranges::copy(own_guess, guesses_.begin() + row * own_guess.size());
    for (std::size_t position = 0; position < inputs_.size(); ++position) {
        const Input& input = inputs_[position];
        const CellNumber number = read_cell_number(cell(row, input.column), input.style);
        const bool is_guess = input.unknown >= 0;
        if (is_guess && number.fault == CellNumber::Fault::empty) continue;
        const bool is_good = number.fault == CellNumber::Fault::none;
        (is_guess ? guesses_[row * own_guess.size() + input.unknown]
                  : values_[row * varied_.size() + position]) = is_good ? number.value : NAN;
        if (!is_good && error.empty()) {
            error =
                fmt::format("row {}, column {} ({}): {}", rows_->numbers[row], input.column + 1,
                            reader_.titles()[input.column], explain(number.fault, cell(row, input.column)));
        }
    }
    return error;
}

void TableBatch::solve_readable_rows(Engine& engine, const Options& options, const Stop& stop) {
    const std::size_t size = has_guesses_ ? problem_->unknown_count() : 0;
    std::vector<std::size_t> readable;
    std::vector<double> values;
    std::vector<double> guesses;
    for (std::size_t row = 0; row < errors_.size(); ++row) {
        if (!errors_[row].empty()) continue;
        readable.push_back(row);
        values.insert(values.end(), values_of(row).begin(), values_of(row).end());
        guesses.insert(guesses.end(), guesses_.begin() + row * size, guesses_.begin() + (row + 1) * size);
    }
    const ParameterSets sets{varied_, values, readable.size(), true};
    results_ = from_guess_ ? solve_batch_from_guesses(engine, *problem_, options, sets, guesses, stop)
                           : solve_batch(engine, *problem_, options, sets, stop);

    // Each result moves down to its row, the last first.
    const std::size_t solved = results_.size();
    results_.resize(solved < readable.size() ? readable[solved] : errors_.size());
    for (std::size_t set = solved; set > 0 && readable[set - 1] != set - 1; --set)
        std::swap(results_[set - 1], results_[readable[set - 1]]);
}

bool TableBatch::solve_next(Engine& engine, const Options& options, const Stop& stop) {
    // The threads that made the roots are quicker to free them.
    for_each_block(results_.size(), engine.threads(), [&](std::size_t first, std::size_t last) {
        for (std::size_t row = first; row < last; ++row) results_[row] = {};
    });
    if (stop.due()) return false;
    rows_ = &reader_.next(rows_at_a_time_);
    rows_at_a_time_ = std::min(4 * rows_at_a_time_, most_rows_at_a_time);
    const std::size_t count = rows_->size();
    finished_ = count == 0;

    const std::vector<double> own_guess = starting_guess(*problem_);
    values_.resize(count * varied_.size());
    guesses_.resize(has_guesses_ ? count * own_guess.size() : 0);
    errors_.resize(count);
    for_each_block(count, engine.threads(), [&](std::size_t first, std::size_t last) {
        for (std::size_t row = first; row < last; ++row) errors_[row] = read_row(row, own_guess);
    });
    solve_readable_rows(engine, options, stop);

    for (std::size_t row = 0; row < results_.size(); ++row) {
        totals_.roots += results_[row].roots.size();
        totals_.solved += results_[row].roots.empty() ? 0 : 1;
        if (!errors_[row].empty() && totals_.unreadable++ < most_errors_kept)
            totals_.first_errors.push_back(errors_[row]);
    }
    totals_.rows += results_.size();
    return !results_.empty();
}

std::string TableBatch::csv_header() const {
    std::vector<std::string> titles = reader_.titles();
    for (const Input& input : inputs_) titles[input.column] += input.unknown >= 0 ? "_guess" : "";
    for (std::string& title : PointFormat(*problem_, varied_).titles()) titles.push_back(std::move(title));
    titles.emplace_back("error");
    std::string text;
    for (const std::string& title : distinct_titles({std::move(titles)})) {
        append_cell(text, title);
        text += ',';
    }
    text.back() = '\n';
    return text;
}

void TableBatch::append_csv(PointFormat& format, std::string& text, std::size_t row) const {
    const std::size_t begin = text.size();
    for (std::size_t column = 0; column < input_of_.size(); ++column) {
        // Numbers are written as they were understood, with decimal points.
        const int input = errors_[row].empty() && !cell(row, column).empty() ? input_of_[column] : -1;
        if (input < 0) {
            append_cell(text, cell(row, column));
        } else {
            const int unknown = inputs_[input].unknown;
            append_number(text, unknown < 0 ? values_of(row)[input]
                                            : guesses_[row * problem_->unknown_count() + unknown]);
        }
        text += ',';
    }
    if (!errors_[row].empty()) {
        text.append("unreadable").append(format.titles().size(), ',');
        append_cell(text, errors_[row]);
        text += '\n';
        return;
    }
    const std::size_t own_length = text.size() - begin;
    const PointResult& result = results_[row];
    for (int root = result.roots.empty() ? no_root : 0; root < std::ssize(result.roots); ++root) {
        if (root > 0) text.append(text, begin, own_length);
        format.append_csv(text, values_of(row), result, root);
        text += ",\n";
    }
}

void TableBatch::write_csv(OutputFile& file, int threads) const {
    write_in_parallel(
        file, PointFormat(*problem_, varied_), results_.size(), threads,
        [this](PointFormat& format, std::string& text, std::size_t row) { append_csv(format, text, row); });
}

void TableBatch::write_json(OutputFile& file, int threads) const {
    std::vector<std::string> keys = distinct_titles({reader_.titles()});
    for (std::string& key : keys) key = Json(key).dump_on_one_line() + ": ";
    const bool begins_table = totals_.rows == results_.size();
    const auto append = [&](PointFormat& format, std::string& text, std::size_t row) {
        text.append(begins_table && row == 0 ? "\n" : ",\n")
            .append("    {\"row\": ")
            .append(std::to_string(rows_->numbers[row])) += ", ";
        format.append_json(text, values_of(row), results_[row]);
        if (!errors_[row].empty()) {
            text.append(", \"outcome\": \"unreadable\", \"error\": ")
                .append(Json(errors_[row]).dump_on_one_line());
        } else {
            const Outcome outcome =
                results_[row].roots.empty() ? results_[row].main_outcome() : Outcome::root;
            text.append(", \"outcome\": \"").append(name_of(outcome)) += '"';
        }
        bool any = false;
        for (std::size_t column = 0; column < keys.size(); ++column) {
            if (input_of_[column] >= 0) continue;
            text.append(std::exchange(any, true) ? ", " : ", \"columns\": {")
                .append(keys[column])
                .append(Json(cell(row, column)).dump_on_one_line());
        }
        text += any ? "}}" : "}";
    };
    write_in_parallel(file, PointFormat(*problem_, varied_), results_.size(), threads, append);
}

}  // namespace rootsweep
