#include "sweep/sparse_program.hpp"

#include <cfloat>

#include "arithmetic/box_evaluator.hpp"
#include "codegen/exact_lowering.hpp"
#include "numeric/newton.hpp"
#include "sweep/tape_tables.hpp"

namespace rootsweep {
namespace {

/// Beyond these the kernel would refuse the factors, or a few threads' workspaces would fill their budget.
constexpr double most_solver_operations = 8e6;
constexpr std::size_t most_tape_steps = 1 << 19;

bool has_plain_operations(const Tape& tape) {
    const auto is_special = [](const Node& step) { return step.op == Op::special; };
    return tape.loops.empty() && std::ranges::none_of(tape.steps, is_special);
}

std::optional<FactorPattern> choose_pivots(const Problem& problem) {
    const Tape& tape = problem.linearization();
    if (tape.steps.size() > most_tape_steps || !has_plain_operations(tape)) return std::nullopt;
    std::vector<double> parameters;
    for (const Parameter& parameter : problem.system().parameters)
        parameters.push_back(parameter.value.value);
    std::vector<double> x = starting_guess(problem);
    const std::vector<double> scales = scales_at(problem, x);
    Linearization linearization(problem);
    SparseSolver<double> solver(problem.unknown_count());
    for (int attempt = 0; attempt < 2; ++attempt) {
        linearization.evaluate(x, parameters);
        solver.clear();
        // In its scale, so that no unit decides which equation an unknown is matched with.
        linearization.for_each_slope(
            [&](int row, int column, double slope) { solver.add(row, column, slope * scales[column]); });
        solver.order();
        if (solver.operations() > most_solver_operations) return std::nullopt;
        if (solver.factor()) {
            SparseFactors factors;
            solver.get_factors(factors);
            return FactorPattern::of(problem.jacobian(), factors.rows, factors.columns);
        }
        // A guess or a parameter of zero often makes the Jacobian singular.
        for (std::size_t i = 0; const double share : generic_direction(x.size(), 0)) {
            x[i] += std::abs(share) * scales[i] / 8;
            ++i;
        }
        std::ranges::replace(parameters, 0.0, 1.0);
    }
    return std::nullopt;
}

double step_cost_of(const Problem& problem, const FactorPattern& pattern) {
    constexpr std::size_t passes_over_the_factors = 4;
    return static_cast<double>(problem.linearization().steps.size() + pattern.updates +
                               passes_over_the_factors * pattern.slots.size());
}

/// The kernel gets `value` for a number in `range`.
kernel::UniformError error_of(interval::Interval range, double value) {
    return {interval::reach(range, value), 0};
}

}  // namespace

std::optional<double> sparse_step_cost(const Problem& problem) {
    const std::optional<FactorPattern> pattern = choose_pivots(problem);
    return pattern ? std::optional(step_cost_of(problem, *pattern)) : std::nullopt;
}

SparseProgram::SparseProgram(const Problem& problem, bool for_gpu)
    : is_for_gpu(for_gpu),
      pattern(choose_pivots(problem).value()),
      step_cost(step_cost_of(problem, pattern)) {
    for (kernel::SparseStep& step : pattern.steps) {
        const Range& range = problem.system().unknowns[step.unknown].range;
        step.least_scale = range.log ? std::abs(range.low.value) : 1;
        step.greatest_scale = range.width() > 0 ? range.width() : 1;
    }
    const Lowered lowered = lower_with_parameters(problem);
    uniforms = lowered.uniforms;
    quick = make_tape_program(lowered, Method::newton, MatrixOrder::listed);

    const Lowered unrounded = lower_exactly(problem);
    exact = make_tape_program(unrounded, Method::newton, MatrixOrder::listed);
    BoxEvaluator evaluate(unrounded.uniforms);
    const std::vector<Bounds> parameters(problem.parameters().size());
    for (const interval::Enclosure& constant : evaluate({}, parameters).subspan(parameters.size())) {
        exact_constants.push_back(is_finite(constant) ? middle(constant.range) : NAN);
        constant_errors.push_back(error_of(constant.range, exact_constants.back()));
    }
}

void SparseProgram::describe(kernel::SparsePlan& plan, Tables& tables, const Problem& problem,
                             const Job& job) const {
    plan.unknowns = problem.unknown_count();
    plan.slot_count = static_cast<int>(pattern.slots.size());
    plan.parameter_count = static_cast<int>(problem.parameters().size());
    plan.is_monotone = job.iteration.method != Method::newton;
    plan.certifies = job.sparse->certifies;
    tables.add(plan.pattern, pattern.slots);
    tables.add(plan.steps, pattern.steps);
    const auto add = [&](kernel::Rounds& rounds, const std::vector<kernel::Update>& updates) {
        tables.add(rounds.updates, updates);
        rounds.count = static_cast<int>(updates.size()) -
                       (is_for_gpu ? kernel::Rounds::group * kernel::Rounds::width : 0);
    };
    add(plan.factor, elimination.factor);
    add(plan.forward, elimination.forward);
    add(plan.backward, elimination.backward);
    describe_tape(plan.quick, tables, quick);
    if (!plan.certifies) return;

    describe_tape(plan.exact, tables, exact);
    tables.add(plan.exact_constants, exact_constants);
    std::vector<kernel::UniformError> errors;
    for (const Number& parameter : problem.parameters())
        errors.push_back(error_of(as_interval(bounds_of(parameter)), parameter.value));
    for (const int position : job.sparse->varied) errors[position] = {DBL_MIN, DBL_EPSILON};
    errors.insert(errors.end(), constant_errors.begin(), constant_errors.end());
    tables.add(plan.uniform_errors, errors);
}

}  // namespace rootsweep
