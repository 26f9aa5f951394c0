#pragma once

#include <QWidget>

#include <memory>
#include <mutex>
#include <vector>

class QGridLayout;

namespace rootsweep::gui {

class TextTableModel;
class Workspace;

/// Two to four methods or precisions side by side, on the same starts, with a table of how each did.
class CompareView : public QWidget {
    Q_OBJECT

public:
    explicit CompareView(Workspace& workspace);
    ~CompareView() override;

    /// Draws every pane afresh.
    void restart();
    bool isSettled() const;

private:
    class Pane;

    void setPaneCount(int count);
    void tabulate();

    Workspace& workspace_;
    std::mutex turns_;
    std::vector<std::unique_ptr<Pane>> panes_;
    QGridLayout* grid_;
    TextTableModel* figures_;
};

}  // namespace rootsweep::gui
