#include "numeric/eigenvalues.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "numeric/balancing.hpp"
#include "numeric/linear_solver.hpp"
#include "numeric/schur_form.hpp"

namespace rootsweep {
namespace {

using Complex = std::complex<double>;

constexpr double epsilon = std::numeric_limits<double>::epsilon();
// The root itself is rounded, which moves a centre's eigenvalues off the axis by this share at most.
constexpr double centre_tolerance = 1e-13;
/// An eigenvalue whose condition is worse than this is worth a search for better units.
constexpr double fair_condition = 1e3;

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

/// A few sweeps of Osborne's balancing, which cost little, and are enough unless there is a long chain.
Eigen::MatrixXd roughly_balanced(Eigen::MatrixXd matrix) {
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
    return matrix;
}

SparseFlow flow_of(const Eigen::MatrixXd& matrix) {
    const int size = static_cast<int>(matrix.rows());
    SparseFlow flow{.rates = size, .size = size};
    for (int column = 0; column < size; ++column) {
        for (int row = 0; row < size; ++row) {
            if (matrix(row, column) != 0) flow.entries.push_back({row, column, matrix(row, column)});
        }
    }
    return flow;
}

Eigen::MatrixXd matrix_of(const SparseFlow& flow) {
    Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(flow.size, flow.size);
    for (const auto& [row, column, slope] : flow.entries) matrix(row, column) = slope;
    return matrix;
}

struct Eigenvalue {
    Complex value;
    double error = 0;
    bool has_sign = true;  ///< Otherwise its real part may have either, and need not be near zero.
};

/// The eigenvalues of a matrix in the units that it has.
class Decomposition {
public:
    explicit Decomposition(Eigen::MatrixXd matrix)
        : matrix_(std::move(matrix)),
          schur_(matrix_),
          largest_(matrix_.cwiseAbs().maxCoeff()),
          noise_(4 * static_cast<double>(matrix_.rows()) * epsilon * largest_) {
        for (int k = 0; k < std::ssize(schur_.values()); ++k)
            conditions_.push_back(schur_.values()[k].imag() < 0 ? conditions_.back() : schur_.condition(k));
    }

    double worst_condition() const { return conditions_.empty() ? HUGE_VAL : std::ranges::max(conditions_); }
    /// Of the eigenvalue that decides the stability.
    double leading_condition() const { return conditions_.empty() ? HUGE_VAL : conditions_[leading()]; }
    std::optional<Mode> leading_mode() const {
        return conditions_.empty() ? std::nullopt : mode_at(schur_.values()[leading()]);
    }

    void append_to(std::vector<Eigenvalue>& all) const {
        for (int k = 0; k < std::ssize(conditions_); ++k) {
            Eigenvalue next = schur_.values()[k].imag() < 0 ? all.back() : estimate(k);
            if (schur_.values()[k].imag() < 0) next.value = std::conj(next.value);
            all.push_back(next);
        }
    }

private:
    std::ptrdiff_t leading() const {
        const Eigenvalues& values = schur_.values();
        return std::ranges::max_element(values, {}, [](Complex value) { return value.real(); }) -
               values.begin();
    }

    std::optional<Mode> mode_at(Complex value) const {
        ComplexSolver solver(static_cast<int>(matrix_.rows()));
        // An exact eigenvalue would leave nothing to solve.
        return mode_near(flow_of(matrix_), solver, value + noise_ / 1024);
    }

    /// The first-order error of a repeated eigenvalue is far too large. So its sign counts as hidden only if
    /// rounding can also move an eigenvalue most of the way from there to the imaginary axis.
    bool is_sign_hidden(int position) const {
        constexpr double rest_of_the_way = 0.137;  // No simple fraction, at which another one might lie.
        const Complex value = schur_.values()[position];
        return std::abs(value.real()) <= noise_ ||
               (std::abs(value.real()) <= noise_ * conditions_[position] &&
                schur_.is_within(noise_, {rest_of_the_way * value.real(), value.imag()}));
    }

    /// The QR iteration blurs every eigenvalue by the rounding error of the largest entry, so a fast variable
    /// drowns the slow ones. Those are found again, and so are any whose sign is hidden.
    Eigenvalue estimate(int position) const {
        const Complex value = schur_.values()[position];
        const bool is_hidden = is_sign_hidden(position);
        const bool is_small = std::abs(value) < 1e-3 * largest_;
        const bool is_sensitive = conditions_[position] > fair_condition;
        Eigenvalue best{value, is_hidden ? std::max(noise_, std::abs(value.real())) : noise_};
        const bool is_drowned = is_small && std::abs(value.real()) < 1e6 * noise_;
        const std::optional<Mode> mode =
            is_drowned || (is_hidden && is_sensitive) ? mode_at(value) : std::nullopt;
        if (mode) {
            const double error = 4 * static_cast<double>(matrix_.rows()) * mode->rounding;
            // With another eigenvalue about as near, the iteration may have found that one.
            const double reach = 16 * std::abs(mode->value - value);
            const auto is_near = [&](Complex other) { return std::abs(other - value) <= reach; };
            if (error < best.error && std::ranges::count_if(schur_.values(), is_near) == 1)
                best = {mode->value, error};
        }
        // A double eigenvalue on the axis is blurred by about the root of the noise, and is still on the
        // axis.
        const double blur = std::sqrt(noise_ * (mode ? std::min(mode->scale, largest_) : largest_));
        best.has_sign =
            best.error < std::abs(best.value.real()) || best.error <= std::max(blur, fair_condition * noise_);
        return best;
    }

    Eigen::MatrixXd matrix_;
    SchurForm schur_;
    double largest_;
    double noise_;
    std::vector<double> conditions_;
};

/// In the units that suit all its eigenvalues, or if there are none, in those that suit the leading one.
Decomposition in_best_units(SparseFlow part) {
    constexpr int most_changes = 3;
    balance(part);
    Decomposition best(matrix_of(part));
    for (int count = 0; count < most_changes && best.leading_condition() > fair_condition; ++count) {
        const std::optional<Mode> mode = best.leading_mode();
        if (!mode) break;
        balance_for(part, *mode);
        Decomposition next(matrix_of(part));
        // No units help a repeated eigenvalue.
        if (!(next.leading_condition() < best.leading_condition() / 16) && count > 0) break;
        best = std::move(next);
    }
    return best;
}

std::vector<Eigenvalue> estimates_of(const Eigen::MatrixXd& matrix) {
    std::vector<Eigenvalue> estimates;
    if (!matrix.allFinite()) return estimates;
    if (const Decomposition plain(roughly_balanced(matrix)); plain.worst_condition() <= fair_condition) {
        plain.append_to(estimates);
    } else {
        for (SparseFlow& part : irreducible_parts(flow_of(matrix)))
            in_best_units(std::move(part)).append_to(estimates);
    }
    return std::ssize(estimates) == matrix.rows() ? estimates : std::vector<Eigenvalue>();
}

Eigenvalues eigenvalues_of(std::span<const double> entries, int size, bool needs_signs) {
    if (size == 1) return {entries[0]};
    if (size == 2) return of_two_by_two(entries[0], entries[2], entries[1], entries[3]);
    Eigenvalues values;
    for (const auto& [value, error, has_sign] :
         estimates_of(Eigen::MatrixXd::Map(entries.data(), size, size))) {
        Complex& kept = values.emplace_back(value);
        if (!has_sign) {
            if (needs_signs) kept.real(NAN);
            continue;
        }
        if (std::abs(kept.real()) <= error + centre_tolerance * std::abs(kept)) kept.real(0);
        // Rounding splits a repeated real eigenvalue into a pair.
        if (std::abs(kept.imag()) <= error + std::sqrt(epsilon) * std::abs(kept.real())) kept.imag(0);
    }
    return values;
}

}  // namespace

Eigenvalues eigenvalues_of(std::span<const double> entries, int size) {
    return eigenvalues_of(entries, size, false);
}

Eigenvalues signed_eigenvalues_of(std::span<const double> entries, int size) {
    return eigenvalues_of(entries, size, true);
}

}  // namespace rootsweep
