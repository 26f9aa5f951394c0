#pragma once

#include <cmath>
#include <map>

#include "base/stop.hpp"
#include "minima/minimum.hpp"
#include "minima/stationary.hpp"
#include "sweep/region_index.hpp"
#include "sweep/region_table.hpp"

namespace rootsweep {

/// A local minimum as far as doubles can tell.
struct FoundMinimum {
    int id = 0;
    Stationary point;
    std::uint64_t hits = 0;
    bool is_smooth = true;  ///< Newton's method converges to it. If not, only a probe found nothing lower.

    // The rest is for a fit with a simulation.
    std::shared_ptr<const Data> states;  ///< Its data, with the states at this point.
    double unit = 0;                     ///< As `unit_of_loss` gives it.
    bool is_valley = false;              ///< Far points may fit as well.
};

/// A job that descends on the problem's objective. Only many fits run in floats: by default, when their data
/// are floats. Throws InputError, also when the text's data are missing.
Job descent_job(const Problem& problem, Iteration iteration);

/// The minima as they are known before they are judged, best first. All are `unverified`.
std::vector<Minimum> unjudged(const Problem& problem, std::span<const FoundMinimum> found);

/// Merges endpoints into distinct minima, whose positions here are the ids in its labels. Newton's method on
/// the KKT system takes an endpoint to its minimum; where that fails, as at a kink, or leaves doubt, as on a
/// terrace, other descents go on until none finds a way down. One entry stands for all the points of flat
/// valleys of one depth.
class MinimumTable final : public RegionTable {
public:
    static constexpr std::size_t capacity = 20'000;

    MinimumTable(Problem problem, int threads);
    MinimumTable(const MinimumTable&) = delete;
    MinimumTable& operator=(const MinimumTable&) = delete;

    std::vector<Label> absorb(std::span<const double> endpoints, const Stop& stop) override;
    void add_hits(const Label& label, std::uint64_t hits) override;
    const std::vector<Region>& regions() const override { return index_.regions(); }
    const Problem& problem() const override { return problem_; }
    bool full() const override { return found_.size() >= capacity; }
    std::size_t size() const override { return found_.size(); }
    std::vector<Basin> basins() const override { return basins_of(unjudged(problem_, found_)); }

    /// Says that a descent had not settled when it ended at this minimum.
    void doubt(const Label& label) { found_[label.root].is_smooth = false; }

    const Summation& sums() const { return sums_; }
    const std::vector<FoundMinimum>& found() const { return found_; }
    /// The lowest endpoint that led to no minimum, as beside a pole. Its value is infinite if there was none.
    const std::pair<double, std::vector<double>>& lowest_stray() const { return lowest_stray_; }

private:
    /// What Newton's method makes of an endpoint. It needs nothing of the table, so threads can work ahead.
    struct Attempt {
        std::optional<Stationary> point;  ///< Nothing against a condition.
        double value = 0;
        bool has_converged = false;
        bool is_rounding = false;               ///< As `is_made_by_rounding` says.
        std::optional<FoundMinimum> simulated;  ///< In place of all that, for a fit with a simulation.
    };

    struct Flat {
        Label label;
        double margin = 0;  ///< Of its depth.
    };

    Job job_for(const Iteration& iteration) const override { return descent_job(problem_, iteration); }
    Attempt attempt(std::span<const double> endpoint, const Summation& sums) const;
    Label decide(std::span<const double> endpoint, Attempt first);
    Label record_simulated(FoundMinimum found);
    Label with_derivatives(Stationary point, bool may_go_on);
    Label without_derivatives(std::span<const double> endpoint, double value);
    Label at_kink(Stationary point);
    bool may_probe(double value) const;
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
