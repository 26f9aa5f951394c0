#pragma once

#include <string>
#include <string_view>

namespace rootsweep {

/// RFC 4648, with padding.
std::string to_base64(std::string_view bytes);
/// Throws InputError.
std::string from_base64(std::string_view text);

}  // namespace rootsweep
