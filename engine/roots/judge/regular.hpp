#pragma once

#include <optional>

#include "arithmetic/double_double.hpp"
#include "arithmetic/interval_evaluator.hpp"
#include "numeric/krawczyk.hpp"
#include "numeric/sparse_krawczyk.hpp"
#include "numeric/varied_problem.hpp"
#include "roots/judge/judge.hpp"
#include "roots/judge/placement.hpp"

namespace rootsweep {

/// One unknown, real or complex: only then has a root a multiplicity.
bool has_one_unknown(const System& system);

/// What a kernel has proved by Krawczyk's test: exactly one root is within `radii` of x, and it is within
/// `errors`. Those are at most a 128th of the radii, which are at least 2^-42 of the coordinates.
struct ProvedRoot {
    std::span<const double> x;
    std::span<const double> errors;
    std::span<const double> radii;
    double residual = 0;
};

/// Judges a simple root of a square system, for `solve` and the studies alike. It climbs only as far as the
/// case needs:
///
/// 1. Newton's method in doubles.
/// 2. Krawczyk's test in intervals of doubles, on about the widest box that passes.
/// 3. The residuals in pairs of doubles, or else in MPFI, where rounding errors blur the root or its last
/// digit is wanted.
/// 4. The whole root in MPFR, to tell a tiny coordinate from zero, or a root near an edge from one on it.
///
/// A large system has no fourth rung. Its test takes the sparse factors, or up to 2,000 unknowns the inverse
/// if that is needed. Where neither passes, a point at which Newton's method has converged is `numerical`.
///
/// The problem must outlive it. Use one for each thread.
class RegularJudge {
public:
    explicit RegularJudge(const Problem& problem);

    /// As `VariedProblem::set_parameters`.
    void set_parameters(std::span<const int> varied, std::span<const double> values, bool as_decimals);
    VariedProblem& problem() { return varied_; }

    /// As `Polisher::polish`. Periodic unknowns are wrapped.
    bool polish(std::vector<double>& x, double reach);
    /// Whether the residuals are zero or Newton's step is short. It proves nothing.
    bool seems_near_root(std::span<const double> x);
    /// Call it straight after `polish`, whose factors it uses. A certified root, inside or outside; or
    /// nothing, which proves nothing.
    std::optional<Judgement> certify(std::span<const double> polished, const JudgeOptions& options);
    /// The same from a proof that is done. Nothing if the root is too near an edge, or beyond its period.
    std::optional<Judgement> adopt(const ProvedRoot& proved, const JudgeOptions& options);

private:
    std::optional<Placement> climb(Root& root, const JudgeOptions& options);
    std::optional<Placement> climb_with_inverse(Root& root, const JudgeOptions& options);
    std::optional<Placement> climb_with_factors(Root& root, const JudgeOptions& options);
    std::optional<Judgement> accept_numerically(const JudgeOptions& options);
    std::optional<Placement> place_in_doubles(Root& root, const JudgeOptions& options);
    std::optional<Placement> place_to_last_digit(Root& root, const JudgeOptions& options);
    bool correct_in_doubles();
    bool correct_in_double_doubles();
    bool correct_in_mpfi();
    bool correct_precisely();
    bool contracts();
    bool find_box();
    double growth() const;
    bool narrow_small_unknowns();
    std::optional<Placement> enclose(Root& root, const JudgeOptions& options);
    bool is_sharp(const Root& root) const;
    bool is_resolved(const Root& root, bool tried_face) const;
    bool refine_with_inverse(Root& root);
    std::optional<Placement> sharpen(Root& root, std::optional<Placement> placement,
                                     const JudgeOptions& options);

    const Problem& problem_;
    int n_;
    VariedProblem varied_;
    Polisher polisher_;
    Evaluator residuals_;
    BoxEvaluator residual_ranges_;
    BoxEvaluator slope_ranges_;
    std::optional<DoubleDoubleEvaluator> long_residuals_;
    std::optional<IntervalEvaluator> precise_residuals_;
    std::optional<IntervalEvaluator> refining_residuals_;
    Placer placer_;
    Krawczyk<MidRadius, double> test_;
    SparseKrawczyk sparse_test_{problem_};

    std::vector<double> x_;
    Box point_;
    std::vector<double> radii_;
    Box box_;  // Around x_, for which test_ has the spread.
    std::vector<double> correction_;
    std::vector<double> largest_error_;
};

}  // namespace rootsweep
