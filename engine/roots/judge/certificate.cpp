#include "roots/judge/certificate.hpp"

#include "numeric/krawczyk.hpp"
#include "roots/judge/newton_stepper.hpp"

namespace rootsweep {
namespace {

/// The narrowest box is this much wider than the limit's own.
constexpr double margin_bits = 24;

/// Krawczyk's test in MPFI. Each unknown is in units of the box's radius, so that doubles can hold the
/// spread.
class PreciseTest {
public:
    PreciseTest(const Problem& problem, const Limit& limit)
        : problem_(problem),
          x_(limit.x),
          precision_(limit.precision()),
          values_(problem.linearization(), problem.parameters(), precision_),
          test_(problem, Interval(precision_)) {}

    /// Computes C, from the most independent equations, and C f(x). False if there is no inverse.
    bool prepare(std::span<const double> scales) {
        const std::size_t n = x_.size();
        values_.evaluate(x_);
        ScaledLinearization system(problem_, values_, scales);
        if (!system.defined) return false;
        const std::vector<int> chosen = system.basis().pivots();
        if (chosen.size() < n) return false;
        std::vector<RealVector> rows;
        rows.reserve(n);
        for (const int row : chosen) rows.push_back(std::move(system.rows[row]));
        const RowBasis<Real> basis(std::move(rows), -HUGE_VAL);

        test_.inverse().resize(n * problem_.equation_count());
        for (std::size_t k = 0; k < n; ++k) {
            RealVector unit(n, Real(0.0, precision_));
            unit[k] = Real(1.0, precision_) / system.divisors[chosen[k]];
            const RealVector column = basis.solve(unit);
            for (std::size_t i = 0; i < n; ++i)
                test_.inverse()[chosen[k] * n + i] = column[i] * Real(scales[i]);
        }
        return test_.find_correction(values_);
    }

    /// The test on the box of radius shape * 2^exponent.
    std::optional<Certificate> attempt(const RealVector& shape, double exponent) {
        const std::size_t n = x_.size();
        Certificate certificate;
        RealVector radii;
        std::vector<double> correction;
        for (std::size_t i = 0; i < n; ++i) {
            radii.push_back(shape[i].scaled(exponent));
            certificate.unique_in.emplace_back(x_[i], radii[i]);
            Interval step = test_.correction()[i];
            mpfi_div_fr(step, step, radii[i]);
            correction.push_back(step.magnitude());
        }
        values_.evaluate(certificate.unique_in);
        if (!test_.find_spread(values_, radii) || !test_.contracts(correction, std::vector(n, 0x1p-20)))
            return std::nullopt;
        for (std::size_t i = 0; i < n; ++i) {
            Interval& range =
                certificate.enclosure.emplace_back(Bounds{-test_.error()[i], test_.error()[i]}, precision_);
            mpfi_mul_fr(range, range, radii[i]);
            mpfi_sub(range, range, test_.correction()[i]);
            mpfi_add_fr(range, range, x_[i]);
        }
        return certificate;
    }

private:
    const Problem& problem_;
    const RealVector& x_;
    Bits precision_;
    IntervalEvaluator values_;
    Krawczyk<Interval, Real> test_;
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

std::optional<IntervalVector> enclose_tightly(const Problem& problem, const Limit& limit,
                                              std::span<const double> scales) {
    PreciseTest test(problem, limit);
    if (!test.prepare(scales)) return std::nullopt;
    RealVector shape = to_reals({scales.begin(), scales.end()}, 53);
    for (std::size_t i = 0; i < shape.size(); ++i) {
        // The box of a tiny coordinate stays clear of zero, where there may be a pole.
        const double excess = shape[i].log2() + 2 * margin_bits - limit.accuracy - limit.x[i].log2();
        if (!limit.x[i].is_zero() && excess > 0) shape[i] = shape[i].scaled(-std::min(excess, margin_bits));
    }
    std::optional<Certificate> certificate = test.attempt(shape, margin_bits - limit.accuracy);
    return certificate ? std::optional(std::move(certificate->enclosure)) : std::nullopt;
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
    const double deepest = margin_bits - limit.accuracy;
    std::optional<Certificate> best = widest(test, even, deepest);
    if (!shapes_differ) return best;
    std::optional<Certificate> other = widest(test, relative, deepest);
    return log2_volume(other) > log2_volume(best) ? other : best;
}

}  // namespace rootsweep
