#pragma once

#include <functional>
#include <optional>

#include "base/stop.hpp"
#include "dynamics/integrator.hpp"
#include "numeric/linear_solver.hpp"
#include "numeric/linearization.hpp"

namespace rootsweep {

/// One start of any dynamical system, followed on the host from look to look. A look comes after each step of
/// a flow, each period of a forcing, or each iteration of a map. The dynamical system must outlive it. Use
/// one for each thread.
class Orbit {
public:
    Orbit(const DynamicalSystem& dynamics, double tolerance, Stop stop = {});

    /// These two return false when the orbit has ended; `ending` says how. `limit` stands for a stop.
    bool begin(std::span<const double> start);
    /// The same where the orbit has no past, so that the events of time 0 are still to fire.
    bool set_out(std::span<const double> start);
    /// No step of a flow is longer than `longest`.
    bool advance(double longest = HUGE_VAL);
    /// One step, which for a forced flow may fall short of the next look.
    bool step(double longest = HUGE_VAL);
    /// One step that does not pass `time`. If it gets there, `time()` is exactly that.
    bool step_towards(double time, double longest = HUGE_VAL);
    bool is_at_look() const { return phase_ == 0; }

    const State& x() const { return x_; }
    /// Since the start, or the count of a map's steps.
    double time() const { return time_; }
    std::uint64_t steps() const { return steps_; }
    Outcome ending() const { return ending_; }
    const Stop& stop() const { return stop_; }
    const DynamicalSystem& dynamics() const { return dynamics_; }
    /// Only of a flow.
    Integrator& integrator() { return *integrator_; }
    /// Only of a map: the next state after any.
    State image(std::span<const double> x);

    /// Called after each step, with the state before it.
    std::function<void(const State& before)> on_step;
    /// Otherwise a flow ends as `stalled` where it comes to rest.
    bool goes_on_at_rest = false;

private:
    bool end(Outcome outcome);
    bool step_flow(double longest);

    const DynamicalSystem& dynamics_;
    Stop stop_;
    std::optional<Integrator> integrator_;
    Evaluator next_{dynamics_.next()};
    Linearization linearization_{dynamics_.problem()};
    LinearSolver solver_{dynamics_.is_continuous() ? 0 : dynamics_.unknowns()};
    State x_;
    State before_;
    double time_ = 0;
    double phase_ = 0;            // The time within a forcing's period.
    std::optional<double> goal_;  // Of the step in hand.
    std::uint64_t steps_ = 0;
    Outcome ending_ = Outcome::limit;
};

/// The kernels' test of the traps, for an orbit on the host. The watch must outlive it.
class TrapTester {
public:
    explicit TrapTester(const Watch& watch);
    ~TrapTester();

    /// Call it at each look. Gives the attractor once it has caught the orbit.
    std::optional<int> operator()(const Orbit& orbit);

private:
    struct Kernel;
    std::unique_ptr<Kernel> kernel_;
};

}  // namespace rootsweep
