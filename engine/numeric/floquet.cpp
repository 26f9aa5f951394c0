#include "numeric/floquet.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/collocation.hpp"
#include "numeric/curve.hpp"

namespace rootsweep {
namespace {

/// Row after row.
struct Square {
    explicit Square(int count, double diagonal = 0) : size(count), entries(std::size_t(count) * count) {
        for (int i = 0; i < size; ++i) (*this)(i, i) = diagonal;
    }

    double& operator()(int row, int column) { return entries[row * size + column]; }
    double operator()(int row, int column) const { return entries[row * size + column]; }

    Square operator*(const Square& other) const {
        Square product(size);
        for (int i = 0; i < size; ++i) {
            for (int k = 0; k < size; ++k) {
                for (int j = 0; j < size; ++j) product(i, j) += (*this)(i, k) * other(k, j);
            }
        }
        return product;
    }
    std::vector<double> operator*(const std::vector<double>& vector) const {
        std::vector<double> product(size);
        for (int i = 0; i < size; ++i)
            product[i] = dot(std::span(entries).subspan(std::size_t(i) * size, size), vector);
        return product;
    }
    Square block(int first, int count) const {
        Square part(count);
        for (int k = 0; k < count * count; ++k)
            part.entries[k] = (*this)(first + k / count, first + k % count);
        return part;
    }
    Square transposed() const {
        Square other(size);
        for (int k = 0; k < size * size; ++k) other.entries[k] = (*this)(k % size, k / size);
        return other;
    }

    int size;
    std::vector<double> entries;
};

/// Integrates the variational equation along the cycle, by Radau's method of order 7. Gauss's, which found
/// the cycle, would leave a fast decay undamped.
class Variations {
public:
    Variations(const Problem& rates, const Piecewise& cycle, std::span<const double> units)
        : rates_(rates),
          cycle_(cycle),
          units_(units),
          linearization_(rates),
          solver_(stages * n_),
          point_(rates.unknown_count()) {
        std::ranges::copy(cycle.constants(), point_.begin() + n_);
        for (int i = 0; i < n_; ++i) {
            if (rates.system().equations[i].rate_of) moving_.push_back(i);
        }
    }

    /// Of the states that have rates, at the start of an interval.
    std::vector<double> velocity(int interval) {
        evaluate(interval, 0);
        std::vector<double> own;
        for (const int i : moving_) own.push_back(linearization_.residuals()[i] / units_[i]);
        return own;
    }

    std::optional<Square> across(int interval, int parts) {
        constexpr double longest_step = 2;  // Times the fastest rate.
        constexpr double most_steps = 24;
        const double wanted =
            std::ceil(fastest_rate(jacobian_at(interval, 0.5)) * cycle_.width(interval) / longest_step);
        const int steps = parts * static_cast<int>(std::fmax(1, std::fmin(wanted, most_steps)));
        std::optional<Square> product;
        for (int k = 0; k < steps; ++k) {
            const std::optional<Square> part = step(interval, static_cast<double>(k) / steps, 1.0 / steps);
            if (!part) return std::nullopt;
            product = product ? *part * *product : *part;
        }
        return product;
    }

private:
    static constexpr int stages = 4;
    static constexpr std::array<double, stages> shares{0.088587959512703947396, 0.40946686444073471086,
                                                       0.78765946176084705603, 1};

    void evaluate(int interval, double share) {
        cycle_.combine(interval, Piecewise::value_weights(share), point_);
        linearization_.evaluate(point_);
    }

    Square jacobian_at(int interval, double share) {
        evaluate(interval, share);
        Square jacobian(n_);
        linearization_.for_each_slope([&](int row, int column, double slope) {
            if (row < n_ && column < n_) jacobian(row, column) = slope * units_[column] / units_[row];
        });
        return jacobian;
    }

    /// Roughly, by the power method.
    double fastest_rate(const Square& jacobian) const {
        constexpr int products = 6;
        std::vector<double> vector(n_);
        for (const int i : moving_) vector[i] = std::sin(1 + 2.4 * i);
        for (int count = 0; count < products; ++count) {
            const std::vector<double> product = jacobian * vector;
            for (const int i : moving_) vector[i] = product[i];
        }
        return std::pow(largest_magnitude(vector), 1.0 / products);
    }

    std::optional<Square> step(int interval, double first, double length) {
        static const std::vector<double> a = runge_kutta_matrix(shares);
        for (int k = 0; k < stages; ++k) {
            const Square jacobian = jacobian_at(interval, first + length * shares[k]);
            for (int row = 0; row < stages * n_; ++row) {
                const int i = row / n_;
                const bool has_rate = rates_.system().equations[row % n_].rate_of.has_value();
                const double weight = has_rate ? length * cycle_.width(interval) * a[i * stages + k]
                                      : i == k ? 1
                                               : 0;
                for (int t = 0; t < n_; ++t)
                    solver_.at(row, k * n_ + t) =
                        (has_rate && row == k * n_ + t ? 1 : 0) - weight * jacobian(row % n_, t);
            }
        }
        if (!solver_.factor()) return std::nullopt;
        Square change(static_cast<int>(moving_.size()));
        std::vector<double> nodes;
        for (int column = 0; column < change.size; ++column) {
            nodes.assign(std::size_t(stages) * n_, 0);
            for (int i = 0; i < stages; ++i) nodes[i * n_ + moving_[column]] = 1;
            if (!solver_.solve(nodes)) return std::nullopt;
            for (int row = 0; row < change.size; ++row)
                change(row, column) = nodes[(stages - 1) * n_ + moving_[row]];
        }
        return change;
    }

    const Problem& rates_;
    const Piecewise& cycle_;
    int n_ = cycle_.states;
    std::span<const double> units_;
    Linearization linearization_;
    LinearSolver solver_;
    std::vector<double> point_;
    std::vector<int> moving_;
};

/// The reflection that exchanges this direction with the first axis.
Square reflection_of(std::vector<double> direction) {
    direction[0] += std::copysign(std::sqrt(dot(direction, direction)), direction[0]);
    Square reflection(static_cast<int>(direction.size()), 1);
    const double square = dot(direction, direction);
    for (int k = 0; k < reflection.size * reflection.size; ++k)
        reflection.entries[k] -= 2 * direction[k / reflection.size] * direction[k % reflection.size] / square;
    return reflection;
}

/// Makes `basis` the Q, and gives the R, of factor * basis.
Square carry(const Square& factor, Square& basis) {
    const int size = basis.size;
    Square triangle = factor * basis;
    Rotations rotations;
    rotations.triangularize(triangle.entries, size, size);
    basis = Square(size, 1);
    for (int row = 0; row < size; ++row)
        rotations.apply(std::span(basis.entries).subspan(std::size_t(row) * size, size));
    return triangle;
}

/// Of the product of the factors, of which the first acts first.
std::optional<Eigenvalues> eigenvalues_of_product(const std::vector<Square>& factors) {
    constexpr int rounds = 3;
    constexpr double uncoupled = 1e-11;
    const int size = factors.front().size;
    Square basis(size, 1);
    Square turn(size, 1);
    std::vector<Square> triangles = factors;
    for (int round = 0; round < rounds && size > 1; ++round) {
        const Square first = basis;
        for (std::size_t k = 0; k < factors.size(); ++k) triangles[k] = carry(factors[k], basis);
        turn = first.transposed() * basis;
    }
    Eigenvalues values;
    for (int first = 0, last = 1; first < size; first = last++) {
        for (int column = first; column < last; ++column) {
            for (int row = last; row < size; ++row)
                last = std::abs(turn(row, column)) > uncoupled ? row + 1 : last;
        }
        Square product(last - first, 1);
        double log_size = 0;
        for (const Square& triangle : triangles) {
            product = triangle.block(first, product.size) * product;
            const double largest = std::max(largest_magnitude(product.entries), 1e-300);
            for (double& entry : product.entries) entry /= largest;
            log_size += std::log(largest);
        }
        product = turn.block(first, product.size) * product;
        if (!std::isfinite(largest_magnitude(product.entries) + log_size)) return std::nullopt;
        for (const std::complex<double> value : eigenvalues_of(product.entries, product.size))
            values.push_back(value * std::exp(std::min(log_size, 690.0)));
    }
    std::ranges::sort(values, std::greater(),
                      [](std::complex<double> value) { return std::pair(std::abs(value), value.imag()); });
    return std::ssize(values) == size ? std::optional(values) : std::nullopt;
}

}  // namespace

std::optional<Eigenvalues> floquet_multipliers(const Problem& rates, const Piecewise& cycle,
                                               std::span<const double> units, int parts) {
    Variations variations(rates, cycle, units);
    std::vector<Square> changes;
    std::vector<std::vector<double>> velocities;
    for (int j = 0; j < cycle.intervals(); ++j) {
        if (velocities.emplace_back(variations.velocity(j)).size() == 1) return Eigenvalues();
        std::optional<Square> change = variations.across(j, parts);
        if (!change) return std::nullopt;
        changes.push_back(*std::move(change));
    }
    // A fast state's rate magnifies the error of its value. Carried across an interval, that has died out.
    std::vector<Square> reflections;
    for (std::size_t j = 0; j < changes.size(); ++j) {
        const std::size_t before = (j + changes.size() - 1) % changes.size();
        const std::vector<double> carried = changes[before] * velocities[before];
        const bool has_grown = largest_magnitude(carried) > 2 * largest_magnitude(velocities[j]);
        reflections.push_back(reflection_of(has_grown ? velocities[j] : carried));
    }
    for (std::size_t j = 0; j < changes.size(); ++j)
        changes[j] = (reflections[(j + 1) % changes.size()] * changes[j] * reflections[j])
                         .block(1, changes[j].size - 1);
    return eigenvalues_of_product(changes);
}

}  // namespace rootsweep
