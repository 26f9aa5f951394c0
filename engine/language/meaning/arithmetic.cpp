#include "language/meaning/arithmetic.hpp"

#include <cmath>

#include "expr/special/special.hpp"

namespace rootsweep::language {
namespace {

/// Like Term, but it never drops a factor, so every formula keeps the domain of its parts.
struct Real {
    Graph* graph;
    NodeId id;

    Real of(double value) const { return {graph, graph->number(value)}; }
    Real squared() const { return {graph, graph->integer_power(id, 2)}; }
};

Real call(Op op, Real a) {
    return {a.graph, a.graph->apply(op, a.id)};
}
Real call(Op op, Real a, Real b) {
    return {a.graph, a.graph->apply(op, a.id, b.id)};
}
Real choose(Real condition, Real yes, Real no) {
    return {yes.graph, yes.graph->apply(Op::select, condition.id, yes.id, no.id)};
}
/// For two formulas that agree where the condition changes.
Real join(Real condition, Real yes, Real no) {
    return {yes.graph, yes.graph->add({Op::select, seamless_select, {condition.id, yes.id, no.id}})};
}
Real operator-(Real a) {
    return call(Op::negate, a);
}
Real operator+(Real a, Real b) {
    return call(Op::add, a, b);
}
Real operator-(Real a, Real b) {
    return call(Op::subtract, a, b);
}
Real operator*(Real a, Real b) {
    return call(Op::multiply, a, b);
}
Real operator/(Real a, Real b) {
    return call(Op::divide, a, b);
}
Real operator+(double a, Real b) {
    return b.of(a) + b;
}
Real operator-(double a, Real b) {
    return b.of(a) - b;
}
Real operator*(double a, Real b) {
    return b.of(a) * b;
}
Real operator<(Real a, double b) {
    return call(Op::less, a, a.of(b));
}
Real is_zero(Real a) {
    return call(Op::equal, a, a.of(0));
}

struct Complex {
    Real re;
    Real im;

    Real modulus() const { return call(Op::hypot, re, im); }
    Real angle() const { return call(Op::atan2, im, re); }
    Complex conjugate() const { return {re, -im}; }
    /// i*conj(z). It turns each hyperbolic function into its circular twin: sin z = swap(sinh(swap z)).
    Complex swapped() const { return {im, re}; }
};

Complex polar(Real modulus, Real angle) {
    return {modulus * call(Op::cos, angle), modulus * call(Op::sin, angle)};
}

/// Each half plane takes the form that does not cancel. abs() would spoil the derivatives on the axes.
Complex square_root(Complex z) {
    const Real modulus = z.modulus();
    const Real right = call(Op::sqrt, 0.5 * (modulus + z.re));
    const Real upper = call(Op::sqrt, 0.5 * (modulus - z.re));
    const Real left = choose(z.im < 0, -upper, upper);
    const Real over_right = choose(is_zero(modulus), z.im, z.im / (2 * right));
    return {join(z.re < 0, join(z.im < 0, -z.im, z.im) / (2 * upper), right),
            join(z.re < 0, left, over_right)};
}

Complex hyperbolic_sine(Complex z) {
    return {call(Op::sinh, z.re) * call(Op::cos, z.im), call(Op::cosh, z.re) * call(Op::sin, z.im)};
}

Complex hyperbolic_cosine(Complex z) {
    return {call(Op::cosh, z.re) * call(Op::cos, z.im), call(Op::sinh, z.re) * call(Op::sin, z.im)};
}

/// Divided through by cosh², which would overflow long before the result does. Its derivatives overflow too,
/// so far from the imaginary axis tanh and 1/cosh are written with exp(-|x|).
Complex hyperbolic_tangent(Complex z) {
    constexpr double far = 100;
    const Real is_near = z.re.squared() < far * far;
    const Real side = choose(z.re < 0, z.re.of(-1), z.re.of(1));
    const Real decay = call(Op::exp, -(side * z.re));
    const Real tanh =
        join(is_near, call(Op::tanh, z.re), side * (1 - decay.squared()) / (1 + decay.squared()));
    const Real sech = join(is_near, z.re.of(1) / call(Op::cosh, z.re), 2 * decay / (1 + decay.squared()));
    const Real cosine = call(Op::cos, z.im) * sech;
    const Real denominator = tanh.squared() + cosine.squared();
    return {tanh / denominator, call(Op::sin, z.im) * sech * cosine / denominator};
}

// The inverse functions follow Kahan, "Branch Cuts for Complex Elementary Functions" (1987).
Complex root_of_one_minus(Complex z) {
    return square_root({1 - z.re, z.im}).conjugate();
}

Complex arc_sine(Complex z) {
    const Complex a = root_of_one_minus(z);
    const Complex b = square_root({1 + z.re, z.im});
    return {call(Op::atan2, z.re, a.re * b.re - a.im * b.im), call(Op::asinh, a.re * b.im - a.im * b.re)};
}

Complex arc_cosine(Complex z) {
    const Complex a = root_of_one_minus(z);
    const Complex b = square_root({1 + z.re, z.im});
    return {2 * call(Op::atan2, a.re, b.re), call(Op::asinh, b.re * a.im - b.im * a.re)};
}

Complex area_cosine(Complex z) {
    const Complex a = square_root({-1 + z.re, z.im});
    const Complex b = square_root({1 + z.re, z.im});
    return {call(Op::asinh, a.re * b.re + a.im * b.im), 2 * call(Op::atan2, a.im, b.re)};
}

Complex area_tangent(Complex z) {
    const Complex plus{1 + z.re, z.im};
    const Complex minus{1 - z.re, z.im};
    const auto quarter_log = [&](Real x, Complex far) {
        return 0.25 * call(Op::log1p, 4 * x / (far.re.squared() + far.im.squared()));
    };
    return {join(z.re < 0, -quarter_log(-z.re, plus), quarter_log(z.re, minus)),
            0.5 * (plus.angle() + minus.angle())};
}

Complex logarithm(Complex z, std::optional<double> base = std::nullopt) {
    const Complex natural{call(Op::log, z.modulus()), z.angle()};
    if (!base) return natural;
    const Real scale = call(Op::log, z.re.of(*base));
    return {natural.re / scale, natural.im / scale};
}

Complex logarithm_of_one_plus(Complex z) {
    const Complex plain = logarithm({1 + z.re, z.im});
    const Real near_zero = 0.5 * call(Op::log1p, z.re * (2 + z.re) + z.im.squared());
    return {join(z.modulus() < 0.5, near_zero, plain.re), plain.im};
}

Complex exponential_minus_one(Complex z) {
    return {call(Op::expm1, z.re) * call(Op::cos, z.im) - 2 * call(Op::sin, 0.5 * z.im).squared(),
            call(Op::exp, z.re) * call(Op::sin, z.im)};
}

Complex direction(Complex z) {
    const Real modulus = z.modulus();
    return {choose(is_zero(modulus), z.re, z.re / modulus), choose(is_zero(modulus), z.im, z.im / modulus)};
}

Complex special_function(std::string_view name, Complex z, NodeId order = no_node) {
    Graph& graph = *z.re.graph;
    if (order == no_node) order = graph.number(0);
    const auto part = [&](bool is_imaginary) {
        return Real{&graph, special::add_call(graph, {special::position_of(name), 0, true, is_imaginary},
                                              order, z.re.id, z.im.id)};
    };
    return {part(false), part(true)};
}

Complex real_power(Complex z, Real exponent) {
    return polar(call(Op::pow, z.modulus(), exponent),
                 exponent * choose(is_zero(z.modulus()), z.im, z.angle()));
}

std::optional<Complex> complex_function(Op op, Complex z) {
    if (op == Op::negate) return Complex{-z.re, -z.im};
    if (op == Op::sign) return direction(z);
#define RS_ROW(name, help, source, traits, slope, complex, ...) \
    if (op == Op::name) return complex;
    RS_FUNCTIONS(RS_ROW)
#undef RS_ROW
    return std::nullopt;
}

Value value_of(Complex z) {
    return {z.re.id, z.im.id};
}

/// The two parts of a special function's complex value are defined together.
bool are_parts_of_one_call(const Node& a, Node b) {
    special::Call other = special::Call::of(b.immediate);
    other.is_imaginary = !other.is_imaginary;
    b.immediate = other.immediate();
    return a.op == Op::special && a == b;
}

bool is_whole(double value) {
    return std::abs(value) < 0x1p53 && value == std::trunc(value);
}

}  // namespace

/// Folds what indices and constant conditions are made of, where doubles give the exact result.
NodeId Arithmetic::real(Op op, NodeId a, NodeId b) {
    const std::optional<double> left = graph_.exact_value(a);
    const std::optional<double> right = b == no_node ? 0.0 : graph_.exact_value(b);
    if (left && right) {
        const bool is_exact =
            operation(op).kink == kernel::Kink::at_tie || op == Op::abs || op == Op::sign || op == Op::floor;
        if (is_exact) return graph_.number(apply_to_doubles({.op = op}, *left, *right, 0));
    }
    return graph_.apply(op, a, b);
}

std::optional<Value> Arithmetic::apply(Op op, Value a) {
    if (!a.is_complex()) return Value{real(op, a.re)};
    if (op == Op::abs) return Value{real(Op::hypot, a.re, a.im)};
    const std::optional<Complex> result = complex_function(op, {{&graph_, a.re}, {&graph_, a.im}});
    return result ? std::optional(value_of(*result)) : std::nullopt;
}

std::optional<Value> Arithmetic::apply(Op op, Value a, Value b) {
    if (op == Op::where_defined) return restrict(a, b);
    if (!a.is_complex() && !b.is_complex()) return Value{real(op, a.re, b.re)};
    if (op == Op::add) return add(a, b);
    if (op == Op::subtract) return subtract(a, b);
    if (op == Op::multiply) return multiply(a, b);
    if (op == Op::divide) return divide(a, b);
    if (op == Op::pow) return power(a, b);
    if (op != Op::equal) return std::nullopt;
    return Value{real(Op::min, real(op, a.re, b.re), real(op, as_complex(a).im, as_complex(b).im))};
}

std::optional<Value> Arithmetic::special(std::string_view name, Value order, Value x) {
    const int position = special::position_of(name);
    const special::Function& function = special::functions()[position];
    if (order.is_complex()) return std::nullopt;
    if (!x.is_complex() && function.takes_real)
        return Value{special::add_call(graph_, {position}, order.re, x.re)};
    if (!function.takes_complex) return std::nullopt;
    return value_of(special_function(name, {{&graph_, x.re}, {&graph_, as_complex(x).im}}, order.re));
}

Value Arithmetic::add(Value a, Value b) {
    if (!a.is_complex() && !b.is_complex()) return {real(Op::add, a.re, b.re)};
    return {real(Op::add, a.re, b.re), real(Op::add, as_complex(a).im, as_complex(b).im)};
}

Value Arithmetic::subtract(Value a, Value b) {
    if (!a.is_complex() && !b.is_complex()) return {real(Op::subtract, a.re, b.re)};
    return {real(Op::subtract, a.re, b.re), real(Op::subtract, as_complex(a).im, as_complex(b).im)};
}

/// A part that is zero may drop the factor, as long as the other part keeps it and with it its domain.
NodeId Arithmetic::scaled(NodeId part, NodeId factor, NodeId other_part) {
    return part == zero_ && other_part != zero_ ? zero_ : real(Op::multiply, part, factor);
}

Value Arithmetic::multiply(Value a, Value b) {
    if (!a.is_complex() && !b.is_complex()) return {real(Op::multiply, a.re, b.re)};
    if (!a.is_complex() || (b.is_complex() && (b.re == zero_ || b.im == zero_))) std::swap(a, b);
    const Value by_real{scaled(a.re, b.re, a.im), scaled(a.im, b.re, a.re)};
    if (!b.is_complex()) return by_real;
    return {real(Op::subtract, by_real.re, scaled(a.im, b.im, a.re)),
            real(Op::add, by_real.im, scaled(a.re, b.im, a.im))};
}

Value Arithmetic::divide(Value a, Value b) {
    if (b.is_complex()) {
        a = multiply(a, conjugate(b));
        b = {real(Op::add, graph_.integer_power(b.re, 2), graph_.integer_power(b.im, 2))};
    }
    return {real(Op::divide, a.re, b.re), a.is_complex() ? real(Op::divide, a.im, b.re) : no_node};
}

Value Arithmetic::integer_power(Value base, long long exponent) {
    const Value one{graph_.number(1)};
    if (exponent == 0) return restrict(as_complex(one), base);
    Value result = one;
    for (long long bits = std::abs(exponent);; bits /= 2) {
        if (bits % 2 != 0) result = multiply(result, base);
        if (bits == 1) return exponent > 0 ? result : divide(one, result);
        const Real re{&graph_, base.re};
        const Real im{&graph_, base.im};
        base = value_of({re.squared() - im.squared(), 2 * (re * im)});
    }
}

Value Arithmetic::power(Value base, Value exponent) {
    if (!base.is_complex() && !exponent.is_complex()) return {real(Op::pow, base.re, exponent.re)};
    if (graph_[base.re].op == Op::exp && !base.is_complex()) {
        return *apply(Op::exp, multiply(exponent, {graph_[base.re].args[0]}));
    }
    const Complex z{{&graph_, base.re}, {&graph_, as_complex(base).im}};
    if (exponent.is_complex()) return *apply(Op::exp, multiply(exponent, value_of(logarithm(z))));
    if (const auto whole = graph_.exact_value(exponent.re); whole && is_whole(*whole)) {
        return integer_power(base, static_cast<long long>(*whole));
    }
    return value_of(real_power(z, {&graph_, exponent.re}));
}

Value Arithmetic::select(NodeId condition, Value yes, Value no) {
    const NodeId re = graph_.apply(Op::select, condition, yes.re, no.re);
    if (!yes.is_complex() && !no.is_complex()) return {re};
    return {re, graph_.apply(Op::select, condition, as_complex(yes).im, as_complex(no).im)};
}

Value Arithmetic::real_part(Value a) {
    return restrict({a.re}, {a.im});
}

Value Arithmetic::imaginary_part(Value a) {
    return restrict({as_complex(a).im}, {a.re});
}

Value Arithmetic::conjugate(Value a) {
    return {a.re, a.is_complex() ? real(Op::negate, a.im) : no_node};
}

Value Arithmetic::argument(Value a) {
    return {real(Op::atan2, as_complex(a).im, a.re)};
}

Value Arithmetic::restrict(Value a, Value domain) {
    for (const NodeId part : {domain.re, domain.im}) {
        const bool is_always_defined = part == no_node || graph_[part].args[0] == no_node;
        if (!is_always_defined && part != a.re && !are_parts_of_one_call(graph_[part], graph_[a.re]))
            a.re = graph_.apply(Op::where_defined, a.re, part);
    }
    return a;
}

}  // namespace rootsweep::language
