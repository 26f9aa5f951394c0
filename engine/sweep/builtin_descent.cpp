// The kernel of fits and minima that needs no compiler: the same descent, with tapes for its sums.

#include <algorithm>
#include <cmath>

#include "backend/cpu_program.hpp"
#include "kernel/minima/sweep.hpp"
#include "model/limits.hpp"
#include "model/objective.hpp"
#include "sweep/plan.hpp"

namespace rootsweep {
namespace {

class TapeModel {
public:
    using Scalar = double;
    static constexpr int capacity = limits::unknowns;
    static constexpr int most_constraints = 2 * limits::equations;
    static constexpr bool may_mix_errors = true;

    kernel::u32 fit = 0;

    explicit TapeModel(const kernel::Arguments<double>& arguments)
        : arguments_(arguments), objective_(*static_cast<const Objective*>(arguments.data.objective)) {}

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

    void expand(const double* x, double* sums) const { add_up(objective_.summands, Sum::descent, x, sums); }
    void statistics(const double* x, double* sums) const {
        add_up(objective_.summands, Sum::statistics, x, sums);
    }
    void constraint(int k, const double* x, double* sums) const {
        add_up({&objective_.constraints[k].function, 1}, Sum::exact, x, sums);
    }

private:
    void add_up(std::span<const Summand> summands, Sum sum, const double* x, double* sums) const {
        const std::span parameters(arguments_.starts.uniforms, arguments_.starts.uniform_count);
        std::fill_n(sums, summands.front()[sum].nodes.size(), 0);
        for (const Summand& summand : summands) {
            const bool has_rows = summand.table != no_table;
            const kernel::Rows<double> rows(
                has_rows ? arguments_.data.tables[summand.table] : kernel::TablePlan<double>{.rows = 1}, fit);
            Evaluator evaluate(summand[sum].tape);
            std::vector<double> inputs(x, x + count());
            inputs.resize(count() + (has_rows ? objective_.sources[summand.table].names.size() : 0));
            for (kernel::u32 row = 0; row < rows.count; ++row) {
                for (int k = count(); k < std::ssize(inputs); ++k) inputs[k] = rows.column(k - count())[row];
                if (std::any_of(inputs.begin() + count(), inputs.end(),
                                [](double cell) { return std::isnan(cell); }))
                    continue;
                for (double* total = sums; const double term : evaluate(inputs, parameters)) *total++ += term;
            }
        }
    }

    const kernel::Arguments<double>& arguments_;
    const Objective& objective_;
};

void run(const void* untyped) {
    const auto& arguments = *static_cast<const kernel::Arguments<double>*>(untyped);
    TapeModel model(arguments);
    kernel::sweep_minima(model, arguments);
}

}  // namespace

std::shared_ptr<const Program> builtin_descent() {
    return std::make_shared<CpuProgram>(run);
}

}  // namespace rootsweep
