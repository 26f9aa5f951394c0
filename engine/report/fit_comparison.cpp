#include "report/fit_comparison.hpp"

#include "minima/fit_errors.hpp"
#include "report/minima_tables.hpp"

namespace rootsweep {
namespace {

void weigh(std::vector<ComparedFit>& fits) {
    const auto score = [](const ComparedFit& fit) {
        return fit.has_same_data ? fit.best.goodness.aicc : NAN;
    };
    double lowest = NAN;
    for (const ComparedFit& fit : fits) lowest = std::fmin(lowest, score(fit));
    double total = 0;
    for (ComparedFit& fit : fits) {
        fit.excess = score(fit) - lowest;
        fit.weight = std::exp(-fit.excess / 2);
        if (!std::isnan(fit.weight)) total += fit.weight;
    }
    for (ComparedFit& fit : fits) fit.weight /= total;
}

void test_against_simpler(ComparedFit& fit, const std::vector<ComparedFit>& fits) {
    const Minimum& full = fit.best;
    // With no likelihood, as of a robust fit, there is no test either.
    if (!fit.has_same_data || std::isnan(full.goodness.aic)) return;
    const auto rank = [](const ComparedFit& one) { return std::pair(one.unknowns(), -one.best.value); };
    for (int at = 0; at < std::ssize(fits); ++at) {
        if (fits[at].has_same_data && fits[at].unknowns() < fit.unknowns() &&
            (fit.simpler < 0 || rank(fits[at]) > rank(fits[fit.simpler])))
            fit.simpler = at;
    }
    if (fit.simpler < 0) return;
    const Minimum& reduced = fits[fit.simpler].best;
    const std::int64_t extra = reduced.dof - full.dof;
    const bool is_f = full.goodness.is_least_squares;
    // Otherwise it is the fall in -2 log L, which is the AIC without its 2 for each unknown.
    const double fall = is_f ? reduced.value - full.value
                             : reduced.goodness.aic - full.goodness.aic + 2 * static_cast<double>(extra);
    fit.statistic = std::max(fall, 0.0);
    if (is_f) fit.statistic *= static_cast<double>(full.dof) / static_cast<double>(extra) / full.value;
    fit.p_value = chance_above(fit.statistic, extra, is_f ? std::optional(full.dof) : std::nullopt);
}

}  // namespace

std::vector<ComparedFit> compare_fits(const std::vector<NamedFit>& fits) {
    std::vector<ComparedFit> compared;
    for (const NamedFit& fit : fits) {
        const std::uint64_t sample = fit.best.goodness.sample;
        compared.push_back({fit, sample != 0 && sample == fits.back().best.goodness.sample});
    }
    weigh(compared);
    for (ComparedFit& fit : compared) test_against_simpler(fit, compared);
    return compared;
}

ResultTable comparison_table(const std::vector<ComparedFit>& fits) {
    const auto of = reader_of(fits);
    const Rows<Minimum> best = [first = fits.data()](std::size_t row) { return &first[row].best; };
    const auto against = [first = fits.data()](const ComparedFit& fit) {
        return !fit.has_same_data ? Cell("other data") : fit.simpler < 0 ? Cell() : first[fit.simpler].name;
    };
    const bool is_f = fits.empty() || fits.back().best.goodness.is_least_squares;
    ResultTable table{fits.size(),
                      {{"fit", of(&ComparedFit::name)},
                       {"unknowns", of(&ComparedFit::unknowns)},
                       {"value", reader_of(best)(&Minimum::value), significant(5)},
                       {"excess", of(&ComparedFit::excess), printed("{:.2f}")},
                       {"weight", of(&ComparedFit::weight), printed("{:.3f}")},
                       {"statistic", of(&ComparedFit::statistic), significant(4)},
                       {"p", of(&ComparedFit::p_value), significant(2)},
                       {"against", of(against)}},
                      true};
    table.add(goodness_columns({}, best));
    return table.pick(std::string("fit, unknowns, value=") + (is_f ? "rss" : "loss") +
                      ", r_squared=R², aic=AIC, bic=BIC, excess=ΔAICc, weight, statistic=" +
                      (is_f ? "F" : "χ²") + ", p, against");
}

}  // namespace rootsweep
