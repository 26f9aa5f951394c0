#include "numeric/newton.hpp"

#include <Eigen/LU>
#include <cfloat>
#include <random>

namespace rootsweep {
namespace {

double scale_at(const Range& range, double x) {
    const double size = std::max(std::abs(x), range.log ? std::abs(range.low.value) : 1.0);
    const double scale = std::max(std::min(size, range.width()), 1e-6 * std::abs(x));
    return scale > 0 ? scale : 1;
}

double maximum_norm(const Eigen::Ref<const Eigen::MatrixXd>& matrix) {
    return matrix.cwiseAbs().rowwise().sum().maxCoeff();
}

}  // namespace

std::vector<double> scales_at(const Problem& problem, std::span<const double> x) {
    std::vector<double> scales(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) scales[i] = scale_at(problem.system().unknowns[i].range, x[i]);
    return scales;
}

double scaled_distance(std::span<const double> a, std::span<const double> b, std::span<const double> scales) {
    double distance = 0;
    for (std::size_t i = 0; i < a.size(); ++i)
        distance = std::max(distance, std::abs(a[i] - b[i]) / scales[i]);
    return distance;
}

std::span<const double> DenseMap::linearize(std::span<const double> x) {
    linearization_.evaluate(x, parameters_);
    return linearization_.residuals();
}

bool DenseMap::factor(std::span<const double> border) {
    solver_.clear();
    linearization_.for_each_slope(
        [&](int row, int column, double slope) { solver_.at(row, column) = slope * stretches_[column]; });
    for (int column = 0; column < std::ssize(border); ++column) solver_.at(n_ - 1, column) = border[column];
    return solver_.factor(scales_);
}

StepSize Polisher::step_from(std::span<const double> x, std::span<const double> parameters) {
    // A coordinate below this share of its scale counts as that large, so that zero can be reached.
    constexpr double smallest_share = 0x1p-40;
    if (problem_.equation_count() != problem_.unknown_count()) return {};
    for (std::size_t i = 0; i < x.size(); ++i)
        scales_[i] = scale_at(problem_.system().unknowns[i].range, x[i]);
    parameters_ = parameters;
    if (!newton_step(x, {}, step_)) return {};
    StepSize size{0};
    for (std::size_t i = 0; i < x.size(); ++i) {
        const double length = std::abs(step_[i]);
        size.scaled = std::max(size.scaled, length / scales_[i]);
        size.relative =
            std::max(size.relative, length / (std::abs(x[i]) + smallest_share * scales_[i] + DBL_MIN));
    }
    return size;
}

bool Polisher::polish(std::vector<double>& x, std::span<const double> parameters, double reach) {
    // A step of 2^-30 leaves an error of about its square. At a multiple root each step is at least half of
    // the last.
    constexpr Convergence rule{
        .most_steps = 32, .negligible = 0x1p-30, .gain = 0.45, .noise = 1e-5, .grace_steps = 7};
    start_ = x;
    return iterate(rule, [&] {
        const StepSize size = step_from(x, parameters);
        if (!std::isfinite(size.scaled)) return size;
        for (std::size_t i = 0; i < x.size(); ++i) x[i] -= step_[i];
        return scaled_distance(x, start_, scales_) <= reach ? size : StepSize{};
    });
}

double Polisher::invert(std::vector<double>& inverse) {
    const std::size_t n = scales_.size();
    inverse.assign(n * n, 0);
    for (std::size_t column = 0; column < n; ++column) {
        inverse[column * n + column] = 1;
        if (!solver_.solve(std::span(inverse).subspan(column * n, n))) return HUGE_VAL;
    }
    std::vector<double>& row_sums = step_;
    row_sums.assign(n, 0);
    linearization_.for_each_slope([&](int row, int, double slope) { row_sums[row] += std::abs(slope); });
    return largest_magnitude(row_sums) * maximum_norm(Eigen::MatrixXd::Map(inverse.data(), n_, n_));
}

double condition_number(const Problem& problem, std::span<const double> x) {
    if (problem.equation_count() == problem.unknown_count()) {
        if (x.size() == 1) return 1;  // Even where the slope overflows.
        Polisher polisher(problem);
        std::vector<double> inverse;
        return std::isfinite(polisher.step_from(x, problem.parameter_values()).scaled)
                   ? polisher.invert(inverse)
                   : HUGE_VAL;
    }
    Linearization linearization(problem);
    linearization.evaluate(x);
    Eigen::MatrixXd jacobian = Eigen::MatrixXd::Zero(problem.equation_count(), problem.unknown_count());
    linearization.for_each_slope([&](int row, int column, double slope) { jacobian(row, column) = slope; });
    const Eigen::MatrixXd transposed = jacobian.transpose();
    const Eigen::MatrixXd inverse = Eigen::MatrixXd(transposed.lazyProduct(jacobian)).lu().solve(transposed);
    return inverse.allFinite() ? maximum_norm(jacobian) * maximum_norm(inverse) : HUGE_VAL;
}

std::vector<double> generic_direction(std::size_t size, int which) {
    std::minstd_rand engine(1'000'003U * static_cast<unsigned>(which + 1));
    std::vector<double> direction(size);
    for (double& component : direction) {
        const double share = 1.5 * static_cast<double>(engine()) / std::minstd_rand::modulus - 0.75;
        component = share + std::copysign(0.25, share);
    }
    return direction;
}

}  // namespace rootsweep
