#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "study/stability.hpp"
#include "sweep/job.hpp"
#include "verdict/root.hpp"

namespace rootsweep {

/// Sets of values for some of a problem's parameters. The others keep the problem's values.
struct ParameterSets {
    std::vector<int> varied;         ///< Positions of parameters. It may be empty.
    std::span<const double> values;  ///< One for each of `varied`, set after set. All finite.
    std::size_t count = 0;           ///< Of sets.
    /// A value stands for the shortest decimal that reads back to it, so that 0.1 is exactly a tenth.
    bool as_decimals = false;

    std::span<const double> operator[](std::size_t set) const {
        return values.subspan(set * varied.size(), varied.size());
    }
};

/// A judged root at one set of parameter values.
struct PointRoot : Root {
    std::optional<Spectrum> spectrum;  ///< For `x' =` systems.
    int branch = -1;                   ///< In a diagram, the position of its branch.
    int sheet = -1;  ///< In a diagram, it numbers the stretches of branches between turning points.
};

/// What became of one set of parameter values, in a word.
struct SetOutcome {
    /// `root` if the set has one; otherwise how most of its starts ended.
    Outcome main = Outcome::root;
    /// It has a curve or surface of solutions, which comes before all else.
    bool non_isolated = false;

    static SetOutcome of(bool has_root, bool non_isolated, const OutcomeCounts& starts);
};

/// "non_isolated", or the main outcome's name. It ends in a zero.
std::string_view name_of(SetOutcome outcome);

/// What was found at one set of parameter values.
struct PointResult {
    std::vector<PointRoot> roots;  ///< Distinct, and sorted by their coordinates.
    OutcomeCounts outcomes{};      ///< Of the starts. Where there is no root they say why.
    bool non_isolated = false;     ///< A curve or surface of solutions was met. It is not among `roots`.

    int stable_count() const;
    SetOutcome outcome() const { return SetOutcome::of(!roots.empty(), non_isolated, outcomes); }
    void sort_roots();
};

/// Calls `body(first, last)` on blocks that cover the indices below `count`, several for each thread.
void for_each_block(std::size_t count, int threads,
                    const std::function<void(std::size_t, std::size_t)>& body);

}  // namespace rootsweep
