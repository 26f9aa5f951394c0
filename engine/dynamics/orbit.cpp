#include "dynamics/orbit.hpp"

#include <algorithm>

#include "kernel/large_space.hpp"
#include "kernel/methods/flow.hpp"

namespace rootsweep {
namespace {

/// A period that takes more steps than this is chattering at a jump of the rates.
constexpr int most_steps_in_a_period = 1 << 20;
constexpr double longest_turn = 0.047;  ///< Of an angle in one step. No small multiple of it is a whole turn.
constexpr std::uint64_t steps_between_stops = 64;

}  // namespace

Orbit::Orbit(const DynamicalSystem& dynamics, double tolerance, Stop stop)
    : dynamics_(dynamics), stop_(std::move(stop)) {
    if (dynamics.is_continuous()) integrator_.emplace(dynamics, tolerance);
}

bool Orbit::end(Outcome outcome) {
    ending_ = outcome;
    return false;
}

bool Orbit::begin(std::span<const double> start) {
    x_.assign(start.begin(), start.end());
    time_ = 0;
    phase_ = dynamics_.kind() == DynamicalSystem::Kind::forced ? x_.back() : 0;
    steps_ = 0;
    ending_ = Outcome::limit;
    if (!integrator_) return true;
    if (!integrator_->begin(x_)) return end(Outcome::singular);
    x_ = integrator_->x();
    return true;
}

bool Orbit::set_out(std::span<const double> start) {
    if (!begin(start)) return false;
    if (!integrator_) return true;
    if (!integrator_->fire_first_events()) return end(Outcome::singular);
    x_ = integrator_->x();
    return true;
}

bool Orbit::step_towards(double time, double longest) {
    goal_ = time;
    const bool has_moved = step(std::min(longest, time - time_));
    goal_.reset();
    return has_moved;
}

bool Orbit::advance(double longest) {
    for (int count = 0; count < most_steps_in_a_period; ++count) {
        if (!step(longest)) return false;
        if (is_at_look()) return true;
    }
    return end(Outcome::singular);
}

bool Orbit::step(double longest) {
    if ((steps_++ % steps_between_stops == 0 || dynamics_.problem().system().is_large) && stop_.due())
        return end(Outcome::limit);
    before_ = x_;
    if (integrator_) {
        if (!step_flow(longest)) return false;
    } else {
        State next = image(x_);
        if (!std::isfinite(largest_magnitude(next))) return end(Outcome::domain);
        x_ = std::move(next);
        ++time_;
    }
    dynamics_.wrap(x_);
    for (int i = 0; i < dynamics_.unknowns(); ++i) {
        if (std::abs(x_[i]) > dynamics_.watch().axes[i].far) return end(Outcome::diverged);
    }
    if (on_step) on_step(before_);
    return true;
}

bool Orbit::step_flow(double longest) {
    const double period = dynamics_.watch().rules.period;
    const double room = period == 0 ? HUGE_VAL : period - phase_;
    // An even rotation is exact in steps of any length, which would leap over whole turns.
    for (int i = 0; dynamics_.watch().rules.has_period && steps_ > 1 && i < dynamics_.unknowns(); ++i) {
        const double turn = dynamics_.watch().axes[i].period;
        const double speed =
            std::abs(dynamics_.gap(i, x_[i], integrator_->before()[i])) / integrator_->last_length();
        if (turn != 0 && speed > 0) longest = std::min(longest, longest_turn * turn / speed);
    }
    integrator_->x() = x_;
    const double first_phase = dynamics_.watch().rules.first_phase;
    const bool may_arrive = goal_ && longest == *goal_ - time_;
    std::optional<double> arrival;
    if (may_arrive && period == 0) arrival = goal_;
    if (period != 0 && room <= longest) arrival = period + first_phase;
    if (!integrator_->step(std::min(longest, room), arrival)) return end(integrator_->failure());
    const double length = integrator_->last_length();
    x_ = integrator_->x();
    time_ = may_arrive && length == longest ? *goal_ : time_ + length;
    if (period != 0) {
        phase_ = length == room || phase_ + length >= period ? 0 : phase_ + length;
        integrator_->x().back() = x_.back() = std::max(phase_, first_phase);
        if (phase_ == 0 && dynamics_.watch().rules.has_switches) integrator_->refresh();
        return true;
    }
    if (goes_on_at_rest || integrator_->was_cut() ||
        steps_ <= std::uint64_t{kernel::steps_between_looks} * kernel::looks_before_rest)
        return true;
    for (int i = 0; i < dynamics_.unknowns(); ++i) {
        if (!kernel::is_at_rest(dynamics_.watch().axes[i], before_[i], x_[i], length, time_)) return true;
    }
    return end(Outcome::stalled);
}

State Orbit::image(std::span<const double> x) {
    if (dynamics_.iteration().method != Method::newton) {
        const std::span<const double> next = next_(x, dynamics_.problem().parameter_values());
        return {next.begin(), next.end()};
    }
    linearization_.evaluate(x);
    solver_.clear();
    linearization_.for_each_slope(
        [&](int row, int column, double slope) { solver_.at(row, column) = slope; });
    State next(linearization_.residuals().begin(), linearization_.residuals().end());
    const bool is_solved = solver_.factor() && solver_.solve(next);
    for (std::size_t i = 0; i < next.size(); ++i)
        next[i] = is_solved ? x[i] - dynamics_.iteration().relaxation * next[i] : NAN;
    return next;
}

struct TrapTester::Kernel {
    kernel::WatchTable table;
    kernel::Watcher<kernel::LargeSpace<double>> watcher;
    State x;
};

TrapTester::TrapTester(const Watch& watch) : kernel_(std::make_unique<Kernel>(Kernel{watch.table()})) {
    kernel_->watcher.begin(true);
}

TrapTester::~TrapTester() = default;

std::optional<int> TrapTester::operator()(const Orbit& orbit) {
    const DynamicalSystem& dynamics = orbit.dynamics();
    if (dynamics.kind() != DynamicalSystem::Kind::flow || orbit.steps() % kernel::steps_between_looks == 0) {
        kernel_->x = orbit.x();
        kernel_->watcher.look(dynamics.size(), kernel_->table, kernel_->x, orbit.time(), true);
    }
    const double verdict = kernel_->watcher.verdict;
    return verdict >= 0 ? std::optional(static_cast<int>(verdict)) : std::nullopt;
}

}  // namespace rootsweep
