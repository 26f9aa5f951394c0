#pragma once

#include <optional>

#include "codegen/sparse_elimination.hpp"
#include "codegen/tape_program.hpp"
#include "sweep/job.hpp"
#include "sweep/tables.hpp"

namespace rootsweep {

/// About how many operations a step of Newton's method takes in the kernel of large systems. Nothing if that
/// cannot run the system: it has special functions or integrals, very large factors, or no regular Jacobian
/// near its guess.
std::optional<double> sparse_step_cost(const Problem& problem);

/// A large system as data for its kernel. The pivots are those that KLU takes at the guess, with the text's
/// own parameter values, so they do not depend on the rows or the starts.
struct SparseProgram {
    /// The problem must have a `sparse_step_cost`.
    SparseProgram(const Problem& problem, bool for_gpu);

    void describe(kernel::SparsePlan& plan, Tables& tables, const Problem& problem, const Job& job) const;

    bool is_for_gpu;
    FactorPattern pattern;
    SparseElimination elimination{pattern, is_for_gpu};
    double step_cost = 0;
    Tape uniforms;  ///< Of `quick`. The first are the parameters.
    TapeProgram quick;
    TapeProgram exact;
    std::vector<double> exact_constants;
    std::vector<kernel::UniformError> constant_errors;
};

}  // namespace rootsweep
