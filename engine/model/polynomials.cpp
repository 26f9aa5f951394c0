// The graph knows only real numbers. So a complex unknown's parts become (z + w)/2 and (z - w)/2i, where w
// stands for the conjugate of z, and the equations are analytic just if every w cancels. Coefficients are
// exact: polynomials over the rationals in i and in the constants that are not shown to be rational.

#include "model/polynomials.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "expr/algebra.hpp"
#include "model/analytic.hpp"

namespace rootsweep {
namespace {

/// In terms handled: about a fifth of a second.
constexpr std::size_t most_expansion_work = 600'000;
constexpr int highest_power = 1 << 14;
constexpr std::size_t most_coefficient_limbs = 512;

/// Symbols with their exponents, in ascending order. Symbol 0 is i, the next are the real unknowns or the
/// pairs of z and w, and the rest are constants.
using Powers = std::vector<std::pair<int, int>>;
using Expanded = std::map<Powers, mpq_class>;

constexpr int imaginary_unit = 0;

struct NoPolynomial {};

void add_term(Expanded& sum, const Powers& powers, const mpq_class& coefficient) {
    const auto term = sum.try_emplace(powers).first;
    if ((term->second += coefficient) == 0) sum.erase(term);
}

void add_multiple(Expanded& sum, const mpq_class& factor, const Expanded& term) {
    for (const auto& [powers, coefficient] : term) add_term(sum, powers, factor * coefficient);
}

class Expansion {
public:
    Expansion(const Problem& problem, bool is_complex)
        : problem_(problem),
          graph_(problem.system().graph),
          is_complex_(is_complex),
          n_(problem.unknown_count()) {}

    /// Throws NoPolynomial.
    std::vector<Expanded> equations() {
        std::vector<NodeId> residuals;
        for (const Equation& equation : problem_.system().equations) residuals.push_back(equation.residual);
        const std::vector<NodeId> nodes = varying_nodes(residuals);
        expand_constants();
        for (const NodeId id : nodes) {
            Expanded value = apply(graph_[id]);
            values_[id] = std::move(value);
        }
        std::vector<Expanded> rows;
        for (std::size_t row = 0; row < residuals.size(); row += is_complex_ ? 2 : 1) {
            Expanded& sum = rows.emplace_back(take(residuals[row]));
            if (is_complex_)
                add_multiple(sum, 1, product({{{{imaginary_unit, 1}}, 1}}, take(residuals[row + 1])));
        }
        return rows;
    }

    bool has_conjugates(const Expanded& row) const {
        const auto is_conjugate = [&](auto power) { return is_unknown(power.first) && power.first % 2 == 0; };
        return std::ranges::any_of(
            row, [&](const auto& term) { return std::ranges::any_of(term.first, is_conjugate); });
    }

    /// Gaussian elimination on the leading terms, which keeps only the results whose degree has fallen.
    void reduce(std::vector<Expanded>& rows) {
        while (work_ < 2 * most_expansion_work && lower_a_degree(rows)) {
        }
    }

    Polynomial rounded(const Expanded& row) const {
        std::map<Exponents, std::complex<double>> sums;
        for (const auto& [powers, coefficient] : row) {
            Exponents exponents(is_complex_ ? n_ / 2 : n_);
            std::complex<double> value = coefficient.get_d();
            for (const auto& [symbol, exponent] : powers) {
                if (is_unknown(symbol)) {
                    exponents[(symbol - 1) / (is_complex_ ? 2 : 1)] = exponent;
                } else {
                    value *= symbol == imaginary_unit ? std::complex<double>(0, 1)
                                                      : std::pow(constants_[symbol - n_ - 1], exponent);
                }
            }
            sums[exponents] += value;
        }
        Polynomial polynomial;
        for (const auto& [exponents, value] : sums) {
            if (!std::isfinite(std::abs(value))) throw NoPolynomial();
            polynomial.push_back({exponents, value});
        }
        return polynomial;
    }

private:
    bool is_unknown(int symbol) const { return symbol >= 1 && symbol <= n_; }

    /// Those that depend on an unknown. It counts the uses of each and of their arguments.
    std::vector<NodeId> varying_nodes(const std::vector<NodeId>& residuals) {
        std::vector<NodeId> nodes = graph_.reachable(residuals);
        std::erase_if(nodes, [&](NodeId id) { return !graph_.depends_on_unknowns(id); });
        for (const NodeId id : residuals) ++uses_[id];
        for (const NodeId id : nodes) {
            const Node& node = graph_[id];
            constexpr std::array ring{Op::unknown, Op::add,      Op::subtract,
                                      Op::negate,  Op::multiply, Op::where_defined};
            if (std::ranges::count(ring, node.op) == 0 &&
                !(node.op == Op::integer_power && node.immediate >= 0) &&
                !(node.op == Op::divide && !graph_.depends_on_unknowns(node.args[1])))
                throw NoPolynomial();
            if (node.op == Op::divide) divisors_.push_back(node.args[1]);
            if (node.args[0] != no_node) ++uses_[node.args[0]];
            if (node.args[1] != no_node && node.op != Op::divide) ++uses_[node.args[1]];
        }
        return nodes;
    }

    void expand_constants() {
        Graph graph = graph_;
        std::vector<NodeId> outputs;
        for (const auto& [id, uses] : uses_) {
            if (!graph.depends_on_unknowns(id)) outputs.push_back(id);
        }
        const std::size_t plain = outputs.size();
        for (const NodeId id : divisors_) outputs.push_back(graph.apply(Op::divide, graph.number(1), id));
        const Tape tape = make_tape(graph, outputs);
        Algebra algebra;
        const std::vector<Form> forms = algebra.forms_of(
            tape, [&](const Node& input) { return algebra.form_of(problem_.parameters()[input.immediate]); });
        Evaluator evaluate(tape);
        const std::span<const double> values = evaluate({}, problem_.parameter_values());
        for (std::size_t k = 0; k < outputs.size(); ++k)
            (k < plain ? values_[outputs[k]] : inverses_[divisors_[k - plain]]) =
                constant(forms[k], values[k]);
    }

    /// Rational multiples of one constant share its symbol.
    Expanded constant(const Form& form, double value) {
        if (!std::isfinite(value)) throw NoPolynomial();
        if (form.empty()) return {};
        const mpq_class& lead = form.begin()->second;
        if (form.size() == 1 && form.begin()->first.empty()) return {{Powers(), lead}};
        const auto [known, is_new] =
            symbols_.try_emplace(plus({}, 1 / lead, form), n_ + 1 + constants_.size());
        if (is_new) constants_.push_back(value / lead.get_d());
        return {{{{known->second, 1}}, lead}};
    }

    /// Its last use takes it with no copy, which keeps a long sum linear.
    Expanded take(NodeId id) {
        if (--uses_[id] == 0) return std::move(values_[id]);
        spend(values_[id].size());
        return values_[id];
    }

    void spend(std::size_t work) {
        if ((work_ += work) > most_expansion_work) throw NoPolynomial();
    }

    Expanded unknown(int position) const {
        if (!is_complex_) return {{{{position + 1, 1}}, 1}};
        const int z = position / 2 * 2 + 1;
        const mpq_class half(1, 2);
        if (position % 2 == 0) return {{{{z, 1}}, half}, {{{z + 1, 1}}, half}};
        return {{{{imaginary_unit, 1}, {z, 1}}, -half}, {{{imaginary_unit, 1}, {z + 1, 1}}, half}};
    }

    Expanded apply(const Node& node) {
        if (node.op == Op::unknown) return unknown(node.immediate);
        Expanded a = take(node.args[0]);
        if (node.op == Op::negate) return product({{Powers(), -1}}, a);
        if (node.op == Op::integer_power) return power(a, node.immediate);
        if (node.op == Op::divide) return product(a, inverses_[node.args[1]]);
        const Expanded b = take(node.args[1]);
        if (node.op == Op::multiply) return product(a, b);
        spend(b.size());
        if (node.op != Op::where_defined) add_multiple(a, node.op == Op::add ? 1 : -1, b);
        return a;
    }

    Expanded product(const Expanded& a, const Expanded& b) {
        spend(a.size() * b.size());
        Expanded sum;
        Powers powers;
        mpq_class coefficient;
        for (const auto& [left, p] : a) {
            for (const auto& [right, q] : b) {
                powers.clear();
                std::ranges::merge(left, right, std::back_inserter(powers));
                gather_exponents(powers);
                coefficient = p * q;
                if (!powers.empty() && powers.front() == std::pair(imaginary_unit, 2)) {
                    powers.erase(powers.begin());
                    coefficient = -coefficient;
                }
                const std::size_t limbs =
                    mpz_size(coefficient.get_num_mpz_t()) + mpz_size(coefficient.get_den_mpz_t());
                if (limbs > most_coefficient_limbs) throw NoPolynomial();
                spend(limbs / 4);
                add_term(sum, powers, coefficient);
            }
        }
        return sum;
    }

    static void gather_exponents(Powers& powers) {
        std::size_t kept = 0;
        for (const auto& power : powers) {
            if (kept == 0 || powers[kept - 1].first != power.first) {
                powers[kept++] = power;
            } else if ((powers[kept - 1].second += power.second) > highest_power) {
                throw NoPolynomial();
            }
        }
        powers.resize(kept);
    }

    Expanded power(const Expanded& base, int exponent) {
        if (exponent <= 1) return exponent == 0 ? Expanded{{Powers(), 1}} : base;
        const Expanded half = power(base, exponent / 2);
        return exponent % 2 == 0 ? product(half, half) : product(product(half, half), base);
    }

    int degree(const Powers& powers) const {
        int sum = 0;
        for (const auto& [symbol, exponent] : powers) sum += is_unknown(symbol) ? exponent : 0;
        return sum;
    }

    /// The first term of the highest degree. The row must not be zero.
    Expanded::const_iterator leading_term(const Expanded& row) const {
        return std::ranges::max_element(row, {}, [&](const auto& term) { return degree(term.first); });
    }

    bool lower_a_degree(std::vector<Expanded>& rows) {
        std::map<Powers, Expanded> pivots;  // By their leading terms. They are sums of earlier rows.
        for (Expanded& row : rows) {
            if (row.empty()) return false;
            const int before = degree(leading_term(row)->first);
            if (before < 2) continue;
            for (Expanded rest = row;;) {
                work_ += rest.size();
                if (rest.empty() || degree(leading_term(rest)->first) < before) {
                    row = std::move(rest);
                    return true;
                }
                const auto [powers, coefficient] = *leading_term(rest);
                const auto [pivot, is_new] = pivots.try_emplace(powers, rest);
                if (is_new) break;
                if (work_ > 2 * most_expansion_work) return false;
                add_multiple(rest, -coefficient / pivot->second.at(powers), pivot->second);
            }
        }
        return false;
    }

    const Problem& problem_;
    const Graph& graph_;
    bool is_complex_;
    int n_;
    std::map<NodeId, int> uses_;
    std::vector<NodeId> divisors_;
    std::map<NodeId, Expanded> values_;
    std::map<NodeId, Expanded> inverses_;
    std::map<Form, int> symbols_;
    std::vector<double> constants_;
    std::size_t work_ = 0;
};

std::optional<PolynomialSystem> multiplied_out(const Problem& problem, Reduction reduction, bool is_complex) {
    Expansion expansion(problem, is_complex);
    std::vector<Expanded> rows = expansion.equations();
    if (is_complex &&
        std::ranges::any_of(rows, [&](const Expanded& row) { return expansion.has_conjugates(row); }))
        return multiplied_out(problem, reduction, false);
    if (reduction == Reduction::of_degrees) expansion.reduce(rows);
    PolynomialSystem system{is_complex};
    for (const Expanded& row : rows) system.rows.push_back(expansion.rounded(row));
    return system;
}

/// Builds complex arithmetic on a graph of real numbers.
class Complexifier {
public:
    using Pair = std::pair<NodeId, NodeId>;

    explicit Complexifier(Graph& graph) : graph_(graph), zero_(graph.number(0)) {}

    Pair constant(NodeId id) const { return {id, zero_}; }

    Pair apply(const Node& node, Pair a, Pair b) {
        if (node.op == Op::unknown)
            return {graph_.unknown(2 * node.immediate), graph_.unknown(2 * node.immediate + 1)};
        if (node.op == Op::multiply) return product(a, b);
        if (node.op == Op::integer_power) return power(a, node.immediate);
        if (node.op == Op::where_defined) return a;
        if (node.op == Op::negate) return {graph_.apply(node.op, a.first), graph_.apply(node.op, a.second)};
        return {graph_.apply(node.op, a.first, b.first),
                graph_.apply(node.op, a.second, node.op == Op::divide ? b.first : b.second)};
    }

private:
    NodeId times(NodeId a, NodeId b) {
        return a == zero_ || b == zero_ ? zero_ : graph_.apply(Op::multiply, a, b);
    }

    Pair product(Pair a, Pair b) {
        return {graph_.apply(Op::subtract, times(a.first, b.first), times(a.second, b.second)),
                graph_.apply(Op::add, times(a.first, b.second), times(a.second, b.first))};
    }

    Pair power(Pair base, int exponent) {
        if (exponent <= 1) return exponent == 0 ? constant(graph_.number(1)) : base;
        const Pair half = power(base, exponent / 2);
        return exponent % 2 == 0 ? product(half, half) : product(product(half, half), base);
    }

    Graph& graph_;
    NodeId zero_;
};

}  // namespace

std::optional<PolynomialSystem> as_polynomials(const Problem& problem, Reduction reduction) try {
    const System& system = problem.system();
    if (problem.unknown_count() == 0 || problem.equation_count() != problem.unknown_count() ||
        std::ranges::any_of(system.unknowns, &Unknown::periodic))
        return std::nullopt;
    return multiplied_out(problem, reduction, is_all_complex(system));
} catch (const NoPolynomial&) {
    return std::nullopt;
}

int degree_of(const Exponents& exponents) {
    return std::reduce(exponents.begin(), exponents.end());
}

int degree_of(const Polynomial& polynomial) {
    int degree = 0;
    for (const PolynomialTerm& term : polynomial) degree = std::max(degree, degree_of(term.exponents));
    return degree;
}

Problem complexified(const Problem& problem) {
    const System& real = problem.system();
    System system{.graph = real.graph, .parameters = real.parameters};
    // Only the widths of these ranges matter, as scales.
    for (const Unknown& unknown : real.unknowns) {
        const double size = std::max(std::abs(unknown.range.low.value), std::abs(unknown.range.high.value));
        for (const Part part : {Part::real, Part::imaginary})
            system.unknowns.push_back({.name = unknown.name, .range = {{-size}, {size}}, .part = part});
    }
    std::vector<NodeId> residuals;
    for (const Equation& equation : real.equations) residuals.push_back(equation.residual);
    Complexifier arithmetic(system.graph);
    std::vector<Complexifier::Pair> images(real.graph.size() + 1);  // An absent argument reads the first.
    for (const NodeId id : real.graph.reachable(residuals)) {
        const Node& node = real.graph[id];
        images[id + 1] = real.graph.depends_on_unknowns(id)
                             ? arithmetic.apply(node, images[node.args[0] + 1], images[node.args[1] + 1])
                             : arithmetic.constant(id);
    }
    for (const NodeId id : residuals) {
        system.equations.push_back({.residual = images[id + 1].first, .part = Part::real});
        system.equations.push_back({.residual = images[id + 1].second, .part = Part::imaginary});
    }
    return Problem(std::move(system)).with_parameters(problem.parameters());
}

}  // namespace rootsweep
