// A cycle is a fixed point of a return map P: of k looks for a map or a forced flow, and otherwise from a
// plane across the flow back to it (Poincaré's section). Newton's method solves P(x) = x, with the Jacobian
// from central differences. Its eigenvalues are the multipliers, and the cycle attracts if all are inside the
// unit circle.

#include <algorithm>
#include <cfloat>
#include <numeric>

#include "dynamics/growth.hpp"
#include "dynamics/recognition.hpp"
#include "dynamics/scales.hpp"
#include "numeric/eigenvalues.hpp"
#include "numeric/newton.hpp"
#include "roots/ladder.hpp"
#include "roots/stability.hpp"

namespace rootsweep {
namespace {

using Complex = std::complex<double>;

constexpr double refining_tolerance = 1e-11;
/// Lengths here are shares of the orbit's extent, or for a map of the coordinates' scales.
constexpr double near_return = 2e-2;
constexpr double near_repeat = 2e-3;
constexpr double same_point_of_flow = 1e-6;
/// After many doublings of a map's period, the points of a cycle lie very close together.
constexpr double same_point_of_map = 1e-11;
constexpr double same_root = 1e-6;
constexpr double farthest_correction = 0.5;
constexpr double flow_difference = 1e-5;
constexpr double map_difference = 1e-6;
/// Differences leave this much noise in a multiplier.
constexpr double multiplier_noise = 1e-7;
/// The exponent is not taken from a multiplier below this.
constexpr double least_clear_multiplier = 1e-5;
/// A multiplier nearer to the unit circle than this cannot be told from that of a conservative system.
constexpr double least_contraction = 1e-4;
/// Newton's method is not tried on a return that is plainly unstable, as those within chaos are.
constexpr double hopeless_multiplier = 1.5;
/// Below this share of its scale an extent is the noise of an orbit at rest.
constexpr double least_extent = 1e-5;
constexpr int most_returns_tried = 3;
constexpr std::size_t longest_cycle = 8192;
constexpr int points_along_cycle = 2000;
/// A cycle's trap has this many cells in its radius, or more if its basin is thin.
constexpr double fewest_cells = 256;
constexpr double most_cells = 16384;
/// A population that falls below this share of its scale is measured by its logarithm.
constexpr double scarce = 1e-3;

/// Whether a population comes near to extinction in these looks, but is not dying out.
bool comes_near_extinction(const Trail& looks, int i) {
    const kernel::WatchedAxis& axis = looks.dynamics().watch().axes[i];
    if (!looks.dynamics().is_continuous() || !is_relative(axis)) return false;
    const double sign = std::copysign(1, looks[0][i]);
    double least = HUGE_VAL;
    double peaks[2] = {};
    for (std::size_t k = 0; k < looks.size(); ++k) {
        least = std::min(least, sign * looks[k][i]);
        peaks[2 * k / looks.size()] = std::max(peaks[2 * k / looks.size()], sign * looks[k][i]);
    }
    return least > axis.error_floor && least < scarce * (peaks[1] + axis.least_scale) &&
           peaks[1] > 0.9 * peaks[0];
}

/// The largest exponent of a forced flow's cycle, which may contract too fast for its multipliers to show.
double exponent_along(const DynamicalSystem& dynamics, const State& x, double period, const Stop& stop) {
    constexpr int laps = 8;  // After one more, in which the displacement finds its direction.
    constexpr int steps_in_lap = 250;
    Orbit orbit(dynamics, dynamics.tolerance(), stop);
    orbit.begin(x);
    Growth growth(orbit);
    // Where every mode dies within a step, the eigenvalues of the moment tell how fast.
    const Problem& problem = dynamics.steady();
    StabilityAnalyser analyse(problem, StabilityAnalyser::Time::frozen);
    std::vector<double> parameters(problem.parameter_values().begin(), problem.parameter_values().end());
    double frozen = 0;
    double first_lap = 0;
    while (orbit.time() < (laps + 1) * period) {
        const State before = orbit.x();
        if (!orbit.step(period / steps_in_lap)) return -HUGE_VAL;
        growth.add_step(before);
        if (orbit.time() > period) continue;
        first_lap = growth.log_length;
        parameters[problem.system().time->parameter] = dynamics.start_time() + orbit.x().back();
        const auto spectrum =
            analyse(std::span(orbit.x()).first(dynamics.unknowns()), parameters, Status::certified);
        if (spectrum) frozen += spectrum->eigenvalues.front().real() * orbit.integrator().last_length();
    }
    const double log_multiplier = (growth.log_length - first_lap) / laps;
    const bool is_too_fast = 2 * frozen < -steps_in_lap && !(10 * log_multiplier > -steps_in_lap);
    return (is_too_fast ? frozen : std::isnan(log_multiplier) ? -HUGE_VAL : log_multiplier) / period;
}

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
        if (dynamics_.watch().rules.has_switches)
            return range;  // A peak may be a corner, which no parabola fits.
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
            is_logarithmic_.push_back(comes_near_extinction(looks, i));
            if (is_logarithmic_[i]) {
                units_.push_back(is_flow_ ? std::max(std::abs(std::log(range[i].high / range[i].low)), 1e-3)
                                          : 1);
                continue;
            }
            units_.push_back(is_flow_ ? std::max(extent, 1e-3 * scale) : scale);
            resolution_ = std::max(resolution_, DBL_EPSILON * std::abs(origin_[i]) / units_[i]);
        }
        same_point_ =
            std::max(dynamics_.is_continuous() ? same_point_of_flow : same_point_of_map, 1e3 * resolution_);
    }

    CycleSearch run(std::optional<double> likely_period) {
        if (is_flow_ && !lay_section()) return {};
        for (const double period : likely_period ? std::vector{*likely_period}
                                   : is_flow_    ? return_times()
                                                 : repeats()) {
            period_ = period;
            try_period();
            if (search_.found || search_.is_neutral) break;
        }
        return std::move(search_);
    }

private:
    double gap(const State& a, std::span<const double> b, int i) const {
        return (is_logarithmic_[i] ? std::log(a[i] / b[i]) : dynamics_.gap(i, a[i], b[i])) / units_[i];
    }

    void shift(State& x, int i, double length) const {
        x[i] += is_logarithmic_[i] ? x[i] * std::expm1(length * units_[i]) : length * units_[i];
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

    /// The first numbers of looks after which the orbit nearly repeats, each nearer than the one before, and
    /// the nearest of all. A single look is taken to repeat.
    std::vector<double> repeats() const {
        std::vector<double> counts(looks_.size() == 1 ? 1 : 0, 1);
        double nearer = near_repeat;
        for (std::size_t count = 1; count < std::min(looks_.size(), longest_cycle) && nearer > same_point_;
             ++count) {
            const double gap = distance(origin_, looks_[looks_.size() - 1 - count]);
            if (!(gap < nearer)) continue;
            nearer = gap / 2;
            if (counts.size() > most_returns_tried) counts.pop_back();
            counts.push_back(static_cast<double>(count));
        }
        return counts;
    }

    /// Steps crowd before an event, where no section can lie. This begins again within the longest of the
    /// next steps.
    bool leave_events() {
        constexpr int steps_compared = 200;
        State middle = orbit_.x();
        double longest = 0;
        for (int count = 0; count < steps_compared; ++count) {
            if (!orbit_.advance()) return false;
            Integrator& integrator = orbit_.integrator();
            if (integrator.last_length() <= longest || integrator.has_jumped()) continue;
            longest = integrator.last_length();
            middle = integrator.step_from(integrator.before(), longest / 2);
        }
        return orbit_.begin(middle);
    }

    /// Across the flow, at the origin.
    bool lay_section() {
        if (extent_ < least_extent || !orbit_.begin(origin_)) return false;
        if (dynamics_.watch().rules.has_events && !leave_events()) return false;
        origin_ = orbit_.x();
        while (distance(orbit_.x(), origin_) < 1e-4 && orbit_.steps() < looks_.size()) {
            if (!orbit_.advance() || orbit_.integrator().has_jumped()) return false;
        }
        for (int i = 0; i < n_; ++i) normal_.push_back(gap(orbit_.x(), origin_, i));
        // These steps are shorter than those of the looks.
        most_steps_ = 40 * looks_.size();
        return true;
    }

    /// The first near returns to the section.
    std::vector<double> return_times() {
        std::vector<double> times;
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
            if (!(before < 0 && above >= 0) || orbit_.time() < earliest || orbit_.integrator().has_jumped() ||
                distance(orbit_.x(), origin_) > around_origin)
                continue;
            Integrator& integrator = orbit_.integrator();
            double part = 0;
            std::tie(part, x) =
                integrator.find_crossing([this](const State& at) { return height(at); }, before, above);
            crossing_time_ = orbit_.time() - integrator.last_length() + part;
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
        const double difference = std::max(dynamics_.is_continuous() ? flow_difference : map_difference,
                                           10 * std::sqrt(resolution_));
        jacobian_.assign(std::size_t(n_) * n_, 0);
        for (int i = 0; i < n_; ++i) jacobian_[i * n_ + i] = 1;
        for (int move = 0; move < moves(); ++move) {
            std::vector<double> product(jacobian_.size());
            for (int k = 0; k < n_; ++k) {
                State ahead = x;
                State behind = x;
                shift(ahead, k, difference);
                shift(behind, k, -difference);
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
        const Convergence rule{.most_steps = 24,
                               .negligible = 1e-10,
                               .gain = 0.9,
                               .noise = std::max(1e-7, 100 * resolution_),
                               .grace_steps = 4};
        const double stale_after = dynamics_.is_continuous() ? 1e-3 : 0;  // A map's Jacobian is cheap.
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
            for (int i = 0; i < n_; ++i) shift(x, i, step[i]);
            return distance(x, origin_) < farthest_correction ? StepSize{largest_magnitude(step)}
                                                              : StepSize{};
        });
    }

    /// A cycle that was found by going round it twice has a shorter period.
    bool shorten_period(const State& x) {
        if (!orbit_.begin(x)) return false;
        if (is_flow_) {
            for (State crossing; next_crossing(crossing, HUGE_VAL, 1e-3 * period_);) {
                if (distance(crossing, x) > same_point_) continue;
                period_ = crossing_time_;
                return true;
            }
            return false;
        }
        for (int count = 1; count <= moves() && orbit_.advance(); ++count) {
            const double same = count == moves() ? std::max(same_point_, same_point_of_flow) : same_point_;
            if (moves() % count != 0 || distance(orbit_.x(), x) > same) continue;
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
            search_.is_neutral = distance(image, x) < 10 * std::max(same_point_, same_point_of_flow);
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

    /// Whether the return from one point to another is nearly that of the map's linear part at x.
    bool is_linear(const State& x, const State& from, const State& to) const {
        double error = 0;
        for (int i = 0; i < n_; ++i) {
            double bend = gap(to, x, i);
            for (int j = 0; j < n_; ++j) bend -= jacobian_[j * n_ + i] * gap(from, x, j);
            error = std::max(error, std::abs(bend));
        }
        return 2 * error < (1 - contraction_) * distance(from, x);
    }

    /// On its way to a neighbouring cycle an orbit may, for one lap, close in at just this one's rate.
    bool is_linear_nearer_than(const State& x, const State& far) {
        for (const double share : {0.5, 0.25}) {
            State from = x;
            for (int i = 0; i < n_; ++i) shift(from, i, share * gap(far, x, i));
            State to = from;
            if (distance(from, x) > same_point_ && !(move_once(to) && is_linear(x, from, to))) return false;
        }
        return true;
    }

    /// Whether a start this far along an axis from the cycle's point x comes to where the return map is as
    /// good as linear, and so goes to this cycle.
    bool draws_in(const State& x, int axis, double offset) {
        constexpr int most_returns = 8;
        State from = x;
        shift(from, axis, offset);
        if (!move_once(from)) return false;
        for (int count = 0; count < most_returns && distance(from, x) > same_point_; ++count) {
            State to = from;
            if (!move_once(to)) return false;
            if (is_linear(x, from, to) && is_linear_nearer_than(x, from)) return true;
            from = std::move(to);
        }
        return distance(from, x) <= same_point_;
    }

    /// The fewest cells in the trap's radius for which those around x lie in the cycle's basin.
    double cells_within_basin(const State& x) {
        const int axes = std::min(n_, 4);
        double cells = fewest_cells;
        for (int k = 0; k < 2 * axes; ++k) {
            while (cells < most_cells && !draws_in(x, k / 2 * n_ / axes, (k % 2 == 0 ? 1 : -1) / cells))
                cells *= 4;
        }
        return cells;
    }

    TrapShape trap_of_look(const State& x) const {
        TrapShape trap = trap_around(dynamics_, x);
        for (int i = 0; i < n_; ++i) {
            if (is_logarithmic_[i])
                trap.axes[i].inverse_radius =
                    std::max(trap.axes[i].inverse_radius, 1 / std::abs(near_repeat * x[i]));
        }
        return trap;
    }

    void describe(const State& x) {
        contraction_ = largest_multiplier();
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
        if (dynamics_.kind() == DynamicalSystem::Kind::forced && contraction_ < least_clear_multiplier) {
            attractor.lyapunov = exponent_along(dynamics_, x, duration, stop_);
        } else {
            // A product of several slopes is small in its own right.
            attractor.lyapunov = std::log(moves() > 1 ? contraction_ : largest_multiplier()) / duration;
        }
        if (!is_flow_ && period_ == 1 && extent < least_extent) {
            make_point(attractor);
        } else {
            attractor.dots = dots.thinned(longest_cycle);
            if (dynamics_.is_continuous())
                attractor.curve = path.trail().thinned(std::size_t{4} * points_along_cycle);
        }
        TrapShape trap =
            is_flow_ ? trap_along(path.trail(), period_, cells_within_basin(x)) : trap_of_look(attractor.x);
        search_.found = {std::move(attractor), std::move(trap)};
    }

    void make_point(Attractor& attractor) const {
        attractor.kind = Attractor::Kind::point;
        attractor.period = 0;
        if (dynamics_.kind() == DynamicalSystem::Kind::map) {
            const Judgement judgement =
                judge_point(dynamics_.steady(), attractor.x, {.ignore_box = true, .stop = stop_});
            if (judgement.kind == Judgement::Kind::root &&
                distance(judgement.root.x, attractor.x) < same_root) {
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
    std::vector<bool> is_logarithmic_;
    double resolution_ = 0;  // What rounding blurs, in the units.
    double same_point_ = 0;
    double extent_ = 0;  // The largest, over its scale.
    std::vector<double> normal_;
    std::uint64_t most_steps_ = 0;
    double period_ = 0;  // In time for a flow, and otherwise in looks.
    int windings_ = 1;   // The crossings near the origin in one period.
    double crossing_time_ = 0;
    std::vector<double> jacobian_;
    Eigenvalues multipliers_;
    double contraction_ = 0;  // The largest multiplier of the return map.
    CycleSearch search_;
};

}  // namespace

CycleSearch find_cycle(const Trail& looks, const Stop& stop, std::optional<double> period) {
    return CycleFinder(looks, stop).run(period);
}

}  // namespace rootsweep
