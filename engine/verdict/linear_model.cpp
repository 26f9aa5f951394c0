#include "verdict/linear_model.hpp"

#include <cmath>

namespace rootsweep {

bool LinearModel::linearise(std::span<const double> x, std::span<const double> scales,
                            double log2_threshold) {
    const std::span<const double> values = evaluate_(x, problem_.parameter_values());
    const int count = problem_.equation_count();
    std::vector<std::vector<double>> rows(count, std::vector<double>(x.size()));
    std::size_t output = count;
    for (const JacobianEntry& entry : problem_.jacobian()) {
        const double slope = values[output++] * scales[entry.column];
        if (std::isfinite(slope)) rows[entry.row][entry.column] = slope;
    }
    right_.assign(count, 0);
    for (int i = 0; i < count; ++i) {
        if (!std::isfinite(values[i])) return false;
        double largest = 0;
        for (const double slope : rows[i]) largest = std::max(largest, std::abs(slope));
        if (largest == 0) continue;
        for (double& slope : rows[i]) slope /= largest;
        right_[i] = -values[i] / largest;
    }
    basis_.emplace(std::move(rows), log2_threshold);
    return true;
}

}  // namespace rootsweep
