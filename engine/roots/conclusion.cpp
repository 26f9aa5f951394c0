#include "roots/conclusion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "model/assumed_ranges.hpp"
#include "model/print.hpp"
#include "roots/beyond.hpp"
#include "roots/homotopy/paths.hpp"
#include "roots/hunts/explorer.hpp"
#include "roots/ladder.hpp"

namespace rootsweep {

namespace {

std::string where_outside(const Problem& problem, const Iteration& iteration) {
    const Stop stop = Stop().within(0.4);
    const Points starts = Random(0).points_in(search_box(problem), 64);
    const std::vector<std::vector<double>> points = converged_points(problem, starts, iteration, stop);
    std::map<std::string, std::pair<int, std::span<const double>>> places;
    for (const std::vector<double>& point : points) {
        Points rounded;
        for (const double value : point) rounded.push_back(std::round(value * 1e6) / 1e6 + 0.0);
        ++places.try_emplace(point_text(problem.system(), rounded), 0, point).first->second.first;
    }
    const auto commonest = std::max_element(places.begin(), places.end(), [](const auto& a, const auto& b) {
        return a.second.first < b.second.first;
    });
    if (commonest != places.end()) {
        const Judgement there = judge_point(problem, commonest->second.second, {.stop = stop});
        if (there.kind == Judgement::Kind::outside) {
            return fmt::format(
                "converged {}, {} {}",
                is_near_box(problem, there.root.x, 0) ? "against a condition" : "outside the box",
                places.size() == 1 ? "to" : "such as to", point_text(problem.system(), there.root.x));
        }
    }
    return "ended outside the box";
}

std::string what_happened(Outcome outcome, const RootTable& table, const Iteration& iteration) {
    const std::vector<Minimum> minima = table.minima();
    switch (outcome) {
        case Outcome::outside:
            return where_outside(table.problem(), iteration);
        case Outcome::stalled:
            if (minima.empty())
                return "stopped at points that are no roots, such as holes, jumps or plateaus";
            return fmt::format(
                "stopped at points that are no roots; the least residual found is {:.3g}, at {}",
                minima.front().residual, point_text(table.problem().system(), minima.front().x));
        default:
            return std::string(phrase_of(outcome));
    }
}

std::string instead_of_a_root(const Tally& tally, const RootTable& table, const Iteration& iteration) {
    const auto commonest = std::max_element(tally.outcomes.begin(), tally.outcomes.end());
    const auto outcome = static_cast<Outcome>(commonest - tally.outcomes.begin());
    const double share = static_cast<double>(*commonest) / static_cast<double>(tally.starts);
    const std::string many = *commonest == tally.starts ? "All"
                             : share > 0.5              ? "Most"
                                                        : fmt::format("{:.0f}% of the", 100 * share);
    return fmt::format(" {} starts {}.", many, what_happened(outcome, table, iteration));
}

std::string why_no_more(const RootTable& table) {
    const TrackedPaths* paths = table.paths().get();
    if (paths == nullptr || (!paths->is_mixed_volume && paths->not_real.empty()))
        return table.size() == 0 ? "" : " A system of these degrees can have no more (B\u00e9zout).";
    return fmt::format(" A system {} has at most {} ({}), and {} certified.",
                       paths->is_mixed_volume ? "with these terms" : "of these degrees",
                       counted(paths->bound, "isolated complex root"),
                       paths->is_mixed_volume ? "the mixed volume" : "B\u00e9zout",
                       paths->bound == 1 ? "one is" : "so many are");
}

std::string what_is_proved(const Summary& summary, const RootTable& table) {
    const Problem& problem = table.problem();
    const std::string_view other = summary.roots.empty() ? "" : "other ";
    if (!summary.complete())
        return fmt::format("Proved for {}: there is no {}root. Further out nothing is proved.",
                           assumed_ranges(problem), other);
    const bool is_open = std::ranges::all_of(problem.system().unknowns, &Unknown::range_is_assumed);
    return fmt::format("{}: {} no {}root{}.{}", summary.roots.empty() ? "Proved" : "Proved complete",
                       has_assumed_range(problem.system()) ? "there is" : "the box holds", other,
                       has_assumed_range(problem.system()) && !is_open ? " in the given ranges" : "",
                       summary.proof->by_count ? why_no_more(table) : "");
}

std::string how_sure(const Summary& summary, const RootTable& table) {
    if (summary.proof && summary.proof->complete) return what_is_proved(summary, table);
    std::string text = summary.roots.empty() && !summary.non_isolated()
                           ? "No root was found, which is no proof"
                           : "Not proved complete";
    // A curve is obstacle enough, and the conclusion has named it already.
    if (summary.proof && !summary.non_isolated()) text += ": " + summary.proof->obstacle;
    text += '.';
    if (summary.paths.accounts_for_all() && summary.paths.diverged > 0 && !summary.non_isolated()) {
        text += fmt::format(
            " Of a homotopy's {}, {} ended at simple complex roots, and the rest seem to go to infinity.",
            counted(summary.paths.count, "path"), with_commas(summary.paths.regular));
    }
    // (1 - share)^starts falls to 5% at this share.
    const double unseen = 3 / static_cast<double>(summary.uniform_starts);
    const std::uint64_t reached = summary.tally.outcomes[static_cast<std::size_t>(Outcome::root)];
    const auto ended_as = [&](Outcome outcome) {
        return summary.tally.outcomes[static_cast<std::size_t>(outcome)];
    };
    // With no root, starts that settle elsewhere are evidence too.
    const bool is_blind =
        hardly_any_reached_a_root(summary.tally) &&
        (!summary.roots.empty() ||
         100 * (ended_as(Outcome::outside) + ended_as(Outcome::stalled)) < summary.tally.starts);
    if (is_blind) {
        text += fmt::format(
            " {} of {} starts reached a root, so a root could easily have gone unseen. Narrow the ranges, or "
            "try another method.",
            reached == 0 ? "None" : "Only " + with_commas(reached), with_commas(summary.tally.starts));
    } else if (unseen < 1) {
        text += fmt::format(
            " After {} starts, a root that draws less than {:.1g} of them could have gone unseen (95% "
            "confidence).",
            with_commas(summary.uniform_starts), unseen);
    }
    return text;
}

std::string what_was_assumed(const Summary& summary, const Problem& problem) {
    if (!summary.far_root.empty()) {
        return fmt::format(
            " The roots go on, as at {}, so those near zero are listed: {}. Give a range for others.",
            point_text(problem.system(), summary.far_root), assumed_ranges(problem));
    }
    if (!has_assumed_range(problem.system()) || (summary.proof && summary.proof->complete)) return "";
    return fmt::format(" The text gives no range, so the search was of {}, with fewer starts further out.",
                       assumed_ranges(problem));
}

}  // namespace

bool hardly_any_reached_a_root(const Tally& tally) {
    return 100 * tally.outcomes[static_cast<std::size_t>(Outcome::root)] < tally.starts;
}

std::string conclusion(const Summary& summary, const RootTable& table, const Iteration& iteration) {
    if (summary.ending == Ending::table_full) {
        return fmt::format(
            "Stopped at the table's cap of {} roots, so the box may hold more. Search a smaller box.",
            with_commas(summary.roots.size()));
    }
    std::string text;
    if (summary.ending == Ending::time_limit) text = "Stopped at the time limit. ";
    if (summary.ending == Ending::interrupted) text = "Interrupted. ";
    if (summary.non_isolated()) text += "The solutions are not all isolated. ";
    const Problem& problem = table.problem();
    const bool is_fit = summary.roots.empty() && !summary.non_isolated() && !summary.minima.empty() &&
                        problem.equation_count() > problem.unknown_count();
    if (is_fit) {
        text += fmt::format(
            "With more equations than unknowns, the least residual found is {:.3g}, at {}. That is {}. ",
            summary.minima.front().residual, point_text(problem.system(), summary.minima.front().x),
            summary.minima.size() == 1
                ? "the one least-squares minimum found"
                : fmt::format("the best of {} least-squares minima", with_commas(summary.minima.size())));
    }
    text += how_sure(summary, table);
    if (summary.roots.empty() && !summary.non_isolated() && !is_fit &&
        !(summary.complete() && has_assumed_range(problem.system())) && summary.tally.starts > 0 &&
        summary.ending != Ending::interrupted) {
        text += instead_of_a_root(summary.tally, table, iteration);
    }
    return text + what_was_assumed(summary, problem);
}

}  // namespace rootsweep
