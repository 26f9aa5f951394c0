#include "roots/ladder.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>
#include <utility>

#include "base/interruption.hpp"
#include "base/parallel.hpp"
#include "roots/sparse/sparse_newton.hpp"

namespace rootsweep {
namespace {

using Kind = Judgement::Kind;

/// A converged endpoint is nearer than this to its root, against the scales. The kernel gives the box a like
/// margin.
constexpr double condition_margin = 1e-6;
/// Of the endpoints that break a condition. Certifying their roots lets the kernel count them, but there may
/// be millions.
constexpr std::size_t most_excluded_judged = 1 << 14;
constexpr std::size_t most_exclusion_regions = 256;
constexpr int fewest_unknowns_postponed = 6;
constexpr std::size_t most_postponed = 1 << 12;

/// Equal for most endpoints of one root.
std::uint64_t coarse_hash(const Problem& problem, const std::vector<double>& x) {
    std::uint64_t hash = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        const Range& range = problem.system().unknowns[i].range;
        const double share = std::fmax(-1e6, std::fmin(1e6, (x[i] - range.low.value) / range.width()));
        hash = hash * 0x9E3779B97F4A7C15U + static_cast<std::uint64_t>(std::llround(share * 0x1p18));
    }
    return hash;
}

}  // namespace

Ladder::Ladder(const Problem& problem, int threads, std::size_t capacity, JudgeOptions options)
    : problem_(problem),
      threads_(threads),
      options_(std::move(options)),
      // A judgement in high precision takes milliseconds for a few unknowns, and seconds for a hundred.
      allowance_(std::clamp(512 / (problem.unknown_count() * problem.unknown_count()), 2, 24)),
      recorder_(problem_, findings_, capacity, allowance_) {}

std::size_t Ladder::workers() const {
    return thread_count(threads_);
}

void Ladder::postpone() {
    postpones_ = problem_.unknown_count() >= fewest_unknowns_postponed;
    if (postpones_) postponed_.emplace(problem_, std::min<std::size_t>(workers() / 2, 2 * allowance_));
}

std::vector<Label> Ladder::judge_postponed(const Stop& stop) {
    if (!std::exchange(postpones_, false)) return {};
    std::vector<Label> labels = label_all(postponed_->points(), true, stop);
    postponed_.reset();
    return labels;
}

Judgement judge_point(const Problem& problem, std::span<const double> point, const JudgeOptions& options) {
    if (problem.system().is_large) return judge_sparse(problem, point, options);
    Ladder ladder(problem, 1, 1, options);
    Judgement& judgement = ladder.sole_.emplace(Judgement{.root = {.x = {point.begin(), point.end()}}});
    wrap_periodic(problem, judgement.root.x);
    judgement.root.residual = largest_residual(problem, judgement.root.x);
    const std::vector<Label> labels = ladder.label_all(point, true, options.stop);
    if (!labels.empty() && labels.front().outcome == Outcome::outside) judgement.kind = Kind::outside;
    return std::move(judgement);
}

std::vector<Label> Ladder::label_all(std::span<const double> points, bool converged, const Stop& stop) {
    options_.stop = stop;
    constexpr std::size_t block = 1024;
    const std::size_t n = problem_.unknown_count();
    const std::size_t count = points.size() / n;
    std::vector<Label> labels;
    labels.reserve(count);
    const Interruptible interruptible(stop);
    try {
        for (std::size_t first = 0; first < count; first += block) {
            std::vector<Candidate> candidates;
            for (std::size_t k = first; k < std::min(count, first + block); ++k) {
                candidates.emplace_back(problem_, points.subspan(k * n, n), converged);
            }
            work_ahead(candidates);
            for (std::span rest(candidates); !rest.empty(); rest = rest.subspan(1)) {
                const std::size_t waiting = postponed_count();
                const std::optional<Label> quick = in_doubles(rest.front());
                const Label label = quick ? *quick : in_high_precision(rest);
                if (stop.due()) {
                    if (postponed_) postponed_->keep_first(waiting);
                    return labels;
                }
                labels.push_back(label);
            }
        }
    } catch (const Cancelled&) {
        // The endpoint in hand stays unjudged.
    }
    return labels;
}

void Ladder::work_ahead(std::vector<Candidate>& candidates) const {
    if (workers() == 1 || candidates.size() < 4) return;
    std::vector<Candidate*> open;
    std::unordered_set<std::uint64_t> seen;
    for (Candidate& next : candidates) {
        if (!next.is_finite() || findings_.region_at(next.x(), next.weakest_evidence())) continue;
        if (seen.insert(coarse_hash(problem_, next.x())).second) open.push_back(&next);
    }
    const std::size_t shares = std::min(2 * workers(), (open.size() + 3) / 4);
    parallel_for(shares, threads_, [&](std::size_t share) {
        Candidate::Tools tools(problem_);
        Placer placer(problem_);
        for (std::size_t k = share; k < open.size() && !options_.stop.due(); k += shares) {
            Candidate& next = *open[k];
            if (excluded_ > most_excluded_judged &&
                placer.breaks_a_condition(next.x(), condition_margin, parameters_))
                continue;
            if (curves_.empty() || !next.rough(tools).on_curve) next.polished(tools, findings_, options_);
        }
    });
}

/// Absent where it takes high precision.
std::optional<Label> Ladder::in_doubles(Candidate& next) {
    if (!next.is_finite()) return Label{};
    if (const auto label = by_region(next.x(), next.weakest_evidence())) return label;
    if (next.converged() && placer_.breaks_a_condition(next.x(), condition_margin, parameters_)) {
        const auto label = ++excluded_ <= most_excluded_judged ? as_regular_root(next) : std::nullopt;
        return label ? with_alias(next, *label) : exclude(next);
    }
    if (!curves_.empty() && next.rough(tools_).on_curve) {
        if (const auto label = by_known_curve(next.rough(tools_))) return label;
    } else if (const auto label = as_regular_root(next)) {
        return with_alias(next, *label);
    }
    if (const auto label = by_region(next.x(), Evidence::attraction); label && !findings_.is_minimum(*label))
        return label;
    if (const auto label = options_.screens ? screened_out(next) : std::nullopt) return label;
    if (const auto label = as_minimum(next)) return label;
    if (!next.converged()) return std::nullopt;
    if (const auto label = without_high_precision(next)) return label;
    if (!postpones_ || postponed_count() >= most_postponed) return std::nullopt;
    postponed_->add(next.x());
    return Label{};
}

/// Whatever lies against a condition is not worth high precision. The first few get a region.
Label Ladder::exclude(const Candidate& next) {
    constexpr double widest = 1e-3;
    const Label label{.outcome = Outcome::outside};
    if (++exclusions_ > most_exclusion_regions) return label;
    std::vector<double> radius = scales_at(problem_, next.x());
    const double share =
        placer_.breaks_a_condition(next.x(), widest, parameters_) ? widest : condition_margin;
    for (double& side : radius) side *= share;
    findings_.add_rejection(next.x(), std::move(radius), label);
    return label;
}

std::optional<Label> Ladder::by_region(std::span<const double> x, Evidence weakest) {
    const std::optional<int> region = findings_.region_at(x, weakest);
    if (!region) return std::nullopt;
    findings_.add_image(*region, x);
    return findings_.regions()[*region].label;
}

Label Ladder::with_alias(const Candidate& next, const Label& label) {
    if (next.converged()) findings_.add_alias(next.x(), label);
    return label;
}

std::optional<Label> Ladder::by_known_curve(const RoughVerdict& rough) const {
    const auto known = curves_.find(rough.rank);
    if (known == curves_.end()) return std::nullopt;
    const CurveRecord& curve = known->second;
    if (!rough.inside) return Label{.outcome = Outcome::outside};
    if (curve.judged_inside >= allowance_) return findings_.set_label(curve.dimension);
    // Doubles cannot see that a curve on the edge of a strict condition is outside.
    if (curve.judged_outside >= 4 * allowance_) return Label{.outcome = Outcome::outside};
    return std::nullopt;
}

std::optional<Label> Ladder::as_regular_root(Candidate& next) {
    auto& [x, judgement] = next.polished(tools_, findings_, options_);
    if (x.empty()) return std::nullopt;
    if (const auto label = by_region(x, Evidence::uniqueness)) return label;
    if (!judgement) return std::nullopt;
    return record(*std::move(judgement));
}

std::optional<Label> Ladder::screened_out(const Candidate& next) {
    // Endpoints this near each other, against the scales, are on one tail if their residuals have
    // underflowed.
    constexpr double same_tail = 0.05;
    constexpr double underflow = 0x1p-126;
    // On a curve of solutions every endpoint is doubtful, and no two are near.
    constexpr std::size_t most_passed = 4;
    const std::vector<double>& x = next.x();
    // Only special functions make high precision dear enough for this test to pay.
    if (!options_.ignore_box && problem_.system().graph.holds(Op::special)) {
        if (!exclusion_) exclusion_.emplace(problem_);
        if (exclusion_->clears(x, usual_reach / 10))
            return Label{is_near_box(problem_, x, 0) ? Outcome::stalled : Outcome::outside};
    }
    if (passed_ >= most_passed) return std::nullopt;
    const bool has_underflowed = largest_residual(problem_, x) < underflow;
    const std::vector<double> scales = scales_at(problem_, x);
    const auto alike = std::ranges::find_if(tails_, [&](const auto& earlier) {
        return (has_underflowed || !earlier.second) && scaled_distance(x, earlier.first, scales) < same_tail;
    });
    if (alike != tails_.end() ? alike->second : tails_.emplace_back(x, is_on_tail(problem_, x)).second)
        return Label{};
    ++passed_;
    return std::nullopt;
}

std::optional<Label> Ladder::as_minimum(Candidate& next) {
    // Where the equations may all hold, a point that seems a root in doubles is not worth the question.
    // And where many in a row have been no minimum, only a few are asked about.
    constexpr std::size_t few = 16;
    const bool may_be_minimum = problem_.equation_count() > problem_.unknown_count() ||
                                (next.converged() && !next.rough(tools_).settles &&
                                 (++since_last_minimum_ <= few || since_last_minimum_ % few == 0));
    const FoundMinimum* found =
        may_be_minimum && !options_.ignore_box ? least_squares_.minimum_at(next.x(), options_.stop) : nullptr;
    if (found == nullptr) return std::nullopt;
    since_last_minimum_ = 0;
    std::vector<double> x = to_doubles(found->point.x);
    wrap_periodic(problem_, x);
    if (sole_) *sole_ = {Kind::minimum, {.x = x, .residual = largest_residual(problem_, x)}};
    const Label label = findings_.add_minimum(found->id, x);
    return next.converged() ? findings_.add_minimum(found->id, next.x()) : label;
}

Label Ladder::record(Judgement judgement, std::optional<ClusterSearch> cluster) {
    if (!sole_) return recorder_.record(std::move(judgement), options_.stop, std::move(cluster));
    if (judgement.kind != Kind::rejected) sole_ = std::move(judgement);
    return {};
}

/// Once high precision has stopped turning up anything new, doubles decide where an endpoint is counted.
std::optional<Label> Ladder::without_high_precision(Candidate& next) {
    const std::size_t budget = fruitless_budget();
    if (fruitless_ < budget) return std::nullopt;
    const RoughVerdict& rough = next.rough(tools_);
    if (const auto label = findings_.irregular_near(next.x(), 0.03); label && rough.settles) return label;
    if (const auto label = rough.settles ? by_known_curve(rough) : std::nullopt) return label;
    if (rough.settles && rough.rank > 0 && fruitless_ < 8 * budget) return std::nullopt;
    if (rejections_ < 8 * budget) reject(next);
    return Label{};
}

/// A guess at `in_doubles`, which changes nothing.
bool Ladder::seems_hard(Candidate& next) {
    if (!next.is_finite() || next.speculation() || (postponed_ && postponed_->has_begun(next.x())))
        return false;
    if (findings_.region_at(next.x(), next.weakest_evidence()) || destination_of(findings_, next.x()))
        return false;
    if (next.converged() && placer_.breaks_a_condition(next.x(), condition_margin, parameters_)) return false;
    if (!curves_.empty() && next.rough(tools_).on_curve) return !by_known_curve(next.rough(tools_));
    const auto& [x, judgement] = next.polished(tools_, findings_, options_);
    return x.empty() || (!judgement && !findings_.region_at(x, Evidence::uniqueness));
}

/// Works on the first in high precision, and on spare threads on the next ones that seem to need it.
void Ladder::speculate_from(std::span<Candidate> rest) {
    std::vector<Candidate*> hard{&rest.front()};
    // Past the budget, few of the endpoints that converged get this far.
    const bool are_few = rest.front().converged() && fruitless_ >= fruitless_budget();
    const std::size_t most = are_few ? 1 : std::min(workers(), most_speculated);
    for (Candidate& later : rest.subspan(1)) {
        if (hard.size() == most) break;
        if (seems_hard(later)) hard.push_back(&later);
    }
    parallel_for(hard.size(), threads_, [&](std::size_t k) {
        hard[k]->speculation() =
            speculate(problem_, hard[k]->x(), hard[k]->reach(), &findings_, options_, !sole_);
    });
}

std::optional<int> Ladder::first_region_on(const SpeculativeResult& speculation) const {
    for (const std::vector<double>& x : speculation.path) {
        if (const auto region = destination_of(findings_, x)) return region;
    }
    return std::nullopt;
}

/// Labels the first.
Label Ladder::in_high_precision(std::span<Candidate> rest) {
    Candidate& next = rest.front();
    std::optional<SpeculativeResult>& speculation = next.speculation();
    if (!speculation && postponed_ && next.converged())
        speculation = postponed_->take_result(next.x(), options_.stop);
    // A newer region, around a minimum, may have covered the one that it met.
    if (!speculation || (speculation->met_a_region && !first_region_on(*speculation))) speculate_from(rest);
    const std::optional<int> reached = first_region_on(*speculation);
    Judgement& judgement = speculation->judgement;
    if (options_.stop.due()) return {};
    if (reached) {
        if (next.converged()) ++fruitless_;
        return with_alias(next, Label(findings_.regions()[*reached].label));
    }
    if (judgement.dimension > 0) {
        CurveRecord& curve = curves_[next.rough(tools_).rank];
        const bool inside = judgement.kind == Kind::solution_set;
        if (inside) curve.dimension = judgement.dimension;
        const int judged = ++(inside ? curve.judged_inside : curve.judged_outside);
        if (judged > allowance_ && next.converged()) ++fruitless_;
        return record(std::move(judgement));
    }
    const std::size_t known = findings_.irregular_count();
    Label label;
    if (judgement.root.precise) {
        label = with_alias(next, record(std::move(judgement), std::move(speculation->cluster)));
    } else if (next.converged() && !sole_) {
        reject(next);
    }
    if (next.converged() && findings_.irregular_count() == known) ++fruitless_;
    return label;
}

/// The region is wide only where intervals prove it empty, as on a plateau that underflows.
void Ladder::reject(Candidate& next) {
    ++rejections_;
    const std::vector<double>& x = next.x();
    const double proved = root_free_radius(problem_, x, next.rough(tools_).settles ? 0.5 : 1e-3, 1e-6);
    std::vector<double> radius = scales_at(problem_, x);
    for (std::size_t i = 0; i < x.size(); ++i) {
        radius[i] = proved > 0 ? proved * radius[i] : std::min(1e-6 * radius[i], std::abs(x[i]) / 2);
    }
    findings_.add_rejection(x, std::move(radius));
}

}  // namespace rootsweep
