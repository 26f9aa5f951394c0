#pragma once

#include <string>
#include <vector>

#include "model/system.hpp"

namespace rootsweep {

/// The unknowns that share a name and differ by their indices, as u[1..n, 1..n] do, or by the number at its
/// end, as V1 and V2 do. They mostly sample one field, so they share a scale, and are drawn together.
struct Family {
    std::string name;            ///< "u", or "re(z)".
    std::vector<int> positions;  ///< Among the unknowns.
    /// For each index, its value at each member. A name that stands alone has none.
    std::vector<std::vector<long long>> indices;
};

/// In the order of their first members.
std::vector<Family> families_of(const System& system);

}  // namespace rootsweep
