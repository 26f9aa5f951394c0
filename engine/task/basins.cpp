#include "task/basins.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/pacer.hpp"
#include "report/metrics_format.hpp"
#include "sweep/settings.hpp"
#include "task/arguments.hpp"
#include "task/picture_table.hpp"
#include "task/project.hpp"
#include "task/root_arrays.hpp"

namespace rootsweep {
namespace {

void note_slice(const Task& task, const Starts& plane) {
    const std::vector<std::string> names = coordinate_names(task.problem.system());
    const bool is_of_parameters = !plane.parameters.empty();
    if (is_of_parameters ? plane.by_formula.size() == names.size() : names.size() <= 2) return;
    constexpr int most_listed = 6;
    std::string rest;
    for (int position = 0, listed = 0; position < std::ssize(names) && listed <= most_listed; ++position) {
        if (position == plane.x_axis || position == plane.y_axis) continue;
        if (is_of_parameters && std::ranges::count(plane.by_formula, position) > 0) continue;
        if (listed > 0) rest += ", ";
        rest +=
            listed++ == most_listed ? "..." : names[position] + " = " + rounded_text(plane.box[position].low);
    }
    if (is_of_parameters)
        return task.note(fmt::format("every pixel starts at {}. A 'start' line or --at moves that", rest));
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

/// A comparison follows the paths from a lattice of this many pixels a side.
constexpr int paths_a_side = 12;

/// The start at a pixel, of a plane of unknowns.
std::vector<double> start_at(const Starts& plane, int column, int row) {
    std::vector<double> start;
    for (const Axis& axis : plane.box) start.push_back(axis.low);
    start[plane.x_axis] = plane.box[plane.x_axis].at((column + 0.5) / plane.width);
    if (plane.y_axis != Starts::no_axis)
        start[plane.y_axis] = plane.box[plane.y_axis].at(1 - (row + 0.5) / plane.height);
    return start;
}

/// Sweeps the plane with one method, into its files and its measures.
class Painter {
public:
    Painter(const BasinsRequest& request, const Task& task, Engine& engine, const Starts& plane,
            const Iteration& iteration, PictureTable& table, std::string label, bool is_compared)
        : request_(request),
          task_(task),
          plane_(plane),
          engine_(engine),
          table_(table),
          is_compared_(is_compared),
          picture_{.iteration = iteration, .figures = {.label = std::move(label)}} {
        if (request.metrics || is_compared) meter_.emplace(plane.width, request.metrics_box);
    }

    /// The grid also goes to `arrays`, unless that is null.
    BasinPicture draw(RootArrays* arrays, const Stop& stop) {
        const BasinFiles files{path(request_.png), path(request_.csv), path(request_.npy),
                               request_.view.colouring};
        SweepObserver observer;
        if (is_compared_ || meter_ || arrays != nullptr) {
            observer.fates = [&](std::uint64_t first, std::span<const Fate> fates) {
                // Measuring takes a GPU's sweep many times over, so it waits until the clock has stopped.
                if (is_compared_ && pixels() <= files.pixels_in_memory) {
                    unmeasured_.insert(unmeasured_.end(), fates.begin(), fates.end());
                } else {
                    measure(first, fates);
                }
                if (arrays != nullptr) arrays->add_pixels(fates);
            };
        }
        if (is_compared_ && pixels() <= files.pixels_in_memory) unmeasured_.reserve(pixels());
        Tally so_far;
        observer.progress = [&so_far](const Tally& tally) { so_far = tally; };
        const auto progress = [&](double share) { pacer_.when_due([&] { tell(so_far, share); }); };
        const BasinExport result = export_basins(engine_, table_.endpoints(), picture_.iteration, plane_,
                                                 files, observer, progress, stop);
        measure(0, unmeasured_);
        if (is_compared_ && result.written) {
            picture_.entropy = meter_->metrics().entropy;
            if (table_.goal() == Goal::roots)
                picture_.paths = measure_paths(task_.problem, picture_.iteration, successes_, stop);
        }

        Summary summary = table_.summary({.tally = result.tally,
                                          .ending = task_.ending(result.written),
                                          .backend = engine_.info().backend},
                                         stop);
        if (!plane_.parameters.empty()) {
            summary.conclusion =
                roots_move(task_.problem, plane_)
                    ? "The roots move with the parameters, so they are not listed or told apart. A pixel "
                      "counts as a root by a test of the equations near its end, which certifies nothing."
                    : "These are the roots that the plane's starts reach. 'solve' searches the box.";
            summary.notes.clear();
        }
        BasinPicture picture = snapshot(summary);
        if (!result.written) {
            if (request_.metrics) task_.note("the sweep ended early, so the basins were not measured");
            if (files.any()) task_.note("the sweep ended early, so its files were not written");
            if (arrays != nullptr) arrays->grid.clear();
            return picture;
        }
        if (!request_.metrics_csv.empty() && picture.metrics)
            write_metrics_csv(path(request_.metrics_csv), *picture.metrics);
        for (const std::string& written : {files.png, files.csv, files.npy}) {
            if (writes_several() && !written.empty()) task_.note("wrote " + written);
        }
        if (arrays != nullptr) {
            const BasinNumbers numbers(table_.endpoints().basins(), table_.endpoints().cycles());
            for (std::int32_t& root : arrays->grid["root"])
                root = root < 0 ? numbers.of_cycle(-1 - root) : numbers(root - 1);
            arrays->grid_width = plane_.width;
        }
        return picture;
    }

private:
    std::uint64_t pixels() const { return std::uint64_t(plane_.width) * plane_.height; }
    bool writes_several() const { return request_.iterations({}, task_.problem).size() > 1; }
    std::string path(const std::string& wanted) const {
        return labelled(wanted, writes_several() ? picture_.figures.label : "");
    }

    void measure(std::uint64_t first, std::span<const Fate> fates) {
        if (meter_) meter_->add(fates);
        if (!is_compared_) return;
        picture_.figures.add(fates);
        if (!plane_.parameters.empty() || !request_.follows_paths) return;
        const int rows = std::min(paths_a_side, plane_.height);
        const int columns = std::min(paths_a_side * paths_a_side / rows, plane_.width);
        for (int place = 0; place < rows * columns; ++place) {
            const int row = (2 * (place / columns) + 1) * plane_.height / (2 * rows);
            const int column = (2 * (place % columns) + 1) * plane_.width / (2 * columns);
            const std::uint64_t offset = std::uint64_t(row) * plane_.width + column - first;
            if (offset < fates.size() && fates[offset].outcome == Outcome::root)
                successes_.push_back(start_at(plane_, column, row));
        }
    }

    BasinPicture snapshot(const Summary& summary) const {
        BasinPicture picture = picture_;
        picture.goal = table_.goal();
        picture.summary = summary;
        picture.figures.seconds = summary.tally.sweep_seconds;
        picture.done_share = share_of(summary.tally.starts, pixels());
        if (request_.metrics)
            picture.metrics = numbered(meter_->metrics(), BasinNumbers(table_.endpoints().basins()));
        if (table_.attractors() != nullptr) picture.census.emplace(*table_.attractors(), summary.tally);
        return picture;
    }

    void tell(const Tally& tally, double share) const {
        const std::size_t count = table_.endpoints().size();
        const std::string found = table_.goal() == Goal::minima
                                      ? counted(count, "minimum", "minima")
                                      : counted(count, table_.endpoints().basin_title());
        task_.progress({fmt::format("{}, {:.0f}% done, {}", picture_.figures.label, 100 * share, found),
                        share, tally.starts, count});
        if (!task_.observer.preview) return;
        const Summary so_far{{.tally = tally},
                             table_.roots() != nullptr ? table_.roots()->roots() : std::vector<Root>()};
        task_.observer.preview(
            std::make_shared<BasinsReport>(task_, BasinsRequest(), plane_, std::vector{snapshot(so_far)}));
    }

    const BasinsRequest& request_;
    const Task& task_;
    const Starts& plane_;
    Engine& engine_;
    PictureTable& table_;
    bool is_compared_;
    BasinPicture picture_;
    std::optional<BasinMeter> meter_;
    std::vector<Fate> unmeasured_;
    std::vector<std::vector<double>> successes_;  // Starts on the lattice that reached a root.
    Pacer pacer_;
};

}  // namespace

Fields rows_of(BasinsRequest& request) {
    return {{"size", &request.size, "WxH", "Pixels; 1024x1024 by default"},
            {"axes", &request.axes, "X,Y",
             "Two unknowns or parameters, or one that is complex, each perhaps with a range: x=-1:1,y"},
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
            output_field("comparison", &request.table,
                         "Write the table of methods as CSV, or as LaTeX if it is a .tex"),
            {"compare", &request.compares, "",
             "Take the methods, region and grid from the project's comparison", Field::Role::flag},
            digits_field(&request.digits)};
}

// What a view can hold goes there, so that the app and the command line have one setting for it.
void BasinsRequest::complete(const Arguments& arguments, const Project& project, const Problem& problem) {
    const System& system = problem.system();
    const Colouring colouring = view.colouring;
    if (!project.views.empty()) view = fitted_view(project.views.front(), system);
    if (compares) {
        const BasinsRequest saved = project.studies.get<Comparison>().request(problem, view);
        view = saved.view;
        if (!arguments.has("axes")) axes.clear();
        if (!arguments.has("size")) size = saved.size;
        if (!arguments.has("method")) methods = saved.methods;
        if (!arguments.has("precision")) precisions.clear();
    }
    if (arguments.has("colour")) view.colouring = colouring;
    if (plane_parameters(system, axes).empty() &&
        std::ranges::none_of(split_list(axes),
                             [&](const std::string& axis) { return names_parameter(system, axis); })) {
        arguments.each("axes", [&](const std::string& list) { read_view_axes(system, list, view); });
        axes.clear();
    }
    arguments.each("at", [&](const std::string& list) { read_coordinates(system, list, view.slice); });
    if (split_list(methods).size() == 1 && !compares) methods.clear();
    iterations({}, problem);
    if (split_list(precisions).size() == 1) precisions.clear();
    metrics = metrics || arguments.has("metrics-box") || !metrics_csv.empty();
}

void BasinsRequest::save_in(Project& project) const {
    project.studies.set(*this);
    if (project.views.empty() && view != View()) project.views.emplace_back();
    if (!project.views.empty()) project.views.front() = view;
}

std::vector<Iteration> BasinsRequest::iterations(const Iteration& base, const Problem& problem) const {
    std::vector<Iteration> all;
    for (const std::string& method : split_list(methods)) {
        for (const std::string& precision : split_list(precisions)) {
            Iteration& iteration = all.emplace_back(base);
            if (!precision.empty()) iteration.precision = named<Precision>(precision);
            if (!method.empty()) iteration = with_method(iteration, method);
            // Over parameters, a map is taken for an iteration towards its fixed points.
            if (is_dynamical(problem.system(), iteration))
                iteration.method = problem.system().is_map && !axes.empty() ? Method::custom : Method::flow;
            iteration =
                with_name_resolved(with_method_chosen(iteration, problem, Method::newton), problem.system());
        }
    }
    return all;
}

Fields rows_of(Comparison& comparison) {
    return {{"methods", &comparison.methods}, {"axes", &comparison.axes}, {"grid", &comparison.grid}};
}

std::vector<std::string> Comparison::listed_methods(const System& system) const {
    if (!methods.empty()) return split_list(methods);
    constexpr std::size_t most = 4;
    const bool is_square = system.equations.size() == system.unknowns.size();
    std::vector<std::string> listed{is_square ? "newton" : "lm"};
    if (!system.next.empty()) listed.emplace_back("custom");
    for (const NamedIteration& iteration : system.iterations) {
        if (listed.size() < most && iteration.name != listed.front()) listed.push_back(iteration.name);
    }
    if (listed.size() == 1) listed.emplace_back(is_square ? "damped" : "lm:single");
    return listed;
}

BasinsRequest Comparison::request(const Problem& problem, const View& view) const {
    const System& system = problem.system();
    const View fitted = fitted_view(view, system);
    BasinsRequest basins{.view = {.x = {fitted.x.name}, .y = {fitted.y.name}, .slice = fitted.slice},
                         .size = fmt::format("{}x{}", grid, problem.unknown_count() == 1 ? 1 : grid),
                         .methods = fmt::to_string(fmt::join(listed_methods(system), ",")),
                         .compares = true};
    const std::vector<std::string> names = coordinate_names(system);
    const auto is_known = [&names](const std::string& axis) {
        return std::ranges::count(names, name_in(axis)) > 0;
    };
    if (std::ranges::all_of(split_list(axes), is_known)) read_view_axes(system, axes, basins.view);
    return basins;
}

std::shared_ptr<Report> perform(const BasinsRequest& request, const Task& task) {
    const Problem& problem = task.problem;
    check_digits(request.digits);
    ImageSize size{1024, 1024};
    if (problem.unknown_count() == 1 && request.axes.empty()) size.height = request.png.empty() ? 1 : 64;
    if (!request.size.empty()) size = parse_image_size(request.size);
    const std::vector<Iteration> iterations = request.iterations(task.options.iteration, problem);
    const bool has_flow = std::ranges::count(iterations, Method::flow, &Iteration::method) > 0;
    if (has_dynamics(problem.system()) && !has_flow)
        task.note(
            "these are the solver's basins, not the flow's: it reaches unstable roots too. --method flow "
            "draws the flow's");
    if (!request.axes.empty() && (has_flow || task.options.iteration.attractors)) {
        throw InputError(
            "the basins of attractors are drawn over unknowns, not parameters. 'scan' follows attractors "
            "along "
            "a parameter, and --method newton draws the solver's basins");
    }
    const bool is_of_parameters = !plane_parameters(problem.system(), request.axes).empty();
    if (!request.axes.empty() && !is_of_parameters) return perform_along_parameter(request, size, task);
    const Starts plane = is_of_parameters
                             ? parameter_plane(problem, request.axes, request.view, size.width, size.height)
                             : plane_starts(problem, request.view, size.width, size.height);
    const bool is_compared = iterations.size() > 1 || request.compares || !request.table.empty();
    note_slice(task, plane);

    // Every method is compiled first, so that one that does not suit the system is refused before any sweep.
    // A comparison shows each method's speed, which is the device's.
    Engine& engine = is_compared ? task.engine()
                                 : engine_for_exactly(task.engine(), problem, iterations.front(),
                                                      std::uint64_t(size.width) * size.height);
    std::vector<Preparation> preparations;
    std::vector<std::string> refusals(iterations.size());
    std::vector<std::optional<PictureTable>> tables(iterations.size());
    std::vector<BasinPicture> pictures;
    try {
        for (const Iteration& iteration : iterations) {
            Preparation& prepared = preparations.emplace_back(Preparation{iteration});
            try {
                PictureTable& table =
                    tables[preparations.size() - 1].emplace(problem, iteration, engine.threads());
                prepared = table.endpoints().prepare(engine, {iteration, plane}, task.stop);
            } catch (const InputError& error) {
                if (!request.compares) throw;
                refusals[preparations.size() - 1] = error.what();
                prepared.notes = {method_name(iteration) + " cannot run: " + error.what()};
            }
            task.notes(prepared.notes);
        }
    } catch (const Cancelled&) {
        preparations.clear();
        pictures.push_back({.summary = summarise(
                                RootTable(problem),
                                {.ending = task.ending(false), .backend = engine.info().backend}, task.stop),
                            .done_share = 0});
    }
    const Stop stop = task.limited_stop();
    const bool grid_fits = std::size_t(size.width) * size.height <= RootArrays::most_pixels;
    const bool precisions_differ = std::ranges::any_of(
        iterations, [&](const Iteration& one) { return one.precision != iterations.front().precision; });
    for (const Preparation& prepared : preparations) {
        std::string label = method_name(prepared.iteration);
        if (precisions_differ) label.append(" ").append(name_of(prepared.iteration.precision));
        if (const std::string& refusal = refusals[pictures.size()]; !refusal.empty()) {
            pictures.push_back({.iteration = prepared.iteration,
                                .summary = {{.ending = Ending::finished}},
                                .figures = {.label = label},
                                .refusal = refusal});
            continue;
        }
        RootArrays* const arrays = pictures.empty() && grid_fits ? task.observer.arrays.get() : nullptr;
        pictures.push_back(Painter(request, task, engine, plane, prepared.iteration, *tables[pictures.size()],
                                   label, is_compared)
                               .draw(arrays, stop));
        tables[pictures.size() - 1].reset();
        pictures.back().summary.tally.compile_seconds += prepared.compile_seconds;
    }
    const auto report = std::make_shared<BasinsReport>(task, request, plane, std::move(pictures));
    report->deliver(task);
    return report;
}

}  // namespace rootsweep
