#include "gui/models/solution_curves.hpp"

#include <algorithm>

#include "numeric/periodic.hpp"
#include "numeric/problem_curve.hpp"
#include "numeric/rewrite.hpp"
#include "numeric/walker.hpp"

namespace rootsweep::gui {
namespace {

using Line = std::vector<std::vector<double>>;

// Each range is 1 long.
constexpr Pace drawingPace{.first_step = 5e-4,
                           .longest_step = 0.002,
                           .shortest_step = 1e-8,
                           .most_steps = 8000,
                           .turns_corners = true};
constexpr double secondsForCurves = 2;
/// An equation holds where it is this near to zero, against what it changes by across the box.
constexpr double negligibleResidual = 1e-7;

/// The curves of all the equations but one, if that is needed to leave a freedom. Such a curve is one of
/// solutions only as far as the equation that was left out holds too.
class SolutionCurve : public ProblemCurve {
public:
    SolutionCurve(const Problem& whole, int leftOut)
        : ProblemCurve(without(whole, leftOut)), whole_(whole), values_(whole), leftOut_(leftOut) {}

    std::optional<Barrier> barrier_at(const Scaled& u) override {
        if (leftOut_ < 0) return ProblemCurve::barrier_at(u);
        values_.evaluate(pointOf(u));
        double size = 0;
        values_.for_each_slope([&](int row, int column, double slope) {
            if (row == leftOut_) size += std::abs(slope) * whole_.system().unknowns[column].range.width();
        });
        const bool holds = std::abs(values_.residuals()[leftOut_]) <= negligibleResidual * size;
        return holds ? ProblemCurve::barrier_at(u) : Barrier();
    }

    Scaled placeOf(std::span<const double> x) const { return scaled(x, x.back()); }

    /// Both ways from a solution. Empty if it cannot be followed.
    Line through(std::span<const double> x, const Stop& stop) {
        Line line;
        Scaled heading = generic_direction(x.size(), 0);
        for (int side = 0; side < 2; ++side) {
            const std::optional<CurvePoint> first = start(placeOf(x), heading);
            if (!first) break;
            std::ranges::reverse(line);
            line.push_back(pointOf(first->u));
            Walker walker(*this, stop);
            const Walker::End end =
                walker.run(*first, drawingPace, [&](const auto&, const CurvePoint& to, bool) {
                    if (walker.move_to(to.u)) line.push_back(pointOf(to.u));
                    return true;
                });
            if (end == Walker::End::left) line.push_back(pointOf(walker.exit().first));
            if (end == Walker::End::closed) {
                line.push_back(line.front());
                break;
            }
            std::ranges::transform(first->tangent, heading.begin(), std::negate());
        }
        constexpr std::size_t fewestPoints = 6;
        return line.size() < fewestPoints ? Line() : line;
    }

private:
    static Problem without(const Problem& problem, int equation) {
        if (equation < 0) return problem;
        System system = bare_copy(problem.system());
        system.conditions = problem.system().conditions;
        system.equations.erase(system.equations.begin() + equation);
        return Problem(std::move(system)).with_parameters(problem.parameters());
    }

    std::vector<double> pointOf(const Scaled& u) const {
        std::vector<double> x = unknowns(u);
        x.push_back(wrapped(whole_.system().unknowns.back(), value(u)));
        return x;
    }

    const Problem& whole_;
    Linearization values_;
    int leftOut_;
};

}  // namespace

std::vector<Line> solutionCurves(const Problem& problem, const std::vector<SolutionSet>& sets) {
    std::vector<Line> lines;
    const auto set = std::ranges::find(sets, 1, &SolutionSet::dimension);
    const int spare = problem.equation_count() - problem.unknown_count() + 1;
    if (set == sets.end() || problem.unknown_count() < 2 || spare < 0 || spare > 1) return lines;
    const Stop stop = Stop().within(secondsForCurves);
    for (int tried = 0; tried < (spare == 0 ? 1 : problem.equation_count()) && !stop.due(); ++tried) {
        SolutionCurve curve(problem, spare == 0 ? -1 : tried);
        for (const std::vector<double>& sample : set->samples) {
            const Scaled place = curve.placeOf(sample);
            const auto passesIt = [&](const Line& line) {
                return std::ranges::any_of(line, [&](const std::vector<double>& x) {
                    return curve.separation(place, curve.placeOf(x)) < drawingPace.longest_step;
                });
            };
            if (stop.due() || std::ranges::any_of(lines, passesIt)) continue;
            if (Line line = curve.through(sample, stop); !line.empty()) lines.push_back(std::move(line));
        }
    }
    return lines;
}

}  // namespace rootsweep::gui
