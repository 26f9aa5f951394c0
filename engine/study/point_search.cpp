#include "study/point_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/errors.hpp"
#include "base/interruption.hpp"
#include "base/parallel.hpp"
#include "model/assumed_ranges.hpp"
#include "study/point_judge.hpp"
#include "study/set_sharer.hpp"
#include "study/sparse_sets.hpp"

namespace rootsweep {
namespace {

constexpr int most_unknowns_that_add_starts = 8;
constexpr int starts_of_a_large_system = 32;
constexpr int most_further_rounds = 4;
constexpr int growth_per_round = 4;
/// Beside a root with so few hits there may be one with none.
constexpr std::uint64_t rare_hits = 2;
constexpr std::uint64_t most_starts_per_set = std::uint64_t{1} << 40;

bool has_rare_root(const PointResult& result) {
    return std::ranges::any_of(result.roots, [](const PointRoot& root) { return root.hits <= rare_hits; });
}

}  // namespace

std::vector<std::size_t> consecutive(std::size_t first, std::size_t count) {
    std::vector<std::size_t> indices(count);
    std::iota(indices.begin(), indices.end(), first);
    return indices;
}

PointSearch::PointSearch(Engine& engine, const Problem& problem, const Options& options,
                         const ParameterSets& sets, std::span<PointResult> results, Stop stop)
    : Search(engine, options, std::move(stop)), problem_(problem), sets_(sets), results_(results) {}

std::size_t PointSearch::sets_at_a_time(std::uint64_t starts_per_set) const {
    constexpr std::size_t most_values = 1 << 21;
    const std::uint64_t starts = engine_.info().backend == Backend::cuda ? 1 << 21 : 1 << 17;
    const std::size_t width = problem_.parameters().size() + problem_.unknown_count();
    return std::max<std::size_t>(1, std::min(starts / starts_per_set, most_values / width));
}

std::size_t PointSearch::run(const Pass& pass, std::span<const std::size_t> members) {
    if (problem_.system().is_large)
        return solve_sparse_sets(engine_, problem_, options_.iteration, pass, sets_, members, results_,
                                 stop());
    const std::span<const double> own = problem_.parameter_values();
    std::vector<double> values;
    values.reserve(members.size() * own.size());
    for (const std::size_t set : members) {
        const auto point = values.insert(values.end(), own.begin(), own.end());
        for (std::size_t k = 0; k < sets_.varied.size(); ++k) point[sets_.varied[k]] = sets_[set][k];
    }
    const std::uint64_t each = pass.starts_per_set;
    const Job job{.iteration = pass.iteration,
                  .starts = pass.starts,
                  .points = {values, each},
                  .wants_fates = true,
                  .wants_endpoints = true,
                  .may_stand_in = !options_.starts};

    const std::size_t size = problem_.unknown_count();
    std::uint64_t judged = 0;
    const auto judge_launch = [&](const LaunchResult& launch) {
        if (launch.range.count == 0) return;
        const std::size_t first_member = launch.range.first / each;
        const std::size_t count = (launch.range.end() - 1) / each + 1 - first_member;
        for_each_block(count, engine_.threads(), [&](std::size_t first, std::size_t last) {
            PointJudge judge(problem_, sets_, pass.ignore_box, stop());
            for (std::size_t member = first_member + first; member < first_member + last; ++member) {
                // Reading the clock costs as much as a fiftieth of a small system's verdict.
                if ((size > 8 || each > 64 || member % 16 == 0) && stop().due()) return;
                const std::size_t begin = std::max(member * each, launch.range.first) - launch.range.first;
                const std::size_t end =
                    std::min((member + 1) * each, launch.range.end()) - launch.range.first;
                judge.select(members[member], results_[members[member]]);
                judge.absorb(launch.endpoints.subspan(begin * size, (end - begin) * size),
                             launch.fates.subspan(begin, end - begin));
            }
        });
        if (!pass.fates.empty()) std::ranges::copy(launch.fates, pass.fates.begin() + launch.range.first);
        // A stop cuts the full judge short, so this launch may lack roots.
        if (!stop().due()) judged = launch.range.end();
    };
    try {
        engine_.run(problem_, job, {0, members.size() * each}, judge_launch, stop());
    } catch (const Cancelled&) {
        return 0;
    }
    return judged / each;
}

void PointSearch::sample_further(Effort effort, Pass pass, std::vector<std::size_t> members) {
    std::erase_if(members, [&](std::size_t set) {
        const PointResult& result = results_[set];
        return !has_rare_root(result) &&
               !(effort.stands_alone && result.roots.empty() && !result.non_isolated);
    });
    const bool is_square = problem_.equation_count() == problem_.unknown_count();
    if (members.empty()) return;
    while_fruitful(most_further_rounds, [&](int round) {
        pass.starts_per_set *= growth_per_round;
        pass.starts = Starts::sampled(options_.sampler, pass.starts.box, options_.seed + round + 1,
                                      pass.starts_per_set);
        if (effort.stands_alone && is_square && options_.iteration.method == Method::automatic) {
            pass.iteration.method = round % 2 == 0 ? Method::hybrid : Method::automatic;
        }
        std::vector<std::size_t> known;
        known.reserve(members.size());
        for (const std::size_t set : members) known.push_back(results_[set].roots.size());
        run(pass, members);

        std::vector<std::size_t> fruitful;
        for (std::size_t k = 0; k < members.size(); ++k) {
            if (results_[members[k]].roots.size() > known[k]) fruitful.push_back(members[k]);
        }
        members = std::move(fruitful);
        return !members.empty();
    });
}

std::size_t PointSearch::sample(Effort effort, const std::function<void(std::size_t)>& progress) {
    const int unknowns = std::min(problem_.unknown_count(), most_unknowns_that_add_starts);
    const bool is_large = problem_.system().is_large;
    const std::uint64_t starts =
        options_.starts.value_or(is_large ? starts_of_a_large_system : effort.starts_per_unknown * unknowns);
    if (starts == 0 || starts > most_starts_per_set) {
        throw InputError(
            fmt::format("a study takes from 1 to {} starts for each point", most_starts_per_set));
    }
    auto* const sharer = dynamic_cast<SetSharer*>(&engine_);
    const auto is_fresh = [](const PointResult& result) {
        return result.roots.empty() && result.outcomes == OutcomeCounts{};
    };
    if (sharer != nullptr && std::ranges::all_of(results_.first(sets_.count), is_fresh)) {
        if (const auto done = sharer->share(problem_, {options_, sets_, effort}, results_, progress, stop()))
            return *done;
    }
    const Pass pass{options_.iteration,
                    Starts::sampled(options_.sampler, search_box(problem_), options_.seed, starts), starts};
    // Ranges that were widened for the far roots of some sets leave few starts for those near zero.
    Pass near = pass;
    near.starts = Starts::sampled(options_.sampler, search_box(near_zero(problem_)), options_.seed, starts);
    std::size_t done = 0;
    while (done < sets_.count && !stop().due()) {
        std::vector<std::size_t> members =
            consecutive(done, std::min(sets_at_a_time(starts), sets_.count - done));
        members.resize(run(pass, members));
        if (near.starts.box != pass.starts.box && !is_large) members.resize(run(near, members));
        done += members.size();
        if (!options_.starts && !is_large) sample_further(effort, pass, std::move(members));
        if (progress) progress(done);
    }
    return done;
}

/// Goes up and down each line, so that a root can travel its whole length. True when a root was added.
bool PointSearch::seed_lines(std::size_t lines, std::size_t line_stride, std::size_t length,
                             std::size_t stride) {
    std::atomic<bool> added = false;
    for_each_block(length > 1 ? lines : 0, engine_.threads(), [&](std::size_t first, std::size_t last) {
        PointJudge judge(problem_, sets_, false, stop());
        const auto seed = [&](std::size_t from, std::size_t to) {
            const std::size_t known = results_[to].roots.size();
            if (results_[from].roots.size() <= known || stop().due()) return;
            judge.select(to, results_[to]);
            for (const PointRoot& root : results_[from].roots) judge.seed(root.x);
            if (results_[to].roots.size() > known) added = true;
        };
        for (std::size_t line = first; line < last; ++line) {
            const std::size_t begin = line * line_stride;
            for (std::size_t k = 1; k < length; ++k) seed(begin + (k - 1) * stride, begin + k * stride);
            for (std::size_t k = length - 1; k > 0; --k) seed(begin + k * stride, begin + (k - 1) * stride);
        }
    });
    return added;
}

void PointSearch::seed_neighbours(std::size_t length) {
    const std::size_t lines = sets_.count / length;
    for (bool added = true; added;) {
        added = seed_lines(lines, length, length, 1);
        added = seed_lines(length, 1, lines, length) || added;
    }
}

}  // namespace rootsweep
