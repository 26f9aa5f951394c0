#include "cli/study_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/point_format.hpp"
#include "io/root_columns.hpp"
#include "io/study_formats.hpp"
#include "io/summary_json.hpp"

namespace rootsweep::cli {
namespace {

constexpr std::size_t most_lines = 40;

std::string shortened_table(TextRows rows) {
    if (rows.size() <= most_lines + 1) return format_table(rows) + '\n';
    const std::size_t hidden = rows.size() - most_lines - 1;
    rows.resize(most_lines + 1);
    return format_table(rows) +
           fmt::format("and {} more; --json and --csv have all\n\n", with_commas(hidden));
}

/// A line for each stretch of values with the same number of roots.
std::string stretches_text(const std::string& name, bool dynamic, const Diagram& diagram) {
    const auto cells = [dynamic](const PointResult& point) {
        std::vector<std::string> row{std::to_string(point.roots.size())};
        if (dynamic) row.push_back(std::to_string(point.stable_count()));
        row.push_back(point.non_isolated    ? "solutions that are not isolated"
                      : point.roots.empty() ? fmt::format("most starts: {}", name_of(point.main_outcome()))
                                            : "");
        return row;
    };
    TextRows rows{{name + " from", "to", "roots"}};
    if (dynamic) rows.front().emplace_back("stable");
    rows.front().emplace_back("");
    for (std::size_t first = 0, last = 0; first < diagram.points.size(); first = ++last) {
        std::vector<std::string> row = cells(diagram.points[first]);
        const auto is_alike = [&](const PointResult& next) {
            return cells(next) == row || (next.roots.empty() && row.front() == "0" &&
                                          next.non_isolated == diagram.points[first].non_isolated);
        };
        while (last + 1 < diagram.points.size() && is_alike(diagram.points[last + 1])) ++last;
        row.insert(row.begin(),
                   {rounded_text(diagram.values[first], 6), rounded_text(diagram.values[last], 6)});
        rows.push_back(std::move(row));
    }
    return shortened_table(std::move(rows));
}

std::string events_text(const Problem& problem, const std::string& name, const Diagram& diagram) {
    constexpr std::size_t most_coordinates = 6;
    const std::vector<std::string> names = coordinate_names(problem.system());
    const std::size_t shown = std::min(names.size(), most_coordinates);
    TextRows rows{{"event", name}};
    rows.front().insert(rows.front().end(), names.begin(), names.begin() + shown);
    const bool has_hopf = std::ranges::count(diagram.events, EventType::hopf, &Event::type) > 0;
    if (has_hopf) rows.front().emplace_back("frequency");
    for (const Event& event : diagram.events) {
        std::vector<std::string> row{std::string(name_of(event.type)), rounded_text(event.value)};
        for (std::size_t k = 0; k < shown; ++k) row.push_back(rounded_text(event.x[k]));
        if (has_hopf) row.push_back(event.type == EventType::hopf ? rounded_text(event.frequency) : "");
        rows.push_back(std::move(row));
    }
    return shortened_table(std::move(rows));
}

}  // namespace

PointsJson::PointsJson(Invocation& invocation, std::vector<int> varied)
    : invocation_(invocation), varied_(std::move(varied)) {
    const System& system = invocation.problem().system();
    const Json names =
        Json::array_of(varied_, [&](int position) { return system.parameters[position].name; });
    file_.write(fmt::format("{{\n  \"unknowns\": {},\n  \"parameters\": {},\n  \"points\": [",
                            unknowns_json(system).dump_on_one_line(), names.dump_on_one_line()));
}

void PointsJson::add(std::span<const double> values, std::span<const PointResult> results, bool brief) {
    write_in_parallel(file_, PointFormat(invocation_.problem(), varied_), results.size(),
                      invocation_.engine().threads(),
                      [&](PointFormat& format, std::string& text, std::size_t point) {
                          text += has_points_ || point > 0 ? ",\n    {" : "\n    {";
                          format.append_json(text, values.subspan(point * varied_.size(), varied_.size()),
                                             results[point], brief);
                          text += '}';
                      });
    has_points_ = has_points_ || !results.empty();
}

void PointsJson::finish(Json rest, bool finished) {
    if (rest["events"].is_null()) rest.set("events", Json::Array());
    rest.set("finished", finished).set("backend", name_of(invocation_.engine().device().info().backend));
    rest.set("seconds", Json().set("total", invocation_.seconds()));
    file_.write("\n  ]");
    for (const auto& [key, value] : rest.as_object())
        file_.write(fmt::format(",\n  \"{}\": {}", key, value.dump_on_one_line()));
    file_.write("\n}\n");
    file_.commit();
}

void print_diagram_json(Invocation& invocation, const Diagram& diagram, Json rest) {
    PointsJson json(invocation, {diagram.axis.parameter});
    json.add(diagram.values, diagram.points, false);
    rest.set("events", events_json(invocation.problem().system(), diagram.events));
    json.finish(rest.set("branches", branches_json(diagram)), diagram.finished);
}

std::string diagram_text(const Problem& problem, const Diagram& diagram) {
    const std::string& name = problem.system().parameters[diagram.axis.parameter].name;
    const auto loops = std::ranges::count(diagram.branches, true, &Branch::closed);
    std::string text =
        fmt::format("{} of {}: {}{}, {}\n\n", counted(diagram.points.size(), "value", "values"), name,
                    counted(diagram.branches.size(), "branch", "branches"),
                    loops > 0 ? fmt::format(" ({})", counted(loops, "closed loop", "closed loops")) : "",
                    counted(diagram.events.size(), "event", "events"));
    text += stretches_text(name, has_dynamics(problem.system()), diagram);
    if (!diagram.events.empty()) text += events_text(problem, name, diagram);
    text.pop_back();
    return text;
}

std::optional<BasinMeter> wanted_meter(const Arguments& arguments, int width) {
    if (!arguments.has("--metrics") && !arguments.has("--metrics-box") && !arguments.has("--metrics-csv"))
        return std::nullopt;
    int box = StudySettings().metrics.box;
    arguments.read("--metrics-box", box, parse_int);
    return BasinMeter(width, box);
}

std::string metrics_text(const BasinMetrics& metrics, const std::vector<int>& numbers,
                         const std::string& basin_of) {
    TextRows shares{{basin_of, "share", "95% from", "to"}};
    const auto percent = [](double share) { return fmt::format("{:.3f}%", 100 * share); };
    for (const BasinShare& share : numbered_shares(metrics, numbers)) {
        shares.push_back({share.root == 0 ? "none" : std::to_string(share.root), percent(share.share),
                          percent(share.low), percent(share.high)});
    }
    const auto figure = [](std::optional<double> value) {
        return value ? fmt::format("{:.4f}", *value) : "none";
    };
    return '\n' + shortened_table(std::move(shares)) +
           format_table({{"measure", "value"},
                         {fmt::format("basin entropy, {0}x{0} boxes", metrics.box), figure(metrics.entropy)},
                         {"boundary basin entropy", figure(metrics.boundary_entropy)},
                         {"uncertainty exponent", figure(metrics.uncertainty_exponent)},
                         {"Wada share of the boundary", figure(metrics.wada)}});
}

}  // namespace rootsweep::cli
