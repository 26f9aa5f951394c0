#pragma once

#include "minima/minimum.hpp"
#include "model/problem.hpp"
#include "report/data_files.hpp"

namespace rootsweep {

/// PEtab's table of parameters, with the minimum's estimates as the nominal values. The text's parameters are
/// its fixed rows. Where the files carry the problem's own table, its rows keep their priors and other cells.
/// Throws InputError for a name that is no id there.
void write_petab_parameters(const std::string& path, const Problem& problem, const Minimum& minimum,
                            const DataFiles& files);

}  // namespace rootsweep
