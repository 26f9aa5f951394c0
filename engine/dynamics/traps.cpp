#include "dynamics/traps.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "kernel/starts.hpp"
#include "kernel/watcher.hpp"
#include "sweep/mixed.hpp"

namespace rootsweep {
namespace {

/// No trap is finer than this many tolerances, or the errors of the steps would keep an orbit out.
constexpr double finest_in_tolerances = 100;
constexpr double coarsest_core = 1e-2;
/// No orbit of a bearable length fills cells in more dimensions. The rest have only their ranges.
constexpr int most_gridded_axes = 4;
constexpr double least_coverage = 0.95;

constexpr int rungs = 12;
constexpr int directions_for_each_unknown = 16;
constexpr int most_directions = 128;
constexpr double shares_of_ellipsoid[] = {0.1, 0.2, 0.35, 0.5, 0.7, 1};
/// Of the largest ellipsoid on which every trial start went to the attractor.
constexpr double safe_share = 0.8;

double finest(const DynamicalSystem& dynamics, int coordinate, double x) {
    return std::min(coarsest_core, finest_in_tolerances * dynamics.tolerance()) *
           dynamics.scale(coordinate, x);
}

/// The cells of a grid that some points lie in.
class Cells {
public:
    Cells(const Trail& trail, double cells_in_radius, int most_axes)
        : dynamics_(trail.dynamics()), axes_(dynamics_.size()) {
        constexpr double margin = 1.1;
        const Box range = trail.range();
        for (int i = 0; i < dynamics_.unknowns(); ++i) {
            const double centre = std::midpoint(range[i].low, range[i].high);
            const double least =
                finest(dynamics_, i, std::max(std::abs(range[i].low), std::abs(range[i].high)));
            const double radius = margin * (range[i].high - centre) + 2 * least;
            const bool is_gridded = radius > 4 * least && most_axes-- > 0;
            const kernel::Words random = kernel::philox({kernel::u32(i), 0, 0, 0}, 0);
            axes_[i] = {centre, 1 / radius, is_gridded ? std::min(cells_in_radius, radius / least) : 0,
                        8.0 * random.a + random.b % 8};
        }
    }

    void add(const Trail& trail) {
        for (std::size_t point = 0; point < trail.size(); ++point) keys_.insert(key_of(trail[point]));
    }

    /// Halves the line until its parts join neighbouring cells, or are much shorter than one.
    void add_line(std::span<const double> from, std::span<const double> to, int depth = 0) {
        constexpr int deepest = 12;
        keys_.insert(key_of(from));
        double crossings = 0;
        State middle(from.begin(), from.end());
        for (int i = 0; i < dynamics_.unknowns(); ++i) {
            crossings += std::abs(coordinate(i, from[i]) - coordinate(i, to[i]));
            middle[i] += dynamics_.gap(i, to[i], from[i]) / 2;
        }
        if (crossings <= 1 || depth == deepest) return;
        add_line(from, middle, depth + 1);
        add_line(middle, to, depth + 1);
    }

    double coverage(const Trail& trail) const {
        std::size_t inside = 0;
        for (std::size_t point = 0; point < trail.size(); ++point)
            inside += keys_.count(key_of(trail[point]));
        return share_of(inside, trail.size());
    }

    TrapShape shape() const {
        TrapShape trap{axes_, std::vector(std::bit_ceil(4 * keys_.size() + 4), kernel::no_cell)};
        const auto mask = static_cast<kernel::u32>(trap.cells.size() - 1);
        for (const double key : keys_) trap.cells[kernel::place_of_cell(trap.cells.data(), mask, key)] = key;
        return trap;
    }

private:
    double coordinate(int i, double x) const {
        return kernel::cell_coordinate(kernel::trap_coordinate(x, axes_[i], dynamics_.watch().axes[i], true),
                                       axes_[i]);
    }

    double key_of(std::span<const double> x) const {
        double key = 0;
        for (int i = 0; i < dynamics_.unknowns(); ++i) key += coordinate(i, x[i]) * axes_[i].key_weight;
        return key;
    }

    const DynamicalSystem& dynamics_;
    std::vector<kernel::TrapAxis> axes_;
    std::unordered_set<double> keys_;
};

/// Tries starts around the ellipsoids of a watch.
class Widener {
public:
    Widener(Engine& engine, const DynamicalSystem& dynamics, const Job& trials, Watch& watch,
            std::size_t first, const Stop& stop)
        : engine_(engine),
          dynamics_(dynamics),
          trials_(trials),
          watch_(watch),
          stop_(stop),
          n_(dynamics.unknowns()) {
        for (std::size_t trap = first; trap < watch.traps.size(); ++trap) {
            if (watch.traps[trap].cell_mask == 0) traps_.push_back(trap);
        }
    }

    void run() {
        if (traps_.empty()) return;
        const std::vector<State> radii = radii_along_axes();
        const int directions = std::min(most_directions, directions_for_each_unknown * n_);
        for (std::size_t k = 0; k < radii.size(); ++k) {
            for (const double share : shares_of_ellipsoid) {
                for (int direction = 0; direction < directions; ++direction)
                    add_start(traps_[k], offset_on(radii[k], share, direction));
            }
        }
        if (radii.empty() || !try_starts()) return;
        for (std::size_t k = 0; k < radii.size(); ++k) {
            const int good = good_rungs(traps_[k], std::size(shares_of_ellipsoid), directions);
            for (int i = 0; good > 0 && i < n_; ++i) {
                double& inverse = axis(traps_[k], i).inverse_radius;
                inverse = std::min(inverse, 1 / (safe_share * shares_of_ellipsoid[good - 1] * radii[k][i]));
            }
        }
    }

private:
    kernel::TrapAxis& axis(std::size_t trap, int i) { return watch_.trap_axes[trap * dynamics_.size() + i]; }

    /// From the trap's own radius up to an eighth of the unknown's range.
    double rung_radius(std::size_t trap, int i, int rung) {
        const Range& range = dynamics_.problem().system().unknowns[i].range;
        const double least = 1 / axis(trap, i).inverse_radius;
        const double most = range.log ? dynamics_.scale(i, axis(trap, i).centre) / 2 : range.width() / 8;
        return least * std::pow(std::max(1.0, most / least), static_cast<double>(rung) / rungs);
    }

    /// Empty after a stop.
    std::vector<State> radii_along_axes() {
        for (const std::size_t trap : traps_) {
            for (int start = 0; start < n_ * rungs * 2; ++start) {
                const int i = start / (2 * rungs);
                State offset(n_);
                offset[i] = (start % 2 == 0 ? 1 : -1) * rung_radius(trap, i, start / 2 % rungs + 1);
                add_start(trap, offset);
            }
        }
        if (!try_starts()) return {};
        std::vector<State> radii;
        for (const std::size_t trap : traps_) {
            State& own = radii.emplace_back();
            for (int i = 0; i < n_; ++i) own.push_back(rung_radius(trap, i, good_rungs(trap, rungs, 2)));
        }
        return radii;
    }

    static State offset_on(State radii, double share, int direction) {
        double norm = 0;
        for (std::size_t i = 0; i < radii.size(); ++i) {
            const kernel::Words random = kernel::philox({kernel::u32(direction), kernel::u32(i), 0, 0},
                                                        std::bit_cast<kernel::u64>(share));
            const double nearly_normal = 0x1p-32 * (1.0 * random.a + random.b + random.c + random.d) - 2;
            radii[i] *= nearly_normal;
            norm = std::hypot(norm, nearly_normal);
        }
        for (double& length : radii) length *= share / norm;
        return radii;
    }

    void add_start(std::size_t trap, State offset) {
        for (int i = 0; i < n_; ++i) offset[i] += axis(trap, i).centre;
        const State start = dynamics_.state_at(offset, true);
        starts_.insert(starts_.end(), start.begin(), start.end());
    }

    bool try_starts() {
        auto watch = std::make_shared<Watch>(watch_);
        watch->rules.until = HUGE_VAL;
        watch->rules.blind_until = 0;
        watch->rules.has_conditions = false;  // They choose the starts, but orbits may cross them.
        const std::uint64_t count = starts_.size() / dynamics_.size();
        fates_.clear();
        read_ = 0;
        Job job = trials_;
        job.starts = Starts::listed(starts_);
        job.wants_fates = true;
        job.watch = watch;
        engine_.run(
            dynamics_.moving(), job, {0, count},
            [&](const LaunchResult& launch) {
                fates_.insert(fates_.end(), launch.fates.begin(), launch.fates.end());
            },
            stop_);
        starts_.clear();
        return fates_.size() == count;
    }

    /// Reads the next fates, and counts the rungs below the first on which a start went astray.
    int good_rungs(std::size_t trap, int count, int starts_on_each) {
        // A flow never comes to a start where its rates are undefined, which the first steps show.
        constexpr int looks_to_fail = 12;
        const auto is_good = [&](const Fate& fate) {
            if (fate.outcome == Outcome::root) return fate.root == watch_.traps[trap].attractor;
            return dynamics_.is_continuous() &&
                   (fate.outcome == Outcome::outside ||
                    (fate.outcome == Outcome::domain && fate.iterations <= looks_to_fail));
        };
        const auto own = std::span(fates_).subspan(read_, std::size_t(count) * starts_on_each);
        read_ += own.size();
        return static_cast<int>(std::ranges::find_if_not(own, is_good) - own.begin()) / starts_on_each;
    }

    Engine& engine_;
    const DynamicalSystem& dynamics_;
    const Job& trials_;
    Watch& watch_;
    const Stop& stop_;
    int n_;
    std::vector<std::size_t> traps_;
    std::vector<double> starts_;
    std::vector<Fate> fates_;
    std::size_t read_ = 0;
};

}  // namespace

Trail Trail::part(double from, double to) const {
    const auto place = [&](double share) {
        return values_.begin() + width_ * static_cast<std::ptrdiff_t>(share * static_cast<double>(size()));
    };
    Trail part(*dynamics_);
    part.values_.assign(place(from), place(to));
    return part;
}

Box Trail::range() const {
    // An angle that covers more of its period than this may have gone round.
    constexpr double most_of_a_turn = 0.9;
    Box range;
    for (int i = 0; i < width_; ++i) {
        const kernel::WatchedAxis& axis = dynamics_->watch().axes[i];
        Bounds plain{HUGE_VAL, -HUGE_VAL};
        Bounds turned = plain;  // With the period's ends moved by half a turn.
        for (std::size_t point = 0; point < size(); ++point) {
            const double x = (*this)[point][i];
            const double other = x < axis.period_start + axis.period / 2 ? x + axis.period : x;
            plain = {std::min(plain.low, x), std::max(plain.high, x)};
            turned = {std::min(turned.low, other), std::max(turned.high, other)};
        }
        if (axis.period != 0 && plain.high - plain.low > most_of_a_turn * axis.period) {
            const bool goes_round = turned.high - turned.low > most_of_a_turn * axis.period;
            plain = goes_round ? Bounds{axis.period_start, axis.period_start + axis.period} : turned;
        }
        range.push_back(plain);
    }
    return range;
}

std::vector<double> Trail::thinned(std::size_t most) const {
    Trail few(*dynamics_);
    for (std::size_t point = 0; point < size(); point += size() / most + 1) few.add((*this)[point]);
    return few.values_;
}

void TrapShape::add_to(Watch& watch, int attractor) const {
    watch.traps.push_back({attractor, static_cast<kernel::u32>(watch.cells.size()),
                           static_cast<kernel::u32>(cells.empty() ? 0 : cells.size() - 1), least_looks,
                           least_time});
    watch.trap_axes.insert(watch.trap_axes.end(), axes.begin(), axes.end());
    watch.cells.insert(watch.cells.end(), cells.begin(), cells.end());
}

TrapShape trap_around(const DynamicalSystem& dynamics, std::span<const double> x) {
    TrapShape trap{std::vector<kernel::TrapAxis>(dynamics.size())};
    for (int i = 0; i < dynamics.unknowns(); ++i) trap.axes[i] = {x[i], 1 / finest(dynamics, i, x[i])};
    return trap;
}

TrapShape trap_along(const Trail& cycle, double period, double cells_in_radius) {
    Cells cells(cycle, cells_in_radius, cycle.dynamics().unknowns());
    for (std::size_t point = 1; point < cycle.size(); ++point) cells.add_line(cycle[point - 1], cycle[point]);
    TrapShape trap = cells.shape();
    trap.least_looks = 8;
    trap.least_time = period;
    return trap;
}

std::optional<TrapShape> trap_over(const Trail& looks) {
    for (const double cells_in_radius : {64, 32, 20, 12, 8, 5, 3, 2}) {
        Cells early(looks, cells_in_radius, most_gridded_axes);
        Cells late = early;
        early.add(looks.part(0, 0.75));
        if (early.coverage(looks.part(0.75, 1)) < least_coverage) continue;
        late.add(looks.part(0.25, 1));
        if (late.coverage(looks.part(0, 0.25)) < least_coverage) continue;
        early.add(looks.part(0.75, 1));
        return early.shape();
    }
    return std::nullopt;
}

void widen_traps(Engine& engine, const DynamicalSystem& dynamics, const Job& trials, Watch& watch,
                 std::size_t first, const Stop& stop) {
    Widener(engine, dynamics, trials, watch, first, stop).run();
}

}  // namespace rootsweep
