#pragma once

namespace rootsweep::gui {

class Workbench;
class Workspace;

/// Adds the studies and their menu. Each has a tab while the text has what it needs.
void addStudies(Workbench& workbench, Workspace& workspace);

}  // namespace rootsweep::gui
