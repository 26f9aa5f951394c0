#include "cluster/share.hpp"
#include "model/objective.hpp"

namespace rootsweep::cluster {

bool is_dealt_with_its_data(const Problem& problem) {
    return problem.data() && problem.data()->fits > 0;
}

bool has_dear_starts(const Problem& problem) {
    const auto& objective = problem.system().objective;
    return is_dealt_with_its_data(problem) || (objective && objective->simulation);
}

Share share_for(const Problem& problem, const Job& job, IndexRange range) {
    if (!is_dealt_with_its_data(problem)) return {range};
    const std::uint64_t each = job.points.starts_per_point;
    const std::uint64_t first = range.first / each;
    const IndexRange fits{first, (range.end() - 1) / each + 1 - first};
    return {{range.first - first * each, range.count},
            std::make_shared<const Data>(part_of(*problem.data(), fits.first, fits.count)),
            first * each};
}

}  // namespace rootsweep::cluster
