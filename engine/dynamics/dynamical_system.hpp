#pragma once

#include <memory>
#include <span>
#include <vector>

#include "codegen/tape_program.hpp"
#include "sweep/job.hpp"
#include "sweep/watch.hpp"

namespace rootsweep {

/// The unknowns, and then the time since the start if the rates depend on it.
using State = std::vector<double>;

/// Whether this iteration follows the text's own dynamics, a flow or a map, in place of seeking roots.
bool is_dynamical(const System& system, const Iteration& iteration);

/// Whether the rates or the events use the time.
bool needs_clock(const System& system);

/// How a start moves: by the rates, by the text's map, or by a solver's method taken as a map. Immutable.
class DynamicalSystem {
public:
    enum class Kind {
        flow,
        forced,  ///< A flow with a periodic forcing. It is looked at once a period, which makes it a map.
        map,
        solver,
    };

    /// `start` is the one that will be followed, if it is known: its size shows how small the errors must be.
    /// Throws InputError, naming what keeps the text from being followed.
    DynamicalSystem(const Problem& problem, const Iteration& iteration, std::span<const double> start = {});

    /// Throws InputError if the rates go on changing with time and have no period.
    void require_attractors() const;

    Kind kind() const { return kind_; }
    bool is_continuous() const { return kind_ == Kind::flow || kind_ == Kind::forced; }
    const Problem& problem() const { return problem_; }
    /// What a kernel runs. For a flow its unknowns are a State, and equation i is the rate of coordinate i,
    /// or else algebraic. A conservation law's total is an algebraic equation in place of the rate that
    /// follows.
    const Problem& moving() const { return moving_; }
    /// The problem without its conditions, and at the time when a passing forcing has ended.
    const Problem& steady() const { return steady_; }
    /// Its `until` counts from the start, as all times here do.
    const Iteration& iteration() const { return iteration_; }
    double start_time() const { return problem_.system().start_time; }
    /// With no trap.
    const Watch& watch() const { return watch_; }
    /// The rates conserve a sum whose total the text leaves open, so nothing attracts all its neighbours.
    bool has_families() const;

    /// A flow's rates may jump, or its state at an event.
    bool has_jumps() const { return has_jumps_; }

    int size() const { return moving_.unknown_count(); }
    int unknowns() const { return problem_.unknown_count(); }
    /// The unknowns less the algebraic ones.
    int freedoms() const;
    double tolerance() const { return *iteration_.tolerance; }
    /// About the time in which the fastest part of a flow changes much.
    double time_scale() const { return time_scale_; }

    /// The length against which changes of a coordinate near `x` count.
    double scale(int coordinate, double x) const;
    /// The share of a scale that rounding blurs.
    double resolution() const;
    /// a - b, the short way round.
    double gap(int coordinate, double a, double b) const;
    /// The largest gap over its scale, the time aside.
    double distance(std::span<const double> a, std::span<const double> b) const;
    void wrap(std::span<double> x) const;
    /// The unknowns `x` at the start, or at the time from which attractors are sought.
    State state_at(std::span<const double> x, bool is_late = false) const;
    /// One of an endless sequence of states that spread evenly over the box.
    State sample(int index) const;

    /// For the host: a flow's equations with their uniforms, or the formula of a map.
    const TapeProgram& program() const { return program_; }
    std::span<const double> uniforms() const { return uniforms_; }
    const Tape& next() const { return next_; }

private:
    void describe_axes();
    void measure_axes(std::span<const double> start);
    void prepare_flow(std::span<const double> start);
    void prepare_map();
    void read_period();
    std::vector<double> telling_times(double from, double to) const;
    bool rates_agree(double time, double other_time) const;
    void check_algebraic_equations() const;
    void check_totals() const;

    Kind kind_ = Kind::flow;
    Problem problem_;
    Problem moving_;
    Problem steady_;
    Iteration iteration_;
    Watch watch_;
    double time_scale_ = 1;
    bool has_jumps_ = false;
    TapeProgram program_;
    std::vector<double> uniforms_;
    Tape next_;
    Tape timed_;  // All that may change with the time: the rates, and then the events' formulas.
};

}  // namespace rootsweep
