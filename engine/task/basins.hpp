#pragma once

#include "report/comparison.hpp"
#include "report/view.hpp"
#include "study/convergence.hpp"
#include "study/metrics.hpp"
#include "task/diagram.hpp"
#include "task/solve.hpp"

namespace rootsweep {

/// A start at each pixel of a plane.
struct BasinsRequest {
    static constexpr Goal goals[] = {Goal::roots, Goal::minima, Goal::attractors};
    static constexpr std::string_view key = "basins";
    static constexpr Command command{
        "basins", "Start at each pixel of a plane; --method newton,halley compares methods",
        "starts, sampler, seed, prove"};

    View view;
    /// In place of the view's axes: a parameter and an unknown, as in "r=0:2,x", or a parameter plane.
    std::string axes;
    std::string size;  ///< "1920x1080". Empty: 1024 a side, or a strip for one unknown.
    /// Lists to compare, such as "newton,king,newton:single". Empty: that of the options.
    std::string methods;
    std::string precisions;
    bool metrics = false;
    int metrics_box = 5;
    int digits = 0;
    std::string png;
    std::string csv;
    std::string npy;
    std::string metrics_csv;
    std::string table;  ///< The comparison's file, CSV or LaTeX.
    /// Gives the comparison's figures for any number of methods, and goes on past one that does not suit.
    bool compares = false;
    bool follows_paths = true;  ///< In a comparison, for the order and the evaluations.

    /// Each combination of the methods and the precisions. Throws InputError.
    std::vector<Iteration> iterations(const Iteration& base, const Problem& problem) const;

    void complete(const Arguments& arguments, const Project& project, const Problem& problem);
    void save_in(Project& project) const;
    bool operator==(const BasinsRequest&) const = default;
};

Fields rows_of(BasinsRequest& request);

/// The comparison that a project keeps, for the app and for `basins --compare`.
struct Comparison {
    static constexpr std::string_view key = "comparison";

    std::string
        methods;  ///< As in a BasinsRequest. Empty: Newton's method and the text's own, or damped Newton.
    std::string axes;  ///< The region, as in "x=-1:1,y=0:2". Empty, or not of this system: the box.
    int grid = 512;    ///< Starts along each axis.

    std::vector<std::string> listed_methods(const System& system) const;
    /// `view` gives the slice, and which axes the box is taken along. Its ranges never count.
    BasinsRequest request(const Problem& problem, const View& view) const;
    bool operator==(const Comparison&) const = default;
};

Fields rows_of(Comparison& comparison);

/// What one method made of the plane.
struct BasinPicture {
    Iteration iteration;  ///< As run.
    Goal goal = Goal::roots;
    Summary summary;
    std::optional<Census> census;
    MethodFigures figures;
    std::optional<BasinMetrics> metrics;  ///< With the roots' numbers. After a stop, of the top rows only.
    double done_share = 1;
    std::optional<double> entropy;  ///< These three only in a comparison.
    PathFigures paths;
    std::string refusal;  ///< Why the method cannot run.

    /// Of the starts that reached a root.
    std::optional<double> mean_evaluations() const;
};

/// Its own summary is the first picture's. The grids went to their files during the work.
class BasinsReport : public SolveReport {
public:
    BasinsReport(const Task& task, BasinsRequest asked, Starts swept, std::vector<BasinPicture> drawn);

    std::string text() const override;
    void write_json(JsonWriter& json) const override;
    /// The first picture's measures.
    void write_csv(const std::string& path) const override;

    void write_files() const override;

    /// The titles, and a row for each method. `exact` is for programs: shares from 0 to 1, and every digit.
    TextRows comparison(bool exact) const;
    static std::vector<std::string> comparison_titles();
    /// "512 x 512 starts over x in [-2, 2] and y in [0, 1], at most 100 iterations".
    std::string region() const;
    bool is_comparison() const { return basins.compares || !basins.table.empty() || pictures.size() > 1; }

    BasinsRequest basins;
    Starts plane;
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
