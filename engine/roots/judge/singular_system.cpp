#include <algorithm>
#include <cmath>

#include "expr/term.hpp"
#include "numeric/linear_model.hpp"
#include "numeric/rewrite.hpp"
#include "roots/judge/placement.hpp"
#include "roots/judge/refine.hpp"

namespace rootsweep {
namespace {

/// The new unknowns are v in units of `scales`, and the one at `pivot` is 1.
Problem with_null_vector(const Problem& problem, const std::vector<double>& scales, int pivot) {
    System system = bare_copy(problem.system());
    std::ranges::copy(problem.system().unknowns, std::back_inserter(system.unknowns));
    Graph& graph = system.graph;
    const auto v = [&](int i) { return Term(graph, graph.unknown(problem.unknown_count() + i)); };

    std::vector<Term> products(system.equations.size(), Term(graph, graph.number(0)));
    for (const JacobianEntry& entry : problem.jacobian()) {
        products[entry.row] =
            products[entry.row] + scales[entry.column] * Term(graph, entry.node) * v(entry.column);
    }
    products.push_back(v(pivot) - 1);
    for (const Term& product : products) system.equations.push_back({.residual = product.id()});
    return Problem(std::move(system)).with_parameters(problem.parameters());
}

}  // namespace

std::optional<Limit> refine_as_singular(const Problem& problem, RealVector start, RefineOptions options) {
    constexpr double log2_nearly_singular = -8;
    const int n = problem.unknown_count();
    LinearModel model(problem);
    if (!model.linearise(to_doubles(start), options.scales, log2_nearly_singular)) return std::nullopt;
    if (model.basis().rank() == n) return std::nullopt;
    std::vector<double> v = generic_direction(n, 6);
    model.basis().project_out(v);
    const auto pivot =
        std::max_element(v.begin(), v.end(), [](double a, double b) { return std::abs(a) < std::abs(b); });
    for (const double component : v) start.emplace_back(component / *pivot);

    const Problem larger = with_null_vector(problem, options.scales, static_cast<int>(pivot - v.begin()));
    options.scales.resize(2 * v.size(), 1);
    if (options.is_known) {
        options.is_known = [is_known = options.is_known, n](std::span<const double> x) {
            return is_known(x.first(n));
        };
    }
    std::optional<Limit> limit = refine(larger, start, options);
    if (!limit || !limit->holds) return std::nullopt;
    limit->x.resize(n);
    limit->box.resize(n);
    limit->test(problem);
    return limit;
}

}  // namespace rootsweep
