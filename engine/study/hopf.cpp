// The first Lyapunov coefficient, by formula 5.39 of Kuznetsov, Elements of Applied Bifurcation Theory:
//
//     l = Re p^T (C(q, q, q*) - 2 B(q, J^-1 B(q, q*)) + B(q*, (2 i omega M - J)^-1 B(q, q))) / (2 omega)
//
// B and C are the exact second and third derivatives, q and p the right and left eigenvectors for i omega,
// and p^T M q = 1. With M in place of the identity it holds for algebraic equations too.
//
// On a kink, as of y*abs(y), those derivatives do not exist, and terms of a lower order than the third
// decide. The growth of a small circle is then averaged directly.

#include "study/hopf.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/errors.hpp"
#include "expr/term.hpp"
#include "numeric/linear_solver.hpp"
#include "numeric/linearization.hpp"
#include "numeric/rewrite.hpp"
#include "numeric/sparse_solver.hpp"
#include "roots/judge/switching_surfaces.hpp"

namespace rootsweep {
namespace {

using Complex = std::complex<double>;
using Vector = std::vector<Complex>;

/// A Hopf point's place is good to about this, and so is a sum of terms that cancel.
constexpr double least_share_of_terms = 1e-8;

/// As shares of the ranges: a kink this near to a Hopf point passes through it, and circles begin at this
/// radius.
constexpr double on_kink = 1e-9;
constexpr double least_radius = 1e-7;

/// Solves (J - shift M) z = right, or with the transpose. NaN if the matrix is singular.
Vector solve_shifted(const Problem& flow, std::span<const double> x, std::span<const double> parameters,
                     Complex shift, Vector right, bool is_transposed = false) {
    const auto solve_with = [&](auto&& solver) {
        solver.clear();
        Linearization linearization(flow);
        linearization.evaluate(x, parameters);
        linearization.for_each_slope(
            [&](int row, int column, double slope) { solver.add(row, column, slope); });
        for (int row = 0; row < flow.unknown_count(); ++row) {
            if (const auto unknown = flow.system().equations[row].rate_of) solver.add(row, *unknown, -shift);
        }
        return solver.factor() && solver.solve(right, is_transposed);
    };
    const int size = flow.unknown_count();
    if (!(flow.system().is_large ? solve_with(SparseSolver<Complex>(size)) : solve_with(ComplexSolver(size))))
        std::ranges::fill(right, NAN);
    return right;
}

/// M v, or with the transpose.
Vector times_mass(const Problem& flow, const Vector& vector, bool is_transposed) {
    Vector product(vector.size());
    for (int row = 0; row < flow.unknown_count(); ++row) {
        if (const auto unknown = flow.system().equations[row].rate_of)
            product[is_transposed ? *unknown : row] = vector[is_transposed ? row : *unknown];
    }
    return product;
}

/// A real multilinear form of complex vectors: the sum over each choice of their real and imaginary parts.
Vector apply_form(const Tape& form, std::span<const double> x, std::span<const double> parameters,
                  const std::vector<Vector>& vectors) {
    Evaluator evaluate(form);
    Vector sum(x.size());
    for (unsigned choice = 0; choice < 1U << vectors.size(); ++choice) {
        std::vector<double> inputs(x.begin(), x.end());
        Complex factor = 1;
        for (std::size_t k = 0; k < vectors.size(); ++k) {
            const bool is_imaginary = (choice >> k & 1) != 0;
            if (is_imaginary) factor *= Complex(0, 1);
            for (const Complex entry : vectors[k])
                inputs.push_back(is_imaginary ? entry.imag() : entry.real());
        }
        for (std::size_t i = 0; const double value : evaluate(inputs, parameters)) sum[i++] += factor * value;
    }
    return sum;
}

std::vector<double> widths_of(const Problem& flow, std::span<const double> x) {
    std::vector<double> widths;
    for (const Unknown& unknown : flow.system().unknowns)
        widths.push_back(unknown.range.log ? std::abs(x[widths.size()]) : unknown.range.width());
    return widths;
}

/// With x + 2 Re(z q) on the circle |z| = r, the mean of r'/r is c + s r^k, and this is s/omega. Absent
/// unless k is plainly between 0 and 2, since at 2 the mean of the quadratic terms would count too. p^T M q
/// is 1.
std::optional<double> coefficient_on_kink(const Problem& flow, std::span<const double> x,
                                          std::span<const double> parameters, const Vector& q,
                                          const Vector& p, double frequency) {
    constexpr int angles = 64;
    constexpr double widening = 4;
    Evaluator rates(flow.residuals());
    const auto growth = [&](double radius) {
        double sum = 0;
        std::vector<double> point(x.size());
        for (int k = 0; k < angles; ++k) {
            const Complex z = std::polar(radius, 2 * std::numbers::pi * (k + 0.5) / angles);
            for (std::size_t i = 0; i < x.size(); ++i) point[i] = x[i] + 2 * (z * q[i]).real();
            sum += (std::inner_product(p.begin(), p.end(), rates(point, parameters).begin(), Complex()) / z)
                       .real();
        }
        return sum / angles;
    };
    double radius = HUGE_VAL;
    for (std::size_t i = 0; const double width : widths_of(flow, x))
        radius = std::min(radius, least_radius * width / std::abs(q[i++]));
    // Rounding may swamp the smallest circles. Three rises in a row must agree on the order.
    std::vector<double> rises;
    for (int count = 0; count < 6; ++count, radius *= widening) {
        rises.push_back(growth(widening * radius) - growth(radius));
        if (count < 2) continue;
        const double ratio = rises[count] / rises[count - 1];
        const double order = std::log(ratio) / std::log(widening);
        if (std::abs(rises[count - 1] / rises[count - 2] / ratio - 1) < 0.05 && order > 0.1 && order < 1.8)
            return rises[count] / ((ratio - 1) * std::pow(radius, order) * frequency);
    }
    return std::nullopt;
}

}  // namespace

Problem local_flow(const Problem& problem) {
    System system = problem.system();
    Graph& graph = system.graph;
    for (const ConservedQuantity& quantity : system.conserved) {
        if (!quantity.total) continue;
        Term sum(graph, graph.number(0));
        for (const auto& [unknown, weight] : quantity.weights)
            sum = sum + Term(graph, weight) * Term(graph, graph.unknown(unknown));
        system.equations[*quantity.total].residual = sum.id();
    }
    return system.conserved.empty() ? problem : Problem(std::move(system));
}

std::vector<NodeId> derivative_along(Graph& graph, std::span<const NodeId> outputs,
                                     std::span<const NodeId> direction) {
    std::vector<NodeId> unknowns;
    unknowns.reserve(direction.size());
    for (int position = 0; position < std::ssize(direction); ++position)
        unknowns.push_back(graph.unknown(position));
    std::vector<NodeId> sums(outputs.size(), graph.number(0));
    for (const JacobianEntry& entry : jacobian(graph, outputs, unknowns))
        sums[entry.row] =
            (Term(graph, sums[entry.row]) + Term(graph, entry.node) * Term(graph, direction[entry.column]))
                .id();
    return sums;
}

// Inverse iteration, with a shift just off the eigenvalue so that the matrix can be factored.
Vector eigenvector(const Problem& flow, std::span<const double> x, std::span<const double> parameters,
                   double omega, bool is_left) {
    const Complex shift(1e-11 * omega, omega);
    Vector vector;
    for (int i = 0; i < flow.unknown_count(); ++i)
        vector.emplace_back(std::sin(1 + 2.4 * i), std::cos(1.3 * i));
    vector = solve_shifted(flow, x, parameters, shift, vector, is_left);
    vector = solve_shifted(flow, x, parameters, shift, times_mass(flow, vector, is_left), is_left);
    const Complex largest = std::ranges::max(vector, {}, [](Complex entry) { return std::abs(entry); });
    for (Complex& entry : vector) entry /= largest;
    return std::isnormal(std::abs(largest)) ? vector : Vector();
}

HopfAnalyser::HopfAnalyser(const Problem& problem) : flow_(local_flow(problem)) {
    Graph graph = flow_.system().graph;
    std::vector<NodeId> rows = residuals_of(flow_.system());
    const int n = problem.unknown_count();
    try {
        for (int order = 1; order <= 3; ++order) {
            std::vector<NodeId> direction(n);
            for (int i = 0; i < n; ++i) direction[i] = graph.unknown(order * n + i);
            rows = derivative_along(graph, rows, direction);
            if (order > 1) (order == 2 ? second_ : third_) = make_tape(graph, rows);
        }
    } catch (const InputError&) {
        third_ = {};  // The derivatives would outgrow memory.
    }
}

std::optional<double> HopfAnalyser::operator()(std::span<const double> x, std::span<const double> parameters,
                                               double frequency) const {
    Vector q = eigenvector(flow_, x, parameters, frequency);
    const Vector p = eigenvector(flow_, x, parameters, frequency, true);
    if (third_.outputs.empty() || q.empty() || p.empty()) return std::nullopt;
    double squares = 0;
    for (const Complex entry : q) squares += std::norm(entry);
    Vector conjugate;
    for (Complex& entry : q) conjugate.push_back(std::conj(entry /= std::sqrt(squares)));

    const auto second = [&](const Vector& a, const Vector& b) {
        return apply_form(second_, x, parameters, {a, b});
    };
    const auto project = [&](const Vector& vector) {
        return std::inner_product(p.begin(), p.end(), vector.begin(), Complex());
    };
    const Complex overlap = project(times_mass(flow_, q, false));
    std::vector<Number> values;
    for (const double value : parameters) values.push_back({value});
    if (!switching_surfaces_near(flow_.with_parameters(std::move(values)), x, widths_of(flow_, x), on_kink)
             .empty()) {
        Vector left = p;
        for (Complex& entry : left) entry /= overlap;
        return coefficient_on_kink(flow_, x, parameters, q, left, frequency);
    }
    const Vector mean = solve_shifted(flow_, x, parameters, 0, second(q, conjugate));
    const Vector overtone = solve_shifted(flow_, x, parameters, {0, 2 * frequency}, second(q, q));
    const Complex terms[] = {project(apply_form(third_, x, parameters, {q, q, conjugate})) / overlap,
                             -2.0 * project(second(q, mean)) / overlap,
                             -project(second(conjugate, overtone)) / overlap};
    const double sum = (terms[0] + terms[1] + terms[2]).real();
    if (!std::isfinite(sum)) return std::nullopt;
    const double size = std::abs(terms[0]) + std::abs(terms[1]) + std::abs(terms[2]);
    // At a distance of the box's width, so weak a term would still be rounding beside the linear ones.
    double width = 0;
    for (std::size_t i = 0; i < q.size(); ++i)
        width += std::abs(q[i]) * flow_.system().unknowns[i].range.width();
    const bool is_hidden =
        std::abs(sum) <= least_share_of_terms * size || std::abs(sum) * width * width <= 1e-11 * frequency;
    return is_hidden ? 0 : sum / (2 * frequency);
}

std::string_view criticality_of(double lyapunov_coefficient) {
    return lyapunov_coefficient < 0   ? "supercritical"
           : lyapunov_coefficient > 0 ? "subcritical"
                                      : "degenerate";
}

}  // namespace rootsweep
