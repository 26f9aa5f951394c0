#include "task/data.hpp"

#include <fmt/core.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "kernel/simulation/schedule.hpp"
#include "minima/sums.hpp"
#include "model/limits.hpp"
#include "model/print.hpp"
#include "model/simulation.hpp"
#include "report/data_reader.hpp"

namespace rootsweep {
namespace {

Column column_of(const NamedArray& array, bool copies) {
    const std::size_t count =
        !array.starts.empty() ? array.starts.back() : std::max<std::size_t>(array.fits, 1) * array.rows;
    Column view{.is_shared = array.fits == 0};
    if (array.is_float) view.floats = {static_cast<const float*>(array.values), count};
    if (!array.is_float) view.doubles = {static_cast<const double*>(array.values), count};
    if (!copies) return view;
    Column copy;
    for (std::size_t at = 0; at < count; ++at) {
        if (std::isinf(view[at]))
            throw InputError(
                fmt::format("'{}' is infinite at index {}. NaN would drop that row", array.name, at));
        copy.append(view[at]);
    }
    return copy;
}

/// Returns the number of fits, or 0 for a single one.
std::size_t check_arrays(const System& system, std::span<const NamedArray> arrays) {
    std::size_t fits = 0;
    for (const NamedArray& array : arrays) {
        const bool is_guess = std::ranges::count(system.unknowns, array.name, &Unknown::name) == 1;
        const auto has_it = [&](const DataSource& source) {
            return std::ranges::count(source.names, array.name) > 0;
        };
        if (!is_guess && std::ranges::none_of(system.objective->sources, has_it))
            throw InputError(
                fmt::format("'{}' is neither a column of a 'data' line nor a real unknown", array.name));
        if (std::ranges::count(arrays, array.name, &NamedArray::name) > 1)
            throw InputError(fmt::format("'{}' is given twice", array.name));
        if (array.values == nullptr || array.rows == 0)
            throw InputError(fmt::format("the array '{}' is empty", array.name));
        if (array.rows > limits::data_rows)
            throw InputError(
                fmt::format("'{}' has more than {} rows for one fit. Average them, or take a sample",
                            array.name, with_commas(limits::data_rows)));
        if (is_guess && (array.rows != 1 || array.fits == 0))
            throw InputError(fmt::format(
                "the guesses of '{}' need one value for each fit. Write a single guess in the text",
                array.name));
        if (array.fits >
            PTRDIFF_MAX / sizeof(double) / std::max<std::size_t>(array.rows, system.unknowns.size()))
            throw InputError(fmt::format("no array holds {} fits. Check the count", array.fits));
        if (fits != 0 && array.fits != 0 && array.fits != fits)
            throw InputError(
                fmt::format("'{}' has {} fits, but an array before it has {}", array.name, array.fits, fits));
        fits = std::max(fits, array.fits);
    }
    return fits;
}

DataTable table_of(const DataSource& source, std::span<const NamedArray> arrays, Data& data) {
    if (!source.omitted.empty()) {
        throw InputError(
            fmt::format("'omit' in line {} counts the rows of a table. In an array, a NaN leaves its row out",
                        source.line));
    }
    DataTable table;
    for (const std::string& name : source.names) {
        const auto array = std::ranges::find(arrays, name, &NamedArray::name);
        if (array == arrays.end()) {
            throw InputError(
                fmt::format("the column '{}' has no values. Give it an array, or name a file in line {}, as "
                            "in: from \"run.csv\"",
                            name, source.line));
        }
        if (table.rows != 0 && array->rows != table.rows)
            throw InputError(fmt::format("'{}' has {} rows, but '{}' has {}", name, array->rows,
                                         source.names.front(), table.rows));
        table.rows = array->rows;
        if (!array->starts.empty()) table.starts.assign(array->starts.begin(), array->starts.end());
        table.columns.push_back(column_of(*array, data.fits == 0));
    }
    if (data.fits > 0) return table;
    std::size_t dropped = 0;
    for (std::size_t row = 0; row < table.rows; ++row)
        dropped += std::ranges::any_of(table.columns,
                                       [row](const Column& column) { return std::isnan(column[row]); })
                       ? 1
                       : 0;
    if (dropped == table.rows) throw InputError("every row of the data holds a NaN");
    if (dropped > 0)
        data.notes.push_back(counted(dropped, "row with a NaN is", "rows with a NaN are") + " left out");
    return table;
}

}  // namespace

std::optional<std::vector<std::string>> complex_columns_of(const System& system,
                                                           std::span<const NamedArray> arrays) {
    if (arrays.empty() || !system.objective) return std::nullopt;
    std::vector<std::string> names;
    for (const NamedArray& array : arrays) {
        if (array.name.starts_with("re(") && array.name.ends_with(')'))
            names.push_back(array.name.substr(3, array.name.size() - 4));
    }
    const auto is_complex = [](const FitLine& line) { return line.left_text.starts_with("im("); };
    if (names.empty() && std::ranges::none_of(system.objective->lines, is_complex)) return std::nullopt;
    return names;
}

Problem with_arrays(const Problem& problem, std::span<const NamedArray> arrays, const DataFiles& files) {
    const System& system = problem.system();
    if (!system.objective || system.objective->lines.empty())
        throw InputError("data are for a text with 'data' and 'fit' lines");
    Data data{.fits = check_arrays(system, arrays)};
    for (const DataSource& source : system.objective->sources) {
        const bool has_array = std::ranges::any_of(arrays, [&](const NamedArray& array) {
            return std::ranges::count(source.names, array.name) > 0;
        });
        if (has_array || source.awaits_arrays()) {
            data.tables.push_back(table_of(source, arrays, data));
            continue;
        }
        if (!source.by.empty() && !arrays.empty())
            throw InputError("a table with 'by' does not go with arrays. Give its columns as arrays too");
        data.tables.push_back(source.by.empty() ? read_data_table(source, files, data.notes) : DataTable());
        for (Column& column : data.tables.back().columns) {
            column.is_shared = true;
            const std::string_view bytes(reinterpret_cast<const char*>(column.own.data()),
                                         column.own.size() * sizeof(double));
            data.fingerprint = 31 * data.fingerprint + std::hash<std::string_view>()(bytes);
        }
    }
    for (std::size_t position = 0; position < system.unknowns.size(); ++position) {
        const auto guesses = std::ranges::find(arrays, system.unknowns[position].name, &NamedArray::name);
        if (guesses == arrays.end()) continue;
        data.guesses.resize(system.unknowns.size());
        data.guesses[position] = column_of(*guesses, false);
    }
    return problem.with_data(std::make_shared<const Data>(std::move(data)));
}

void check_weights(const Problem& problem) {
    const Objective& objective = *problem.system().objective;
    for (const FitLine& line : objective.lines) {
        if (line.weight == no_node || line.table == no_table) continue;
        const DataSource& source = objective.sources[line.table];
        const Tape tape =
            make_tape(problem.system().graph,
                      std::array{line.weight, source.filter == no_node ? line.weight : source.filter});
        const auto check = [&](std::size_t row, std::span<const double> parts) {
            if (parts[1] == 0 || (parts[0] >= 0 && std::isfinite(parts[0]))) return;
            std::vector<std::string> cells;
            for (const Column& column : problem.data()->tables[line.table].columns)
                cells.push_back(fmt::format("{} = {}", source.names[cells.size()], column[row]));
            throw InputError(fmt::format(
                "the weight in line {} is {} for the row with {}. It must be finite and not negative: mend "
                "it, or leave such rows out with a condition on the data",
                line.line, std::isnan(parts[0]) ? "undefined" : fmt::format("{}", parts[0]),
                fmt::join(cells, ", ")));
        };
        for_each_row(problem, line.table, tape, std::vector<double>(objective.unknowns), check);
    }
}

std::optional<std::string> early_start_note(const Problem& problem) {
    constexpr double spans_of_a_long_wait = 3;
    const Simulation* simulation = problem.system().objective->simulation.get();
    if (simulation == nullptr || !problem.data()) return std::nullopt;
    double first = HUGE_VAL;
    double last = -HUGE_VAL;
    for (std::size_t table = 0; const DataTable& rows : problem.data()->tables) {
        const int time = simulation->tables[table++].time;
        if (time < 0 || rows.columns.empty()) continue;
        for (std::size_t row = 0; row < rows.columns[time].size(); ++row) {
            if (!(rows.columns[time][row] < kernel::steady_time)) continue;
            first = std::min(first, rows.columns[time][row]);
            last = std::max(last, rows.columns[time][row]);
        }
    }
    const System& model = simulation->model;
    if (!(last > first && first - model.start_time > spans_of_a_long_wait * (last - first)))
        return std::nullopt;
    return fmt::format(
        "the model starts at {0} = {1}, long before the first row. To start it there, write {2}({3}) for {4}",
        simulation->time_name, model.start_time, model.unknowns.front().name, first,
        initial_value_name(model, model.unknowns.front().name));
}

Problem with_tables(const Problem& problem, const DataFiles& files) {
    const Objective* objective = problem.system().objective.get();
    return objective == nullptr || objective->sources.empty() || problem.data()
               ? problem
               : with_arrays(problem, {}, files);
}

}  // namespace rootsweep
