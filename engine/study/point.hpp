#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "minima/minimum.hpp"
#include "roots/root.hpp"
#include "roots/stability.hpp"
#include "sweep/job.hpp"

namespace rootsweep {

/// Sets of values for some of a problem's parameters. The others keep the problem's values.
struct ParameterSets {
    std::vector<int> varied;         ///< Positions of parameters. It may be empty.
    std::span<const double> values;  ///< One for each of `varied`, set after set. All finite.
    std::size_t count = 0;           ///< Of sets.
    /// A value stands for the shortest decimal that reads back to it, so that 0.1 is exactly a tenth.
    bool as_decimals = false;
    /// If they are a piece of a study, the sets that it is known to have in all. The choice of a kernel goes
    /// by that, so that it does not depend on how ranks share the work.
    std::size_t study_size = 0;

    std::span<const double> operator[](std::size_t set) const {
        return values.subspan(set * varied.size(), varied.size());
    }
};

/// A judged root at one set of parameter values.
struct PointRoot : Root {
    std::optional<Spectrum> spectrum;  ///< For `x' =` systems.
    NoStability no_stability = NoStability::none;
    int branch = -1;  ///< In a diagram, the position of its branch.
    int sheet = -1;   ///< In a diagram, it numbers the stretches of branches between turning points.
};

/// What became of one set of parameter values, in a word.
struct SetOutcome {
    /// `root` if the set has one; otherwise how most of its starts ended.
    Outcome main = Outcome::root;
    /// It has a curve or surface of solutions, which comes before all else.
    bool non_isolated = false;
    /// It has no root, and `main` does not say why: the judge ran out of time, or no start was tried.
    enum class Gap : unsigned char { none, undecided, unsearched } gap = Gap::none;
    bool has_minima = false;  ///< What it has, where `main` is `root`, are a fit's or a formula's minima.

    static SetOutcome of(bool has_root, bool non_isolated, const OutcomeCounts& starts);
};

/// "minimum", "non_isolated", the gap's name, or the main outcome's name. It ends in a zero.
std::string_view name_of(SetOutcome outcome);

/// What was found at one set of parameter values.
struct PointResult {
    std::vector<Minimum> minima;   ///< Of a fit or a formula, best first. It then has no roots.
    std::vector<PointRoot> roots;  ///< Distinct, and sorted by their coordinates.
    OutcomeCounts outcomes{};      ///< Of the starts. Where there is no root they say why.
    bool non_isolated = false;     ///< A curve or surface of solutions was met. It is not among `roots`.
    bool is_searched = true;       ///< Not where a scan follows one solution alone.
    std::optional<bool>
        complete;                ///< In a batch, or where a proof was asked for: these are proved to be all.
    std::uint32_t unjudged = 0;  ///< Doubtful endpoints that high precision had no time for.
    /// RootLookup's own: a key and a position for each of the first roots, by rising key.
    std::vector<std::pair<double, int>> lookup;

    /// Of its roots or its minima.
    std::size_t count() const { return roots.size() + minima.size(); }
    int stable_count() const;
    SetOutcome outcome() const;
    void sort_roots();
};

/// Finds the roots of a result that may lie near a point, in a time that hardly grows with their number. A
/// root's key is its shadow on a line in general position. The problem must outlive it.
class RootLookup {
public:
    explicit RootLookup(const Problem& problem) : unknowns_(problem.system().unknowns) {}

    /// Calls `visit(position)` for each root within `reach` of x, as a share of the ranges, and for some
    /// others.
    template <class Visit>
    void for_each_near(PointResult& result, std::span<const double> x, double reach,
                       const Visit& visit) const {
        if (result.roots.size() < fewest_keyed) {
            for (int position = 0; position < std::ssize(result.roots); ++position) visit(position);
            return;
        }
        for (const auto& [key, position] : near(result, x, reach)) visit(position);
    }

private:
    static constexpr std::size_t fewest_keyed = 16;

    double key_of(std::span<const double> x) const;
    std::span<const std::pair<double, int>> near(PointResult& result, std::span<const double> x,
                                                 double reach) const;

    std::span<const Unknown> unknowns_;
};

/// The indices below `count`, ordered so that any first few are spread evenly: the ends, the middle, the
/// quarters...
std::vector<std::size_t> coarse_to_fine(std::size_t count);

/// Calls `body(first, last)` on blocks that cover the indices below `count`, several for each thread.
void for_each_block(std::size_t count, int threads,
                    const std::function<void(std::size_t, std::size_t)>& body);

}  // namespace rootsweep
