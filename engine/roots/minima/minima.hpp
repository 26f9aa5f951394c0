#pragma once

#include "roots/solve.hpp"

namespace rootsweep {

/// `solve` for a text that asks for minima. The summary has no roots.
Summary find_minima(Engine& engine, RootTable& table, const Options& options, const SolveProgress& progress,
                    const Stop& stop);

/// A fit with few enough rows to be swept from many starts, and otherwise the problem itself.
Problem with_few_rows(const Problem& problem, std::size_t most_rows);

}  // namespace rootsweep
