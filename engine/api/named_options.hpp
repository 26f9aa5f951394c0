#pragma once

#include <string_view>

#include "sweep/options.hpp"

namespace rootsweep::api {

/// `options` with one changed, by its name and value as text. Throws InputError.
Options with_option(Options options, std::string_view name, std::string_view value);

}  // namespace rootsweep::api
