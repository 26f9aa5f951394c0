#include "model/assumed_ranges.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/print.hpp"

namespace rootsweep {
namespace {

/// Keeps a range's width finite.
constexpr double farthest = 8e307;

bool is_well_inside(double value, const Range& range) {
    return value > range.low.value && value < range.high.value;
}

/// The next of 1, 2, 5, 10, 20 and so on beyond `value`, with its sign.
double round_beyond(double value) {
    const int exponent = static_cast<int>(std::floor(std::log10(std::abs(value))));
    const double digits = 1.01 * std::abs(value) / std::pow(10.0, exponent);
    const int next = digits < 2 ? 2 : digits < 5 ? 5 : digits < 10 ? 10 : 20;
    return std::copysign(std::min(farthest, Literal::parse(fmt::format("{}e{}", next, exponent)).value),
                         value);
}

std::string range_text(const Range& range) {
    return fmt::format("[{}, {}]", format_number(range.low.value), format_number(range.high.value));
}

}  // namespace

void widen(Range& range, double value, double room) {
    if (is_well_inside(value, range) || !std::isfinite(value) || value == 0) return;
    Number& end = value > 0 ? range.high : range.low;
    end = Number{round_beyond(std::clamp(room * value, -farthest, farthest))};
}

std::string assumed_ranges(const Problem& problem) {
    constexpr int most_named = 8;
    std::vector<std::pair<std::string, std::vector<std::string>>> names_by_range;
    for (int position = 0; position < problem.unknown_count(); ++position) {
        const Unknown& unknown = problem.system().unknowns[position];
        if (!unknown.range_is_assumed) continue;
        const std::string range = range_text(unknown.range);
        auto group = std::ranges::find(names_by_range, range, [](const auto& pair) { return pair.first; });
        if (group == names_by_range.end()) group = names_by_range.insert(group, {range, {}});
        group->second.push_back(part_name(unknown));
    }
    std::string text;
    for (const auto& [range, names] : names_by_range) {
        if (!text.empty()) text += " and ";
        for (int at = 0; at < most_named && at < std::ssize(names); ++at)
            text += (at == 0 ? "" : ", ") + names[at];
        if (std::ssize(names) > most_named) text += fmt::format(" and {} more", names.size() - most_named);
        text += " in " + range;
    }
    return text;
}

std::string declarations_to_include(const System& system, std::span<const std::vector<double>> points) {
    std::vector<Range> ranges;
    for (const Unknown& unknown : system.unknowns) {
        Range range = unknown.range;
        for (const std::vector<double>& point : points) {
            if (unknown.range_is_assumed) widen(range, point[ranges.size()]);
        }
        ranges.push_back(range);
    }
    const auto is_widened = [&](std::size_t at) {
        return ranges[at].width() > system.unknowns[at].range.width();
    };
    const auto family_of = [&](std::size_t at) {
        return system.unknowns[at].name.substr(0, system.unknowns[at].name.find('['));
    };
    std::string lines;
    for (std::size_t at = 0; at < ranges.size(); ++at) {
        const Unknown& unknown = system.unknowns[at];
        // x[1] cannot be declared without x[2].
        bool is_needed = false;
        for (std::size_t other = 0; other < ranges.size(); ++other)
            is_needed = is_needed || (is_widened(other) && family_of(other) == family_of(at));
        if (!is_needed || unknown.part == Part::imaginary) continue;
        lines +=
            fmt::format("{}{} {} in {}", lines.empty() ? "" : "; ",
                        unknown.part == Part::real ? "complex" : "var", unknown.name, range_text(ranges[at]));
        if (unknown.part == Part::real) lines += " x " + range_text(ranges[at + 1]);
    }
    return lines;
}

}  // namespace rootsweep
