#pragma once

#include <QObject>

#include "gui/models/work.hpp"

class QWidget;

namespace rootsweep::gui {

class Document;
class Workbench;

/// Dresses the window for the document's kind of work: which tabs, panels and commands it has, what they are
/// called, and where they lie. The studies choose their own tabs.
class Workspaces : public QObject {
    Q_OBJECT

public:
    /// Call it once all the parts are added. It belongs to the workbench.
    Workspaces(Workbench& workbench, const Document& document);

private:
    void follow();
    void chooseParts();
    void chooseCommands();
    /// The view that the workspace opens on.
    QWidget* home() const;

    Workbench& workbench_;
    const Document& document_;
    Work work_ = Work::none;
};

}  // namespace rootsweep::gui
