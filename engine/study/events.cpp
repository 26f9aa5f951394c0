#include "study/events.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "numeric/rewrite.hpp"

namespace rootsweep {
namespace {

// Nearer to a branch point than this share of a step, tangents are mostly rounding error.
constexpr double coarse_share = 1.0 / 2048;
constexpr int most_changes_in_a_step = 16;
/// Rounding makes a stretch up to this long marginal around a crossing. A longer one is so in its own right.
constexpr double marginal_by_rounding = 1e-5;
/// Two sightings of one event lie this close.
constexpr double same_event = 1e-8;
/// Around a branch point, tangents and eigenvalues are rounding error for about the cube root of the
/// precision. A fold or a jump that is seen there is the branch point itself.
constexpr double blur_of_branch_point = 1e-4;
/// Branches that touch lie within rounding of each other for up to this far.
constexpr double blur_of_contact = 1e-2;
/// The side branch of a pitchfork is a parabola, so the blur of its value is about the square.
constexpr double blur_of_its_value = 1e-8;

/// Rounding errors blur a large system's events this much.
constexpr double width_when_large = 1e-11;

using BranchBracket = Bracket<BranchPoint>;

// The test functions, with `rising`, `unstable_count` and `stability` of the point itself.

int orientation(const BranchPoint& point) {
    return point.determinant.sign;
}

int decaying_count(const BranchPoint& point) {
    if (!point.spectrum) return 0;
    return point.spectrum->unlisted +
           static_cast<int>(std::ranges::count_if(
               point.spectrum->eigenvalues, [](std::complex<double> value) { return value.real() < 0; }));
}

/// It changes at a branch point, at a fold, and where eigenvalues cross the imaginary axis.
std::tuple<int, bool, int> signature(const BranchPoint& point) {
    return {orientation(point), point.rising, point.unstable_count()};
}

/// `outer` is the size of the determinant a good way off.
std::optional<Change> branch_point(BranchCurve& curve, BranchBracket bracket, double outer) {
    Change change{.u = bracket.middle(), .after = bracket.after};
    // At a pole the determinant changes sign through infinity.
    if (std::min(bracket.before.determinant.log2_size, bracket.after.determinant.log2_size) > outer - 2)
        return change_at_corner(bracket.before, bracket.after);
    change.type = EventType::branch;
    const std::optional<ProblemCurve::Crossing> crossing = curve.find_crossing(bracket.before);
    if (crossing && distance(crossing->u, change.u) <=
                        std::max(16 * bracket.width(), crossing->is_simple ? 0 : blur_of_contact)) {
        if (!crossing->is_exact) return std::nullopt;
        change.u = crossing->u;
    } else {
        bracket.narrow(curve, orientation, curve.is_large() ? width_when_large : finest_width);
        change.u = bracket.middle();
    }
    return change;
}

/// What the test function marks in the bracket, which it narrows to a point. The gauge is smooth, and changes
/// its sign there.
template <class Test>
Change locate(EventType type, BranchCurve& curve, BranchBracket& bracket, const Test& test,
              const std::function<double(const BranchPoint&)>& gauge = {}) {
    Change change{.type = type, .after = bracket.after};
    if (curve.is_large() && gauge && (gauge(bracket.before) > 0) != (gauge(bracket.after) > 0))
        bracket.home_in(curve, gauge, width_when_large);
    bracket.narrow(curve, test, curve.is_large() ? width_when_large : finest_width);
    change.u = bracket.middle();
    return change;
}

/// The eigenvalue with the least positive real part.
std::complex<double> weakest_growth(const BranchPoint& point) {
    return point.spectrum->eigenvalues[point.unstable_count() - 1];
}

/// Eigenvalues cross the imaginary axis in pairs here: one alone would have changed a determinant's sign.
Change stability_change(BranchCurve& curve, BranchBracket bracket, const BranchPoint& from,
                        const BranchPoint& to) {
    const int crosses = std::max(bracket.before.unstable_count(), bracket.after.unstable_count()) - 1;
    const auto growth = [crosses](const BranchPoint& point) {
        return point.spectrum && crosses < std::ssize(point.spectrum->eigenvalues)
                   ? point.spectrum->eigenvalues[crosses].real()
                   : NAN;
    };
    Change change = locate(EventType::stability, curve, bracket, &BranchPoint::unstable_count, growth);
    const int gained = bracket.after.unstable_count() - bracket.before.unstable_count();
    const BranchPoint& far = gained > 0 ? to : from;
    const BranchPoint& growing = gained > 0 ? bracket.after : bracket.before;
    const BranchPoint& calm = gained > 0 ? bracket.before : bracket.after;
    if (gained % 2 != 0 || far.unstable_count() == 0 || !calm.spectrum ||
        growing.unstable_count() > std::ssize(calm.spectrum->eigenvalues))
        return change;
    const std::complex<double> crossing = weakest_growth(growing);
    // At a kink or a pole they jump across. Otherwise they pass through a stretch where rounding hides the
    // sign.
    const bool was_hidden = decaying_count(calm) == decaying_count(growing);
    const bool is_small = crossing.real() <= 1e-3 * weakest_growth(far).real() + 1e-9 * std::abs(crossing);
    const std::complex<double> earlier = calm.spectrum->eigenvalues[growing.unstable_count() - 1];
    if (!(is_small || (was_hidden && crossing.real() < 1e-3 * std::abs(crossing))) ||
        std::abs(earlier.real()) > 1e-3 * std::abs(earlier) + weakest_growth(far).real())
        return change;
    change.frequency = std::abs(crossing.imag());
    change.type = change.frequency > 1e3 * crossing.real() ? EventType::hopf : EventType::branch;
    // The crossing is in the middle of that stretch.
    BranchBracket other_end{from, to};
    if (was_hidden && !curve.is_large() && decaying_count(from) != decaying_count(to) &&
        other_end.narrow(curve, decaying_count) &&
        distance(other_end.middle(), change.u) < marginal_by_rounding)
        change.u = between(change.u, other_end.middle(), 0.5);
    return change;
}

/// Where a stable state becomes a centre or loses its linearisation, no eigenvalue crosses.
std::optional<Change> class_change(BranchCurve& curve, BranchBracket bracket) {
    Change change = locate(EventType::stability, curve, bracket, &BranchPoint::stability);
    const auto beside = [&](const BranchPoint& point, double length) {
        return curve.advance(point, length, Curve::Stretch::covered).value_or(point);
    };
    const BranchPoint before = beside(bracket.before, -marginal_by_rounding);
    const BranchPoint after = beside(bracket.after, marginal_by_rounding);
    return signature(before) == signature(after) && before.stability() != after.stability()
               ? std::optional(change)
               : std::nullopt;
}

/// Whether `event` is no more than a sighting of `other`, which is `gap` away along the curves and `rise` in
/// value.
bool is_part_of(const Event& event, const Event& other, double gap, double rise) {
    if (event.type == other.type && event.type != EventType::branch)
        return gap <= same_event && event.cause == other.cause;
    if (event.type == EventType::stability) return gap <= blur_of_branch_point;
    return other.type == EventType::branch && event.type != EventType::hopf && gap <= blur_of_branch_point &&
           (rise <= blur_of_its_value || gap <= 100 * same_event);
}

}  // namespace

Problem with_parameter_as_unknown(const Problem& problem, const ParameterAxis& axis) {
    const System& original = problem.system();
    System system{.graph = original.graph,
                  .unknowns = original.unknowns,
                  .parameters = original.parameters,
                  .equations = original.equations,
                  .conditions = original.conditions,
                  .is_large = original.is_large};
    system.unknowns.push_back(
        {original.parameters[axis.parameter].name, {{axis.range.low}, {axis.range.high}, axis.range.log}});
    const NodeId leaf = system.graph.parameter(axis.parameter);
    rewrite(system, [&](NodeId id, const Node&) {
        return id == leaf ? system.graph.unknown(problem.unknown_count()) : no_node;
    });
    return Problem(std::move(system)).with_parameters(problem.parameters());
}

BranchCurve::BranchCurve(const Problem& problem, const ParameterAxis& axis, std::span<const double> sizes)
    : ProblemCurve(with_parameter_as_unknown(problem, axis), sizes),
      parameter_(axis.parameter),
      parameters_(problem.parameter_values().begin(), problem.parameter_values().end()),
      stability_(problem) {}

BranchPoint BranchCurve::described(CurvePoint point) {
    parameters_[parameter_] = value(point.u);
    std::optional<Spectrum> spectrum = stability_(unknowns(point.u), parameters_, Status::certified);
    return {std::move(point), std::move(spectrum)};
}

std::optional<BranchPoint> BranchCurve::advance(const BranchPoint& from, double length, Stretch stretch) {
    std::optional<CurvePoint> point = Curve::advance(from, length, stretch);
    return point ? std::optional(described(*std::move(point))) : std::nullopt;
}

std::optional<std::vector<Change>> find_changes(BranchCurve& curve, const BranchPoint& from,
                                                const BranchPoint& to) {
    std::vector<Change> changes;
    if (signature(from) == signature(to) && from.stability() != to.stability()) {
        if (std::optional<Change> change = class_change(curve, {from, to}))
            changes.push_back(*std::move(change));
    }
    const double coarse = coarse_share * distance(from.u, to.u);
    for (const BranchPoint* reached = &from; signature(*reached) != signature(to);
         reached = &changes.back().after) {
        BranchBracket bracket{*reached, to};
        if (changes.size() == most_changes_in_a_step || !bracket.narrow(curve, signature, coarse))
            return std::nullopt;
        if (orientation(bracket.before) != orientation(bracket.after)) {
            const double outer = std::max(from.determinant.log2_size, to.determinant.log2_size);
            std::optional<Change> change = branch_point(curve, std::move(bracket), outer);
            if (!change) return std::nullopt;
            changes.push_back(std::move(*change));
        } else if (bracket.before.rising != bracket.after.rising) {
            changes.push_back(locate(EventType::fold, curve, bracket, &BranchPoint::rising,
                                     [](const BranchPoint& point) { return point.tangent.back(); }));
        } else {
            changes.push_back(stability_change(curve, std::move(bracket), from, to));
        }
    }
    for (Change& change : changes) drop_dust(change.u);
    return changes;
}

void drop_dust(Scaled& u) {
    for (double& coordinate : u) coordinate = std::abs(coordinate) < 4 * finest_width ? 0 : coordinate;
}

Change change_at_corner(const BranchPoint& before, const BranchPoint& after) {
    Change change{.u = before.u, .after = after};
    if (before.unstable_count() != after.unstable_count() || before.stability() != after.stability())
        change.type = EventType::stability;
    if (before.rising != after.rising) change.type = EventType::fold;
    return change;
}

void EventLog::add(const Curve& curve, const Scaled& u, Event event) {
    const auto last = entries_.upper_bound(u.back() + blur_of_branch_point);
    for (auto entry = entries_.lower_bound(u.back() - blur_of_branch_point); entry != last;) {
        const auto& [place, known] = entry->second;
        const double gap = curve.separation(u, place);
        const double rise = std::abs(u.back() - place.back());
        if (is_part_of(event, known, gap, rise)) return;
        entry = is_part_of(known, event, gap, rise) ? entries_.erase(entry) : std::next(entry);
    }
    entries_.emplace(u.back(), std::pair(u, std::move(event)));
}

void EventLog::remove_fold(const Scaled& u) {
    const auto [first, last] = entries_.equal_range(u.back());
    const auto fold = std::find_if(first, last, [&](const auto& entry) {
        return entry.second.first == u && entry.second.second.type == EventType::fold;
    });
    if (fold != last) entries_.erase(fold);
}

std::vector<Event> EventLog::events() const {
    std::vector<Event> events;
    for (const auto& [level, entry] : entries_) events.push_back(entry.second);
    return events;
}

}  // namespace rootsweep
