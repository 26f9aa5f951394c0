#include "minima/stationary.hpp"

#include <Eigen/Core>
#include <cmath>

#include "kernel/minima/layout.hpp"
#include "numeric/newton.hpp"
#include "numeric/periodic.hpp"

namespace rootsweep {
namespace {

using kernel::packed;
using Kind = ActiveConstraint::Kind;

/// A constraint binds within this share of the unknowns' scales: some ten times what a kernel leaves.
constexpr double edge_tolerance = 1e-6;
/// A pivot below this share of its diagonal entry is rounding error, in a fit's information.
constexpr double least_pivot_in_doubles = 1e-14;
/// The slopes are still only doubles, whose rounding leaves pivots of some 1e-32.
constexpr double least_pivot_in_pairs = 1e-26;
constexpr double least_pivot_in_high_precision = 1e-28;
/// A formula's Hessian is singular only on a valley's very floor, which an endpoint misses by about this.
constexpr double least_pivot_of_formula = 1e-9;
/// An unknown has no effect if a move by its scale changes the objective by less than this share.
constexpr double idle_share = 1e-16;

/// How far inside the constraint the point is, as a share of the scales. NaN where that is undefined.
double room_in(const Summation& sums, int constraint, std::span<const double> x) {
    const std::vector<double> expansion = sums.in_doubles(sums.constraint(constraint), Sum::exact, x);
    const std::vector<double> sizes = scales_at(sums.problem(), x);
    double steepness = 0;
    for (std::size_t i = 0; i < x.size(); ++i)
        steepness += std::abs(expansion[1 + i]) * std::max(std::abs(x[i]), 1e-3 * sizes[i]);
    return expansion[0] == 0 ? 0 : expansion[0] / (std::isfinite(steepness) ? steepness : 1);
}

class KktNewton {
public:
    KktNewton(const Summation& sums, Stationary& point, Arithmetic arithmetic)
        : sums_(sums),
          point_(point),
          arithmetic_(arithmetic),
          n_(sums.objective().unknowns),
          sizes_(scales_at(sums.problem(), to_doubles(point.x))) {}

    std::optional<int> slope_with_held(int unknown) {
        // Some ten thousand times what the last step leaves.
        constexpr double noise_bits = -56;
        held_ = point_.fixed;
        held_[unknown] = 1;
        if (!run(true)) return std::nullopt;
        double noise = -HUGE_VAL;
        for (int j = 0; j < n_; ++j) {
            if (point_.fixed[j] == 0)
                noise =
                    std::max(noise, lagrangian_[1 + n_ + packed(unknown, j)].log2() + std::log2(sizes_[j]));
        }
        for (std::size_t k = 0; k < edges_.size(); ++k)
            noise = std::max(noise, (point_.multipliers[k] * edges_[k][1 + unknown]).log2());
        const Real& slope = lagrangian_[1 + unknown];
        return slope.log2() > noise + noise_bits ? mpfr_sgn(slope) : 0;
    }

    bool run(bool may_fix) {
        const bool is_high = arithmetic_ == Arithmetic::high;
        const Convergence rule{.most_steps = arithmetic_ == Arithmetic::doubles ? 80 : 12,
                               .negligible = is_high ? 1e-21 : 1e-10,
                               .gain = 0.95,
                               .noise = is_high ? 1e-21 : 1e-7,
                               .grace_steps = 6};
        constexpr int most_quadratic_steps = 8;
        may_fix_ = may_fix;
        for (int pass = 0; pass < 4 + n_; ++pass) {
            steps_ = 0;
            met_constraint_ = false;
            if (!choose_fixed()) return false;
            const bool converged = iterate(rule, [&] { return step(); });
            if (met_constraint_) continue;
            point_.is_degenerate =
                point_.is_degenerate || steps_ > most_quadratic_steps || is_curvature_changing_;
            if (!converged || is_fixed_on_a_slope()) return false;
            if (drop_a_constraint()) continue;
            point_.is_degenerate = point_.is_degenerate || has_weak_edge();
            point_.arithmetic = arithmetic_;
            point_.inverse_hessian_diagonal.clear();
            point_.condition = 0;
            for (int i = 0; i < n_; ++i) {
                point_.inverse_hessian_diagonal.push_back(std::abs(system_->column(i)[i].to_double()));
                point_.condition =
                    std::max(point_.condition, curvatures_[i] * point_.inverse_hessian_diagonal[i]);
            }
            return true;
        }
        return false;
    }

private:
    /// A formula with no curvature in some direction may still fall along it.
    bool is_fixed_on_a_slope() const {
        constexpr double level = 1e-6;
        double steepest = 0;
        for (int i = 0; i < n_; ++i) steepest = std::max(steepest, curvatures_[i] * sizes_[i] * sizes_[i]);
        for (int i = 0; i < n_ && !sums_.objective().has_residuals; ++i) {
            if (point_.fixed[i] != 0 && held_[i] == 0 &&
                std::abs(lagrangian_[1 + i].to_double()) * sizes_[i] > level * steepest)
                return true;
        }
        return false;
    }

    /// An edge whose pull the curvature outweighs at once, as at the top of a ridge that runs along it.
    bool has_weak_edge() const {
        constexpr double at_once = 1e-7;
        for (std::size_t k = 0; k < edges_.size() && !sums_.objective().has_residuals; ++k) {
            double pull = 0;
            double bend = 0;
            for (int i = 0; i < n_; ++i) {
                if (edges_[k][1 + i].is_zero()) continue;
                pull += std::abs((point_.multipliers[k] * edges_[k][1 + i]).to_double()) * sizes_[i];
                bend += curvatures_[i] * sizes_[i] * sizes_[i];
            }
            if (point_.active_set[k].kind != Kind::equation && pull <= at_once * bend) return true;
        }
        return false;
    }

    bool choose_fixed() {
        point_.fixed.assign(n_, 0);
        if (!may_fix_ || !sums_.objective().has_residuals) return true;
        const auto statistics = sums_.at(sums_.objective().summands, Sum::statistics, point_.x, arithmetic_);
        const auto information =
            statistics ? information_at(sums_, point_, *statistics, arithmetic_) : std::nullopt;
        if (information) point_.fixed = information->left_out();
        return information.has_value();
    }

    std::vector<double> least_pivots(std::span<const Real> matrix) const {
        std::vector<double> least(n_);
        double steepest = 0;
        for (int i = 0; i < n_; ++i) {
            least[i] = std::abs(matrix[packed(i, i)].to_double());
            steepest = std::max(steepest, least[i] * sizes_[i] * sizes_[i]);
        }
        const bool finds_flats = may_fix_ && !sums_.objective().has_residuals;
        for (int i = 0; i < n_; ++i) {
            least[i] = finds_flats ? least_pivot_of_formula *
                                         std::max(least[i], 1e-3 * steepest / (sizes_[i] * sizes_[i]))
                       : point_.fixed[i] != 0 ? HUGE_VAL
                                              : 0;
            if (held_[i] != 0) least[i] = HUGE_VAL;
        }
        return least;
    }

    /// The multipliers that come closest to cancelling the gradient.
    void guess_multipliers(const RealVector& expansion, const std::vector<RealVector>& gradients) {
        RealVector metric(packed(n_, 0), Real(0.0, minimum_bits));
        for (int i = 0; i < n_; ++i) metric[packed(i, i)] = Real(1 / (sizes_[i] * sizes_[i]), minimum_bits);
        RealVector right(expansion.begin() + 1, expansion.begin() + 1 + n_);
        right.resize(n_ + gradients.size(), Real(0.0, minimum_bits));
        const RealVector solution =
            KktSystem(metric, gradients, sizes_, std::vector<double>(n_)).solve(right);
        point_.multipliers.clear();
        for (std::size_t k = 0; k < gradients.size(); ++k) point_.multipliers.push_back(-solution[n_ + k]);
    }

    StepSize step() {
        std::optional<RealVector> lagrangian =
            sums_.at(sums_.objective().summands, Sum::exact, point_.x, arithmetic_);
        if (!lagrangian) return {};
        point_.value = lagrangian->front().to_double();
        std::vector<RealVector> edges;
        std::vector<RealVector> gradients;
        for (const ActiveConstraint edge : point_.active_set) {
            const std::optional<RealVector> expansion = expand(sums_, edge, point_.x, arithmetic_);
            if (!expansion) return {};
            edges.push_back(*expansion);
            gradients.emplace_back(expansion->begin() + 1, expansion->begin() + 1 + n_);
        }
        if (steps_++ == 0) guess_multipliers(*lagrangian, gradients);
        for (std::size_t k = 0; k < edges.size(); ++k) {
            for (std::size_t at = 1; at < lagrangian->size(); ++at) {
                if (!edges[k][at].is_zero())
                    (*lagrangian)[at] = (*lagrangian)[at] - point_.multipliers[k] * edges[k][at];
            }
        }
        RealVector right(lagrangian->begin() + 1, lagrangian->begin() + 1 + n_);
        for (const RealVector& edge : edges) right.push_back(edge[0]);
        const auto matrix = std::span<const Real>(*lagrangian).subspan(1 + n_);
        const double determinant = steps_ > 1 ? system_->log_determinant() : NAN;
        system_.emplace(matrix, std::move(gradients), sizes_, least_pivots(matrix));
        if (system_->is_indefinite() || (!may_fix_ && system_->left_out() != point_.fixed)) return {};
        point_.fixed = system_->left_out();
        // At a regular minimum the last step is too short to change the curvature. At x^3 it halves it.
        constexpr double changed_bits = 0.25;
        is_curvature_changing_ = std::abs(system_->log_determinant() - determinant) > changed_bits;
        lagrangian_ = *lagrangian;
        edges_ = std::move(edges);
        curvatures_.clear();
        for (int i = 0; i < n_; ++i) curvatures_.push_back(std::abs(matrix[packed(i, i)].to_double()));
        return take(system_->solve(right));
    }

    StepSize take(const RealVector& move) {
        constexpr double smallest_share = 0x1p-40;
        StepSize size{0};
        for (int i = 0; i < n_; ++i) {
            const double length = std::abs(move[i].to_double());
            point_.x[i] = point_.x[i] - move[i];
            size.scaled = std::max(size.scaled, length / sizes_[i]);
            size.relative = std::max(
                size.relative, length / (std::abs(point_.x[i].to_double()) + smallest_share * sizes_[i]));
        }
        for (std::size_t k = 0; k < point_.active_set.size(); ++k)
            point_.multipliers[k] = point_.multipliers[k] - move[n_ + k];
        keep_inside();
        return met_constraint_ ? StepSize{} : size;
    }

    void keep_inside() {
        constexpr double rounding = 1e-13;
        const auto meet = [&](ActiveConstraint edge, double room) {
            if (room >= -rounding || std::ranges::count(point_.active_set, edge) > 0) return;
            point_.active_set.push_back(edge);
            met_constraint_ = true;
        };
        for (int i = 0; i < n_; ++i) {
            const Unknown& unknown = sums_.problem().system().unknowns[i];
            if (!unknown.is_bounded()) continue;
            for (const Kind kind : {Kind::low, Kind::high}) {
                const Real end = (*expand(sums_, {kind, i}, point_.x, arithmetic_))[0];
                meet({kind, i},
                     end.to_double() / std::max(std::abs(point_.x[i].to_double()), rounding * sizes_[i]));
                // Exactly, since the objective may be undefined a rounding error beyond.
                if (mpfr_sgn(end) < 0 || std::ranges::count(point_.active_set, ActiveConstraint{kind, i}) > 0)
                    point_.x[i] = kind == Kind::low ? point_.x[i] - end : point_.x[i] + end;
            }
        }
        for (int k = 0; k < std::ssize(sums_.objective().constraints); ++k) {
            if (!sums_.objective().constraints[k].is_equation)
                meet({Kind::inequality, k}, room_in(sums_, k, to_doubles(point_.x)));
        }
    }

    bool drop_a_constraint() {
        for (std::size_t k = 0; k < point_.active_set.size(); ++k) {
            if (point_.active_set[k].kind == Kind::equation || mpfr_sgn(point_.multipliers[k]) > 0) continue;
            point_.active_set.erase(point_.active_set.begin() + static_cast<std::ptrdiff_t>(k));
            return true;
        }
        return false;
    }

    const Summation& sums_;
    Stationary& point_;
    Arithmetic arithmetic_;
    int n_;
    std::vector<double> sizes_;
    std::optional<KktSystem> system_;  // These five are of the last step.
    RealVector lagrangian_;
    std::vector<RealVector> edges_;
    std::vector<double> curvatures_;
    bool is_curvature_changing_ = false;
    std::vector<char> held_ = std::vector<char>(n_);
    bool may_fix_ = true;
    bool met_constraint_ = false;
    int steps_ = 0;
};

}  // namespace

bool is_feasible(const Summation& sums, std::span<const double> x) {
    const Objective& objective = sums.objective();
    for (int k = 0; k < std::ssize(objective.constraints); ++k) {
        const double room = room_in(sums, k, x);
        if (!(room >= -edge_tolerance) || (objective.constraints[k].is_equation && room > edge_tolerance))
            return false;
    }
    return sums.in_doubles({&objective.allowed, 1}, Sum::value, x).front() > 0;
}

std::optional<Stationary> placed(const Summation& sums, std::span<const double> point) {
    std::vector<double> x(point.begin(), point.end());
    wrap_periodic(sums.problem(), x);
    Stationary result{.fixed = std::vector<char>(x.size())};
    for (int i = 0; i < std::ssize(x); ++i) {
        const Unknown& unknown = sums.problem().system().unknowns[i];
        if (!unknown.is_bounded()) continue;
        x[i] = unknown.clamped(x[i]);
        if (x[i] == unknown.range.low.value) result.active_set.push_back({Kind::low, i});
        if (x[i] == unknown.range.high.value) result.active_set.push_back({Kind::high, i});
    }
    if (!is_feasible(sums, x)) return std::nullopt;
    for (int k = 0; k < std::ssize(sums.objective().constraints); ++k) {
        if (room_in(sums, k, x) <= edge_tolerance)
            result.active_set.push_back(
                {sums.objective().constraints[k].is_equation ? Kind::equation : Kind::inequality, k});
    }
    result.x = to_reals(x, minimum_bits);
    return result;
}

bool solve_kkt(const Summation& sums, Stationary& point, Arithmetic arithmetic, bool may_fix) {
    return KktNewton(sums, point, arithmetic).run(may_fix);
}

bool solve_ill_conditioned(const Summation& sums, Stationary& point) {
    const auto statistics = sums.at(sums.objective().summands, Sum::statistics, point.x, Arithmetic::pairs);
    const auto information =
        statistics ? information_at(sums, {point.x}, *statistics, Arithmetic::pairs) : std::nullopt;
    if (!information) return false;
    double condition = 0;
    for (int i = 0; i < sums.objective().unknowns; ++i) {
        const Real& diagonal = (*statistics)[kernel::Statistic::information + packed(i, i)];
        condition = std::max(condition, (diagonal * information->column(i)[i]).to_double());
    }
    Stationary solved = point;
    if (condition < worst_condition_in_doubles / 2 || !solve_kkt(sums, solved, Arithmetic::pairs) ||
        solved.is_degenerate)
        return false;
    point = std::move(solved);
    return true;
}

std::optional<int> profile_slope(const Summation& sums, Stationary& point, int unknown) {
    return KktNewton(sums, point, Arithmetic::high).slope_with_held(unknown);
}

std::optional<std::vector<double>> restored(const Summation& sums, std::vector<double> x) {
    constexpr int most_steps = 20;
    constexpr double rounding = 2e-15;
    const Objective& objective = sums.objective();
    const auto n = std::ssize(x);
    std::vector<char> is_binding(objective.constraints.size());
    std::vector<char> is_held(n);
    for (int step = 0; step < most_steps; ++step) {
        for (int i = 0; i < n; ++i) {
            const double inside = sums.problem().system().unknowns[i].clamped(x[i]);
            if (inside == x[i]) continue;
            x[i] = inside;
            is_held[i] = static_cast<char>(step > 0);
        }
        // The move is in units of the scales. Each constraint adds a part that is orthogonal to those before.
        const std::vector<double> sizes = scales_at(sums.problem(), x);
        Eigen::VectorXd move = Eigen::VectorXd::Zero(n);
        std::vector<Eigen::VectorXd> normals;
        bool holds = true;
        for (int k = 0; k < std::ssize(objective.constraints); ++k) {
            const bool is_equation = objective.constraints[k].is_equation;
            const double level = sums.in_doubles(sums.constraint(k), Sum::value, x).front();
            if (std::isnan(level)) return std::nullopt;
            if (!is_equation && is_binding[k] == 0 && level >= 0) continue;
            is_binding[k] = 1;
            const std::vector<double> expansion = sums.in_doubles(sums.constraint(k), Sum::exact, x);
            Eigen::VectorXd normal(n);
            double noise = 0;
            for (int i = 0; i < n; ++i) {
                normal[i] = is_held[i] != 0 ? 0 : expansion[1 + i] * sizes[i];
                noise += rounding * std::abs(expansion[1 + i]) * std::max(std::abs(x[i]), sizes[i]);
            }
            holds = holds && (is_equation ? std::abs(level) : -level) <= (std::isfinite(noise) ? noise : 0);
            Eigen::VectorXd fresh = normal;
            for (const Eigen::VectorXd& earlier : normals) fresh -= earlier.dot(fresh) * earlier;
            if (!(fresh.norm() > 1e-10 * normal.norm())) continue;
            move -= (level + normal.dot(move)) / fresh.squaredNorm() * fresh;
            normals.push_back(fresh.normalized());
        }
        if (holds)
            return sums.in_doubles({&objective.allowed, 1}, Sum::value, x).front() > 0 ? std::optional(x)
                                                                                       : std::nullopt;
        for (int i = 0; i < n; ++i) x[i] += move[i] * sizes[i];
    }
    return std::nullopt;
}

std::optional<KktSystem> information_at(const Summation& sums, const Stationary& point,
                                        const RealVector& statistics, Arithmetic arithmetic) {
    const int n = sums.objective().unknowns;
    const auto matrix = std::span(statistics).subspan(kernel::Statistic::information);
    const std::vector<double> sizes = scales_at(sums.problem(), to_doubles(point.x));
    // The information of `loglik` lines alone is their Hessian.
    const bool is_on_a_floor = !sums.objective().has_residuals && point.flat_directions() > 0;
    const double rounding = is_on_a_floor                     ? least_pivot_of_formula
                            : arithmetic == Arithmetic::high  ? least_pivot_in_high_precision
                            : arithmetic == Arithmetic::pairs ? least_pivot_in_pairs
                                                              : least_pivot_in_doubles;
    std::vector<double> least(n);
    for (int i = 0; i < n; ++i) {
        // A linear unknown acts alike all over its range, however near zero it is now.
        const double size = sums.objective().is_linear[i] != 0
                                ? std::max(sizes[i], sums.problem().system().unknowns[i].range.width())
                                : sizes[i];
        least[i] = std::max(rounding * std::abs(matrix[packed(i, i)].to_double()),
                            idle_share * statistics[kernel::Statistic::scatter].to_double() / (size * size));
    }
    std::vector<RealVector> gradients;
    for (const ActiveConstraint edge : point.active_set) {
        const std::optional<RealVector> expansion = expand(sums, edge, point.x, arithmetic);
        if (!expansion) return std::nullopt;
        gradients.emplace_back(expansion->begin() + 1, expansion->begin() + 1 + n);
    }
    return KktSystem(matrix, std::move(gradients), sizes, least);
}

}  // namespace rootsweep
