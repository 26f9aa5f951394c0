#include "numeric/curve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numeric/periodic.hpp"
#include "numeric/rewrite.hpp"

namespace rootsweep {
namespace {

constexpr int most_newton_steps = 12;
constexpr double least_cosine_of_turn = 0.99;
constexpr double box_slack = 1e-11;

/// A Newton step this short leaves only rounding error behind.
double negligible_step(std::span<const double> u) {
    return 1e-11 + 1e-13 * largest_magnitude(u);
}

void normalise(std::vector<double>& vector) {
    const double size = largest_magnitude(vector);
    for (double& entry : vector) entry /= size;
    const double length = std::sqrt(dot(vector, vector));
    for (double& entry : vector) entry /= length;
}

}  // namespace

double dot(std::span<const double> a, std::span<const double> b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double distance(std::span<const double> a, std::span<const double> b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
    return std::sqrt(sum);
}

Scaled between(const Scaled& a, const Scaled& b, double share) {
    Scaled u = a;
    for (std::size_t i = 0; i < u.size(); ++i) u[i] += share * (b[i] - a[i]);
    return u;
}

Problem with_parameter_as_unknown(const Problem& problem, int parameter, const Range& range) {
    const System& original = problem.system();
    System system{original.graph, original.unknowns, original.parameters, original.equations,
                  original.conditions};
    system.unknowns.push_back({original.parameters[parameter].name, range});
    const NodeId leaf = system.graph.parameter(parameter);
    rewrite(system, [&](NodeId id, const Node&) {
        return id == leaf ? system.graph.unknown(problem.unknown_count()) : no_node;
    });
    return Problem(std::move(system)).with_parameters(problem.parameters());
}

Curve::Curve(const Problem& problem)
    : problem_(problem), size_(problem.unknown_count() - 1), along_level_(size_ + 1), x_(size_ + 1) {
    along_level_.back() = 1;
    for (int i = 0; i <= size_; ++i) {
        const Range& range = unknown(i).range;
        const double length =
            range.log ? std::log(range.high.value) - std::log(range.low.value) : range.width();
        lengths_.push_back(length > 0 ? length : 1);
    }
}

double Curve::scale(int coordinate, double x) const {
    return (unknown(coordinate).range.log ? std::log(x) : x) / lengths_[coordinate];
}

double Curve::unscale(int coordinate, double u) const {
    return unknown(coordinate).range.log ? std::exp(u * lengths_[coordinate]) : u * lengths_[coordinate];
}

Scaled Curve::scaled(std::span<const double> x, double value) const {
    Scaled u(size_ + 1);
    for (int i = 0; i <= size_; ++i) u[i] = scale(i, i < size_ ? x[i] : value);
    return u;
}

std::vector<double> Curve::unknowns(const Scaled& u) const {
    std::vector<double> x(size_);
    for (int i = 0; i < size_; ++i) x[i] = wrapped(unknown(i), unscale(i, u[i]));
    return x;
}

double Curve::separation(const Scaled& a, const Scaled& b) const {
    double sum = 0;
    for (int i = 0; i <= size_; ++i) {
        const double gap = unknown(i).periodic ? std::remainder(a[i] - b[i], 1.0) : a[i] - b[i];
        sum += gap * gap;
    }
    return std::sqrt(sum);
}

bool Curve::contains(const Scaled& u) {
    for (int i = 0; i <= size_; ++i) {
        if (unknown(i).periodic) continue;
        const Range& range = unknown(i).range;
        if (u[i] < scale(i, range.low.value) - box_slack || u[i] > scale(i, range.high.value) + box_slack)
            return false;
    }
    load(u);
    wrap_periodic(problem_, x_);
    return std::ranges::all_of(conditions_(x_, problem_.parameter_values()),
                               [](double truth) { return truth == 1; });
}

void Curve::load(const Scaled& u) {
    for (int i = 0; i <= size_; ++i) x_[i] = unscale(i, u[i]);
}

void Curve::evaluate(const Scaled& u) {
    load(u);
    linearization_.evaluate(x_);
}

/// By the scaled coordinates.
template <class Visit>
void Curve::for_each_slope(const Visit& visit) const {
    linearization_.for_each_slope([&](int row, int column, double slope) {
        visit(row, column, slope * lengths_[column] * (unknown(column).range.log ? x_[column] : 1));
    });
}

bool Curve::factor(const Scaled& normal) {
    solver_.clear();
    for_each_slope([&](int row, int column, double slope) { solver_.at(row, column) = slope; });
    for (int column = 0; column <= size_; ++column) solver_.at(size_, column) = normal[column];
    return solver_.factor();
}

/// Moves `u` onto the curve, within the plane through it that is square to `normal`.
bool Curve::correct(Scaled& u, const Scaled& normal) {
    std::vector<double> step(size_ + 1);
    return iterate({.most_steps = most_newton_steps, .negligible = 1, .gain = 0.75}, [&]() -> StepSize {
        evaluate(u);
        *std::ranges::copy(linearization_.residuals(), step.begin()).out = 0;
        if (!factor(normal) || !solver_.solve(step)) return {};
        for (int i = 0; i <= size_; ++i) u[i] -= step[i];
        return {largest_magnitude(step) / negligible_step(u)};
    });
}

std::optional<CurvePoint> Curve::describe(Scaled u, const Scaled& heading) {
    evaluate(u);
    CurvePoint point{.u = std::move(u), .tangent = along_level_};
    if (!factor(heading) || !solver_.solve(point.tangent)) return std::nullopt;
    normalise(point.tangent);
    point.orientation = solver_.determinant_sign();
    point.log2_determinant = solver_.log2_determinant();
    return point;
}

std::optional<CurvePoint> Curve::start(Scaled u, int direction) {
    Scaled heading = along_level_;
    heading.back() = direction;
    return describe(std::move(u), heading);
}

std::optional<CurvePoint> Curve::advance(const CurvePoint& from, double length, Bend bend) {
    Scaled predicted = from.u;
    for (int i = 0; i <= size_; ++i) predicted[i] += length * from.tangent[i];
    Scaled u = predicted;
    const double leeway = (bend == Bend::smooth ? 0.1 : 100) * length + negligible_step(u);
    if (!correct(u, from.tangent) || distance(u, predicted) > leeway) return std::nullopt;
    std::optional<CurvePoint> point = describe(std::move(u), from.tangent);
    if (point && bend == Bend::smooth && dot(point->tangent, from.tangent) < least_cosine_of_turn)
        return std::nullopt;
    return point;
}

std::optional<Scaled> Curve::at_level(Scaled a, Scaled b, double level) {
    // Beside a turning point the chord is a poor guess, from which Newton's method finds another branch.
    constexpr int most_halvings = 40;
    Scaled chord(size_ + 1);
    for (int halving = 0; halving < most_halvings; ++halving) {
        for (int i = 0; i <= size_; ++i) chord[i] = b[i] - a[i];
        Scaled middle = between(a, b, 0.5);
        if (!correct(middle, chord)) break;
        const bool is_straight = std::abs((middle.back() - a.back()) / chord.back() - 0.5) < 0.05;
        ((middle.back() - level) * chord.back() < 0 ? a : b) = std::move(middle);
        if (is_straight) break;
    }
    Scaled u = between(a, b, (level - a.back()) / (b.back() - a.back()));
    u.back() = level;
    return correct(u, along_level_) ? std::optional(std::move(u)) : std::nullopt;
}

/// One step of inverse iteration on the transpose, which is all but singular.
std::vector<double> Curve::left_null_vector(const CurvePoint& near) {
    evaluate(near.u);
    solver_.clear();
    for_each_slope([&](int row, int column, double slope) { solver_.at(column, row) = slope; });
    std::vector<double> vector(size_ + 1);
    for (int i = 0; i <= size_; ++i) {
        solver_.at(i, size_) = near.tangent[i];
        vector[i] = std::sin(1.0 + i * i);  // Unlikely to be square to anything.
    }
    if (!solver_.factor() || !solver_.solve(vector)) return {};
    vector.pop_back();
    normalise(vector);
    return vector;
}

/// The state is (u, psi, mu), and the equations are F + mu w = 0, F_u' psi = 0 and w . psi = 1.
std::vector<double> Curve::moore_residual(const std::vector<double>& state,
                                          const std::vector<double>& weights) {
    evaluate(state);
    const std::span<const double> psi(state.data() + size_ + 1, size_);
    std::vector<double> residual(state.size());
    for (int i = 0; i < size_; ++i) residual[i] = linearization_.residuals()[i] + state.back() * weights[i];
    for_each_slope([&](int row, int column, double slope) { residual[size_ + column] += slope * psi[row]; });
    residual.back() = dot(psi, weights) - 1;
    return residual;
}

std::optional<Curve::Crossing> Curve::find_crossing(const CurvePoint& near) {
    constexpr double nudge = 1e-8;
    constexpr double widest_gap = 1e-7;  // Rounding alone opens one of about the root of the precision.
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
    const bool converged = iterate({.most_steps = most_newton_steps, .negligible = 1}, [&]() -> StepSize {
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
        // The first steps may move only psi and mu.
        return {std::max(largest_magnitude({step.data(), u.size()}) / negligible_step(u),
                         ++steps < 3 ? 2.0 : 0.0)};
    });
    if (!converged) return std::nullopt;
    const double gap = std::sqrt(std::abs(state.back()) / curvature);
    return Crossing{u, gap <= widest_gap * std::max(0.1, largest_magnitude(u))};
}

}  // namespace rootsweep
