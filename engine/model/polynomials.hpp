#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "model/problem.hpp"

namespace rootsweep {

/// One for each unknown.
using Exponents = std::vector<int>;

struct PolynomialTerm {
    Exponents exponents;
    std::complex<double> coefficient;  ///< Rounded, and perhaps to zero.
};

using Polynomial = std::vector<PolynomialTerm>;

/// A square system, multiplied out at the problem's parameter values. That is done exactly, and a term is
/// left out only if its coefficient is shown to be zero. So a bound that holds for all polynomials with
/// these terms holds for the problem.
struct PolynomialSystem {
    /// Its unknowns are the problem's complex ones. Otherwise they are the real ones, which include the parts
    /// of a complex unknown where the equations are not analytic.
    bool is_complex = false;
    std::vector<Polynomial> rows;
};

enum class Reduction {
    none,
    /// Where the leading terms of an equation are a sum of other equations', those are subtracted. That
    /// changes no root: of several spheres, for one, it leaves a sphere and planes.
    of_degrees,
};

/// Nothing if the system is not square, is no polynomial, or grows too large when multiplied out.
std::optional<PolynomialSystem> as_polynomials(const Problem& problem, Reduction reduction);

int degree_of(const Exponents& exponents);
int degree_of(const Polynomial& polynomial);

/// The same equations alone, with a complex unknown for each real one. They must be polynomials.
Problem complexified(const Problem& problem);

}  // namespace rootsweep
