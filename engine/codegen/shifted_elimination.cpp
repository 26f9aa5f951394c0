#include "codegen/shifted_elimination.hpp"

#include <algorithm>
#include <numeric>

namespace rootsweep {

ShiftedElimination::ShiftedElimination(const Lowered& lowered, const std::vector<int>& masses) {
    const int n = lowered.unknowns;
    std::vector<std::vector<int>> places(n, std::vector<int>(n, -1));
    const auto place = [&](int row, int column) {
        return places[row][column] < 0 ? places[row][column] = size++ : places[row][column];
    };
    for (int i = 0; i < n; ++i) place(i, i);
    for (const JacobianEntry& entry : lowered.jacobian) entries.push_back(place(entry.row, entry.column));

    std::vector<int> left(n);
    std::iota(left.begin(), left.end(), 0);
    std::vector<Operation> backward;
    while (!left.empty()) {
        const auto next = std::ranges::min_element(left, {}, [&](int k) {
            const auto in_row = std::ranges::count_if(left, [&](int j) { return places[k][j] >= 0; });
            const auto in_column = std::ranges::count_if(left, [&](int i) { return places[i][k] >= 0; });
            return std::pair(-masses[k], (in_row - 1) * (in_column - 1));
        });
        const int k = *next;
        left.erase(next);
        factoring.push_back({k});
        backward.push_back({k, k});
        for (const int i : left) {
            if (places[k][i] >= 0) backward.push_back({k, places[k][i], i});
            if (places[i][k] < 0) continue;
            factoring.push_back({places[i][k], k});
            solving.push_back({i, places[i][k], k});
            for (const int j : left) {
                if (places[k][j] >= 0) factoring.push_back({place(i, j), places[i][k], places[k][j]});
            }
        }
    }
    solving.insert(solving.end(), backward.rbegin(), backward.rend());
}

}  // namespace rootsweep
