// An attractor that is no point and no cycle: chaos, or a torus. One long orbit must show that
//   it is not drifting: its halves have the same range, and keep to the same cells;
//   the system is not conservative there: volumes shrink along it;
//   and, unless it is chaotic, that a neighbour joins it, which a torus among tori would fail.
// The largest Lyapunov exponent is the mean growth of a small displacement that is cut back after every step
// (Benettin, Galgani and Strelcyn 1976).

#include <algorithm>
#include <numbers>

#include "dynamics/recognition.hpp"

namespace rootsweep {
namespace {

constexpr std::uint64_t steps_of_run = 80'000;
constexpr std::size_t fewest_looks_of_run = 4000;
/// A conservative orbit is given up after this share of the run.
constexpr double share_before_verdict = 0.125;
/// The displacement, against the scales.
constexpr double displacement = 1e-7;
/// Changes of coordinates can make a conservative system's volumes vary, but by far less than e to this
/// power.
constexpr double least_log_shrinking = 10;
/// Displacements on a torus grow in proportion to time. Growth beyond e to this power is exponential.
constexpr double least_log_growth = 20;
/// As shares of the extent. Chaos visits its extremes seldom.
constexpr double chaotic_range_agreement = 0.25;
constexpr double regular_range_agreement = 4e-3;
constexpr double neighbour_offset = 3e-2;
/// To be caught, an orbit keeps to the cells for this many looks, and while a displacement grows by e to
/// this power: one that merely passes has been thrown off by then.
constexpr int least_looks = 32;
constexpr double least_log_growth_in_cells = 12;
constexpr std::size_t most_points_drawn = 6000;

/// Adds up how a displacement and a volume grow, step by step.
class Growth {
public:
    explicit Growth(Orbit& orbit)
        : orbit_(orbit), dynamics_(orbit.dynamics()), solver_(dynamics_.unknowns()) {
        for (int i = 0; i < dynamics_.unknowns(); ++i) {
            units_.push_back(dynamics_.scale(i, orbit.x()[i]));
            direction_.push_back(std::sin(1 + 2.4 * i));
        }
    }

    void add_step(const State& before) {
        direction_ = pushed(before, direction_);
        double norm = 0;
        for (const double part : direction_) norm += part * part;
        norm = std::sqrt(norm);
        // A map can be flat, as at a turning point.
        for (double& part : direction_) part = std::isnormal(norm) ? part / norm : 1;
        log_length += std::log(std::isnormal(norm) ? norm : displacement);
        log_volume += dynamics_.is_continuous() ? shrinking_of_flow(before) : shrinking_of_map(before);
    }

    double log_length = 0;
    double log_volume = 0;

private:
    /// What the last step makes of a displacement. A flow's neighbour takes the very same step.
    State pushed(State from, const State& direction) {
        for (std::size_t i = 0; i < direction.size(); ++i) from[i] += displacement * units_[i] * direction[i];
        State to = dynamics_.is_continuous()
                       ? orbit_.integrator().step_from(from, orbit_.integrator().last_length())
                       : orbit_.image(from);
        to.resize(direction.size());
        for (int i = 0; i < dynamics_.unknowns(); ++i)
            to[i] = dynamics_.gap(i, to[i], orbit_.x()[i]) / (displacement * units_[i]);
        return to;
    }

    /// By Simpson's rule, since the errors of a cruder one add up along a periodic orbit.
    double shrinking_of_flow(const State& before) {
        Integrator& integrator = orbit_.integrator();
        const double length = integrator.last_length();
        const double first = last_divergence_ ? *last_divergence_ : integrator.divergence(before);
        last_divergence_ = integrator.divergence(orbit_.x());
        if (first == *last_divergence_) return length * first;
        return length *
               (first + 4 * integrator.divergence(integrator.step_from(before, length / 2)) +
                *last_divergence_) /
               6;
    }

    double shrinking_of_map(const State& before) {
        for (int column = 0; column < dynamics_.unknowns(); ++column) {
            State unit(dynamics_.unknowns());
            unit[column] = 1;
            for (int row = 0; const double slope : pushed(before, unit)) solver_.at(row++, column) = slope;
        }
        return solver_.factor() ? solver_.determinant().log2_size * std::numbers::ln2
                                : std::log(displacement);
    }

    Orbit& orbit_;
    const DynamicalSystem& dynamics_;
    LinearSolver solver_;
    std::vector<double> units_;
    State direction_;
    std::optional<double> last_divergence_;
};

bool ranges_agree(const Trail& one, const Trail& other, double share) {
    constexpr double noise = 1e-5;
    const Box a = one.range();
    const Box b = other.range();
    for (int i = 0; i < std::ssize(a); ++i) {
        const double allowed = share * (a[i].high - a[i].low) + noise * one.dynamics().scale(i, a[i].high);
        if (std::abs(a[i].low - b[i].low) > allowed || std::abs(a[i].high - b[i].high) > allowed)
            return false;
    }
    return true;
}

/// Whether a start a little off the set, to one side or the other, comes to have the same range.
bool draws_neighbour(const Trail& looks, const State& x, std::uint64_t steps) {
    const DynamicalSystem& dynamics = looks.dynamics();
    const Box range = looks.range();
    for (const double side : {1.0, -1.0}) {
        State start = x;
        for (int i = 0; i < dynamics.unknowns(); ++i) {
            const double outward = x[i] > (range[i].low + range[i].high) / 2 ? side : -side;
            start[i] += outward * neighbour_offset *
                        std::max(range[i].high - range[i].low, 1e-2 * dynamics.scale(i, x[i]));
        }
        Orbit neighbour(dynamics, dynamics.tolerance() / 10);
        Trail own(dynamics);
        for (bool is_moving = neighbour.begin(start); is_moving && neighbour.steps() < steps;
             is_moving = neighbour.advance())
            own.add(neighbour.x());
        if (own.size() > 1 && ranges_agree(looks, own.part(0.5, 1), regular_range_agreement)) return true;
    }
    return false;
}

}  // namespace

std::optional<Sighting> find_irregular(Orbit& orbit, const std::function<bool()>& goes_on) {
    const DynamicalSystem& dynamics = orbit.dynamics();
    const double began = orbit.time();
    const std::uint64_t first_step = orbit.steps();
    Growth growth(orbit);
    Trail looks(dynamics);
    Trail path(dynamics);
    orbit.on_step = [&](const State& before) {
        growth.add_step(before);
        path.add(orbit.x());
    };
    const auto run_to = [&](double share) {
        while (share_of(path.size(), steps_of_run) < share ||
               share_of(looks.size(), fewest_looks_of_run) < share) {
            if (path.size() > 10 * steps_of_run) break;
            if (!orbit.advance() || !goes_on()) return false;
            looks.add(orbit.x());
        }
        // A map that folds may stretch its volumes and still attract.
        return (dynamics.is_continuous() ? -growth.log_volume : std::abs(growth.log_volume)) >
               share * least_log_shrinking;
    };
    const bool has_run = run_to(share_before_verdict) && run_to(1);
    orbit.on_step = nullptr;
    if (!has_run) return std::nullopt;

    const bool is_chaotic = growth.log_length > least_log_growth;
    if (!ranges_agree(looks.part(0, 0.5), looks.part(0.5, 1),
                      is_chaotic ? chaotic_range_agreement : regular_range_agreement))
        return std::nullopt;
    // An orbit that sticks at a jump of its rates has no extent.
    if (ranges_agree(path, path.part(0, 1.5 / static_cast<double>(path.size())), 0)) return std::nullopt;
    if (!is_chaotic && !draws_neighbour(looks, orbit.x(), orbit.steps() - first_step)) return std::nullopt;
    std::optional<TrapShape> trap = trap_over(looks);
    if (!trap) return std::nullopt;

    Attractor attractor{.kind = Attractor::Kind::other,
                        .x = {orbit.x().begin(), orbit.x().begin() + dynamics.unknowns()},
                        .range = path.range(),
                        .lyapunov = growth.log_length / (orbit.time() - began)};
    const Trail drawn = looks.part(0, std::min(1.0, share_of(most_points_drawn, looks.size())));
    (dynamics.kind() == DynamicalSystem::Kind::flow ? attractor.curve : attractor.dots) =
        drawn.thinned(2 * most_points_drawn);
    trap->least_looks = least_looks;
    if (is_chaotic) trap->least_time = least_log_growth_in_cells / attractor.lyapunov;
    return Sighting{std::move(attractor), *std::move(trap)};
}

}  // namespace rootsweep
