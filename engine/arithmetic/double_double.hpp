#pragma once

#include <span>
#include <vector>

#include "arithmetic/box_evaluator.hpp"
#include "expr/number.hpp"

namespace rootsweep {

/// Encloses a rational tape's outputs at a point to about 100 bits, some twenty times faster than MPFI. Each
/// value is the sum of two doubles, with a radius that gathers every rounding error as it happens.
/// The tape must outlive it. Use one for each thread.
class DoubleDoubleEvaluator {
public:
    struct Value {
        double high = 0;
        double low = 0;
        double radius = 0;
    };

    DoubleDoubleEvaluator(const Tape& tape, std::span<const Number> parameters);

    /// Empty if the tape takes any other function of an unknown, or a value leaves the safe range of doubles.
    /// Valid until the next call.
    std::span<const interval::Enclosure> operator()(std::span<const double> unknowns);

private:
    const Tape* tape_;
    std::vector<Value> values_;  // Empty if the tape is not rational.
    std::vector<NodeId> varying_;
    std::vector<interval::Enclosure> outputs_;
};

/// Adds up a tape's outputs at many points in pairs of doubles, with no bound on the error. Other functions
/// than rational ones give plain doubles, but the products of those are still exact. That is what normal
/// equations need. The tape must have no loops, and outlive it.
class DoubleDoubleSum {
public:
    using Value = DoubleDoubleEvaluator::Value;

    explicit DoubleDoubleSum(const Tape& tape);

    void add(std::span<const double> unknowns, std::span<const double> parameters);
    /// Not finite where a term was undefined.
    std::span<const Value> totals() const { return totals_; }

private:
    const Tape* tape_;
    std::vector<Value> values_;
    std::vector<Value> totals_;
};

}  // namespace rootsweep
