#pragma once

#include "report/colour.hpp"
#include "study/bifurcation_curves.hpp"
#include "task/points.hpp"

namespace rootsweep {

/// The number of roots or minima over two parameters.
struct MapRequest {
    static constexpr Goal goals[] = {Goal::roots, Goal::minima};
    static constexpr std::string_view key = "map";
    static constexpr Command command{"scan",
                                     "All roots or minima as one parameter varies, or their number over two",
                                     "", "a scan of two parameters. The app exports a diagram's plot"};

    std::string horizontal;  ///< "a" or "a=0:200". Empty, or no longer a parameter: the first that is free.
    std::string vertical;
    int steps = 200;
    bool stable_only = false;  ///< The picture counts only stable roots.
    std::string csv;
    std::string png;
    std::string curves;

    /// Throws InputError.
    std::pair<ParameterAxis, ParameterAxis> axes(const System& system) const;

    static bool suits(const Arguments& arguments, const Project& project);
    void complete(const Arguments& arguments, const Project& project, const Problem& problem);
    bool operator==(const MapRequest&) const = default;
};

Fields rows_of(MapRequest& request);

class MapReport : public PointsReport {
public:
    MapReport(const Task& task, Engine& engine, MapRequest asked, const RootMap& so_far);

    std::string text() const override;
    void write_json(JsonWriter& json) const override;
    /// A line for each cell.
    void write_csv(const std::string& path) const override;
    /// A line for each vertex of the fold and Hopf curves.
    void write_curves_csv(const std::string& path) const;
    void write_files() const override;

    const std::string& parameter_name(const ParameterAxis& axis) const {
        return problem.system().parameters[axis.parameter].name;
    }
    /// A pixel a cell, row by row from the top, with the first parameter across. Cells not yet done are 0.
    std::vector<Rgb> pixels(bool stable_only) const;

    MapRequest request;
    RootMap map;
    BifurcationCurves bifurcations;

private:
    std::string curves_text() const;
};

/// A map's colours: for a number of roots, and for a cell with a curve of solutions.
Rgb count_colour(std::uint32_t count);
inline constexpr Rgb non_isolated_colour = 0xff202020;

std::shared_ptr<MapReport> perform(const MapRequest& request, const Task& given);

}  // namespace rootsweep
