#pragma once

#include "numeric/sparse_flow.hpp"

// Ways to keep a Jacobian's eigenvalues, and make them less sensitive. Where a flow carries disturbances one
// way, as in a cascade or a tube, its eigenvectors grow exponentially along that way. An error of 1e-16 in a
// far corner of the matrix then moves the eigenvalues as far as the rates are large (Trefethen and Embree,
// Spectra and Pseudospectra, chapter 12). Units that grow as fast take that out.

namespace rootsweep {

/// The groups of unknowns that drive each other, whose eigenvalues together are the flow's. What one group
/// does to another is left out. Each algebraic equation gets an unknown of its own on the diagonal. Empty if
/// that cannot be done, so that those equations are singular.
std::vector<SparseFlow> irreducible_parts(const SparseFlow& flow);

/// Takes the units in which the entries of an irreducible part have the least sum of magnitudes. If any units
/// make it symmetric, these do.
void balance(SparseFlow& part);

/// Takes units in which the two eigenvectors of this mode are of about one size at each unknown, so that its
/// eigenvalue is as insensitive as any units can make it. Others may become more sensitive.
void balance_for(SparseFlow& part, const Mode& mode);

}  // namespace rootsweep
