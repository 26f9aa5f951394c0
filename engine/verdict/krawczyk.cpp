#include "verdict/krawczyk.hpp"

#include <cfloat>

#include "verdict/newton_stepper.hpp"

namespace rootsweep {
namespace {

double magnitude(const Interval& range) {
    const Bounds bounds = range.bounds();
    return std::max(-bounds.low, bounds.high);
}

class PreciseTest {
public:
    PreciseTest(const Problem& problem, const Limit& limit)
        : problem_(problem),
          x_(limit.x),
          precision_(limit.precision()),
          values_(problem.linearization(), problem.parameters(), precision_),
          inverse_(problem.equation_count()) {}

    /// Computes C and C f(x). False if there is no inverse.
    bool prepare(std::span<const double> scales) {
        values_.evaluate(x_);
        ScaledLinearization system(problem_, values_, scales);
        if (!system.defined) return false;
        const std::vector<int> chosen = system.basis().pivots();
        if (chosen.size() < x_.size()) return false;
        std::vector<RealVector> rows;
        rows.reserve(chosen.size());
        for (const int row : chosen) rows.push_back(std::move(system.rows[row]));
        const RowBasis<Real> basis(std::move(rows), -HUGE_VAL);

        correction_.assign(x_.size(), Interval(precision_));
        Interval term(precision_);
        for (std::size_t k = 0; k < chosen.size(); ++k) {
            RealVector unit(x_.size(), Real(0.0, precision_));
            unit[k] = Real(1.0, precision_) / system.divisors[chosen[k]];
            RealVector& column = inverse_[chosen[k]] = basis.solve(unit);
            for (std::size_t i = 0; i < x_.size(); ++i) {
                column[i] = column[i] * Real(scales[i]);
                mpfi_mul_fr(term, values_[chosen[k]].range, column[i]);
                mpfi_add(correction_[i], correction_[i], term);
            }
        }
        return true;
    }

    /// The test on the box of radius shape * 2^exponent.
    std::optional<Certificate> attempt(const RealVector& shape, double exponent) {
        const std::size_t n = x_.size();
        Certificate certificate;
        RealVector radii;
        std::vector<double> correction;
        Interval term(precision_);
        for (std::size_t i = 0; i < n; ++i) {
            radii.push_back(shape[i].scaled(exponent));
            certificate.unique_in.emplace_back(x_[i], radii[i]);
            mpfi_div_fr(term, correction_[i], radii[i]);
            correction.push_back(magnitude(term));
        }
        values_.evaluate(certificate.unique_in);
        const std::optional<std::vector<double>> spread = scaled_spread(radii);
        if (!spread) return std::nullopt;
        const auto error = contraction_error(*spread, correction, std::vector<double>(n, 0x1p-20));
        if (!error) return std::nullopt;
        for (std::size_t i = 0; i < n; ++i) {
            Interval& range =
                certificate.enclosure.emplace_back(Bounds{-(*error)[i], (*error)[i]}, precision_);
            mpfi_mul_fr(range, range, radii[i]);
            mpfi_sub(range, range, correction_[i]);
            mpfi_add_fr(range, range, x_[i]);
        }
        return certificate;
    }

private:
    /// |I - C J(X)| with each unknown in units of its radius, so that doubles can hold it.
    std::optional<std::vector<double>> scaled_spread(const RealVector& radii) const {
        const std::size_t n = x_.size();
        IntervalVector product(n * n, Interval(precision_));
        for (std::size_t i = 0; i < n; ++i) mpfi_set_si(product[i * n + i], -1);
        for (int row = 0; row < problem_.equation_count(); ++row) {
            if (!values_[row].continuous) return std::nullopt;
        }
        Interval term(precision_);
        std::size_t output = problem_.equation_count();
        for (const JacobianEntry& entry : problem_.jacobian()) {
            const Enclosure& slope = values_[output++];
            if (!slope.defined || !slope.range.is_bounded()) return std::nullopt;
            for (std::size_t i = 0; i < inverse_[entry.row].size(); ++i) {
                mpfi_mul_fr(term, slope.range, inverse_[entry.row][i]);
                mpfi_add(product[i * n + entry.column], product[i * n + entry.column], term);
            }
        }
        std::vector<double> spread(n * n);
        for (std::size_t at = 0; at < n * n; ++at) {
            mpfi_mul_fr(term, product[at], radii[at % n]);
            mpfi_div_fr(term, term, radii[at / n]);
            spread[at] = magnitude(term);
        }
        return spread;
    }

    const Problem& problem_;
    const RealVector& x_;
    Bits precision_;
    IntervalEvaluator values_;
    std::vector<RealVector> inverse_;  // One column for each equation; empty for those left out.
    IntervalVector correction_;
};

/// Doubles the depth until the test passes, then bisects.
std::optional<Certificate> widest(PreciseTest& test, const RealVector& shape, double deepest) {
    double failed = -8;
    double passed = -10;
    std::optional<Certificate> best;
    while (!(best = test.attempt(shape, passed))) {
        if (passed <= deepest) return std::nullopt;
        failed = passed;
        passed = std::max(2 * passed, deepest);
    }
    while (failed - passed > 2) {
        const double middle = std::round((failed + passed) / 2);
        std::optional<Certificate> wider = test.attempt(shape, middle);
        (wider ? passed : failed) = middle;
        if (wider) best = std::move(wider);
    }
    return best;
}

double log2_volume(const std::optional<Certificate>& certificate) {
    if (!certificate) return -HUGE_VAL;
    double sum = 0;
    for (const Interval& side : certificate->unique_in) sum += side.width().log2();
    return sum;
}

}  // namespace

std::optional<std::vector<double>> contraction_error(std::span<const double> spread,
                                                     std::span<const double> correction,
                                                     std::span<const double> largest_e) {
    const std::size_t n = correction.size();
    // A sum of n products of numbers that are not negative falls short by less than this factor, and
    // underflow.
    const double rounding = 1 + static_cast<double>(n + 4) * DBL_EPSILON;
    const double underflow = static_cast<double>(n + 1) * DBL_MIN;
    std::vector<double> e(n);
    std::vector<double> error(n);
    for (std::size_t attempt = 0; attempt < 12 + std::min<std::size_t>(n, 12); ++attempt) {
        for (std::size_t i = 0; i < n; ++i) {
            e[i] = 1.25 * (correction[i] + error[i]) + 0x1p-900 * largest_e[i] + 4 * underflow;
            if (!(e[i] <= largest_e[i])) return std::nullopt;
        }
        bool contracts = true;
        for (std::size_t i = 0; i < n; ++i) {
            double sum = 0;
            for (std::size_t j = 0; j < n; ++j) sum += spread[i * n + j] * e[j];
            error[i] = sum * rounding + underflow;
            contracts = contracts && (correction[i] + error[i]) * rounding < e[i];
        }
        if (contracts) return error;
    }
    return std::nullopt;
}

std::optional<Certificate> certify(const Problem& problem, const Limit& limit,
                                   std::span<const double> scales) {
    PreciseTest test(problem, limit);
    if (!test.prepare(scales)) return std::nullopt;
    const RealVector even = to_reals({scales.begin(), scales.end()}, 53);
    RealVector relative = even;
    bool shapes_differ = false;
    for (std::size_t i = 0; i < even.size(); ++i) {
        if (limit.x[i].is_zero() || limit.x[i].log2() > even[i].log2() - 8) continue;
        relative[i] = Real(1).scaled(limit.x[i].log2());
        shapes_differ = even.size() > 1;
    }
    const double deepest = 24 - limit.accuracy;
    std::optional<Certificate> best = widest(test, even, deepest);
    if (!shapes_differ) return best;
    std::optional<Certificate> other = widest(test, relative, deepest);
    return log2_volume(other) > log2_volume(best) ? other : best;
}

}  // namespace rootsweep
