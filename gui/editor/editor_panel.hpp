#pragma once

#include <QWidget>

class QLabel;

namespace rootsweep::gui {

class Document;
class Workbench;

/// The editor, and under it what its text amounts to: the error, or a summary, the names never declared, and
/// the iterations that are not in use. It adds its commands to the Edit menu.
class EditorPanel : public QWidget {
    Q_OBJECT

public:
    EditorPanel(Workbench& workbench, Document& document);

private:
    class Offers;

    void refresh();

    Document& document_;
    QLabel* status_;
    Offers* parameters_;
    Offers* iterations_;
};

}  // namespace rootsweep::gui
