#include "dynamics/boundary/boundary_solver.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/damped_newton.hpp"
#include "numeric/newton.hpp"

namespace rootsweep {
namespace {

/// Of the polynomials between the mesh points. At those the error is about its power 8/5.
constexpr double mesh_tolerance = 1e-7;
constexpr double finest_mesh_tolerance = 1e-10;
constexpr double wanted_error = 1e-9;
/// A solution that cannot be resolved this well is not listed.
constexpr double largest_error = 1e-6;
/// With a larger response to its conditions, the solution cannot be told from one of a family.
constexpr double singular_condition = 1e10;
constexpr int fewest_intervals = 8;
constexpr int most_rounds = 60;
/// In Newton's steps times intervals.
constexpr double work_of_a_start = 4e5;

/// Memory goes as the intervals times the square of the states.
int most_intervals(int states) {
    return std::clamp(1'000'000 / (states * states), 200, 4000);
}

std::vector<double> halved(const std::vector<double>& mesh) {
    std::vector<double> finer{0};
    for (std::size_t j = 1; j < mesh.size(); ++j)
        finer.insert(finer.end(), {(mesh[j - 1] + mesh[j]) / 2, mesh[j]});
    return finer;
}

class Finisher {
public:
    Finisher(const BoundaryEquations& equations, double effort, const Stop& stop)
        : equations_(equations),
          collocation_(equations.rates(), equations.states(), equations.size(), equations.conditions()),
          work_left_(effort * work_of_a_start),
          stop_(stop) {}

    BoundarySolution run(Piecewise solution) {
        if (const Outcome outcome = converge(solution); outcome != Outcome::root) return {outcome};
        const int most = most_intervals(equations_.states());
        MeshRule rule{mesh_tolerance, fewest_intervals, 0, equations_.inner_places()};
        for (int round = 0; round < most_rounds; ++round) {
            const std::vector<double> errors =
                collocation_.interval_errors(solution, equations_.scales_for(solution, true));
            const bool is_last = solution.intervals() >= most || round + 1 == most_rounds;
            if (std::ranges::max(errors) <= rule.tolerance || is_last) {
                Piecewise finer = solution.on(halved(solution.mesh));
                const double error =
                    converge(finer) == Outcome::root ? difference(solution, finer) : HUGE_VAL;
                if (error <= wanted_error || rule.tolerance <= finest_mesh_tolerance || is_last)
                    return error <= largest_error ? accept(std::move(finer), error)
                                                  : BoundarySolution{Outcome::stalled};
                rule.tolerance /= 32;
            }
            rule.most = std::min(most, 2 * solution.intervals() + 2 * fewest_intervals);
            const std::vector<double> mesh = equidistributed(solution.mesh, errors, rule);
            Piecewise next = solution.on(mesh);
            Outcome outcome = converge(next);
            if (outcome != Outcome::root) outcome = converge(next = solution.on(halved(mesh)));
            if (outcome != Outcome::root) return {outcome};
            solution = std::move(next);
        }
        return {Outcome::stalled};
    }

    BoundarySolution run_away_from(Piecewise start, std::span<const Piecewise> known) {
        std::vector<std::vector<double>> repelling;
        std::vector<double> sizes(equations_.size());
        for (const Piecewise& other : known) {
            repelling.push_back(other.on(start.mesh).x);
            const Box ranges = other.ranges();
            for (int slot = 0; slot < equations_.states(); ++slot)
                sizes[slot] = std::max(sizes[slot], ranges[slot].high - ranges[slot].low);
        }
        for (int slot = 0; slot < equations_.size(); ++slot)
            sizes[slot] = std::max(sizes[slot], equations_.typical_size(slot));
        const std::span<const double> of_constants = std::span(sizes).subspan(equations_.states());
        Piecewise widths = Piecewise::from(equations_.states(), start.mesh, of_constants,
                                           [&](double, std::span<double> values) {
                                               std::copy_n(sizes.begin(), values.size(), values.begin());
                                           });
        const Outcome outcome = converge(start, deflating(repelling, std::move(widths.x)));
        return outcome == Outcome::root ? run(std::move(start)) : BoundarySolution{outcome};
    }

private:
    Outcome converge(Piecewise& solution, Damping damping = {}) {
        if (work_left_ < 0) return Outcome::limit;
        collocation_.set_mesh(equations_.scales_for(solution, false));
        Piecewise now = solution;
        damping.stop = stop_;
        damping.scales_at = [&](std::span<const double> x) {
            work_left_ -= now.intervals();
            std::ranges::copy(x, now.x.begin());
            return equations_.scales_for(now, false).x;
        };
        return damped_newton(collocation_, solution.x, damping);
    }

    /// At the coarser one's mesh points.
    double difference(const Piecewise& coarse, const Piecewise& fine) const {
        const Piecewise scales = equations_.scales_for(coarse, true);
        double largest = scaled_distance(coarse.constants(), fine.constants(), scales.constants());
        for (int node = 0; node < coarse.nodes(); node += Piecewise::nodes_per_interval)
            largest =
                std::max(largest, scaled_distance(coarse.node(node), fine.node(2 * node), scales.node(node)));
        return largest;
    }

    /// How far the solution moves, against its scales, when the states that the conditions use move by
    /// theirs.
    double condition_of(const Piecewise& solution) {
        const Piecewise scales = equations_.scales_for(solution, false);
        std::vector<double> rows(equations_.size() * solution.x.size());
        std::vector<double> response(solution.x.size());
        const std::span<double> pushes = std::span(response).last(equations_.size());
        equations_.conditions()(solution, pushes, rows);
        const std::vector<double> signs = generic_direction(pushes.size(), 0);
        for (std::size_t row = 0; row < pushes.size(); ++row) {
            pushes[row] = 0;
            for (std::size_t k = 0; k < scales.x.size(); ++k)
                pushes[row] += signs[row] * std::abs(rows[row * scales.x.size() + k]) * scales.x[k];
        }
        collocation_.linearize(solution.x);
        if (!collocation_.factor({}) || !collocation_.solve(response, false)) return HUGE_VAL;
        return scaled_distance(response, std::vector<double>(response.size()), scales.x);
    }

    BoundarySolution accept(Piecewise solution, double error) {
        BoundaryProfile profile = equations_.profile_of(solution);
        profile.error = error;
        Root root{.x = equations_.point_of(solution),
                  .condition = condition_of(solution),
                  .rank = equations_.size()};
        root.x.resize(equations_.size());
        root.residual = largest_magnitude(collocation_.linearize(solution.x).last(equations_.size()));
        root.status = root.condition > singular_condition ? Status::singular : Status::numerical;
        root.rank -= root.status == Status::singular ? 1 : 0;
        root.profile = std::make_shared<const BoundaryProfile>(std::move(profile));
        return {Outcome::root, std::move(solution), std::move(root)};
    }

    const BoundaryEquations& equations_;
    Collocation collocation_;
    double work_left_;
    const Stop& stop_;
};

}  // namespace

BoundarySolution finish_solution(const BoundaryEquations& equations, Piecewise start, double effort,
                                 const Stop& stop) {
    return Finisher(equations, effort, stop).run(std::move(start));
}

BoundarySolution finish_another_solution(const BoundaryEquations& equations, Piecewise start,
                                         std::span<const Piecewise> known, double effort, const Stop& stop) {
    return Finisher(equations, effort, stop).run_away_from(std::move(start), known);
}

int determinant_sign(const BoundaryEquations& equations, const Piecewise& solution, int halvings) {
    std::vector<double> mesh = solution.mesh;
    for (; halvings > 0 && std::ssize(mesh) <= most_intervals(equations.states()); --halvings)
        mesh = halved(mesh);
    const Piecewise finer = solution.on(std::move(mesh));
    Collocation collocation(equations.rates(), equations.states(), equations.size(), equations.conditions());
    collocation.set_mesh(equations.scales_for(finer, false));
    collocation.linearize(finer.x);
    return collocation.factor({}) ? collocation.determinant().sign : 0;
}

BoundaryCurve::BoundaryCurve(const BoundaryEquations& equations, const Range& levels)
    : MeshCurve(equations.rates(), equations.states(), equations.conditions(), levels,
                {mesh_tolerance, 2 * fewest_intervals, most_intervals(equations.states()) / 2,
                 equations.inner_places()}),
      equations_(equations) {}

MeshCurve::Seed BoundaryCurve::seed_from(Piecewise solution, double value, int direction) {
    solution.x.push_back(value);
    return along_level(solution, direction);
}

std::vector<double> BoundaryCurve::begin_leg(const Seed& seed) {
    // A step may change the solution by a good part of itself. Near zero, by that of its typical size.
    constexpr double own_sizes = 4;
    constexpr double least_share = 1.0 / 8;
    const Box ranges = seed.at.ranges();
    std::vector<double> units;
    for (int slot = 0; slot < equations_.size(); ++slot) {
        const double size = slot < seed.at.states
                                ? ranges[slot].high - ranges[slot].low
                                : std::abs(seed.at.constants()[slot - seed.at.states]) / own_sizes;
        units.push_back(own_sizes * size + least_share * equations_.least_size(slot));
    }
    return units;
}

void solve_by_growing_rates(const BoundaryEquations& equations,
                            const std::function<bool(BoundarySolution)>& take, const Stop& stop) {
    constexpr double weakest = 1e-6;
    constexpr double strongest = 20;
    constexpr Pace pace{1e-2, 0.25, 1e-8, 2000};
    const BoundaryEquations growing(equations.problem(), BoundaryEquations::strength);
    // The first solve holds the strength by one more condition.
    const auto conditions = [own = growing.conditions()](const Piecewise& x, std::span<double> residuals,
                                                         std::span<double> rows) {
        own(x, residuals, rows);
        residuals.back() = x.x.back() - weakest;
        rows.back() = 1;
    };
    Collocation collocation(growing.rates(), equations.states(), equations.size() + 1, conditions);
    MeshCurve::Seed seed = BoundaryCurve::seed_from(equations.start(2 * fewest_intervals), weakest, 1);
    collocation.set_mesh(growing.scales_for(seed.at, false));
    Piecewise now = seed.at;
    const auto scales_at = [&](std::span<const double> x) {
        std::ranges::copy(x, now.x.begin());
        return growing.scales_for(now, false).x;
    };
    if (damped_newton(collocation, seed.at.x, {.scales_at = scales_at, .stop = stop}) != Outcome::root)
        return;
    BoundaryCurve curve(growing, {{weakest}, {1}, true});
    const auto visit = [&](const CurvePoint& from, const CurvePoint& to) {
        if (to.u.back() < curve.level_of(weakest / 2) || to.u.back() > curve.level_of(strongest))
            curve.finish();
        if ((from.u.back() < 0) == (to.u.back() < 0)) return true;
        const std::optional<Scaled> there = curve.cut(from, to, 0);
        if (!there) return false;
        Piecewise solution = curve.solution(*there);
        solution.x.pop_back();
        if (!take(finish_solution(equations, std::move(solution), 1, stop))) curve.finish();
        return true;
    };
    curve.follow(
        std::move(seed), pace, [](const CurvePoint&) {}, visit, stop);
}

}  // namespace rootsweep
