#include "codegen/tape_program.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

#include "codegen/methods.hpp"
#include "expr/operations.hpp"
#include "kernel/lu.hpp"
#include "model/limits.hpp"

namespace rootsweep {
namespace {

using kernel::Opcode;
using kernel::u32;

/// No method holds more vectors at once.
constexpr int most_vectors = 10;
static_assert(limits::unknowns <= kernel::most_rows, "a pivot's key holds its row");

Opcode opcode_of(Op op) {
    return static_cast<Opcode>(static_cast<int>(op) - static_cast<int>(first_with_arguments));
}

/// An instruction before it has places in the workspace.
struct Step {
    Opcode opcode = Opcode::multiply_add;
    std::array<NodeId, 3> operands{};
    NodeId result = no_node;  ///< Absent for a copy to an output.
    int output = -1;          ///< The place of an output, which it writes in place of a temporary.
    int level = 0;
};

class Assembler {
public:
    Assembler(const Lowered& lowered, TapeProgram& program)
        : graph_(lowered.graph),
          program_(program),
          map_(program.map),
          zero_(graph_.number(0)),
          one_(graph_.number(1)),
          minus_one_(graph_.number(-1)),
          places_(graph_.size(), -1) {
        map_.inputs = map_.outputs + std::max(map_.unknowns, map_.equations);
        map_.uniforms = map_.inputs + map_.unknowns;
        map_.constants = map_.uniforms + static_cast<int>(lowered.uniforms.outputs.size());
        for (NodeId id = 0; id < graph_.size(); ++id) {
            const Node& node = graph_[id];
            if (node.op == Op::unknown) places_[id] = map_.inputs + node.immediate;
            if (node.op == Op::parameter) places_[id] = map_.uniforms + node.immediate;
        }
    }

    /// Plan every routine before placing any, since the temporaries come after all their constants.
    std::vector<Step> plan(const std::vector<NodeId>& outputs, const std::vector<int>& output_places) {
        std::vector<Step> steps = select_steps(outputs);
        std::vector<int> step_of(graph_.size(), -1);
        for (int position = 0; position < std::ssize(steps); ++position)
            step_of[steps[position].result] = position;
        for (std::size_t position = 0; position < outputs.size(); ++position) {
            const int source = std::exchange(step_of[outputs[position]], -1);
            if (source < 0) steps.push_back({.operands = {outputs[position], one_, zero_}});
            (source < 0 ? steps.back() : steps[source]).output = output_places[position];
        }
        for (Step& step : steps) {
            auto& [a, b, c] = step.operands;
            if (step.opcode == Opcode::multiply_add && is_literal(a)) std::swap(a, b);
            keep_if_literal(a);
            keep_if_literal(c);
        }
        schedule(steps);
        return steps;
    }

    /// A temporary's place is free again from the level after its last use.
    TapeProgram::Routine place(const std::vector<Step>& steps) {
        std::vector<std::size_t> last_use(graph_.size());
        for (std::size_t position = 0; position < steps.size(); ++position) {
            for (const NodeId operand : steps[position].operands) last_use[operand] = position;
        }
        TapeProgram::Routine routine;
        const int first_temporary = map_.constants + map_.constant_count;
        int never_used = first_temporary;
        std::vector<int> vacant;
        std::vector<int> vacated;
        for (std::size_t position = 0; position < steps.size(); ++position) {
            const Step& step = steps[position];
            int target = step.output;
            if (target < 0) {
                if (vacant.empty()) vacant.push_back(never_used++);
                target = vacant.back();
                vacant.pop_back();
            }
            if (step.result != no_node) places_[step.result] = target;
            const std::optional<double> immediate = graph_.exact_value(step.operands[1]);
            routine.immediates.push_back(immediate.value_or(0));
            const auto operand = [&](int which) { return static_cast<u32>(places_[step.operands[which]]); };
            routine.instructions.push_back(
                {static_cast<u32>(target) << kernel::Instruction::opcode_bits | static_cast<u32>(step.opcode),
                 operand(0), immediate ? kernel::Instruction::immediate : operand(1), operand(2)});
            for (const NodeId used : step.operands) {
                if (places_[used] < first_temporary || last_use[used] != position) continue;
                vacated.push_back(places_[used]);
                last_use[used] = steps.size();
            }
            if (position + 1 == steps.size() || steps[position + 1].level != step.level) {
                routine.level_ends.push_back(static_cast<int>(position) + 1);
                vacant.insert(vacant.end(), vacated.rbegin(), vacated.rend());
                vacated.clear();
            }
        }
        map_.free = std::max(map_.free, never_used);
        return routine;
    }

private:
    bool is_leaf(NodeId id) const { return operation(graph_[id].op).arity == 0; }
    bool is_literal(NodeId id) const { return graph_[id].op == Op::literal; }

    void keep_if_literal(NodeId id) {
        if (!is_literal(id) || places_[id] >= 0) return;
        places_[id] = map_.constants + map_.constant_count++;
        program_.constants.push_back(graph_.literal_of(id).value);
    }

    /// Spells sums and products as a * b + c, and folds a product into the only sum that uses it.
    std::vector<Step> select_steps(const std::vector<NodeId>& outputs) const {
        const std::vector<NodeId> nodes = graph_.reachable(outputs);
        std::vector<int> uses(graph_.size());
        for (const NodeId output : outputs) ++uses[output];
        for (const NodeId id : nodes) {
            for (const NodeId arg : graph_[id].args) {
                if (arg != no_node) ++uses[arg];
            }
        }
        std::vector<Step> steps;
        const auto folds = [&](NodeId id) { return graph_[id].op == Op::multiply && uses[id] == 1; };
        for (auto id = nodes.rbegin(); id != nodes.rend(); ++id) {
            if (is_leaf(*id) || uses[*id] == 0) continue;
            const Op op = graph_[*id].op;
            auto [a, b, c] = graph_[*id].args;
            Step& step = steps.emplace_back(Step{.result = *id});
            if (op == Op::add && (folds(a) || folds(b))) {
                if (!folds(a)) std::swap(a, b);
                step.operands = {graph_[a].args[0], graph_[a].args[1], b};
                uses[a] = 0;
            } else if (op == Op::add || op == Op::subtract) {
                step.operands = {b, op == Op::add ? one_ : minus_one_, a};
            } else if (op == Op::multiply || op == Op::negate) {
                step.operands = {a, op == Op::multiply ? b : minus_one_, zero_};
            } else {
                step.opcode = opcode_of(op);
                step.operands = {a, b == no_node ? zero_ : b, c == no_node ? zero_ : c};
            }
        }
        std::reverse(steps.begin(), steps.end());
        return steps;
    }

    /// Outputs run as early as they can, and temporaries as late, so that few are held at once.
    void schedule(std::vector<Step>& steps) const {
        std::vector<int> ready_at(graph_.size());
        for (Step& step : steps) {
            for (const NodeId operand : step.operands) step.level = std::max(step.level, ready_at[operand]);
            if (step.result != no_node) ready_at[step.result] = step.level + 1;
        }
        std::vector<int> needed_at(graph_.size(), std::numeric_limits<int>::max());
        for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
            if (step->output < 0) step->level = needed_at[step->result] - 1;
            for (const NodeId operand : step->operands)
                needed_at[operand] = std::min(needed_at[operand], step->level);
        }
        std::stable_sort(steps.begin(), steps.end(), [](const Step& a, const Step& b) {
            return std::pair(a.level, a.opcode) < std::pair(b.level, b.opcode);
        });
    }

    Graph graph_;
    TapeProgram& program_;
    kernel::WorkspaceMap& map_;
    NodeId zero_;
    NodeId one_;
    NodeId minus_one_;
    std::vector<int> places_;
};

}  // namespace

TapeProgram make_tape_program(const Lowered& lowered, Method method, MatrixOrder order) {
    const Needs needs = traits_of(method).needs;
    const int n = lowered.unknowns;
    const int m = static_cast<int>(lowered.residuals.size());
    const bool by_rows = order == MatrixOrder::by_rows;
    TapeProgram program;
    kernel::WorkspaceMap& map = program.map;
    map.unknowns = n;
    map.equations = m;
    map.stride = (by_rows ? n : m) | 1;  // Odd, so that neither rows nor columns share a bank of memory.
    map.outputs = needs == Needs::formula ? 0 : map.stride * (by_rows ? m : n);

    const auto vector_places = [&](int count) {
        std::vector<int> places(count);
        for (int position = 0; position < count; ++position) places[position] = map.outputs + position;
        return places;
    };
    Assembler assembler(lowered, program);
    const std::vector<Step> residuals = assembler.plan(lowered.residuals, vector_places(m));
    const std::vector<Step> start = assembler.plan(lowered.start, vector_places(n));
    const std::vector<Step> allowed = assembler.plan(lowered.allowed, vector_places(1));
    std::vector<int> places = vector_places(needs == Needs::formula ? n : m);
    for (const JacobianEntry& entry : lowered.jacobian) {
        places.push_back(by_rows ? entry.row * map.stride + entry.column
                                 : entry.column * map.stride + entry.row);
    }
    program.main = assembler.place(assembler.plan(lowered.main_outputs(), places));
    program.residuals = assembler.place(residuals);
    program.start = assembler.place(start);
    program.allowed = assembler.place(allowed);
    map.size = map.free + most_vectors * std::max(n, m) + (needs == Needs::dense ? n * (n | 1) : 0);
    if (map.size > 1 << (32 - kernel::Instruction::opcode_bits))
        throw std::logic_error("an instruction cannot address this workspace");
    return program;
}

}  // namespace rootsweep
