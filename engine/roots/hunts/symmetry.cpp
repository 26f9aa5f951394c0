#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/analytic.hpp"
#include "numeric/linearization.hpp"
#include "numeric/newton.hpp"
#include "roots/hunts/hunts.hpp"

// Roots often come in families, under a change of sign, conjugation or an exchange of unknowns, while the box
// and the basins favour some members. The symmetries are guessed from the roots, not proved: the judge treats
// each image as any other point.

namespace rootsweep {
namespace {

/// Coordinate i of the image is coordinate `sources[i]` times `signs[i]`.
struct Symmetry {
    std::vector<std::size_t> sources;
    Points signs;

    Points operator()(const Points& x) const {
        Points image(x.size());
        for (std::size_t i = 0; i < x.size(); ++i) image[i] = signs[i] * x[sources[i]];
        return image;
    }
};

std::vector<Symmetry> likely_symmetries(const System& system) {
    const std::vector<Unknown>& unknowns = system.unknowns;
    constexpr std::size_t most_unknowns_all_exchanged = 24;
    const std::size_t n = unknowns.size();
    Symmetry identity{std::vector<std::size_t>(n), Points(n, 1)};
    std::iota(identity.sources.begin(), identity.sources.end(), 0);
    Symmetry conjugation = identity;
    std::vector<Symmetry> symmetries{{identity.sources, Points(n, -1)}};
    for (std::size_t i = 0; i < n; ++i) {
        if (unknowns[i].part == Part::imaginary) {
            conjugation.signs[i] = -1;
            continue;
        }
        const int parts = unknowns[i].part == Part::real ? 2 : 1;
        std::fill_n(&symmetries.emplace_back(identity).signs[i], parts, -1);
        for (std::size_t j = i + parts; j < n && n <= most_unknowns_all_exchanged; ++j) {
            if (unknowns[j].part != unknowns[i].part) continue;
            std::size_t* const sources = symmetries.emplace_back(identity).sources.data();
            std::swap_ranges(sources + i, sources + i + parts, sources + j);
        }
    }
    const std::size_t parts = is_all_complex(system) ? 2 : 1;
    Symmetry shift = identity;
    Symmetry reversal = identity;
    for (std::size_t i = 0; i < n; ++i) {
        shift.sources[i] = (i + parts) % n;
        reversal.sources[i] = n - parts - (i - i % parts) + i % parts;
    }
    symmetries.insert(symmetries.end(), {conjugation, shift, reversal});
    return symmetries;
}

/// Whether no residual is larger than a short step would make it, whatever the units of each equation.
bool seems_root(const Problem& problem, Linearization& linearization, const Points& x) {
    constexpr double distance = 2e-7;
    const Points scales = scales_at(problem, x);
    linearization.evaluate(x);
    Points allowed(problem.equation_count());
    linearization.for_each_slope([&](int row, int column, double slope) {
        allowed[row] += distance * std::abs(slope) * scales[column];
    });
    return std::ranges::equal(linearization.residuals(), allowed,
                              [](double residual, double most) { return std::abs(residual) <= most; });
}

}  // namespace

void hunt_by_symmetry(Explorer& explorer, int /*effort*/) {
    constexpr int witnesses = 4;
    const std::vector<Root> roots = certified(explorer.table().roots());
    if (roots.empty()) return;
    std::vector<Symmetry> symmetries = likely_symmetries(explorer.problem().system());
    Linearization linearization(explorer.problem());
    for (int k = 0; k < witnesses && !symmetries.empty(); ++k) {
        const Points& witness = roots[explorer.random().below(roots.size())].x;
        std::erase_if(symmetries, [&](const Symmetry& symmetry) {
            return !seems_root(explorer.problem(), linearization, symmetry(witness));
        });
    }
    for (const Symmetry& symmetry : symmetries) {
        Points images;
        for (const Root& root : roots) {
            const Points image = symmetry(root.x);
            if (explorer.is_near_box(image)) images.insert(images.end(), image.begin(), image.end());
        }
        explorer.table().absorb(images, explorer.stop());
    }
}

}  // namespace rootsweep
