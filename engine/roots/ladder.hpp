#pragma once

#include "roots/candidate.hpp"
#include "roots/judge/exclusion_test.hpp"
#include "roots/least_squares.hpp"
#include "roots/postponed.hpp"
#include "roots/recorder.hpp"

namespace rootsweep {

/// Polishes one point and judges it, on a ladder of its own. Pure and thread-safe.
Judgement judge_point(const Problem& problem, std::span<const double> point,
                      const JudgeOptions& options = {});

/// The one way from a point to its verdict. Each rung costs more than the one before, and a point leaves at
/// the first that decides:
///
/// 1. It lies in the region of something known, or clearly breaks a condition.
/// 2. It lies on a known curve of solutions, by the rank test in doubles.
/// 3. It is a simple root, by Newton's method and Krawczyk's test (RegularJudge).
/// 4. If the options ask for screening: intervals rule out a root nearby, or it lies on a tail.
/// 5. It is a minimum of the sum of squares that is proved to be no root (LeastSquares).
/// 6. Newton's method in hundreds of bits tells a multiple root from a cluster, a curve, a hole and a near
///    miss (`judge_carefully`).
///
/// Only 3 and 6 ever list a root. The sixth has a budget, which each new finding renews; once that is spent,
/// doubles decide where an endpoint is counted. Spare threads work ahead on 3 and 6, but the labels are those
/// of taking the points one at a time.
class Ladder {
public:
    Ladder(const Problem& problem, int threads, std::size_t capacity, JudgeOptions options);
    Ladder(const Ladder&) = delete;
    Ladder& operator=(const Ladder&) = delete;

    /// An iteration has `converged` at these points, or else they are only suspected to lie near a root.
    std::vector<Label> label_all(std::span<const double> points, bool converged, const Stop& stop);

    /// As in RootTable.
    void postpone();
    std::size_t postponed_count() const { return postponed_ ? postponed_->size() : 0; }
    std::vector<Label> judge_postponed(const Stop& stop);

    const Problem& problem() const { return problem_; }
    Findings& findings() { return findings_; }
    const LeastSquares& least_squares() const { return least_squares_; }
    bool full() const { return recorder_.full(); }

private:
    friend Judgement judge_point(const Problem& problem, std::span<const double> point,
                                 const JudgeOptions& options);

    /// What high precision has said of the points on curves that have one rank in doubles.
    struct CurveRecord {
        int dimension = 0;
        int judged_inside = 0;
        int judged_outside = 0;
    };

    std::size_t workers() const;
    std::size_t fruitless_budget() const { return 4 * allowance_ + 8 * findings_.irregular_count(); }
    void work_ahead(std::vector<Candidate>& candidates) const;
    std::optional<Label> in_doubles(Candidate& next);
    Label exclude(const Candidate& next);
    std::optional<Label> by_region(std::span<const double> x, Evidence weakest);
    Label with_alias(const Candidate& next, const Label& label);
    std::optional<Label> by_known_curve(const RoughVerdict& rough) const;
    std::optional<Label> as_regular_root(Candidate& next);
    std::optional<Label> screened_out(const Candidate& next);
    std::optional<Label> as_minimum(Candidate& next);
    Label record(Judgement judgement, std::optional<ClusterSearch> cluster = {});
    std::optional<Label> without_high_precision(Candidate& next);
    bool seems_hard(Candidate& next);
    void speculate_from(std::span<Candidate> rest);
    std::optional<int> first_region_on(const SpeculativeResult& speculation) const;
    Label in_high_precision(std::span<Candidate> rest);
    void reject(Candidate& next);

    Problem problem_;
    int threads_;
    JudgeOptions options_;  // Its stop is that of the call in hand.
    int allowance_;         // The unit of each budget of judgements in high precision.
    Findings findings_{problem_};
    Recorder recorder_;
    std::optional<Judgement> sole_;  // For `judge_point`, it takes the verdict in place of the recorder.
    Candidate::Tools tools_{problem_};
    Placer placer_{problem_};
    LeastSquares least_squares_{problem_};
    Box parameters_ = bounds_of(problem_.parameters());
    std::size_t excluded_ = 0;
    std::size_t exclusions_ = 0;
    std::map<int, CurveRecord> curves_;
    std::optional<ExclusionTest> exclusion_;
    std::vector<std::pair<std::vector<double>, bool>> tails_;  // Points that were tested, and the answers.
    std::size_t passed_ = 0;
    std::size_t since_last_minimum_ = 0;
    std::size_t fruitless_ = 0;
    std::size_t rejections_ = 0;
    bool postpones_ = false;
    std::optional<Postponed> postponed_;
};

}  // namespace rootsweep
