#pragma once

#include <array>

#include "study/diagram.hpp"
#include "study/root_map.hpp"

namespace rootsweep {

struct CurveVertex {
    std::array<double, 2> values{};  ///< Of the two parameters.
    std::vector<double> x;
    double frequency = 0;  ///< These two on a Hopf curve.
    std::optional<double> lyapunov_coefficient;
};

/// The folds, or the Hopf points, in the plane of two parameters.
struct BifurcationCurve {
    EventType type = EventType::fold;
    std::vector<CurveVertex> vertices;
    bool closed = false;
    bool is_lost = false;  ///< An end is where it could not be followed further, and no edge.
};

/// A point where such a curve changes its nature.
struct CurveEvent {
    enum class Type {
        cusp,             ///< Two folds meet and vanish.
        bogdanov_takens,  ///< A Hopf curve ends on a fold curve, with frequency 0.
        bautin,           ///< Hopf points change between sub- and supercritical.
    };
    Type type = Type::cusp;
    CurveVertex at;
};

std::string_view name_of(CurveEvent::Type type);

struct BifurcationCurves {
    /// The extended systems have three times the unknowns, and are solved densely.
    static constexpr int most_unknowns = 40;

    std::vector<BifurcationCurve> curves;
    std::vector<CurveEvent> events;
};

/// Follows the curves that cross a few lines through a finished map, or that part cells of it which differ.
/// One that does neither is missed. Empty unless the system is square. A stop gives those that were followed.
BifurcationCurves follow_bifurcations(Engine& engine, const Problem& problem, const Options& options,
                                      const RootMap& map, const Stop& stop = {});

}  // namespace rootsweep
