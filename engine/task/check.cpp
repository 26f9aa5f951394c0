#include "task/check.hpp"

#include "minima/sums.hpp"
#include "model/describe.hpp"
#include "model/objective.hpp"
#include "model/print.hpp"
#include "report/summary_json.hpp"
#include "task/fits.hpp"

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

/// Nothing unless every unknown has a guess, and a fit is a single one with its data.
std::optional<double> value_at_guess(const Problem& problem) {
    const System& system = problem.system();
    const auto has_guess = [](const Unknown& unknown) { return unknown.guess.has_value(); };
    if (!system.objective || !std::ranges::all_of(system.unknowns, has_guess) || has_many_fits(problem) ||
        (!system.objective->sources.empty() && !problem.data()))
        return std::nullopt;
    return system.objective->value_factor * Summation(problem, 0).value(starting_guess(problem));
}

class CheckReport : public Report {
public:
    using Report::Report;

    std::string text() const override { return describe(problem.system()); }

    void write_json(JsonWriter& json) const override {
        const System& system = problem.system();
        const double* next = problem.parameter_values().data();
        const auto parameter_json = [&next](const Parameter& parameter) {
            return Json{{"name", parameter.name},
                        {"value", *next++},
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
        if (const std::optional<double> value = value_at_guess(problem)) json.members({{"value", *value}});
    }
};

}  // namespace

std::shared_ptr<Report> perform(const CheckRequest& /*request*/, const Task& task) {
    return std::make_shared<CheckReport>(task);
}

}  // namespace rootsweep
