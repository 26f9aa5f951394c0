#include "roots/judge/minimum.hpp"

#include <Eigen/Cholesky>

#include "arithmetic/interval_evaluator.hpp"
#include "roots/judge/placement.hpp"

namespace rootsweep {
namespace {

using Vector = std::vector<double>;

/// Newton's method on the gradient J'f, with the Hessian J'J + sum of f_k f_k''. Gauss-Newton, which drops
/// the second part, would not do: it is repelled where the residual is large. Everything is divided by the
/// squared norm of f, which keeps huge and tiny residuals in range.
class GradientNewton {
public:
    GradientNewton(const Problem& problem, const Vector& scales) : scales_(scales), linearization_(problem) {}

    double residual() const { return norm_; }

    /// What to subtract from x; nothing where the Hessian is not clearly positive definite.
    std::optional<Eigen::VectorXd> step(const Vector& x) {
        linearization_.evaluate(x);
        f_.assign(linearization_.residuals().begin(), linearization_.residuals().end());
        norm_ = 0;
        for (const double value : f_) norm_ = std::hypot(norm_, value);
        if (!(norm_ > 0) || !std::isfinite(norm_)) return std::nullopt;

        Eigen::MatrixXd jacobian = Eigen::MatrixXd::Zero(std::ssize(f_), std::ssize(x));
        linearization_.for_each_slope(
            [&](int row, int column, double slope) { jacobian(row, column) = slope / norm_; });
        Eigen::MatrixXd hessian = jacobian.transpose().lazyProduct(jacobian);
        Eigen::ArrayXd least_pivots(x.size());
        for (int j = 0; j < std::ssize(x); ++j) {
            const Eigen::VectorXd column = curvature(x, j);
            // The rounding errors of the two parts.
            least_pivots[j] = 1e-14 * hessian(j, j) + 1e-7 * std::abs(column[j]);
            hessian.col(j) += column;
        }
        const Eigen::LLT<Eigen::MatrixXd, Eigen::Upper> factors(hessian);
        if (factors.info() != Eigen::Success ||
            !(factors.matrixLLT().diagonal().array().square() > least_pivots).all())
            return std::nullopt;
        return factors.solve(slopes_times_residual(x));
    }

private:
    Eigen::VectorXd slopes_times_residual(const Vector& x) {
        Eigen::VectorXd product = Eigen::VectorXd::Zero(std::ssize(x));
        linearization_.evaluate(x);
        linearization_.for_each_slope(
            [&](int row, int column, double slope) { product[column] += slope / norm_ * (f_[row] / norm_); });
        return product;
    }

    /// One column of the Hessian's second part, by central differences.
    Eigen::VectorXd curvature(Vector x, int j) {
        const double centre = x[j];
        const double h = 1e-6 * std::clamp(std::abs(centre), 1e-3 * scales_[j], scales_[j]);
        x[j] = centre + h;
        const Eigen::VectorXd ahead = slopes_times_residual(x);
        x[j] = centre - h;
        return (ahead - slopes_times_residual(x)) / (2 * h);
    }

    const Vector& scales_;
    Linearization linearization_;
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
    Vector next = x;
    double size = 0;
    constexpr Convergence rule{
        .most_steps = 60, .negligible = 1e-15, .gain = 0.9, .noise = 1e-7, .patience = 60};
    const bool converged = iterate(rule, [&]() -> StepSize {
        const std::optional<Eigen::VectorXd> step = newton.step(x = next);
        if (!step) return {};
        for (int i = 0; i < std::ssize(x); ++i) next[i] -= (*step)[i];
        size = scaled_distance(next, x, scales);
        return {scaled_distance(next, point, scales) <= reach ? size : HUGE_VAL};
    });
    const double radius = std::max(1e3 * size, 1e-14);
    if (!converged || root_free_radius(problem, x, radius, radius) == 0) return std::nullopt;
    return without_dust(newton, {x, newton.residual()}, scales);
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
