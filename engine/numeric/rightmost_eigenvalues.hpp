#pragma once

#include "numeric/eigenvalues.hpp"
#include "numeric/sparse_flow.hpp"

namespace rootsweep {

/// Every eigenvalue that does not decay, and the first that do. A real part that cannot be told from zero is
/// exactly zero. Empty when the algebraic equations are singular, when too many eigenvalues lie near the
/// imaginary axis or beyond it, or when they are so sensitive that their signs cannot be told.
///
/// Arnoldi's method on (J - s)^-1 finds all eigenvalues in a disc around the shift s. Those nearest to zero
/// need not be the rightmost, since a fast oscillation may grow. So discs are added until they cover all of
/// the right half-plane that Bendixson's theorem leaves open: real parts up to the bound on the symmetric
/// part of J, and imaginary parts up to that on its skew part.
Eigenvalues rightmost_eigenvalues(const SparseFlow& flow);

}  // namespace rootsweep
