// The order is measured from the lengths d of three steps in a row, as log(d3/d2) / log(d2/d1) (Cordero and
// Torregrosa's approximated computational order). Doubles run out of digits before a method of order 4 has
// settled, so a method that is a formula is followed on in high precision.

#include "study/convergence.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "arithmetic/interval_evaluator.hpp"
#include "codegen/formula.hpp"
#include "numeric/linearization.hpp"
#include "roots/trace.hpp"

namespace rootsweep {
namespace {

/// Enough for three clean steps of order 16. Expressions such as f(y)/f(z) lose half of these to
/// cancellation.
constexpr Bits precise_bits = 8192;
constexpr double clean_bits = precise_bits / 3.0;
/// Faster methods end sooner. A linear one has settled by then.
constexpr int most_precise_steps = 40;
constexpr std::size_t most_precise_paths = 9;
/// A step of doubles that is shorter than this share of the point is mostly rounding error.
constexpr double clean_share = 1e-13;

/// From the logarithms of the steps' lengths.
std::optional<double> last_order(const std::vector<double>& lengths) {
    if (lengths.size() < 3) return std::nullopt;
    const double later = lengths.end()[-1] - lengths.end()[-2];
    const double earlier = lengths.end()[-2] - lengths.end()[-3];
    return later < 0 && earlier < 0 ? std::optional(later / earlier) : std::nullopt;
}

std::optional<double> order_in_doubles(const std::vector<TraceStep>& path) {
    std::vector<double> lengths;
    for (const TraceStep& step : std::span(path).subspan(1)) {
        if (step.step_length > clean_share * largest_magnitude(step.x))
            lengths.push_back(std::log(step.step_length));
    }
    return last_order(lengths);
}

std::optional<double> precise_order(const Problem& problem, const Tape& formula,
                                    const std::vector<TraceStep>& path, const Stop& stop) {
    constexpr std::size_t steps_before_the_end = 3;
    RealVector x;
    for (const double coordinate : path[path.size() - std::min(path.size(), steps_before_the_end + 1)].x)
        x.emplace_back(coordinate, precise_bits);
    std::vector<double> lengths;
    for (int step = 0; step < most_precise_steps && !stop.due(); ++step) {
        const auto next = enclose(formula, problem.parameters(), IntervalVector(x.begin(), x.end()),
                                  EdgeRule::assume_equal);
        if (std::ranges::any_of(next, &DecoratedInterval::empty)) break;
        double length = -HUGE_VAL;
        for (std::size_t i = 0; i < x.size(); ++i) {
            const Real before = std::exchange(x[i], next[i].range.middle());
            length = std::max(length, (x[i] - before).log2());
        }
        if (!std::isfinite(length) || (!lengths.empty() && length < lengths.front() - clean_bits)) break;
        lengths.push_back(length);
    }
    return last_order(lengths);
}

}  // namespace

PathFigures measure_paths(const Problem& problem, const Iteration& iteration,
                          std::span<const std::vector<double>> starts, const Stop& stop) {
    std::optional<Tape> formula;
    if (iteration.method == Method::halley || iteration.method == Method::custom) {
        Graph graph = problem.system().graph;
        const std::vector<NodeId> next = next_point_formula(problem, iteration.method, iteration.name, graph);
        formula = make_tape(graph, next);
    }
    const std::size_t stride = formula ? starts.size() / most_precise_paths + 1 : 1;
    std::vector<double> orders;
    double evaluations = 0;
    double steps = 0;
    for (std::size_t position = 0; position < starts.size() && !stop.due(); position += stride) {
        const std::vector<TraceStep> path = trace_path(problem, iteration, starts[position]);
        if (path.size() < 2) continue;
        evaluations += path.back().evaluations + path.back().jacobians;
        steps += static_cast<double>(path.size() - 1);
        if (const auto order =
                formula ? precise_order(problem, *formula, path, stop) : order_in_doubles(path))
            orders.push_back(*order);
    }

    PathFigures figures;
    if (steps > 0) figures.evaluations_per_step = evaluations / steps;
    if (iteration.method == Method::halley) figures.evaluations_per_step = 3;
    if (iteration.method == Method::custom)
        figures.evaluations_per_step = std::max(1, problem.system().calls_per_step.at(iteration.name));
    std::ranges::sort(orders);
    if (!orders.empty()) figures.order = orders[orders.size() / 2];
    return figures;
}

}  // namespace rootsweep
