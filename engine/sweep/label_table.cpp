#include "sweep/label_table.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

namespace rootsweep {
namespace {

using kernel::u32;

/// The share of its width by which the box is widened, so that a root on its edge reaches the judge.
template <class Scalar>
constexpr double edge_margin = sizeof(Scalar) == sizeof(double) ? 1e-6 : 1e-3;

constexpr std::size_t buckets_per_region = 8;
constexpr std::size_t most_buckets = 1 << 22;
/// The mean number of buckets that a region may be listed in.
constexpr double most_buckets_spanned = 16;
/// Floats cannot tell what lies inside a region narrower than this share of its position.
constexpr double narrowest_region_for_floats = 16 * std::numeric_limits<float>::epsilon();

template <class Scalar>
Scalar narrowed(double value) {
    constexpr double largest = std::numeric_limits<Scalar>::max();
    return static_cast<Scalar>(std::clamp(value, -largest, largest));
}

/// The projection of a region onto the line that is hashed, on which the box covers [0, 1].
struct Shadow {
    double low = 0;
    double high = 0;
    u32 region = 0;
};

bool floats_can_resolve(const Region& region) {
    for (std::size_t i = 0; i < region.centre.size(); ++i) {
        if (region.radius[i] < narrowest_region_for_floats * std::abs(region.centre[i])) return false;
    }
    return true;
}

/// A descent in floats stops where the value ceases to fall, which is much further from the minimum than in
/// doubles.
double radius_of(const Job& job, const Region& region, std::size_t i) {
    constexpr double widening = 64;
    constexpr double widest_share = 2e-3;
    const double radius = region.radius[i];
    if (!job.descends || job.iteration.precision != Precision::mixed) return radius;
    return std::max(radius, std::min(widening * radius, widest_share * std::abs(region.centre[i])));
}

template <class Scalar>
std::vector<Shadow> shadows_of(const Job& job, const std::vector<kernel::LabelAxis<Scalar>>& axes,
                               const std::vector<double>& weights) {
    constexpr double epsilon = std::numeric_limits<Scalar>::epsilon();
    std::vector<Shadow> shadows;
    for (u32 position = 0; position < job.regions.size(); ++position) {
        const Region& region = job.regions[position];
        // Left out, its endpoints become candidates and are finished in doubles.
        if (job.iteration.precision == Precision::mixed && !job.descends && !floats_can_resolve(region))
            continue;
        double middle = 0;
        double reach = 2 * epsilon * static_cast<double>(axes.size() + 2);
        for (std::size_t i = 0; i < axes.size(); ++i) {
            middle += (region.centre[i] - axes[i].low) * weights[i];
            reach += (radius_of(job, region, i) + 2 * epsilon * std::abs(region.centre[i])) * weights[i];
        }
        shadows.push_back({std::max(0.0, middle - reach), std::clamp(middle + reach, 0.0, 1.01), position});
    }
    std::stable_sort(shadows.begin(), shadows.end(),
                     [](const Shadow& a, const Shadow& b) { return a.high - a.low < b.high - b.low; });
    return shadows;
}

/// Lists each region in every bucket that its shadow falls on. Returns the number of buckets.
template <class Scalar>
u32 add_buckets(kernel::LabelTable<Scalar>& table, Tables& tables, const std::vector<Shadow>& shadows) {
    double total_width = 0;
    for (const Shadow& shadow : shadows) total_width += std::max(0.0, shadow.high - shadow.low);
    auto buckets = static_cast<u32>(
        std::bit_ceil(std::clamp<std::size_t>(buckets_per_region * shadows.size(), 64, most_buckets)));
    while (buckets > 1 &&
           total_width * buckets > most_buckets_spanned * static_cast<double>(shadows.size() + 64))
        buckets /= 2;
    table.bucket_mask = buckets - 1;

    const auto each_listing = [&](const auto& visit) {
        for (const Shadow& shadow : shadows) {
            if (shadow.low > shadow.high) continue;
            const auto last = static_cast<u32>(shadow.high * buckets);
            for (auto cell = static_cast<u32>(shadow.low * buckets); cell <= last; ++cell)
                visit(cell & table.bucket_mask, shadow.region);
        }
    };
    std::vector<u32> starts(buckets + 1);
    each_listing([&](u32 bucket, u32 /*region*/) { ++starts[bucket + 1]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<u32> members(starts.back());
    std::vector<u32> ends = starts;
    each_listing([&](u32 bucket, u32 region) { members[ends[bucket]++] = region; });
    tables.add(table.bucket_starts, starts);
    tables.add(table.members, members);
    return buckets;
}

}  // namespace

template <class Scalar>
void describe_labels(kernel::LabelTable<Scalar>& table, Tables& tables, const Problem& problem,
                     const Job& job) {
    table.enabled = job.labels;
    std::vector<kernel::LabelAxis<Scalar>> axes;
    std::vector<double> weights;
    for (const Unknown& unknown : problem.system().unknowns) {
        const Range& range = unknown.range;
        // An open range is finite all the same, since a region's key is measured from its low end.
        const double margin = (unknown.is_open ? 1e150 : 0) + edge_margin<Scalar> * range.width() +
                              4 * std::numeric_limits<Scalar>::epsilon() * std::abs(range.low.value);
        axes.push_back({.low = narrowed<Scalar>(range.low.value - margin),
                        .high = narrowed<Scalar>(range.high.value + margin),
                        .period_start = narrowed<Scalar>(range.low.value),
                        .period = narrowed<Scalar>(unknown.periodic ? range.width() : 0)});
        table.has_period = table.has_period || unknown.periodic;
        // Unrelated weights keep roots that are each other's mirror images apart.
        const double share = 0.1 + 0.9 * std::fmod(std::sqrt(2 + 37.7 * static_cast<double>(axes.size())), 1);
        const double width = static_cast<double>(axes.back().high) - axes.back().low;
        weights.push_back(std::isnormal(width) ? share / (problem.unknown_count() * width) : 0);
    }

    const u32 buckets = add_buckets(table, tables, shadows_of(job, axes, weights));
    for (std::size_t i = 0; i < axes.size(); ++i) axes[i].key_weight = narrowed<Scalar>(weights[i] * buckets);
    tables.add(table.axes, axes);

    std::vector<kernel::Extent<Scalar>> extents;
    std::vector<kernel::RegionLabel> labels;
    for (const Region& region : job.regions) {
        for (std::size_t i = 0; i < axes.size(); ++i) {
            extents.push_back({narrowed<Scalar>(region.centre[i] - radius_of(job, region, i)),
                               narrowed<Scalar>(region.centre[i] + radius_of(job, region, i))});
        }
        labels.push_back({region.label.root, region.label.outcome, region.takes_unconverged});
        table.takes_unconverged = table.takes_unconverged || region.takes_unconverged;
    }
    tables.add(table.extents, extents);
    tables.add(table.labels, labels);
}

template void describe_labels(kernel::LabelTable<float>&, Tables&, const Problem&, const Job&);
template void describe_labels(kernel::LabelTable<double>&, Tables&, const Problem&, const Job&);

}  // namespace rootsweep
