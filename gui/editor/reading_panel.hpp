#pragma once

#include <QTextBrowser>

#include "gui/models/job_runner.hpp"

namespace rootsweep::gui {

class Workspace;

/// How the text was read: each unknown, parameter and equation as the solver sees it.
class ReadingPanel : public QTextBrowser {
    Q_OBJECT

public:
    explicit ReadingPanel(Workspace& workspace);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();

    Workspace& workspace_;
    JobRunner runner_;
};

}  // namespace rootsweep::gui
