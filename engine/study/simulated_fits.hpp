#pragma once

#include "study/many_fits.hpp"

namespace rootsweep {

/// `fit_many` for a fit with a simulation. Each fit has its own experiments, so each is a search of its own,
/// with the same kernel. It also starts from the results of the fits before it.
FitCounts fit_each_simulated(Engine& engine, const Problem& problem, const Options& options,
                             const FitArrays& results, const std::function<void(std::uint64_t)>& progress,
                             const Stop& stop);

}  // namespace rootsweep
