// The formula is worked out on the extended reals, with one column at +0. Whether a part is infinite can
// depend on the unknowns, as that of (1/x)^h does on the sign of h, so that is a formula too. The forms that
// have no limit by themselves, such as 0 times infinity, stay undefined.

#include "model/limit_at_zero.hpp"

#include <algorithm>
#include <optional>

namespace rootsweep {
namespace {

struct Limit {
    Term value;     ///< Where it is finite.
    Term infinity;  ///< -1, 0 or 1.
    /// If the value is zero whatever the unknowns are, the sign with which it is approached.
    std::optional<Term> side;

    bool is_finite() const { return infinity.is_zero(); }
    bool is_ordinary() const { return is_finite() && !side; }
};

class LimitTaker {
public:
    explicit LimitTaker(Graph& graph)
        : graph_(graph), zero_(graph, graph.number(0)), one_(zero_.number(1)), undefined_(one_ / zero_) {}

    /// Nothing if no infinity arises that a later operation could make finite again.
    std::optional<Term> limit_of(NodeId formula, NodeId column) {
        const std::vector<NodeId> ids = graph_.reachable({&formula, 1});
        std::vector<Limit> limits;
        for (const NodeId id : ids) {
            const Node node = graph_[id];
            const auto argument = [&](int place) {
                const NodeId wanted = node.args[place];
                return wanted == no_node ? finite(zero_)
                                         : limits[std::ranges::lower_bound(ids, wanted) - ids.begin()];
            };
            limits.push_back(id == column              ? Limit{zero_, zero_, one_}
                             : node.args[0] == no_node ? finite({graph_, id})
                                                       : of(node, argument(0), argument(1), argument(2)));
        }
        if (!has_tamed_) return std::nullopt;
        return select(limits.back().infinity, undefined_, limits.back().value);
    }

private:
    Limit finite(Term value) const { return {value, zero_}; }

    /// Undefined at zero.
    Term sign_of(Term value) const {
        const NodeId id = value.id();
        if (graph_[id].op == Op::literal && !value.is_zero())
            return graph_.literal_of(id).value > 0 ? one_ : -one_;
        return select(apply(Op::less, zero_, value), one_,
                      select(apply(Op::less, value, zero_), -one_, undefined_));
    }
    Term sign_of(const Limit& a) const { return select(a.infinity, a.infinity, sign_of(a.value)); }

    /// For a function that tends to `low` and `high`, each a value or an infinity, at the two ends of the
    /// reals.
    Limit by_ends(const Limit& a, Term value, const Limit& low, const Limit& high) {
        has_tamed_ = has_tamed_ || low.is_finite() || high.is_finite();
        const auto pick = [&](Term Limit::*part, Term between) {
            return select(a.infinity, select(1 + a.infinity, high.*part, low.*part), between);
        };
        return {pick(&Limit::value, value), pick(&Limit::infinity, zero_)};
    }

    Limit sum(const Limit& a, Term other_infinity, Term value) const {
        return {value, select(a.infinity + other_infinity, select(a.infinity, a.infinity, other_infinity),
                              select(a.infinity, undefined_, zero_))};
    }

    Limit product(const Limit& a, const Limit& b, Term value) const {
        if (a.is_finite() && b.is_finite())
            return {zero_, zero_, a.side.value_or(sign_of(a)) * b.side.value_or(sign_of(b))};
        return {value, select(select(a.infinity, one_, b.infinity), sign_of(a) * sign_of(b), zero_)};
    }

    Limit inverse(const Limit& a) {
        if (a.side) return {zero_, *a.side};
        has_tamed_ = has_tamed_ || !a.is_finite();
        return finite(select(a.infinity, zero_, one_ / a.value));
    }

    /// a^b is exp(b log a). Only an exponent's sign matters beside a base that vanishes or is infinite.
    Limit power(const Limit& a, const Limit& b, Term value) {
        const Limit exponent = product(logarithm(a, apply(Op::log, a.value)), b, zero_);
        const bool had_tamed = has_tamed_;
        const Limit result = by_ends(exponent, value, finite(zero_), {zero_, one_});
        has_tamed_ = had_tamed || !a.side;  // A power of zero needs no help.
        return result;
    }

    Limit logarithm(const Limit& a, Term value) const {
        if (a.side) return {zero_, select(1 + *a.side, -one_, undefined_)};
        return {value, select(1 + a.infinity, a.infinity, undefined_)};
    }

    Limit of(Node node, const Limit& a, const Limit& b, const Limit& c) {
        for (int place = 0; const Limit* argument : {&a, &b, &c}) {
            if (node.args[place] != no_node) node.args[place] = argument->value.id();
            ++place;
        }
        const Term value(graph_, graph_.add(node));
        if (a.is_ordinary() && b.is_ordinary() && c.is_ordinary()) return finite(value);
        switch (node.op) {
            case Op::add:
                return sum(a, b.infinity, value);
            case Op::subtract:
                return sum(a, -b.infinity, value);
            case Op::negate:
                return product(a, finite(-one_), value);
            case Op::multiply:
                return product(a, b, value);
            case Op::divide: {
                const Limit factor = inverse(b);
                if (a.is_finite() && !a.side && !b.side)
                    return finite(select(b.infinity, where_defined(a), value));
                return product(a, factor, value);
            }
            case Op::integer_power:
                return node.immediate == 0
                           ? finite(value)
                           : whole_power(node.immediate < 0 ? inverse(a) : a, node.immediate, value);
            case Op::pow:
                return power(a, b, value);
            case Op::log:
            case Op::log2:
            case Op::log10:
                return logarithm(a, value);
            case Op::sqrt:
                return a.side ? Limit{select(1 + *a.side, zero_, undefined_), zero_, one_}
                              : logarithm(a, value);
            case Op::equal:
                return finite(select(sum(a, -b.infinity, value).infinity, zero_, value));
            case Op::select:
                return {select(a.value, b.value, c.value),
                        select(a.infinity, undefined_, select(a.value, b.infinity, c.infinity))};
            default:
                return of_function(node.op, a, b, c, value);
        }
    }

    Term where_defined(const Limit& a) const { return apply(Op::where_defined, zero_, a.value); }

    Limit whole_power(const Limit& base, int exponent, Term value) const {
        const auto raised = [&](Term sign) { return exponent % 2 == 0 ? sign.power(2) : sign; };
        if (base.side) return {zero_, zero_, raised(*base.side)};
        return {exponent < 0 ? base.value.power(-exponent) : value, raised(base.infinity)};
    }

    Limit of_function(Op op, const Limit& a, const Limit& b, const Limit& c, Term value) {
        if (a.is_finite() && b.is_finite() && c.is_finite()) return finite(value);
        const Limit infinite{zero_, one_};
        const Term quarter_turn = 0.5 * zero_.pi();
        switch (op) {
            case Op::exp:
                return by_ends(a, value, finite(zero_), infinite);
            case Op::expm1:
                return by_ends(a, value, finite(-one_), infinite);
            case Op::tanh:
            case Op::erf:
                return by_ends(a, value, finite(-one_), finite(one_));
            case Op::erfc:
                return by_ends(a, value, finite(one_.number(2)), finite(zero_));
            case Op::atan:
                return by_ends(a, value, finite(-quarter_turn), finite(quarter_turn));
            case Op::abs:
                return by_ends(a, value, infinite, infinite);
            default:
                return {value, select(a.infinity.power(2) + b.infinity.power(2) + c.infinity.power(2),
                                      undefined_, zero_)};
        }
    }

    Graph& graph_;
    Term zero_;
    Term one_;
    Term undefined_;
    bool has_tamed_ = false;
};

}  // namespace

Term with_limits_at_zero(Term formula, int first_column) {
    Graph& graph = formula.graph();
    const NodeId written = formula.id();
    for (const NodeId id : graph.reachable({&written, 1})) {
        if (graph[id].op != Op::unknown || graph[id].immediate < first_column) continue;
        if (const std::optional<Term> limit = LimitTaker(graph).limit_of(written, id))
            formula = select(apply(Op::equal, Term(graph, id), formula.number(0)), *limit, formula);
    }
    return formula;
}

}  // namespace rootsweep
