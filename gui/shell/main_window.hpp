#pragma once

#include "gui/shell/workbench.hpp"

namespace rootsweep::gui {

class Workspace;

/// Wires the parts of the app together, and opens the first example.
class MainWindow : public Workbench {
    Q_OBJECT

public:
    /// The workspace must outlive the window.
    explicit MainWindow(Workspace& workspace);
};

}  // namespace rootsweep::gui
