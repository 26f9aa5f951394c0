#pragma once

#include <optional>
#include <span>
#include <vector>

#include "arithmetic/bounds.hpp"
#include "model/problem.hpp"

namespace rootsweep {

/// A problem whose parameters change from one row of a study to the next. A change costs nanoseconds: the
/// exact numbers are made only when high precision asks for them. Use one for each thread.
class VariedProblem {
public:
    explicit VariedProblem(const Problem& problem);

    /// With `as_decimals`, a value stands for the shortest decimal that reads back to it, so 0.1 is a tenth.
    void set_parameters(std::span<const int> varied, std::span<const double> values, bool as_decimals);

    /// For its equations and ranges only: it has the first parameter values.
    const Problem& base() const { return base_; }
    std::span<const double> values() const { return values_; }
    std::span<const Bounds> bounds() const { return bounds_; }
    /// The problem at the present values. Valid until they change.
    const Problem& exact();

private:
    enum class Meaning { unchanged, binary, decimal };

    Problem base_;
    std::vector<double> values_;
    std::vector<Bounds> bounds_;
    std::vector<Meaning> meanings_;
    std::optional<Problem> exact_;
};

}  // namespace rootsweep
