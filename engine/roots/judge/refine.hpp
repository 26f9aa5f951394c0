#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "arithmetic/real.hpp"
#include "base/stop.hpp"
#include "model/problem.hpp"

namespace rootsweep {

/// The judge computes with at most this many bits.
inline constexpr Bits precision_cap = 8192;

/// Says whether the caller already knows where Newton's method leads from a point.
using IsKnown = std::function<bool(std::span<const double>)>;

struct RefineOptions {
    std::vector<double> scales;
    double goal = 512;  ///< The bits to which the limit is wanted, against the scales.
    /// Go on to twice as many bits while a coordinate cannot be told from zero.
    bool resolves_zeros = true;
    double reach = 0.1;  ///< Give up this far from the start, against the scales.
    Bits most_precision = precision_cap;
    /// Keep the start's component along each of these, given in scaled unknowns.
    std::vector<std::vector<double>> fixed_directions;
    Stop stop;
    IsKnown is_known;  ///< If set, the iteration gives up at such a point.

    /// The usual options near `x`. Large systems get a lower goal.
    static RefineOptions near(const Problem& problem, const std::vector<double>& x, const Stop& stop);
};

/// Where an iteration in high precision came to rest.
struct Limit {
    RealVector x;
    IntervalVector box;   ///< Holds the exact limit by a wide margin, though without proof.
    double accuracy = 0;  ///< In bits, against the scales.
    bool holds = false;   ///< Every equation is defined there, and zero. If not, it is a hole or a jump.
    bool smooth = false;  ///< It is on no kink, jump or edge of the domain.

    Bits precision() const { return x.front().precision(); }
    bool meets(const Limit& other) const;
    /// Sets `holds` and `smooth`.
    void test(const Problem& problem);
};

/// What doubles cannot hold of a root or a hole.
struct PreciseRoot {
    Limit limit;
    IntervalVector unique_in;  ///< Empty unless it is proved that no other root lies there.
};

/// Newton's method with steps of least length, sped up by Aitken's extrapolation where it converges only
/// linearly. Nothing comes back unless the steps shrink to the goal: no residual is ever held against a
/// tolerance.
std::optional<Limit> refine(const Problem& problem, const RealVector& start, const RefineOptions& options);

/// Refines a start together with a null vector v, on the equations f = 0, J v = 0 and one that fixes the
/// length of v (Leykin, Verschelde and Zhao, 2006). That lowers a root's multiplicity, and so reaches
/// multiple roots that repel Newton's method on f alone. The limit is of the problem's own unknowns, and is
/// tested on its equations.
std::optional<Limit> refine_as_singular(const Problem& problem, RealVector start, RefineOptions options);

/// `refine`, and where that finds no solution, the same along each kink and edge of the domain near the
/// start, and then as a singular root.
std::optional<Limit> locate(const Problem& problem, const RealVector& start, const RefineOptions& options);

}  // namespace rootsweep
