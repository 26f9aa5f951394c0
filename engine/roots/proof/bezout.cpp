#include "roots/proof/bezout.hpp"

#include <algorithm>
#include <cmath>

#include "model/analytic.hpp"

namespace rootsweep {
namespace {

/// For each step, a bound on its total degree in the unknowns. Infinite if it is no polynomial.
std::vector<double> degrees_of(const Tape& tape) {
    std::vector<double> degrees;
    degrees.reserve(tape.steps.size());
    for (const Node& step : tape.steps) {
        const auto of = [&](int which) {
            return step.args[which] == no_node ? 0 : degrees[step.args[which]];
        };
        const double highest = std::max({of(0), of(1), of(2)});
        double degree = highest == 0 ? 0 : HUGE_VAL;
        if (step.op == Op::unknown) degree = 1;
        if (step.op == Op::add || step.op == Op::subtract || step.op == Op::negate) degree = highest;
        if (step.op == Op::multiply) degree = of(0) + of(1);
        if (step.op == Op::divide && of(1) == 0) degree = of(0);
        if (step.op == Op::integer_power && step.immediate > 0) degree = step.immediate * of(0);
        degrees.push_back(degree);
    }
    return degrees;
}

bool are_apart(const Box& a, const Box& b) {
    return !std::ranges::equal(a, b, [](Bounds p, Bounds q) { return p.low <= q.high && q.low <= p.high; });
}

bool are_distinct(std::vector<Root> roots) {
    std::ranges::sort(roots, {}, [](const Root& root) { return root.enclosure.front().low; });
    for (auto root = roots.begin(); root != roots.end(); ++root) {
        for (auto next = root + 1;
             next != roots.end() && next->enclosure.front().low <= root->enclosure.front().high; ++next) {
            if (!are_apart(root->enclosure, next->enclosure)) return false;
        }
    }
    return true;
}

}  // namespace

BezoutBound::BezoutBound(const RootTable& table) : table_(table) {
    const Problem& problem = table.problem();
    if (problem.equation_count() != problem.unknown_count()) return;
    assumes_analytic_ = is_all_complex(problem.system());
    const std::vector<double> degrees = degrees_of(problem.residuals());
    const std::vector<NodeId>& rows = problem.residuals().outputs;
    const std::size_t parts = assumes_analytic_ ? 2 : 1;
    double product = 1;
    for (std::size_t row = 0; row < rows.size(); row += parts)
        product *= std::max(degrees[rows[row]], degrees[rows[row + parts - 1]]);
    if (product >= 1 && product <= RootTable::most_roots) bound_ = static_cast<std::size_t>(product);
}

bool BezoutBound::is_reached() {
    if (!bound_ || table_.regions().size() < *bound_) return false;
    std::vector<Root> roots = table_.outside_roots();
    if (roots.size() + table_.size() != *bound_) return false;
    std::ranges::move(table_.roots(), std::back_inserter(roots));
    const auto is_certified = [](const Root& root) {
        return root.status == Status::certified && !root.enclosure.empty();
    };
    if (!std::ranges::all_of(roots, is_certified) || !table_.solution_sets().empty()) return false;
    if (assumes_analytic_ && !is_shown_analytic(table_.problem())) bound_.reset();
    return bound_ && are_distinct(std::move(roots));
}

}  // namespace rootsweep
