#include "codegen/statements.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "codegen/special_text.hpp"
#include "expr/special/special.hpp"

namespace rootsweep {

namespace {

/// Equal for the two parts of one complex value.
std::array<NodeId, 4> key_of(const Node& node) {
    special::Call call = special::Call::of(node.immediate);
    call.is_imaginary = false;
    return {call.immediate(), node.args[0], node.args[1], node.args[2]};
}

}  // namespace

Statements::Statements(const Graph& graph, const std::vector<NodeId>& outputs)
    : graph_(graph), defined_(graph.size()) {
    for (const NodeId id : graph.reachable(outputs)) {
        const Node& node = graph[id];
        defined_[id] = operation(node.op).arity == 0;
        if (node.op == Op::integral) integrals_.push_back(id);
        if (node.op == Op::special)
            parts_[key_of(node)][special::Call::of(node.immediate).is_imaginary ? 1 : 0] = id;
        if (node.op != Op::sin && node.op != Op::cos) continue;
        auto& pair = sine_and_cosine_.try_emplace(node.args[0], no_node, no_node).first->second;
        (node.op == Op::sin ? pair.first : pair.second) = id;
    }
}

void Statements::call_many_sines() {
    constexpr std::size_t most_inlined = 32;
    if (sine_and_cosine_.size() > most_inlined) sincos_ = "called_sincos";
}

void Statements::add(std::string_view line) {
    text_.append("        ").append(line) += '\n';
}

std::string Statements::value(NodeId id) {
    for (std::vector<NodeId> pending{id}; !pending.empty();) {
        const NodeId top = pending.back();
        if (graph_[top].op == Op::integral && !defined_[top]) define_integrals(top);
        if (defined_[top]) {
            pending.pop_back();
            continue;
        }
        const auto& args = graph_[top].args;
        const auto* missing = std::find_if(args.begin(), args.end(),
                                           [&](NodeId arg) { return arg != no_node && !defined_[arg]; });
        if (missing != args.end()) {
            pending.push_back(*missing);
            continue;
        }
        define(top);
        pending.pop_back();
    }
    return spelling(id);
}

std::string Statements::spelling(NodeId id) const {
    const Node& node = graph_[id];
    if (node.op == Op::literal) {
        const std::string digits = fmt::format("{}", graph_.literal_of(id).value);
        return "Real(" + digits + (digits.find_first_of(".e") == std::string::npos ? ".0)" : ")");
    }
    if (node.op == Op::abscissa) return "s";
    if (node.op == Op::unknown) return fmt::format("x[{}]", node.immediate);
    if (node.op == Op::parameter) return fmt::format("p[{}]", node.immediate);
    return fmt::format("v{}", id);
}

void Statements::define_special(NodeId id) {
    const Node& node = graph_[id];
    std::array<std::string, 2> names;
    for (const int part : {0, 1}) {
        const std::optional<NodeId> used = parts_.at(key_of(node))[part];
        names[part] = used ? spelling(*used) : fmt::format("unused{}", id);
        defined_[used.value_or(id)] = true;
    }
    const auto [n, x, y] = node.args;
    add(fmt::format("Real {}, {};", names[0], names[1]));
    add(special_statement(
        node.immediate,
        fmt::format("{}, {}, {}", spelling(n), spelling(x), y == no_node ? "Real(0)" : spelling(y)), names[0],
        names[1]));
}

/// One loop serves all the integrals that share a step with this one, as its derivatives do.
void Statements::define_integrals(NodeId first) {
    const auto define_inputs = [&](const std::vector<NodeId>& loop) {
        for (const NodeId id : loop) {
            for (const NodeId argument : graph_[id].args) {
                if (argument != no_node && !graph_.is_in_loop(argument)) value(argument);
            }
        }
    };
    const std::vector<NodeId> own = graph_.loop_of(graph_[first].args[0]);
    define_inputs(own);
    if (defined_[first]) return;
    std::vector<NodeId> group{first};
    for (const NodeId other : integrals_) {
        if (other == first || defined_[other]) continue;
        const auto is_waiting = [&](NodeId id) {
            return id != other && graph_[id].op == Op::integral && !defined_[id];
        };
        const auto is_shared = [&](NodeId id) {
            return graph_[id].args[0] != no_node && graph_.depends_on_unknowns(id) &&
                   std::ranges::binary_search(own, id);
        };
        const std::vector<NodeId> loop = graph_.loop_of(graph_[other].args[0]);
        if (std::ranges::none_of(loop, is_shared) ||
            std::ranges::any_of(graph_.reachable({&other, 1}), is_waiting))
            continue;
        define_inputs(loop);
        group.push_back(other);
    }
    const std::vector<bool> outside = defined_;
    add(fmt::format("Real sums{}[{}];", first, group.size()));
    add(fmt::format("integrate<{}>(sums{}, [&](const Real& s, Real* integrands) RS_LAMBDA {{", group.size(),
                    first));
    for (std::size_t k = 0; k < group.size(); ++k)
        add(fmt::format("integrands[{}] = {};", k, value(graph_[group[k]].args[0])));
    add("});");
    defined_ = outside;
    for (std::size_t k = 0; k < group.size(); ++k) {
        add(fmt::format("const Real v{} = sums{}[{}];", group[k], first, k));
        defined_[group[k]] = true;
    }
}

void Statements::define(NodeId id) {
    const Node& node = graph_[id];
    const std::string a = spelling(node.args[0]);
    defined_[id] = true;
    if (node.op == Op::special) return define_special(id);
    if (node.op == Op::sin || node.op == Op::cos) {
        const auto [sine, cosine] = sine_and_cosine_.at(node.args[0]);
        if (sine != no_node && cosine != no_node) {
            add(fmt::format("Real v{0}, v{1};", sine, cosine));
            add(fmt::format("math::{}({}, v{}, v{});", sincos_, a, sine, cosine));
            defined_[sine] = defined_[cosine] = true;
            return;
        }
    }
    std::string formula;
    if (node.op == Op::add || node.op == Op::subtract || node.op == Op::multiply) {
        formula = fmt::format("{} {} {}", a,
                              node.op == Op::add        ? '+'
                              : node.op == Op::subtract ? '-'
                                                        : '*',
                              spelling(node.args[1]));
    } else if (node.op == Op::negate) {
        formula = "-" + a;
    } else if (takes_reciprocal_roots_ && node.op == Op::divide && graph_[node.args[1]].op == Op::sqrt) {
        formula = fmt::format("{} * reciprocal_root({})", a, spelling(graph_[node.args[1]].args[0]));
    } else {
        // An operator takes two arguments, even if it uses one.
        const Operation& row = operation(node.op);
        formula = fmt::format("math::{}({}", row.name, a);
        if (!row.traits) formula += ", " + (row.arity > 1 ? spelling(node.args[1]) : a);
        formula += row.arity > 2 ? ", " + spelling(node.args[2]) + ')' : ")";
    }
    add(fmt::format("const Real v{} = {};", id, formula));
}

}  // namespace rootsweep
