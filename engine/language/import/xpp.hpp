#pragma once

#include "language/import/import.hpp"

// XPPAUT's .ode files, in three steps:
//
//     xpp_lines      joins continued lines, drops comments and writes arrays out
//     xpp_formulas   rewrites a formula, whose operators bind differently there
//     xpp            reads the statements, and writes ours
//
// Where XPPAUT's manual is silent, this does what version 6.11 does. docs/models.md lists what is refused.

namespace rootsweep::xpp {

/// Throws InputError.
Translation translate(std::string_view bytes);

}  // namespace rootsweep::xpp
