// The kernel of fits and minima that needs no compiler: the same descent, with tapes for its sums.

#include <algorithm>
#include <cmath>
#include <optional>

#include "backend/cpu_program.hpp"
#include "kernel/minima/simulated_model.hpp"
#include "model/limits.hpp"
#include "model/objective.hpp"
#include "sweep/plan.hpp"
#include "sweep/taped_course.hpp"
#include "sweep/taped_sums.hpp"

namespace rootsweep {
namespace {

const Problem& problem_of(const kernel::Arguments<double>& arguments) {
    return *static_cast<const Problem*>(arguments.data.problem);
}

/// The facts and the constraints of an objective.
class TapeModel {
public:
    using Scalar = double;
    static constexpr int capacity = limits::unknowns;
    static constexpr int most_constraints = 2 * limits::equations;
    static constexpr bool may_mix_errors = true;

    kernel::u32 fit = 0;

    explicit TapeModel(const kernel::Arguments<double>& arguments)
        : arguments_(arguments), objective_(*problem_of(arguments).system().objective) {
        for (const Constraint& one : objective_.constraints)
            constraints_.emplace_back(one.function[Sum::exact].tape);
    }

    int count() const { return objective_.unknowns; }
    int expansion_count() const { return kernel::expansion_size(count()); }
    int constraints() const { return static_cast<int>(objective_.constraints.size()); }
    bool is_equation(int k) const { return objective_.constraints[k].is_equation; }
    bool is_linear(int i) const { return objective_.is_linear[i] != 0; }
    bool has_linear() const { return std::ranges::count(objective_.is_linear, 1) > 0; }
    bool is_fit() const { return objective_.is_fit(); }
    bool is_least_squares() const { return objective_.is_least_squares; }
    bool is_likelihood() const { return objective_.is_likelihood; }
    bool has_kinks() const { return objective_.has_kinks; }
    bool scales_errors() const { return objective_.scales_errors; }
    bool mixes_errors() const { return objective_.mixes_errors; }

    void constraint(int k, const double* x, double* sums) const {
        const std::span parameters(arguments_.starts.uniforms, arguments_.starts.uniform_count);
        std::ranges::copy(constraints_[k]({x, static_cast<std::size_t>(count())}, parameters), sums);
    }

private:
    const kernel::Arguments<double>& arguments_;
    const Objective& objective_;
    mutable std::vector<Evaluator> constraints_;
};

struct TapedSums {
    TapedSum descent;
    std::optional<TapedSum> statistics;  ///< Of a fit.
};

/// The model of a fit or a formula that has no simulation.
class SummedModel : public TapeModel {
public:
    SummedModel(const kernel::Arguments<double>& arguments, const TapedSums& sums)
        : TapeModel(arguments), descent_(sums.descent, arguments) {
        if (sums.statistics) statistics_.emplace(*sums.statistics, arguments);
    }

    void expand(const double* x, double* sums) { descent_.add_up(fit, x, sums); }
    void statistics(const double* x, double* sums) { statistics_->add_up(fit, x, sums); }

private:
    TapedSum::Worker descent_;
    std::optional<TapedSum::Worker> statistics_;
};

/// The rows of a fit with a simulation.
class TapeLines {
public:
    static constexpr int most_dynamic = limits::unknowns;
    static constexpr int most_inner = limits::unknowns;
    static constexpr int most_observed = limits::unknowns;

    TapeLines(const System& system, std::span<const double> parameters)
        : simulation_(*system.objective->simulation),
          objective_(simulation_.by_states),
          parameters_(parameters) {
        for (const Summand& part : objective_.summands) {
            terms_.push_back(row_terms(simulation_, part, system.graph));
            evaluators_.emplace_back(part[Sum::descent].tape);
            inputs_ = std::max(inputs_, objective_.unknowns + cells(static_cast<int>(terms_.size()) - 1));
        }
    }

    int inner() const { return static_cast<int>(simulation_.inner.size()); }
    bool is_inner(int i) const { return std::ranges::binary_search(simulation_.inner, i); }
    int parts() const { return static_cast<int>(objective_.summands.size()); }
    int table(int part) const { return objective_.summands[part].table; }
    int cells(int part) const {
        return table(part) == no_table ? 0 : static_cast<int>(objective_.sources[table(part)].names.size());
    }
    std::vector<double> inputs() const { return std::vector<double>(inputs_); }

    template <class Assembly>
    void add_row(int part, const double* x, Assembly& assembly) const {
        const std::span<const double> outputs = evaluate(part, x);
        for (const RowTerm& term : terms_[part]) {
            const double value = outputs[term.output];
            term.i < 0   ? assembly.add_value(value)
            : term.j < 0 ? assembly.add_slope(term.i, value)
                         : assembly.add_curvature(term.i, term.j, value);
        }
    }
    void add_inner(int part, const double* x, double* sums) const {
        const std::span<const double> outputs = evaluate(part, x);
        for (const RowTerm& term : terms_[part]) {
            if (term.inner >= 0) sums[term.inner] += outputs[term.output];
        }
    }

private:
    std::span<const double> evaluate(int part, const double* x) const {
        return evaluators_[part]({x, static_cast<std::size_t>(inputs_)}, parameters_);
    }

    const Simulation& simulation_;
    const Objective& objective_;
    std::span<const double> parameters_;
    std::vector<std::vector<RowTerm>> terms_;
    mutable std::vector<Evaluator> evaluators_;
    int inputs_ = 0;
};

template <class Real>
void run_simulated(const kernel::Arguments<double>& arguments) {
    const Problem& problem = problem_of(arguments);
    const std::span parameters(arguments.starts.uniforms, arguments.starts.uniform_count);
    const TapedCourse<Real> course(problem, parameters, problem.system().objective->simulation->observed);
    const TapeLines lines(problem.system(), parameters);
    kernel::SimulatedModel<TapeModel, TapedCourse<Real>, TapeLines> model(arguments, course, lines);
    kernel::sweep_minima(model, arguments);
}

void descend_with_simulation(const void* untyped) {
    const auto& arguments = *static_cast<const kernel::Arguments<double>*>(untyped);
    with_dual_for(problem_of(arguments).system().objective->simulation->dynamic.size(),
                  [&]<class Real>(Real) { run_simulated<Real>(arguments); });
}

}  // namespace

std::shared_ptr<const Program> builtin_descent(const Problem& problem) {
    if (problem.system().objective->simulation) return std::make_shared<CpuProgram>(descend_with_simulation);
    TapedSums taped{{problem, Sum::descent}};
    if (problem.system().objective->is_fit()) taped.statistics.emplace(problem, Sum::statistics);
    return std::make_shared<CpuProgram>([sums = std::move(taped)](const void* untyped) {
        const auto& arguments = *static_cast<const kernel::Arguments<double>*>(untyped);
        SummedModel model(arguments, sums);
        kernel::sweep_minima(model, arguments);
    });
}

}  // namespace rootsweep
