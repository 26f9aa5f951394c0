#pragma once

#include "roots/homotopy/mixed_cells.hpp"
#include "search/random.hpp"
#include "sweep/homotopy.hpp"

// Homotopies that lead to a system of polynomials, each of which must have a constant term, if only a zero.

namespace rootsweep {

struct StartSystem {
    Homotopy homotopy;
    Points starts;  ///< Its solutions, as the real and the imaginary part of each unknown.
};

/// From x_i^d = c, with as many paths as the product of the degrees.
StartSystem total_degree_start(const std::vector<Polynomial>& rows, Random& random);

/// From the binomials of the mixed cells (Huber and Sturmfels, 1995), with as many paths as the mixed volume.
/// The coefficients go from random ones to the system's own on the way (Lee, Li and Tsai, 2008).
StartSystem polyhedral_start(const std::vector<Polynomial>& rows, const MixedSubdivision& subdivision,
                             Random& random);

/// f(x) = c, as c goes from 0 round about the circle with this centre. With no rows, f is the problem's own.
Homotopy loop_of_right_sides(std::vector<Polynomial> rows, std::span<const std::complex<double>> centre);

/// Gives a polynomial that lacks one a constant term of 0, as its first.
void add_constant_term(Polynomial& row, std::size_t unknowns);

/// Changes the units of the unknowns and the equations by powers of two, so that the coefficients are about
/// as near to 1 as they can be (Morgan, 1987). Returns each unknown's new unit.
std::vector<double> balance(std::vector<Polynomial>& rows);

}  // namespace rootsweep
