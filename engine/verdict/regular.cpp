#include "verdict/regular.hpp"

#include <Eigen/LU>
#include <cfloat>

#include "verdict/interval_evaluator.hpp"
#include "verdict/krawczyk.hpp"
#include "verdict/placement.hpp"

namespace rootsweep {
namespace {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

/// The widest uniqueness box that is tried, against the scales.
constexpr double widest_radius = 0x1p-9;
constexpr Bits residual_precision = 128;
constexpr Bits slope_precision = 63;

double up(double value) {
    return std::nextafter(value, HUGE_VAL);
}

double down(double value) {
    return std::nextafter(value, -HUGE_VAL);
}

struct Ball {
    double middle;
    double radius;

    explicit Ball(const Interval& range) {
        const Bounds bounds = range.bounds();
        middle = bounds.low / 2 + bounds.high / 2;
        const double reach = std::max(bounds.high - middle, middle - bounds.low);
        radius = reach == 0 ? 0 : up(reach);
    }
};

}  // namespace

class RegularJudge::Work {
public:
    explicit Work(const Problem& problem)
        : problem_(problem),
          n_(problem.unknown_count()),
          rounding_((n_ + 4) * DBL_EPSILON),
          evaluate_(problem.linearization()),
          f_(problem.equation_count()),
          jacobian_(problem.equation_count(), n_) {}

    std::optional<std::vector<double>> polish(std::span<const double> point, double reach) {
        if (problem_.equation_count() != n_) return std::nullopt;
        std::vector<double> x(point.begin(), point.end());
        const std::vector<double> scales = scales_at(problem_, x);
        double last_scaled = HUGE_VAL;
        double last_relative = HUGE_VAL;
        for (int iteration = 0; iteration < 24; ++iteration) {
            if (!linearise(x) || !factorise(scales)) return std::nullopt;
            step_ = lu_.solve(row_factors_.cwiseProduct(f_));
            if (!step_.allFinite()) return std::nullopt;
            double scaled = 0;
            double relative = 0;
            for (int i = 0; i < n_; ++i) {
                scaled = std::max(scaled, std::abs(step_[i]) / scales[i]);
                relative = std::max(relative, std::abs(step_[i]) / (std::abs(x[i]) + DBL_MIN));
            }
            // At a multiple root each step is at least half of the one before.
            const bool gains = scaled < 0.45 * last_scaled || relative < 0.45 * last_relative;
            if (!gains && scaled < 1e-5) return x;
            if (!gains && (iteration > 6 || scaled > last_scaled)) return std::nullopt;
            for (int i = 0; i < n_; ++i) x[i] -= step_[i];
            if (scaled_distance(x, point, scales) > reach) return std::nullopt;
            if (relative < 0x1p-30 || (scaled < 0x1p-70 && iteration > 1)) return x;
            last_scaled = scaled;
            last_relative = relative;
        }
        return x;
    }

    std::optional<Judgement> certify(std::vector<double> x, const JudgeOptions& options) {
        const std::vector<double> scales = scales_at(problem_, x);
        if (!linearise(x) || !factorise(scales)) return std::nullopt;
        invert();
        if (!inverse_.allFinite() || !correct(x, scales)) return std::nullopt;
        std::optional<Root> root = enclose_root(x, scales);
        if (!root) return std::nullopt;
        root->condition = norm(jacobian_) * norm(inverse_);

        std::optional<Placement> placement = place(problem_, root->enclosure, options.ignore_box);
        if (!placement || (placement != Placement::outside && !is_resolved(*root))) {
            placement = sharpen(*root, options);
        }
        if (!placement) return std::nullopt;
        root->on_boundary = placement == Placement::on_boundary;
        const auto kind = placement == Placement::outside ? Judgement::Kind::outside : Judgement::Kind::root;
        return Judgement{kind, *std::move(root)};
    }

    double condition(std::span<const double> x) {
        if (n_ == 1 && problem_.equation_count() == 1) return 1;  // Even where the slope overflows.
        if (!linearise(x)) return HUGE_VAL;
        if (problem_.equation_count() == n_) {
            if (!factorise(scales_at(problem_, x))) return HUGE_VAL;
            invert();
        } else {
            lu_.compute(jacobian_.transpose().lazyProduct(jacobian_));
            inverse_ = lu_.solve(Matrix(jacobian_.transpose()));
        }
        return inverse_.allFinite() ? norm(jacobian_) * norm(inverse_) : HUGE_VAL;
    }

private:
    static double norm(const Matrix& matrix) { return matrix.cwiseAbs().rowwise().sum().maxCoeff(); }

    bool linearise(std::span<const double> x) {
        const double* value = evaluate_(x, problem_.parameter_values()).data();
        for (double& residual : f_) residual = *value++;
        jacobian_.setZero();
        for (const JacobianEntry& entry : problem_.jacobian()) jacobian_(entry.row, entry.column) = *value++;
        return f_.allFinite() && jacobian_.allFinite();
    }

    /// Equal rows make the choice of pivots independent of a factor on an equation.
    bool factorise(const std::vector<double>& scales) {
        row_factors_.setZero(n_);
        for (int j = 0; j < n_; ++j)
            row_factors_ = row_factors_.cwiseMax(jacobian_.col(j).cwiseAbs() * scales[j]);
        row_factors_ = row_factors_.cwiseInverse();
        if (!row_factors_.allFinite()) return false;
        lu_.compute(row_factors_.asDiagonal() * jacobian_);
        return true;
    }

    void invert() { inverse_ = lu_.solve(Matrix(row_factors_.asDiagonal())); }

    /// Encloses C f(x) as `step_` +- `step_error_`, and moves x until that is down to a few last places.
    bool correct(std::vector<double>& x, const std::vector<double>& scales) {
        if (!residuals_) residuals_.emplace(problem_.residuals(), problem_.parameters(), residual_precision);
        Box point(n_);
        for (int round = 0; round < 4; ++round) {
            for (int i = 0; i < n_; ++i) point[i] = {x[i], x[i]};
            residuals_->evaluate(point);
            step_.setZero(n_);
            step_error_.setZero(n_);
            for (int k = 0; k < n_; ++k) {
                if (!(*residuals_)[k].defined) return false;
                const Ball residual((*residuals_)[k].range);
                step_ += inverse_.col(k) * residual.middle;
                step_error_ += inverse_.col(k).cwiseAbs() * slack(residual);
            }
            if (!step_.allFinite() || !step_error_.allFinite()) return false;
            exact_ = (step_error_.array() == 0);
            step_error_ = step_error_.array() * (1 + rounding_) + (n_ + 1) * DBL_MIN;
            bool settled = true;
            for (int i = 0; i < n_; ++i) {
                settled =
                    settled && std::abs(step_[i]) <= 0x1p-44 * std::max(std::abs(x[i]), 0x1p-4 * scales[i]);
            }
            if (settled) return true;
            for (int i = 0; i < n_; ++i) x[i] -= step_[i];
        }
        return false;
    }

    /// How far a ball's share of a rounded sum of n products may be off, for a factor of 1.
    double slack(const Ball& ball) const {
        return ball.middle == 0 ? ball.radius : ball.radius + rounding_ * std::abs(ball.middle) + DBL_MIN;
    }

    /// Bounds |I - C J(box)|, row after row. False where the equations are not continuous.
    bool bound_spread(const Box& box) {
        if (!slopes_) slopes_.emplace(problem_.linearization(), problem_.parameters(), slope_precision);
        slopes_->evaluate(box);
        for (int k = 0; k < n_; ++k) {
            if (!(*slopes_)[k].continuous) return false;
        }
        Matrix middle = Matrix::Zero(n_, n_);
        Matrix radius = Matrix::Zero(n_, n_);
        std::size_t output = n_;
        for (const JacobianEntry& entry : problem_.jacobian()) {
            const Enclosure& slope = (*slopes_)[output++];
            if (!slope.defined) return false;
            const Ball ball(slope.range);
            middle.col(entry.column) += inverse_.col(entry.row) * ball.middle;
            radius.col(entry.column) += inverse_.col(entry.row).cwiseAbs() * slack(ball);
        }
        middle.diagonal().array() -= 1;
        spread_ = ((middle.cwiseAbs() + radius).array() * (1 + rounding_) + (n_ + 1) * DBL_MIN)
                      .matrix()
                      .transpose();
        return spread_.allFinite();
    }

    /// An estimate of the spread's spectral radius, which grows in proportion to the box.
    double growth(const std::vector<double>& radii) const {
        Vector v = Eigen::Map<const Vector>(radii.data(), n_);
        double factor = 1;
        for (int pass = 0; pass < 4; ++pass) {
            v /= v.maxCoeff();
            v = spread_.transpose().lazyProduct(v).eval();
            factor = v.maxCoeff();
        }
        return factor;
    }

    std::optional<Root> enclose_root(const std::vector<double>& x, const std::vector<double>& scales) {
        std::vector<double> radii(n_);
        std::vector<double> correction(n_);
        std::vector<double> largest_error(n_);
        for (int i = 0; i < n_; ++i) {
            radii[i] = widest_radius * scales[i];
            correction[i] = up(std::abs(step_[i]) + step_error_[i]);
        }
        double last_factor = HUGE_VAL;
        for (int attempt = 0; attempt < 10; ++attempt) {
            Box box(n_);
            for (int i = 0; i < n_; ++i) {
                if (radii[i] < 0x1p-42 * std::abs(x[i])) return std::nullopt;
                box[i] = {x[i] - radii[i], x[i] + radii[i]};
                largest_error[i] = radii[i] / 64;
            }
            const bool continuous = bound_spread(box);
            if (continuous) {
                const std::span<const double> spread(spread_.data(), spread_.size());
                if (const auto error = contraction_error(spread, correction, largest_error)) {
                    return certified_root(x, *error, std::move(box));
                }
            }
            const double factor = continuous ? growth(radii) : HUGE_VAL;
            if (attempt == 0 && factor > 32 && narrow_small_unknowns(x, radii)) continue;
            // Across a pole or many periods, the spread says nothing of how much too wide the box is.
            const bool blind = !continuous || factor > 0.75 * last_factor;
            for (double& radius : radii) radius *= blind ? 0x1p-5 : std::clamp(0.4 / factor, 0x1p-10, 0.5);
            last_factor = factor;
        }
        return std::nullopt;
    }

    /// A concentration of 1e-14 needs a radius in proportion to itself, and the others need not pay for that.
    bool narrow_small_unknowns(const std::vector<double>& x, std::vector<double>& radii) const {
        bool narrowed = false;
        for (int i = 0; i < n_; ++i) {
            const double relative = widest_radius * std::abs(x[i]);
            if (relative > radii[i] / 16 || relative < 0x1p20 * (std::abs(step_[i]) + step_error_[i]))
                continue;
            radii[i] = relative;
            narrowed = true;
        }
        return narrowed;
    }

    Root certified_root(const std::vector<double>& x, const std::vector<double>& error, Box unique_in) const {
        Root root{.status = Status::certified, .rank = n_, .unique_in = std::move(unique_in)};
        for (int i = 0; i < n_; ++i) {
            const double radius = up(error[i] + step_error_[i]);
            root.x.push_back(x[i] - step_[i] + 0.0);
            root.enclosure.push_back(
                {down(x[i] - up(step_[i] + radius)), up(x[i] - down(step_[i] - radius))});
        }
        return root;
    }

    /// Whether each coordinate is known for its own size, and not only beside the others.
    bool is_resolved(const Root& root) const {
        for (int i = 0; i < n_; ++i) {
            const double width = root.enclosure[i].high - root.enclosure[i].low;
            if (width > 0x1p-30 * std::abs(root.x[i]) && !(exact_[i] && root.x[i] == 0)) return false;
        }
        return true;
    }

    /// Tells a tiny coordinate from zero, and a root near an edge from one on it.
    std::optional<Placement> sharpen(Root& root, const JudgeOptions& options) const {
        RefineOptions precise = RefineOptions::near(problem_, root.x, options.stop);
        if (n_ > 4) precise.goal = 128;
        const std::optional<Limit> limit = refine(problem_, to_reals(root.x, 53), precise);
        if (!limit) return std::nullopt;
        root.x = to_doubles(limit->x);
        for (int i = 0; i < n_; ++i) {
            if (root.x[i] < root.enclosure[i].low || root.x[i] > root.enclosure[i].high) return std::nullopt;
        }
        return place(problem_, limit->box, options.ignore_box);
    }

    const Problem& problem_;
    int n_;
    double rounding_;  // Bounds the relative error of a sum of n products.
    Evaluator evaluate_;
    std::optional<IntervalEvaluator> residuals_;
    std::optional<IntervalEvaluator> slopes_;
    Vector f_;
    Matrix jacobian_;
    Vector row_factors_;
    Eigen::PartialPivLU<Matrix> lu_;
    Matrix inverse_;
    Vector step_;
    Vector step_error_;
    Eigen::Array<bool, Eigen::Dynamic, 1>
        exact_;      // No residual that bears on this unknown is other than zero.
    Matrix spread_;  // Transposed, so that it is stored row after row.
};

RegularJudge::RegularJudge(const Problem& problem) : work_(std::make_unique<Work>(problem)) {}
RegularJudge::~RegularJudge() = default;

std::optional<std::vector<double>> RegularJudge::polish(std::span<const double> point, double reach) {
    return work_->polish(point, reach);
}

std::optional<Judgement> RegularJudge::certify(std::vector<double> polished, const JudgeOptions& options) {
    return work_->certify(std::move(polished), options);
}

double RegularJudge::condition(std::span<const double> x) {
    return work_->condition(x);
}

}  // namespace rootsweep
