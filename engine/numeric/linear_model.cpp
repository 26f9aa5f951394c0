#include "numeric/linear_model.hpp"

#include <cmath>

namespace rootsweep {

bool LinearModel::linearise(std::span<const double> x, std::span<const double> scales,
                            double log2_threshold) {
    linearization_.evaluate(x);
    const std::span<const double> values = linearization_.residuals();
    const auto count = static_cast<int>(values.size());
    std::vector<std::vector<double>> rows(count);
    for (std::vector<double>& row : rows) row.resize(x.size());
    linearization_.for_each_slope([&](int row, int column, double slope) {
        if (std::isfinite(slope * scales[column])) rows[row][column] = slope * scales[column];
    });
    right_.assign(count, 0);
    for (int i = 0; i < count; ++i) {
        if (!std::isfinite(values[i])) return false;
        const double largest = largest_magnitude(rows[i]);
        if (largest == 0) continue;
        for (double& slope : rows[i]) slope /= largest;
        right_[i] = -values[i] / largest;
    }
    basis_.emplace(std::move(rows), log2_threshold);
    return true;
}

}  // namespace rootsweep
