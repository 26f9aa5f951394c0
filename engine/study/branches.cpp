#include "study/branches.hpp"
#include "model/families.hpp"

#include <algorithm>
#include <cmath>

namespace rootsweep {
namespace {

// Lengths are in scaled coordinates, where each range is 1 long.
constexpr double longest_step = 1.0 / 256;
constexpr double longest_step_when_large = 1.0 / 16;
constexpr double shortest_step = 1e-11;
constexpr int most_steps = 1'000'000;
constexpr int most_steps_when_large = 20'000;
constexpr int most_scouting_steps = 4000;
constexpr double same_level = 1e-13;
constexpr double same_place = 1e-9;
constexpr double same_multiple_root = 1e-6;
constexpr double first_step_off_a_branch = 1e-3;
constexpr double longest_link = 0.05;

/// The median magnitude of each unknown over the roots, zeros apart.
std::vector<double> typical_sizes(const Problem& problem, const Diagram& diagram) {
    std::vector<double> sizes;
    for (int i = 0; i < problem.unknown_count(); ++i) {
        std::vector<double> seen;
        for (const PointResult& point : diagram.points) {
            for (const PointRoot& root : point.roots) {
                if (root.x[i] != 0) seen.push_back(std::abs(root.x[i]));
            }
        }
        const auto middle = seen.begin() + std::ssize(seen) / 2;
        std::ranges::nth_element(seen, middle);
        sizes.push_back(seen.empty() ? 0 : *middle);
    }
    // The members of a field share one scale, lest each of its zeros be a sharp bend.
    for (const Family& family :
         problem.system().is_large ? families_of(problem.system()) : std::vector<Family>()) {
        double largest = 0;
        for (const int i : family.positions) largest = std::max(largest, sizes[i]);
        for (const int i : family.positions) sizes[i] = largest;
    }
    return sizes;
}

}  // namespace

BranchJoiner::BranchJoiner(const Problem& problem, const ParameterSets& sets, Diagram& diagram, Stop stop)
    : problem_(problem),
      diagram_(diagram),
      stop_(std::move(stop)),
      curve_(problem, diagram.axis, typical_sizes(problem, diagram)),
      judge_(problem, sets, false, stop_),
      lookup_(problem) {
    for (const double value : diagram.values) levels_.push_back(curve_.scaled_value(value));
}

int BranchJoiner::nearest_root(std::size_t level, const Scaled& u, double reach) {
    // A scale with a knee packs up to 70 e-folds into a range.
    const double plain_reach = 128 * reach;
    int nearest = no_root;
    lookup_.for_each_near(diagram_.points[level], curve_.unknowns(u), plain_reach, [&](int position) {
        const double separation = curve_.separation(u, place({level, position}));
        if (separation > reach) return;
        reach = separation;
        nearest = position;
    });
    return nearest;
}

/// The root within `reach` that the judge finds from there.
int BranchJoiner::judge_root(std::size_t level, const Scaled& u, double reach) {
    judge_.select(level, diagram_.points[level]);
    const int position = judge_.examine(curve_.unknowns(u));
    return position != no_root && curve_.separation(u, place({level, position})) <= reach ? position
                                                                                          : no_root;
}

void BranchJoiner::claim(Walk& walk, Address address) {
    root_at(address).branch = static_cast<int>(diagram_.branches.size());
    root_at(address).sheet = walk.sheet;
    walk.claimed.push_back(address);
}

void BranchJoiner::cross(Walk& walk, const Scaled& to, std::size_t level) {
    const Curve::Cut cut = curve_.at_level(walker_.position(), to, levels_[level]);
    Address address{level, nearest_root(level, cut.u, same_place)};
    if (address.position == no_root && curve_.contains(cut.u))
        address.position = judge_root(level, cut.u, same_multiple_root + distance(walker_.position(), to));
    if (address.position == no_root) return;
    const PointRoot& root = root_at(address);
    if (walk.is_scout()) {
        walk.closed = root.status != Status::singular;
        if (walk.closed) walker_.finish();
    } else if (root.branch < 0) {
        claim(walk, address);
    } else if (root.status == Status::certified || root.status == Status::numerical ||
               address == walk.origin) {
        walk.vertices.push_back({diagram_.values[level], root.x});
        walk.closed = address == walk.origin;
        walker_.finish();
    }
}

/// Where a branch turns or ends on one of the diagram's values, the root there is seldom regular.
void BranchJoiner::touch(Walk& walk, double reach) {
    const auto found = std::ranges::lower_bound(levels_, walker_.position().back() - reach);
    if (walk.is_scout() || found == levels_.end() || *found > walker_.position().back() + reach) return;
    const std::size_t level = found - levels_.begin();
    if (nearest_root(level, walker_.position(), same_multiple_root) == no_root)
        judge_root(level, walker_.position(), 0);
    for (Address address{level, 0}; address.position < std::ssize(roots(level)); ++address.position) {
        if (root_at(address).branch < 0 &&
            curve_.separation(walker_.position(), place(address)) <= same_multiple_root)
            claim(walk, address);
    }
}

void BranchJoiner::leave(Walk& walk) {
    auto [u, barrier] = walker_.exit();
    drop_dust(u);
    Event ending = event(barrier.end ? EventType::box : EventType::condition, u);
    ending.cause = barrier.position;
    // A condition such as x < y often cuts a curve just where symmetry turns it. What is left has no fold.
    if (!barrier.end && !walk.is_scout() && distance(walker_.position(), u) <= same_multiple_root)
        events_.remove_fold(walker_.position());
    // Scaling and back may miss an edge by a last place.
    const auto snap = [&](double& x, double low, double high) { x = x - low < high - x ? low : high; };
    const Axis& axis = diagram_.axis.range;
    const bool ends_the_axis = std::min(std::abs(u.back() - curve_.scaled_value(axis.low)),
                                        std::abs(u.back() - curve_.scaled_value(axis.high))) < same_place;
    if (ends_the_axis) {
        snap(ending.value, axis.low, axis.high);
    } else if (barrier.end && barrier.position < problem_.unknown_count()) {
        const Range& range = problem_.system().unknowns[barrier.position].range;
        snap(ending.x[barrier.position], range.low.value, range.high.value);
    }
    walk.vertices.push_back({ending.value, ending.x});
    if (!ends_the_axis) walk.ending.emplace(u, std::move(ending));
}

/// Adds a stretch along which the parameter does not turn back. False once the walk is over.
bool BranchJoiner::extend(Walk& walk, const Scaled& to, const std::optional<Spectrum>& spectrum,
                          bool is_event) {
    if (walker_.is_over()) return false;
    walk.vertices.back().stability = stability_of(spectrum);
    // A value at the stretch's start has been crossed. One at an event is left to `touch`.
    const double from = walker_.position().back();
    const int way = to.back() > from ? 1 : -1;
    const double last = to.back() + way * (is_event ? -same_level : same_level);
    std::ptrdiff_t level = way > 0
                               ? std::ranges::upper_bound(levels_, from + same_level) - levels_.begin()
                               : std::ranges::lower_bound(levels_, from - same_level) - levels_.begin() - 1;
    for (; level >= 0 && level < std::ssize(levels_) && way * (last - levels_[level]) >= 0; level += way) {
        if (!walker_.is_over()) cross(walk, to, level);
    }
    if (!walker_.move_to(to)) return false;
    walk.vertices.push_back(vertex(to));
    if (is_event) touch(walk, same_level);
    return true;
}

void BranchJoiner::pass(Walk& walk, BranchPoint& here, Change change) {
    if (!extend(walk, change.u, here.spectrum, true)) return;
    if (change.type && !walk.is_scout()) {
        Event found = event(*change.type, change.u);
        found.frequency = change.frequency;
        events_.add(curve_, change.u, std::move(found));
        if (change.type == EventType::branch) crossings_.push_back(change);
    }
    if (change.after.rising != here.rising && !walk.is_scout()) walk.sheet = sheets_++;
    here = std::move(change.after);
}

/// False when the step must be shorter.
bool BranchJoiner::take_step(Walk& walk, BranchPoint& here, BranchPoint next, bool is_corner) {
    std::optional<std::vector<Change>> changes =
        is_corner ? std::vector{change_at_corner(here, next)} : find_changes(curve_, here, next);
    if (!changes) return false;
    for (Change& change : *changes) pass(walk, here, std::move(change));
    extend(walk, next.u, next.spectrum, false);
    here = std::move(next);
    return true;
}

BranchJoiner::Walk BranchJoiner::walk(std::optional<CurvePoint> start, Address origin, int sheet) {
    if (!start || (origin.position == no_root && !curve_.contains(start->u))) return {};
    BranchPoint here = curve_.described(*start);
    Walk walk{.origin = origin, .sheet = sheet, .vertices = {vertex(here.u)}};
    // No step passes two values, so that more steps resolve closer events.
    const double spacing = 1.0 / static_cast<double>(levels_.size());
    const int budget = walk.is_scout()     ? most_scouting_steps
                       : curve_.is_large() ? most_steps_when_large
                                           : most_steps;
    const double longest = curve_.is_large() ? longest_step_when_large : longest_step;
    const Pace pace{longest / 4, longest, shortest_step, budget, spacing, true};
    const auto visit = [&](const CurvePoint&, const CurvePoint& to, bool is_corner) {
        return take_step(walk, here, curve_.described(to), is_corner);
    };
    const Walker::End end = walker_.run(*start, pace, visit);
    if (end == Walker::End::closed) walk.closed = !walk.is_scout();
    if (end == Walker::End::left) leave(walk);
    if (end == Walker::End::domain || end == Walker::End::lost) {
        touch(walk, same_multiple_root);
        const Scaled& u = walker_.position();
        walk.ending.emplace(u, event(end == Walker::End::domain ? EventType::domain : EventType::lost, u));
    }
    return walk;
}

void BranchJoiner::follow(Address origin) {
    const Scaled u = place(origin);
    std::optional<CurvePoint> up = curve_.start(u, +1);
    std::optional<CurvePoint> down = curve_.start(u, -1);
    if (!up || !down) return;
    const int sheet = root_at(origin).sheet = sheets_++;
    root_at(origin).branch = static_cast<int>(diagram_.branches.size());

    const Walk forward = walk(std::move(up), origin, sheet);
    const Walk back = forward.closed ? Walk() : walk(std::move(down), origin, sheet);
    Branch branch{.closed = forward.closed};
    for (const Address address : forward.claimed) {
        if (branch.closed && root_at(address).sheet == forward.sheet) root_at(address).sheet = sheet;
    }
    for (std::ptrdiff_t k = std::ssize(back.vertices) - 1; k > 0; --k)
        branch.vertices.push_back(
            {back.vertices[k].value, back.vertices[k].x, back.vertices[k - 1].stability});
    branch.vertices.insert(branch.vertices.end(), forward.vertices.begin(), forward.vertices.end());
    diagram_.branches.push_back(std::move(branch));
    for (const Walk* side : {&forward, &back}) {
        if (side->ending) ends_.add(curve_, side->ending->first, side->ending->second);
    }
}

void BranchJoiner::scout_from(std::span<const double> x, double value) {
    const auto gap_of = [&](double at) { return std::ranges::lower_bound(diagram_.values, at); };
    if (std::ranges::count(diagram_.between_values, gap_of(value), gap_of) > 0) return;
    const Scaled u = curve_.scaled(x, value);
    bool is_curve = false;
    for (const int direction : {+1, -1}) {
        const Walk scout = walk(curve_.start(u, direction), {}, 0);
        if (scout.closed) return;
        is_curve = is_curve || scout.vertices.size() > 2;
    }
    if (is_curve && !stop_.due()) diagram_.between_values.push_back(value);
}

void BranchJoiner::follow_new_roots(bool switches, const std::function<void()>& progress) {
    for (bool again = problem_.equation_count() == problem_.unknown_count(); again;) {
        for (std::size_t level = 0; level < diagram_.points.size(); ++level) {
            for (int position = 0; position < std::ssize(roots(level)); ++position) {
                const PointRoot& root = roots(level)[position];
                if (root.branch >= 0 || root.status == Status::singular || stop_.due()) continue;
                follow({level, position});
                progress();
            }
        }
        again = switches && !crossings_.empty();
        for (const Change& crossing : std::exchange(crossings_, {})) {
            if (!switches || stop_.due()) break;
            for (CurvePoint& point : curve_.branch_off(crossing.u, crossing.after, first_step_off_a_branch))
                walk(std::move(point), {}, 0);
        }
    }
    publish_events();
}

void BranchJoiner::link_leftovers() {
    for (std::size_t first = 0; first < levels_.size(); ++first) {
        for (int start = 0; start < std::ssize(roots(first)); ++start) {
            if (roots(first)[start].branch >= 0 || stop_.due()) continue;
            Walk chain{.sheet = sheets_++};
            for (Address at{first, start}; at.position != no_root && root_at(at).branch < 0;) {
                claim(chain, at);
                const std::optional<Stability> stability = stability_of(root_at(at).spectrum);
                if (!chain.vertices.empty() && chain.vertices.back().stability != stability)
                    events_.add(curve_, place(at), event(EventType::stability, place(at)));
                chain.vertices.push_back({diagram_.values[at.level], root_at(at).x, stability});
                if (at.level + 1 == levels_.size()) break;
                const double reach = longest_link + 2 * (levels_[at.level + 1] - levels_[at.level]);
                const Address next{at.level + 1, nearest_root(at.level + 1, place(at), reach)};
                if (next.position == no_root || nearest_root(at.level, place(next), reach) != at.position)
                    break;
                at = next;
            }
            diagram_.unfollowed += chain.vertices.size();
            diagram_.branches.push_back({std::move(chain.vertices)});
        }
    }
    publish_events();
}

void BranchJoiner::publish_events() {
    diagram_.events = events_.events();
    diagram_.ends = ends_.events();
}

}  // namespace rootsweep
