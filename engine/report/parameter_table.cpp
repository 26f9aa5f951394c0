#include "report/parameter_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "report/view.hpp"
#include "roots/trace.hpp"
#include "study/point.hpp"

namespace rootsweep {
namespace {

std::vector<std::string> column_names(const System& system, bool takes_guesses) {
    std::vector<std::string> names;
    for (const Parameter& parameter : system.parameters) names.push_back(parameter.name);
    if (takes_guesses) std::ranges::move(coordinate_names(system), std::back_inserter(names));
    if (!names.empty()) return names;
    throw InputError("the system has no parameter for the table to set. Declare one, as in: param a = 1");
}

}  // namespace

ParameterTable::ParameterTable(const Problem& problem, const std::string& path, bool takes_guesses,
                               const std::string& decimal)
    : problem_(&problem),
      names_(column_names(problem.system(), takes_guesses)),
      reader_(open_byte_source(path), path == "-" ? "the table" : path, names_),
      input_of_(reader_.titles().size(), -1) {
    const int parameters = static_cast<int>(problem.parameters().size());
    const DecimalMarks chosen{decimal == "point", decimal == "comma"};
    if (!decimal.empty() && chosen == DecimalMarks())
        throw InputError(fmt::format("the decimal mark is 'point' or 'comma', not '{}'", decimal));
    for (int name = 0; name < std::ssize(names_); ++name) {
        const int column = reader_.columns()[name];
        if (column == TableReader::no_column) continue;
        if (name < parameters) varied_.push_back(name);
        if (name >= parameters) own_guess_ = starting_guess(problem);
        input_of_[column] = static_cast<int>(inputs_.size());
        inputs_.push_back({column, decimal.empty() ? reader_.style(name) : NumberStyle{chosen, chosen},
                           std::max(name - parameters, -1)});
    }
}

std::vector<std::string> ParameterTable::notes() const {
    std::vector<std::string> notes;
    std::vector<std::string> unset;
    for (std::size_t name = 0; name < names_.size(); ++name) {
        const int column = reader_.columns()[name];
        if (column != TableReader::no_column && titles()[column] != names_[name]) {
            notes.push_back(fmt::format("the column '{}' is read as {}", titles()[column], names_[name]));
        } else if (column == TableReader::no_column && name < problem_->parameters().size()) {
            unset.push_back(fmt::format("{} = {}", names_[name], problem_->parameter_values()[name]));
        }
    }
    if (unset.empty()) return notes;
    notes.push_back(
        fmt::format("with no column of their own, these hold for every row: {}", fmt::join(unset, ", ")));
    return notes;
}

std::string_view ParameterTable::cell(std::size_t row, std::size_t column) const {
    const std::span<const std::string_view> cells = (*rows_)[row];
    return column < cells.size() ? cells[column] : std::string_view();
}

double ParameterTable::number(std::size_t row, std::size_t column) const {
    const int input = input_of_[column];
    return is_guess(column) ? guess(row)[inputs_[input].unknown] : values_[row * varied_.size() + input];
}

std::size_t ParameterTable::read_next(std::size_t most, int threads) {
    rows_ = &reader_.next(most);
    values_.resize(rows_->size() * varied_.size());
    guesses_.resize(rows_->size() * own_guess_.size());
    errors_.resize(rows_->size());
    for_each_block(rows_->size(), threads, [&](std::size_t first, std::size_t last) {
        for (std::size_t row = first; row < last; ++row) errors_[row] = read_row(row);
    });
    return rows_->size();
}

/// Returns what is wrong with the row, if anything.
std::string ParameterTable::read_row(std::size_t row) {
    if ((*rows_)[row].size() > input_of_.size()) {
        std::fill_n(values_.begin() + row * varied_.size(), varied_.size(), NAN);
        return fmt::format("row {} has {} cells, but the header has {}. A number with a comma needs quotes",
                           row_number(row), (*rows_)[row].size(), input_of_.size());
    }
    std::string error;
    std::ranges::copy(own_guess_, guesses_.begin() + row * own_guess_.size());
    for (std::size_t position = 0; position < inputs_.size(); ++position) {
        const Input& input = inputs_[position];
        const CellNumber number = read_cell_number(cell(row, input.column), input.style);
        if (input.unknown >= 0 && number.fault == CellNumber::Fault::empty) continue;
        const bool is_good = number.fault == CellNumber::Fault::none;
        (input.unknown >= 0 ? guesses_[row * own_guess_.size() + input.unknown]
                            : values_[row * varied_.size() + position]) = is_good ? number.value : NAN;
        if (is_good || !error.empty()) continue;
        error = fmt::format("row {}, column {} ({}): {}", row_number(row), input.column + 1,
                            titles()[input.column], explain(number.fault, cell(row, input.column)));
        if (number.fault == CellNumber::Fault::ambiguous)
            error += ". Choose with --decimal point or --decimal comma";
    }
    return error;
}

}  // namespace rootsweep
