#include "roots/judge/newton_stepper.hpp"

#include "roots/judge/placement.hpp"

namespace rootsweep {
namespace {

/// A step and its slopes should be good to this many bits.
constexpr double wanted_bits = 48;
/// A residual that the step leaves, and that is this many bits larger than the step, is there to stay.
constexpr double leftover_bits = 12;

/// Rounding hides a row only very near a multiple root. With a longer step than this, a change of branch or
/// an exact symmetry took it, and no precision brings it back.
constexpr double log2_far_from_a_root = -16;
/// That far away, fewer bits could still hide a row of a root whose multiplicity is in the dozens.
constexpr Bits bits_that_show_a_symmetry = 1024;

bool is_branch(const Node& step) {
    return step.op == Op::select || step.op == Op::min || step.op == Op::max || step.op == Op::abs;
}

std::vector<double> scaled_to_doubles(const RealVector& values, double exponent) {
    std::vector<double> result;
    result.reserve(values.size());
    for (const Real& value : values) result.push_back(value.scaled(exponent).to_double());
    return result;
}

double log2_largest(const std::vector<double>& values) {
    return std::log2(largest_magnitude(values));
}

}  // namespace

double log2_largest(const RealVector& values) {
    double largest = -HUGE_VAL;
    for (const Real& value : values) largest = std::max(largest, value.log2());
    return largest;
}

RealVector moved(const RealVector& x, const Real& factor, const RealVector& move, Bits precision) {
    RealVector result;
    result.reserve(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
        mpfr_fma(result.emplace_back(0.0, std::max(precision, x[i].precision())), factor, move[i], x[i],
                 MPFR_RNDN);
    }
    return result;
}

RealVector difference(const RealVector& a, const RealVector& b) {
    return moved(a, Real(-1), b, b.front().precision());
}

ScaledLinearization::ScaledLinearization(const Problem& problem, const IntervalEvaluator& values,
                                         std::span<const double> scales, double most_noise) {
    const int count = problem.equation_count();
    const Real zero(0.0, values.precision());
    const RealVector zero_row(scales.size(), zero);
    rows.assign(count, zero_row);
    right.assign(count, zero);
    noise.assign(count, zero);
    divisors.assign(count, Real(1));
    std::vector<double> widths(count, -HUGE_VAL);
    std::vector<bool> steep(count);
    for_each_slope(problem, values, [&](int row, int column, const DecoratedInterval& slope) {
        if (slope.empty || !slope.range.is_bounded()) {
            steep[row] = true;
            return;
        }
        widths[row] = std::max(widths[row], slope.range.width().log2() + std::log2(scales[column]));
        if (!slope.may_be_zero()) rows[row][column] = slope.range.middle() * Real(scales[column]);
    });
    const std::vector<double> signs = generic_direction(count, 0);
    for (int i = 0; i < count; ++i) {
        const DecoratedInterval& residual = values[i];
        defined = defined && !residual.empty && residual.range.is_bounded();
        if (!defined) return;
        const bool exact = residual.range.is_point() && residual.may_be_zero();
        exactly_zero = exactly_zero && exact;
        const double length = std::ceil(log2_largest(rows[i]));
        const bool is_noise = residual.may_be_zero() && residual.range.width().log2() - length > most_noise;
        if (steep[i] || length <= widths[i] + 24 || is_noise) {
            rows[i] = zero_row;
            stuck = stuck || !residual.may_be_zero();
            blind = blind || (!steep[i] && (residual.may_be_zero() ? !exact : widths[i] > -HUGE_VAL));
            continue;
        }
        for (Real& slope : rows[i]) mpfr_mul_2si(slope, slope, -static_cast<long>(length), MPFR_RNDN);
        divisors[i] = Real(1).scaled(length);
        right[i] = -residual.range.middle().scaled(-length);
        noise[i] = Real(signs[i], zero.precision()) * residual.range.width().scaled(-length);
        slope_noise = std::max(slope_noise, widths[i] - length);
    }
}

RowBasis<Real> ScaledLinearization::basis() const {
    return {rows, std::max(slope_noise, -static_cast<double>(right.front().precision())) + 20};
}

NewtonStepper::NewtonStepper(const Problem& problem, std::vector<double> scales, Bits precision,
                             Bits most_precision, std::vector<std::vector<double>> fixed_directions)
    : problem_(problem),
      scales_(std::move(scales)),
      most_precision_(most_precision),
      fixed_directions_(std::move(fixed_directions)),
      values_(problem.linearization(), problem.parameters(), precision, EdgeRule::assume_equal),
      has_branches_(std::ranges::any_of(problem.residuals().steps, is_branch)) {}

bool NewtonStepper::is_exact_root(const RealVector& x) {
    values_.evaluate(x);
    const ScaledLinearization system(problem_, values_, scales_);
    return system.defined && system.exactly_zero;
}

double NewtonStepper::size_of(const RealVector& move) const {
    double size = -HUGE_VAL;
    for (std::size_t i = 0; i < move.size(); ++i)
        size = std::max(size, move[i].log2() - std::log2(scales_[i]));
    return size;
}

void NewtonStepper::add_fixed_directions(ScaledLinearization& system, const RealVector& offset) const {
    for (const std::vector<double>& direction : fixed_directions_) {
        system.rows.push_back(to_reals(direction, precision()));
        Real strayed(0.0, precision());
        for (std::size_t i = 0; i < offset.size(); ++i) {
            strayed = strayed + system.rows.back()[i] * offset[i] / Real(scales_[i]);
        }
        system.exactly_zero = system.exactly_zero && strayed.is_zero();
        system.right.push_back(-strayed);
        system.noise.push_back(Real(1.0, precision()).scaled(4 - static_cast<double>(precision())));
    }
}

/// Factorising in MPFR takes a third of a second for 128 unknowns. Doubles serve when the rank is beyond
/// doubt.
std::optional<NewtonStep> NewtonStepper::solve_in_doubles(const ScaledLinearization& system) const {
    constexpr std::size_t fewest_unknowns = 5;
    constexpr std::size_t fewest_to_trust_a_low_rank = 17;
    const double exponent = std::ceil(log2_largest(system.right));
    if (scales_.size() < fewest_unknowns || !std::isfinite(exponent)) return std::nullopt;

    std::vector<std::vector<double>> rows;
    rows.reserve(system.rows.size());
    for (const RealVector& row : system.rows) rows.push_back(to_doubles(row));
    const RowBasis<double> basis(std::move(rows), -42);
    const bool full = basis.rank() == static_cast<int>(std::min(system.rows.size(), scales_.size()));
    if (basis.log2_last_pivot() < -20 || (!full && scales_.size() < fewest_to_trust_a_low_rank))
        return std::nullopt;

    std::vector<double> right = scaled_to_doubles(system.right, -exponent);
    const std::vector<double> move = basis.solve(right);
    NewtonStep step{.state = NewtonStep::State::taken,
                    .size = log2_largest(move) + exponent,
                    .noise = log2_largest(system.noise) - basis.log2_last_pivot(),
                    .rank = basis.rank()};
    if (log2_largest(right) + exponent > step.bound() + leftover_bits) {
        if (!full) return std::nullopt;
        step.state = NewtonStep::State::hopeless;
    }
    for (std::size_t i = 0; i < move.size(); ++i) {
        step.move.push_back(Real(move[i] * scales_[i], precision()).scaled(exponent));
    }
    return step;
}

NewtonStep NewtonStepper::solve(const ScaledLinearization& system, double negligible) const {
    if (auto step = solve_in_doubles(system)) return *std::move(step);
    const RowBasis<Real> basis = system.basis();
    RealVector right = system.right;
    RealVector noise = system.noise;
    NewtonStep step{.move = basis.solve(right), .noise = log2_largest(noise), .rank = basis.rank()};
    step.size = log2_largest(step.move);
    step.noise = std::max(step.noise, log2_largest(basis.solve(noise)));
    for (std::size_t i = 0; i < scales_.size(); ++i) step.move[i] = step.move[i] * Real(scales_[i]);
    if (log2_largest(right) <= std::max(step.bound(), negligible) + leftover_bits) {
        step.state = NewtonStep::State::taken;
    }
    return step;
}

/// An equation such as u v = 0 has no slope on a curve where both vanish. Beside it, its row is rounding
/// error, which would drown a step that the other rows and the hyperplanes determine.
std::optional<NewtonStep> NewtonStepper::without_noisy_rows(const RealVector& x, double negligible,
                                                            const RealVector& offset, int rank) const {
    if (fixed_directions_.empty()) return std::nullopt;
    ScaledLinearization system(problem_, values_, scales_, negligible);
    add_fixed_directions(system, offset);
    NewtonStep step = solve(system, negligible);
    step.noise = std::max(step.noise, size_of(x) - static_cast<double>(precision()));
    return step.taken() && step.rank >= rank ? std::optional(std::move(step)) : std::nullopt;
}

NewtonStep NewtonStepper::step(const RealVector& x, double negligible, int expected_rank,
                               const RealVector& offset) {
    while (true) {
        values_.evaluate(x);
        ScaledLinearization system(problem_, values_, scales_);
        if (!system.defined) return {.state = NewtonStep::State::undefined};
        add_fixed_directions(system, offset);
        if (system.exactly_zero) {
            return {NewtonStep::State::taken, RealVector(x.size()), -HUGE_VAL, -HUGE_VAL, expected_rank};
        }
        const bool at_the_cap = precision() >= most_precision_;
        if (!system.blind || at_the_cap) {
            if (system.stuck) return {};
            // A residual that only rounding has erased, far out on an asymptote, is no zero.
            if (system.blind && values_.lost_a_term()) return {.state = NewtonStep::State::lost};
            NewtonStep step = solve(system, negligible);
            // The point itself moves only by whole last places.
            step.noise = std::max(step.noise, size_of(x) - static_cast<double>(precision()));
            const bool has_its_rank =
                step.rank >= expected_rank || (step.size > log2_far_from_a_root &&
                                               (has_branches_ || precision() >= bits_that_show_a_symmetry));
            const bool clear = step.noise <= std::max(step.size - wanted_bits, negligible) &&
                               system.slope_noise <= -wanted_bits && has_its_rank;
            if (clear) return step;
            if (at_the_cap)
                return without_noisy_rows(x, negligible, offset, step.rank).value_or(std::move(step));
        }
        const Bits raised = std::min(most_precision_, 2 * precision());
        values_ = IntervalEvaluator(problem_.linearization(), problem_.parameters(), raised,
                                    EdgeRule::assume_equal);
    }
}

}  // namespace rootsweep
