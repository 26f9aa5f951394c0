#include "study/cycle_branches.hpp"

#include <fmt/core.h>
#include <deque>
#include <future>
#include <set>

#include "base/errors.hpp"
#include "base/pacer.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "model/limits.hpp"
#include "numeric/periodic.hpp"
#include "study/cycle_ends.hpp"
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
/// The level at which a branch leaves another, or a Hopf point, is known this closely.
constexpr double blur_of_birth = 1e-7;

Problem problem_at(const Problem& problem, int parameter, double value) {
    std::vector<Number> parameters = problem.parameters();
    parameters[parameter] = {value};
    return problem.with_parameters(std::move(parameters));
}

class CycleFollower {
public:
    CycleFollower(Diagram& diagram, const Problem& problem, const DiagramProgress& progress, const Stop& stop)
        : diagram_(diagram),
          problem_(problem),
          flow_(problem, {.method = Method::flow}),
          curve_(curve_along_axis()),
          twice_(curve_along_axis()),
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
                eigenvector(flow, event.x, at_value(event.value).parameter_values(), event.frequency);
            const auto seed = mode.empty()
                                  ? std::nullopt
                                  : curve_.seed_at_hopf(event.x, event.value, event.frequency, mode, levels_);
            seed ? follow({*seed, curve_.frame(), cycle_at_hopf(event)}) : void(++diagram_.unfollowed_cycles);
        }
        follow_offshoots();
    }

    void start_at(const CensusAt& along) {
        for (const Attractor& attractor : along.census.attractors) {
            if (attractor.kind != Attractor::Kind::cycle || stop_.due()) continue;
            const DynamicalSystem flow(at_value(along.value), flow_.iteration());
            const auto seed = curve_.seed_through(flow, attractor.x, attractor.period, along.value);
            seed ? follow({.seed = *seed, .frame = curve_.frame(), .level = along.point})
                 : void(++diagram_.unfollowed_cycles);
            follow_offshoots();
        }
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
        double reached = 0;                     ///< The levels up to this one have their cycles.
        double shortest_period = HUGE_VAL;
        bool has_news = false;
        bool is_over = false;
    };

    CycleCurve curve_along_axis() const {
        const Axis& axis = diagram_.axis.range;
        return {flow_, diagram_.axis.parameter, {{axis.low}, {axis.high}, axis.log}};
    }

    Problem at_value(double value) const { return problem_at(problem_, diagram_.axis.parameter, value); }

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
            own.shortest_period = curve_.solution(first.u).constants().front();
            own.reached = first.u.back();
            if (origin.vertex) {
                // A value at which the branch is born has no cycle of it.
                const double birth = curve_.level_of(origin.vertex->value);
                const double rise = first.u.back() - birth;
                if (std::abs(rise) > blur_of_birth) own.reached = birth + std::copysign(blur_of_birth, rise);
                return extend(own, *own.here, *own.here);
            }
            own.vertices.push_back(cycle_at(first.u, own.here->multipliers));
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
        const CycleShape before(curve_.solution(own.here->u), curve_);
        const CycleShape after(solution, curve_);
        if (after.has_passed_an_end(before)) return false;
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
        if (!own.is_over && after.size() < before.size()) end_at_hopf_point(own, after);
        if (!own.is_over && after.has_halved(before)) end_at_shorter_cycle(own, solution);
        if (!own.is_over) end_at_saddle(own);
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
        for (const std::size_t level :
             levels_between(levels_, std::exchange(own.reached, to.u.back()), to.u.back())) {
            if (own.last_level == level) continue;
            const std::optional<CyclePoint> point = curve_.point_at(from, to, levels_[level]);
            if (!point) {
                diagram_.missed_values.insert(diagram_.values[level]);
                continue;
            }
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

    void end_at_hopf_point(Walk& own, const CycleShape& shape) {
        const auto hopf = std::ranges::find_if(hopf_points_, [&](const HopfPoint& point) {
            return has_reached(point.event, own.vertices.back(), shape, problem_, curve_, levels_);
        });
        own.is_over = hopf != hopf_points_.end() || shape.has_vanished();
        if (hopf == hopf_points_.end()) return;
        if (!std::exchange(hopf->is_reached, true)) own.has_news = true;
        own.vertices.push_back(cycle_at_hopf(hopf->event));
    }

    /// The branch of that one is followed in turn, which finds the period doubling.
    void end_at_shorter_cycle(Walk& own, const Piecewise& solution) {
        own.is_over = true;
        CycleCurve::Frame frame = curve_.frame();
        for (double& turn : frame.turns) turn /= 2;
        offshoots_.push_back({.seed = curve_.halved(solution),
                              .frame = std::move(frame),
                              .generation = std::max(0, own.origin.generation - 1)});
    }

    void end_at_saddle(Walk& own) {
        std::optional<std::vector<double>> saddle =
            saddle_reached(*own.here, own.shortest_period, at_value(curve_.value(own.here->u)), curve_);
        if (!saddle) return;
        Event event = event_at(EventType::homoclinic, own.vertices.back());
        event.x = *std::move(saddle);
        log_event(own, std::move(event));
        own.is_over = true;
    }

    void end_far_out(Walk& own) {
        const std::optional<int> unknown = unknown_far_out(own.vertices.back(), problem_);
        if (!unknown) return;
        diagram_.ends.emplace_back(event_at(EventType::box, own.vertices.back())).cause = *unknown;
        own.has_news = own.is_over = true;
    }

    Diagram& diagram_;
    const Problem& problem_;
    DynamicalSystem flow_;
    CycleCurve curve_;
    /// For the start of a doubled branch, while the other is under way.
    CycleCurve twice_;
    std::vector<double> levels_;
    std::vector<HopfPoint> hopf_points_;
    std::deque<Origin> offshoots_;
    double work_on_offshoots_ = 0;
    const DiagramProgress& progress_;
    const Stop& stop_;
    Pacer pacer_;
};

/// At the value nearest to the text's own, and at some that are spread evenly. Each census is taken by the
/// first thread that waits for it, and reads only the diagram's steady states.
std::vector<std::shared_future<CensusAt>> searches_for_cycles(const Diagram& diagram, const Problem& problem,
                                                              const Options& given, const Stop& stop) {
    const double own = problem.parameter_values()[diagram.axis.parameter];
    std::vector<std::size_t> points;
    for (std::size_t k = 0; k < searched_values; ++k)
        points.push_back(k * (diagram.values.size() - 1) / (searched_values - 1));
    points.push_back(std::min<std::size_t>(
        std::ranges::lower_bound(diagram.values, own) - diagram.values.begin(), diagram.values.size() - 1));
    std::ranges::sort(points);
    points.erase(std::unique(points.begin(), points.end()), points.end());
    const auto search = [&](std::size_t point) {
        const Options options{
            .iteration = {.method = Method::flow}, .starts = starts_of_a_search, .seed = given.seed + point};
        std::vector<Root> roots;
        if (point < diagram.points.size())
            roots.assign(diagram.points[point].roots.begin(), diagram.points[point].roots.end());
        return CensusAt{point, diagram.values[point],
                        take_census(*open_builtin_engine(),
                                    problem_at(problem, diagram.axis.parameter, diagram.values[point]),
                                    options, roots, {}, stop)};
    };
    std::vector<std::shared_future<CensusAt>> searches;
    searches.reserve(points.size());
    for (const std::size_t point : points)
        searches.push_back(std::async(std::launch::deferred, search, point));
    return searches;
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

void follow_cycles(Diagram& diagram, const Problem& problem, const Options& options, bool searches,
                   const std::function<std::span<const CensusAt>()>& take_censuses,
                   const DiagramProgress& progress, const Stop& stop) {
    CycleFollower follower(diagram, problem, progress, stop);
    std::vector<std::shared_future<CensusAt>> own;
    if (searches && !stop.due()) own = searches_for_cycles(diagram, problem, options, stop);
    // A branch takes one thread, so the others search meanwhile, from the far end.
    std::future<void> helpers;
    if (const int others = thread_count(options.device.threads) - 1; others > 0 && !own.empty()) {
        helpers = std::async(std::launch::async, [own, others] {
            parallel_for(own.size(), others, [&](std::size_t k) { own[own.size() - 1 - k].wait(); });
        });
    }
    follower.start_at_hopf_points();
    std::set<std::size_t> searched;
    const auto start_at = [&](const CensusAt& along) {
        searched.insert(along.point);
        diagram.cycle_searches = searched.size();
        follower.start_at(along);
    };
    for (const std::shared_future<CensusAt>& search : own) {
        if (!stop.due()) start_at(search.get());
    }
    if (take_censuses) {
        if (progress) progress(diagram);
        for (const CensusAt& along : take_censuses()) start_at(along);
    }
    std::ranges::stable_sort(diagram.ends, {}, &Event::value);
    diagram.finished = diagram.finished && !stop.due();
}

}  // namespace rootsweep
