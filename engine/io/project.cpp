// Members that this release does not know are found by writing back what was read and comparing the two, so
// every writer below must write all its members, even those that are null.

#include "io/project.hpp"

#include <fmt/core.h>

#include "io/base64.hpp"
#include "io/file.hpp"
#include "io/json_fields.hpp"
#include "io/summary_json.hpp"
#include "model/decode.hpp"

namespace rootsweep {
namespace {

constexpr std::string_view format_name = "rootsweep-project";

/// A string for each line, so that the file can be read and compared.
Json lines_json(std::string_view text) {
    Json::Array lines;
    for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
        end = text.find('\n');
        lines.emplace_back(text.substr(0, end));
    }
    return lines;
}

std::string read_lines(const Json& json) {
    if (json.is_string()) return json.as_string();
    std::string text;
    for (const Json& line : json.as_array()) text.append(line.as_string()) += '\n';
    if (!text.empty()) text.pop_back();
    return text;
}

Json settings_json(const Setup& setup) {
    const Options& options = setup.options;
    return Json::Object{{"backend", name_of(options.device.backend)},
                        {"device", options.device.ordinal},
                        {"threads", options.device.threads},
                        {"method", name_of(options.iteration.method)},
                        {"precision", name_of(options.iteration.precision)},
                        {"tolerance", options.iteration.tolerance},
                        {"max_iterations", options.iteration.max_iterations},
                        {"relaxation", options.iteration.relaxation},
                        {"keep_in_box", options.iteration.keep_in_box},
                        {"sampler", name_of(options.sampler)},
                        {"starts", options.starts},
                        {"seed", options.seed},
                        {"time_limit", options.time_limit},
                        {"prove", options.prove},
                        {"set", Json::array_of(setup.set)},
                        {"fix", Json::array_of(setup.fix)},
                        {"free", Json::array_of(setup.free)},
                        {"complex", setup.complex}};
}

void read_settings(const Json& json, Setup& setup) {
    Options& options = setup.options;
    read_field(json, "backend", options.device.backend);
    read_field(json, "device", options.device.ordinal);
    read_field(json, "threads", options.device.threads);
    read_field(json, "method", options.iteration.method);
    read_field(json, "precision", options.iteration.precision);
    read_field(json, "tolerance", options.iteration.tolerance);
    read_field(json, "max_iterations", options.iteration.max_iterations);
    read_field(json, "relaxation", options.iteration.relaxation);
    read_field(json, "keep_in_box", options.iteration.keep_in_box);
    read_field(json, "sampler", options.sampler);
    read_field(json, "starts", options.starts);
    read_field(json, "seed", options.seed);
    read_field(json, "time_limit", options.time_limit);
    read_field(json, "prove", options.prove);
    read_field(json, "set", setup.set);
    read_field(json, "fix", setup.fix);
    read_field(json, "free", setup.free);
    read_field(json, "complex", setup.complex);
    options.validate();
}

void add_setup(Json& json, const Setup& setup) {
    json.set("text", lines_json(setup.text)).set("settings", settings_json(setup));
}

Setup read_setup(const Json& json) {
    Setup setup;
    if (json["text"].is_null()) throw InputError("\"text\" is missing");
    with_field(json, "text", [&](const Json& lines) { setup.text = read_lines(lines); });
    with_field(json, "settings", [&](const Json& settings) { read_settings(settings, setup); });
    return setup;
}

Json axis_json(const ViewAxis& axis) {
    Json range;
    if (axis.range)
        range.set("low", axis.range->low).set("high", axis.range->high).set("log", axis.range->log);
    return Json::Object{{"name", axis.name}, {"range", range}};
}

ViewAxis read_axis(const Json& json) {
    ViewAxis axis;
    read_field(json, "name", axis.name);
    with_field(json, "range", [&](const Json& range) {
        axis.range = Axis();
        read_field(range, "low", axis.range->low);
        read_field(range, "high", axis.range->high);
        read_field(range, "log", axis.range->log);
    });
    return axis;
}

Json view_json(const View& view) {
    Json json = Json::Object{{"x", axis_json(view.x)},
                             {"y", axis_json(view.y)},
                             {"slice", Json::Object(view.slice.begin(), view.slice.end())},
                             {"colouring", name_of(view.colouring)}};
    return std::move(json.restore(view.extra));
}

View read_view(const Json& json) {
    View view;
    with_field(json, "x", [&](const Json& axis) { view.x = read_axis(axis); });
    with_field(json, "y", [&](const Json& axis) { view.y = read_axis(axis); });
    read_field(json, "colouring", view.colouring);
    view.extra = json.without(view_json(view).set("slice", {}));
    with_field(json, "slice", [&](const Json& slice) {
        for (const auto& member : slice.as_object())
            view.slice.emplace(member.first, member.second.as_double());
    });
    return view;
}

Json run_json(const KeptRun& run) {
    Json json;
    json.set("name", run.name).set("date", run.date);
    add_setup(json, run.setup);
    json.set("view", view_json(run.view)).set("results", stored_summary(run.results));
    json.set("thumbnail", to_base64(run.thumbnail));
    return std::move(json.restore(run.extra));
}

KeptRun read_run(const Json& json) {
    KeptRun run{.setup = read_setup(json)};
    read_field(json, "name", run.name);
    read_field(json, "date", run.date);
    with_field(json, "results", [&](const Json& results) { run.results = read_stored_summary(results); });
    run.extra = json.without(run_json(run).set("view", {}));
    with_field(json, "view", [&](const Json& view) { run.view = read_view(view); });
    with_field(json, "thumbnail", [&](const Json& text) { run.thumbnail = from_base64(text.as_string()); });
    return run;
}

Json project_json(const Project& project) {
    Json json;
    json.set("format", format_name).set("version", project_version);
    add_setup(json, project.setup);
    json.set("views", Json::array_of(project.views, view_json));
    json.set("runs", Json::array_of(project.runs, run_json));
    json.set("studies", project.studies);
    return std::move(json.restore(project.extra));
}

void check_format(const Json& json, const std::string& source_name) {
    if (!json.is_object() || !(json["format"] == Json(format_name))) {
        throw InputError(fmt::format("{} is not a Rootsweep project: it lacks \"format\": \"{}\"",
                                     source_name, format_name));
    }
}

template <class Read>
auto reporting_damage(const std::string& source_name, const Read& read) {
    try {
        return read();
    } catch (const InputError& error) {
        throw InputError(fmt::format("{} is a damaged project: {}", source_name, error.what()));
    }
}

int read_version(const Json& json) {
    int version = 0;
    read_field(json, "version", version);
    if (version < 1) throw InputError("\"version\" must be 1 or more");
    return version;
}

Project read_current_version(const Json& json) {
    // The parts that are read after `extra` keep their own unknown members.
    Project project{.setup = read_setup(json)};
    project.extra = json.without(project_json(project));
    read_items(json, "views", project.views, read_view);
    read_items(json, "runs", project.runs, read_run);
    with_field(json, "studies", [&](const Json& studies) { project.studies = studies.as_object(); });
    return project;
}

bool holds_object(std::string_view text) {
    const std::size_t brace = text.find_first_not_of(" \t\r\n");
    if (brace == std::string_view::npos || text[brace] != '{') return false;
    const std::size_t key = text.find_first_not_of(" \t\r\n", brace + 1);
    return key != std::string_view::npos && text[key] == '"';
}

}  // namespace

ReadOptions Setup::read_options(std::string source_name) const {
    return {.source_name = std::move(source_name), .set = set, .fix = fix, .free = free, .complex = complex};
}

std::string write_project(const Project& project) {
    return project_json(project).dump() + '\n';
}

Project read_project(std::string_view bytes, const std::string& source_name) {
    if (bytes.empty()) throw InputError(source_name + " is empty");
    const Json json = reporting_damage(source_name, [&] { return Json::parse(decode_text(bytes)); });
    check_format(json, source_name);
    const int version = reporting_damage(source_name, [&] { return read_version(json); });
    if (version > project_version) {
        throw InputError(
            fmt::format("{} was saved by a newer Rootsweep, in version {} of the project format. This "
                        "release reads up to "
                        "version {}: install a newer one to open it",
                        source_name, version, project_version));
    }
    return reporting_damage(source_name, [&] { return read_current_version(json); });
}

bool is_project(std::string_view bytes, std::string_view name) {
    constexpr std::size_t opening = 4096;
    return lower_case(name).ends_with(".rsproj") || holds_object(decode_text(bytes.substr(0, opening)));
}

Project read_document(std::string_view bytes, const std::string& source_name) {
    if (is_project(bytes, source_name)) return read_project(bytes, source_name);
    return {.setup = {.text = decode_text(bytes)}};
}

Project load_document(const std::string& path) {
    return read_document(read_file(path), path);
}

void save_project(const Project& project, const std::string& path) {
    const std::string bytes = write_project(project);
    if (bytes.size() > largest_input) {
        throw InputError(
            fmt::format("cannot save '{}': a project may be at most {} MB. Remove some kept runs", path,
                        largest_input >> 20));
    }
    write_file(path, bytes);
}

}  // namespace rootsweep
