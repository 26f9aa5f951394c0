#pragma once

#include <string>
#include <vector>

#include "formats/json.hpp"
#include "report/basin_grid.hpp"
#include "study/metrics.hpp"

namespace rootsweep {

/// The measures with each basin's number in place of its id, and the shares in that order. The share of no
/// root comes last, as 0. The functions below take such measures.
BasinMetrics numbered(BasinMetrics metrics, const BasinNumbers& numbers);

/// `basin_of` is what the numbers count, such as "root".
std::string metrics_text(const BasinMetrics& metrics, const std::string& basin_of);
Json metrics_json(const BasinMetrics& metrics);
/// A line for each figure.
void write_metrics_csv(const std::string& path, const BasinMetrics& metrics);

}  // namespace rootsweep
