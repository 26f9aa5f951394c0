#include "study/stability.hpp"

#include <fmt/core.h>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace rootsweep {
namespace {

using Complex = std::complex<double>;
using Eigenvalues = std::vector<Complex>;

constexpr double epsilon = std::numeric_limits<double>::epsilon();
// The root itself is rounded, which moves a centre's eigenvalues off the axis by this share at most.
constexpr double centre_tolerance = 1e-13;

/// In closed form, which keeps the small eigenvalue of a stiff pair accurate.
Eigenvalues of_two_by_two(double a, double b, double c, double d) {
    const double mean = (a + d) / 2;
    const double discriminant = (a - d) * (a - d) / 4 + b * c;
    if (discriminant < -4 * epsilon * std::abs(b * c)) {
        const double frequency = std::sqrt(-discriminant);
        const double noise = centre_tolerance * frequency + 4 * epsilon * (std::abs(a) + std::abs(d));
        const double real = std::abs(mean) <= noise ? 0 : mean;
        return {{real, frequency}, {real, -frequency}};
    }
    const double large = mean + std::copysign(std::sqrt(std::max(discriminant, 0.0)), mean);
    const double determinant = a * d - b * c;
    const bool vanishes = std::abs(determinant) <= 4 * epsilon * (std::abs(a * d) + std::abs(b * c));
    return {large, vanishes || large == 0 ? 0 : determinant / large};
}

/// Osborne's balancing: a change of units that keeps the eigenvalues and shrinks their rounding errors.
void balance(Eigen::MatrixXd& matrix) {
    constexpr int sweeps = 8;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
            const double column = matrix.col(i).cwiseAbs().sum();
            const double row = matrix.row(i).cwiseAbs().sum();
            if (column == 0 || row == 0) continue;
            const double factor = std::ldexp(1.0, (std::ilogb(row) - std::ilogb(column)) / 2);
            matrix.col(i) *= factor;
            matrix.row(i) /= factor;
        }
    }
}

/// Empty when the iteration fails.
Eigenvalues eigenvalues_of(const double* entries, int size) {
    if (size == 1) return {entries[0]};
    if (size == 2) return of_two_by_two(entries[0], entries[2], entries[1], entries[3]);
    Eigen::MatrixXd matrix = Eigen::Map<const Eigen::MatrixXd>(entries, size, size);
    balance(matrix);
    const Eigen::EigenSolver<Eigen::MatrixXd> solver(matrix, false);
    if (solver.info() != Eigen::Success) return {};
    const double noise = 4 * size * epsilon * matrix.cwiseAbs().maxCoeff();
    Eigenvalues values(solver.eigenvalues().data(), solver.eigenvalues().data() + size);
    for (Complex& value : values) {
        if (std::abs(value.real()) <= noise + centre_tolerance * std::abs(value)) value.real(0);
        // Rounding splits a repeated real eigenvalue into a pair.
        if (std::abs(value.imag()) <= noise + std::sqrt(epsilon) * std::abs(value.real())) value.imag(0);
    }
    return values;
}

/// With x' = f(x, y) and 0 = g(x, y), the flow's Jacobian is f_x - f_y g_y^-1 g_x.
Eigenvalues reduced_eigenvalues(const std::vector<double>& jacobian, int size, int rates) {
    const Eigen::Map<const Eigen::MatrixXd> whole(jacobian.data(), size, size);
    const int others = size - rates;
    const Eigen::PartialPivLU<Eigen::MatrixXd> g_y(whole.bottomRightCorner(others, others));
    if ((g_y.matrixLU().diagonal().array() == 0).any()) return {};
    Eigen::MatrixXd reduced = whole.topLeftCorner(rates, rates);
    for (int column = 0; column < rates; ++column) {
        const Eigen::VectorXd response = g_y.solve(Eigen::VectorXd(whole.col(column).tail(others)));
        reduced.col(column) -= whole.topRightCorner(rates, others).lazyProduct(response);
    }
    return reduced.allFinite() ? eigenvalues_of(reduced.data(), rates) : Eigenvalues{};
}

Stability classify(const Eigenvalues& sorted) {
    if (sorted.front().real() < 0) return Stability::stable;
    if (sorted.front().real() == 0) return Stability::marginal;
    return sorted.back().real() < 0 ? Stability::saddle : Stability::unstable;
}

}  // namespace

std::string_view name_of(Stability stability) {
    constexpr std::array<std::string_view, 4> names{"stable", "unstable", "saddle", "marginal"};
    return names[static_cast<std::size_t>(stability)];
}

int Spectrum::unstable_count() const {
    return static_cast<int>(
        std::ranges::count_if(eigenvalues, [](Complex value) { return value.real() > 0; }));
}

bool Spectrum::is_focus() const {
    const auto is_complex = [](Complex value) { return value.imag() != 0; };
    if (stability == Stability::saddle) return std::ranges::any_of(eigenvalues, is_complex);
    return is_complex(
        std::ranges::min(eigenvalues, {}, [](Complex value) { return std::abs(value.real()); }));
}

std::string Spectrum::description() const {
    if (stability == Stability::marginal) return "marginal";
    if (stability == Stability::saddle) return is_focus() ? "saddle-focus" : "saddle";
    return fmt::format("{} {}", name_of(stability), shape());
}

std::string Spectrum::eigenvalue_text(int digits) const {
    std::string text;
    for (const Complex value : eigenvalues) {
        if (value.imag() < 0) continue;
        text += fmt::format("{}{:.{}g}", text.empty() ? "" : ", ", value.real(), digits);
        if (value.imag() > 0) text += fmt::format(" ± {:.{}g}i", value.imag(), digits);
    }
    return text;
}

bool has_dynamics(const System& system) {
    std::vector<bool> has_rate(system.unknowns.size());
    for (const Equation& equation : system.equations) {
        if (!equation.rate_of) continue;
        if (has_rate[*equation.rate_of]) return false;
        has_rate[*equation.rate_of] = true;
    }
    return system.equations.size() == system.unknowns.size() &&
           std::find(has_rate.begin(), has_rate.end(), true) != has_rate.end();
}

std::optional<Spectrum> spectrum_of(const Problem& problem, const Root& root) {
    return StabilityAnalyser(problem)(root.x, problem.parameter_values(), root.status);
}

StabilityAnalyser::StabilityAnalyser(const Problem& problem) : problem_(&problem), linearization_(problem) {
    if (!has_dynamics(problem.system())) return;
    const int size = problem.unknown_count();
    row_of_.assign(size, -1);
    column_of_.assign(size, -1);
    for (int row = 0; row < size; ++row) {
        if (const auto unknown = problem.system().equations[row].rate_of) {
            row_of_[row] = column_of_[*unknown] = rates_++;
        }
    }
    for (std::vector<int>* places : {&row_of_, &column_of_}) {
        int next = rates_;
        for (int& place : *places) place = place < 0 ? next++ : place;
    }
}

bool StabilityAnalyser::load_jacobian(std::span<const double> x, std::span<const double> parameters) {
    const std::size_t size = row_of_.size();
    jacobian_.assign(size * size, 0.0);
    linearization_.evaluate(x, parameters);
    linearization_.for_each_slope([&](int row, int column, double slope) {
        jacobian_[column_of_[column] * size + row_of_[row]] = slope;
    });
    return std::isfinite(largest_magnitude(jacobian_));
}

std::optional<Spectrum> StabilityAnalyser::linearise(std::span<const double> x,
                                                     std::span<const double> parameters, bool singular) {
    if (!load_jacobian(x, parameters)) return std::nullopt;
    const int size = problem_->unknown_count();
    Eigenvalues values = rates_ == size ? eigenvalues_of(jacobian_.data(), size)
                                        : reduced_eigenvalues(jacobian_, size, rates_);
    const auto is_finite = [](Complex value) { return std::isfinite(value.real() + value.imag()); };
    if (values.empty() || !std::ranges::all_of(values, is_finite)) return std::nullopt;
    if (singular) {
        // At the true root the smallest eigenvalue is zero, whatever it is at the nearest double.
        const auto modulus = [](Complex value) { return std::abs(value); };
        const double least = modulus(std::ranges::min(values, {}, modulus));
        for (Complex& value : values) value = modulus(value) <= 2 * least ? 0 : value;
    }
    std::ranges::sort(values, std::greater{},
                      [](Complex value) { return std::pair(value.real(), value.imag()); });
    return Spectrum{classify(values), std::move(values)};
}

std::optional<Spectrum> StabilityAnalyser::operator()(std::span<const double> x,
                                                      std::span<const double> parameters, Status status) {
    if (rates_ == 0) return std::nullopt;
    std::optional<Spectrum> spectrum = linearise(x, parameters, status == Status::singular);
    if (!spectrum || status != Status::unverified) return spectrum;

    // The root may sit on a kink, where the Jacobian speaks for one side only.
    std::vector<double> beside(x.begin(), x.end());
    for (std::size_t unknown = 0; unknown < x.size(); ++unknown) {
        for (const double side : {-1.0, 1.0}) {
            beside[unknown] = x[unknown] + side * std::max(1e-12 * std::abs(x[unknown]), 1e-100);
            const std::optional<Spectrum> other = linearise(beside, parameters, false);
            if (other && other->stability != spectrum->stability) return std::nullopt;
        }
        beside[unknown] = x[unknown];
    }
    return spectrum;
}

}  // namespace rootsweep
