#pragma once

#include <string>
#include <string_view>

#include "expr/tape.hpp"
#include "model/system.hpp"

namespace rootsweep {

/// A system whose residuals are the tape's outputs. Its parameters become unknowns, so that lowering leaves
/// nothing that depends on them to the host.
System system_of(const Tape& tape, int unknowns, int parameters);

/// C++ for a double that reads back exactly, whether or not it is finite.
std::string number_text(double value);

/// A function template `name(const Real* x, Real* result)` that computes a tape's outputs, for use inside
/// namespace rootsweep::kernel. `x` holds the unknowns, then the parameters.
std::string tape_function(std::string_view name, const Tape& tape, int unknowns, int parameters);

}  // namespace rootsweep
