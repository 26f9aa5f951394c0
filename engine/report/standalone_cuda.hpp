#pragma once

#include <string>

#include "model/problem.hpp"
#include "sweep/options.hpp"

namespace rootsweep {

struct StandaloneOptions {
    std::string name = "solver";  ///< Starts every name that the file makes visible.
    bool with_main = false;       ///< Otherwise the file's `main` is compiled only with -DNAME_MAIN.
};

/// One CUDA file that needs no other, with `NAME_solve` for this system, method and precision. It holds the
/// engine's own solver source. Throws InputError for a bad name, or a method that does not suit the system.
std::string standalone_cuda(const Problem& problem, const Iteration& iteration,
                            const StandaloneOptions& options);

/// A valid name made from a file's: "out/heat-flow.cu" gives "heat_flow".
std::string solver_name_for(const std::string& path);

}  // namespace rootsweep
