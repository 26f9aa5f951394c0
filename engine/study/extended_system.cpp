#include "study/extended_system.hpp"

#include <cmath>

#include "expr/term.hpp"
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
    std::vector<std::complex<double>> q = eigenvector(problem, at.x, parameters, at.frequency);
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

System extended(const Problem& problem, bool is_hopf, double frequency) {
    const System& original = problem.system();
    const int n = problem.unknown_count();
    System system{original.graph, original.unknowns, original.parameters, original.equations,
                  original.conditions};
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
        std::vector<NodeId> rows;
        for (const Equation& equation : original.equations) rows.push_back(equation.residual);
        for (const NodeId row : derivative_along(graph, rows, v)) system.equations.push_back({row});
        return system;
    }
    const double fastest = most_speeding * frequency;
    w.reserve(n);
    for (int i = 0; i < n; ++i)
        w.push_back((original.unknowns[i].range.width() * add_unknown(-fastest, fastest)).id());
    const Term k = add_unknown(0, fastest * fastest);
    const std::vector<NodeId> rows = local_flow(original, graph);
    const std::vector<NodeId> along_v = derivative_along(graph, rows, v);
    const std::vector<NodeId> along_w = derivative_along(graph, rows, w);
    for (int row = 0; row < n; ++row) {
        const std::optional<int> unknown = original.equations[row].rate_of;
        system.equations.push_back({unknown ? (term(along_v[row]) - term(w[*unknown])).id() : along_v[row]});
        system.equations.push_back(
            {unknown ? (term(along_w[row]) + k * term(v[*unknown])).id() : along_w[row]});
    }
    system.equations.push_back({along.id()});
    return system;
}

}  // namespace

ExtendedSystem::ExtendedSystem(const Problem& problem, const ParameterAxis& first,
                               const ParameterAxis& second, EventType type, const CurveVertex& seed)
    : n_(problem.unknown_count()), is_hopf_(type == EventType::hopf) {
    std::vector<double> parameters(problem.parameter_values().begin(), problem.parameter_values().end());
    parameters[first.parameter] = seed.values[0];
    parameters[second.parameter] = seed.values[1];
    const std::vector<double> vectors =
        is_hopf_ ? plane_of_rotation(problem, seed, parameters) : null_vector(problem, seed.x, parameters);
    const std::span<const double> v = std::span(vectors).first(n_);

    std::vector<double> x = seed.x;
    std::vector<double> sizes(std::size_t{2} * n_);
    for (const double entry : vectors) x.push_back(entry / std::sqrt(dot(v, v)));
    if (is_hopf_) {
        x.push_back(seed.frequency * seed.frequency);
        sizes.resize(std::size_t{3} * n_, seed.frequency);
        sizes.push_back(x.back());
    }
    x.push_back(seed.values[0]);
    const Problem wider =
        Problem(extended(problem, is_hopf_, seed.frequency)).with_parameters(problem.parameters());
    curve_.emplace(with_parameter_as_unknown(with_parameter_as_unknown(wider, first), second), sizes);
    seed_ = curve_->scaled(x, seed.values[1]);
}

std::optional<CurvePoint> ExtendedSystem::start(int direction) {
    // The curve may run along either parameter, so the first heading is askew to both.
    CurvePoint guess{.u = seed_, .tangent = Scaled(seed_.size())};
    for (std::size_t i = 0; i < seed_.size(); ++i)
        guess.tangent[i] = direction * reference(static_cast<int>(i));
    return curve_->start(guess.u, guess.tangent);
}

CurveVertex ExtendedSystem::vertex(const Scaled& u) const {
    std::vector<double> x = curve_->unknowns(u);
    CurveVertex vertex{.values = {x.back(), curve_->value(u)}, .x = {x.begin(), x.begin() + n_}};
    if (is_hopf_) vertex.frequency = std::sqrt(std::max(0.0, x[std::size_t{3} * n_]));
    return vertex;
}

bool ExtendedSystem::is_frequency(const Curve::Barrier& barrier) const {
    return is_hopf_ && barrier.kind == Curve::Barrier::Kind::range && barrier.position == 3 * n_;
}

}  // namespace rootsweep
