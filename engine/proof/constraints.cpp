#include "proof/constraints.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>

#include "arithmetic/box_evaluator.hpp"
#include "numeric/rewrite.hpp"

namespace rootsweep {
namespace {

using interval::Code;
using interval::Enclosure;
using interval::Interval;
using interval::point;

// Past this, one round of the dense relaxation would outlast a launch.
constexpr std::size_t most_relaxed_entries = 1 << 21;

struct Weighted {
    int step;
    Interval weight;
};

/// A sum that has not become a step yet.
struct Linear {
    std::vector<Weighted> terms;
    Interval constant{0, 0};
};

bool is_exactly(Interval x, double value) {
    return x.low == value && x.high == value;
}

bool suits_a_term(Interval weight) {
    const Interval size = absolute(weight);
    return size.low > 1e-290 && size.high < 1e290;
}

Interval product(Interval a, Interval b) {
    if (is_exactly(absolute(a), 1) && a.low == a.high) return a.low > 0 ? b : -b;
    if (is_exactly(absolute(b), 1) && b.low == b.high) return b.low > 0 ? a : -a;
    return a * b;
}

Linear scaled(Linear sum, Interval factor) {
    for (Weighted& term : sum.terms) term.weight = product(term.weight, factor);
    sum.constant = product(sum.constant, factor);
    return sum;
}

Linear added(Linear a, Linear b) {
    if (a.terms.size() < b.terms.size()) std::swap(a, b);
    a.terms.insert(a.terms.end(), b.terms.begin(), b.terms.end());
    if (!is_exactly(b.constant, 0))
        a.constant = is_exactly(a.constant, 0) ? b.constant : a.constant + b.constant;
    return a;
}

void collect_like_terms(std::vector<Weighted>& terms) {
    std::stable_sort(terms.begin(), terms.end(),
                     [](const auto& a, const auto& b) { return a.step < b.step; });
    std::vector<Weighted> collected;
    for (const Weighted& term : terms) {
        if (collected.empty() || collected.back().step != term.step) {
            collected.push_back(term);
        } else {
            collected.back().weight = collected.back().weight + term.weight;
        }
    }
    std::erase_if(collected, [](const Weighted& term) { return is_exactly(term.weight, 0); });
    terms = std::move(collected);
}

/// Tells equal sums by their numbers. Empty if one is inexact: two numbers can have the same enclosure.
std::vector<double> exact_key(const Linear& sum) {
    if (sum.constant.low != sum.constant.high) return {};
    std::vector<double> key{sum.constant.low};
    for (const auto& [step, weight] : sum.terms) {
        if (weight.low != weight.high) return {};
        key.insert(key.end(), {static_cast<double>(step), weight.low});
    }
    return key;
}

Linear alone(int step, Interval weight = point(1)) {
    return {.terms = {{step, weight}}};
}

/// An unknown that is in no equation. Its slope vanishes at a minimum, unless it is at an end of its range or
/// one of these inequalities binds.
struct FreeUnknown {
    int position = 0;
    std::vector<std::size_t> inequalities;
};

class Lowering {
public:
    Lowering(const Tape& tape, int unknowns, std::span<const Number> parameters)
        : tape_(tape),
          parameters_(bounds_of(parameters)),
          uses_(tape.steps.size()),
          is_lowered_(tape.steps.size()),
          constants_(tape.steps.size()),
          sums_(tape.steps.size()) {
        result_.steps.assign(unknowns, {.code = Code::constant, .required = true});
        result_.sizes.unknowns = unknowns;
        result_.has_integrals = !tape.loops.empty();
        for (const NodeId output : tape_.outputs) ++uses_[output];
        for (const Node& step : tape_.steps) {
            for (int place = 0; place < 3 && step.args[place] != no_node; ++place) ++uses_[step.args[place]];
        }
    }

    /// The tape's outputs are the equations, and then the conditions.
    Constraints of_roots(int equations) {
        result_.outputs = lower_outputs(tape_.outputs);
        result_.sizes.equations = equations;
        return std::move(result_);
    }

    /// The tape's outputs are the value, `allowed`, the equations, the inequalities, and the slopes.
    Constraints of_minima(const Minimization& problem, std::span<const FreeUnknown> free_unknowns) {
        const std::span<const NodeId> outputs = tape_.outputs;
        const std::vector<int> steps = lower_outputs(outputs.first(outputs.size() - free_unknowns.size()));
        const auto equations = std::span(steps).subspan(2, problem.equations.size());
        const auto inequalities = std::span(steps).last(problem.inequalities.size());
        const int value = steps[0];

        // A constant with a range is a slack variable, which lets an inequality join the linear program.
        result_.ceiling = demand({.code = Code::constant});
        std::vector<int> rows{difference(value, demand({.code = Code::constant}))};
        rows.insert(rows.end(), equations.begin(), equations.end());
        for (const int inequality : inequalities)
            rows.push_back(
                difference(inequality, demand({.code = Code::constant, .constant = interval::at_least(0)})));
        const int is_lower = demand({.code = Code::less, .a = value, .b = result_.ceiling});
        result_.sizes.value = value;
        result_.sizes.value_steps = closed_steps_ = static_cast<int>(result_.steps.size());

        const std::vector<int> slopes = lower_outputs(outputs.last(free_unknowns.size()));
        const int zero = demand({.code = Code::constant, .constant = point(0)});
        for (auto slope = slopes.begin(); const auto& [unknown, own_inequalities] : free_unknowns) {
            int is_free = demand({.code = Code::constant, .constant = point(1)});
            for (const std::size_t k : own_inequalities) {
                const int has_room = demand({.code = Code::less, .a = zero, .b = inequalities[k]});
                is_free = demand({.code = Code::min, .a = is_free, .b = has_room});
            }
            const int multiplier = demand({.code = Code::multiplier,
                                           .a = unknown,
                                           .b = is_free,
                                           .constant = as_interval(problem.domain[unknown])});
            result_.outputs.push_back(difference(*slope++, multiplier));
        }
        result_.sizes.slopes = static_cast<int>(slopes.size());
        result_.outputs.insert(result_.outputs.end(), rows.begin(), rows.end());
        result_.sizes.equations = static_cast<int>(result_.outputs.size());
        result_.outputs.insert(result_.outputs.end(), {is_lower, steps[1]});
        result_.set_ceiling(interval::largest);
        return std::move(result_);
    }

private:
    /// Appends the steps that these need, and returns theirs.
    std::vector<int> lower_outputs(std::span<const NodeId> outputs) {
        std::vector<bool> is_needed(tape_.steps.size());
        std::vector<bool> is_required(tape_.steps.size());
        for (const NodeId output : outputs) is_needed[output] = is_required[output] = true;
        for (auto node = static_cast<NodeId>(tape_.steps.size()); node-- > 0;) {
            const Node& step = tape_.steps[node];
            for (int place = 0; place < 3 && step.args[place] != no_node && is_needed[node]; ++place) {
                is_needed[step.args[place]] = true;
                if (is_required[node] && (step.op != Op::select || place == 0))
                    is_required[step.args[place]] = true;
            }
        }
        for (NodeId node = 0; node < std::ssize(tape_.steps); ++node) {
            if (!is_needed[node] || is_lowered_[node]) continue;
            is_lowered_[node] = true;
            now_required_ = is_required[node];
            sums_[node] = lower(node);
            // A shared sum is worked out once, and what one user learns of it reaches the others.
            const Linear& sum = sums_[node];
            if (uses_[node] > 1 && !sum.terms.empty()) {
                const Weighted term = as_term(sum);
                sums_[node] = alone(term.step, term.weight);
            }
        }
        now_required_ = true;
        std::vector<int> steps;
        for (const NodeId output : outputs) steps.push_back(as_step(sums_[output]));
        return steps;
    }

    int demand(interval::Step step) {
        step.is_demand = true;
        return append(step);
    }

    int difference(int step, int slack) {
        const int sum = append_sum({.terms = {{step, point(1)}, {slack, point(-1)}}});
        result_.steps[sum].is_demand = true;
        return sum;
    }

    int reused(int step) {
        if (step >= closed_steps_) result_.steps[step].required |= now_required_;
        return step;
    }

    std::optional<Enclosure> fold(const Node& node) const {
        if (node.op == Op::unknown) return std::nullopt;
        if (node.op == Op::abscissa || node.op == Op::integral)
            return interval::defined_if(false, interval::whole());
        if (node.op == Op::parameter) return smooth(as_interval(parameters_[node.immediate]));
        if (node.args[0] == no_node) {
            return smooth(
                constant_range(node.op, node.op == Op::pi ? nullptr : &tape_.literals[node.immediate]));
        }
        std::array<Enclosure, 3> args{};
        for (int place = 0; place < 3 && node.args[place] != no_node; ++place) {
            if (!constants_[node.args[place]]) return std::nullopt;
            args[place] = *constants_[node.args[place]];
        }
        return apply_to_intervals(node, args[0], args[1], args[2]);
    }

    Linear take(NodeId node) { return uses_[node] == 1 ? std::move(sums_[node]) : sums_[node]; }

    Linear lower(NodeId id) {
        const Node& node = tape_.steps[id];
        constants_[id] = fold(node);
        if (constants_[id]) {
            const Interval range = constants_[id]->range;
            return is_empty(range) ? alone(constant_step(range)) : Linear{.constant = range};
        }
        if (node.op == Op::unknown) return alone(node.immediate);
        Linear a = take(node.args[0]);
        Linear b = node.args[1] == no_node ? Linear{} : take(node.args[1]);
        switch (node.op) {
            case Op::add:
                return added(std::move(a), std::move(b));
            case Op::subtract:
                return added(std::move(a), scaled(std::move(b), point(-1)));
            case Op::negate:
                return scaled(std::move(a), point(-1));
            case Op::multiply:
                return multiplied(std::move(a), std::move(b));
            case Op::divide:
                return multiplied(std::move(a), raised(b, -1));
            case Op::integer_power:
                return raised(a, node.immediate);
            case Op::select:
                return alone(selected(a, b, take(node.args[2])));
            case Op::special: {
                const int x = as_step(b);
                const int y = node.args[2] == no_node ? x : as_step(take(node.args[2]));
                return alone(operation(Code::special, x, y, as_step(a), node.immediate));
            }
            case Op::sin:
            case Op::cos:
                return waved(code_of(node.op), std::move(a));
            default:
                break;
        }
        const Interval exponent = b.constant;
        if (node.op == Op::pow && b.terms.empty() && exponent.low == exponent.high &&
            holds_integer(exponent) && magnitude(exponent) <= 0x1p30) {
            return raised(a, static_cast<int>(exponent.low));
        }
        const int first = as_step(a);
        return alone(operation(code_of(node.op), first, node.args[1] == no_node ? first : as_step(b)));
    }

    Linear multiplied(Linear a, Linear b) {
        if (a.terms.empty()) return scaled(std::move(b), a.constant);
        if (b.terms.empty()) return scaled(std::move(a), b.constant);
        const Weighted x = as_term(a);
        const Weighted y = as_term(b);
        const int step = x.step == y.step
                             ? operation(Code::integer_power, x.step, x.step, 2)
                             : operation(Code::multiply, std::min(x.step, y.step), std::max(x.step, y.step));
        return alone(step, product(x.weight, y.weight));
    }

    Linear raised(const Linear& base, int exponent) {
        if (base.terms.empty() && !contains(base.constant, 0.0))
            return {.constant = power(base.constant, exponent)};
        const int step = as_step(base);
        return alone(operation(Code::integer_power, step, step, exponent));
    }

    /// Couplings come in pairs, such as sin(a - b) and sin(b - a), which one step can serve.
    Linear waved(Code code, Linear angle) {
        collect_like_terms(angle.terms);
        const bool mirrored = !angle.terms.empty() && angle.terms.front().weight.high < 0;
        const int step = as_step(mirrored ? scaled(std::move(angle), point(-1)) : std::move(angle));
        return alone(operation(code, step, step), point(mirrored && code == Code::sin ? -1 : 1));
    }

    int selected(const Linear& condition, const Linear& yes, const Linear& no) {
        const int test = as_step(condition);
        const bool required = std::exchange(now_required_, false);
        const int first = as_step(yes);
        const int second = as_step(no);
        now_required_ = required;
        return operation(Code::select, first, second, test);
    }

    int append(interval::Step step) {
        step.required = now_required_;
        result_.steps.push_back(step);
        return static_cast<int>(result_.steps.size()) - 1;
    }

    int constant_step(Interval range) { return append({.code = Code::constant, .constant = range}); }

    int operation(Code code, int a, int b, int c = 0, int call = 0) {
        const auto [known, is_new] = operations_.try_emplace({static_cast<int>(code), a, b, c, call}, 0);
        if (is_new) known->second = append({.code = code, .a = a, .b = b, .c = c, .call = call});
        return reused(known->second);
    }

    Weighted as_term(const Linear& sum) {
        if (sum.terms.size() == 1 && is_exactly(sum.constant, 0)) return sum.terms.front();
        return {as_step(sum), point(1)};
    }

    int as_step(Linear sum) {
        collect_like_terms(sum.terms);
        if (sum.terms.empty()) return constant_step(sum.constant);
        for (Weighted& term : sum.terms) {
            if (suits_a_term(term.weight)) continue;
            term = {operation(Code::multiply, term.step, constant_step(term.weight)), point(1)};
        }
        const Weighted& first = sum.terms.front();
        if (sum.terms.size() == 1 && is_exactly(first.weight, 1) && is_exactly(sum.constant, 0))
            return first.step;

        const std::vector<double> key = exact_key(sum);
        if (key.empty()) return append_sum(sum);
        const auto [known, is_new] = exact_sums_.try_emplace(key, 0);
        if (is_new) known->second = append_sum(sum);
        return reused(known->second);
    }

    int append_sum(const Linear& sum) {
        const int begin = static_cast<int>(result_.terms.size());
        for (const auto& [step, weight] : sum.terms) {
            const double centre = middle(weight);
            result_.terms.push_back({step, weight, reciprocal(weight), centre, reach(weight, centre)});
        }
        const int end = static_cast<int>(result_.terms.size());
        return append({.code = Code::sum, .a = begin, .b = end, .constant = sum.constant});
    }

    const Tape& tape_;
    std::vector<Bounds> parameters_;
    std::vector<int> uses_;
    std::vector<bool> is_lowered_;
    std::vector<std::optional<Enclosure>> constants_;
    std::vector<Linear> sums_;
    std::map<std::array<int, 5>, int> operations_;
    std::map<std::vector<double>, int> exact_sums_;
    bool now_required_ = true;
    int closed_steps_ = 0;  // So many also run without the later ones, which therefore cannot require them.
    Constraints result_;
};

/// One thread takes a round of a larger system too slowly for a short launch.
constexpr int most_unknowns_of_a_gpu_thread = 24;
constexpr std::size_t most_operations_of_a_gpu_thread = 4000;

bool is_function(const interval::Step& step) {
    if (step.code == Code::integer_power) return step.c != 2;
    return step.code != Code::constant && step.code != Code::sum && step.code != Code::multiply;
}

Constraints with_sizes(Constraints constraints) {
    interval::Sizes& sizes = constraints.sizes;
    const std::size_t operations = constraints.steps.size() + constraints.terms.size();
    sizes.conditions = static_cast<int>(constraints.outputs.size()) - sizes.equations;
    sizes.steps = static_cast<int>(constraints.steps.size());
    sizes.terms = static_cast<int>(constraints.terms.size());
    sizes.relaxes = operations * sizes.unknowns <= most_relaxed_entries;
    sizes.has_functions = std::ranges::any_of(constraints.steps, is_function);
    sizes.is_shared =
        sizes.unknowns > most_unknowns_of_a_gpu_thread || operations > most_operations_of_a_gpu_thread;
    return constraints;
}

}  // namespace

void Constraints::set_ceiling(double value) {
    steps[ceiling].constant = point(value);
    steps[ceiling + 1].constant = interval::at_most(value);
}

Constraints make_constraints(const Problem& problem) {
    const System& system = problem.system();
    std::vector<NodeId> outputs = residuals_of(system);
    outputs.insert(outputs.end(), system.conditions.begin(), system.conditions.end());
    const Tape tape = make_tape(system.graph, outputs);
    return with_sizes(
        Lowering(tape, problem.unknown_count(), problem.parameters()).of_roots(problem.equation_count()));
}

Constraints make_constraints(Minimization minimization, std::span<const Number> parameters) {
    Graph& graph = minimization.graph;
    std::vector<NodeId> outputs{minimization.value, minimization.allowed};
    outputs.insert(outputs.end(), minimization.equations.begin(), minimization.equations.end());
    outputs.insert(outputs.end(), minimization.inequalities.begin(), minimization.inequalities.end());
    const int unknowns = static_cast<int>(minimization.domain.size());
    std::vector<FreeUnknown> free_unknowns;
    for (int position = 0; position < unknowns; ++position) {
        const NodeId unknown = graph.unknown(position);
        const auto uses_it = [&](NodeId node) {
            return std::ranges::binary_search(graph.reachable({&node, 1}), unknown);
        };
        if (std::ranges::any_of(minimization.equations, uses_it)) continue;
        FreeUnknown& added = free_unknowns.emplace_back(FreeUnknown{position});
        for (std::size_t k = 0; k < minimization.inequalities.size(); ++k) {
            if (uses_it(minimization.inequalities[k])) added.inequalities.push_back(k);
        }
        outputs.push_back(derivative(graph, minimization.value, unknown));
    }
    const Tape tape = make_tape(graph, outputs);
    return with_sizes(Lowering(tape, unknowns, parameters).of_minima(minimization, free_unknowns));
}

}  // namespace rootsweep
