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

std::span<const double> ProblemMap::linearize(std::span<const double> x) {
    linearization_.evaluate(x, parameters_);
    return linearization_.residuals();
}

ProblemMap::ProblemMap(Problem problem) : problem_(std::move(problem)) {
    if (problem_.system().is_large)
        sparse_ = std::make_unique<SparseSolver<double>>(n_, problem_.equation_count() < n_);
}

void ProblemMap::load_sparse(std::span<const double> border) {
    sparse_->clear();
    linearization_.for_each_slope(
        [&](int row, int column, double slope) { sparse_->add(row, column, slope * stretches_[column]); });
    for (int row = 0; const Equation& equation : problem_.system().equations) {
        if (equation.rate_of) sparse_->add(row, *equation.rate_of, -shift_);
        ++row;
    }
    for (int column = 0; column < std::ssize(border); ++column) sparse_->add(n_ - 1, column, border[column]);
}

bool ProblemMap::newton_step(std::span<const double> x, std::span<const double> border,
                             std::vector<double>& step) {
    if (!sparse_ || border.empty()) return ResidualMap::newton_step(x, border, step);
    const std::span<const double> residuals = linearize(x);
    step.assign(residuals.begin(), residuals.end());
    step.resize(x.size());
    load_sparse(border);
    return sparse_->solve_by_old_factors(step) || (sparse_->factor(scales_) && sparse_->solve(step));
}

bool ProblemMap::factor(std::span<const double> border) {
    if (sparse_) {
        load_sparse(border);
        return sparse_->factor(scales_);
    }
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
        if (!solve(std::span(inverse).subspan(column * n, n), false)) return HUGE_VAL;
    }
    return jacobian_norm() * maximum_norm(Eigen::MatrixXd::Map(inverse.data(), n_, n_));
}

double Polisher::jacobian_norm() {
    std::vector<double>& row_sums = step_;
    row_sums.assign(n_, 0);
    linearization_.for_each_slope([&](int row, int, double slope) { row_sums[row] += std::abs(slope); });
    return largest_magnitude(row_sums);
}

// Hager (1984): the signs of a row of the inverse lead to a row with a larger sum.
double Polisher::estimate_condition() {
    constexpr int rounds = 3;
    std::vector<double> vector = generic_direction(n_, 0);
    double norm = 0;
    for (int round = 0; round < rounds; ++round) {
        for (double& entry : vector) entry = std::copysign(1.0, entry);
        if (!solve(vector, false)) return HUGE_VAL;
        const auto row = std::ranges::max_element(vector, {}, [](double entry) { return std::abs(entry); });
        norm = std::max(norm, std::abs(*row));
        std::ranges::fill(vector, 0);
        *row = 1;
        if (!solve(vector, true)) return HUGE_VAL;
    }
    return norm * jacobian_norm();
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
