#pragma once

#include "dynamics/trajectory.hpp"
#include "task/solve.hpp"
#include "task/trace.hpp"

// What the requests do when the text's own dynamics are followed, or a solver's cycles are wanted.

namespace rootsweep {

/// The same task for the steady states or fixed points, by a solver.
Task for_steady_states(Task task);

/// Notes the options and the parts of the text that mean nothing to a flow or a map.
void note_unused_by_dynamics(const Task& task);

/// The roots, and then the attractors.
std::shared_ptr<SolveReport> perform_with_attractors(const SolveRequest& request, const Task& task);

/// One start, followed in time.
class TrajectoryReport : public Report {
public:
    TrajectoryReport(const Task& task, TraceRequest asked, Trajectory found)
        : Report(task), request(std::move(asked)), trajectory(std::move(found)) {}

    std::string text() const override;
    /// "reached a cycle of period 6.663 by t = 25".
    std::string conclusion() const;
    void write_json(JsonWriter& json) const override;
    void give_table(const std::function<void(const ResultTable&)>& take) const override;
    /// One row a point: the time, the unknowns and the shown values.
    void write_csv(const std::string& path) const override;
    void write_files() const override;
    /// The name of the `time` line, or "t" or "step".
    std::string time_name() const;

    TraceRequest request;
    Trajectory trajectory;
};

std::shared_ptr<TrajectoryReport> perform_in_time(const TraceRequest& request, const Task& task);

}  // namespace rootsweep
