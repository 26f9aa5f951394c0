#include "dynamics/recognition.hpp"

#include <algorithm>

#include "numeric/newton.hpp"
#include "roots/ladder.hpp"
#include "roots/stability.hpp"

namespace rootsweep {
namespace {

/// An orbit is examined at this tolerance, unless the user's is finer.
constexpr double examining_tolerance = 1e-7;
/// In steps. The last comes after the long run for an irregular attractor, which may have ended a transient.
constexpr std::uint64_t stages[] = {400, 1600, 6400, 6400};
constexpr std::size_t fewest_looks = 16;
/// An explicit step costs about a third of a stiff one, so beyond this the stiff ones gain for sure.
constexpr double least_stiffness = 8;
constexpr double reach_from_orbit = 0.5;
constexpr int most_narrowings = 8;

/// The largest exponent at a steady state, if that attracts.
std::optional<double> exponent_at(const DynamicalSystem& dynamics, const State& x, Status status) {
    const Problem& problem = dynamics.steady();
    StabilityAnalyser analyse(problem, StabilityAnalyser::Time::frozen);
    const std::optional<Spectrum> spectrum = analyse(x, problem.parameter_values(), status);
    if (stability_of(spectrum) == Stability::stable) return spectrum->eigenvalues.front().real();
    if (analyse.reason() != NoStability::jump || x.size() != 1) return std::nullopt;
    // On a line, a jump that both sides run into is reached in a finite time.
    Evaluator rates(problem.residuals());
    for (const double side : {-1e-7, 1e-7}) {
        const double beside = x[0] + side * dynamics.scale(0, x[0]);
        if (!(side * rates({&beside, 1}, problem.parameter_values())[0] < 0)) return std::nullopt;
    }
    return -HUGE_VAL;
}

/// The usual trap, narrowed while Newton's method leads from just outside it to another steady state.
TrapShape trap_of_steady_state(const DynamicalSystem& dynamics, const State& x) {
    const Problem& problem = dynamics.steady();
    Polisher polisher(problem);
    TrapShape trap = trap_around(dynamics, x);
    const std::vector<double> direction = generic_direction(x.size(), 0);
    const auto leads_elsewhere = [&](double side) {
        State other = x;
        for (std::size_t i = 0; i < x.size(); ++i)
            other[i] += side * direction[i] / trap.axes[i].inverse_radius;
        if (!polisher.polish(other, problem.parameter_values(), 1)) return false;
        for (std::size_t i = 0; i < x.size(); ++i) {
            if (std::abs(other[i] - x[i]) * trap.axes[i].inverse_radius > 1e-3) return true;
        }
        return false;
    };
    for (int count = 0; count < most_narrowings && (leads_elsewhere(4) || leads_elsewhere(-4)); ++count) {
        for (kernel::TrapAxis& axis : trap.axes) axis.inverse_radius *= 4;
    }
    return trap;
}

}  // namespace

std::optional<Sighting> find_steady_state(const DynamicalSystem& dynamics, std::span<const double> x,
                                          double reach, const std::function<bool(const State&)>& is_known,
                                          const Stop& stop) {
    const Problem& problem = dynamics.steady();
    State point(x.begin(), x.begin() + dynamics.unknowns());
    if (!Polisher(problem).polish(point, problem.parameter_values(), reach)) return std::nullopt;
    dynamics.wrap(point);
    if (is_known(point) || !exponent_at(dynamics, point, Status::certified)) return std::nullopt;
    const Judgement judgement = judge_point(problem, point, {.ignore_box = true, .stop = stop});
    if (judgement.kind != Judgement::Kind::root) return std::nullopt;
    const Root& root = judgement.root;
    const std::optional<double> exponent = exponent_at(dynamics, root.x, root.status);
    if (!exponent || is_known(root.x)) return std::nullopt;
    Attractor attractor{.x = root.x, .lyapunov = *exponent, .status = root.status};
    for (const double coordinate : root.x) attractor.range.push_back({coordinate, coordinate});
    return Sighting{std::move(attractor), trap_of_steady_state(dynamics, root.x)};
}

Examination examine_orbit(const DynamicalSystem& dynamics, const Watch& known, std::span<const double> start,
                          const std::function<bool(const State&)>& is_known, const Stop& stop) {
    Examination result;
    Orbit orbit(dynamics, std::min(examining_tolerance, dynamics.tolerance()), stop);
    TrapTester caught(known);
    const auto goes_on = [&] { return !(result.caught_by = caught(orbit)); };
    bool is_moving = orbit.begin(start);
    for (const std::uint64_t& steps : stages) {
        if (&steps == std::end(stages) - 1) {
            result.sighting = find_irregular(orbit, goes_on);
            is_moving = orbit.ending() == Outcome::limit;
            if (result.sighting && is_known(result.sighting->attractor.x)) result.sighting.reset();
            if (result.sighting || result.caught_by) break;
        }
        Trail looks(dynamics);
        for (const std::uint64_t end = orbit.steps() + steps;
             is_moving && (orbit.steps() < end || looks.size() < fewest_looks);) {
            is_moving = orbit.advance() && goes_on();
            looks.add(orbit.x());
        }
        if (result.caught_by) break;
        if (dynamics.kind() == DynamicalSystem::Kind::flow)
            result.sighting = find_steady_state(dynamics, orbit.x(), reach_from_orbit, is_known, stop);
        if (result.sighting || !is_moving) break;
        CycleSearch search = find_cycle(looks.part(0.5, 1), stop);
        if (search.found && !is_known(search.found->attractor.x)) result.sighting = std::move(search.found);
        if (result.sighting || search.is_neutral) break;
    }
    result.escapes = orbit.ending() == Outcome::diverged || orbit.ending() == Outcome::domain;
    // Every flow is stiff once it has come to rest.
    result.is_stiff = dynamics.is_continuous() && orbit.ending() != Outcome::stalled &&
                      orbit.integrator().stiffness() > least_stiffness;
    return result;
}

}  // namespace rootsweep
