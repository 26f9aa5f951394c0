#pragma once

#include <optional>

#include "study/point_search.hpp"

namespace rootsweep {

/// What to do at each of many sets of parameter values. No set's result depends on another's.
struct SetWork {
    Options options;
    ParameterSets sets;
    /// `PointSearch::sample` with this effort; or if it is absent, `solve_batch_from_guesses`.
    std::optional<PointSearch::Effort> effort;
    std::span<const double> guesses;
};

/// An Engine that is also this can have whole sets searched *and judged* elsewhere, which is most of a
/// study's time.
class SetSharer {
public:
    virtual ~SetSharer() = default;

    /// Fills the first `results`, and returns how many: all, unless `stop` fell due. `progress` may be empty.
    /// Nothing comes back if the work is better done in the usual way.
    virtual std::optional<std::size_t> share(const Problem& problem, const SetWork& work,
                                             std::span<PointResult> results,
                                             const std::function<void(std::size_t)>& progress,
                                             const Stop& stop) = 0;
};

}  // namespace rootsweep
