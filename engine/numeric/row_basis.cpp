#include "numeric/row_basis.hpp"

#include <cmath>

#include "base/interruption.hpp"

namespace rootsweep {
namespace {

double constant_like(double /*model*/, double value) {
    return value;
}
Real constant_like(const Real& model, double value) {
    return Real(value, model.precision());
}

double log2_of(double value) {
    return std::log2(value);
}
double log2_of(const Real& value) {
    return value.log2();
}

void add_product(double& sum, double a, double b) {
    sum += a * b;
}
void add_product(Real& sum, const Real& a, const Real& b) {
    if (!a.is_zero() && !b.is_zero()) mpfr_fma(sum, a, b, sum, MPFR_RNDN);
}

template <class T>
T dot(const std::vector<T>& a, const std::vector<T>& b, T sum) {
    for (std::size_t i = 0; i < a.size(); ++i) add_product(sum, a[i], b[i]);
    return sum;
}

template <class T>
void add_multiple(std::vector<T>& sum, const T& factor, const std::vector<T>& row) {
    for (std::size_t i = 0; i < sum.size(); ++i) add_product(sum[i], factor, row[i]);
}

}  // namespace

template <class T>
RowBasis<T>::RowBasis(std::vector<Vector> rows, double log2_threshold)
    : q_(std::move(rows)), l_(q_.size()), zero_(constant_like(q_.front().front(), 0)) {
    const int count = static_cast<int>(q_.size());
    const auto taken = [&](int row) {
        return std::find(pivots_.begin(), pivots_.end(), row) != pivots_.end();
    };
    while (rank() < std::min<std::ptrdiff_t>(count, std::ssize(q_.front()))) {
        int pivot = -1;
        double longest = log2_threshold;
        for (int i = 0; i < count; ++i) {
            const double length = taken(i) ? -HUGE_VAL : log2_of(dot(q_[i], q_[i], zero_)) / 2;
            if (length > longest) {
                longest = length;
                pivot = i;
            }
        }
        if (pivot < 0) break;
        log2_last_pivot_ = longest;
        pivots_.push_back(pivot);
        squared_lengths_.push_back(dot(q_[pivot], q_[pivot], zero_));
        for (int i = 0; i < count; ++i) {
            if (std::is_same_v<T, Real> && i % 16 == 15) checkpoint();
            if (taken(i)) {
                l_[i].push_back(constant_like(zero_, i == pivot ? 1 : 0));
                continue;
            }
            l_[i].push_back(dot(q_[i], q_[pivot], zero_) / squared_lengths_.back());
            add_multiple(q_[i], -l_[i].back(), q_[pivot]);
        }
    }
}

/// Pivoting keeps L well conditioned, so its normal equations are safe.
template <class T>
typename RowBasis<T>::Vector RowBasis<T>::least_squares(const Vector& b) const {
    Vector y(rank(), zero_);
    if (rank() == std::ssize(l_)) {
        for (int k = 0; k < rank(); ++k) y[k] = b[pivots_[k]] - dot(l_[pivots_[k]], y, zero_);
        return y;
    }
    std::vector<Vector> normal(rank(), y);
    Vector right = y;
    for (std::size_t i = 0; i < l_.size(); ++i) {
        if (std::is_same_v<T, Real>) checkpoint();
        add_multiple(right, b[i], l_[i]);
        for (int k = 0; k < rank(); ++k) add_multiple(normal[k], l_[i][k], l_[i]);
    }
    for (int k = 0; k < rank(); ++k) {
        for (int i = k + 1; i < rank(); ++i) {
            const T factor = -(normal[i][k] / normal[k][k]);
            add_multiple(normal[i], factor, normal[k]);
            add_product(right[i], factor, right[k]);
        }
    }
    for (int k = rank() - 1; k >= 0; --k) y[k] = (right[k] - dot(normal[k], y, zero_)) / normal[k][k];
    return y;
}

template <class T>
typename RowBasis<T>::Vector RowBasis<T>::solve(Vector& b) const {
    if (std::is_same_v<T, Real>) checkpoint();
    const Vector y = least_squares(b);
    for (std::size_t i = 0; i < l_.size(); ++i) b[i] = b[i] - dot(l_[i], y, zero_);
    // Going backwards and correcting as it goes makes up for Q's loss of orthogonality (Björck, 1994).
    Vector x(q_.front().size(), zero_);
    for (int k = rank() - 1; k >= 0; --k) {
        const Vector& q = q_[pivots_[k]];
        add_multiple(x, (y[k] - dot(q, x, zero_)) / squared_lengths_[k], q);
    }
    return x;
}

template <class T>
void RowBasis<T>::project_out(Vector& x) const {
    for (int k = 0; k < rank(); ++k) {
        const Vector& q = q_[pivots_[k]];
        add_multiple(x, -(dot(q, x, zero_) / squared_lengths_[k]), q);
    }
}

template class RowBasis<double>;
template class RowBasis<Real>;

}  // namespace rootsweep
