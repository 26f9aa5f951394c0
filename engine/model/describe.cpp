#include "model/describe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "model/constants.hpp"
#include "model/objective.hpp"
#include "model/print.hpp"
#include "model/simulation.hpp"

namespace rootsweep {
namespace {

std::string range_text(const Range& range) {
    return fmt::format("[{}, {}]", print_number(range.low), print_number(range.high));
}

std::string unknown_text(const System& system, const Unknown& first, const Unknown* imaginary) {
    const int position = static_cast<int>(&first - system.unknowns.data());
    if (const Constant* constant = constant_of(system, position)) {
        const std::string rest =
            imaginary ? " + i*(" + print_expression(system, (constant + 1)->value) + ")" : "";
        return first.name + " = " + print_expression(system, constant->value) + rest + ", set by the text";
    }
    std::string text =
        first.name + (first.range_is_assumed ? ", any value" : " in " + range_text(first.range));
    if (imaginary) text += (first.range_is_assumed ? "" : " x " + range_text(imaginary->range)) + ", complex";
    if (first.is_species && first.range_is_assumed) text += " from 0 up";
    if (first.range.log) text += ", log";
    if (first.declared_periodic) text += ", periodic";
    if (first.guess) text += ", guess " + format_number(*first.guess);
    if (first.guess && imaginary) text += fmt::format("{:+}i", *imaginary->guess);
    return first.declared ? text : text + ", not declared";
}

std::string event_text(const System& system, const TimeEvent& event) {
    std::vector<std::string> changes;
    changes.reserve(event.assignments.size());
    for (const auto& [unknown, value] : event.assignments)
        changes.push_back(part_name(system.unknowns[unknown]) + " = " + print_expression(system, value));
    return fmt::format("when {}{}: {}", print_expression(system, event.condition), event_qualifiers(event),
                       fmt::join(changes, ", "));
}

/// The conditions and iterations of a large system would take long to print and longer to read.
std::vector<std::string> first_lines(std::size_t count, const auto& line) {
    constexpr std::size_t most = 32;
    std::vector<std::string> lines;
    for (std::size_t position = 0; position < std::min(count, most); ++position)
        lines.push_back(line(position));
    if (count > most) lines.push_back(fmt::format("and {} more", count - most));
    return lines;
}

}  // namespace

std::vector<std::string> model_texts(const System& system) {
    std::vector<std::string> texts;
    for (const Assigned& line : assignments_of(system))
        texts.push_back(line.left_side(system, part_name(system.unknowns[line.unknown])) +
                        shortened(print_expression(system, line.value), 200));
    for (const TimeEvent& event : system.events) texts.push_back(event_text(system, event));
    return texts;
}

std::vector<DescriptionSection> describe_sections(const System& system) {
    std::vector<std::string> unknowns;
    std::vector<std::string> parameters;
    std::vector<std::string> equations;
    std::vector<std::string> shown;
    const System& as_read = system.unfolded ? *system.unfolded : system;
    for (const Unknown& unknown : as_read.unknowns) {
        if (unknown.part != Part::imaginary)
            unknowns.push_back(
                unknown_text(as_read, unknown, unknown.part == Part::real ? &unknown + 1 : nullptr));
    }
    for (const Parameter& parameter : system.parameters) {
        parameters.push_back(parameter.name + " = " + print_number(parameter.value));
        if (const auto& time = system.time; time && &parameter == &system.parameters[time->parameter]) {
            parameters.back() =
                parameter.name + ", the time" +
                (system.start_time == 0 ? "" : ", from " + print_number({system.start_time})) +
                (time->end == no_node ? "" : ", up to " + print_expression(system, time->end)) +
                (time->period == no_node ? "" : ", with period " + print_expression(system, time->period));
        }
        if (parameter.range)
            parameters.back() +=
                " in " + range_text(*parameter.range) + (parameter.range->log ? ", log" : "");
    }
    for (const Equation& equation : as_read.equations_as_written()) {
        if (equation.part != Part::imaginary)
            equations.push_back(equation.text + (equation.part == Part::real ? " (complex)" : ""));
    }
    std::vector<std::string> at_places;
    if (const auto& boundary = system.boundary) {
        equations = {fmt::format("from {} to {}", print_expression(system, boundary->left),
                                 print_expression(system, boundary->right))};
        for (const auto& [lines, own] : {std::pair(&equations, &boundary->rates),
                                         {&at_places, &boundary->conditions},
                                         {&at_places, &boundary->restrictions}}) {
            for (const Equation& equation : *own) {
                if (equation.part != Part::imaginary) lines->push_back(equation.text);
            }
        }
    }
    std::vector<std::string> data;
    if (system.objective) {
        equations = system.objective->texts;
        for (const DataSource& source : system.objective->sources) {
            data.push_back(fmt::format("{}{}{}{}", fmt::join(source.names, ", "),
                                       !source.rows.empty()  ? ", in the text"
                                       : source.path.empty() ? ""
                                                             : " from " + source.path,
                                       source.by.empty() ? "" : ", one fit for each " + source.by,
                                       source.omitted.empty() ? "" : ", without " + source.omitted.text()));
        }
    }
    for (const Shown& quantity : system.shown) shown.push_back(quantity.name);
    if (system.is_large) {
        for (std::vector<std::string>* lines : {&unknowns, &parameters, &equations, &shown})
            *lines = first_lines(lines->size(), [lines](std::size_t position) { return (*lines)[position]; });
    }
    const auto condition = [&](std::size_t position) {
        return print_expression(system, system.conditions[position]);
    };
    std::vector<Assigned> assigned;
    std::vector<Assigned> initial;
    for (const Assigned& line : assignments_of(system))
        (line.opening.empty() ? initial : assigned).push_back(line);
    const auto lines_of = [&](const std::vector<Assigned>& lines) {
        return first_lines(lines.size(), [&](std::size_t position) {
            const Assigned& line = lines[position];
            return line.left_side(system, part_name(system.unknowns[line.unknown])) +
                   print_expression(system, line.value);
        });
    };
    const auto event = [&](std::size_t position) { return event_text(system, system.events[position]); };

    std::vector<DescriptionSection> sections{
        {"Unknowns", unknowns},
        {"Parameters", parameters},
        {"Data", data},
        {"Equations", equations},
        {"Initial values", lines_of(initial)},
        {"Events", first_lines(system.events.size(), event)},
        {"Conditions", system.boundary ? at_places : first_lines(system.conditions.size(), condition)},
        {"Shown", shown},
        {"Iteration", lines_of(assigned)},
        {"Notes", system.notes}};
    std::erase_if(sections, [](const DescriptionSection& section) { return section.lines.empty(); });
    return sections;
}

std::string summarize(const System& system) {
    const auto is_part = [](const auto& item) { return item.part != Part::whole; };
    const bool is_complex = std::any_of(system.unknowns.begin(), system.unknowns.end(), is_part) ||
                            std::any_of(system.equations.begin(), system.equations.end(), is_part);
    std::string text = counted(system.equations.size(), is_complex ? "real equation" : "equation") + " in " +
                       counted(system.unknowns.size(), is_complex ? "real unknown" : "unknown");
    if (system.objective) {
        constexpr std::string_view goals[] = {"a fit", "a formula to minimize", "a formula to maximize"};
        text = fmt::format("{} in {}", goals[static_cast<int>(system.objective->kind)],
                           counted(system.unknowns.size(), "unknown"));
        if (const auto& simulation = system.objective->simulation)
            text += ", of a model in time with " + counted(simulation->states(), "state");
    }
    if (const auto& boundary = system.boundary) {
        const std::size_t constants = system.unknowns.size() - boundary->rates.size();
        text = "a boundary-value problem in " + counted(boundary->rates.size(), "state") +
               (constants > 0 ? " and " + counted(constants, "unknown constant") : "");
    }
    if (const std::size_t count = system.parameters.size() - system.time.has_value(); count > 0)
        text += ", with " + counted(count, "parameter");
    return text;
}

std::string describe(const System& system) {
    std::string text = summarize(system) + "\n";
    for (const DescriptionSection& section : describe_sections(system)) {
        text += "\n" + section.title + "\n";
        for (const std::string& line : section.lines) text += "  " + line + "\n";
    }
    return text;
}

}  // namespace rootsweep
