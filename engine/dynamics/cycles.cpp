// A cycle is a fixed point of a return map P: of k looks for a map or a forced flow, and otherwise from a
// plane across the flow back to it (Poincaré's section). Newton's method solves P(x) = x, with the Jacobian
// from central differences. Its eigenvalues are the multipliers, and the cycle attracts if all are inside the
// unit circle.

#include <algorithm>
#include <numeric>

#include "dynamics/recognition.hpp"
#include "numeric/eigenvalues.hpp"
#include "numeric/newton.hpp"
#include "roots/ladder.hpp"

namespace rootsweep {
namespace {

using Complex = std::complex<double>;

constexpr double refining_tolerance = 1e-11;
/// Lengths here are shares of the orbit's extent, or for a map of the coordinates' scales.
constexpr double near_return = 2e-2;
constexpr double near_repeat = 2e-3;
constexpr double same_point = 1e-6;
constexpr double farthest_correction = 0.5;
constexpr double flow_difference = 1e-5;
constexpr double map_difference = 1e-6;
/// Differences leave this much noise in a multiplier.
constexpr double multiplier_noise = 1e-7;
/// A multiplier nearer to the unit circle than this cannot be told from that of a conservative system.
constexpr double least_contraction = 1e-4;
/// Newton's method is not tried on a return that is plainly unstable, as those within chaos are.
constexpr double hopeless_multiplier = 1.5;
/// Below this share of its scale an extent is the noise of an orbit at rest.
constexpr double least_extent = 1e-5;
constexpr int most_returns_tried = 3;
constexpr std::size_t longest_cycle = 2048;
constexpr int points_along_cycle = 2000;

/// Adds the turning points between the steps to a range, by the parabola through each three.
class Extremes {
public:
    explicit Extremes(const DynamicalSystem& dynamics) : dynamics_(dynamics), trail_(dynamics) {}

    void add(double time, const State& x) {
        trail_.add(x);
        times_.push_back(time);
    }
    const Trail& trail() const { return trail_; }

    Box range() const {
        Box range = trail_.range();
        for (std::size_t k = 1; dynamics_.is_continuous() && k + 1 < times_.size(); ++k) {
            const double before = times_[k] - times_[k - 1];
            const double after = times_[k + 1] - times_[k];
            for (int i = 0; i < dynamics_.unknowns(); ++i) {
                const double x = trail_[k][i];
                if (x != range[i].low && x != range[i].high) continue;
                const double rise = dynamics_.gap(i, x, trail_[k - 1][i]) / before;
                const double fall = dynamics_.gap(i, trail_[k + 1][i], x) / after;
                if (!(rise * fall < 0)) continue;
                const double slope = (rise * after + fall * before) / (before + after);
                const double peak = x - slope * slope * (before + after) / (4 * (fall - rise));
                range[i] = {std::min(range[i].low, peak), std::max(range[i].high, peak)};
            }
        }
        return range;
    }

private:
    const DynamicalSystem& dynamics_;
    Trail trail_;
    std::vector<double> times_;
};

class CycleFinder {
public:
    CycleFinder(const Trail& looks, const Stop& stop)
        : looks_(looks),
          dynamics_(looks.dynamics()),
          n_(dynamics_.unknowns()),
          is_flow_(dynamics_.kind() == DynamicalSystem::Kind::flow),
          stop_(stop),
          orbit_(dynamics_, refining_tolerance, stop),
          origin_(dynamics_.state_at(looks[looks.size() - 1], true)) {
        const Box range = looks.range();
        for (int i = 0; i < n_; ++i) {
            const double scale = dynamics_.scale(i, origin_[i]);
            const double extent = range[i].high - range[i].low;
            extent_ = std::max(extent_, extent / scale);
            units_.push_back(is_flow_ ? std::max(extent, 1e-3 * scale) : scale);
        }
    }

    CycleSearch run() {
        for (const double period : is_flow_ ? return_times() : repeats()) {
            period_ = period;
            try_period();
            if (search_.found || search_.is_neutral) break;
        }
        return std::move(search_);
    }

private:
    double gap(const State& a, std::span<const double> b, int i) const {
        return dynamics_.gap(i, a[i], b[i]) / units_[i];
    }

    double distance(const State& a, std::span<const double> b) const {
        double largest = 0;
        for (int i = 0; i < n_; ++i) largest = std::max(largest, std::abs(gap(a, b, i)));
        return largest;
    }

    double height(const State& x) const {
        double sum = 0;
        for (int i = 0; i < n_; ++i) sum += normal_[i] * gap(x, origin_, i);
        return sum;
    }

    /// The least numbers of looks after which the orbit nearly repeats. A single look is taken to.
    std::vector<double> repeats() const {
        std::vector<double> counts(looks_.size() == 1 ? 1 : 0, 1);
        for (std::size_t count = 1;
             count < std::min(looks_.size(), longest_cycle) && counts.size() < most_returns_tried; ++count) {
            if (distance(origin_, looks_[looks_.size() - 1 - count]) < near_repeat)
                counts.push_back(static_cast<double>(count));
        }
        return counts;
    }

    /// Lays the section across the flow at the origin, and lists the first near returns to it.
    std::vector<double> return_times() {
        std::vector<double> times;
        if (extent_ < least_extent || !orbit_.begin(origin_)) return times;
        origin_ = orbit_.x();
        while (distance(orbit_.x(), origin_) < 1e-4 && orbit_.steps() < looks_.size()) {
            if (!orbit_.advance()) return times;
        }
        for (int i = 0; i < n_; ++i) normal_.push_back(gap(orbit_.x(), origin_, i));
        // These steps are shorter than those of the looks.
        most_steps_ = 40 * looks_.size();
        for (State x; times.size() < most_returns_tried && next_crossing(x, near_return);)
            times.push_back(crossing_time_);
        return times;
    }

    /// Goes on to where the orbit next rises through the section, within this distance of the origin.
    bool next_crossing(State& x, double within, double earliest = 0) {
        constexpr double around_origin = 0.4;  // An angle's gap jumps farther off.
        for (double below = height(orbit_.x()); orbit_.steps() < most_steps_ && orbit_.advance();) {
            const double above = height(orbit_.x());
            const double before = std::exchange(below, above);
            if (!(before < 0 && above >= 0) || orbit_.time() < earliest ||
                distance(orbit_.x(), origin_) > around_origin)
                continue;
            Integrator& integrator = orbit_.integrator();
            const double length = integrator.last_length();
            double last = length;
            double last_height = above;
            double part = length * before / (before - above);
            for (int count = 0; count < 12; ++count) {  // The secant method.
                x = integrator.step_from(integrator.before(), part);
                const double now = height(x);
                const double change = now * (part - last) / (now - last_height);
                if (!(std::abs(change) > 1e-13 * length)) break;
                last = part;
                last_height = now;
                part = std::clamp(part - change, 0.0, length);
            }
            crossing_time_ = orbit_.time() - length + part;
            if (distance(x, origin_) < within) return true;
        }
        return false;
    }

    /// Moves x by one return of a flow, or by one look.
    bool move_once(State& x) {
        if (!orbit_.begin(x)) return false;
        if (!is_flow_) {
            const bool has_moved = orbit_.advance();
            x = orbit_.x();
            return has_moved;
        }
        // An orbit that winds several times comes near sooner too.
        return next_crossing(x, HUGE_VAL, earliest_share() * period_) && crossing_time_ < 2 * period_;
    }

    double earliest_share() const { return 1 - 0.4 / windings_; }
    int moves() const { return is_flow_ ? 1 : static_cast<int>(period_); }

    bool move_round(State& x) {
        for (int move = 0; move < moves(); ++move) {
            if (!move_once(x)) return false;
        }
        return true;
    }

    /// Of the return map, in the units, column after column.
    bool find_jacobian(State x) {
        const double difference = dynamics_.is_continuous() ? flow_difference : map_difference;
        jacobian_.assign(std::size_t(n_) * n_, 0);
        for (int i = 0; i < n_; ++i) jacobian_[i * n_ + i] = 1;
        for (int move = 0; move < moves(); ++move) {
            std::vector<double> product(jacobian_.size());
            for (int k = 0; k < n_; ++k) {
                State ahead = x;
                State behind = x;
                ahead[k] += difference * units_[k];
                behind[k] -= difference * units_[k];
                if (!move_once(ahead) || !move_once(behind)) return false;
                for (int i = 0; i < n_; ++i) {
                    const double slope = gap(ahead, behind, i) / (2 * difference);
                    for (int j = 0; j < n_; ++j) product[j * n_ + i] += slope * jacobian_[j * n_ + k];
                }
            }
            jacobian_ = std::move(product);
            if (move + 1 < moves() && !move_once(x)) return false;
        }
        if (!std::isfinite(largest_magnitude(jacobian_))) return false;
        multipliers_ = eigenvalues_of(jacobian_, n_);
        std::ranges::sort(multipliers_, std::greater(),
                          [](Complex value) { return std::pair(std::abs(value), value.imag()); });
        return !multipliers_.empty();
    }

    double largest_multiplier() const { return std::abs(multipliers_.front()); }

    bool refine(State& x) {
        constexpr Convergence rule{
            .most_steps = 24, .negligible = 1e-10, .gain = 0.9, .noise = 1e-7, .grace_steps = 4};
        constexpr double stale_after = 1e-3;
        LinearSolver solver(n_);
        State linearized_at = x;
        return iterate(rule, [&]() -> StepSize {
            if (distance(x, linearized_at) > stale_after && !find_jacobian(linearized_at = x)) return {};
            State image = x;
            if (!move_round(image)) return {};
            if (is_flow_) period_ = crossing_time_;
            std::vector<double> step(n_);
            for (int i = 0; i < n_; ++i) {
                step[i] = gap(image, x, i);
                for (int j = 0; j < n_; ++j) solver.at(i, j) = (i == j ? 1 : 0) - jacobian_[j * n_ + i];
            }
            if (!solver.factor() || !solver.solve(step)) return {};
            for (int i = 0; i < n_; ++i) x[i] += step[i] * units_[i];
            return distance(x, origin_) < farthest_correction ? StepSize{largest_magnitude(step)}
                                                              : StepSize{};
        });
    }

    /// A cycle that was found by going round it twice has a shorter period.
    bool shorten_period(const State& x) {
        if (!orbit_.begin(x)) return false;
        if (is_flow_) {
            for (State crossing; next_crossing(crossing, HUGE_VAL, 1e-3 * period_);) {
                if (distance(crossing, x) > same_point) continue;
                period_ = crossing_time_;
                return true;
            }
            return false;
        }
        for (int count = 1; count <= moves() && orbit_.advance(); ++count) {
            if (moves() % count != 0 || distance(orbit_.x(), x) > same_point) continue;
            period_ = count;
            return true;
        }
        return false;
    }

    void count_windings() {
        windings_ = 1;
        if (!is_flow_ || !orbit_.begin(origin_)) return;
        for (State x; next_crossing(x, HUGE_VAL, 1e-3 * period_) && crossing_time_ < 0.999 * period_;)
            ++windings_;
    }

    void try_period() {
        count_windings();
        State x = origin_;
        State image = x;
        if (!find_jacobian(x) || largest_multiplier() > hopeless_multiplier || !move_round(image)) return;
        if (std::abs(largest_multiplier() - 1) < least_contraction) {
            search_.is_neutral = distance(image, x) < 10 * same_point;
            return;
        }
        if (!refine(x) || !shorten_period(x) || !find_jacobian(x) ||
            largest_multiplier() > 1 - least_contraction)
            return;
        if (dynamics_.kind() == DynamicalSystem::Kind::solver && period_ == 1) {
            search_.is_neutral = true;
            return;
        }
        describe(x);
    }

    void describe(const State& x) {
        const double forcing = dynamics_.watch().rules.period;
        const double duration = forcing == 0 ? period_ : period_ * forcing;
        Extremes path(dynamics_);
        Trail dots(dynamics_);
        if (!orbit_.begin(x)) return;
        State start = orbit_.x();
        dynamics_.wrap(start);
        path.add(0, start);
        orbit_.on_step = [&](const State&) { path.add(orbit_.time(), orbit_.x()); };
        bool is_moving = true;
        while (is_moving &&
               (is_flow_ ? orbit_.time() < 1.001 * period_ : dots.size() < std::size_t(moves()))) {
            is_moving = orbit_.advance(duration / points_along_cycle);
            if (!is_flow_) dots.add(orbit_.x());
        }
        orbit_.on_step = nullptr;
        if (!is_moving) return;

        Attractor attractor{.kind = Attractor::Kind::cycle,
                            .x = {start.begin(), start.begin() + n_},
                            .range = path.range(),
                            .period = duration};
        double extent = 0;
        for (int i = 0; i < n_; ++i)
            extent = std::max(
                extent, (attractor.range[i].high - attractor.range[i].low) / dynamics_.scale(i, start[i]));
        // Newton's method has followed a spiral to its centre.
        if (is_flow_ && extent < std::max(least_extent, 1e-2 * extent_)) return;
        for (Complex& value : multipliers_) value = std::abs(value) < multiplier_noise ? 0 : value;
        // The return map is flat along the flow, and across the algebraic equations.
        if (is_flow_) multipliers_.insert(multipliers_.begin(), 1);
        multipliers_.resize(dynamics_.freedoms());
        attractor.multipliers = multipliers_;
        attractor.lyapunov = std::log(largest_multiplier()) / duration;
        if (!is_flow_ && period_ == 1 && extent < least_extent) {
            make_point(attractor);
        } else {
            attractor.dots = dots.thinned(longest_cycle);
            if (dynamics_.is_continuous())
                attractor.curve = path.trail().thinned(std::size_t{4} * points_along_cycle);
        }
        TrapShape trap = is_flow_ ? trap_along(path.trail(), period_) : trap_around(dynamics_, attractor.x);
        search_.found = {std::move(attractor), std::move(trap)};
    }

    void make_point(Attractor& attractor) const {
        attractor.kind = Attractor::Kind::point;
        attractor.period = 0;
        if (dynamics_.kind() == DynamicalSystem::Kind::map) {
            const Judgement judgement =
                judge_point(dynamics_.steady(), attractor.x, {.ignore_box = true, .stop = stop_});
            if (judgement.kind == Judgement::Kind::root &&
                distance(judgement.root.x, attractor.x) < same_point) {
                attractor.x = judgement.root.x;
                attractor.status = judgement.root.status;
            }
        }
        for (int i = 0; i < n_; ++i) attractor.range[i] = {attractor.x[i], attractor.x[i]};
    }

    const Trail& looks_;
    const DynamicalSystem& dynamics_;
    int n_;
    bool is_flow_;
    const Stop& stop_;
    Orbit orbit_;
    State origin_;
    std::vector<double> units_;
    double extent_ = 0;  // The largest, over its scale.
    std::vector<double> normal_;
    std::uint64_t most_steps_ = 0;
    double period_ = 0;  // In time for a flow, and otherwise in looks.
    int windings_ = 1;   // The crossings near the origin in one period.
    double crossing_time_ = 0;
    std::vector<double> jacobian_;
    Eigenvalues multipliers_;
    CycleSearch search_;
};

}  // namespace

CycleSearch find_cycle(const Trail& looks, const Stop& stop) {
    return CycleFinder(looks, stop).run();
}

}  // namespace rootsweep
