#pragma once

#include "numeric/periodic.hpp"
#include "roots/judge/rank_test.hpp"
#include "roots/judge/regular.hpp"
#include "roots/speculation.hpp"

namespace rootsweep {

/// A point on its way into a table, with the results of the stages that depend on nothing else. They may be
/// computed ahead of its turn, on any thread, or in its turn, to the same effect.
class Candidate {
public:
    /// The evaluators of one thread.
    struct Tools {
        explicit Tools(const Problem& problem) : regular(problem), rank_test(problem) {}

        RegularJudge regular;
        RankTest rank_test;
    };
    struct Polished {
        std::vector<double> x;               ///< Empty where Newton's method finds no simple root.
        std::optional<Judgement> judgement;  ///< Absent too where the root was known.
    };

    Candidate(const Problem& problem, std::span<const double> point, bool converged)
        : x_(point.begin(), point.end()), converged_(converged) {
        wrap_periodic(problem, x_);
    }

    const std::vector<double>& x() const { return x_; }
    bool is_finite() const { return std::isfinite(largest_magnitude(x_)); }
    /// An iteration stopped here. Otherwise the point is only a suspect.
    bool converged() const { return converged_; }
    double reach() const { return converged_ ? usual_reach : 1.5; }
    Evidence weakest_evidence() const { return converged_ ? Evidence::rejection : Evidence::uniqueness; }

    const RoughVerdict& rough(Tools& tools) {
        if (!rough_) rough_ = tools.rank_test.assess(x_);
        return *rough_;
    }
    Polished& polished(Tools& tools, const Findings& known, const JudgeOptions& options) {
        if (polished_) return *polished_;
        Polished& result = polished_.emplace(Polished{x_});
        if (!tools.regular.polish(result.x, reach())) {
            result.x.clear();
        } else if (!known.region_at(result.x, Evidence::uniqueness)) {
            result.judgement = tools.regular.certify(result.x, options);
        }
        return result;
    }
    std::optional<SpeculativeResult>& speculation() { return speculation_; }

private:
    std::vector<double> x_;
    bool converged_;
    std::optional<RoughVerdict> rough_;
    std::optional<Polished> polished_;
    std::optional<SpeculativeResult> speculation_;
};

}  // namespace rootsweep
