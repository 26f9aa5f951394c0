#include "study/bifurcation_curves.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/walker.hpp"
#include "study/extended_system.hpp"
#include "study/hopf.hpp"

namespace rootsweep {
namespace {

/// Lengths are shares of the ranges.
constexpr Pace pace{.first_step = 1e-3, .longest_step = 1e-2, .shortest_step = 1e-10, .most_steps = 20'000};
/// A point this near to a curve's line of vertices is on it. Those lines bend by a few degrees a step.
constexpr double on_curve = 5e-4;
constexpr double same_event = 1e-5;

/// Off the middle, where symmetry would put a cusp.
constexpr double seeding_lines[] = {0.013, 0.27, 0.52, 0.76, 0.987};
constexpr int values_along_line = 33;
constexpr int most_probes = 12;

double share_along(const Axis& axis, double value) {
    return axis.log ? std::log(value / axis.low) / std::log(axis.high / axis.low)
                    : (value - axis.low) / (axis.high - axis.low);
}

double distance_to_segment(const Scaled& point, const Scaled& a, const Scaled& b) {
    double along = 0;
    for (std::size_t i = 0; i < point.size(); ++i) along += (point[i] - a[i]) * (b[i] - a[i]);
    const double length = distance(a, b);
    return distance(point, between(a, b, length > 0 ? std::clamp(along / (length * length), 0.0, 1.0) : 0));
}

class BifurcationFinder {
public:
    BifurcationFinder(Engine& engine, const Problem& problem, const Options& options, const RootMap& map,
                      const Stop& stop)
        : engine_(engine),
          problem_(problem),
          options_(options),
          map_(map),
          stop_(stop),
          box_(search_box(problem)) {
        options_.prove = false;
    }

    BifurcationCurves run() {
        for (const double share : seeding_lines) {
            seed_along(0, map_.first.range, map_.second.range.at(share), values_along_line);
            seed_along(1, map_.second.range, map_.first.range.at(share), values_along_line);
        }
        probe_unexplained_cells();
        return std::move(found_);
    }

private:
    const ParameterAxis& axis(int which) const { return which == 0 ? map_.first : map_.second; }

    /// The two parameters, and then with `has_unknowns` the unknowns, as shares of their ranges.
    Scaled place_of(const CurveVertex& vertex, bool has_unknowns = true) const {
        Scaled place{share_along(map_.first.range, vertex.values[0]),
                     share_along(map_.second.range, vertex.values[1])};
        for (std::size_t i = 0; has_unknowns && i < box_.size(); ++i)
            place.push_back(share_along(box_[i], vertex.x[i]));
        return place;
    }

    bool is_near(const BifurcationCurve& curve, const Scaled& place, double reach) const {
        for (std::size_t k = 1; k < curve.vertices.size(); ++k) {
            const bool has_unknowns = place.size() > 2;
            if (distance_to_segment(place, place_of(curve.vertices[k - 1], has_unknowns),
                                    place_of(curve.vertices[k], has_unknowns)) < reach)
                return true;
        }
        return false;
    }

    /// Scans a stretch of one parameter, at a value of the other.
    void seed_along(int which, const Axis& stretch, double other_value, int count) {
        if (stop_.due()) return;
        std::vector<Number> parameters = problem_.parameters();
        parameters[axis(1 - which).parameter] = {other_value};
        const ParameterAxis line{axis(which).parameter, stretch};
        const Diagram diagram = scan_diagram(engine_, problem_.with_parameters(std::move(parameters)),
                                             options_, line, line.values(count, count), {}, stop_);
        for (const Event& event : diagram.events) {
            CurveVertex seed{
                .values = {other_value, other_value}, .x = event.x, .frequency = event.frequency};
            seed.values[which] = event.value;
            const auto holds_seed = [&](const BifurcationCurve& curve) {
                return curve.type == event.type && is_near(curve, place_of(seed), on_curve);
            };
            if (event.type <= EventType::hopf && std::ranges::none_of(found_.curves, holds_seed))
                follow(event.type, seed);
        }
    }

    /// Two roots appear at a fold, and at a Hopf point one changes its stability.
    void probe_unexplained_cells() {
        const std::size_t height = map_.second_values.size();
        const double cell = 1.0 / static_cast<double>(height - 1);
        std::vector<std::pair<std::size_t, int>> borders;
        for (std::size_t position = 0; position < map_.cells.size(); ++position) {
            for (const int which : {0, 1}) {
                const std::size_t next = position + (which == 0 ? height : 1);
                if (next >= map_.cells.size() || (which == 1 && next % height == 0)) continue;
                const MapCell& a = map_.cells[position];
                const MapCell& b = map_.cells[next];
                if (a.roots == b.roots ? a.stable != b.stable : a.roots % 2 == b.roots % 2)
                    borders.emplace_back(position, which);
            }
        }
        constexpr std::size_t most_borders = 1000;
        int probes = 0;
        for (const std::size_t pick : coarse_to_fine(std::min(borders.size(), most_borders))) {
            const auto [position, which] =
                borders[pick * borders.size() / std::min(borders.size(), most_borders)];
            const std::size_t steps[] = {position / height, position % height};
            const CurveVertex corner{.values = {map_.first_values[steps[0]], map_.second_values[steps[1]]}};
            const auto explains = [&](const BifurcationCurve& curve) {
                return is_near(curve, place_of(corner, false), 1.01 * cell);
            };
            if (std::ranges::any_of(found_.curves, explains)) continue;
            if (++probes > most_probes) return;
            const double end = (which == 0 ? map_.first_values : map_.second_values)[steps[which] + 1];
            seed_along(which, {corner.values[which], end, axis(which).range.log}, corner.values[1 - which],
                       3);
        }
    }

    void follow(EventType type, const CurveVertex& seed) {
        ExtendedSystem system(problem_, map_.first, map_.second, type, seed);
        BifurcationCurve curve{type};
        for (const int direction : {1, -1}) {
            const std::optional<CurvePoint> start = system.from_seed(direction);
            if (!start || curve.closed) break;
            std::ranges::reverse(curve.vertices);
            if (curve.vertices.empty()) curve.vertices.push_back(described(system, start->u));
            walk(system, *start, curve);
        }
        if (curve.vertices.size() > 1) found_.curves.push_back(std::move(curve));
    }

    CurveVertex described(ExtendedSystem& system, const Scaled& u) {
        CurveVertex vertex = system.vertex(u);
        if (vertex.frequency == 0) return vertex;
        if (!hopf_) hopf_.emplace(problem_);
        vertex.lyapunov_coefficient = (*hopf_)(vertex.x, system.parameters_at(vertex), vertex.frequency);
        return vertex;
    }

    void walk(ExtendedSystem& system, const CurvePoint& start, BifurcationCurve& curve) {
        Walker walker(system, stop_);
        const Walker::End end =
            walker.run(start, pace, [&](const CurvePoint& from, const CurvePoint& to, bool) {
                if (!walker.move_to(to.u)) return true;
                const CurveVertex vertex = described(system, to.u);
                find_event(system, {from, to}, vertex, curve);
                curve.vertices.push_back(vertex);
                return true;
            });
        curve.is_lost = curve.is_lost || end == Walker::End::lost || end == Walker::End::none;
        curve.closed = end == Walker::End::closed;
        if (curve.closed) curve.vertices.back() = curve.vertices.front();
        if (end != Walker::End::left) return;
        const auto [u, barrier] = walker.exit();
        CurveVertex& last = curve.vertices.emplace_back(system.vertex(u));
        if (system.is_frequency(barrier) && last.frequency < curve.vertices.end()[-2].frequency) {
            last.frequency = 0;
            add_event(CurveEvent::Type::bogdanov_takens, last);
        }
    }

    /// At a cusp the curve's shadow in the plane stands still and turns back. At a Bautin point the Lyapunov
    /// coefficient changes its sign.
    void find_event(ExtendedSystem& system, Bracket<CurvePoint> step, const CurveVertex& vertex,
                    BifurcationCurve& curve) {
        const bool is_fold = curve.type == EventType::fold;
        const auto shadow = [](const CurvePoint& point) { return std::span(point.tangent).last(2); };
        const CurvePoint first = step.before;
        const auto test = [&](const CurvePoint& point) {
            return is_fold ? dot(shadow(point), shadow(first))
                           : described(system, point.u).lyapunov_coefficient.value_or(0);
        };
        const double start = is_fold ? test(first) : curve.vertices.back().lyapunov_coefficient.value_or(0);
        const double end = is_fold ? test(step.after) : vertex.lyapunov_coefficient.value_or(0);
        if (!(start * end < 0)) return;
        step.narrow(system, [&](const CurvePoint& point) { return test(point) * start > 0; });
        // A sharp bend turns the shadow too, and the coefficient also changes its sign through infinity.
        const CurvePoint& at = step.before;
        const double left =
            is_fold ? std::sqrt(dot(shadow(at), shadow(at)) / start) : std::abs(test(at) / (start - end));
        if (!(left < 1e-3)) return;
        add_event(is_fold ? CurveEvent::Type::cusp : CurveEvent::Type::bautin,
                  curve.vertices.emplace_back(described(system, at.u)));
    }

    void add_event(CurveEvent::Type type, const CurveVertex& at) {
        const auto is_same = [&](const CurveEvent& known) {
            return known.type == type && distance(place_of(known.at), place_of(at)) < same_event;
        };
        if (std::ranges::none_of(found_.events, is_same)) found_.events.push_back({type, at});
    }

    Engine& engine_;
    const Problem& problem_;
    Options options_;
    const RootMap& map_;
    const Stop& stop_;
    std::vector<Axis> box_;
    std::optional<HopfAnalyser> hopf_;
    BifurcationCurves found_;
};

}  // namespace

std::string_view name_of(CurveEvent::Type type) {
    constexpr std::string_view names[] = {"cusp", "bogdanov_takens", "bautin"};
    return names[static_cast<std::size_t>(type)];
}

BifurcationCurves follow_bifurcations(Engine& engine, const Problem& problem, const Options& options,
                                      const RootMap& map, const Stop& stop) {
    if (problem.equation_count() != problem.unknown_count() ||
        problem.unknown_count() > BifurcationCurves::most_unknowns)
        return {};
    return BifurcationFinder(engine, problem, options, map, stop).run();
}

}  // namespace rootsweep
