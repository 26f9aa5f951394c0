#pragma once

#include <memory>
#include <optional>

#include "verdict/judge.hpp"

namespace rootsweep {

/// The quick way to a verdict, for a simple root of a square system that doubles can resolve: Newton's method
/// in doubles, then Krawczyk's test with f and J from MPFI. Use one for each thread.
class RegularJudge {
public:
    explicit RegularJudge(const Problem& problem);
    ~RegularJudge();

    /// Where Newton's method stops gaining, if that is within `reach` against the scales and may be a simple
    /// root.
    std::optional<std::vector<double>> polish(std::span<const double> point, double reach);

    /// A certified root, inside or outside; or nothing, which proves nothing.
    std::optional<Judgement> certify(std::vector<double> polished, const JudgeOptions& options);

    /// Of the Jacobian in the maximum norm; for a root of full rank; infinite if it overflows. In the
    /// least-squares sense when not square.
    double condition(std::span<const double> x);

private:
    class Work;
    std::unique_ptr<Work> work_;
};

}  // namespace rootsweep
