#pragma once

#include "sweep/engine.hpp"

// Many solves of one large system, in the kernel of kernel/sparse.

namespace rootsweep {

/// The engine for so many solves, or null where `SparseNewton` is the quicker or the only way. The choice
/// depends on neither the clock nor the threads, since the kernels do not round alike.
Engine* engine_for_sparse(Engine& engine, const Problem& problem, std::uint64_t solves);

/// The job that does what `SparseNewton::from_start` does, and polishes. A start that ends as
/// `Outcome::singular` may only have met pivots that do not suit it, and is for the host to try again.
Job sparse_job(const Iteration& iteration, Starts starts, SparseSolves solves);

}  // namespace rootsweep
