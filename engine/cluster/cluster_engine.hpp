#pragma once

#include "cluster/crew.hpp"
#include "sweep/engine.hpp"

namespace rootsweep::cluster {

/// An engine that spreads starts, and the sets of a study, over the crew. `local` is the engine that the
/// crew's first member works with: it also takes what is too small to deal, and lends its device to proofs
/// and traces. Both must outlive this.
std::unique_ptr<Engine> make_cluster_engine(Crew& crew, Engine& local);

}  // namespace rootsweep::cluster
