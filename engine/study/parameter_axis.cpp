#include "study/parameter_axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "model/read.hpp"

namespace rootsweep {
namespace {

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t begin = 0; begin <= text.size();) {
        const std::size_t end = std::min(text.find(separator, begin), text.size());
        std::string_view part = text.substr(begin, end - begin);
        while (part.starts_with(' ')) part.remove_prefix(1);
        while (part.ends_with(' ')) part.remove_suffix(1);
        parts.push_back(part);
        begin = end + 1;
    }
    return parts;
}

/// The ends are read by the equation language, so they may be any constant expression.
Axis read_range(std::string_view name, std::string_view text, bool declared_log) {
    const std::vector<std::string_view> parts = split(text, ':');
    const bool asks_log = parts.size() == 3 && parts[2] == "log";
    if ((parts.size() != 2 && !asks_log) || text.find_first_of("\r\n#[]") != std::string_view::npos) {
        throw InputError(
            fmt::format("'{1}' is not a range. Write {0}=LOW:HIGH or {0}=LOW:HIGH:log", name, text));
    }
    try {
        const System holder = read_system(
            fmt::format("var x in [{}, {}]{}\nx = 1", parts[0], parts[1], asks_log ? " log" : ""));
        const Range& range = holder.unknowns.front().range;
        return {range.low.value, range.high.value, asks_log || (declared_log && range.low.value > 0)};
    } catch (const TextError& error) {
        throw InputError(fmt::format("bad range '{}' for {}: {}", text, name, error.diagnostic().message));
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
    const std::string_view name = split(text, '=').front();
    const int position = find_parameter(system, name);
    const std::optional<Range>& declared = system.parameters[position].range;
    if (mark != std::string_view::npos) {
        return {position, read_range(name, text.substr(mark + 1), declared && declared->log)};
    }
    if (!declared) {
        throw InputError(fmt::format(
            "the parameter '{0}' has no range. Write {0}=LOW:HIGH, or add 'in [LOW, HIGH]' to its line",
            name));
    }
    return {position, {declared->low.value, declared->high.value, declared->log}};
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
