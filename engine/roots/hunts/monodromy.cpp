#include "roots/hunts/monodromy.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "model/analytic.hpp"
#include "numeric/linearization.hpp"
#include "roots/judge/regular.hpp"

// As c goes round a loop through zero, the solutions of f(x) = c come back to the roots in another order. So
// a known root can lead to any other, however small its basin (Duff and others, 2019). All paths move
// together: each of their steps is one sweep of a few Newton iterations, with c for its parameters. A path
// that jumps to another does no harm, since the judge sees only where it ends.

namespace rootsweep {
namespace {

// A loop is 1 long.
constexpr double first_step = 1.0 / 256;
constexpr double longest_step = 1.0 / 16;
constexpr double shortest_step = 1e-9;
constexpr int most_steps = 200;
constexpr int corrections = 4;
constexpr double path_tolerance = 1e-3;
/// In paths times `iteration_work`. It gives up after so much work in vain, within these numbers of loops.
constexpr double patience = 2e6;
constexpr double fewest_loops_in_vain = 8;
constexpr double most_loops_in_vain = 24;

/// The last parameters are c.
Problem with_right_sides(const Problem& problem) {
    const System& original = problem.system();
    System system{original.graph, original.unknowns, original.parameters, original.equations};
    for (Equation& equation : system.equations) {
        const NodeId side = system.graph.parameter(static_cast<int>(system.parameters.size()));
        equation.residual = system.graph.apply(Op::subtract, equation.residual, side);
        system.parameters.emplace_back();
    }
    return Problem(std::move(system));
}

struct Path {
    Points x;
    Points velocity;
    double place = 0;
    double step = first_step;
};

class PathTracker {
public:
    /// Its width is a random multiple, from 1/30 to 1,000, of the equations' terms at one of the roots.
    PathTracker(Explorer& explorer, const Problem& shifted, const Points& root)
        : explorer_(explorer), shifted_(shifted) {
        Linearization linearization(explorer.problem());
        linearization.evaluate(root);
        Points sizes(root.size() / 2);
        linearization.for_each_slope(
            [&](int row, int column, double slope) { sizes[row / 2] += std::abs(slope * root[column]) / 2; });
        const double width = std::pow(10.0, 4.5 * explorer.random().share() - 1.5);
        for (const double size : sizes)
            centre_.push_back(std::polar(width * size * explorer.random().share(),
                                         2 * std::numbers::pi * explorer.random().share()));
    }

    /// Where the paths that get round end.
    Points carry(const std::vector<Root>& roots) {
        std::vector<Path> paths;
        paths.reserve(roots.size());
        for (const Root& root : roots) paths.push_back({root.x, Points(root.x.size())});
        Points ends;
        for (int step = 0; step < most_steps && !paths.empty() && advance(paths); ++step) {
            for (const Path& path : paths) {
                if (path.place == 1) ends.insert(ends.end(), path.x.begin(), path.x.end());
            }
            std::erase_if(paths,
                          [](const Path& path) { return path.place == 1 || path.step < shortest_step; });
        }
        return ends;
    }

private:
    static double next_place(const Path& path) { return std::min(1.0, path.place + path.step); }

    /// False after a stop.
    bool advance(std::vector<Path>& paths) {
        const std::size_t n = explorer_.unknown_count();
        Points starts;
        std::vector<double> parameters;
        for (const Path& path : paths) {
            const double place = next_place(path);
            for (std::size_t i = 0; i < n; ++i)
                starts.push_back(path.x[i] + (place - path.place) * path.velocity[i]);
            std::ranges::copy(explorer_.problem().parameter_values(), std::back_inserter(parameters));
            const std::complex<double> turn =
                1.0 - std::polar(1.0, 2 * std::numbers::pi * std::fmod(place, 1));
            for (const std::complex<double> centre : centre_)
                parameters.insert(parameters.end(), {(centre * turn).real(), (centre * turn).imag()});
        }
        const Ends ends = explorer_.run(shifted_, starts,
                                        {.method = Method::newton,
                                         .precision = Precision::double_,
                                         .tolerance = path_tolerance,
                                         .max_iterations = corrections},
                                        {parameters});
        if (ends.fates.size() < paths.size()) return false;
        for (std::size_t k = 0; k < paths.size(); ++k) {
            Path& path = paths[k];
            if (ends.fates[k].outcome != Outcome::root) {
                path.step /= 4;
                continue;
            }
            const double place = next_place(path);
            for (std::size_t i = 0; i < n; ++i) {
                path.velocity[i] = (ends.endpoints[k * n + i] - path.x[i]) / (place - path.place);
                path.x[i] = ends.endpoints[k * n + i];
            }
            path.place = place;
            path.step =
                std::min(longest_step, path.step * (ends.fates[k].iterations < corrections ? 2 : 1.2));
        }
        return true;
    }

    Explorer& explorer_;
    const Problem& shifted_;
    std::vector<std::complex<double>> centre_;
};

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
        if (in_vain >= std::clamp(patience / work, fewest_loops_in_vain, most_loops_in_vain)) return true;
        // The roots that are missing are mostly like those that few starts reach.
        std::ranges::sort(roots, {}, [](const Root& root) { return std::pair(root.hits, -root.id); });
        PathTracker loop(explorer, shifted, roots[explorer.random().below(1 + roots.size() / 8)].x);
        std::ranges::move(certified(table.outside_roots()), std::back_inserter(roots));
        const Points ends = loop.carry(roots);
        explorer.sweep_from(ends, {.method = Method::newton, .precision = Precision::double_});
        if (wants_outside_roots(table)) record_outside_roots(explorer, ends);
        if (!after_each_loop()) return false;
        in_vain = table.size() > known ? 0 : in_vain + 1;
    }
}

}  // namespace rootsweep
