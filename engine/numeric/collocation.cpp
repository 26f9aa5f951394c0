#include "numeric/collocation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

// The unknowns of an interval of width h are its start y, its inner nodes Y_i and its end z. Its equations
// are
//
//     Y_i - y - h sum_k a_ik f(Y_k) = 0,        z - y - sum_i d_i (Y_i - y) = 0.
//
// An algebraic state has f(Y_i) = 0 in place of the first, and its end follows from the inner nodes alone.

namespace rootsweep {
namespace {

constexpr int stages = Piecewise::stages;
constexpr int nodes_each = Piecewise::nodes_per_interval;

double lagrange_weight(std::span<const double> shares, std::size_t k, double at) {
    double weight = 1;
    for (std::size_t other = 0; other < shares.size(); ++other)
        weight *= other == k ? 1 : (at - shares[other]) / (shares[k] - shares[other]);
    return weight;
}

struct GaussMethod {
    GaussMethod() {
        for (int k = 0; k < stages; ++k) {
            end_weights[0][k] = Piecewise::value_weights(1)[k + 1];
            end_weights[1][k] = lagrange_weight(std::span(Piecewise::shares).subspan(1), k, 1);
        }
    }

    std::vector<double> a = runge_kutta_matrix(std::span(Piecewise::shares).subspan(1));
    double end_weights[2][stages] = {};  ///< d, for a state with a rate and for an algebraic one.
};

const GaussMethod& gauss_method() {
    static const GaussMethod method;
    return method;
}

double sum_of_products(const double* a, const double* b, int count) {
    return std::inner_product(a, a + count, b, 0.0);
}

}  // namespace

std::vector<double> runge_kutta_matrix(std::span<const double> shares) {
    std::vector<double> matrix;
    for (const double end : shares) {
        for (std::size_t k = 0; k < shares.size(); ++k) {
            double& integral = matrix.emplace_back();
            for (int q = 1; q < nodes_each; ++q)
                integral +=
                    end * Piecewise::quadrature[q] * lagrange_weight(shares, k, end * Piecewise::shares[q]);
        }
    }
    return matrix;
}

Collocation::Collocation(Problem rates, int states, int condition_count, Conditions conditions)
    : rates_(std::move(rates)),
      n_(states),
      constants_(rates_.unknown_count() - states - 1),
      condition_count_(condition_count),
      conditions_(std::move(conditions)),
      ends_(2 * n_ + constants_) {}

void Collocation::set_mesh(Piecewise scales) {
    x_ = scales_ = std::move(scales);
    const std::size_t count = x_.intervals();
    residuals_.resize(count * nodes_each * n_ + condition_count_);
    while (intervals_.size() < count) intervals_.emplace_back(stages * n_);
}

std::span<const double> Collocation::linearize(std::span<const double> x) {
    const GaussMethod& method = gauss_method();
    const int width = n_ + constants_;
    std::ranges::copy(x, x_.x.begin());
    slopes_.assign(std::size_t(x_.intervals()) * stages * n_ * width, 0);
    std::vector<double> point(width + 1);
    std::ranges::copy(x_.constants(), point.begin() + n_);
    std::vector<double> rates(std::size_t(stages) * n_);
    for (int j = 0; j < x_.intervals(); ++j) {
        for (int k = 0; k < stages; ++k) {
            std::ranges::copy(x_.node(j * nodes_each + k + 1), point.begin());
            point.back() = x_.place_of(j * nodes_each + k + 1);
            linearization_.evaluate(point);
            std::copy_n(linearization_.residuals().begin(), n_, &rates[std::size_t(k) * n_]);
            double* const slopes = &slopes_[std::size_t(j * stages + k) * n_ * width];
            linearization_.for_each_slope([&](int row, int column, double slope) {
                if (row < n_ && column < width) slopes[row * width + column] = slope;
            });
        }
        const double* const y = x_.node(j * nodes_each).data();
        double* const residuals = &residuals_[std::size_t(j) * nodes_each * n_];
        for (int s = 0; s < n_; ++s) {
            const bool algebraic = is_algebraic(s);
            double end = y[nodes_each * n_ + s] - y[s];
            for (int i = 0; i < stages; ++i) {
                double mean = 0;
                for (int k = 0; k < stages; ++k) mean += method.a[i * stages + k] * rates[k * n_ + s];
                const double rise = y[(i + 1) * n_ + s] - y[s];
                residuals[i * n_ + s] = algebraic ? rates[i * n_ + s] : rise - x_.width(j) * mean;
                end -= method.end_weights[algebraic ? 1 : 0][i] * rise;
            }
            residuals[stages * n_ + s] = end;
        }
    }
    rows_.assign(condition_count_ * x.size(), 0);
    conditions_(x_, std::span(residuals_).last(condition_count_), rows_);
    return residuals_;
}

/// Leaves the interval's last equation, in terms of its start, its end and the constants, in the panel's
/// lower half.
bool Collocation::eliminate_inner_nodes(int j) {
    const GaussMethod& method = gauss_method();
    Interval& interval = intervals_[j];
    const int width = n_ + constants_;
    const int inner = stages * n_;
    const double* const units = units_at(j);
    const double* const constant_units = scales_.constants().data();
    interval.response.assign(std::size_t(inner) * width, 0);
    for (int i = 0; i < stages; ++i) {
        for (int s = 0; s < n_; ++s) {
            const int row = i * n_ + s;
            const bool algebraic = is_algebraic(s);
            for (int k = 0; k < stages; ++k) {
                const double weight =
                    (algebraic ? (i == k ? -1 : 0) : x_.width(j) * method.a[i * stages + k]) / units[s];
                const double* const slopes = &slopes_[(std::size_t(j * stages + k) * n_ + s) * width];
                for (int t = 0; t < n_; ++t)
                    interval.inner.at(row, k * n_ + t) = -weight * slopes[t] * units[t];
                for (int t = 0; t < constants_; ++t)
                    interval.response[(n_ + t) * inner + row] += weight * slopes[n_ + t] * constant_units[t];
            }
            if (!algebraic) interval.inner.at(row, row) += interval.response[s * inner + row] = 1;
        }
    }
    if (!interval.inner.factor()) return false;
    const int span = 3 * n_ + constants_;
    interval.panel.assign(std::size_t(2) * n_ * span, 0);
    for (int t = 0; t < width; ++t) {
        const std::span<double> response =
            std::span(interval.response).subspan(std::size_t(t) * inner, inner);
        if (!interval.inner.solve(response)) return false;
        for (int s = 0; s < n_; ++s) {
            double slope = s == t ? 1 : 0;
            for (int i = 0; i < stages; ++i)
                slope += method.end_weights[is_algebraic(s) ? 1 : 0][i] *
                         (response[i * n_ + s] - (s == t ? 1 : 0));
            double* const row = &interval.panel[std::size_t(n_ + s) * span];
            row[t >= n_ ? 2 * n_ + t : j == 0 ? n_ + t : t] = -slope * units[s] / units_at(j + 1)[s];
            row[2 * n_ + s] = 1;
        }
    }
    return true;
}

/// Each row keeps its slopes by the inner nodes, and adds what they imply to those by the starts and the
/// constants.
void Collocation::condense_conditions(std::span<const double> border) {
    const std::size_t size = x_.x.size();
    const int inner = stages * n_;
    dense_ = rows_;
    dense_.insert(dense_.end(), border.begin(), border.end());
    for (double* row = dense_.data(); row != dense_.data() + dense_.size(); row += size) {
        double* const by_constants = row + size - constants_;
        for (int t = 0; t < constants_; ++t) by_constants[t] *= scales_.constants()[t];
        for (int s = 0; s < n_; ++s) by_constants[s - n_] *= units_at(x_.intervals())[s];
        for (int j = 0; j < x_.intervals(); ++j) {
            double* const own = row + std::size_t(j) * nodes_each * n_;
            if (std::all_of(own, own + inner + n_, [](double slope) { return slope == 0; })) continue;
            for (int k = 0; k < nodes_each; ++k)
                std::transform(own + k * n_, own + (k + 1) * n_, units_at(j), own + k * n_,
                               std::multiplies());
            for (int t = 0; t < n_ + constants_; ++t)
                (t < n_ ? own[t] : by_constants[t - n_]) +=
                    sum_of_products(own + n_, &intervals_[j].response[std::size_t(t) * inner], inner);
        }
    }
}

void Collocation::eliminate_mesh_point(int j) {
    const int span = 3 * n_ + constants_;
    Interval& interval = intervals_[j];
    for (int s = 0; s < n_; ++s) {
        const double* const carried = &intervals_[j - 1].panel[std::size_t(n_ + s) * span];
        double* const row = &interval.panel[std::size_t(s) * span];
        std::copy_n(carried + 2 * n_, n_, row);
        std::copy_n(carried + n_, n_, row + n_);
        std::copy_n(carried + 3 * n_, constants_, row + 3 * n_);
    }
    interval.rotations.triangularize(interval.panel, span, n_);
    interval.multipliers.clear();
    const std::size_t size = x_.x.size();
    for (double* row = dense_.data(); row != dense_.data() + dense_.size(); row += size) {
        double* const here = row + std::size_t(j) * nodes_each * n_;
        for (int s = 0; s < n_; ++s) {
            const double* const pivot = &interval.panel[std::size_t(s) * span];
            const double multiple = interval.multipliers.emplace_back(here[s] / pivot[s]);
            if (multiple == 0) continue;
            for (int t = 0; t < n_; ++t) {
                here[t] -= multiple * pivot[t];
                row[t] -= multiple * pivot[n_ + t];
                here[nodes_each * n_ + t] -= multiple * pivot[2 * n_ + t];
            }
            for (int t = 0; t < constants_; ++t) row[size - constants_ + t] -= multiple * pivot[3 * n_ + t];
        }
    }
}

bool Collocation::factor_ends() {
    const int span = 3 * n_ + constants_;
    const std::size_t size = x_.x.size();
    for (int t = 0; t < 2 * n_ + constants_; ++t) {
        for (int s = 0; s < n_; ++s)
            ends_.at(s, t) = intervals_[x_.intervals() - 1].panel[(n_ + s) * span + n_ + t];
        const std::size_t column = t < n_ ? t : size - constants_ - 2 * static_cast<std::size_t>(n_) + t;
        for (int k = 0; k < n_ + constants_; ++k) ends_.at(n_ + k, t) = dense_[k * size + column];
    }
    return ends_.factor();
}

bool Collocation::factor(std::span<const double> border) {
    for (int j = 0; j < x_.intervals(); ++j) {
        if (!eliminate_inner_nodes(j)) return false;
    }
    condense_conditions(border);
    for (int j = 1; j < x_.intervals(); ++j) eliminate_mesh_point(j);
    return factor_ends();
}

bool Collocation::solve(std::span<double> vector, bool is_transposed) {
    if (is_transposed) return false;
    const GaussMethod& method = gauss_method();
    const int count = x_.intervals();
    const int inner = stages * n_;
    const int span = 3 * n_ + constants_;
    const std::size_t size = x_.x.size();
    const std::size_t stride = std::size_t(nodes_each) * n_;
    std::vector<double> ends(n_);
    ends.insert(ends.end(), vector.end() - n_ - constants_, vector.end());
    std::vector<double> found(size);
    std::vector<double> pair(std::size_t(2) * n_);
    for (int j = 0; j < count; ++j) {
        Interval& interval = intervals_[j];
        double* const nodes = &found[j * stride + n_];
        for (int k = 0; k < inner; ++k) nodes[k] = vector[j * stride + k] / units_at(j)[k % n_];
        if (!interval.inner.solve({nodes, static_cast<std::size_t>(inner)})) return false;
        for (int s = 0; s < n_; ++s) {
            double end = vector[j * stride + inner + s];
            for (int i = 0; i < stages; ++i)
                end += method.end_weights[is_algebraic(s) ? 1 : 0][i] * nodes[i * n_ + s] * units_at(j)[s];
            pair[s] = std::exchange(pair[n_ + s], end / units_at(j + 1)[s]);
        }
        if (j > 0) interval.rotations.apply(pair);
        std::copy_n(pair.begin(), n_, &found[j * stride]);
        for (int k = 0; k < n_ + constants_; ++k) {
            ends[n_ + k] -= sum_of_products(&dense_[k * size + j * stride + n_], nodes, inner);
            if (j > 0)
                ends[n_ + k] -= sum_of_products(&interval.multipliers[std::size_t(k) * n_], pair.data(), n_);
        }
    }
    std::copy_n(pair.begin() + n_, n_, ends.begin());
    if (!ends_.solve(ends)) return false;

    std::copy_n(ends.begin(), n_, found.begin());
    std::copy(ends.begin() + n_, ends.end(), &found[count * stride]);
    const double* const constants = &found[count * stride] + n_;
    for (int j = count - 1; j >= 0; --j) {
        double* const start = &found[j * stride];
        for (int s = n_ - 1; s >= 0 && j > 0; --s) {
            const double* const row = &intervals_[j].panel[std::size_t(s) * span];
            start[s] -= sum_of_products(row + s + 1, start + s + 1, n_ - s - 1) +
                        sum_of_products(row + n_, found.data(), n_) +
                        sum_of_products(row + 2 * n_, start + stride, n_) +
                        sum_of_products(row + 3 * n_, constants, constants_);
            start[s] /= row[s];
        }
        for (int t = 0; t < n_ + constants_; ++t) {
            const double cause = t < n_ ? start[t] : constants[t - n_];
            for (int k = 0; k < inner; ++k) start[n_ + k] += cause * intervals_[j].response[t * inner + k];
        }
        for (std::size_t k = 0; k < stride; ++k) vector[j * stride + k] = start[k] * units_at(j)[k % n_];
    }
    for (std::size_t k = count * stride; k < size; ++k) vector[k] = found[k] * scales_.x[k];
    return std::isfinite(largest_magnitude(vector));
}

Determinant Collocation::determinant() const {
    Determinant product = ends_.determinant();
    const int span = 3 * n_ + constants_;
    for (int j = 0; j < x_.intervals(); ++j) {
        // The inner matrix is left out. It is singular only where an interval is too wide for the rates.
        double pivots = 1;
        for (int s = 0; s < n_ && j > 0; ++s) pivots *= intervals_[j].panel[s * span + s];
        product.sign *= pivots < 0 ? -1 : 1;
        product.log2_size += std::log2(std::abs(pivots));
    }
    return product;
}

std::vector<double> Collocation::interval_errors(const Piecewise& solution, const Piecewise& scales) {
    // The defect is about a Legendre polynomial, whose integral stays below this share of its value at the
    // ends.
    constexpr double integral_of_defect = 0.04;
    std::vector<double> errors(solution.intervals());
    std::vector<double> point(n_ + constants_ + 1);
    std::ranges::copy(solution.constants(), point.begin() + n_);
    std::vector<double> slopes(n_);
    std::vector<double> damping(n_);
    // Not the ends themselves, where a coefficient such as 1/t may be infinite.
    for (const double share : {0.002, 0.5, 0.998}) {
        const Piecewise::Weights value_weights = Piecewise::value_weights(share);
        const Piecewise::Weights slope_weights = Piecewise::slope_weights(share);
        for (int j = 0; j < solution.intervals(); ++j) {
            const double width = solution.width(j);
            solution.combine(j, value_weights, point);
            solution.combine(j, slope_weights, slopes);
            point.back() = solution.mesh[j] + share * width;
            linearization_.evaluate(point);
            // A state that relaxes within the interval does not add its defect up.
            std::ranges::fill(damping, 0);
            linearization_.for_each_slope([&](int row, int column, double slope) {
                if (row == column && row < n_) damping[row] = width * std::abs(slope);
            });
            for (int s = 0; s < n_; ++s) {
                if (is_algebraic(s)) continue;
                const double defect = std::abs(slopes[s] - width * linearization_.residuals()[s]);
                const double error =
                    defect / (1 / integral_of_defect + damping[s]) / scales.node(j * nodes_each + 2)[s];
                errors[j] = std::isnan(error) ? HUGE_VAL : std::max(errors[j], error);
            }
        }
    }
    return errors;
}

}  // namespace rootsweep
