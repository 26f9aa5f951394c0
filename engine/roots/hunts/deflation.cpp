#include <algorithm>
#include <cmath>

#include "numeric/linear_model.hpp"
#include "numeric/newton.hpp"
#include "roots/hunts/hunts.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t most_deflated = 32;
constexpr int most_iterations = 40;

/// Newton's step for f(x) * product of (1 + 1/|x - root|) is that for f times this factor (Farrell, Birkisson
/// and Funke, 2015). The step and the distances are in units of `scales`.
double deflation_factor(const std::vector<Root>& roots, const Points& x, const Points& step,
                        const Points& scales) {
    double slope = 0;
    for (const Root& root : roots) {
        double squared = 0;
        double along = 0;
        for (std::size_t i = 0; i < x.size(); ++i) {
            const double offset = (x[i] - root.x[i]) / scales[i];
            squared += offset * offset;
            along += offset * step[i];
        }
        const int power = root.multiplicity.value_or(root.status == Status::singular ? 2 : 1);
        slope -= power * along / (squared * (1 + std::sqrt(squared)));
    }
    return 1 / (1 - slope);
}

}  // namespace

void hunt_by_deflation(Explorer& explorer, int effort) {
    std::vector<Root> roots = explorer.table().roots();
    if (roots.empty() || !explorer.table().solution_sets().empty()) return;
    // The roots that draw most starts are those that hide others.
    std::stable_sort(roots.begin(), roots.end(),
                     [](const Root& a, const Root& b) { return a.hits > b.hits; });
    roots.resize(std::min(roots.size(), most_deflated));

    LinearModel model(explorer.problem());
    Points converged;
    for (std::size_t k = 0; k < explorer.affordable(effort) / 8 && !explorer.stop().due(); ++k) {
        Points x = explorer.uniform_points(1);
        const Points scales = scales_at(explorer.problem(), x);
        double factor = 1;
        const bool settles = iterate({.most_steps = most_iterations, .negligible = 1e-10}, [&]() -> StepSize {
            if (!model.linearise(x, scales, -48)) return {};
            const Points step = model.step();
            factor = deflation_factor(roots, x, step, scales);
            for (std::size_t i = 0; i < x.size(); ++i) x[i] += factor * step[i] * scales[i];
            return {std::abs(factor) * largest_magnitude(step)};
        });
        if (settles && std::abs(factor - 1) < 0.5 && explorer.is_near_box(x))
            converged.insert(converged.end(), x.begin(), x.end());
    }
    explorer.table().absorb(converged, explorer.stop());
}

}  // namespace rootsweep
