#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "roots/hunts/hunts.hpp"
#include "roots/judge/switching_surfaces.hpp"

namespace rootsweep {
namespace {

double random_sign(Explorer& explorer) {
    return explorer.random().share() < 0.5 ? -1 : 1;
}

/// A point of the axis at about `distance` from `anchor`, on whichever side has room.
double beside(Explorer& explorer, const Axis& axis, double anchor, double distance) {
    const double offset = random_sign(explorer) * distance;
    const bool fits = anchor + offset >= axis.low && anchor + offset <= axis.high;
    return std::clamp(fits ? anchor + offset : anchor - offset, axis.low, axis.high);
}

double nearest_to_zero(const Axis& axis) {
    return std::clamp(0.0, axis.low, axis.high);
}

/// Appends a start near `centre`, at a distance spread over `decades` decades of each range.
void add_start_near(Explorer& explorer, std::span<const double> centre, double decades, Points& starts) {
    const double share = std::pow(10.0, -0.5 - decades * explorer.random().share());
    const bool in_proportion = explorer.random().share() < 0.3;
    for (std::size_t i = 0; i < centre.size(); ++i) {
        const Axis& axis = explorer.box()[i];
        const double size = in_proportion || axis.log ? 4 * std::abs(centre[i]) : axis.high - axis.low;
        starts.push_back(beside(explorer, axis, centre[i], size * share * explorer.random().share()));
    }
}

void sweep_boldly_and_safely(Explorer& explorer, const Points& starts) {
    const Iteration bold = explorer.iteration(Method::newton);
    const Iteration safe = explorer.iteration(Method::damped);
    explorer.sweep_from(starts, bold);
    if (safe != bold) explorer.sweep_from(starts, safe);
}

double landmark(Explorer& explorer, const Axis& axis, std::size_t kind) {
    const double anywhere = axis.at(explorer.random().share());
    const std::array marks{axis.low,
                           axis.high,
                           nearest_to_zero(axis),
                           axis.at(0.5),
                           std::round(anywhere),
                           std::round(10 * anywhere) / 10,
                           std::round(4 * explorer.random().share() - 2),
                           anywhere};
    return std::clamp(marks[kind % marks.size()], axis.low, axis.high);
}

}  // namespace

void hunt_at_many_scales(Explorer& explorer, int effort) {
    constexpr std::array depths{3.0, 6.0, 12.0, 16.0, 40.0};
    Points starts;
    for (std::size_t k = 0; k < explorer.affordable(effort); ++k) {
        const double decades = depths[k % depths.size()];
        const double common = explorer.random().share();
        const bool alike = explorer.random().share() < 0.3;
        const bool from_zero = explorer.random().share() < 0.6;
        for (const Axis& axis : explorer.box()) {
            const double anchor =
                from_zero ? nearest_to_zero(axis) : landmark(explorer, axis, explorer.random().below(3));
            const double depth =
                decades * (alike ? common : explorer.random().share()) + explorer.random().share() / 2;
            starts.push_back(beside(explorer, axis, anchor, (axis.high - axis.low) * std::pow(10.0, -depth)));
        }
    }
    sweep_boldly_and_safely(explorer, starts);
}

void hunt_at_landmarks(Explorer& explorer, int effort) {
    constexpr std::size_t kinds = 8;
    std::set<Points> landmarks{starting_guess(explorer.problem())};
    for (std::size_t k = 0; k < explorer.affordable(effort) / 2; ++k) {
        // Each coordinate is of one kind, or a corner's, or of any kind.
        Points point;
        for (const Axis& axis : explorer.box()) {
            const std::size_t mixed = explorer.random().below(k % 3 == 1 ? 2 : kinds);
            point.push_back(landmark(explorer, axis, k % 3 == 0 ? k / 3 : mixed));
        }
        landmarks.insert(std::move(point));
    }
    Evaluator evaluate(explorer.problem().residuals());
    Points starts;
    int looks = 16 * effort;
    for (const Points& point : landmarks) {
        starts.insert(starts.end(), point.begin(), point.end());
        // No iteration can start from a singular root, and some such roots repel every iteration.
        const std::span<const double> f = evaluate(point, explorer.problem().parameter_values());
        if (std::all_of(f.begin(), f.end(), [](double value) { return value == 0; }) && looks-- > 0) {
            explorer.examine(point);
        }
    }
    sweep_boldly_and_safely(explorer, starts);
}

void hunt_near_roots(Explorer& explorer, int effort) {
    std::vector<Root> roots = explorer.table().roots();
    const std::vector<Root> outside = explorer.table().outside_roots();
    roots.insert(roots.end(), outside.begin(), outside.end());
    if (roots.empty()) return;
    Points starts;
    for (std::size_t k = 0; k < explorer.affordable(effort); ++k) {
        const std::size_t chosen = explorer.random().below(roots.size());
        const std::vector<double>& x = roots[chosen].x;
        if (k % 2 == 0 || roots.size() == 1) {
            add_start_near(explorer, x, 9, starts);
            continue;
        }
        const std::size_t other =
            k % 4 == 1 ? (chosen + 1) % roots.size() : explorer.random().below(roots.size());
        const double share = 3 * explorer.random().share() - 1;
        for (std::size_t i = 0; i < x.size(); ++i)
            starts.push_back(std::lerp(x[i], roots[other].x[i], share));
    }
    explorer.sweep_from(starts, explorer.iteration(Method::newton));
}

void hunt_near_poles(Explorer& explorer, int effort) {
    const std::vector<SwitchingSurface> poles = poles_of(explorer.problem());
    const std::size_t n = explorer.unknown_count();
    const std::size_t visits = std::min<std::size_t>(poles.size(), 8 * effort);
    constexpr std::size_t starts_per_point = 8;
    Points starts;
    for (std::size_t visit = 0; visit < visits && !explorer.stop().due(); ++visit) {
        const SwitchingSurface& pole =
            poles[visits == poles.size() ? visit : explorer.random().below(poles.size())];
        const Points seeds =
            explorer.uniform_points(explorer.affordable(effort) / starts_per_point / visits + 1);
        const Ends on_pole = explorer.run(surface_of(explorer.problem(), pole), seeds,
                                          {.method = Method::lm, .precision = Precision::double_});
        for (std::size_t k = 0; k < on_pole.fates.size(); ++k) {
            const std::span<const double> point = std::span(on_pole.endpoints).subspan(k * n, n);
            if (!explorer.is_near_box(point)) continue;
            for (std::size_t copy = 0; copy < starts_per_point; ++copy)
                add_start_near(explorer, point, 14, starts);
        }
    }
    explorer.sweep_from(starts, explorer.iteration(Method::newton));
}

}  // namespace rootsweep
