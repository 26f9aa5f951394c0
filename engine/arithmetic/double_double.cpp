#include "arithmetic/double_double.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "arithmetic/interval_evaluator.hpp"
#include "expr/operations.hpp"

// The error of a sum or a product of two doubles is itself a double, and can be had exactly (Dekker, 1971).
// Only the operations on the low parts round, each by at most `rounding` times its result.

namespace rootsweep {
namespace {

using Value = DoubleDoubleEvaluator::Value;

constexpr double rounding = 0x1p-53;
/// Covers the rounding of the few operations that work out a radius.
constexpr double inflation = 1 + 0x1p-48;
/// Covers whatever underflows in them, or in the low parts.
constexpr double underflow = 0x1p-1000;
/// Below this, the error of a product may not be a double.
constexpr double smallest_product = 0x1p-800;
constexpr Bits constant_precision = 128;
constexpr Value unknown_value{0, 0, HUGE_VAL};

/// `error` is a rounded bound, unless the sum is exact.
Value sum_of(double a, double b, double error = 0, bool is_exact = true) {
    const double sum = a + b;
    const double from_b = sum - a;
    return {sum, (a - (sum - from_b)) + (b - from_b), is_exact ? 0 : error * inflation + underflow};
}

double size_of(const Value& a) {
    return std::abs(a.high) + std::abs(a.low);
}

bool is_one_double(const Value& a) {
    return a.low == 0 && a.radius == 0;
}

Value operator-(const Value& a) {
    return {-a.high, -a.low, a.radius};
}

Value operator+(const Value& a, const Value& b) {
    const Value highs = sum_of(a.high, b.high);
    const double lows = a.low + b.low;
    const double rest = highs.low + lows;
    return sum_of(highs.high, rest, a.radius + b.radius + rounding * (std::abs(lows) + std::abs(rest)),
                  lows == 0 && a.radius == 0 && b.radius == 0);
}

Value operator*(const Value& a, const Value& b) {
    const double product = a.high * b.high;
    if (std::abs(product) < smallest_product && a.high != 0 && b.high != 0) return unknown_value;
    const double first = a.high * b.low;
    const double second = a.low * b.high;
    const double cross = first + second;
    const double rest = std::fma(a.high, b.high, -product) + cross;
    const double error = rounding * (std::abs(first) + std::abs(second) + std::abs(cross) + std::abs(rest)) +
                         std::abs(a.low * b.low) + size_of(a) * b.radius + (size_of(b) + b.radius) * a.radius;
    const auto is_zero = [](const Value& factor) { return factor.high == 0 && is_one_double(factor); };
    return sum_of(product, rest, error,
                  (is_one_double(a) && is_one_double(b)) || (error == 0 && (is_zero(a) || is_zero(b))));
}

/// Whatever the quotient q is, a/b - q = (a - q b)/b.
Value operator/(const Value& a, const Value& b) {
    if (!(std::abs(b.low) + b.radius < std::abs(b.high) / 4)) return unknown_value;
    const Value first{a.high / b.high};
    const Value rest = a + -(first * b);
    const Value second{rest.high / b.high};
    const Value left = rest + -(second * b);
    const double size = size_of(left) + left.radius;
    return sum_of(first.high, second.high, 2 * (size / std::abs(b.high)), size == 0);
}

Value power(Value base, int exponent) {
    Value result{1};
    for (int rest = std::abs(exponent); rest > 0; rest /= 2) {
        if (rest % 2 == 1) result = result * base;
        if (rest > 1) base = base * base;
    }
    return exponent < 0 ? Value{1} / result : result;
}

Value value_of(const DecoratedInterval& constant) {
    if (constant.empty || !is_finite(constant)) return unknown_value;
    const Real middle = constant.range.middle();
    Value value{middle.to_double()};
    value.low = (middle - Real(value.high)).to_double();
    Interval rest = constant.range;
    mpfi_sub_d(rest, rest, value.high);
    mpfi_sub_d(rest, rest, value.low);
    value.radius = rest.magnitude();
    return value;
}

bool is_rational(const Node& step) {
    constexpr std::array rational{Op::unknown, Op::add, Op::subtract, Op::negate, Op::multiply, Op::divide};
    return std::ranges::count(rational, step.op) > 0 || (step.op == Op::integer_power && step.immediate != 0);
}

Value rational_value(const Node& step, const Value& a, const Value& b) {
    return step.op == Op::multiply   ? a * b
           : step.op == Op::add      ? a + b
           : step.op == Op::subtract ? a + -b
           : step.op == Op::negate   ? -a
           : step.op == Op::divide   ? a / b
                                     : power(a, step.immediate);
}

}  // namespace

DoubleDoubleEvaluator::DoubleDoubleEvaluator(const Tape& tape, std::span<const Number> parameters)
    : tape_(&tape), outputs_(tape.outputs.size()) {
    if (!tape.loops.empty()) return;
    Tape constants;
    std::vector<NodeId> places(tape.steps.size(), no_node);  // Among the constants.
    for (NodeId position = 0; position < std::ssize(tape.steps); ++position) {
        Node step = tape.steps[position];
        const auto varies = [&](NodeId argument) {
            return argument != no_node && places[argument] == no_node;
        };
        if (step.op == Op::unknown || std::ranges::any_of(step.args, varies)) {
            if (!is_rational(step)) return;
            varying_.push_back(position);
            continue;
        }
        for (NodeId& argument : step.args) argument = argument == no_node ? no_node : places[argument];
        constants.outputs.push_back(places[position] = static_cast<NodeId>(constants.steps.size()));
        constants.steps.push_back(step);
    }
    constants.literals = tape.literals;
    IntervalEvaluator enclosed(constants, parameters, constant_precision);
    enclosed.evaluate(std::span<const Bounds>());
    values_.resize(tape.steps.size());
    for (std::size_t position = 0; position < places.size(); ++position) {
        if (places[position] != no_node) values_[position] = value_of(enclosed[places[position]]);
    }
}

std::span<const interval::Enclosure> DoubleDoubleEvaluator::operator()(std::span<const double> unknowns) {
    if (values_.empty()) return {};
    for (const NodeId position : varying_) {
        const auto& [op, immediate, args] = tape_->steps[position];
        Value& result = values_[position];
        if (op == Op::unknown) {
            result = {unknowns[immediate]};
            continue;
        }
        result = rational_value(tape_->steps[position], values_[args[0]],
                                values_[args[args[1] == no_node ? 0 : 1]]);
    }
    for (std::size_t output = 0; output < outputs_.size(); ++output) {
        const Value& value = values_[tape_->outputs[output]];
        const double reach = (std::abs(value.low) + value.radius) * inflation;
        if (!std::isfinite(value.high + reach)) return {};
        outputs_[output] =
            smooth(reach == 0 ? interval::point(value.high)
                              : interval::Interval{std::nextafter(value.high - reach, -HUGE_VAL),
                                                   std::nextafter(value.high + reach, HUGE_VAL)});
    }
    return outputs_;
}

DoubleDoubleSum::DoubleDoubleSum(const Tape& tape)
    : tape_(&tape), values_(tape.steps.size() + 1), totals_(tape.outputs.size()) {}

void DoubleDoubleSum::add(std::span<const double> unknowns, std::span<const double> parameters) {
    Value* const values = values_.data() + 1;  // An absent argument, -1, reads the spare first element.
    Value* result = values;
    for (const Node& step : tape_->steps) {
        const auto [a, b, c] = step.args;
        if (a == no_node) {
            *result = {step.op == Op::unknown     ? unknowns[step.immediate]
                       : step.op == Op::parameter ? parameters[step.immediate]
                       : step.op == Op::pi        ? std::numbers::pi
                                                  : tape_->literals[step.immediate].value};
        } else if (step.op == Op::select && !std::isnan(values[a].high)) {
            *result = values[values[a].high != 0 ? b : c];
        } else {
            *result = is_rational(step) ? rational_value(step, values[a], values[b]) : unknown_value;
            if (!std::isfinite(result->high + result->radius))
                *result = {apply_to_doubles(step, values[a].high, values[b].high, values[c].high)};
        }
        (result++)->radius = 0;
    }
    for (std::size_t k = 0; k < totals_.size(); ++k) totals_[k] = totals_[k] + values[tape_->outputs[k]];
}

}  // namespace rootsweep
