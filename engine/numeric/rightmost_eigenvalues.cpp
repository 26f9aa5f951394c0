#include "numeric/rightmost_eigenvalues.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cfloat>
#include <optional>

#include "numeric/balancing.hpp"
#include "numeric/newton.hpp"
#include "numeric/sparse_solver.hpp"

namespace rootsweep {
namespace {

using Shift = std::complex<double>;

/// Up to so many rates the dense QR iteration is as quick. Up to the second number it is the last resort.
constexpr int most_rates_for_qr = 128;
constexpr int most_rates_in_need = 1000;
constexpr std::size_t most_discs = 48;
/// So many more may be spent on making sure of the first eigenvalues that decay.
constexpr std::size_t discs_for_decaying = 4;
/// A block of p vectors finds up to p copies of a repeated eigenvalue, such as a symmetric domain gives.
constexpr int largest_block = 8;
/// Of a Ritz pair's residual, against its value.
constexpr double ritz_tolerance = 1e-10;
/// A Ritz value that has not converged may fall short of its eigenvalue.
constexpr double trusted_share = 0.9;

/// Multiplies by f_x - f_y g_y^-1 g_x.
class ReducedJacobian {
public:
    explicit ReducedJacobian(const SparseFlow& flow)
        : flow_(flow), others_(flow.size - flow.rates), solver_(others_) {
        for (const auto& [row, column, slope] : flow.entries) {
            if (std::min(row, column) >= flow.rates)
                solver_.add(row - flow.rates, column - flow.rates, slope);
        }
        exists = others_ == 0 || solver_.factor();
    }

    std::vector<double> times(std::vector<double> x) {
        x.resize(flow_.size);
        std::vector<double> product(flow_.rates);
        for (const auto& [row, column, slope] : flow_.entries) {
            if (row >= flow_.rates && column < flow_.rates) x[row] -= slope * x[column];
        }
        if (others_ > 0) solver_.solve(std::span(x).subspan(flow_.rates));
        for (const auto& [row, column, slope] : flow_.entries) {
            if (row < flow_.rates) product[row] += slope * x[column];
        }
        return product;
    }

    Eigenvalues all_eigenvalues() {
        std::vector<double> matrix;
        for (int column = 0; column < flow_.rates; ++column) {
            std::vector<double> unit(flow_.rates);
            unit[column] = 1;
            std::ranges::copy(times(std::move(unit)), std::back_inserter(matrix));
        }
        if (!std::isfinite(largest_magnitude(matrix))) return {};
        Eigenvalues values = signed_eigenvalues_of(matrix, flow_.rates);
        if (std::ranges::any_of(values, [](Shift value) { return std::isnan(value.real()); })) values.clear();
        return values;
    }

    /// The top right corner of a region that holds all eigenvalues.
    Shift corner() { return others_ == 0 ? bendixson_corner() : Shift(2, 2) * largest_modulus(); }

    bool exists = false;

private:
    /// By Gershgorin's theorem on the symmetric and the skew part.
    Shift bendixson_corner() const {
        std::vector<SparseFlow::Entry> entries = flow_.entries;
        const auto place = [](const SparseFlow::Entry& entry) {
            return std::pair(std::min(entry.row, entry.column), std::max(entry.row, entry.column));
        };
        std::ranges::sort(entries, {}, place);
        std::vector<double> real(flow_.rates);
        std::vector<double> imaginary(flow_.rates);
        for (std::size_t k = 0; k < entries.size(); ++k) {
            const auto [row, column, slope] = entries[k];
            const bool is_pair = k + 1 < entries.size() && place(entries[k + 1]) == place(entries[k]);
            const double mirror = is_pair ? entries[++k].slope : 0;
            for (const int i : {row, column}) {
                real[i] += (row == column ? slope : std::abs(slope + mirror)) / 2;
                imaginary[i] += row == column ? 0 : std::abs(slope - mirror) / 2;
            }
        }
        return {std::ranges::max(real), std::ranges::max(imaginary)};
    }

    /// By the power method. Two products at a time serve a complex pair too.
    double largest_modulus() {
        constexpr int rounds = 12;
        std::vector<double> vector = generic_direction(flow_.rates, 1);
        double growth = 0;
        for (int round = 0; round < rounds; ++round) {
            vector = times(times(std::move(vector)));
            const double size = largest_magnitude(vector);
            if (!std::isnormal(size)) break;
            for (double& entry : vector) entry /= size;
            growth = std::max(growth, std::sqrt(size));
        }
        return growth;
    }

    const SparseFlow& flow_;
    int others_;
    SparseSolver<double> solver_;
};

/// Discs in which all eigenvalues are known. Only the upper half-plane is covered.
class DiscCover {
public:
    DiscCover(const SparseFlow& flow, SparseSolver<Shift>& solver, Shift corner, int block)
        : flow_(flow), solver_(solver), corner_(std::max(corner.real(), 0.0), corner.imag()), block_(block) {
        for (const auto& [row, column, slope] : flow.entries)
            largest_ = std::max(largest_, std::max(row, column) < flow.rates ? std::abs(slope) : 0);
        if (largest_ == 0) largest_ = std::abs(corner);
    }

    /// Empty on failure.
    Eigenvalues run() {
        add_disc({corner_.real() / 4, corner_.imag() / 2});
        if (!cover(most_discs)) return {};
        for (std::size_t count = 0; !first_decaying() && count < most_discs; ++count) {
            wants_decaying_ = true;
            if (!add_disc(towards_decaying())) return {};
        }
        left_ = first_decaying().value_or(0);
        cover(discs_.size() + discs_for_decaying);
        const double last = first_decaying().value_or(0) * (1 + 1e-6);
        Eigenvalues values;
        for (const Shift value : found_) {
            if (value.real() >= last) values.push_back(value);
            if (value.real() >= last && value.imag() > 0) values.push_back(std::conj(value));
        }
        return values;
    }

    /// The rightmost that was found, even if `run` failed.
    std::optional<Shift> leading() const {
        if (found_.empty()) return std::nullopt;
        return std::ranges::max(found_, {}, [](Shift value) { return value.real(); });
    }

    double largest_entry() const { return largest_; }

    /// Whether an eigenvalue that does not decay may have more copies than were found.
    bool is_block_full() const {
        return std::ranges::any_of(found_, [&](Shift value) {
            const auto is_copy = [&](Shift other) {
                return std::abs(other - value) <= 1e-7 * std::abs(value);
            };
            return value.real() >= 0 && std::ranges::count_if(found_, is_copy) >= block_;
        });
    }

private:
    struct Disc {
        Shift centre;
        double radius = 0;
        std::optional<Shift> beyond;  ///< Just short of the nearest Ritz value that has not converged.

        bool holds(Shift point) const { return std::abs(point - centre) < radius; }
    };

    std::optional<double> first_decaying() const {
        std::optional<double> first;
        for (const Shift value : found_) {
            if (value.real() < 0) first = std::max(value.real(), first.value_or(-HUGE_VAL));
        }
        return first;
    }

    /// Beside the rightmost eigenvalue that a disc has seen from afar, or else further along the real axis.
    Shift towards_decaying() const {
        std::optional<Shift> best;
        for (const Disc& disc : discs_) {
            if (disc.beyond && !is_covered(*disc.beyond) && (!best || disc.beyond->real() > best->real()))
                best = disc.beyond;
        }
        const Disc& leftmost = *std::ranges::min_element(discs_, {}, [](const Disc& disc) {
            return disc.centre.real() - disc.radius + disc.centre.imag();
        });
        return best.value_or(leftmost.centre.real() - leftmost.radius);
    }

    bool is_covered(Shift point) const {
        return std::ranges::any_of(discs_, [&](const Disc& disc) { return disc.holds(point); });
    }

    /// A point of the rectangle that no disc holds, the nearer to its lower left corner the better.
    std::optional<Shift> gap_in(Shift low, Shift high) const {
        const Shift corners[] = {low, {high.real(), low.imag()}, {low.real(), high.imag()}, high};
        double finest = HUGE_VAL;
        for (const Disc& disc : discs_) {
            if (std::ranges::all_of(corners, [&](Shift point) { return disc.holds(point); }))
                return std::nullopt;
            if (disc.holds(low)) finest = std::min(finest, disc.radius / 32);
        }
        if (finest == HUGE_VAL) return low;
        const Shift size = high - low;
        if (std::abs(size) < finest) return std::nullopt;
        const Shift half = size.real() > size.imag() ? Shift(size.real() / 2, 0) : Shift(0, size.imag() / 2);
        const std::optional<Shift> first = gap_in(low, high - half);
        return first ? first : gap_in(low + half, high);
    }

    bool cover(std::size_t most) {
        while (const std::optional<Shift> gap = gap_in(left_, corner_)) {
            if (discs_.size() >= most || !add_disc(*gap)) return false;
        }
        return true;
    }

    /// Makes column `next` of the basis from `vector`, and returns its coordinates in the basis.
    Eigen::VectorXcd extend_basis(Eigen::MatrixXcd& basis, int next, Eigen::VectorXcd vector) const {
        Eigen::VectorXcd coordinates = Eigen::VectorXcd::Zero(next + 1);
        const double length = vector.norm();
        for (int pass = 0; pass < 2; ++pass) {
            const Eigen::VectorXcd overlaps = basis.leftCols(next).adjoint() * vector;
            vector.noalias() -= basis.leftCols(next) * overlaps;
            coordinates.head(next) += overlaps;
        }
        if (vector.norm() > 4 * DBL_EPSILON * length) {
            coordinates[next] = vector.norm();
            basis.col(next) = vector / vector.norm();
        } else {
            extend_basis(basis, next, generic_vector(next));
        }
        return coordinates;
    }

    Eigen::VectorXcd generic_vector(int which) const {
        const std::vector<double> direction = generic_direction(flow_.rates, 20 + which);
        return Eigen::VectorXd::Map(direction.data(), flow_.rates).cast<Shift>();
    }

    /// Ruhe's band form of block Arnoldi. The basis grows for as long as that gains ground.
    bool add_disc(Shift centre) {
        centre += 1e-9 * largest_;  // At a fold, zero is an eigenvalue.
        if (!flow_.factor(solver_, centre)) return false;
        const int first_size = 16 + 4 * block_;
        const int most = first_size + 40;
        Eigen::MatrixXcd basis(flow_.rates, most + block_);
        Eigen::MatrixXcd band = Eigen::MatrixXcd::Zero(most + block_, most);
        for (int k = 0; k < block_; ++k) extend_basis(basis, k, generic_vector(k));
        Eigenvalues inside;
        discs_.push_back({centre});
        for (int size = first_size, made = 0; size <= most; size += 20) {
            for (; made < size; ++made) {
                std::vector<Shift> image(basis.col(made).begin(), basis.col(made).end());
                image.resize(flow_.size);
                if (!solver_.solve(image)) return false;
                band.col(made).head(made + block_ + 1) =
                    extend_basis(basis, made + block_, Eigen::VectorXcd::Map(image.data(), flow_.rates));
            }
            inside = converged(band, size, discs_.back());
            const auto decays = [](Shift value) { return value.real() < 0; };
            const bool is_far_from_all = inside.empty() && size > first_size;
            if (wants_decaying_ ? std::ranges::any_of(inside, decays)
                                : is_far_from_all || !gap_in(left_, corner_))
                break;
        }
        wants_decaying_ = false;
        const Disc disc = discs_.back();
        discs_.pop_back();
        for (const Shift value : inside) {
            if (!is_covered(value) && value.imag() >= 0) found_.push_back(value);
        }
        discs_.push_back(disc);
        return disc.radius > 0;
    }

    /// Sets the radius, and gives the eigenvalues within it.
    Eigenvalues converged(const Eigen::MatrixXcd& band, int size, Disc& disc) const {
        const Eigen::ComplexEigenSolver<Eigen::MatrixXcd> ritz(
            Eigen::MatrixXcd(band.topLeftCorner(size, size)));
        if (ritz.info() != Eigen::Success) return {};
        double doubtful = 0;
        for (int k = 0; k < size; ++k) {
            const double residual =
                band.block(size, 0, block_, size).lazyProduct(ritz.eigenvectors().col(k)).norm();
            const double modulus = std::abs(ritz.eigenvalues()[k]);
            if (residual <= ritz_tolerance * modulus || modulus + residual / 2 <= doubtful) continue;
            doubtful = modulus + residual / 2;
            const Shift near = disc.centre + (1 + trusted_share) / 2 / ritz.eigenvalues()[k];
            disc.beyond = Shift(near.real(), std::abs(near.imag()));
        }
        disc.radius = trusted_share / std::max(doubtful, DBL_MIN);
        Eigenvalues inside;
        for (const Shift inverse : ritz.eigenvalues()) {
            Shift value = disc.centre + 1.0 / inverse;
            if (!disc.holds(value)) continue;
            const double noise = 8 * DBL_EPSILON * largest_ + ritz_tolerance / std::abs(inverse);
            if (std::abs(value.real()) <= noise) value.real(0);
            if (std::abs(value.imag()) <= 1e3 * noise) value.imag(0);
            inside.push_back(value);
        }
        return inside;
    }

    const SparseFlow& flow_;
    SparseSolver<Shift>& solver_;
    Shift corner_;
    int block_;
    double left_ = 0;
    double largest_ = 0;
    bool wants_decaying_ = false;
    std::vector<Disc> discs_;
    Eigenvalues found_;
};

/// A Ritz pair with a small residual is exact for a nearby matrix. If this one is far from normal, that says
/// little. So each value is found again with both its eigenvectors, which shows how wrong it was. Returns
/// the first value that does not hold, and otherwise corrects the values.
std::optional<Shift> first_unconfirmed(const SparseFlow& flow, SparseSolver<Shift>& solver, double largest,
                                       Eigenvalues& values) {
    constexpr double most_error = 1e-7;  // Against the value, or for a small one
    constexpr double small = 1e-4;       // against this share of its mode's entries.
    for (std::size_t k = 0; k < values.size(); ++k) {
        const Shift value = values[k];
        if (value.imag() < 0) {
            values[k] = std::conj(values[k - 1]);
            continue;
        }
        // An exact eigenvalue would leave nothing to solve.
        const double noise = 8 * DBL_EPSILON * largest;
        const std::optional<Mode> mode = mode_near(flow, solver, value + noise);
        if (!mode || std::abs(mode->value - value) + mode->rounding >
                         most_error * (std::abs(value) + small * mode->scale) + 2 * noise)
            return value;
        values[k] = {std::abs(mode->value.real()) <= 8 * mode->rounding ? 0 : mode->value.real(),
                     value.imag() == 0 ? 0 : mode->value.imag()};
    }
    return std::nullopt;
}

/// Empty on failure. `suspect` is then a value at which the units may be to blame.
Eigenvalues by_arnoldi(const SparseFlow& part, Shift corner, SparseSolver<Shift>& solver,
                       std::optional<Shift>& suspect) {
    for (int block = 2; block <= largest_block; block *= 2) {
        DiscCover cover(part, solver, corner, block);
        Eigenvalues values = cover.run();
        if (!values.empty() && cover.is_block_full()) continue;
        const bool is_symmetric = corner.imag() <= 1e-12 * cover.largest_entry();
        if (is_symmetric) return values;
        Eigenvalues leading;
        if (values.empty() && cover.leading()) leading = {*cover.leading()};
        suspect = first_unconfirmed(part, solver, cover.largest_entry(), values.empty() ? leading : values);
        if (!suspect) return values;
        break;
    }
    return {};
}

Eigenvalues of_part(SparseFlow part) {
    constexpr int most_changes_of_units = 4;
    if (part.size == 1) return {part.entries.empty() ? 0 : part.entries.front().slope};
    if (part.rates > most_rates_for_qr) {
        balance(part);
        SparseSolver<Shift> solver(part.size);
        for (int count = 0; count <= most_changes_of_units; ++count) {
            ReducedJacobian jacobian(part);
            if (!jacobian.exists) return {};
            std::optional<Shift> suspect;
            if (Eigenvalues values = by_arnoldi(part, jacobian.corner(), solver, suspect); !values.empty())
                return values;
            const std::optional<Mode> mode = suspect ? mode_near(part, solver, *suspect) : std::nullopt;
            if (!mode) break;
            balance_for(part, *mode);
        }
    }
    ReducedJacobian jacobian(part);
    return jacobian.exists && part.rates <= most_rates_in_need ? jacobian.all_eigenvalues() : Eigenvalues();
}

}  // namespace

Eigenvalues rightmost_eigenvalues(const SparseFlow& flow) {
    Eigenvalues values;
    Eigenvalues decaying;
    double slowest = -HUGE_VAL;
    for (SparseFlow& part : irreducible_parts(flow)) {
        if (part.rates == 0) {
            if (part.size > 1 && !ReducedJacobian(part).exists) return {};
            continue;
        }
        Eigenvalues own = of_part(std::move(part));
        if (own.empty()) return {};
        std::ranges::copy_if(own, std::back_inserter(values), [](Shift value) { return value.real() >= 0; });
        std::erase_if(own, [](Shift value) { return value.real() >= 0; });
        for (const Shift value : own) {
            if (value.real() <= slowest) continue;
            slowest = value.real();
            decaying = own;
        }
    }
    std::ranges::copy_if(decaying, std::back_inserter(values),
                         [&](Shift value) { return value.real() >= slowest * (1 + 1e-6); });
    return values;
}

}  // namespace rootsweep
