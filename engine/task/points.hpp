#pragma once

#include "report/minima_tables.hpp"
#include "report/study_lines.hpp"
#include "study/thorough_search.hpp"
#include "task/task.hpp"

namespace rootsweep {

/// Of a study over sets of parameter values. Their JSON has one form: a list of points, each with its roots
/// or its minima.
class PointsReport : public Report {
public:
    PointsReport(const Task& task, Engine& engine, std::vector<int> varied_parameters);

    /// Opens the list of points.
    void begin_points(JsonWriter& json) const;
    /// Hands the results of the first `sets` to the task's observer.
    void stream(const Task& task, const ParameterSets& sets, std::span<const PointResult> results) const;
    /// Points that were not streamed come from the observer's arrays.
    void write_json(JsonWriter& json) const override;
    void give_table(const std::function<void(const ResultTable&)>& take) const override;
    /// `more` gives further members of a point.
    void write_points(JsonWriter& json, const ParameterSets& sets, std::span<const PointResult> results,
                      const std::function<nlohmann::ordered_json(std::size_t)>& more = {}) const;

    /// Of the results from `first` up to `last`.
    StudyLines lines(const ParameterSets& sets, std::span<const PointResult> results, std::size_t first,
                     std::size_t last) const;
    /// The names of those of their columns that a file has, after the "outcome".
    std::string line_columns() const;

    /// Tells the task's observer why some of these roots have no stability.
    static void explain_blanks(const Task& task, std::span<const PointResult> results);

    /// Notes how and when the work ended.
    void end(const Task& task, bool finished);

    std::vector<int> varied;       ///< Positions of parameters.
    Nouns nouns{"root", "roots"};  ///< Of what it finds.
    Backend backend;
    bool was_asked_to_prove;
    bool is_brief = false;  ///< Its roots have no residual or eigenvalues.

protected:
    /// How sure a scan is, in sentences. `noun` is what it calls a set.
    std::string sureness(const Assurance& assurance, std::string_view noun) const;
    /// The members that close every study's JSON.
    void write_ending(JsonWriter& json) const;

private:
    /// At least one part, though it may be empty.
    void for_each_unprinted_part(
        const std::function<void(const ParameterSets&, std::span<const PointResult>)>& visit) const;

    std::shared_ptr<const RootArrays> unprinted_;
};

}  // namespace rootsweep
