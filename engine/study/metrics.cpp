#include "study/metrics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"

namespace rootsweep {
namespace {

constexpr int largest_box = 64;
constexpr int largest_distance = 16;
// Longer distances feel the size of the basins more than their boundary.
constexpr int widths_per_distance = 32;
/// A boundary pixel touches the basins within this many pixels.
constexpr int wada_reach = 4;

BasinShare share_of(int root, std::uint64_t pixels, std::uint64_t all) {
    constexpr double z = 1.959963984540054;
    const auto n = static_cast<double>(all);
    const double share = static_cast<double>(pixels) / n;
    const double centre = (share + z * z / (2 * n)) / (1 + z * z / n);
    const double half = z * std::sqrt(share * (1 - share) / n + z * z / (4 * n * n)) / (1 + z * z / n);
    return {root, pixels, share, std::max(0.0, centre - half), std::min(1.0, centre + half)};
}

/// Least squares on the logarithms.
void fit_exponent(BasinMetrics& metrics) {
    double n = 0, sum_x = 0, sum_y = 0, sum_xx = 0, sum_xy = 0;
    for (const Uncertainty& point : metrics.uncertainty) {
        if (point.share == 0) continue;
        const double x = std::log(point.distance);
        const double y = std::log(point.share);
        n += 1;
        sum_x += x;
        sum_y += y;
        sum_xx += x * x;
        sum_xy += x * y;
    }
    if (n < 2) return;
    const double slope = (n * sum_xy - sum_x * sum_y) / (n * sum_xx - sum_x * sum_x);
    metrics.uncertainty_exponent = slope;
    metrics.uncertainty_prefactor = std::exp((sum_y - slope * sum_x) / n);
}

/// Calls `visit(label, length)` for each run of equal labels.
template <class Visit>
void for_each_run(const int* first, const int* last, Visit visit) {
    while (first != last) {
        const int label = *first;
        const int* const end = std::find_if(first, last, [label](int other) { return other != label; });
        visit(label, end - first);
        first = end;
    }
}

std::uint64_t count_unlike(const int* a, const int* b, int length) {
    std::uint64_t unlike = 0;
    for (int x = 0; x < length; ++x) unlike += a[x] != b[x] ? 1 : 0;
    return unlike;
}

}  // namespace

BasinMeter::BasinMeter(int width, int box)
    : width_(width), box_(box), kept_rows_(std::max({box, largest_distance + 1, 2 * wada_reach + 1})) {
    if (box < 2 || box > largest_box) {
        throw InputError(
            fmt::format("the entropy's boxes must be 2 to {} pixels a side, not {}", largest_box, box));
    }
    labels_.resize(static_cast<std::size_t>(width) * kept_rows_);
    const int longest = std::clamp(width / widths_per_distance, 2, largest_distance);
    for (int distance = 1; distance <= longest; distance *= 2) pairs_.push_back({distance});
}

const int* BasinMeter::row(std::int64_t y) const {
    return labels_.data() + y % kept_rows_ * width_;
}

void BasinMeter::add(std::span<const Fate> fates) {
    while (!fates.empty()) {
        const std::size_t taken = std::min<std::size_t>(fates.size(), width_ - column_);
        std::ranges::transform(fates.first(taken), labels_.begin() + rows_ % kept_rows_ * width_ + column_,
                               [](Fate fate) { return fate.outcome == Outcome::root ? fate.root : no_root; });
        fates = fates.subspan(taken);
        column_ += static_cast<int>(taken);
        if (column_ == width_) finish_row();
    }
}

void BasinMeter::finish_row() {
    for_each_run(row(rows_), row(rows_) + width_, [&](int label, auto length) { pixels_[label] += length; });
    count_pairs();
    if ((rows_ + 1) % box_ == 0) count_boxes();
    if (rows_ >= 2 * wada_reach) count_boundary();
    ++rows_;
    column_ = 0;
}

void BasinMeter::count_pairs() {
    const int* const latest = row(rows_);
    for (Pairs& pairs : pairs_) {
        if (pairs.distance < width_) {
            pairs.all += width_ - pairs.distance;
            pairs.unlike += count_unlike(latest, latest + pairs.distance, width_ - pairs.distance);
        }
        if (pairs.distance <= rows_) {
            pairs.all += width_;
            pairs.unlike += count_unlike(latest, row(rows_ - pairs.distance), width_);
        }
    }
}

void BasinMeter::count_boxes() {
    std::vector<int> inside;
    for (int left = 0; left + box_ <= width_; left += box_) {
        ++boxes_;
        inside.clear();
        for (int up = 0; up < box_; ++up) {
            const int* const first = row(rows_ - up) + left;
            inside.insert(inside.end(), first, first + box_);
        }
        if (std::ranges::count(inside, inside.front()) == std::ssize(inside)) continue;
        ++boundary_boxes_;
        std::ranges::sort(inside);
        for_each_run(inside.data(), inside.data() + inside.size(), [&](int, auto length) {
            const double share = static_cast<double>(length) / (box_ * box_);
            entropy_sum_ -= share * std::log(share);
        });
    }
}

void BasinMeter::count_boundary() {
    const std::int64_t y = rows_ - wada_reach;
    const int* const above = row(y - 1);
    const int* const here = row(y);
    const int* const below = row(y + 1);
    std::vector<int> nearby;
    for (int x = wada_reach; x + wada_reach < width_; ++x) {
        const int label = here[x];
        if (here[x - 1] == label && here[x + 1] == label && above[x] == label && below[x] == label) continue;
        nearby.clear();
        for (int down = -wada_reach; down <= wada_reach; ++down) {
            const int* const middle = row(y + down) + x;
            for_each_run(middle - wada_reach, middle + wada_reach + 1, [&](int other, auto) {
                if (other != no_root && std::ranges::count(nearby, other) == 0) nearby.push_back(other);
            });
        }
        ++boundary_by_basins_nearby_[nearby.size()];
    }
}

BasinMetrics BasinMeter::metrics() const {
    BasinMetrics metrics{.box = box_};
    for (const auto& [root, pixels] : pixels_)
        metrics.shares.push_back(share_of(root, pixels, rows_ * width_));
    if (boxes_ > 0) metrics.entropy = entropy_sum_ / static_cast<double>(boxes_);
    if (boundary_boxes_ > 0) metrics.boundary_entropy = entropy_sum_ / static_cast<double>(boundary_boxes_);

    for (const Pairs& pairs : pairs_) {
        if (pairs.all == 0) continue;
        metrics.uncertainty.push_back(
            {pairs.distance, static_cast<double>(pairs.unlike) / static_cast<double>(pairs.all)});
    }
    fit_exponent(metrics);

    const std::size_t basins = pixels_.size() - pixels_.count(no_root);
    double boundary = 0;
    double touching_all = 0;
    for (const auto& [nearby, pixels] : boundary_by_basins_nearby_) {
        boundary += static_cast<double>(pixels);
        if (nearby == basins) touching_all = static_cast<double>(pixels);
    }
    if (boundary > 0 && basins >= 2) metrics.wada = touching_all / boundary;
    return metrics;
}

}  // namespace rootsweep
