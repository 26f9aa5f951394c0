#include "roots/judge/judge.hpp"

#include <cfloat>
#include <cmath>

#include "arithmetic/interval_evaluator.hpp"
#include "base/interruption.hpp"
#include "numeric/periodic.hpp"
#include "roots/judge/certificate.hpp"
#include "roots/judge/cluster_search.hpp"
#include "roots/judge/edges.hpp"
#include "roots/judge/exclusion_test.hpp"
#include "roots/judge/isolation.hpp"
#include "roots/judge/placement.hpp"
#include "roots/judge/regular.hpp"

namespace rootsweep {
namespace {

using Kind = Judgement::Kind;

/// Rounding a root may push it out of the domain, and doubles may overflow at it. The exact root then stands
/// in.
double residual_of(const Problem& problem, const Root& root) {
    const double residual = largest_residual(problem, root.x);
    if (std::isfinite(residual) || !root.precise) return residual;
    double largest = 0;
    for (const DecoratedInterval& value :
         enclose(problem.residuals(), problem.parameters(), root.precise->limit.box, EdgeRule::assume_equal))
        largest = std::max(largest, std::abs(value.range.middle().to_double()));
    return std::min(largest, DBL_MAX);
}

/// With more equations than unknowns the test speaks of some of them only, so the others must vanish exactly.
bool proves_a_root(const Problem& problem, const Certificate& certificate, const std::vector<double>& x) {
    if (problem.equation_count() == problem.unknown_count()) return true;
    const RealVector precise = to_reals(x, 1024);
    const IntervalVector point(precise.begin(), precise.end());
    const auto is_zero = [](const DecoratedInterval& value) {
        return value.defined && value.range.is_point() && value.may_be_zero();
    };
    return holds(certificate.enclosure, point) &&
           std::ranges::all_of(enclose(problem.residuals(), problem.parameters(), point), is_zero);
}

void record_certificate(const Certificate& certificate, Root& root) {
    bool doubles_suffice = true;
    for (std::size_t i = 0; i < root.x.size(); ++i) {
        const Interval& unique = certificate.unique_in[i];
        const Bounds inner{mpfr_get_d(unique.low(), MPFR_RNDU), mpfr_get_d(unique.high(), MPFR_RNDD)};
        const Bounds enclosure = certificate.enclosure[i].bounds();
        doubles_suffice = doubles_suffice && inner.low < enclosure.low && enclosure.high < inner.high;
        root.enclosure.push_back(enclosure);
        root.unique_in.push_back(inner);
    }
    if (!doubles_suffice) root.unique_in.clear();
}

bool needs_an_estimate(const Problem& problem, const Limit& limit) {
    if (problem.linearization().loops.empty()) return false;
    IntervalEvaluator values(problem.linearization(), problem.parameters(), limit.precision());
    values.evaluate(limit.x);
    return values.has_estimated();
}

Judgement classify(const Problem& problem, Limit limit, const JudgeOptions& options) {
    Judgement judgement{.root = {.x = to_doubles(limit.x)}};
    Root& root = judgement.root;
    const RefineOptions nearby = RefineOptions::near(problem, root.x, options.stop);
    const int n = problem.unknown_count();
    PreciseRoot precise;
    if (limit.holds) {
        Placement placement = place(problem, limit.box, options.ignore_box);
        root.on_boundary = placement == Placement::on_boundary;
        root.rank = jacobian_rank(problem, limit, nearby.scales);
        root.condition = root.rank == n ? condition_number(problem, root.x) : HUGE_VAL;
        if (auto certificate = root.rank == n ? certify(problem, limit, nearby.scales) : std::nullopt) {
            if (proves_a_root(problem, *certificate, root.x)) {
                record_certificate(*certificate, root);
                placement = place_with_proof(problem, limit, *certificate, options);
                record_placement(placement, root);
            }
            precise.unique_in = std::move(certificate->unique_in);
        } else {
            // Only a proof is lacking then, and the rank shows that the root is isolated.
            root.rests_on_estimate = root.rank == n && needs_an_estimate(problem, limit);
            if (!root.rests_on_estimate)
                judgement.dimension = local_dimension(problem, limit, nearby, root.on_boundary);
            if (limit.smooth && root.rank < n) root.status = Status::singular;
        }
        if (has_one_unknown(problem.system()) && limit.smooth && judgement.dimension == 0) {
            root.multiplicity = root.rank == n ? 1 : multiplicity_of(problem, limit, nearby);
        }
        judgement.kind = judgement.dimension > 0 ? Kind::solution_set : Kind::root;
        if (placement == Placement::outside) judgement.kind = Kind::outside;
    }
    // A probe that was cut short found no curve, which must not make the point an isolated root.
    if (options.stop.due()) return {.root = {.x = root.x}};
    precise.limit = std::move(limit);
    root.precise = std::make_shared<const PreciseRoot>(std::move(precise));
    root.residual = residual_of(problem, root);
    return judgement;
}

std::optional<Judgement> locate_and_classify(const Problem& problem, const std::vector<double>& x,
                                             double reach, const JudgeOptions& options,
                                             const IsKnown& is_known = {}) {
    if (root_free_radius(problem, x, reach, reach) > 0) return std::nullopt;
    // With integrals each step is dear, and a tail takes dozens before it is given up.
    if (!problem.residuals().loops.empty() && is_on_tail(problem, x)) return std::nullopt;
    RefineOptions nearby = RefineOptions::near(problem, x, options.stop);
    nearby.reach = reach;
    nearby.is_known = is_known;
    std::optional<Limit> limit = locate(problem, to_reals(x, 53), nearby);
    if (!limit) return std::nullopt;
    return classify(problem, *std::move(limit), options);
}

void settle_period(const Problem& problem, Judgement& judgement, const JudgeOptions& options) {
    std::vector<double> x = judgement.root.x;
    if (judgement.kind == Kind::rejected || !move_into_period(problem, x)) return;
    std::optional<Judgement> again = locate_and_classify(problem, x, usual_reach, options);
    if (again && again->kind != Kind::rejected) judgement = *std::move(again);
}

}  // namespace

double largest_residual(const Problem& problem, std::span<const double> x) {
    return largest_magnitude(Evaluator(problem.residuals())(x, problem.parameter_values()));
}

bool same_root(const Problem& problem, const Root& a, const Root& b) {
    if (a.status == Status::numerical || b.status == Status::numerical) {
        // Nothing encloses such a root, and Newton's method has left it this near at worst.
        constexpr double blur = 1e-5;
        const std::vector<double> scales = scales_at(problem, a.x);
        const double largest = std::max(largest_magnitude(a.x), largest_magnitude(b.x));
        for (std::size_t i = 0; i < a.x.size(); ++i) {
            const Unknown& unknown = problem.system().unknowns[i];
            const double scale = unknown.range_is_assumed ? std::min(scales[i], largest) : scales[i];
            if (gap_between(unknown, a.x[i], b.x[i]) > blur * scale) return false;
        }
        return true;
    }
    for (std::size_t i = 0; i < a.x.size(); ++i) {
        const Unknown& unknown = problem.system().unknowns[i];
        const Bounds first = a.enclosure.empty() ? Bounds{a.x[i], a.x[i]} : a.enclosure[i];
        const Bounds second = b.enclosure.empty() ? Bounds{b.x[i], b.x[i]} : b.enclosure[i];
        if (unknown.periodic && 2 * std::abs(a.x[i] - b.x[i]) > unknown.range.width()) {
            // A root may be seen from both ends of a period, which doubles hold only to a few last places.
            const double blur = (first.high - first.low) + (second.high - second.low) +
                                4 * DBL_EPSILON * (std::abs(a.x[i]) + std::abs(b.x[i]));
            if (gap_between(unknown, a.x[i], b.x[i]) > blur) return false;
        } else if (a.precise && b.precise) {
            if (!a.precise->limit.box[i].meets(b.precise->limit.box[i])) return false;
        } else if (first.high < second.low || second.high < first.low) {
            return false;
        }
    }
    return true;
}

Judgement judge_limit(const Problem& problem, Limit limit, const JudgeOptions& options) {
    Judgement judgement = classify(problem, std::move(limit), options);
    settle_period(problem, judgement, options);
    return judgement;
}

Judgement judge_carefully(const Problem& problem, std::span<const double> point, double reach,
                          const JudgeOptions& options, const IsKnown& is_known) {
    const std::vector<double> x(point.begin(), point.end());
    std::optional<Judgement> judgement = locate_and_classify(problem, x, reach, options, is_known);
    if (!judgement) return {.root = {.x = x, .residual = largest_residual(problem, x)}};
    settle_period(problem, *judgement, options);
    return *std::move(judgement);
}

}  // namespace rootsweep
