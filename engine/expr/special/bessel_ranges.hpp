#pragma once

// Bessel functions over boxes. Arb is tight only at points, so these use monotone pieces, Bessel's equation
// across x, and Cauchy's estimate across orders.

#include "expr/special/row.hpp"

namespace rootsweep::special::bessel {

using Exact = Ball (*)(const Ball& n, const Ball& z);

Ball j(const Ball& n, const Ball& z);
Ball y(const Ball& n, const Ball& z);
Ball i(const Ball& n, const Ball& z);
Ball k(const Ball& n, const Ball& z);

/// The domain of J and I: x > 0, also 0 for a positive order, and all reals for a whole one.
void through_origin(Query& query);
/// The domain of Y and K.
void positive(Query& query);
bool is_off_cut(const Ball& n, const Ball& z);
bool is_entire_or_off_cut(const Ball& n, const Ball& z);

Extent range_of_j(const Query& query);
Extent range_of_y(const Query& query);
Extent range_of_i(const Query& query);
Extent range_of_k(const Query& query);
/// The range of another function over the query's box.
Extent unscaled(const Query& query, Exact exact, Extent (*range)(const Query&));

/// For a solution of z^2 y'' + z y' + (sign z^2 - n^2) y = 0 with y' = (n/z) y - step y[n + 1].
Ball over_ball(const Row& row, const Ball& n, const Ball& z, int sign, int step);

Ball k_over(const Row& row, const Ball& n, const Ball& z);

template <int Sign, int Step>
Ball over(const Row& row, const Ball& n, const Ball& z) {
    return over_ball(row, n, z, Sign, Step);
}

}  // namespace rootsweep::special::bessel
