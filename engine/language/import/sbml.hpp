#pragma once

#include "language/import/import.hpp"

// SBML Levels 2 and 3, in four steps:
//
//     sbml_document   checks the XML against the limits, and has libSBML read it
//     sbml_symbols    settles what each id is: a constant, a definition or a state
//     sbml_math       writes MathML as formulas
//     sbml, sbml_events   write the statements
//
// What the language cannot say is refused by its name in the standard. docs/models.md lists that.

namespace rootsweep::sbml {

bool recognises(std::string_view bytes);
/// Reads no other file. Thread-safe. Throws InputError.
Translation translate(std::string_view bytes);

}  // namespace rootsweep::sbml
