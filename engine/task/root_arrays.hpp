#pragma once

#include <boost/core/noinit_adaptor.hpp>
#include <map>
#include <string>
#include <vector>

#include "study/point.hpp"

namespace rootsweep {

class RootValues;

/// A task's roots and grids as flat arrays, for callers in other languages. A set is one solve, or one set of
/// parameter values. Where minima are sought, they take the place of the roots.
class RootArrays {
public:
    void add(const Problem& problem, SetOutcome outcome, std::span<const Root> found = {},
             std::span<const Minimum> minima = {});
    void add(const Problem& problem, const ParameterSets& sets, std::span<const PointResult> results,
             int threads = 1);

    /// Some of the sets that the second `add` took, and their results again, less their enclosures.
    ParameterSets sets(std::size_t first, std::size_t count) const;
    std::vector<PointResult> results(const Problem& problem, std::size_t first, std::size_t count,
                                     int threads) const;

    /// Adds the layers "root", "outcome" and "iterations" of some more pixels. A root's number is its id
    /// plus 1.
    void add_pixels(std::span<const Fate> fates);

    /// Their listed coordinates, root after root. They are not zeroed first, so that the threads that fill
    /// them share the cost of new pages.
    std::vector<double, boost::noinit_adaptor<std::allocator<double>>> roots;
    std::vector<int> verdicts;
    std::vector<double> residuals;
    std::vector<std::size_t> offsets{0};  ///< Of each set's first root, and then of the end.
    std::vector<SetOutcome> outcomes;

    /// A larger grid is not kept: it would take gigabytes.
    static constexpr std::size_t most_pixels = std::size_t{1} << 26;
    std::size_t grid_width = 0;
    std::map<std::string, std::vector<std::int32_t>, std::less<>> grid;  ///< Each layer by rows from the top.

private:
    /// For as many roots as the offsets say.
    void make_room(const Problem& problem);
    void put(const RootValues& values, std::size_t position, const auto& found);

    ParameterSets layout_;
    std::vector<double> values_;
    std::vector<std::optional<bool>> complete_;
    // A certified root is rebuilt from the arrays, in a tenth of the memory. Other sets are kept whole.
    std::map<std::size_t, PointResult> unusual_;
};

}  // namespace rootsweep
