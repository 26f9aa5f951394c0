#pragma once

// Descent from one start to a local minimum in the box.
//
// Each step minimises a quadratic model, damped as by Levenberg and Marquardt, within the box and a shorter
// reach. Where a step disappoints, the unknowns in which a fit is linear are solved for afresh before it is
// judged. That is variable projection (Golub and Pereyra 1973): it follows the curved valleys that an
// amplitude makes with a rate, at any scale. Constraints enter as an augmented Lagrangian (Hestenes, Powell
// 1969).
//
// A `Model` has a `Scalar`, a `capacity` and a `count()` of unknowns, the facts of `Objective`, and fills in
// `expand(x, sums)`, `statistics(x, sums)` and `constraint(k, x, sums)`.

#include "kernel/minima/box_step.hpp"
#include "kernel/outcome.hpp"

namespace rootsweep::kernel {

/// Whether it is a model of kernel/minima/simulated_model.hpp.
template <class Model, class = void>
inline constexpr bool is_simulated = false;
template <class Model>
inline constexpr bool is_simulated<Model, decltype(void(Model::is_simulated))> = true;

template <class Model>
class Descent {
public:
    using Scalar = typename Model::Scalar;
    using Point = Array<Scalar, Model::capacity>;
    using Expansion = Array<Scalar, expansion_size(Model::capacity)>;

    Point x;
    Scalar value = 0;
    int iterations = 0;
    Holding holding;  ///< Its `in_turn` is for the caller to resolve.

    RS_INLINE Descent(Model& model, const Settings<Scalar>& settings, const DescentAxis<Scalar>* axes)
        : model_(model), settings_(settings), axes_(axes) {}

    /// From `x`. `Outcome::singular` says that it ended where some unknown has no effect on a fit.
    RS_INLINE Outcome run() {
        constexpr int most_rounds = 12;
        iterations = 0;
        each(model_.count(), [&](int i) RS_LAMBDA { x[i] = clamped(i, x[i]); });
        each(model_.constraints(), [&](int k) RS_LAMBDA { multipliers_[k] = penalties_[k] = 0; });
        Scalar stiffness = 30;
        RS_ROLLED
        for (int round = 0;; ++round, stiffness *= 4) {
            if (model_.constraints() > 0) choose_penalties(stiffness);
            const Outcome outcome = descend();
            if (model_.constraints() == 0 || outcome == Outcome::domain) return outcome;
            const bool is_feasible = update_multipliers();
            if (is_feasible && outcome != Outcome::limit) return outcome;
            if (round == most_rounds) return is_feasible ? outcome : Outcome::outside;
        }
    }

    RS_INLINE bool is_held(int i) const { return i < holding.first || i == holding.one; }
    RS_INLINE bool is_at_bound(int i) const {
        return x[i] <= settings_.scales[i].low || x[i] >= settings_.scales[i].high;
    }
    RS_INLINE bool is_binding(int constraint) const {
        return model_.is_equation(constraint) || multipliers_[constraint] != 0;
    }
    RS_INLINE Scalar penalty(int constraint) const { return penalties_[constraint]; }

private:
    using Team = typename MatrixOwners<Model>::Team;
    using Sums = MatrixOf<Model>;

    static constexpr Scalar epsilon = Limits<Scalar>::epsilon;
    static constexpr Scalar least_damping = epsilon;
    static constexpr Scalar least_gain = 1e-4;  ///< Of the decrease that the model predicts.
    static constexpr Scalar poor_gain = 0.25;
    static constexpr Scalar good_gain = 0.75;
    static constexpr int most_linear_solves = 12;

    RS_INLINE Scalar clamped(int i, Scalar place) const {
        return larger(settings_.scales[i].low, smaller(settings_.scales[i].high, place));
    }

    /// A log-likelihood has a natural unit, and is near zero only by chance.
    RS_INLINE Scalar size_of(Scalar loss) const { return magnitude(loss) + (model_.is_likelihood() ? 1 : 0); }

    RS_INLINE Outcome descend() {
        const auto n = model_.count();
        Sums here(MatrixSlot::here);
        Sums there(MatrixSlot::there);
        Point trial = x;
        Scalar damping = 1e-3;
        Scalar growth = 4;
        Scalar predicted = 0;
        Scalar before_linear_solve = 0;
        RS_ROLLED
        for (int step = 0, linear_solves = 0;; ++step) {
            if constexpr (is_simulated<Model>)
                model_.simulate_at(trial.at, step > 0 && model_.constraints() == 0 ? here[0] : infinity(),
                                   holding);
            const bool is_usable = expand(trial, there);
            if (step == 0 && !is_usable) return is_defined(there[0]) ? Outcome::diverged : Outcome::domain;
            const Scalar decrease = step == 0 ? 0 : here[0] - there[0];
            const bool is_repair =
                step > 0 && model_.has_linear() && is_usable && linear_solves < most_linear_solves &&
                // After a fall of many decades, what is left is the solve's own rounding.
                (linear_solves > 0 ? size_of(there[0]) < Scalar(1e4) * epsilon * before_linear_solve
                                   : decrease < good_gain * predicted);
            const bool gains = is_usable && decrease >= least_gain * predicted;
            if (!is_repair && gains) {
                each(n, [&](int i) RS_LAMBDA { x[i] = trial[i]; });
                each_in_team<Team>(0, model_.expansion_count(), [&](int k) RS_LAMBDA { here[k] = there[k]; });
                value = here[0];
                if constexpr (is_simulated<Model>) model_.keep(here.at);
            }
            if (is_repair || (step == 0 && model_.has_linear())) {
                before_linear_solve = size_of(there[0]);
                ++linear_solves;
                const Point from = trial;
                propose(from, there, least_damping, true, trial);
                continue;
            }
            linear_solves = 0;
            if (predicted > 0) {
                damping *= !gains                              ? growth
                           : decrease >= good_gain * predicted ? Scalar(0.1)
                           : decrease >= poor_gain * predicted ? Scalar(0.7)
                                                               : Scalar(2);
                growth = gains ? 4 : 2 * growth;
            }
            const bool was_refused = predicted > 0 && !gains;
            if (!next_trial(here, was_refused, damping, predicted, trial))
                return has_idle_unknown(here) ? Outcome::singular : Outcome::root;
            if (++iterations % settings_.max_iterations == 0) return Outcome::limit;
        }
    }

    /// False when no step is left that is worth taking.
    RS_INLINE bool next_trial(const Sums& here, bool was_refused, Scalar& damping, Scalar& predicted,
                              Point& trial) {
        Scalar tolerance = settings_.tolerance;
        // A fit's loss has a natural size, against which a decrease can be small. A formula has only
        // rounding.
        Scalar least_decrease =
            4 * size_of(here[0]) * (model_.is_fit() ? tolerance * library::sqrt(tolerance) : epsilon);
        if constexpr (is_simulated<Model>) {
            least_decrease = model_.least_decrease(here[0]);
            tolerance *= library::sqrt(tolerance);
        }
        damping = larger(damping, least_damping);
        bool is_undamped = false;
        RS_ROLLED
        while (damping < Limits<Scalar>::huge) {
            predicted = propose(x, here, is_undamped ? least_damping : damping, false, trial);
            if (!(predicted >= 0)) {
                if (is_undamped) return false;
                damping = larger(4 * damping, Scalar(1e-3));
                continue;
            }
            const bool is_short = all(model_.count(), [&](int i) RS_LAMBDA {
                return magnitude(trial[i] - x[i]) <=
                       tolerance * magnitude(x[i]) + settings_.scales[i].negligible_step;
            });
            if (!is_short && predicted > least_decrease) return true;
            // A simulation's errors hide what a last step gains, and that step may be a long one.
            if (was_refused || (is_undamped && is_simulated<Model>)) return false;
            if (is_undamped) {
                each(model_.count(), [&](int i) RS_LAMBDA { x[i] = trial[i]; });
                value -= predicted;
                return false;
            }
            is_undamped = true;  // The damping alone may be what keeps the step short.
        }
        return false;
    }

    /// Sets `to`, and returns the decrease that the model predicts. That is negative where it has no minimum.
    RS_INLINE_ON_GPU Scalar propose(const Point& from, const Sums& sums, Scalar damping, bool only_linear,
                                    Point& to) {
        const auto n = model_.count();
        BoxStep<Model> step(model_);
        each(n, [&](int i) RS_LAMBDA {
            const bool is_linear = model_.is_linear(i);
            const bool is_log = axes_[i].width == 0;
            // Short steps keep a start near its own minimum, so that small basins are seen.
            // Beyond an open range they grow with the distance.
            const Scalar quarter = axes_[i].width / 4;
            const Scalar reach = is_log ? Scalar(0.75) * from[i]
                                        : larger(quarter, magnitude(from[i] - axes_[i].middle) - quarter);
            step.low[i] = settings_.scales[i].low - from[i];
            step.high[i] = settings_.scales[i].high - from[i];
            if (!is_linear) {
                step.low[i] = only_linear ? 0 : larger(step.low[i], -reach);
                step.high[i] = only_linear ? 0 : smaller(step.high[i], is_log ? 4 * reach : reach);
            }
            if (is_held(i)) step.low[i] = step.high[i] = 0;
            const Scalar curvature = magnitude(sums[1 + n + packed(i, i)]);
            step.diagonal[i] =
                is_linear && model_.is_least_squares()
                    ? curvature
                    : curvature + damping * (curvature + magnitude(sums[1 + i]) * reciprocal(reach));
        });
        if constexpr (is_simulated<Model>) return propose_in_logarithms(from, sums, damping, step, to);
        const Scalar predicted = step.solve(sums.at);
        each(n, [&](int i) RS_LAMBDA {
            const Scale<Scalar>& scale = settings_.scales[i];
            to[i] = step.move[i] <= scale.low - from[i]    ? scale.low
                    : step.move[i] >= scale.high - from[i] ? scale.high
                                                           : clamped(i, from[i] + step.move[i]);
        });
        return predicted;
    }

    /// A rate constant matters by its order of magnitude, so an unknown with a `log` range moves in its
    /// logarithm. All of those are damped alike there, as Levenberg had it: Marquardt's scaling lets the ones
    /// with little effect run off to where they have none (Transtrum and Sethna 2012). The inner unknowns
    /// follow freely.
    RS_INLINE Scalar propose_in_logarithms(const Point& from, const Sums& sums, Scalar damping,
                                           BoxStep<Model>& step, Point& to) {
        constexpr Scalar reach = 2;
        constexpr Scalar past_the_end = 1e-12;
        const auto n = model_.count();
        const auto curvature = [&](int i) RS_LAMBDA { return magnitude(sums[1 + n + packed(i, i)]); };
        const auto is_log = [&](int i) RS_LAMBDA { return axes_[i].width == 0; };
        const Scalar level = largest(n, [&](int i) RS_LAMBDA {
            if (!is_log(i) || model_.is_inner(i)) return Scalar(0);
            return from[i] * (curvature(i) * from[i] + magnitude(sums[1 + i]) / reach);
        });
        each(n, [&](int i) RS_LAMBDA {
            const bool is_inner = model_.is_inner(i);
            if (is_inner) step.diagonal[i] = curvature(i) * (1 + smaller(damping, Scalar(1e-9)));
            if (is_held(i) || !(is_inner || is_log(i))) return;
            step.low[i] = settings_.scales[i].low - from[i];
            step.high[i] = settings_.scales[i].high - from[i];
            if (!is_log(i)) return;
            const Scalar most = is_inner ? Limits<Scalar>::huge : reach;
            const auto limit = [&](Scalar gap, Scalar sign) RS_LAMBDA {
                const Scalar length = magnitude(library::log1p(gap / from[i])) + past_the_end;
                return gap == 0 ? 0 : sign * from[i] * smaller(length, most);
            };
            step.low[i] = limit(step.low[i], -1);
            step.high[i] = limit(step.high[i], 1);
            if (!is_inner) step.diagonal[i] = curvature(i) + damping * level / square(from[i]);
        });
        const Scalar predicted = step.solve(sums.at);
        each(n, [&](int i) RS_LAMBDA {
            const Scale<Scalar>& scale = settings_.scales[i];
            const Scalar move = step.move[i];
            to[i] = is_log(i)
                        ? clamped(i, from[i] *
                                         library::exp(larger(smaller(move / from[i], 2 * reach), -2 * reach)))
                    : move <= scale.low - from[i]  ? scale.low
                    : move >= scale.high - from[i] ? scale.high
                                                   : clamped(i, from[i] + move);
        });
        return predicted;
    }

    /// The place of a step has no slope anywhere, so there that says nothing.
    RS_INLINE bool has_idle_unknown(const Sums& sums) const {
        const auto n = model_.count();
        return !is_simulated<Model> && model_.is_fit() && !model_.has_kinks() && model_.constraints() == 0 &&
               !all(n, [&](int i) RS_LAMBDA {
                   return sums[1 + n + packed(i, i)] != 0 || is_held(i) ||
                          (model_.is_likelihood() && sums[1 + i] != 0);
               });
    }

    /// The constraint's pull, which is zero where an inequality holds with room to spare.
    RS_INLINE Scalar force(int k, Scalar level) const {
        const Scalar pull = multipliers_[k] - penalties_[k] * level;
        return model_.is_equation(k) || !(pull < 0) ? pull : 0;
    }

    /// The augmented Lagrangian's expansion. False unless that is finite.
    RS_INLINE bool expand(const Point& at, Sums& sums) {
        const auto n = model_.count();
        model_.expand(at.at, sums.at);
        RS_ROLLED
        for (int k = 0; k < model_.constraints(); ++k) {
            if (penalties_[k] == 0) continue;
            Expansion c;
            model_.constraint(k, at.at, c.at);
            const Scalar pull = force(k, c[0]);
            each_in_team<Team>(0, Fixed<1>{}, [&](int) RS_LAMBDA {
                sums[0] += (square(pull) - square(multipliers_[k])) / (2 * penalties_[k]);
            });
            if (pull == 0 && !model_.is_equation(k)) continue;
            each_in_team<Team>(0, n, [&](int i) RS_LAMBDA {
                sums[1 + i] -= pull * c[1 + i];
                each(i, n, [&](int j) RS_LAMBDA {
                    sums[1 + n + packed(j, i)] +=
                        penalties_[k] * c[1 + i] * c[1 + j] - pull * c[1 + n + packed(j, i)];
                });
            });
        }
        return is_finite(sums[0]) && all(n, [&](int i) RS_LAMBDA {
                   return is_finite(sums[1 + i]) && is_finite(sums[1 + n + packed(i, i)]);
               });
    }

    /// Makes each constraint `stiffness` times as steep as the objective, which frees it of units.
    RS_NOINLINE void choose_penalties(Scalar stiffness) {
        const auto n = model_.count();
        const auto size = [&](int i) RS_LAMBDA { return axes_[i].width == 0 ? x[i] : axes_[i].width / 4; };
        Sums sums(MatrixSlot::there);
        if constexpr (is_simulated<Model>) model_.simulate_at(x.at, infinity(), holding);
        model_.expand(x.at, sums.at);
        for (int k = 0; k < model_.constraints(); ++k) {
            Expansion c;
            model_.constraint(k, x.at, c.at);
            Scalar own = 0;
            Scalar whole = 0;
            Scalar steepness = 0;
            each(n, [&](int i) RS_LAMBDA {
                const Scalar change =
                    (magnitude(sums[1 + i]) + magnitude(sums[1 + n + packed(i, i)]) * size(i)) * size(i);
                whole += change;
                own += c[1 + i] != 0 ? change : 0;
                steepness +=
                    square((magnitude(c[1 + i]) + magnitude(c[1 + n + packed(i, i)]) * size(i)) * size(i));
            });
            const Scalar penalty = stiffness * (own > 0 ? own : whole > 0 ? whole : 1) / steepness;
            if (is_finite(penalty)) penalties_[k] = penalty;
        }
    }

    /// True if every constraint holds, and none pulls that does not bind.
    RS_NOINLINE bool update_multipliers() {
        bool is_feasible = true;
        for (int k = 0; k < model_.constraints(); ++k) {
            Expansion c;
            model_.constraint(k, x.at, c.at);
            const Scalar slack = sum(model_.count(), [&](int i) RS_LAMBDA {
                return magnitude(c[1 + i]) *
                       (settings_.tolerance * magnitude(x[i]) + settings_.scales[i].negligible_step);
            });
            const bool pulled = is_binding(k);
            multipliers_[k] = force(k, c[0]);
            is_feasible =
                is_feasible && (is_binding(k) ? magnitude(c[0]) <= 10 * slack : !pulled && c[0] >= 0);
        }
        return is_feasible;
    }

    Model& model_;
    const Settings<Scalar>& settings_;
    const DescentAxis<Scalar>* axes_;
    Array<Scalar, Model::most_constraints> multipliers_;
    Array<Scalar, Model::most_constraints> penalties_;
};

}  // namespace rootsweep::kernel
