#include "roots/judge/rank_test.hpp"

#include <cfloat>

namespace rootsweep {
namespace {

// Both against the scales. An isolated root of multiplicity m leaves stride^m, which must exceed the blur.
constexpr double blur = 8e-14;
constexpr double stride = 0.02;

constexpr double log2_dependent = -22;

}  // namespace

RankTest::RankTest(const Problem& problem)
    : problem_(problem),
      model_(problem),
      residuals_(problem.residuals()),
      placer_(problem),
      parameters_(bounds_of(problem.parameters())),
      direction_(generic_direction(problem.unknown_count(), 3)) {}

bool RankTest::may_be_root(const std::vector<double>& x) {
    return std::ranges::all_of(residuals_(box_around(x, blur, scales_), parameters_),
                               [](const interval::Enclosure& value) {
                                   return is_bounded(value.range) && contains(value.range, 0.0);
                               });
}

bool RankTest::settle(std::vector<double>& x) {
    double last = 4 * stride;
    int steps = 0;
    return iterate({.most_steps = 100}, [&]() -> StepSize {
        if (may_be_root(x)) return {0};
        if (!model_.linearise(x, scales_, log2_dependent)) return {};
        const std::vector<double> step = model_.step();
        const double size = largest_magnitude(step);
        if (!(size > 0 && size < 0.95 * last)) return {};
        // Steps that shrink slowly approach a multiple curve, and the rest of their series is taken at once.
        const bool sums = steps++ % 3 == 2 && size > 0.4 * last;
        const double factor = sums ? 1 / (1 - size / last) : 1;
        for (std::size_t i = 0; i < x.size(); ++i) x[i] += factor * step[i] * scales_[i];
        last = sums ? 4 * size : size;
        return {size};
    });
}

RoughVerdict RankTest::assess(std::span<const double> point) {
    scales_ = scales_at(problem_, point);
    std::vector<double> x(point.begin(), point.end());
    if (!settle(x) || !model_.linearise(x, scales_, log2_dependent)) return {};
    RoughVerdict rough{
        .settles = true,
        .inside = placer_(box_around(x, blur, scales_), parameters_, false) != Placement::outside,
        .rank = model_.basis().rank()};
    if (rough.rank == problem_.unknown_count()) return rough;

    std::vector<double> tangent = direction_;
    model_.basis().project_out(tangent);
    const double largest = largest_magnitude(tangent) + DBL_MIN;
    std::vector<double> further(x.size());
    for (const double side : {stride, -stride}) {
        for (std::size_t i = 0; i < x.size(); ++i)
            further[i] = x[i] + side * tangent[i] / largest * scales_[i];
        rough.on_curve = settle(further) && scaled_distance(further, x, scales_) > stride / 2;
        if (rough.on_curve) break;
    }
    return rough;
}

}  // namespace rootsweep
