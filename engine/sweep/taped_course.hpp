#pragma once

// What kernel::simulate needs, from tapes and dual numbers. It takes no compiler, and its derivatives are
// exact for the steps that were taken, whatever the units and offsets of the unknowns.

#include <vector>

#include "base/interruption.hpp"
#include "codegen/simulation_text.hpp"
#include "kernel/simulation/course.hpp"
#include "sweep/dual.hpp"

namespace rootsweep {

/// A tape, and another that also gives the slopes of its outputs. Their columns are the unknowns, and then
/// the parameters.
struct SlopedTape {
    SlopedTape(Tape tape, int unknown_count, int parameter_count);

    Tape values;
    Tape with_slopes;
    std::vector<JacobianEntry> entries;
    int unknowns;
    int parameters;
};

struct SimulationTapes {
    explicit SimulationTapes(const Simulation& simulation);

    /// The problem's own, which are made once.
    static const SimulationTapes& of(const Problem& problem);

    enum Routine { uniforms, start, residuals, linearization, time_to_switch, fires, jump };

    LoweredSimulation model;
    std::vector<SlopedTape> routines;
};

/// Use one for each thread. The problem and the parameters must outlive it.
template <class Number>
class TapedCourse {
public:
    using Real = Number;
    using Point = std::vector<Real>;
    using Routine = SimulationTapes::Routine;

    struct Space {
        using Real = Number;
        using Scalar = double;
        using Mask = bool;
        using Point = std::vector<Real>;
        using Sizes = std::vector<double>;

        static constexpr bool is_for_course = true;
        static constexpr bool may_switch = true;
        static constexpr bool may_have_events = true;

        const TapedCourse* course;
        const Real* uniforms;
        double* floors;
        int unknowns;

        const LoweredSimulation& model() const { return course->tapes_.model; }
        bool has_algebraic() const { return std::ranges::count(model().masses, 0) > 0; }
        bool has_switches() const { return !model().lowered.time_to_switch.empty(); }
        bool has_events() const { return !model().lowered.fires.empty(); }
        bool has_clock() const { return course->simulation_.has_clock; }
        bool has_roots() const { return true; }
        double mass(int i) const { return model().masses[i]; }

        Point point() const { return Point(unknowns); }
        Point values() const { return Point(1); }
        Point square_matrix() const { return Point(model().elimination.size); }
        Sizes sizes() const { return Sizes(unknowns); }

        void residuals(const Point& x, Point& f) const { run(Routine::residuals, x, f); }
        void time_to_switch(const Point& x, Point& time) const { run(Routine::time_to_switch, x, time); }
        void fires(const Point& before, const Point& x, const Real& occasion, Point& truth) const {
            run(Routine::fires, with_past(before, x, occasion), truth);
        }
        void jump(const Point& before, const Point& x, const Real& occasion, Point& after) const {
            run(Routine::jump, with_past(before, x, occasion), after);
        }

        void factor(const Point& x, const Real& shift, Point& f, Point& factors) const {
            checkpoint();
            const ShiftedElimination& elimination = model().elimination;
            Point outputs(unknowns + elimination.entries.size());
            run(Routine::linearization, x, outputs);
            std::copy_n(outputs.begin(), unknowns, f.begin());
            std::ranges::fill(factors, Real(0));
            for (auto entry = outputs.begin() + unknowns; const int place : elimination.entries) {
                if (std::isfinite(entry->value)) factors[place] = -1.0 * *entry;
                ++entry;
            }
            for (int i = 0; i < unknowns; ++i) factors[i] = factors[i] + mass(i) * shift;
            apply(elimination.factoring, factors, factors);
        }
        void solve(const Point& factors, const Point& right, Point& solution) const {
            solution = right;
            apply(model().elimination.solving, factors, solution);
        }

    private:
        void run(Routine routine, const Point& x, Point& outputs) const {
            course->run(routine, x.data(), uniforms, outputs.data());
        }
        static Point with_past(const Point& before, Point x, const Real& occasion) {
            x.insert(x.end(), before.begin(), before.end());
            x.push_back(occasion);
            return x;
        }
        static void apply(const std::vector<ShiftedElimination::Operation>& operations, const Point& factors,
                          Point& own) {
            for (const auto& [target, left, right] : operations) {
                own[target] = left < 0    ? Real(1) / own[target]
                              : right < 0 ? own[target] * factors[left]
                                          : own[target] - factors[left] * own[right];
            }
        }
    };

    TapedCourse(const Problem& problem, std::span<const double> parameters, std::vector<int> observed)
        : simulation_(*problem.system().objective->simulation),
          tapes_(SimulationTapes::of(problem)),
          parameters_(parameters),
          observed_(std::move(observed)) {
        for (const SlopedTape& routine : tapes_.routines)
            evaluators_.emplace_back(Real::directions > 0 ? routine.with_slopes : routine.values);
    }

    int dynamic() const { return static_cast<int>(simulation_.dynamic.size()); }
    int columns() const { return static_cast<int>(simulation_.settings()); }
    int observed() const { return static_cast<int>(observed_.size()); }
    bool has_forcings() const { return !simulation_.forcings.empty(); }
    bool starts_steady() const { return simulation_.starts_steady; }

    Point inputs() const {
        Point values(dynamic() + columns() + 1);
        values.insert(values.end(), parameters_.begin(), parameters_.end());
        return values;
    }
    Point uniforms() const { return Point(tapes_.model.lowered.uniforms.outputs.size() + 1); }
    std::vector<double> floors() const { return std::vector<double>(tapes_.model.lowered.unknowns); }
    Space space(const Real* uniforms, double* floors) const {
        return {this, uniforms, floors, tapes_.model.lowered.unknowns};
    }

    void prepare(const Real* inputs, Real* uniforms, Point& x) const {
        run(Routine::uniforms, inputs, inputs, uniforms);
        run(Routine::start, inputs, inputs, x.data());
    }
    template <class Visit>
    void each_observed(const Point& x, const Visit& visit) const {
        for (const int state : observed_) visit(x[state]);
    }

private:
    /// A slope with no value, as that of 0^h by h, counts as zero.
    void run(Routine which, const Real* x, const Real* parameters, Real* outputs) const {
        const SlopedTape& routine = tapes_.routines[which];
        const auto input = [&](int column) -> const Real& {
            return column < routine.unknowns ? x[column] : parameters[column - routine.unknowns];
        };
        values_.resize(routine.unknowns + routine.parameters);
        for (int column = 0; column < std::ssize(values_); ++column) values_[column] = input(column).value;
        const std::span<const double> results =
            evaluators_[which](values_, std::span(values_).subspan(routine.unknowns));
        const std::size_t count = routine.values.outputs.size();
        std::copy_n(results.begin(), count, outputs);
        for (std::size_t at = count; at < results.size(); ++at) {
            const JacobianEntry& entry = routine.entries[at - count];
            if (std::isfinite(results[at])) outputs[entry.row].chain(results[at], input(entry.column));
        }
    }

    const Simulation& simulation_;
    const SimulationTapes& tapes_;
    std::span<const double> parameters_;
    std::vector<int> observed_;
    mutable std::vector<Evaluator> evaluators_;
    mutable std::vector<double> values_;
};

/// Calls `use` with a dual number that suits so many dynamic unknowns. Spare directions waste work, and with
/// too few the tapes are repeated.
template <class Use>
auto with_dual_for(std::size_t dynamic, const Use& use) {
    return dynamic <= 4 ? use(Dual<4>()) : dynamic <= 8 ? use(Dual<8>()) : use(Dual<12>());
}

}  // namespace rootsweep
