#include "arithmetic/box_evaluator.hpp"

#include <cmath>

#include "expr/integral.hpp"

namespace rootsweep {
namespace {

using interval::Code;
using interval::Enclosure;
using interval::Interval;

bool is_small_integer(Interval x) {
    return x.low == x.high && std::abs(x.low) <= 0x1p20 && x.low == std::trunc(x.low);
}

}  // namespace

Code code_of(Op op) {
    return static_cast<Code>(static_cast<int>(op) - static_cast<int>(first_with_arguments) +
                             static_cast<int>(Code::sum) + 1);
}

Interval constant_range(Op op, const Literal* literal) {
    if (op == Op::pi) return interval::pi();
    const double value = literal->value;
    if (literal->is_exact()) return interval::point(value);
    return {std::nextafter(value, -HUGE_VAL), std::nextafter(value, HUGE_VAL)};
}

Enclosure apply_to_intervals(const Node& node, const Enclosure& a, const Enclosure& b, const Enclosure& c) {
    if (is_empty(a.range)) return interval::undefined();
    if (node.op == Op::select) {
        const Enclosure chosen = choose(a.range, b, c);
        if (node.immediate == seamless_select && is_finite(a) && is_continuous(b) && is_continuous(c))
            return smooth(chosen.range);
        return {chosen.range, weaker(chosen.grade, a.grade)};
    }
    const Enclosure& second = node.args[1] == no_node ? a : b;
    if (is_empty(second.range)) return interval::undefined();
    if (node.op == Op::special) {
        const Enclosure& third = node.args[2] == no_node ? b : c;
        if (is_empty(third.range)) return interval::undefined();
        const Enclosure value = special_range(node.immediate, a.range, b.range, third.range);
        return {value.range, weaker(weaker(value.grade, a.grade), weaker(b.grade, third.grade))};
    }
    Enclosure result = enclose(code_of(node.op), a.range, second.range, node.immediate);
    // An exponent such as n - 1 must stay an integer, or a negative base would have no power.
    const bool keeps_integers = node.op == Op::add || node.op == Op::subtract || node.op == Op::multiply;
    if (keeps_integers && is_small_integer(a.range) && is_small_integer(second.range)) {
        result.range = interval::point(std::round(middle(result.range)));
    }
    return {result.range, weaker(result.grade, weaker(a.grade, second.grade))};
}

BoxEvaluator::BoxEvaluator(const Tape& tape)
    : tape_(&tape), values_(tape.steps.size() + 1), outputs_(tape.outputs.size()) {
    for (std::size_t position = 0; position < tape.steps.size(); ++position) {
        const Node& step = tape.steps[position];
        if (step.op == Op::abscissa) values_[position + 1] = smooth(interval::point(0.5));
        if (step.op != Op::literal && step.op != Op::pi) continue;
        const Literal* literal = step.op == Op::literal ? &tape.literals[step.immediate] : nullptr;
        values_[position + 1] = smooth(constant_range(step.op, literal));
    }
}

Enclosure BoxEvaluator::integrate(NodeId position) {
    using interval::Grade;
    Enclosure* const values = values_.data() + 1;
    const auto graded = [&](NodeId step) {
        const auto [range, grade] = values[step];
        const bool is_continuous = grade == Grade::continuous;
        return special::Graded{
            {is_empty(range), grade != Grade::maybe_undefined, is_continuous, is_continuous},
            {range.low, range.high}};
    };
    const auto in_doubles = [](const special::Extent& x) {
        return Interval{x.low.to_double(ARF_RND_FLOOR), x.high.to_double(ARF_RND_CEIL)};
    };
    const Node& integral = tape_->steps[position];
    const auto integrand = [&](const special::Extent& abscissa) {
        for (const NodeId member : tape_->loops[integral.immediate]) {
            const Node& step = tape_->steps[member];
            const auto [a, b, c] = step.args;
            values[member] = step.op == Op::abscissa
                                 ? smooth(in_doubles(abscissa))
                                 : apply_to_intervals(step, values[a], values[b], values[c]);
        }
        return graded(integral.args[0]);
    };
    constexpr int bits = 48;  // What the integrand's own rounding leaves.
    const auto [grades, range, is_estimate, lost_a_term] =
        enclose_integral(*tape_, position, special::IntegralContext{bits, false, graded, integrand});
    if (grades.empty) return interval::undefined();
    return {in_doubles(range), grades.continuous ? Grade::continuous
                               : grades.defined  ? Grade::defined
                                                 : Grade::maybe_undefined};
}

std::span<const Enclosure> BoxEvaluator::operator()(std::span<const Bounds> unknowns,
                                                    std::span<const Bounds> parameters) {
    Enclosure* const values = values_.data() + 1;  // An absent argument, -1, reads the spare first element.
    Enclosure* result = values;
    for (const Node& step : tape_->steps) {
        const auto [a, b, c] = step.args;
        const Interval x = values[a].range;
        const Interval y = values[b].range;
        // The commonest operations skip the dispatch. Two points may be integers, which must stay exact.
        const bool is_plain = x.low <= x.high && y.low <= y.high && (x.low < x.high || y.low < y.high);
        if (is_plain && (step.op == Op::add || step.op == Op::subtract || step.op == Op::multiply)) {
            *result = {step.op == Op::multiply ? x * y : x + (step.op == Op::add ? y : -y),
                       weaker(values[a].grade, values[b].grade)};
        } else if (step.op == Op::integer_power && step.immediate == 2 && x.low <= x.high) {
            *result = {square(x), values[a].grade};
        } else if (step.op == Op::integral) {
            *result = integrate(static_cast<NodeId>(result - values));
        } else if (a != no_node) {
            *result = apply_to_intervals(step, values[a], values[b], values[c]);
        } else if (step.op == Op::unknown || step.op == Op::parameter) {
            *result = smooth(as_interval((step.op == Op::unknown ? unknowns : parameters)[step.immediate]));
        }
        ++result;
    }
    for (std::size_t output = 0; output < outputs_.size(); ++output) {
        outputs_[output] = values[tape_->outputs[output]];
    }
    return outputs_;
}

Bounds bounds_of(const Number& number) {
    if (!number.exact) return {number.value, number.value};
    const Interval range = BoxEvaluator(*number.exact)({}, {}).front().range;
    return is_empty(range) ? Bounds{-HUGE_VAL, HUGE_VAL} : Bounds{range.low, range.high};
}

std::vector<Bounds> bounds_of(std::span<const Number> numbers) {
    std::vector<Bounds> bounds;
    bounds.reserve(numbers.size());
    for (const Number& number : numbers) bounds.push_back(bounds_of(number));
    return bounds;
}

}  // namespace rootsweep
