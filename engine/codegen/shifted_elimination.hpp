#pragma once

#include <vector>

#include "codegen/lowering.hpp"

namespace rootsweep {

/// The factors of shift M - J for one Jacobian's zeros, as a list of operations on the entries that are ever
/// filled. A stiff step factors once and solves six times.
///
/// Pivots are on the diagonal, in Markowitz's order, with the algebraic unknowns last. A poor one spoils the
/// step's estimate of its error, and the shorter step that follows has a heavier diagonal.
struct ShiftedElimination {
    /// `target -= left * right`. With no `right` it is `target *= left`, and with neither `target =
    /// 1/target`.
    struct Operation {
        int target;
        int left = -1;
        int right = -1;
    };

    /// `masses` has 1 for a rate, and 0 for an algebraic equation.
    ShiftedElimination(const Lowered& lowered, const std::vector<int>& masses);

    int size = 0;              ///< Of the factors. Entry i is the diagonal's in row i.
    std::vector<int> entries;  ///< Where each of the Jacobian's goes.
    std::vector<Operation> factoring;
    /// `left` is an entry of the factors, and the other two are of the vector.
    std::vector<Operation> solving;
};

}  // namespace rootsweep
