#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "numeric/curve.hpp"
#include "roots/hunts/hunts.hpp"

// With equation k relaxed to f_k(x) = t, a root lies on a curve, and wherever that curve comes back to t = 0
// there is another root, however small its basin (Ma and Thorp, 1993).

namespace rootsweep {
namespace {

// Each range is 1 long.
constexpr double longest_step = 0.05;
constexpr double shortest_step = 1e-6;
constexpr double same_place = 1e-6;
constexpr int most_steps = 1000;
/// In curves times `iteration_work`: some ten seconds on a CPU core.
constexpr double most_work = 2e7;

/// The last unknown is t. Its range is about what the equation changes by across the box.
Problem relaxed(const Problem& problem, int equation, const std::vector<double>& root) {
    const System& original = problem.system();
    System system{original.graph, original.unknowns, original.parameters, original.equations};
    Linearization linearization(problem);
    linearization.evaluate(root);
    double size = 0;
    linearization.for_each_slope([&](int row, int column, double slope) {
        const Range& range = original.unknowns[column].range;
        if (row == equation) size += std::abs(slope * (range.log ? root[column] : range.width()));
    });
    system.unknowns.push_back({"t", {{-size}, {size}}});
    NodeId& residual = system.equations[equation].residual;
    residual = system.graph.apply(Op::subtract, residual, system.graph.unknown(problem.unknown_count()));
    return Problem(std::move(system)).with_parameters(problem.parameters());
}

/// The curves of one equation.
class Follower {
public:
    Follower(const Problem& problem, int equation, const std::vector<double>& root)
        : problem_(problem), curve_(relaxed(problem, equation, root)) {}

    /// Appends the roots on the curve through this one, unless that was followed before.
    void follow(const std::vector<double>& root, const Stop& stop, Points& found) {
        const Scaled u = curve_.scaled(root, 0);
        if (!visit(u)) return;
        if (!walk(u, +1, stop, found)) walk(u, -1, stop, found);
    }

private:
    /// False for a root that was visited before.
    bool visit(const Scaled& u) {
        if (std::ranges::any_of(
                visited_, [&](const Scaled& known) { return curve_.separation(u, known) < same_place; }))
            return false;
        visited_.push_back(u);
        return true;
    }

    /// True if it came to a root that was visited, as round a loop.
    bool walk(const Scaled& from, int direction, const Stop& stop, Points& found) {
        std::optional<CurvePoint> here = curve_.start(from, direction);
        double length = longest_step / 16;
        for (int step = 0; here && step < most_steps && length > shortest_step && !stop.due(); ++step) {
            std::optional<CurvePoint> next = curve_.advance(*here, length);
            length = next ? std::min(1.5 * length, longest_step) : length / 2;
            if (!next) continue;
            if (here->u.back() * next->u.back() < 0) {
                const Curve::Cut root = curve_.at_level(here->u, next->u, 0);
                if (root.is_regular && !visit(root.u)) return true;
                if (root.is_regular) std::ranges::copy(curve_.unknowns(root.u), std::back_inserter(found));
            }
            here = std::move(next);
            // A curve may leave the box and come back.
            if (!is_near_box(problem_, curve_.unknowns(here->u), 1)) break;
        }
        return false;
    }

    const Problem& problem_;
    Curve curve_;
    std::vector<Scaled> visited_;
};

}  // namespace

void hunt_along_curves(Explorer& explorer) {
    const Problem& problem = explorer.problem();
    const std::size_t n = explorer.unknown_count();
    if (problem.equation_count() != problem.unknown_count() || n == 1) return;
    std::vector<std::optional<Follower>> followers(n);
    const double most_seeds = most_work / iteration_work(problem) / static_cast<double>(n);
    for (int seed = 0; seed < most_seeds && !explorer.stop().due(); ++seed) {
        const std::vector<Root> roots = explorer.table().roots();
        const auto root = std::ranges::find(roots, seed, &Root::id);
        if (root == roots.end()) return;
        if (root->status != Status::certified) continue;
        std::vector<Points> found(n);
        parallel_for(n, explorer.threads(), [&](std::size_t equation) {
            std::optional<Follower>& follower = followers[equation];
            if (!follower) follower.emplace(problem, static_cast<int>(equation), root->x);
            follower->follow(root->x, explorer.stop(), found[equation]);
        });
        for (const Points& points : found) explorer.table().absorb(points, explorer.stop());
    }
}

}  // namespace rootsweep
