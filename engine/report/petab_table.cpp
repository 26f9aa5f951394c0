#include "report/petab_table.hpp"

#include <algorithm>
#include <regex>

#include "base/errors.hpp"
#include "base/file.hpp"
#include "formats/numbers.hpp"
#include "formats/table_rows.hpp"
#include "language/import/import.hpp"
#include "language/import/petab_tables.hpp"
#include "report/view.hpp"

namespace rootsweep {
namespace {

/// The first columns, in the problem's own table too.
enum PetabColumn : std::size_t {
    parameter_id,
    scale,
    lower_bound,
    upper_bound,
    nominal_value,
    estimate,
    required_columns
};

/// With its titles. There are no other rows unless the text came from a PEtab problem.
TextRows own_parameters(const DataFiles& files) {
    TextRows rows{{"parameterId", "parameterScale", "lowerBound", "upperBound", "nominalValue", "estimate"}};
    const auto carried = files.carried.find(petab_parameters_name);
    if (carried == files.carried.end()) return rows;
    const std::string text = *carried->second + '\n';
    TableRows table;
    table.split(text, {}, '\t', SIZE_MAX);
    if (!table.rows.empty()) rows.clear();
    for (const TableRow& line : table.rows) {
        rows.emplace_back(line.cells.begin(), line.cells.end())
            .resize(std::max<std::size_t>(table.rows.front().cells.size(), required_columns));
    }
    return rows;
}

}  // namespace

void write_petab_parameters(const std::string& path, const Problem& problem, const Minimum& minimum,
                            const DataFiles& files) {
    const System& system = problem.system();
    const std::regex valid_id("[A-Za-z_][A-Za-z0-9_]*");
    TextRows rows = own_parameters(files);
    std::vector<std::string> missing;
    for (const std::vector<std::string>& row : std::span(rows).subspan(1)) {
        if (row[estimate] == "1") missing.push_back(row[parameter_id]);
    }
    const auto set = [&](const std::string& name, const Range* range, double value, bool is_estimated) {
        if (!std::regex_match(name, valid_id))
            throw InputError("'" + name +
                             "' is no id in PEtab, which takes only ASCII letters, digits and _");
        std::erase(missing, name);
        auto row = std::find_if(rows.begin() + 1, rows.end(),
                                [&](const auto& own) { return own[parameter_id] == name; });
        if (row == rows.end()) {
            row = rows.insert(row, {name, "lin", "-inf", "inf"});
            row->resize(rows.front().size());
        }
        std::vector<std::string>& cells = *row;
        cells[nominal_value] = exact_text(value);
        cells[estimate] = is_estimated ? "1" : "0";
        if (range == nullptr) return;
        // A prior on the scale of the parameter tells the two logarithms apart.
        if (range->log != cells[scale].starts_with("log") && (range->log || is_estimated))
            cells[scale] = range->log ? "log10" : "lin";
        cells[lower_bound] = exact_text(range->low.value);
        cells[upper_bound] = exact_text(range->high.value);
    };
    const std::vector<std::string> names = coordinate_names(system);
    for (std::size_t i = 0; i < minimum.x.size(); ++i) {
        const Unknown& unknown = system.unknowns[i];
        set(names[i], unknown.is_open ? nullptr : &unknown.range, minimum.x[i], true);
    }
    for (std::size_t k = 0; k < system.parameters.size(); ++k) {
        const Parameter& parameter = system.parameters[k];
        set(parameter.name, parameter.range ? &*parameter.range : nullptr, problem.parameter_values()[k],
            false);
    }
    if (!missing.empty())
        throw InputError("the PEtab problem estimates '" + missing.front() +
                         "', but the text has no such name");
    write_file(path, petab::table_text(rows));
}

}  // namespace rootsweep
