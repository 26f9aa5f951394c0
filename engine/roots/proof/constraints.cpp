#include "roots/proof/constraints.hpp"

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

class Lowering {
public:
    Lowering(const Problem& problem, const Tape& tape)
        : tape_(tape),
          parameters_(bounds_of(problem.parameters())),
          uses_(tape.steps.size()),
          required_(tape.steps.size()),
          constants_(tape.steps.size()),
          sums_(tape.steps.size()) {
        result_.steps.assign(problem.unknown_count(), {.code = Code::constant, .required = true});
        count_uses();
    }

    Constraints run() {
        for (NodeId node = 0; node < std::ssize(tape_.steps); ++node) {
            now_required_ = required_[node];
            sums_[node] = lower(node);
            // A shared sum is worked out once, and what one user learns of it reaches the others.
            const Linear& sum = sums_[node];
            if (uses_[node] > 1 && !sum.terms.empty()) {
                const Weighted term = as_term(sum);
                sums_[node] = alone(term.step, term.weight);
            }
        }
        now_required_ = true;
        for (const NodeId output : tape_.outputs) result_.outputs.push_back(as_step(sums_[output]));
        return std::move(result_);
    }

private:
    void count_uses() {
        for (const NodeId output : tape_.outputs) {
            ++uses_[output];
            required_[output] = true;
        }
        for (auto node = static_cast<NodeId>(tape_.steps.size()); node-- > 0;) {
            const Node& step = tape_.steps[node];
            for (int place = 0; place < 3 && step.args[place] != no_node; ++place) {
                ++uses_[step.args[place]];
                if (required_[node] && (step.op != Op::select || place == 0))
                    required_[step.args[place]] = true;
            }
        }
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
        result_.steps[known->second].required |= now_required_;
        return known->second;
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
        result_.steps[known->second].required |= now_required_;
        return known->second;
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
    std::vector<bool> required_;
    std::vector<std::optional<Enclosure>> constants_;
    std::vector<Linear> sums_;
    std::map<std::array<int, 5>, int> operations_;
    std::map<std::vector<double>, int> exact_sums_;
    bool now_required_ = true;
    Constraints result_;
};

/// One thread takes a round of a larger system too slowly for a short launch.
constexpr int most_unknowns_of_a_gpu_thread = 24;
constexpr std::size_t most_operations_of_a_gpu_thread = 4000;

bool is_function(const interval::Step& step) {
    if (step.code == Code::integer_power) return step.c != 2;
    return step.code != Code::constant && step.code != Code::sum && step.code != Code::multiply;
}

}  // namespace

Constraints make_constraints(const Problem& problem) {
    const System& system = problem.system();
    std::vector<NodeId> outputs = residuals_of(system);
    outputs.insert(outputs.end(), system.conditions.begin(), system.conditions.end());

    const Tape tape = make_tape(system.graph, outputs);
    Constraints constraints = Lowering(problem, tape).run();
    const std::size_t operations = constraints.steps.size() + constraints.terms.size();
    constraints.sizes = {
        .unknowns = problem.unknown_count(),
        .equations = problem.equation_count(),
        .conditions = static_cast<int>(system.conditions.size()),
        .steps = static_cast<int>(constraints.steps.size()),
        .terms = static_cast<int>(constraints.terms.size()),
        .relaxes = operations * system.unknowns.size() <= most_relaxed_entries,
        .has_functions = std::any_of(constraints.steps.begin(), constraints.steps.end(), is_function),
        .is_shared = problem.unknown_count() > most_unknowns_of_a_gpu_thread ||
                     operations > most_operations_of_a_gpu_thread,
    };
    return constraints;
}

}  // namespace rootsweep
