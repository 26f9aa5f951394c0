#include "study/thorough_search.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <numeric>

#include "base/parallel.hpp"
#include "model/assumed_ranges.hpp"
#include "roots/beyond.hpp"
#include "roots/proof/root_bound.hpp"
#include "roots/solve.hpp"
#include "search/feasible_walk.hpp"
#include "study/point_judge.hpp"
#include "sweep/mixed.hpp"
#include "sweep/settings.hpp"

namespace rootsweep {
namespace {

/// So many sets, spread evenly, get the guess and show how well the starts do.
constexpr std::size_t most_guesses = 128;
constexpr std::size_t usual_full_searches = 9;
constexpr double most_searching_seconds = 45;
constexpr double usual_proof_seconds = 60;
constexpr double first_proof_seconds = 0.25;
constexpr double quick_proof_seconds = 0.05;
constexpr std::size_t sets_that_try_a_proof = 16;
constexpr std::size_t searches_in_vain = 3;
/// A proof that may take this long gets the whole engine, and its compiler.
constexpr double long_proof_seconds = 4;

/// Fixed, so that the starts do not depend on the threads.
constexpr std::size_t walks_at_once = 16;
constexpr int most_aimed_rounds = 6;
constexpr int rounds_in_vain = 3;
constexpr double most_aiming_seconds = 30;
// In starts times `iteration_work`. The first is worth no compile; the second takes a CPU core some seconds.
constexpr double most_builtin_work = 1e7;
constexpr double most_work_of_a_round = 2e8;

}  // namespace

std::size_t root_count(std::span<const PointResult> results) {
    std::size_t count = 0;
    for (const PointResult& result : results) count += result.roots.size();
    return count;
}

void Assurance::count(std::span<const PointResult> results) {
    for (const PointResult& result : results) {
        ++sets;
        roots += result.count();
        for (const PointRoot& root : result.roots)
            missed += root.hits == 0 && root.status == Status::certified;
        unjudged += result.unjudged > 0;
        proved += result.complete == true;
        fewest_starts = std::min(fewest_starts, std::reduce(result.outcomes.begin(), result.outcomes.end()));
    }
}

double proof_seconds(const Stop& stop) {
    return std::isfinite(stop.seconds_left()) ? 0.9 * stop.seconds_left() : usual_proof_seconds;
}

ThoroughSearch::ThoroughSearch(Engine& engine, const Problem& problem, const Options& options,
                               Assurance& assurance, Stop stop)
    : Search(engine, options, std::move(stop)), problem_(problem), assurance_(assurance) {}

void ThoroughSearch::try_guess(const Part& part, std::span<const std::size_t> members) {
    VariedProblem varied(problem_);
    std::vector<double> starts;
    std::vector<double> values;
    for (const std::size_t set : members) {
        std::ranges::copy(part.sets[set], back_inserter(values));
        varied.set_parameters(part.sets.varied, part.sets[set], false);
        std::ranges::copy(starting_point(problem_, varied.values()), back_inserter(starts));
    }
    PointSearch::Pass pass{with_method_chosen(options_.iteration, problem_, Method::hybrid),
                           Starts::listed(starts)};
    pass.starts.box = search_box(problem_);
    // The guess is no sample of the box, so it counts neither as a start nor as a hit.
    std::vector<PointResult> reached(members.size());
    const ParameterSets tried{part.sets.varied, values, members.size(), part.sets.as_decimals};
    PointSearch(*open_builtin_engine(), problem_, options_, tried, reached, stop())
        .run(pass, consecutive(0, members.size()));
    PointJudge judge(problem_, part.sets);
    for (std::size_t k = 0; k < members.size(); ++k) {
        judge.select(members[k], part.results[members[k]]);
        for (PointRoot& root : reached[k].roots) judge.merge(std::move(root));
    }
}

/// The set for which the text, and so its guess, was written.
std::size_t ThoroughSearch::nearest_to_text(const ParameterSets& sets) const {
    const auto gaps = [&](std::size_t set) {
        double sum = 0;
        for (std::size_t k = 0; k < sets.varied.size(); ++k)
            sum += std::abs(sets[set][k] - problem_.parameter_values()[sets.varied[k]]);
        return sum;
    };
    return std::ranges::min(consecutive(0, sets.count), {}, gaps);
}

/// True when it adds a root.
bool ThoroughSearch::search_fully(const Part& part, std::size_t set, const Stop& stop) {
    PointResult& result = part.results[set];
    PointJudge judge(problem_, part.sets);
    judge.select(set, result);
    Options options{
        .iteration = options_.iteration, .sampler = options_.sampler, .seed = options_.seed + set};
    // The scan's own kernel is in doubles.
    if (options.iteration.precision == Precision::automatic) options.iteration.precision = Precision::double_;
    // A branch is followed only within the ranges, but a set that stands alone may have its roots anywhere.
    Summary summary = part.spread ? solve(engine_, judge.exact_problem(), options, {}, stop)
                                  : solve_anywhere(engine_, judge.exact_problem(), options, {}, stop).summary;
    const std::size_t found = summary.roots.size();
    const std::size_t known = result.roots.size();
    for (Root& root : summary.roots) judge.merge(std::move(root));
    result.non_isolated |= summary.non_isolated();
    if (result.complete) result.complete = summary.complete() && result.roots.size() == found;
    ++assurance_.full_searches;
    return result.roots.size() > known;
}

/// Each search that finds something new earns as much time again as all so far have taken, and more sets.
void ThoroughSearch::search_some_fully(const Part& part, std::vector<std::size_t> order, double seconds) {
    const Stop stop = Search::stop().within(
        std::min(Search::stop().seconds_left() / 3, most_searching_seconds - searching_seconds_));
    std::size_t wanted = usual_full_searches;
    for (std::size_t done = 0; done < std::min(wanted, order.size()) && !stop.due(); ++done) {
        if (assurance_.full_searches > 0 && searching_seconds_ > std::max(seconds, earned_seconds_)) break;
        const Stopwatch clock;
        const bool is_fruitful = search_fully(part, order[done], stop);
        searching_seconds_ += clock.seconds();
        if (!is_fruitful) continue;
        part.spread();
        earned_seconds_ = 2 * searching_seconds_ + 1;
        wanted = std::max(wanted, 2 * done + usual_full_searches);
    }
}

/// Fresh starts for each set, so that neighbours do not all miss the same root. They meet the conditions, and
/// a safeguarded method keeps them in the box.
void ThoroughSearch::aim(const Part& part, std::vector<std::size_t> order, int round, const Stop& stop) {
    const std::uint64_t each = (16U * std::min(problem_.unknown_count(), 8)) << (2 * round);
    const double work_of_a_set = static_cast<double>(each) * iteration_work(problem_);
    const double affordable = round == 0 ? most_builtin_work / 4 : most_work_of_a_round;
    order.resize(std::min(order.size(), static_cast<std::size_t>(affordable / work_of_a_set)));
    PointSearch search(engine_for(problem_, order.size() * each), problem_, options_, part.sets, part.results,
                       stop);
    PointSearch::Pass pass{with_method_chosen(options_.iteration, problem_, Method::damped), {}, each};
    pass.iteration.keep_in_box |= options_.iteration.method == Method::automatic;

    std::deque<Random> sources;
    std::vector<FeasibleWalk> walks;
    for (std::size_t k = 0; k < walks_at_once; ++k)
        walks.emplace_back(problem_, sources.emplace_back(random().below(SIZE_MAX)));
    for (std::span<const std::size_t> rest = order; !rest.empty() && !stop.due();) {
        const auto members = rest.first(std::min(rest.size(), std::max<std::size_t>(1, (1U << 16) / each)));
        std::vector<Points> shares(walks_at_once);
        parallel_for(walks_at_once, threads(), [&](std::size_t k) {
            VariedProblem varied(problem_);
            const auto border = [&](std::size_t walk) { return members.size() * walk / walks_at_once; };
            for (std::size_t member = border(k); member < border(k + 1); ++member) {
                varied.set_parameters(part.sets.varied, part.sets[members[member]], false);
                walks[k].append(shares[k], each, varied.values());
            }
        });
        Points starts;
        for (const Points& share : shares) starts.insert(starts.end(), share.begin(), share.end());
        pass.starts = Starts::listed(starts);
        pass.starts.box = search_box(problem_);
        search.run(pass, members);
        rest = rest.subspan(members.size());
    }
}

std::vector<double> ThoroughSearch::points_on_curves(const Problem& curves) {
    const int size = curves.unknown_count();
    const double wanted = 32 << std::min(size + 1, 8);
    const auto count =
        static_cast<std::uint64_t>(std::min(wanted, most_builtin_work / 4 / iteration_work(curves)));
    FeasibleWalk walk(curves, random());
    std::vector<double> starts;
    walk.append(starts, count, curves.parameter_values());
    Job job{{.method = Method::lm, .precision = Precision::double_, .keep_in_box = true},
            Starts::listed(starts)};
    job.starts.box = search_box(curves);
    job.may_stand_in = true;
    const Ends ends =
        count == 0 ? Ends() : run_to_ends(engine_for(curves, count), curves, job, {0, count}, stop());
    std::vector<double> points;
    for (std::size_t k = 0; k < ends.fates.size(); ++k) {
        if (ends.fates[k].outcome == Outcome::root)
            std::copy_n(&ends.endpoints[k * size], size, back_inserter(points));
    }
    return points;
}

void ThoroughSearch::aim_in_rounds(const Part& part, const std::vector<std::size_t>& order, Effort effort) {
    const auto starts_fall_short = [&] {
        Assurance so_far;
        for (const std::size_t set : std::span(order).first(std::min(order.size(), most_guesses)))
            so_far.count(part.results.subspan(set, 1));
        return static_cast<double>(so_far.missed) >= effort.usual_misses * static_cast<double>(so_far.roots);
    };
    if (!effort.always_aims && !starts_fall_short()) return;
    const Stop latest = stop().within(std::min(stop().seconds_left() / 3, most_aiming_seconds));
    Stop until = latest.within(seconds_in_vain());
    int in_vain = 0;
    while_fruitful(most_aimed_rounds, [&](int round) {
        const std::size_t known = root_count(part.results);
        aim(part, order, round, until);
        if (root_count(part.results) == known)
            return ++in_vain < (effort.always_aims ? rounds_in_vain : 1) && !until.due() &&
                   starts_fall_short();
        in_vain = 0;
        part.spread();
        until = latest.within(seconds_in_vain());
        return !until.due();
    });
}

void ThoroughSearch::look_further(const Part& part, Effort effort) {
    if (part.sets.count == 0) return;
    std::vector<std::size_t> order = coarse_to_fine(part.sets.count);
    const auto home = std::ranges::find(order, nearest_to_text(part.sets));
    std::rotate(order.begin(), home, home + 1);
    const auto guess = [&] {
        if (!options_.starts || !problem_.system().start.empty() || has_guess(problem_))
            try_guess(part, std::span(order).first(std::min(order.size(), most_guesses)));
    };
    run_stages({guess, part.spread});
    if (options_.starts) return;
    run_stages({[&] { search_some_fully(part, order, effort.seconds); },
                [&] { aim_in_rounds(part, order, effort); }});
}

Proof ThoroughSearch::prove_at(const Part& part, std::size_t set, PointJudge& judge, Engine& engine,
                               const Stop& stop, bool adopts) const {
    PointResult& result = part.results[set];
    judge.select(set, result);
    RootTable table(judge.exact_problem(), engine.threads());
    Points known;
    for (const PointRoot& root : result.roots) known.insert(known.end(), root.x.begin(), root.x.end());
    table.examine(known, stop);
    Proof proof =
        RootBound(table).is_reached() ? proof_by_count(table) : rootsweep::prove(engine, table, {}, stop);
    for (Root& root : adopts ? table.roots() : std::vector<Root>()) judge.merge(std::move(root));
    result.non_isolated |= adopts && !table.solution_sets().empty();
    const auto is_certified = [](const Root& root) { return root.status == Status::certified; };
    result.complete = proof.covers_all() && result.roots.size() == table.size() &&
                      std::ranges::all_of(result.roots, is_certified);
    if (proof.complete && !*result.complete) {
        proof.obstacle = proof.leaves_far_values ? "the proof holds only for " + assumed_ranges(problem_)
                                                 : "the box holds other roots";
    }
    return proof;
}

/// A proof gets longer for as long as it finds roots.
void ThoroughSearch::prove_quickly(const Part& part, std::span<const std::size_t> members) const {
    for_each_block(members.size(), engine_.threads(), [&](std::size_t first, std::size_t last) {
        const std::unique_ptr<Engine> builtin = open_builtin_engine();
        PointJudge judge(problem_, part.sets);
        for (const std::size_t set : members.subspan(first, last - first)) {
            const PointResult& result = part.results[set];
            for (double seconds = quick_proof_seconds; !result.non_isolated && !stop().due(); seconds *= 4) {
                const std::size_t known = result.roots.size();
                if (!prove_at(part, set, judge, *builtin, stop().within(seconds), true).cut_short) break;
                if (result.roots.size() == known) break;
            }
        }
    });
}

/// Where proofs or full searches gain nothing at sets spread over the whole, the others are spared them.
void ThoroughSearch::complete_each(const Part& part) {
    for (PointResult& result : part.results) result.complete = false;
    if (options_.starts || problem_.system().is_large) return;
    const auto is_settled = [&](std::size_t set) {
        return *part.results[set].complete || part.results[set].non_isolated;
    };
    std::vector<std::size_t> order = coarse_to_fine(part.sets.count);
    const std::span<const std::size_t> first =
        std::span(order).first(std::min(order.size(), sets_that_try_a_proof));
    prove_quickly(part, first);
    if (std::ranges::any_of(first, is_settled)) prove_quickly(part, std::span(order).subspan(first.size()));
    std::erase_if(order, is_settled);
    std::size_t in_vain = 0;
    for (std::size_t done = 0; done < order.size() && in_vain < searches_in_vain + done / 2 && goes_on();
         ++done)
        in_vain += !search_fully(part, order[done], stop());
}

/// Most proofs take about as long as their neighbours, and a few, beside a fold, far longer. So each gets a
/// short time at first, which grows while most fail, and those that were cut short come round again.
void ThoroughSearch::prove(const Part& part, double seconds, bool adopts) {
    const Stop stop = Search::stop().within(seconds);
    const std::size_t known = root_count(part.results);
    for (PointResult& result : part.results) result.complete = false;
    const std::unique_ptr<Engine> builtin = open_builtin_engine();
    std::mutex mutex;
    double allowance = first_proof_seconds;
    std::vector<std::size_t> waiting = coarse_to_fine(part.sets.count);
    while (!waiting.empty() && !stop.due()) {
        const std::vector<std::size_t> members = std::exchange(waiting, {});
        const bool is_long = allowance >= long_proof_seconds;
        std::size_t ended = 0;
        parallel_for(members.size(), is_long ? 1 : engine_.threads(), [&](std::size_t member) {
            std::unique_lock lock(mutex);
            const Stop own_stop = stop.within(allowance);
            if (!is_long && allowance >= long_proof_seconds) return waiting.push_back(members[member]);
            lock.unlock();
            Proof proof{.obstacle = "the time ran out", .cut_short = true};
            if (!own_stop.due()) {
                PointJudge judge(problem_, part.sets);
                proof =
                    prove_at(part, members[member], judge, is_long ? engine_ : *builtin, own_stop, adopts);
            }
            lock.lock();
            if (proof.cut_short) waiting.push_back(members[member]);
            if (proof.cut_short && waiting.size() > ended) allowance *= 2;
            ended += !proof.cut_short;
            if (!proof.cut_short && assurance_.obstacle.empty()) assurance_.obstacle = proof.obstacle;
        });
        allowance *= 4;
    }
    if (!waiting.empty()) {
        assurance_.obstacle = Search::stop().requested()
                                  ? "it was interrupted"
                                  : "the time ran out. A longer --time-limit may prove more";
    }
    if (root_count(part.results) > known) part.spread();
}

}  // namespace rootsweep
