#pragma once

#include <cmath>
#include <span>

#include "arithmetic/interval_evaluator.hpp"
#include "expr/special/special.hpp"

namespace rootsweep::testing {

inline void angle(Real& result, const Real& y, const Real& x) {
    if (y.is_zero() && x.is_zero()) return mpfr_set_nan(result);
    mpfr_atan2(result, y + Real(), x, MPFR_RNDN);  // Adding zero turns -0 into 0.
}

/// For defined arguments. A pole gives an infinity and raises MPFR's division-by-zero flag.
inline void apply(const Node& node, Real& r, const Real& a, const Real& b) {
    constexpr mpfr_rnd_t nearest = MPFR_RNDN;
    const int n = node.immediate;
    // NOLINTBEGIN(bugprone-macro-parentheses,bugprone-branch-clone): columns are statements, and may agree
#define RS_OPERATOR(name, arity, help, kink, value, slope, range, operands, band, precise, ...) \
    case Op::name:                                                                              \
        precise;                                                                                \
        break;
#define RS_FUNCTION(name, ...)      \
    case Op::name:                  \
        mpfr_##name(r, a, nearest); \
        break;
    switch (node.op) {
        RS_OPERATORS(RS_OPERATOR)
        RS_FUNCTIONS(RS_FUNCTION)
    RS_NO_ROW:
        break;
    }
#undef RS_OPERATOR
#undef RS_FUNCTION
    // NOLINTEND(bugprone-macro-parentheses,bugprone-branch-clone)
}

inline Real special_value(int immediate, const Real& n, const Real& x, const Real& y, Bits precision) {
    Interval range(precision);
    const bool is_defined =
        !y.is_nan() &&
        special::enclose(immediate, Interval(n), Interval(x), Interval(y), false, range).defined;
    return is_defined ? range.middle() : Real(NAN, precision);
}

/// An integral is only ever enclosed, so a tape that has one runs in intervals.
inline RealVector by_intervals(const Tape& tape, std::span<const Real> unknowns,
                               std::span<const Number> parameters, Bits precision) {
    IntervalEvaluator evaluator(tape, parameters, precision, EdgeRule::assume_equal);
    evaluator.evaluate(unknowns);
    RealVector outputs;
    for (std::size_t output = 0; output < evaluator.size(); ++output) {
        const DecoratedInterval& value = evaluator[output];
        outputs.push_back(value.empty || !value.range.is_bounded() ? Real(NAN, precision)
                                                                   : value.range.middle());
    }
    return outputs;
}

/// Runs a tape in MPFR, rounding each step to nearest, with NaN for undefined. It shares no arithmetic with
/// the engine's intervals but for special functions and integrals, so it serves as their reference.
inline RealVector evaluate_precisely(const Tape& tape, std::span<const Real> unknowns,
                                     std::span<const Number> parameters, Bits precision) {
    if (!tape.loops.empty()) return by_intervals(tape, unknowns, parameters, precision);
    RealVector values;
    values.reserve(tape.steps.size());
    const Real absent;
    const auto argument = [&](NodeId step) -> const Real& { return step == no_node ? absent : values[step]; };
    for (const Node& step : tape.steps) {
        Real result(0.0, precision);
        const Real& a = argument(step.args[0]);
        const Real& b = argument(step.args[1]);
        if (step.op == Op::literal) {
            const Literal& literal = tape.literals[step.immediate];
            result = Real(literal.value, precision);
            if (!literal.is_exact()) mpfr_set_str(result, literal.decimal.c_str(), 10, MPFR_RNDN);
        } else if (step.op == Op::unknown) {
            result = Real(unknowns[step.immediate], precision);
        } else if (step.op == Op::parameter) {
            result = enclose(parameters[step.immediate], precision).middle();
        } else if (step.op == Op::pi) {
            mpfr_const_pi(result, MPFR_RNDN);
        } else if (step.op == Op::select && !a.is_nan()) {
            result = a.is_zero() ? argument(step.args[2]) : b;
        } else if (a.is_nan() || b.is_nan()) {
            mpfr_set_nan(result);
        } else if (step.op == Op::special) {
            result = special_value(step.immediate, a, b, argument(step.args[2]), precision);
        } else {
            mpfr_clear_divby0();
            apply(step, result, a, b);
            if (mpfr_divby0_p() != 0) mpfr_set_nan(result);
        }
        values.push_back(std::move(result));
    }
    RealVector outputs;
    outputs.reserve(tape.outputs.size());
    for (const NodeId output : tape.outputs) outputs.push_back(values[output]);
    return outputs;
}

}  // namespace rootsweep::testing
