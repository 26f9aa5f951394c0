#include "sweep/taped_sums.hpp"

#include <algorithm>

#include "kernel/minima/sweep.hpp"
#include "kernel/minima/taped_rows.hpp"
#include "sweep/wide_kernels.hpp"

namespace rootsweep {
namespace {

kernel::TapeData<double> in_place(const TapeProgram& program) {
    const TapeProgram::Routine& terms = program.residuals;
    return {.map = program.map,
            .residuals = {terms.instructions.data(), terms.immediates.data(), terms.level_ends.data(),
                          static_cast<int>(terms.level_ends.size()), terms.weights.data(),
                          terms.sources.data(), 0},
            .constants = program.constants.data()};
}

}  // namespace

TapedSum::TapedSum(const Problem& problem, Sum sum) : unknowns_(problem.unknown_count()) {
    const Objective& objective = *problem.system().objective;
    for (const Summand& summand : objective.summands) {
        Lowered lowered = lower_outputs(problem, summand[sum].nodes);
        const bool has_rows = summand.table != no_table;
        if (has_rows) lowered.unknowns += static_cast<int>(objective.sources[summand.table].names.size());
        parts_.push_back({summand.table, make_tape_program(lowered), lowered.uniforms,
                          has_rows && wide_kernels() != nullptr && lowered.suits_lanes()});
    }
}

TapedSum::Worker::Worker(const TapedSum& sum, const kernel::Arguments<double>& arguments)
    : sum_(sum), arguments_(arguments) {
    static_assert(sizeof(Lanes) == WideKernels::most_rows_at_once * sizeof(double));
    const std::span parameters(arguments.starts.uniforms, arguments.starts.uniform_count);
    int places = 0;
    for (const Part& part : sum.parts_) {
        Evaluator evaluate(part.uniforms);
        const std::span<const double> values = evaluate({}, parameters);
        uniforms_.emplace_back(values.begin(), values.end());
        places = std::max(places, part.program.map.size + part.program.map.equations);
    }
    workspace_.resize(places);
}

void TapedSum::Worker::add_up(kernel::u32 fit, const double* x, double* sums) {
    std::fill_n(sums, sum_.parts_.front().program.map.equations, 0);
    for (std::size_t k = 0; k < sum_.parts_.size(); ++k) {
        const Part& part = sum_.parts_[k];
        const kernel::Rows<double> rows(part.table == no_table ? kernel::TablePlan<double>{.rows = 1}
                                                               : arguments_.data.tables[part.table],
                                        fit);
        columns_.resize(part.program.map.unknowns - sum_.unknowns_);
        for (int column = 0; column < std::ssize(columns_); ++column) columns_[column] = rows.column(column);
        const kernel::RowSum call{in_place(part.program),
                                  uniforms_[k].data(),
                                  x,
                                  sum_.unknowns_,
                                  columns_.data(),
                                  rows.count,
                                  workspace_.data(),
                                  sums};
        part.suits_lanes ? wide_kernels()->add_rows(&call) : kernel::add_rows<double>(call);
    }
}

}  // namespace rootsweep
