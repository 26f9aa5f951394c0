#pragma once

#include <complex>
#include <span>
#include <vector>

namespace rootsweep {

using Eigenvalues = std::vector<std::complex<double>>;

/// Of a square matrix, given column after column. A real part that rounding cannot tell from zero is exactly
/// zero. Empty when the iteration fails.
Eigenvalues eigenvalues_of(std::span<const double> entries, int size);

}  // namespace rootsweep
