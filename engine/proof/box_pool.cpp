#include "proof/box_pool.hpp"

#include <algorithm>
#include <cmath>

namespace rootsweep {
namespace {

constexpr std::size_t crowded_doubles = std::size_t{4} << 20;
constexpr double deepest_level = 4095;
/// Boxes within this share of every range are reported as one.
constexpr double finest_cover = 1.0 / 1024;

/// Halved first, since the width of a range such as [-1e308, 1e308] overflows.
double share_of(double low, double high, const Bounds& range) {
    const double whole = range.high / 2 - range.low / 2;
    return whole > 0 ? (high / 2 - low / 2) / whole : 1;
}

struct Cluster {
    std::span<const double*> members;
    Box hull;
    std::size_t longest_axis = 0;
    double extent = 0;  ///< Along that axis, as a share of its range.

    Cluster(std::span<const double*> records, const Box& domain)
        : members(records), hull(domain.size(), {HUGE_VAL, -HUGE_VAL}) {
        for (const double* record : members) {
            for (std::size_t axis = 0; axis < hull.size(); ++axis) {
                hull[axis].low = std::min(hull[axis].low, record[2 * axis]);
                hull[axis].high = std::max(hull[axis].high, record[2 * axis + 1]);
            }
        }
        for (std::size_t axis = 0; axis < hull.size() && members.size() > 1; ++axis) {
            const double share = share_of(hull[axis].low, hull[axis].high, domain[axis]);
            if (hull[axis].low == hull[axis].high || share <= extent) continue;
            extent = share;
            longest_axis = axis;
        }
    }

    /// Puts the members on the lower side of the longest axis first, and returns their number.
    std::size_t partition() const {
        const std::size_t axis = longest_axis;
        const double cut = hull[axis].low / 2 + hull[axis].high / 2;
        const auto upper = std::partition(members.begin(), members.end(), [&](const double* record) {
            return record[2 * axis] / 2 + record[2 * axis + 1] / 2 < cut;
        });
        const auto lower = static_cast<std::size_t>(upper - members.begin());
        return lower == 0 || lower == members.size() ? members.size() / 2 : lower;
    }
};

}  // namespace

Box box_of(std::span<const double> record) {
    Box box(record.size() / 2);
    for (std::size_t axis = 0; axis < box.size(); ++axis)
        box[axis] = {record[2 * axis], record[2 * axis + 1]};
    return box;
}

void append_record(Records& records, const Box& box, double last) {
    for (const Bounds& side : box) records.insert(records.end(), {side.low, side.high});
    records.push_back(last);
}

void BoxPool::add(std::span<const double> records) {
    for (; !records.empty(); records = records.subspan(record_size_), ++size_) {
        const std::span<const double> record = records.first(record_size_);
        const auto level = static_cast<std::size_t>(std::min(record.back(), deepest_level));
        if (level >= levels_.size()) levels_.resize(level + 1);
        levels_[level].insert(levels_[level].end(), record.begin(), record.end());
    }
}

void BoxPool::take(std::size_t count, Records& taken) {
    const bool crowded = size_ * record_size_ > crowded_doubles;
    const std::size_t wanted = std::min(count, size_) * record_size_;
    taken.clear();
    for (std::size_t visited = 0; taken.size() < wanted; ++visited) {
        Records& level = levels_[crowded ? levels_.size() - 1 - visited : visited];
        const std::size_t kept = level.size() - std::min(level.size(), wanted - taken.size());
        taken.insert(taken.end(), level.begin() + static_cast<std::ptrdiff_t>(kept), level.end());
        level.resize(kept);
        if (kept < level.capacity() / 4) level.shrink_to_fit();
    }
    size_ -= wanted / record_size_;
}

void BoxPool::move_to(BoxPool& other, std::size_t count) {
    Records taken;
    take(count, taken);
    other.add(taken);
}

double volume_share(const Records& boxes, const Box& domain) {
    double total = 0;
    for (std::size_t start = 0; start < boxes.size(); start += 2 * domain.size() + 1) {
        double share = 1;
        for (std::size_t axis = 0; axis < domain.size(); ++axis) {
            share *= share_of(boxes[start + 2 * axis], boxes[start + 2 * axis + 1], domain[axis]);
        }
        total += share;
    }
    return total;
}

std::vector<Box> cover(const Records& boxes, const Box& domain, std::size_t most) {
    if (boxes.empty()) return {};
    std::vector<const double*> records;
    for (std::size_t start = 0; start < boxes.size(); start += 2 * domain.size() + 1) {
        records.push_back(&boxes[start]);
    }
    std::vector<Cluster> clusters{Cluster(records, domain)};
    while (clusters.size() < most) {
        Cluster& longest =
            *std::max_element(clusters.begin(), clusters.end(),
                              [](const auto& a, const auto& b) { return a.extent < b.extent; });
        if (longest.extent < finest_cover) break;
        const std::span<const double*> members = longest.members;
        const std::size_t lower = longest.partition();
        longest = Cluster(members.first(lower), domain);
        clusters.emplace_back(members.subspan(lower), domain);
    }
    std::vector<Box> hulls;
    hulls.reserve(clusters.size());
    for (Cluster& cluster : clusters) hulls.push_back(std::move(cluster.hull));
    std::sort(hulls.begin(), hulls.end(), [](const Box& a, const Box& b) { return a[0].low < b[0].low; });
    return hulls;
}

}  // namespace rootsweep
