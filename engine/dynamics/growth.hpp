#pragma once

#include "dynamics/orbit.hpp"

namespace rootsweep {

/// Adds up how a displacement and a volume grow along an orbit, which must outlive it. The largest Lyapunov
/// exponent is the mean growth of a small displacement that is cut back after every step (Benettin, Galgani
/// and Strelcyn 1976).
class Growth {
public:
    explicit Growth(Orbit& orbit);

    /// Call it after each step, with the state before it.
    void add_step(const State& before);

    double log_length = 0;  ///< NaN if the displacement could not be followed.
    double log_volume = 0;

private:
    State displaced(State x, const State& direction) const;
    State displacement_of(State x, const State& from) const;
    State pushed(const State& from, const State& direction);
    State followed(const State& from, double duration);
    void cut_back(State direction);
    void follow_across_jumps(const State& before);
    double shrinking_of_flow(const State& before);
    double shrinking_of_map(const State& before);

    Orbit& orbit_;
    const DynamicalSystem& dynamics_;
    LinearSolver solver_;
    std::vector<double> lengths_;  // Of a displacement along each axis.
    State direction_;
    std::optional<double> last_divergence_;

    // Where the rates jump:
    std::optional<Integrator> fine_;
    State anchor_;  // The displacement is at this state.
    double since_anchor_ = 0;
};

}  // namespace rootsweep
