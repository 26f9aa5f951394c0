#include <boost/math/distributions/students_t.hpp>

#include "minima/fit_errors.hpp"

namespace rootsweep {

double quantile_95(std::optional<std::int64_t> dof) {
    using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    if (dof && *dof <= 0) return NAN;
    const boost::math::students_t_distribution<double, Policy> student(dof ? static_cast<double>(*dof)
                                                                           : HUGE_VAL);
    return boost::math::quantile(student, 0.975);
}

}  // namespace rootsweep
