#pragma once

#include <map>

#include "minima/minimum_table.hpp"

namespace rootsweep {

/// The minima of the equations' sum of squares that are no roots. They are found and judged as the minima of
/// the same lines in a fit are; this only tells them from roots. The problem must outlive it.
class LeastSquares {
public:
    explicit LeastSquares(const Problem& equations) : equations_(equations) {}

    /// The minimum that lies at or very near `x`, if it is proved to be no root. Valid until the next call.
    const FoundMinimum* minimum_at(std::span<const double> x, const Stop& stop);
    /// The minima with these ids and hits, best first: as they were found, or else tested and described.
    std::vector<Minimum> list(const std::map<int, std::uint64_t>& hits,
                              const std::optional<Stop>& judge_until) const;

private:
    bool is_no_root(const FoundMinimum& found) const;

    const Problem& equations_;
    std::optional<MinimumTable> table_;  // Most systems never need one.
    bool is_too_large_ = false;
    std::map<int, bool> no_roots_;
};

}  // namespace rootsweep
