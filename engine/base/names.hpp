#pragma once

#include <span>
#include <string_view>

#include "base/text.hpp"

namespace rootsweep {

/// The spelling of an enum in options, JSON and projects: `names_of<Method>()[int(Method::lm)]` is "lm".
/// Each enum that users see defines it beside its other functions.
template <class Enum>
std::span<const std::string_view> names_of();

template <class Enum>
std::string_view name_of(Enum value) {
    return names_of<Enum>()[static_cast<std::size_t>(value)];
}

/// In either letter case. Throws InputError, listing the names that there are.
template <class Enum>
Enum named(std::string_view name) {
    return static_cast<Enum>(position_among(names_of<Enum>(), name));
}

}  // namespace rootsweep
