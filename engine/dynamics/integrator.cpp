#include "dynamics/integrator.hpp"

#include <algorithm>
#include <cmath>

#include "dynamics/scales.hpp"
#include "dynamics/sparse_space.hpp"
#include "kernel/large_space.hpp"
#include "kernel/methods/flow.hpp"
#include "numeric/linear_solver.hpp"

namespace rootsweep {
namespace {

using Space = kernel::LargeSpace<double>;

/// The explicit pair is stable while its step times the fastest rate is below about 3.3. Near that, stability
/// sets its steps, and not accuracy.
constexpr double stability_limit = 3.3;
constexpr double stiff_above = 2;
constexpr double explicit_below = 1.5;
constexpr int steps_between_choices = 16;
/// At a fine tolerance a fast mode holds the explicit steps well below that limit. Where steps are costly, a
/// stiff one of this many times the length is therefore tried now and then.
constexpr double stiff_gain = 4;
constexpr int steps_between_trials = 4 * steps_between_choices;
constexpr int most_unknowns_without_trials = 8;
/// Of a scale. A lower peak of a population may be the error of the steps.
constexpr double least_peak = 1e-6;
/// At rest the stiff steps would grow until they overflow.
constexpr double longest_step = 1e40;

/// A state that has run out under a power below 1 has an infinite slope, which says nothing of the next step.
struct StiffSpace : Space {
    void linearize(const double* x, Values f, const Jacobian& jacobian) const {
        Space::linearize(x, f, jacobian);
        by_rows(jacobian, [&](int i, int j, double slope) {
            if (!std::isfinite(slope)) jacobian(i, j) = 0;
        });
    }
};

kernel::Routine<double> routine_of(const TapeProgram::Routine& routine) {
    return {routine.instructions.data(), routine.immediates.data(),
            routine.level_ends.data(),   static_cast<int>(routine.level_ends.size()),
            routine.weights.data(),      routine.sources.data(),
            routine.entry_terms};
}

kernel::TapeData<double> tape_of(const TapeProgram& program) {
    kernel::TapeData<double> tape{.map = program.map,
                                  .residuals = routine_of(program.residuals),
                                  .main = routine_of(program.main),
                                  .time_to_switch = routine_of(program.time_to_switch),
                                  .fires = routine_of(program.fires),
                                  .jump = routine_of(program.jump),
                                  .constants = program.constants.data()};
    tape.map.size += 4 * tape.map.unknowns;  // For the slopes of two explicit integrators.
    return tape;
}

}  // namespace

struct Integrator::Kernel {
    Kernel(const DynamicalSystem& dynamics, double tolerance)
        : tape(tape_of(dynamics.program())),
          workspace(tape.map.size),
          axes(dynamics.watch().axes),
          settings{.tolerance = tolerance, .watch = dynamics.watch().table()} {
        settings.watch.axes = axes.data();
        std::ranges::copy(dynamics.uniforms(), workspace.begin() + tape.map.uniforms);
        if (dynamics.problem().system().is_large)
            sparse = std::make_unique<SparseJacobian>(dynamics.moving());
    }

    /// Calls `use(pair, space)` with the stiff integrator that suits the size.
    template <class Use>
    auto with_stiff_pair(const Use& use) {
        if (!sparse) return use(stiff_pair, stiff_space);
        SparseSpace own{space, sparse.get()};
        kernel::Rosenbrock<SparseSpace> pair(own);
        return use(pair, own);
    }
    bool begin_stiffly(double* x) {
        return with_stiff_pair(
            [&](auto& pair, const auto& own) { return pair.begin(own, settings, x, true); });
    }
    double attempt_stiffly(double* x, double length, double* trial) {
        return with_stiff_pair(
            [&](auto& pair, const auto& own) { return pair.attempt(own, settings, x, length, trial); });
    }

    Space::Jacobian jacobian_at(std::span<const double> x) const {
        StiffSpace own = stiff_space;
        own.linearize(x.data(), own.values(), own.jacobian());
        return own.jacobian();
    }

    kernel::TapeData<double> tape;
    std::vector<double> workspace;
    std::vector<kernel::WatchedAxis> axes;
    kernel::Settings<double> settings;
    Space::Work work;
    Space space{tape, workspace.data(), &work};
    kernel::DormandPrince<Space> explicit_pair{space};
    kernel::DormandPrince<Space> aside{space};
    StiffSpace stiff_space{space};
    kernel::Rosenbrock<StiffSpace> stiff_pair{stiff_space};
    kernel::Events<Space> events;
    std::unique_ptr<SparseJacobian> sparse;  ///< Of a large system.
    double explicit_length = HUGE_VAL;  ///< Of the explicit steps that a trial has shown to be too short.
};

Integrator::Integrator(const DynamicalSystem& dynamics, double tolerance)
    : dynamics_(dynamics), kernel_(std::make_unique<Kernel>(dynamics, tolerance)) {
    if (dynamics.watch().rules.has_algebraic) fix_stiffness(true);
}

Integrator::~Integrator() = default;

void Integrator::fix_stiffness(bool is_stiff) {
    is_stiff_ = is_stiff;
    is_fixed_ = true;
}

/// A signed coordinate that has been large may be left as the rounding error of terms that cancel. A
/// population that began as nothing gets its own floor once it is there.
void Integrator::raise_floors() {
    for (int i = 0; i < dynamics_.unknowns(); ++i) {
        kernel::WatchedAxis& axis = kernel_->axes[i];
        if (const kernel::WatchedAxis& usual = dynamics_.watch().axes[i];
            is_relative(usual) && usual.origin == 0) {
            const bool is_seeded = has_jumped_ && x_[i] != before_[i];
            const bool has_peaked = std::abs(x_[i]) < std::abs(before_[i]);
            if (is_seeded || std::abs(x_[i]) > (has_peaked ? least_peak : 1) * usual.least_scale)
                axis.error_floor = usual.error_floor;
            continue;
        }
        const bool is_signed = dynamics_.problem().system().unknowns[i].range.low.value < 0;
        if (axis.origin != 0 || (is_signed && !is_relative(axis))) {
            axis.error_floor = std::max(axis.error_floor, rounding_floor(x_[i], kernel_->settings.tolerance));
        }
    }
}

/// Under a power below 1, as in a draining tank, a state reaches zero in a finite time, and the steps close
/// in on that moment without end. Once they no longer move the clock, what is left of such a state is
/// dropped.
void Integrator::end_what_runs_out() {
    constexpr double standstill = 1e-13;
    constexpr double negligible = 1e-9;
    if (last_length_ >= standstill * elapsed_) return;
    for (int i = 0; i < dynamics_.unknowns(); ++i) {
        kernel::WatchedAxis& axis = kernel_->axes[i];
        if (axis.mass == 0 || x_[i] == 0 || std::abs(x_[i]) > negligible * axis.least_scale) continue;
        const auto rate_with = [&](double share) {
            State x = x_;
            x[i] *= share;
            State rates(x.size());
            kernel_->space.residuals(x.data(), rates.data());
            return rates[i] / x_[i];
        };
        // A rate that shrinks in proportion leaves a trace, from which a population can grow back.
        const double rate = rate_with(1);
        const bool runs_out = rate < 0 && rate_with(1e-6) < 1.5e-6 * rate && rate_with(0) == 0;
        if (!runs_out) continue;
        x_[i] = 0;
        axis.error_floor = axis.least_scale;  // As for any that begins at zero.
        refresh();
    }
}

void Integrator::refresh() {
    double* x = x_.data();
    kernel_->explicit_pair.begin(kernel_->space, kernel_->settings, x, true);
}

bool Integrator::begin(std::span<const double> start) {
    x_.assign(start.begin(), start.end());
    std::ranges::copy(dynamics_.watch().axes, kernel_->axes.begin());
    has_jumped_ = have_events_failed_ = false;
    before_ = x_;
    // Species that are yet to be made begin as high powers of the time, whose digits would take most steps.
    for (int i = 0; i < dynamics_.unknowns(); ++i) {
        kernel::WatchedAxis& axis = kernel_->axes[i];
        if (x_[i] == 0 && is_relative(axis) && dynamics_.problem().system().unknowns[i].has_initial_value)
            axis.error_floor = axis.least_scale;
    }
    raise_floors();
    length_ = dynamics_.watch().rules.first_step;
    explicit_steps_ = steps_ = 0;
    elapsed_ = rate_ = 0;
    is_stiff_ = is_stiff_ && is_fixed_;
    failure_ = Outcome::singular;
    kernel_->events.begin(true);
    kernel_->explicit_length = HUGE_VAL;
    double* x = x_.data();
    const bool is_consistent = kernel_->begin_stiffly(x);
    refresh();
    before_ = x_;
    return is_consistent;
}

bool Integrator::fire(bool is_start) {
    Kernel& kernel = *kernel_;
    double* before = before_.data();
    double* x = x_.data();
    const auto restart = [&](const Space& space, double*& state, bool) {
        const bool is_consistent = kernel.sparse
                                       ? kernel.begin_stiffly(state)
                                       : kernel.stiff_pair.begin({space}, kernel.settings, state, true);
        kernel.explicit_pair.begin(space, kernel.settings, state, true);
        return is_consistent;
    };
    const auto occasion = is_start ? kernel::Occasion::start : kernel::Occasion::step;
    have_events_failed_ =
        kernel.events.fire(kernel.space, kernel.settings, before, x, occasion, true, restart);
    has_jumped_ = true;
    raise_floors();
    return !have_events_failed_;
}

bool Integrator::fire_first_events() {
    return !dynamics_.watch().rules.has_events || fire(true);
}

bool Integrator::step(double longest, std::optional<double> arrival) {
    const bool has_events = dynamics_.watch().rules.has_events;
    Kernel& kernel = *kernel_;
    kernel.work = {};
    double* x = x_.data();
    if (++steps_ % steps_between_choices == 0 && !is_fixed_) {
        rate_ = fastest_rate(x_);
        is_stiff_ = length_ * rate_ > (is_stiff_ ? explicit_below : stiff_above) ||
                    (is_stiff_ && length_ > stiff_gain / 2 * kernel.explicit_length);
        if (!is_stiff_ && steps_ % steps_between_trials == 0 &&
            dynamics_.unknowns() > most_unknowns_without_trials) {
            double* trial = before_.data();
            is_stiff_ = kernel.attempt_stiffly(x, stiff_gain * length_, trial) <= 1;
            kernel.explicit_length = is_stiff_ ? length_ : HUGE_VAL;
        }
        if (!is_stiff_) refresh();
    }
    const double first_step = dynamics_.watch().rules.first_step;
    for (double* trial = before_.data();;) {
        const double wanted = std::min({length_, longest, longest_step * first_step});
        double length = kernel::until_switch(kernel.space, kernel.settings, x, wanted);
        if (has_events) length = kernel.events.limit(kernel.settings, length, wanted);
        was_cut_ = length < wanted;
        double error = is_stiff_
                           ? kernel.attempt_stiffly(x, length, trial)
                           : kernel.explicit_pair.attempt(kernel.space, kernel.settings, x, length, trial);
        if (has_events && error <= 1) {
            // Rounding must not decide whether an event at a time that was asked for has fired.
            if (dynamics_.size() > dynamics_.unknowns())
                before_.back() = arrival && length == longest ? *arrival : x_.back() + length;
            const auto review =
                kernel.events.review(kernel.space, kernel.settings, x, trial, length, wanted, true);
            if (review.is_undefined) error = NAN;
            if (!review.stands && !review.is_undefined) continue;
            has_jumped_ = review.fires;
            was_cut_ = was_cut_ || has_jumped_;
        }
        if ((length < longest && !was_cut_) || !(error <= 1)) length_ = length * kernel::step_factor(error);
        if (error <= 1) {
            kernel.explicit_pair.accept(kernel.space, !is_stiff_);
            std::swap(x_, before_);
            raise_floors();
            elapsed_ += last_length_ = length;
            if (!has_jumped_) end_what_runs_out();
            explicit_steps_ += std::max(1.0, length * rate_ / stability_limit);
            return !has_jumped_ || fire(false);
        }
        if (length_ < kernel::shortest_step * first_step) {
            failure_ = std::isnan(error) ? Outcome::domain : Outcome::singular;
            return false;
        }
    }
}

State Integrator::step_from(std::span<const double> from, double length) {
    Kernel& kernel = *kernel_;
    State start(from.begin(), from.end());
    State end = start;
    if (length == 0) return end;
    double* x = start.data();
    double* trial = end.data();
    if (is_stiff_) {
        kernel.attempt_stiffly(x, length, trial);
    } else {
        kernel.aside.begin(kernel.space, kernel.settings, x, true);
        kernel.aside.attempt(kernel.space, kernel.settings, x, length, trial);
    }
    return end;
}

// The secant method.
std::pair<double, State> Integrator::find_crossing(const std::function<double(const State&)>& height,
                                                   double first, double last) {
    double earlier = last_length_;
    double part = last_length_ * first / (first - last);
    State x;
    for (int count = 0; count < 12; ++count) {
        x = step_from(before_, part);
        const double now = height(x);
        const double change = now * (part - earlier) / (now - last);
        if (!(std::abs(change) > 1e-13 * last_length_)) break;
        earlier = part;
        last = now;
        part = std::clamp(part - change, 0.0, last_length_);
    }
    return {part, std::move(x)};
}

// The power method. The mean growth over an even number of products serves a complex pair too.
double Integrator::fastest_rate(std::span<const double> x) {
    constexpr int warming = 4;
    constexpr int counted = 6;
    SparseJacobian* const sparse = kernel_->sparse.get();
    if (sparse != nullptr) sparse->linearization.evaluate(x);
    const Space::Jacobian jacobian =
        sparse != nullptr ? SparseSpace::square_matrix() : kernel_->jacobian_at(x);
    const int n = dynamics_.unknowns();
    std::vector<double> vector(n);
    std::vector<double> product(n);
    for (int i = 0; i < n; ++i) vector[i] = std::sin(1 + 2.4 * i) * dynamics_.watch().axes[i].mass;
    double log_growth = 0;
    for (int count = -warming; count < counted; ++count) {
        double norm = 0;
        std::ranges::fill(product, 0);
        if (sparse != nullptr) {
            sparse->linearization.for_each_slope([&](int row, int column, double slope) {
                if (row < n && column < n) product[row] += slope * vector[column];
            });
        }
        for (int i = 0; i < n; ++i) {
            for (int j = 0; j < n && sparse == nullptr; ++j) product[i] += jacobian(i, j) * vector[j];
            product[i] *= dynamics_.watch().axes[i].mass;
            norm = std::max(norm, std::abs(product[i]));
        }
        if (!std::isnormal(norm)) return 0;
        for (int i = 0; i < n; ++i) vector[i] = product[i] / norm;
        if (count >= 0) log_growth += std::log(norm);
    }
    return std::exp(log_growth / counted);
}

// The trace of f_x - f_y g_y^-1 g_x, where y are the algebraic unknowns and g their equations.
double Integrator::divergence(std::span<const double> x) {
    const Space::Jacobian jacobian = kernel_->jacobian_at(x);
    std::vector<int> algebraic;
    double trace = 0;
    for (int i = 0; i < dynamics_.unknowns(); ++i) {
        if (dynamics_.watch().axes[i].mass == 0) {
            algebraic.push_back(i);
        } else {
            trace += jacobian(i, i);
        }
    }
    if (algebraic.empty()) return trace;
    const int count = static_cast<int>(algebraic.size());
    LinearSolver solver(count);
    for (int k = 0; k < count * count; ++k)
        solver.at(k / count, k % count) = jacobian(algebraic[k / count], algebraic[k % count]);
    if (!solver.factor()) return trace;
    std::vector<double> response(count);
    for (int i = 0; i < dynamics_.unknowns(); ++i) {
        if (dynamics_.watch().axes[i].mass == 0) continue;
        for (int k = 0; k < count; ++k) response[k] = jacobian(algebraic[k], i);
        solver.solve(response);
        for (int k = 0; k < count; ++k) trace -= jacobian(i, algebraic[k]) * response[k];
    }
    return trace;
}

}  // namespace rootsweep
