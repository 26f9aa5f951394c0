#pragma once

#include "verdict/judge.hpp"
#include "verdict/refine.hpp"
#include "verdict/regular.hpp"

// The stages of `judge_point`, for a caller that can often stop between them.

namespace rootsweep {

/// How far from a converged endpoint its root may lie, against the scales.
inline constexpr double usual_reach = 0.1;

/// The verdict on a polished point, if it is a simple root that doubles can resolve.
std::optional<Judgement> judge_regular(const Problem& problem, RegularJudge& judge,
                                       std::vector<double> polished, const JudgeOptions& options);

/// The verdict in high precision. A rejected point keeps `Root::precise` when it leads to a hole or a jump.
Judgement judge_carefully(const Problem& problem, std::span<const double> point, double reach,
                          const JudgeOptions& options, const IsKnown& is_known = {});

Judgement judge_limit(const Problem& problem, Limit limit, const JudgeOptions& options);

}  // namespace rootsweep
