#include "numeric/curve.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "numeric/newton.hpp"

namespace rootsweep {
namespace {

/// A step may turn by eight degrees.
constexpr double least_cosine_of_turn = 0.99;
/// Newton's second step against its first. It is 1/2 towards two close branches seen from afar, and below
/// this only when the start is three times nearer to one of them.
constexpr double slowest_contraction = 0.25;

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
    return distance(mean, to.u) <= length * distance(from.tangent, to.tangent) / 8 + 2 * Curve::blur;
}

Scaled ahead_of(const CurvePoint& point, double length) {
    Scaled u = point.u;
    for (std::size_t i = 0; i < u.size(); ++i) u[i] += length * point.tangent[i];
    return u;
}

Scaled unit_vector(std::size_t size, std::size_t axis) {
    Scaled vector(size);
    vector[axis] = 1;
    return vector;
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

Scaled chord_of(const Scaled& from, Scaled to) {
    std::ranges::transform(to, from, to.begin(), std::minus());
    return to;
}

Scaled between(const Scaled& a, const Scaled& b, double share) {
    Scaled u = a;
    for (std::size_t i = 0; i < u.size(); ++i) u[i] += share * (b[i] - a[i]);
    return u;
}

double Curve::negligible_step(std::span<const double> u) {
    return 1e-11 + 1e-13 * largest_magnitude(u);
}

std::pair<Scaled, Curve::Barrier> Curve::exit_between(Scaled inside, Scaled outside) {
    constexpr int most_halvings = 48;
    const Scaled chord = chord_of(inside, outside);
    for (int halving = 0; halving < most_halvings; ++halving) {
        Scaled middle = between(inside, outside, 0.5);
        Scaled on_curve = middle;
        if (correct(on_curve, chord) && distance(on_curve, middle) <= distance(inside, outside))
            middle = std::move(on_curve);
        (contains(middle) ? inside : outside) = std::move(middle);
    }
    const Barrier barrier = barrier_at(outside).value_or(Barrier());
    if (!barrier.end) return {inside, barrier};

    // A barrier allows for rounding, so go back to the end of the range itself.
    inside[barrier.position] = *barrier.end;
    Scaled exact = inside;
    const bool is_on_curve = correct(exact, unit_vector(exact.size(), barrier.position));
    return {is_on_curve && distance(exact, inside) <= 10 * blur ? exact : inside, barrier};
}

bool Curve::ends_at_domain(const CurvePoint& point) {
    return std::ranges::any_of(std::array{blur, 1000 * blur}, [&](double length) {
        return std::isnan(largest_magnitude(map_.linearize(ahead_of(point, length))));
    });
}

/// Moves `u` onto the curve, within the plane through it that is square to `normal`.
bool Curve::correct(Scaled& u, const Scaled& normal, double step_length, double slowest_start) {
    // Beyond a kink Newton's method swings to and fro by about the step's length, which is no rounding error.
    const double noise = std::min(blur, step_length / 1000) / negligible_step(u);
    const Convergence rule{.most_steps = most_newton_steps, .negligible = 1, .gain = 0.75, .noise = noise};
    std::vector<double> step;
    double first = 0;
    int steps = 0;
    return iterate(rule, [&]() -> StepSize {
        if (!map_.newton_step(u, normal, step)) return {};
        for (std::size_t i = 0; i < u.size(); ++i) u[i] -= step[i];
        const double size = largest_magnitude(step);
        if (++steps == 1) first = size;
        if (steps == 2 && size > blur && size > slowest_start * first) return {};
        return {size / negligible_step(u)};
    });
}

std::optional<CurvePoint> Curve::describe(Scaled u, const Scaled& heading) {
    map_.linearize(u);
    Scaled tangent = unit_vector(u.size(), u.size() - 1);
    if (!map_.factor(heading) || !map_.solve(tangent, false)) return std::nullopt;
    normalise(tangent);
    const bool rising = tangent.back() > 0;
    return CurvePoint{std::move(u), std::move(tangent), map_.determinant(), rising};
}

std::optional<CurvePoint> Curve::start(Scaled u, int direction) {
    Scaled heading(u.size());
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
    std::optional<CurvePoint> beyond =
        describe(ahead_of(corner, blur), generic_direction(corner.u.size(), 8));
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
    // For a map that has no transpose. Almost any right side leads to that vector.
    if (from.tangent.empty()) from.tangent = generic_direction(near.u.size() - 1, 8);
    from.tangent.push_back(0);
    if (!map_.solve(from.tangent, false)) return {};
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
    for (int halving = 0; halving < most_halvings; ++halving) {
        const Scaled chord = chord_of(a, b);
        Scaled middle = between(a, b, 0.5);
        if (!correct(middle, chord)) break;
        const bool is_straight = std::abs((middle.back() - a.back()) / chord.back() - 0.5) < 0.05;
        ((middle.back() - level) * chord.back() < 0 ? a : b) = std::move(middle);
        if (is_straight) break;
    }
    const double rise = b.back() - a.back();
    Scaled guess = between(a, b, rise == 0 ? 0 : std::clamp((level - a.back()) / rise, 0.0, 1.0));
    guess.back() = level;
    Scaled u = guess;
    const bool is_regular = correct(u, unit_vector(u.size(), u.size() - 1)) && distance(u, guess) <= reach;
    return {std::move(is_regular ? u : guess), is_regular};
}

/// One step of inverse iteration on the transpose, which is all but singular. The map keeps the factors.
std::vector<double> Curve::left_null_vector(const CurvePoint& near) {
    map_.linearize(near.u);
    std::vector<double> vector = generic_direction(near.u.size(), 8);
    if (!map_.factor(near.tangent) || !map_.solve(vector, true)) return {};
    vector.pop_back();
    normalise(vector);
    return vector;
}

}  // namespace rootsweep
