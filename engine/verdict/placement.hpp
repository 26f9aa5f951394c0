#pragma once

#include <optional>
#include <span>
#include <vector>

#include "numeric/box_evaluator.hpp"
#include "numeric/newton.hpp"
#include "verdict/real.hpp"

namespace rootsweep {

/// Fixed numbers of size 0.25 to 1 and either sign, in no simple relation: a direction in general position.
std::vector<double> generic_direction(std::size_t size, int which);

/// Whether the point is in the box, with each range widened by `margin` of its width.
inline bool is_near_box(const Problem& problem, std::span<const double> x, double margin) {
    return std::ranges::equal(problem.system().unknowns, x, [&](const Unknown& unknown, double value) {
        const double slack = margin * unknown.range.width();
        return unknown.periodic ||
               (value >= unknown.range.low.value - slack && value <= unknown.range.high.value + slack);
    });
}

/// Where a root lies with respect to the box and the conditions.
enum class Placement { inside, on_boundary, outside };

/// For a root known to high precision: what cannot be told from an edge is on it.
Placement place(const Problem& problem, const IntervalVector& root, bool ignore_box);

/// Places roots that are enclosed in doubles. The problem must outlive it. Use one for each thread.
class Placer {
public:
    explicit Placer(const Problem& problem);

    /// Nothing, when it takes more precision to tell.
    std::optional<Placement> operator()(const Box& root, std::span<const Bounds> parameters, bool ignore_box);

private:
    const Problem& problem_;
    Box lows_;
    Box highs_;
    BoxEvaluator conditions_;
};

}  // namespace rootsweep
