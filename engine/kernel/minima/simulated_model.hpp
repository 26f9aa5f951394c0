#pragma once

// The model of a `Descent` whose rows take their states from a simulation.
//
// A row gives its expansion in the unknowns and the observed states, and the chain rule turns that into one
// in the unknowns alone. Scales, offsets and noise levels change no state, so after each simulation a descent
// of their own fits these *inner* unknowns on the states in hand (Loos, Krause and Hasenauer 2018). The outer
// descent then never works against a wrong weight or a wrong scale.
//
// `Base` has the facts and the constraints. `Rates` is the model of `simulate`. `Lines` has the `parts()` of
// the objective with the `table` and the `cells` of each, and adds one row: `add_row` to an Assembly::Row,
// and `add_inner` to an expansion in the inner unknowns.

#include "kernel/minima/sweep.hpp"
#include "kernel/simulation/course.hpp"

namespace rootsweep::kernel {

template <bool IsFirst, class First, class Second>
struct Either {
    using Type = First;
};
template <class First, class Second>
struct Either<false, First, Second> {
    using Type = Second;
};

/// Adds up rows. Their inputs are the `n` unknowns and then the observed states.
template <class Team, int MostObserved, int MostDynamic>
struct Assembly {
    double* sums;
    const int* unknowns;  ///< The dynamic ones.
    int n;
    int dynamic;
    const double* states = nullptr;  ///< Of the row in hand.
    /// For each state, the slopes of all states weighted by its row of the matrix.
    double weighted[MostObserved][MostDynamic];
    bool is_weighted[MostObserved] = {};

    RS_INLINE Assembly(double* expansion, const int* positions, int count, int dynamic_count)
        : sums(expansion), unknowns(positions), n(count), dynamic(dynamic_count) {}

    /// Takes the terms of a row. Its own copy of `n` is one that no call can change, so the compiler settles
    /// each term's branch, and compiles only that one.
    struct Row {
        Assembly& whole;
        int n;

        RS_INLINE void add_value(double term) { whole.add(0, term); }

        RS_INLINE void add_slope(int i, double term) {
            i < n ? whole.add(1 + i, term) : whole.add_through(i - n, term);
        }

        /// `i` is not below `j`.
        RS_INLINE void add_curvature(int i, int j, double term) {
            if (i < n) return whole.add(1 + n + packed(i, j), term);
            if (j < n) return whole.add_across(i - n, j, term);
            whole.weigh(i - n, j - n, term);
            if (i != j) whole.weigh(j - n, i - n, term);
        }
    };

    RS_INLINE void end_row(int observed) {
        each(Rolled{observed}, [&](int s) RS_LAMBDA {
            if (!is_weighted[s]) return;
            is_weighted[s] = false;
            each_dynamic([&](int k) RS_LAMBDA {
                double* row = sums + 1 + n + packed(unknowns[k], 0);
                const double own = weighted[s][k];
                each(k + 1, [&](int l) RS_LAMBDA { row[unknowns[l]] += own * slope(s, l); });
            });
        });
    }

private:
    template <class Body>
    RS_INLINE void each_dynamic(const Body& body) const {
        each_in_team<Team>(0, Rolled{dynamic}, body);
    }
    RS_INLINE void add(int place, double term) {
        if (Team::member() == 0) sums[place] += term;
    }
    RS_INLINE double slope(int state, int k) const { return states[state * (1 + dynamic) + 1 + k]; }

    RS_NOINLINE void add_through(int state, double term) {
        each_dynamic([&](int k) RS_LAMBDA { sums[1 + unknowns[k]] += term * slope(state, k); });
    }

    RS_NOINLINE void add_across(int state, int j, double term) {
        each_dynamic([&](int k) RS_LAMBDA {
            sums[1 + n + packed(unknowns[k], j)] += (unknowns[k] == j ? 2 : 1) * term * slope(state, k);
        });
    }

    RS_NOINLINE void weigh(int state, int other, double term) {
        const bool adds = is_weighted[state];
        is_weighted[state] = true;
        each_dynamic([&](int k) RS_LAMBDA {
            weighted[state][k] = (adds ? weighted[state][k] : 0) + term * slope(other, k);
        });
    }
};

template <class Base, class Rates, class Lines>
class SimulatedModel : public Base {
public:
    using Team = typename Rates::Real;
    using MatrixTeam = typename Either<shares_matrices(Base::capacity), Team, Solo>::Type;
    static constexpr bool is_simulated = true;

    RS_INLINE SimulatedModel(const Arguments<double>& arguments, const Rates& rates, const Lines& lines)
        : Base(arguments), arguments_(arguments), rates_(rates), lines_(lines) {
        const u32 worker =
            Team::member() == 0 ? atomic_add(arguments.results.counters + Counter::next_workspace, 1U) : 0;
        states_ = arguments.workspaces + u64(Team::agreed(worker)) * arguments.data.most_stops * row_size();
    }

    /// Call it before each descent, once `fit` is set. `kept` is null, or receives what the descent keeps.
    RS_INLINE void begin(double* kept) {
        schedule_ = arguments_.data.schedules + this->fit;
        kept_ = kept;
    }
    /// The descent has moved to the point with this expansion.
    RS_INLINE void keep(const double* sums) const {
        if (kept_ != nullptr)
            each_in_team<Team>(0, expansion_count(), [&](int k) RS_LAMBDA { kept_[k] = sums[k]; });
    }

    // The simulation takes the time, so the linear algebra need not lengthen the compile.
    RS_INLINE Rolled count() const { return {int(Base::count())}; }
    RS_INLINE Rolled expansion_count() const { return {expansion_size(count())}; }

    RS_INLINE bool is_inner(int i) const { return lines_.is_inner(i); }
    /// A smaller fall of the loss is lost in the errors of the integration.
    RS_INLINE double least_decrease(double loss) const {
        return arguments_.settings.tolerance *
               (this->is_likelihood() ? schedule_->points / 2 : magnitude(loss));
    }

    /// Call it before `expand`. It moves the inner unknowns, and gives up early on a loss above the ceiling.
    RS_NOINLINE void simulate_at(double* x, double ceiling, const Holding& holding) {
        double nudges[Lines::most_dynamic];
        double inverse_nudges[Lines::most_dynamic];
        each(Rolled{rates_.dynamic()}, [&](int k) RS_LAMBDA {
            nudges[k] = nudge_of(schedule_->unknowns[k], x[schedule_->unknowns[k]]);
            inverse_nudges[k] = reciprocal(nudges[k]);
        });
        Team::meet();
        failure_ = 0;
        RS_ROLLED
        for (int first = 0; first == 0 || first < rates_.dynamic(); first += Team::directions) {
            const bool is_whole =
                simulate(rates_, *schedule_, {arguments_.settings.tolerance, arguments_.data.step_allowance},
                         {x, nudges, inverse_nudges, first}, states_);
            Team::meet();
            const double loss = !is_whole ? infinity() : first == 0 ? fit_inner(x, holding) : 0;
            if (is_whole && (first > 0 || loss <= ceiling)) continue;
            failure_ = is_defined(loss) ? infinity() : loss;
            return;
        }
    }

    RS_NOINLINE void expand(const double* x, double* sums) const {
        each_in_team<MatrixTeam>(0, expansion_count(),
                                 [&](int k) RS_LAMBDA { sums[k] = k == 0 ? failure_ : 0; });
        if (failure_ != 0) return;
        Assembly<MatrixTeam, Lines::most_observed, Lines::most_dynamic> assembly(sums, schedule_->unknowns,
                                                                                 count(), rates_.dynamic());
        // A team shares out either the entries of one matrix, or the rows.
        using RowTeam = typename Either<MatrixTeam::team_size == 1, Team, Solo>::Type;
        each_row<RowTeam>(x, [&](int part, const double* inputs, const double* states) RS_LAMBDA {
            assembly.states = states;
            typename decltype(assembly)::Row row{assembly, count()};
            lines_.add_row(part, inputs, row);
            assembly.end_row(rates_.observed());
        });
        MatrixTeam::meet();
        if constexpr (RowTeam::team_size > 1)
            each(expansion_count(), [&](int k) RS_LAMBDA { sums[k] = Team::total(sums[k]); });
    }

private:
    struct InnerModel {
        using Scalar = double;
        static constexpr int capacity = Lines::most_inner;
        static constexpr int most_constraints = 0;

        const SimulatedModel& outer;
        double* x;

        RS_INLINE Rolled count() const { return {outer.lines_.inner()}; }
        RS_INLINE Rolled expansion_count() const { return {expansion_size(count())}; }
        RS_INLINE int position(int k) const { return outer.schedule_->unknowns[outer.rates_.dynamic() + k]; }
        RS_INLINE bool is_likelihood() const { return outer.is_likelihood(); }
        static RS_INLINE constexpr int constraints() { return 0; }
        static RS_INLINE constexpr bool is_equation(int /*k*/) { return false; }
        static RS_INLINE constexpr bool is_linear(int /*i*/) { return false; }
        static RS_INLINE constexpr bool has_linear() { return false; }
        static RS_INLINE constexpr bool is_fit() { return true; }
        static RS_INLINE constexpr bool is_least_squares() { return false; }
        static RS_INLINE constexpr bool has_kinks() { return true; }
        static RS_INLINE void constraint(int /*k*/, const double* /*x*/, double* /*sums*/) {}

        RS_NOINLINE void expand(const double* inner, double* sums) const {
            each(count(), [&](int k) RS_LAMBDA { x[position(k)] = inner[k]; });
            each(expansion_count(), [&](int k) RS_LAMBDA { sums[k] = 0; });
            outer.template each_row<Team>(x, [&](int part, const double* inputs, const double* /*states*/)
                                                 RS_LAMBDA { outer.lines_.add_inner(part, inputs, sums); });
            each(expansion_count(), [&](int k) RS_LAMBDA { sums[k] = Team::total(sums[k]); });
        }
    };

    RS_INLINE int row_size() const { return rates_.observed() * (1 + rates_.dynamic()); }

    /// It points into the range, and is exact in the sum with `x`.
    RS_INLINE double nudge_of(int i, double x) const {
        constexpr double share = 1e-6;
        const Scale<double>& range = arguments_.settings.scales[i];
        const double width = arguments_.data.axes[i].width;
        const double size = width == 0               ? x
                            : !is_finite(range.high) ? (x == 0 ? 1e-3 * width : magnitude(x))
                                                     : smaller(larger(magnitude(x), 1e-5 * width), width);
        const double nudge = x + share * size > range.high ? -share * size : share * size;
        return (x + nudge) - x;
    }

    /// The members of that team share out the rows.
    template <class RowTeam, class Take>
    RS_INLINE void each_row(const double* x, const Take& take) const {
        auto inputs = lines_.inputs();
        const int n = count();
        const int observed = rates_.observed();
        each(count(), [&](int i) RS_LAMBDA { inputs[i] = x[i]; });
        RS_ROLLED
        for (int part = 0; part < lines_.parts(); ++part) {
            const int table = lines_.table(part);
            const Rows<double> rows(
                table < 0 ? TablePlan<double>{nullptr, nullptr, 1} : arguments_.data.tables[table],
                this->fit);
            const u32* stops = table < 0 ? nullptr : schedule_->stops[table];
            const int cells = lines_.cells(part);
            RS_ROLLED
            for (u32 row = RowTeam::member(); row < rows.count; row += RowTeam::team_size) {
                bool counts = stops == nullptr || stops[row] != no_stop;
                each(Rolled{cells}, [&](int k) RS_LAMBDA {
                    inputs[n + observed + k] = rows.column(k)[row];
                    counts = counts && is_defined(inputs[n + observed + k]);
                });
                if (!counts) continue;
                const double* states = states_ + (stops == nullptr ? 0 : u64(stops[row]) * row_size());
                each(stops == nullptr ? 0 : observed,
                     [&](int s) RS_LAMBDA { inputs[n + s] = states[s * (1 + rates_.dynamic())]; });
                take(part, &inputs[0], states);
            }
        }
    }

    /// Returns the loss, or any lower number where that would only cost time.
    RS_INLINE double fit_inner(double* x, const Holding& holding) const {
        constexpr int most_iterations = 60;
        InnerModel model{*this, x};
        if (model.count() == 0) {
            double loss = -infinity();
            if (rates_.dynamic() > Team::directions) model.expand(nullptr, &loss);
            return loss;
        }
        Scale<double> scales[Lines::most_inner];
        DescentAxis<double> axes[Lines::most_inner];
        Settings<double> settings{scales, arguments_.settings.tolerance, 1, most_iterations};
        Descent<InnerModel> descent(model, settings, axes);
        each(model.count(), [&](int k) RS_LAMBDA {
            const int i = model.position(k);
            scales[k] = arguments_.settings.scales[i];
            if (i < holding.first || i == holding.one) scales[k].low = scales[k].high = x[i];
            axes[k] = arguments_.data.axes[i];
            descent.x[k] = x[i];
        });
        const Outcome outcome = descent.run();
        each(model.count(), [&](int k) RS_LAMBDA { x[model.position(k)] = descent.x[k]; });
        return outcome == Outcome::domain     ? not_a_number()
               : outcome == Outcome::diverged ? infinity()
                                              : descent.value;
    }

    const Arguments<double>& arguments_;
    const Rates& rates_;
    const Lines& lines_;
    const Schedule* schedule_ = nullptr;
    double* kept_ = nullptr;
    double* states_;
    double failure_ = 0;  // Otherwise what stands for the loss: infinite, or undefined.
};

}  // namespace rootsweep::kernel
