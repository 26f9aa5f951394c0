#pragma once

#include <algorithm>
#include <cfloat>
#include <complex>
#include <optional>
#include <vector>

#include "numeric/newton.hpp"

namespace rootsweep {

/// The Jacobian J of x' = f(x, y), 0 = g(x, y), with the rates and their unknowns first and in the same
/// order. Its eigenvalues are those of J v = s M v, where M keeps the rates' entries of v.
struct SparseFlow {
    struct Entry {
        int row = 0;
        int column = 0;
        double slope = 0;
    };

    std::vector<Entry> entries;  ///< At most one for each place.
    int rates = 0;
    int size = 0;

    /// Factors J - shift M, with a DenseSolver or a SparseSolver.
    template <class Solver>
    bool factor(Solver& solver, std::complex<double> shift) const {
        solver.clear();
        for (const auto& [row, column, slope] : entries) solver.add(row, column, slope);
        for (int i = 0; i < rates; ++i) solver.add(i, i, -shift);
        return solver.factor();
    }
};

/// An eigenvalue with both its eigenvectors.
struct Mode {
    std::complex<double> value;
    /// How far the value moves when each entry of J is rounded. No change of units alters that.
    double rounding = 0;
    /// The size of the entries that bear on it. A fast variable that takes no part in it does not count.
    double scale = 0;
    std::vector<std::complex<double>> right;
    std::vector<std::complex<double>> left;
};

/// The mode nearest to `shift`, by inverse iteration. The QR iteration and Arnoldi's blur every eigenvalue by
/// the rounding error of the largest entry. The Rayleigh quotient y'Jx / y'Mx of the two eigenvectors is
/// blurred only by the entries that bear on this eigenvalue: by about epsilon |y|'|J||x| / |y'Mx|.
template <class Solver>
std::optional<Mode> mode_near(const SparseFlow& flow, Solver& solver, std::complex<double> shift) {
    using Complex = std::complex<double>;
    constexpr int passes = 3;
    if (!flow.factor(solver, shift)) return std::nullopt;
    const std::vector<double> start = generic_direction(flow.size, 3);
    Mode mode{.right = {start.begin(), start.end()}, .left = {start.begin(), start.end()}};
    for (std::vector<Complex>* vector : {&mode.right, &mode.left}) {
        for (int pass = 0; pass < passes; ++pass) {
            std::fill(vector->begin() + flow.rates, vector->end(), 0);
            if (!solver.solve(*vector, vector == &mode.left)) return std::nullopt;
            double largest = DBL_MIN;
            for (const Complex entry : *vector)
                largest = std::max({largest, std::abs(entry.real()), std::abs(entry.imag())});
            for (Complex& entry : *vector) entry /= largest;
        }
    }
    Complex overlap = 0;
    double weight = 0;
    for (int i = 0; i < flow.rates; ++i) {
        overlap += mode.left[i] * mode.right[i];
        weight += std::abs(mode.left[i] * mode.right[i]);
    }
    // Each row is summed first, since its terms all but cancel.
    std::vector<Complex> image(flow.size);
    std::vector<double> terms(flow.size);
    for (const auto& [row, column, slope] : flow.entries) {
        const Complex term = slope * mode.right[column];
        image[row] += term;
        terms[row] += std::abs(term.real()) + std::abs(term.imag());
    }
    for (int i = 0; i < flow.size; ++i) {
        mode.value += mode.left[i] * image[i];
        mode.rounding += std::abs(mode.left[i]) * terms[i];
    }
    mode.value /= overlap;
    mode.scale = mode.rounding / weight;
    mode.rounding *= DBL_EPSILON / std::abs(overlap);
    return std::isfinite(std::abs(mode.value) + mode.rounding) ? std::optional(std::move(mode))
                                                               : std::nullopt;
}

}  // namespace rootsweep
