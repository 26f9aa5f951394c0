#pragma once

#include <functional>

#include "minima/minimum_table.hpp"
#include "proof/proof.hpp"
#include "search/random.hpp"
#include "sweep/engine.hpp"

namespace rootsweep {

struct GlobalProofRequest {
    /// Runs descents from these points, and has the table judge where they end.
    std::function<void(const Points&)> descend;
    std::function<void(const Proof&)> progress;  ///< Called a few times a second.
    /// Otherwise long data are not tried, and a proof that is not complete gets no bound.
    bool is_asked_for = false;
};

/// Shows that no point is lower than the table's best minimum, to `global_gap` of its size, by branch and
/// bound. `first` is that minimum as it was judged, if there is one. Lower ones that turn up join the table.
Proof prove_global(Engine& engine, MinimumTable& table, const Minimum* first,
                   const GlobalProofRequest& request, const Stop& stop);

/// A linear fit is convex, so its certified minimum needs no boxes. Nothing for any other.
std::optional<Proof> proof_by_convexity(const Summation& sums, const Minimum& first);

inline constexpr double global_gap = 1e-9;

}  // namespace rootsweep
