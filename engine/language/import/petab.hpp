#pragma once

#include "language/import/import.hpp"

// PEtab version 1, as a frame around the translation of its SBML model:
//
//     petab_tables      reads the YAML file and the tables that it names
//     petab_formulas    PEtab's formulas as MathML
//     petab             writes the statements
//
// The conditions are numbered, and that number is a column of the data.

namespace rootsweep::petab {

/// `path` is the YAML file's. Thread-safe. Throws InputError.
Translation translate(std::string_view yaml, const std::string& path);

}  // namespace rootsweep::petab
