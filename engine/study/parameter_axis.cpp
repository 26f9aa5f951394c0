#include "study/parameter_axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "language/read.hpp"
#include "model/conservation.hpp"
#include "model/constants.hpp"
#include "model/periods.hpp"

namespace rootsweep {
namespace {

/// Hands `declaration`, which holds the user's constants, to the equation language.
Unknown declared(const std::string& declaration) {
    try {
        if (declaration.find_first_of("\r\n#;") != std::string::npos) throw InputError("it is no constant");
        return read_system("var x " + declaration + "\nx = 1").unknowns.front();
    } catch (const TextError& error) {
        throw InputError(error.diagnostic().message);
    }
}

/// Drops the digits that are rounding noise beside `scale`, so that 0.30000000000000004 is 0.3.
double tidied(double value, double scale) {
    constexpr int sure_digits = 14;
    if (value == 0) return 0;
    const auto decade = [](double number) {
        return static_cast<int>(std::floor(std::log10(std::abs(number))));
    };
    const int decimals = sure_digits - (decade(scale) - decade(value));
    if (decimals < 0) return 0;
    const std::string text = fmt::format("{:.{}e}", value, decimals);
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
}

}  // namespace

double read_constant(std::string_view text) {
    try {
        if (split_list(text).size() > 1) throw InputError("write it with a decimal point");
        return declared(fmt::format("= ({})", text)).guess.value_or(0);
    } catch (const InputError& error) {
        throw InputError(fmt::format("bad value '{}': {}", text, error.what()));
    }
}

Axis read_range(std::string_view name, std::string_view text, bool declared_log) {
    const std::vector<std::string> parts = split_list(text, ':');
    const bool asks_log = parts.size() == 3 && parts[2] == "log";
    if ((parts.size() != 2 && !asks_log) || text.find_first_of("[]") != std::string_view::npos)
        throw InputError(
            fmt::format("'{1}' is not a range. Write {0}=LOW:HIGH or {0}=LOW:HIGH:log", name, text));
    try {
        const Range range =
            declared(fmt::format("in [{}, {}]{}", parts[0], parts[1], asks_log ? " log" : "")).range;
        return {range.low.value, range.high.value, asks_log || (declared_log && range.low.value > 0)};
    } catch (const InputError& error) {
        throw InputError(fmt::format("bad range '{}' for {}: {}", text, name, error.what()));
    }
}

bool names_parameter(const System& system, std::string_view setting) {
    return std::ranges::count(system.parameters, name_in(setting), &Parameter::name) > 0;
}

std::string usable_axis(const System& system, const std::string& setting, const std::string& taken) {
    const Parameter* best = nullptr;
    for (const Parameter& parameter : system.parameters) {
        if (parameter.name == name_in(taken)) continue;
        if (parameter.name == name_in(setting)) return setting;
        if (system.time && &parameter == &system.parameters[system.time->parameter]) continue;
        if (best == nullptr || (parameter.range && !best->range)) best = &parameter;
    }
    return best == nullptr ? "" : best->name;
}

int find_parameter(const System& system, std::string_view name) {
    std::string names;
    for (int position = 0; position < std::ssize(system.parameters); ++position) {
        if (system.parameters[position].name == name) return position;
        names += (position == 0 ? "" : ", ") + system.parameters[position].name;
    }
    throw InputError(fmt::format("'{}' is not a parameter. {}", name,
                                 names.empty() ? fmt::format("Declare it: param {} = 1 in [0, 2]", name)
                                               : "The parameters are " + names));
}

ParameterAxis ParameterAxis::read(const System& system, std::string_view text) {
    const std::size_t mark = text.find('=');
    const std::string name = name_in(text);
    const int position = find_parameter(system, name);
    const std::optional<Range>& declared = system.parameters[position].range;
    if (mark != std::string_view::npos) {
        return {position, read_range(name, text.substr(mark + 1), declared && declared->log)};
    }
    if (!declared && std::ranges::count(system.listed(), name, &Unknown::name) > 0)
        throw InputError(fmt::format("the constant '{0}' has no range. Write {0}=LOW:HIGH", name));
    if (!declared) {
        throw InputError(fmt::format(
            "the parameter '{0}' has no range. Write {0}=LOW:HIGH, or add 'in [LOW, HIGH]' to its line",
            name));
    }
    return {position, {declared->low.value, declared->high.value, declared->log}};
}

Problem with_axes(const Problem& problem, const std::vector<std::string>& axes) {
    if (!problem.system().unfolded) return problem;
    System system = *problem.system().unfolded;
    for (std::size_t at = 0; at < system.parameters.size(); ++at)
        system.parameters[at].value = problem.parameters()[at];
    for (const std::string& text : axes) vary_constant(system, name_in(text));
    std::vector<double> lows;
    for (const Parameter& parameter : system.parameters) lows.push_back(parameter.value.value);
    std::vector<double> highs = lows;
    for (const std::string& text : axes) {
        if (!names_parameter(system, text)) continue;
        const auto [parameter, range] = ParameterAxis::read(system, text);
        lows[parameter] = range.low;
        highs[parameter] = range.high;
    }
    fold_constants(system, {}, {lows, highs});
    check_periods(system);
    apply_conservation_laws(system);
    return Problem(std::move(system));
}

std::vector<double> ParameterAxis::values(int steps, int most) const {
    if (steps < 2 || steps > most) {
        throw InputError(fmt::format("the number of steps must be from 2 to {}, not {}", most, steps));
    }
    const double scale = std::max(std::abs(range.low), std::abs(range.high));
    const bool is_wide = range.high - range.low > 1e-10 * scale * steps;
    std::vector<double> values{range.low};
    for (int step = 1; step + 1 < steps; ++step) {
        const double value = range.at(static_cast<double>(step) / (steps - 1));
        values.push_back(is_wide ? tidied(value, range.log ? value : scale) : value);
    }
    values.push_back(range.high);
    if (std::ranges::adjacent_find(values, std::greater_equal{}) != values.end()) {
        throw InputError(
            fmt::format("the range from {} to {} is too narrow for {} steps", range.low, range.high, steps));
    }
    return values;
}

}  // namespace rootsweep
