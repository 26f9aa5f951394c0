#pragma once

#include <QWidget>

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "gui/models/study_runner.hpp"
#include "gui/plot/plot_widget.hpp"
#include "gui/studies/settings_bar.hpp"

class QLabel;
class QPushButton;
class QStackedLayout;

namespace rootsweep::gui {

class Workspace;

/// What the studies share: a bar of settings, a plot, a line of status with Run, Stop and Export, and a job
/// that runs while the view is in front, again whenever something that it depends on changes.
class StudyView : public QWidget {
    Q_OBJECT

public:
    const QString& status() const { return statusText_; }
    bool hasResult() const { return report_ != nullptr; }
    /// Runs it afresh, as the Run button does.
    void run();

protected:
    StudyView(Workspace& workspace, const QString& title);

    /// Brings the controls and what is drawn over the result in line with the document.
    virtual void present(const Problem& problem) = 0;
    /// Throws InputError to say why the study does not apply.
    virtual StudyOrder order(const Problem& problem) = 0;
    /// Shows a report of the kind that was ordered.
    virtual void accept(const std::shared_ptr<const Report>& report, bool isLast) = 0;
    virtual void clearResult() = 0;
    /// A run is about to start. By default the old result stays up until the new one comes.
    virtual void beginRun() {}
    /// Null while there is nothing to export. By default, the last report's table.
    virtual PlotWidget::CsvWriter csvWriter() const;

    Workspace& workspace() const { return workspace_; }
    Document& document() const;
    SettingsBar* bar() const { return bar_; }
    void refresh();
    /// It runs when it is next in front, though it would wait for the Run button.
    void setResumes(bool resumes) { resumes_ = resumes; }
    bool resumes() const { return resumes_; }

    /// `plot` is `body` or lies in it.
    void setBody(QWidget* body, PlotWidget* plot);
    /// Until this is called, the status stands in the body's place.
    void revealResult();
    void setStatus(const QString& text, const char* role = "muted");
    /// Asks for a file's name, and writes it in the background.
    void exportCsv(const PlotWidget::CsvWriter& writer);

    void showEvent(QShowEvent* event) override;

private:
    void follow(bool forced);
    void refuse(const QString& reason);
    void dropResult();
    void showState();

    Workspace& workspace_;
    QStackedLayout* pages_;  // The message, then the body.
    QLabel* message_;
    SettingsBar* bar_;
    QLabel* status_;
    QPushButton* run_;
    QPushButton* export_;
    QString statusText_;
    std::optional<Request> ordered_;
    bool isOutOfDate_ = false;
    bool resumes_ = false;
    std::shared_ptr<const Report> report_;
    StudyRunner runner_;
    JobRunner exporter_;
};

}  // namespace rootsweep::gui
