#include "numeric/sparse_krawczyk.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "numeric/linearization.hpp"

namespace rootsweep {
namespace {

/// Far above all that underflow can lose, in the factors or here, and far below any rounding error.
constexpr double lost_to_underflow = 1e-280;

std::vector<double> times_magnitudes(const SparseFactors::Triangle& matrix,
                                     const std::vector<double>& vector) {
    std::vector<double> product(vector.size(), lost_to_underflow);
    for (std::size_t column = 0; column < vector.size(); ++column) {
        for (int k = matrix.starts[column]; k < matrix.starts[column + 1]; ++k)
            product[matrix.rows[k]] += std::abs(matrix.values[k]) * vector[column];
    }
    return product;
}

}  // namespace

/// Applies <U>^-1 <L>^-1, rounding upwards. It spoils `by_step`.
void SparseKrawczyk::bound_inverse(std::vector<double>& by_step, std::vector<double>& by_unknown) const {
    const auto eliminate = [&](const SparseFactors::Triangle& matrix, int column) {
        const int first = matrix.starts[column];
        const int last = matrix.starts[column + 1];
        int pivot = matrix.rows[first] == column ? first : last - 1;
        while (matrix.rows[pivot] != column) --pivot;
        const double value =
            (by_step[column] + underflow_) * rounding_ / std::abs(matrix.values[pivot]) + underflow_;
        for (int k = first; k < last; ++k) by_step[matrix.rows[k]] += std::abs(matrix.values[k]) * value;
        by_step[column] = value;
    };
    const int n = problem_.unknown_count();
    for (int column = 0; column < n; ++column) eliminate(factors_.lower, column);
    for (int column = n - 1; column >= 0; --column) eliminate(factors_.upper, column);
    by_unknown.resize(n);
    for (int step = 0; step < n; ++step) by_unknown[factors_.columns[step]] = by_step[step];
}

bool SparseKrawczyk::find_correction(const SparseSolver<double>& solver,
                                     std::span<const interval::Enclosure> residuals) {
    solver.get_factors(factors_);
    const int n = problem_.unknown_count();
    int longest = 0;
    for (int column = 0; column < n; ++column)
        longest = std::max(longest, factors_.upper.starts[column + 1] - factors_.upper.starts[column]);
    gamma_ = (longest + 2) * DBL_EPSILON;
    rounding_ = 1 + (n + 8) * DBL_EPSILON;
    underflow_ = lost_to_underflow;
    std::vector<double> by_step(n);
    for (int step = 0; step < n; ++step) {
        const interval::Enclosure& residual = residuals[factors_.rows[step]];
        if (!is_finite(residual)) return false;
        by_step[step] = magnitude(residual.range) * factors_.row_scales[step];
    }
    bound_inverse(by_step, correction_);
    return std::isfinite(largest_magnitude(correction_));
}

/// Leaves a bound on spread e in `error_`.
void SparseKrawczyk::bound_spread(std::span<const double> e) {
    const std::size_t n = e.size();
    std::vector<double> by_row(n, static_cast<double>(n) * DBL_MIN);
    for (std::size_t k = 0; const JacobianEntry& entry : problem_.jacobian())
        by_row[entry.row] += slacks_[k++] * e[entry.column];
    std::vector<double> by_step(n);
    for (std::size_t step = 0; step < n; ++step) by_step[step] = e[factors_.columns[step]];
    by_step = times_magnitudes(factors_.lower, times_magnitudes(factors_.upper, by_step));
    const double lost = lost_to_underflow * largest_magnitude(e);
    for (std::size_t step = 0; step < n; ++step) {
        const double sum =
            gamma_ * by_step[step] + by_row[factors_.rows[step]] * factors_.row_scales[step] + lost;
        by_step[step] = sum * rounding_ * rounding_;
    }
    bound_inverse(by_step, error_);
}

bool SparseKrawczyk::contracts(const SparseSolver<double>& solver,
                               std::span<const interval::Enclosure> outputs,
                               std::span<const double> largest_error) {
    constexpr int most_attempts = 8;
    const std::size_t n = correction_.size();
    if (!std::ranges::all_of(outputs.first(n), interval::is_continuous)) return false;
    slacks_.clear();
    for (const interval::Enclosure& slope : outputs.subspan(n)) {
        if (!is_finite(slope)) return false;
        slacks_.push_back(interval::reach(slope.range, solver.factored_entry(slacks_.size())) * rounding_ +
                          DBL_MIN);
    }
    std::vector<double> e(n);
    error_.assign(n, 0);
    for (int attempt = 0; attempt < most_attempts; ++attempt) {
        for (std::size_t i = 0; i < n; ++i) {
            e[i] = 1.25 * (correction_[i] + error_[i]);
            if (!(e[i] <= largest_error[i])) return false;
        }
        bound_spread(e);
        bool shrinks = true;
        for (std::size_t i = 0; i < n; ++i)
            shrinks = shrinks && (correction_[i] + error_[i]) * rounding_ < e[i];
        if (!shrinks) continue;
        error_ = std::move(e);
        return true;
    }
    return false;
}

}  // namespace rootsweep
