#include "study/dependents.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "arithmetic/box_evaluator.hpp"
#include "base/errors.hpp"
#include "model/events.hpp"

namespace rootsweep {
namespace {

using Kind = Dependent::Kind;

bool is_range(const Dependent& dependent) {
    return dependent.kind == Kind::low || dependent.kind == Kind::high;
}

/// The search begins at `last`, which it moves on: dependents come in the order of their unknowns.
int position_of(const System& system, const Dependent& dependent, std::size_t& last) {
    if (dependent.kind == Kind::value)
        return static_cast<int>(std::ranges::find(system.parameters, dependent.name, &Parameter::name) -
                                system.parameters.begin());
    const std::vector<Unknown>& unknowns = system.unknowns;
    for (std::size_t count = 0; count < unknowns.size(); ++count, last = (last + 1) % unknowns.size()) {
        if (unknowns[last].name == dependent.name && unknowns[last].part == dependent.part)
            return static_cast<int>(last);
    }
    return static_cast<int>(unknowns.size());
}

/// Those that change with the varied parameters, directly or through each other. One that is varied itself
/// is left out.
std::vector<Dependent> moved_by(const System& system, std::span<const int> varied) {
    std::vector<int> moving(varied.begin(), varied.end());
    const auto moves = [&](NodeId id) {
        return system.graph[id].op == Op::parameter &&
               std::ranges::count(moving, system.graph[id].immediate) > 0;
    };
    std::vector<Dependent> moved;
    for (std::size_t last = 0; const Dependent& dependent : system.dependents) {
        if (std::ranges::none_of(system.graph.reachable({&dependent.formula, 1}), moves)) continue;
        if (dependent.kind == Kind::value) {
            const int parameter = position_of(system, dependent, last);
            if (std::ranges::count(varied, parameter) > 0) continue;
            moving.push_back(parameter);
        }
        moved.push_back(dependent);
    }
    return moved;
}

std::vector<NodeId*> formulas_of(System& system) {
    std::vector<NodeId*> all = event_nodes(system);
    const auto add = [&all](auto& items, auto member) {
        for (auto& item : items) all.push_back(&std::invoke(member, item));
    };
    add(system.equations, &Equation::residual);
    add(system.written_equations, &Equation::residual);
    add(system.conditions, std::identity());
    add(system.next, std::identity());
    add(system.start, std::identity());
    add(system.shown, &Shown::real);
    add(system.shown, &Shown::imaginary);
    add(system.constants, &Constant::value);
    add(system.dependents, &Dependent::formula);
    for (NamedIteration& iteration : system.iterations) add(iteration.next, std::identity());
    for (ConservedQuantity& quantity : system.conserved)
        add(quantity.weights, &std::pair<int, NodeId>::second);
    if (auto& boundary = system.boundary) {
        for (auto* equations : {&boundary->rates, &boundary->conditions, &boundary->restrictions})
            add(*equations, &Equation::residual);
        add(boundary->placed, &PlacedState::share);
        all.insert(all.end(), {&boundary->left, &boundary->right});
    }
    if (system.time) all.insert(all.end(), {&system.time->period, &system.time->end});
    std::erase_if(all, [](const NodeId* node) { return *node == no_node; });
    return all;
}

void replace_everywhere(System& system, NodeId leaf, NodeId formula) {
    Graph& graph = system.graph;
    const std::vector<NodeId*> formulas = formulas_of(system);
    std::vector<NodeId> roots(formulas.size());
    std::ranges::transform(formulas, roots.begin(), [](const NodeId* node) { return *node; });
    std::vector<NodeId> image(graph.size());
    for (const NodeId id : graph.reachable(roots)) {
        Node node = graph[id];
        for (NodeId& argument : node.args) argument = argument == no_node ? no_node : image[argument];
        image[id] = id == leaf ? formula : node == graph[id] ? id : graph.add(node);
    }
    for (NodeId* const node : formulas) *node = image[*node];
}

}  // namespace

void refuse_dependents(const System& system, std::span<const int> varied, std::string_view study) {
    for (const Dependent& dependent : moved_by(system, varied)) {
        if (dependent.kind == Kind::value)
            throw InputError(
                fmt::format("the value of '{0}' uses a parameter that is varied, which {1} cannot follow. "
                            "Declare it with 'let {0} = ...'",
                            dependent.name, study));
        if (is_range(dependent))
            throw InputError(
                fmt::format("the range of '{0}' uses a parameter that is varied, which {1} cannot follow. "
                            "Give it numbers, and add a condition on '{0}'",
                            dependent.name, study));
    }
}

Problem with_dependents_following(const Problem& problem, std::span<const int> varied, bool keeps_to_box) {
    if (problem.system().objective) refuse_dependents(problem.system(), varied, "a study of minima");
    std::vector<Dependent> moved = moved_by(problem.system(), varied);
    if (moved.empty() || problem.system().objective) return problem;
    System system = problem.system();
    system.dependents = std::move(moved);
    Graph& graph = system.graph;
    for (std::size_t last = 0; const Dependent& dependent : system.dependents) {
        const int position = position_of(system, dependent, last);
        if (dependent.kind == Kind::value)
            replace_everywhere(system, graph.parameter(position), dependent.formula);
        if (!is_range(dependent) || !keeps_to_box) continue;
        if (system.unknowns[position].periodic)
            throw InputError(
                fmt::format("the period of '{0}' uses a parameter that is varied. Scale '{0}' so that its "
                            "range is [0, 1]",
                            dependent.name));
        const NodeId x = graph.unknown(position);
        if (system.boundary) refuse_dependents(problem.system(), varied, "a boundary-value problem");
        system.conditions.push_back(dependent.kind == Kind::low
                                        ? graph.apply(Op::less_equal, dependent.formula, x)
                                        : graph.apply(Op::less_equal, x, dependent.formula));
    }
    return Problem(std::move(system)).with_parameters(problem.parameters());
}

std::vector<Range> ranges_within(const Problem& problem, std::span<const int> varied,
                                 std::span<const Bounds> parameters) {
    const System& system = problem.system();
    std::vector<Range> ranges = problem.ranges();
    for (std::size_t last = 0; const Dependent& dependent : moved_by(system, varied)) {
        if (!is_range(dependent)) continue;
        const Tape tape = make_tape(system.graph, {&dependent.formula, 1});
        const interval::Interval values = BoxEvaluator(tape)({}, parameters).front().range;
        if (!interval::is_bounded(values))
            throw InputError(fmt::format("the range of '{}' is not finite at all values of the parameters",
                                         dependent.name));
        Range& range = ranges[position_of(system, dependent, last)];
        (dependent.kind == Kind::low ? range.low : range.high) = {dependent.kind == Kind::low ? values.low
                                                                                              : values.high};
        range.log = range.log && range.low.value > 0;
    }
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        if (!(ranges[i].width() > 0))
            throw InputError(fmt::format("the range of '{}' is empty at these values of the parameters",
                                         system.unknowns[i].name));
    }
    return ranges;
}

std::vector<double> guesses_at(const Problem& problem, const ParameterSets& sets) {
    const System& system = problem.system();
    const std::vector<double> usual = starting_guess(problem);
    std::vector<double> guesses;
    for (std::size_t set = 0; set < sets.count; ++set)
        guesses.insert(guesses.end(), usual.begin(), usual.end());
    std::vector<double> parameters(problem.parameter_values().begin(), problem.parameter_values().end());
    for (std::size_t last = 0; const Dependent& dependent : system.dependents) {
        if (dependent.kind != Kind::guess) continue;
        const Tape tape = make_tape(system.graph, {&dependent.formula, 1});
        Evaluator evaluate(tape);
        const int position = position_of(system, dependent, last);
        for (std::size_t set = 0; set < sets.count; ++set) {
            for (std::size_t k = 0; k < sets.varied.size(); ++k) parameters[sets.varied[k]] = sets[set][k];
            guesses[set * usual.size() + position] = evaluate({}, parameters).front();
        }
    }
    return guesses;
}

}  // namespace rootsweep
