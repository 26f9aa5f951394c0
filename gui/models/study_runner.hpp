#pragma once

#include <QObject>
#include <optional>

#include "gui/models/job_runner.hpp"
#include "task/request.hpp"

namespace rootsweep::gui {

class Document;

/// What a study's view wants run. It holds nothing that only changes the drawing.
struct StudyOrder {
    Request request;
    std::vector<int> varied;   ///< Parameters whose own values do not matter.
    bool waitsForRun = false;  ///< Only the Run button starts it.
    /// For a run that is timed: it lets pictures go first, and then holds this against them.
    std::shared_ptr<std::mutex> turns;
};

/// Runs a study on the document, and knows whether its last run still holds.
class StudyRunner : public JobRunner {
    Q_OBJECT

public:
    StudyRunner(const Document& document, Compute& compute, QString name);

    /// Notes the order, and says whether it or the document differs from the one noted before.
    bool take(const StudyOrder& order);
    /// Runs the order that was last taken.
    void run();
    /// Cancels the run. Any order is new after this.
    void forget();

signals:
    void reported(const std::shared_ptr<const rootsweep::Report>& report, bool isLast);

private:
    struct Taken {
        Request request;
        Problem problem;
        Options options;
        std::shared_ptr<std::mutex> turns;
    };

    const Document& document_;
    std::optional<Taken> taken_;
};

}  // namespace rootsweep::gui
