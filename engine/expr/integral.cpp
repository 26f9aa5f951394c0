// Where the integrand is holomorphic around a piece of [0, 1], Arb bounds the error of a Gauss-Legendre rule
// by its size on an ellipse (Petras, 2002; Johansson, 2018). Other pieces are halved until their range times
// their length is small enough. Both are rigorous, so no spike can be missed.
//
// An end where the integrand has no bound is approached in pieces that halve, each of them enclosed. Their
// sums are then extrapolated by Wynn's epsilon algorithm, which makes the result an estimate.

#include "expr/integral.hpp"

#if __has_include(<flint/arb_calc.h>)
#include <flint/arb_calc.h>
#endif

#include <map>
#include <queue>

#include "base/interruption.hpp"
#include "expr/continuation.hpp"

namespace rootsweep::special {
namespace {

/// The cost grows with the square of the accuracy, and this tells even a double root from two.
constexpr slong most_goal = 256;
constexpr slong most_goal_of_estimates = 128;
/// Near an unbounded end, a box wider than this swamps the integrand.
constexpr slong least_goal_of_estimates = 60;
constexpr slong guard_bits = 32;
constexpr int most_pieces = 8000;
/// For each step beyond `least_end_depth`, where even MPFR may overflow and then no halving helps.
constexpr int most_far_pieces = 300;
/// An end is approached to 2^-64, which for an infinite range is beyond 1e19.
constexpr int end_depth = 64;
constexpr int least_end_depth = 24;
constexpr std::size_t extrapolated_sums = 9;
/// Pieces that shrink more slowly than this are taken to diverge. It admits s^-0.95, but not 1/(s log s).
constexpr double slowest_decay = 0.97;

Ball power_of_two(slong exponent, slong bits) {
    Ball result(1, bits);
    acb_mul_2exp_si(result, result, exponent);
    return result;
}

void lower(Grades& grades, const Grades& by) {
    grades.continuous = grades.continuous && by.continuous;
    grades.smooth = grades.smooth && by.smooth;
}

/// The limit of a sequence, with the gap between its last two estimates as its error.
Ball extrapolated(const std::vector<Ball>& sums, Ball best) {
    std::vector<Ball> before(sums.size() + 1);
    std::vector<Ball> column = sums;
    for (int order = 1; column.size() > 2; ++order) {
        std::vector<Ball> next;
        for (std::size_t k = 0; k + 1 < column.size(); ++k)
            next.push_back(before[k + 1] + 1 / (column[k + 1] - column[k]));
        before = std::exchange(column, std::move(next));
        if (order % 2 != 0) continue;
        const Ball limit = column.back().widened(64 * (column.back() - column[column.size() - 2]));
        if (Extent::of(limit).radius() < Extent::of(best).radius()) best = limit;
    }
    return best;
}

class Quadrature {
public:
    Quadrature(const Tape& tape, NodeId step, const IntegralContext& context)
        : context_(context), goal_(std::min(context.bits, most_goal)) {
        std::map<NodeId, NodeId> places{{no_node, 0}};
        values_.emplace_back();
        for (const NodeId position : tape.loops[tape.steps[step].immediate]) {
            Node node = tape.steps[position];
            for (NodeId& argument : node.args) {
                const auto [place, is_new] =
                    places.try_emplace(argument, static_cast<NodeId>(values_.size()));
                if (is_new) add_input(context.input(argument));
                argument = place->second;
            }
            places[position] = static_cast<NodeId>(values_.size());
            body_.emplace_back(node, places[position]);
            values_.emplace_back();
        }
        bits_ = goal_ + guard_bits;
    }

    Graded run() {
        const Ball sliver = power_of_two(-end_depth, 2 * end_depth);
        const bool is_open[] = {!is_enclosed(over({0, sliver})), !is_enclosed(over({1 - sliver, 1}))};
        const bool is_estimate = is_open[0] || is_open[1];
        if (is_estimate) {
            if (!context_.wants_estimates || goal_ < least_goal_of_estimates) return {{.defined = false}};
            goal_ = std::min(goal_, most_goal_of_estimates);
            bits_ = goal_ + guard_bits;
        }
        Ball total = integral_over({is_open[0] ? 0.25 : 0, is_open[1] ? 0.75 : 1}, pieces_left_);
        for (const int end : {0, 1}) {
            if (is_open[end] && total.is_finite()) total = total + towards(end);
        }
        grades_.defined = grades_.defined && total.is_finite() && !is_estimate;
        return {grades_, Extent::of(total), is_estimate && total.is_finite(), !is_estimate && loses_an_end()};
    }

private:
    struct Piece {
        Extent ends;
        int depth;
        Graded value;
        bool is_holomorphic;
        Ball error;  ///< Of the range times the length.

        /// The worst first. Among unbounded ones the deepest, so that a pole is soon found out.
        bool operator<(const Piece& other) const {
            return error == other.error ? depth < other.depth : error < other.error;
        }
    };

    static bool is_enclosed(const Graded& value) { return value.grades.defined && value.range.is_bounded(); }

    /// Whether the integrand near an end is too small to show in the sum, as far out on a tail.
    bool loses_an_end() {
        const Ball least = scale_ * power_of_two(-goal_ * 3 / 4, bits_);
        return std::ranges::any_of(std::array{1.0 / 64, 63.0 / 64}, [&](double abscissa) {
            const Ball& value = at(Ball(abscissa, bits_));
            return (value > 0 || value < 0) && value.size() < least;
        });
    }

    /// No quadrature need be much more accurate than its inputs.
    void add_input(const Graded& input) {
        const Ball ball = input.grades.defined || input.is_estimate ? input.range.ball() : Ball::unknown();
        values_.push_back(ball);
        if (!ball.is_finite()) return;  // It may be in a branch that is never taken.
        lower(grades_, input.grades);
        grades_.defined = grades_.defined && input.grades.defined;
        if (input.range.is_point()) return;
        const slong places = -arf_abs_bound_lt_2exp_si(arb_midref(input.range.radius().re()));
        goal_ = std::min(goal_, std::max({acb_rel_accuracy_bits(ball), places, slong{4}}) + 8);
    }

    const Ball& at(const Ball& abscissa) {
        for (const auto& [node, place] : body_) {
            const auto [a, b, c] = node.args;
            Ball& value = values_[place];
            value = node.op == Op::abscissa ? abscissa : continued(node, values_[a], values_[b], values_[c]);
            value.bits = abscissa.bits;
        }
        return values_.back();
    }

    static int callback(acb_ptr result, acb_srcptr abscissa, void* self, slong /*order*/, slong bits) {
        Ball z(0, bits);
        acb_set(z, abscissa);
        auto& quadrature = *static_cast<Quadrature*>(self);
        acb_set(result, quadrature.stop_.due() ? Ball::unknown() : quadrature.at(z));
        return 0;
    }

    Graded over(const Extent& ends) {
        const Ball& value = at(ends.ball().with_bits(bits_));
        return value.is_finite() ? Graded{{}, Extent::of(value)} : context_.integrand(ends);
    }

    Piece piece(const Extent& ends, int depth) {
        const Ball length = ends.high - ends.low;
        if (const Ball sample = at(ends.middle().with_bits(bits_)); sample.is_finite())
            scale_ = std::max(scale_, (sample.middle() * length).size());
        const Graded value = over(ends);
        const Ball error = is_enclosed(value) ? (value.range.radius() * length).size() : Ball(HUGE_VAL);
        return {ends, depth, value, values_.back().is_finite(), error};
    }

    bool by_gauss(const Extent& ends, const Ball& tolerance, Ball& result) {
        mag_t bound;
        mag_init(bound);
        acb_get_mag(bound, tolerance);
        slong evaluations = 0;
        const int status = acb_calc_integrate_gl_auto_deg(result, &evaluations, callback, this, ends.low,
                                                          ends.high, bound, goal_ / 3 + 12, 0, bits_);
        mag_clear(bound);
        return status == ARB_CALC_SUCCESS && result.is_finite();
    }

    /// Not finite if it cannot be enclosed.
    Ball integral_over(const Extent& whole, int& pieces_left) {
        const int deepest = static_cast<int>(goal_) + 32;
        Ball total(0, bits_);
        std::priority_queue<Piece> pieces;
        for (pieces.push(piece(whole, 0)); !pieces.empty(); --pieces_left) {
            const Piece worst = pieces.top();
            pieces.pop();
            const Ball tolerance = (scale_ * power_of_two(-goal_, bits_)).size();
            const bool is_last = worst.depth >= deepest || pieces_left <= 0;
            grades_.empty = grades_.empty || worst.value.grades.empty;
            if (grades_.empty || stop_.due() || (is_last && !worst.error.is_finite())) return Ball::unknown();
            if (Ball value(0, bits_); is_last || (worst.error.is_finite() && worst.error <= tolerance)) {
                lower(grades_, worst.value.grades);
                total = total + worst.value.range.ball() * (worst.ends.high - worst.ends.low);
            } else if (worst.is_holomorphic && by_gauss(worst.ends, tolerance, value)) {
                total = total + value.real_part();
            } else {
                const Ball middle =
                    ((worst.ends.low.with_bits(bits_ + deepest) + worst.ends.high) / 2).middle();
                pieces.push(piece({worst.ends.low, middle}, worst.depth + 1));
                pieces.push(piece({middle, worst.ends.high}, worst.depth + 1));
            }
        }
        return total;
    }

    /// The quarter of the range at one end.
    Ball towards(int end) {
        std::vector<Ball> sums{Ball(0, bits_)};
        Ball term;
        Ball previous;
        for (int depth = 2; depth < end_depth; ++depth) {
            bits_ = goal_ + guard_bits + 3 * depth;  // Near a 0/0, terms cancel.
            int far_pieces = most_far_pieces;
            const Ball outer = power_of_two(-depth, bits_);
            Ball next = integral_over(end == 0 ? Extent{outer / 2, outer} : Extent{1 - outer, 1 - outer / 2},
                                      depth < least_end_depth ? pieces_left_ : far_pieces);
            if (!next.is_finite() && (depth < least_end_depth || grades_.empty || stop_.due())) return next;
            if (!next.is_finite()) break;
            previous = std::exchange(term, next);
            sums.push_back(sums.back() + term);
        }
        Ball plain = sums.back().widened(2 * term / (1 - slowest_decay));
        if (term.size() <= scale_ * power_of_two(8 - goal_, bits_)) return plain;
        if (!(term.size() < slowest_decay * previous.middle().size())) {
            grades_.empty = true;
            return Ball::unknown();
        }
        return extrapolated({sums.end() - extrapolated_sums, sums.end()}, plain);
    }

    const IntegralContext& context_;
    Stop stop_ = Interruptible::current();  // Nothing is known of an integral that it cuts short.
    slong goal_;                            // In bits, against `scale_`.
    slong bits_ = 0;
    std::vector<std::pair<Node, NodeId>> body_;  // Each with its place in `values_`, as are its arguments.
    std::vector<Ball> values_;
    Grades grades_;
    Ball scale_;  // The largest share of the integral that a sample has shown.
    int pieces_left_ = most_pieces;
};

}  // namespace

Graded enclose_integral(const Tape& tape, NodeId step, const IntegralContext& context) {
    free_arb_caches_at_thread_exit();
    Graded result = Quadrature(tape, step, context).run();
    result.grades.make_consistent();
    return result;
}

}  // namespace rootsweep::special
