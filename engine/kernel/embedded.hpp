#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace rootsweep {

/// The named headers of this folder ("kernel/sweep.hpp") as one text that stands alone:
/// the headers that they include are spliced in, each once.
std::string kernel_source(std::initializer_list<std::string_view> headers);

}  // namespace rootsweep
