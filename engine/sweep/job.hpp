#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "kernel/minima/layout.hpp"
#include "kernel/outcome.hpp"
#include "model/problem.hpp"
#include "sweep/options.hpp"
#include "sweep/region.hpp"

namespace rootsweep {

/// A stretch of one coordinate. With `low == high` the coordinate is fixed.
struct Axis {
    double low = 0;
    double high = 0;
    bool log = false;

    /// The point `share` of the way from low to high.
    double at(double share) const;
    bool operator==(const Axis&) const = default;
};

/// The unknowns' ranges.
std::vector<Axis> search_box(const Problem& problem);

/// Whether the text gives a guess for any unknown.
bool has_guess(const Problem& problem);
/// Each unknown's guess, or else the middle of its range.
std::vector<double> starting_guess(const Problem& problem);
/// The same, but where the `start` lines say at these parameter values. NaN where one is undefined.
std::vector<double> starting_point(const Problem& problem, std::span<const double> parameters);

/// A numbered sequence of starting points. Each is a pure function of this and its index.
struct Starts {
    enum class Kind { sobol, random, grid, plane, given };
    static constexpr int no_axis = -1;

    Kind kind = Kind::sobol;
    std::vector<Axis> box;  ///< One for each unknown. Unused by `given`.
    std::uint64_t seed = 0;
    std::uint64_t grid_points = 0;  ///< `grid`: about this many cover the box.

    /// `plane`: pixel centres, row by row from the top. An unknown on neither axis sits in the middle of its
    /// Axis.
    int width = 0;
    int height = 0;
    int x_axis = no_axis;
    int y_axis = no_axis;
    /// A parameter plane has the positions of two parameters here. Their ranges follow the unknowns' in
    /// `box`, and are the two axes.
    std::vector<int> parameters;
    /// The unknowns that follow their `start` lines when parameters vary. `box` has them at the problem's
    /// own.
    std::vector<int> by_formula;

    std::span<const double> given;  ///< `given`: the starts, one after another.

    std::uint64_t stride =
        1;  ///< Takes only every stride-th start of the sequence. With 0, all are its first.

    /// `count` is the number that will be taken, which a grid must know. `automatic` is Sobol.
    static Starts sampled(Sampler sampler, std::vector<Axis> box, std::uint64_t seed, std::uint64_t count);
    static Starts listed(std::span<const double> points) { return {.kind = Kind::given, .given = points}; }
};

/// Parameter values as a dimension of a sweep: start i uses point (i / starts_per_point) % points.
/// A sampler gives every point the same starts; `plane` and `given` keep counting.
struct ParameterPoints {
    std::span<const double>
        values;  ///< Every parameter's value, point after point. Empty: the problem's own.
    std::uint64_t starts_per_point = 1;
};

struct IndexRange {
    std::uint64_t first = 0;
    std::uint64_t count = 0;

    std::uint64_t end() const { return first + count; }
};

/// How a job solves a large system. It lists its starts, and wants fates and endpoints. Its method is
/// `newton` or `damped`.
struct SparseSolves {
    /// An endpoint is then followed by its certificate, as kernel/sparse/layout.hpp lays it out.
    bool certifies = false;
    /// The parameters that the job's points vary. Each of their values stands for a number that rounds to it.
    std::vector<int> varied;
};

struct Homotopy;
struct Watch;

/// All that a device needs to run any of the starts. What it refers to must outlive the run.
struct Job {
    Iteration iteration;
    Starts starts;
    ParameterPoints points;

    /// Label endpoints against `regions`, and send back those that converged in the box and match none.
    /// Without it, `Outcome::root` means only that the iteration converged, anywhere.
    bool labels = false;
    std::span<const Region> regions;

    bool wants_fates = false;
    bool wants_endpoints = false;
    /// Run on the CPU's built-in kernel at once. The device is opened and the kernel compiled only if the
    /// work lasts, and then they take over. The two kernels need not round alike.
    bool may_stand_in = false;
    /// Follows each start to an attractor, and sends back those that reach none. It replaces `labels`.
    std::shared_ptr<const Watch> watch;
    /// Descends on the problem's objective, in place of iterating on its equations.
    bool descends = false;
    kernel::Holding holding;
    /// Tracks a path from each start, in place of iterating.
    std::shared_ptr<const Homotopy> homotopy;
    std::optional<SparseSolves> sparse;
};

using OutcomeCounts = std::array<std::uint64_t, outcome_count>;

/// The results of consecutive starts. Each start is in one of `region_hits`, `outcomes` and `candidates`.
/// The views are valid during the call that receives them.
struct LaunchResult {
    IndexRange range;
    std::span<const std::uint64_t> region_hits;  ///< One for each region.
    OutcomeCounts outcomes{};
    std::span<const std::uint64_t> candidates;  ///< Indices of starts, ascending.
    std::span<const double> candidate_endpoints;
    std::span<Fate> fates;  ///< One for each start, if wanted. A candidate's is `root` and `no_root`.
    std::span<const double> endpoints;  ///< One for each start, if wanted. Periodic unknowns are wrapped.
};

}  // namespace rootsweep
