#include "report/colour.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace rootsweep {
namespace {

constexpr Rgb opaque = 0xff000000;
constexpr Rgb escaped_colour = 0xff3b4252;
constexpr Rgb failed_colour = opaque | 0x14161a;
constexpr Rgb outside_colour = opaque | 0x4b4f58;
constexpr Rgb curve_colour = opaque | 0xe4e6ea;

/// The standard palette is Okabe and Ito's set, but for a deeper blue: without red cones, theirs comes close
/// to their purple.
constexpr Rgb first_colours[][7] = {{0x56b4e9, 0xe69f00, 0x009e73, 0xcc79a7, 0xf0e442, 0x2f55d4, 0xd55e00},
                                    {0xf03b30, 0x2f7bff, 0x2fc94f, 0xffd60a, 0xb558f0, 0x19d3e0, 0xff8f1f},
                                    {0xa9cdf0, 0xf8c79c, 0xb3e0b0, 0xe6b8dc, 0xf7f0ac, 0xbdb8f0, 0xf2aaa4},
                                    {0xf4f4f4, 0x7c7c7c, 0xb8b8b8, 0x5e5e5e, 0xd6d6d6, 0x9a9a9a, 0x6d6d6d}};
/// For each palette, points along its ramp. The first is viridis.
constexpr Rgb ramp_stops[][8] = {
    {0x440154, 0x46327e, 0x365c8d, 0x277f8e, 0x1fa187, 0x4ac16d, 0xa0da39, 0xfde725},
    {0x1c1060, 0x52129a, 0x8a1a9e, 0xbb3a82, 0xe0615e, 0xf6903c, 0xfcc428, 0xf6f64a},
    {0x4f628f, 0x5f7fa8, 0x729cba, 0x8bb7c4, 0xaacdc9, 0xccdfce, 0xe9edd6, 0xfff9e2},
    {0x404040, 0x5a5a5a, 0x747474, 0x8e8e8e, 0xa8a8a8, 0xc2c2c2, 0xdcdcdc, 0xf6f6f6}};
/// For each palette, how much of the full chroma its later colours have.
constexpr double chroma_shares[] = {1, 1.4, 0.55, 0};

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
std::vector<Rgb> make_palette(Palette palette) {
    const auto which = static_cast<std::size_t>(palette);
    std::vector<Rgb> colours;
    for (const Rgb colour : first_colours[which]) colours.push_back(opaque | colour);
    while (colours.size() < palette_size) {
        const auto stride = [&](double step) {
            return std::fmod(static_cast<double>(colours.size()) * step, 1);
        };
        colours.push_back(from_oklch(0.56 + 0.34 * stride(std::numbers::sqrt2),
                                     chroma_shares[which] * (0.09 + 0.07 * stride(std::numbers::sqrt3)),
                                     2 * std::numbers::pi * stride(std::numbers::phi)));
    }
    return colours;
}

const std::vector<Rgb>& colours_of(Palette palette) {
    static const std::vector<Rgb> standard = make_palette(Palette::standard);
    if (palette == Palette::standard) return standard;
    static const std::array others{make_palette(Palette::vivid), make_palette(Palette::pastel),
                                   make_palette(Palette::grey)};
    return others[static_cast<std::size_t>(palette) - 1];
}

Rgb residual_colour(double decade, Palette palette) {
    return ramp_colour((decade - lowest_decade) / (highest_decade - lowest_decade), palette);
}

/// Out of 256.
Rgb brightness(double iterations) {
    return static_cast<Rgb>(256 * (0.3 + 0.7 * std::exp(-std::max(iterations - 4, 0.0) / 16)));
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

template <>
std::span<const std::string_view> names_of<Palette>() {
    static constexpr std::string_view names[] = {"standard", "vivid", "pastel", "grey"};
    return names;
}

Rgb root_colour(int slot, Palette palette) {
    return slot < 0 ? curve_colour : colours_of(palette)[slot % palette_size];
}

Rgb minimum_colour(int id, Palette palette) {
    return root_colour(id, palette == Palette::grey     ? palette
                           : palette == Palette::pastel ? Palette::vivid
                                                        : Palette::pastel);
}

Rgb cycle_colour(int id) {
    return id == 0 ? 0xffffffff : 0xffc0c0c0 + (root_colour(id, Palette::vivid) >> 2 & 0x3f3f3f);
}

Rgb ramp_colour(double share, Palette palette) {
    const auto& stops = ramp_stops[static_cast<std::size_t>(palette)];
    constexpr int last = std::size(ramp_stops[0]) - 1;
    const double position = std::clamp(share, 0.0, 1.0) * last;
    const int below = std::min(static_cast<int>(position), last - 1);
    const auto channel = [&](int shift) {
        return std::lerp(stops[below] >> shift & 255, stops[below + 1] >> shift & 255, position - below);
    };
    return pack({channel(16), channel(8), channel(0)});
}

int iterations_to_skip(std::span<const Fate> fates) {
    constexpr std::size_t samples = 2048;
    // Coarse steps keep the shades still while the view moves a little.
    constexpr int grain = 4;
    constexpr int unshaded = 6;
    std::vector<int> counts;
    for (std::size_t pixel = 0; pixel < fates.size(); pixel += (fates.size() / samples) | 1) {
        if (converged(fates[pixel])) counts.push_back(fates[pixel].iterations);
    }
    if (counts.empty()) return 0;
    const auto low = counts.begin() + std::ssize(counts) / 50;
    std::ranges::nth_element(counts, low);
    return std::max(0, *low - unshaded) / grain * grain;
}

Rgb outcome_colour(Outcome outcome) {
    static constexpr Rgb colours[outcome_count] = {0xdcdee2, 0x56b4e9, 0xe69f00, 0xd55e00,
                                                   0xcc79a7, 0x009e73, 0x23305e};
    return opaque | colours[static_cast<int>(outcome)];
}

Colourer::Colourer(Colouring colouring, int max_iterations, std::span<const int> palette_slots,
                   Shading shading)
    : colouring_(colouring), shading_(shading) {
    const auto [palette, skipped, usual] = shading;
    max_iterations = std::max(shading.last(max_iterations), skipped + 2);
    if (colouring == Colouring::root) {
        for (const int slot : palette_slots) roots_.push_back(root_colour(slot, palette));
        constexpr int usual_of_solver = 9;
        const double pace = std::min(1.0, 1.0 * usual_of_solver / std::max(usual, 1));
        for (int count = 0; count <= max_iterations; ++count)
            ramp_.push_back(brightness(pace * (count - skipped)));
    } else if (colouring == Colouring::iterations) {
        for (int count = 0; count <= max_iterations; ++count)
            ramp_.push_back(ramp_colour(
                std::log(std::max(count - skipped, 1)) / std::log(max_iterations - skipped), palette));
    } else if (colouring == Colouring::residual) {
        for (int exponent = -residual_bias; exponent < residual_bias; ++exponent)
            ramp_.push_back(residual_colour(exponent * std::log10(2.0), palette));
    }
}

void Colourer::paint_roots(std::span<const Fate> fates, Rgb* pixels) const {
    const Rgb* const by_slot = colours_of(shading_.palette).data();
    const std::size_t most_iterations = ramp_.size() - 1;
    for (const Fate& fate : fates) {
        Rgb colour = fate.outcome == Outcome::outside ? outside_colour : failed_colour;
        if (fate.root < no_root) {
            colour = dimmed(minimum_colour(no_root - 1 - fate.root, shading_.palette),
                            ramp_[std::min<std::size_t>(fate.iterations, most_iterations)]);
        }
        if (fate.outcome == Outcome::limit && fate.root != no_root) colour = cycle_colour(fate.root);
        if (fate.outcome == Outcome::diverged && shading_.usual > 0) colour = escaped_colour;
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
    static constexpr const char* orbit_labels[outcome_count] = {"reached an attractor",
                                                                "breaks a total",
                                                                "on a saddle or marginal",
                                                                "escaped",
                                                                "could not be followed",
                                                                "left the domain",
                                                                "undecided"};
    const auto label_of = [this](Outcome outcome) {
        return (shading_.usual > 0 ? orbit_labels : outcome_labels)[static_cast<int>(outcome)];
    };

    std::vector<LegendEntry> entries;
    switch (colouring_) {
        case Colouring::root:
            if (shading_.usual > 0)
                return {{escaped_colour, label_of(Outcome::diverged)},
                        {failed_colour, "no attractor reached"}};
            return {{outside_colour, label_of(Outcome::outside)}, {failed_colour, "did not converge"}};
        case Colouring::iterations:
            for (int more = 1; shading_.skipped + more < std::ssize(ramp_);
                 more *= 256 < ramp_.size() ? 4 : 2) {
                const int count = shading_.skipped + more;
                entries.push_back({ramp_[count], count == 1 ? "1 step" : fmt::format("{} steps", count)});
            }
            entries.push_back({failed_colour, "did not converge"});
            break;
        case Colouring::residual:
            for (int decade = lowest_decade; decade <= highest_decade; decade += 4)
                entries.push_back({residual_colour(decade, shading_.palette),
                                   decade == 0 ? "1" : fmt::format("1e{}", decade)});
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
