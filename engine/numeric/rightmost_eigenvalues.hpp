#pragma once

#include "numeric/eigenvalues.hpp"

namespace rootsweep {

/// The Jacobian of x' = f(x, y), 0 = g(x, y), with the rates and their unknowns first and in the same order.
struct SparseFlow {
    struct Entry {
        int row = 0;
        int column = 0;
        double slope = 0;
    };

    std::vector<Entry> entries;
    int rates = 0;
    std::vector<double> scales;  ///< For each unknown, a length that counts as large.
};

/// Every eigenvalue that does not decay, and the first that do; or all of them, where that is as quick. A
/// real part that cannot be told from zero is exactly zero. Empty when the algebraic equations are singular,
/// or too many eigenvalues lie near the imaginary axis or beyond it.
///
/// Arnoldi's method on (J - s)^-1 finds all eigenvalues in a disc around the shift s. Those nearest to zero
/// need not be the rightmost, since a fast oscillation may grow. So discs are added until they cover all of
/// the right half-plane that Bendixson's theorem leaves open: real parts up to the bound on the symmetric
/// part of J, and imaginary parts up to that on its skew part.
Eigenvalues rightmost_eigenvalues(const SparseFlow& flow);

}  // namespace rootsweep
