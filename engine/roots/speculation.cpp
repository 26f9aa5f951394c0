#include "roots/speculation.hpp"

#include "roots/recorder.hpp"

namespace rootsweep {

std::optional<int> destination_of(const Findings& known, std::span<const double> x) {
    const std::optional<int> region = known.region_at(x, Evidence::attraction);
    // A minimum's region says nothing of where Newton's method goes from there.
    return region && !known.is_minimum(known.regions()[*region].label) ? region : std::nullopt;
}

SpeculativeResult speculate(const Problem& problem, const std::vector<double>& x, double reach,
                            const Findings* known, const JudgeOptions& options, bool seeks_cluster) {
    const Stop& stop = options.stop;
    SpeculativeResult result;
    result.judgement = judge_carefully(problem, x, reach, options, [&](std::span<const double> point) {
        if (result.met_a_region) return true;
        result.path.emplace_back(point.begin(), point.end());
        return result.met_a_region = known != nullptr && destination_of(*known, point);
    });
    const Root& root = result.judgement.root;
    if (seeks_cluster && !result.met_a_region && root.precise && result.judgement.dimension == 0 &&
        !stop.due() && (known == nullptr || !known->find(root)))
        result.cluster = cluster_search_if_required(problem, root, stop);
    return result;
}

}  // namespace rootsweep
