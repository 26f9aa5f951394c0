#include "gui/models/root_colours.hpp"

#include <algorithm>
#include <tuple>

#include "gui/models/axis_math.hpp"
#include "task/picture_table.hpp"

namespace rootsweep::gui {
namespace {

/// Matching by distance takes quadratic time, and no eye follows more roots than this.
constexpr std::size_t mostFollowed = 400;
constexpr std::size_t mostMarks = 2000;
/// Two tables place a multiple root this close to each other, as a share of the box.
constexpr double sameRootDistance = 1e-6;
/// And the ranges of a chaotic attractor, which each measures along an orbit of its own.
constexpr double sameAttractorDistance = 0.25;

std::size_t cellOf(const std::vector<double>& place) {
    std::size_t hash = 0;
    // The odd offset keeps round coordinates away from the cells' edges.
    for (const double share : place)
        hash = hash * 1'000'003 + std::hash<double>()(std::floor(share * 1e10 + 0.37));
    return hash;
}

}  // namespace

/// One call of `assign`.
class RootColours::Assignment {
public:
    Assignment(RootColours& owner, const Problem& problem, std::span<const Basin> roots)
        : owner_(owner),
          unknowns_(problem.system().unknowns),
          colours_(roots.size(), -1),
          taken_(owner.current_.size()) {
        const std::vector<Axis> box = search_box(problem);
        for (const Basin& root : roots) {
            std::vector<double>& place = places_.emplace_back();
            for (std::size_t k = 0; k < root.x.size(); ++k)
                place.push_back(shareOf(box[k % box.size()], root.x[k]));
        }
    }

    std::vector<int> run() {
        matchByCell();
        matchNearest(owner_.current_, true, taken_, [](int /*root*/) {});

        std::vector<bool> inherited(owner_.earlier_.size());
        matchNearest(owner_.earlier_, false, inherited, [this](int root) { remember(root); });
        std::size_t kept = 0;
        for (std::size_t k = 0; k < inherited.size(); ++k) {
            if (!inherited[k]) std::swap(owner_.earlier_[kept++], owner_.earlier_[k]);
        }
        owner_.earlier_.resize(kept);

        for (const int root : unmatched()) {
            colours_[root] = owner_.nextColour_++;
            remember(root);
        }
        return colours_;
    }

private:
    std::vector<int> unmatched() const {
        std::vector<int> roots;
        for (int root = 0; root < std::ssize(colours_); ++root) {
            if (colours_[root] < 0) roots.push_back(root);
        }
        return roots;
    }

    double distance(const std::vector<double>& a, const std::vector<double>& b) const {
        if (a.size() != b.size()) return 1;
        double squares = 0;
        for (std::size_t k = 0; k < a.size(); ++k) {
            const double gap =
                unknowns_[k % unknowns_.size()].periodic ? std::remainder(a[k] - b[k], 1) : a[k] - b[k];
            squares += gap * gap;
        }
        return std::isnan(squares) ? 1 : std::sqrt(squares);
    }

    void matchByCell() {
        for (std::size_t root = 0; root < places_.size(); ++root) {
            const auto cell = owner_.cells_.equal_range(cellOf(places_[root]));
            // Roots that crowd one cell are left to the match by distance.
            if (cell.first == cell.second || std::next(cell.first) != cell.second) continue;
            const int known = cell.first->second;
            if (taken_[known]) continue;
            taken_[known] = true;
            colours_[root] = owner_.current_[known].colour;
        }
    }

    /// Pairs the roots that have no colour yet with `known` ones, the closest pair first.
    template <class Matched>
    void matchNearest(const std::vector<Known>& known, bool mustBeSame, std::vector<bool>& taken,
                      Matched matched) {
        const std::vector<int> roots = unmatched();
        if (roots.size() * known.size() > mostFollowed * mostFollowed) return;
        std::vector<std::tuple<double, int, int>> pairs;
        for (const int root : roots) {
            const bool isPoint = places_[root].size() == unknowns_.size();
            const double limit = !mustBeSame ? HUGE_VAL : isPoint ? sameRootDistance : sameAttractorDistance;
            for (int other = 0; other < std::ssize(known); ++other) {
                const double gap = distance(places_[root], known[other].place) + known[other].handicap;
                if (gap < limit) pairs.emplace_back(gap, root, other);
            }
        }
        std::ranges::sort(pairs);
        for (const auto& [gap, root, other] : pairs) {
            if (colours_[root] >= 0 || taken[other]) continue;
            taken[other] = true;
            colours_[root] = known[other].colour;
            matched(root);
        }
    }

    void remember(int root) {
        owner_.cells_.emplace(cellOf(places_[root]), static_cast<int>(owner_.current_.size()));
        owner_.current_.push_back({places_[root], colours_[root]});
    }

    RootColours& owner_;
    const std::vector<Unknown>& unknowns_;
    std::vector<std::vector<double>> places_;
    std::vector<int> colours_;
    std::vector<bool> taken_;  // Of `current_`.
};

std::vector<int> RootColours::assign(std::uint64_t revision, const Problem& problem,
                                     std::span<const Basin> roots) {
    const std::scoped_lock lock(mutex_);
    advance(revision);

    // A job that has been overtaken must not disturb the colours, and its results are about to be replaced.
    if (revision < revision_) {
        RootColours scratch;
        if (earlier_.size() + current_.size() <= 2 * mostFollowed) {
            scratch.earlier_ = earlier_;
            scratch.earlier_.insert(scratch.earlier_.end(), current_.begin(), current_.end());
            scratch.nextColour_ = nextColour_;
        }
        return scratch.assign(0, problem, roots);
    }
    const std::vector<int> colours = Assignment(*this, problem, roots).run();
    std::vector<int> byId;
    for (const Basin& root : roots) byId.resize(std::max<std::size_t>(byId.size(), root.id + 1));
    for (std::size_t root = 0; root < roots.size(); ++root) byId[roots[root].id] = colours[root];
    return byId;
}

void RootColours::forget(std::uint64_t revision) {
    forgetUpTo_ = revision + 1;
}

std::vector<RootColours::Known> RootColours::known() {
    const std::scoped_lock lock(mutex_);
    if (revision_ < forgetUpTo_) return bequest_;
    return current_.size() > mostFollowed ? std::vector<Known>() : current_;
}

void RootColours::inherit(std::vector<Known> known) {
    const std::scoped_lock lock(mutex_);
    bequest_ = std::move(known);
}

void RootColours::advance(std::uint64_t revision) {
    if (revision <= revision_) return;
    const bool anotherProject = revision_ < forgetUpTo_ && revision >= forgetUpTo_;
    revision_ = revision;
    if (!current_.empty()) {
        for (Known& known : earlier_) known.handicap = 0.25;
    }
    if (anotherProject || earlier_.size() + current_.size() > mostFollowed) {
        earlier_ = anotherProject ? std::exchange(bequest_, {}) : std::vector<Known>();
        nextColour_ = 0;
        for (const Known& known : earlier_) nextColour_ = std::max(nextColour_, known.colour + 1);
    } else {
        earlier_.insert(earlier_.end(), current_.begin(), current_.end());
    }
    current_.clear();
    cells_.clear();
}

std::vector<Basin> basinsOf(const std::vector<Attractor>& attractors) {
    std::vector<Basin> basins = basins_of(attractors);
    for (std::size_t position = 0; position < basins.size(); ++position) {
        if (basins[position].status) continue;
        std::vector<double>& x = basins[position].x;
        const std::size_t size = x.size();
        x.resize(2 * size);
        for (std::size_t k = 0; k < size; ++k) {
            x[k] = attractors[position].range[k].low;
            x[size + k] = attractors[position].range[k].high;
        }
    }
    return basins;
}

std::vector<Basin> basinsOf(const PictureTable& table) {
    return table.goal() == Goal::attractors ? basinsOf(table.attractors()->attractors())
                                            : table.endpoints().basins();
}

std::vector<RootMark> marksOf(const Problem& problem, std::span<const Basin> roots,
                              std::span<const int> colours) {
    std::vector<const Basin*> chosen;
    for (const Basin& root : roots) {
        if (root.status) chosen.push_back(&root);
    }
    if (chosen.size() > mostMarks) {
        std::ranges::nth_element(chosen, chosen.begin() + mostMarks, std::greater(), &Basin::hits);
        chosen.resize(mostMarks);
    }

    std::optional<StabilityAnalyser> analyse;
    if (has_dynamics(problem.system())) analyse.emplace(problem);
    std::vector<RootMark> marks;
    for (const Basin* root : chosen) {
        RootMark& mark = marks.emplace_back(RootMark{root->x, colours[root->id], *root->status});
        if (!analyse) continue;
        if (const auto spectrum = (*analyse)(root->x, problem.parameter_values(), *root->status))
            mark.stability = spectrum->stability;
    }
    return marks;
}

}  // namespace rootsweep::gui
