#pragma once

#include <functional>
#include <set>

#include "language/import/sbml_document.hpp"

namespace rootsweep::petab {

/// The text with each name replaced by what `image` makes of it.
std::string with_names(std::string_view formula, const std::function<std::string(const std::string&)>& image);

/// Whether the id is a parameter, a species or a compartment.
bool has_value(const sbml::Model& model, const std::string& id);

/// A formula as SymPy reads it, over the ids of the model. Throws InputError, naming the place.
std::unique_ptr<sbml::Math> parse_formula(std::string_view formula, const sbml::Model& model,
                                          const std::string& place);

/// The names that a text's statements use, directly or through `let` lines.
std::set<std::string> names_in_use(std::string_view text);

}  // namespace rootsweep::petab
