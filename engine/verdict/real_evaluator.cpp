#include "verdict/real_evaluator.hpp"

#include "verdict/mpfr_functions.hpp"

namespace rootsweep {

MpfrFunction mpfr_function(Op op) {
    // clang-format off
    switch (op) {
        case Op::negate: return mpfr_neg;
        case Op::exp: return mpfr_exp;
        case Op::log: return mpfr_log;
        case Op::log2: return mpfr_log2;
        case Op::log10: return mpfr_log10;
        case Op::expm1: return mpfr_expm1;
        case Op::log1p: return mpfr_log1p;
        case Op::sqrt: return mpfr_sqrt;
        case Op::cbrt: return mpfr_cbrt;
        case Op::abs: return mpfr_abs;
        case Op::sin: return mpfr_sin;
        case Op::cos: return mpfr_cos;
        case Op::tan: return mpfr_tan;
        case Op::asin: return mpfr_asin;
        case Op::acos: return mpfr_acos;
        case Op::atan: return mpfr_atan;
        case Op::sinh: return mpfr_sinh;
        case Op::cosh: return mpfr_cosh;
        case Op::tanh: return mpfr_tanh;
        case Op::asinh: return mpfr_asinh;
        case Op::acosh: return mpfr_acosh;
        case Op::atanh: return mpfr_atanh;
        case Op::erf: return mpfr_erf;
        case Op::erfc: return mpfr_erfc;
        default: return nullptr;
    }
    // clang-format on
}

void free_mpfr_caches_at_thread_exit() {
    struct Guard {
        ~Guard() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
    };
    thread_local const Guard guard;
}

namespace {

/// For defined arguments. A pole gives an infinity and raises MPFR's division-by-zero flag.
void apply(const Node& node, Real& result, const Real& a, const Real& b) {
    constexpr mpfr_rnd_t nearest = MPFR_RNDN;
    // clang-format off
    switch (node.op) {
        case Op::add: mpfr_add(result, a, b, nearest); break;
        case Op::subtract: mpfr_sub(result, a, b, nearest); break;
        case Op::multiply: mpfr_mul(result, a, b, nearest); break;
        case Op::divide: mpfr_div(result, a, b, nearest); break;
        case Op::integer_power: mpfr_pow_si(result, a, node.immediate, nearest); break;
        case Op::pow: mpfr_pow(result, a, b, nearest); break;
        case Op::hypot: mpfr_hypot(result, a, b, nearest); break;
        case Op::min: mpfr_min(result, a, b, nearest); break;
        case Op::max: mpfr_max(result, a, b, nearest); break;
        case Op::sign: mpfr_set_si(result, (mpfr_sgn(a) > 0) - (mpfr_sgn(a) < 0), nearest); break;
        case Op::less: mpfr_set_si(result, mpfr_less_p(a, b) != 0, nearest); break;
        case Op::less_equal: mpfr_set_si(result, mpfr_lessequal_p(a, b) != 0, nearest); break;
        case Op::equal: mpfr_set_si(result, mpfr_equal_p(a, b) != 0, nearest); break;
        case Op::where_defined: mpfr_set(result, a, nearest); break;
        case Op::atan2:
            if (a.is_zero() && b.is_zero()) mpfr_set_nan(result);
            else mpfr_atan2(result, a + Real(), b, nearest);  // Adding zero turns -0 into 0.
            break;
        default: mpfr_function(node.op)(result, a, nearest);
    }
    // clang-format on
}

Real value_of(const Number& number, Bits precision) {
    return number.exact ? evaluate_precisely(*number.exact, {}, {}, precision).front()
                        : Real(number.value, precision);
}

}  // namespace

RealVector evaluate_precisely(const Tape& tape, std::span<const Real> unknowns,
                              std::span<const Number> parameters, Bits precision) {
    free_mpfr_caches_at_thread_exit();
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
            result = value_of(parameters[step.immediate], precision);
        } else if (step.op == Op::pi) {
            mpfr_const_pi(result, MPFR_RNDN);
        } else if (step.op == Op::select && !a.is_nan()) {
            result = a.is_zero() ? argument(step.args[2]) : b;
        } else if (a.is_nan() || b.is_nan()) {
            mpfr_set_nan(result);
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

}  // namespace rootsweep
