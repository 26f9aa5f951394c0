#include "minima/strict_minimum.hpp"

#include <cmath>

#include "arithmetic/interval_evaluator.hpp"
#include "kernel/minima/layout.hpp"
#include "numeric/krawczyk.hpp"
#include "numeric/newton.hpp"

namespace rootsweep {
namespace {

using kernel::packed;

/// Cholesky's factorisation in intervals, which goes through only if the packed matrix is positive definite.
bool is_positive_definite(IntervalVector matrix, int n) {
    Interval multiplier(minimum_bits);
    Interval product(minimum_bits);
    for (int k = 0; k < n; ++k) {
        if (mpfr_sgn(matrix[packed(k, k)].low()) <= 0) return false;
        for (int j = k + 1; j < n; ++j) {
            mpfi_div(multiplier, matrix[packed(j, k)], matrix[packed(k, k)]);
            for (int i = j; i < n; ++i) {
                mpfi_mul(product, matrix[packed(i, k)], multiplier);
                mpfi_sub(matrix[packed(i, j)], matrix[packed(i, j)], product);
            }
        }
    }
    return true;
}

/// Its unknowns are the point's coordinates and then its multipliers.
class MinimumTest {
public:
    MinimumTest(const Summation& sums, const Stationary& point, Arithmetic arithmetic)
        : sums_(sums),
          point_(point),
          arithmetic_(arithmetic),
          n_(sums.objective().unknowns),
          size_(n_ + static_cast<int>(point.active_set.size())),
          centre_(point.x.begin(), point.x.end()) {
        for (const Real& multiplier : point.multipliers) centre_.emplace_back(multiplier);
        for (int column = 0; column < size_; ++column) {
            for (int row = 0; row < (column < n_ ? size_ : n_); ++row) entries_.push_back({row, column});
        }
    }

    std::optional<IntervalVector> run() {
        if (!linearize(centre_)) return std::nullopt;
        const std::vector<double> sizes = scales_at(sums_.problem(), to_doubles(point_.x));
        const KktSystem system(middle_hessian(), middle_gradients(), sizes, std::vector<double>(n_));
        if (std::ranges::count(system.left_out(), 1) > 0) return std::nullopt;
        Krawczyk<Interval, Real> test(size_, size_, entries_, Interval(minimum_bits));
        for (int column = 0; column < size_; ++column) {
            for (Real& entry : system.column(column)) test.inverse().push_back(std::move(entry));
        }
        if (!test.find_correction(outputs_)) return std::nullopt;

        std::vector<double> correction;
        for (const Interval& entry : test.correction()) correction.push_back(entry.magnitude());
        const std::vector<double> radii = radii_for(correction, test.inverse());
        IntervalVector box = centre_;
        for (int i = 0; i < size_; ++i) mpfi_increase(box[i], Real(radii[i]));
        if (!linearize(box) || !test.find_spread(outputs_) || !test.contracts(correction, radii) ||
            !curves_upwards(system.weights()))
            return std::nullopt;
        // With no correction at all, the centre is the solution. That decides a minimum at the very end of a
        // range.
        const bool is_exact = std::ranges::all_of(
            test.correction(), [](const Interval& entry) { return entry.is_point() && entry.contains(0); });
        box = centre_;
        for (int i = 0; i < size_ && !is_exact; ++i) {
            mpfi_sub(box[i], box[i], test.correction()[i]);
            mpfi_increase(box[i], Real(test.error()[i]));
        }
        for (int k = n_; k < size_; ++k) {
            if (point_.active_set[k - n_].kind != ActiveConstraint::Kind::equation &&
                mpfr_sgn(box[k].low()) <= 0)
                return std::nullopt;
        }
        box.resize(n_);
        return is_inside(box) ? std::optional(std::move(box)) : std::nullopt;
    }

private:
    /// Sets the conditions' residuals and Jacobian over a box, and the parts of that.
    bool linearize(const IntervalVector& box) {
        const IntervalVector x(box.begin(), box.begin() + n_);
        const std::optional<IntervalVector> objective =
            sums_.over(sums_.objective().summands, Sum::exact, x, arithmetic_);
        if (!objective) return false;
        lagrangian_ = *objective;
        edges_.clear();
        Interval product(minimum_bits);
        for (int k = n_; k < size_; ++k) {
            const std::optional<IntervalVector> edge =
                expand(sums_, point_.active_set[k - n_], x, arithmetic_);
            if (!edge) return false;
            edges_.push_back(*edge);
            for (std::size_t at = 1; at < lagrangian_.size(); ++at) {
                mpfi_mul(product, box[k], (*edge)[at]);
                mpfi_sub(lagrangian_[at], lagrangian_[at], product);
            }
        }
        outputs_.clear();
        for (int row = 0; row < size_; ++row)
            outputs_.push_back({row < n_ ? lagrangian_[1 + row] : edges_[row - n_][0]});
        for (const JacobianEntry& entry : entries_) {
            const bool is_by_multiplier = entry.column >= n_;
            outputs_.push_back({is_by_multiplier  ? edges_[entry.column - n_][1 + entry.row]
                                : entry.row >= n_ ? edges_[entry.row - n_][1 + entry.column]
                                                  : lagrangian_[1 + n_ + packed(entry.row, entry.column)]});
            if (is_by_multiplier) mpfi_neg(outputs_.back().range, outputs_.back().range);
        }
        return true;
    }

    static RealVector middles(std::span<const Interval> ranges) {
        RealVector points;
        for (const Interval& range : ranges) points.push_back(range.middle());
        return points;
    }
    RealVector middle_hessian() const { return middles(std::span(lagrangian_).subspan(1 + n_)); }
    std::vector<RealVector> middle_gradients() const {
        std::vector<RealVector> gradients;
        for (const IntervalVector& edge : edges_)
            gradients.push_back(middles(std::span(edge).subspan(1, n_)));
        return gradients;
    }

    /// A box some times wider than the correction, in the shape that the inverse's diagonal gives.
    std::vector<double> radii_for(const std::vector<double>& correction, const RealVector& inverse) const {
        constexpr double margin = 16;
        constexpr double least_radius = 1e-250;
        std::vector<double> shape(size_);
        double widest = 0;
        for (int i = 0; i < size_; ++i) {
            shape[i] = std::sqrt(std::abs(inverse[i * size_ + i].to_double()));
            const bool is_free =
                i < n_ && std::ranges::none_of(point_.active_set, [i](ActiveConstraint edge) {
                    return edge.is_bound() && edge.position == i;
                });
            if (is_free && shape[i] > 0) widest = std::max(widest, correction[i] / shape[i]);
        }
        std::vector<double> radii(size_);
        // A wide range for a multiplier costs little, since the equations are linear in it.
        for (int i = 0; i < size_; ++i) {
            radii[i] = margin * (correction[i] + widest * shape[i]) + least_radius +
                       centre_[i].magnitude() * (i >= n_                           ? 1e-12
                                                 : arithmetic_ == Arithmetic::high ? 1e-40
                                                                                   : 1e-16);
        }
        return radii;
    }

    bool curves_upwards(const RealVector& weights) const {
        const RealVector hessian = middle_hessian();
        IntervalVector stiff(hessian.begin(), hessian.end());
        Interval product(minimum_bits);
        for (std::size_t k = 0; const RealVector& gradient : middle_gradients()) {
            for (int i = 0; i < n_; ++i) {
                mpfi_set_fr(product, weights[k]);
                mpfi_mul_fr(product, product, gradient[i]);
                for (int j = 0; j <= i; ++j) add_product(stiff[packed(i, j)], gradient[j], product);
            }
            ++k;
        }
        return is_positive_definite(std::move(stiff), n_);
    }

    bool is_inside(const IntervalVector& box) const {
        const auto holds = [&](ActiveConstraint edge) {
            if (std::ranges::count(point_.active_set, edge) > 0) return true;
            const std::optional<IntervalVector> room = expand(sums_, edge, box, arithmetic_);
            return room && mpfr_sgn(room->front().low()) >= 0;
        };
        const Objective& objective = sums_.objective();
        for (int i = 0; i < n_; ++i) {
            if (sums_.problem().system().unknowns[i].is_bounded() &&
                !(holds({ActiveConstraint::Kind::low, i}) && holds({ActiveConstraint::Kind::high, i})))
                return false;
        }
        for (int k = 0; k < std::ssize(objective.constraints); ++k) {
            if (!objective.constraints[k].is_equation && !holds({ActiveConstraint::Kind::inequality, k}))
                return false;
        }
        const std::optional<IntervalVector> truth =
            sums_.over({&objective.allowed, 1}, Sum::value, box, arithmetic_);
        return truth && !truth->front().contains(0);
    }

    const Summation& sums_;
    const Stationary& point_;
    Arithmetic arithmetic_;
    int n_;
    int size_;
    IntervalVector centre_;
    std::vector<JacobianEntry> entries_;
    IntervalVector lagrangian_;
    std::vector<IntervalVector> edges_;
    std::vector<DecoratedInterval> outputs_;
};

}  // namespace

std::optional<IntervalVector> enclose_strict_minimum(const Summation& sums, const Stationary& point,
                                                     Arithmetic arithmetic) {
    return MinimumTest(sums, point, arithmetic).run();
}

bool is_convex_over(const Summation& sums, const IntervalVector& box) {
    const int n = sums.objective().unknowns;
    const std::optional<IntervalVector> expansion =
        sums.over(sums.objective().summands, Sum::exact, box, Arithmetic::doubles);
    return expansion && is_positive_definite({expansion->begin() + 1 + n, expansion->end()}, n);
}

}  // namespace rootsweep
