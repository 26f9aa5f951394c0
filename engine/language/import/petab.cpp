#include "language/import/petab.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "kernel/simulation/schedule.hpp"
#include "language/import/petab_formulas.hpp"
#include "language/import/petab_tables.hpp"
#include "language/import/sbml_frame.hpp"

namespace rootsweep::petab {
namespace {

using namespace translation;
using sbml::Model;

bool is_number(const std::string& cell) {
    return !cell.empty() && cell.find_first_of("0123456789+-.") == 0;
}

std::string id_in(const Row& row, const std::string& title) {
    std::string id = row.required(title);
    if (with_names(id, [](const std::string&) { return "x"; }) != "x")
        refuse("{}: '{}' is not a valid id", row.place, shortened(id));
    return id;
}

/// One of the choices, of which the first is the usual.
std::string choice_in(const Row& row, const std::string& title,
                      const std::vector<std::string_view>& choices) {
    const std::string cell = row[title];
    if (!cell.empty() && std::ranges::count(choices, cell) == 0)
        refuse("{}: the {} is '{}', and not {}", row.place, title, shortened(cell), list_of_choices(choices));
    return cell.empty() ? std::string(choices.front()) : cell;
}

/// The measurements of one observable that name the same parameters. They make one `data` and one `fit` line.
struct Series {
    const Row* observable = nullptr;
    std::vector<const Row*> rows;
    /// What stands for each placeholder: an id, a number, or the name of a column.
    std::map<std::string, std::string> values;
    std::vector<std::pair<std::string, std::string>> columns;  ///< Each one's name and placeholder.
    std::string name;                                          ///< Of the measured column.
};

/// By placeholder.
std::map<std::string, std::string> overrides_in(const Row& measurement) {
    std::map<std::string, std::string> overrides;
    for (const std::string kind : {"observableParameter", "noiseParameter"}) {
        const std::string cell = measurement[kind + 's'];
        for (int number = 0;
             const std::string& value : cell.empty() ? std::vector<std::string>() : split_list(cell, ';')) {
            const Row one{measurement.place, {{kind, value}}};
            overrides[fmt::format("{}{}_{}", kind, ++number, measurement["observableId"])] =
                is_number(value) ? number_text(one.number(kind)).text : id_in(one, kind);
        }
    }
    return overrides;
}

class ProblemFrame final : public sbml::Frame {
public:
    explicit ProblemFrame(const Tables& tables) : tables_(tables) {}

    void adapt(Model& model) override {
        model_ = &model;
        for (const Row& parameter : tables_.parameters) {
            const std::string id = id_in(parameter, "parameterId");
            if (declared_.contains(id)) refuse("{}: '{}' is listed twice", parameter.place, id);
            if (model.getSpecies(id) != nullptr || model.getRule(id) != nullptr)
                refuse("{}: the model changes '{}', so it is no parameter to be given", parameter.place, id);
            const std::unique_ptr<LIBSBML_CPP_NAMESPACE::InitialAssignment> overruled(
                model.removeInitialAssignment(id));
            declare(id);
        }
        number_conditions();
        gather_series();
        for (const auto& [id, values] : settings_) apply_setting(id, values);
    }

    bool declares(const std::string& id) const override { return declared_.contains(id); }

    std::string statements(sbml::Symbols& symbols, sbml::MathWriter& math) override {
        symbols_ = &symbols;
        math_ = &math;
        std::string text = steady_start();
        for (const Series& series : series_) text += '\n' + lines_of(series);
        std::string priors;
        for (const Row& parameter : tables_.parameters) priors += prior_of(parameter);
        if (!priors.empty()) text += '\n' + comment_line("Priors, which are part of the value") + priors;
        if (!is_likelihood_)
            text += '\n' + keyword("loglik") + " 0  " +
                    comment_line("It makes the value the negative log-likelihood");
        return text;
    }

    std::string declarations(const std::string& rest, std::vector<std::string>& notes) override {
        const std::set<std::string> used = names_in_use(rest);
        std::string unknowns;
        std::string fixed;
        for (const Row& parameter : tables_.parameters) {
            const std::string name = symbols_->name_of(parameter["parameterId"]);
            if (is_estimated(parameter) && used.contains(name)) {
                unknowns += declaration(parameter, name, true);
                continue;
            }
            if (is_estimated(parameter))
                notes.push_back(fmt::format("no measurement depends on {}, so it is not estimated", name));
            fixed += declaration(parameter, name, false);
        }
        if (std::ranges::any_of(tables_.parameters,
                                [](const Row& row) { return !row["initializationPriorType"].empty(); }))
            notes.emplace_back("the initialization priors are not used: the starts cover the bounds");
        std::string text = '\n' + comment_line("Estimated parameters") + unknowns;
        if (!fixed.empty()) text += '\n' + comment_line("Fixed parameters") + fixed;
        if (!condition_.empty()) text += '\n';
        for (std::size_t at = 0; at < conditions_.size() && !condition_.empty(); ++at)
            text += comment_line(
                fmt::format("{} {} is {}", condition_, at + 1, (*conditions_[at])["conditionId"]));
        return text;
    }

private:
    static bool is_estimated(const Row& parameter) { return parameter.number("estimate") != 0; }

    /// The frame's own names are parameters to the model, so that its formulas can use them.
    std::string declare(const std::string& id) {
        if (!has_value(*model_, id)) {
            auto& parameter = *model_->createParameter();
            parameter.setId(id);
            parameter.setConstant(true);
        }
        if (auto* parameter = model_->getParameter(id)) parameter->setValue(0);
        return *declared_.insert(id).first;
    }

    std::string declare_column(std::string wanted) {
        while (!columns_.contains(wanted) &&
               (model_->getElementBySId(wanted) != nullptr || is_operator(wanted) || is_set(wanted)))
            wanted += '_';
        return *columns_.insert(declare(wanted)).first;
    }

    bool is_set(const std::string& id) const { return settings_.contains(id); }

    /// From 1, and 0 for none.
    int number_of(const Row& measurement, const std::string& title) {
        const std::string id = measurement[title];
        if (id.empty()) return 0;
        const auto has_id = [&](const Row& row) { return row["conditionId"] == id; };
        const auto condition = std::ranges::find_if(tables_.conditions, has_id);
        if (condition == tables_.conditions.end())
            refuse("{}: no table of conditions has '{}'", measurement.place, shortened(id));
        if (std::ranges::count(conditions_, &*condition) == 0) conditions_.push_back(&*condition);
        return static_cast<int>(std::ranges::find(conditions_, &*condition) - conditions_.begin()) + 1;
    }

    void number_conditions() {
        if (tables_.measurements.empty()) refuse("the problem has no measurement");
        for (const Row& measurement : tables_.measurements) {
            measurement.required("simulationConditionId");
            number_of(measurement, "simulationConditionId");
            (number_of(measurement, "preequilibrationConditionId") > 0 ? has_steady_starts_
                                                                       : has_plain_starts_) = true;
        }
        for (std::size_t at = 0; at < conditions_.size(); ++at) {
            const Row& condition = *conditions_[at];
            for (const auto& [id, cell] : condition.cells) {
                if (id == "conditionId" || id == "conditionName") continue;
                if (declared_.contains(id))
                    refuse("'{}' is set both by a condition and by the table of parameters", id);
                id_in({condition.place, {{"title", id}}}, "title");
                settings_[id][static_cast<int>(at) + 1] =
                    is_number(cell) ? number_text(condition.number(id)).text : id_in(condition, id);
            }
        }
        if (conditions_.size() > 1) condition_ = declare_column("condition");
        if (has_steady_starts_ && (has_plain_starts_ || !condition_.empty()))
            before_ = declare_column("before");
    }

    /// By the condition, with `otherwise` for those that leave it alone.
    std::unique_ptr<sbml::Math> choice_of(const std::map<int, std::string>& values,
                                          std::unique_ptr<sbml::Math> otherwise) const {
        const auto parse = [&](const std::string& text) {
            return parse_formula(text, *model_, "the table of conditions");
        };
        // The last condition needs no test, and nor does one that agrees with it.
        const std::string last = values.size() == conditions_.size() ? values.rbegin()->second : "";
        if (!last.empty()) otherwise = parse(last);
        auto choice = std::make_unique<sbml::Math>(sbml::MathType::AST_FUNCTION_PIECEWISE);
        for (const auto& [number, value] : values) {
            if (value == last) continue;
            choice->addChild(parse(value).release());
            choice->addChild(parse(fmt::format("{} == {}", condition_, number)).release());
        }
        if (choice->getNumChildren() == 0) return otherwise;
        if (!otherwise) refuse("a condition leaves out a value that the model does not give either");
        choice->addChild(otherwise.release());
        return choice;
    }

    /// Null if the model gives none.
    std::unique_ptr<sbml::Math> own_value(const std::string& id) const {
        if (const auto* assignment = model_->getInitialAssignment(id);
            assignment != nullptr && assignment->isSetMath())
            return std::unique_ptr<sbml::Math>(assignment->getMath()->deepCopy());
        double value = NAN;
        std::string conversion;
        if (const auto* parameter = model_->getParameter(id); parameter != nullptr && parameter->isSetValue())
            value = parameter->getValue();
        if (const auto* compartment = model_->getCompartment(id)) value = compartment->getSize();
        if (const auto* species = model_->getSpecies(id)) {
            const bool is_amount = species->isSetInitialAmount();
            value = is_amount ? species->getInitialAmount() : species->getInitialConcentration();
            if (is_amount != species->getHasOnlySubstanceUnits())
                conversion = (is_amount ? '/' : '*') + species->getCompartment();
        }
        return std::isfinite(value) ? parse_formula(number_text(value).text + conversion, *model_, id)
                                    : nullptr;
    }

    void apply_setting(const std::string& id, const std::map<int, std::string>& values) {
        if (model_->getAssignmentRule(id) != nullptr)
            refuse("a condition sets '{}', which a rule of the model gives", id);
        if (!has_value(*model_, id)) declared_.erase(declare(id));
        const std::unique_ptr<sbml::Math> choice = choice_of(values, own_value(id));
        auto* assignment = model_->getInitialAssignment(id);
        if (assignment == nullptr) assignment = model_->createInitialAssignment();
        assignment->setSymbol(id);
        assignment->setMath(choice.get());
    }

    void gather_series() {
        std::map<std::vector<std::string>, std::size_t> positions;
        for (const Row& measurement : tables_.measurements) {
            std::vector<std::string> key{measurement.required("observableId")};
            for (const auto& [placeholder, value] : overrides_in(measurement))
                key.push_back(is_number(value) ? placeholder : fmt::format("{}={}", placeholder, value));
            const auto [position, is_new] = positions.try_emplace(key, series_.size());
            if (is_new) series_.push_back({.values = overrides_in(measurement)});
            series_[position->second].rows.push_back(&measurement);
        }
        for (Series& series : series_) {
            const std::string id = id_in(*series.rows.front(), "observableId");
            const auto observable = std::ranges::find(tables_.observables, id,
                                                      [](const Row& row) { return row["observableId"]; });
            if (observable == tables_.observables.end())
                refuse("{}: no table of observables has '{}'", series.rows.front()->place, id);
            series.observable = &*observable;
            series.name = id;
            for (int count = 2; has_value(*model_, series.name); ++count)
                series.name = fmt::format("{}_{}", id, count);
            series.name = declare_column(series.name);
            for (auto& [placeholder, value] : series.values) {
                const auto differs = [&, key = placeholder](const Row* row) {
                    return overrides_in(*row).at(key) != series.values.at(key);
                };
                if (std::ranges::none_of(series.rows, differs)) continue;
                value = declare_column(placeholder.substr(0, placeholder.find('_')));
                series.columns.emplace_back(value, placeholder);
            }
        }
    }

    std::string keyword(std::string word) const {
        return unhidden(std::move(word),
                        [this](const std::string& name) { return symbols_->is_taken(name); });
    }

    Text written(const std::string& formula, const std::string& place) const {
        const std::unique_ptr<sbml::Math> math = parse_formula(formula, *model_, place);
        try {
            return math_->write(math.get());
        } catch (const InputError& error) {
            refuse("{}: {}", place, error.what());
        }
    }

    /// After the steady state, a condition sets anew the states that it gives a value.
    std::string steady_start() const {
        if (!has_steady_starts_) return "";
        if (model_->getNumEvents() > 0) refuse("pre-equilibration of a model with events is not supported");
        std::string text = '\n' + comment_line("Pre-equilibration") + keyword("start") + " from steady state";
        if (has_plain_starts_) text += fmt::format(" if {} > 0", before_);
        // A stimulus that a condition switches on has long been on by then.
        text += fmt::format(" with {} = {}", math_->time().text, kernel::steady_time);
        if (!condition_.empty())
            text +=
                fmt::format(fmt::runtime(has_plain_starts_ ? ", {0} = ({1} > 0 ? {1} : {0})" : ", {0} = {1}"),
                            condition_, before_);
        std::vector<std::string> changes;
        for (const auto& [id, values] : settings_) {
            const sbml::Symbol& symbol = symbols_->find(id);
            if (symbol.role != sbml::Symbol::Role::state) continue;
            Text value = math_->write(choice_of(values, parse_formula(id, *model_, id)).get());
            if (!symbol.amount_name.empty()) value = value * math_->value_of(*symbol.compartment);
            changes.push_back(symbol.state_name() + " = " + value.within(Text::Binding::sum));
        }
        if (!changes.empty())
            text +=
                fmt::format("\n{} {} = 0: {}", keyword("when"), math_->time().text, fmt::join(changes, ", "));
        return text + '\n';
    }

    std::string data_line(const Series& series, bool is_logarithmic) {
        std::vector<std::string> names{condition_, before_, math_->time().text, series.name};
        std::erase(names, "");
        for (const auto& [name, placeholder] : series.columns) names.push_back(name);
        std::vector<std::string> rows;
        for (const Row* row : series.rows) {
            std::vector<std::string> cells;
            if (!condition_.empty())
                cells.push_back(std::to_string(number_of(*row, "simulationConditionId")));
            if (!before_.empty())
                cells.push_back(std::to_string(number_of(*row, "preequilibrationConditionId")));
            const double time = std::min(row->number("time"), kernel::steady_time);
            const double measured = row->number("measurement");
            if (time < 0 || !std::isfinite(measured) || (is_logarithmic && measured <= 0))
                refuse(
                    "{}: a time cannot be negative, nor a measurement infinite, nor one on a log scale 0 or "
                    "less",
                    row->place);
            cells.insert(cells.end(), {number_text(time).text, number_text(measured).text});
            for (const auto& [name, placeholder] : series.columns)
                cells.push_back(overrides_in(*row).at(placeholder));
            rows.push_back(fmt::format("    [{}]", fmt::join(cells, ", ")));
        }
        return fmt::format("{} {} from [\n{}]\n", keyword("data"), fmt::join(names, ", "),
                           fmt::join(rows, ",\n"));
    }

    /// `measured` and `model` are on the scale of the noise.
    std::string likelihood(const std::string& measured, const std::string& model, const std::string& noise,
                           bool is_laplace, const std::string& place) {
        is_likelihood_ = is_likelihood_ || is_laplace;
        if (is_laplace)
            return keyword("loglik") + ' ' +
                   written(fmt::format("-(abs({0} - ({1}))/({2}) + ln(2*({2})))", measured, model, noise),
                           place)
                       .text +
                   '\n';
        return fmt::format("{} {} = {} sigma {}\n", keyword("fit"), written(measured, place).text,
                           written(model, place).within(Text::Binding::sum),
                           written(noise, place).within(Text::Binding::product));
    }

    /// The density of a value is that of its logarithm, times the slope of that.
    std::string jacobian_line(const std::string& name, const std::string& scale, const std::string& place) {
        is_likelihood_ = true;
        return keyword("loglik") + ' ' +
               written(fmt::format("-ln({}{})", name, scale == "log10" ? "*ln(10)" : ""), place).text + '\n';
    }

    std::string lines_of(const Series& series) {
        const Row& observable = *series.observable;
        std::string model;
        const auto filled = [&](const std::string& title) {
            return with_names(observable.required(title), [&](const std::string& name) {
                if (series.values.contains(name)) return '(' + series.values.at(name) + ')';
                if (name.starts_with("observableParameter") || name.starts_with("noiseParameter"))
                    refuse("{} gives no value for {}", series.rows.front()->place, shortened(name));
                return name == observable["observableId"] && !model.empty() ? '(' + model + ')' : name;
            });
        };
        model = filled("observableFormula");
        const std::string noise = filled("noiseFormula");
        for (const Row& parameter : tables_.parameters)
            is_likelihood_ = is_likelihood_ || (is_estimated(parameter) &&
                                                names_in_use(noise).contains(parameter["parameterId"]));
        const std::string scale = choice_in(observable, "observableTransformation", {"lin", "log", "log10"});
        const bool is_laplace =
            choice_in(observable, "noiseDistribution", {"normal", "laplace"}) == "laplace";
        const auto scaled = [&](const std::string& value) {
            return scale == "lin" ? value : fmt::format("{}({})", scale == "log" ? "ln" : scale, value);
        };
        std::string text = data_line(series, scale != "lin");
        text += likelihood(scaled(series.name), scaled(model), noise, is_laplace, observable.place);
        return scale == "lin" ? text : text + jacobian_line(series.name, scale, observable.place);
    }

    std::string prior_of(const Row& parameter) {
        const std::string kind =
            choice_in(parameter, "objectivePriorType",
                      {"parameterScaleUniform", "uniform", "normal", "laplace", "logNormal", "logLaplace",
                       "parameterScaleNormal", "parameterScaleLaplace"});
        if (!is_estimated(parameter) || parameter["objectivePriorType"].empty()) return "";
        const std::string id = parameter["parameterId"];
        std::string scale = kind.starts_with("parameterScale") ? parameter["parameterScale"]
                            : kind.starts_with("log")          ? "log"
                                                               : "lin";
        const bool is_uniform = kind.ends_with("niform");
        if (is_uniform && parameter["objectivePriorParameters"].empty()) return "";
        const std::vector<std::string> cells =
            split_list(parameter.required("objectivePriorParameters"), ';');
        if (cells.size() != 2)
            refuse("{}: a prior needs two parameters, with ';' between them", parameter.place);
        const auto number = [&](std::size_t at) {
            return number_text(Row{parameter.place, {{"prior", cells[at]}}}.number("prior")).text;
        };
        const std::string value = scale == "log"     ? "ln(" + id + ")"
                                  : scale == "log10" ? "log10(" + id + ")"
                                                     : id;
        if (is_uniform) {
            is_likelihood_ = true;
            return fmt::format(
                "{} <= {} <= {}\n{} {}\n", number(0), written(value, parameter.place).text, number(1),
                keyword("loglik"),
                written(fmt::format("-ln({} - ({}))", number(1), number(0)), parameter.place).text);
        }
        const std::string line =
            likelihood(number(0), value, number(1), kind.ends_with("aplace"), parameter.place);
        return kind.starts_with("log") ? line + jacobian_line(id, "log", parameter.place) : line;
    }

    std::string declaration(const Row& parameter, const std::string& name, bool is_unknown) const {
        const bool is_log = choice_in(parameter, "parameterScale", {"lin", "log", "log10"}) != "lin";
        const auto bound = [&](const char* title, double none) {
            return !is_unknown && parameter[title].empty() ? none : parameter.number(title);
        };
        const double low = bound("lowerBound", -HUGE_VAL);
        const double high = bound("upperBound", HUGE_VAL);
        if (is_unknown && (!(low < high) || (is_log && !(low > 0))))
            refuse("{}: the lower bound must be below the upper, and on a log scale above 0",
                   parameter.place);
        std::string text = keyword(is_unknown ? "var" : "param") + ' ' + name;
        if (!parameter["nominalValue"].empty() || !is_estimated(parameter)) {
            text += " = " + number_text(parameter.number("nominalValue")).text;
        } else if (!is_unknown) {
            text += " = " + number_text(std::clamp(1.0, low, std::max(low, high))).text;
        }
        if (std::isfinite(high - low) && low < high)
            return text + fmt::format(" in [{}, {}]{}\n", low, high, is_log && low > 0 ? " log" : "");
        if (is_unknown && std::isfinite(low)) text += fmt::format("\n{} <= {}", low, name);
        if (is_unknown && std::isfinite(high)) text += fmt::format("\n{} >= {}", high, name);
        return text + '\n';
    }

    const Tables& tables_;
    Model* model_ = nullptr;
    sbml::Symbols* symbols_ = nullptr;
    sbml::MathWriter* math_ = nullptr;
    std::set<std::string> declared_;
    std::set<std::string> columns_;
    std::vector<const Row*> conditions_;                          // Those that are used.
    std::map<std::string, std::map<int, std::string>> settings_;  // By id, and by the condition's number.
    std::vector<Series> series_;
    std::string condition_;  // These two columns have no name if they are not needed.
    std::string before_;
    bool has_steady_starts_ = false;
    bool has_plain_starts_ = false;
    bool is_likelihood_ = false;  // The lines so far make the fit one.
};

/// With the required columns first.
TextRows rows_of(const std::vector<Row>& parameters) {
    std::vector<std::string> titles{"parameterId", "parameterScale", "lowerBound",
                                    "upperBound",  "nominalValue",   "estimate"};
    for (const Row& parameter : parameters) {
        for (const auto& [title, cell] : parameter.cells) {
            if (std::ranges::count(titles, title) == 0) titles.push_back(title);
        }
    }
    TextRows rows{titles};
    for (const Row& parameter : parameters) {
        std::vector<std::string>& row = rows.emplace_back();
        for (const std::string& title : titles) row.push_back(parameter[title]);
    }
    return rows;
}

}  // namespace

Translation translate(std::string_view yaml, const std::string& path) {
    const Tables tables = read_tables(yaml, path);
    ProblemFrame frame(tables);
    Translation translation = sbml::translate_in(tables.sbml, &frame);
    translation.petab_parameters = table_text(rows_of(tables.parameters));
    return translation;
}

}  // namespace rootsweep::petab
