#include "minima/kkt_system.hpp"

#include <cmath>

#include "arithmetic/interval_evaluator.hpp"
#include "kernel/minima/layout.hpp"

namespace rootsweep {

using kernel::packed;

std::optional<IntervalVector> expand(const Summation& sums, ActiveConstraint edge, const IntervalVector& box,
                                     Arithmetic arithmetic) {
    if (!edge.is_bound()) return sums.over(sums.constraint(edge.position), Sum::exact, box, arithmetic);
    const Range& range = sums.problem().system().unknowns[edge.position].range;
    const bool is_low = edge.kind == ActiveConstraint::Kind::low;
    const Interval end = enclose(is_low ? range.low : range.high, minimum_bits);
    IntervalVector expansion(kernel::expansion_size(static_cast<int>(box.size())), Interval(minimum_bits));
    mpfi_sub(expansion[0], is_low ? box[edge.position] : end, is_low ? end : box[edge.position]);
    mpfi_set_si(expansion[1 + edge.position], is_low ? 1 : -1);
    return expansion;
}

std::optional<RealVector> expand(const Summation& sums, ActiveConstraint edge, const RealVector& x,
                                 Arithmetic arithmetic) {
    if (!edge.is_bound()) return sums.at(sums.constraint(edge.position), Sum::exact, x, arithmetic);
    const IntervalVector ranges = *expand(sums, edge, IntervalVector(x.begin(), x.end()), arithmetic);
    RealVector expansion;
    for (const Interval& range : ranges) expansion.push_back(range.middle());
    return expansion;
}

KktSystem::KktSystem(std::span<const Real> matrix, std::vector<RealVector> gradients,
                     std::span<const double> sizes, std::span<const double> least_pivots)
    : n_(static_cast<int>(sizes.size())), gradients_(std::move(gradients)), left_out_(n_) {
    constexpr double rigidity_bits = 64;
    constexpr double clearly_negative = 1e3;
    for (int k = 0; k < packed(n_, 0); ++k) stiff_.emplace_back(matrix[k], minimum_bits);
    double steepest = -HUGE_VAL;
    for (int i = 0; i < n_; ++i)
        steepest = std::max(steepest, matrix[packed(i, i)].log2() + 2 * std::log2(sizes[i]));
    for (const RealVector& gradient : gradients_) {
        // The weight suits the unknown that the edge ties most firmly.
        double weight = HUGE_VAL;
        for (int i = 0; i < n_; ++i) {
            if (gradient[i].is_zero()) continue;
            const double floor = (std::isfinite(steepest) ? steepest : 0) - 2 * std::log2(sizes[i]);
            weight = std::min(weight, floor - 2 * gradient[i].log2());
        }
        weights_.push_back(
            Real(1.0, minimum_bits).scaled(std::isfinite(weight) ? std::round(weight) + rigidity_bits : 0));
        for (int i = 0; i < n_; ++i) {
            for (int j = 0; j <= i && !gradient[i].is_zero(); ++j)
                stiff_[packed(i, j)] = stiff_[packed(i, j)] + weights_.back() * gradient[i] * gradient[j];
        }
    }
    lower_ = stiff_;
    Real product(0.0, minimum_bits);
    for (int k = 0; k < n_; ++k) {
        const Real& pivot = lower_[packed(k, k)];
        left_out_[k] = static_cast<char>(pivot.is_nan() || mpfr_cmp_d(pivot, least_pivots[k]) <= 0);
        is_indefinite_ = is_indefinite_ || mpfr_cmp_d(pivot, -clearly_negative * least_pivots[k]) < 0;
        for (int j = k + 1; j < n_ && left_out_[k] == 0; ++j) {
            const Real multiplier = lower_[packed(j, k)] / pivot;
            for (int i = j; i < n_; ++i) {
                mpfr_mul(product, lower_[packed(i, k)], multiplier, MPFR_RNDN);
                mpfr_sub(lower_[packed(i, j)], lower_[packed(i, j)], product, MPFR_RNDN);
            }
        }
    }
}

void KktSystem::substitute(RealVector& s) const {
    for (int k = 0; k < n_; ++k) {
        s[k] = left_out_[k] != 0 ? Real(0.0, minimum_bits) : s[k] / lower_[packed(k, k)];
        for (int i = k + 1; i < n_ && !s[k].is_zero(); ++i) s[i] = s[i] - lower_[packed(i, k)] * s[k];
    }
    for (int k = n_ - 1; k >= 0; --k) {
        if (left_out_[k] != 0) continue;
        Real later(0.0, minimum_bits);
        for (int i = k + 1; i < n_; ++i) mpfr_fma(later, lower_[packed(i, k)], s[i], later, MPFR_RNDN);
        s[k] = s[k] - later / lower_[packed(k, k)];
    }
}

RealVector KktSystem::solve(const RealVector& right) const {
    RealVector s = right;
    for (std::size_t k = 0; k < gradients_.size(); ++k) {
        for (int i = 0; i < n_; ++i) s[i] = s[i] + weights_[k] * right[n_ + k] * gradients_[k][i];
    }
    substitute(s);
    for (std::size_t k = 0; k < gradients_.size(); ++k) {
        Real& multiplier = s[n_ + k];
        for (int i = 0; i < n_; ++i) multiplier = multiplier - gradients_[k][i] * s[i];
        multiplier = multiplier * weights_[k];
    }
    return s;
}

RealVector KktSystem::column(int position) const {
    RealVector unit(n_ + gradients_.size(), Real(0.0, minimum_bits));
    unit[position] = Real(1.0, minimum_bits);
    return solve(unit);
}

double KktSystem::log_determinant() const {
    double sum = 0;
    for (int k = 0; k < n_; ++k) sum += left_out_[k] == 0 ? lower_[packed(k, k)].log2() : 0;
    return sum;
}

RealVector KktSystem::flat_direction(int unknown) const {
    RealVector direction;
    for (int i = 0; i < n_; ++i) direction.push_back(-stiff_[packed(i, unknown)]);
    substitute(direction);
    direction[unknown] = Real(1.0, minimum_bits);
    return direction;
}

}  // namespace rootsweep
