#include "study/cycle_branches.hpp"

#include <fmt/core.h>
#include <deque>
#include <numbers>

#include "base/errors.hpp"
#include "base/pacer.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "model/limits.hpp"
#include "numeric/newton.hpp"
#include "numeric/periodic.hpp"
#include "study/cycle_events.hpp"
#include "study/hopf.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t searched_values = 7;
constexpr std::uint64_t starts_of_a_search = 32;
/// A cascade has no end, so it is followed up to sixteen times the period. Of cycles that are unstable
/// anyway, as in a horseshoe, only the first offshoots are followed.
constexpr int most_generations = 4;
/// In steps times intervals, of all the branches that begin on other branches.
constexpr double most_work_on_offshoots = 3e5;
constexpr double first_step_off_a_cycle = 4e-3;

/// How a cycle differs from a steady state, and from a shorter one run twice, at even steps in time and in
/// the curve's units. A branch that runs into either would come out of it again, as itself shifted by half a
/// period.
struct Shape {
    Shape(const Piecewise& cycle, const CycleCurve& curve) {
        constexpr int samples = 32;
        const std::vector<double> means = cycle.means();
        for (int k = 0; k < samples; ++k) {
            const std::vector<double> first = cycle.at(0.5 * k / samples);
            const std::vector<double> second = cycle.at(0.5 + 0.5 * k / samples);
            for (int i = 0; i < cycle.states; ++i) {
                const double unit = curve.units()[i] * std::sqrt(2 * samples);
                wave.insert(wave.end(), {(first[i] - means[i]) / unit, (second[i] - means[i]) / unit});
                halves.push_back((second[i] - first[i] - curve.frame().turns[i] / 2) / unit);
            }
        }
    }

    double size() const { return std::sqrt(dot(wave, wave)); }
    double difference_of_halves() const { return std::sqrt(dot(halves, halves)); }

    std::vector<double> wave;
    std::vector<double> halves;
};

class CycleFollower {
public:
    CycleFollower(Diagram& diagram, const Problem& problem, const DiagramProgress& progress, const Stop& stop)
        : diagram_(diagram),
          problem_(problem),
          flow_(problem, {.method = Method::flow}),
          curve_(flow_, diagram.axis.parameter,
                 {{diagram.axis.range.low}, {diagram.axis.range.high}, diagram.axis.range.log}),
          steady_states_(problem),
          progress_(progress),
          stop_(stop) {
        diagram.cycles.resize(diagram.values.size());
        for (const double value : diagram.values) levels_.push_back(curve_.level_of(value));
        for (const Event& event : diagram.events) {
            if (event.type == EventType::hopf) hopf_points_.push_back({event});
        }
    }

    void start_at_hopf_points() {
        const Problem flow = local_flow(problem_);
        for (HopfPoint& hopf : hopf_points_) {
            if (std::exchange(hopf.is_reached, true) || stop_.due()) continue;
            const Event& event = hopf.event;
            const std::vector<std::complex<double>> mode =
                eigenvector(flow, event.x, parameters_at(event.value), event.frequency);
            const auto seed = mode.empty()
                                  ? std::nullopt
                                  : curve_.seed_at_hopf(event.x, event.value, event.frequency, mode, levels_);
            seed ? follow({*seed, curve_.frame(), cycle_at(event)}) : void(++diagram_.unfollowed_cycles);
        }
        follow_offshoots();
    }

    void start_at(const CensusAt& along) {
        for (const Attractor& attractor : along.census.attractors) {
            if (attractor.kind != Attractor::Kind::cycle || stop_.due()) continue;
            const DynamicalSystem flow(problem_at(along.value), flow_.iteration());
            const auto seed = curve_.seed_through(flow, attractor.x, attractor.period, along.value);
            seed ? follow({.seed = *seed, .frame = curve_.frame(), .level = along.point})
                 : void(++diagram_.unfollowed_cycles);
            follow_offshoots();
        }
    }

    Problem problem_at(double value) const {
        std::vector<Number> parameters = problem_.parameters();
        parameters[diagram_.axis.parameter] = {value};
        return problem_.with_parameters(std::move(parameters));
    }

private:
    struct HopfPoint {
        Event event;
        bool is_reached = false;
    };

    /// Where a branch begins. It goes one way from a vertex, and otherwise both.
    struct Origin {
        MeshCurve::Seed seed;
        CycleCurve::Frame frame;
        std::optional<Cycle> vertex;
        std::optional<std::size_t> level;  ///< If the seed lies at one.
        int generation = 0;
    };

    /// A branch followed one way.
    struct Walk {
        const Origin& origin;
        std::vector<Cycle> vertices;
        std::optional<CyclePoint> here;
        std::optional<std::size_t> last_level;  ///< Until the branch turns, it cannot come to this one again.
        double shortest_period = HUGE_VAL;
        bool has_news = false;
        bool is_over = false;
    };

    std::vector<double> parameters_at(double value) const {
        std::vector<double> values(problem_.parameter_values().begin(), problem_.parameter_values().end());
        values[diagram_.axis.parameter] = value;
        return values;
    }

    static Cycle cycle_at(const Event& hopf) {
        Cycle cycle{.value = hopf.value,
                    .period = 2 * std::numbers::pi / hopf.frequency,
                    .means = hopf.x,
                    .orbit = {0}};
        for (const double value : hopf.x) cycle.range.push_back({value, value});
        cycle.orbit.insert(cycle.orbit.end(), hopf.x.begin(), hopf.x.end());
        return cycle;
    }

    Cycle cycle_at(const Scaled& u, const Eigenvalues& multipliers) const {
        constexpr int fewest_points = 100;
        const Piecewise solution = curve_.solution(u);
        Cycle cycle{curve_.value(u),
                    solution.constants().front(),
                    stability_of_cycle(multipliers),
                    {1},
                    solution.ranges(true),
                    solution.means()};
        cycle.multipliers.insert(cycle.multipliers.end(), multipliers.begin(), multipliers.end());
        cycle.branch = static_cast<int>(diagram_.cycle_branches.size());
        const int parts = 1 + fewest_points / solution.intervals();
        for (int k = 0; k <= parts * solution.intervals(); ++k) {
            const double place = solution.mesh[k / parts] +
                                 (k % parts == 0 ? 0 : solution.width(k / parts) * (k % parts) / parts);
            cycle.orbit.push_back(place * cycle.period);
            std::ranges::copy(solution.at(place), std::back_inserter(cycle.orbit));
        }
        return cycle;
    }

    /// By what does not depend on where in time they begin.
    bool is_same(const Cycle& a, const Cycle& b, double tolerance) const {
        if (std::abs(a.period - b.period) > tolerance * a.period) return false;
        double size = 0;
        for (std::size_t i = 0; i < a.range.size(); ++i)
            size = std::max(size, (a.range[i].high - a.range[i].low) / curve_.units()[i]);
        for (std::size_t i = 0; i < a.range.size(); ++i) {
            if (curve_.frame().turns[i] != 0) continue;
            const double extents =
                std::abs((a.range[i].high - a.range[i].low) - (b.range[i].high - b.range[i].low));
            const double means = gap_between(problem_.system().unknowns[i], a.means[i], b.means[i]);
            if (std::max(extents, means) > tolerance * size * curve_.units()[i]) return false;
        }
        return true;
    }

    void follow_offshoots() {
        for (; !offshoots_.empty() && !stop_.due(); offshoots_.pop_front()) {
            const Origin& origin = offshoots_.front();
            origin.generation > most_generations || work_on_offshoots_ > most_work_on_offshoots
                ? void(++diagram_.unfollowed_cycles)
                : follow(origin);
        }
    }

    /// A branch that meets a known one before it has anything new is that one.
    void follow(const Origin& origin) {
        Walk forward = walk(origin, origin.seed, true);
        std::vector<Cycle> vertices = std::move(forward.vertices);
        if (!origin.vertex && (forward.has_news || !origin.level)) {
            const Walk back = walk(origin, MeshCurve::along_level(origin.seed.at, -1), false);
            if (back.has_news || forward.has_news)
                vertices.insert(vertices.begin(), back.vertices.rbegin(), back.vertices.rend());
            forward.has_news = forward.has_news || back.has_news;
        }
        if (forward.has_news && !vertices.empty()) diagram_.cycle_branches.push_back({std::move(vertices)});
        if (progress_) pacer_.when_due([&] { progress_(diagram_); });
    }

    Walk walk(const Origin& origin, const MeshCurve::Seed& seed, bool is_first) {
        constexpr Pace pace{4e-3, 1.0 / 16, 1e-8, 3000, 1.0 / 25};
        Walk own{.origin = origin, .last_level = origin.level};
        if (origin.vertex) own.vertices = {*origin.vertex};
        curve_.set_frame(origin.frame);
        const auto on_leg = [&](const CurvePoint& first) {
            own.here = curve_.described(first);
            if (!own.here || own.shortest_period < HUGE_VAL) return;
            own.shortest_period = own.vertices.emplace_back(cycle_at(first.u, own.here->multipliers)).period;
            if (origin.level && is_first) add_cycle(own, *origin.level, own.vertices.back());
        };
        const auto visit = [&](const CurvePoint&, const CurvePoint& to) {
            if (!own.is_over && !take_step(own, to)) return false;
            if (own.is_over) curve_.finish();
            return true;
        };
        const Walker::End end = curve_.follow(seed, pace, on_leg, visit, stop_);
        if (own.is_over || (end != Walker::End::lost && end != Walker::End::domain)) return own;
        if (own.vertices.size() < 2) {
            ++diagram_.unfollowed_cycles;
        } else if (const double level = curve_.level_of(own.vertices.back().value);
                   std::min(level - levels_.front(), levels_.back() - level) > 1e-6) {
            diagram_.ends.push_back(event_at(end == Walker::End::lost ? EventType::lost : EventType::domain,
                                             own.vertices.back()));
            own.has_news = true;
        }
        return own;
    }

    static Event event_at(EventType type, const Cycle& cycle) {
        return {.type = type,
                .value = cycle.value,
                .x = {cycle.x().begin(), cycle.x().end()},
                .cycle = std::make_shared<const Cycle>(cycle)};
    }

    /// False when the step must be shorter.
    bool take_step(Walk& own, const CurvePoint& point) {
        if (!own.here) return false;
        const Piecewise solution = curve_.solution(point.u);
        const Shape before(curve_.solution(own.here->u), curve_);
        const Shape after(solution, curve_);
        const bool is_nearly_twice = before.difference_of_halves() < before.size() / 2;
        if (dot(before.wave, after.wave) <= 0 || (is_nearly_twice && dot(before.halves, after.halves) <= 0))
            return false;
        std::optional<CyclePoint> to = curve_.described(point);
        const auto changes = to ? find_cycle_changes(curve_, *own.here, *to) : std::nullopt;
        if (!changes) return false;
        if (own.origin.generation > 0) work_on_offshoots_ += solution.intervals();
        const CyclePoint* reached = &*own.here;
        for (const CycleChange& change : *changes) {
            extend(own, *reached, change.before);
            reached = &change.before;
            if (!own.is_over) pass(own, change);
        }
        extend(own, *reached, *to);
        own.here = std::move(to);
        own.shortest_period = std::min(own.shortest_period, solution.constants().front());
        if (!own.is_over && after.size() < before.size()) end_at_hopf_point(own, after.size());
        if (!own.is_over && is_nearly_twice && after.difference_of_halves() < before.difference_of_halves())
            end_at_shorter_cycle(own, solution, after);
        if (!own.is_over) end_at_saddle(own, solution);
        if (!own.is_over) end_far_out(own);
        return true;
    }

    void add_cycle(Walk& own, std::size_t level, Cycle cycle) {
        cycle.value = diagram_.values[level];
        std::vector<Cycle>& cycles = diagram_.cycles[level];
        own.is_over =
            std::ranges::any_of(cycles, [&](const Cycle& known) { return is_same(known, cycle, 3e-5); });
        if (own.is_over) return;
        own.has_news = true;
        cycles.insert(std::ranges::upper_bound(cycles, cycle.period, {}, &Cycle::period), std::move(cycle));
    }

    /// Adds a stretch along which the parameter does not turn back, and the cycles on it.
    void extend(Walk& own, const CyclePoint& from, const CyclePoint& to) {
        if (own.is_over) return;
        // A new mesh has moved the point a little since the last vertex.
        for (const std::size_t level :
             levels_between(levels_, curve_.level_of(own.vertices.back().value), to.u.back())) {
            std::optional<Scaled> u =
                own.last_level == level ? std::nullopt : curve_.cut(from, to, levels_[level]);
            const std::optional<CyclePoint> point = u ? curve_.described({.u = *std::move(u)}) : std::nullopt;
            if (!point) continue;
            own.last_level = level;
            add_cycle(own, level, own.vertices.emplace_back(cycle_at(point->u, point->multipliers)));
            if (own.is_over) return;
        }
        own.is_over = to.u.back() < levels_.front() || to.u.back() > levels_.back();
        if (!own.is_over) own.vertices.push_back(cycle_at(to.u, to.multipliers));
    }

    /// False if it is known, which ends the walk.
    bool log_event(Walk& own, Event event) {
        const double level = curve_.level_of(event.value);
        const bool is_homoclinic = event.type == EventType::homoclinic;
        own.is_over = std::ranges::any_of(diagram_.events, [&](const Event& known) {
            return known.type == event.type && std::abs(curve_.level_of(known.value) - level) < 1e-6 &&
                   !is_homoclinic && is_same(*known.cycle, *event.cycle, 2e-3);
        });
        if (own.is_over) return false;
        own.has_news = true;
        diagram_.events.insert(std::ranges::upper_bound(diagram_.events, event.value, {}, &Event::value),
                               std::move(event));
        return true;
    }

    static int next_generation(const Walk& own, const Cycle& cycle) {
        const bool is_unstable_anyway = std::abs(cycle.multipliers[1]) > 1.1;
        return std::max(own.origin.generation + 1, is_unstable_anyway ? most_generations : 0);
    }

    void pass(Walk& own, const CycleChange& change) {
        if (change.type != EventType::period_doubling && change.type != EventType::torus)
            own.last_level.reset();
        if (!change.type) return;
        Cycle& cycle = own.vertices.back() = cycle_at(change.u, change.before.multipliers);
        cycle.stability = Stability::marginal;
        if (!log_event(own, event_at(*change.type, cycle))) return;
        if (change.type == EventType::cycle_branch) {
            for (MeshCurve::Seed& seed :
                 curve_.other_branch(change.u, change.before, 2 * first_step_off_a_cycle, levels_))
                offshoots_.push_back(
                    {std::move(seed), curve_.frame(), cycle, std::nullopt, next_generation(own, cycle)});
        }
        if (change.type == EventType::period_doubling) add_doubled_branch(own, change.before, cycle);
    }

    /// The cycle that is run twice has a branch point there. Both ways off it lead to one cycle, shifted in
    /// time.
    void add_doubled_branch(const Walk& own, const CyclePoint& point, Cycle vertex) {
        CycleCurve::Frame frame = curve_.frame();
        for (double& turn : frame.turns) turn *= 2;
        twice_.set_frame(frame);
        const CurvePoint crossing = twice_.adopt(curve_.doubled(curve_.seed_at(point)));
        const int generation = next_generation(own, vertex);
        const double length = std::ldexp(first_step_off_a_cycle, -own.origin.generation);
        std::vector<MeshCurve::Seed> seeds = twice_.other_branch(crossing.u, crossing, length, levels_);
        vertex.period *= 2;
        seeds.empty() ? void(++diagram_.unfollowed_cycles)
                      : offshoots_.push_back({std::move(seeds.front()), std::move(frame), std::move(vertex),
                                              std::nullopt, generation});
    }

    void end_at_hopf_point(Walk& own, double size) {
        constexpr double small = 0.03;
        constexpr double vanished = 1e-5;
        if (size > small) return;
        const Cycle& last = own.vertices.back();
        const double level = curve_.level_of(last.value);
        for (HopfPoint& hopf : hopf_points_) {
            const Cycle point = cycle_at(hopf.event);
            const double rise = curve_.level_of(point.value) - level;
            bool is_here = std::abs(rise) < 2e-3 && std::abs(point.period - last.period) < 0.02 * last.period;
            for (std::size_t i = 0; i < last.means.size(); ++i)
                is_here = is_here && gap_between(problem_.system().unknowns[i], point.means[i],
                                                 last.means[i]) < 0.1 * curve_.units()[i];
            if (!is_here ||
                (size > 10 * vanished &&
                 !levels_between(levels_, level, level + rise - std::copysign(1e-8, rise)).empty()))
                continue;
            own.has_news = own.has_news || !hopf.is_reached;
            own.is_over = hopf.is_reached = true;
            return own.vertices.push_back(point);
        }
        own.is_over = size < vanished;
    }

    /// The branch of that one is followed in turn, which finds the period doubling.
    void end_at_shorter_cycle(Walk& own, const Piecewise& solution, const Shape& shape) {
        own.is_over = shape.difference_of_halves() < std::min(1e-3, shape.size() / 100);
        if (!own.is_over) return;
        CycleCurve::Frame frame = curve_.frame();
        for (double& turn : frame.turns) turn /= 2;
        offshoots_.push_back({.seed = curve_.halved(solution),
                              .frame = std::move(frame),
                              .generation = std::max(0, own.origin.generation - 1)});
    }

    /// The period grows while the parameter settles, and the cycle all but touches a saddle. Where a
    /// saddle-node appears on it instead, there is no steady state yet, and the period grows as a power of
    /// the distance.
    void end_at_saddle(Walk& own, const Piecewise& solution) {
        const Scaled& tangent = own.here->tangent;
        const double growth = tangent.end()[-2];
        const double drift = std::abs(tangent.back()) / growth;
        const double period = solution.constants().front();
        if (!(growth > 0) || drift > 1e-3) return;
        const Box ranges = solution.ranges();
        const auto distance_between = [&](std::span<const double> a, std::span<const double> b) {
            double largest = 0;
            for (int i = 0; i < solution.states; ++i)
                largest = std::max(largest, std::abs(a[i] - b[i]) /
                                                (ranges[i].high - ranges[i].low + curve_.units()[i] / 100));
            return largest;
        };
        const Piecewise slopes = solution.slopes();
        const std::vector<double> rest(solution.states);
        int slowest = 0;
        for (int k = 1; k < solution.nodes(); ++k)
            slowest = distance_between(slopes.node(k), rest) < distance_between(slopes.node(slowest), rest)
                          ? k
                          : slowest;
        const std::span<const double> nearest = solution.node(slowest);
        std::vector<double> saddle(nearest.begin(), nearest.end());
        const std::vector<double> parameters = parameters_at(solution.x.back());
        const bool is_saddle = steady_states_.polish(saddle, parameters, HUGE_VAL) &&
                               stability_of(StabilityAnalyser(problem_)(
                                   saddle, parameters, Status::certified)) == Stability::saddle;
        const double gap = is_saddle ? distance_between(saddle, nearest) : HUGE_VAL;
        const bool has_settled = (gap < 1e-3 && drift < 1e-7) || gap < 1e-5;
        if (!has_settled && !(period > 200 * own.shortest_period && drift < 1e-6)) return;
        Event event = event_at(EventType::homoclinic, own.vertices.back());
        event.x = gap < 1e-2 ? saddle : std::vector(nearest.begin(), nearest.end());
        for (int i = 0; i < solution.states; ++i)
            event.x[i] = std::abs(event.x[i]) < finest_width * curve_.units()[i] ? 0 : event.x[i];
        wrap_periodic(problem_, event.x);
        log_event(own, std::move(event));
        own.is_over = true;
    }

    /// The box is one of starts, so a cycle may reach well beyond it.
    void end_far_out(Walk& own) {
        constexpr double widths = 100;
        const Cycle& last = own.vertices.back();
        for (int i = 0; i < problem_.unknown_count() && !own.is_over; ++i) {
            const Range& range = problem_.system().unknowns[i].range;
            own.is_over = !problem_.system().unknowns[i].periodic &&
                          std::max(range.low.value - last.range[i].low,
                                   last.range[i].high - range.high.value) > widths * range.width();
            if (own.is_over) diagram_.ends.emplace_back(event_at(EventType::box, last)).cause = i;
        }
        own.has_news = own.has_news || own.is_over;
    }

    Diagram& diagram_;
    const Problem& problem_;
    DynamicalSystem flow_;
    CycleCurve curve_;
    /// For the start of a doubled branch, while the other is under way.
    CycleCurve twice_{flow_,
                      diagram_.axis.parameter,
                      {{diagram_.axis.range.low}, {diagram_.axis.range.high}, diagram_.axis.range.log}};
    Polisher steady_states_;
    std::vector<double> levels_;
    std::vector<HopfPoint> hopf_points_;
    std::deque<Origin> offshoots_;
    double work_on_offshoots_ = 0;
    const DiagramProgress& progress_;
    const Stop& stop_;
    Pacer pacer_;
};

/// At the value nearest to the text's own, and at some that are spread evenly.
std::vector<CensusAt> search_for_cycles(const Diagram& diagram, const CycleFollower& follower,
                                        const Options& given, double own, const Stop& stop) {
    std::vector<std::size_t> points;
    for (std::size_t k = 0; k < searched_values; ++k)
        points.push_back(k * (diagram.values.size() - 1) / (searched_values - 1));
    points.push_back(std::min<std::size_t>(
        std::ranges::lower_bound(diagram.values, own) - diagram.values.begin(), diagram.values.size() - 1));
    std::ranges::sort(points);
    points.erase(std::unique(points.begin(), points.end()), points.end());
    std::vector<CensusAt> along(points.size());
    parallel_for(points.size(), given.device.threads, [&](std::size_t k) {
        const std::size_t point = points[k];
        const Options options{
            .iteration = {.method = Method::flow}, .starts = starts_of_a_search, .seed = given.seed + point};
        std::vector<Root> roots;
        if (point < diagram.points.size())
            roots.assign(diagram.points[point].roots.begin(), diagram.points[point].roots.end());
        along[k] = {point, diagram.values[point],
                    take_census(*open_builtin_engine(), follower.problem_at(diagram.values[point]), options,
                                roots, {}, stop)};
    });
    return along;
}

}  // namespace

void require_cycles(const Problem& problem) {
    const System& system = problem.system();
    const auto refuse = [](std::string_view reason) {
        throw InputError(fmt::format("--cycles cannot follow this text: {}", reason));
    };
    if (system.objective || system.boundary || system.is_map)
        refuse(system.is_map
                   ? "it is a map, and no flow. The attractors that a scan lists have its stable cycles"
                   : "it is no flow in time");
    if (const std::string reason = why_no_flow(system); !reason.empty()) refuse(reason);
    if (needs_clock(system))
        refuse("its rates use the time. --method flow finds the stable cycles of a forced flow");
    if (problem.unknown_count() > limits::collocated_states)
        refuse(fmt::format("it has {} unknowns, and cycles take at most {}",
                           with_commas(problem.unknown_count()), limits::collocated_states));
    const DynamicalSystem flow(problem, {.method = Method::flow});
    if (flow.has_jumps()) refuse("it has events, or its rates jump. --method flow finds its stable cycles");
    if (flow.has_families())
        refuse("its rates conserve a sum, so its cycles come in families. Give the total, or initial values");
}

void follow_cycles(Diagram& diagram, const Problem& problem, const Options& options,
                   std::span<const CensusAt> known, bool searches, const DiagramProgress& progress,
                   const Stop& stop) {
    CycleFollower follower(diagram, problem, progress, stop);
    follower.start_at_hopf_points();
    std::vector<CensusAt> own;
    if (known.empty() && searches && !stop.due())
        known = own = search_for_cycles(diagram, follower, options,
                                        problem.parameter_values()[diagram.axis.parameter], stop);
    diagram.cycle_searches = known.size();
    for (const CensusAt& along : known) follower.start_at(along);
    std::ranges::stable_sort(diagram.ends, {}, &Event::value);
    diagram.finished = diagram.finished && !stop.due();
}

}  // namespace rootsweep
