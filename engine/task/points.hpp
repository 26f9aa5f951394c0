#pragma once

#include "study/point.hpp"
#include "task/task.hpp"

namespace rootsweep {

/// Of a study over sets of parameter values. Their JSON has one form: a list of points, each with its roots.
class PointsReport : public Report {
public:
    PointsReport(const Task& task, Engine& engine, std::vector<int> varied_parameters);

    /// Opens the list of points.
    void begin_points(JsonWriter& json) const;
    /// Hands the results of the first `sets` to the task's observer.
    void stream(const Task& task, const ParameterSets& sets, std::span<const PointResult> results) const;
    /// Points that were not streamed come from the observer's arrays.
    void write_json(JsonWriter& json) const override;

    /// Notes how and when the work ended.
    void end(const Task& task, bool finished);

    std::vector<int> varied;  ///< Positions of parameters.
    Backend backend;
    bool is_brief = false;  ///< Its roots have no residual or eigenvalues.

protected:
    void write_points(JsonWriter& json, const ParameterSets& sets,
                      std::span<const PointResult> results) const;
    /// The members that close every study's JSON.
    void write_ending(JsonWriter& json) const;

    std::shared_ptr<const RootArrays> unprinted_;
};

}  // namespace rootsweep
