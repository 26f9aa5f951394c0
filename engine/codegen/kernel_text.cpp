#include "codegen/kernel_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "codegen/elimination.hpp"
#include "codegen/methods.hpp"
#include "codegen/special_text.hpp"
#include "codegen/tape_text.hpp"
#include "codegen/weighted_sums.hpp"
#include "expr/cost.hpp"
#include "kernel/embedded.hpp"

namespace rootsweep {
namespace {

/// In statements. Compilers take about a second for 2,500 of them, and more than in proportion beyond.
constexpr double largest_small_kernel = 12'000;
constexpr double statements_for_each_unknown = 60;
/// The dense copy for a minimum-norm step is reserved for every thread that a GPU can hold.
constexpr int most_unknowns_copied = 16;
/// Beyond this many operations an iteration, one SIMD vector already keeps a core busy.
constexpr double most_cost_for_two_vectors = 400;

constexpr double most_cost_fully_optimised = 250;

double linear_algebra_cost(const Lowered& lowered, Needs needs) {
    if (needs == Needs::formula) return 0;
    const double n = lowered.unknowns;
    if (needs == Needs::dense) return n * n * static_cast<double>(lowered.residuals.size() + 1);
    return static_cast<double>(Elimination(lowered).operation_count());
}

double node_count(const Lowered& lowered, const std::vector<NodeId>& outputs) {
    return static_cast<double>(lowered.graph.reachable(outputs).size());
}

/// It takes time to run, but none to compile.
double hidden_cost(const Lowered& lowered) {
    const bool has_any = lowered.graph.holds(Op::special) || lowered.graph.holds(Op::integral);
    return has_any ? hidden_cost(make_tape(lowered.graph, lowered.main_outputs())) : 0;
}

std::string function(std::string_view signature, const Statements& body, std::string_view result = "void") {
    return fmt::format("\n    template <class Real>\n    static RS_INLINE {} {} {{\n{}    }}\n", result,
                       signature, body.text());
}

void assign(Statements& body, std::string_view array, const std::vector<NodeId>& nodes) {
    for (std::size_t position = 0; position < nodes.size(); ++position) {
        body.add(fmt::format("{}[{}] = {};", array, position, body.value(nodes[position])));
    }
}

std::string evaluation(const Lowered& lowered, std::string_view name, const std::vector<NodeId>& outputs,
                       bool is_flow = false) {
    Statements body(lowered.graph, outputs);
    if (is_flow) body.take_reciprocal_roots();
    assign(body, "result", outputs);
    return function(fmt::format("{}(const Real* x, const Real* p, Real* result)", name), body);
}

std::string newton_step(const Lowered& lowered) {
    Statements body(lowered.graph, lowered.main_outputs());
    body.call_many_sines();
    Elimination(lowered).write(
        body, [&](int entry) { return body.value(lowered.jacobian[entry].node); },
        [&](int row) { return body.value(lowered.residuals[row]); });
    return function("newton_step(const Real* x, const Real* p, Real* step)", body, "MaskOf<Real>");
}

std::string linearization(const Lowered& lowered) {
    const std::vector<NodeId> outputs = lowered.main_outputs();
    Statements body(lowered.graph, outputs);
    body.call_many_sines();
    assign(body, "f", lowered.residuals);
    assign(body, "jacobian", {outputs.begin() + std::ssize(lowered.residuals), outputs.end()});

    std::string visits;
    for (std::size_t position = 0; position < lowered.jacobian.size(); ++position) {
        const JacobianEntry& entry = lowered.jacobian[position];
        visits += fmt::format("        visit({}, {}, jacobian[{}]);\n", entry.row, entry.column, position);
    }
    return function("linearize(const Real* x, const Real* p, Real* f, Real* jacobian)", body) +
           "\n    template <class Real, class Visit>\n"
           "    static RS_INLINE void each_entry(const Real* jacobian, const Visit& visit) {\n" +
           visits + "    }\n";
}

std::string solve(const Lowered& lowered) {
    Statements body(lowered.graph, {});
    Elimination(lowered).write(
        body, [](int entry) { return fmt::format("jacobian[{}]", entry); },
        [](int row) { return fmt::format("f[{}]", row); });
    return function("solve(const Real* jacobian, const Real* f, Real* step)", body, "MaskOf<Real>");
}

std::string_view scalar_name(const KernelChoice& choice) {
    return choice.single_precision ? "float" : "double";
}

MethodTraits traits_of(const KernelChoice& choice) {
    MethodTraits traits = traits_of(choice.method);
    if (choice.watching == Watching::stiff_orbits) traits.class_name = "StiffFlow";
    if (choice.watching == Watching::nothing || choice.method == Method::flow) return traits;
    return {traits.needs == Needs::formula ? "WatchedFormula" : "WatchedNewton", "kernel/methods/watched.hpp",
            traits.needs};
}

/// Of one step of an integrator, with its six stages.
double flow_step_cost(const Lowered& lowered, Watching watching) {
    const double n = lowered.unknowns;
    const double stages = 6 * node_count(lowered, lowered.residuals) +
                          node_count(lowered, lowered.time_to_switch) + node_count(lowered, lowered.fires) +
                          node_count(lowered, lowered.jump) + 50 * n;
    if (watching != Watching::stiff_orbits) return stages;
    return stages + node_count(lowered, lowered.main_outputs()) + (4 * n + 12) * n * n;
}

/// A multiprocessor has registers for 24 warps of threads with 80 each, 16 with 128, or 8 with 255.
int warps_held(const Lowered& lowered, const KernelChoice& choice, const Group& group) {
    constexpr int most_numbers_in_80_registers = 15;
    constexpr int most_numbers_in_128_registers = 32;
    const int numbers = group.rows * group.columns * (lowered.is_analytic ? 2 : 1);
    if (!group.stores_jacobian && numbers <= most_numbers_in_80_registers) return 24;
    return numbers > most_numbers_in_128_registers && !choice.single_precision ? 8 : 16;
}

std::string lane_sweep_text(const std::string& equations, const KernelChoice& choice, int vectors) {
    return fmt::format(R"(
namespace rootsweep::kernel {{

{0}
#if RS_GPU
using Lane = {1};
#else
using Lane = Lanes<{1}, {2}>;
#endif

}}  // namespace rootsweep::kernel

RS_ENTRY(rootsweep::kernel::Arguments<{1}>, arguments) {{
    using namespace rootsweep::kernel;
    sweep_small<SmallSpace<Equations, Lane>, {3}>(arguments);
}}
)",
                       equations, scalar_name(choice), vectors, traits_of(choice).class_name);
}

}  // namespace

/// At least a thread for each row, which keeps one start, and so a launch, short.
Group Group::for_system(const Lowered& lowered, Method method) {
    const auto share = [](int total, int takers) { return (total + takers - 1) / takers; };
    const Needs needs = traits_of(method).needs;
    if (needs != Needs::newton_step && needs != Needs::elimination && needs != Needs::minimum_norm)
        return {.warps = share(lowered.unknowns, warp_size)};
    const int n = lowered.unknowns / (lowered.is_analytic ? 2 : 1);
    // The fastest of a few shapes on an H100, at 20, 32, 64 and 128 unknowns.
    Group group = lowered.unknowns <= 16   ? Group{1, 2}
                  : lowered.unknowns <= 24 ? Group{1, 4}
                  : lowered.unknowns <= 32 ? Group{1, 2}
                  : lowered.unknowns <= 64 ? Group{4, 4}
                                           : Group{8, 8};
    group.stores_jacobian = needs != Needs::newton_step ||
                            !is_mostly_multiples(lowered.without_repeated_columns(), n * lowered.unknowns);
    group.rows = share(n, group.warps * warp_size / group.parts);
    group.columns = share(n, group.parts);
    return group;
}

double iteration_cost(const Lowered& lowered, Method method, Watching watching) {
    if (method == Method::flow) return 4 * (flow_step_cost(lowered, watching) + 6 * hidden_cost(lowered));
    const Needs needs = traits_of(method).needs;
    const double step = node_count(lowered, lowered.main_outputs()) + linear_algebra_cost(lowered, needs) +
                        hidden_cost(lowered);
    return needs == Needs::newton_step || needs == Needs::formula ? step : 4 * step;
}

bool fits_small_layout(const Lowered& lowered, Method method, Watching watching) {
    if (method == Method::flow) return 2 * flow_step_cost(lowered, watching) <= largest_small_kernel;
    const Needs needs = traits_of(method).needs;
    if (needs == Needs::minimum_norm && lowered.unknowns > most_unknowns_copied) return false;
    const double evaluations = node_count(lowered, lowered.main_outputs()) +
                               2 * node_count(lowered, lowered.residuals) +
                               statements_for_each_unknown * lowered.unknowns;
    return evaluations <= largest_small_kernel &&
           evaluations + 4 * linear_algebra_cost(lowered, needs) <= largest_small_kernel;
}

std::string equations_text(const Lowered& lowered, Method method) {
    std::string text = fmt::format(
        "struct Equations {{\n"
        "    static constexpr int unknowns = {};\n"
        "    static constexpr int equations = {};\n"
        "    static constexpr int entries = {};\n"
        "    static constexpr int uniforms = {};\n",
        lowered.unknowns, lowered.residuals.size(), lowered.jacobian.size(), lowered.uniforms.outputs.size());
    text += fmt::format("    static constexpr bool is_parameter_plane = {};\n", !lowered.start.empty());
    text += fmt::format("    static constexpr bool has_conditions = {};\n", !lowered.allowed.empty());
    text += fmt::format("    static constexpr bool has_switches = {};\n", !lowered.time_to_switch.empty());
    text += fmt::format("    static constexpr bool has_events = {};\n", !lowered.fires.empty());
    text += evaluation(lowered, "residuals", lowered.residuals, method == Method::flow);
    if (!lowered.start.empty()) text += evaluation(lowered, "start", lowered.start);
    if (!lowered.allowed.empty()) text += evaluation(lowered, "allowed", lowered.allowed);
    if (!lowered.time_to_switch.empty())
        text += evaluation(lowered, "time_to_switch", lowered.time_to_switch);
    if (!lowered.fires.empty())
        text += evaluation(lowered, "fires", lowered.fires) + evaluation(lowered, "jump", lowered.jump);
    const Needs needs = traits_of(method).needs;
    if (needs == Needs::formula) {
        text += evaluation(lowered, "next", lowered.next);
    } else if (needs == Needs::dense) {
        text += linearization(lowered);
    } else {
        const bool exchanges_rows = Elimination(lowered).exchanges_rows();
        text += fmt::format("\n    static constexpr bool exchanges_rows = {};\n", exchanges_rows);
        if (needs != Needs::newton_step || !exchanges_rows) text += linearization(lowered);
        text += needs == Needs::newton_step ? newton_step(lowered) : solve(lowered);
    }
    return text + "};\n";
}

std::string small_kernel_text(const Lowered& lowered, const KernelChoice& choice) {
    const MethodTraits method = traits_of(choice);
    const double cost = iteration_cost(lowered, choice.method, choice.watching);
    const int vectors = cost <= most_cost_for_two_vectors ? 2 : 1;
    return std::string(cost - 4 * hidden_cost(lowered) > most_cost_fully_optimised ? light_optimisation
                                                                                   : "") +
           kernel_source_for(lowered.graph, {"kernel/lanes.hpp", method.header, "kernel/sweep_small.hpp"},
                             choice.single_precision) +
           lane_sweep_text(equations_text(lowered, choice.method), choice, vectors);
}

std::string taped_kernel_text(const Lowered& lowered, const KernelChoice& choice) {
    const MethodTraits method = traits_of(choice);
    if (method.needs != Needs::newton_step || !choice.plane.empty() || !lowered.suits_lanes()) return "";
    // Its elimination is dense, while the built-in kernel skips zeros.
    constexpr double most_wasted_operations = 20'000;
    const double dense_cost = std::pow(lowered.unknowns, 3) / 3;
    if (dense_cost > most_wasted_operations + 4 * linear_algebra_cost(lowered, method.needs)) return "";
    const std::string text = taped_equations_text(lowered, choice.single_precision);
    if (text.empty()) return "";
    return kernel_source(
               {"kernel/lanes.hpp", method.header, "kernel/taped_equations.hpp", "kernel/sweep_small.hpp"}) +
           lane_sweep_text(text, choice, 1);
}

std::string large_kernel_text(const Lowered& lowered, const KernelChoice& choice, const Group& group) {
    const MethodTraits method = traits_of(choice);
    std::string switches =
        fmt::format("#define RS_LAUNCH_BOUNDS __launch_bounds__({}, {})\n", group.warps * Group::warp_size,
                    std::max(1, warps_held(lowered, choice, group) / group.warps));
    switches += fmt::format("#define RS_UNKNOWNS {}\n#define RS_EQUATIONS {}\n", lowered.unknowns,
                            lowered.residuals.size());
    if (!group.stores_jacobian) switches += "#define RS_UNSTORED_JACOBIAN\n";
    if (group.warps > 1) switches += "#define RS_WIDE_GROUPS\n";
    if (group.parts > 0) {
        switches += fmt::format("#define RS_TILE_SHAPE {}, {}, {}, {}, {}\n", lowered.is_analytic,
                                group.warps, group.parts, group.rows, group.columns);
    }
    if (!choice.plane.empty()) switches += "#define RS_PARAMETER_PLANE\n";
    return switches + tape_source_for(lowered.graph, {method.header, "kernel/sweep_large.hpp"}) +
           fmt::format(R"(
RS_ENTRY(rootsweep::kernel::Arguments<{0}>, arguments) {{
    using namespace rootsweep::kernel;
    {1}
    sweep_large<{0}, {2}>(arguments, workspace);
}}
)",
                       scalar_name(choice),
                       group.workspace_is_shared
                           ? fmt::format("extern __shared__ {} workspace[];", scalar_name(choice))
                           : "auto* workspace = claim_workspace(arguments);",
                       method.class_name);
}

std::string tracker_kernel_text() {
    return kernel_source({"kernel/paths/sweep.hpp"}) + R"(
RS_ENTRY(rootsweep::kernel::Arguments<double>, arguments) {
    using namespace rootsweep::kernel;
    sweep_paths<PolynomialHomotopy<double>>(arguments);
}
)";
}

std::string sparse_kernel_text() {
    return R"(#define RS_WIDE_GROUPS
#define RS_LAUNCH_BOUNDS __launch_bounds__(rootsweep::kernel::sparse_block, rootsweep::kernel::sparse_blocks_held)
)" + kernel_source({"kernel/sparse/sweep.hpp"}) +
           R"(
RS_ENTRY(rootsweep::kernel::Arguments<double>, arguments) {
    using namespace rootsweep::kernel;
    extern __shared__ double workspace[];
    sweep_sparse<double>(arguments, workspace);
}
)";
}

}  // namespace rootsweep
