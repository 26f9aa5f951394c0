#include "study/extended_system.hpp"

#include <cmath>

#include "expr/term.hpp"
#include "numeric/rewrite.hpp"
#include "study/events.hpp"
#include "study/hopf.hpp"

namespace rootsweep {
namespace {

/// The frequency may grow this much along a curve.
constexpr double most_speeding = 1e4;

double reference(int i) {
    return std::sin(1.0 + 1.7 * i * i);
}

/// The null vector of a Jacobian that is singular but for rounding, in units of the ranges.
std::vector<double> null_vector(const Problem& problem, std::span<const double> x,
                                std::span<const double> parameters) {
    // Bordering keeps the matrix regular where it is exactly singular.
    const int n = problem.unknown_count();
    LinearSolver solver(n + 1);
    solver.clear();
    Linearization linearization(problem);
    linearization.evaluate(x, parameters);
    linearization.for_each_slope([&](int row, int column, double slope) {
        solver.at(row, column) = slope * problem.system().unknowns[column].range.width();
    });
    for (int i = 0; i < n; ++i) solver.at(i, n) = solver.at(n, i) = reference(i);
    std::vector<double> vector(n + 1);
    vector.back() = 1;
    if (!solver.factor() || !solver.solve(vector)) vector.assign(n + 1, NAN);
    vector.pop_back();
    return vector;
}

/// v and then w: the real parts of q and of i omega q, with q turned so that c . v = 0.
std::vector<double> plane_of_rotation(const Problem& problem, const CurveVertex& at,
                                      std::span<const double> parameters) {
    const int n = problem.unknown_count();
    std::vector<std::complex<double>> q = eigenvector(local_flow(problem), at.x, parameters, at.frequency);
    q.resize(n, NAN);
    std::complex<double> along = 0;
    for (int i = 0; i < n; ++i) along += reference(i) * (q[i] /= problem.system().unknowns[i].range.width());
    std::vector<double> vectors(std::size_t{2} * n);
    for (int i = 0; i < n; ++i) {
        const std::complex<double> turned = q[i] * std::complex<double>(0, 1) / along;
        vectors[i] = turned.real();
        vectors[n + i] = -at.frequency * turned.imag();
    }
    return vectors;
}

Problem extended(const Problem& problem, bool is_hopf, double frequency) {
    const System& original = problem.system();
    const int n = problem.unknown_count();
    const Problem flow = is_hopf ? local_flow(problem) : problem;
    const std::vector<NodeId> rows = residuals_of(flow.system());
    System system{.graph = flow.system().graph,
                  .unknowns = original.unknowns,
                  .parameters = original.parameters,
                  .equations = original.equations,
                  .conditions = original.conditions};
    Graph& graph = system.graph;
    const auto term = [&](NodeId id) { return Term(graph, id); };
    const auto add_unknown = [&](double low, double high) {
        system.unknowns.push_back({.range = {{low}, {high}}});
        return term(graph.unknown(static_cast<int>(system.unknowns.size()) - 1));
    };
    Term squares = term(graph.number(-1));
    Term along = term(graph.number(0));
    std::vector<NodeId> v;
    std::vector<NodeId> w;
    for (int i = 0; i < n; ++i) {
        const Term entry = add_unknown(-4, 4);
        squares = squares + entry.power(2);
        along = along + reference(i) * entry;
        v.push_back((original.unknowns[i].range.width() * entry).id());
    }
    system.equations.push_back({squares.id()});
    if (!is_hopf) {
        for (const NodeId row : derivative_along(graph, rows, v)) system.equations.push_back({row});
        return Problem(std::move(system)).with_parameters(problem.parameters());
    }
    const double fastest = most_speeding * frequency;
    w.reserve(n);
    for (int i = 0; i < n; ++i)
        w.push_back((original.unknowns[i].range.width() * add_unknown(-fastest, fastest)).id());
    const Term k = add_unknown(0, fastest * fastest);
    const std::vector<NodeId> along_v = derivative_along(graph, rows, v);
    const std::vector<NodeId> along_w = derivative_along(graph, rows, w);
    for (int row = 0; row < n; ++row) {
        const std::optional<int> unknown = original.equations[row].rate_of;
        system.equations.push_back({unknown ? (term(along_v[row]) - term(w[*unknown])).id() : along_v[row]});
        system.equations.push_back(
            {unknown ? (term(along_w[row]) + k * term(v[*unknown])).id() : along_w[row]});
    }
    system.equations.push_back({along.id()});
    return Problem(std::move(system)).with_parameters(problem.parameters());
}

/// w is about as large as the frequency, and k is its square.
std::vector<double> typical_sizes(std::size_t n, double frequency) {
    std::vector<double> sizes(2 * n);
    sizes.resize(3 * n, frequency);
    sizes.push_back(frequency * frequency);
    return sizes;
}

}  // namespace

ExtendedSystem::ExtendedSystem(const Problem& problem, const ParameterAxis& first,
                               const ParameterAxis& second, EventType type, const CurveVertex& seed)
    : ProblemCurve(
          with_parameter_as_unknown(
              with_parameter_as_unknown(extended(problem, type == EventType::hopf, seed.frequency), first),
              second),
          typical_sizes(seed.x.size(), seed.frequency)),
      states_(problem.unknown_count()),
      is_hopf_(type == EventType::hopf),
      varied_{first.parameter, second.parameter},
      values_(problem.parameter_values().begin(), problem.parameter_values().end()) {
    const std::vector<double> vectors = is_hopf_ ? plane_of_rotation(problem, seed, parameters_at(seed))
                                                 : null_vector(problem, seed.x, parameters_at(seed));
    const std::span<const double> v = std::span(vectors).first(states_);
    std::vector<double> x = seed.x;
    for (const double entry : vectors) x.push_back(entry / std::sqrt(dot(v, v)));
    if (is_hopf_) x.push_back(seed.frequency * seed.frequency);
    x.push_back(seed.values[0]);
    seed_ = scaled(x, seed.values[1]);
}

std::optional<CurvePoint> ExtendedSystem::from_seed(int direction) {
    // The curve may run along either parameter, so the first heading is askew to both.
    Scaled heading(seed_.size());
    for (int i = 0; i < std::ssize(heading); ++i) heading[i] = direction * reference(i);
    return start(seed_, heading);
}

CurveVertex ExtendedSystem::vertex(const Scaled& u) const {
    std::vector<double> x = unknowns(u);
    CurveVertex vertex{.values = {x.back(), value(u)}, .x = {x.begin(), x.begin() + states_}};
    if (is_hopf_) vertex.frequency = std::sqrt(std::max(0.0, x[std::size_t{3} * states_]));
    return vertex;
}

std::span<const double> ExtendedSystem::parameters_at(const CurveVertex& vertex) {
    for (const int which : {0, 1}) values_[varied_[which]] = vertex.values[which];
    return values_;
}

Scaled ExtendedSystem::nearest_copy(Scaled u, const Scaled& target) const {
    const bool is_opposed =
        dot(std::span(u).subspan(states_, states_), std::span(target).subspan(states_, states_)) < 0;
    for (int i = states_; is_opposed && i < (is_hopf_ ? 3 : 2) * states_; ++i) u[i] = -u[i];
    return ProblemCurve::nearest_copy(std::move(u), target);
}

}  // namespace rootsweep
