#pragma once

#include "report/table.hpp"
#include "study/diagram.hpp"

namespace rootsweep {

/// The columns "values", "period", "stability", "branch", "multipliers", "x", "range", "orbit" and, with a
/// part for each unknown, "least" and "greatest". The problem and the cycles must outlive it.
ResultTable cycle_columns(const Problem& problem, int parameter, std::size_t size, const Rows<Cycle>& cycles);

/// A line for each branch of cycles. Empty if none was sought.
std::string cycle_branches_text(const Problem& problem, const Diagram& diagram);

/// A line for each cycle at each of the diagram's values.
void write_cycles_csv(const std::string& path, const Problem& problem, const Diagram& diagram);

}  // namespace rootsweep
