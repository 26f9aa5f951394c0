#pragma once

#include <cfloat>
#include <type_traits>
#include <vector>

#include "arithmetic/box_evaluator.hpp"
#include "arithmetic/real.hpp"
#include "numeric/linearization.hpp"

namespace rootsweep {

/// An interval as its middle and radius, in which a sum of products takes no branches and no directed
/// rounding. A term carries the rounding errors of the whole sum in its radius from the start.
struct MidRadius {
    double middle = 0;
    double radius = 0;

    /// For a sum of `terms` terms.
    static MidRadius term(interval::Interval range, int terms) {
        const double middle = range.low / 2 + range.high / 2;
        const double radius = interval::reach(range, middle);
        return {middle,
                middle == 0 ? radius : radius + (terms + 4) * DBL_EPSILON * std::abs(middle) + DBL_MIN};
    }
    static MidRadius term(const Interval& range, int terms) {
        return term(as_interval(range.bounds()), terms);
    }
    /// A bound on `size`, a rounded sum of radii and magnitudes.
    static double bound(double size, int terms) {
        return size * (1 + (terms + 4) * DBL_EPSILON) + (terms + 1) * DBL_MIN;
    }

    friend void add_product(MidRadius& sum, double factor, const MidRadius& term) {
        sum.middle += factor * term.middle;
        sum.radius += std::abs(factor) * term.radius;
    }
};

/// Krawczyk's test (1969), with Rump's inflation (1983). Take a box X around x on which f is continuous, and
/// any matrix C: best the inverse of the Jacobian J. The map y - C f(y) moves x by the *correction* C f(x),
/// and by the mean value theorem stretches a distance by at most the *spread* |I - C J(X)|. So if
///
///     |correction| + spread e < e    for some e > 0 with x ± e in X,
///
/// it maps x ± e into itself and contracts. Then X holds exactly one root, within spread e of x - correction.
///
/// The sums are in `Range` and C is in `Number`: MidRadius and double, or Interval and Real.
template <class Range, class Number>
class Krawczyk {
public:
    Krawczyk(const Problem& problem, Range zero)
        : Krawczyk(problem.unknown_count(), problem.equation_count(), problem.jacobian(), std::move(zero)) {}
    /// The slopes at `entries` follow the residuals, as in a Problem's linearization.
    Krawczyk(int unknowns, int equations, std::span<const JacobianEntry> entries, Range zero)
        : entries_(entries), equations_(equations), n_(unknowns), zero_(std::move(zero)) {}

    /// C, with one column after another for the equations.
    std::vector<Number>& inverse() { return inverse_; }
    const std::vector<Range>& correction() const { return correction_; }
    /// Column after column.
    std::span<const double> spread() const { return spread_; }
    /// A bound on spread e, once `contracts`.
    std::span<const double> error() const { return error_; }

    /// From the residuals at x. False where one is undefined.
    template <class Outputs>
    bool find_correction(const Outputs& residuals) {
        correction_.assign(n_, zero_);
        for (int row = 0; row < equations_; ++row) {
            if (!is_finite(residuals[row])) return false;
            add_column(correction_.data(), row, residuals[row].range);
        }
        return true;
    }

    /// From the linearization over X. False unless the equations are continuous and their slopes bounded. In
    /// MPFI each unknown may have a unit, so that doubles can hold the spread of a box of any shape.
    template <class Outputs>
    bool find_spread(const Outputs& outputs, std::span<const Real> units = {}) {
        bool applies = true;
        for (int row = 0; row < equations_; ++row) applies = applies && is_continuous(outputs[row]);
        product_.assign(n_ * n_, zero_);
        for (std::size_t output = equations_; const JacobianEntry& entry : entries_) {
            const auto& slope = outputs[output++];
            applies = applies && is_finite(slope);
            if (applies) add_column(&product_[entry.column * n_], entry.row, slope.range);
        }
        spread_.resize(n_ * n_);
        for (std::size_t j = 0; j < n_ && applies; ++j) {
            for (std::size_t i = 0; i < n_; ++i)
                spread_[j * n_ + i] = stretch(product_[j * n_ + i], i, j, units);
        }
        return applies;
    }

    /// Looks for an e up to `largest_e`, given bounds on the correction in the spread's units.
    bool contracts(std::span<const double> correction, std::span<const double> largest_e) {
        // A sum of n products that are not negative falls short by less than this factor, and underflow.
        const double rounding = 1 + static_cast<double>(n_ + 4) * DBL_EPSILON;
        const double underflow = static_cast<double>(n_ + 1) * DBL_MIN;
        e_.resize(n_);
        error_.assign(n_, 0);
        for (std::size_t attempt = 0; attempt < 12 + std::min<std::size_t>(n_, 12); ++attempt) {
            for (std::size_t i = 0; i < n_; ++i) {
                e_[i] = 1.25 * (correction[i] + error_[i]) + 0x1p-900 * largest_e[i] + 4 * underflow;
                if (!(e_[i] <= largest_e[i])) return false;
            }
            bool shrinks = true;
            for (std::size_t i = 0; i < n_; ++i) {
                double sum = 0;
                for (std::size_t j = 0; j < n_; ++j) sum += spread_[j * n_ + i] * e_[j];
                error_[i] = sum * rounding + underflow;
                shrinks = shrinks && (correction[i] + error_[i]) * rounding < e_[i];
            }
            if (shrinks) return true;
        }
        return false;
    }

private:
    template <class Value>
    void add_column(Range* sums, int row, const Value& value) const {
        if constexpr (std::is_same_v<Value, Range>) {
            for (std::size_t i = 0; i < n_; ++i) add_product(sums[i], inverse_[row * n_ + i], value);
        } else {
            add_column(sums, row, MidRadius::term(value, equations_));
        }
    }

    /// A bound on |C J - I| at (i, j). It spoils that entry of C J.
    double stretch(Range& entry, std::size_t i, std::size_t j,
                   [[maybe_unused]] std::span<const Real> units) const {
        if constexpr (std::is_same_v<Range, Interval>) {
            if (i == j) mpfi_sub_ui(entry, entry, 1);
            if (!units.empty()) mpfi_mul_fr(entry, entry, units[j]);
            if (!units.empty()) mpfi_div_fr(entry, entry, units[i]);
            return entry.magnitude();
        } else {
            return MidRadius::bound(std::abs(entry.middle - (i == j ? 1 : 0)) + entry.radius, equations_);
        }
    }

    std::span<const JacobianEntry> entries_;
    int equations_;
    std::size_t n_;
    Range zero_;
    std::vector<Number> inverse_;
    std::vector<Range> correction_;
    std::vector<Range> product_;
    std::vector<double> spread_;
    std::vector<double> e_;
    std::vector<double> error_;
};

}  // namespace rootsweep
