// Mixed cells by tropical homotopy with regeneration (Jensen, 2016).
//
// It begins with a unit simplex in place of each support, which has one known cell. Stage k grows the kth
// simplex until it covers its support, and lifts it from far below the support to far above. Meanwhile a cell
// changes only when another point comes down onto one of its edges. That point and the edge's ends give the
// next cells, by the signs of their affine dependence. So the cells form a tree, which is walked with no
// linear program and no table of what was seen. Those that still use the simplex in the end are dropped.
//
// All of that is exact. It needs a lifting with no ties, so a tie begins it again with another.

#include "roots/homotopy/mixed_cells.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>
#include <random>

#include "base/parallel.hpp"

namespace rootsweep {
namespace {

using Wide = __int128_t;

// These keep every number within its type. A height is below 2^90, its rate below 2^35, and their products
// are compared.
constexpr int lift_bits = 40;
constexpr int highest_cell_degree = 1 << 8;
constexpr std::int64_t largest_minor = 1 << 24;
constexpr std::size_t most_supports = 64;

constexpr int most_liftings = 3;
constexpr double cell_operations_a_second = 7e8;
/// From so many cells on, the threads share out whole subtrees. A part of them goes first, to tell the rest's
/// cost.
constexpr std::size_t cells_to_share_out = 256;
constexpr std::size_t cells_a_sample = 16;

struct Tie {};
struct BeyondLimits {};

struct LiftedPoint {
    std::vector<std::pair<int, int>> exponents;  // Those that are not zero, by their unknowns.
    std::int64_t lift = 0;

    template <class Sum, class Number>
    Sum dot(const Number* vector) const {
        Sum sum = 0;
        for (const auto& [unknown, exponent] : exponents) sum += static_cast<Sum>(vector[unknown]) * exponent;
        return sum;
    }
};

/// In the grown form, the simplex's n + 1 corners come before the support's points.
struct Configuration {
    std::vector<LiftedPoint> unit;
    std::vector<LiftedPoint> grown;
    int degree = 1;
};

/// Divides numbers that are known to be multiples, by one multiplication modulo 2^64.
class ExactDivisor {
public:
    explicit ExactDivisor(std::int64_t divisor)
        : shift_(std::countr_zero(static_cast<std::uint64_t>(divisor))) {
        const auto odd = static_cast<std::uint64_t>(divisor >> shift_);
        inverse_ = (3 * odd) ^ 2;  // Right to 5 bits, which each of Newton's steps doubles.
        for (int step = 0; step < 4; ++step) inverse_ *= 2 - odd * inverse_;
    }

    std::int64_t operator()(std::int64_t multiple) const {
        return static_cast<std::int64_t>(static_cast<std::uint64_t>(multiple >> shift_) * inverse_);
    }

private:
    int shift_;
    std::uint64_t inverse_;
};

/// Follows cells through the stages. Use one for each thread.
class CellWalk {
public:
    CellWalk(const std::vector<Configuration>& configurations, std::atomic<std::int64_t>& work_left,
             const Stop& stop)
        : configurations_(configurations),
          n_(static_cast<int>(configurations.size())),
          work_left_(work_left),
          stop_(stop),
          normal_(n_),
          drift_(n_),
          dependence_(n_) {}

    /// Adds the cells that this one, before stage `first`, has become before stage `end`.
    void follow(MixedCell cell, int first, int end, std::vector<MixedCell>& results) {
        grow(cell, first);
        pending_.emplace_back(std::move(cell), first);
        while (!pending_.empty()) {
            auto [current, stage] = std::move(pending_.back());
            pending_.pop_back();
            while (true) {
                if (uses_simplex(current, stage)) {
                    if (!cross_next_wall(current, stage)) break;
                } else if (++stage < end) {
                    grow(current, stage);
                } else {
                    results.push_back(std::move(current));
                    break;
                }
            }
        }
        account();
    }

    /// Checks a cell of the last stage against the definition, and leaves the simplices out of its edges.
    void describe(MixedCell& cell) {
        find_normal(cell);
        const double unit = std::ldexp(static_cast<double>(cell.volume), lift_bits);
        for (const Wide entry : normal_) cell.normal.push_back(static_cast<double>(entry) / unit);
        cell.clearance = 1;
        for (int i = 0; i < n_; ++i) {
            const std::vector<LiftedPoint>& points = configurations_[i].grown;
            auto& [from, to] = cell.edges[i];
            const Wide base = height(cell, points[from]);
            for (int p = n_ + 1; p < std::ssize(points); ++p) {
                const Wide above = height(cell, points[p]) - base;
                if (p == from || p == to ? above != 0 : above <= 0) throw Tie();
                if (above > 0) cell.clearance = std::min(cell.clearance, static_cast<double>(above) / unit);
            }
            from -= n_ + 1;
            to -= n_ + 1;
        }
    }

private:
    struct Wall {
        int support = -1;
        int point = 0;
        Wide height = 0;  // At time 0. It falls at the rate, so it is gone at height / rate.
        std::int64_t rate = 0;
    };

    bool is_corner(int point) const { return point <= n_; }

    bool uses_simplex(const MixedCell& cell, int stage) const {
        return is_corner(cell.edges[stage].first) || is_corner(cell.edges[stage].second);
    }

    const std::vector<LiftedPoint>& points_of(int support, int stage) const {
        return support <= stage ? configurations_[support].grown : configurations_[support].unit;
    }

    static std::int32_t checked(std::int64_t minor) {
        if (minor >= largest_minor || minor <= -largest_minor) throw BeyondLimits();
        return static_cast<std::int32_t>(minor);
    }

    void account() {
        if ((work_left_ -= std::exchange(work_, 0)) < 0 || stop_.due()) throw BeyondLimits();
    }

    void grow(MixedCell& cell, int stage) const {
        const std::int64_t degree = configurations_[stage].degree;
        cell.volume = checked(cell.volume * degree);
        for (int k = 0; k < n_ * n_; ++k) {
            if (k / n_ != stage) cell.adjugate[k] = checked(cell.adjugate[k] * degree);
        }
    }

    /// Times the volume, as are all heights and rates.
    void find_normal(const MixedCell& cell, int stage = most_supports) {
        std::ranges::fill(normal_, 0);
        for (int j = 0; j < n_; ++j) {
            const std::vector<LiftedPoint>& points = points_of(j, stage);
            const std::int64_t drop = points[cell.edges[j].first].lift - points[cell.edges[j].second].lift;
            for (int k = 0; k < n_; ++k) normal_[k] += static_cast<Wide>(drop) * cell.adjugate[j * n_ + k];
        }
    }

    Wide height(const MixedCell& cell, const LiftedPoint& point) const {
        return point.dot<Wide>(normal_.data()) + static_cast<Wide>(cell.volume) * point.lift;
    }

    /// The first point to come down onto an edge while the stage's simplex rises.
    Wall next_wall(const MixedCell& cell, int stage) {
        find_normal(cell, stage);
        const int side = int{is_corner(cell.edges[stage].first)} - int{is_corner(cell.edges[stage].second)};
        for (int k = 0; k < n_; ++k) drift_[k] = side * cell.adjugate[stage * n_ + k];
        Wall first;
        bool is_tied = false;
        // With both ends on the simplex the normal stands still, and the other supports see no change.
        for (int i = side == 0 ? stage : 0; i < (side == 0 ? stage + 1 : n_); ++i) {
            const std::vector<LiftedPoint>& points = points_of(i, stage);
            const auto rise = [&](int p) {
                return points[p].dot<std::int64_t>(drift_.data()) +
                       (i == stage && is_corner(p) ? cell.volume : 0);
            };
            const int from = cell.edges[i].first;
            const std::int64_t base_rise = rise(from);
            const Wide base = height(cell, points[from]);
            for (int p = i < stage ? n_ + 1 : 0; p < std::ssize(points); ++p) {
                work_ += 2 + std::ssize(points[p].exponents);
                const std::int64_t rate = base_rise - rise(p);
                if (rate <= 0) continue;
                const Wide above = height(cell, points[p]) - base;
                const Wide later = first.support < 0 ? -1 : above * first.rate - first.height * rate;
                if (later <= 0) is_tied = later == 0;
                if (later < 0) first = {i, p, above, rate};
            }
        }
        if (is_tied) throw Tie();
        return first;
    }

    /// False if the cell goes to infinity, or merges into one that another branch follows.
    bool cross_next_wall(MixedCell& cell, int stage) {
        constexpr std::int64_t work_between_accounts = 1 << 18;
        if ((work_ += 3 * n_ * n_) > work_between_accounts) account();
        const Wall wall = next_wall(cell, stage);
        if (wall.support < 0) return false;

        const std::vector<LiftedPoint>& points = points_of(wall.support, stage);
        const auto [from, to] = cell.edges[wall.support];
        for (int j = 0; j < n_; ++j) {
            const std::int32_t* column = &cell.adjugate[j * n_];
            dependence_[j] =
                points[wall.point].dot<std::int64_t>(column) - points[from].dot<std::int64_t>(column);
        }
        // Where the point lies along the edge, from 0 to the volume. Beyond an end, the cell that has the
        // point in place of that end meets this wall too.
        const std::int64_t along = dependence_[wall.support];
        if ((along < 0 && wall.point > to) || (along > cell.volume && wall.point > from)) return false;
        if (along > 0 && along < cell.volume) {
            replace_end(pending_.emplace_back(cell, stage).first, wall);
        }
        if (along < cell.volume) reverse_edge(cell, wall.support);
        replace_end(cell, wall);
        return true;
    }

    void reverse_edge(MixedCell& cell, int support) {
        std::swap(cell.edges[support].first, cell.edges[support].second);
        for (int k = 0; k < n_; ++k) cell.adjugate[support * n_ + k] *= -1;
        dependence_[support] = cell.volume - dependence_[support];
    }

    /// One step of fraction-free elimination (Bareiss, 1968).
    void replace_end(MixedCell& cell, const Wall& wall) const {
        const std::int64_t volume = checked(dependence_[wall.support]);
        const ExactDivisor by_old_volume(cell.volume);
        const std::int32_t* pivot = &cell.adjugate[wall.support * n_];
        for (int j = 0; j < n_; ++j) {
            if (j == wall.support || (dependence_[j] == 0 && volume == cell.volume)) continue;
            std::int32_t* column = &cell.adjugate[j * n_];
            for (int k = 0; k < n_; ++k)
                column[k] = checked(by_old_volume(volume * column[k] - dependence_[j] * pivot[k]));
        }
        cell.volume = volume;
        cell.edges[wall.support].second = wall.point;
    }

    const std::vector<Configuration>& configurations_;
    int n_;
    std::atomic<std::int64_t>& work_left_;
    const Stop& stop_;
    std::int64_t work_ = 0;
    std::vector<Wide> normal_;
    std::vector<std::int64_t> drift_;
    std::vector<std::int64_t> dependence_;  // The wall's point, from its edge's start, as a sum of the edges.
    std::vector<std::pair<MixedCell, int>> pending_;
};

/// Corner 0 is the origin. The edge from there to corner `position` + 1 lies lowest along the normal 0.
Configuration lifted(const Support& support, int position, std::mt19937_64& bits) {
    const auto draw = [&] { return static_cast<std::int64_t>(bits() >> (64 - lift_bits) | 1); };
    Configuration configuration{.unit = {LiftedPoint()}};
    for (const Exponents& point : support)
        configuration.degree = std::max(configuration.degree, degree_of(point));
    if (configuration.degree > highest_cell_degree) throw BeyondLimits();
    for (int k = 0; k < std::ssize(support.front()); ++k)
        configuration.unit.push_back({{{k, 1}}, k == position ? 0 : draw()});
    for (LiftedPoint corner : configuration.unit) {
        for (auto& entry : corner.exponents) entry.second = configuration.degree;
        corner.lift *= configuration.degree;
        configuration.grown.push_back(std::move(corner));
    }
    for (const Exponents& exponents : support) {
        LiftedPoint& point = configuration.grown.emplace_back(LiftedPoint{.lift = draw()});
        for (int k = 0; k < std::ssize(exponents); ++k) {
            if (exponents[k] != 0) point.exponents.emplace_back(k, exponents[k]);
        }
    }
    return configuration;
}

double volume_of(const std::vector<MixedCell>& cells) {
    double volume = 0;
    for (const MixedCell& cell : cells) volume += static_cast<double>(cell.volume);
    return volume;
}

class Regeneration {
public:
    Regeneration(std::span<const Support> supports, std::mt19937_64& bits, const MixedCellLimits& limits)
        : n_(static_cast<int>(supports.size())),
          limits_(limits),
          work_left_(static_cast<std::int64_t>(std::min(limits.seconds * cell_operations_a_second, 1e18))) {
        for (int i = 0; i < n_; ++i) configurations_.push_back(lifted(supports[i], i, bits));
    }

    MixedSubdivision run() {
        std::vector<MixedCell> cells{first_cell()};
        int stage = 0;
        for (; stage < n_ && cells.size() < cells_to_share_out; ++stage)
            cells = followed(cells, stage, stage + 1, 1);
        if (stage < n_) cells = followed_to_the_end(cells, stage);
        if (volume_of(cells) > limits_.volume) throw BeyondLimits();

        MixedSubdivision subdivision{.volume = static_cast<std::uint64_t>(volume_of(cells))};
        CellWalk walk(configurations_, work_left_, limits_.stop);
        for (MixedCell& cell : cells) walk.describe(cell);
        subdivision.cells = std::move(cells);
        for (const Configuration& configuration : configurations_) {
            std::vector<double>& lifts = subdivision.lifts.emplace_back();
            for (const LiftedPoint& point : std::span(configuration.grown).subspan(n_ + 1))
                lifts.push_back(std::ldexp(static_cast<double>(point.lift), -lift_bits));
        }
        return subdivision;
    }

private:
    MixedCell first_cell() const {
        MixedCell cell{.volume = 1, .adjugate = std::vector<std::int32_t>(static_cast<std::size_t>(n_) * n_)};
        for (int i = 0; i < n_; ++i) {
            cell.edges.emplace_back(0, i + 1);
            cell.adjugate[i * n_ + i] = 1;
        }
        return cell;
    }

    /// In an order that does not depend on the threads.
    std::vector<MixedCell> followed(const std::vector<MixedCell>& cells, int first, int end, int threads) {
        std::vector<std::vector<MixedCell>> parts(cells.size());
        parallel_for(cells.size(), threads, [&](std::size_t k) {
            CellWalk(configurations_, work_left_, limits_.stop).follow(cells[k], first, end, parts[k]);
        });
        std::vector<MixedCell> all;
        for (std::vector<MixedCell>& part : parts) std::ranges::move(part, std::back_inserter(all));
        return all;
    }

    /// What is hopeless is given up after a small part of the budget.
    std::vector<MixedCell> followed_to_the_end(const std::vector<MixedCell>& cells, int stage) {
        constexpr std::int64_t margin = 2;
        std::array<std::vector<MixedCell>, 2> parts;
        for (std::size_t k = 0; k < cells.size(); ++k)
            parts[k % cells_a_sample == 0 ? 0 : 1].push_back(cells[k]);
        const std::int64_t withheld = work_left_ - work_left_ / std::int64_t{cells_a_sample} * margin;
        work_left_ -= withheld;
        std::vector<MixedCell> all = followed(parts[0], stage, n_, limits_.threads);
        if (volume_of(all) * cells_a_sample > margin * limits_.volume) throw BeyondLimits();
        work_left_ += withheld;
        std::ranges::move(followed(parts[1], stage, n_, limits_.threads), std::back_inserter(all));
        return all;
    }

    int n_;
    const MixedCellLimits& limits_;
    std::atomic<std::int64_t> work_left_;
    std::vector<Configuration> configurations_;
};

}  // namespace

std::optional<MixedSubdivision> mixed_subdivision(std::span<const Support> supports, std::uint64_t seed,
                                                  const MixedCellLimits& limits) {
    if (supports.size() > most_supports || std::ranges::any_of(supports, &Support::empty))
        return std::nullopt;
    std::mt19937_64 bits(seed);
    for (int attempt = 0; attempt < most_liftings; ++attempt) {
        try {
            return Regeneration(supports, bits, limits).run();
        } catch (const Tie&) {
            continue;
        } catch (const BeyondLimits&) {
            break;
        }
    }
    return std::nullopt;
}

}  // namespace rootsweep
