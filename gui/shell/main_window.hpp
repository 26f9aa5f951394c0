#pragma once

#include "gui/shell/workbench.hpp"

namespace rootsweep::gui {

class FileActions;
class Workspace;

/// Wires the parts of the app together, and opens on the start page.
class MainWindow : public Workbench {
    Q_OBJECT

public:
    /// The workspace must outlive the window.
    explicit MainWindow(Workspace& workspace);

    FileActions& files() const { return *files_; }

private:
    FileActions* files_ = nullptr;
};

}  // namespace rootsweep::gui
