#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "model/system.hpp"

namespace rootsweep::testing {

/// A hash of each output's structure, whatever the order of the nodes and of commuting arguments.
inline std::string fingerprint(const Tape& tape) {
    std::vector<std::size_t> hashes;
    for (const Node& step : tape.steps) {
        std::array<std::size_t, 3> arguments{};
        for (int at = 0; at < 3; ++at) arguments[at] = step.args[at] == no_node ? 0 : hashes[step.args[at]];
        if (step.op == Op::add || step.op == Op::multiply)
            std::sort(arguments.begin(), arguments.begin() + 2);
        // `seamless_select` is a hint to intervals. It changes no value, and a text cannot claim it.
        const int immediate = step.op == Op::select ? 0 : step.immediate;
        const std::string own = step.op == Op::literal
                                    ? fmt::format("{}/{}", tape.literals[step.immediate].value,
                                                  tape.literals[step.immediate].decimal)
                                    : std::to_string(immediate);
        hashes.push_back(std::hash<std::string>()(fmt::format(
            "{} {} {} {} {}", static_cast<int>(step.op), own, arguments[0], arguments[1], arguments[2])));
    }
    std::string text;
    for (const NodeId output : tape.outputs) text += fmt::format(" {:x}", hashes[output]);
    return text;
}

/// Equal for systems that mean the same, down to each operation and each exact decimal.
inline std::string fingerprint(const System& system) {
    const auto number = [](const Number& value) {
        return fmt::format(" {}{}", value.value, value.exact ? fingerprint(*value.exact) : "");
    };
    const auto range = [&](const Range& ends) {
        return number(ends.low) + number(ends.high) + (ends.log ? " log" : "");
    };
    std::string text;
    for (const Unknown& unknown : system.unknowns) {
        text +=
            fmt::format("{} {}{} {} {}\n", unknown.name, static_cast<int>(unknown.part), range(unknown.range),
                        unknown.declared_periodic, unknown.guess ? fmt::format("{}", *unknown.guess) : "-");
    }
    for (const Parameter& parameter : system.parameters) {
        text += parameter.name + number(parameter.value) + (parameter.range ? range(*parameter.range) : "") +
                "\n";
    }
    std::vector<NodeId> nodes = system.next;
    nodes.insert(nodes.end(), system.conditions.begin(), system.conditions.end());
    for (const Equation& equation : system.equations) {
        text += fmt::format("{}:{} ", static_cast<int>(equation.part), equation.rate_of.value_or(-1));
        nodes.push_back(equation.residual);
    }
    for (const Shown& shown : system.shown) {
        nodes.push_back(shown.real);
        if (shown.imaginary != no_node) nodes.push_back(shown.imaginary);
    }
    return text + fingerprint(make_tape(system.graph, nodes));
}

}  // namespace rootsweep::testing
