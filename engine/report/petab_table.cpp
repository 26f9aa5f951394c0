#include "report/petab_table.hpp"

#include <regex>

#include "base/errors.hpp"
#include "base/file.hpp"
#include "formats/numbers.hpp"
#include "formats/text_table.hpp"
#include "report/view.hpp"

namespace rootsweep {

void write_petab_parameters(const std::string& path, const Problem& problem, const Minimum& minimum) {
    const System& system = problem.system();
    const std::regex valid_id("[A-Za-z_][A-Za-z0-9_]*");
    TextRows rows{{"parameterId", "parameterScale", "lowerBound", "upperBound", "nominalValue", "estimate"}};
    const auto add = [&](const std::string& name, const Range* range, double value, bool is_estimated) {
        if (!std::regex_match(name, valid_id))
            throw InputError("'" + name +
                             "' is no id in PEtab, which takes only ASCII letters, digits and _");
        rows.push_back({name, range != nullptr && range->log ? "log10" : "lin",
                        range != nullptr ? exact_text(range->low.value) : "-inf",
                        range != nullptr ? exact_text(range->high.value) : "inf", exact_text(value),
                        is_estimated ? "1" : "0"});
    };
    const std::vector<std::string> names = coordinate_names(system);
    for (std::size_t i = 0; i < minimum.x.size(); ++i) {
        const Unknown& unknown = system.unknowns[i];
        add(names[i], unknown.is_open ? nullptr : &unknown.range, minimum.x[i], true);
    }
    for (std::size_t k = 0; k < system.parameters.size(); ++k) {
        const Parameter& parameter = system.parameters[k];
        add(parameter.name, parameter.range ? &*parameter.range : nullptr, problem.parameter_values()[k],
            false);
    }
    write_file(path, separated_table(rows, '\t'));
}

}  // namespace rootsweep
