#include "roots/judge/cluster_search.hpp"

#include <array>

#include "roots/judge/newton_stepper.hpp"
#include "roots/judge/placement.hpp"

namespace rootsweep {
namespace {

constexpr int outermost_depth = 8;

/// The view of the centre from a distance of 2^-depth, along a generic direction and then along the weakest
/// one.
struct View {
    int depth = 0;
    std::vector<RealVector> points;
    std::vector<double>
        first_step;             // Over the distance. It sees a change in any one of several weak directions.
    double multiplicity = NAN;  // Unknown where there is no step.

    bool differs_from(const View& other) const {
        if (std::isnan(multiplicity) || std::isnan(other.multiplicity)) {
            return std::isnan(multiplicity) != std::isnan(other.multiplicity);
        }
        const auto alike = [](double a, double b) { return std::abs(a - b) < 0.03; };
        return std::abs(multiplicity - other.multiplicity) > 0.25 ||
               !std::equal(first_step.begin(), first_step.end(), other.first_step.begin(), alike);
    }
};

class ClusterSearcher {
public:
    ClusterSearcher(const Problem& problem, const Limit& centre, const RefineOptions& options)
        : centre_(centre),
          scales_(options.scales),
          stepper_(problem, options.scales, centre.precision(), options.most_precision),
          settling_steps_(problem.unknown_count() == 1 ? 0 : 5) {}

    /// Sides 0 and 1 are opposite, and 2 and 3 are across them.
    View look(int depth, int side) {
        const std::vector<double> base = generic_direction(scales_.size(), 2);
        std::vector<double> generic(base.size());
        for (std::size_t i = 0; i < base.size(); ++i) {
            const double across = i % 2 == 0 ? base[(i + 1) % base.size()] : -base[i - 1];
            generic[i] = (side % 2 == 0 ? 1 : -1) * (side < 2 ? base[i] : across) * scales_[i];
        }
        RealVector offset = to_reals(generic, centre_.precision());
        View view{.depth = depth};
        // With several unknowns, a few steps turn the offset into the direction in which the Jacobian is
        // weak.
        for (int pass = 0; pass <= settling_steps_; ++pass) {
            const Real shrink(std::exp2(-depth - stepper_.size_of(offset)));
            const RealVector point = moved(centre_.x, shrink, offset, stepper_.precision());
            view.points.resize(std::min(pass, 1));
            view.points.push_back(point);
            const NewtonStep step = stepper_.step(point, -depth - 64.0, ranks_[side]);
            ranks_[side] = std::max(ranks_[side], step.rank);
            if (!step.taken() || step.noise > step.size - 8 || step.rank < std::max(1, ranks_[side])) {
                if (pass == 0) return view;
                break;
            }
            for (std::size_t i = 0; i < point.size() && pass == 0; ++i) {
                view.first_step.push_back(step.move[i].scaled(depth).to_double() / scales_[i]);
            }
            view.multiplicity = std::exp2(-depth - step.size);
            offset = difference(moved(point, Real(1), step.move, stepper_.precision()), centre_.x);
            const double left = stepper_.size_of(offset) + depth;
            if (left > 0) view.multiplicity = -view.multiplicity;
            if (left < -6 || left > 6) break;
        }
        return view;
    }

    /// Collects the views on either side of each change, nearest first.
    void bisect(const View& outer, const View& inner, int side, std::vector<View>& changes) {
        constexpr std::size_t most_changes = 16;
        if (!outer.differs_from(inner) || changes.size() >= most_changes) return;
        if (inner.depth - outer.depth > 1) {
            const View middle = look((outer.depth + inner.depth) / 2, side);
            bisect(middle, inner, side, changes);
            bisect(outer, middle, side, changes);
            return;
        }
        if (changes.empty() || changes.back().depth != inner.depth) changes.push_back(inner);
        changes.push_back(outer);
    }

    /// As deep as the precision allows, but no deeper than `depth`.
    View look_closely(int depth, int side) {
        View view = look(depth, side);
        while (std::isnan(view.multiplicity) && view.depth >= 64) view = look(view.depth / 2, side);
        return view;
    }

private:
    const Limit& centre_;
    const std::vector<double>& scales_;
    NewtonStepper stepper_;
    int settling_steps_;
    std::array<int, 4>
        ranks_{};  // The highest seen on each side. A lower one, further in, is due to rounding.
};

/// Runs Newton's method from a view, at first only far enough to see whether it leads to anything new.
void follow(const Problem& problem, const Limit& centre, const View& view, const RefineOptions& options,
            ClusterSearch& cluster) {
    RefineOptions briefly = options;
    briefly.goal = view.depth + 28;
    briefly.resolves_zeros = false;
    for (const RealVector& point : view.points) {
        std::optional<Limit> limit = refine(problem, point, briefly);
        if (limit && limit->meets(centre)) continue;
        cluster.clear_radius = std::min(cluster.clear_radius, std::ldexp(1.0, -view.depth - 2));
        const auto same = [&](const Limit& known) { return known.meets(*limit); };
        if (!limit || std::any_of(cluster.neighbours.begin(), cluster.neighbours.end(), same)) continue;
        limit = refine(problem, point, options);
        if (limit && limit->holds) cluster.neighbours.push_back(*std::move(limit));
    }
}

}  // namespace

ClusterSearch search_cluster(const Problem& problem, const Limit& centre, const RefineOptions& options,
                             double log2_nearest) {
    ClusterSearch result{.clear_radius = std::ldexp(1.0, -outermost_depth - 2)};
    const int innermost_depth = static_cast<int>(std::min({-log2_nearest, centre.accuracy / 2, 1000.0}));
    if (innermost_depth <= outermost_depth) return result;
    ClusterSearcher searcher(problem, centre, options);
    for (int side = 0; side < (centre.x.size() == 1 ? 2 : 4); ++side) {
        std::vector<View> changes;
        const View outermost = searcher.look(outermost_depth, side);
        searcher.bisect(outermost, searcher.look_closely(innermost_depth, side), side, changes);
        for (const View& view : changes) follow(problem, centre, view, options, result);
    }
    return result;
}

std::optional<int> multiplicity_of(const Problem& problem, const Limit& root, const RefineOptions& options) {
    const double apparent = ClusterSearcher(problem, root, options)
                                .look_closely(static_cast<int>(root.accuracy / 2), 0)
                                .multiplicity;
    const double whole = std::round(apparent);
    if (whole >= 1 && whole < 1e9 && std::abs(apparent - whole) < 1e-3) return static_cast<int>(whole);
    return std::nullopt;
}

}  // namespace rootsweep
