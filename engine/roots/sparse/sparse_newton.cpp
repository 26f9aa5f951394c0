#include "roots/sparse/sparse_newton.hpp"

#include <algorithm>
#include <cmath>

#include "expr/term.hpp"
#include "model/assumed_ranges.hpp"
#include "model/families.hpp"
#include "numeric/periodic.hpp"
#include "numeric/problem_curve.hpp"
#include "numeric/rewrite.hpp"
#include "numeric/walker.hpp"
#include "roots/judge/regular.hpp"
#include "sweep/job.hpp"

namespace rootsweep {

SparseNewton::SparseNewton(const Problem& problem, const Iteration& iteration, Stop stop)
    : ProblemMap(problem), iteration_(iteration), stop_(std::move(stop)) {
    // The ordering must not depend on which start comes first.
    const Point guess = starting_guess(problem);
    scales_ = scales_at(problem, guess);
    linearization_.evaluate(guess, parameters_);
    load_sparse({});
    sparse_->order();
}

double SparseNewton::operations() const {
    constexpr double of_a_tape_step = 8;
    return sparse_->operations() +
           of_a_tape_step * static_cast<double>(problem_.linearization().steps.size());
}

Outcome SparseNewton::iterate(Point& x, Damping damping) {
    sparse_->forget_pivots();
    damping.scales_at = [&](std::span<const double> at) { return scales_at(problem_, at); };
    if (iteration_.max_iterations != Iteration().max_iterations)
        damping.most_steps = std::min(damping.most_steps, iteration_.max_iterations);
    damping.tolerance = iteration_.tolerance.value_or(damping.tolerance);
    damping.on_step = on_step;
    damping.stop = stop_;
    const Outcome outcome = damped_newton(*this, x, damping);
    wrap_periodic(problem_, x);
    return outcome;
}

Outcome SparseNewton::from_start(Point& x) {
    return iterate(
        x, {.most_steps = iteration_.max_iterations, .is_monotone = iteration_.method != Method::newton});
}

Outcome SparseNewton::from_guess(Point& x) {
    constexpr int most_homotopy_steps = 150;
    const Point guess = x;
    const Outcome first = from_start(x);
    if (first == Outcome::root || first == Outcome::domain || iteration_.method != Method::automatic)
        return first;
    const auto by_homotopy = [&](Point& point) {
        const std::span<const double> residuals = linearize(point);
        std::vector<Point> reached =
            follow(point, 1, {residuals.begin(), residuals.end()}, -1, most_homotopy_steps, 1);
        return reached.empty() ? Outcome::stalled : from_start(point = std::move(reached.front()));
    };
    // The edge of a contact moves by one point in each step.
    const bool has_contacts =
        problem_.system().graph.holds(Op::min) || problem_.system().graph.holds(Op::max);
    const int whole_steps = has_contacts ? std::min(n_, 500) : 60;
    const std::function<Outcome(Point&)> others[] = {
        [&](Point& point) { return iterate(point, {.most_steps = whole_steps, .is_monotone = false}); },
        [&](Point& point) { return in_pseudo_time(point); }, by_homotopy};
    for (const auto& other : others) {
        if (stop_.due()) return Outcome::limit;
        if (on_step) on_step({});
        if (Point point = guess; other(point) == Outcome::root) {
            x = std::move(point);
            return Outcome::root;
        }
    }
    // What is reported of a failure is the first attempt.
    if (on_step) on_step({});
    return on_step ? from_start(x = guess) : first;
}

/// Implicit Euler steps, each with one linear solve (Kelley and Keyes 1998). They follow the flow roughly
/// towards a stable steady state, where Newton's method would have left the physical range.
Outcome SparseNewton::in_pseudo_time(Point& x) {
    constexpr int most_steps = 400;
    constexpr double longest_move = 0.3;  // Against the scales.
    constexpr double settled = 1e-7;
    const System& system = problem_.system();
    double rate = 0;
    linearization_.evaluate(x, parameters_);
    linearization_.for_each_slope([&](int row, int column, double slope) {
        if (system.equations[row].rate_of == column) rate = std::fmax(rate, std::abs(slope));
    });
    if (!std::isnormal(rate)) return Outcome::singular;
    const double fastest = rate;
    Point step;
    Point before = x;
    for (int count = 0; count < most_steps && rate > 1e-20 * fastest && !stop_.due(); ++count) {
        shift_ = rate;
        const bool has_step = newton_step(x, {}, step);
        shift_ = 0;
        if (!has_step) x = before;
        const std::vector<double> scales = scales_at(problem_, x);
        double move = has_step ? 0 : HUGE_VAL;
        for (int i = 0; i < n_ && has_step; ++i) move = std::max(move, std::abs(step[i]) / scales[i]);
        rate *= move > longest_move ? 4 : move > longest_move / 4 ? 1 : 0.4;
        if (move > longest_move && rate < 1e6 * fastest) continue;
        if (!has_step) return Outcome::singular;
        before = x;
        for (int i = 0; i < n_; ++i)
            x[i] = system.unknowns[i].is_species ? std::max(x[i] - step[i], x[i] / 10) : x[i] - step[i];
        if (on_step) on_step(x);
        if (move < settled && rate < 1e-8 * fastest) break;
    }
    return from_start(x);
}

Outcome SparseNewton::deflated(Point& x, const std::vector<Point>& known) {
    Point widths;
    Point periods;
    for (const Unknown& unknown : problem_.system().unknowns) {
        widths.push_back(unknown.range.width());
        periods.push_back(unknown.periodic ? widths.back() : 0);
    }
    return iterate(x, deflating(known, std::move(widths), std::move(periods)));
}

std::vector<SparseNewton::Point> SparseNewton::along_curve(const Point& root, int direction, int most_steps) {
    sparse_->forget_pivots();
    linearization_.evaluate(root, parameters_);
    if (!factor({})) return {};
    // Inverse iteration for the least singular value.
    const std::vector<Unknown>& unknowns = problem_.system().unknowns;
    Point moved = generic_direction(n_, 3);
    Point push;
    for (int round = 0; round < 2; ++round) {
        push = moved;
        if (!solve(push, true) || !solve(moved = push, false)) return {};
        double size = 0;
        for (int i = 0; i < n_; ++i) size = std::max(size, std::abs(moved[i]) / unknowns[i].range.width());
        for (int i = 0; i < n_; ++i) std::tie(push[i], moved[i]) = std::pair(push[i] / size, moved[i] / size);
    }
    return follow(root, 0, push, direction, most_steps, SIZE_MAX);
}

/// Where the curve F = t push, which passes through x at t = `from`, has t = 0.
std::vector<SparseNewton::Point> SparseNewton::follow(const Point& x, double from, const Point& push,
                                                      int direction, int most_steps, std::size_t wanted) {
    if (!pushed_) {
        System system = bare_copy(problem_.system());
        // A curve may leave the box on its way to a root inside.
        for (Unknown& unknown : system.unknowns) {
            const double margin = unknown.periodic || unknown.range.log ? 0 : unknown.range.width() / 4;
            unknown.range = {
                {unknown.range.low.value - margin}, {unknown.range.high.value + margin}, unknown.range.log};
        }
        const Term level(system.graph, system.graph.unknown(n_));
        system.unknowns.push_back({.name = "t", .range = {{-2}, {2}}});
        for (Equation& equation : system.equations) {
            const Term own(system.graph, system.graph.parameter(static_cast<int>(system.parameters.size())));
            equation.residual = (Term(system.graph, equation.residual) - level * own).id();
            system.parameters.emplace_back();
        }
        pushed_.emplace(std::move(system));
    }
    std::vector<Number> values;
    for (const std::span<const double> part : {parameters_, std::span(push)}) {
        for (const double value : part) values.push_back({value});
    }
    ProblemCurve curve(pushed_->with_parameters(std::move(values)));
    const std::optional<CurvePoint> start = curve.start(curve.scaled(x, from), direction);
    if (!start) return {};
    std::vector<Point> roots;
    Walker walker(curve, stop_);
    walker.run(*start, {1.0 / 64, 1.0 / 8, 1e-7, most_steps},
               [&](const CurvePoint& here, const CurvePoint& to, bool) {
                   if (here.u.back() * to.u.back() < 0)
                       roots.push_back(curve.unknowns(curve.at_level(here.u, to.u, 0).u));
                   if (roots.size() == wanted) walker.finish();
                   return true;
               });
    return roots;
}

/// The size of the unknowns from which on the Jacobian is no longer that at zero, if that is far below 1.
static double onset_of_nonlinearity(const Problem& problem) {
    constexpr double clear_change = 0.1;
    constexpr double largest = 1e-2;
    constexpr double smallest = 1e-30;
    constexpr double steep_growth = 1e4;
    Linearization linearization(problem);
    const auto slopes_at = [&](double size) {
        std::vector<double> x = starting_guess(problem);
        for (std::size_t i = 0; i < x.size(); ++i)
            x[i] += problem.system().unknowns[i].range_is_assumed ? size : 0;
        linearization.evaluate(x);
        std::vector<double> slopes;
        linearization.for_each_slope(
            [&](int /*row*/, int /*column*/, double slope) { slopes.push_back(slope); });
        return slopes;
    };
    const std::vector<double> at_zero = slopes_at(0);
    const double floor = clear_change * largest_magnitude(at_zero);
    const auto has_changed = [&](double size) {
        return !std::ranges::equal(slopes_at(size), at_zero,
                                   [&](double a, double b) { return std::abs(a - b) <= floor; });
    };
    if (!std::isnormal(floor) || !has_changed(largest) || has_changed(smallest)) return 1;
    // A term that saturates leaves room for roots of an ordinary size too.
    if (largest_magnitude(slopes_at(1)) < steep_growth * floor) return 1;
    double size = largest;
    while (has_changed(size / 4)) size /= 4;
    return size;
}

Problem with_ranges_around(const Problem& problem, const std::vector<std::vector<double>>& points,
                           double room) {
    if (!has_assumed_range(problem.system())) return problem;
    constexpr double nothing = 1e-100;
    const bool are_all_zero =
        std::ranges::all_of(points, [](const auto& point) { return largest_magnitude(point) <= nothing; });
    const double usual = are_all_zero ? onset_of_nonlinearity(problem) : 1;
    std::vector<Range> ranges = problem.ranges();
    for (const Family& family : families_of(problem.system())) {
        double size = 0;
        for (const std::vector<double>& point : points) {
            for (const int i : family.positions) size = std::fmax(size, std::abs(point[i]));
        }
        Range around{{0}, {0}};
        widen(around, size > nothing ? size : usual, room);
        for (const int i : family.positions) {
            const Unknown& unknown = problem.system().unknowns[i];
            if (unknown.range_is_assumed)
                ranges[i] = {{unknown.is_species ? 0 : -around.high.value}, around.high};
        }
    }
    return problem.with_ranges(ranges);
}

Judgement judge_sparse(const Problem& problem, std::span<const double> point, const JudgeOptions& options) {
    const std::vector<double> given(point.begin(), point.end());
    // A family that is all rounding error has no size of its own, so the second try takes the ranges as they
    // are.
    for (const Problem& ranged : {with_ranges_around(problem, {given}, 8), problem}) {
        RegularJudge judge(ranged);
        std::vector<double> x = given;
        if (std::optional<Judgement> found =
                judge.polish(x, usual_reach) ? judge.certify(x, options) : std::nullopt)
            return *std::move(found);
        if (!has_assumed_range(problem.system())) break;
    }
    return {.root = {.x = given, .residual = largest_residual(problem, given)}};
}

}  // namespace rootsweep
