#pragma once

#include "roots/judge/certificate.hpp"
#include "roots/judge/judge.hpp"
#include "roots/judge/placement.hpp"

namespace rootsweep {

/// Places a certified root with proof. `limit` is near it. A root that
/// cannot be told from an edge of the box or of a condition is on it only if algebra shows that. Otherwise
/// the precision is raised, and if that does not tell either, the placement is `undecided`.
Placement place_with_proof(const Problem& problem, Limit limit, const Certificate& certificate,
                           const JudgeOptions& options);

}  // namespace rootsweep
