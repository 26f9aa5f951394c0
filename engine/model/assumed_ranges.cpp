#include "model/assumed_ranges.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/constants.hpp"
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

bool rests_on_assumed_range(const Problem& problem, int unknown) {
    const System& system = problem.system();
    const Constant* constant = constant_of(system, unknown);
    if (!constant) return system.unknowns[unknown].range_is_assumed;
    const Tape tape = make_tape(system.graph, {&constant->value, 1});
    return !is_well_inside(Evaluator(tape)({}, problem.parameter_values()).front(),
                           system.unknowns[unknown].range);
}

std::string assumed_ranges(const Problem& problem) {
    constexpr int most_named = 8;
    std::vector<std::pair<std::string, std::vector<std::string>>> names_by_range;
    for (int position = 0; position < problem.unknown_count(); ++position) {
        if (!rests_on_assumed_range(problem, position)) continue;
        const Unknown& unknown = problem.system().unknowns[position];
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

bool has_assumed_range(const System& system) {
    return std::ranges::any_of(system.unknowns, &Unknown::range_is_assumed);
}

Problem near_zero(const Problem& problem) {
    std::vector<Range> ranges;
    for (const Unknown& unknown : problem.system().unknowns)
        ranges.push_back(unknown.range_is_assumed ? Range() : unknown.range);
    return problem.with_ranges(ranges);
}

bool is_allowed(const Problem& problem, std::span<const double> x) {
    const auto admits = [](const Unknown& unknown, double value) {
        return unknown.range_is_assumed || unknown.periodic ||
               (value >= unknown.range.low.value && value <= unknown.range.high.value);
    };
    Evaluator conditions(problem.conditions());
    return std::ranges::equal(problem.system().unknowns, x, admits) &&
           std::ranges::all_of(conditions(x, problem.parameter_values()),
                               [](double truth) { return truth == 1; });
}

bool is_wanted_beyond(const Problem& problem, std::span<const double> x) {
    const auto holds = [](const Unknown& unknown, double value) {
        return !unknown.range_is_assumed || is_well_inside(value, unknown.range);
    };
    return !std::ranges::equal(problem.system().unknowns, x, holds) && is_allowed(problem, x);
}

bool may_repeat(const Tape& tape) {
    std::vector<bool> varies;
    for (const Node& step : tape.steps) {
        const auto is_varying = [&](NodeId argument) { return argument != no_node && varies[argument]; };
        varies.push_back(step.op == Op::unknown || std::ranges::any_of(step.args, is_varying));
        constexpr Op repeating[] = {Op::sin, Op::cos, Op::tan, Op::floor, Op::special};
        if (varies.back() && std::ranges::count(repeating, step.op) > 0) return true;
    }
    return false;
}

}  // namespace rootsweep
