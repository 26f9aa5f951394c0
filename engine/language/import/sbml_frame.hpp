#pragma once

#include "language/import/import.hpp"
#include "language/import/sbml_math.hpp"

namespace rootsweep::sbml {

/// A larger problem around a model. Its methods are called in their order, and throw InputError.
class Frame {
public:
    virtual ~Frame() = default;

    virtual void adapt(Model& model) = 0;
    /// Whether it declares this constant of the model. The others become definitions.
    virtual bool declares(const std::string& id) const = 0;
    /// What follows the model.
    virtual std::string statements(Symbols& symbols, MathWriter& math) = 0;
    /// What comes before the `rest` of the text.
    virtual std::string declarations(const std::string& rest, std::vector<std::string>& notes) = 0;
};

/// As `translate`. The frame may be null.
Translation translate_in(std::string_view bytes, Frame* frame);

}  // namespace rootsweep::sbml
