#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/png.hpp"
#include "sweep/options.hpp"

namespace rootsweep {

enum class Colouring {
    root,  ///< Each root's colour, darker with more iterations.
    iterations,
    residual,
    failure,  ///< Why a start failed; those that reached a root are a quiet grey.
};

template <>
std::span<const std::string_view> names_of<Colouring>();

/// Each has colours for roots, and a ramp for amounts. The first seven `standard` colours stay apart under
/// red-green colour blindness.
enum class Palette { standard, vivid, pastel, grey };

template <>
std::span<const std::string_view> names_of<Palette>();

/// After the first few, colours are spread evenly in lightness and hue, and repeat after 4,096.
Rgb root_colour(int slot, Palette palette = Palette::standard);
/// A least-squares minimum of equations takes its colour from another palette than the roots do.
Rgb minimum_colour(int id, Palette palette);
/// For a cycle that catches a solver's starts: paler than any root's.
Rgb cycle_colour(int id);
/// From 0 to 1, with lightness that rises steadily.
Rgb ramp_colour(double share, Palette palette = Palette::standard);
/// For `Colouring::failure`.
Rgb outcome_colour(Outcome outcome);

struct LegendEntry {
    Rgb colour = 0;
    std::string label;
};

struct Shading {
    Palette palette = Palette::standard;
    int skipped = 0;  ///< The shades begin after this many iterations.
    /// Above 0 for the basins of attractors: the iterations that a start usually takes, which may be
    /// hundreds.
    int usual = 0;

    /// Where the shades end, for a solver with this limit.
    int last(int max_iterations) const { return usual > 0 ? std::min(16 * usual, 65'535) : max_iterations; }
};

/// The iterations that nearly all of these starts spend before any converges. Deep in a basin's boundary
/// they are many, and would leave the whole picture dark. 0 for a picture with a root in it.
int iterations_to_skip(std::span<const Fate> fates);

/// Turns fates into pixels through look-up tables. Immutable, so threads may share it.
class Colourer {
public:
    /// `palette_slots[id]` is the palette slot of the root with that id. A root beyond `palette_slots` has
    /// its id as its slot.
    Colourer(Colouring colouring, int max_iterations, std::span<const int> palette_slots = {},
             Shading shading = {});

    /// `pixels` has room for one pixel a fate.
    void paint(std::span<const Fate> fates, Rgb* pixels) const;
    /// What the colours mean, the roots' own aside.
    std::vector<LegendEntry> legend() const;

private:
    void paint_roots(std::span<const Fate> fates, Rgb* pixels) const;

    Colouring colouring_;
    Shading shading_;
    std::vector<Rgb> roots_;  ///< By id.
    /// By iterations, or by residual. For `Colouring::root` it holds each iteration count's brightness.
    std::vector<Rgb> ramp_;
};

}  // namespace rootsweep
