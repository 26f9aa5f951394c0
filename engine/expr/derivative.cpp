#include "expr/derivative.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

#include "base/errors.hpp"
#include "base/interruption.hpp"
#include "expr/operations.hpp"
#include "expr/tape.hpp"

namespace rootsweep {
namespace {

constexpr NodeId most_nodes_with_derivatives = 8'000'000;
/// A graph that is large to begin with may grow by this factor.
constexpr NodeId most_growth = 3;

/// Carries the slope by one input forward, through only the steps that depend on it.
///
/// The partial sums of a long sum form a *run*: each is used only by the next. A term's slope would pass
/// through all the later ones unchanged, which for n terms makes n^2 steps. So a run keeps one running slope,
/// and only the steps that add to it are visited, and its end.
class ForwardPass {
public:
    ForwardPass(Graph& graph, std::span<const NodeId> outputs)
        : graph_(graph),
          ids_(graph.reachable(outputs)),
          tape_(make_tape(graph, outputs)),
          zero_(graph.number(0)),
          one_(graph.number(1)),
          slopes_(ids_.size(), zero_) {
        list_users();
        find_runs();
    }

    void append_column(int column, NodeId input, std::vector<JacobianEntry>& entries) {
        const auto leaf = std::ranges::lower_bound(ids_, input);
        if (leaf == ids_.end() || *leaf != input) return;
        const std::ptrdiff_t first = std::ssize(entries);
        std::vector<NodeId> visited;
        for (pending_.push(static_cast<NodeId>(leaf - ids_.begin())); !pending_.empty();) {
            const NodeId step = pending_.top();
            pending_.pop();
            if (!visited.empty() && visited.back() == step) continue;
            const NodeId slope = visited.empty() ? one_ : slope_of(step);
            visited.push_back(step);
            slopes_[run_ends_[step]] = slope;
            if (slope == zero_) continue;
            if (run_ends_[step] != step) {
                pending_.push(run_ends_[step]);
                continue;
            }
            for (int at = first_user_[step]; at < first_user_[step + 1]; ++at) {
                const NodeId user = users_[at];
                user >= 0 ? pending_.push(user) : entries.push_back({-1 - user, column, slope});
            }
        }
        for (const NodeId step : visited) slopes_[run_ends_[step]] = zero_;
        std::ranges::sort(entries.begin() + first, entries.end(), {}, &JacobianEntry::row);
    }

private:
    /// Output k counts as the user -1 - k.
    void list_users() {
        const auto for_each_use = [&](const auto& visit) {
            for (NodeId step = 0; step < std::ssize(ids_); ++step) {
                for (const NodeId argument : tape_.steps[step].args) {
                    if (argument != no_node) visit(argument, step);
                }
            }
            for (int row = 0; row < std::ssize(tape_.outputs); ++row) visit(tape_.outputs[row], -1 - row);
        };
        first_user_.assign(ids_.size() + 2, 0);
        for_each_use([&](NodeId used, NodeId) { ++first_user_[used + 2]; });
        std::partial_sum(first_user_.begin(), first_user_.end(), first_user_.begin());
        users_.resize(first_user_.back());
        for_each_use([&](NodeId used, NodeId user) { users_[first_user_[used + 1]++] = user; });
    }

    void find_runs() {
        const auto is_sum = [&](NodeId step) {
            return tape_.steps[step].op == Op::add || tape_.steps[step].op == Op::subtract;
        };
        const auto is_partial_sum = [&](NodeId step) {
            return is_sum(step) && first_user_[step + 1] - first_user_[step] == 1;
        };
        std::vector<int> terms(ids_.size());
        for (NodeId step = 0; step < std::ssize(ids_); ++step) {
            const std::array<NodeId, 3>& args = tape_.steps[step].args;
            if (is_sum(step)) terms[step] = 1 + std::max(terms[args[0]], terms[args[1]]);
        }
        run_ends_.resize(ids_.size());
        std::iota(run_ends_.begin(), run_ends_.end(), 0);
        for (auto step = static_cast<NodeId>(ids_.size()) - 1; step >= 0; --step) {
            if (!is_sum(step)) continue;
            const Node& sum = tape_.steps[step];
            // Of two partial sums, the one that has grown the longer goes on.
            const bool goes_on_right =
                sum.op == Op::add && is_partial_sum(sum.args[1]) &&
                (!is_partial_sum(sum.args[0]) || terms[sum.args[1]] > terms[sum.args[0]]);
            const NodeId before = sum.args[goes_on_right ? 1 : 0];
            if (is_partial_sum(before)) run_ends_[before] = run_ends_[step];
        }
    }

    NodeId slope_of(NodeId step) {
        const auto value = [&](NodeId at) { return Term(graph_, at == no_node ? zero_ : ids_[at]); };
        const auto slope = [&](NodeId at) {
            return Term(graph_, at == no_node ? zero_ : slopes_[run_ends_[at]]);
        };
        const Node& node = tape_.steps[step];
        const auto [a, b, c] = node.args;
        const Chain chain{value(step), value(a), value(b), value(c),
                          slope(a),    slope(b), slope(c), node.immediate};
        return chain_rule(node.op, chain).id();
    }

    Graph& graph_;
    std::vector<NodeId> ids_;
    Tape tape_;
    NodeId zero_;
    NodeId one_;
    std::vector<NodeId> slopes_;  // By the end of the step's run.
    std::vector<int> first_user_;
    std::vector<NodeId> users_;
    std::vector<NodeId> run_ends_;
    std::priority_queue<NodeId, std::vector<NodeId>, std::greater<>> pending_;
};

}  // namespace

std::vector<JacobianEntry> jacobian(Graph& graph, std::span<const NodeId> outputs,
                                    std::span<const NodeId> inputs) {
    // Forward mode, since reverse mode would multiply the undefined untaken branch of a select by zero.
    ForwardPass pass(graph, outputs);
    const NodeId most_nodes = std::max(most_nodes_with_derivatives,
                                       most_growth * std::min(graph.size(), most_nodes_with_derivatives));
    std::vector<JacobianEntry> entries;
    for (int column = 0; column < std::ssize(inputs); ++column) {
        checkpoint();
        pass.append_column(column, inputs[column], entries);
        if (graph.size() > most_nodes || std::ssize(entries) > most_nodes_with_derivatives) {
            throw InputError(
                "the derivatives of this system need more than 8,000,000 operations. Use fewer unknowns or "
                "shorter equations, and make a sum that many equations share an unknown of its own");
        }
    }
    return entries;
}

NodeId derivative(Graph& graph, NodeId output, NodeId input) {
    const std::vector<JacobianEntry> entries = jacobian(graph, {&output, 1}, {&input, 1});
    return entries.empty() ? graph.number(0) : entries.front().node;
}

}  // namespace rootsweep
