#pragma once

#include <span>

#include "formats/json.hpp"
#include "roots/digits.hpp"
#include "roots/solve.hpp"
#include "study/point.hpp"

// Roots and searches as JSON, for every command and for projects. With no `system`, a point is a flat list of
// real coordinates, as a project keeps it.

namespace rootsweep {

/// The unknowns' names, a complex one once.
Json unknowns_json(const System& system);
/// A complex coordinate is [re, im].
Json point_json(const System* system, std::span<const double> x);
Json outcomes_json(const OutcomeCounts& outcomes,
                   std::span<const std::string_view> names = names_of<Outcome>());
Json minimum_json(const System* system, const Minimum& minimum);

/// How much is said of a root.
struct RootDetail {
    enum class Level {
        map,    ///< Its place, status and stability.
        study,  ///< Also its residual and eigenvalues.
        full,   ///< Also its hits, conditioning and enclosure.
    };
    Level level = Level::full;
    std::uint64_t uniform_starts = 0;  ///< A root's share is its hits over these.
    int digits = 0;
};

/// Describes roots. Use one for each thread.
class RootJson {
public:
    RootJson(const Problem& problem, const RootDetail& detail);

    Json operator()(const Root& root);
    /// The members "values" and "roots" of a study's point, and "outcomes" where there is no root.
    void add_point(Json& json, const ParameterSets& sets, std::size_t set, const PointResult& result);

private:
    Json described(const Root& root, const std::optional<Spectrum>& spectrum, NoStability reason);

    const Problem* problem_;
    RootDetail detail_;
    std::string no_dynamics_;
    ShownValues shown_;
};

/// The members that follow "roots".
Json summary_json(const System* system, const Summary& summary, double total_seconds);

/// A search's results as a project keeps them.
Json stored_summary(const Summary& summary);
Summary read_stored_summary(const Json& json);

}  // namespace rootsweep
