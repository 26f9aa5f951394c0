#include "study/branches.hpp"

#include <algorithm>
#include <cmath>

#include "study/events.hpp"
#include "study/point_judge.hpp"

namespace rootsweep {
namespace {

// Lengths are in scaled coordinates, where each range is 1 long.
constexpr double longest_step = 1.0 / 256;
constexpr double corner_step = 1e-9;  // A bend that is still sharp at this length is a kink.
constexpr double shortest_step = 1e-11;
constexpr double crawl = 1e-7;
constexpr int most_crawling_steps = 200;
constexpr int most_steps = 1'000'000;
constexpr double same_level = 1e-13;
constexpr double same_place = 1e-9;
constexpr double same_event = 1e-6;
constexpr double longest_link = 0.05;

std::optional<Stability> stability_of(const std::optional<Spectrum>& spectrum) {
    return spectrum ? std::optional(spectrum->stability) : std::nullopt;
}

/// A branch followed one way from a root.
struct Walk {
    std::vector<Vertex> vertices;
    Scaled end;
    int sheet = 0;
    bool over = false;
    const PointRoot* met = nullptr;  ///< The root, already on a branch, at which it ended.
};

class Joiner {
public:
    Joiner(const Problem& problem, const ParameterSets& sets, Diagram& diagram, const Stop& stop)
        : diagram_(diagram), stop_(stop), curve_(problem, diagram.axis), judge_(problem, sets, false, stop) {
        for (const double value : diagram.values) levels_.push_back(curve_.scaled_value(value));
    }

    /// Adds the branch through a regular root, unless the curve has no tangent there.
    void follow(std::size_t level, std::size_t position);
    /// Chains the roots that no curve passes through, such as multiple ones, to their nearest neighbours.
    void link_leftovers();

private:
    std::vector<PointRoot>& roots(std::size_t level) { return diagram_.points[level].roots; }
    Scaled place(std::size_t level, const PointRoot& root) const {
        return curve_.scaled(root.x, diagram_.values[level]);
    }
    Vertex vertex(const Scaled& u) const { return {curve_.value(u), curve_.unknowns(u)}; }
    void claim(PointRoot& root, int sheet) const {
        root.branch = static_cast<int>(diagram_.branches.size());
        root.sheet = sheet;
    }

    Walk walk(BranchPoint here, int sheet);
    bool take_step(Walk& walk, BranchPoint& here, double length);
    void extend(Walk& walk, const Scaled& to, const std::optional<Spectrum>& spectrum, bool is_event);
    void cross(Walk& walk, const Scaled& to, std::size_t level);
    void touch(const Walk& walk, double reach);
    int nearest_root(std::size_t level, const Scaled& u, double reach);
    void record(const Change& change);

    Diagram& diagram_;
    const Stop& stop_;
    BranchCurve curve_;
    PointJudge judge_;
    std::vector<double> levels_;
    std::vector<Scaled> event_places_;
    int sheets_ = 0;
};

int Joiner::nearest_root(std::size_t level, const Scaled& u, double reach) {
    int nearest = no_root;
    for (int position = 0; position < std::ssize(roots(level)); ++position) {
        const double separation = curve_.separation(u, place(level, roots(level)[position]));
        if (separation > reach) continue;
        reach = separation;
        nearest = position;
    }
    return nearest;
}

void Joiner::cross(Walk& walk, const Scaled& to, std::size_t level) {
    const std::optional<Scaled> u = curve_.at_level(walk.end, to, levels_[level]);
    if (!u) return;
    int position = nearest_root(level, *u, same_place);
    if (position == no_root && curve_.contains(*u)) {
        judge_.select(level, diagram_.points[level]);
        position = judge_.examine(curve_.unknowns(*u));
    }
    if (position == no_root) return;
    PointRoot& root = roots(level)[position];
    if (root.branch < 0) {
        claim(root, walk.sheet);
    } else if (root.status == Status::certified) {
        walk.vertices.push_back({diagram_.values[level], root.x});
        walk.met = &root;
        walk.over = true;
    }
}

/// Where a branch turns or ends on one of the diagram's values, the root there is seldom regular.
void Joiner::touch(const Walk& walk, double reach) {
    const auto found = std::ranges::lower_bound(levels_, walk.end.back() - reach);
    if (found == levels_.end() || *found > walk.end.back() + reach) return;
    const std::size_t level = found - levels_.begin();
    if (nearest_root(level, walk.end, same_event) == no_root) {
        judge_.select(level, diagram_.points[level]);
        judge_.examine(curve_.unknowns(walk.end));
    }
    for (PointRoot& root : roots(level)) {
        if (root.branch < 0 && curve_.separation(walk.end, place(level, root)) <= same_event)
            claim(root, walk.sheet);
    }
}

/// Adds a stretch along which the parameter does not turn back.
void Joiner::extend(Walk& walk, const Scaled& to, const std::optional<Spectrum>& spectrum, bool is_event) {
    if (walk.over) return;
    walk.vertices.back().stability = stability_of(spectrum);
    const double from = walk.end.back();
    const double margin = is_event ? same_level : 0;
    if (to.back() > from) {
        auto level = std::ranges::upper_bound(levels_, from + same_level);
        for (; !walk.over && level != levels_.end() && *level <= to.back() + same_level - 2 * margin;
             ++level) {
            cross(walk, to, level - levels_.begin());
        }
    } else {
        auto level = std::ranges::lower_bound(levels_, from - same_level);
        for (; !walk.over && level != levels_.begin() && level[-1] >= to.back() - same_level + 2 * margin;
             --level) {
            cross(walk, to, level - 1 - levels_.begin());
        }
    }
    if (walk.over) return;

    if (curve_.contains(to)) {
        walk.end = to;
    } else {
        Scaled outside = to;
        while (distance(walk.end, outside) > corner_step) {
            Scaled middle = between(walk.end, outside, 0.5);
            if (middle == walk.end || middle == outside) break;
            (curve_.contains(middle) ? walk.end : outside) = std::move(middle);
        }
        walk.over = true;
    }
    walk.vertices.push_back(vertex(walk.end));
    if (is_event && !walk.over) touch(walk, same_level);
}

void Joiner::record(const Change& change) {
    Event event{*change.type, curve_.value(change.u), curve_.unknowns(change.u), change.frequency};
    for (std::size_t k = 0; k < event_places_.size(); ++k) {
        Event& known = diagram_.events[k];
        if ((known.type == EventType::hopf) != (event.type == EventType::hopf)) continue;
        if (curve_.separation(change.u, event_places_[k]) > same_event) continue;
        // The tip of a pitchfork turns back too, but it is a branch point.
        if (known.type == EventType::fold && event.type == EventType::branch) known = std::move(event);
        return;
    }
    diagram_.events.push_back(std::move(event));
    event_places_.push_back(change.u);
}

/// False when the step must be shorter.
bool Joiner::take_step(Walk& walk, BranchPoint& here, double length) {
    const bool at_corner = length < corner_step;
    std::optional<BranchPoint> next =
        curve_.described(curve_.advance(here, length, at_corner ? Curve::Bend::corner : Curve::Bend::smooth));
    if (!next) return false;
    std::optional<std::vector<Change>> changes = find_changes(curve_, here, *next);
    if (!changes && !at_corner) return false;
    if (!changes) changes.emplace();

    const auto move_to = [&](BranchPoint point) {
        if (point.rising() != here.rising()) walk.sheet = sheets_++;
        here = std::move(point);
    };
    for (Change& change : *changes) {
        extend(walk, change.u, here.spectrum, true);
        if (walk.over) return true;
        if (change.type) record(change);
        move_to(std::move(change.after));
    }
    extend(walk, next->u, next->spectrum, false);
    if (!walk.over) move_to(std::move(*next));
    return true;
}

Walk Joiner::walk(BranchPoint here, int sheet) {
    Walk walk{{vertex(here.u)}, here.u, sheet};
    // No step passes two values, so that more steps resolve closer events.
    const double spacing = 1.0 / static_cast<double>(levels_.size());
    double length = longest_step / 4;
    int crawled = 0;
    for (int step = 0; !walk.over && step < most_steps && !stop_.due(); ++step) {
        length = std::min({length, longest_step, spacing / std::abs(here.tangent.back())});
        length *= take_step(walk, here, length) ? 1.5 : 0.5;
        crawled = length < crawl ? crawled + 1 : 0;
        if (length < shortest_step || crawled > most_crawling_steps) {
            touch(walk, same_event);
            break;
        }
    }
    return walk;
}

void Joiner::follow(std::size_t level, std::size_t position) {
    const Scaled u = place(level, roots(level)[position]);
    std::optional<BranchPoint> up = curve_.described(curve_.start(u, +1));
    std::optional<BranchPoint> down = curve_.described(curve_.start(u, -1));
    if (!up || !down) return;
    const int sheet = sheets_++;
    claim(roots(level)[position], sheet);

    const Walk forward = walk(std::move(*up), sheet);
    Branch branch{.closed = forward.met == &roots(level)[position]};
    if (branch.closed) {
        for (PointResult& point : diagram_.points) {
            for (PointRoot& root : point.roots) root.sheet = root.sheet == forward.sheet ? sheet : root.sheet;
        }
    } else {
        const std::vector<Vertex> back = walk(std::move(*down), sheet).vertices;
        for (std::size_t k = back.size() - 1; k > 0; --k)
            branch.vertices.push_back({back[k].value, back[k].x, back[k - 1].stability});
    }
    branch.vertices.insert(branch.vertices.end(), forward.vertices.begin(), forward.vertices.end());
    diagram_.branches.push_back(std::move(branch));
}

void Joiner::link_leftovers() {
    for (std::size_t first = 0; first < levels_.size(); ++first) {
        for (int start = 0; start < std::ssize(roots(first)) && !stop_.due(); ++start) {
            Branch branch;
            int position = start;
            for (std::size_t level = first; position != no_root && roots(level)[position].branch < 0;
                 ++level) {
                PointRoot& root = roots(level)[position];
                claim(root, sheets_);
                branch.vertices.push_back({diagram_.values[level], root.x, stability_of(root.spectrum)});
                if (level + 1 == levels_.size()) break;
                const double reach = longest_link + 2 * (levels_[level + 1] - levels_[level]);
                const int next = nearest_root(level + 1, place(level, root), reach);
                const bool mutual =
                    next != no_root &&
                    nearest_root(level, place(level + 1, roots(level + 1)[next]), reach) == position;
                position = mutual ? next : no_root;
            }
            if (branch.vertices.empty()) continue;
            ++sheets_;
            diagram_.branches.push_back(std::move(branch));
        }
    }
}

}  // namespace

void join_branches(const Problem& problem, const ParameterSets& sets, Diagram& diagram,
                   const std::function<void()>& progress, const Stop& stop) {
    Joiner joiner(problem, sets, diagram, stop);
    const bool is_square = problem.equation_count() == problem.unknown_count();
    for (std::size_t level = 0; is_square && level < diagram.points.size(); ++level) {
        const std::vector<PointRoot>& roots = diagram.points[level].roots;
        for (std::size_t position = 0; position < roots.size() && !stop.due(); ++position) {
            if (roots[position].branch >= 0 || roots[position].status == Status::singular) continue;
            joiner.follow(level, position);
            progress();
        }
    }
    joiner.link_leftovers();
    std::ranges::stable_sort(diagram.events, {}, &Event::value);
}

}  // namespace rootsweep
