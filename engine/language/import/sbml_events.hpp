#pragma once

#include "language/import/sbml_math.hpp"

namespace rootsweep::sbml {

/// The model's events as lines that begin with `keyword`, in the order of their priorities. Throws
/// InputError.
std::string event_lines(const Model& model, const Symbols& symbols, MathWriter& math,
                        const std::string& keyword);

}  // namespace rootsweep::sbml
