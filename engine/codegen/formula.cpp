#include "codegen/formula.hpp"

#include "base/errors.hpp"
#include "expr/term.hpp"

namespace rootsweep {
namespace {

/// With a literal zero for the imaginary parts, this arithmetic reduces to that of the reals.
struct ComplexTerm {
    Term real;
    Term imaginary;

    ComplexTerm operator*(const ComplexTerm& other) const {
        return {real * other.real - imaginary * other.imaginary,
                real * other.imaginary + imaginary * other.real};
    }
    ComplexTerm operator/(const ComplexTerm& other) const {
        if (other.imaginary.is_zero()) return {real / other.real, imaginary / other.real};
        const Term norm = other.real.power(2) + other.imaginary.power(2);
        return *this * ComplexTerm{other.real / norm, -other.imaginary / norm};
    }
};

/// z - r / (1 - r f'' / (2 f')) with r = f / f'. In this form a zero of f' is no fixed point.
std::vector<NodeId> halley(const System& system, Graph& graph) {
    const bool is_complex = system.unknowns.front().part == Part::real;
    const std::size_t parts = is_complex ? 2 : 1;
    if (system.unknowns.size() != parts || system.equations.size() != parts) {
        throw InputError("Halley's method needs one equation in one unknown, real or complex. Try hybrid");
    }
    const auto term = [&](NodeId id) { return Term(graph, id); };
    const Term x = term(graph.unknown(0));
    // An analytic function's derivative is its derivative along the real axis.
    const auto slope_of = [&](const ComplexTerm& f) {
        return ComplexTerm{term(derivative(graph, f.real.id(), x.id())),
                           term(derivative(graph, f.imaginary.id(), x.id()))};
    };
    const ComplexTerm f{term(system.equations[0].residual),
                        is_complex ? term(system.equations[1].residual) : x.number(0)};
    const ComplexTerm slope = slope_of(f);
    const ComplexTerm newton = f / slope;
    const ComplexTerm bend = newton * (slope_of(slope) / slope);
    const ComplexTerm step = newton / ComplexTerm{1 - 0.5 * bend.real, -0.5 * bend.imaginary};

    std::vector<NodeId> next{(x - step.real).id()};
    if (is_complex) next.push_back((term(graph.unknown(1)) - step.imaginary).id());
    return next;
}

}  // namespace

std::vector<NodeId> next_point_formula(const Problem& problem, Method method, std::string_view name,
                                       Graph& graph) {
    if (method == Method::halley) return halley(problem.system(), graph);
    for (const NamedIteration& iteration : problem.system().iterations) {
        if (iteration.name == name) return iteration.next;
    }
    if (!name.empty()) throw InputError("the text has no line 'next " + std::string(name) + ": ...'");
    if (problem.system().next.empty()) {
        throw InputError(
            "the custom method needs a line for each unknown, such as 'next x = x - f(x)/diff(f(x), x)'");
    }
    return problem.system().next;
}

}  // namespace rootsweep
