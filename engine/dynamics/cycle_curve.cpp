#include "dynamics/cycle_curve.hpp"

#include <algorithm>
#include <numbers>

#include "dynamics/boundary/shooting.hpp"
#include "expr/term.hpp"
#include "numeric/floquet.hpp"
#include "numeric/rewrite.hpp"

namespace rootsweep {
namespace {

/// Of the polynomials, against the cycle's own extent. Periods and events are good to about its power 8/5.
constexpr double cycle_tolerance = 1e-6;
constexpr int fewest_cycle_intervals = 16;

Problem with_period_and_level(const Problem& flow, int parameter) {
    System system = bare_copy(flow.system());
    const int n = flow.unknown_count();
    Graph& graph = system.graph;
    rewrite(system, [&](NodeId, const Node& node) {
        return node.op == Op::parameter && node.immediate == parameter ? graph.unknown(n + 1) : no_node;
    });
    for (Equation& equation : system.equations) {
        if (equation.rate_of)
            equation.residual = (Term(graph, graph.unknown(n)) * Term(graph, equation.residual)).id();
    }
    system.unknowns.resize(n + 3);
    return Problem(std::move(system)).with_parameters(flow.parameters());
}

}  // namespace

CycleCurve::CycleCurve(const DynamicalSystem& flow, int parameter, const Range& levels)
    : MeshCurve(
          with_period_and_level(flow.moving(), parameter), flow.unknowns(),
          [this](const Piecewise& x, std::span<double> residuals, std::span<double> rows) {
              state_conditions(x, residuals, rows);
          },
          levels,
          {cycle_tolerance, fewest_cycle_intervals,
           std::clamp(500'000 / (flow.unknowns() * flow.unknowns()), 150, 1200)},
          1) {
    Evaluator evaluate(flow.moving().residuals());
    for (int i = 0; i < flow.unknowns(); ++i) {
        State x = flow.sample(0);
        x[i] = 0;
        const bool stays_extinct = evaluate(x, flow.moving().parameter_values())[i] == 0;
        may_be_amount_.push_back(!unknown(i).periodic &&
                                 (unknown(i).range_is_assumed ? stays_extinct || unknown(i).is_species
                                                              : unknown(i).range.low.value >= 0));
    }
}

void CycleCurve::state_conditions(const Piecewise& x, std::span<double> residuals,
                                  std::span<double> rows) const {
    const int n = x.states;
    const std::size_t size = x.x.size();
    for (int i = 0; i < n; ++i) {
        residuals[i] = x.node(x.nodes() - 1)[i] - x.node(0)[i] - frame_.turns[i];
        rows[i * size + i] = -1;
        rows[i * size + std::size_t(x.nodes() - 1) * n + i] = 1;
    }
    residuals[n] = 0;
    for (std::size_t k = 0; k < phase_row_.size(); ++k)
        residuals[n] += phase_row_[k] * (x.x[k] - reference_.x[k]);
    std::ranges::copy(phase_row_, &rows[n * size]);
}

/// The range, unless the cycle is far smaller or larger than that.
std::vector<double> CycleCurve::units_for(const Piecewise& cycle) const {
    constexpr double extents = 8;
    std::vector<double> units;
    for (const Bounds& bounds : cycle.ranges()) {
        const Range& range = unknown(static_cast<int>(units.size())).range;
        const double width =
            range.log ? std::min(range.width(), extents * std::abs(bounds.high)) : range.width();
        const double extent = bounds.high - bounds.low;
        units.push_back(std::max({std::min(width, extents * extent), extent, frame_.zoom * width}));
    }
    return units;
}

Piecewise CycleCurve::scales_for(const Piecewise& cycle) {
    // A state that hardly takes part is not resolved for its own sake.
    constexpr double least_share = 1e-2;
    const std::vector<double> units = units_for(cycle);
    const Box ranges = cycle.ranges();
    double size = 1e-8;
    for (int i = 0; i < cycle.states; ++i) size = std::max(size, (ranges[i].high - ranges[i].low) / units[i]);
    Piecewise scales = cycle;
    for (int i = 0; i < cycle.states; ++i) {
        const double extent = ranges[i].high - ranges[i].low + least_share * size * units[i];
        // A population that crashes and recovers must keep its digits while it is scarce.
        const bool is_amount = ranges[i].low > 0 && may_be_amount_[i];
        for (int k = 0; k < cycle.nodes(); ++k) {
            double& scale = scales.x[k * cycle.states + i];
            scale = is_amount ? std::min(extent, 30 * scale) : extent;
        }
    }
    scales.x.back() = std::abs(scales.x.back()) + std::abs(1 / (level_of(2) - level_of(1)));
    return scales;
}

std::vector<double> CycleCurve::begin_leg(const Seed& seed) {
    constexpr double length_of_log_period = 2;
    reference_ = seed.at;
    units_ = units_for(reference_);
    const Piecewise slopes = reference_.slopes();
    phase_row_.clear();
    for (int k = 0; k + 1 < reference_.nodes(); ++k) {
        const double weight = reference_.width(k / Piecewise::nodes_per_interval) *
                              Piecewise::quadrature[k % Piecewise::nodes_per_interval];
        for (int i = 0; i < reference_.states; ++i)
            phase_row_.push_back(weight * slopes.node(k)[i] / (units_[i] * units_[i]));
    }
    std::vector<double> units = units_;
    units.push_back(length_of_log_period);
    return units;
}

std::optional<CyclePoint> CycleCurve::described(CurvePoint point, int parts) {
    std::optional<Eigenvalues> multipliers =
        floquet_multipliers(collocation_.rates(), solution(point.u), units_, parts);
    return multipliers ? std::optional(CyclePoint{std::move(point), *std::move(multipliers)}) : std::nullopt;
}

std::optional<CyclePoint> CycleCurve::advance(const CyclePoint& from, double length, Stretch stretch) {
    std::optional<CurvePoint> point = Curve::advance(from, length, stretch);
    return point ? described(*std::move(point), fine_parts) : std::nullopt;
}

std::optional<CyclePoint> CycleCurve::point_at(const CurvePoint& from, const CurvePoint& to, double level) {
    const std::optional<Scaled> u = cut(from, to, level);
    if (!u) return std::nullopt;
    std::optional<CyclePoint> point = described({.u = *u});
    // A step of the variations is singular only for certain lengths.
    return point ? point : described({.u = *u}, fine_parts);
}

std::optional<MeshCurve::Seed> CycleCurve::seed_at_hopf(std::span<const double> x, double value,
                                                        double frequency,
                                                        std::span<const std::complex<double>> eigenvector,
                                                        std::span<const double> levels) {
    constexpr double first_size = 2e-3;  // Against the ranges.
    constexpr int most_tries = 10;
    constexpr double sizes_to_a_unit = 32;
    const int n = static_cast<int>(x.size());
    double reach = 0;
    for (int i = 0; i < n; ++i)
        reach = std::max(reach, std::abs(eigenvector[i]) /
                                    (unknown(i).range.log ? std::abs(x[i]) : unknown(i).range.width()));
    const auto wave = [&](double place, std::span<double> into) {
        for (int i = 0; i < n; ++i)
            into[i] = (eigenvector[i] * std::polar(1 / reach, 2 * std::numbers::pi * place)).real();
    };
    Seed seed{.heading = Piecewise::from(n, Piecewise::even_mesh(fewest_cycle_intervals),
                                         std::array{0.0, 0.0}, wave)};
    std::optional<Seed> found;
    double size = first_size;
    for (int count = 0; count < most_tries; ++count, size /= 4) {
        if (!found) frame_ = {std::vector<double>(n), sizes_to_a_unit * size};
        seed.at = seed.heading;
        for (std::size_t k = 0; k < seed.at.x.size(); ++k) seed.at.x[k] = x[k % n] + size * seed.heading.x[k];
        std::ranges::copy(std::array{2 * std::numbers::pi / frequency, value}, seed.at.constants().begin());
        const CurvePoint near = adopt(seed);
        const std::optional<CurvePoint> point = start(near.u, near.tangent);
        if (!point || distance(point->u, near.u) > 0.1 * size / frame_.zoom) continue;
        found = seed_at(*point);
        const double rise = point->u.back() - near.u.back();
        if (std::abs(rise) < 1e-8 ||
            levels_between(levels, near.u.back() + std::copysign(1e-8, rise), point->u.back()).empty())
            break;
    }
    return found;
}

std::optional<MeshCurve::Seed> CycleCurve::seed_through(const DynamicalSystem& flow,
                                                        std::span<const double> x, double period,
                                                        double value) {
    Integrator integrator(flow, 1e-8);
    std::optional<Piecewise> cycle = integrated(integrator, flow.state_at(x), period, flow.unknowns());
    if (!cycle) return std::nullopt;
    frame_ = {{}, 0};
    const Box ranges = cycle->ranges();
    for (int i = 0; i < cycle->states; ++i) {
        const double width = unknown(i).range.width();
        frame_.turns.push_back(
            unknown(i).periodic ? width * std::round((cycle->at(1)[i] - cycle->at(0)[i]) / width) : 0);
        frame_.zoom = std::max(frame_.zoom, (ranges[i].high - ranges[i].low) / width / 4);
    }
    frame_.zoom = std::min(frame_.zoom, 1.0 / 16);
    cycle->x.insert(cycle->x.end(), {period, value});
    return along_level(*cycle, 1);
}

MeshCurve::Seed CycleCurve::doubled(const Seed& seed) const {
    std::vector<double> mesh;
    for (const double first : {0.0, 1.0}) {
        for (int j = 0; j < seed.at.intervals(); ++j) mesh.push_back((first + seed.at.mesh[j]) / 2);
    }
    mesh.push_back(1);
    const auto twice = [&](const Piecewise& once, double share_of_turns) {
        Piecewise made =
            Piecewise::from(once.states, mesh, once.constants(), [&](double place, std::span<double> into) {
                once.evaluate(place < 0.5 ? 2 * place : 2 * place - 1, into);
                for (int i = 0; i < once.states && place >= 0.5; ++i)
                    into[i] += share_of_turns * frame_.turns[i];
            });
        made.constants().front() *= 2;
        return made;
    };
    return {twice(seed.at, 1), twice(seed.heading, 0)};
}

MeshCurve::Seed CycleCurve::halved(const Piecewise& cycle) const {
    std::vector<double> mesh;
    for (std::size_t j = 0; cycle.mesh[j] < 0.5 - 1e-6; ++j) mesh.push_back(2 * cycle.mesh[j]);
    mesh.push_back(1);
    Piecewise half =
        Piecewise::from(cycle.states, mesh, cycle.constants(), [&](double place, std::span<double> into) {
            cycle.evaluate(place / 2, into);
            for (int i = 0; const double later : cycle.at(0.5 + place / 2)) {
                into[i] = (into[i] + later - frame_.turns[i] / 2) / 2;
                ++i;
            }
        });
    half.constants().front() /= 2;
    return along_level(half, 1);
}

}  // namespace rootsweep
