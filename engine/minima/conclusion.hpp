#pragma once

#include "minima/minimum_table.hpp"
#include "minima/search.hpp"

namespace rootsweep {

/// What a search for minima found, and how sure that is. `collapsed` is as in JudgedMinima.
std::string conclusion(const MinimaSummary& summary, const MinimumTable& table, std::size_t collapsed,
                       bool is_still_finding);

}  // namespace rootsweep
