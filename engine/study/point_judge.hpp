#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/stop.hpp"
#include "roots/judge/regular.hpp"
#include "study/point.hpp"

namespace rootsweep {

/// Judges endpoints at one set of parameter values after another, and merges them into distinct roots.
/// A study has millions of simple roots, which go straight to RegularJudge. All else climbs the Ladder.
/// Roots are only ever appended, so their positions last. The problem and the sets must outlive it.
/// Use one for each thread.
class PointJudge {
public:
    PointJudge(const Problem& problem, const ParameterSets& sets, bool ignore_box = false, Stop stop = {});

    /// The calls below add to `result`, which belongs to this set.
    void select(std::size_t set, PointResult& result);

    /// Counts the ends of some starts, and corrects their fates, whose `root` becomes a position in the
    /// result.
    void absorb(std::span<const double> endpoints, std::span<Fate> fates);
    /// Counts a start whose root a kernel has certified. False, with nothing counted, if it needs `absorb`.
    bool absorb_certified(const ProvedRoot& proved);
    /// Adds the regular root that Newton's method reaches from `guess`, if any.
    void seed(std::span<const double> guess);
    /// The position of the root at or very near `x`, or `no_root`.
    int examine(std::span<const double> x);
    /// The position of a root that was judged elsewhere, which is appended unless it is known.
    int merge(Root root);

    /// At the selected set. Valid until the next is selected.
    const Problem& exact_problem() { return regular_.problem().exact(); }

private:
    struct Verdict {
        Outcome outcome = Outcome::stalled;
        int root = no_root;
    };

    bool far_outside(std::span<const double> x) const;
    int recall(std::span<const double> x) const;
    std::optional<Verdict> quick_verdict(std::span<const double> x, double reach);
    std::vector<Verdict> full_verdicts(std::span<const double> points, bool screens);

    const Problem& problem_;
    const ParameterSets& sets_;
    JudgeOptions options_;
    int size_;
    RegularJudge regular_;
    StabilityAnalyser stability_;
    RootLookup lookup_{problem_};
    PointResult* result_ = nullptr;
    std::vector<double> point_;
};

}  // namespace rootsweep
