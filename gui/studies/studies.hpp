#pragma once

namespace rootsweep::gui {

class Workbench;
class Workspace;

/// Adds the diagram, the map, the batch and the basin measures, and their menu.
void addStudies(Workbench& workbench, Workspace& workspace);

}  // namespace rootsweep::gui
