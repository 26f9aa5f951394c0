#pragma once

#include "formats/json.hpp"
#include "task/field.hpp"

namespace rootsweep {

/// An object with a member for each field that projects keep.
Json fields_json(const Fields& fields);
/// Sets the field from its member of such an object, if that is there. Throws InputError.
void read_field(const Json& object, const Field& field);

}  // namespace rootsweep
