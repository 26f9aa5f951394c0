#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "arithmetic/box_evaluator.hpp"
#include "arithmetic/real.hpp"
#include "numeric/newton.hpp"
#include "roots/root.hpp"

namespace rootsweep {

/// Whether the point is in the box, with each range widened by `margin` of its width.
inline bool is_near_box(const Problem& problem, std::span<const double> x, double margin) {
    return std::ranges::equal(problem.system().unknowns, x, [&](const Unknown& unknown, double value) {
        const double slack = margin * unknown.range.width();
        return unknown.periodic ||
               (value >= unknown.range.low.value - slack && value <= unknown.range.high.value + slack);
    });
}

/// `radius` is against the scales.
Box box_around(std::span<const double> x, double radius, std::span<const double> scales);

/// Where a root lies with respect to the box and the conditions.
enum class Placement { inside, on_boundary, outside, undecided };

/// For a root known to high precision that is not certified: what cannot be told from an edge is taken to be
/// on it.
Placement place(const Problem& problem, const IntervalVector& root, bool ignore_box);

/// Sets what follows from the placement of a certified root.
void record_placement(Placement placement, Root& root);

/// Places roots that are enclosed in doubles. The problem must outlive it. Use one for each thread.
class Placer {
public:
    explicit Placer(const Problem& problem);

    /// Nothing, when it takes more precision to tell.
    std::optional<Placement> operator()(const Box& root, std::span<const Bounds> parameters, bool ignore_box);

    /// Whether a condition fails everywhere within `radius` of the point, against the scales.
    bool breaks_a_condition(std::span<const double> x, double radius, std::span<const Bounds> parameters);

    /// For a certified root of a square system, inside or outside. Tries to show that the coordinates that
    /// cannot be told from an edge, or from zero, are exactly that, and then sets them in `root.x`.
    std::optional<Placement> on_face(Root& root, std::span<const Bounds> parameters, bool ignore_box);
    /// Whether the last `on_face` showed this coordinate.
    bool is_exact(int coordinate) const { return pins_[coordinate] != Pin::none; }

private:
    enum class Pin : char { none, low, high, zero };

    bool holds_root(std::span<const Bounds> parameters);
    std::vector<bool> vanishing_equations() const;

    const Problem& problem_;
    Box lows_;
    Box highs_;
    BoxEvaluator conditions_;
    BoxEvaluator residuals_;
    std::vector<Pin> pins_;
    Box face_;
    std::map<std::vector<Pin>, std::vector<bool>> vanishing_;  // On each face, whatever the parameters.
};

}  // namespace rootsweep
