#include "verdict/minimum.hpp"

#include <cmath>

#include "verdict/interval_evaluator.hpp"
#include "verdict/placement.hpp"

namespace rootsweep {
namespace {

using Vector = std::vector<double>;

/// Solves H x = b in place by Cholesky's method. False unless each pivot exceeds its entry of `least_pivots`.
bool solve_positive_definite(std::vector<Vector> h, const Vector& least_pivots, Vector& b) {
    const int n = static_cast<int>(b.size());
    for (int k = 0; k < n; ++k) {
        if (!(h[k][k] > least_pivots[k])) return false;
        for (int i = k + 1; i < n; ++i) {
            const double factor = h[k][i] / h[k][k];
            for (int j = i; j < n; ++j) h[i][j] -= factor * h[k][j];
            b[i] -= factor * b[k];
        }
    }
    for (int k = n - 1; k >= 0; --k) {
        for (int j = k + 1; j < n; ++j) b[k] -= h[k][j] * b[j];
        b[k] /= h[k][k];
    }
    return true;
}

/// Newton's method on the gradient J'f. Gauss-Newton would not do: it is repelled where the residual is
/// large.
class GradientNewton {
public:
    GradientNewton(const Problem& problem, const Vector& scales)
        : problem_(problem), scales_(scales), evaluate_(problem.linearization()) {}

    double residual() const { return norm_; }

    /// What to subtract from x; nothing where the Hessian is not positive definite.
    std::optional<Vector> step(const Vector& x) {
        const std::size_t n = x.size();
        const std::span<const double> values = evaluate_(x, problem_.parameter_values());
        f_.assign(values.begin(), values.begin() + problem_.equation_count());
        norm_ = 0;
        for (const double value : f_) norm_ = std::hypot(norm_, value);
        if (!(norm_ > 0) || !std::isfinite(norm_)) return std::nullopt;
        for (double& value : f_) value /= norm_;

        std::vector<Vector> hessian = gauss_newton_part(values);
        Vector gradient = slopes_times_residual(x);
        Vector least_pivots(n);
        for (std::size_t j = 0; j < n; ++j) {
            const Vector column = curvature(x, j);
            least_pivots[j] = 1e-14 * hessian[j][j] + 1e-7 * std::abs(column[j]);
            for (std::size_t i = 0; i <= j; ++i) hessian[i][j] += column[i];
        }
        if (!solve_positive_definite(std::move(hessian), least_pivots, gradient)) return std::nullopt;
        return gradient;
    }

private:
    // Everything is divided by the squared norm of f, which keeps huge and tiny residuals in range.

    std::vector<Vector> gauss_newton_part(std::span<const double> values) const {
        const std::size_t n = scales_.size();
        std::vector<Vector> columns(n, Vector(f_.size()));
        std::size_t output = f_.size();
        for (const JacobianEntry& entry : problem_.jacobian()) {
            columns[entry.column][entry.row] = values[output++] / norm_;
        }
        std::vector<Vector> product(n, Vector(n));
        for (std::size_t i = 0; i < n; ++i) {
            for (std::size_t j = i; j < n; ++j) {
                for (std::size_t k = 0; k < f_.size(); ++k) product[i][j] += columns[i][k] * columns[j][k];
            }
        }
        return product;
    }

    Vector slopes_times_residual(const Vector& x) {
        const double* slope = evaluate_(x, problem_.parameter_values()).data() + f_.size();
        Vector product(x.size());
        for (const JacobianEntry& entry : problem_.jacobian()) {
            product[entry.column] += *slope++ / norm_ * f_[entry.row];
        }
        return product;
    }

    /// One column of the sum of each residual times its Hessian, by central differences.
    Vector curvature(Vector x, std::size_t j) {
        const double centre = x[j];
        const double h = 1e-6 * std::clamp(std::abs(centre), 1e-3 * scales_[j], scales_[j]);
        x[j] = centre + h;
        Vector column = slopes_times_residual(x);
        x[j] = centre - h;
        const Vector behind = slopes_times_residual(x);
        for (std::size_t i = 0; i < x.size(); ++i) column[i] = (column[i] - behind[i]) / (2 * h);
        return column;
    }

    const Problem& problem_;
    const Vector& scales_;
    Evaluator evaluate_;
    Vector f_;
    double norm_ = 0;
};

/// Sets to zero the coordinates that only rounding keeps from it.
Minimum without_dust(GradientNewton& newton, const Minimum& minimum, const Vector& scales) {
    Vector x = minimum.x;
    for (std::size_t i = 0; i < x.size(); ++i) {
        if (std::abs(x[i]) < 1e-14 * scales[i]) x[i] = 0;
    }
    const bool as_good =
        x != minimum.x && newton.step(x) && newton.residual() <= minimum.residual * (1 + 1e-15);
    return as_good ? Minimum{x, newton.residual()} : minimum;
}

}  // namespace

std::optional<Minimum> polish_minimum(const Problem& problem, std::span<const double> point) {
    constexpr double reach = 0.02;
    const Vector scales = scales_at(problem, point);
    GradientNewton newton(problem, scales);
    Vector x(point.begin(), point.end());
    double last = HUGE_VAL;
    for (int iteration = 0; iteration < 60; ++iteration) {
        const std::optional<Vector> step = newton.step(x);
        if (!step) return std::nullopt;
        const double size = scaled_distance(*step, Vector(x.size()), scales);
        if (size < 1e-15 || (size > 0.9 * last && size < 1e-7)) {
            const double radius = std::max(1e3 * size, 1e-14);
            if (root_free_radius(problem, x, radius, radius) == 0) return std::nullopt;
            return without_dust(newton, {x, newton.residual()}, scales);
        }
        for (std::size_t i = 0; i < x.size(); ++i) x[i] -= (*step)[i];
        if (!(scaled_distance(x, point, scales) <= reach)) return std::nullopt;
        last = size;
    }
    return std::nullopt;
}

double root_free_radius(const Problem& problem, std::span<const double> x, double widest, double narrowest) {
    const Vector scales = scales_at(problem, x);
    IntervalEvaluator residuals(problem.residuals(), problem.parameters(), 128);
    Box box(x.size());
    for (double radius = widest; radius >= narrowest; radius /= radius > 1e-3 ? 2 : 8) {
        for (std::size_t i = 0; i < x.size(); ++i)
            box[i] = {x[i] - radius * scales[i], x[i] + radius * scales[i]};
        residuals.evaluate(box);
        for (std::size_t k = 0; k < residuals.size(); ++k) {
            if (!residuals[k].may_be_zero()) return radius;
        }
    }
    return 0;
}

}  // namespace rootsweep
