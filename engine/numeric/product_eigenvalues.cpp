#include "numeric/product_eigenvalues.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/rotations.hpp"

namespace rootsweep {
namespace {

using ByRows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

std::span<double> entries_of(ByRows& matrix) {
    return {matrix.data(), static_cast<std::size_t>(matrix.size())};
}

/// Makes `basis` the Q, and `triangle` the R, of factor * basis.
void carry(const Eigen::MatrixXd& factor, ByRows& basis, ByRows& triangle, Rotations& rotations) {
    const int size = static_cast<int>(basis.rows());
    triangle = factor.lazyProduct(basis);
    rotations.triangularize(entries_of(triangle), size, size);
    basis.setIdentity();
    for (int row = 0; row < size; ++row)
        rotations.apply(entries_of(basis).subspan(std::size_t(row) * size, size));
}

}  // namespace

std::optional<Eigenvalues> eigenvalues_of_product(std::span<const Eigen::MatrixXd> factors) {
    constexpr int rounds = 3;
    constexpr double uncoupled = 1e-11;
    const int size = static_cast<int>(factors.front().rows());
    ByRows basis = ByRows::Identity(size, size);
    ByRows turn = basis;
    std::vector<ByRows> triangles(factors.begin(), factors.end());
    Rotations rotations;
    for (int round = 0; round < rounds && size > 1; ++round) {
        const ByRows first = basis;
        for (std::size_t k = 0; k < factors.size(); ++k) carry(factors[k], basis, triangles[k], rotations);
        turn = first.transpose().lazyProduct(basis);
    }
    Eigenvalues values;
    for (int first = 0, last = 1; first < size; first = last++) {
        for (int column = first; column < last; ++column) {
            for (int row = last; row < size; ++row)
                last = std::abs(turn(row, column)) > uncoupled ? row + 1 : last;
        }
        const int count = last - first;
        ByRows product = ByRows::Identity(count, count);
        ByRows next;
        double log_size = 0;
        for (const ByRows& triangle : triangles) {
            next = triangle.block(first, first, count, count).lazyProduct(product);
            const double largest = std::max(next.cwiseAbs().maxCoeff(), 1e-300);
            product = next / largest;
            log_size += std::log(largest);
        }
        next = turn.block(first, first, count, count).lazyProduct(product);
        if (!next.allFinite() || !std::isfinite(log_size)) return std::nullopt;
        for (const std::complex<double> value : eigenvalues_of(entries_of(next), count))
            values.push_back(value * std::exp(std::min(log_size, 690.0)));
    }
    std::ranges::sort(values, std::greater(),
                      [](std::complex<double> value) { return std::pair(std::abs(value), value.imag()); });
    return std::ssize(values) == size ? std::optional(values) : std::nullopt;
}

}  // namespace rootsweep
