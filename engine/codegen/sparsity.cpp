#include "codegen/sparsity.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>

namespace rootsweep {

// Counts the work of an elimination that exchanges no rows, and looks at every entry of the band.
kernel::Sparsity sparsity_of(const Lowered& lowered) {
    // Against an operation of Crout's elimination, which keeps its sums in registers.
    constexpr double cost_of_a_sparse_operation = 4;
    const int n = lowered.unknowns;
    kernel::Sparsity sparsity{};
    if (n > kernel::most_unknowns_in_lanes || std::ssize(lowered.residuals) != n) return sparsity;
    std::vector<std::bitset<kernel::most_unknowns_in_lanes>> rows(n);
    for (const auto& [row, column, node] : lowered.jacobian) {
        rows[row].set(column);
        sparsity.below = std::max(sparsity.below, row - column);
        sparsity.above = std::max(sparsity.above, column - row);
    }
    std::size_t operations = 0;
    for (int k = 0; k < n; ++k) {
        operations += std::min(n - k, sparsity.below) + std::min(n - k, sparsity.below + sparsity.above);
        for (int i = k + 1; i < n; ++i) {
            if (!rows[i][k]) continue;
            rows[i] |= rows[k];
            operations += (rows[k] >> k).count();
        }
    }
    sparsity.is_sparse = cost_of_a_sparse_operation * static_cast<double>(operations) < std::pow(n, 3) / 3;
    return sparsity;
}

}  // namespace rootsweep
