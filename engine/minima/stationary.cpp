#include "minima/stationary.hpp"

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

    bool run(bool may_fix) {
        const bool is_high = arithmetic_ == Arithmetic::high;
        const Convergence rule{.most_steps = is_high ? 12 : 80,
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
            point_.was_slow = point_.was_slow || steps_ > most_quadratic_steps;
            if (!converged || is_fixed_on_a_slope()) return false;
            if (drop_a_constraint()) continue;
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
        for (int i = 0; i < n_ && !sums_.objective().is_fit(); ++i) {
            if (point_.fixed[i] != 0 && std::abs(slopes_[i]) * sizes_[i] > level * steepest) return true;
        }
        return false;
    }

    bool choose_fixed() {
        point_.fixed.assign(n_, 0);
        if (!may_fix_ || !sums_.objective().is_fit()) return true;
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
        const bool finds_flats = may_fix_ && !sums_.objective().is_fit();
        for (int i = 0; i < n_; ++i) {
            least[i] = finds_flats ? least_pivot_of_formula *
                                         std::max(least[i], 1e-3 * steepest / (sizes_[i] * sizes_[i]))
                       : point_.fixed[i] != 0 ? HUGE_VAL
                                              : 0;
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
        system_.emplace(matrix, std::move(gradients), sizes_, least_pivots(matrix));
        if (system_->is_indefinite() || (!may_fix_ && system_->left_out() != point_.fixed)) return {};
        point_.fixed = system_->left_out();
        slopes_ = to_doubles(right);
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
    std::optional<KktSystem> system_;  // These three are of the last step.
    std::vector<double> slopes_;
    std::vector<double> curvatures_;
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
        x[i] = std::clamp(x[i], unknown.range.low.value, unknown.range.high.value);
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

std::optional<KktSystem> information_at(const Summation& sums, const Stationary& point,
                                        const RealVector& statistics, Arithmetic arithmetic) {
    const int n = sums.objective().unknowns;
    const auto matrix = std::span(statistics).subspan(kernel::Statistic::information);
    const std::vector<double> sizes = scales_at(sums.problem(), to_doubles(point.x));
    const double rounding =
        arithmetic == Arithmetic::high ? least_pivot_in_high_precision : least_pivot_in_doubles;
    std::vector<double> least(n);
    for (int i = 0; i < n; ++i) {
        least[i] =
            std::max(rounding * matrix[packed(i, i)].to_double(),
                     idle_share * statistics[kernel::Statistic::scatter].to_double() / (sizes[i] * sizes[i]));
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
