#include "roots/postponed.hpp"

#include "arithmetic/real.hpp"
#include "base/floating_point.hpp"
#include "base/interruption.hpp"

namespace rootsweep {

void Postponed::add(const std::vector<double>& x) {
    points_.insert(points_.end(), x.begin(), x.end());
    if (begun_.size() >= threads_ || begun_.contains(x)) return;
    begun_[x] = std::async(std::launch::async, [this, x, stop = Stop(cancel_.get_token())] {
        const FloatingPointScope scope(FE_DFL_ENV);
        const Interruptible interruptible(stop);
        SpeculativeResult result = speculate(problem_, x, usual_reach, nullptr, {.stop = stop});
        mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
        return result;
    });
}

std::optional<SpeculativeResult> Postponed::take_result(const std::vector<double>& x, const Stop& stop) {
    const auto begun = begun_.find(x);
    if (begun == begun_.end() || !begun->second.valid() || !wait_for(begun->second, stop))
        return std::nullopt;
    return begun->second.get();
}

}  // namespace rootsweep
