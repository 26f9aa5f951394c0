#pragma once

#include <optional>
#include <span>
#include <vector>

#include "verdict/refine.hpp"

namespace rootsweep {

/// The heart of Krawczyk's test. For a box X around x and any matrix C, let `spread` bound |I - C J(X)|, row
/// after row, and `correction` bound |C f(x)|. If correction + spread e < e for some e > 0 within X, then X
/// holds exactly one root, and it lies within spread e of x - C f(x). Returns a bound on spread e.
std::optional<std::vector<double>> contraction_error(std::span<const double> spread,
                                                     std::span<const double> correction,
                                                     std::span<const double> largest_e);

struct Certificate {
    IntervalVector enclosure;
    IntervalVector unique_in;
};

/// Krawczyk's test in MPFI at the limit's own precision, with about the widest box that passes. With more
/// equations than unknowns it speaks of the most independent ones only.
std::optional<Certificate> certify(const Problem& problem, const Limit& limit,
                                   std::span<const double> scales);

}  // namespace rootsweep
