#pragma once

#include <map>
#include <string>
#include <vector>

#include "study/point.hpp"

namespace rootsweep {

/// A task's roots and grids as flat arrays, for callers in other languages. A set is one solve, or one set of
/// parameter values.
class RootArrays {
public:
    void add(std::span<const Root> found, SetOutcome outcome);
    void add(const ParameterSets& sets, std::span<const PointResult> results, int threads = 1);

    /// Some of the sets that the second `add` took, and their results again, less their enclosures.
    ParameterSets sets(std::size_t first, std::size_t count) const;
    std::vector<PointResult> results(const Problem& problem, std::size_t first, std::size_t count) const;

    /// Adds the layers "root", "outcome" and "iterations" of some more pixels. A root's number is its id
    /// plus 1.
    void add_pixels(std::span<const Fate> fates);

    std::vector<double> roots;  ///< Their coordinates, root after root.
    std::vector<int> verdicts;
    std::vector<double> residuals;
    std::vector<std::size_t> offsets{0};  ///< Of each set's first root, and then of the end.
    std::vector<SetOutcome> outcomes;

    /// A larger grid is not kept: it would take gigabytes.
    static constexpr std::size_t most_pixels = std::size_t{1} << 26;
    std::size_t grid_width = 0;
    std::map<std::string, std::vector<std::int32_t>, std::less<>> grid;  ///< Each layer by rows from the top.

private:
    void add_root(const Root& root);

    ParameterSets layout_;
    std::vector<double> values_;
    // A certified root is rebuilt from the arrays, in a tenth of the memory. Other sets are kept whole.
    std::map<std::size_t, PointResult> unusual_;
};

}  // namespace rootsweep
