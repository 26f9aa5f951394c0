#pragma once

#include "report/root_values.hpp"
#include "study/point.hpp"

namespace rootsweep {

/// The results of some sets of parameter values: a line for each root or minimum, and one for each set that
/// has none. Beside their own columns, the lines have the "values", "outcome" and "complete" of their set,
/// and their "number" within it.
struct StudyLines : ResultTable {
    std::function<std::size_t(std::size_t line)> set_of;
};

/// Of the results from `first` up to `last`. The sets' values and the results must outlive it.
StudyLines root_lines(const Problem& problem, const ParameterSets& sets, std::span<const PointResult> results,
                      std::size_t first, std::size_t last);
StudyLines minimum_lines(const Problem& problem, const ParameterSets& sets,
                         std::span<const PointResult> results, std::size_t first, std::size_t last);

}  // namespace rootsweep
