#include "verdict/triage.hpp"

#include <cfloat>
#include <cmath>
#include <numbers>

#include "expr/operations.hpp"
#include "verdict/placement.hpp"

namespace rootsweep {
namespace {

// Both against the scales. An isolated root of multiplicity m leaves stride^m, which must exceed the blur.
constexpr double blur = 1e-14;
constexpr double stride = 0.02;

/// The usual relative error of a special function in doubles.
constexpr double special_error = 1e-14;

constexpr double log2_dependent = -22;

/// Whether each residual is within a running bound on its rounding error, for unknowns that are blurred.
bool within_rounding(const Problem& problem, const std::vector<double>& x, const std::vector<double>& scales,
                     std::vector<double>& values, std::vector<double>& errors) {
    const Tape& tape = problem.residuals();
    std::size_t at = 1;  // An absent argument, -1, reads the spare first element.
    for (const Node& step : tape.steps) {
        const double a = values[step.args[0] + 1];
        const double b = values[step.args[1] + 1];
        const double c = values[step.args[2] + 1];
        const double a_error = errors[step.args[0] + 1];
        const double b_error = errors[step.args[1] + 1];
        double value = std::numbers::pi;
        double error = 0;
        if (step.op == Op::literal) {
            value = tape.literals[step.immediate].value;
        } else if (step.op == Op::parameter) {
            value = problem.parameter_values()[step.immediate];
        } else if (step.op == Op::unknown) {
            value = x[step.immediate];
            error = blur * scales[step.immediate];
        } else if (step.op == Op::add || step.op == Op::subtract) {
            value = step.op == Op::add ? a + b : a - b;
            error = a_error + b_error;
        } else if (step.op == Op::multiply) {
            value = a * b;
            error = std::abs(a) * b_error + (std::abs(b) + b_error) * a_error;
        } else if (step.op == Op::select) {
            value = apply_to_doubles(step, a, b, c);
            error = a != 0 ? b_error : errors[step.args[2] + 1];
        } else if (step.op != Op::pi) {
            value = apply_to_doubles(step, a, b, c);
            error = std::fmax(0, std::abs(apply_to_doubles(step, a + a_error, b, c) - value));
            if (b_error > 0)
                error += std::fmax(0, std::abs(apply_to_doubles(step, a, b + b_error, c) - value));
            if (const double c_error = errors[step.args[2] + 1]; c_error > 0)
                error += std::fmax(0, std::abs(apply_to_doubles(step, a, b, c + c_error) - value));
            if (step.op == Op::special) error += special_error * std::abs(value);
        }
        values[at] = value;
        errors[at++] = error + DBL_EPSILON * std::abs(value);
    }
    return std::all_of(tape.outputs.begin(), tape.outputs.end(),
                       [&](NodeId output) { return std::abs(values[output + 1]) <= 8 * errors[output + 1]; });
}

}  // namespace

Triage::Triage(const Problem& problem)
    : problem_(problem),
      model_(problem),
      conditions_(problem.conditions()),
      direction_(generic_direction(problem.unknown_count(), 3)),
      values_(problem.residuals().steps.size() + 1),
      errors_(values_.size()) {}

bool Triage::settle(std::vector<double>& x) {
    double last = 4 * stride;
    for (int iteration = 0; iteration < 100; ++iteration) {
        if (within_rounding(problem_, x, scales_, values_, errors_)) return true;
        if (!model_.linearise(x, scales_, log2_dependent)) return false;
        const std::vector<double> step = model_.step();
        double size = 0;
        for (const double component : step) size = std::max(size, std::abs(component));
        if (!(size > 0 && size < 0.95 * last)) return false;
        // Steps that shrink slowly approach a multiple curve, and the rest of their series is taken at once.
        const bool sums = iteration % 3 == 2 && size > 0.4 * last;
        const double factor = sums ? 1 / (1 - size / last) : 1;
        for (std::size_t i = 0; i < x.size(); ++i) x[i] += factor * step[i] * scales_[i];
        last = sums ? 4 * size : size;
    }
    return false;
}

bool Triage::is_inside(const std::vector<double>& x) {
    for (std::size_t i = 0; i < x.size(); ++i) {
        const Unknown& unknown = problem_.system().unknowns[i];
        const double beyond = std::max(unknown.range.low.value - x[i], x[i] - unknown.range.high.value);
        if (!unknown.periodic && beyond > 8 * blur * scales_[i]) return false;
    }
    const std::span<const double> truths = conditions_(x, problem_.parameter_values());
    return std::all_of(truths.begin(), truths.end(), [](double truth) { return truth == 1; });
}

RoughVerdict Triage::assess(std::span<const double> point) {
    scales_ = scales_at(problem_, point);
    std::vector<double> x(point.begin(), point.end());
    if (!settle(x) || !model_.linearise(x, scales_, log2_dependent)) return {};
    RoughVerdict rough{.settles = true, .inside = is_inside(x), .rank = model_.basis().rank()};
    if (rough.rank == problem_.unknown_count()) return rough;

    std::vector<double> tangent = direction_;
    model_.basis().project_out(tangent);
    double largest = DBL_MIN;
    for (const double component : tangent) largest = std::max(largest, std::abs(component));
    for (const double side : {stride, -stride}) {
        std::vector<double> further = x;
        for (std::size_t i = 0; i < x.size(); ++i) further[i] += side * tangent[i] / largest * scales_[i];
        rough.on_curve = settle(further) && scaled_distance(further, x, scales_) > stride / 2;
        if (rough.on_curve) break;
    }
    return rough;
}

}  // namespace rootsweep
