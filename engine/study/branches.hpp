#pragma once

#include <functional>

#include "numeric/walker.hpp"
#include "study/events.hpp"
#include "study/point_judge.hpp"

namespace rootsweep {

/// Joins the roots of `diagram.points` into branches, and finds their events and ends. Roots that a branch
/// passes through and the points lack are judged and appended. `sets` are the diagram's values. All must
/// outlive it.
class BranchJoiner {
public:
    /// The roots that the points have by now set the scale on which curves are followed.
    BranchJoiner(const Problem& problem, const ParameterSets& sets, Diagram& diagram, Stop stop);

    /// Follows the curve through each regular root that is on no branch yet. With `switches`, also the curves
    /// that cross those. `progress` is called after each branch.
    void follow_new_roots(bool switches, const std::function<void()>& progress);
    /// Adds the roots that the curve through a root at any value has at the diagram's next values. Where it
    /// reaches none, the value joins `diagram.between_values`.
    void scout_from(std::span<const double> x, double value);
    /// Chains the roots that no curve passes through, such as multiple ones, to their nearest neighbours.
    void link_leftovers();

private:
    struct Address {
        std::size_t level = 0;
        int position = no_root;

        bool operator==(const Address&) const = default;
    };

    /// A branch followed one way.
    struct Walk {
        Address origin;  ///< A scout has none. It records nothing, and stops at the first value.
        int sheet = 0;
        std::vector<Vertex> vertices;
        std::optional<std::pair<Scaled, Event>> ending;
        std::vector<Address> claimed;
        bool closed = false;  ///< It came to its origin; a scout, to any root.

        bool is_scout() const { return origin.position == no_root; }
    };

    std::vector<PointRoot>& roots(std::size_t level) { return diagram_.points[level].roots; }
    PointRoot& root_at(Address address) { return roots(address.level)[address.position]; }
    Scaled place(Address address) {
        return curve_.scaled(root_at(address).x, diagram_.values[address.level]);
    }
    Vertex vertex(const Scaled& u) const { return {curve_.value(u), curve_.unknowns(u)}; }
    Event event(EventType type, const Scaled& u) const { return {type, curve_.value(u), curve_.unknowns(u)}; }

    void follow(Address origin);
    Walk walk(std::optional<CurvePoint> start, Address origin, int sheet);
    bool take_step(Walk& walk, BranchPoint& here, BranchPoint next, bool is_corner);
    void pass(Walk& walk, BranchPoint& here, Change change);
    bool extend(Walk& walk, const Scaled& to, const std::optional<Spectrum>& spectrum, bool is_event);
    void leave(Walk& walk);
    void cross(Walk& walk, const Scaled& to, std::size_t level);
    void touch(Walk& walk, double reach);
    void claim(Walk& walk, Address address);
    int nearest_root(std::size_t level, const Scaled& u, double reach);
    int judge_root(std::size_t level, const Scaled& u, double reach);
    void publish_events();

    const Problem& problem_;
    Diagram& diagram_;
    Stop stop_;
    BranchCurve curve_;
    Walker walker_{curve_, stop_};
    PointJudge judge_;
    RootLookup lookup_;
    std::vector<double> levels_;
    EventLog events_;
    EventLog ends_;
    std::vector<Change> crossings_;  // Branch points whose other branch has not been looked for.
    int sheets_ = 0;
};

}  // namespace rootsweep
