#include "numeric/problem_curve.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/periodic.hpp"

namespace rootsweep {

ProblemCurve::ProblemCurve(const Problem& problem, std::span<const double> sizes)
    : ProblemMap(problem), Curve(static_cast<ProblemMap&>(*this)), knees_(n_), lengths_(n_, 1), x_(n_) {
    for (int i = 0; i <= size_; ++i) {
        const Range& range = unknown(i).range;
        const double size = i < std::ssize(sizes) && !range.log && !unknown(i).periodic ? sizes[i] : 0;
        if (size > 0 && size < range.width() / 100) knees_[i] = std::max(size, 1e-15 * range.width());
        const double length = scale(i, range.high.value) - scale(i, range.low.value);
        if (length > 0) lengths_[i] = i < size_ ? length / unit_ : length;
    }
}

double ProblemCurve::scale(int coordinate, double x) const {
    const double knee = knees_[coordinate];
    return (unknown(coordinate).range.log ? std::log(x)
            : knee > 0                    ? std::asinh(x / knee)
                                          : x) /
           lengths_[coordinate];
}

double ProblemCurve::unscale(int coordinate, double u) const {
    const double knee = knees_[coordinate];
    u *= lengths_[coordinate];
    return unknown(coordinate).range.log ? std::exp(u) : knee > 0 ? knee * std::sinh(u) : u;
}

Scaled ProblemCurve::scaled(std::span<const double> x, double value) const {
    Scaled u(size_ + 1);
    for (int i = 0; i <= size_; ++i) u[i] = scale(i, i < size_ ? x[i] : value);
    return u;
}

std::vector<double> ProblemCurve::unknowns(const Scaled& u) const {
    std::vector<double> x(size_);
    for (int i = 0; i < size_; ++i) x[i] = wrapped(unknown(i), unscale(i, u[i]));
    return x;
}

Scaled ProblemCurve::nearest_copy(Scaled u, const Scaled& target) const {
    for (int i = 0; i <= size_; ++i)
        u[i] += unknown(i).periodic ? unit_ * std::round((target[i] - u[i]) / unit_) : 0;
    return u;
}

std::optional<Curve::Barrier> ProblemCurve::barrier_at(const Scaled& u) {
    constexpr double slack = 1e-11;  // A curve along a face is inside, however it is rounded.
    for (int i = size_; i >= 0; --i) {
        x_[i] = wrapped(unknown(i), unscale(i, u[i]));
        const double inside =
            std::clamp(u[i], scale(i, unknown(i).range.low.value), scale(i, unknown(i).range.high.value));
        if (!unknown(i).periodic && std::abs(u[i] - inside) > slack) return Barrier{i, inside};
    }
    const std::span<const double> truths = conditions_(x_, parameters_);
    const auto failed = std::ranges::find_if(truths, [](double truth) { return truth != 1; });
    if (failed == truths.end()) return std::nullopt;
    return Barrier{.position = static_cast<int>(failed - truths.begin())};
}

std::span<const double> ProblemCurve::linearize(std::span<const double> u) {
    for (int i = 0; i <= size_; ++i) {
        x_[i] = unscale(i, u[i]);
        stretches_[i] = lengths_[i] * (unknown(i).range.log ? x_[i]
                                       : knees_[i] > 0      ? std::hypot(knees_[i], x_[i])
                                                            : 1);
    }
    return ProblemMap::linearize(x_);
}

/// The state is (u, psi, mu), and the equations are F + mu w = 0, F_u' psi = 0 and w . psi = 1.
std::vector<double> ProblemCurve::moore_residual(const std::vector<double>& state,
                                                 const std::vector<double>& weights) {
    const std::span<const double> values = linearize(state);
    const std::span<const double> psi(state.data() + size_ + 1, size_);
    std::vector<double> residual(state.size());
    for (int i = 0; i < size_; ++i) residual[i] = values[i] + state.back() * weights[i];
    linearization_.for_each_slope([&](int row, int column, double slope) {
        residual[size_ + column] += slope * stretches_[column] * psi[row];
    });
    residual.back() = dot(psi, weights) - 1;
    return residual;
}

std::optional<ProblemCurve::Crossing> ProblemCurve::find_crossing(const CurvePoint& near) {
    // Where branches touch, the system is singular. Its steps then shrink only by a constant factor.
    constexpr int most_steps = 200;
    constexpr double longest_nudge = 1e-8;
    constexpr double widest_gap = 1e-7;  // Rounding alone opens one of about the root of the precision.
    if (is_large()) return std::nullopt;
    const std::vector<double> weights = left_null_vector(near);
    if (weights.empty()) return std::nullopt;
    std::vector<double> state = near.u;
    state.insert(state.end(), weights.begin(), weights.end());
    state.push_back(0);

    const int count = static_cast<int>(state.size());
    LinearSolver solver(count);
    Scaled u;
    double curvature = 0;
    int steps = 0;
    double nudge = longest_nudge;
    const Convergence rule{
        .most_steps = most_steps, .negligible = 1, .gain = 1, .grace_steps = most_newton_steps};
    const bool converged = iterate(rule, [&]() -> StepSize {
        // Differences in the matrix slow the convergence a little, but the residual is exact.
        std::vector<double> step = moore_residual(state, weights);
        curvature = 0;
        for (int column = 0; column + 1 < count; ++column) {
            std::vector<double> beside = state;
            beside[column] += nudge;
            const std::vector<double> other = moore_residual(beside, weights);
            for (int row = 0; row < count; ++row) {
                const double slope = (other[row] - step[row]) / (beside[column] - state[column]);
                solver.at(row, column) = slope;
                if (column <= size_ && row >= size_) curvature = std::max(curvature, std::abs(slope));
            }
        }
        for (int row = 0; row < count; ++row) solver.at(row, count - 1) = row < size_ ? weights[row] : 0;
        if (!solver.factor() || !solver.solve(step)) return {};
        for (int i = 0; i < count; ++i) state[i] -= step[i];
        u.assign(state.begin(), state.begin() + size_ + 1);
        if (steps >= most_newton_steps)
            nudge = std::min(nudge, largest_magnitude({step.data(), u.size()}) / 16);
        // The first steps may move only psi and mu.
        return {std::max(largest_magnitude({step.data(), u.size()}) / negligible_step(u),
                         ++steps < 3 ? 2.0 : 0.0)};
    });
    if (!converged) return std::nullopt;
    const double gap = std::sqrt(std::abs(state.back()) / curvature);
    return Crossing{u, gap <= widest_gap * std::max(0.1, largest_magnitude(u)), steps <= most_newton_steps};
}

}  // namespace rootsweep
