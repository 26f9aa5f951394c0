#include "roots/proof/root_bound.hpp"

#include <algorithm>
#include <cmath>

#include "arithmetic/box_evaluator.hpp"
#include "model/analytic.hpp"
#include "numeric/newton.hpp"
#include "roots/homotopy/paths.hpp"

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

/// Boxes that meet have shadows on a line that meet. One in general position parts even symmetric roots.
bool are_distinct(const std::vector<const Box*>& boxes) {
    if (boxes.empty()) return true;
    const std::vector<double> direction = generic_direction(boxes.front()->size(), 0);
    std::vector<std::pair<interval::Interval, const Box*>> shadows;
    for (const Box* box : boxes) {
        interval::Interval shadow = interval::point(0);
        for (std::size_t i = 0; i < box->size(); ++i)
            shadow = shadow + as_interval((*box)[i]) * interval::point(direction[i]);
        shadows.emplace_back(shadow, box);
    }
    std::ranges::sort(shadows, {}, [](const auto& shadow) { return shadow.first.low; });
    for (auto one = shadows.begin(); one != shadows.end(); ++one) {
        for (auto next = one + 1; next != shadows.end() && next->first.low <= one->first.high; ++next) {
            if (!are_apart(*one->second, *next->second)) return false;
        }
    }
    return true;
}

}  // namespace

RootBound::RootBound(const RootTable& table) : table_(table) {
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

/// Whether the table has just so many roots, all of them certified.
bool RootBound::has_distinct_roots(std::size_t count) const {
    if (table_.regions().size() < count || !table_.solution_sets().empty()) return false;
    std::vector<const Box*> enclosures;
    bool are_certified = true;
    table_.visit_isolated([&](const Root& root) {
        are_certified = are_certified && root.status == Status::certified && !root.enclosure.empty();
        enclosures.push_back(&root.enclosure);
    });
    return are_certified && enclosures.size() == count && are_distinct(enclosures);
}

bool RootBound::is_reached() {
    if (const TrackedPaths* paths = table_.paths().get();
        paths != nullptr && paths->bound > 0 && paths->bound >= paths->not_real.size() &&
        has_distinct_roots(paths->bound - paths->not_real.size())) {
        std::vector<const Box*> enclosures;
        for (const Box& box : paths->not_real) enclosures.push_back(&box);
        if (are_distinct(enclosures)) return true;
    }
    if (!bound_ || !has_distinct_roots(*bound_)) return false;
    if (assumes_analytic_ && !is_shown_analytic(table_.problem())) bound_.reset();
    return bound_.has_value();
}

}  // namespace rootsweep
