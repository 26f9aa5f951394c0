#pragma once

#include "minima/minimum.hpp"
#include "model/problem.hpp"

namespace rootsweep {

/// PEtab's table of parameters, with the minimum's estimates as the nominal values. The text's parameters are
/// its fixed rows. Throws InputError for a name that is no id there.
void write_petab_parameters(const std::string& path, const Problem& problem, const Minimum& minimum);

}  // namespace rootsweep
