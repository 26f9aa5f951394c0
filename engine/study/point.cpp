#include "study/point.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace rootsweep {

int PointResult::stable_count() const {
    return static_cast<int>(std::ranges::count_if(roots, [](const PointRoot& root) {
        return root.spectrum && root.spectrum->stability == Stability::stable;
    }));
}

SetOutcome SetOutcome::of(bool has_root, bool non_isolated, const OutcomeCounts& starts) {
    if (has_root || non_isolated) return {Outcome::root, non_isolated};
    const auto commonest = std::max_element(starts.begin() + 1, starts.end());
    return {*commonest == 0 ? Outcome::limit : static_cast<Outcome>(commonest - starts.begin())};
}

std::string_view name_of(SetOutcome outcome) {
    return outcome.non_isolated ? "non_isolated" : name_of(outcome.main);
}

void PointResult::sort_roots() {
    std::ranges::sort(roots, {}, &PointRoot::x);
}

void for_each_block(std::size_t count, int threads,
                    const std::function<void(std::size_t, std::size_t)>& body) {
    constexpr std::size_t blocks_per_thread = 4;
    const std::size_t blocks =
        std::min(count, blocks_per_thread * (threads > 0 ? threads : available_threads()));
    parallel_for(blocks, threads,
                 [&](std::size_t block) { body(count * block / blocks, count * (block + 1) / blocks); });
}

}  // namespace rootsweep
