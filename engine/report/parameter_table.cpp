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

TableQuery query_for(const std::vector<std::string>& names, const System& system,
                     const std::string& decimal) {
    const std::size_t parameters = system.parameters.size();
    TableQuery query{
        .use = TableQuery::Use::batch, .decimal = decimal, .other_names = coordinate_names(system)};
    for (const std::string& name : names)
        query.columns.push_back({.title = name, .takes_place = query.columns.size() < parameters});
    return query;
}

}  // namespace

ParameterTable::ParameterTable(const Problem& problem, const std::string& path, bool takes_guesses,
                               const std::string& decimal)
    : problem_(&problem),
      names_(column_names(problem.system(), takes_guesses)),
      reader_(open_byte_source(path), path == "-" ? "the table" : path,
              query_for(names_, problem.system(), decimal)),
      input_of_(reader_.titles().size(), -1) {
    const int parameters = static_cast<int>(problem.parameters().size());
    for (int name = 0; name < std::ssize(names_); ++name) {
        if (reader_.columns(name).empty()) continue;
        const int column = reader_.columns(name).front();
        if (name < parameters) varied_.push_back(name);
        if (name >= parameters) own_guess_ = starting_guess(problem);
        input_of_[column] = static_cast<int>(inputs_.size());
        inputs_.push_back({column, std::max(name - parameters, -1)});
    }
}

std::vector<std::string> ParameterTable::notes() const {
    std::vector<std::string> notes = reader_.notes();
    std::vector<std::string> unset;
    for (std::size_t name = 0; name < names_.size(); ++name) {
        const std::vector<int>& columns = reader_.columns(name);
        if (!columns.empty() && titles()[columns[0]] != names_[name]) {
            notes.push_back(fmt::format("the column '{}' is read as {}", titles()[columns[0]], names_[name]));
        } else if (columns.empty() && name < problem_->parameters().size() &&
                   std::ranges::count(problem_->system().dependents, names_[name], &Dependent::name) == 0) {
            unset.push_back(fmt::format("{} = {}", names_[name], problem_->parameter_values()[name]));
        }
    }
    if (unset.empty()) return notes;
    notes.push_back(
        fmt::format("with no column of their own, these hold for every row: {}", fmt::join(unset, ", ")));
    return notes;
}

double ParameterTable::number(std::size_t row, std::size_t column) const {
    const int input = input_of_[column];
    return is_guess(column) ? guess(row)[inputs_[input].unknown] : values_[row * varied_.size() + input];
}

std::size_t ParameterTable::read_next(std::size_t most, int threads) {
    rows_ = reader_.next(most);
    values_.resize(rows_.size() * varied_.size());
    guesses_.resize(rows_.size() * own_guess_.size());
    errors_.resize(rows_.size());
    for_each_block(rows_.size(), threads, [&](std::size_t first, std::size_t last) {
        for (std::size_t row = first; row < last; ++row) errors_[row] = read_row(row);
    });
    return rows_.size();
}

/// Returns what is wrong with the row, if anything.
std::string ParameterTable::read_row(std::size_t row) {
    std::string error = reader_.shape_error(rows_[row]);
    if (!error.empty()) {
        std::fill_n(values_.begin() + row * varied_.size(), varied_.size(), NAN);
        return error;
    }
    std::ranges::copy(own_guess_, guesses_.begin() + row * own_guess_.size());
    for (std::size_t position = 0; position < inputs_.size(); ++position) {
        const Input& input = inputs_[position];
        const CellNumber number = read_cell_number(cell(row, input.column), reader_.style(input.column));
        if (input.unknown >= 0 && number.fault == CellNumber::Fault::empty) continue;
        const bool is_good = number.fault == CellNumber::Fault::none;
        (input.unknown >= 0 ? guesses_[row * own_guess_.size() + input.unknown]
                            : values_[row * varied_.size() + position]) = is_good ? number.value : NAN;
        if (!is_good && error.empty()) error = reader_.cell_error(rows_[row], input.column, number.fault);
    }
    return error;
}

}  // namespace rootsweep
