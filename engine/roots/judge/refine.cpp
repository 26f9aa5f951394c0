#include "roots/judge/refine.hpp"

#include "roots/judge/newton_stepper.hpp"
#include "roots/judge/placement.hpp"
#include "roots/judge/switching_surfaces.hpp"

namespace rootsweep {
namespace {

constexpr int most_iterations = 500;
/// When precision or the budget runs out, a limit known to fewer bits than this is no limit.
constexpr double least_accuracy = 100;
/// What remains after a step is the step times the multiplicity, so the box is this many bits wider.
constexpr double margin_bits = 16;
/// The steps to a multiple root may shrink in a pattern that repeats, and is at most so long.
constexpr std::size_t longest_period = 4;

class Refinement {
public:
    Refinement(const Problem& problem, const RealVector& start, const RefineOptions& options)
        : problem_(problem),
          options_(options),
          stepper_(problem, options.scales, first_precision(options), options.most_precision,
                   options.fixed_directions),
          start_(start),
          x_(start) {}

    std::optional<Limit> run() {
        if (!begin()) return std::nullopt;
        double best = step_.bound();
        int since_best = 0;
        for (int iteration = 0; iteration < most_iterations; ++iteration) {
            if (step_.bound() <= target(x_)) return limit(-target(x_));
            if (options_.stop.due() || (options_.is_known && options_.is_known(to_doubles(x_))))
                return std::nullopt;
            if (step_.noise > step_.size - 4) break;
            const Progress progress = extrapolate() ? Progress::made : advance();
            if (progress == Progress::failed) return std::nullopt;
            if (progress == Progress::out_of_precision) break;

            const double travelled = stepper_.size_of(difference(x_, start_));
            if (travelled > std::log2(options_.reach)) return std::nullopt;
            if (may_snap_ && step_.size < std::min(travelled - 24, -60.0) && period() > 0) snap();
            ++since_best;
            if (step_.bound() < best - 0.5) {
                best = step_.bound();
                since_best = 0;
            }
            // A start that is right on the scale of the box may still be wrong by decades in a tiny unknown.
            if (since_best > (travelled < -20 ? 48 : 10)) return std::nullopt;
        }
        if (step_.bound() > -least_accuracy || step_.bound() > best + 8) return std::nullopt;
        return limit(-step_.bound());
    }

private:
    enum class Progress { made, failed, out_of_precision };

    static Bits first_precision(const RefineOptions& options) {
        return std::min(options.most_precision, (static_cast<Bits>(options.goal) + 191) / 64 * 64);
    }

    double target(const RealVector& x) const {
        for (std::size_t i = 0; i < x.size() && options_.resolves_zeros; ++i) {
            if (x[i].log2() - std::log2(options_.scales[i]) < 80 - options_.goal) return -2 * options_.goal;
        }
        return -options_.goal;
    }

    NewtonStep step_at(const RealVector& x) {
        const bool held = !options_.fixed_directions.empty();
        return stepper_.step(x, target(x), step_.rank, held ? difference(x, start_) : RealVector());
    }

    RealVector nudged(double distance) const {
        std::vector<double> nudge = generic_direction(x_.size(), 1);
        for (std::size_t i = 0; i < nudge.size(); ++i) nudge[i] *= options_.scales[i];
        return moved(x_, Real(distance), to_reals(nudge, 53), stepper_.precision());
    }

    bool begin() {
        step_ = step_at(x_);
        const int full_rank = std::min(problem_.unknown_count(), problem_.equation_count());
        if (step_.taken() && step_.rank < full_rank && step_.noise > -HUGE_VAL && x_.size() <= 16) {
            // Deep in the valley of a multiple root, rounding hides a row. A point nearby still shows it.
            const int rank_nearby = stepper_.step(nudged(0x1p-20), -64).rank;
            if (rank_nearby > step_.rank) {
                step_.rank = rank_nearby;
                step_ = step_at(x_);
            }
        }
        if (step_.state != NewtonStep::State::hopeless) return step_.taken();
        // The start may sit exactly on the stationary point between two roots.
        x_ = nudged(0x1p-50);
        step_.rank = 0;
        step_ = step_at(x_);
        return step_.taken();
    }

    /// Takes the step, or as much of it as stays in the domain.
    Progress advance() {
        if (step_.size > std::log2(options_.reach) + 12) return Progress::failed;
        for (double share = 1; share > 0x1p-24; share /= share > 0x1p-8 ? 2 : 16) {
            RealVector x = moved(x_, Real(share), step_.move, stepper_.precision());
            NewtonStep step = step_at(x);
            if (step.state == NewtonStep::State::undefined) continue;
            if (step.state == NewtonStep::State::hopeless) return Progress::failed;
            // Even the highest precision has lost a row: this is as close as a multiple root can be placed.
            if (!step.taken() || (step.rank < step_.rank && step_.bound() < -least_accuracy)) {
                return Progress::out_of_precision;
            }
            if (share != share_) earlier_.clear();
            share_ = share;
            if (earlier_.size() == 2 * longest_period) earlier_.erase(earlier_.begin());
            earlier_.push_back(std::move(step_.move));
            x_ = std::move(x);
            step_ = std::move(step);
            return Progress::made;
        }
        return Progress::failed;
    }

    /// The step that was taken so many before the present one.
    const RealVector& earlier(std::size_t count) const { return earlier_[earlier_.size() - count]; }

    /// After how many steps they repeat at a smaller scale. 0 if they do not converge geometrically.
    std::size_t period() const {
        std::size_t lead = 0;
        const auto size = [&](std::size_t i) { return step_.move[i].log2() - std::log2(options_.scales[i]); };
        for (std::size_t i = 1; i < x_.size(); ++i) {
            if (size(i) > size(lead)) lead = i;
        }
        for (std::size_t count = 1; 2 * count <= earlier_.size(); ++count) {
            const double before = (earlier(count)[lead] / earlier(2 * count)[lead]).to_double();
            const double ratio = (step_.move[lead] / earlier(count)[lead]).to_double();
            if (std::abs(ratio) > 0.05 && ratio < 1 && std::abs(ratio - before) < 0.05 * (1 - ratio))
                return count;
        }
        return 0;
    }

    /// Jumps most of the way to the sum of the geometric series. Stopping short keeps the point on its own
    /// side of the limit, and the Jacobian of use.
    bool extrapolate() {
        const std::size_t count = period();
        if (count == 0) return false;
        const Real one(1.0, stepper_.precision());
        RealVector rest;
        for (std::size_t i = 0; i < x_.size(); ++i) {
            const Real ratio = step_.move[i] / earlier(count)[i];
            Real cycle = step_.move[i];
            for (std::size_t k = 1; k < count; ++k) cycle = cycle + ratio * earlier(k)[i];
            const bool sums = std::isfinite(ratio.to_double()) && ratio.to_double() < 1;
            rest.push_back(sums ? cycle * Real(share_) / (one - ratio) : step_.move[i]);
        }
        const double bits = std::min(trusted_bits_, step_.size - target(x_) + 8);
        RealVector x = moved(x_, one - one.scaled(-bits), rest, stepper_.precision());
        NewtonStep step = step_at(x);
        const double gain = step_.size - step.bound();
        const bool measurable = step.noise < step.size - 4 || step.bound() <= target(x);
        if (!step.taken() || step.rank < step_.rank || !measurable || gain < 1) {
            trusted_bits_ = std::max(2.0, trusted_bits_ / 4);
            earlier_.erase(earlier_.begin(), earlier_.end() - 1);
            return false;
        }
        trusted_bits_ = std::max({2.0, 2 * std::min(gain, bits), gain >= bits - 1 ? -step.size - 8 : 0.0});
        earlier_.clear();
        x_ = std::move(x);
        step_ = std::move(step);
        return true;
    }

    /// Extrapolation gains little in a curved valley. But many such roots, as at a pitchfork, are exact
    /// doubles.
    void snap() {
        may_snap_ = false;
        RealVector x;
        for (std::size_t i = 0; i < x_.size(); ++i) {
            const double remaining = step_.size + 8 + std::log2(options_.scales[i]);
            x.emplace_back(x_[i].log2() < remaining ? 0 : x_[i].to_double(), stepper_.precision());
        }
        if (stepper_.size_of(difference(x, x_)) > step_.size + 8 || !stepper_.is_exact_root(x)) return;
        x_ = std::move(x);
        step_ = step_at(x_);
    }

    Limit limit(double accuracy) const {
        Limit limit{.accuracy = accuracy - margin_bits};
        const Bits precision = std::max(stepper_.precision(), static_cast<Bits>(accuracy) + 64);
        for (std::size_t i = 0; i < x_.size(); ++i) {
            const Real radius = Real(options_.scales[i]).scaled(-limit.accuracy);
            Real x(x_[i], precision);
            limit.box.emplace_back(x, radius);
            if (limit.box.back().contains(0)) mpfr_set_zero(x, 1);
            limit.x.push_back(std::move(x));
        }
        limit.test(problem_);
        return limit;
    }

    const Problem& problem_;
    const RefineOptions& options_;
    NewtonStepper stepper_;
    const RealVector& start_;
    RealVector x_;
    NewtonStep step_;                  // From x_.
    std::vector<RealVector> earlier_;  // The last steps, of which `share_` was taken.
    double share_ = 1;
    bool may_snap_ = options_.fixed_directions.empty();
    double trusted_bits_ = 8;
};

}  // namespace

RefineOptions RefineOptions::near(const Problem& problem, const std::vector<double>& x, const Stop& stop) {
    // An integral is enclosed to 256 bits at most, and each enclosure takes many evaluations.
    if (!problem.residuals().loops.empty()) {
        RefineOptions options{.scales = scales_at(problem, x), .goal = 96, .stop = stop};
        options.most_precision = 512;
        return options;
    }
    return {.scales = scales_at(problem, x), .goal = x.size() <= 16 ? 512.0 : 192.0, .stop = stop};
}

bool Limit::meets(const Limit& other) const {
    return std::ranges::equal(box, other.box, &Interval::meets);
}

void Limit::test(const Problem& problem) {
    holds = smooth = true;
    for (const DecoratedInterval& value :
         enclose(problem.residuals(), problem.parameters(), box, EdgeRule::assume_equal)) {
        holds = holds && value.may_be_zero() && value.range.is_bounded();
        smooth = smooth && value.smooth;
    }
}

std::optional<Limit> refine(const Problem& problem, const RealVector& start, const RefineOptions& options) {
    return Refinement(problem, start, options).run();
}

std::optional<Limit> locate(const Problem& problem, const RealVector& start, const RefineOptions& options) {
    std::optional<Limit> free = refine(problem, start, options);
    if ((free && free->holds) || (options.is_known && options.is_known(to_doubles(start)))) return free;

    const double within = std::min(options.reach, 0.03);
    const std::vector<SwitchingSurface> surfaces =
        switching_surfaces_near(problem, to_doubles(start), options.scales, within);
    // The root may lie on the nearest surface, on the nearest few, or on them all.
    for (std::size_t count = 1; count <= surfaces.size();
         count = count < 3 ? count + 1 : std::max(count + 1, surfaces.size())) {
        std::optional<Limit> limit = refine(along(problem, std::span(surfaces).first(count)), start, options);
        if (!limit || !limit->holds) continue;
        limit->test(problem);
        if (limit->holds) return limit;
    }
    // One unknown never needs this, and it would be slow for many.
    const bool may_repel = start.size() > 1 && start.size() <= 8 && options.fixed_directions.empty();
    return free || !may_repel ? free : refine_as_singular(problem, start, options);
}

}  // namespace rootsweep
