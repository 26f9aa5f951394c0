#include "expr/operations.hpp"

#include "expr/special/special.hpp"
#include "kernel/tape_format.hpp"

namespace rootsweep {
namespace {

using namespace kernel;

#define RS_OPERATOR(name, arity, help, kink, ...) {Op::name, #name, arity, help, Kink::kink},
#define RS_FUNCTION(name, help, source, traits, ...) \
    {Op::name, #name, 1, help, Kink::none, Traits{RS_LIST traits}},
constexpr Operation table[] = {{Op::literal, "literal"},
                               {Op::unknown, "unknown"},
                               {Op::parameter, "parameter"},
                               {Op::abscissa, "abscissa"},
                               {Op::pi, "pi"},
                               RS_OPERATORS(RS_OPERATOR) RS_FUNCTIONS(RS_FUNCTION){Op::select, "choose", 3},
                               {Op::special, "special", 3},
                               {Op::integral, "integral", 1}};
static_assert(table[static_cast<int>(Op::select)].op == Op::select);
#undef RS_OPERATOR
#undef RS_FUNCTION

Term power_slope(Term f, Term a, Term b, Term da, Term db) {
    const Term by_base = b * apply(Op::pow, a, b - 1) * da;
    return db.is_zero() ? by_base : by_base + f * apply(Op::log, a) * db;
}

/// The derivative of erf.
Term bell(Term a) {
    return 2 / apply(Op::sqrt, a.pi()) * apply(Op::exp, -a.power(2));
}

}  // namespace

const Operation& operation(Op op) {
    return table[static_cast<std::size_t>(op)];
}

std::span<const Operation> operations() {
    return table;
}

Term chain_rule(Op op, const Chain& at) {
    const auto& [f, a, b, c, da, db, dc, n] = at;
    const Term zero = f.number(0);
#define RS_OPERATOR(name, arity, help, kink, value, slope, ...) \
    case Op::name:                                              \
        return slope;
#define RS_FUNCTION(name, help, source, traits, slope, ...) \
    case Op::name:                                          \
        return slope;
    switch (op) {
        RS_OPERATORS(RS_OPERATOR)  // NOLINT(bugprone-branch-clone): rows may agree
        RS_FUNCTIONS(RS_FUNCTION)
    RS_NO_ROW:
        break;
    }
#undef RS_OPERATOR
#undef RS_FUNCTION
    if (op == Op::integral) return apply(op, da);
    return op == Op::special ? rootsweep::special::chain_rule(at) : select(a, db, dc);
}

double apply_to_doubles(const Node& node, double a, double b, double c) {
    if (node.op == Op::integer_power) b = node.immediate;
    if (b == 2 && (node.op == Op::integer_power || node.op == Op::pow)) return a * a;
#define RS_OPERATOR(name, ...) \
    case Op::name:             \
        return math::name(a, b);
#define RS_FUNCTION(name, ...) \
    case Op::name:             \
        return math::name(a);
    switch (node.op) {
        RS_OPERATORS(RS_OPERATOR)
        RS_FUNCTIONS(RS_FUNCTION)
    RS_NO_ROW:
        break;
    }
#undef RS_OPERATOR
#undef RS_FUNCTION
    return node.op == Op::special ? special_value(node.immediate, a, b, c) : math::choose(a, b, c);
}

}  // namespace rootsweep
