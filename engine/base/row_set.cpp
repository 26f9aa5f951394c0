#include "base/row_set.hpp"

#include <algorithm>

namespace rootsweep {

void RowSet::add(std::uint64_t first, std::uint64_t last) {
    const auto from =
        std::ranges::partition_point(runs_, [&](const Run& run) { return run.last + 1 < first; });
    auto to = from;
    for (; to != runs_.end() && to->first <= last + 1; ++to) {
        first = std::min(first, to->first);
        last = std::max(last, to->last);
    }
    runs_.insert(runs_.erase(from, to), {first, last});
}

void RowSet::remove(std::uint64_t row) {
    if (!contains(row)) return;
    const auto place = std::ranges::lower_bound(runs_, row, {}, &Run::last);
    const Run run = *place;
    runs_.erase(place);
    if (run.first < row) add(run.first, row - 1);
    if (row < run.last) add(row + 1, run.last);
}

bool RowSet::contains(std::uint64_t row) const {
    const auto run = std::ranges::lower_bound(runs_, row, {}, &Run::last);
    return run != runs_.end() && run->first <= row;
}

std::uint64_t RowSet::size() const {
    std::uint64_t count = 0;
    for (const Run& run : runs_) count += run.last - run.first + 1;
    return count;
}

std::string RowSet::text() const {
    std::string list;
    for (const auto& [first, last] : runs_) {
        list += (list.empty() ? "" : ", ") + std::to_string(first);
        if (last > first) list += (last == first + 1 ? ", " : "..") + std::to_string(last);
    }
    return list;
}

}  // namespace rootsweep
