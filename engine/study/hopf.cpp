// The first Lyapunov coefficient, by formula 5.39 of Kuznetsov, Elements of Applied Bifurcation Theory:
//
//     l = Re p^T (C(q, q, q*) - 2 B(q, J^-1 B(q, q*)) + B(q*, (2 i omega M - J)^-1 B(q, q))) / (2 omega)
//
// B and C are the exact second and third derivatives, q and p the right and left eigenvectors for i omega,
// and p^T M q = 1. With M in place of the identity it holds for algebraic equations too.

#include "study/hopf.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/errors.hpp"
#include "expr/term.hpp"
#include "numeric/linear_solver.hpp"
#include "numeric/linearization.hpp"

namespace rootsweep {
namespace {

using Complex = std::complex<double>;
using Vector = std::vector<Complex>;

/// A Hopf point's place is good to about this, and so is a sum of terms that cancel.
constexpr double least_share_of_terms = 1e-8;

/// Solves (J - shift M) z = right, or with the transpose, as a real system of twice the size.
class ShiftedJacobian {
public:
    ShiftedJacobian(const Problem& problem, std::span<const double> x, std::span<const double> parameters,
                    Complex shift, bool is_transposed)
        : n_(problem.unknown_count()), solver_(2 * n_) {
        const auto add = [&](int row, int column, Complex entry) {
            if (is_transposed) std::swap(row, column);
            solver_.at(row, column) += entry.real();
            solver_.at(row + n_, column + n_) += entry.real();
            solver_.at(row + n_, column) += entry.imag();
            solver_.at(row, column + n_) -= entry.imag();
        };
        const System& system = problem.system();
        solver_.clear();
        std::vector<bool> is_total(n_);
        for (const ConservedQuantity& quantity : system.conserved) {
            if (!quantity.total) continue;
            is_total[*quantity.total] = true;
            for (const auto& [unknown, node] : quantity.weights) {
                const Tape weight = make_tape(system.graph, {&node, 1});
                add(*quantity.total, unknown, Evaluator(weight)(x, parameters).front());
            }
        }
        Linearization linearization(problem);
        linearization.evaluate(x, parameters);
        linearization.for_each_slope([&](int row, int column, double slope) {
            if (!is_total[row]) add(row, column, slope);
        });
        for (int row = 0; row < n_; ++row) {
            if (const auto unknown = system.equations[row].rate_of) add(row, *unknown, -shift);
        }
        is_regular_ = solver_.factor();
    }

    /// NaN if the matrix is singular.
    Vector solve(Vector right) {
        std::vector<double> parts(std::size_t{2} * n_);
        for (int i = 0; i < n_; ++i)
            std::tie(parts[i], parts[i + n_]) = std::pair(right[i].real(), right[i].imag());
        const bool is_solved = is_regular_ && solver_.solve(parts);
        for (int i = 0; i < n_; ++i) right[i] = is_solved ? Complex(parts[i], parts[i + n_]) : NAN;
        return right;
    }

private:
    int n_;
    LinearSolver solver_;
    bool is_regular_ = false;
};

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

}  // namespace

std::vector<NodeId> local_flow(const System& system, Graph& graph) {
    std::vector<NodeId> rows;
    for (const Equation& equation : system.equations) rows.push_back(equation.residual);
    for (const ConservedQuantity& quantity : system.conserved) {
        if (!quantity.total) continue;
        Term sum(graph, graph.number(0));
        for (const auto& [unknown, weight] : quantity.weights)
            sum = sum + Term(graph, weight) * Term(graph, graph.unknown(unknown));
        rows[*quantity.total] = sum.id();
    }
    return rows;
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
Vector eigenvector(const Problem& problem, std::span<const double> x, std::span<const double> parameters,
                   double omega, bool is_left) {
    ShiftedJacobian matrix(problem, x, parameters, {1e-11 * omega, omega}, is_left);
    Vector vector;
    for (int i = 0; i < problem.unknown_count(); ++i)
        vector.emplace_back(std::sin(1 + 2.4 * i), std::cos(1.3 * i));
    vector = matrix.solve(vector);
    Vector weighted(vector.size());
    for (int row = 0; row < problem.unknown_count(); ++row) {
        if (const auto unknown = problem.system().equations[row].rate_of)
            weighted[is_left ? *unknown : row] = vector[is_left ? row : *unknown];
    }
    vector = matrix.solve(weighted);
    const Complex largest = std::ranges::max(vector, {}, [](Complex entry) { return std::abs(entry); });
    for (Complex& entry : vector) entry /= largest;
    return std::isnormal(std::abs(largest)) ? vector : Vector();
}

HopfAnalyser::HopfAnalyser(const Problem& problem) : problem_(&problem) {
    Graph graph = problem.system().graph;
    std::vector<NodeId> rows = local_flow(problem.system(), graph);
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
    Vector q = eigenvector(*problem_, x, parameters, frequency);
    const Vector p = eigenvector(*problem_, x, parameters, frequency, true);
    if (third_.outputs.empty() || q.empty() || p.empty()) return std::nullopt;
    double squares = 0;
    for (const Complex entry : q) squares += std::norm(entry);
    Vector conjugate;
    for (Complex& entry : q) conjugate.push_back(std::conj(entry /= std::sqrt(squares)));
    Complex overlap = 0;
    for (std::size_t row = 0; row < p.size(); ++row) {
        if (const auto unknown = problem_->system().equations[row].rate_of) overlap += p[row] * q[*unknown];
    }

    const auto second = [&](const Vector& a, const Vector& b) {
        return apply_form(second_, x, parameters, {a, b});
    };
    const auto project = [&](const Vector& vector) {
        return std::inner_product(p.begin(), p.end(), vector.begin(), Complex()) / overlap;
    };
    const Vector mean = ShiftedJacobian(*problem_, x, parameters, 0, false).solve(second(q, conjugate));
    const Vector overtone =
        ShiftedJacobian(*problem_, x, parameters, {0, 2 * frequency}, false).solve(second(q, q));
    const Complex terms[] = {project(apply_form(third_, x, parameters, {q, q, conjugate})),
                             -2.0 * project(second(q, mean)), -project(second(conjugate, overtone))};
    const double sum = (terms[0] + terms[1] + terms[2]).real();
    if (!std::isfinite(sum)) return std::nullopt;
    const double size = std::abs(terms[0]) + std::abs(terms[1]) + std::abs(terms[2]);
    // At a distance of the box's width, so weak a term would still be rounding beside the linear ones.
    double width = 0;
    for (std::size_t i = 0; i < q.size(); ++i)
        width += std::abs(q[i]) * problem_->system().unknowns[i].range.width();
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
