#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/stop.hpp"
#include "study/point.hpp"
#include "study/quick_proof.hpp"

namespace rootsweep {

/// Judges endpoints at one set of parameter values after another, and merges them into distinct roots.
/// Regular roots pass a quick interval test in doubles; whatever fails it goes to the full judge.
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
    /// Adds the regular root that Newton's method reaches from `guess`, if any.
    void seed(std::span<const double> guess);
    /// The position of the root at or very near `x`, or `no_root`.
    int examine(std::span<const double> x);

private:
    struct Verdict {
        Outcome outcome = Outcome::stalled;
        int root = no_root;
    };

    double gap(int unknown, double a, double b) const;
    bool far_outside(std::span<const double> x) const;
    int recall(std::span<const double> x) const;
    std::optional<Verdict> quick_verdict(std::span<const double> x, QuickProof::Reach reach);
    std::vector<Verdict> full_verdicts(std::span<const double> points);
    Problem exact_problem() const;
    int merge(PointRoot root, std::size_t known);

    const Problem* problem_;
    const ParameterSets* sets_;
    bool ignore_box_;
    Stop stop_;
    int size_;
    std::vector<Axis> box_;
    std::vector<double> periods_;  // 0 for an unknown that has none.
    QuickProof proof_;
    StabilityAnalyser stability_;

    std::size_t set_ = 0;
    PointResult* result_ = nullptr;
    // Boxes that hold one root each, which spare later endpoints the test: their roots, centres and radii.
    std::vector<int> proven_;
    std::vector<double> centres_;
    std::vector<double> radii_;
    std::vector<double> point_;
};

}  // namespace rootsweep
