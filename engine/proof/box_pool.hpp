#pragma once

#include <span>
#include <vector>

#include "arithmetic/bounds.hpp"

namespace rootsweep {

/// Boxes as the kernel's records (interval::record_size), one after another.
using Records = std::vector<double>;

Box box_of(std::span<const double> record);
void append_record(Records& records, const Box& box, double last);

/// The boxes that wait for the kernel. It hands out the least split ones first, so that no corner of the
/// search box holds up the rest. Once it is crowded it hands out the most split, which are soonest finished:
/// that bounds its size as depth-first search does.
class BoxPool {
public:
    explicit BoxPool(int unknowns) : record_size_(2 * unknowns + 1) {}

    void add(std::span<const double> records);
    /// Replaces `taken` by at most `count` boxes.
    void take(std::size_t count, Records& taken);
    /// Moves the boxes that `take` would give.
    void move_to(BoxPool& other, std::size_t count);

    std::size_t size() const { return size_; }
    /// Grouped by the number of splits.
    const std::vector<Records>& levels() const { return levels_; }

private:
    std::size_t record_size_;
    std::size_t size_ = 0;
    std::vector<Records> levels_;
};

/// The share of `domain`'s volume that the boxes take up. They must not overlap.
double volume_share(const Records& boxes, const Box& domain);

/// At most `most` boxes that together cover all the given ones, and keep distant clusters apart.
std::vector<Box> cover(const Records& boxes, const Box& domain, std::size_t most);

}  // namespace rootsweep
