#include "verdict/root_table.hpp"

#include <cfloat>
#include <cmath>
#include <deque>
#include <unordered_set>

#include "base/parallel.hpp"
#include "numeric/periodic.hpp"
#include "verdict/findings.hpp"
#include "verdict/judge_stages.hpp"
#include "verdict/minimum.hpp"
#include "verdict/placement.hpp"
#include "verdict/precise_root.hpp"
#include "verdict/survey.hpp"
#include "verdict/triage.hpp"

namespace rootsweep {
namespace {

using Kind = Judgement::Kind;

/// A point with the results of the stages that depend on nothing else. They may be computed ahead of its
/// turn, on any thread, or in its turn, to the same effect.
class Case {
public:
    /// The evaluators of one thread.
    struct Tools {
        explicit Tools(const Problem& problem) : problem(problem), regular(problem), triage(problem) {}

        const Problem& problem;
        RegularJudge regular;
        Triage triage;
    };

    Case(const Problem& problem, std::span<const double> point, bool converged)
        : x_(point.begin(), point.end()), converged_(converged) {
        wrap_periodic(problem, x_);
    }

    const std::vector<double>& x() const { return x_; }
    bool is_finite() const {
        return std::all_of(x_.begin(), x_.end(), [](double value) { return std::isfinite(value); });
    }
    /// An iteration stopped here. Otherwise the point is only a suspect.
    bool converged() const { return converged_; }
    double reach() const { return converged_ ? usual_reach : 1.5; }
    Evidence weakest_evidence() const { return converged_ ? Evidence::rejection : Evidence::uniqueness; }

    const RoughVerdict& rough(Tools& tools) {
        if (!rough_) rough_ = tools.triage.assess(x_);
        return *rough_;
    }
    const std::optional<std::vector<double>>& polished(Tools& tools) {
        if (!polished_) polished_ = tools.regular.polish(x_, reach());
        return *polished_;
    }
    std::optional<Judgement>& regular(Tools& tools, const Stop& stop) {
        if (!regular_)
            regular_ = judge_regular(tools.problem, tools.regular, *polished(tools), {.stop = stop});
        return *regular_;
    }

private:
    std::vector<double> x_;
    bool converged_;
    std::optional<RoughVerdict> rough_;
    std::optional<std::optional<std::vector<double>>> polished_;
    std::optional<std::optional<Judgement>> regular_;
};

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

/// log2 of the narrowest side of a root's uniqueness box against the scales; minus infinity without one.
double log2_uniqueness(const Root& root, const std::vector<double>& scales) {
    const bool precise = root.precise != nullptr;
    if (precise && root.precise->unique_in.empty()) return -HUGE_VAL;
    double narrowest = 0;
    for (std::size_t i = 0; i < scales.size(); ++i) {
        const double width = precise ? root.precise->unique_in[i].width().log2()
                                     : std::log2(root.unique_in[i].high - root.unique_in[i].low);
        narrowest = std::min(narrowest, width - std::log2(scales[i]));
    }
    return narrowest;
}

}  // namespace

class RootTable::State {
public:
    State(const Problem& problem, int threads, std::size_t capacity)
        : problem_(problem),
          threads_(threads),
          capacity_(capacity),
          findings_(problem_),
          tools_(problem_),
          // A judgement in high precision takes milliseconds for a few unknowns, and seconds for a hundred.
          allowance_(std::clamp(512 / (problem.unknown_count() * problem.unknown_count()), 2, 24)) {}

    std::vector<Label> label_all(std::span<const double> points, bool converged, const Stop& stop) {
        constexpr std::size_t block = 1024;
        const std::size_t n = problem_.unknown_count();
        const std::size_t count = points.size() / n;
        std::vector<Label> labels;
        labels.reserve(count);
        for (std::size_t first = 0; first < count; first += block) {
            std::vector<Case> cases;
            for (std::size_t k = first; k < std::min(count, first + block); ++k) {
                cases.emplace_back(problem_, points.subspan(k * n, n), converged);
            }
            work_ahead(cases, stop);
            for (Case& next : cases) {
                const Label label = decide(next, stop);
                if (stop.due()) return labels;
                labels.push_back(label);
            }
        }
        return labels;
    }

    const Problem& problem() const { return problem_; }
    Findings& findings() { return findings_; }
    bool full() const { return findings_.root_count() >= capacity_; }

private:
    /// What high precision has said of the points on curves that have one rank in doubles.
    struct CurveRecord {
        int dimension = 0;
        int judged_inside = 0;
        int judged_outside = 0;
    };

    void work_ahead(std::vector<Case>& cases, const Stop& stop) const {
        const std::size_t workers = threads_ > 0 ? threads_ : available_threads();
        if (workers == 1 || cases.size() < 4) return;
        std::vector<Case*> open;
        std::unordered_set<std::uint64_t> seen;
        for (Case& next : cases) {
            if (!next.is_finite() || findings_.region_at(next.x(), next.weakest_evidence())) continue;
            if (seen.insert(coarse_hash(problem_, next.x())).second) open.push_back(&next);
        }
        const std::size_t shares = std::min(2 * workers, (open.size() + 3) / 4);
        parallel_for(shares, threads_, [&](std::size_t share) {
            Case::Tools tools(problem_);
            for (std::size_t k = share; k < open.size() && !stop.due(); k += shares) {
                Case& next = *open[k];
                if (!curves_.empty() && next.rough(tools).on_curve) continue;
                const auto& polished = next.polished(tools);
                if (polished && !findings_.region_at(*polished, Evidence::uniqueness))
                    next.regular(tools, stop);
            }
        });
    }

    Label decide(Case& next, const Stop& stop) {
        if (!next.is_finite()) return {};
        if (const auto label = by_region(next.x(), next.weakest_evidence())) return *label;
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
        }
        return in_high_precision(next, stop);
    }

    std::optional<Label> by_region(std::span<const double> x, Evidence weakest) {
        const std::optional<int> region = findings_.region_at(x, weakest);
        if (!region) return std::nullopt;
        findings_.add_image(*region, x);
        return findings_.regions()[*region].label;
    }

    Label with_alias(const Case& next, const Label& label) {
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

    std::optional<Label> as_regular_root(Case& next, const Stop& stop) {
        const auto& polished = next.polished(tools_);
        if (!polished) return std::nullopt;
        if (const auto label = by_region(*polished, Evidence::uniqueness)) return label;
        std::optional<Judgement>& judgement = next.regular(tools_, stop);
        if (!judgement) return std::nullopt;
        return record(*std::move(judgement), stop);
    }

    std::optional<Label> as_minimum(const Case& next) {
        std::optional<Minimum> minimum = polish_minimum(problem_, next.x());
        if (!minimum) return std::nullopt;
        wrap_periodic(problem_, minimum->x);
        Box point;
        for (const double value : minimum->x) point.push_back({value, value});
        if (place(problem_, point, false) == Placement::outside) return Label{.outcome = Outcome::outside};
        return findings_.add_minimum(*minimum);
    }

    /// Once high precision has stopped turning up anything new, doubles decide where an endpoint is counted.
    std::optional<Label> without_high_precision(Case& next) {
        const std::size_t budget = 4 * allowance_ + 8 * findings_.irregular_count();
        if (fruitless_ < budget) return std::nullopt;
        const RoughVerdict& rough = next.rough(tools_);
        if (const auto label = findings_.irregular_near(next.x(), 0.03); label && rough.settles) return label;
        if (const auto label = rough.settles ? by_known_curve(rough) : std::nullopt) return label;
        if (rough.settles && rough.rank > 0 && fruitless_ < 8 * budget) return std::nullopt;
        if (rejections_ < 8 * budget) reject(next);
        return Label{};
    }

    Label in_high_precision(Case& next, const Stop& stop) {
        std::optional<int> reached;
        const auto is_known = [&](std::span<const double> x) {
            if (!reached) reached = findings_.region_at(x, Evidence::attraction);
            // A minimum's region says nothing of where Newton's method goes from there.
            if (reached && findings_.is_minimum(findings_.regions()[*reached].label)) reached.reset();
            return reached.has_value();
        };
        Judgement judgement = judge_carefully(problem_, next.x(), next.reach(), {.stop = stop}, is_known);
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
            return record(std::move(judgement), stop);
        }
        const std::size_t known = findings_.irregular_count();
        Label label;
        if (judgement.root.precise) {
            label = with_alias(next, record(std::move(judgement), stop));
        } else if (next.converged()) {
            reject(next);
        }
        if (next.converged() && findings_.irregular_count() == known) ++fruitless_;
        return label;
    }

    /// The region is wide only where intervals prove it empty, as on a plateau that underflows.
    void reject(Case& next) {
        ++rejections_;
        const std::vector<double>& x = next.x();
        const double proved = root_free_radius(problem_, x, next.rough(tools_).settles ? 0.5 : 1e-3, 1e-6);
        std::vector<double> radius = scales_at(problem_, x);
        for (std::size_t i = 0; i < x.size(); ++i) {
            radius[i] = proved > 0 ? proved * radius[i] : std::min(1e-6 * radius[i], std::abs(x[i]) / 2);
        }
        findings_.add_rejection(x, std::move(radius));
    }

    /// Records a judgement, and then every root that hides in the same cluster.
    Label record(Judgement judgement, const Stop& stop) {
        constexpr int largest_cluster = 64;
        std::deque<Limit> neighbours;
        const Label label = record_one(std::move(judgement), neighbours, stop);
        for (int found = 0; !neighbours.empty() && found < largest_cluster; neighbours.pop_front()) {
            Root sought{.x = to_doubles(neighbours.front().x)};
            sought.precise = std::make_shared<const PreciseRoot>(PreciseRoot{neighbours.front()});
            if (findings_.find(sought)) continue;
            Judgement neighbour = judge_limit(problem_, neighbours.front(), {.stop = stop});
            if (stop.due()) break;
            record_one(std::move(neighbour), neighbours, stop);
            ++found;
        }
        return label;
    }

    Label record_one(Judgement judgement, std::deque<Limit>& neighbours, const Stop& stop) {
        if (judgement.kind == Kind::solution_set)
            return findings_.add_sample(judgement.dimension, judgement.root.x);
        if (judgement.dimension > 0) return {.outcome = Outcome::outside};
        if (const auto label = findings_.find(judgement.root)) return *label;
        if (judgement.kind == Kind::root && full()) return {.outcome = Outcome::root};

        Survey surroundings = survey_around(judgement, stop);
        for (Limit& neighbour : surroundings.neighbours) neighbours.push_back(std::move(neighbour));
        return findings_.add(std::move(judgement), surroundings.clear_radius);
    }

    Survey survey_around(const Judgement& judgement, const Stop& stop) {
        // Iterations in doubles can part roots that are further apart than this.
        constexpr double log2_crowded = -27;
        const Root& root = judgement.root;
        const RefineOptions options = RefineOptions::near(problem_, root.x, stop);
        const double log2_unique = log2_uniqueness(root, options.scales);
        if (log2_unique > log2_crowded) return {};
        // Where roots pile up, as those of sin(1/x) do, each has close neighbours, and starts find them
        // faster.
        std::vector<double> sizes = root.x;
        for (double& size : sizes) size = std::max(std::abs(size), DBL_MIN);
        if (log2_uniqueness(root, sizes) > log2_crowded && ++optional_surveys_ > allowance_) return {};
        if (root.precise) {
            Survey result = survey(problem_, root.precise->limit, options, log2_unique - 2);
            // Around a kink, the one line that a survey follows says little of the other directions.
            if (!root.precise->limit.smooth && root.x.size() > 1) result.clear_radius /= 64;
            return result;
        }

        if (++regular_surveys_ > 8 * allowance_) return {};
        const std::optional<Limit> limit = refine(problem_, to_reals(root.x, 53), options);
        return limit ? survey(problem_, *limit, options, log2_unique - 2) : Survey{};
    }

    Problem problem_;
    int threads_;
    std::size_t capacity_;
    Findings findings_;
    Case::Tools tools_;
    int allowance_;  // The unit of each budget of judgements in high precision.
    std::map<int, CurveRecord> curves_;
    std::size_t fruitless_ = 0;
    std::size_t rejections_ = 0;
    int optional_surveys_ = 0;
    int regular_surveys_ = 0;
};

RootTable::RootTable(const Problem& problem, int threads, std::size_t capacity)
    : state_(std::make_unique<State>(problem, threads, capacity)) {}
RootTable::RootTable(RootTable&&) noexcept = default;
RootTable& RootTable::operator=(RootTable&&) noexcept = default;
RootTable::~RootTable() = default;

std::vector<Label> RootTable::absorb(std::span<const double> endpoints, const Stop& stop) {
    return state_->label_all(endpoints, true, stop);
}

std::vector<Label> RootTable::examine(std::span<const double> points, const Stop& stop) {
    return state_->label_all(points, false, stop);
}

void RootTable::add_hits(const Label& label, std::uint64_t hits) {
    state_->findings().add_hits(label, hits);
}

const std::vector<Region>& RootTable::regions() const {
    return state_->findings().regions();
}

std::uint64_t RootTable::revision() const {
    return regions().size();  // Regions are only ever appended.
}

std::vector<Root> RootTable::roots() const {
    return state_->findings().points_of(Kind::root);
}

std::size_t RootTable::root_count() const {
    return state_->findings().root_count();
}

std::vector<Root> RootTable::outside_roots() const {
    return state_->findings().points_of(Kind::outside);
}

std::vector<Minimum> RootTable::minima() const {
    return state_->findings().minima();
}

std::vector<SolutionSet> RootTable::solution_sets() const {
    return state_->findings().solution_sets();
}

bool RootTable::full() const {
    return state_->full();
}

const Problem& RootTable::problem() const {
    return state_->problem();
}

}  // namespace rootsweep
