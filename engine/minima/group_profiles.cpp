// Each point of a profile fits all groups again, so the profiles of all their own unknowns would take a time
// that is quadratic in the groups. But one group's unknown moves the shared ones only a little if there are
// many others, and for a small move the others' loss is the quadratic that the Schur complement gives. So
// with many groups each is profiled by itself, beside that quadratic. The shared unknowns' profiles are
// always exact.

#include "minima/group_profiles.hpp"

#include <cmath>

#include "base/errors.hpp"
#include "minima/group_descent.hpp"
#include "minima/intervals.hpp"
#include "sweep/simulator.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t most_groups_refitted = 16;
/// In profiles times the rows that each point fits. It takes about a second.
constexpr double quick_work = 6e4;
/// What a launch costs, in rows.
constexpr double rows_a_launch = 400;
/// And what a row of a simulation does.
constexpr double rows_a_simulated_row = 100;

Profiles walk(Engine& engine, const GroupSums& sums, const Minimum& best, double rise,
              std::vector<int> wanted, const Options& options, const ProfileProgress& progress,
              const Stop& stop) {
    const std::uint64_t starts_of_a_search = sums.is_simulated() ? 4 : 16;
    const System& system = sums.groups().system();
    GroupDescent descent(engine, sums, options, stop);
    ProfileOrigin origin{.best = {best.x},
                         .errors = best.errors,
                         .rise = rise,
                         .own = best.intervals.own,
                         .wanted = std::move(wanted),
                         .is_simulated = sums.is_simulated()};
    try {
        origin.best.value = descent.value_at(best.x);
    } catch (const Cancelled&) {
        return {.each = std::vector<Profile>(best.x.size())};
    }
    for (std::size_t position = 0; position < best.x.size(); ++position) {
        origin.unknowns.push_back(&system.unknowns[sums.unknown_at(position)]);
        origin.is_linear.push_back(system.objective->is_linear[sums.unknown_at(position)]);
    }
    const auto refit = [&](std::span<const HeldFit> fits) {
        std::vector<Probe> found;
        for (const HeldFit& fit : fits) {
            Probe point{.value = HUGE_VAL};
            for (auto start = fit.starts.begin(); start != fit.starts.end() && !std::isfinite(point.value);
                 ++start) {
                point.x = *start;
                fit.searches ? descent.settle(point, starts_of_a_search, fit.unknown)
                             : descent.descend(point, fit.unknown);
            }
            found.push_back(std::move(point));
        }
        return found;
    };
    return walk_profiles(origin, refit, progress);
}

/// Whether a condition ties one of a group's own unknowns to a shared one. A descent that held it could not
/// follow that edge, since the groups are fitted with the shared unknowns held too.
bool is_tied_to_shared(const Objective& objective, int unknown) {
    return unknown >= objective.shared &&
           std::ranges::any_of(objective.constraints, [&](const Constraint& constraint) {
               bool has_it = false;
               bool has_shared = false;
               for (const Node& step : constraint.function[Sum::value].tape.steps) {
                   has_it = has_it || (step.op == Op::unknown && step.immediate == unknown);
                   has_shared = has_shared || (step.op == Op::unknown && step.immediate < objective.shared);
               }
               return has_it && has_shared;
           });
}

/// The loss can be far from a parabola only over a range that is wide for the unknown.
bool is_doubtful(const System& system, const Minimum& group, int i) {
    return leaves_range(system, group, i) || (system.objective->is_linear[i] == 0 &&
                                              2 * group.quantile * group.errors[i] > std::abs(group.x[i]));
}

}  // namespace

Profiles profile_groups(Engine& engine, const GroupSums& sums, const GlobalMinimum& best,
                        const Options& options, bool is_for_plots, const ProfileProgress& progress,
                        const Stop& stop) {
    const System& system = sums.groups().system();
    const Minimum& whole = best.whole;
    const bool refits_all = sums.count() <= most_groups_refitted;
    double work_left = options.profile ? HUGE_VAL : quick_work * (is_for_plots ? 4 : 1);
    std::vector<char> is_wanted(whole.x.size());
    for (const bool only_doubtful : {true, false}) {
        for (std::size_t at = 0; at < is_wanted.size() && (only_doubtful || options.profile || is_for_plots);
             ++at) {
            const bool is_shared = at < sums.offset(0);
            const Minimum& group = best.groups[is_shared ? 0 : (at - sums.shared()) / sums.own()];
            const double work =
                rows_a_launch +
                (sums.is_simulated() ? rows_a_simulated_row : 1) *
                    static_cast<double>(is_shared || refits_all ? whole.points : group.points);
            if (is_wanted[at] != 0 || work > work_left ||
                is_tied_to_shared(*system.objective, sums.unknown_at(at)) ||
                (only_doubtful && !is_doubtful(system, group, sums.unknown_at(at))))
                continue;
            is_wanted[at] = 1;
            work_left -= work;
        }
    }
    const auto wanted_in = [&](std::size_t first, std::size_t end, int from) {
        std::vector<int> positions;
        for (std::size_t at = first; at < end; ++at) {
            if (is_wanted[at] != 0) positions.push_back(from + static_cast<int>(at - first));
        }
        return positions;
    };
    if (std::ranges::count(is_wanted, 1) == 0) return {.is_complete = true};
    Profiles all =
        walk(engine, sums, whole, whole.intervals.rise,
             wanted_in(0, refits_all ? whole.x.size() : sums.shared(), 0), options, progress, stop);
    if (refits_all || !all.is_complete || wanted_in(sums.offset(0), whole.x.size(), 0).empty()) return all;
    const GroupSums at_best = sums.is_simulated() ? sums.with_states_at(whole.x, fine_tolerance) : sums;
    const Quadratic total = at_best.reduce(whole.x);
    for (std::size_t at = 0; at < sums.count() && all.is_complete && !all.lower; ++at) {
        std::vector<int> wanted = wanted_in(sums.offset(at), sums.offset(at + 1), sums.shared());
        if (wanted.empty()) continue;
        Quadratic rest = total;
        rest.add(at_best.eliminate(whole.x, at, Sum::descent).reduced, -1);
        Profiles own = walk(engine, sums.alone(at, std::move(rest), whole.x), best.groups[at],
                            whole.intervals.rise, std::move(wanted), options, {}, stop);
        const int shift = static_cast<int>(at) * sums.own();
        all.is_complete = own.is_complete;
        for (int i = sums.shared(); i < std::ssize(own.each); ++i) {
            for (int& other : own.each[i].limited_by) other += other < sums.shared() ? 0 : shift;
            all.each[i + shift] = std::move(own.each[i]);
        }
        if (own.lower) {
            all.lower = {whole.x, own.lower->value};
            for (int i = 0; i < std::ssize(own.lower->x); ++i)
                all.lower->x[i + (i < sums.shared() ? 0 : shift)] = own.lower->x[i];
        }
        if (progress) progress(all.each);
    }
    return all;
}

}  // namespace rootsweep
