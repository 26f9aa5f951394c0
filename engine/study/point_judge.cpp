#include "study/point_judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "verdict/judge.hpp"

namespace rootsweep {
namespace {

// Newton's method crawls towards a multiple root, and runs out of steps. The full judge sees a few such
// starts; these figures only choose which.
constexpr int suspect_log2_residual = -20;
constexpr int most_suspects = 4;

}  // namespace

PointJudge::PointJudge(const Problem& problem, const ParameterSets& sets, bool ignore_box, Stop stop)
    : problem_(&problem),
      sets_(&sets),
      ignore_box_(ignore_box),
      stop_(std::move(stop)),
      size_(problem.unknown_count()),
      box_(search_box(problem)),
      proof_(problem, ignore_box),
      stability_(problem) {
    for (const Unknown& unknown : problem.system().unknowns) {
        periods_.push_back(unknown.periodic ? unknown.range.width() : 0);
    }
}

void PointJudge::select(std::size_t set, PointResult& result) {
    set_ = set;
    result_ = &result;
    const std::span<const double> values = (*sets_)[set];
    for (std::size_t k = 0; k < values.size(); ++k)
        proof_.set_parameter(sets_->varied[k], values[k], sets_->as_decimals);
    proven_.clear();
    centres_.clear();
    radii_.clear();
}

double PointJudge::gap(int unknown, double a, double b) const {
    return std::abs(periods_[unknown] > 0 ? std::remainder(a - b, periods_[unknown]) : a - b);
}

bool PointJudge::far_outside(std::span<const double> x) const {
    if (ignore_box_) return false;
    for (int i = 0; i < size_; ++i) {
        const double slack = 1e-3 * (box_[i].high - box_[i].low);
        if (periods_[i] == 0 && !(x[i] >= box_[i].low - slack && x[i] <= box_[i].high + slack)) return true;
    }
    return false;
}

int PointJudge::recall(std::span<const double> x) const {
    for (std::size_t box = 0; box < proven_.size(); ++box) {
        int i = 0;
        while (i < size_ && gap(i, x[i], centres_[box * size_ + i]) <= radii_[box * size_ + i]) ++i;
        if (i == size_) return proven_[box];
    }
    return no_root;
}

/// The position of the root, which is appended unless it is one of the first `known`.
int PointJudge::merge(PointRoot root, std::size_t known) {
    const auto reach = [](const PointRoot& of, int i) {
        return of.enclosure.empty() ? 0 : of.enclosure[i].high - of.enclosure[i].low;
    };
    std::vector<PointRoot>& roots = result_->roots;
    for (std::size_t position = 0; position < known; ++position) {
        const PointRoot& other = roots[position];
        int i = 0;
        while (i < size_ &&
               gap(i, root.x[i], other.x[i]) <= reach(root, i) + reach(other, i) + 1e-15 * periods_[i])
            ++i;
        if (i == size_) return static_cast<int>(position);
    }
    root.spectrum = stability_(root.x, proof_.parameters(), root.status);
    roots.push_back(std::move(root));
    return static_cast<int>(roots.size()) - 1;
}

/// Absent when the quick test cannot decide.
std::optional<PointJudge::Verdict> PointJudge::quick_verdict(std::span<const double> x,
                                                             QuickProof::Reach reach) {
    point_.assign(x.begin(), x.end());
    if (!proof_.polish(point_, reach)) return std::nullopt;
    if (const int root = recall(point_); root != no_root) return Verdict{Outcome::root, root};
    PointRoot root;
    const QuickProof::Result result = proof_.certify(point_, root);
    if (result == QuickProof::Result::undecided) return std::nullopt;
    if (result == QuickProof::Result::outside) return Verdict{Outcome::outside};
    proven_.push_back(merge(std::move(root), result_->roots.size()));
    centres_.insert(centres_.end(), point_.begin(), point_.end());
    radii_.insert(radii_.end(), proof_.unique_radii().begin(), proof_.unique_radii().end());
    return Verdict{Outcome::root, proven_.back()};
}

Problem PointJudge::exact_problem() const {
    std::vector<Number> numbers = problem_->parameters();
    const std::span<const double> values = (*sets_)[set_];
    for (std::size_t k = 0; k < values.size(); ++k) {
        numbers[sets_->varied[k]] =
            sets_->as_decimals ? Number::from_decimal(fmt::format("{}", values[k])) : Number{values[k]};
    }
    return problem_->with_parameters(std::move(numbers));
}

std::vector<PointJudge::Verdict> PointJudge::full_verdicts(std::span<const double> points) {
    std::vector<Verdict> verdicts(points.size() / size_);
    const Problem problem = exact_problem();
    if (ignore_box_) {
        for (std::size_t k = 0; k < verdicts.size(); ++k) {
            const Judgement judgement = judge_point(problem, points.subspan(k * size_, size_), {true, stop_});
            if (judgement.kind == Judgement::Kind::outside) verdicts[k].outcome = Outcome::outside;
            if (!judgement.is_solution()) continue;
            result_->non_isolated |= judgement.kind == Judgement::Kind::solution_set;
            verdicts[k] = {Outcome::root, merge({judgement.root}, result_->roots.size())};
        }
        return verdicts;
    }

    // Only the table can tell whether two roots without an enclosure are one, so it learns the old ones.
    RootTable table(problem, 1);
    std::vector<int> position_of;
    const auto slot = [&](int id) -> int& {
        if (id >= std::ssize(position_of)) position_of.resize(id + 1, no_root);
        return position_of[id];
    };
    const std::size_t known = result_->roots.size();
    for (std::size_t position = 0; position < known; ++position) {
        if (result_->roots[position].status == Status::certified) continue;
        for (const Label& label : table.absorb(result_->roots[position].x, stop_)) {
            if (label.root != no_root) slot(label.root) = static_cast<int>(position);
        }
    }
    const std::vector<Label> labels = table.absorb(points, stop_);
    for (const Root& root : table.roots()) {
        if (slot(root.id) == no_root) slot(root.id) = merge({root}, known);
    }
    result_->non_isolated |= !table.solution_sets().empty();
    for (std::size_t k = 0; k < labels.size(); ++k) {
        verdicts[k] = {labels[k].outcome, labels[k].root == no_root ? no_root : slot(labels[k].root)};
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
        Fate& fate = fates[start];
        const std::span<const double> x = endpoints.subspan(start * size_, size_);
        fate.root = no_root;
        if (fate.outcome == Outcome::root) {
            std::optional<Verdict> verdict = Verdict{Outcome::root, recall(x)};
            if (verdict->root == no_root) {
                verdict =
                    far_outside(x) ? Verdict{Outcome::outside} : quick_verdict(x, QuickProof::Reach::near);
            }
            if (verdict) {
                settle(fate, *verdict);
                continue;
            }
        } else {
            // One solve has no other start to find its root.
            const bool is_suspect = fate.outcome != Outcome::diverged && suspects < most_suspects &&
                                    (ignore_box_ || fate.log2_residual <= suspect_log2_residual) &&
                                    !far_outside(x) && proof_.seems_near_root(x);
            if (!is_suspect) continue;
            ++suspects;
        }
        doubtful.insert(doubtful.end(), x.begin(), x.end());
        their_fates.push_back(&fate);
    }
    if (!doubtful.empty()) {
        const std::vector<Verdict> verdicts = full_verdicts(doubtful);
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

void PointJudge::seed(std::span<const double> guess) {
    quick_verdict(guess, QuickProof::Reach::far);
}

int PointJudge::examine(std::span<const double> x) {
    const std::optional<Verdict> verdict = quick_verdict(x, QuickProof::Reach::near);
    return verdict ? verdict->root : full_verdicts(x).front().root;
}

}  // namespace rootsweep
