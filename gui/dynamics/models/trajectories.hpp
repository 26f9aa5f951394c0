#pragma once

#include <QObject>

#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "gui/models/job_runner.hpp"
#include "task/flows.hpp"

namespace rootsweep::gui {

class Document;
class RootColours;

/// What a project keeps of the Dynamics workspace.
struct DynamicsSettings {
    static constexpr std::string_view key = "dynamics";

    bool basins = true;                  ///< They tint the portrait.
    std::optional<double> duration;      ///< Of each trajectory. Absent: until it has settled.
    std::vector<std::string> variables;  ///< Of the time course. Empty: the first few.
    bool together = false;               ///< They share one plot.
    std::vector<std::string> axes;       ///< Of the view in three dimensions. Empty: the first three.

    friend Fields rows_of(DynamicsSettings& settings) {
        return {{"basins", &settings.basins},
                {"duration", &settings.duration},
                {"variables", &settings.variables},
                {"together", &settings.together},
                {"axes", &settings.axes}};
    }
};

/// The trajectories of a flow or a map: one from each start that was clicked, which follow the document's
/// changes, and the one from the cursor. Until a start is clicked there is one from the text's guess.
class Trajectories : public QObject {
    Q_OBJECT

public:
    using Start = std::vector<double>;
    static constexpr int noColour = -1;

    struct Traced {
        Start start;
        std::shared_ptr<const TrajectoryReport> report;
        int colour = noColour;  ///< That of its attractor.
        bool isSketch = false;  ///< It is only the first part, and its end is not known yet.
    };

    Trajectories(Document& document, Compute& compute, RootColours& colours);

    const std::vector<Start>& starts() const { return starts_; }
    void setStarts(std::vector<Start> starts, int chosen);
    /// It becomes the chosen one.
    void add(Start start);
    /// From the text's guess.
    void addGuess();
    /// Follows them afresh, as after a Stop.
    void restart();
    void clear() { setStarts({}, 0); }

    /// They lag behind `starts` by a moment. Empty outside the Dynamics workspace.
    const std::vector<Traced>& traced() const { return traced_; }
    /// The position of the one that is shown alone where there is room for only one.
    int chosen() const { return std::min(chosen_, static_cast<int>(traced_.size()) - 1); }
    void choose(int position);
    /// Null when there is none.
    std::shared_ptr<const TrajectoryReport> chosenReport() const;
    /// Why there are none; empty when there is no fault.
    const QString& error() const { return error_; }

    /// Null when the cursor is on no portrait.
    const std::shared_ptr<const Trajectory>& hovered() const { return hovered_; }
    /// `table` has the attractors that are known so far, and may be null.
    void hover(Start start, std::shared_ptr<const AttractorTable> table);
    void endHover();

signals:
    void changed();
    void hoveredChanged();

private:
    Iteration iteration() const;
    void trace();

    Document& document_;
    RootColours& colours_;
    std::vector<Start> starts_;
    int chosen_ = 0;
    std::vector<Traced> traced_;
    std::pair<quint64, Iteration> tracedFor_;  // The document's revision, and how they were followed.
    std::optional<std::tuple<quint64, Iteration, std::vector<Start>>> asked_;
    bool areSlow_ = true;  // Then each is first shown as a sketch, before its attractor is known.
    std::shared_ptr<const Trajectory> hovered_;
    QString error_;
    JobRunner hoverRunner_;
    JobRunner runner_;
};

/// Writes the chosen trajectory, on any thread. Null when there is none.
std::function<void(const std::string& path)> chosenTrajectoryCsv(const Trajectories& trajectories);

/// Whether a line between these two values of an unknown would cross the picture, where an angle wraps.
bool wrapsBetween(const System& system, std::size_t position, double from, double to);

/// Values along a trajectory: those at these positions of `value_names`, where one beyond them is the time.
/// The result has a column for each. A long trajectory is thinned out.
std::vector<std::vector<double>> valuesAlong(const Problem& problem, const Trajectory& trajectory,
                                             const std::vector<std::size_t>& positions);

}  // namespace rootsweep::gui
