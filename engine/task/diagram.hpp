#pragma once

#include "study/attractor_scan.hpp"
#include "study/diagram.hpp"
#include "task/points.hpp"

namespace rootsweep {

/// Every root or minimum as one parameter varies. Names stand for parameters and values, so that a project's
/// settings outlast edits of the text.
struct DiagramRequest {
    static constexpr Goal goals[] = {Goal::roots, Goal::minima, Goal::attractors};
    static constexpr std::string_view key = "diagram";
    static constexpr Command command{"scan",
                                     "All roots or minima as one parameter varies, or their number over two",
                                     "", "a scan of one parameter"};

    std::string parameter;  ///< "a" or "a=0:200".
    int steps = 400;
    bool from_guess = false;
    bool cycles = false;
    std::string vertical;  ///< What the app plots: an unknown or a `show` value. Empty: the first unknown.
    bool basins = false;   ///< The app draws the solver's basins behind the branches.
    std::string csv;
    std::string events;
    std::string ends;
    std::string attractors_csv;
    std::string cycles_csv;

    /// Fewer where each costs more.
    static int usual_steps(const Problem& problem);
    void complete(const Arguments& arguments, const Project& project, const Problem& problem);
    bool operator==(const DiagramRequest&) const = default;
};

Fields rows_of(DiagramRequest& request);

class DiagramReport : public PointsReport {
public:
    DiagramReport(const Task& task, Engine& engine, DiagramRequest asked, Diagram found);

    std::string text() const override;
    /// How sure the diagram is, in sentences. A brief one leaves out the work that was done, unless it fell
    /// short.
    std::string conclusion(bool brief = false) const;
    /// "leaves the range of x".
    std::string describe_end(const Event& end) const;
    void write_json(JsonWriter& json) const override;
    void give_table(const std::function<void(const ResultTable&)>& take) const override;
    /// A line for each root at each value, or one that says why there is none.
    void write_csv(const std::string& path) const override;
    /// Of its events or its ends, which must outlive it.
    ResultTable event_table(const std::vector<Event>& events) const;
    void write_events_csv(const std::string& path) const;
    void write_ends_csv(const std::string& path) const;
    void write_files() const override;
    /// Hands the roots to the task's observer.
    void deliver(const Task& task) const;

    const std::string& parameter_name() const {
        return problem.system().parameters[diagram.axis.parameter].name;
    }

    DiagramRequest request;
    Diagram diagram;
    std::vector<CensusAt> attractors;  ///< Of a flow or a map.

private:
    /// The best minimum at some of the values.
    std::string best_text() const;
    std::string cycles_conclusion() const;
    ParameterSets sets() const { return {varied, diagram.values, diagram.points.size(), true}; }
};

/// Tells the task's observer of a diagram that is under way.
DiagramProgress diagram_progress(const Task& task, Engine& engine);

std::shared_ptr<DiagramReport> perform(const DiagramRequest& request, const Task& given);

}  // namespace rootsweep
