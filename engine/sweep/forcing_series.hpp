#pragma once

#include <span>
#include <vector>

#include "model/data.hpp"
#include "model/simulation.hpp"

namespace rootsweep {

/// A forcing's values in one experiment, against the time since the model's start. Beyond its first and its
/// last row it keeps their values.
class ForcingSeries {
public:
    /// Takes the rows of one fit that agree with the experiment's `settings`. Throws InputError if there are
    /// none, or if two of one time differ.
    ForcingSeries(const Simulation& simulation, const Forcing& forcing, const Data& data, std::size_t fit,
                  std::span<const double> settings);

    /// Ascending. Steps must end there.
    std::span<const double> corners() const;
    /// The straight line that it follows from one time to the next, with no corner between them: its value at
    /// 0, and its slope.
    std::pair<double, double> line_between(double from, double to) const;
    /// Throws InputError if it begins or ends more than the gap between two rows within this time.
    void require_until(double end) const;

private:
    const Simulation& simulation_;
    const Forcing& forcing_;
    std::vector<double> times_;
    std::vector<double> values_;
};

}  // namespace rootsweep
