#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "sweep/engine.hpp"

namespace rootsweep {

/// How one of many fits ended. None is tested by intervals.
enum class FitOutcome : std::uint8_t {
    converged,  ///< No step lowers the loss by more than the tolerance, and the data determine every unknown.
    boundary,   ///< The same, on an end of a range or the edge of a condition.
    singular,   ///< It converged, but the data cannot tell some unknowns apart, so there are no errors.
    limit,      ///< It ran out of iterations, or never met the conditions.
    domain,     ///< The model is undefined or overflows wherever it was started.
    no_data,    ///< No row was left.
    unreadable,  ///< A cell of its rows is no number.
    stopped,     ///< The work ended before its turn.
};

inline constexpr int fit_outcome_count = 8;

/// Where the results go, a row for each fit. Any may be null.
struct FitArrays {
    double* x = nullptr;
    double* errors = nullptr;
    double* rss = nullptr;
    double* value = nullptr;
    int* outcomes = nullptr;
    int* iterations = nullptr;
    int* points = nullptr;
};

struct FitCounts {
    std::array<std::uint64_t, fit_outcome_count> outcomes{};
    std::uint64_t searched = 0;  ///< The fits for which the box was searched.
    bool in_floats = false;

    std::uint64_t total() const;
    FitCounts& operator+=(const FitCounts& other);
};

/// Runs each of the fits in the problem's data from its guess. The box is searched too for those that
/// may have a better minimum, and for all if `searches` or if there is no guess.
/// `progress` gets the number of fits that have had a start.
FitCounts fit_many(Engine& engine, const Problem& problem, const Options& options, bool searches,
                   const FitArrays& results, const std::function<void(std::uint64_t)>& progress,
                   const Stop& stop);

}  // namespace rootsweep
