#include "verdict/survey.hpp"

#include "verdict/newton_stepper.hpp"
#include "verdict/placement.hpp"

namespace rootsweep {
namespace {

constexpr int outermost_depth = 8;

/// The view of the centre from a distance of 2^-depth.
struct View {
    int depth = 0;
    RealVector point;
    double multiplicity = NAN;  // Unknown where there is no step.

    bool differs_from(const View& other) const {
        return std::isnan(multiplicity) != std::isnan(other.multiplicity) ||
               std::abs(multiplicity - other.multiplicity) > 0.25;
    }
};

class Surveyor {
public:
    Surveyor(const Problem& problem, const Limit& centre, const RefineOptions& options)
        : centre_(centre),
          scales_(options.scales),
          stepper_(problem, options.scales, centre.precision(), options.most_precision),
          settling_steps_(problem.unknown_count() == 1 ? 0 : 5) {}

    View look(int depth, double side) {
        std::vector<double> generic = generic_direction(scales_.size(), 2);
        for (std::size_t i = 0; i < generic.size(); ++i) generic[i] *= side * scales_[i];
        RealVector offset = to_reals(generic, centre_.precision());
        View view{.depth = depth};
        // With several unknowns, a few steps turn the offset into the direction in which the Jacobian is
        // weak.
        for (int pass = 0; pass <= settling_steps_; ++pass) {
            const Real shrink(std::exp2(-depth - stepper_.size_of(offset)));
            view.point = moved(centre_.x, shrink, offset, stepper_.precision());
            const NewtonStep step = stepper_.step(view.point, -depth - 64.0);
            if (!step.taken() || step.noise > step.size - 8 || step.rank == 0) return {depth, view.point};
            view.multiplicity = std::exp2(-depth - step.size);
            offset = difference(moved(view.point, Real(1), step.move, stepper_.precision()), centre_.x);
            const double left = stepper_.size_of(offset) + depth;
            if (left > 0) view.multiplicity = -view.multiplicity;
            if (left < -6 || left > 6) break;
        }
        return view;
    }

    /// Collects the views on either side of each change, nearest first.
    void bisect(const View& outer, const View& inner, double side, std::vector<View>& changes) {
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
    View look_closely(int depth, double side) {
        View view = look(depth, side);
        while (std::isnan(view.multiplicity) && view.depth >= 64) view = look(view.depth / 2, side);
        return view;
    }

private:
    const Limit& centre_;
    const std::vector<double>& scales_;
    NewtonStepper stepper_;
    int settling_steps_;
};

}  // namespace

Survey survey(const Problem& problem, const Limit& centre, const RefineOptions& options,
              double log2_nearest) {
    Survey result{.clear_radius = std::ldexp(1.0, -outermost_depth - 2)};
    const int innermost_depth = static_cast<int>(std::min(-log2_nearest, centre.accuracy / 2));
    if (innermost_depth <= outermost_depth) return result;
    Surveyor surveyor(problem, centre, options);
    for (const double side : {1, -1}) {
        std::vector<View> changes;
        surveyor.bisect(surveyor.look(outermost_depth, side), surveyor.look_closely(innermost_depth, side),
                        side, changes);
        for (const View& view : changes) {
            std::optional<Limit> limit = refine(problem, view.point, options);
            if (limit && limit->meets(centre)) continue;
            result.clear_radius = std::min(result.clear_radius, std::ldexp(1.0, -view.depth - 2));
            const auto same = [&](const Limit& known) { return known.meets(*limit); };
            if (limit && limit->holds &&
                std::none_of(result.neighbours.begin(), result.neighbours.end(), same)) {
                result.neighbours.push_back(*std::move(limit));
            }
        }
    }
    return result;
}

std::optional<int> multiplicity_of(const Problem& problem, const Limit& root, const RefineOptions& options) {
    const double apparent =
        Surveyor(problem, root, options).look_closely(static_cast<int>(root.accuracy / 2), 1).multiplicity;
    const double whole = std::round(apparent);
    if (whole >= 1 && whole < 1e9 && std::abs(apparent - whole) < 1e-3) return static_cast<int>(whole);
    return std::nullopt;
}

}  // namespace rootsweep
