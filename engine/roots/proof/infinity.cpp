// Proves that no root lies beyond a box, however far away.
//
// A point outside a box around zero is r g, for some r >= 1 and some g on a face of the box. Plain intervals
// fail there, since x^3 - x is infinity less infinity. So each value is kept as
//
//     factor * r^degree,
//
// where both are intervals, and may vary with r within them. Products add the degrees. In a sum the higher
// degree wins, and the other term counts with a weight from 0 to 1. That is a bound by leading terms, as
// Cauchy's is for a polynomial, but it also covers quotients, roots, exp and log. Any other function gets the
// plain range of its argument. A part of a face is cleared when some equation's factor cannot be zero, and is
// otherwise bisected.

#include "roots/proof/infinity.hpp"

#include <algorithm>
#include <cmath>

#include "arithmetic/box_evaluator.hpp"
#include "model/assumed_ranges.hpp"

namespace rootsweep {
namespace {

using Span = interval::Interval;
using interval::point;

/// In steps of a tape, for all the attempts together and for one face. The first takes some milliseconds.
constexpr std::ptrdiff_t most_work = 400'000;
constexpr int most_parts_of_a_face = 256;
constexpr Span share{0, 1};

struct Growth {
    Span factor;
    Span degree{0, 0};
};

Node unary(Op op) {
    return {op, 0, {0, no_node, no_node}};
}
Node binary(Op op) {
    return {op, 0, {0, 0, no_node}};
}

Span plain(const Node& node, Span a, Span b = {}, Span c = {}) {
    return apply_to_intervals(node, interval::smooth(a), interval::smooth(b), interval::smooth(c)).range;
}

/// Equal degrees must stay equal, so halves and quarters are added and multiplied with no rounding.
bool is_simple(Span x) {
    return x.low == x.high && std::abs(x.low) < 1e4 && 64 * x.low == std::floor(64 * x.low);
}
Span plus(Span a, Span b) {
    return is_simple(a) && is_simple(b) ? point(a.low + b.low) : a + b;
}
Span times(Span a, Span b) {
    if (interval::magnitude(a) == 0) return a;
    return is_simple(a) && is_simple(b) ? point(a.low * b.low) : a * b;
}

bool is_flat(const Growth& x) {
    return interval::magnitude(x.degree) == 0;
}

Span range_of(const Growth& x) {
    if (is_flat(x) || is_empty(x.factor)) return x.factor;
    return x.factor * Span{x.degree.low < 0 ? 0.0 : 1.0, x.degree.high > 0 ? HUGE_VAL : 1};
}

Growth sum_of(const Growth& a, const Growth& b) {
    const Span degree{std::max(a.degree.low, b.degree.low), std::max(a.degree.high, b.degree.high)};
    const bool may_lead = a.degree.high > b.degree.low;
    const bool may_trail = b.degree.high > a.degree.low;
    if (!may_lead && !may_trail) return {plain(binary(Op::add), a.factor, b.factor), degree};
    return {hull(may_lead ? a.factor + b.factor * share : interval::nothing(),
                 may_trail ? b.factor + a.factor * share : interval::nothing()),
            degree};
}

Growth product_of(const Growth& a, const Growth& b) {
    return {plain(binary(Op::multiply), a.factor, b.factor), plus(a.degree, b.degree)};
}

/// exp(g r^d) is exp(g) r^e, where e = g (r^d - 1) / log r. For d > 0 that quotient is at least d.
Growth exponential_of(const Growth& x) {
    const Node exp = unary(Op::exp);
    if (x.degree.low <= 0) return {plain(exp, range_of(x))};
    return {plain(exp, x.factor), x.factor * interval::at_least(x.degree.low)};
}

/// log(g r^d) is log g + d log r. For g > 1 and d >= 0 it lies between log g and that times r^(d / log g).
Growth logarithm_of(const Node& step, const Growth& x) {
    if (x.factor.low <= 2 || x.degree.low < 0) return {plain(step, range_of(x))};
    const Span natural = plain(unary(Op::log), x.factor);
    return {plain(step, x.factor), hull(point(0), times(x.degree, reciprocal(natural)))};
}

Growth grow(const Node& step, const Growth& a, const Growth& b, const Growth& c) {
    if (is_empty(a.factor) || (step.op != Op::select && is_empty(b.factor))) return {interval::nothing()};
    if (is_flat(a) && is_flat(b) && is_flat(c)) return {plain(step, a.factor, b.factor, c.factor)};
    const auto with_degree = [&](Span degree) { return Growth{plain(step, a.factor, b.factor), degree}; };
    switch (step.op) {
        case Op::add:
            return sum_of(a, b);
        case Op::subtract:
            return sum_of(a, {-b.factor, b.degree});
        case Op::multiply:
            return product_of(a, b);
        case Op::divide:
            return with_degree(plus(a.degree, -b.degree));
        case Op::negate:
        case Op::abs:
        case Op::where_defined:
            return with_degree(a.degree);
        case Op::integer_power:
            return with_degree(times(a.degree, point(step.immediate)));
        case Op::sqrt:
            return with_degree(times(a.degree, point(0.5)));
        case Op::cbrt:
            return with_degree(times(a.degree, reciprocal(point(3))));
        case Op::pow:
            if (is_flat(b)) return with_degree(times(a.degree, b.factor));
            if (a.factor.low <= 0) break;
            return exponential_of(product_of(b, logarithm_of(unary(Op::log), a)));
        case Op::exp:
            return exponential_of(a);
        case Op::log:
        case Op::log2:
        case Op::log10:
            return logarithm_of(step, a);
        case Op::less:
        case Op::less_equal:
        case Op::equal:
            return {plain(step, range_of(sum_of(a, {-b.factor, b.degree})), point(0))};
        case Op::select:
            if (!may_be_false(range_of(a))) return b;
            if (!may_be_true(range_of(a))) return c;
            return {hull(b.factor, c.factor), hull(b.degree, c.degree)};
        default:
            break;
    }
    return {plain(step, range_of(a), range_of(b), range_of(c))};
}

class FarField {
public:
    FarField(const Problem& problem, std::span<const Bounds> parameters)
        : problem_(problem), parameters_(parameters), ranges_(problem.ranges()) {
        for (const Unknown& unknown : problem.system().unknowns) is_open_.push_back(unknown.range_is_assumed);
    }

    /// An unknown that one equation confines whatever the others do is settled first. That may confine the
    /// next.
    std::optional<std::vector<Range>> confine(double most_growth) {
        for (bool gained = true; gained;) {
            gained = false;
            for (std::size_t i = 0; i < ranges_.size(); ++i) {
                if (is_open_[i] && grow_until_clear({i}, most_growth)) gained = true;
            }
        }
        std::vector<std::size_t> rest;
        for (std::size_t i = 0; i < ranges_.size(); ++i) {
            if (is_open_[i]) rest.push_back(i);
        }
        if (!rest.empty() && !grow_until_clear(rest, most_growth)) return std::nullopt;
        return ranges_;
    }

private:
    /// These unknowns go out together. The other open ones may be anything.
    bool grow_until_clear(const std::vector<std::size_t>& members, double most_growth) {
        const bool is_all = std::ranges::count(is_open_, true) == std::ssize(members);
        std::vector<Growth> box;
        for (std::size_t i = 0; i < ranges_.size(); ++i) {
            const Span given{bounds_of(ranges_[i].low).low, bounds_of(ranges_[i].high).high};
            box.push_back({is_open_[i] ? interval::whole() : given});
        }
        for (double growth = 1; growth <= most_growth && work_ < most_work;
             growth *= growth < 100 ? 10 : 100) {
            for (const std::size_t i : members)
                box[i] = {{growth * ranges_[i].low.value, growth * ranges_[i].high.value}, point(1)};
            const auto has_clear_faces = [&](std::size_t i) {
                return std::ranges::all_of(
                    std::array{box[i].factor.low, box[i].factor.high}, [&](double end) {
                        std::vector<Growth> face = box;
                        face[i].factor = point(end);
                        return is_clear(std::move(face), is_all ? most_parts_of_a_face : 1);
                    });
            };
            if (!std::ranges::all_of(members, has_clear_faces)) continue;
            for (const std::size_t i : members) {
                if (growth > 1) ranges_[i] = {{box[i].factor.low}, {box[i].factor.high}};
                is_open_[i] = false;
            }
            return true;
        }
        return false;
    }

    bool is_clear(std::vector<Growth> face, int most_parts) {
        std::vector<std::vector<Growth>> parts{face};
        for (int count = 0; !parts.empty(); ++count) {
            if (count == most_parts || work_ >= most_work) return false;
            std::vector<Growth> part = std::move(parts.back());
            parts.pop_back();
            if (any_output(problem_.residuals(), part, [](Span value) { return !contains(value, 0.0); }) ||
                any_output(problem_.conditions(), part,
                           [](Span truth) { return is_empty(truth) || !may_be_true(truth); }))
                continue;
            std::size_t widest = 0;
            const auto share_left = [&](std::size_t i) {
                return is_bounded(face[i].factor) && width(face[i].factor) > 0
                           ? width(part[i].factor) / width(face[i].factor)
                           : 0;
            };
            for (std::size_t i = 1; i < part.size(); ++i)
                widest = share_left(i) > share_left(widest) ? i : widest;
            if (share_left(widest) == 0) return false;
            const double cut = middle(part[widest].factor);
            parts.push_back(part);
            parts.back()[widest].factor.high = part[widest].factor.low = cut;
            parts.push_back(std::move(part));
        }
        return true;
    }

    /// Whether the test holds for some output's factor.
    bool any_output(const Tape& tape, std::span<const Growth> unknowns, bool (*test)(Span)) {
        if (!tape.loops.empty()) return false;
        work_ += std::ssize(tape.steps);
        std::vector<Growth> values;
        values.reserve(tape.steps.size());
        for (const Node& step : tape.steps) {
            const auto argument = [&](int which) {
                return step.args[which] == no_node ? Growth{point(0)} : values[step.args[which]];
            };
            const Literal* literal = step.op == Op::literal ? &tape.literals[step.immediate] : nullptr;
            values.push_back(step.op == Op::unknown     ? unknowns[step.immediate]
                             : step.op == Op::parameter ? Growth{as_interval(parameters_[step.immediate])}
                             : step.args[0] == no_node  ? Growth{constant_range(step.op, literal)}
                                                        : grow(step, argument(0), argument(1), argument(2)));
        }
        return std::ranges::any_of(tape.outputs, [&](NodeId output) { return test(values[output].factor); });
    }

    const Problem& problem_;
    std::span<const Bounds> parameters_;
    std::vector<Range> ranges_;
    std::vector<bool> is_open_;  // Not confined yet.
    std::ptrdiff_t work_ = 0;
};

}  // namespace

std::optional<std::vector<Range>> confining_ranges(const Problem& problem, std::span<const Bounds> parameters,
                                                   double most_growth) {
    return FarField(problem, parameters).confine(most_growth);
}

bool is_confined(const Problem& problem) {
    return !has_assumed_range(problem.system()) ||
           confining_ranges(problem, bounds_of(problem.parameters()), 1);
}

}  // namespace rootsweep
