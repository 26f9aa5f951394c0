#pragma once

#include <span>
#include <vector>

#include "arithmetic/real.hpp"
#include "expr/number.hpp"

namespace rootsweep {

/// An interval with decorations, as in IEEE 1788.
struct DecoratedInterval {
    Interval range;          ///< Holds the value at every point of the box where it is defined.
    bool empty = false;      ///< It is defined nowhere in the box, and `range` means nothing.
    bool defined = true;     ///< It is defined in the whole box.
    bool continuous = true;  ///< And it has no jump there.
    bool smooth = true;      ///< And no kink or edge of a domain.

    bool may_be_zero() const { return !empty && range.contains(0); }
    friend bool is_finite(const DecoratedInterval& value) {
        return value.defined && value.range.is_bounded();
    }
    friend bool is_continuous(const DecoratedInterval& value) { return value.continuous; }
};

/// What to make of an argument that cannot be told from a special value, such as a divisor from zero.
enum class EdgeRule {
    enclose,  ///< Cover every possibility. This is rigorous.
    /// The box stands for one point, known to high precision, and the two are equal. So a hole is undefined,
    /// the edge of a domain belongs to it, and `<` is false.
    assume_equal,
};

/// Runs a tape in MPFI. Decimal literals, pi and parameters are enclosed, not rounded.
/// The tape must outlive it. Use one for each thread.
class IntervalEvaluator {
public:
    IntervalEvaluator(const Tape& tape, std::span<const Number> parameters, Bits precision,
                      EdgeRule edge_rule = EdgeRule::enclose);

    void evaluate(std::span<const Interval> unknowns);
    void evaluate(std::span<const Bounds> unknowns);
    void evaluate(std::span<const Real> unknowns);

    /// An output of the last evaluation.
    const DecoratedInterval& operator[](std::size_t output) const { return values_[tape_->outputs[output]]; }
    std::size_t size() const { return tape_->outputs.size(); }
    Bits precision() const { return precision_; }
    /// The last evaluation underflowed even MPFR, or added a term too small to change the sum.
    bool lost_a_term() const { return lost_a_term_; }
    /// An integral has been estimated, since it could not be enclosed. What depends on it is not `defined`.
    bool has_estimated() const { return has_estimated_; }

private:
    template <class Load>
    void run(const Load& load_unknown);
    void compute(NodeId position);
    void integrate(NodeId position);

    const Tape* tape_;
    Bits precision_;
    EdgeRule edge_rule_;
    std::vector<DecoratedInterval> values_;
    std::vector<NodeId> varying_;  // The steps that depend on an unknown. The others are computed once.
    bool lost_a_term_ = false;
    bool has_estimated_ = false;
};

/// A tape's outputs over one box, at the box's precision.
std::vector<DecoratedInterval> enclose(const Tape& tape, std::span<const Number> parameters,
                                       const IntervalVector& box, EdgeRule edge_rule = EdgeRule::enclose);
Interval enclose(const Number& number, Bits precision);

}  // namespace rootsweep
