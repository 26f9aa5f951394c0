#pragma once

#include <QObject>
#include <QTimer>

#include <memory>
#include <optional>
#include <vector>

#include "gui/models/job_runner.hpp"
#include "gui/models/root_colours.hpp"
#include "task/solve.hpp"

namespace rootsweep::gui {

class Document;

/// What a search of the whole box has found so far. Immutable.
struct SearchResult {
    std::shared_ptr<const SolveReport> report;
    std::uint64_t revision = 0;
    const Problem& problem = report->problem;
    const Summary& summary = report->summary;
    std::vector<int> colours;           ///< By the roots' ids.
    std::vector<int> attractorColours;  ///< By the ids of a flow's or a map's attractors.
    std::vector<RootMark> marks;
    std::vector<std::vector<std::vector<double>>> curves;  ///< Of solutions, each as a line of points.
    bool final = false;                                    ///< The search has ended, by itself or not.
};

/// Searches the whole box again whenever the document changes, and proves the result complete on request.
class RootSearch : public QObject {
    Q_OBJECT

public:
    RootSearch(Document& document, Compute& compute, RootColours& colours);

    /// Null until there is one. It stays, out of date, until a newer search reports.
    const std::shared_ptr<const SearchResult>& result() const { return result_; }
    /// The result is of the document's problem and options.
    bool isCurrent() const { return current_; }
    bool isSettled() const { return !runner_.isBusy() && !delay_.isActive(); }
    bool isProving() const { return proving_ && runner_.isBusy(); }
    const QString& error() const { return error_; }

    /// After a change the search lets the picture go first, for a moment. This ends that wait.
    void hurry();
    void restart();
    void prove();
    void stop() { runner_.stop(); }

signals:
    void resultChanged();
    /// `isCurrent`, `isSettled`, `isProving` or the error changed.
    void stateChanged();

private:
    void schedule();
    JobRunner::Work work(bool proves);

    Document& document_;
    RootColours& colours_;
    std::shared_ptr<const SearchResult> result_;
    bool current_ = false;
    bool proving_ = false;
    QString error_;
    QTimer delay_;

    std::shared_ptr<const SearchResult> ended_;  // Lives on the worker thread: a proof goes on from it.
    JobRunner runner_;
};

}  // namespace rootsweep::gui
