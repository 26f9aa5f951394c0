#include "numeric/curve.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "numeric/periodic.hpp"
#include "numeric/rewrite.hpp"

namespace rootsweep {
namespace {

constexpr int most_newton_steps = 12;
constexpr double least_cosine_of_turn = 0.99;
constexpr double box_slack = 1e-11;
/// Rounding errors may move a point of an ill-conditioned curve this far. Closer branches are not told apart.
constexpr double blur = 1e-9;
/// Newton's second step against its first. It is 1/2 towards two close branches seen from afar, and below
/// this only when the start is three times nearer to one of them.
constexpr double slowest_contraction = 0.25;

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

/// Along one smooth curve a chord is the mean of the tangents at its ends, to third order, while the tangents
/// differ in the second. A step that has slipped to a parallel branch is off by the gap between them.
bool is_one_arc(const CurvePoint& from, const CurvePoint& to) {
    const double length = distance(from.u, to.u);
    Scaled mean = between(from.tangent, to.tangent, 0.5);
    normalise(mean);
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] = from.u[i] + length * mean[i];
    return distance(mean, to.u) <= length * distance(from.tangent, to.tangent) / 8 + 2 * blur;
}

Scaled ahead_of(const CurvePoint& point, double length) {
    Scaled u = point.u;
    for (std::size_t i = 0; i < u.size(); ++i) u[i] += length * point.tangent[i];
    return u;
}

/// Unlikely to be square to anything.
Scaled generic_heading(int size) {
    Scaled heading(size);
    for (int i = 0; i < size; ++i) heading[i] = std::sin(1.0 + i * i);
    return heading;
}

CurvePoint reversed(CurvePoint point) {
    for (double& entry : point.tangent) entry = -entry;
    return point;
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

Curve::Curve(const Problem& problem, std::span<const double> sizes)
    : problem_(problem),
      size_(problem.unknown_count() - 1),
      knees_(size_ + 1),
      lengths_(size_ + 1, 1),
      along_level_(size_ + 1),
      x_(size_ + 1) {
    along_level_.back() = 1;
    for (int i = 0; i <= size_; ++i) {
        const Range& range = unknown(i).range;
        const double size = i < std::ssize(sizes) && !range.log && !unknown(i).periodic ? sizes[i] : 0;
        if (size > 0 && size < range.width() / 100) knees_[i] = std::max(size, 1e-15 * range.width());
        const double length = scale(i, range.high.value) - scale(i, range.low.value);
        if (length > 0) lengths_[i] = length;
    }
}

double Curve::scale(int coordinate, double x) const {
    const double knee = knees_[coordinate];
    return (unknown(coordinate).range.log ? std::log(x)
            : knee > 0                    ? std::asinh(x / knee)
                                          : x) /
           lengths_[coordinate];
}

double Curve::unscale(int coordinate, double u) const {
    const double knee = knees_[coordinate];
    u *= lengths_[coordinate];
    return unknown(coordinate).range.log ? std::exp(u) : knee > 0 ? knee * std::sinh(u) : u;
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

std::optional<Curve::Barrier> Curve::barrier_at(const Scaled& u) {
    for (int i = size_; i >= 0; --i) {
        if (unknown(i).periodic) continue;
        const Range& range = unknown(i).range;
        if (u[i] < scale(i, range.low.value) - box_slack || u[i] > scale(i, range.high.value) + box_slack)
            return Barrier{Barrier::Kind::range, i};
    }
    load(u);
    wrap_periodic(problem_, x_);
    const std::span<const double> truths = conditions_(x_, problem_.parameter_values());
    const auto failed = std::ranges::find_if(truths, [](double truth) { return truth != 1; });
    if (failed == truths.end()) return std::nullopt;
    return Barrier{Barrier::Kind::condition, static_cast<int>(failed - truths.begin())};
}

std::pair<Scaled, Curve::Barrier> Curve::exit_between(Scaled inside, Scaled outside) {
    constexpr int most_halvings = 48;
    Scaled chord(size_ + 1);
    for (int i = 0; i <= size_; ++i) chord[i] = outside[i] - inside[i];
    for (int halving = 0; halving < most_halvings; ++halving) {
        Scaled middle = between(inside, outside, 0.5);
        Scaled on_curve = middle;
        if (correct(on_curve, chord) && distance(on_curve, middle) <= distance(inside, outside))
            middle = std::move(on_curve);
        (contains(middle) ? inside : outside) = std::move(middle);
    }
    const Barrier barrier = barrier_at(outside).value_or(Barrier{.position = size_});
    if (barrier.kind == Barrier::Kind::condition) return {inside, barrier};

    // Back from the slack to the edge itself.
    const int i = barrier.position;
    const double low = scale(i, unknown(i).range.low.value);
    inside[i] = outside[i] < low ? low : scale(i, unknown(i).range.high.value);
    Scaled normal(size_ + 1);
    normal[i] = 1;
    Scaled exact = inside;
    return {correct(exact, normal) && distance(exact, inside) <= 1000 * box_slack ? exact : inside, barrier};
}

bool Curve::ends_at_domain(const CurvePoint& point) {
    return std::ranges::any_of(std::array{blur, 1000 * blur}, [&](double length) {
        evaluate(ahead_of(point, length));
        return std::isnan(largest_magnitude(linearization_.residuals()));
    });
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
        const double stretch = unknown(column).range.log ? x_[column]
                               : knees_[column] > 0      ? std::hypot(knees_[column], x_[column])
                                                         : 1;
        visit(row, column, slope * lengths_[column] * stretch);
    });
}

bool Curve::factor(const Scaled& normal) {
    solver_.clear();
    for_each_slope([&](int row, int column, double slope) { solver_.at(row, column) = slope; });
    for (int column = 0; column <= size_; ++column) solver_.at(size_, column) = normal[column];
    return solver_.factor();
}

/// Moves `u` onto the curve, within the plane through it that is square to `normal`.
bool Curve::correct(Scaled& u, const Scaled& normal, double step_length, double slowest_start) {
    // Beyond a kink Newton's method swings to and fro by about the step's length, which is no rounding error.
    const double noise = std::min(blur, step_length / 1000) / negligible_step(u);
    const Convergence rule{.most_steps = most_newton_steps, .negligible = 1, .gain = 0.75, .noise = noise};
    std::vector<double> step(size_ + 1);
    double first = 0;
    int steps = 0;
    return iterate(rule, [&]() -> StepSize {
        evaluate(u);
        *std::ranges::copy(linearization_.residuals(), step.begin()).out = 0;
        if (!factor(normal) || !solver_.solve(step)) return {};
        for (int i = 0; i <= size_; ++i) u[i] -= step[i];
        const double size = largest_magnitude(step);
        if (++steps == 1) first = size;
        if (steps == 2 && size > blur && size > slowest_start * first) return {};
        return {size / negligible_step(u)};
    });
}

std::optional<CurvePoint> Curve::describe(Scaled u, const Scaled& heading) {
    evaluate(u);
    CurvePoint point{.u = std::move(u), .tangent = along_level_};
    if (!factor(heading) || !solver_.solve(point.tangent)) return std::nullopt;
    normalise(point.tangent);
    point.rising = point.tangent.back() > 0;
    point.orientation = solver_.determinant_sign();
    point.log2_determinant = solver_.log2_determinant();
    return point;
}

std::optional<CurvePoint> Curve::start(Scaled u, int direction) {
    Scaled heading = along_level_;
    heading.back() = direction;
    return describe(std::move(u), heading);
}

std::optional<CurvePoint> Curve::advance(const CurvePoint& from, double length, Stretch stretch) {
    const Scaled predicted = ahead_of(from, length);
    Scaled u = predicted;
    const double leeway = (stretch == Stretch::corner ? 100 : 0.1) * std::abs(length) + negligible_step(u);
    if (!correct(u, from.tangent, std::abs(length),
                 stretch == Stretch::new_ ? slowest_contraction : HUGE_VAL) ||
        distance(u, predicted) > leeway)
        return std::nullopt;
    std::optional<CurvePoint> point = describe(std::move(u), from.tangent);
    if (!point || (stretch != Stretch::corner && dot(point->tangent, from.tangent) < least_cosine_of_turn) ||
        (stretch == Stretch::new_ && !is_one_arc(from, *point)))
        return std::nullopt;
    if (point->tangent.back() == 0) point->rising = from.rising;
    return point;
}

std::optional<CurvePoint> Curve::turn_corner(const CurvePoint& corner) {
    // Just beyond the kink the Jacobian is that of its far side, and gives the new tangent but for its sign.
    std::optional<CurvePoint> beyond = describe(ahead_of(corner, blur), generic_heading(size_ + 1));
    if (!beyond) return std::nullopt;
    beyond->u = corner.u;
    for (const CurvePoint& from : {*beyond, reversed(*beyond)}) {
        std::optional<CurvePoint> next = advance(from, 10 * blur, Stretch::covered);
        if (next &&
            distance(next->tangent, from.tangent) < distance(reversed(*next).tangent, corner.tangent) / 8)
            return next;
    }
    return std::nullopt;
}

std::vector<CurvePoint> Curve::branch_off(const Scaled& crossing, const CurvePoint& near, double length) {
    // Inverse iteration finds the second null vector of the Jacobian, square to the tangent. The known branch
    // stays clear of a plane that is square to that vector, and the other one cuts it.
    CurvePoint from{.u = crossing, .tangent = left_null_vector(near)};
    from.tangent.push_back(0);
    if (from.tangent.size() == 1 || !factor(near.tangent) || !solver_.solve(from.tangent)) return {};
    normalise(from.tangent);
    std::vector<CurvePoint> points;
    for (const CurvePoint& side : {from, reversed(from)}) {
        if (auto point = advance(side, length, Stretch::corner)) points.push_back(*std::move(point));
    }
    return points;
}

Curve::Cut Curve::at_level(Scaled a, Scaled b, double level) {
    // Beside a turning point the chord is a poor guess, from which Newton's method finds another branch.
    constexpr int most_halvings = 40;
    const double reach = distance(a, b) + blur;
    Scaled chord(size_ + 1);
    for (int halving = 0; halving < most_halvings; ++halving) {
        for (int i = 0; i <= size_; ++i) chord[i] = b[i] - a[i];
        Scaled middle = between(a, b, 0.5);
        if (!correct(middle, chord)) break;
        const bool is_straight = std::abs((middle.back() - a.back()) / chord.back() - 0.5) < 0.05;
        ((middle.back() - level) * chord.back() < 0 ? a : b) = std::move(middle);
        if (is_straight) break;
    }
    const double rise = b.back() - a.back();
    Scaled rough = between(a, b, rise == 0 ? 0 : std::clamp((level - a.back()) / rise, 0.0, 1.0));
    rough.back() = level;
    Scaled u = rough;
    return correct(u, along_level_) && distance(u, rough) <= reach ? Cut{std::move(u)}
                                                                   : Cut{std::move(rough), false};
}

/// One step of inverse iteration on the transpose, which is all but singular.
std::vector<double> Curve::left_null_vector(const CurvePoint& near) {
    evaluate(near.u);
    solver_.clear();
    for_each_slope([&](int row, int column, double slope) { solver_.at(column, row) = slope; });
    std::vector<double> vector = generic_heading(size_ + 1);
    for (int i = 0; i <= size_; ++i) solver_.at(i, size_) = near.tangent[i];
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
