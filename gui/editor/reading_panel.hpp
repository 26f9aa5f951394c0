#pragma once

#include <QTextBrowser>

#include "gui/models/job_runner.hpp"
#include "model/describe.hpp"

namespace rootsweep::gui {

class Workspace;

/// How the text was read: each unknown, parameter and equation as the solver sees it. The equations
/// are typeset, and have their plain text as a tooltip.
class ReadingPanel : public QTextBrowser {
    Q_OBJECT

public:
    explicit ReadingPanel(Workspace& workspace);

protected:
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void refresh();
    void present(const std::vector<DescriptionSection>& sections);

    Workspace& workspace_;
    bool isBehind_ = false;  // The text has changed while another panel covered this one.
    JobRunner runner_;
};

}  // namespace rootsweep::gui
