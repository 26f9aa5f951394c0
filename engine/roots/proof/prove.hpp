#pragma once

#include <functional>

#include "proof/proof.hpp"
#include "roots/root_table.hpp"
#include "sweep/engine.hpp"

namespace rootsweep {

/// What reaching a RootBound proves.
Proof proof_by_count(const RootTable& table);

/// Interval branch and prune over the box. Roots that it turns up join the table.
/// Ends when nothing is left to decide or `stop` falls due. `progress` is called a few times a second,
/// without `undecided`. A short proof runs on the host and waits for no compiler.
Proof prove(Engine& engine, RootTable& table, const std::function<void(const Proof&)>& progress = {},
            const Stop& stop = {});

}  // namespace rootsweep
