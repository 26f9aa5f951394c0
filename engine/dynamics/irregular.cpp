// An attractor that is no point and no cycle: chaos, or a torus. One long orbit must show that
//   it is not drifting: its halves have the same range, and keep to the same cells;
//   the system is not conservative there: volumes shrink along it;
//   and, unless it is chaotic, that it comes back to where it was without closing, as on a torus, and that a
//   neighbour joins it, which a torus among tori would fail.

#include <algorithm>

#include "dynamics/growth.hpp"
#include "dynamics/recognition.hpp"

namespace rootsweep {
namespace {

constexpr std::uint64_t steps_of_run = 80'000;
constexpr std::size_t fewest_looks_of_run = 4000;
/// A conservative orbit is given up after this share of the run.
constexpr double share_before_verdict = 0.125;
/// Chaos must go on beyond this share.
constexpr double share_before_end = 0.75;
/// Changes of coordinates can make a conservative system's volumes vary, but by far less than e to this
/// power.
constexpr double least_log_shrinking = 10;
/// Displacements on a torus grow in proportion to time. Growth beyond e to this power is exponential.
constexpr double least_log_growth = 20;
/// As shares of the extent. Chaos visits its extremes seldom.
constexpr double chaotic_range_agreement = 0.25;
constexpr double regular_range_agreement = 4e-3;
constexpr double neighbour_offset = 3e-2;
/// Against the scales. A return this near is no farther than the errors of the steps could carry a cycle.
constexpr double closed_flow = 1e-5;
constexpr double closed_map = 1e-9;
constexpr double nearly_closed = 2e-2;
/// The nearest late return over the nearest early one. Hardly one torus in a hundred has more.
constexpr double most_drift = 50;
/// To be caught, an orbit keeps to the cells for this many looks, and while a displacement grows by e to
/// this power: one that merely passes has been thrown off by then.
constexpr int least_looks = 32;
constexpr double least_log_growth_in_cells = 12;
constexpr std::size_t most_points_drawn = 6000;

/// How near an orbit comes to its first state again: at each look, or where a flow next crosses the plane
/// through that state.
class Returns {
public:
    explicit Returns(Orbit& orbit)
        : orbit_(orbit), dynamics_(orbit.dynamics()), first_(orbit.x()), began_(orbit.time()) {}

    void add_look() {
        if (dynamics_.kind() != DynamicalSystem::Kind::flow)
            return returns_.push_back(
                {static_cast<double>(returns_.size() + 1), dynamics_.distance(orbit_.x(), first_)});
        for (int i = static_cast<int>(normal_.size()); i < dynamics_.unknowns(); ++i)
            normal_.push_back(dynamics_.gap(i, orbit_.x()[i], first_[i]) /
                              std::pow(dynamics_.scale(i, first_[i]), 2));
        const auto height = [this](const State& x) {
            double sum = 0;
            for (int i = 0; i < dynamics_.unknowns(); ++i)
                sum += normal_[i] * dynamics_.gap(i, x[i], first_[i]);
            return sum;
        };
        const double before = std::exchange(height_, height(orbit_.x()));
        if (!(before < 0 && height_ >= 0) || orbit_.integrator().has_jumped()) return;
        const auto [part, x] = orbit_.integrator().find_crossing(height, before, height_);
        returns_.push_back({orbit_.time() - began_ - orbit_.integrator().last_length() + part,
                            dynamics_.distance(x, first_)});
    }

    /// On a torus late returns are about as near as early ones. An orbit that creeps past the ghost of a
    /// cycle only moves away, and one on a cycle closes.
    bool is_quasiperiodic() const {
        const std::span<const Return> all(returns_);
        const double early = nearest(all.first(all.size() / 4));
        return early > closed() && nearest(all.subspan(all.size() / 4)) < most_drift * early &&
               early < HUGE_VAL;
    }

    /// The first return that is as near as any, as `find_cycle` takes it.
    std::optional<double> likely_period() const {
        const double near = std::max(closed(), 2 * nearest(returns_));
        const auto found =
            std::ranges::find_if(returns_, [&](const Return& one) { return one.distance <= near; });
        return found == returns_.end() || near > nearly_closed ? std::nullopt : std::optional(found->after);
    }

private:
    struct Return {
        double after;  ///< In time for a flow, and otherwise in looks.
        double distance;
    };

    static double nearest(std::span<const Return> returns) {
        return returns.empty() ? HUGE_VAL : std::ranges::min(returns, {}, &Return::distance).distance;
    }

    double closed() const { return dynamics_.is_continuous() ? closed_flow : closed_map; }

    Orbit& orbit_;
    const DynamicalSystem& dynamics_;
    State first_;
    double began_;
    std::vector<double> normal_;
    double height_ = 0;
    std::vector<Return> returns_;
};

/// Orbits of a flow cannot cross, so chaos needs three dimensions, and a torus two angles or three dimensions
/// (Poincaré and Bendixson).
bool has_room_for(const DynamicalSystem& dynamics, bool is_chaotic) {
    const int dimensions = dynamics.freedoms() + (dynamics.kind() == DynamicalSystem::Kind::forced ? 1 : 0);
    return !dynamics.is_continuous() || dimensions > 2 || (!is_chaotic && dynamics.watch().rules.has_period);
}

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
bool draws_neighbour(const Trail& looks, const State& x, std::uint64_t steps, const Stop& stop) {
    const DynamicalSystem& dynamics = looks.dynamics();
    const Box range = looks.range();
    for (const double side : {1.0, -1.0}) {
        State start = x;
        for (int i = 0; i < dynamics.unknowns(); ++i) {
            const double outward = x[i] > (range[i].low + range[i].high) / 2 ? side : -side;
            start[i] += outward * neighbour_offset *
                        std::max(range[i].high - range[i].low, 1e-2 * dynamics.scale(i, x[i]));
        }
        Orbit neighbour(dynamics, dynamics.tolerance() / 10, stop);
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
    Returns returns(orbit);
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
            if (!orbit.advance() || !goes_on() || std::isnan(growth.log_length)) return false;
            looks.add(orbit.x());
            returns.add_look();
        }
        // A map that folds may stretch its volumes and still attract.
        return (dynamics.is_continuous() ? -growth.log_volume : std::abs(growth.log_volume)) >
               share * least_log_shrinking;
    };
    const bool has_begun = run_to(share_before_verdict) && run_to(share_before_end);
    const double early_growth = growth.log_length;
    const bool has_run = has_begun && run_to(1);
    orbit.on_step = nullptr;
    if (!has_run) return std::nullopt;

    const bool is_chaotic = growth.log_length > least_log_growth && has_room_for(dynamics, true);
    if (is_chaotic && growth.log_length <= early_growth) return std::nullopt;  // The chaos has ended.
    if (!is_chaotic && (growth.log_length < -least_log_growth || !returns.is_quasiperiodic() ||
                        !has_room_for(dynamics, false))) {
        const std::optional<double> period = returns.likely_period();
        return period ? find_cycle(looks.part(share_before_end, 1), orbit.stop(), period).found
                      : std::nullopt;
    }
    if (!ranges_agree(looks.part(0, 0.5), looks.part(0.5, 1),
                      is_chaotic ? chaotic_range_agreement : regular_range_agreement))
        return std::nullopt;
    // An orbit that sticks at a jump of its rates has no extent.
    if (ranges_agree(path, path.part(0, 1.5 / static_cast<double>(path.size())), 0)) return std::nullopt;
    if (!is_chaotic && !draws_neighbour(looks, orbit.x(), orbit.steps() - first_step, orbit.stop()))
        return std::nullopt;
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
