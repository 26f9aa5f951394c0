#include "sweep/mixed.hpp"
#include "kernel/starts.hpp"
#include "sweep/start_plan.hpp"
#include "sweep/watch.hpp"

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

bool floats_suffice(Engine& wide_engine, Engine& narrow_engine, const Problem& problem, const Job& job,
                    double iteration_cost) {
    const std::vector<Axis> box = search_box(problem);
    if (!box_fits_floats(box)) return false;
    const double fewest = job.descends ? 16 : 4;
    const IndexRange range{0, static_cast<std::uint64_t>(
                                  std::clamp(operations_to_spend_on_probing / iteration_cost, fewest, 64.0))};
    Job probe{.iteration = job.iteration,
              .starts = Starts::sampled(Sampler::sobol, box, 0, range.count),
              .may_stand_in = job.may_stand_in,
              .descends = job.descends};
    probe.iteration.tolerance.reset();
    probe.iteration.precision = Precision::double_;
    const Ends wide = run_to_ends(wide_engine, problem, probe, range);
    probe.iteration.precision = Precision::single;
    const Ends narrow = run_to_ends(narrow_engine, problem, probe, range);
    // A descent in floats does not leave a minimum, but may well stop short of it.
    probe.starts = Starts::listed(wide.endpoints);
    const Ends restarted = job.descends ? narrow : run_to_ends(narrow_engine, problem, probe, range);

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

bool floats_can_follow(const Job& job) {
    constexpr double least_tolerance = 1e-6;
    const Watch& watch = *job.watch;
    const kernel::WatchRules& rules = watch.rules;
    const auto fits = [](const kernel::WatchedAxis& axis) {
        return axis.error_floor > 1 / widest_scale && axis.least_scale < widest_scale &&
               std::abs(axis.origin) <= 4 * axis.least_scale;
    };
    return job.iteration.method == Method::flow && !job.iteration.until && !job.wants_endpoints &&
           job.iteration.tolerance >= least_tolerance && !watch.is_stiff && !rules.has_switches &&
           !rules.has_events && rules.period == 0 && rules.blind_until == 0 &&
           rules.first_step > 1 / widest_scale && rules.first_step < widest_scale &&
           std::ranges::all_of(watch.axes, fits);
}

bool follow_again_in_doubles(Engine& engine, const Problem& problem, const Job& job,
                             const LaunchResult& launch, const LaunchSink& sink, const Stop& stop) {
    const int n = problem.unknown_count();
    const bool trusts_escapes =
        std::ranges::all_of(job.watch->axes, [](const auto& axis) { return axis.far < widest_scale; });
    kernel::StartPlan<double> plan{};
    Tables tables;
    describe_starts(plan, tables, problem, Tape(), job, launch.range);
    tables.bind(tables.bytes().data());
    std::vector<std::uint64_t> open;
    std::vector<double> starts;
    for (std::uint64_t index = launch.range.first; index < launch.range.end(); ++index) {
        const Outcome outcome = launch.fates[index - launch.range.first].outcome;
        if (outcome == Outcome::root || (outcome == Outcome::diverged && trusts_escapes)) continue;
        open.push_back(index);
        starts.resize(starts.size() + n);
        double* start = &starts[starts.size() - n];
        kernel::make_start(plan, n, index, start);
    }
    Job again = job;
    again.iteration.precision = Precision::double_;
    again.starts = Starts::listed(starts);
    const Ends ends = open.empty() ? Ends() : run_to_ends(engine, problem, again, {0, open.size()}, stop);
    if (ends.fates.size() < open.size()) return false;

    std::vector<std::uint64_t> candidates;
    std::vector<double> endpoints;
    for (std::size_t k = 0; k < open.size(); ++k) {
        const Fate& fate = launch.fates[open[k] - launch.range.first] = ends.fates[k];
        if (fate.outcome != Outcome::limit && fate.outcome != Outcome::stalled) continue;
        candidates.push_back(open[k]);
        std::copy_n(&ends.endpoints[k * n], n, std::back_inserter(endpoints));
    }
    sink({.range = launch.range,
          .candidates = candidates,
          .candidate_endpoints = endpoints,
          .fates = launch.fates});
    return true;
}

void finish_in_doubles(Engine& engine, const Problem& problem, const Job& job, const LaunchResult& launch,
                       const LaunchSink& sink) {
    if (launch.candidates.empty()) return sink(launch);
    Job again{.iteration = job.iteration,
              .starts = Starts::listed(launch.candidate_endpoints),
              .may_stand_in = job.may_stand_in,
              .descends = job.descends};
    again.iteration.precision = Precision::double_;
    const std::size_t unknowns = problem.unknown_count();
    const Ends ends = run_to_ends(engine, problem, again, {0, launch.candidates.size()});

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
