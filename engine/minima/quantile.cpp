#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/students_t.hpp>

#include "minima/fit_errors.hpp"

namespace rootsweep {
namespace {

using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

}  // namespace

double quantile_95(std::optional<double> dof) {
    if (dof && !(*dof > 0)) return NAN;
    const boost::math::students_t_distribution<double, InDoubles> student(dof.value_or(HUGE_VAL));
    return boost::math::quantile(student, 0.975);
}

double chance_above(double statistic, std::int64_t extra, std::optional<std::int64_t> dof) {
    if (std::isnan(statistic) || extra <= 0 || (dof && *dof <= 0)) return NAN;
    if (statistic <= 0 || std::isinf(statistic)) return statistic <= 0 ? 1 : 0;
    const auto first = static_cast<double>(extra);
    if (!dof)
        return cdf(complement(boost::math::chi_squared_distribution<double, InDoubles>(first), statistic));
    return cdf(complement(
        boost::math::fisher_f_distribution<double, InDoubles>(first, static_cast<double>(*dof)), statistic));
}

}  // namespace rootsweep
