#pragma once

#include <QStatusBar>
#include <QTimer>

class QLabel;
class QProgressBar;
class QToolButton;

namespace rootsweep::gui {

class Workspace;

/// What is running and how far it is, the back end, and the starts a second.
class StatusBar : public QStatusBar {
    Q_OBJECT

public:
    explicit StatusBar(Workspace& workspace);

    /// What is under the cursor.
    void setReadout(const QString& text);

private:
    void showActivity();
    void showDevice();

    Workspace& workspace_;
    QLabel* readout_;
    QLabel* activity_;
    QProgressBar* progress_;
    QLabel* speed_;
    QToolButton* device_;
    QTimer throttle_;
};

}  // namespace rootsweep::gui
