#include "roots/hunts/monodromy.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "model/analytic.hpp"
#include "numeric/linearization.hpp"
#include "numeric/path_tracker.hpp"
#include "numeric/rewrite.hpp"
#include "roots/judge/regular.hpp"

// As c goes round a loop through zero, the solutions of f(x) = c come back to the roots in another order. So
// a known root can lead to any other, however small its basin (Duff and others, 2019). All paths move
// together: each of their steps is one sweep of a few Newton iterations, with c for its parameters. A path
// that jumps to another does no harm, since the judge sees only where it ends.

namespace rootsweep {
namespace {

constexpr double path_tolerance = 1e-3;
/// In paths times `iteration_work`. It gives up after so much work in vain, within these numbers of loops.
constexpr double budget = 2e6;
constexpr double fewest_loops_in_vain = 8;
constexpr double most_loops_in_vain = 24;

/// The last parameters are c.
Problem with_right_sides(const Problem& problem) {
    System system = bare_copy(problem.system());
    for (Equation& equation : system.equations) {
        const NodeId side = system.graph.parameter(static_cast<int>(system.parameters.size()));
        equation.residual = system.graph.apply(Op::subtract, equation.residual, side);
        system.parameters.emplace_back();
    }
    return Problem(std::move(system));
}

/// The centre of a circle through c = 0. Its size is a random multiple, from 1/30 to 1,000, of the equations'
/// terms at one of the roots.
std::vector<std::complex<double>> random_centre(Explorer& explorer, const Points& root) {
    Linearization linearization(explorer.problem());
    linearization.evaluate(root);
    Points sizes(root.size() / 2);
    linearization.for_each_slope(
        [&](int row, int column, double slope) { sizes[row / 2] += std::abs(slope * root[column]) / 2; });
    const double width = std::pow(10.0, 4.5 * explorer.random().share() - 1.5);
    std::vector<std::complex<double>> centre(sizes.size());
    for (std::size_t i = 0; i < sizes.size(); ++i)
        centre[i] = std::polar(width * sizes[i] * explorer.random().share(),
                               2 * std::numbers::pi * explorer.random().share());
    return centre;
}

/// Where the roots that get round the circle end.
Points carry_round(Explorer& explorer, const Problem& shifted,
                   const std::vector<std::complex<double>>& centre, const std::vector<Root>& roots) {
    const Iteration newton{.method = Method::newton,
                           .precision = Precision::double_,
                           .tolerance = path_tolerance,
                           .max_iterations = PathTracker::most_corrections};
    PathTracker tracker;
    for (const Root& root : roots) tracker.add(root.x);
    return tracker.run([&](PathTracker::Trials& trials) {
        std::vector<double> parameters;
        for (const double time : trials.times) {
            std::ranges::copy(explorer.problem().parameter_values(), std::back_inserter(parameters));
            const std::complex<double> turn =
                1.0 - std::polar(1.0, 2 * std::numbers::pi * std::fmod(time, 1));
            for (const std::complex<double> entry : centre)
                parameters.insert(parameters.end(), {(entry * turn).real(), (entry * turn).imag()});
        }
        Ends ends = explorer.run(shifted, trials.points, newton, {parameters});
        trials.points = std::move(ends.endpoints);
        for (const Fate& fate : ends.fates)
            trials.corrections.push_back(fate.outcome == Outcome::root ? fate.iterations
                                                                       : PathTracker::failed);
    });
}

/// Roots beyond the box lead to others within it, and count towards Bézout's bound. But they may be far more.
bool wants_outside_roots(const RootTable& table) {
    constexpr std::size_t always_wanted = 64;
    return table.outside_roots().size() < always_wanted + table.size() / 2;
}

/// A sweep would only count those.
void record_outside_roots(Explorer& explorer, const Points& ends) {
    const std::size_t n = explorer.unknown_count();
    RegularJudge judge(explorer.problem());
    Points simple;
    for (auto end = ends.begin(); end != ends.end(); end += static_cast<std::ptrdiff_t>(n)) {
        Points x(end, end + static_cast<std::ptrdiff_t>(n));
        // Anything but a simple root would take high precision.
        if (!is_near_box(explorer.problem(), x, 0) && judge.polish(x, usual_reach) &&
            judge.certify(x, {.stop = explorer.stop()}))
            simple.insert(simple.end(), x.begin(), x.end());
    }
    explorer.table().absorb(simple, explorer.stop());
}

}  // namespace

bool hunt_by_monodromy(Explorer& explorer, const std::function<bool()>& after_each_loop) {
    const Problem& problem = explorer.problem();
    if (problem.equation_count() != problem.unknown_count() || problem.unknown_count() <= 2 ||
        !seems_analytic(problem))
        return false;
    const Problem shifted = with_right_sides(problem);
    const RootTable& table = explorer.table();
    for (int in_vain = 0;;) {
        const std::size_t known = table.size();
        std::vector<Root> roots = certified(table.roots());
        if (roots.empty()) return false;
        const double work = static_cast<double>(roots.size()) * iteration_work(problem);
        if (in_vain >= std::clamp(budget / work, fewest_loops_in_vain, most_loops_in_vain)) return true;
        // The roots that are missing are mostly like those that few starts reach.
        std::ranges::sort(roots, {}, [](const Root& root) { return std::pair(root.hits, -root.id); });
        const auto centre = random_centre(explorer, roots[explorer.random().below(1 + roots.size() / 8)].x);
        std::ranges::move(certified(table.outside_roots()), std::back_inserter(roots));
        const Points ends = carry_round(explorer, shifted, centre, roots);
        explorer.sweep_from(ends, {.method = Method::newton, .precision = Precision::double_});
        if (wants_outside_roots(table)) record_outside_roots(explorer, ends);
        if (!after_each_loop()) return false;
        in_vain = table.size() > known ? 0 : in_vain + 1;
    }
}

}  // namespace rootsweep
