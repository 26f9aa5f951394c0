#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "numeric/problem_curve.hpp"
#include "numeric/rewrite.hpp"
#include "numeric/walker.hpp"
#include "roots/hunts/hunts.hpp"

// With equation k relaxed to f_k(x) = t, a root lies on a curve, and wherever that curve comes back to t = 0
// there is another root, however small its basin (Ma and Thorp, 1993).

namespace rootsweep {
namespace {

// Each range is 1 long.
constexpr Pace pace{.first_step = 0.05 / 16, .longest_step = 0.05, .shortest_step = 1e-6, .most_steps = 1000};
constexpr double same_place = 1e-6;
/// In curves times `iteration_work`: some ten seconds on a CPU core.
constexpr double most_work = 2e7;

/// The last unknown is t. Its range is about what the equation changes by across the box.
Problem relaxed(const Problem& problem, int equation, const std::vector<double>& root) {
    System system = bare_copy(problem.system());
    Linearization linearization(problem);
    linearization.evaluate(root);
    double size = 0;
    linearization.for_each_slope([&](int row, int column, double slope) {
        const Range& range = system.unknowns[column].range;
        if (row == equation) size += std::abs(slope * (range.log ? root[column] : range.width()));
    });
    system.unknowns.push_back({"t", {{-size}, {size}}});
    NodeId& residual = system.equations[equation].residual;
    residual = system.graph.apply(Op::subtract, residual, system.graph.unknown(problem.unknown_count()));
    return Problem(std::move(system)).with_parameters(problem.parameters());
}

/// The curves of one equation.
class RelaxedCurves : public ProblemCurve {
public:
    RelaxedCurves(const Problem& problem, int equation, const std::vector<double>& root)
        : ProblemCurve(relaxed(problem, equation, root)), original_(problem) {}

    /// A curve may leave the box and come back, and t is free.
    std::optional<Barrier> barrier_at(const Scaled& u) override {
        return is_near_box(original_, unknowns(u), 1) ? std::nullopt : std::optional(Barrier());
    }

    /// Appends the roots on the curve through this one, unless that was followed before.
    void follow(const std::vector<double>& root, const Stop& stop, Points& found) {
        const Scaled u = scaled(root, 0);
        if (!visit(u)) return;
        Walker walker(*this, stop);
        const auto look_for_root = [&](const CurvePoint& from, const CurvePoint& to, bool) {
            if (from.u.back() * to.u.back() >= 0) return true;
            const Cut cut = at_level(from.u, to.u, 0);
            if (cut.is_regular && !visit(cut.u)) walker.finish();
            if (cut.is_regular && !walker.is_over())
                std::ranges::copy(unknowns(cut.u), std::back_inserter(found));
            return true;
        };
        // A root that was visited, as round a loop, spares the other direction.
        for (const int direction : {+1, -1}) {
            const std::optional<CurvePoint> first = start(u, direction);
            if (first && walker.run(*first, pace, look_for_root) == Walker::End::finished) return;
        }
    }

private:
    /// False for a root that was visited before.
    bool visit(const Scaled& u) {
        if (std::ranges::any_of(visited_,
                                [&](const Scaled& known) { return separation(u, known) < same_place; }))
            return false;
        visited_.push_back(u);
        return true;
    }

    const Problem& original_;
    std::vector<Scaled> visited_;
};

}  // namespace

void hunt_along_curves(Explorer& explorer) {
    const Problem& problem = explorer.problem();
    const std::size_t n = explorer.unknown_count();
    if (problem.equation_count() != problem.unknown_count() || n == 1) return;
    std::vector<std::optional<RelaxedCurves>> curves(n);
    const double most_seeds = most_work / iteration_work(problem) / static_cast<double>(n);
    // Curves differ widely in length, so the threads meet again only after several roots.
    constexpr int seeds_at_once = 16;
    for (int first = 0, end = 0; first < most_seeds && !explorer.stop().due(); first = end) {
        std::vector<Root> seeds = explorer.table().roots();
        if (first >= std::ssize(seeds)) return;
        end = std::min(
            {first + seeds_at_once, static_cast<int>(seeds.size()), static_cast<int>(std::ceil(most_seeds))});
        std::erase_if(seeds, [&](const Root& root) {
            return root.id < first || root.id >= end || root.status != Status::certified;
        });
        std::ranges::sort(seeds, {}, &Root::id);
        std::vector<Points> found(n);
        parallel_for(n, explorer.threads(), [&](std::size_t equation) {
            for (const Root& seed : seeds) {
                if (!curves[equation]) curves[equation].emplace(problem, static_cast<int>(equation), seed.x);
                curves[equation]->follow(seed.x, explorer.stop(), found[equation]);
            }
        });
        for (const Points& points : found) explorer.table().absorb(points, explorer.stop());
    }
}

}  // namespace rootsweep
