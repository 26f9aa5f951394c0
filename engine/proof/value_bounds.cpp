#include "proof/value_bounds.hpp"

#include <algorithm>
#include <cmath>

#include "kernel/interval/squares.hpp"
#include "proof/host_workspace.hpp"

namespace rootsweep {

bool narrow_to_ceiling(const Constraints& constraints, Box& box) {
    Records record;
    append_record(record, box, 0);
    HostWorkspace memory(constraints);
    const interval::Workspace work = memory.holding(record.data());
    // Each pass may bound one more unknown.
    for (std::size_t pass = 0; pass <= box.size(); ++pass) {
        if (!propagate(work)) return false;
    }
    box = box_of({work.ranges().first, 2 * box.size()});
    return true;
}

double lowest_value(const Constraints& constraints, const Records& boxes, const Box& domain) {
    constexpr std::size_t most_steps = 4'000'000;
    constexpr std::size_t most_hulls = 2048;
    const std::size_t record_size = interval::record_size(constraints.sizes.unknowns);
    const std::size_t affordable = std::max<std::size_t>(most_steps / constraints.sizes.value_steps, 1);
    Records hulls;
    if (boxes.size() > affordable * record_size) {
        for (const Box& hull : cover(boxes, domain, std::min(affordable, most_hulls)))
            append_record(hulls, hull, 0);
    }
    const Records& tried = hulls.empty() ? boxes : hulls;
    HostWorkspace memory(constraints);
    double lowest = HUGE_VAL;
    for (std::size_t start = 0; start < tried.size(); start += record_size) {
        const interval::Workspace work = memory.holding(&tried[start]);
        const auto low = [&] { return work.ranges().get(work.sizes.value).low; };
        if (!propagate(work) || low() >= lowest) continue;
        if (!work.sizes.relaxes || (relax(work) && interval::Squares(work).tighten()))
            lowest = std::min(lowest, low());
    }
    return lowest;
}

}  // namespace rootsweep
