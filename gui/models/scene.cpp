#include "gui/models/scene.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "gui/models/axis_math.hpp"
#include "sweep/settings.hpp"

namespace rootsweep::gui {

bool Scene::hasSameFates(const Scene& other) const {
    if (revision != other.revision || iteration != other.iteration || device != other.device ||
        isBare != other.isBare || plane.x_axis != other.plane.x_axis || plane.y_axis != other.plane.y_axis ||
        plane.parameters != other.plane.parameters || plane.by_formula != other.plane.by_formula)
        return false;
    return startAt(plane, 0, 0) == startAt(other.plane, 0, 0);
}

bool Scene::hasSamePixels(const Scene& other) const {
    return hasSameFates(other) && plane.box == other.plane.box && plane.width == other.plane.width &&
           plane.height == other.plane.height;
}

bool Scene::operator==(const Scene& other) const {
    return hasSamePixels(other) && colouring == other.colouring;
}

View usableView(const Problem& problem, View view) {
    const std::vector<std::string> names = coordinate_names(problem.system());
    const auto unknown = [&](const std::string& name) { return std::ranges::count(names, name) == 0; };
    std::erase_if(view.slice, [&](const auto& entry) { return unknown(entry.first); });
    for (ViewAxis* axis : {&view.x, &view.y}) {
        if (!axis->name.empty() && unknown(axis->name)) *axis = {};
    }
    if (names.size() == 1 || (view.y.name == view.x.name && !view.x.name.empty())) view.y = {};

    const Starts whole = plane_starts(problem, {.x = {view.x.name}, .y = {view.y.name}}, 1, 1);
    const auto settle = [&](ViewAxis& axis, int position) {
        axis.name = names[position];
        if (axis.range && (axis.range->log != whole.box[position].log || !isDrawable(*axis.range)))
            axis.range.reset();
    };
    settle(view.x, whole.x_axis);
    if (!isLine(whole)) settle(view.y, whole.y_axis);
    return view;
}

Iteration pictureIteration(const Problem& problem, Iteration iteration) {
    if (is_dynamical(problem.system(), iteration)) iteration.method = Method::flow;
    iteration = with_method_chosen(iteration, problem, Method::newton);
    try {
        return with_name_resolved(iteration, problem.system());
    } catch (const InputError&) {
        return iteration;
    }
}

Iteration solverIteration(const Problem& problem, Iteration iteration) {
    iteration.attractors = false;
    if (iteration.method != Method::flow) return iteration;
    return with_method_chosen({.method = problem.system().is_map ? Method::custom : Method::automatic},
                              problem, Method::newton);
}

bool isTinted(const Scene& scene) {
    const Problem& problem = scene.problem;
    const bool hasCurves = !problem.system().objective &&
                           problem.equation_count() + 1 == problem.unknown_count() &&
                           scene.colouring == Colouring::root && scene.plane.parameters.empty();
    return !isLine(scene.plane) && (hasPlainGround(scene) || hasCurves);
}

Axis upOf(const Starts& plane) {
    return isLine(plane) ? Axis{0, 1} : plane.box[plane.y_axis];
}

Starts resized(Starts plane, QSize size) {
    plane.width = std::max(size.width(), 1);
    plane.height = isLine(plane) ? 1 : std::max(size.height(), 1);
    return plane;
}

std::vector<double> startAt(const Starts& plane, double across, double up) {
    std::vector<double> start;
    start.reserve(plane.box.size());
    for (const Axis& axis : plane.box) start.push_back(axis.low);
    start[plane.x_axis] = across;
    if (!isLine(plane)) start[plane.y_axis] = up;
    return start;
}

}  // namespace rootsweep::gui
