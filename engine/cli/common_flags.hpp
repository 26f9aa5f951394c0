#pragma once

#include <vector>

#include "cli/arguments.hpp"
#include "cli/command.hpp"
#include "io/project.hpp"

namespace rootsweep::cli {

/// Those of every command that reads a system.
std::vector<Flag> common_flags();

/// Lays the common flags over a project's settings. Of a list of methods or precisions it takes the first.
void apply_common_flags(const Arguments& arguments, Setup& setup);

/// `base` with each combination of the methods and precisions that the flags list.
std::vector<Iteration> listed_iterations(const Arguments& arguments, const Iteration& base);

/// The flag `--at x=1.5`, for a command that starts from a point.
Flag at_flag(std::string help);
/// Adds the coordinates that `--at` gives.
void read_at_flag(const Arguments& arguments, const System& system,
                  std::map<std::string, double>& coordinates);

}  // namespace rootsweep::cli
