#pragma once

#include <complex>
#include <span>
#include <vector>

namespace rootsweep {

using Eigenvalues = std::vector<std::complex<double>>;

/// Of a square matrix, given column after column. A real part that rounding cannot tell from zero is exactly
/// zero. Empty when the iteration fails.
Eigenvalues eigenvalues_of(std::span<const double> entries, int size);

/// The same for a verdict on stability. Far from a normal matrix, rounding may move an eigenvalue a long way.
/// A real part is NaN where that leaves its sign open, although it need not be near zero.
Eigenvalues signed_eigenvalues_of(std::span<const double> entries, int size);

}  // namespace rootsweep
