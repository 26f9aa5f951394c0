#include "language/meaning/fitted_states.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "expr/rebuild.hpp"
#include "language/syntax/source.hpp"

namespace rootsweep::language {
namespace {

/// Gives each equation an unknown of its own among those that it uses, by augmenting paths. Returns the
/// equation of each unknown, or -1.
std::vector<int> matching(const std::vector<std::vector<char>>& uses, std::size_t unknowns) {
    std::vector<int> equation_of(unknowns, -1);
    std::vector<char> is_seen;
    const std::function<bool(int)> place = [&](int equation) {
        for (std::size_t i = 0; i < unknowns; ++i) {
            if (uses[equation][i] == 0 || std::exchange(is_seen[i], 1) != 0) continue;
            if (equation_of[i] >= 0 && !place(equation_of[i])) continue;
            equation_of[i] = equation;
            return true;
        }
        return false;
    };
    for (int equation = 0; equation < std::ssize(uses); ++equation) {
        is_seen.assign(unknowns, 0);
        place(equation);
    }
    return equation_of;
}

}  // namespace

std::vector<int> equations_of_states(System& system, const std::vector<std::size_t>& lines) {
    const std::size_t count = system.unknowns.size();
    std::vector<int> equations(count, -1);
    std::vector<char> is_state(count);
    for (std::size_t i = 0; i < count; ++i)
        is_state[i] = static_cast<char>(system.unknowns[i].has_initial_value);
    std::vector<int> others;
    for (int at = 0; at < std::ssize(system.equations); ++at) {
        if (const std::optional<int> state = system.equations[at].rate_of) {
            equations[*state] = at;
            is_state[*state] = 1;
        } else if (std::ranges::count(lines, static_cast<std::size_t>(at)) == 0) {
            others.push_back(at);
        }
    }
    // `C = A/V` makes a state of C, and then so does `E = 2*C` of E.
    std::vector<int> algebraic;
    std::vector<std::vector<char>> uses;
    for (std::size_t before = SIZE_MAX; std::exchange(before, others.size()) != others.size();) {
        std::erase_if(others, [&](int at) {
            const Node residual = system.graph[system.equations[at].residual];
            const std::vector<char> used =
                leaves_used(system.graph, {system.equations[at].residual}, Op::unknown, count);
            if (std::ranges::equal(used, is_state, [](char a, char b) { return a == 0 || b == 0; }))
                return false;
            if (residual.op == Op::subtract && system.graph[residual.args[0]].op == Op::unknown) {
                const int named = system.graph[residual.args[0]].immediate;
                if (system.unknowns[named].range_is_assumed) is_state[named] = 1;
            }
            algebraic.push_back(at);
            uses.push_back(used);
            return true;
        });
    }
    for (std::vector<char>& used : uses) {
        for (std::size_t i = 0; i < count; ++i)
            used[i] = static_cast<char>(used[i] != 0 && is_state[i] != 0 && equations[i] < 0);
    }
    const std::vector<int> matched = matching(uses, count);
    for (int k = 0; k < std::ssize(algebraic); ++k) {
        if (std::ranges::count(matched, k) > 0) continue;
        fail({},
             "the equation in line {} holds a state, but no state is left for it to determine. Give the one "
             "that it determines a first guess, as in y(0) = 1, or define that with 'let'",
             system.equations[algebraic[k]].line);
    }
    for (std::size_t i = 0; i < count; ++i) {
        if (matched[i] >= 0) equations[i] = algebraic[matched[i]];
        if (is_state[i] == 0 || equations[i] >= 0) continue;
        equations[i] = static_cast<int>(system.equations.size());
        system.equations.push_back({system.graph.number(0), static_cast<int>(i)});
    }
    return equations;
}

}  // namespace rootsweep::language
