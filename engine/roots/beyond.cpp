#include "roots/beyond.hpp"

#include <algorithm>
#include <cmath>

#include "model/assumed_ranges.hpp"
#include "numeric/periodic.hpp"
#include "roots/hunts/explorer.hpp"
#include "roots/ladder.hpp"

namespace rootsweep {
namespace {

using Point = std::vector<double>;

constexpr std::size_t most_roots = 3;
constexpr std::size_t most_judged = 8;
/// Endpoints that agree to this share are taken for one, so that only one is judged.
constexpr double same_place = 1e-6;

/// How far beyond the assumed ranges a point lies, in their widths. 0 if it breaks a range of the text's.
double distance_beyond(const System& system, const Point& x) {
    double distance = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        const Unknown& unknown = system.unknowns[i];
        const double value = wrapped(unknown, x[i]);
        const double excess = std::max(unknown.range.low.value - value, value - unknown.range.high.value);
        if (excess > 0 && !unknown.range_is_assumed) return 0;
        distance = std::max(distance, excess / unknown.range.width());
    }
    return distance;
}

bool is_among(const std::vector<Point>& points, const Point& x) {
    return std::ranges::any_of(points, [&](const Point& known) {
        return std::ranges::equal(
            known, x, [](double a, double b) { return std::abs(a - b) <= same_place * (1 + std::abs(a)); });
    });
}

bool meets_conditions(const Problem& problem, const Point& x) {
    Evaluator conditions(problem.conditions());
    return std::ranges::all_of(conditions(x, problem.parameter_values()),
                               [](double truth) { return truth == 1; });
}

}  // namespace

std::vector<Point> converged_points(const Problem& problem, std::vector<Axis> box, Iteration iteration,
                                    const Stop& stop) {
    const auto count = static_cast<std::uint64_t>(std::clamp(2e5 / iteration_work(problem), 4.0, 256.0));
    iteration.precision = Precision::double_;
    const Starts starts = Starts::sampled(Sampler::sobol, std::move(box), 0, count);
    const Ends ends = run_to_ends(*open_builtin_engine(), problem, {iteration, starts}, {0, count}, stop);
    const std::size_t n = problem.unknown_count();
    std::vector<Point> points;
    for (std::size_t k = 0; k < ends.fates.size(); ++k) {
        const std::span<const double> point = std::span(ends.endpoints).subspan(k * n, n);
        if (ends.fates[k].outcome == Outcome::root) points.emplace_back(point.begin(), point.end());
    }
    return points;
}

std::vector<Point> roots_beyond_assumed_ranges(const Problem& problem, const Iteration& iteration,
                                               const Stop& stop) {
    const System& system = problem.system();
    std::vector<Point> candidates;
    // Starts in the box overshoot a steep function's root, so wider boxes are tried as well.
    for (const double scale : {1.0, 10.0, 1000.0}) {
        std::vector<Axis> box = search_box(problem);
        for (int i = 0; i < problem.unknown_count(); ++i) {
            if (problem.system().unknowns[i].range_is_assumed)
                box[i] = {scale * box[i].low, scale * box[i].high};
        }
        for (Point& x : converged_points(problem, std::move(box), iteration, stop)) {
            if (distance_beyond(system, x) > 0 && meets_conditions(problem, x) && !is_among(candidates, x))
                candidates.push_back(std::move(x));
        }
        if (!candidates.empty()) break;
    }
    std::ranges::stable_sort(candidates, {}, [&](const Point& x) { return distance_beyond(system, x); });
    candidates.resize(std::min(candidates.size(), most_judged));
    std::vector<Point> roots;
    for (const Point& candidate : candidates) {
        const Judgement there = judge_point(problem, candidate, {.ignore_box = true, .stop = stop});
        if (there.kind != Judgement::Kind::root || distance_beyond(system, there.root.x) == 0 ||
            is_among(roots, there.root.x))
            continue;
        roots.push_back(there.root.x);
        if (roots.size() == most_roots) break;
    }
    return roots;
}

}  // namespace rootsweep
