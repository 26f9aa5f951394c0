#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rootsweep {

/// The named headers of this folder ("kernel/sweep.hpp") as one text that stands alone:
/// the headers that they include are spliced in, each once. What stands between the lines "// Host only:"
/// and "// End of host only." is left out.
std::string kernel_source(const std::vector<std::string_view>& headers);

}  // namespace rootsweep
