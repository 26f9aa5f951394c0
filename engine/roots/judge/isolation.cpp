#include "roots/judge/isolation.hpp"

#include "roots/judge/newton_stepper.hpp"
#include "roots/judge/placement.hpp"

namespace rootsweep {
namespace {

using Direction = std::vector<double>;

RowBasis<Real> basis_at(const Problem& problem, const Limit& limit, std::span<const double> scales) {
    IntervalEvaluator values(problem.linearization(), problem.parameters(), limit.precision(),
                             EdgeRule::assume_equal);
    values.evaluate(limit.box);
    return ScaledLinearization(problem, values, scales).basis();
}

/// Makes the largest component 1 in size. False for a direction that is lost in rounding.
bool normalise(Direction& direction, double least) {
    const double largest = largest_magnitude(direction);
    for (double& component : direction) component /= largest;
    return largest > least;
}

/// Looks for solutions on hyperplanes at a distance of 2^-depth from one root.
class Probe {
public:
    Probe(const Problem& problem, const Limit& root, RefineOptions options, int depth, bool within_box)
        : problem_(problem),
          root_(root),
          options_(std::move(options)),
          basis_(basis_at(problem, root, options_.scales)),
          distance_(std::ldexp(1.0, -depth)),
          within_box_(within_box) {
        // A root of multiplicity m leaves a residual of distance^m there, which must not pass for zero.
        options_.goal *= root.x.size() <= 16 ? 2 : 1;
        options_.resolves_zeros = false;
        options_.reach = 256 * distance_;
    }

    int nullity() const { return static_cast<int>(root_.x.size()) - (root_.smooth ? basis_.rank() : 0); }
    int tangents_found() const { return static_cast<int>(tangents_.size()); }

    /// A solution in a direction orthogonal to those of the solutions found before.
    std::optional<Limit> find_another() {
        const int size = static_cast<int>(root_.x.size());
        const int freedom = nullity() - tangents_found();
        const int generic = freedom == 1 ? 1 : 2;
        const int axes = freedom == 1 ? 0 : std::min(size, 4);
        for (int attempt = 0; attempt < generic + axes + (within_box_ ? 8 : 0); ++attempt) {
            Direction direction = generic_direction(size, 2 + attempt + 16 * tangents_found());
            if (attempt >= generic && attempt < generic + axes) {
                direction.assign(size, 0);
                direction[(attempt - generic) * size / axes] = 1;
            }
            if (!make_admissible(direction)) continue;
            for (const double side : {distance_, -distance_}) {
                if (std::optional<Limit> solution = cross(direction, side)) return solution;
            }
        }
        return std::nullopt;
    }

private:
    bool make_admissible(Direction& direction) const {
        if (root_.smooth) {
            RealVector precise = to_reals(direction, root_.precision());
            basis_.project_out(precise);
            direction = to_doubles(precise);
        }
        if (!tangents_.empty()) RowBasis<double>(tangents_, -30).project_out(direction);
        return normalise(direction, 1e-6);
    }

    std::optional<Limit> cross(const Direction& direction, double side) {
        Direction move = direction;
        for (std::size_t i = 0; i < move.size(); ++i) move[i] *= options_.scales[i];
        options_.fixed_directions = tangents_;
        options_.fixed_directions.push_back(direction);
        const RealVector start = moved(root_.x, Real(side), to_reals(move, 53), root_.precision());
        std::optional<Limit> solution = locate(problem_, start, options_);
        if (!solution || !solution->holds) return std::nullopt;
        if (within_box_ && place(problem_, solution->box, false) == Placement::outside) return std::nullopt;

        Direction tangent = to_doubles(difference(solution->x, root_.x));
        for (std::size_t i = 0; i < tangent.size(); ++i) tangent[i] /= options_.scales[i];
        if (!normalise(tangent, 0)) return std::nullopt;
        tangents_.push_back(std::move(tangent));
        return solution;
    }

    const Problem& problem_;
    const Limit& root_;
    RefineOptions options_;
    RowBasis<Real> basis_;
    double distance_;
    bool within_box_;
    std::vector<Direction> tangents_;
};

}  // namespace

int jacobian_rank(const Problem& problem, const Limit& limit, std::span<const double> scales) {
    return basis_at(problem, limit, scales).rank();
}

int local_dimension(const Problem& problem, const Limit& root, const RefineOptions& options,
                    bool within_box) {
    constexpr int most_tangents_to_count = 8;
    Probe wide(problem, root, options, 32, within_box);
    const int surplus = problem.unknown_count() - problem.equation_count();
    if (wide.nullity() == 0) return 0;
    // The implicit function theorem settles it for independent equations.
    if (root.smooth && wide.nullity() == surplus && !within_box) return surplus;

    const std::optional<Limit> neighbour = wide.find_another();
    if (!neighbour || wide.nullity() == 1) return neighbour ? 1 : 0;
    // The root itself may be a crossing, so the tangents are counted at the neighbour.
    Probe narrow(problem, *neighbour, options, 48, false);
    if (narrow.nullity() == 1) return 1;
    while (narrow.tangents_found() < narrow.nullity() && narrow.find_another()) {
        if (narrow.tangents_found() == most_tangents_to_count) return narrow.nullity();
    }
    return std::max(1, narrow.tangents_found());
}

}  // namespace rootsweep
