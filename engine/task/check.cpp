#include "task/check.hpp"

#include "model/describe.hpp"
#include "model/objective.hpp"
#include "model/print.hpp"
#include "report/summary_json.hpp"

namespace rootsweep {
namespace {

Json range_json(const Range& range) {
    return Json::array({range.low.value, range.high.value});
}

Json coordinate_json(const Unknown& unknown) {
    return {{"name", part_name(unknown)}, {"range", range_json(unknown.range)},
            {"log", unknown.range.log},   {"periodic", unknown.declared_periodic},
            {"guess", unknown.guess},     {"declared", unknown.declared}};
}

class CheckReport : public Report {
public:
    using Report::Report;

    std::string text() const override { return describe(problem.system()); }

    void write_json(JsonWriter& json) const override {
        const System& system = problem.system();
        const double* value = problem.parameter_values().data();
        const auto parameter_json = [&value](const Parameter& parameter) {
            return Json{{"name", parameter.name},
                        {"value", *value++},
                        {"range", parameter.range ? range_json(*parameter.range) : Json()}};
        };
        Json equations = Json::array();
        for (const Equation& equation :
             (system.unfolded ? *system.unfolded : system).equations_as_written()) {
            if (equation.part != Part::imaginary) equations.push_back(equation.text);
        }
        if (const auto& boundary = system.boundary) {
            for (const auto* lines : {&boundary->rates, &boundary->conditions}) {
                for (const Equation& equation : *lines) equations.push_back(equation.text);
            }
        }
        if (system.objective) equations = system.objective->texts;
        json.members({{"unknowns", unknowns_json(system)},
                      {"coordinates", array_of(system.listed(), coordinate_json)},
                      {"parameters", array_of(system.parameters, parameter_json)},
                      {"equations", equations},
                      {"show", array_of(system.shown, &Shown::name)},
                      {"notes", system.notes}});
    }
};

}  // namespace

std::shared_ptr<Report> perform(const CheckRequest& /*request*/, const Task& task) {
    return std::make_shared<CheckReport>(task);
}

}  // namespace rootsweep
