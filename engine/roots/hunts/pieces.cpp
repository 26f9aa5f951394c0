#include <algorithm>
#include <bit>
#include <utility>

#include "numeric/rewrite.hpp"
#include "roots/hunts/hunts.hpp"
#include "roots/judge/switching_surfaces.hpp"

// A choice of one branch at each `min`, `max`, `abs` and `?:` is a smooth system, and every root solves one
// of those. Newton's method on a piece has the piece's own basins, which is all of space if it is linear,
// while on the whole it must first stumble on the right choice. The choices are parameters, so one sweep
// tries them all.

namespace rootsweep {
namespace {

/// With fewer, uniform starts meet every piece.
constexpr std::size_t fewest_kinks = 3;
/// Of the starts for one round, as `Explorer::affordable` counts. It is about a second on a CPU core.
constexpr int effort = 128;
constexpr int most_rounds = 8;

using Choice = std::vector<bool>;

class Pieces {
public:
    explicit Pieces(const Problem& problem) : whole_(problem) {
        System system{.graph = problem.system().graph,
                      .unknowns = problem.system().unknowns,
                      .parameters = problem.system().parameters,
                      .equations = problem.system().equations};
        Graph& graph = system.graph;
        std::vector<NodeId> tests;
        rewrite(system, [&](NodeId id, const Node& node) {
            if (!is_kink(graph, id)) return no_node;
            tests.push_back(takes_first_branch(graph, graph[id]));
            const NodeId choice = graph.parameter(static_cast<int>(system.parameters.size()));
            system.parameters.emplace_back();
            const auto [a, b, c] = node.args;
            if (node.op == Op::select) return graph.apply(Op::select, choice, b, c);
            return graph.apply(Op::select, choice, a, node.op == Op::abs ? graph.apply(Op::negate, a) : b);
        });
        test_.emplace(tests_ = make_tape(graph, tests));
        if (tests.size() >= fewest_kinks) smooth_.emplace(std::move(system));
    }

    static bool is_kink(const Graph& graph, NodeId id) {
        const Node& node = graph[id];
        if (graph.is_in_loop(id)) return false;
        if (node.op == Op::select) return graph.depends_on_unknowns(node.args[0]);
        return (node.op == Op::min || node.op == Op::max || node.op == Op::abs) &&
               graph.depends_on_unknowns(id);
    }

    std::size_t kinks() const { return smooth_ ? tests_.outputs.size() : 0; }

    bool are_linear() const {
        return std::ranges::none_of(smooth_->jacobian(), [&](const JacobianEntry& entry) {
            return smooth_->system().graph.depends_on_unknowns(entry.node);
        });
    }

    Choice choice_at(std::span<const double> x) {
        const std::span<const double> tests = (*test_)(x, whole_.parameter_values());
        return {tests.begin(), tests.end()};
    }

    /// Has the table judge the solutions that lie on their own pieces.
    void solve(Explorer& explorer, const std::vector<Choice>& choices) {
        std::vector<double> parameters;
        for (const Choice& choice : choices) {
            std::ranges::copy(whole_.parameter_values(), std::back_inserter(parameters));
            parameters.insert(parameters.end(), choice.begin(), choice.end());
        }
        const Ends ends = explorer.run(*smooth_, explorer.uniform_points(choices.size()),
                                       explorer.iteration(Method::newton), {parameters});
        Points converged;
        const std::size_t n = explorer.unknown_count();
        for (std::size_t k = 0; k < ends.fates.size(); ++k) {
            const std::span<const double> x = std::span(ends.endpoints).subspan(k * n, n);
            if (ends.fates[k].outcome == Outcome::root && explorer.is_near_box(x) &&
                choice_at(x) == choices[k])
                converged.insert(converged.end(), x.begin(), x.end());
        }
        explorer.table().absorb(converged, explorer.stop());
    }

private:
    static NodeId takes_first_branch(Graph& graph, Node node) {
        const auto [a, b, c] = node.args;
        if (node.op == Op::select) return a;
        if (node.op == Op::abs) return graph.apply(Op::less_equal, graph.number(0), a);
        return node.op == Op::min ? graph.apply(Op::less_equal, a, b) : graph.apply(Op::less_equal, b, a);
    }

    const Problem& whole_;
    Tape tests_;
    std::optional<Evaluator> test_;
    std::optional<Problem> smooth_;
};

std::vector<Choice> every_choice(std::size_t kinks) {
    std::vector<Choice> choices(std::size_t{1} << kinks, Choice(kinks));
    for (std::size_t number = 0; number < choices.size(); ++number) {
        for (std::size_t kink = 0; kink < kinks; ++kink) choices[number][kink] = (number >> kink & 1) != 0;
    }
    return choices;
}

/// Roots tend to differ from each other in few choices.
std::vector<Choice> choices_near_roots(Explorer& explorer, Pieces& pieces, std::size_t count) {
    constexpr std::size_t most_changes = 6;
    const std::vector<Root> roots = explorer.table().roots();
    std::vector<Choice> choices;
    for (std::size_t k = 0; k < count; ++k) {
        const bool from_root = !roots.empty() && k % 8 != 0;
        Choice& choice = choices.emplace_back(pieces.choice_at(
            from_root ? roots[explorer.random().below(roots.size())].x : explorer.uniform_points(1)));
        for (std::size_t changes = 1 + explorer.random().below(most_changes); changes > 0; --changes)
            choice[explorer.random().below(choice.size())].flip();
    }
    return choices;
}

}  // namespace

bool hunt_piece_by_piece(Explorer& explorer) {
    const Problem& problem = explorer.problem();
    if (problem.equation_count() != problem.unknown_count() ||
        switching_surfaces_of(problem).size() < fewest_kinks)
        return false;
    Pieces pieces(problem);
    if (pieces.kinks() == 0) return false;
    const std::size_t count = explorer.affordable(effort);
    const bool tries_all = std::cmp_less(pieces.kinks(), std::bit_width(count));
    for (int round = 0; round < most_rounds && !explorer.stop().due(); ++round) {
        const std::size_t known = explorer.table().size();
        pieces.solve(explorer,
                     tries_all ? every_choice(pieces.kinks()) : choices_near_roots(explorer, pieces, count));
        if (explorer.table().size() == known) return tries_all && pieces.are_linear();
    }
    return false;
}

}  // namespace rootsweep
