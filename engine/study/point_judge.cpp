#include "study/point_judge.hpp"

#include "numeric/periodic.hpp"
#include "roots/ladder.hpp"
#include "roots/root_table.hpp"

namespace rootsweep {
namespace {

// Newton's method crawls towards a multiple root, and runs out of steps. The full judge sees a few such
// starts; these figures only choose which.
constexpr int suspect_log2_residual = -20;
constexpr int most_suspects = 4;
/// Of the ranges. A converged endpoint, or a second verdict on a root, lies far nearer to it than this.
constexpr double lookup_reach = 1e-7;

/// How long high precision may work on one set's endpoints without finding anything. A multiple root or a
/// curve takes some hundredth of this.
double fruitless_seconds(int unknowns) {
    return std::max(2.0, unknowns * unknowns / 4.0);
}

}  // namespace

PointJudge::PointJudge(const Problem& problem, const ParameterSets& sets, bool ignore_box, Stop stop)
    : problem_(problem),
      sets_(sets),
      options_{.ignore_box = ignore_box, .stop = std::move(stop), .to_last_digit = false},
      size_(problem.unknown_count()),
      regular_(problem),
      stability_(problem) {}

void PointJudge::select(std::size_t set, PointResult& result) {
    result_ = &result;
    regular_.set_parameters(sets_.varied, sets_[set], sets_.as_decimals);
}

bool PointJudge::far_outside(std::span<const double> x) const {
    return !options_.ignore_box && !is_near_box(problem_, x, 1e-3);
}

/// The root in whose uniqueness box the point lies.
int PointJudge::recall(std::span<const double> x) const {
    const Unknown* unknowns = problem_.system().unknowns.data();
    int found = no_root;
    lookup_.for_each_near(*result_, x, lookup_reach, [&](int position) {
        int i = 0;
        for (const Bounds& side : result_->roots[position].unique_in) {
            const double near = unknowns[i].periodic ? image_near(unknowns[i], x[i], side.low) : x[i];
            if (!(side.low <= near && near <= side.high)) break;
            ++i;
        }
        if (i == size_) found = position;
    });
    return found;
}

int PointJudge::merge(Root root) {
    std::vector<PointRoot>& roots = result_->roots;
    int known = no_root;
    lookup_.for_each_near(*result_, root.x, lookup_reach, [&](int position) {
        if (known == no_root && same_root(problem_, root, roots[position])) known = position;
    });
    if (known != no_root) return known;
    if (result_->complete) result_->complete = false;
    root.hits = 0;
    std::optional<Spectrum> spectrum = stability_(root.x, regular_.problem().values(), root.status);
    roots.push_back({std::move(root), std::move(spectrum), stability_.reason()});
    return static_cast<int>(roots.size()) - 1;
}

/// Absent unless it is a simple root.
std::optional<PointJudge::Verdict> PointJudge::quick_verdict(std::span<const double> x, double reach) {
    point_.assign(x.begin(), x.end());
    if (!regular_.polish(point_, reach)) return std::nullopt;
    if (const int root = recall(point_); root != no_root) return Verdict{Outcome::root, root};
    std::optional<Judgement> judgement = regular_.certify(point_, options_);
    if (!judgement) return std::nullopt;
    if (!judgement->is_solution()) return Verdict{Outcome::outside};
    return Verdict{Outcome::root, merge(std::move(judgement->root))};
}

std::vector<PointJudge::Verdict> PointJudge::full_verdicts(std::span<const double> points, bool screens) {
    std::vector<Verdict> verdicts(points.size() / size_);
    if (problem_.system().is_large) return verdicts;  // High precision is dense.
    const Problem& problem = exact_problem();
    const auto renewed = [&] { return options_.stop.within(fruitless_seconds(size_)); };
    if (result_->unjudged > 0) {
        result_->unjudged += static_cast<std::uint32_t>(verdicts.size());
        return verdicts;
    }
    JudgeOptions options{.ignore_box = options_.ignore_box, .screens = screens};
    options.stop = renewed();
    if (options_.ignore_box) {
        for (std::size_t k = 0; k < verdicts.size(); ++k) {
            const Judgement judgement = judge_point(problem, points.subspan(k * size_, size_), options);
            if (judgement.kind == Judgement::Kind::outside) verdicts[k].outcome = Outcome::outside;
            if (judgement.kind == Judgement::Kind::rejected && options.stop.due()) ++result_->unjudged;
            if (!judgement.is_solution()) continue;
            result_->non_isolated |= judgement.kind == Judgement::Kind::solution_set;
            verdicts[k] = {Outcome::root, merge(judgement.root)};
        }
        return verdicts;
    }

    RootTable table(problem, 1, RootTable::most_roots, screens);
    std::vector<Label> labels;
    while (labels.size() < verdicts.size()) {
        const std::size_t known = table.size();
        const std::vector<Label> next =
            table.absorb(points.subspan(labels.size() * size_, size_), options.stop);
        if (table.size() > known) options.stop = renewed();
        if (next.empty()) break;
        labels.push_back(next.front());
    }
    result_->unjudged += static_cast<std::uint32_t>(verdicts.size() - labels.size());
    std::vector<int> position_of(table.size());
    for (const Root& root : table.roots()) position_of[root.id] = merge(root);
    result_->non_isolated |= !table.solution_sets().empty();
    for (std::size_t k = 0; k < labels.size(); ++k) {
        verdicts[k] = {labels[k].outcome, labels[k].root < 0 ? no_root : position_of[labels[k].root]};
    }
    return verdicts;
}

void PointJudge::absorb(std::span<const double> endpoints, std::span<Fate> fates) {
    const auto settle = [](Fate& fate, Verdict verdict) {
        fate.outcome = verdict.outcome;
        fate.root = verdict.root;
    };
    std::vector<double> doubtful;
    std::vector<Fate*> their_fates;
    int suspects = 0;
    for (std::size_t start = 0; start < fates.size(); ++start) {
        if (start % 64 == 63 && options_.stop.due()) return;
        Fate& fate = fates[start];
        const std::span<const double> x = endpoints.subspan(start * size_, size_);
        fate.root = no_root;
        if (fate.outcome == Outcome::root) {
            std::optional<Verdict> verdict = Verdict{Outcome::root, recall(x)};
            if (verdict->root == no_root)
                verdict = far_outside(x) ? Verdict{Outcome::outside} : quick_verdict(x, usual_reach);
            if (verdict) {
                settle(fate, *verdict);
                continue;
            }
        } else {
            // One solve has no other start to find its root.
            const bool is_suspect = fate.outcome != Outcome::diverged && suspects < most_suspects &&
                                    (options_.ignore_box || fate.log2_residual <= suspect_log2_residual) &&
                                    !far_outside(x) && regular_.seems_near_root(x);
            if (!is_suspect) continue;
            ++suspects;
            if (const std::optional<Verdict> verdict = quick_verdict(x, usual_reach)) {
                settle(fate, *verdict);
                continue;
            }
        }
        doubtful.insert(doubtful.end(), x.begin(), x.end());
        their_fates.push_back(&fate);
    }
    if (!doubtful.empty()) {
        const std::vector<Verdict> verdicts = full_verdicts(doubtful, true);
        for (std::size_t k = 0; k < verdicts.size(); ++k) {
            const bool keeps_reason =
                their_fates[k]->outcome != Outcome::root && verdicts[k].outcome == Outcome::stalled;
            if (!keeps_reason) settle(*their_fates[k], verdicts[k]);
        }
    }
    for (const Fate& fate : fates) {
        ++result_->outcomes[static_cast<std::size_t>(fate.outcome)];
        if (fate.root != no_root) ++result_->roots[fate.root].hits;
    }
}

bool PointJudge::absorb_certified(const ProvedRoot& proved) {
    int root = recall(proved.x);
    if (root == no_root) {
        std::optional<Judgement> judgement = regular_.adopt(proved, options_);
        if (!judgement) return false;
        if (judgement->is_solution()) root = merge(std::move(judgement->root));
    }
    ++result_->outcomes[static_cast<std::size_t>(root == no_root ? Outcome::outside : Outcome::root)];
    if (root != no_root) ++result_->roots[root].hits;
    return true;
}

void PointJudge::seed(std::span<const double> guess) {
    quick_verdict(guess, HUGE_VAL);
}

int PointJudge::examine(std::span<const double> x) {
    const std::optional<Verdict> verdict = quick_verdict(x, usual_reach);
    return verdict ? verdict->root : full_verdicts(x, false).front().root;
}

}  // namespace rootsweep
