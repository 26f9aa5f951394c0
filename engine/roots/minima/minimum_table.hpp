#pragma once

#include <cmath>
#include <map>

#include "base/stop.hpp"
#include "roots/minima/stationary.hpp"
#include "roots/root.hpp"
#include "sweep/region_index.hpp"

namespace rootsweep {

/// A local minimum as far as doubles can tell.
struct FoundMinimum {
    Stationary point;
    std::uint64_t hits = 0;
    bool is_smooth = true;  ///< Newton's method converges to it. If not, only a probe found nothing lower.
};

/// What a RootTable is for a text that asks for minima: it merges endpoints into distinct minima, whose
/// positions here are the ids in its labels. One entry stands for all the points of flat valleys of one
/// depth.
class MinimumTable {
public:
    static constexpr std::size_t capacity = 20'000;

    MinimumTable(Problem problem, int threads);
    MinimumTable(const MinimumTable&) = delete;
    MinimumTable& operator=(const MinimumTable&) = delete;

    /// As `RootTable::absorb`.
    std::vector<Label> absorb(std::span<const double> endpoints, const Stop& stop);
    void add_hits(const Label& label, std::uint64_t hits);

    const Summation& sums() const { return sums_; }
    const std::vector<Region>& regions() const { return index_.regions(); }
    const std::vector<FoundMinimum>& found() const { return found_; }
    /// For pictures, best first. None is judged, so all are `unverified`.
    std::vector<Root> as_roots() const;
    bool full() const { return found_.size() >= capacity; }

    /// The lowest endpoint that led to no minimum, as beside a pole. Its value is infinite if there was none.
    const std::pair<double, std::vector<double>>& lowest_stray() const { return lowest_stray_; }

private:
    /// What Newton's method makes of an endpoint. It needs nothing of the table, so threads can work ahead.
    struct Attempt {
        std::optional<Stationary> point;  ///< Nothing against a condition.
        double value = 0;
        bool has_converged = false;
    };

    struct Flat {
        Label label;
        double margin = 0;  ///< Of its depth.
    };

    Attempt attempt(std::span<const double> endpoint, const Summation& sums) const;
    Label decide(std::span<const double> endpoint, Attempt first);
    Label with_derivatives(Stationary point);
    Label without_derivatives(std::span<const double> endpoint, double value);
    Label record(const Stationary& point, bool is_smooth);
    Label stray(std::span<const double> x, double value);
    std::optional<Label> by_region(std::span<const double> x) const;
    std::optional<Label> by_depth(double value) const;

    Problem problem_;
    int threads_;
    Summation sums_;
    RegionIndex index_;
    std::vector<FoundMinimum> found_;
    std::map<double, Flat> flats_;  // By their depth, whether minima or not.
    double lowest_ = HUGE_VAL;
    std::pair<double, std::vector<double>> lowest_stray_{HUGE_VAL, {}};
    std::size_t probes_ = 0;
};

}  // namespace rootsweep
