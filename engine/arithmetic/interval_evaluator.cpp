#include "arithmetic/interval_evaluator.hpp"

#include <cstdlib>
#include <utility>

#include "arithmetic/interval_operations.hpp"
#include "base/interruption.hpp"
#include "expr/integral.hpp"

namespace rootsweep {
namespace {

/// MPFR keeps constants such as pi for each thread, and does not free them by itself.
void free_mpfr_caches_at_thread_exit() {
    struct Guard {
        ~Guard() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
    };
    thread_local const Guard guard;
}

template <class Grades>
void inherit_flags(DecoratedInterval& result, const Grades& argument) {
    result.empty = result.empty || argument.empty;
    result.defined = result.defined && argument.defined;
    result.continuous = result.continuous && argument.continuous;
    result.smooth = result.smooth && argument.smooth;
}

void select(const DecoratedInterval& condition, const DecoratedInterval& yes, const DecoratedInterval& no,
            DecoratedInterval& result) {
    const bool may_be_false = condition.range.contains(0);
    if (!may_be_false || condition.range.is_point()) {
        const DecoratedInterval& taken = may_be_false ? no : yes;
        mpfi_set(result.range, taken.range);
        inherit_flags(result, taken);
        return;
    }
    mpfi_union(result.range, (yes.empty ? no : yes).range, (no.empty ? yes : no).range);
    result.empty = yes.empty && no.empty;
    result.defined = result.defined && yes.defined && no.defined;
    result.continuous = false;
}

bool one_swamps_the_other(const Interval& a, const Interval& b) {
    if (mpfr_regular_p(a.low()) == 0 || mpfr_regular_p(b.low()) == 0) return false;
    return std::abs(mpfr_get_exp(a.low()) - mpfr_get_exp(b.low())) > a.precision() - 16 && !a.contains(0) &&
           !b.contains(0);
}

void enclose_literal(const Literal& literal, Interval& result) {
    if (literal.is_exact()) {
        mpfi_set_d(result, literal.value);
        return;
    }
    mpfr_set_str(result.low(), literal.decimal.c_str(), 10, MPFR_RNDD);
    mpfr_set_str(result.high(), literal.decimal.c_str(), 10, MPFR_RNDU);
}

}  // namespace

IntervalEvaluator::IntervalEvaluator(const Tape& tape, std::span<const Number> parameters, Bits precision,
                                     EdgeRule edge_rule)
    : tape_(&tape), precision_(precision), edge_rule_(edge_rule) {
    free_mpfr_caches_at_thread_exit();
    values_.reserve(tape.steps.size());
    std::vector<bool> varies(tape.steps.size());
    for (NodeId position = 0; position < std::ssize(tape.steps); ++position) {
        const Node& step = tape.steps[position];
        Interval& range = values_.emplace_back(DecoratedInterval{Interval(precision)}).range;
        varies[position] =
            step.op == Op::unknown || std::any_of(step.args.begin(), step.args.end(), [&](NodeId argument) {
                return argument != no_node && varies[argument];
            });
        if (varies[position]) {
            varying_.push_back(position);
        } else if (step.op == Op::literal) {
            enclose_literal(tape.literals[step.immediate], range);
        } else if (step.op == Op::parameter) {
            range = enclose(parameters[step.immediate], precision);
        } else if (step.op == Op::abscissa) {
            mpfi_set_d(range, 0.5);
        } else if (step.op == Op::pi) {
            mpfi_const_pi(range);
        } else {
            compute(position);
            // A constant has no kink, whatever edge_rule were met on the way to it.
            DecoratedInterval& constant = values_.back();
            constant.continuous = constant.smooth = constant.defined;
        }
    }
}

void IntervalEvaluator::integrate(NodeId position) {
    const Node& integral = tape_->steps[position];
    const auto graded = [&](NodeId step) {
        const DecoratedInterval& value = values_[step];
        return special::Graded{{value.empty, value.defined, value.continuous, value.smooth},
                               special::Extent::of(value.range),
                               has_estimated_ && !value.empty};
    };
    const auto integrand = [&](const special::Extent& abscissa) {
        for (const NodeId member : tape_->loops[integral.immediate]) {
            DecoratedInterval& value = values_[member];
            tape_->steps[member].op == Op::abscissa ? abscissa.store(value.range) : compute(member);
            // A jump that stays where it is leaves the integral smooth.
            if (!std::ranges::binary_search(varying_, member))
                value.continuous = value.smooth = value.defined;
        }
        return graded(integral.args[0]);
    };
    // An edge of the integrand's domain is no tie: the abscissa stands for all its points.
    const EdgeRule edge_rule = std::exchange(edge_rule_, EdgeRule::enclose);
    const bool lost_a_term = lost_a_term_ || mpfr_underflow_p() != 0;
    const auto [grades, range, is_estimate, lost_a_part] =
        enclose_integral(*tape_, position, special::IntegralContext{precision_, true, graded, integrand});
    DecoratedInterval& result = values_[position];
    range.store(result.range);
    result.empty = false;
    result.defined = result.continuous = result.smooth = true;
    inherit_flags(result, grades);
    has_estimated_ = has_estimated_ || is_estimate;
    edge_rule_ = edge_rule;
    lost_a_term_ = lost_a_term || lost_a_part;
    mpfr_clear_underflow();
    checkpoint();
}

void IntervalEvaluator::compute(NodeId position) {
    const Node& step = tape_->steps[position];
    if (position % 64 == 0 || precision_ > 4096 || step.op == Op::special) checkpoint();
    if (step.op == Op::integral) return integrate(position);
    DecoratedInterval& result = values_[position];
    const DecoratedInterval& a = values_[step.args[0]];
    const DecoratedInterval& b = step.args[1] == no_node ? a : values_[step.args[1]];
    result.empty = false;
    result.defined = result.continuous = result.smooth = true;
    inherit_flags(result, a);
    if (step.op != Op::select) inherit_flags(result, b);
    if (!result.empty && step.op == Op::select) {
        const DecoratedInterval& c = values_[step.args[2]];
        select(a, b, c, result);
        if (step.immediate == seamless_select && b.continuous && c.continuous) {
            result.continuous = true;
            result.smooth = result.smooth || (b.smooth && c.smooth);
        }
    } else if (!result.empty && step.op == Op::special) {
        const DecoratedInterval& y = step.args[2] == no_node ? b : values_[step.args[2]];
        inherit_flags(result, y);
        if (!y.empty)
            inherit_flags(result, special::enclose(step.immediate, a.range, b.range, y.range,
                                                   edge_rule_ == EdgeRule::assume_equal, result.range));
    } else if (!result.empty) {
        apply_to_intervals(step, a.range, b.range, edge_rule_, result);
        if (edge_rule_ == EdgeRule::assume_equal && (step.op == Op::add || step.op == Op::subtract)) {
            lost_a_term_ = lost_a_term_ || one_swamps_the_other(a.range, b.range);
        }
    }
    result.defined = result.defined && !result.empty;
    result.continuous = result.continuous && result.defined;
    result.smooth = result.smooth && result.continuous;
}

template <class Load>
void IntervalEvaluator::run(const Load& load_unknown) {
    lost_a_term_ = false;
    mpfr_clear_underflow();
    for (const NodeId position : varying_) {
        const Node& step = tape_->steps[position];
        if (step.op == Op::unknown) {
            load_unknown(values_[position].range, step.immediate);
        } else {
            compute(position);
        }
    }
    lost_a_term_ = lost_a_term_ || mpfr_underflow_p() != 0;
}

void IntervalEvaluator::evaluate(std::span<const Interval> unknowns) {
    run([&](Interval& range, int i) { mpfi_set(range, unknowns[i]); });
}

void IntervalEvaluator::evaluate(std::span<const Bounds> unknowns) {
    run([&](Interval& range, int i) { mpfi_interv_d(range, unknowns[i].low, unknowns[i].high); });
}

void IntervalEvaluator::evaluate(std::span<const Real> unknowns) {
    run([&](Interval& range, int i) { mpfi_set_fr(range, unknowns[i]); });
}

std::vector<DecoratedInterval> enclose(const Tape& tape, std::span<const Number> parameters,
                                       const IntervalVector& box, EdgeRule edge_rule) {
    IntervalEvaluator evaluator(tape, parameters, box.front().precision(), edge_rule);
    evaluator.evaluate(box);
    std::vector<DecoratedInterval> outputs(evaluator.size());
    for (std::size_t k = 0; k < outputs.size(); ++k) outputs[k] = evaluator[k];
    return outputs;
}

Interval enclose(const Number& number, Bits precision) {
    if (!number.exact) return {Bounds{number.value, number.value}, precision};
    return IntervalEvaluator(*number.exact, {}, precision)[0].range;
}

}  // namespace rootsweep
