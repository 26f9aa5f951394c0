// `interp` and `spline`, spelled as a balanced tree of choices between polynomials. So the table's values may
// be parameters or unknowns, and derivatives and enclosures need nothing of their own.

#include "expr/number.hpp"
#include "expr/term.hpp"
#include "language/meaning/matrices.hpp"

namespace rootsweep::language {
namespace {

/// `a < b ? yes : no`. A constant table is decided now: a tie would leave intervals undecided, and near one
/// both branches agree.
Term if_less(Term a, Term b, Term yes, Term no) {
    const Term condition = apply(Op::less, a, b);
    Graph& graph = a.graph();
    if (!graph.is_constant(condition.id())) return select(condition, yes, no);
    return Number::of(graph, condition.id()).value != 0 ? yes : no;
}

class Table {
public:
    Table(std::vector<Term> xs, std::vector<Term> ys, bool is_cubic)
        : xs_(std::move(xs)), ys_(std::move(ys)) {
        const Term zero = xs_[0].number(0);
        for (std::size_t k = 0; k + 1 < xs_.size(); ++k) {
            widths_.push_back(xs_[k + 1] - xs_[k]);
            chords_.push_back(ys_[k + 1].id() == ys_[k].id() && zero.graph().is_constant(ys_[k].id())
                                  ? zero
                                  : (ys_[k + 1] - ys_[k]) / widths_[k]);
        }
        const std::size_t last = chords_.size() - 1;
        if (!is_cubic || last == 0) return;
        slopes_.push_back(end_slope(0, 1));
        for (std::size_t k = 1; k <= last; ++k) slopes_.push_back(inner_slope(k));
        slopes_.push_back(end_slope(last, last - 1));
    }

    /// Undefined beyond the table.
    Term at(Term x) const {
        const Term inside = apply(Op::sqrt, x - xs_.front()) + apply(Op::sqrt, xs_.back() - x);
        return apply(Op::where_defined, between(x, 0, chords_.size()), inside);
    }

private:
    // The slopes of Fritsch and Butland (SIAM J. Sci. Stat. Comput. 5, 1984), as in MATLAB's and SciPy's
    // pchip: a weighted harmonic mean of the chords, and zero where the data turn.
    Term inner_slope(std::size_t k) const {
        const Term before = chords_[k - 1];
        const Term after = chords_[k];
        const Term first = 2 * widths_[k] + widths_[k - 1];
        const Term second = widths_[k] + 2 * widths_[k - 1];
        const Term zero = before.number(0);
        return if_less(zero, apply(Op::sign, before) * apply(Op::sign, after),
                       (first + second) * before * after / (first * after + second * before), zero);
    }

    /// That of the parabola through three points, held between zero and three times the chord.
    Term end_slope(std::size_t outer, std::size_t inner) const {
        const Term chord = chords_[outer];
        const Term slope =
            chord + widths_[outer] * (chord - chords_[inner]) / (widths_[outer] + widths_[inner]);
        const Term zero = chord.number(0);
        const Term limited = if_less(apply(Op::abs, 3 * chord), apply(Op::abs, slope), 3 * chord, slope);
        return if_less(zero, apply(Op::sign, slope) * apply(Op::sign, chord), limited, zero);
    }

    Term between(Term x, std::size_t first, std::size_t end) const {
        Graph& graph = x.graph();
        if (end - first > 1) {
            const std::size_t middle = (first + end) / 2;
            const Term left = between(x, first, middle);
            const Term right = between(x, middle, end);
            return {graph, graph.add({Op::select,
                                      seamless_select,
                                      {apply(Op::less, x, xs_[middle]).id(), left.id(), right.id()}})};
        }
        const Term offset = x - xs_[first];
        const Term chord = chords_[first];
        if (slopes_.empty()) return ys_[first] + offset * chord;
        const Term cubic = (slopes_[first] + slopes_[end] - 2 * chord) / widths_[first].power(2);
        const Term square = (3 * chord - 2 * slopes_[first] - slopes_[end]) / widths_[first];
        return ys_[first] + offset * (slopes_[first] + offset * (square + offset * cubic));
    }

    std::vector<Term> xs_, ys_, widths_, chords_;
    std::vector<Term> slopes_;  // Empty for straight lines.
};

}  // namespace

Array ArrayCall::interpolate(bool is_cubic) {
    const Array& xs = arguments[1];
    const Array& ys = arguments[2];
    if (!xs.is_vector() || xs.shape != ys.shape || xs.entries.size() < 2) {
        fail(spans[1].to(spans[2]), "a table is two vectors of one length, at least 2, not {} and {}",
             xs.described(), ys.described());
    }
    const auto terms_of = [&](std::size_t place) {
        std::vector<Term> terms;
        for (const Value entry : arguments[place].entries) {
            if (entry.is_complex())
                fail(spans[place], "'{}' takes only real values. Apply it to re(), im() or abs()", name);
            terms.emplace_back(graph, entry.re);
        }
        return terms;
    };
    const std::vector<Term> knots = terms_of(1);
    double before = 0;
    for (std::size_t k = 0; k < knots.size(); ++k) {
        if (!graph.is_constant(knots[k].id()))
            fail(spans[1],
                 "a table's first column must be constant, and entry {} is not. Declare it with 'let'",
                 k + 1);
        const double value = Number::of(graph, knots[k].id()).value;
        if (k > 0 && !(value > before)) {
            fail(spans[1],
                 "a table's first column must rise, but entry {} is {} and entry {} is {}. Sort the table", k,
                 before, k + 1, value);
        }
        before = value;
    }
    const Table table(knots, terms_of(2), is_cubic);
    Array result{arguments[0].shape};
    for (const Term x : terms_of(0)) {
        spend(4 * knots.size());
        result.entries.push_back({table.at(x).id()});
    }
    return result;
}

}  // namespace rootsweep::language
