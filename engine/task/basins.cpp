#include "task/basins.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/pacer.hpp"
#include "io/metrics_format.hpp"
#include "io/root_json.hpp"
#include "task/arguments.hpp"
#include "task/project.hpp"
#include "task/root_arrays.hpp"

namespace rootsweep {
namespace {

void read_axes(const std::string& list, const System& system, View& view) {
    std::vector<std::string> axes = split_list(list);
    for (const Unknown& unknown : system.unknowns) {
        if (unknown.part == Part::real && unknown.name == list)
            axes = {"re(" + list + ")", "im(" + list + ")"};
    }
    if (axes.size() > 2) throw InputError("a picture has two axes, like x,y or x=-1:1,y=0:2.5");
    view.x = read_view_axis(system, axes[0]);
    view.y = axes.size() == 2 ? read_view_axis(system, axes[1]) : ViewAxis();
}

void note_slice(const Task& task, const Starts& plane) {
    const std::vector<std::string> names = coordinate_names(task.problem.system());
    if (names.size() <= 2) return;
    constexpr int most_listed = 6;
    std::string rest;
    for (int position = 0, listed = 0; position < std::ssize(names) && listed <= most_listed; ++position) {
        if (position == plane.x_axis || position == plane.y_axis) continue;
        if (listed > 0) rest += ", ";
        rest +=
            listed++ == most_listed ? "..." : names[position] + " = " + rounded_text(plane.box[position].low);
    }
    task.note(
        fmt::format("the picture is the slice of {} and {} at {}; --axes and --at move it. Roots that no "
                    "start in it reaches are not listed",
                    names[plane.x_axis], names[plane.y_axis], rest));
}

/// "basins-halley.png" from "basins.png".
std::string labelled(std::string path, std::string label) {
    if (path.empty() || label.empty()) return path;
    if (path == "-")
        throw InputError("several methods write a file each, so they cannot use standard output");
    std::replace(label.begin(), label.end(), ' ', '-');
    const std::size_t dot = path.find_last_of("./");
    return path.insert(dot != std::string::npos && path[dot] == '.' ? dot : path.size(), "-" + label);
}

/// Sweeps the plane with one method, into its files and its measures.
class Painter {
public:
    Painter(const BasinsRequest& request, const Task& task, const Starts& plane, const Iteration& iteration,
            bool is_compared)
        : request_(request),
          task_(task),
          plane_(plane),
          engine_(task.engine()),
          table_(task.problem, engine_.threads()),
          is_compared_(is_compared),
          picture_{.iteration = iteration, .figures = {.label = std::string(name_of(iteration.method))}} {
        if (split_list(request.precisions).size() > 1)
            picture_.figures.label.append(" ").append(name_of(iteration.precision));
        if (request.metrics) meter_.emplace(plane.width, request.metrics_box);
    }

    /// The grid also goes to `arrays`, unless that is null.
    BasinPicture draw(RootArrays* arrays, const Stop& stop) {
        const BasinFiles files{path(request_.png), path(request_.csv), path(request_.npy),
                               request_.view.colouring};
        SweepObserver observer;
        if (is_compared_ || meter_ || arrays != nullptr) {
            observer.fates = [&](std::uint64_t, std::span<const Fate> fates) {
                if (is_compared_) picture_.figures.add(fates);
                if (meter_) meter_->add(fates);
                if (arrays != nullptr) arrays->add_pixels(fates);
            };
        }
        Tally so_far;
        observer.progress = [&so_far](const Tally& tally) { so_far = tally; };
        const auto progress = [&](double share) { pacer_.when_due([&] { tell(so_far, share); }); };
        const BasinExport result =
            export_basins(engine_, table_, picture_.iteration, plane_, files, observer, progress, stop);

        const Summary summary = summarise(engine_, table_, result.tally, task_.ending(result.written));
        BasinPicture picture = snapshot(summary);
        if (!result.written) {
            if (meter_) task_.note("the sweep ended early, so the basins were not measured");
            if (files.any()) task_.note("the sweep ended early, so its files were not written");
            if (arrays != nullptr) arrays->grid.clear();
            return picture;
        }
        if (!request_.metrics_csv.empty() && picture.metrics)
            write_metrics_csv(path(request_.metrics_csv), *picture.metrics);
        for (const std::string& written : {files.png, files.csv, files.npy}) {
            if (is_compared_ && !written.empty()) task_.note("wrote " + written);
        }
        if (arrays != nullptr) {
            const BasinNumbers numbers(summary.roots);
            for (std::int32_t& root : arrays->grid["root"]) root = numbers(root - 1);
            arrays->grid_width = plane_.width;
        }
        return picture;
    }

private:
    std::string path(const std::string& wanted) const {
        return labelled(wanted, is_compared_ ? picture_.figures.label : "");
    }

    BasinPicture snapshot(const Summary& summary) const {
        BasinPicture picture = picture_;
        picture.summary = summary;
        picture.figures.seconds = summary.tally.sweep_seconds;
        picture.done_share = share_of(summary.tally.starts, std::uint64_t(plane_.width) * plane_.height);
        if (meter_) picture.metrics = numbered(meter_->metrics(), BasinNumbers(summary.roots));
        return picture;
    }

    void tell(const Tally& tally, double share) const {
        task_.progress({fmt::format("{}, {:.0f}% done, {}", picture_.figures.label, 100 * share,
                                    counted(table_.root_count(), "root")),
                        share, tally.starts, table_.root_count()});
        if (!task_.observer.preview) return;
        task_.observer.preview(std::make_shared<BasinsReport>(
            task_, 0, std::vector{snapshot({.roots = table_.roots(), .tally = tally})}));
    }

    const BasinsRequest& request_;
    const Task& task_;
    const Starts& plane_;
    Engine& engine_;
    RootTable table_;
    bool is_compared_;
    BasinPicture picture_;
    std::optional<BasinMeter> meter_;
    Pacer pacer_;
};

bool is_measured(const BasinPicture& picture) {
    return picture.metrics && picture.summary.ending == Ending::finished;
}

Json method_json(const BasinPicture& picture) {
    Json json{{"method", name_of(picture.iteration.method)},
              {"precision", name_of(picture.iteration.precision)},
              {"success_share", picture.figures.success_share()},
              {"mean_iterations", picture.figures.mean_iterations()},
              {"starts_per_second", picture.figures.starts_per_second()},
              {"roots", picture.summary.roots.size()},
              {"outcomes", outcomes_json(picture.summary.tally.outcomes)}};
    if (is_measured(picture)) json["metrics"] = metrics_json(*picture.metrics);
    return json;
}

}  // namespace

Fields rows_of(BasinsRequest& request) {
    return {{"size", &request.size, "WxH", "Pixels; 1024x1024 by default"},
            {"axes", &request.axes, "X,Y",
             "Two unknowns, or one and a parameter, each perhaps with a range: x=-1:1,y"},
            {"at", {}, "NAME=VALUE", "Where an unknown on neither axis starts", Field::Role::flag},
            {"colour", Choice(&request.view.colouring), "NAME", "What the colours show", Field::Role::flag},
            {"method", &request.methods},
            {"precision", &request.precisions},
            output_field("csv", &request.csv),
            output_field("png", &request.png, "Write the picture"),
            output_field("npy", &request.npy, "Write the grid as a NumPy array"),
            {"metrics", &request.metrics, "",
             "Measure the basins: shares, entropy, uncertainty exponent, Wada share"},
            {"metrics-box", &request.metrics_box, "N", "Pixels a side of the entropy's boxes; 5 by default"},
            output_field("metrics-csv", &request.metrics_csv, "Write the measures as CSV"),
            digits_field(&request.digits)};
}

// What a view can hold goes there, so that the app and the command line have one setting for it.
void BasinsRequest::complete(const Arguments& arguments, const Project& project, const Problem& problem) {
    const System& system = problem.system();
    const Colouring colouring = view.colouring;
    if (!project.views.empty()) view = fitted_view(project.views.front(), system);
    if (arguments.has("colour")) view.colouring = colouring;
    if (std::ranges::none_of(split_list(axes),
                             [&](const std::string& axis) { return names_parameter(system, axis); })) {
        arguments.each("axes", [&](const std::string& list) { read_axes(list, system, view); });
        axes.clear();
    }
    arguments.each("at", [&](const std::string& list) { read_coordinates(system, list, view.slice); });
    if (split_list(methods).size() == 1) methods.clear();
    if (split_list(precisions).size() == 1) precisions.clear();
    metrics = metrics || arguments.has("metrics-box") || !metrics_csv.empty();
}

void BasinsRequest::save_in(Project& project) const {
    project.studies.set(*this);
    if (project.views.empty() && view != View()) project.views.emplace_back();
    if (!project.views.empty()) project.views.front() = view;
}

std::vector<Iteration> BasinsRequest::iterations(const Iteration& base) const {
    std::vector<Iteration> all;
    for (const std::string& method : split_list(methods)) {
        for (const std::string& precision : split_list(precisions)) {
            Iteration& iteration = all.emplace_back(base);
            if (!method.empty()) iteration.method = named<Method>(method);
            if (!precision.empty()) iteration.precision = named<Precision>(precision);
        }
    }
    return all;
}

std::shared_ptr<Report> perform(const BasinsRequest& request, const Task& task) {
    const Problem& problem = task.problem;
    check_digits(request.digits);
    ImageSize size{1024, 1024};
    if (problem.unknown_count() == 1 && request.axes.empty()) size.height = request.png.empty() ? 1 : 64;
    if (!request.size.empty()) size = parse_image_size(request.size);
    if (has_dynamics(problem.system()))
        task.note("these are the solver's basins, not the flow's: it reaches unstable roots too");
    if (!request.axes.empty()) return perform_along_parameter(request, size, task);
    const Starts plane = plane_starts(problem, request.view, size.width, size.height);
    const std::vector<Iteration> iterations = request.iterations(task.options.iteration);
    note_slice(task, plane);

    // Every method is compiled first, so that one that does not suit the system is refused before any sweep.
    Engine& engine = task.engine();
    std::vector<Preparation> preparations;
    std::vector<BasinPicture> pictures;
    try {
        for (const Iteration& iteration : iterations) {
            const Job job{.iteration = iteration, .starts = plane, .labels = true, .wants_fates = true};
            task.notes(preparations.emplace_back(engine.prepare(problem, job, task.stop)).notes);
        }
    } catch (const Cancelled&) {
        preparations.clear();
        pictures.push_back(
            {.summary = summarise(engine, RootTable(problem), {}, Ending::interrupted), .done_share = 0});
    }
    const Stop stop = task.limited_stop();
    const bool grid_fits = std::size_t(size.width) * size.height <= RootArrays::most_pixels;
    for (const Preparation& prepared : preparations) {
        RootArrays* const arrays = pictures.empty() && grid_fits ? task.observer.arrays.get() : nullptr;
        pictures.push_back(
            Painter(request, task, plane, prepared.iteration, iterations.size() > 1).draw(arrays, stop));
        pictures.back().summary.tally.compile_seconds += prepared.compile_seconds;
    }
    const auto report = std::make_shared<BasinsReport>(task, request.digits, std::move(pictures));
    report->deliver(task);
    return report;
}

BasinsReport::BasinsReport(const Task& task, int digits, std::vector<BasinPicture> drawn)
    : SolveReport(task, {digits}, drawn.front().summary), pictures(std::move(drawn)) {
    ending = pictures.back().summary.ending;
}

std::string BasinsReport::text() const {
    const bool compares = pictures.size() > 1;
    TextRows rows{MethodFigures::titles()};
    rows.front().emplace_back("roots");
    std::string measures;
    for (const BasinPicture& picture : pictures) {
        rows.emplace_back(picture.figures.row()).push_back(with_commas(picture.summary.roots.size()));
        if (is_measured(picture))
            measures += metrics_text(*picture.metrics, compares ? picture.figures.label + " root" : "root");
    }
    return (compares ? format_table(rows) : SolveReport::text()) + measures;
}

void BasinsReport::write_json(JsonWriter& json) const {
    SolveReport::write_json(json);
    const BasinPicture& first = pictures.front();
    if (is_measured(first)) json.members({{"metrics", metrics_json(*first.metrics)}});
    if (pictures.size() > 1) json.members({{"methods", array_of(pictures, method_json)}});
}

void BasinsReport::write_csv(const std::string& path) const {
    write_metrics_csv(path, pictures.front().metrics.value_or(BasinMetrics()));
}

}  // namespace rootsweep
