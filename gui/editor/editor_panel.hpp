#pragma once

#include <QWidget>

class QLabel;

namespace rootsweep::gui {

class Document;
class Workbench;

/// The editor, and under it what its text amounts to: the error, or a summary and the names never declared.
/// It adds its commands to the Edit menu.
class EditorPanel : public QWidget {
    Q_OBJECT

public:
    EditorPanel(Workbench& workbench, Document& document);

private:
    void refresh();
    void offerDeclarations(const QStringList& names);

    Document& document_;
    QLabel* status_;
    QWidget* offers_;
    QStringList offered_;
};

}  // namespace rootsweep::gui
