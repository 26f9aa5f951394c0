#include "gui/models/portrait.hpp"

#include <algorithm>

#include "gui/models/axis_math.hpp"
#include "numeric/newton.hpp"
#include "numeric/periodic.hpp"
#include "roots/stability.hpp"

namespace rootsweep::gui {
namespace {

constexpr double arrowsAlongLongerSide = 22;
constexpr int seedsASide = 12;

std::vector<QLineF> fieldOf(const Scene& scene) {
    constexpr double way = 1e-4;  // Of the view.
    const Starts& plane = scene.plane;
    const double spacing = std::max(plane.width, plane.height) / arrowsAlongLongerSide;
    const int columns = std::max(2, qRound(plane.width / spacing));
    const int rows = std::max(2, qRound(plane.height / spacing));
    const std::vector<Equation>& equations = scene.problem.system().equations;
    const int rowAcross = equations.front().rate_of == plane.x_axis ? 0 : 1;
    Evaluator evaluate(scene.problem.residuals());
    std::vector<QLineF> field;
    for (int cell = 0; cell < columns * rows; ++cell) {
        const int row = cell / columns;
        const QPointF share((cell % columns + 0.5) / columns, (row + 0.5) / rows);
        const auto placeOf = [&](QPointF at) {
            return QPointF(valueAt(acrossOf(plane), at.x()), valueAt(upOf(plane), at.y()));
        };
        const QPointF place = placeOf(share);
        const QPointF unit = placeOf(share + QPointF(way, way)) - place;
        const std::span<const double> rates =
            evaluate(startAt(plane, place.x(), place.y()), scene.problem.parameter_values());
        const QPointF rate(rates[rowAcross], rates[1 - rowAcross]);
        const double speed = std::hypot(rate.x() / unit.x(), rate.y() / unit.y());
        if (std::isnormal(speed)) field.emplace_back(place, place + rate / speed);
    }
    return field;
}

/// The search for roots lags behind a slider, so the view gets a few solves of its own.
std::vector<std::vector<double>> steadyStatesOf(const Scene& scene) {
    constexpr double reach = 1e3;
    constexpr double sameRoot = 1e-7;
    const Problem& problem = scene.problem;
    Polisher polisher(problem);
    std::vector<std::vector<double>> roots;
    for (const std::vector<Axis>& box : {scene.plane.box, search_box(problem)}) {
        for (int seed = 0; seed < seedsASide * seedsASide; ++seed) {
            const int row = seed / seedsASide;
            std::vector<double> x{box[0].at((seed % seedsASide + 0.4) / seedsASide),
                                  box[1].at((row + 0.6) / seedsASide)};
            if (!polisher.polish(x, problem.parameter_values(), reach)) continue;
            wrap_periodic(problem, x);
            const auto isNear = [&](int i) { return std::abs(shareOf(box[i], x[i]) - 0.5) < 1.5; };
            const auto isSame = [&](const std::vector<double>& known) {
                return scaled_distance(x, known, polisher.scales()) < sameRoot;
            };
            if (isNear(0) && isNear(1) && std::ranges::none_of(roots, isSame)) roots.push_back(x);
        }
    }
    return roots;
}

}  // namespace

bool hasPortrait(const Scene& scene) {
    const System& system = scene.problem.system();
    return isDynamical(scene) && system.unknowns.size() == 2 && has_dynamics(system) &&
           std::ranges::all_of(system.equations,
                               [](const Equation& equation) { return equation.rate_of.has_value(); });
}

Portrait portraitOf(const Scene& scene, const Stop& stop) {
    std::vector<Axis> region = search_box(scene.problem);
    for (std::size_t i = 0; i < region.size(); ++i)
        region[i] = {std::min(region[i].low, scene.plane.box[i].low),
                     std::max(region[i].high, scene.plane.box[i].high)};
    return {fieldOf(scene), separatrices(scene.problem, steadyStatesOf(scene), region, stop)};
}

}  // namespace rootsweep::gui
