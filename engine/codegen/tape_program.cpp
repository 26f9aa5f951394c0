#include "codegen/tape_program.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "codegen/methods.hpp"
#include "codegen/sparsity.hpp"
#include "codegen/weighted_sums.hpp"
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
    std::vector<WeightedTerm> terms;  ///< Of a weighted sum.

    std::vector<NodeId> inputs() const {
        std::vector<NodeId> nodes(operands.begin(), operands.end());
        for (const WeightedTerm& term : terms) nodes.push_back(term.source);
        return nodes;
    }
};

/// Steps that run before all those of the next phase. A routine without loops has one.
struct Phase {
    std::vector<Step> steps;
    NodeId integral = no_node;  ///< If the steps are its loop.
    int abscissa = 0;           ///< As in `kernel::LoopHead`.
};

class Assembler {
public:
    Assembler(const Lowered& lowered, std::size_t interleaving, TapeProgram& program)
        : graph_(lowered.graph),
          interleaving_(interleaving),
          program_(program),
          map_(program.map),
          zero_(graph_.number(0)),
          one_(graph_.number(1)),
          minus_one_(graph_.number(-1)),
          places_(graph_.size(), -1) {
        map_.inputs = map_.outputs + std::max(map_.unknowns, map_.equations);
        map_.uniforms = map_.inputs + (lowered.fires.empty() ? map_.unknowns : 2 * map_.unknowns + 1);
        map_.constants = map_.uniforms + static_cast<int>(lowered.uniforms.outputs.size());
        for (NodeId id = 0; id < graph_.size(); ++id) {
            const Node& node = graph_[id];
            if (node.op == Op::unknown) places_[id] = map_.inputs + node.immediate;
            if (node.op == Op::parameter) places_[id] = map_.uniforms + node.immediate;
        }
    }

    /// Makes the output at a place wait so many levels, and with it the temporaries that only it needs.
    void delay(int place, int levels) {
        delays_.resize(std::max<std::size_t>(delays_.size(), place + 1));
        delays_[place] = levels;
    }

    /// Plan every routine before placing any, since the temporaries come after all their constants.
    std::vector<Phase> plan(const std::vector<NodeId>& outputs, const std::vector<int>& output_places) {
        std::vector<Phase> phases;
        is_kept_.assign(graph_.size(), false);
        for (const NodeId id :
             graph_.holds(Op::integral) ? graph_.reachable(outputs) : std::vector<NodeId>()) {
            if (graph_[id].op != Op::integral) continue;
            // What a loop reads is worked out before it, and kept in places of its own.
            const NodeId body = graph_[id].args[0];
            std::vector<NodeId> inputs;
            std::vector<int> places;
            for (const NodeId member : graph_.loop_of(body)) {
                for (const NodeId input : graph_[member].args) {
                    if (input == no_node || graph_.is_in_loop(input) || is_leaf(input) ||
                        std::ranges::count(inputs, input) > 0)
                        continue;
                    inputs.push_back(input);
                    places.push_back(reserve(1));
                }
            }
            phases.push_back({plan_steps(inputs, places)});
            for (const NodeId input : inputs) is_kept_[input] = true;
            const int abscissa = reserve(3);
            phases.push_back({plan_steps({body}, {abscissa + 1}), id, abscissa});
            is_kept_[id] = true;
        }
        phases.push_back({plan_steps(outputs, output_places)});
        return phases;
    }

    /// Makes the Jacobian's entries the first `count` terms, each at its place. The values that they are
    /// multiples of replace them among the outputs, of which they are the last. An entry that is not a
    /// `multiple` stays an output, and its term leaves it alone.
    TapeProgram::Routine take_entry_terms(const std::vector<bool>& multiple, int count,
                                          std::vector<NodeId>& outputs, std::vector<int>& output_places) {
        keep_if_literal(one_);
        TapeProgram::Routine routine;
        routine.weights.resize(count);
        routine.sources.resize(count, places_[one_]);
        std::vector<int> homes = places_;
        const std::size_t first = outputs.size() - multiple.size();
        std::size_t kept = first;
        for (std::size_t k = first; k < outputs.size(); ++k) {
            const auto [id, place] = std::pair(outputs[k], output_places[k]);
            if (!multiple[k - first]) {
                routine.leave_alone(place);
                outputs[kept] = id;
                output_places[kept++] = place;
                continue;
            }
            const auto [weight, source] = is_literal(id) ? WeightedTerm{graph_.literal_of(id).value, one_}
                                                         : as_weighted_term(graph_, id);
            if (homes[source] < 0) {
                outputs[kept] = source;
                output_places[kept++] = homes[source] = reserve(1);
            }
            routine.weights[place] = weight;
            routine.sources[place] = homes[source];
        }
        outputs.resize(kept);
        output_places.resize(kept);
        return routine;
    }

    TapeProgram::Routine place(const std::vector<Phase>& phases, TapeProgram::Routine routine = {}) {
        std::vector<int>& ends = routine.level_ends;
        for (const Phase& phase : phases) {
            const std::size_t head = ends.size();
            if (phase.integral != no_node) {
                ends.insert(ends.end(), {0, phase.abscissa});
                places_[graph_.abscissa(0)] = phase.abscissa;
                places_[phase.integral] = phase.abscissa + 2;
            }
            place_steps(phase.steps, routine);
            if (phase.integral != no_node) ends[head] = -static_cast<int>(ends.size() - head - 2);
        }
        return routine;
    }

private:
    /// Places that no temporary takes.
    int reserve(int count) {
        program_.constants.resize(map_.constant_count += count);
        return map_.constants + map_.constant_count - count;
    }

    std::vector<Step> plan_steps(const std::vector<NodeId>& outputs, const std::vector<int>& output_places) {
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
            if (step.opcode == Opcode::special) keep_if_literal(b);  // Its immediate names the function.
            keep_if_literal(c);
        }
        schedule(steps);
        return steps;
    }

    /// A temporary's place is free again from the level after its last use.
    void place_steps(const std::vector<Step>& steps, TapeProgram::Routine& routine) {
        std::vector<std::size_t> last_use(graph_.size());
        for (std::size_t position = 0; position < steps.size(); ++position) {
            for (const NodeId operand : steps[position].inputs()) last_use[operand] = position;
        }
        const int first_temporary = map_.constants + map_.constant_count;
        int never_used = first_temporary;
        std::vector<int> vacant;
        std::vector<int> vacated;
        std::size_t level_begin = 0;
        for (std::size_t position = 0; position < steps.size(); ++position) {
            const Step& step = steps[position];
            int target = step.output;
            if (target < 0) {
                if (vacant.empty()) vacant.push_back(never_used++);
                target = vacant.back();
                vacant.pop_back();
            }
            if (step.result != no_node) places_[step.result] = target;
            const bool is_special = step.opcode == Opcode::special;
            const std::optional<double> immediate =
                is_special ? std::nullopt : graph_.exact_value(step.operands[1]);
            routine.immediates.push_back(is_special ? graph_[step.result].immediate : immediate.value_or(0));
            const auto operand = [&](int which) { return static_cast<u32>(places_[step.operands[which]]); };
            routine.instructions.push_back(
                {static_cast<u32>(target) << kernel::Instruction::opcode_bits | static_cast<u32>(step.opcode),
                 operand(0), immediate ? kernel::Instruction::immediate : operand(1), operand(2)});
            for (const NodeId used : step.inputs()) {
                if (places_[used] < first_temporary || last_use[used] != position) continue;
                vacated.push_back(places_[used]);
                last_use[used] = steps.size();
            }
            if (position + 1 == steps.size() || steps[position + 1].level != step.level) {
                place_terms(std::span(steps).subspan(level_begin, position + 1 - level_begin), routine);
                level_begin = position + 1;
                routine.level_ends.push_back(static_cast<int>(routine.instructions.size()));
                vacant.insert(vacant.end(), vacated.rbegin(), vacated.rend());
                vacated.clear();
            }
        }
        map_.free = std::max(map_.free, never_used);
    }

    /// Completes the weighted sums of a level, which is the last of the routine so far. Those of a warp have
    /// their terms interleaved, so that it reads them together.
    void place_terms(std::span<const Step> level, TapeProgram::Routine& routine) const {
        const std::size_t first_instruction = routine.instructions.size() - level.size();
        for (std::size_t first = 0; first < level.size(); first += interleaving_) {
            const std::size_t count = std::min(interleaving_, level.size() - first);
            const auto is_sum = [](const Step& one) { return !one.terms.empty(); };
            const std::size_t sums = std::ranges::count_if(level.subspan(first, count), is_sum);
            const std::size_t step = 2 * sums > interleaving_ ? interleaving_ : count;
            const std::size_t first_term = routine.weights.size();
            for (std::size_t k = 0; k < count; ++k) {
                const std::vector<WeightedTerm>& terms = level[first + k].terms;
                if (terms.empty()) continue;
                routine.weights.resize(std::max(routine.weights.size(), first_term + step * terms.size()));
                routine.sources.resize(routine.weights.size());
                for (std::size_t t = 0; t < terms.size(); ++t) {
                    routine.weights[first_term + t * step + k] = terms[t].weight;
                    routine.sources[first_term + t * step + k] = places_[terms[t].source];
                }
                routine.instructions[first_instruction + first + k].a = static_cast<u32>(first_term + k);
                routine.instructions[first_instruction + first + k].b = static_cast<u32>(terms.size());
                routine.immediates[first_instruction + first + k] = static_cast<double>(step);
            }
        }
    }

    bool is_leaf(NodeId id) const { return operation(graph_[id].op).arity == 0 || is_kept_[id]; }
    bool is_literal(NodeId id) const { return graph_[id].op == Op::literal; }

    void keep_if_literal(NodeId id) {
        if (!is_literal(id) || places_[id] >= 0) return;
        places_[id] = map_.constants + map_.constant_count++;
        program_.constants.push_back(graph_.literal_of(id).value);
    }

    /// Spells sums and products as a * b + c, and folds a product into the only sum that uses it.
    std::vector<Step> select_steps(const std::vector<NodeId>& outputs) const {
        const std::vector<NodeId> nodes = graph_.reachable(outputs);
        SumFinder sums(graph_, outputs, is_kept_);
        std::vector<Step> steps;
        const auto folds = [&](NodeId id) {
            return graph_[id].op == Op::multiply && sums.uses(id) == 1 && !is_kept_[id];
        };
        for (auto id = nodes.rbegin(); id != nodes.rend(); ++id) {
            if (is_leaf(*id) || sums.uses(*id) == 0) continue;
            const Op op = graph_[*id].op;
            auto [a, b, c] = graph_[*id].args;
            Step& step = steps.emplace_back(Step{.result = *id});
            if (WeightedSum sum = sums.take_sum(*id); !sum.terms.empty()) {
                step.opcode = Opcode::weighted_sum;
                step.operands = {zero_, zero_, sum.rest == no_node ? zero_ : sum.rest};
                step.terms = std::move(sum.terms);
            } else if (op == Op::add && (folds(a) || folds(b))) {
                if (!folds(a)) std::swap(a, b);
                step.operands = {graph_[a].args[0], graph_[a].args[1], b};
                sums.absorb(a);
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
            for (const NodeId operand : step.inputs()) step.level = std::max(step.level, ready_at[operand]);
            if (step.output >= 0 && step.output < std::ssize(delays_)) step.level += delays_[step.output];
            if (step.result != no_node) ready_at[step.result] = step.level + 1;
        }
        std::vector<int> needed_at(graph_.size(), std::numeric_limits<int>::max());
        for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
            // A function takes a GPU as long as many levels, so where those are delayed the functions stay
            // together.
            const bool stays = !delays_.empty() && step->opcode < Opcode::weighted_sum && step->level < 2;
            if (step->output < 0 && !stays) step->level = needed_at[step->result] - 1;
            for (const NodeId operand : step->inputs())
                needed_at[operand] = std::min(needed_at[operand], step->level);
        }
        std::stable_sort(steps.begin(), steps.end(), [](const Step& a, const Step& b) {
            return std::pair(a.level, a.opcode) < std::pair(b.level, b.opcode);
        });
    }

    Graph graph_;
    std::size_t interleaving_;
    TapeProgram& program_;
    kernel::WorkspaceMap& map_;
    NodeId zero_;
    NodeId one_;
    NodeId minus_one_;
    std::vector<int> places_;
    std::vector<int> delays_;
    std::vector<bool> is_kept_;  // An earlier phase of the routine in planning has worked it out.
};

void require_addressable(const kernel::WorkspaceMap& map) {
    if (map.size > 1 << (32 - kernel::Instruction::opcode_bits))
        throw std::logic_error("an instruction cannot address this workspace");
}

/// If all the equations of a large system ran side by side, their temporaries would fill a GPU's shared
/// memory or a CPU's cache. So they begin one after another.
void stagger_equations(Assembler& assembler, const Lowered& lowered, int first_residual) {
    constexpr std::int64_t nodes_of_a_level = 1000;
    const auto levels_for = [&](int row) {
        return static_cast<int>(std::int64_t{row} * lowered.graph.size() / nodes_of_a_level /
                                lowered.unknowns);
    };
    for (int row = 0; row < lowered.unknowns; ++row) assembler.delay(first_residual + row, levels_for(row));
    for (int place = 0; const JacobianEntry& entry : lowered.jacobian)
        assembler.delay(place++, levels_for(entry.row));
}

}  // namespace

TapeProgram make_tape_program(const Lowered& lowered) {
    TapeProgram program{.map = {lowered.unknowns, static_cast<int>(lowered.residuals.size())}};
    std::vector<int> places(lowered.residuals.size());
    std::iota(places.begin(), places.end(), 0);
    Assembler assembler(lowered, 1, program);
    program.residuals = assembler.place(assembler.plan(lowered.residuals, places));
    program.map.size = program.map.free;
    require_addressable(program.map);
    return program;
}

TapeProgram make_tape_program(const Lowered& lowered, Method method, MatrixOrder order, const Group& group) {
    const Needs needs = traits_of(method).needs;
    const int n = lowered.unknowns;
    const int m = static_cast<int>(lowered.residuals.size());
    const bool by_rows = order == MatrixOrder::by_rows;
    TapeProgram program;
    kernel::WorkspaceMap& map = program.map;
    map.unknowns = n;
    map.equations = m;
    if (by_rows) map.sparsity = sparsity_of(lowered);
    map.stride = (by_rows ? n : m) | 1;  // Odd, so that neither rows nor columns share a bank of memory.
    map.outputs = needs == Needs::formula || !group.stores_jacobian ? 0 : map.stride * (by_rows ? m : n);
    const bool is_listed = order == MatrixOrder::listed;
    if (is_listed) map.outputs = static_cast<int>(lowered.jacobian.size());

    const auto vector_places = [&](int count) {
        std::vector<int> places(count);
        for (int position = 0; position < count; ++position) places[position] = map.outputs + position;
        return places;
    };
    Assembler assembler(lowered, by_rows ? 1 : kernel::Instruction::widest_step, program);
    if (is_listed) stagger_equations(assembler, lowered, map.outputs);
    const std::vector<Phase> residuals = assembler.plan(lowered.residuals, vector_places(m));
    const std::vector<Phase> start = assembler.plan(lowered.start, vector_places(n));
    const std::vector<Phase> allowed = assembler.plan(lowered.allowed, vector_places(1));
    const std::vector<Phase> time_to_switch = assembler.plan(lowered.time_to_switch, vector_places(1));
    const std::vector<Phase> fires = assembler.plan(lowered.fires, vector_places(1));
    const std::vector<Phase> jump = assembler.plan(lowered.jump, vector_places(n));
    std::vector<int> places = vector_places(needs == Needs::formula ? n : m);
    const int halves = lowered.is_analytic ? 2 : 1;
    for (const auto& [row, column, node] : lowered.jacobian) {
        if (is_listed) {
            places.push_back(static_cast<int>(places.size()) - m);
            continue;
        }
        if (group.stores_jacobian) {
            places.push_back(by_rows ? row * map.stride + column : column * map.stride + row);
            continue;
        }
        const int j = column / halves;
        places.push_back(row % halves + halves * kernel::place_in_tiles(row / halves, j / group.parts,
                                                                        j % group.parts, group.parts,
                                                                        group.height()));
    }
    std::vector<NodeId> outputs = lowered.main_outputs();
    TapeProgram::Routine entries;
    if (!group.stores_jacobian) {
        entries = assembler.take_entry_terms(std::vector(lowered.jacobian.size(), true),
                                             halves * group.height() * group.columns * group.parts, outputs,
                                             places);
    } else if (!is_listed && is_mostly_multiples(lowered, map.outputs)) {
        constexpr int batch = kernel::Routine<double>::batch;
        const int count = (map.outputs + batch - 1) / batch * batch;
        entries = assembler.take_entry_terms(find_multiples(lowered), count, outputs, places);
        entries.entry_terms = count;
        for (int place = map.outputs; place < count; ++place) entries.leave_alone(place);
    }
    program.main = assembler.place(assembler.plan(outputs, places), std::move(entries));
    program.residuals = assembler.place(residuals);
    program.start = assembler.place(start);
    program.allowed = assembler.place(allowed);
    program.time_to_switch = assembler.place(time_to_switch);
    program.fires = assembler.place(fires);
    program.jump = assembler.place(jump);
    map.size = map.free + most_vectors * std::max(n, m) + (needs == Needs::dense ? n * (n | 1) : 0);
    require_addressable(map);
    return program;
}

}  // namespace rootsweep
