#pragma once

#include <QObject>

#include <memory>
#include <optional>
#include <vector>

#include "gui/models/job_runner.hpp"
#include "task/trace.hpp"

namespace rootsweep::gui {

class Document;

/// The iterates from the point under the cursor, and from a pinned start that follows the document's changes.
class PathTracer : public QObject {
    Q_OBJECT

public:
    PathTracer(Document& document, Compute& compute);

    /// Empty when the cursor is on no plot.
    const std::vector<TraceStep>& hovered() const { return hovered_; }
    void hover(std::vector<double> start, const Iteration& iteration);
    void endHover();

    /// Null when nothing is pinned. Until it is judged, it has only its path and iteration.
    const std::shared_ptr<const TraceReport>& pinned() const { return pinned_; }
    bool isJudged() const { return judged_; }
    /// With the method of the picture, unless `iteration` says otherwise.
    void pin(std::vector<double> start, const std::optional<Iteration>& iteration = {});
    /// Pins the path from the guesses in the text.
    void pinGuess();
    void unpin();
    /// Of the pinned path; empty when there is none.
    const std::vector<double>& start() const { return start_; }
    const std::optional<Iteration>& ownIteration() const { return iteration_; }
    bool isFromGuess() const { return fromGuess_; }

signals:
    void hoveredChanged();
    void pinnedChanged();
    /// The user has pinned a new start, whose path is on its way.
    void startChosen();
    void failed(const QString& message);

private:
    void tracePinned();

    Document& document_;
    std::vector<TraceStep> hovered_;
    std::shared_ptr<const TraceReport> pinned_;
    std::vector<double> start_;
    bool judged_ = false;
    bool fromGuess_ = false;
    std::optional<Iteration> iteration_;
    JobRunner hoverRunner_;
    JobRunner pinRunner_;
};

}  // namespace rootsweep::gui
