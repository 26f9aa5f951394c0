#pragma once

#include "minima/sums.hpp"
#include "search/random.hpp"

// What a fit leaves unexplained in a few rows, such as a narrow line in a spectrum. Starts from the sampler
// rarely come near it, and a sample of long data may not even hold it.

namespace rootsweep {

/// For each table, some of its rows in ascending order.
using RowChoice = std::vector<std::vector<std::size_t>>;

/// The rows that have all their cells, and that the conditions on the data choose.
RowChoice chosen_rows(const Problem& problem);

/// At most about `most` rows of a table, one from each stretch of equal length.
RowChoice sample_of(const RowChoice& rows, std::size_t most);

Problem with_rows(const Problem& problem, const RowChoice& rows);

struct Misfits {
    RowChoice rows;  ///< The stretches that fit far worse than is usual. Empty if there is none.
    /// `x`, with an unknown moved to a cell of one of the worst rows, as a peak's place would be, and some of
    /// the others drawn afresh.
    Points starts;
};

/// Looks at the loss of every row at `x`, and returns at most `most_rows` of a table.
Misfits misfits_at(const Problem& problem, std::span<const double> x, std::size_t most_rows, Random& random);

}  // namespace rootsweep
