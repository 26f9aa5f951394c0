#pragma once

#include <optional>
#include <span>
#include <vector>

#include "expr/derivative.hpp"
#include "kernel/sparse/layout.hpp"

namespace rootsweep {

/// The pattern of a sparse Jacobian's factors for one order of pivots, as kernel/sparse/layout.hpp lays it
/// out.
struct FactorPattern {
    std::vector<kernel::FactorSlot> slots;
    std::vector<kernel::SparseStep> steps;  ///< Without their scales.
    std::size_t updates = 0;                ///< Of one elimination.

    /// The pivots are at these equations and unknowns, in turn. Nothing if the factors are too large for the
    /// kernel.
    static std::optional<FactorPattern> of(std::span<const JacobianEntry> jacobian,
                                           std::span<const int> equations, std::span<const int> unknowns);
};

/// Elimination and substitution as rounds of updates. Each update comes as early as its operands allow, so
/// that a long row is summed while it waits for its last term.
struct SparseElimination {
    /// `fills_warps` lays them out for a GPU, as `kernel::Rounds` says.
    SparseElimination(const FactorPattern& pattern, bool fills_warps);

    std::vector<kernel::Update> factor;
    std::vector<kernel::Update> forward;
    std::vector<kernel::Update> backward;
};

}  // namespace rootsweep
