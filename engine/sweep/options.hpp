#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "backend/device.hpp"
#include "base/names.hpp"
#include "codegen/method.hpp"
#include "kernel/outcome.hpp"

namespace rootsweep {

enum class Sampler { automatic, sobol, random, grid };

/// How sure the verdict on a root or a minimum is.
enum class Status {
    certified,   ///< An interval test proved that exactly one root is here.
    singular,    ///< A multiple root, as far as high precision can tell.
    unverified,  ///< It holds to working precision, but no test applies: a kink, a domain's edge.
    numerical,   ///< A sparse or a discretised solve converged, and no proof is claimed.
};

/// Why some work ended.
enum class Ending { finished, time_limit, interrupted, table_full };

/// How one start is iterated.
struct Iteration {
    /// `automatic` here means Newton, or `lm` where equations and unknowns differ in number.
    Method method = Method::automatic;
    Precision precision = Precision::automatic;
    /// A start has converged when its step is below this share of each coordinate.
    /// The default suits the precision.
    std::optional<double> tolerance;
    int max_iterations = 100;  ///< At most 65,535.
    double relaxation = 1;     ///< Newton's step is multiplied by this.
    bool keep_in_box = false;  ///< For damped, hybrid and lm.
    std::string
        name;  ///< With `Method::custom`, which of the text's iterations. Empty: the one with no name.
    /// The longest time that a flow is followed, or the most steps of a map. The default adapts.
    std::optional<double> until;
    bool attractors = false;    ///< With a solver's method, the cycles that catch its starts are wanted too.
    double step_allowance = 1;  ///< Multiplies the steps after which a fit's simulation gives up.

    bool operator==(const Iteration&) const = default;
};

struct Options {
    DeviceChoice device;
    Iteration iteration;
    Sampler sampler = Sampler::automatic;
    /// Exactly this many starts, from the sampler alone. Without it `solve` adapts and decides when to stop.
    std::optional<std::uint64_t> starts;
    std::uint64_t seed = 0;
    std::optional<double> time_limit;  ///< Seconds.
    bool prove = false;
    bool guess = true;     ///< The text's guesses are among the starts of a search.
    bool profile = false;  ///< The best fit gets the intervals of its profile likelihoods.

    /// Throws InputError, naming the option and its allowed values.
    void validate() const;
    bool operator==(const Options&) const = default;
};

/// As `--method` spells it: "newton", or "king" for an iteration of the text's.
inline std::string method_name(const Iteration& iteration) {
    return iteration.name.empty() ? std::string(name_of(iteration.method)) : iteration.name;
}

/// What a start with this outcome did: "left the domain of the equations".
std::string_view phrase_of(Outcome outcome);

}  // namespace rootsweep
