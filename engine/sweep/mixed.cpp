#include "sweep/mixed.hpp"

#include <algorithm>
#include <cmath>

namespace rootsweep {
namespace {

constexpr double operations_to_spend_on_probing = 2e5;
/// Floats reach from 1e-38 to 1e38; methods square what they meet.
constexpr double widest_scale = 1e15;
/// Floats must place a start to this share of its range.
constexpr double finest_share = 1e-4;

bool box_fits_floats(const std::vector<Axis>& box) {
    return std::all_of(box.begin(), box.end(), [](const Axis& axis) {
        const double largest = std::max(std::abs(axis.low), std::abs(axis.high));
        const double smallest =
            axis.log ? std::min(std::abs(axis.low), std::abs(axis.high)) : axis.high - axis.low;
        return largest < widest_scale && smallest > 1 / widest_scale &&
               axis.high - axis.low > finest_share * 100 * largest;
    });
}

bool broke_down(const Fate& fate) {
    return fate.outcome == Outcome::diverged || fate.outcome == Outcome::singular ||
           fate.outcome == Outcome::domain;
}

}  // namespace

Ends run_to_ends(Engine& engine, const Problem& problem, Job job, IndexRange range, const Stop& stop) {
    job.labels = false;
    job.wants_fates = job.wants_endpoints = true;
    Ends ends;
    engine.run(
        problem, job, range,
        [&](const LaunchResult& launch) {
            ends.fates.insert(ends.fates.end(), launch.fates.begin(), launch.fates.end());
            ends.endpoints.insert(ends.endpoints.end(), launch.endpoints.begin(), launch.endpoints.end());
        },
        stop);
    return ends;
}

bool floats_suffice(Engine& builtin, const Problem& problem, Iteration iteration, double iteration_cost) {
    const std::vector<Axis> box = search_box(problem);
    if (!box_fits_floats(box)) return false;
    const IndexRange range{0, static_cast<std::uint64_t>(
                                  std::clamp(operations_to_spend_on_probing / iteration_cost, 4.0, 64.0))};
    const Starts sample = Starts::sampled(Sampler::sobol, box, 0, range.count);
    iteration.tolerance.reset();
    iteration.precision = Precision::double_;
    const Ends wide = run_to_ends(builtin, problem, {iteration, sample}, range);
    iteration.precision = Precision::single;
    const Ends narrow = run_to_ends(builtin, problem, {iteration, sample}, range);
    const Ends restarted = run_to_ends(builtin, problem, {iteration, Starts::listed(wide.endpoints)}, range);

    int converged = 0;
    int lost = 0;
    for (std::size_t start = 0; start < range.count; ++start) {
        if (wide.fates[start].outcome != Outcome::root) continue;
        ++converged;
        bool stays = restarted.fates[start].outcome == Outcome::root;
        const bool is_exact_by_underflow = narrow.fates[start].outcome == Outcome::root &&
                                           narrow.fates[start].iterations == 1 &&
                                           wide.fates[start].iterations > 2;
        for (std::size_t i = 0; i < box.size(); ++i) {
            const double end = wide.endpoints[start * box.size() + i];
            const double drift = std::abs(restarted.endpoints[start * box.size() + i] - end);
            stays = stays && drift <= 10 * finest_share * (std::abs(end) + box[i].high - box[i].low);
        }
        if (!stays || is_exact_by_underflow || broke_down(narrow.fates[start])) ++lost;
    }
    return converged > 0 && 4 * lost <= converged;
}

void finish_in_doubles(Engine& engine, const Problem& problem, Iteration iteration,
                       const LaunchResult& launch, const LaunchSink& sink) {
    iteration.precision = Precision::double_;
    const std::size_t unknowns = problem.unknown_count();
    const Ends ends = run_to_ends(engine, problem, {iteration, Starts::listed(launch.candidate_endpoints)},
                                  {0, launch.candidates.size()});

    // Where doubles do not converge, as at some multiple roots, the judge gets the float's endpoint.
    std::vector<double> endpoints(launch.candidate_endpoints.begin(), launch.candidate_endpoints.end());
    for (std::size_t candidate = 0; candidate < launch.candidates.size(); ++candidate) {
        if (ends.fates[candidate].outcome != Outcome::root) continue;
        std::copy_n(&ends.endpoints[candidate * unknowns], unknowns, &endpoints[candidate * unknowns]);
    }
    LaunchResult finished = launch;
    finished.candidate_endpoints = endpoints;
    sink(finished);
}

}  // namespace rootsweep
