#pragma once

#include <span>
#include <vector>

#include "arithmetic/bounds.hpp"
#include "expr/number.hpp"
#include "kernel/interval/functions.hpp"

namespace rootsweep {

/// Runs a tape in the proof kernel's intervals of doubles: many times faster than MPFI, and rigorous as long
/// as the maths library keeps its error bounds. The tape must outlive it. Use one for each thread.
class BoxEvaluator {
public:
    explicit BoxEvaluator(const Tape& tape);

    /// The outputs, valid until the next call. Where a function and its derivatives all have
    /// `Grade::continuous`, it has no pole, jump or kink in the box.
    std::span<const interval::Enclosure> operator()(std::span<const Bounds> unknowns,
                                                    std::span<const Bounds> parameters);

private:
    interval::Enclosure integrate(NodeId position);

    const Tape* tape_;
    std::vector<interval::Enclosure> values_;
    std::vector<interval::Enclosure> outputs_;
};

/// Doubles on either side of the exact value, or the value itself twice.
Bounds bounds_of(const Number& number);
std::vector<Bounds> bounds_of(std::span<const Number> numbers);

/// For a literal or `Op::pi`.
interval::Interval constant_range(Op op, const Literal* literal);
/// For an operation that has arguments.
interval::Code code_of(Op op);
/// Applies an operation that has arguments. Those that it lacks are ignored.
interval::Enclosure apply_to_intervals(const Node& node, const interval::Enclosure& a,
                                       const interval::Enclosure& b, const interval::Enclosure& c);

inline interval::Interval as_interval(const Bounds& bounds) {
    return {bounds.low, bounds.high};
}

namespace interval {

/// Defined in the whole box, and bounded there.
inline bool is_finite(const Enclosure& value) {
    return value.grade != Grade::maybe_undefined && is_bounded(value.range) && !is_empty(value.range);
}
inline bool is_continuous(const Enclosure& value) {
    return value.grade == Grade::continuous;
}

}  // namespace interval
}  // namespace rootsweep
