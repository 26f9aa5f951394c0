#pragma once

#include <functional>

// The commands that belong to no one panel, a menu at a time.

namespace rootsweep::gui {

class Workbench;
class Workspace;

/// Reset, back and zoom, for the plot in front; the theme; the layout.
void addViewCommands(Workbench& workbench);
/// Run again, which also calls `restartOthers`, and Stop.
void addRunCommands(Workbench& workbench, Workspace& workspace, const std::function<void()>& restartOthers);
void addHelpCommands(Workbench& workbench, Workspace& workspace);
/// Call it once every part has added its commands.
void fillToolBar(Workbench& workbench);

/// The theme that was chosen last, or else the one nearer to the desktop's.
void applySavedTheme();

}  // namespace rootsweep::gui
