#pragma once

#include "io/comparison.hpp"
#include "io/view.hpp"
#include "study/metrics.hpp"
#include "task/diagram.hpp"
#include "task/solve.hpp"

namespace rootsweep {

/// A start at each pixel of a plane.
struct BasinsRequest {
    static constexpr std::string_view key = "basins";
    static constexpr Command command{
        "basins", "Start at each pixel of a plane; --method newton,halley compares methods",
        "starts, sampler, seed, prove"};

    View view;
    std::string axes;  ///< "r=0:2,x": a parameter and an unknown, in place of the view's axes. Usually empty.
    std::string size;  ///< "1920x1080". Empty: 1024 a side, or a strip for one unknown.
    /// Lists to compare, such as "newton,halley". Empty: that of the options.
    std::string methods;
    std::string precisions;
    bool metrics = false;
    int metrics_box = 5;
    int digits = 0;
    std::string png;
    std::string csv;
    std::string npy;
    std::string metrics_csv;

    /// Each combination of the methods and the precisions.
    std::vector<Iteration> iterations(const Iteration& base) const;

    void complete(const Arguments& arguments, const Project& project, const Problem& problem);
    void save_in(Project& project) const;
    bool operator==(const BasinsRequest&) const = default;
};

Fields rows_of(BasinsRequest& request);

/// What one method made of the plane.
struct BasinPicture {
    Iteration iteration;  ///< As run.
    Summary summary;
    MethodFigures figures;
    std::optional<BasinMetrics> metrics;  ///< With the roots' numbers. After a stop, of the top rows only.
    double done_share = 1;
};

/// Its own summary is the first picture's. The grids went to their files during the work.
class BasinsReport : public SolveReport {
public:
    BasinsReport(const Task& task, int digits, std::vector<BasinPicture> drawn);

    std::string text() const override;
    void write_json(JsonWriter& json) const override;
    /// The first picture's measures.
    void write_csv(const std::string& path) const override;

    std::vector<BasinPicture> pictures;
};

/// With a parameter for an axis. Its diagram is at the pixels' centres.
class ParameterBasinsReport : public DiagramReport {
public:
    using DiagramReport::DiagramReport;

    std::string text() const override;
    void write_json(JsonWriter& json) const override;

    std::vector<Fate> pixels;  ///< Row by row from the top, with a sheet for a root. Empty after a stop.
    int width = 0;
    Axis unknown_range;
    std::optional<BasinMetrics> metrics;
};

/// One of those two.
std::shared_ptr<Report> perform(const BasinsRequest& request, const Task& task);
std::shared_ptr<Report> perform_along_parameter(const BasinsRequest& request, ImageSize size,
                                                const Task& task);

}  // namespace rootsweep
