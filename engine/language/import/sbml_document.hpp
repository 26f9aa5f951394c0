#pragma once

#include <fmt/core.h>
#include <sbml/SBMLTypes.h>

#include <memory>
#include <string_view>

#include "base/errors.hpp"
#include "language/import/formula_text.hpp"

namespace rootsweep::sbml {

// libSBML's names are global in most builds, and some are ours too.
using Document = LIBSBML_CPP_NAMESPACE::SBMLDocument;
using Model = LIBSBML_CPP_NAMESPACE::Model;
using Math = LIBSBML_CPP_NAMESPACE::ASTNode;
using Reaction = LIBSBML_CPP_NAMESPACE::Reaction;
using MathType = LIBSBML_CPP_NAMESPACE::ASTNodeType_t;

using translation::refuse;

/// A document of Level 2 or 3 that has a model and needs no package, without its notes and annotations. It is
/// shallow enough to be walked recursively. Throws InputError.
std::unique_ptr<Document> parse_document(std::string_view bytes);

}  // namespace rootsweep::sbml
