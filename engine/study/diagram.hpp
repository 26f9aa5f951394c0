#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "study/cycle.hpp"
#include "study/parameter_axis.hpp"
#include "study/thorough_search.hpp"

namespace rootsweep {

enum class EventType {
    fold,       ///< The branch turns back.
    hopf,       ///< A pair of complex eigenvalues crosses the imaginary axis.
    branch,     ///< Branches cross.
    stability,  ///< It changes in some other way, as by a jump at a kink or through infinity.

    // On a branch of cycles.
    cycle_fold,       ///< It turns back, and a multiplier passes 1.
    period_doubling,  ///< A multiplier passes -1.
    torus,            ///< A pair of complex multipliers passes the unit circle.
    cycle_branch,     ///< Another crosses it, as where a symmetry breaks.
    homoclinic,       ///< It ends in an orbit from a saddle to itself, and its period grows without bound.
    // Where a branch ends.
    box,        ///< It leaves the range of an unknown.
    condition,  ///< It meets a condition.
    domain,     ///< The equations are undefined beyond.
    lost,       ///< It could not be followed further, as at a jump or a cusp.
};

std::string_view name_of(EventType type);

struct Event {
    EventType type = EventType::fold;
    double value = 0;  ///< Of the parameter.
    std::vector<double> x;
    double frequency = 0;                        ///< Of a Hopf point, in radians per unit of time.
    int cause = -1;                              ///< Of an end, the position of the unknown or the condition.
    std::optional<double> lyapunov_coefficient;  ///< Of a Hopf point. See study/hopf.hpp.
    std::shared_ptr<const Cycle>
        cycle;  ///< On a branch of cycles. `x` is a point of it, or a homoclinic orbit's saddle.
};

/// A point for drawing a branch. Most lie between the diagram's values, and are not judged.
struct Vertex {
    double value = 0;
    std::vector<double> x;
    /// Of the stretch from here to the next vertex.
    std::optional<Stability> stability;
};

/// A connected curve of roots, through its folds.
struct Branch {
    std::vector<Vertex> vertices;
    bool closed = false;  ///< A loop: its last vertex is its first.
};

/// A bifurcation diagram.
struct Diagram {
    static constexpr int most_steps = 100'000;

    ParameterAxis axis;
    std::vector<double> values;
    std::vector<PointResult> points;  ///< One for each value; after a stop, for the first values only.
    std::vector<Branch> branches;
    std::vector<Event> events;  ///< By value.
    std::vector<Event> ends;    ///< By value. None is listed at the ends of the axis.
    /// If cycles were followed, those at each value, by rising period.
    std::vector<std::vector<Cycle>> cycles;
    std::vector<CycleBranch> cycle_branches;
    std::size_t cycle_searches =
        0;  ///< The values at which starts were followed in time, to find stable cycles.
    std::size_t unfollowed_cycles =
        0;  ///< Branches that were known to begin somewhere, and were not followed.
    /// The values that a branch of cycles or of profiles passed, and at which its member could not be
    /// computed.
    std::set<double> missed_values;
    /// The roots that lie on no curve that can be followed, and are only joined to their nearest neighbours.
    std::size_t unfollowed = 0;
    std::vector<double> between_values;  ///< Where branches were seen that reach none of the values.
    Assurance assurance;
    std::optional<double> guessed_at;  ///< When following a guess, the value at which it led to a root.
    bool finished = false;
};

/// Called on the working thread, some ten times a second at most, with what is known so far.
using DiagramProgress = std::function<void(const Diagram&)>;

/// Finds the roots at each of `values`, which ascend within the axis, then follows the curve through each
/// root to join them, fill gaps and find the events. With `options.prove` it proves what it can of each
/// value's roots. A stop returns what was found so far.
Diagram scan_diagram(Engine& engine, const Problem& problem, const Options& options,
                     const ParameterAxis& axis, std::vector<double> values,
                     const DiagramProgress& progress = {}, const Stop& stop = {});

/// The one branch that the guess leads to, through its folds. The guess is tried at the problem's own value
/// of the parameter, and then at those nearest to it. Throws InputError unless the system is square.
Diagram follow_guess(Engine& engine, const Problem& problem, const Options& options,
                     const ParameterAxis& axis, std::vector<double> values,
                     const DiagramProgress& progress = {}, const Stop& stop = {});

/// The minima of a fit or a formula at each of `values`. It has no branches and no events.
Diagram scan_minima(Engine& engine, const Problem& problem, const Options& options, const ParameterAxis& axis,
                    std::vector<double> values, const DiagramProgress& progress = {}, const Stop& stop = {});

/// A basin plot with a parameter as one axis. A root moves with the parameter, so a basin is that of a sheet:
/// a stretch of a branch between turning points.
struct ParameterBasins {
    static constexpr std::size_t most_pixels = std::size_t{1} << 26;

    Diagram diagram;  ///< At the centres of the pixels.
    int length = 0;   ///< Pixels along the unknown.
    /// `length` for each of the diagram's values, with both axes ascending. `root` is a root's `sheet`.
    /// Empty after a stop.
    std::vector<Fate> fates;

    /// The picture's row `y` from the top, with the parameter along it or up the picture.
    std::vector<Fate> row(int y, bool parameter_is_horizontal) const;
};

/// `line` is a plane of starts one pixel high, which is swept at `count` values. Throws InputError.
ParameterBasins scan_basins(Engine& engine, const Problem& problem, const Options& options,
                            const ParameterAxis& axis, int count, const Starts& line,
                            const DiagramProgress& progress = {}, const Stop& stop = {});

}  // namespace rootsweep
