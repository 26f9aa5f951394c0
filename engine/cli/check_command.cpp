#include "cli/command.hpp"
#include "cli/invocation.hpp"
#include "io/summary_json.hpp"
#include "model/describe.hpp"

namespace rootsweep::cli {
namespace {

Json range_json(const Range& range) {
    return Json::Array{range.low.value, range.high.value};
}

Json coordinates_json(const System& system) {
    const std::vector<std::string> names = coordinate_names(system);
    Json::Array coordinates;
    for (const Unknown& unknown : system.unknowns) {
        coordinates.emplace_back(Json::Object{{"name", names[coordinates.size()]},
                                              {"range", range_json(unknown.range)},
                                              {"log", unknown.range.log},
                                              {"periodic", unknown.declared_periodic},
                                              {"guess", unknown.guess},
                                              {"declared", unknown.declared}});
    }
    return coordinates;
}

Json parameter_json(const Parameter& parameter) {
    return Json::Object{{"name", parameter.name},
                        {"value", parameter.value.value},
                        {"range", parameter.range ? range_json(*parameter.range) : Json()}};
}

Json system_json(const System& system) {
    Json::Array equations;
    for (const Equation& equation : system.equations) {
        if (equation.part != Part::imaginary) equations.emplace_back(equation.text);
    }
    Json json;
    json.set("unknowns", unknowns_json(system)).set("coordinates", coordinates_json(system));
    json.set("parameters", Json::array_of(system.parameters, parameter_json));
    json.set("equations", std::move(equations));
    json.set("show", Json::array_of(system.shown, [](const Shown& shown) { return shown.name; }));
    json.set("notes", Json::array_of(system.notes));
    return json;
}

void run_check(Invocation& invocation) {
    const System system = invocation.read_system();
    if (invocation.wants_json()) {
        invocation.console().print_json(system_json(system));
    } else {
        invocation.console().print(describe(system));
    }
}

}  // namespace

Command check_command() {
    return {.name = "check",
            .summary = "Validate the text, and say how it was read",
            .run = run_check,
            .ignores = {"--csv"}};
}

}  // namespace rootsweep::cli
