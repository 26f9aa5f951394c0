#pragma once

#include "search/random.hpp"

namespace rootsweep {

/// Starts for the unknowns that have no range, at the scales that the formulas and the data suggest.
///
/// This is dimensional analysis, with sizes in place of units. The terms of a sum matter where they are about
/// equal, and a function such as exp changes where its argument is about 1. In logarithms each such rule is a
/// linear equation for the sizes of the unknowns: `exp(-k*t)` gives log k = -log t. The rules conflict, and a
/// column has many values, so they are solved by least squares several times, with random weights and rows.
/// An unknown that is subtracted from something known, as in `x - m`, is a place: it lies near that value.
class SuggestedStarts {
public:
    /// The problem must outlive it.
    explicit SuggestedStarts(const Problem& problem);

    /// Most lie within a few decades of a suggestion, and the rest anywhere up to 1e12.
    Points draw(std::size_t count, Random& random) const;
    /// The text's ranges, and for the other unknowns one that holds the usual suggestions.
    std::vector<Range> ranges() const;

private:
    struct Suggestion {
        std::vector<double> sizes;
        std::vector<double> places;  // NaN for an unknown that is no place.
    };

    const Problem& problem_;
    std::vector<Suggestion> suggestions_;
};

/// A fit with its assumed ranges at the scales of its data. Any other problem stays as it is.
Problem with_suggested_ranges(const Problem& problem);

}  // namespace rootsweep
