#include "model/analytic.hpp"

#include <algorithm>
#include <cmath>

#include "expr/algebra.hpp"

namespace rootsweep {
namespace {

using rootsweep::plus;

/// An integer modulo the prime 2^61 - 1.
using Residue = std::uint64_t;
constexpr int prime_bits = 61;
constexpr Residue prime = (Residue{1} << prime_bits) - 1;

Residue times(Residue a, Residue b) {
    return static_cast<Residue>(static_cast<__uint128_t>(a) * b % prime);
}

Residue plus(Residue a, int sign, Residue b) {
    return (a + (sign > 0 ? b : prime - b)) % prime;
}

Residue power(Residue base, std::int64_t exponent) {
    Residue result = 1;
    for (Residue rest = exponent < 0 ? prime - 1 + exponent : exponent; rest > 0; rest /= 2) {
        if (rest % 2 == 1) result = times(result, base);
        base = times(base, base);
    }
    return result;
}

Residue residue_of(double value) {
    constexpr int digits = 53;
    int exponent = 0;
    const double fraction = std::frexp(std::isfinite(value) ? value : 1, &exponent);
    const int shift = ((exponent - digits) % prime_bits + prime_bits) % prime_bits;
    return plus(0, value < 0 ? -1 : 1,
                times(static_cast<Residue>(std::ldexp(std::abs(fraction), digits)), Residue{1} << shift));
}

/// Any other operation is an arbitrary function of its arguments.
Residue apply(const Node& node, Residue a, Residue b, Residue c) {
    if (node.op == Op::add || node.op == Op::subtract) return plus(a, node.op == Op::add ? 1 : -1, b);
    if (node.op == Op::negate) return plus(0, -1, a);
    if (node.op == Op::multiply) return times(a, b);
    if (node.op == Op::divide) return times(a, power(b, -1));
    if (node.op == Op::integer_power) return power(a, node.immediate);
    if (node.op == Op::where_defined) return a;
    Residue hash = static_cast<Residue>(node.op);
    for (const Residue word : {static_cast<Residue>(node.immediate), a, b, c}) {
        hash = (hash + word + 1) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 29;
    }
    return hash % prime;
}

std::vector<Residue> residues_of(const Tape& tape) {
    std::vector<Residue> values{0};  // An absent argument, -1, reads this.
    for (const Node& step : tape.steps) {
        const auto [a, b, c] = step.args;
        values.push_back(step.op == Op::literal ? residue_of(tape.literals[step.immediate].value)
                                                : apply(step, values[a + 1], values[b + 1], values[c + 1]));
    }
    std::vector<Residue> outputs;
    outputs.reserve(tape.outputs.size());
    for (const NodeId output : tape.outputs) outputs.push_back(values[output + 1]);
    return outputs;
}

/// For u + iv at x + iy: u_x - v_y = 0 and v_x + u_y = 0.
template <class Value>
bool satisfies_cauchy_riemann(const Problem& problem, std::span<const Value> slopes) {
    std::map<std::pair<int, int>, Value> defects;
    for (std::size_t k = 0; k < slopes.size(); ++k) {
        const auto [row, column, node] = problem.jacobian()[k];
        Value& defect = defects[{row ^ (column % 2), column / 2}];
        defect = plus(std::move(defect), row % 2 == 1 && column % 2 == 1 ? -1 : 1, slopes[k]);
    }
    return std::ranges::all_of(defects, [](const auto& defect) { return defect.second == Value{}; });
}

}  // namespace

bool is_all_complex(const System& system) {
    const auto is_real = [](const auto& member) { return member.part == Part::whole; };
    return std::ranges::none_of(system.unknowns, is_real) && std::ranges::none_of(system.equations, is_real);
}

bool seems_analytic(const Problem& problem) {
    if (!is_all_complex(problem.system())) return false;
    const std::vector<Residue> values = residues_of(problem.linearization());
    return satisfies_cauchy_riemann(problem, std::span(values).subspan(problem.equation_count()));
}

bool is_shown_analytic(const Problem& problem) {
    if (!seems_analytic(problem)) return false;
    std::vector<NodeId> slopes;
    slopes.reserve(problem.jacobian().size());
    for (const JacobianEntry& entry : problem.jacobian()) slopes.push_back(entry.node);
    return satisfies_cauchy_riemann<Form>(problem,
                                          Algebra().forms_of(make_tape(problem.system().graph, slopes)));
}

}  // namespace rootsweep
