#include "roots/beyond.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/assumed_ranges.hpp"
#include "roots/conclusion.hpp"
#include "roots/homotopy/paths.hpp"
#include "roots/judge/regular.hpp"
#include "roots/ladder.hpp"
#include "roots/proof/infinity.hpp"
#include "roots/sparse/sparse_search.hpp"
#include "search/suggested_starts.hpp"
#include "sweep/mixed.hpp"
#include "sweep/settings.hpp"

namespace rootsweep {
namespace {

using Point = std::vector<double>;

/// In starts times `iteration_work`.
constexpr double scouting_work = 4e5;
constexpr double scouting_seconds = 1;
constexpr std::size_t most_judged = 512;
constexpr int most_judged_carefully = 16;
/// Endpoints that agree to this share are taken for one, so that only one is judged.
constexpr double same_place = 1e-6;
/// An unknown that takes so many values beyond its range, in equations that can repeat, is taken to go on.
constexpr int values_that_go_on = 12;
/// Of roots that go on, or of the points of a curve, at least so many are kept.
constexpr std::size_t fewest_kept = 3;
/// A range this much larger leaves the sampler few starts near zero.
constexpr double diluting_growth = 4;
constexpr double far_proof_seconds = 0.5;

/// A range that repeating equations fill with roots must not grow past what can be listed.
double most_growth(const Problem& problem) {
    return may_repeat(problem.residuals()) ? 1e4 : 1e12;
}

bool is_beyond(const Unknown& unknown, double value) {
    return unknown.range_is_assumed && (value < unknown.range.low.value || value > unknown.range.high.value);
}

/// How far from zero the unknowns with no range are, in decades.
double remoteness(const System& system, const Point& x) {
    double sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i)
        sum += system.unknowns[i].range_is_assumed ? std::log10(1 + std::abs(x[i])) : 0;
    return sum;
}

bool is_same_value(double a, double b) {
    return std::abs(a - b) <= same_place * (1 + std::abs(a));
}

bool is_among(const std::vector<Point>& points, const Point& x) {
    return std::ranges::any_of(
        points, [&](const Point& known) { return std::ranges::equal(known, x, is_same_value); });
}

/// The different endpoints of starts at all scales, the nearest to zero first.
std::vector<Point> candidates_of(const Problem& problem, const Stop& stop) {
    const auto count =
        static_cast<std::size_t>(std::clamp(scouting_work / iteration_work(problem), 24.0, 1024.0));
    const SuggestedStarts suggested(problem);
    Random random(0);
    std::vector<Point> candidates;
    // Newton's method goes furthest, and the hybrid one is not thrown off by a flat stretch.
    for (const Method method : {Method::newton, Method::hybrid}) {
        Points starts = suggested.draw(count, random);
        if (has_guess(problem)) std::ranges::copy(starting_guess(problem), back_inserter(starts));
        for (Point& x : converged_points(problem, starts, with_method_chosen({}, problem, method), stop)) {
            if (is_allowed(problem, x) && !is_among(candidates, x)) candidates.push_back(std::move(x));
        }
    }
    std::ranges::stable_sort(candidates, {}, [&](const Point& x) { return remoteness(problem.system(), x); });
    candidates.resize(std::min(candidates.size(), most_judged));
    return candidates;
}

bool is_overdetermined(const Problem& problem) {
    return problem.equation_count() > problem.unknown_count();
}

/// Along a valley the sums differ by rounding alone, and the first is the nearest.
const Point& least_squares_among(const Problem& problem, const std::vector<Point>& points) {
    Evaluator evaluate(problem.residuals());
    return *std::ranges::min_element(
        points, [](double a, double b) { return a < b * (1 - same_place); },
        [&](const Point& x) {
            const std::span<const double> residuals = evaluate(x, problem.parameter_values());
            return std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 0.0);
        });
}

/// The roots among the candidates, with a few points of any curve. Equations that cannot all hold give their
/// least-squares minimum.
std::vector<Point> roots_among(const Problem& problem, const std::vector<Point>& candidates,
                               const Stop& stop) {
    const JudgeOptions options{.ignore_box = true, .stop = stop, .to_last_digit = false};
    RegularJudge regular(problem);
    std::vector<Point> roots;
    std::size_t on_curves = 0;
    int careful = 0;
    for (const Point& x : candidates) {
        if (stop.due()) break;
        Point polished = x;
        std::optional<Judgement> there;
        if (regular.polish(polished, usual_reach)) there = regular.certify(polished, options);
        if (!there && on_curves < fewest_kept && careful++ < most_judged_carefully)
            there = judge_point(problem, x, options);
        if (!there || !is_allowed(problem, there->root.x)) continue;
        on_curves += there->kind == Judgement::Kind::solution_set;
        if (there->is_solution() && !is_among(roots, there->root.x)) roots.push_back(there->root.x);
    }
    if (roots.empty() && !candidates.empty() && is_overdetermined(problem))
        roots.push_back(least_squares_among(problem, candidates));
    return roots;
}

/// Which unknowns take ever more values.
std::vector<bool> unknowns_that_go_on(const Problem& problem, const std::vector<Point>& roots) {
    const std::vector<Unknown>& unknowns = problem.system().unknowns;
    std::vector<bool> go_on(unknowns.size());
    if (!may_repeat(problem.residuals()) ||
        confining_ranges(problem, bounds_of(problem.parameters()), most_growth(problem)))
        return go_on;
    for (std::size_t i = 0; i < unknowns.size(); ++i) {
        std::vector<double> values;
        for (const Point& x : roots) {
            if (is_beyond(unknowns[i], x[i])) values.push_back(x[i]);
        }
        std::ranges::sort(values);
        const auto different = std::unique(values.begin(), values.end(), is_same_value) - values.begin();
        go_on[i] = different >= values_that_go_on;
    }
    return go_on;
}

void widen_to_hold(const System& system, std::span<const double> x, std::vector<Range>& ranges) {
    for (std::size_t i = 0; i < x.size(); ++i) {
        if (system.unknowns[i].range_is_assumed) widen(ranges[i], x[i]);
    }
}

/// Widens the ranges to hold the roots at which paths have ended. Only those that widen one are judged.
void widen_for_paths(const Problem& problem, const TrackedPaths& paths, std::vector<Range>& ranges,
                     const Stop& stop) {
    const std::size_t n = ranges.size();
    for (const Points* ends : {&paths.simple, &paths.doubtful}) {
        int doubtful_judged = 0;
        for (std::size_t first = 0; first < ends->size() && doubtful_judged < most_judged_carefully;
             first += n) {
            const Point x(ends->data() + first, ends->data() + first + n);
            std::vector<Range> wider = ranges;
            widen_to_hold(problem.system(), x, wider);
            if (wider == ranges || !is_allowed(problem, x)) continue;
            doubtful_judged += ends == &paths.doubtful ? 1 : 0;
            for (const Point& root : roots_among(problem, {x}, stop))
                widen_to_hold(problem.system(), root, ranges);
        }
    }
}

/// A table for other ranges, which knows the roots that were found before.
std::shared_ptr<RootTable> table_with(const Problem& problem, std::span<const Root> roots, int threads,
                                      const Stop& stop, bool keeps_hits) {
    auto table = std::make_shared<RootTable>(problem, threads);
    Points points;
    for (const Root& root : roots) points.insert(points.end(), root.x.begin(), root.x.end());
    for (std::size_t at = 0; const Label& label : table->examine(points, stop))
        table->add_hits(label, keeps_hits ? roots[at++].hits : 0);
    return table;
}

/// Where the proof covers only the box, tries one in ranges that must hold every root.
void prove_further_out(Engine& engine, Solved& solved, Options options, const SolveProgress& progress,
                       const Stop& stop) {
    const Problem problem = solved.table->problem();
    std::optional<std::vector<Range>> ranges;
    if (solved.summary.proof->by_count) {
        ranges = problem.ranges();
        for (const Root& root : solved.table->outside_roots()) {
            if (is_allowed(problem, root.x)) widen_to_hold(problem.system(), root.x, *ranges);
        }
    } else {
        ranges = confining_ranges(problem, bounds_of(problem.parameters()), most_growth(problem));
    }
    if (!ranges) return;
    const auto table =
        table_with(problem.with_ranges(*ranges), solved.summary.roots, engine.threads(), stop, true);
    table->set_paths(solved.table->paths());
    Summary earlier = solved.summary;
    earlier.proof.reset();
    // More time is worth it for as long as roots turn up.
    for (double seconds = far_proof_seconds; !stop.due(); seconds *= 2) {
        const std::size_t known = table->size();
        options.time_limit = options.prove ? stop.seconds_left() : std::min(seconds, stop.seconds_left());
        Summary summary = prove_further(engine, *table, options, earlier, progress, stop);
        if (!summary.complete() && table->size() == known) return;
        const bool is_over = !summary.proof->cut_short;
        if (!stop.due() && summary.ending == Ending::time_limit) summary.ending = Ending::finished;
        summary.conclusion = conclusion(summary, *table, options.iteration);
        solved = {table, std::move(summary)};
        if (is_over) return;
    }
}

}  // namespace

std::vector<Point> converged_points(const Problem& problem, const Points& starts, Iteration iteration,
                                    const Stop& stop) {
    iteration.precision = Precision::double_;
    const std::size_t n = problem.unknown_count();
    Job job{iteration, Starts::listed(starts)};
    job.starts.box = search_box(problem);
    const Ends ends = run_to_ends(*open_builtin_engine(), problem, job, {0, starts.size() / n}, stop);
    std::vector<Point> points;
    for (std::size_t k = 0; k < ends.fates.size(); ++k) {
        const std::span<const double> point = std::span(ends.endpoints).subspan(k * n, n);
        if (ends.fates[k].outcome == Outcome::root) points.emplace_back(point.begin(), point.end());
    }
    return points;
}

Scouting scout(const Problem& problem, const Stop& given) {
    Scouting scouting{problem.ranges()};
    if (problem.equation_count() == 0 || problem.system().is_large || !has_assumed_range(problem.system()))
        return scouting;
    if (!is_overdetermined(problem) && is_confined(problem)) return scouting;
    const System& system = problem.system();
    const Stop stop = given.within(scouting_seconds);
    const std::vector<Point> roots =
        roots_among(problem, candidates_of(problem, stop.within(scouting_seconds / 2)), stop);
    const std::vector<bool> go_on = unknowns_that_go_on(problem, roots);
    const auto is_too_far = [&](const Point& x) {
        for (std::size_t i = 0; i < x.size(); ++i) {
            if (go_on[i] && is_beyond(system.unknowns[i], x[i])) return true;
        }
        return false;
    };
    std::size_t kept = std::ranges::count_if(roots, std::not_fn(is_too_far));
    for (const Point& x : roots) {
        if (is_too_far(x) && kept++ >= fewest_kept) {
            scouting.far_root = x;
            continue;
        }
        widen_to_hold(system, x, scouting.ranges);
        scouting.roots.insert(scouting.roots.end(), x.begin(), x.end());
    }
    return scouting;
}

Solved solve_anywhere(Engine& engine, const Problem& given, const Options& options,
                      const SolveProgress& progress, const Stop& stop) {
    options.validate();
    if (given.system().is_large) return {nullptr, solve_sparse(engine, given, options, progress, stop)};
    const Stopwatch clock;
    const Stop limit = within_budget(options, stop);
    // Paths find the roots of polynomials wherever they lie, so the ranges wait for them.
    const auto paths = has_assumed_range(given.system()) && suits_homotopy(options)
                           ? track_paths(engine, given, options, limit.within(limit.seconds_left() / 1.5))
                           : nullptr;
    const bool are_all_regular = paths && paths->bound > 0 && paths->tally.regular >= paths->bound;
    Scouting scouting =
        are_all_regular
            ? Scouting{given.ranges()}
            : scout(given,
                    limit.within(std::min(limit.seconds_left() / 4,
                                          paths && paths->is_settled ? scouting_seconds / 10 : HUGE_VAL)));
    if (paths) widen_for_paths(given, *paths, scouting.ranges, limit.within(limit.seconds_left() / 4));
    const Problem problem = given.with_ranges(scouting.ranges);
    const Problem home = near_zero(problem);
    const auto is_alike = [](const Range& wide, const Range& narrow) {
        return wide.width() <= diluting_growth * narrow.width();
    };
    std::vector<Root> near;
    if (!options.starts && !(paths && paths->is_settled) &&
        !std::ranges::equal(scouting.ranges, home.ranges(), is_alike)) {
        Options quick = options;
        quick.prove = false;
        RootTable table(home, engine.threads());
        table.set_paths(paths);
        near = solve(engine, table, quick, {}, limit.within(limit.seconds_left() / 4)).roots;
    }

    Solved solved{table_with(problem, near, engine.threads(), limit, false)};
    solved.table->set_paths(paths);
    solved.table->examine(scouting.roots, limit);
    // A proof that was asked for has a budget of its own after the search.
    solved.summary = solve(engine, *solved.table, options, progress, options.prove ? stop : limit);
    Summary& summary = solved.summary;
    if (!scouting.far_root.empty()) {
        summary.far_root = scouting.far_root;
        summary.conclusion = conclusion(summary, *solved.table, options.iteration);
    } else if (summary.proof && summary.proof->leaves_far_values) {
        prove_further_out(engine, solved, options, progress,
                          within_budget({.time_limit = options.time_limit}, limit));
    }
    summary.total_seconds = clock.seconds();
    return solved;
}

}  // namespace rootsweep
