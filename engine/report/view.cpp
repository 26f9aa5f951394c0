#include "report/view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "formats/numbers.hpp"
#include "model/print.hpp"
#include "study/parameter_axis.hpp"

namespace rootsweep {
namespace {

std::string without_spaces(std::string text) {
    std::erase(text, ' ');
    return text;
}

Axis checked(const Axis& range, const std::string& name) {
    if (!(range.low < range.high) || !std::isfinite(range.high - range.low))
        throw InputError(
            fmt::format("the range of {} in the view must be finite, with its low end first", name));
    if (range.log && range.low <= 0 && range.high >= 0)
        throw InputError(fmt::format("{} has a log axis, so its range in the view cannot hold 0", name));
    return range;
}

/// Fixes every unknown that is on no axis.
void place_on_slice(const Problem& problem, const View& view, Starts& starts) {
    const System& system = problem.system();
    const std::vector<std::string> names = coordinate_names(system);
    starts.box.clear();
    starts.by_formula.clear();
    for (const double start : starting_point(problem, problem.parameter_values()))
        starts.box.push_back({start, start});
    for (const auto& [name, start] : view.slice) starts.box[coordinate_named(names, name)] = {start, start};
    for (int position = 0; position < std::ssize(system.start); ++position) {
        if (system.start[position] == no_node || view.slice.contains(names[position]) ||
            position == starts.x_axis || position == starts.y_axis)
            continue;
        starts.by_formula.push_back(position);
        // An undefined start must still equal itself.
        if (std::isnan(starts.box[position].low)) starts.box[position] = {HUGE_VAL, HUGE_VAL};
    }
}

/// "re(z)=0:1" and "im(z)=0:1" from "z=0:1".
std::vector<std::string> both_parts(const std::string& setting) {
    const std::size_t mark = std::min(setting.find('='), setting.size());
    const std::string rest = name_in(setting) + ")" + setting.substr(mark);
    return {"re(" + rest, "im(" + rest};
}

}  // namespace

std::vector<std::string> coordinate_names(const System& system) {
    std::vector<std::string> names;
    for (const Unknown& unknown : system.unknowns) names.push_back(part_name(unknown));
    return names;
}

int coordinate_named(const std::vector<std::string>& names, const std::string& name) {
    const auto found = std::find_if(names.begin(), names.end(), [&name](const std::string& known) {
        return without_spaces(known) == without_spaces(name);
    });
    if (found != names.end()) return static_cast<int>(found - names.begin());

    constexpr std::size_t most_listed = 12;
    std::string choices;
    for (std::size_t listed = 0; listed < std::min(names.size(), most_listed); ++listed)
        choices += (listed == 0 ? "" : ", ") + names[listed];
    throw InputError(fmt::format("'{}' is not a coordinate of this system. Choose from {}{}", name, choices,
                                 names.size() > most_listed ? ", ..." : ""));
}

ViewAxis read_view_axis(const System& system, const std::string& text) {
    const std::vector<std::string> names = coordinate_names(system);
    const int position = coordinate_named(names, name_in(text));
    const std::size_t mark = text.find('=');
    if (mark == std::string::npos) return {names[position]};
    const bool is_log = system.unknowns[position].range.log;
    Axis range = read_range(names[position], text.substr(mark + 1), is_log);
    range.log = range.log || (is_log && range.high < 0);
    return {names[position], range};
}

void read_coordinates(const System& system, const std::string& text, std::map<std::string, double>& point) {
    const std::vector<std::string> names = coordinate_names(system);
    for (const std::string& item : split_list(text)) {
        const std::vector<std::string> sides = split_list(item, '=');
        if (sides.size() != 2)
            throw InputError(fmt::format("'{}' is not like x=1.5 or x=1.5,y=2, with decimal points", text));
        point[names[coordinate_named(names, sides[0])]] = read_constant(sides[1]);
    }
}

View fitted_view(View view, const System& system) {
    const std::vector<std::string> names = coordinate_names(system);
    const auto is_gone = [&names](const std::string& name) {
        return !name.empty() && std::find(names.begin(), names.end(), name) == names.end();
    };
    if (is_gone(view.x.name)) view.x = {};
    if (is_gone(view.y.name) || names.size() == 1) view.y = {};
    std::erase_if(view.slice, [&](const auto& entry) { return is_gone(entry.first); });
    return view;
}

ImageSize parse_image_size(std::string_view text) {
    const auto side = [text](std::string_view digits) {
        try {
            return static_cast<long long>(parse_count(digits, std::numeric_limits<int>::max()));
        } catch (const InputError&) {
            throw InputError(fmt::format("'{}' is not a size like 1920x1080", text));
        }
    };
    std::string_view first = text;
    std::string_view second = text;
    for (const std::string_view cross : {"x", "X", "×"}) {
        const std::size_t position = text.find(cross);
        if (position == std::string_view::npos) continue;
        first = text.substr(0, position);
        second = text.substr(position + cross.size());
    }
    check_image_size(side(first), side(second));
    return {static_cast<int>(side(first)), static_cast<int>(side(second))};
}

Starts plane_starts(const Problem& problem, const View& view, int width, int height) {
    check_image_size(width, height);
    const std::vector<std::string> names = coordinate_names(problem.system());
    Starts plane{.kind = Starts::Kind::plane, .width = width, .height = height};

    if (!view.x.name.empty()) plane.x_axis = coordinate_named(names, view.x.name);
    if (!view.y.name.empty()) plane.y_axis = coordinate_named(names, view.y.name);
    if (plane.x_axis == Starts::no_axis) plane.x_axis = plane.y_axis == 0 && names.size() > 1 ? 1 : 0;
    if (plane.y_axis == Starts::no_axis && names.size() > 1) plane.y_axis = plane.x_axis == 0 ? 1 : 0;
    if (plane.x_axis == plane.y_axis)
        throw InputError(fmt::format("{} cannot be on both axes of the picture", names[plane.x_axis]));

    place_on_slice(problem, view, plane);

    const std::vector<Axis> box = search_box(problem);
    const auto spread = [&](int position, const ViewAxis& axis) {
        plane.box[position] = axis.range ? checked(*axis.range, names[position]) : box[position];
    };
    spread(plane.x_axis, view.x);
    if (plane.y_axis != Starts::no_axis) spread(plane.y_axis, view.y);
    return plane;
}

Starts line_starts(const Problem& problem, View view, int length) {
    view.y = {};
    Starts line = plane_starts(problem, view, length, 1);
    if (line.y_axis == Starts::no_axis) return line;
    const Axis along = line.box[line.x_axis];
    line.y_axis = Starts::no_axis;
    place_on_slice(problem, view, line);
    line.box[line.x_axis] = along;
    return line;
}

std::vector<std::string> axis_names(const System& system, const Starts& starts) {
    std::vector<std::string> names = coordinate_names(system);
    for (const int position : starts.parameters) names.push_back(system.parameters[position].name);
    return names;
}

std::string axes_text(const System& system, const Starts& plane) {
    const std::vector<std::string> names = axis_names(system, plane);
    std::string text;
    for (const int position : {plane.x_axis, plane.y_axis}) {
        if (position == Starts::no_axis) continue;
        const Axis& range = plane.box[position];
        text += fmt::format("{}{}={}:{}{}", text.empty() ? "" : ",", names[position], exact_text(range.low),
                            exact_text(range.high), range.log ? ":log" : "");
    }
    return text;
}

void read_view_axes(const System& system, const std::string& list, View& view) {
    std::vector<std::string> axes = split_list(list);
    for (const Unknown& unknown : system.unknowns) {
        if (axes.size() == 1 && unknown.part == Part::real && unknown.name == name_in(list))
            axes = both_parts(list);
    }
    if (axes.size() > 2) throw InputError("a picture has two axes, like x,y or x=-1:1,y=0:2.5");
    view.x = read_view_axis(system, axes[0]);
    view.y = axes.size() == 2 ? read_view_axis(system, axes[1]) : ViewAxis();
}

std::vector<std::string> plane_parameters(const System& system, const std::string& list) {
    std::vector<std::string> axes = split_list(list);
    if (axes.size() == 1) axes = both_parts(list);
    if (axes.size() != 2 || !names_parameter(system, axes[0]) || !names_parameter(system, axes[1])) return {};
    return axes;
}

Starts parameter_plane(const Problem& problem, const std::string& axes, const View& view, int width,
                       int height) {
    check_image_size(width, height);
    const int unknowns = problem.unknown_count();
    Starts plane{.kind = Starts::Kind::plane,
                 .width = width,
                 .height = height,
                 .x_axis = unknowns,
                 .y_axis = unknowns + 1};
    place_on_slice(problem, view, plane);
    for (const std::string& text : plane_parameters(problem.system(), axes)) {
        const ParameterAxis axis = ParameterAxis::read(problem.system(), text);
        if (!plane.parameters.empty() && plane.parameters.front() == axis.parameter)
            throw InputError(fmt::format("{} cannot be on both axes of the picture", name_in(text)));
        plane.parameters.push_back(axis.parameter);
        plane.box.push_back(checked(axis.range, name_in(text)));
    }
    if (plane.parameters.empty())
        throw InputError("a parameter plane needs one complex parameter or two real ones, as in --axes a,b");
    return plane;
}

}  // namespace rootsweep
