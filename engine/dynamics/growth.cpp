#include "dynamics/growth.hpp"

#include <algorithm>
#include <numbers>

namespace rootsweep {
namespace {

/// Against the scales. It must also stand clear of rounding, by the second factor.
constexpr double displacement = 1e-7;
constexpr double clear_of_rounding = 1e4;
/// Across jumps the orbit and its neighbour take different steps, whose errors must be far below their
/// distance.
constexpr double fine_tolerance = 1e-11;
/// More than these for one of the orbit's own steps are sliding along a jump.
constexpr int most_fine_steps = 2000;

}  // namespace

Growth::Growth(Orbit& orbit) : orbit_(orbit), dynamics_(orbit.dynamics()), solver_(dynamics_.unknowns()) {
    const double share = std::max(displacement, clear_of_rounding * dynamics_.resolution());
    for (int i = 0; i < dynamics_.unknowns(); ++i) {
        lengths_.push_back(share * dynamics_.scale(i, orbit.x()[i]));
        direction_.push_back(std::sin(1 + 2.4 * i));
    }
    if (dynamics_.has_jumps()) fine_.emplace(dynamics_, fine_tolerance);
}

void Growth::add_step(const State& before) {
    fine_ ? follow_across_jumps(before) : cut_back(pushed(before, direction_));
    log_volume += dynamics_.is_continuous() ? shrinking_of_flow(before) : shrinking_of_map(before);
}

State Growth::displaced(State x, const State& direction) const {
    for (std::size_t i = 0; i < direction.size(); ++i) x[i] += lengths_[i] * direction[i];
    return x;
}

State Growth::displacement_of(State x, const State& from) const {
    x.resize(dynamics_.unknowns());
    for (int i = 0; i < dynamics_.unknowns(); ++i) x[i] = dynamics_.gap(i, x[i], from[i]) / lengths_[i];
    return x;
}

/// What the last step makes of a displacement. A flow's neighbour takes the very same step.
State Growth::pushed(const State& from, const State& direction) {
    const State start = displaced(from, direction);
    return displacement_of(dynamics_.is_continuous()
                               ? orbit_.integrator().step_from(start, orbit_.integrator().last_length())
                               : orbit_.image(start),
                           orbit_.x());
}

void Growth::cut_back(State direction) {
    double norm = 0;
    for (const double part : direction) norm += part * part;
    norm = std::sqrt(norm);
    // A map can be flat, as at a turning point.
    for (double& part : direction) part = std::isnormal(norm) ? part / norm : 1;
    log_length += std::log(std::isnormal(norm) ? norm : displacement);
    direction_ = std::move(direction);
}

State Growth::followed(const State& from, double duration) {
    bool is_moving = fine_->begin(from);
    for (int count = 0; is_moving && duration > 0; ++count) {
        is_moving = count < most_fine_steps && fine_->step(duration);
        duration -= fine_->last_length();
    }
    if (!is_moving) log_length = NAN;
    return fine_->x();
}

/// A neighbour meets a jump at another time, which changes the displacement too. So the two are compared only
/// in the middles of long steps, where they are on the same side.
void Growth::follow_across_jumps(const State& before) {
    const double length = orbit_.integrator().last_length();
    if (std::isnan(log_length) || 4 * length * static_cast<double>(orbit_.steps()) < orbit_.time()) {
        since_anchor_ += length;
        return;
    }
    if (!anchor_.empty()) {
        const double duration = since_anchor_ + length / 2;
        const State end = followed(anchor_, duration);
        cut_back(displacement_of(followed(displaced(anchor_, direction_), duration), end));
    }
    anchor_ = orbit_.integrator().step_from(before, length / 2);
    since_anchor_ = length / 2;
}

/// By Simpson's rule, since the errors of a cruder one add up along a periodic orbit.
double Growth::shrinking_of_flow(const State& before) {
    Integrator& integrator = orbit_.integrator();
    const double length = integrator.last_length();
    const double first = last_divergence_ ? *last_divergence_ : integrator.divergence(before);
    const double last = last_divergence_.emplace(integrator.divergence(orbit_.x()));
    if (first == last) return length * first;
    return length * (first + 4 * integrator.divergence(integrator.step_from(before, length / 2)) + last) / 6;
}

double Growth::shrinking_of_map(const State& before) {
    for (int column = 0; column < dynamics_.unknowns(); ++column) {
        State unit(dynamics_.unknowns());
        unit[column] = 1;
        for (int row = 0; const double slope : pushed(before, unit)) solver_.at(row++, column) = slope;
    }
    return solver_.factor() ? solver_.determinant().log2_size * std::numbers::ln2 : std::log(displacement);
}

}  // namespace rootsweep
