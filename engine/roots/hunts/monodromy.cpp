#include "roots/hunts/monodromy.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "model/analytic.hpp"
#include "numeric/linearization.hpp"
#include "roots/homotopy/paths.hpp"
#include "roots/homotopy/start_system.hpp"
#include "roots/judge/regular.hpp"

// As c goes round a loop through zero, the solutions of f(x) = c come back to the roots in another order. So
// a known root can lead to any other, however small its basin (Duff and others, 2019). A path
// that jumps to another does no harm, since the judge sees only where it ends.

namespace rootsweep {
namespace {

/// In paths times `iteration_work`. It gives up after so much work in vain, within these numbers of loops.
constexpr double budget = 2e6;
constexpr double fewest_loops_in_vain = 8;
constexpr double most_loops_in_vain = 24;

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

/// Where the roots that get round the loop end.
Points carry_round(Explorer& explorer, Homotopy loop, const std::vector<Root>& roots) {
    Points starts;
    for (const Root& root : roots) starts.insert(starts.end(), root.x.begin(), root.x.end());
    const double unit = std::ranges::min(scales_at(explorer.problem(), Points(explorer.unknown_count())));
    const Ends ends = follow_paths(explorer.engine(), explorer.problem(), std::move(loop), starts, unit,
                                   Care::usual, explorer.stop());
    Points arrivals;
    for (std::size_t k = 0; k < ends.fates.size(); ++k) {
        if (ends.fates[k].outcome != Outcome::root && ends.fates[k].outcome != Outcome::singular) continue;
        std::copy_n(&ends.endpoints[k * explorer.unknown_count()], explorer.unknown_count(),
                    std::back_inserter(arrivals));
    }
    return arrivals;
}

/// Roots beyond the box lead to others within it, and count towards a RootBound. But they may be far more.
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
    std::optional<PolynomialSystem> system = as_polynomials(problem, Reduction::none);
    const std::vector<Polynomial> rows =
        system && system->is_complex ? system->rows : std::vector<Polynomial>();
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
        const Points ends = carry_round(explorer, loop_of_right_sides(rows, centre), roots);
        explorer.sweep_from(ends, {.method = Method::newton, .precision = Precision::double_});
        if (wants_outside_roots(table)) record_outside_roots(explorer, ends);
        if (!after_each_loop()) return false;
        in_vain = table.size() > known ? 0 : in_vain + 1;
    }
}

}  // namespace rootsweep
