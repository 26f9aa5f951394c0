#pragma once

#include <string>
#include <vector>

#include "cli/invocation.hpp"
#include "io/file.hpp"
#include "io/json.hpp"
#include "study/diagram.hpp"
#include "study/metrics.hpp"

namespace rootsweep::cli {

/// The JSON of `scan` and `batch` on standard output, with its points written as they come.
class PointsJson {
public:
    PointsJson(Invocation& invocation, std::vector<int> varied);

    OutputFile& file() { return file_; }
    /// Writes one point for each result. `values` holds those of the varied parameters, point after point.
    void add(std::span<const double> values, std::span<const PointResult> results, bool brief);
    /// Ends the points, and adds the members of `rest` and those that every study has.
    void finish(Json rest, bool finished);

private:
    Invocation& invocation_;
    std::vector<int> varied_;
    OutputFile file_{"-"};
    bool has_points_ = false;
};

void print_diagram_json(Invocation& invocation, const Diagram& diagram, Json rest = {});
std::string diagram_text(const Problem& problem, const Diagram& diagram);

/// Absent unless `--metrics` or one of its companions is given.
std::optional<BasinMeter> wanted_meter(const Arguments& arguments, int width);
/// `basin_of` is what the numbers count, such as "root".
std::string metrics_text(const BasinMetrics& metrics, const std::vector<int>& numbers,
                         const std::string& basin_of);

/// Whether `--axes` names a parameter.
bool has_parameter_axis(Invocation& invocation);
/// `basins` for such axes. `view` has the slice and the colouring, and `read_axis` reads the unknown's axis.
void run_parameter_basins(Invocation& invocation, View view, int width, int height,
                          const std::function<ViewAxis(const std::string&)>& read_axis);

}  // namespace rootsweep::cli
