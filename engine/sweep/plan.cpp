#include "sweep/plan.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "codegen/objective_text.hpp"
#include "model/initial_values.hpp"
#include "sweep/data_plan.hpp"
#include "sweep/homotopy.hpp"
#include "sweep/sparse_program.hpp"
#include "sweep/wide_kernels.hpp"

namespace rootsweep {
namespace {

constexpr double usual_iterations = 40;
/// Operations a second on each multiprocessor or core, well below what slow ones reach.
constexpr double cautious_gpu_speed = 4e9;
constexpr double cautious_cpu_speed = 2e9;
constexpr double large_layout_slowdown = 10;
/// If a multiprocessor's shared memory holds the workspaces of fewer warps than this, global memory serves
/// better.
constexpr std::size_t fewest_warps_sharing = 4;

void use_large_layout(Plan& plan, Device& device, const Lowered& lowered, const KernelChoice& choice,
                      Layout layout, const Stop& stop) {
    const bool on_gpu = device.info().backend == Backend::cuda;
    if (!on_gpu) {
        plan.tape = make_tape_program(lowered, choice.method, MatrixOrder::by_rows);
        if (layout == Layout::best) plan.program = builtin_kernel_in_lanes(lowered, choice);
        plan.lanes = plan.program ? WideKernels::starts_at_once : 1;
        if (!plan.program) plan.program = builtin_kernel(choice);
        return;
    }
    Group& group = plan.group = Group::for_system(lowered, choice.method);
    plan.tape =
        make_tape_program(lowered.without_repeated_columns(), choice.method, MatrixOrder::by_columns, group);
    group.workspace_is_shared =
        device.info().shared_bytes / plan.workspace_bytes() * group.warps >= fewest_warps_sharing;
    plan.program = device.compile(large_kernel_text(lowered, choice, group), stop);
}

/// Empty if the large layout must serve.
std::string small_layout_text(const DeviceInfo& device, const Lowered& lowered, const KernelChoice& choice) {
    const bool fits = fits_small_layout(lowered, choice.method, choice.watching);
    std::string text = device.backend == Backend::cpu && (choice.is_hurried || !fits)
                           ? taped_kernel_text(lowered, choice)
                           : "";
    return text.empty() && fits ? small_kernel_text(lowered, choice) : text;
}

/// Its `speed` is for a start of unit cost, since the data may change.
std::shared_ptr<const Plan> make_descent_plan(Device& device, const Problem& problem,
                                              const KernelChoice& choice, const Stop& stop) {
    if (!choice.plane.empty())
        throw InputError("a parameter plane is for equations, but the text asks for minima");
    const DeviceInfo& info = device.info();
    const auto plan = std::make_shared<Plan>();
    plan->descends = true;
    plan->iteration_cost = 1;
    plan->speed = (info.backend == Backend::cuda ? cautious_gpu_speed : cautious_cpu_speed) *
                  info.processors / usual_iterations;
    if (info.can_compile && suits_generated_code(problem)) {
        const ObjectiveKernel kernel = objective_kernel(problem, choice.single_precision);
        try {
            plan->program = device.compile(kernel.text, stop);
            plan->single_precision = choice.single_precision;
            plan->uniforms = kernel.uniforms;
            return plan;
        } catch (const MachineError& error) {
            if (info.backend != Backend::cpu) throw;
            plan->note = std::string("using the slower built-in kernel: ") + error.what();
        }
    }
    Graph graph;
    std::vector<NodeId> parameters(problem.parameters().size());
    for (int position = 0; position < std::ssize(parameters); ++position)
        parameters[position] = graph.parameter(position);
    plan->uniforms = make_tape(graph, parameters);
    plan->program = builtin_descent(problem);
    plan->speed = plan->speed / large_layout_slowdown;
    return plan;
}

/// Its `speed` is for a step of unit cost.
std::shared_ptr<const Plan> make_tracking_plan(Device& device, const Stop& stop) {
    const bool on_gpu = device.info().backend == Backend::cuda;
    const auto plan = std::make_shared<Plan>();
    plan->tracks = true;
    plan->iteration_cost = 1;
    plan->speed = cautious_cpu_speed * device.info().processors / Homotopy::usual_steps;
    plan->program = on_gpu ? device.compile(tracker_kernel_text(), stop) : builtin_tracker();
    return plan;
}

std::shared_ptr<const Plan> make_sparse_plan(Device& device, const Problem& problem, const Stop& stop) {
    const bool on_gpu = device.info().backend == Backend::cuda;
    const auto plan = std::make_shared<Plan>();
    plan->sparse = std::make_shared<const SparseProgram>(problem, on_gpu);
    plan->uniforms = plan->sparse->uniforms;
    plan->iteration_cost = plan->sparse->step_cost;
    plan->speed = cautious_cpu_speed * device.info().processors / (usual_iterations * plan->iteration_cost);
    plan->program = on_gpu ? device.compile(sparse_kernel_text(), stop) : builtin_sparse();
    return plan;
}

}  // namespace

std::uint64_t Plan::width(const DeviceInfo& device, const Problem& problem) const {
    const bool on_gpu = device.backend == Backend::cuda;
    const std::uint64_t processors = device.processors;
    // Simulations differ widely in length, so each worker gets several.
    if (descends && team_size(problem) > 0) return processors * (on_gpu ? 1024 / team_size(problem) : 8);
    if (descends) return processors * (!on_gpu ? 1 : shares_rows(problem) ? 8 : 256);
    if (sparse) return processors * (on_gpu ? kernel::sparse_blocks_held : kernel::most_sparse_lanes);
    if (tape)
        return on_gpu ? processors * std::max(1, 4 / group.warps) : processors * (lanes > 1 ? 2 * lanes : 1);
    return processors * (on_gpu ? 256 : 32);
}

std::shared_ptr<const Plan> make_plan(Device& device, const Problem& problem, const KernelChoice& choice,
                                      Layout layout, const Stop& stop) {
    if (choice.is_sparse) return make_sparse_plan(device, problem, stop);
    require_searchable(problem.system());
    if (choice.tracks) return make_tracking_plan(device, stop);
    if (choice.descends) return make_descent_plan(device, problem, choice, stop);
    const DeviceInfo& info = device.info();
    const Lowered lowered = lower(problem, choice.method, choice.iteration, choice.plane);
    const auto plan = std::make_shared<Plan>();
    plan->single_precision = choice.single_precision;
    plan->uniforms = lowered.uniforms;
    plan->iteration_cost = iteration_cost(lowered, choice.method, choice.watching);
    const std::string text =
        layout == Layout::best && info.can_compile ? small_layout_text(info, lowered, choice) : "";
    if (!text.empty()) {
        try {
            plan->program = device.compile(text, stop);
        } catch (const MachineError& error) {
            if (info.backend != Backend::cpu) throw;
            plan->note = std::string("using the slower built-in kernel: ") + error.what();
        }
    }
    if (!plan->program) {
        // The large layout follows orbits only in doubles.
        KernelChoice large = choice;
        plan->single_precision = large.single_precision =
            choice.single_precision && choice.watching == Watching::nothing;
        use_large_layout(*plan, device, lowered, large, layout, stop);
    }

    const double operations =
        (info.backend == Backend::cuda ? cautious_gpu_speed : cautious_cpu_speed) * info.processors;
    plan->speed =
        operations / (usual_iterations * plan->iteration_cost * (plan->tape ? large_layout_slowdown : 1));
    return plan;
}

}  // namespace rootsweep
