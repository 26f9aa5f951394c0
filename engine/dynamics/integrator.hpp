#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "dynamics/dynamical_system.hpp"

namespace rootsweep {

/// Follows one start of a flow on the host, with the kernels' own integrators. It changes between the
/// explicit and the stiff one as it goes. The dynamical system must outlive it. Use one for each thread.
class Integrator {
public:
    Integrator(const DynamicalSystem& dynamics, double tolerance);
    ~Integrator();

    /// False if the algebraic equations cannot be solved from there.
    bool begin(std::span<const double> start);
    /// Applies the events that fire where an orbit begins. False if it cannot go on.
    bool fire_first_events();
    /// Takes one step of at most this length, and applies the events at its end. False if none meets the
    /// tolerance; `failure` says why. Events take a step of the full length to end at the time `arrival`.
    bool step(double longest, std::optional<double> arrival = std::nullopt);
    /// One step of any length from any state, with the integrator of the last step and no test of its error.
    /// From `before()` it gives the states within that step.
    State step_from(std::span<const double> from, double length);
    /// Where `height` passes through 0 within the last step, from its values at the two ends: the time into
    /// the step, and the state.
    std::pair<double, State> find_crossing(const std::function<double(const State&)>& height, double first,
                                           double last);
    /// Call it when x has been moved across a jump of the rates.
    void refresh();
    /// Makes every step a stiff one, or none.
    void fix_stiffness(bool is_stiff);

    /// Periodic coordinates, and a forcing's time, may be moved by whole periods.
    State& x() { return x_; }
    const State& before() const { return before_; }
    double last_length() const { return last_length_; }
    /// The last step ended at a switching surface.
    bool was_cut() const { return was_cut_; }
    /// It ended with an event, so x is not where the rates led.
    bool has_jumped() const { return has_jumped_; }
    /// The failure is that of events: they pile up, never end, or give no value.
    bool have_events_failed() const { return have_events_failed_; }
    Outcome failure() const { return failure_; }
    /// How many explicit steps would have been needed for each that was taken.
    double stiffness() const { return explicit_steps_ / std::max(steps_, 1); }

    /// An estimate of the largest modulus among the eigenvalues of the rates' Jacobian.
    double fastest_rate(std::span<const double> x);
    /// The rate at which volumes grow there. Not for a large system.
    double divergence(std::span<const double> x);

private:
    struct Kernel;

    void raise_floors();
    void end_what_runs_out();
    bool fire(bool is_start);

    const DynamicalSystem& dynamics_;
    std::unique_ptr<Kernel> kernel_;
    State x_;
    State before_;
    double length_ = 0;
    double last_length_ = 0;
    double elapsed_ = 0;
    double rate_ = 0;
    double explicit_steps_ = 0;
    int steps_ = 0;
    bool is_stiff_ = false;
    bool is_fixed_ = false;
    bool was_cut_ = false;
    bool has_jumped_ = false;
    bool have_events_failed_ = false;
    Outcome failure_ = Outcome::singular;
};

}  // namespace rootsweep
