#include "io/colour.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace rootsweep {
namespace {

constexpr Rgb opaque = 0xff000000;
constexpr Rgb failed_colour = opaque | 0x14161a;
constexpr Rgb outside_colour = opaque | 0x4b4f58;
constexpr Rgb curve_colour = opaque | 0xe4e6ea;

/// Okabe and Ito's set, but for a deeper blue: without red cones, theirs comes close to their purple.
constexpr Rgb first_colours[] = {0x56b4e9, 0xe69f00, 0x009e73, 0xcc79a7, 0xf0e442, 0x2f55d4, 0xd55e00};
/// Points along viridis, whose lightness rises steadily.
constexpr Rgb ramp_stops[] = {0x440154, 0x46327e, 0x365c8d, 0x277f8e, 0x1fa187, 0x4ac16d, 0xa0da39, 0xfde725};

constexpr std::size_t palette_size = 4096;
constexpr int lowest_decade = -16;
constexpr int highest_decade = 4;
constexpr int residual_bias = 128;

using Channels = std::array<double, 3>;

Rgb pack(const Channels& channels) {
    Rgb colour = 0;
    for (const double channel : channels)
        colour = colour << 8 | static_cast<Rgb>(std::lround(std::clamp(channel, 0.0, 255.0)));
    return opaque | colour;
}

/// From Ottosson's Oklab, in which equal steps look equal.
Rgb from_oklch(double lightness, double chroma, double hue) {
    const double a = chroma * std::cos(hue);
    const double b = chroma * std::sin(hue);
    const auto cube = [](double value) { return value * value * value; };
    const double l = cube(lightness + 0.3963377774 * a + 0.2158037573 * b);
    const double m = cube(lightness - 0.1055613458 * a - 0.0638541728 * b);
    const double s = cube(lightness - 0.0894841775 * a - 1.2914855480 * b);
    Channels channels = {4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s,
                         -1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s,
                         -0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s};
    for (double& channel : channels)
        channel = 255 * (channel <= 0.0031308 ? 12.92 * channel : 1.055 * std::pow(channel, 1 / 2.4) - 0.055);
    return pack(channels);
}

// Irrational strides keep consecutive palette_slots far apart in lightness, which every viewer sees, as well
// as hue.
std::vector<Rgb> make_palette() {
    std::vector<Rgb> colours;
    for (const Rgb colour : first_colours) colours.push_back(opaque | colour);
    while (colours.size() < palette_size) {
        const auto stride = [&](double step) {
            return std::fmod(static_cast<double>(colours.size()) * step, 1);
        };
        colours.push_back(from_oklch(0.56 + 0.34 * stride(std::numbers::sqrt2),
                                     0.09 + 0.07 * stride(std::numbers::sqrt3),
                                     2 * std::numbers::pi * stride(std::numbers::phi)));
    }
    return colours;
}

const std::vector<Rgb>& palette() {
    static const std::vector<Rgb> colours = make_palette();
    return colours;
}

Rgb ramp_colour(double share) {
    constexpr int last = std::size(ramp_stops) - 1;
    const double position = std::clamp(share, 0.0, 1.0) * last;
    const int below = std::min(static_cast<int>(position), last - 1);
    const auto channel = [&](int shift) {
        return std::lerp(ramp_stops[below] >> shift & 255, ramp_stops[below + 1] >> shift & 255,
                         position - below);
    };
    return pack({channel(16), channel(8), channel(0)});
}

Rgb residual_colour(double decade) {
    return ramp_colour((decade - lowest_decade) / (highest_decade - lowest_decade));
}

/// Out of 256.
Rgb brightness(int iterations) {
    return static_cast<Rgb>(256 * (0.3 + 0.7 * std::exp(-std::max(iterations - 4, 0) / 16.0)));
}

Rgb dimmed(Rgb colour, Rgb brightness) {
    return opaque | ((colour & 0xff00ff) * brightness >> 8 & 0xff00ff) |
           ((colour & 0x00ff00) * brightness >> 8 & 0x00ff00);
}

bool converged(const Fate& fate) {
    return fate.outcome == Outcome::root || fate.outcome == Outcome::outside;
}

}  // namespace

template <>
std::span<const std::string_view> names_of<Colouring>() {
    static constexpr std::string_view names[] = {"root", "iterations", "residual", "failure"};
    return names;
}

Rgb root_colour(int slot) {
    return slot < 0 ? curve_colour : palette()[slot % palette_size];
}

Rgb outcome_colour(Outcome outcome) {
    static constexpr Rgb colours[outcome_count] = {0xdcdee2, 0x56b4e9, 0xe69f00, 0xd55e00,
                                                   0xcc79a7, 0x009e73, 0x23305e};
    return opaque | colours[static_cast<int>(outcome)];
}

Colourer::Colourer(Colouring colouring, int max_iterations, std::span<const int> palette_slots)
    : colouring_(colouring) {
    max_iterations = std::max(max_iterations, 2);
    if (colouring == Colouring::root) {
        for (const int slot : palette_slots) roots_.push_back(root_colour(slot));
        for (int count = 0; count <= max_iterations; ++count) ramp_.push_back(brightness(count));
    } else if (colouring == Colouring::iterations) {
        for (int count = 0; count <= max_iterations; ++count)
            ramp_.push_back(ramp_colour(std::log(std::max(count, 1)) / std::log(max_iterations)));
    } else if (colouring == Colouring::residual) {
        for (int exponent = -residual_bias; exponent < residual_bias; ++exponent)
            ramp_.push_back(residual_colour(exponent * std::log10(2.0)));
    }
}

void Colourer::paint_roots(std::span<const Fate> fates, Rgb* pixels) const {
    const Rgb* const by_slot = palette().data();
    const std::size_t most_iterations = ramp_.size() - 1;
    for (const Fate& fate : fates) {
        Rgb colour = fate.outcome == Outcome::outside ? outside_colour : failed_colour;
        if (fate.outcome == Outcome::root) {
            const auto id = static_cast<std::size_t>(fate.root);
            colour = fate.root < 0        ? curve_colour
                     : id < roots_.size() ? roots_[id]
                                          : by_slot[id % palette_size];
            colour = dimmed(colour, ramp_[std::min<std::size_t>(fate.iterations, most_iterations)]);
        }
        *pixels++ = colour;
    }
}

void Colourer::paint(std::span<const Fate> fates, Rgb* pixels) const {
    switch (colouring_) {
        case Colouring::root:
            paint_roots(fates, pixels);
            break;
        case Colouring::iterations:
            for (const Fate& fate : fates) {
                const std::size_t count = std::min<std::size_t>(fate.iterations, ramp_.size() - 1);
                *pixels++ = converged(fate) ? ramp_[count] : failed_colour;
            }
            break;
        case Colouring::residual:
            for (const Fate& fate : fates)
                *pixels++ = fate.outcome == Outcome::domain ? failed_colour
                                                            : ramp_[fate.log2_residual + residual_bias];
            break;
        case Colouring::failure:
            for (const Fate& fate : fates) *pixels++ = outcome_colour(fate.outcome);
            break;
    }
}

std::vector<LegendEntry> Colourer::legend() const {
    static constexpr const char* outcome_labels[outcome_count] = {
        "reached a root",    "converged outside", "stalled at a non-root", "diverged",
        "singular Jacobian", "left the domain",   "ran out of iterations"};
    const auto label_of = [](Outcome outcome) { return outcome_labels[static_cast<int>(outcome)]; };

    std::vector<LegendEntry> entries;
    switch (colouring_) {
        case Colouring::root:
            return {{outside_colour, label_of(Outcome::outside)}, {failed_colour, "did not converge"}};
        case Colouring::iterations:
            for (std::size_t count = 1; count<ramp_.size(); count *= ramp_.size()> 256 ? 4 : 2)
                entries.push_back({ramp_[count], count == 1 ? "1 step" : fmt::format("{} steps", count)});
            entries.push_back({failed_colour, "did not converge"});
            break;
        case Colouring::residual:
            for (int decade = lowest_decade; decade <= highest_decade; decade += 4)
                entries.push_back({residual_colour(decade), decade == 0 ? "1" : fmt::format("1e{}", decade)});
            entries.push_back({failed_colour, label_of(Outcome::domain)});
            break;
        case Colouring::failure:
            for (int outcome = 0; outcome < outcome_count; ++outcome)
                entries.push_back({outcome_colour(static_cast<Outcome>(outcome)), outcome_labels[outcome]});
            break;
    }
    return entries;
}

}  // namespace rootsweep
