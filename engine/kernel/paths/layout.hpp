#pragma once

// What the host and the kernels agree on about homotopies. A path runs from a positive time down to 0.

#include "kernel/target.hpp"

namespace rootsweep::kernel {

struct ComplexNumber {
    double re;
    double im;
};

/// The monomials are 1, the unknowns, and then products of two earlier ones.
struct MonomialProduct {
    int left;
    int right;
};

/// An unknown in a term.
struct TermFactor {
    int unknown;
    double exponent;
};

/// At time t its coefficient is (target + blend(t) change) exp(-t height). Each path has heights of its own.
struct PathTerm {
    int monomial;
    int factor_end;
    ComplexNumber target;
    ComplexNumber change;
    double lift;
};

struct PathRules {
    /// blend(t) = (linear t + quadratic t^2 + cubic t^3) / (1 + saturation t)
    ComplexNumber linear;
    ComplexNumber quadratic;
    ComplexNumber cubic;
    double saturation;
    double smallest_size;  ///< Errors count against each coordinate's size plus this.
    /// A path that escapes to infinity is given up beyond this size, or when its inverse is the time left.
    double horizon;
};

struct PathPlan {
    PathRules rules;
    int unknowns;  ///< Complex ones.
    int product_count;
    int term_count;
    const MonomialProduct* products;
    const PathTerm* terms;
    const int* row_ends;
    const TermFactor* factors;
    /// Null, or for each path the time at which it starts and the normal of its mixed cell. A term's height
    /// is its lift plus the normal times its exponents, less the lowest such sum of its equation.
    const double* cells;
    /// For equations that are no polynomials: f(x) = blend(t) shift. The built-in kernel evaluates the host's
    /// Problem.
    const ComplexNumber* shifts;
    const void* problem;
    u32 workers;  ///< That have a workspace.
};

/// The vectors that the tracker keeps.
inline constexpr int tracker_vectors = 7;

/// The complex numbers that one lane works on.
RS_INLINE constexpr int path_workspace(int unknowns, int products, int terms) {
    return unknowns * (unknowns + 2 + tracker_vectors) + 1 + unknowns + products + 3 * terms;
}

/// Of the widest SIMD vectors.
inline constexpr int most_path_lanes = 8;

}  // namespace rootsweep::kernel
