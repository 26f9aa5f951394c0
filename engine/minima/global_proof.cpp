// A minimum is global if no point lies below a ceiling just under its value. That is a proof that a system
// has no root, so the prover of roots does it (proof/prover.hpp), with these for its equations and
// conditions:
//
//   the objective is below the ceiling, the constraints hold, and the gradient vanishes.
//
// If any point is below the ceiling, then some sequence of them tends to the infimum, and to a point of the
// box. Where the objective is smooth around that point it is a minimum, so its slope vanishes along each
// unknown that is at no end of its range and in no binding constraint. The kernel asks that of no other box,
// so poles, jumps and kinks are cleared by their values alone. See Hansen and Walster, "Global Optimization
// Using Interval Analysis", 2004.
//
// What is proved is that nothing lies below the ceiling, whatever that is. So a wrong best value can make a
// proof fail, but cannot make its bound false.

#include "minima/global_proof.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "arithmetic/box_evaluator.hpp"
#include "base/interruption.hpp"
#include "base/pacer.hpp"
#include "minima/judge.hpp"
#include "minima/probe.hpp"
#include "minima/strict_minimum.hpp"
#include "model/assumed_ranges.hpp"
#include "model/data.hpp"
#include "numeric/newton.hpp"
#include "proof/prover.hpp"
#include "proof/value_bounds.hpp"

namespace rootsweep {
namespace {

/// In rows times the operations of a row's loss and slopes. One box then takes some milliseconds,
constexpr std::size_t most_operations = 500'000;
/// and here all the preparation does.
constexpr std::size_t most_operations_unasked = 25'000;

std::size_t operations_of(const Problem& problem) {
    std::size_t count = 0;
    for (const Summand& part : problem.system().objective->summands) {
        const std::size_t rows = part.table == no_table ? 1 : problem.data()->tables[part.table].rows;
        count += rows * part[Sum::value].tape.steps.size() * (1 + problem.unknown_count());
    }
    return count;
}

/// Writes the sums out as one formula, with the cells as numbers.
class Expander {
public:
    Expander(const Problem& problem, Graph& graph, const Box& domain)
        : problem_(problem), graph_(graph), domain_(domain), parameters_(bounds_of(problem.parameters())) {}

    NodeId sum_of(Summation::Parts parts) {
        NodeId sum = graph_.number(0);
        for (const Summand& part : parts) {
            static const DataTable one_row{.rows = 1};
            const DataTable& table = part.table == no_table ? one_row : problem_.data()->tables[part.table];
            Tape every_step = part[Sum::value].tape;
            const NodeId output = every_step.outputs.front();
            every_step.outputs.resize(every_step.steps.size());
            std::iota(every_step.outputs.begin(), every_step.outputs.end(), 0);
            for (std::size_t row = 0; row < table.rows; ++row) {
                checkpoint();
                const auto is_missing = [&](const Column& column) { return std::isnan(column[row]); };
                if (std::ranges::none_of(table.columns, is_missing))
                    sum = graph_.apply(Op::add, sum, copy(every_step, table, row)[output]);
            }
        }
        return sum;
    }

private:
    /// A choice that is the same all over the domain, such as that of a row, is made here. A power of what is
    /// positive there becomes exp(b log a), whose linear bounds are far tighter.
    std::vector<NodeId> copy(const Tape& tape, const DataTable& table, std::size_t row) {
        Box inputs = domain_;
        std::vector<NodeId> leaves;
        leaves.reserve(domain_.size() + table.columns.size());
        for (int i = 0; i < std::ssize(domain_); ++i) leaves.push_back(graph_.unknown(i));
        for (const Column& column : table.columns) {
            const Literal cell =
                column.is_decimal ? Literal::parse(column.decimal(row)) : Literal{column[row]};
            const interval::Interval range = constant_range(Op::literal, &cell);
            inputs.push_back({range.low, range.high});
            leaves.push_back(graph_.literal(cell));
        }
        BoxEvaluator evaluate(tape);
        const std::span<const interval::Enclosure> ranges = evaluate(inputs, parameters_);
        std::vector<NodeId> copies;
        for (Node step : tape.steps) {
            if (step.op == Op::select && is_finite(ranges[step.args[0]])) {
                const interval::Interval condition = ranges[step.args[0]].range;
                if (may_be_true(condition) != may_be_false(condition)) {
                    copies.push_back(copies[step.args[may_be_true(condition) ? 1 : 2]]);
                    continue;
                }
            }
            if (step.op == Op::pow && ranges[step.args[0]].range.low > 0) {
                const NodeId logarithm = graph_.apply(Op::log, copies[step.args[0]]);
                copies.push_back(
                    graph_.apply(Op::exp, graph_.apply(Op::multiply, copies[step.args[1]], logarithm)));
                continue;
            }
            for (NodeId& argument : step.args) argument = argument == no_node ? no_node : copies[argument];
            copies.push_back(step.op == Op::literal   ? graph_.literal(tape.literals[step.immediate])
                             : step.op == Op::unknown ? leaves[step.immediate]
                                                      : graph_.add(step));
        }
        return copies;
    }

    const Problem& problem_;
    Graph& graph_;
    const Box& domain_;
    std::vector<Bounds> parameters_;
};

Constraints constraints_over(const Summation& sums, const Box& domain) {
    const Objective& objective = sums.objective();
    Minimization whole{.domain = domain};
    Expander expander(sums.problem(), whole.graph, domain);
    whole.value = expander.sum_of(objective.summands);
    whole.allowed = expander.sum_of({&objective.allowed, 1});
    for (int k = 0; k < std::ssize(objective.constraints); ++k)
        (objective.constraints[k].is_equation ? whole.equations : whole.inequalities)
            .push_back(expander.sum_of(sums.constraint(k)));
    return make_constraints(std::move(whole), sums.problem().parameters());
}

bool has_integrals(const Objective& objective) {
    const auto has_loops = [](const Summand& part) { return !part[Sum::value].tape.loops.empty(); };
    return std::ranges::any_of(objective.summands, has_loops) || has_loops(objective.allowed) ||
           std::ranges::any_of(objective.constraints, has_loops, &Constraint::function);
}

IntervalVector intervals_of(const Box& box) {
    IntervalVector intervals;
    for (const Bounds& side : box) intervals.emplace_back(side, minimum_bits);
    return intervals;
}

/// No higher than F at a certified minimum.
double least_value_of(const Summation& sums, const Minimum& minimum) {
    const auto value = sums.over(sums.objective().summands, Sum::value, intervals_of(minimum.enclosure),
                                 Arithmetic::doubles);
    return value ? value->front().bounds().low : -HUGE_VAL;
}

/// Keeps the ceiling just under the lowest value that is known.
class KnownMinima final : public KnownPoints {
public:
    KnownMinima(MinimumTable& table, const Minimum* first, const GlobalProofRequest& request,
                Constraints& constraints)
        : table_(table), sums_(table.sums()), request_(request), constraints_(constraints) {
        if (first != nullptr) adopt(*first);
    }

    double ceiling() const { return ceiling_; }
    /// Of all that has been cleared.
    double bound() const { return std::min(ceiling_, bound_of_convex_boxes_); }

    void settle(Records& boxes, std::size_t budget, const Stop& stop) override {
        try_middles(boxes, budget, stop);
        clear_convex_boxes(boxes);
        if (boxes.size() <= budget * record_size()) clear_in_high_precision(boxes, stop);
    }

    /// Descends from the lowest middle of so many boxes, if that is below the ceiling.
    void try_middles(const Records& boxes, std::size_t most, const Stop& stop) {
        const std::size_t count = boxes.size() / record_size();
        Probe lowest{.value = ceiling_};
        for (std::size_t at = 0; at < count && !stop.due(); at += (count + most - 1) / most) {
            Probe middle = feasible_near(
                sums_, middle_of(box_of(std::span(boxes).subspan(at * record_size(), record_size()))));
            if (middle.value < lowest.value) lowest = std::move(middle);
        }
        if (lowest.x.empty() || !is_surely_lower(lowest.x)) return;
        const std::size_t known = table_.size();
        request_.descend(lowest.x);
        // A kernel may leave a narrow well, or cross a wall.
        const auto is_as_low = [&](const FoundMinimum& found) { return found.point.value <= lowest.value; };
        if (std::ranges::none_of(table_.found(), is_as_low)) table_.absorb(lowest.x, stop);
        const std::vector<Minimum> found =
            judge_minima(sums_.problem(), std::span(table_.found()).subspan(known), {.stop = stop}).minima;
        if (!found.empty() && (!best_ || depth_of(found.front()) < depth_of(*best_))) adopt(found.front());
        if (lowest.value >= ceiling_ || !is_surely_lower(lowest.x)) return;
        has_lower_stray_ = true;
        lower_ceiling_to(lowest.value);
    }

    std::string obstacle() const override {
        return has_lower_stray_ ? "there are better values at points that are no optimum, as beside a pole"
                                : "";
    }
    std::string_view limit_reached(bool has_many_unsettled) const override {
        return has_many_unsettled ? "too many small regions cannot be ruled out, as happens along a pole or "
                                    "a jump, or where rounding errors exceed 1e-9 of the value"
                                  : "";
    }
    std::string_view why_boxes_remain() const override {
        return "double precision cannot rule out a better value in some tiny regions, as happens at a pole "
               "or a hole, or where the best value is zero";
    }

private:
    std::size_t record_size() const { return interval::record_size(sums_.objective().unknowns); }
    double depth_of(const Minimum& minimum) const { return minimum.value / sums_.objective().value_factor; }

    static std::vector<double> middle_of(const Box& box) {
        std::vector<double> x;
        for (const Bounds& side : box) x.push_back(middle(as_interval(side)));
        return x;
    }

    bool is_surely_lower(const std::vector<double>& x) const {
        const RealVector point = to_reals(x, minimum_bits);
        const auto value = sums_.over(sums_.objective().summands, Sum::value, {point.begin(), point.end()},
                                      Arithmetic::doubles);
        return value && value->front().bounds().high < ceiling_;
    }

    void adopt(const Minimum& minimum) {
        best_ = minimum;
        if (lower_ceiling_to(depth_of(minimum))) has_lower_stray_ = false;
    }

    /// False if it is lower already.
    bool lower_ceiling_to(double depth) {
        constexpr double share_of_the_gap = 0.99;  // The rest covers the rounding of the reported value.
        const double wanted = depth - share_of_the_gap * global_gap * std::abs(depth);
        if (!(wanted <= ceiling_ && std::isfinite(wanted))) return false;
        constraints_.set_ceiling(ceiling_ = wanted);
        return true;
    }

    void clear_in_high_precision(Records& boxes, const Stop& stop) const {
        Records others;
        for (std::size_t start = 0; start < boxes.size(); start += record_size()) {
            const Box box = box_of(std::span(boxes).subspan(start, record_size()));
            const auto value = stop.due() ? std::nullopt
                                          : sums_.over(sums_.objective().summands, Sum::value,
                                                       intervals_of(box), Arithmetic::high);
            if (!value || value->front().bounds().low < ceiling_)
                append_record(others, box, interval::too_small);
        }
        boxes = std::move(others);
    }

    /// Rounding hides whether the points beside the best are lower, if its value is zero or nearly. But where
    /// the objective is convex, a minimum at which no constraint binds is the lowest point.
    void clear_convex_boxes(Records& boxes) {
        constexpr double reach = 1e-5;
        if (!best_ || best_->status != Status::certified) return;
        const std::vector<double> sizes = scales_at(sums_.problem(), best_->x);
        Box hull = best_->enclosure;
        Records others;
        for (auto start = boxes.begin(); start != boxes.end();
             start += static_cast<std::ptrdiff_t>(record_size())) {
            const Box box = box_of({start, record_size()});
            if (scaled_distance(middle_of(box), best_->x, sizes) > reach) {
                append_record(others, box, interval::too_small);
                continue;
            }
            for (std::size_t i = 0; i < hull.size(); ++i)
                hull[i] = {std::min(hull[i].low, box[i].low), std::max(hull[i].high, box[i].high)};
        }
        if (others.size() == boxes.size()) return;
        const IntervalVector around = intervals_of(hull);
        for (int k = 0; k < std::ssize(sums_.objective().constraints); ++k) {
            const auto room = sums_.over(sums_.constraint(k), Sum::value, around, Arithmetic::doubles);
            if (!room || mpfr_sgn(room->front().low()) <= 0) return;
        }
        if (!is_convex_over(sums_, around)) return;
        bound_of_convex_boxes_ = std::min(bound_of_convex_boxes_, least_value_of(sums_, *best_));
        boxes = std::move(others);
    }

    MinimumTable& table_;
    const Summation& sums_;
    const GlobalProofRequest& request_;
    Constraints& constraints_;
    std::optional<Minimum> best_;
    double ceiling_ = interval::largest;
    double bound_of_convex_boxes_ = HUGE_VAL;
    bool has_lower_stray_ = false;
};

Proof refusal(const Objective& objective, std::string obstacle) {
    return {.obstacle = std::move(obstacle),
            .bound = objective.has_natural_zero() ? 0 : -HUGE_VAL * objective.value_factor};
}

}  // namespace

std::optional<Proof> proof_by_convexity(const Summation& sums, const Minimum& first) {
    if (!sums.objective().is_linear_fit() || first.status != Status::certified) return std::nullopt;
    const double bound = std::max(0.0, sums.objective().value_factor * least_value_of(sums, first));
    return Proof{.complete = true, .cleared_share = 1, .bound = bound};
}

Proof prove_global(Engine& engine, MinimumTable& table, const Minimum* first,
                   const GlobalProofRequest& request, const Stop& stop) try {
    constexpr std::size_t middles_tried = 16;
    const Summation& sums = table.sums();
    const Problem& problem = sums.problem();
    const Objective& objective = sums.objective();
    if (has_integrals(objective)) return refusal(objective, "proofs do not cover integrals");
    if (operations_of(problem) > (request.is_asked_for ? most_operations : most_operations_unasked))
        return refusal(objective, problem.data() ? "the data are too long for a proof"
                                                 : "the formula is too long for a proof");

    // An unknown with no range may take any value. The ceiling may bound it, as it does in x^2 - cos(x).
    const Box ranges = outer_box(problem.system());
    Box domain = ranges;
    for (int i = 0; i < problem.unknown_count(); ++i) {
        if (problem.system().unknowns[i].range_is_assumed) domain[i] = {-HUGE_VAL, HUGE_VAL};
    }
    std::optional<Interruptible> interruptible(stop);
    Constraints constraints = constraints_over(sums, domain);
    KnownMinima known(table, first, request, constraints);
    const auto is_bounded = [](Bounds side) { return interval::is_bounded(as_interval(side)); };
    bool covers_all = std::ranges::all_of(domain, is_bounded);
    if (!covers_all) {
        const bool has_points = narrow_to_ceiling(constraints, domain);
        covers_all = !has_points || std::ranges::all_of(domain, is_bounded);
        if (!has_points || !covers_all) domain = ranges;
        if (!covers_all) constraints = constraints_over(sums, domain);
        constraints.set_ceiling(known.ceiling());
    }
    interruptible.reset();

    Prover prover(engine, problem.system(), constraints, domain, known, stop);
    Pacer reports(Prover::seconds_between_reports, Prover::seconds_between_reports);
    // Where no slope draws the boxes together, as along a constraint, few get small enough to come to the
    // host.
    for (Pacer looks(0); prover.step();) {
        looks.when_due([&] {
            const std::vector<Records>& levels = prover.waiting().levels();
            const auto deepest = std::find_if(levels.rbegin(), levels.rend(),
                                              [](const Records& level) { return !level.empty(); });
            if (deepest != levels.rend()) known.try_middles(*deepest, middles_tried, stop);
        });
        if (request.progress) reports.when_due([&] { request.progress(prover.progress()); });
    }
    Proof proof = prover.conclusion();
    if (!covers_all) {
        if (proof.complete)
            proof.obstacle =
                fmt::format("it holds for {}, but could not be carried to all values. Give a range",
                            assumed_ranges(problem));
        proof.complete = false;
        proof.bound = refusal(objective, "").bound;
    } else if (proof.complete || request.is_asked_for) {
        const double bound = std::min(known.bound(), lowest_value(constraints, prover.open_boxes(), domain));
        proof.bound = objective.value_factor * (objective.has_natural_zero() ? std::max(bound, 0.0) : bound);
    }
    return proof;
} catch (const Cancelled&) {
    Proof proof =
        refusal(table.sums().objective(), stop.requested() ? "it was interrupted" : "the time ran out");
    proof.cut_short = true;
    return proof;
}

}  // namespace rootsweep
