#include "dynamics/trajectory.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "dynamics/orbit.hpp"
#include "kernel/methods/flow.hpp"
#include "model/initial_values.hpp"
#include "roots/stability.hpp"

namespace rootsweep {
namespace {

/// One orbit is cheap, so it is followed more closely than a sweep's unless the user says otherwise.
constexpr double tracing_tolerance = 1e-9;
/// That of a large model is not cheap. The stiff steps are then three times as long.
constexpr double large_model_tolerance = 1e-7;
constexpr int most_states_traced_finely = 32;
constexpr std::uint64_t most_traced_steps = 1'000'000;
constexpr std::uint64_t steps_before_examining = 300;
constexpr std::uint64_t steps_of_undecided = 4000;
/// Of a large system's whole path.
constexpr std::size_t most_recorded_values = 4'000'000;
constexpr int most_lessons = 4;
/// The time course of a larger model would wait seconds for the search for its attractor.
constexpr int most_states_examined = 16;
/// An orbit is shown until it is this near to its steady state, against the scales.
constexpr double arrived = 1e-3;
constexpr int most_parts_of_a_step = 8;
/// Of the scales.
constexpr double longest_line = 0.04;

constexpr double offset_from_saddle = 1e-5;
constexpr std::uint64_t steps_of_separatrix = 1500;
constexpr std::size_t most_saddles = 64;

/// Records the last step of an orbit, with points within it where it is long, if it is to be drawn.
void record_step(Orbit& orbit, Trajectory& trajectory, bool is_drawn = true) {
    const DynamicalSystem& dynamics = orbit.dynamics();
    const auto add = [&](double time, State x) {
        dynamics.wrap(x);
        x.resize(dynamics.unknowns());
        trajectory.times.push_back(dynamics.start_time() + time);
        trajectory.path.push_back(std::move(x));
    };
    if (is_drawn && dynamics.is_continuous() && orbit.steps() > 0 && !orbit.integrator().has_jumped()) {
        Integrator& integrator = orbit.integrator();
        const double lines = std::ceil(dynamics.distance(orbit.x(), integrator.before()) / longest_line);
        const int parts = static_cast<int>(std::min<double>(lines, most_parts_of_a_step));
        for (int part = 1; part < parts; ++part) {
            const double length = integrator.last_length() * part / parts;
            add(orbit.time() - integrator.last_length() + length,
                integrator.step_from(integrator.before(), length));
        }
    }
    add(orbit.time(), orbit.x());
}

/// Keeps every other point, from the first on.
void thin_out(Trajectory& trajectory) {
    const auto halve = [](auto& items) {
        for (std::size_t k = 2; k < items.size(); k += 2) items[k / 2] = std::move(items[k]);
        items.resize((items.size() + 1) / 2);
    };
    halve(trajectory.times);
    halve(trajectory.path);
}

/// Leaves out the long time in which an orbit that came to rest no longer moved visibly.
void drop_resting_tail(const DynamicalSystem& dynamics, Trajectory& trajectory) {
    const State last = trajectory.path.back();
    while (trajectory.path.size() > 2 && dynamics.distance(trajectory.path.end()[-2], last) < arrived) {
        trajectory.path.pop_back();
        trajectory.times.pop_back();
    }
}

/// One orbit keeps its totals by itself. As equations they would cost a scarce species its digits, and would
/// move a start that has other totals.
Problem with_all_rates(const Problem& problem) {
    if (std::ranges::none_of(problem.system().equations, &Equation::is_implied)) return problem;
    return Problem(without_implied_totals(problem.system())).with_parameters(problem.parameters());
}

Problem reversed(const Problem& problem) {
    System system = problem.system();
    for (Equation& equation : system.equations)
        equation.residual = system.graph.apply(Op::negate, equation.residual);
    return Problem(std::move(system)).with_parameters(problem.parameters());
}

std::vector<State> path_within(const DynamicalSystem& dynamics, const State& start,
                               std::span<const Axis> view, const Stop& stop) {
    Orbit orbit(dynamics, dynamics.tolerance(), stop);
    Trajectory trajectory;
    const auto is_near_view = [&] {
        for (std::size_t i = 0; i < view.size(); ++i) {
            if (std::abs(2 * orbit.x()[i] - view[i].low - view[i].high) > 8 * (view[i].high - view[i].low))
                return false;
        }
        return true;
    };
    for (bool is_moving = orbit.begin(start); is_moving && orbit.steps() < steps_of_separatrix;
         is_moving = is_near_view() && orbit.step())
        record_step(orbit, trajectory);
    return std::move(trajectory.path);
}

}  // namespace

Trajectory follow_start(const DynamicalSystem& dynamics, const AttractorTable* table,
                        std::span<const double> start, std::uint64_t most_steps, const Stop& stop,
                        std::span<const double> times) {
    const double blind_until = dynamics.watch().rules.blind_until;
    const std::optional<double> until =
        table == nullptr && blind_until > 0 ? blind_until : dynamics.iteration().until;
    Orbit orbit(dynamics, dynamics.tolerance(), stop);
    orbit.goes_on_at_rest = until || blind_until > 0;
    TrapTester caught(table != nullptr ? table->watch() : dynamics.watch());
    Trajectory trajectory{.knew_attractors = table != nullptr};
    double last_time = until.value_or(HUGE_VAL);
    const double origin = dynamics.start_time();
    const bool is_drawn = times.empty();
    const bool is_large = dynamics.problem().system().is_large;
    std::uint64_t stride = 1;  // Of the steps that are recorded.
    const auto record = [&] {
        if (is_drawn && (orbit.steps() % stride == 0 || orbit.time() >= last_time))
            record_step(orbit, trajectory, !is_large);
        if (is_drawn && is_large && trajectory.path.size() * dynamics.unknowns() > most_recorded_values) {
            thin_out(trajectory);
            stride *= 2;
        }
        for (; !times.empty() && orbit.time() >= times.front() - origin; times = times.subspan(1)) {
            record_step(orbit, trajectory, false);
            trajectory.times.back() = times.front();  // Adding the start again may round.
        }
    };
    bool is_moving = orbit.set_out(dynamics.state_at(start));
    record();
    while (is_moving && orbit.time() < last_time && orbit.steps() < most_steps) {
        const bool is_blind = orbit.time() < blind_until;
        is_moving = orbit.step_towards(times.empty() ? last_time : times.front() - origin,
                                       is_blind ? kernel::longest_blind_step * blind_until : HUGE_VAL);
        if (!is_moving) break;
        record();
        if (trajectory.attractor) {
            const Attractor& attractor = *trajectory.attractor;
            if (!until && attractor.kind == Attractor::Kind::point &&
                dynamics.distance(orbit.x(), attractor.x) < arrived)
                break;
        } else if (const auto id = orbit.is_at_look() && !is_blind ? caught(orbit) : std::nullopt) {
            trajectory.attractor = (*table)[*id];
            // Long enough for the time course to show what it settles to.
            if (!until && trajectory.attractor->kind != Attractor::Kind::point)
                last_time = orbit.time() + std::max(2 * trajectory.attractor->period, orbit.time() / 2);
        }
    }
    if ((!times.empty() || stride > 1) &&
        (trajectory.times.empty() || trajectory.times.back() - origin < orbit.time()))
        record_step(orbit, trajectory, false);
    trajectory.have_events_failed = dynamics.is_continuous() && orbit.integrator().have_events_failed();
    if (!trajectory.attractor && table != nullptr && orbit.time() >= blind_until &&
        dynamics.kind() == DynamicalSystem::Kind::flow) {
        for (const Attractor& attractor : table->attractors()) {
            if (attractor.kind == Attractor::Kind::point &&
                dynamics.distance(orbit.x(), attractor.x) < arrived / 10)
                trajectory.attractor = attractor;
        }
    }
    trajectory.outcome = trajectory.attractor ? Outcome::root : orbit.ending();
    trajectory.is_cut_short = until && orbit.steps() >= most_steps;
    return trajectory;
}

Trajectory trace_orbit(const Problem& problem, const Iteration& iteration, std::span<const double> start,
                       const Stop& stop, std::span<const double> times) {
    Iteration fine = iteration;
    const bool is_large_model =
        problem.system().is_large ||
        (has_initial_values(problem.system()) && problem.unknown_count() > most_states_traced_finely);
    fine.tolerance = iteration.tolerance.value_or(is_large_model ? large_model_tolerance : tracing_tolerance);
    const Problem followed = with_all_rates(problem);
    const DynamicalSystem dynamics(followed, fine, start);
    const std::uint64_t most_steps = iteration.until ? most_traced_steps : steps_of_undecided;
    if (problem.system().is_large || (has_initial_values(problem.system()) &&
                                      (iteration.until || dynamics.unknowns() > most_states_examined))) {
        const bool has_end = iteration.until || dynamics.watch().rules.blind_until > 0;
        Trajectory course =
            follow_start(dynamics, nullptr, start, has_end ? most_traced_steps : most_steps, stop, times);
        if (course.outcome == Outcome::stalled) drop_resting_tail(dynamics, course);
        return course;
    }
    std::optional<AttractorTable> table;
    try {
        const bool has_its_totals =
            std::ranges::equal(start, starting_point(problem, problem.parameter_values()));
        table.emplace(has_its_totals ? problem : followed, iteration);
    } catch (const InputError&) {
        // Its rates never cease to change.
        return follow_start(dynamics, nullptr, start, most_traced_steps, stop, times);
    }
    Orbit orbit(table->dynamics(), dynamics.tolerance(), stop);
    const double blind_until = dynamics.watch().rules.blind_until;
    orbit.goes_on_at_rest = blind_until > 0;
    bool is_moving = orbit.set_out(dynamics.state_at(start));
    while (is_moving && orbit.time() < blind_until && orbit.steps() < most_traced_steps)
        is_moving = orbit.step(kernel::longest_blind_step * blind_until);
    while (is_moving && orbit.steps() < steps_before_examining) is_moving = orbit.step();
    if (is_moving || orbit.ending() == Outcome::stalled) {
        // The first that is found may be a steady state nearby, which this orbit passes.
        for (std::size_t known = SIZE_MAX, lesson = 0; known != table->size() && lesson < most_lessons;
             ++lesson) {
            known = table->size();
            table->learn_from(orbit.x(), orbit.ending(), stop);
        }
    }
    Trajectory whole = follow_start(dynamics, &*table, start,
                                    iteration.until ? most_steps : most_traced_steps / 5, stop, times);
    if (iteration.until || whole.outcome != Outcome::limit) return whole;
    return follow_start(dynamics, &*table, start, most_steps, stop);
}

std::vector<Separatrix> separatrices(const Problem& problem, const std::vector<std::vector<double>>& roots,
                                     std::span<const Axis> view, const Stop& stop) {
    std::vector<Separatrix> curves;
    if (problem.unknown_count() != 2 || !has_dynamics(problem.system()) || !problem.system().events.empty())
        return curves;
    const Iteration flow{.method = Method::flow};
    const DynamicalSystem forward(problem, flow);
    if (forward.freedoms() != 2) return curves;
    const DynamicalSystem backward(reversed(problem), flow);
    Linearization linearization(forward.moving());
    for (const State& root : roots) {
        double slopes[2][2] = {};
        linearization.evaluate(forward.state_at(root));
        linearization.for_each_slope([&](int row, int column, double slope) { slopes[row][column] = slope; });
        const double half_trace = (slopes[0][0] + slopes[1][1]) / 2;
        const double determinant = slopes[0][0] * slopes[1][1] - slopes[0][1] * slopes[1][0];
        if (!(determinant < 0) || curves.size() >= 4 * most_saddles) continue;
        for (const bool is_stable : {true, false}) {
            const double value =
                half_trace + (is_stable ? -1 : 1) * std::sqrt(half_trace * half_trace - determinant);
            // Either row of J - value I gives the eigenvector, unless it vanishes.
            const State one{slopes[0][1], value - slopes[0][0]};
            const State other{value - slopes[1][1], slopes[1][0]};
            const State& along = largest_magnitude(one) > largest_magnitude(other) ? one : other;
            const double length =
                std::hypot(along[0] / forward.scale(0, root[0]), along[1] / forward.scale(1, root[1]));
            for (const double side : {offset_from_saddle / length, -offset_from_saddle / length}) {
                const State start{root[0] + side * along[0], root[1] + side * along[1]};
                curves.push_back({is_stable, path_within(is_stable ? backward : forward, start, view, stop)});
            }
        }
    }
    return curves;
}

}  // namespace rootsweep
