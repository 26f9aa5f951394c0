#pragma once

#include <functional>
#include <optional>
#include <span>

#include "arithmetic/real.hpp"
#include "model/objective.hpp"
#include "model/problem.hpp"

namespace rootsweep {

/// Enough to lose 64 bits to constraints, and as many to a badly conditioned fit.
inline constexpr Bits minimum_bits = 192;

/// The arithmetic of each row's terms. `pairs` of doubles resolve normal equations that doubles cannot, and
/// over a box are as `doubles`. `high` takes a cell for its exact decimal.
enum class Arithmetic { doubles, pairs, high };

/// Calls `take(row, outputs)` with the tape's outputs at `x`, for each row of the table that has all its
/// cells.
void for_each_row(const Problem& problem, int table, const Tape& tape, std::span<const double> x,
                  const std::function<void(std::size_t, std::span<const double>)>& take);

/// Adds up an objective's terms over the rows of one fit. Thread-safe; the problem must outlive it.
/// A fit with a simulation is summed in doubles whatever is asked for, and never over a box.
class Summation {
public:
    Summation(const Problem& problem, int threads) : problem_(problem), threads_(threads) {}

    const Problem& problem() const { return problem_; }
    const Objective& objective() const { return *problem_.system().objective; }

    using Parts = std::span<const Summand>;
    Parts constraint(int k) const { return {&objective().constraints[k].function, 1}; }

    /// NaN where undefined.
    std::vector<double> in_doubles(Parts parts, Sum sum, std::span<const double> x) const;
    /// Nothing unless all are defined and finite.
    std::optional<RealVector> at(Parts parts, Sum sum, const RealVector& x, Arithmetic arithmetic) const;
    /// Nothing unless all are continuous over the box.
    std::optional<IntervalVector> over(Parts parts, Sum sum, const IntervalVector& box,
                                       Arithmetic arithmetic) const;

    /// F, or infinity where it is undefined.
    double value(std::span<const double> x) const;

private:
    std::optional<RealVector> in_pairs(Parts parts, Sum sum, std::span<const double> x) const;

    const Problem& problem_;
    int threads_;
};

}  // namespace rootsweep
