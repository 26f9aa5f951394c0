#include "roots/findings.hpp"

#include <cmath>

#include "roots/judge/exclusion_test.hpp"
#include "roots/judge/placement.hpp"

namespace rootsweep {
namespace {

using Kind = Judgement::Kind;

// These keep memory from growing with the starts. Beyond them, endpoints are still labelled, only more
// slowly.
constexpr std::size_t most_other_entries = 1 << 16;
constexpr std::size_t most_spare_regions = 1 << 12;
constexpr std::size_t most_samples = 32;

std::vector<double> times(std::vector<double> values, double factor) {
    for (double& value : values) value *= factor;
    return values;
}

/// The radii of a box around the rounded root that lies within its uniqueness box; empty without one.
std::vector<double> uniqueness_radii(const Root& root) {
    std::vector<double> radii;
    const bool precise = root.precise && !root.precise->unique_in.empty();
    for (std::size_t i = 0; i < root.x.size() && (precise || !root.unique_in.empty()); ++i) {
        const Bounds box = precise ? root.precise->unique_in[i].bounds() : root.unique_in[i];
        const double low = std::nextafter(box.low, HUGE_VAL);
        const double high = std::nextafter(box.high, -HUGE_VAL);
        radii.push_back(0.99 * std::max(0.0, std::min(root.x[i] - low, high - root.x[i])));
    }
    return radii;
}

/// In many unknowns, the wide regions of thousands of roots have shadows that all overlap, and each look in
/// the index would visit most of them. Far narrower ones still hold every converged endpoint.
void narrow_in_a_crowd(const Problem& problem, const Root& root, std::size_t crowd,
                       std::vector<double>& radii) {
    constexpr std::size_t smallest_crowd = 256;
    constexpr std::size_t fewest_unknowns = 6;
    if (crowd < smallest_crowd || radii.size() < fewest_unknowns || root.precise || root.enclosure.empty())
        return;
    const std::vector<double> scales = scales_at(problem, root.x);
    for (std::size_t i = 0; i < radii.size(); ++i) {
        const double blur = root.enclosure[i].high - root.enclosure[i].low;
        radii[i] = std::min(radii[i], std::max({radii[i] / 32, 0x1p-17 * scales[i], 0x1p16 * blur}));
    }
}

}  // namespace

Findings::Findings(const Problem& problem) : problem_(problem), index_(problem) {}

std::optional<int> Findings::region_at(std::span<const double> point, Evidence weakest) const {
    for (const int region : index_.holding(point)) {
        if (evidence_[region] <= weakest) return region;
    }
    return std::nullopt;
}

std::optional<Label> Findings::find(const Root& root) const {
    for (const int region : index_.holding(root.x)) {
        const Label& label = regions()[region].label;
        if (label.tally < 0 || is_minimum(label)) continue;
        if (same_root(problem_, entries_[label.tally].root, root)) return label;
    }
    return std::nullopt;
}

std::optional<Label> Findings::irregular_near(std::span<const double> point, double distance) const {
    const std::vector<double> scales = scales_at(problem_, point);
    std::optional<Label> nearest;
    for (const int position : irregular_) {
        const Entry& entry = entries_[position];
        const double apart = scaled_distance(index_.image_near(entry.root.x, point), point, scales);
        if (apart >= distance) continue;
        distance = apart;
        nearest = entry.label;
    }
    return nearest;
}

Label Findings::append(Kind kind, Root root) {
    Label label{.outcome = kind == Kind::outside ? Outcome::outside : Outcome::stalled};
    if (kind == Kind::root || kind == Kind::solution_set) {
        label.outcome = Outcome::root;
    } else if (++other_count_ > most_other_entries) {
        return label;
    }
    if (kind == Kind::root) label.root = root.id = static_cast<int>(root_count_++);
    label.tally = static_cast<int>(entries_.size());
    entries_.push_back({kind, std::move(root), label});
    return label;
}

void Findings::add_region(Region region, Evidence evidence) {
    index_.add(std::move(region));
    evidence_.push_back(evidence);
}

bool Findings::has_room_for_regions() const {
    return spare_regions_ < most_spare_regions + 4 * root_count_;
}

void Findings::add_spare_region(Region region, Evidence evidence) {
    if (!has_room_for_regions()) return;
    ++spare_regions_;
    add_region(std::move(region), evidence);
}

Label Findings::add(Judgement judgement, double clear_radius) {
    const Label label = append(judgement.kind, std::move(judgement.root));
    if (label.tally < 0) return label;
    Entry& entry = entries_.back();
    Region region{entry.root.x, uniqueness_radii(entry.root), label};
    const bool unique = !region.radius.empty();
    narrow_in_a_crowd(problem_, entry.root, regions().size(), region.radius);
    if (!unique) region.radius = times(scales_at(problem_, region.centre), clear_radius);
    if (entry.root.precise) irregular_.push_back(label.tally);
    region.takes_unconverged = entry.takes_unconverged = entry.root.precise && entry.kind != Kind::rejected;
    add_region(std::move(region), unique ? Evidence::uniqueness : Evidence::attraction);
    return label;
}

Label Findings::add_minimum(int id, const std::vector<double>& x) {
    const auto [known, is_new] = minima_.try_emplace(id);
    Label& label = known->second;
    if (is_new) label = append(Kind::minimum, {});
    // Pictures tell minima apart only where they are what one looks for.
    if (is_new && problem_.equation_count() > problem_.unknown_count())
        label.root = no_root - static_cast<int>(minima_.size());
    if (label.tally < 0 || (!is_new && (!has_room_for_regions() || region_at(x, Evidence::attraction))))
        return label;
    const double radius = std::max(1e-13, root_free_radius(problem_, x, 1e-4, 1e-13));
    spare_regions_ += is_new ? 0 : 1;
    add_region({x, times(scales_at(problem_, x), radius), label}, Evidence::attraction);
    return label;
}

Label Findings::add_sample(int dimension, const std::vector<double>& x) {
    const auto [position, is_new] = sets_.try_emplace(dimension);
    Set& set = position->second;
    if (is_new) set.label = append(Kind::solution_set, {});
    if (set.samples.size() < most_samples &&
        std::find(set.samples.begin(), set.samples.end(), x) == set.samples.end()) {
        set.samples.push_back(x);
    }
    return set.label;
}

Label Findings::set_label(int dimension) const {
    return sets_.at(dimension).label;
}

bool Findings::is_minimum(const Label& label) const {
    return label.tally >= 0 && entries_[label.tally].kind == Kind::minimum;
}

void Findings::add_alias(std::span<const double> endpoint, const Label& label) {
    constexpr double widest_alias = 0x1p-8;
    if (label.tally < 0 || region_at(endpoint, Evidence::rejection)) return;
    const Entry& entry = entries_[label.tally];
    const std::vector<double> scales = scales_at(problem_, endpoint);
    const double distance = scaled_distance(index_.image_near(entry.root.x, endpoint), endpoint, scales);
    add_spare_region({{endpoint.begin(), endpoint.end()},
                      times(scales, std::min(distance / 2, widest_alias)),
                      label,
                      entry.takes_unconverged},
                     Evidence::attraction);
}

void Findings::add_image(int region, std::span<const double> point) {
    const std::vector<double> centre = index_.image_near(regions()[region].centre, point);
    if (centre == regions()[region].centre) return;
    const std::vector<int> holding = index_.holding(point);
    if (std::any_of(holding.begin(), holding.end(),
                    [&](int other) { return regions()[other].centre == centre; })) {
        return;
    }
    Region image = regions()[region];
    image.centre = centre;
    add_spare_region(std::move(image), evidence_[region]);
}

void Findings::add_rejection(std::span<const double> endpoint, std::vector<double> radius,
                             const Label& label) {
    add_spare_region({{endpoint.begin(), endpoint.end()}, std::move(radius), label}, Evidence::rejection);
}

void Findings::add_hits(const Label& label, std::uint64_t hits) {
    if (label.tally >= 0) entries_[label.tally].root.hits += hits;
}

std::vector<Root> Findings::points_of(Kind kind) const {
    std::vector<Root> roots;
    for (const Entry& entry : entries_) {
        if (entry.kind == kind) roots.push_back(entry.root);
    }
    std::sort(roots.begin(), roots.end(), [](const Root& a, const Root& b) {
        if (a.x != b.x || !a.precise || !b.precise) return std::tie(a.x, a.id) < std::tie(b.x, b.id);
        const RealVector& first = a.precise->limit.x;
        const RealVector& second = b.precise->limit.x;
        return std::lexicographical_compare(
            first.begin(), first.end(), second.begin(), second.end(),
            [](const Real& p, const Real& q) { return mpfr_less_p(p, q) != 0; });
    });
    return roots;
}

std::map<int, std::uint64_t> Findings::hits_of_minima() const {
    std::map<int, std::uint64_t> hits;
    for (const auto& [id, label] : minima_) hits[id] = label.tally < 0 ? 0 : entries_[label.tally].root.hits;
    return hits;
}

std::vector<SolutionSet> Findings::solution_sets() const {
    std::vector<SolutionSet> sets;
    for (const auto& [dimension, set] : sets_) {
        sets.push_back({dimension, set.samples, entries_[set.label.tally].root.hits});
        std::sort(sets.back().samples.begin(), sets.back().samples.end());
    }
    return sets;
}

}  // namespace rootsweep
