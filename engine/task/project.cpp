// Members that this release does not know are found by writing back what was read and comparing the two, so
// every writer below must write all its members, even those that are null.

#include "task/project.hpp"

#include <fmt/core.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "base/errors.hpp"
#include "formats/decode.hpp"
#include "language/import/import.hpp"
#include "report/attractor_json.hpp"
#include "report/summary_json.hpp"
#include "task/field_json.hpp"

namespace rootsweep {
namespace {

namespace coding = boost::archive::iterators;

constexpr std::string_view format_name = "rootsweep-project";

constexpr std::pair<const char*, bool Overlays::*> overlay_members[] = {
    {"show_roots", &Overlays::roots},
    {"show_zero_curves", &Overlays::zero_curves},
    {"show_cursor_path", &Overlays::cursor_path},
    {"show_portrait", &Overlays::portrait},
};

/// The members of `json`, at any depth, that `known` lacks; null when there is none.
Json without(const Json& json, const Json& known) {
    Json rest;
    if (json.is_array() && known.is_array()) {
        for (std::size_t item = 0; item < std::min(json.size(), known.size()); ++item) {
            if (Json inner = without(json[item], known[item]); !inner.is_null())
                rest[item] = std::move(inner);
        }
    } else if (json.is_object() && known.is_object()) {
        for (const auto& [key, value] : json.get_ref<const Json::object_t&>()) {
            const bool is_known = known.contains(key);
            if (Json inner = is_known ? without(value, known[key]) : value; !is_known || !inner.is_null())
                rest[key] = std::move(inner);
        }
    }
    return rest;
}

/// Puts back what `without` took.
void restore(Json& json, const Json& rest) {
    if (json.is_array() && rest.is_array()) {
        for (std::size_t item = 0; item < std::min(json.size(), rest.size()); ++item)
            restore(json[item], rest[item]);
    } else if (json.is_object() && rest.is_object()) {
        for (const auto& [key, value] : rest.get_ref<const Json::object_t&>()) {
            if (!json.emplace(key, Json(value)).second) restore(json[key], value);
        }
    }
}

std::string unknown_members(const Json& json, const Json& known) {
    const Json rest = without(json, known);
    return rest.is_null() ? "" : one_line(rest);
}

Json with_members(Json json, const std::string& unknown) {
    if (!unknown.empty()) restore(json, Json::parse(unknown));
    return json;
}

std::string to_base64(const std::string& bytes) {
    using Encoder = coding::base64_from_binary<coding::transform_width<std::string::const_iterator, 6, 8>>;
    return std::string(Encoder(bytes.begin()), Encoder(bytes.end())).append((3 - bytes.size() % 3) % 3, '=');
}

std::string from_base64(std::string text) {
    using Decoder = coding::transform_width<coding::binary_from_base64<std::string::iterator>, 8, 6>;
    const std::size_t length = (text.find_last_not_of('=') + 1) * 6 / 8;
    text.resize((length / 3 + 1) * 4, '=');  // The decoder reads whole groups.
    try {
        return std::string(Decoder(text.begin()), Decoder(text.end())).substr(0, length);
    } catch (const coding::dataflow_exception&) {
        throw InputError("expected base64");
    }
}

/// A text gets a string for each line, so that the file can be read and compared.
Json lines_json(std::string_view text) {
    Json lines;
    for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
        end = text.find('\n');
        lines.push_back(text.substr(0, end));
    }
    return lines;
}

std::string read_lines(const Json& lines) {
    std::string text;
    for (const Json& line : lines) text.append(line.get<std::string>()) += '\n';
    if (!text.empty()) text.pop_back();
    return text;
}

void add_setup(Json& json, Setup setup) {
    json["text"] = lines_json(setup.text);
    json["settings"] = fields_json(fields_of(setup));
}

Setup read_setup(const Json& json) {
    Setup setup;
    if (!json.contains("text") || json["text"].is_null()) throw InputError("\"text\" is missing");
    with_member(json, "text", [&](const Json& lines) { setup.text = read_lines(lines); });
    with_member(json, "settings", [&](const Json& settings) {
        for (const Field& field : fields_of(setup)) read_field(settings, field);
        setup.options.validate();
    });
    return setup;
}

Json axis_json(const ViewAxis& axis) {
    Json range;
    if (axis.range) range = {{"low", axis.range->low}, {"high", axis.range->high}, {"log", axis.range->log}};
    return {{"name", axis.name}, {"range", range}};
}

ViewAxis read_axis(const Json& json) {
    ViewAxis axis;
    read_member(json, "name", axis.name);
    with_member(json, "range", [&](const Json& range) {
        read_member(range, "low", axis.range.emplace().low);
        read_member(range, "high", axis.range->high);
        read_member(range, "log", axis.range->log);
    });
    return axis;
}

Json view_json(const View& view) {
    Json json{{"x", axis_json(view.x)},
              {"y", axis_json(view.y)},
              {"slice", view.slice},
              {"colouring", name_of(view.colouring)}};
    for (const auto& [key, member] : overlay_members) json[key] = view.overlays.*member;
    return with_members(std::move(json), view.unknown_members);
}

View read_view(const Json& json) {
    View view;
    with_member(json, "x", [&](const Json& axis) { view.x = read_axis(axis); });
    with_member(json, "y", [&](const Json& axis) { view.y = read_axis(axis); });
    read_member(json, "slice", view.slice);
    read_member(json, "colouring", view.colouring);
    for (const auto& overlay : overlay_members)
        with_member(json, overlay.first, [&](const Json& on) { view.overlays.*overlay.second = on == true; });
    view.unknown_members = unknown_members(json, view_json(view));
    return view;
}

Json run_json(const KeptRun& run) {
    Json json{{"name", run.name}, {"date", run.date}};
    add_setup(json, run.setup);
    json["view"] = view_json(run.view);
    json["thumbnail"] = to_base64(run.thumbnail);
    json["results"] = stored_summary(run.results);
    if (run.census) json["census"] = stored_census(*run.census);
    return with_members(std::move(json), run.unknown_members);
}

KeptRun read_run(const Json& json) {
    KeptRun run{.setup = read_setup(json)};
    read_member(json, "name", run.name);
    read_member(json, "date", run.date);
    with_member(json, "results", [&](const Json& results) { run.results = read_stored_summary(results); });
    with_member(json, "census", [&](const Json& census) { run.census = read_stored_census(census); });
    with_member(json, "view", [&](const Json& view) { run.view = read_view(view); });
    with_member(json, "thumbnail",
                [&](const Json& text) { run.thumbnail = from_base64(text.get<std::string>()); });
    run.unknown_members = unknown_members(json, run_json(run));
    return run;
}

Json copy_json(const ColumnCopy& copy) {
    const Json json{{"path", copy.path},
                    {"columns", copy.titles},
                    {"notes", copy.notes},
                    {"rows", lines_json(copy.rows)}};
    return with_members(json, copy.unknown_members);
}

Json tables_json(const DataFiles& files) {
    Json tables = Json::array();
    for (const auto& copy : files.copies) tables.push_back(copy_json(*copy));
    for (const auto& [path, text] : files.carried)
        tables.push_back({{"path", path}, {"text", lines_json(*text)}});
    return tables;
}

void read_table(const Json& json, DataFiles& files) {
    ColumnCopy copy;
    read_member(json, "path", copy.path);
    read_member(json, "columns", copy.titles);
    read_member(json, "notes", copy.notes);
    if (json.contains("text")) {
        files.carried[copy.path] = std::make_shared<const std::string>(read_lines(json["text"]));
        return;
    }
    if (copy.titles.empty()) throw InputError(R"(a table needs "columns" or "text")");
    copy.unknown_members = unknown_members(json, copy_json(copy));
    with_member(json, "rows", [&](const Json& rows) { copy.rows = read_lines(rows); });
    files.copies.push_back(std::make_shared<const ColumnCopy>(std::move(copy)));
}

Json project_json(const Project& project) {
    Json json{{"format", format_name}, {"version", project_version}};
    add_setup(json, project.setup);
    json["tables"] = tables_json(project.setup.files);
    json["views"] = array_of(project.views, view_json);
    json["studies"] = project.studies.json.empty() ? Json() : Json::parse(project.studies.json);
    if (!project.window.json.empty()) json["window"] = Json::parse(project.window.json);
    if (!project.autosaved_from.empty()) json["autosaved_from"] = project.autosaved_from;
    if (!project.origin_checksum.empty()) json["origin_checksum"] = project.origin_checksum;
    json["runs"] = array_of(project.runs, run_json);
    return with_members(std::move(json), project.unknown_members);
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
    read_member(json, "version", version);
    if (version < 1) throw InputError("\"version\" must be 1 or more");
    return version;
}

/// Version 1 has the whole text of each table, by its path. Saving cuts them down to the columns that are
/// read.
void migrate_from_version_1(Json& json) {
    Json list = Json::array();
    with_member(json, "tables", [&](const Json& tables) {
        for (const auto& [path, lines] : tables.get_ref<const Json::object_t&>())
            list.push_back({{"path", path}, {"text", lines}});
    });
    json["tables"] = std::move(list);
}

Project read_current_version(const Json& json) {
    Project project{.setup = read_setup(json)};
    // The parts that are read after this keep their own unknown members.
    Json known = project_json(project);
    known["window"] = known["autosaved_from"] = known["origin_checksum"] = nullptr;
    project.unknown_members = unknown_members(json, known);
    read_member(json, "autosaved_from", project.autosaved_from);
    read_member(json, "origin_checksum", project.origin_checksum);
    read_items(json, "views", project.views, read_view);
    read_items(json, "runs", project.runs, read_run);
    with_member(json, "tables", [&](const Json& tables) {
        for (const Json& table : tables.get_ref<const Json::array_t&>())
            read_table(table, project.setup.files);
    });
    with_member(json, "studies", [&](const Json& studies) {
        project.studies.json = one_line(studies.get_ref<const Json::object_t&>());
    });
    if (json.contains("window") && json["window"].is_object()) project.window.json = one_line(json["window"]);
    return project;
}

bool holds_object(std::string_view text) {
    const std::size_t brace = text.find_first_not_of(" \t\r\n");
    if (brace == std::string_view::npos || text[brace] != '{') return false;
    const std::size_t key = text.find_first_not_of(" \t\r\n", brace + 1);
    return key != std::string_view::npos && text[key] == '"';
}

}  // namespace

void Studies::read(std::string_view key, const Fields& fields) const {
    const Json studies = json.empty() ? Json() : Json::parse(json);
    for (const Field& field : fields) {
        try {
            with_member(studies, key, [&](const Json& study) { read_field(study, field); });
        } catch (const InputError&) {
            continue;
        }
    }
}

void Studies::write(std::string_view key, const Fields& old, const Fields& fields) {
    if (fields_json(old) == fields_json(fields)) return;
    Json studies = json.empty() ? Json() : Json::parse(json);
    if (!studies[key].is_object()) studies[key] = Json::object();
    studies[key].update(fields_json(fields));
    json = one_line(studies);
}

std::string write_project(const Project& project) {
    return project_json(project).dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Project read_project(std::string_view bytes, const std::string& source_name) {
    if (bytes.empty()) throw InputError(source_name + " is empty");
    Json json = reporting_damage(source_name, [&] { return parse_json(decode_text(bytes)); });
    if (!json.contains("format") || json["format"] != format_name) {
        throw InputError(fmt::format("{} is not a Rootsweep project: it lacks \"format\": \"{}\"",
                                     source_name, format_name));
    }
    const int version = reporting_damage(source_name, [&] { return read_version(json); });
    if (version > project_version) {
        throw InputError(
            fmt::format("{} was saved by a newer Rootsweep, in version {} of the project format. This "
                        "release reads up to "
                        "version {}: install a newer one to open it",
                        source_name, version, project_version));
    }
    return reporting_damage(source_name, [&] {
        if (version == 1) migrate_from_version_1(json);
        return read_current_version(json);
    });
}

bool is_project(std::string_view bytes, std::string_view name) {
    constexpr std::size_t opening = 4096;
    return lower_case(name).ends_with(".rsproj") || holds_object(decode_text(bytes.substr(0, opening)));
}

Project read_document(std::string_view bytes, const std::string& source_name) {
    if (std::optional<Translation> model = import_model(bytes, source_name)) {
        DataFiles files;
        if (!model->petab_parameters.empty())
            files.carried[petab_parameters_name] =
                std::make_shared<const std::string>(std::move(model->petab_parameters));
        return {.setup = {.text = std::move(model->text), .files = std::move(files)},
                .is_bare_text = true,
                .import_notes = std::move(model->notes)};
    }
    if (is_project(bytes, source_name)) return read_project(bytes, source_name);
    return {.setup = {.text = decode_text(bytes)}, .is_bare_text = true};
}

}  // namespace rootsweep
