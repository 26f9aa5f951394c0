#include "io/study_formats.hpp"

#include <algorithm>

#include "io/csv.hpp"
#include "io/json_fields.hpp"
#include "io/point_format.hpp"
#include "io/summary_json.hpp"
#include "io/titles.hpp"
#include "sweep/trace.hpp"

namespace rootsweep {
namespace {

/// Calls `visit(study, key, field)` for each setting.
template <class Settings, class Visit>
void for_each_setting(Settings& settings, const Visit& visit) {
    visit("diagram", "parameter", settings.diagram.parameter);
    visit("diagram", "steps", settings.diagram.steps);
    visit("diagram", "vertical", settings.diagram.vertical);
    visit("diagram", "basins", settings.diagram.basins);
    visit("map", "horizontal", settings.map.horizontal);
    visit("map", "vertical", settings.map.vertical);
    visit("map", "steps", settings.map.steps);
    visit("map", "stable_only", settings.map.stable_only);
    visit("batch", "table", settings.batch.table);
    visit("batch", "from_guess", settings.batch.from_guess);
    visit("batch", "decimal", settings.batch.decimal);
    visit("metrics", "size", settings.metrics.size);
    visit("metrics", "box", settings.metrics.box);
}

}  // namespace

Starts line_starts(const Problem& problem, View view, int length) {
    view.y = {};
    Starts line = plane_starts(problem, view, length, 1);
    if (line.y_axis == Starts::no_axis) return line;
    const auto sliced = view.slice.find(coordinate_names(problem.system())[line.y_axis]);
    const double start = sliced == view.slice.end() ? starting_guess(problem)[line.y_axis] : sliced->second;
    line.box[line.y_axis] = {start, start};
    line.y_axis = Starts::no_axis;
    return line;
}

StudySettings read_study_settings(const Json& studies) {
    StudySettings settings;
    for_each_setting(settings, [&](const char* study, const char* key, auto& field) {
        try {
            read_field(studies[study], key, field);
        } catch (const InputError&) {
            // The equations matter more than a study's setting, so the project still opens.
        }
    });
    return settings;
}

Json with_study_settings(const Json& studies, const StudySettings& settings) {
    Json fresh = studies.is_object() ? studies : Json();
    for_each_setting(settings, [&](const char* study, const char* key, const auto& field) {
        Json members = fresh[study].is_object() ? fresh[study] : Json();
        fresh.set(study, members.set(key, field));
    });
    return fresh;
}

void add_spectrum(Json& root, const Spectrum& spectrum) {
    root.set("stability", name_of(spectrum.stability)).set("shape", spectrum.shape());
    root.set("eigenvalues", Json::array_of(spectrum.eigenvalues, [](std::complex<double> value) {
                 return Json::Array{value.real(), value.imag()};
             }));
}

Json events_json(const System& system, const std::vector<Event>& events) {
    return Json::array_of(events, [&](const Event& event) {
        Json json;
        json.set("type", name_of(event.type)).set("values", Json::Array(1, event.value));
        json.set("x", point_json(system, event.x));
        if (event.type == EventType::hopf) json.set("frequency", event.frequency);
        return json;
    });
}

Json branches_json(const Diagram& diagram) {
    return Json::array_of(diagram.branches, [](const Branch& branch) {
        const auto [low, high] = std::ranges::minmax_element(branch.vertices, {}, &Vertex::value);
        return Json::Object{{"from", low->value}, {"to", high->value}, {"closed", branch.closed}};
    });
}

std::vector<int> root_numbers(const std::vector<Root>& roots) {
    std::vector<int> numbers;
    for (int position = 0; position < std::ssize(roots); ++position) {
        if (roots[position].id >= std::ssize(numbers)) numbers.resize(roots[position].id + 1);
        numbers[roots[position].id] = position + 1;
    }
    return numbers;
}

std::vector<BasinShare> numbered_shares(const BasinMetrics& metrics, const std::vector<int>& numbers) {
    std::vector<BasinShare> shares = metrics.shares;
    for (BasinShare& share : shares) {
        share.root =
            share.root >= 0 && share.root < std::ssize(numbers) ? numbers[share.root] : share.root + 1;
    }
    std::ranges::sort(shares, {},
                      [](const BasinShare& share) { return std::pair(share.root == 0, share.root); });
    return shares;
}

Json metrics_json(const BasinMetrics& metrics, const std::vector<int>& numbers) {
    const auto share_json = [](const BasinShare& share) {
        return Json::Object{
            {"root", share.root}, {"share", share.share}, {"low", share.low}, {"high", share.high}};
    };
    const auto uncertainty_json = [](const Uncertainty& point) {
        return Json::Object{{"distance", point.distance}, {"share", point.share}};
    };
    return Json::Object{{"entropy", metrics.entropy},
                        {"boundary_entropy", metrics.boundary_entropy},
                        {"uncertainty_exponent", metrics.uncertainty_exponent},
                        {"wada", metrics.wada},
                        {"box", metrics.box},
                        {"shares", Json::array_of(numbered_shares(metrics, numbers), share_json)},
                        {"uncertainty", Json::array_of(metrics.uncertainty, uncertainty_json)}};
}

void write_diagram_csv(const std::string& path, const Problem& problem, const Diagram& diagram) {
    const PointFormat format(problem, {diagram.axis.parameter});
    OutputFile file(path);
    std::string header;
    append_cell(header, problem.system().parameters[diagram.axis.parameter].name);
    for (const std::string& title : format.titles()) append_cell(header += ',', title);
    file.write(header + ",branch\n");
    write_in_parallel(
        file, format, diagram.points.size(), 0, [&](PointFormat& own, std::string& text, std::size_t point) {
            const PointResult& result = diagram.points[point];
            for (int root = result.roots.empty() ? no_root : 0; root < std::ssize(result.roots); ++root) {
                append_number(text, diagram.values[point]);
                own.append_csv(text += ',', {&diagram.values[point], 1}, result, root);
                const int branch = root == no_root ? -1 : result.roots[root].branch;
                text.append(",").append(branch < 0 ? "" : std::to_string(branch + 1)) += '\n';
            }
        });
    file.commit();
}

void write_events_csv(const std::string& path, const Problem& problem, const Diagram& diagram) {
    Quantities quantities(problem);
    CsvWriter csv(path);
    const std::string& parameter = problem.system().parameters[diagram.axis.parameter].name;
    csv.texts(distinct_titles({{"type"}, {parameter}, quantities.names(), {"frequency"}})).end_row();
    for (const Event& event : diagram.events) {
        quantities.set_parameters({&diagram.axis.parameter, 1}, {&event.value, 1});
        csv.text(name_of(event.type)).number(event.value).numbers(quantities.at(event.x));
        csv.text(event.type == EventType::hopf ? exact_text(event.frequency) : "").end_row();
    }
    csv.commit();
}

void write_map_csv(const std::string& path, const System& system, const RootMap& map) {
    const bool dynamic = has_dynamics(system);
    OutputFile file(path);
    std::string text;
    append_cell(text, system.parameters[map.first.parameter].name);
    append_cell(text += ',', system.parameters[map.second.parameter].name);
    file.write(text + (dynamic ? ",roots,stable,outcome\n" : ",roots,outcome\n"));

    std::vector<std::string> firsts;
    std::vector<std::string> seconds;
    for (const double value : map.first_values) firsts.push_back(exact_text(value) + ',');
    for (const double value : map.second_values) seconds.push_back(exact_text(value) + ',');
    for (std::size_t position = 0; position < map.cells.size(); ++position) {
        const MapCell& cell = map.cells[position];
        text.assign(firsts[position / seconds.size()]).append(seconds[position % seconds.size()]);
        text.append(std::to_string(cell.roots)) += ',';
        if (dynamic) text.append(std::to_string(cell.stable)) += ',';
        text +=
            cell.non_isolated ? "non_isolated" : name_of(cell.roots > 0 ? Outcome::root : cell.main_outcome);
        file.write(text += '\n');
    }
    file.commit();
}

void write_metrics_csv(const std::string& path, const BasinMetrics& metrics,
                       const std::vector<int>& numbers) {
    CsvWriter csv(path);
    csv.text("measure").text("of").text("value").text("low").text("high").end_row();
    const auto write = [&](const char* measure, const std::string& of, std::optional<double> value) {
        csv.text(measure).text(of).text(value ? exact_text(*value) : "").text("").text("").end_row();
    };
    write("entropy", "", metrics.entropy);
    write("boundary_entropy", "", metrics.boundary_entropy);
    write("uncertainty_exponent", "", metrics.uncertainty_exponent);
    write("wada", "", metrics.wada);
    for (const BasinShare& share : numbered_shares(metrics, numbers)) {
        csv.text("share")
            .integer(share.root)
            .number(share.share)
            .number(share.low)
            .number(share.high)
            .end_row();
    }
    for (const Uncertainty& point : metrics.uncertainty)
        write("uncertainty", std::to_string(point.distance), point.share);
    csv.commit();
}

Rgb count_colour(std::uint32_t count) {
    // Grey for none, then darker with more, as far as shades can be told apart.
    constexpr Rgb few[] = {0xffd0d2d6, 0xfffbf0c4, 0xffa9dbb5, 0xff4bb5c4,
                           0xff2380b8, 0xff2b4a9f, 0xff4a2377};
    return count < std::size(few) ? few[count] : root_colour(static_cast<int>(count));
}

std::vector<Rgb> map_pixels(const RootMap& map, bool stable_only) {
    const std::size_t width = map.first_values.size();
    const std::size_t height = map.second_values.size();
    std::vector<Rgb> pixels(map.size());
    for (std::size_t position = 0; position < map.cells.size(); ++position) {
        const MapCell& cell = map.cells[position];
        pixels[(height - 1 - position % height) * width + position / height] =
            cell.non_isolated ? non_isolated_colour : count_colour(stable_only ? cell.stable : cell.roots);
    }
    return pixels;
}

}  // namespace rootsweep
