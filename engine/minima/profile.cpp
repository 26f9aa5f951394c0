// The profile of an unknown is the least loss at each of its values. Its 95% interval is where that stays
// below a threshold, which holds whatever the shape of the loss and the scale of the unknown (Venzon and
// Moolgavkar 1988; Raue and others 2009).
//
// Each side is walked outwards from the best fit, and each point starts from those before it. The root of the
// rise is nearly linear in the unknown, so the steps are even in that, and the secant method finds the end in
// a few more. A descent that stops short would make the interval too narrow. So an end stands only after a
// search at that value has found nothing lower.

#include "minima/profile.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "base/interruption.hpp"
#include "base/parallel.hpp"
#include "minima/minimum_table.hpp"
#include "sweep/mixed.hpp"
#include "sweep/simulator.hpp"

namespace rootsweep {
namespace {

/// In standard deviations, as are all heights here: the root of the rise.
constexpr double height_a_step = 0.35;
constexpr double height_tolerance = 1e-6;
constexpr double simulated_height_tolerance = 1e-3;
const double end_height = std::sqrt(Profile::threshold);
/// An unknown with no range counts as unbounded so many times its size, or its error, from the estimate.
constexpr double farthest_share = 1e4;
constexpr int most_rounds = 200;

/// One side of one profile. Distances are from the best fit, in logarithms for a logarithmic range.
class Side {
public:
    Side(const ProfileOrigin& origin, int unknown, double sign)
        : origin_(origin),
          unknown_(unknown),
          declared_(*origin.unknowns[unknown]),
          sign_(sign),
          from_(origin.best.x[unknown]),
          inside_{0, 0, origin.best.x},
          last_(inside_) {
        constexpr double fewest_steps_across = 12;
        const Range& range = declared_.range;
        const double width = range.log ? std::log(range.high.value / range.low.value) : range.width();
        const double error = origin.errors[unknown] / (range.log ? from_ : 1);
        farthest_ = declared_.periodic ? width / 2
                    : declared_.is_open
                        ? farthest_share * std::max(std::abs(from_), std::isfinite(error) ? error : width)
                        : distance_to(sign > 0 ? range.high.value : range.low.value);
        longest_step_ = declared_.is_open ? HUGE_VAL : width / fewest_steps_across;
        step_ = std::isfinite(error) ? height_a_step * error : width / 256;
        // An error beyond the estimate's own size says nothing of where the profile bends.
        if (range.log || (origin.is_linear[unknown] == 0 && from_ != 0))
            step_ = std::min(step_, std::max(range.log ? 0.5 : std::abs(from_) / 2, step_ / 1024));
        if (error == 0) {
            end_ = from_;
        } else {
            walk_on();
        }
    }

    bool is_done() const { return end_.has_value(); }

    HeldFit next() const {
        HeldFit fit{unknown_, {inside_.x}, is_checking_};
        const Step& other = outside_ && std::isfinite(outside_->height) ? *outside_ : before_;
        if (!other.x.empty()) {
            const double share = (next_ - inside_.distance) / (other.distance - inside_.distance);
            std::vector<double> x = inside_.x;
            for (std::size_t i = 0; i < x.size(); ++i) {
                x[i] = origin_.unknowns[i]->range.log ? x[i] * std::pow(other.x[i] / x[i], share)
                                                      : std::lerp(x[i], other.x[i], share);
            }
            fit.starts.insert(fit.starts.begin(), std::move(x));
        }
        for (std::vector<double>& start : fit.starts) start[unknown_] = at(next_);
        return fit;
    }

    void take(Probe found) {
        const double rise = Profile::threshold * (found.value - origin_.best.value) /
                            (origin_.own.empty() ? origin_.rise : origin_.own[unknown_].rise);
        Step step{next_, std::sqrt(std::max(rise, 0.0)), std::move(found.x)};
        if (std::exchange(is_checking_, false)) {
            const double clearly_lower = origin_.is_simulated ? 1e-2 : 1e-3;
            if (step.height > end_height - clearly_lower) return finish();
            // A lower valley goes on from here, so the steps beyond were of the wrong one.
            std::erase_if(points_,
                          [&](const Profile::Point& point) { return sign_ * (point.x - at(next_)) >= 0; });
            points_.push_back({at(next_), step.height * step.height});
            outside_.reset();
            before_ = {};
            last_ = inside_ = std::move(step);
            step_ = next_ / 4;
            narrowings_ = 0;
            return walk_on();
        }
        if (std::isfinite(rise)) points_.push_back({at(next_), std::max(rise, 0.0)});
        const double slope = (step.height - last_.height) / (step.distance - last_.distance);
        last_ = step;
        if (step.height <= end_height) {
            before_ = std::exchange(inside_, std::move(step));
        } else {
            outside_ = std::move(step);
        }
        if (outside_) return narrow(slope);
        step_ = slope > 0 ? std::clamp(height_a_step / slope, step_ / 4, 3 * step_) : 3 * step_;
        walk_on();
    }

    void add_to(Profile& profile) const {
        profile.points.insert(profile.points.end(), points_.begin(), points_.end());
        (sign_ > 0 ? profile.interval.high : profile.interval.low) = end_.value_or(NAN);
        profile.limited_by[sign_ > 0 ? 1 : 0] = limited_by_;
    }
    int unknown() const { return unknown_; }

private:
    struct Step {
        double distance = 0;
        double height = 0;
        std::vector<double> x;
    };

    double at(double distance) const {
        return declared_.clamped(declared_.range.log ? from_ * std::exp(sign_ * distance)
                                                     : from_ + sign_ * distance);
    }
    double distance_to(double x) const {
        return sign_ * (declared_.range.log ? std::log(x / from_) : x - from_);
    }

    void walk_on() {
        constexpr double close_to_zero = 1e-3;
        if (inside_.distance >= farthest_) {
            end_ = sign_ * HUGE_VAL;
            return;
        }
        step_ = std::min(step_, longest_step_);
        // A model often has a pole at zero, as for a time constant. One long step would jump that wall.
        const double here = at(inside_.distance);
        if (!declared_.range.log && origin_.is_linear[unknown_] == 0 && sign_ * here < 0 &&
            std::abs(here) > close_to_zero * std::abs(from_))
            step_ = std::min(step_, 0.7 * std::abs(here));
        next_ = std::min(inside_.distance + step_, farthest_);
    }

    /// `slope` is that of the secant through the last two points.
    void narrow(double slope) {
        constexpr int most_secant_steps = 10;
        constexpr int most_narrowings = 40;
        constexpr double narrow_share = 1e-4;
        const bool has_converged = std::abs(last_.height - end_height) <
                                   (origin_.is_simulated ? simulated_height_tolerance : height_tolerance);
        if (has_converged || ++narrowings_ > most_narrowings ||
            (narrowings_ > most_secant_steps &&
             outside_->distance - inside_.distance < narrow_share * outside_->distance)) {
            is_checking_ = true;
            next_ = has_converged ? last_.distance : outside_->distance;
            is_at_an_edge_ = !has_converged && std::isinf(outside_->height);
            return;
        }
        next_ = last_.distance + (end_height - last_.height) / slope;
        if (narrowings_ > most_secant_steps || !(next_ > inside_.distance && next_ < outside_->distance))
            next_ = std::midpoint(inside_.distance, outside_->distance);
    }

    /// Where the model's domain or a condition ends first, the data have set no bound.
    void finish() {
        end_ = is_at_an_edge_ ? sign_ * HUGE_VAL : at(next_);
        const std::vector<double>& x = std::isfinite(last_.height) ? last_.x : inside_.x;
        for (int i = 0; i < std::ssize(x) && !is_at_an_edge_; ++i) {
            const Unknown& other = *origin_.unknowns[i];
            if (i != unknown_ && other.is_bounded() && x[i] != origin_.best.x[i] &&
                (x[i] <= other.range.low.value || x[i] >= other.range.high.value))
                limited_by_ = i;
        }
    }

    const ProfileOrigin& origin_;
    int unknown_;
    const Unknown& declared_;
    double sign_;
    double from_;
    Step inside_;                  // The farthest point below the threshold.
    Step before_;                  // The one before that.
    std::optional<Step> outside_;  // The nearest point above it.
    Step last_;
    double farthest_ = 0;
    double longest_step_ = 0;
    double step_ = 0;
    double next_ = 0;
    int narrowings_ = 0;
    bool is_checking_ = false;
    bool is_at_an_edge_ = false;
    std::vector<Profile::Point> points_;
    std::optional<double> end_;
    int limited_by_ = -1;
};

std::vector<Profile> profiles_of(const ProfileOrigin& origin, const std::vector<Side>& sides) {
    std::vector<Profile> profiles(origin.unknowns.size());
    for (const Side& side : sides) side.add_to(profiles[side.unknown()]);
    for (const int unknown : origin.wanted) {
        profiles[unknown].points.push_back({origin.best.x[unknown], 0});
        std::ranges::sort(profiles[unknown].points, {}, &Profile::Point::x);
    }
    return profiles;
}

/// An equally good minimum is most often the same fit under other names, as when two peaks change places. Its
/// valley would join the intervals of both peaks.
bool is_nearer_to_a_twin(const Problem& problem, std::span<const Minimum> minima, std::span<const double> x) {
    const std::vector<double>& best = minima.front().x;
    return std::ranges::any_of(minima, [&](const Minimum& twin) {
        double lead = 0;
        for (std::size_t i = 0; i < x.size() && twin.twin_of == 0; ++i) {
            if (!(std::abs(twin.x[i] - best[i]) > 1e-3 * minima.front().errors[i])) continue;
            const double share = problem.system().unknowns[i].range.log
                                     ? std::log(x[i] / best[i]) / std::log(twin.x[i] / best[i])
                                     : (x[i] - best[i]) / (twin.x[i] - best[i]);
            // An unknown counts by the errors that lie between the two, up to a few.
            lead += (std::clamp(share, 0.0, 1.0) - 0.5) *
                    std::min(std::abs(twin.x[i] - best[i]) / minima.front().errors[i], 10.0);
        }
        return lead > 0;
    });
}

}  // namespace

Profiles walk_profiles(const ProfileOrigin& origin, const Refit& refit, const ProfileProgress& progress) {
    // Descents end far closer than this to a minimum, and it would move no end visibly.
    const double clearly_lower = origin.best.value - (origin.is_simulated ? 2e-2 : 1e-3) * origin.rise -
                                 1e-9 * std::abs(origin.best.value);
    std::vector<Side> sides;
    for (const int unknown : origin.wanted) {
        for (const double sign : {-1.0, 1.0}) sides.emplace_back(origin, unknown, sign);
    }
    Profiles result;
    try {
        for (int round = 0; round < most_rounds && !result.lower; ++round) {
            std::vector<HeldFit> fits;
            for (const Side& side : sides) {
                if (!side.is_done()) fits.push_back(side.next());
            }
            if (fits.empty()) break;
            std::vector<Probe> found = refit(fits);
            if (const Probe& lowest = *std::ranges::min_element(found, {}, &Probe::value);
                lowest.value < clearly_lower)
                result.lower = lowest;
            for (auto next = found.begin(); Side & side : sides) {
                if (!side.is_done()) side.take(std::move(*next++));
            }
            if (progress) progress(profiles_of(origin, sides));
        }
        result.is_complete = true;
    } catch (const Cancelled&) {
        // The points so far stand.
    }
    result.each = profiles_of(origin, sides);
    return result;
}

ProfileOrigin origin_of(const Summation& sums, const Minimum& best) {
    ProfileOrigin origin{.is_linear = sums.objective().is_linear,
                         .best = {best.x, sums.value(best.x)},
                         .errors = best.errors,
                         .rise = best.intervals.rise,
                         .own = best.intervals.own,
                         .is_simulated = sums.objective().simulation != nullptr};
    for (const Unknown& unknown : sums.problem().system().unknowns) {
        origin.wanted.push_back(static_cast<int>(origin.unknowns.size()));
        origin.unknowns.push_back(&unknown);
    }
    return origin;
}

Refit refit_by_sweep(Engine& engine, const Summation& sums, const Iteration& iteration,
                     std::span<const Minimum> minima, Random& random, const Stop& stop) {
    constexpr std::size_t most_other_minima = 8;
    Points others;
    for (const Minimum& minimum : minima.first(std::min(minima.size(), most_other_minima)))
        others.insert(others.end(), minimum.x.begin(), minimum.x.end());
    return [&, minima, others](std::span<const HeldFit> fits) {
        // A simulation makes each step dear, and few of its fresh starts lead anywhere.
        const bool is_simulated = sums.objective().simulation != nullptr;
        const std::size_t starts_of_a_search = is_simulated ? 4 : 16;
        const int long_descent = is_simulated ? 100 : 1000;
        const Problem& problem = sums.problem();
        const std::size_t n = problem.unknown_count();
        // Start k holds unknown k mod n, so each unknown's starts take every nth place.
        Points starts;
        std::vector<std::size_t> taken(n);
        struct Place {
            std::size_t fit;
            std::size_t start;
            bool is_of_search;
        };
        std::vector<Place> places;
        for (std::size_t at = 0; at < fits.size(); ++at) {
            const HeldFit& fit = fits[at];
            Points own;
            for (const std::vector<double>& start : fit.starts)
                own.insert(own.end(), start.begin(), start.end());
            if (fit.searches && !sums.objective().is_linear_fit()) {
                own.insert(own.end(), others.begin(), others.end());
                std::ranges::copy(random.points_in(search_box(problem), starts_of_a_search),
                                  back_inserter(own));
            }
            for (std::size_t first = 0; first < own.size(); first += n) {
                const std::size_t place = taken[fit.unknown]++ * n + fit.unknown;
                // The places between get a point that is at a minimum already.
                while (starts.size() < (place + 1) * n)
                    starts.insert(starts.end(), others.begin(),
                                  others.begin() + static_cast<std::ptrdiff_t>(n));
                own[first + fit.unknown] = fit.starts.front()[fit.unknown];
                std::copy_n(&own[first], n, &starts[place * n]);
                places.push_back({at, place, first >= fit.starts.size() * n});
            }
        }
        Job job = descent_job(problem, iteration);
        job.starts = Starts::listed(starts);
        job.holding.in_turn = true;
        job.may_stand_in = true;
        job.iteration.step_allowance =
            std::max(iteration.step_allowance, is_simulated ? fine_step_allowance / 4 : 0);
        job.iteration.max_iterations = std::max(iteration.max_iterations, long_descent);
        const Ends ends = run_to_ends(engine, problem, job, {0, starts.size() / n}, stop);
        if (ends.endpoints.size() < starts.size()) throw Cancelled();

        const Interruptible interruptible(stop);
        const Summation alone(problem, 1);
        std::vector<Probe> reached(places.size());
        parallel_for(places.size(), engine.threads(), [&](std::size_t at) {
            const std::span<const double> x = std::span(ends.endpoints).subspan(places[at].start * n, n);
            const bool counts = is_feasible(alone, x) &&
                                !(places[at].is_of_search && is_nearer_to_a_twin(problem, minima, x));
            reached[at] = {{x.begin(), x.end()}, counts ? alone.value(x) : HUGE_VAL};
        });
        std::vector<Probe> lowest(fits.size(), {.value = HUGE_VAL});
        for (std::size_t at = 0; at < places.size(); ++at) {
            if (Probe& known = lowest[places[at].fit]; reached[at].value < known.value)
                known = std::move(reached[at]);
        }
        return lowest;
    };
}

}  // namespace rootsweep
