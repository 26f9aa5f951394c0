#include <algorithm>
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

/// Tells an image of a root by its residuals, against those of a point a little way from the root.
class Witness {
public:
    Witness(Explorer& explorer, const Points& root)
        : problem_(explorer.problem()), residuals_(problem_.residuals()), root_(root) {
        constexpr double distance = 1e-7;
        Points nearby = root;
        const Points scales = scales_at(problem_, root);
        for (std::size_t i = 0; i < root.size(); ++i)
            nearby[i] += distance * scales[i] * (1 + explorer.random().share());
        allowed_ = residual_at(nearby);
    }

    bool confirms(const Symmetry& symmetry) { return residual_at(symmetry(root_)) <= allowed_; }

private:
    double residual_at(const Points& x) {
        return largest_magnitude(residuals_(x, problem_.parameter_values()));
    }

    const Problem& problem_;
    Evaluator residuals_;
    Points root_;
    double allowed_ = 0;
};

}  // namespace

void hunt_by_symmetry(Explorer& explorer, int /*effort*/) {
    constexpr int witnesses = 4;
    const std::vector<Root> roots = certified(explorer.table().roots());
    if (roots.empty()) return;
    std::vector<Symmetry> symmetries = likely_symmetries(explorer.problem().system());
    for (int k = 0; k < witnesses && !symmetries.empty(); ++k) {
        Witness witness(explorer, roots[explorer.random().below(roots.size())].x);
        std::erase_if(symmetries, [&](const Symmetry& symmetry) { return !witness.confirms(symmetry); });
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
