#include "roots/root_table.hpp"

#include <unordered_set>
#include <utility>

#include "base/interruption.hpp"
#include "base/parallel.hpp"
#include "roots/candidate.hpp"
#include "roots/judge/minimum.hpp"
#include "roots/minima/minimum_table.hpp"
#include "roots/postponed.hpp"
#include "roots/recorder.hpp"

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

class RootTable::State {
public:
    State(const Problem& problem, int threads, std::size_t capacity)
        : problem_(problem),
          threads_(threads),
          // A judgement in high precision takes milliseconds for a few unknowns, and seconds for a hundred.
          allowance_(std::clamp(512 / (problem.unknown_count() * problem.unknown_count()), 2, 24)),
          recorder_(problem_, findings_, capacity, allowance_) {}

    std::vector<Label> label_all(std::span<const double> points, bool converged, const Stop& stop) {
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
                work_ahead(candidates, stop);
                for (std::span rest(candidates); !rest.empty(); rest = rest.subspan(1)) {
                    const std::size_t waiting = postponed_count();
                    const std::optional<Label> quick = in_doubles(rest.front(), stop);
                    const Label label = quick ? *quick : in_high_precision(rest, stop);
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

    void postpone() {
        postpones_ = problem_.unknown_count() >= fewest_unknowns_postponed;
        if (postpones_) postponed_.emplace(problem_, std::min<std::size_t>(workers() / 2, 2 * allowance_));
    }
    std::size_t postponed_count() const { return postponed_ ? postponed_->size() : 0; }
    std::vector<Label> judge_postponed(const Stop& stop) {
        if (!std::exchange(postpones_, false)) return {};
        std::vector<Label> labels = label_all(postponed_->points(), true, stop);
        postponed_.reset();
        return labels;
    }

    const Problem& problem() const { return problem_; }
    Findings& findings() { return findings_; }
    bool full() const { return recorder_.full(); }

private:
    /// What high precision has said of the points on curves that have one rank in doubles.
    struct CurveRecord {
        int dimension = 0;
        int judged_inside = 0;
        int judged_outside = 0;
    };

    std::size_t workers() const { return thread_count(threads_); }
    std::size_t fruitless_budget() const { return 4 * allowance_ + 8 * findings_.irregular_count(); }

    void work_ahead(std::vector<Candidate>& candidates, const Stop& stop) const {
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
            for (std::size_t k = share; k < open.size() && !stop.due(); k += shares) {
                Candidate& next = *open[k];
                if (excluded_ > most_excluded_judged &&
                    placer.breaks_a_condition(next.x(), condition_margin, parameters_))
                    continue;
                if (curves_.empty() || !next.rough(tools).on_curve) next.polished(tools, findings_, stop);
            }
        });
    }

    /// Absent where it takes high precision.
    std::optional<Label> in_doubles(Candidate& next, const Stop& stop) {
        if (!next.is_finite()) return Label{};
        if (const auto label = by_region(next.x(), next.weakest_evidence())) return *label;
        const bool is_excluded =
            next.converged() && placer_.breaks_a_condition(next.x(), condition_margin, parameters_);
        if (is_excluded) {
            const auto label =
                ++excluded_ <= most_excluded_judged ? as_regular_root(next, stop) : std::nullopt;
            return label ? with_alias(next, *label) : exclude(next);
        }
        if (!curves_.empty() && next.rough(tools_).on_curve) {
            if (const auto label = by_known_curve(next.rough(tools_))) return *label;
        } else if (const auto label = as_regular_root(next, stop)) {
            return with_alias(next, *label);
        }

        if (const auto label = by_region(next.x(), Evidence::attraction);
            label && !findings_.is_minimum(*label))
            return *label;
        if (next.converged() || problem_.equation_count() > problem_.unknown_count()) {
            if (const auto label = as_minimum(next)) return with_alias(next, *label);
        }
        if (next.converged()) {
            if (const auto label = without_high_precision(next)) return *label;
            if (postpones_ && postponed_count() < most_postponed) {
                postponed_->add(next.x());
                return Label{};
            }
        }
        return std::nullopt;
    }

    /// Whatever lies against a condition is not worth high precision. The first few get a region.
    Label exclude(const Candidate& next) {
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

    std::optional<Label> by_region(std::span<const double> x, Evidence weakest) {
        const std::optional<int> region = findings_.region_at(x, weakest);
        if (!region) return std::nullopt;
        findings_.add_image(*region, x);
        return findings_.regions()[*region].label;
    }

    Label with_alias(const Candidate& next, const Label& label) {
        if (next.converged()) findings_.add_alias(next.x(), label);
        return label;
    }

    std::optional<Label> by_known_curve(const RoughVerdict& rough) const {
        const auto known = curves_.find(rough.rank);
        if (known == curves_.end()) return std::nullopt;
        const CurveRecord& curve = known->second;
        if (!rough.inside) return Label{.outcome = Outcome::outside};
        if (curve.judged_inside >= allowance_) return findings_.set_label(curve.dimension);
        // Doubles cannot see that a curve on the edge of a strict condition is outside.
        if (curve.judged_outside >= 4 * allowance_) return Label{.outcome = Outcome::outside};
        return std::nullopt;
    }

    std::optional<Label> as_regular_root(Candidate& next, const Stop& stop) {
        auto& [x, judgement] = next.polished(tools_, findings_, stop);
        if (x.empty()) return std::nullopt;
        if (const auto label = by_region(x, Evidence::uniqueness)) return label;
        if (!judgement) return std::nullopt;
        return recorder_.record(*std::move(judgement), stop);
    }

    std::optional<Label> as_minimum(const Candidate& next) {
        std::optional<Minimum> minimum = polish_minimum(problem_, next.x());
        if (!minimum) return std::nullopt;
        wrap_periodic(problem_, minimum->x);
        Box point;
        for (const double value : minimum->x) point.push_back({value, value});
        if (placer_(point, parameters_, false) == Placement::outside)
            return Label{.outcome = Outcome::outside};
        return findings_.add_minimum(*minimum);
    }

    /// Once high precision has stopped turning up anything new, doubles decide where an endpoint is counted.
    std::optional<Label> without_high_precision(Candidate& next) {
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
    bool seems_hard(Candidate& next, const Stop& stop) {
        if (!next.is_finite() || next.speculation() || (postponed_ && postponed_->has_begun(next.x())))
            return false;
        if (findings_.region_at(next.x(), next.weakest_evidence()) || destination_of(findings_, next.x()))
            return false;
        if (next.converged() && placer_.breaks_a_condition(next.x(), condition_margin, parameters_))
            return false;
        if (!curves_.empty() && next.rough(tools_).on_curve) return !by_known_curve(next.rough(tools_));
        const auto& [x, judgement] = next.polished(tools_, findings_, stop);
        return x.empty() || (!judgement && !findings_.region_at(x, Evidence::uniqueness));
    }

    /// Works on the first in high precision, and on spare threads on the next ones that seem to need it.
    void speculate_from(std::span<Candidate> rest, const Stop& stop) {
        std::vector<Candidate*> hard{&rest.front()};
        const std::size_t most = fruitless_ < fruitless_budget() ? std::min(workers(), most_speculated) : 1;
        for (Candidate& later : rest.subspan(1)) {
            if (hard.size() == most) break;
            if (seems_hard(later, stop)) hard.push_back(&later);
        }
        parallel_for(hard.size(), threads_, [&](std::size_t k) {
            hard[k]->speculation() = speculate(problem_, hard[k]->x(), hard[k]->reach(), &findings_, stop);
        });
    }

    std::optional<int> first_region_on(const SpeculativeResult& speculation) const {
        for (const std::vector<double>& x : speculation.path) {
            if (const auto region = destination_of(findings_, x)) return region;
        }
        return std::nullopt;
    }

    /// Labels the first.
    Label in_high_precision(std::span<Candidate> rest, const Stop& stop) {
        Candidate& next = rest.front();
        std::optional<SpeculativeResult>& speculation = next.speculation();
        if (!speculation && postponed_ && next.converged())
            speculation = postponed_->take_result(next.x(), stop);
        // A newer region, around a minimum, may have covered the one that it met.
        if (!speculation || (speculation->met_a_region && !first_region_on(*speculation)))
            speculate_from(rest, stop);
        const std::optional<int> reached = first_region_on(*speculation);
        Judgement& judgement = speculation->judgement;
        if (stop.due()) return {};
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
            return recorder_.record(std::move(judgement), stop);
        }
        const std::size_t known = findings_.irregular_count();
        Label label;
        if (judgement.root.precise) {
            label = with_alias(next,
                               recorder_.record(std::move(judgement), stop, std::move(speculation->cluster)));
        } else if (next.converged()) {
            reject(next);
        }
        if (next.converged() && findings_.irregular_count() == known) ++fruitless_;
        return label;
    }

    /// The region is wide only where intervals prove it empty, as on a plateau that underflows.
    void reject(Candidate& next) {
        ++rejections_;
        const std::vector<double>& x = next.x();
        const double proved = root_free_radius(problem_, x, next.rough(tools_).settles ? 0.5 : 1e-3, 1e-6);
        std::vector<double> radius = scales_at(problem_, x);
        for (std::size_t i = 0; i < x.size(); ++i) {
            radius[i] = proved > 0 ? proved * radius[i] : std::min(1e-6 * radius[i], std::abs(x[i]) / 2);
        }
        findings_.add_rejection(x, std::move(radius));
    }

    Problem problem_;
    int threads_;
    int allowance_;  // The unit of each budget of judgements in high precision.
    Findings findings_{problem_};
    Recorder recorder_;
    Candidate::Tools tools_{problem_};
    Placer placer_{problem_};
    Box parameters_ = bounds_of(problem_.parameters());
    std::size_t excluded_ = 0;
    std::size_t exclusions_ = 0;
    std::map<int, CurveRecord> curves_;
    std::size_t fruitless_ = 0;
    std::size_t rejections_ = 0;
    bool postpones_ = false;
    std::optional<Postponed> postponed_;
};

RootTable::RootTable(const Problem& problem, int threads, std::size_t capacity)
    : state_(problem.system().objective ? nullptr : std::make_unique<State>(problem, threads, capacity)),
      minima_(state_ ? nullptr : std::make_unique<MinimumTable>(problem, threads)) {}
RootTable::RootTable(RootTable&&) noexcept = default;
RootTable& RootTable::operator=(RootTable&&) noexcept = default;
RootTable::~RootTable() = default;

std::vector<Label> RootTable::absorb(std::span<const double> endpoints, const Stop& stop) {
    return minima_ ? minima_->absorb(endpoints, stop) : state_->label_all(endpoints, true, stop);
}

std::vector<Label> RootTable::examine(std::span<const double> points, const Stop& stop) {
    return minima_ ? minima_->absorb(points, stop) : state_->label_all(points, false, stop);
}

void RootTable::postpone_hard_cases() {
    state_->postpone();
}

std::size_t RootTable::postponed_count() const {
    return state_->postponed_count();
}

std::vector<Label> RootTable::judge_postponed(const Stop& stop) {
    return state_->judge_postponed(stop);
}

void RootTable::add_hits(const Label& label, std::uint64_t hits) {
    minima_ ? minima_->add_hits(label, hits) : state_->findings().add_hits(label, hits);
}

const std::vector<Region>& RootTable::regions() const {
    return minima_ ? minima_->regions() : state_->findings().regions();
}

std::uint64_t RootTable::revision() const {
    return regions().size();  // Regions are only ever appended.
}

std::vector<Root> RootTable::roots() const {
    return minima_ ? minima_->as_roots() : state_->findings().points_of(Kind::root);
}

std::size_t RootTable::root_count() const {
    return minima_ ? minima_->found().size() : state_->findings().root_count();
}

std::vector<Root> RootTable::outside_roots() const {
    return minima_ ? std::vector<Root>() : state_->findings().points_of(Kind::outside);
}

std::vector<Minimum> RootTable::minima() const {
    return minima_ ? std::vector<Minimum>() : state_->findings().minima();
}

std::vector<SolutionSet> RootTable::solution_sets() const {
    return minima_ ? std::vector<SolutionSet>() : state_->findings().solution_sets();
}

bool RootTable::full() const {
    return minima_ ? minima_->full() : state_->full();
}

const Problem& RootTable::problem() const {
    return minima_ ? minima_->sums().problem() : state_->problem();
}

}  // namespace rootsweep
