#include "numeric/floquet.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/collocation.hpp"
#include "numeric/product_eigenvalues.hpp"

namespace rootsweep {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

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
          point_(rates.unknown_count()),
          nodes_(std::size_t(stages) * n_) {
        std::ranges::copy(cycle.constants(), point_.begin() + n_);
        for (int i = 0; i < n_; ++i) {
            if (rates.system().equations[i].rate_of) moving_.push_back(i);
        }
    }

    /// Of the states that have rates, at the start of an interval.
    VectorXd velocity(int interval) {
        evaluate(interval, 0);
        VectorXd own(moving_.size());
        for (int k = 0; const int i : moving_) own[k++] = linearization_.residuals()[i] / units_[i];
        return own;
    }

    std::optional<MatrixXd> across(int interval, int parts) {
        constexpr double longest_step = 2;  // Times the fastest rate.
        constexpr double most_steps = 24;
        linearize(interval, 0.5);
        const double wanted = std::ceil(fastest_rate() * cycle_.width(interval) / longest_step);
        const int steps = parts * static_cast<int>(std::fmax(1, std::fmin(wanted, most_steps)));
        MatrixXd change = MatrixXd::Identity(std::ssize(moving_), std::ssize(moving_));
        for (int k = 0; k < steps; ++k) {
            if (!step(interval, static_cast<double>(k) / steps, 1.0 / steps, change)) return std::nullopt;
        }
        return change;
    }

private:
    static constexpr int stages = 4;
    static constexpr std::array<double, stages> shares{0.088587959512703947396, 0.40946686444073471086,
                                                       0.78765946176084705603, 1};

    void evaluate(int interval, double share) {
        cycle_.combine(interval, Piecewise::value_weights(share), point_);
        linearization_.evaluate(point_);
    }

    void linearize(int interval, double share) {
        evaluate(interval, share);
        linearization_.for_each_slope([&](int row, int column, double slope) {
            if (row < n_ && column < n_) jacobian_(row, column) = slope * units_[column] / units_[row];
        });
    }

    /// Roughly, by the power method.
    double fastest_rate() const {
        constexpr int products = 6;
        VectorXd vector = VectorXd::Zero(n_);
        VectorXd product(n_);
        for (const int i : moving_) vector[i] = std::sin(1 + 2.4 * i);
        for (int count = 0; count < products; ++count) {
            product = jacobian_.lazyProduct(vector);
            for (const int i : moving_) vector[i] = product[i];
        }
        return std::pow(vector.cwiseAbs().maxCoeff(), 1.0 / products);
    }

    /// Carries each column of `change` on.
    bool step(int interval, double first, double length, MatrixXd& change) {
        static const std::vector<double> a = runge_kutta_matrix(shares);
        for (int k = 0; k < stages; ++k) {
            linearize(interval, first + length * shares[k]);
            for (int s = 0; s < n_; ++s) {
                const bool has_rate = rates_.system().equations[s].rate_of.has_value();
                for (int i = 0; i < stages; ++i) {
                    const double weight = has_rate ? length * cycle_.width(interval) * a[i * stages + k]
                                          : i == k ? 1
                                                   : 0;
                    for (int t = 0; t < n_; ++t)
                        solver_.at(i * n_ + s, k * n_ + t) = -weight * jacobian_(s, t);
                }
                if (has_rate) solver_.at(k * n_ + s, k * n_ + s) += 1;
            }
        }
        if (!solver_.factor()) return false;
        for (auto column : change.colwise()) {
            std::ranges::fill(nodes_, 0);
            for (int row = 0; row < column.size(); ++row) {
                for (int i = 0; i < stages; ++i) nodes_[i * n_ + moving_[row]] = column[row];
            }
            if (!solver_.solve(nodes_)) return false;
            for (int row = 0; row < column.size(); ++row)
                column[row] = nodes_[(stages - 1) * n_ + moving_[row]];
        }
        return true;
    }

    const Problem& rates_;
    const Piecewise& cycle_;
    int n_ = cycle_.states;
    std::span<const double> units_;
    Linearization linearization_;
    LinearSolver solver_;
    std::vector<double> point_;
    std::vector<double> nodes_;
    MatrixXd jacobian_ = MatrixXd::Zero(n_, n_);
    std::vector<int> moving_;
};

/// The reflection that exchanges this direction with the first axis.
MatrixXd reflection_of(VectorXd direction) {
    direction[0] += std::copysign(direction.norm(), direction[0]);
    return MatrixXd::Identity(direction.size(), direction.size()) -
           2 / direction.squaredNorm() * direction.lazyProduct(direction.transpose());
}

}  // namespace

std::optional<Eigenvalues> floquet_multipliers(const Problem& rates, const Piecewise& cycle,
                                               std::span<const double> units, int parts) {
    Variations variations(rates, cycle, units);
    std::vector<MatrixXd> changes;
    std::vector<VectorXd> velocities;
    for (int j = 0; j < cycle.intervals(); ++j) {
        if (velocities.emplace_back(variations.velocity(j)).size() == 1) return Eigenvalues();
        std::optional<MatrixXd> change = variations.across(j, parts);
        if (!change) return std::nullopt;
        changes.push_back(*std::move(change));
    }
    // A fast state's rate magnifies the error of its value. Carried across an interval, that has died out.
    std::vector<MatrixXd> reflections;
    for (std::size_t j = 0; j < changes.size(); ++j) {
        const std::size_t before = (j + changes.size() - 1) % changes.size();
        const VectorXd carried = changes[before].lazyProduct(velocities[before]);
        const bool has_grown = carried.cwiseAbs().maxCoeff() > 2 * velocities[j].cwiseAbs().maxCoeff();
        reflections.push_back(reflection_of(has_grown ? velocities[j] : carried));
    }
    const Eigen::Index others = changes.front().rows() - 1;
    for (std::size_t j = 0; j < changes.size(); ++j) {
        const MatrixXd from_others = changes[j].lazyProduct(reflections[j].rightCols(others));
        changes[j] = reflections[(j + 1) % changes.size()].bottomRows(others).lazyProduct(from_others);
    }
    return eigenvalues_of_product(changes);
}

}  // namespace rootsweep
