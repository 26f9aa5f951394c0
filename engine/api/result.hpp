#pragma once

#include <string>
#include <vector>

#include "api/include/rootsweep.h"
#include "search/solve.hpp"
#include "study/point.hpp"

/// The roots of one or many sets, as the flat arrays that the C interface hands out.
struct rootsweep_result {
    std::vector<double> roots;
    std::vector<int> verdicts;
    std::vector<double> residuals;
    std::vector<std::size_t> offsets{0};
    std::vector<const char*> outcomes;
    bool complete = false;
    std::string report;
    std::string stopped_by;  ///< Empty when the solve ran to its end.

    void add_set(const rootsweep::Summary& summary);
    void add_set(const rootsweep::PointResult& point);
    void add_lines(const std::vector<std::string>& lines);
};
