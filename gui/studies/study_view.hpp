#pragma once

#include <QWidget>

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "gui/models/job_runner.hpp"
#include "gui/plot/plot_widget.hpp"
#include "study/settings.hpp"

class QCheckBox;
class QHBoxLayout;
class QLabel;
class QPushButton;
class QSpinBox;
class QStackedLayout;

namespace rootsweep::gui {

class Document;
class Workspace;

/// What the studies share: a bar of settings, a plot, a line of status with Run, Stop and Export, and a job
/// that runs while the view is in front, again whenever something that it depends on changes.
class StudyView : public QWidget {
    Q_OBJECT

public:
    const QString& status() const { return statusText_; }

protected:
    /// A run of the study. Its work may use the view only through `JobContext::post`.
    struct Plan {
        std::string inputs;  ///< Equal for plans with the same result, the options aside.
        JobRunner::Work work;
        bool waitsForRun = false;  ///< Only the Run button starts it.
    };

    /// For this many seconds the old result stays up, so that dragging a slider does not flicker.
    static constexpr double patience = 0.25;

    StudyView(Workspace& workspace, const QString& title);

    /// Brings the controls and what is drawn over the result in line with the document.
    virtual void present(const Problem& problem, const StudySettings& settings) = 0;
    /// Throws InputError to say why the study does not apply.
    virtual Plan plan(const Problem& problem, const StudySettings& settings) = 0;
    virtual void clearResult() = 0;
    /// Null while there is nothing to export.
    virtual PlotWidget::CsvWriter csvWriter() const = 0;

    /// All of the problem that matters when these parameters are varied.
    std::string inputsOf(const Problem& problem, std::span<const int> varied) const;
    Workspace& workspace() const { return workspace_; }
    Document& document() const;
    void changeSettings(const std::function<void(StudySettings&)>& change);
    void refresh();
    void run();

    QHBoxLayout* bar() const { return bar_; }
    /// Adds a labelled number to the bar.
    QSpinBox* addCount(const QString& name, const QString& tip, int least, int most,
                       const std::function<void(StudySettings&, int)>& store);
    QCheckBox* addSwitch(const QString& name, const QString& tip,
                         const std::function<void(StudySettings&, bool)>& store);
    /// `plot` is `body` or lies in it.
    void setBody(QWidget* body, PlotWidget* plot);
    /// Until this is called, the status stands in the body's place.
    void revealResult();
    void setStatus(const QString& text, const char* role = "muted");
    /// Asks for a file's name, and writes it in the background.
    void exportCsv(const PlotWidget::CsvWriter& writer);

    /// A click's value along an axis, with no more digits than a pixel can tell apart.
    static double clickedValue(const Axis& shown, double value);

    void showEvent(QShowEvent* event) override;

private:
    void follow(bool forced);
    void refuse(const QString& reason);
    void dropResult();
    void showState();

    Workspace& workspace_;
    QStackedLayout* pages_;  // The message, then the body.
    QLabel* message_;
    QHBoxLayout* bar_;
    QLabel* status_;
    QPushButton* run_;
    QPushButton* export_;
    QString statusText_;
    std::optional<std::pair<std::string, Options>> planned_;
    bool presenting_ = false;  // Controls then change without the user.
    JobRunner runner_;
    JobRunner exporter_;
};

}  // namespace rootsweep::gui
