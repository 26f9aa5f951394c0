#pragma once

// What a family of special functions writes its rows with.

#include "base/interruption.hpp"
#include "expr/ball.hpp"
#include "expr/special/special.hpp"
#include "kernel/special.hpp"

namespace rootsweep::special {

namespace code = kernel::special;

/// An expression that is real where its imaginary part is the literal zero, so that one rule serves both.
struct Formula {
    Term re;
    Term im;

    Formula(Term real) : re(real), im(real.number(0)) {}
    Formula(Term real, Term imaginary) : re(real), im(imaginary) {}

    friend Formula operator-(const Formula& a) { return {-a.re, -a.im}; }
    friend Formula operator+(const Formula& a, const Formula& b) { return {a.re + b.re, a.im + b.im}; }
    friend Formula operator-(const Formula& a, const Formula& b) { return {a.re - b.re, a.im - b.im}; }
    friend Formula operator*(double a, const Formula& b) { return {a * b.re, a * b.im}; }
    friend Formula operator*(const Formula& a, const Formula& b) {
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }
    friend Formula operator/(const Formula& a, const Formula& b);
    friend Formula exp(const Formula& a);
};

/// What the rule for a derivative by x sees.
struct At {
    Call call;
    Term n;
    Formula x;
    Formula f;

    /// A function at x, differentiated by its order as often as this one.
    Formula other(std::string_view name, Term order) const;
    /// This function at the order n + shift.
    Formula shifted(double shift) const { return other(functions()[call.function].name, shift + n); }
    Term number(double value) const { return n.number(value); }
    Term root_of_pi() const { return apply(Op::sqrt, n.pi()); }
};

struct Row;

/// A real function over a box. Its methods lower the grades.
struct Query : Grades {
    const Row& row;
    Extent n;
    Extent x;
    int by_order;
    slong bits;
    bool is_point;  ///< As for `enclose`.
    bool is_on_edge = false;

    /// Cuts x, or `part`, down to one side of an edge of the domain.
    void keep_above(const Ball& edge, bool closed) { keep_above(x, edge, closed); }
    void keep_above(Extent& part, const Ball& edge, bool closed);
    void keep_below(const Ball& edge, bool closed);
    /// For poles at those integers that lie in [first, 0]. Afterwards x is split if it has one inside.
    void avoid_poles(double first);
    bool is_split = false;

    /// The function to full precision, at exact arguments.
    Ball at(const Ball& order, const Ball& point) const;
    /// For a function that is monotonic in x at the order `n.low`. `known` holds all its values.
    Extent rising(const Extent& known = {}) const { return between(x.low, x.high, known); }
    Extent falling(const Extent& known = {}) const { return between(x.high, x.low, known); }
    Extent between(const Ball& least, const Ball& greatest, const Extent& known) const;
    /// For a function f that is convex over x, and has the derivative `slope`.
    template <class Value, class Slope>
    Extent convex(const Value& f, const Slope& slope) const {
        if (x.is_point()) return Extent::of(f(x.low));
        const Ball first = f(x.low);
        const Ball last = f(x.high);
        if (slope(x.low) >= 0) return {first.low(), last.high()};
        if (slope(x.high) <= 0) return {last.low(), first.high()};
        const Ball middle = x.middle();
        return {f(middle).widened(slope(middle) * x.radius()).low(), std::max(first.high(), last.high())};
    }
    /// The derivative by the order, of degree `by_order`. `bound` holds the moduli of the function and of its
    /// derivative by x, for x and for all complex orders within `reach` of n.
    Extent order_derivative(const Ball& bound, const Ball& reach) const;
};

/// Calls `function` with ever more precision, until its result has `bits` of its own or the budget or the
/// time runs out.
template <class Compute>
Ball sharpened(slong bits, const Compute& function) {
    constexpr slong most_extra_bits = 1 << 14;
    for (slong extra = 20;; extra = 4 * extra + bits / 2) {
        const Ball result = function(bits + extra);
        if (acb_rel_accuracy_bits(result) >= bits ||
            extra > (result.is_finite() ? most_extra_bits : 4 * bits) ||
            (result.is_finite() && Interruptible::current().due()))
            return result.with_bits(bits);
    }
}

/// A solution of y'' + p y' + q y = 0 over the ball z, from its value and slope at the middle of z.
Ball solution_over(const Ball& z, const Ball& value, const Ball& slope, const Ball& p, const Ball& q);

struct Row {
    std::string_view name;
    std::string_view help;
    Order order = Order::none;
    int lowest_order = 0;
    int highest_order = 0;

    /// The kernel code. No proof rests on its accuracy: they all ask Arb, on the host.
    double (*real)(double n, double x) = nullptr;
    code::Complex (*complex)(double n, code::Complex z) = nullptr;
    Formula (*slope)(const At&) = nullptr;
    /// By Arb. It is tight at a point, and may be very loose on a ball.
    Ball (*exact)(const Ball& n, const Ball& z) = nullptr;

    void (*domain)(Query&) = [](Query&) {};
    /// Over a box in the closure of the domain, from the function's monotone pieces or the like.
    Extent (*range)(const Query&) = nullptr;
    /// Zero on the domain's closed edge, where the function is `on_edge`, or else at its poles.
    Term (*gap)(Term x) = nullptr;
    std::optional<double> on_edge;

    /// For a complex argument: `is_holomorphic` is false if a ball may meet a pole or a cut, and `over` is a
    /// tighter `exact` for a ball that does not.
    bool (*is_holomorphic)(const Ball& n, const Ball& z) = [](const Ball&, const Ball&) { return true; };
    Ball (*over)(const Row&, const Ball& n, const Ball& z) = nullptr;
};

/// `row.exact` to the precision of z, at the middle of z.
Ball at_middle(const Row& row, const Ball& n, const Ball& z);

/// Whether z keeps clear of the real axis up to `end`.
inline bool is_off_axis(const Ball& z, const Ball& end = 0) {
    return z > end || arb_contains_zero(z.im()) == 0;
}

inline Term itself(Term x) {
    return x;
}

}  // namespace rootsweep::special
