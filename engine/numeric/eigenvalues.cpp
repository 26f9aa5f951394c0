#include "numeric/eigenvalues.hpp"

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "numeric/linear_solver.hpp"

namespace rootsweep {
namespace {

using Complex = std::complex<double>;

constexpr double epsilon = std::numeric_limits<double>::epsilon();
// The root itself is rounded, which moves a centre's eigenvalues off the axis by this share at most.
constexpr double centre_tolerance = 1e-13;

/// In closed form, which keeps the small eigenvalue of a stiff pair accurate.
Eigenvalues of_two_by_two(double a, double b, double c, double d) {
    const double mean = (a + d) / 2;
    const double discriminant = (a - d) * (a - d) / 4 + b * c;
    if (discriminant < -4 * epsilon * std::abs(b * c)) {
        const double frequency = std::sqrt(-discriminant);
        const double noise = centre_tolerance * frequency + 4 * epsilon * (std::abs(a) + std::abs(d));
        const double real = std::abs(mean) <= noise ? 0 : mean;
        return {{real, frequency}, {real, -frequency}};
    }
    const double large = mean + std::copysign(std::sqrt(std::max(discriminant, 0.0)), mean);
    const double determinant = a * d - b * c;
    const bool vanishes = std::abs(determinant) <= 4 * epsilon * (std::abs(a * d) + std::abs(b * c));
    return {large, vanishes || large == 0 ? 0 : determinant / large};
}

/// Osborne's balancing: a change of units that keeps the eigenvalues and shrinks their rounding errors.
void balance(Eigen::MatrixXd& matrix) {
    constexpr int sweeps = 8;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
            const double column = matrix.col(i).cwiseAbs().sum();
            const double row = matrix.row(i).cwiseAbs().sum();
            if (column == 0 || row == 0) continue;
            const double factor = std::ldexp(1.0, (std::ilogb(row) - std::ilogb(column)) / 2);
            matrix.col(i) *= factor;
            matrix.row(i) /= factor;
        }
    }
}

struct Eigenvalue {
    Complex value;
    double error = 0;
};

/// Inverse iteration for the eigenvector near `shift`.
std::optional<Eigen::VectorXcd> eigenvector(const Eigen::MatrixXd& matrix, Complex shift) {
    constexpr int passes = 3;
    const int n = static_cast<int>(matrix.rows());
    ComplexSolver solver(n);
    Eigen::VectorXcd vector(n);
    for (int j = 0; j < n; ++j) {
        for (int i = 0; i < n; ++i) solver.at(i, j) = matrix(i, j) - (i == j ? shift : 0);
        vector[j] = std::sin(1.0 + j * j);  // Unlikely to be square to anything.
    }
    if (!solver.factor()) return std::nullopt;
    for (int pass = 0; pass < passes; ++pass) {
        if (!solver.solve({vector.data(), vector.data() + n})) return std::nullopt;
        vector *= 1 / vector.cwiseAbs().maxCoeff();
    }
    return vector;
}

/// The QR iteration blurs every eigenvalue by the rounding error of the largest entry, so a fast variable
/// drowns the slow ones. The Rayleigh quotient y'Ax / y'x of the two eigenvectors is blurred only by the
/// entries that bear on this eigenvalue: by about epsilon |y|'|A||x| / |y'x|.
std::optional<Eigenvalue> sharpened(const Eigen::MatrixXd& matrix, Complex value, double noise) {
    const Complex shift = value + noise / 1024;  // An exact eigenvalue would leave nothing to solve.
    const std::optional<Eigen::VectorXcd> right = eigenvector(matrix, shift);
    const std::optional<Eigen::VectorXcd> left = eigenvector(matrix.transpose(), shift);
    if (!right || !left) return std::nullopt;
    const Complex overlap = left->cwiseProduct(*right).sum();
    const Complex quotient = left->cwiseProduct(matrix.lazyProduct(*right)).sum();
    const double magnitude = left->cwiseAbs().dot(matrix.cwiseAbs().lazyProduct(right->cwiseAbs()));
    return Eigenvalue{quotient / overlap,
                      4 * static_cast<double>(matrix.rows()) * epsilon * magnitude / std::abs(overlap)};
}

}  // namespace

Eigenvalues eigenvalues_of(std::span<const double> entries, int size) {
    if (size == 1) return {entries[0]};
    if (size == 2) return of_two_by_two(entries[0], entries[2], entries[1], entries[3]);
    Eigen::MatrixXd matrix = Eigen::Map<const Eigen::MatrixXd>(entries.data(), size, size);
    balance(matrix);
    const Eigen::EigenSolver<Eigen::MatrixXd> solver(matrix, false);
    if (solver.info() != Eigen::Success) return {};
    const double largest = matrix.cwiseAbs().maxCoeff();
    const double noise = 4 * size * epsilon * largest;
    const Eigenvalues rough(solver.eigenvalues().data(), solver.eigenvalues().data() + size);
    Eigenvalues values;
    for (const Complex value : rough) {
        Eigenvalue estimate{value, noise};
        const bool is_drowned = std::abs(value) < 1e-3 * largest && std::abs(value.real()) < 1e6 * noise;
        const auto sharp =
            is_drowned ? sharpened(matrix, {value.real(), std::abs(value.imag())}, noise) : std::nullopt;
        if (sharp && sharp->error < noise) {
            const Complex better = value.imag() < 0 ? std::conj(sharp->value) : sharp->value;
            // With another eigenvalue about as near, the iteration may have found that one.
            const double reach = 16 * std::abs(better - value);
            const auto is_near = [&](Complex other) { return std::abs(other - value) <= reach; };
            if (std::ranges::count_if(rough, is_near) == 1) estimate = {better, sharp->error};
        }
        Complex& kept = values.emplace_back(estimate.value);
        if (std::abs(kept.real()) <= estimate.error + centre_tolerance * std::abs(kept)) kept.real(0);
        // Rounding splits a repeated real eigenvalue into a pair.
        if (std::abs(kept.imag()) <= estimate.error + std::sqrt(epsilon) * std::abs(kept.real()))
            kept.imag(0);
    }
    return values;
}

}  // namespace rootsweep
