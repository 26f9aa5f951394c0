#pragma once

#include <optional>

#include "dynamics/attractor.hpp"
#include "dynamics/dynamical_system.hpp"
#include "sweep/engine.hpp"

namespace rootsweep {

/// States along an orbit, one after another, without the time.
class Trail {
public:
    explicit Trail(const DynamicalSystem& dynamics) : dynamics_(&dynamics), width_(dynamics.unknowns()) {}

    void add(std::span<const double> x) { values_.insert(values_.end(), x.begin(), x.begin() + width_); }
    std::size_t size() const { return values_.size() / width_; }
    std::span<const double> operator[](std::size_t point) const {
        return {&values_[point * width_], std::size_t(width_)};
    }
    /// The points from one share of the way to another.
    Trail part(double from, double to) const;
    /// A periodic coordinate's range is its whole period, or else may reach over the period's end.
    Box range() const;
    /// At most about this many, evenly picked.
    std::vector<double> thinned(std::size_t most) const;
    const DynamicalSystem& dynamics() const { return *dynamics_; }

private:
    const DynamicalSystem* dynamics_;
    int width_;
    std::vector<double> values_;
};

/// A trap before it has joined a watch.
struct TrapShape {
    std::vector<kernel::TrapAxis> axes;
    std::vector<double> cells;  ///< The hash table. Empty for an ellipsoid.
    int least_looks = 0;
    double least_time = 0;

    void add_to(Watch& watch, int attractor) const;
};

struct Sighting {
    Attractor attractor;
    TrapShape trap;
};

/// So small that it can be taken on trust.
TrapShape trap_around(const DynamicalSystem& dynamics, std::span<const double> x);
/// Fine cells all along a flow's cycle, to which an orbit must keep for a whole period.
TrapShape trap_along(const Trail& cycle, double period, double cells_in_radius);
/// The finest cells for which each end of the trail keeps to those of the rest. Absent if there are none: the
/// orbit is still drifting.
std::optional<TrapShape> trap_over(const Trail& looks);

/// Makes the ellipsoids from `first` on as large as trial starts show their basins to be, with a margin. That
/// spares every start the last and slowest part of its way.
void widen_traps(Engine& engine, const DynamicalSystem& dynamics, const Job& trials, Watch& watch,
                 std::size_t first, const Stop& stop);

}  // namespace rootsweep
