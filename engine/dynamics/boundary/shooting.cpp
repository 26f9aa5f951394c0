#include "dynamics/boundary/shooting.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/damped_newton.hpp"

namespace rootsweep {
namespace {

constexpr double shooting_tolerance = 1e-7;
constexpr int most_steps_of_a_shot = 2000;
constexpr int most_steps_of_a_start = 20'000;
/// A state that is this many times its typical size has blown up.
constexpr double blown_up = 1e12;

std::vector<int> unpinned_slots(const BoundaryEquations& equations) {
    std::vector<int> slots;
    for (int slot = 0; slot < equations.size(); ++slot) {
        if (!equations.pinned(slot, 0)) slots.push_back(slot);
    }
    return slots;
}

}  // namespace

std::optional<Piecewise> integrated(Integrator& integrator, const State& start, double duration, int states,
                                    const std::vector<double>& fixed) {
    constexpr std::size_t most_steps = 100'000;
    constexpr int fewest_intervals = 16;
    constexpr int most_intervals = 400;
    if (!integrator.begin(start)) return std::nullopt;
    std::vector<double> places{0};
    std::vector<State> path{integrator.x()};
    while (places.back() < 1) {
        const double rest = duration * (1 - places.back());
        if (path.size() == most_steps || !integrator.step(rest)) return std::nullopt;
        const double place =
            integrator.last_length() == rest ? 1 : places.back() + integrator.last_length() / duration;
        if (place == places.back()) continue;
        places.push_back(std::min(place, 1.0));
        path.push_back(integrator.x());
    }
    // Collocation is of a higher order, so two steps make an interval.
    const std::vector<double> errors(places.size() - 1, 1.0 / 128);
    const std::vector<double> mesh =
        equidistributed(places, errors, {1, fewest_intervals, most_intervals, fixed});
    return Piecewise::from(states, mesh, {}, [&](double place, std::span<double> values) {
        const std::size_t step = std::ranges::upper_bound(places, place) - places.begin() - 1;
        std::copy_n(integrator.step_from(path[step], duration * (place - places[step])).begin(), states,
                    values.begin());
    });
}

Shooter::Shooter(const BoundaryEquations& equations, const DynamicalSystem& flow)
    : equations_(equations),
      integrator_(flow, shooting_tolerance),
      rates_(equations.rates().residuals()),
      conditions_(equations.placed_conditions().residuals()),
      free_(unpinned_slots(equations)),
      stops_(equations.inner_places()),
      solver_(static_cast<int>(free_.size())) {
    stops_.insert(stops_.begin(), 0);
    stops_.push_back(1);
    // A condition is left unless all that it uses is pinned.
    const int constants = equations.size() - equations.states();
    for (const JacobianEntry& entry : equations.placed_conditions().jacobian()) {
        const int placed = entry.column - constants;
        const bool is_pinned =
            placed >= 0 && equations.shares()[placed] == 0 &&
            equations.pinned(equations.slot_of(equations.problem().system().boundary->placed[placed].state),
                             0);
        if (!is_pinned && std::ranges::count(rows_, entry.row) == 0) rows_.push_back(entry.row);
    }
}

/// Where a coefficient such as 1/x is infinite at the left end, the shot starts just inside.
State Shooter::state_at_left(const std::vector<double>& left) {
    constexpr double just_inside = 1e-7;
    State state = left;
    state.push_back(0);
    if (!std::isfinite(largest_magnitude(rates_(state, equations_.rates().parameter_values()))))
        state.back() = just_inside;
    return state;
}

std::vector<double> Shooter::misses(std::span<const double> x) {
    for (std::size_t k = 0; k < free_.size(); ++k) left_[free_[k]] = x[k];
    std::vector<double> result(rows_.size(), NAN);
    std::vector<double> inputs(left_.begin() + equations_.states(), left_.end());
    const std::size_t constants = inputs.size();
    inputs.resize(constants + equations_.shares().size());
    if (!integrator_.begin(state_at_left(left_))) return result;
    const int last_step = std::max(0, steps_left_ - most_steps_of_a_shot);
    for (const double stop : stops_) {
        for (double rest = stop - integrator_.x().back(); rest > 1e-14;
             rest = stop - integrator_.x().back()) {
            if (--steps_left_ <= last_step || !integrator_.step(rest)) return result;
            for (int slot = 0; slot < equations_.states(); ++slot) {
                if (std::abs(integrator_.x()[slot]) > blown_up * equations_.typical_size(slot)) return result;
            }
        }
        for (std::size_t k = 0; const PlacedState& placed : equations_.problem().system().boundary->placed) {
            if (std::abs(equations_.shares()[k] - stop) < 1e-12)
                inputs[constants + k] = integrator_.x()[equations_.slot_of(placed.state)];
            ++k;
        }
    }
    const std::span<const double> all = conditions_(inputs, equations_.rates().parameter_values());
    for (std::size_t k = 0; k < rows_.size(); ++k) result[k] = all[rows_[k]];
    return result;
}

std::vector<double> Shooter::scales_of(std::span<const double> x) const {
    std::vector<double> scales;
    for (const int slot : free_)
        scales.push_back(std::abs(x[scales.size()]) + equations_.typical_size(slot) / 100);
    return scales;
}

std::span<const double> Shooter::linearize(std::span<const double> x) {
    x_.assign(x.begin(), x.end());
    return residuals_ = misses(x);
}

bool Shooter::factor(std::span<const double> /*border*/) {
    constexpr double nudge = 1e-5;
    const std::vector<double> scales = scales_of(x_);
    for (int column = 0; column < std::ssize(x_); ++column) {
        std::vector<double> beside = x_;
        beside[column] += nudge * scales[column];
        for (int row = 0; const double miss : misses(beside)) {
            solver_.at(row, column) = (miss - residuals_[row]) / (nudge * scales[column]);
            ++row;
        }
    }
    return solver_.factor(scales);
}

Outcome Shooter::aim(std::vector<double>& left, const Stop& stop) {
    if (rows_.size() != free_.size()) return Outcome::singular;
    for (int slot = 0; slot < equations_.size(); ++slot)
        left[slot] = equations_.pinned(slot, 0).value_or(left[slot]);
    left_ = left;
    steps_left_ = most_steps_of_a_start;
    std::vector<double> x;
    for (const int slot : free_) x.push_back(left[slot]);
    const Outcome outcome =
        damped_newton(*this, x,
                      {.scales_at = [&](std::span<const double> at) { return scales_of(at); },
                       .most_steps = 40,
                       .tolerance = 1e-5,
                       .stop = stop});
    for (std::size_t k = 0; k < free_.size(); ++k) left[free_[k]] = x[k];
    return outcome == Outcome::domain ? Outcome::diverged : outcome;
}

std::optional<Piecewise> Shooter::trajectory(const std::vector<double>& left) {
    const State start = state_at_left(left);
    std::optional<Piecewise> path =
        integrated(integrator_, start, 1 - start.back(), equations_.states(), equations_.inner_places());
    if (path) path->x.insert(path->x.end(), left.begin() + equations_.states(), left.end());
    return path;
}

}  // namespace rootsweep
