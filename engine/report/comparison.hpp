#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "kernel/outcome.hpp"

namespace rootsweep {

/// How one method did on a set of starts.
struct MethodFigures {
    std::string label;
    std::uint64_t starts = 0;
    std::uint64_t successes = 0;               ///< Starts that reached a root in the box.
    std::uint64_t iterations = 0;              ///< In all, of the successes.
    std::vector<std::uint64_t> by_iterations;  ///< How many successes took each number.
    double seconds = 0;                        ///< The caller sets this, from `Tally::sweep_seconds`.

    void add(std::span<const Fate> fates);

    double success_share() const;
    double mean_iterations() const;  ///< Of the successes; NaN when there is none.
    double starts_per_second() const;
};

}  // namespace rootsweep
