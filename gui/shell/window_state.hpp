#pragma once

#include <QObject>
#include <QTimer>

#include <map>

#include "sweep/job.hpp"

namespace rootsweep {
class Studies;
}

namespace rootsweep::gui {

class Workbench;
class Workspace;

/// Saves how the window stands with the project, and puts it back when that opens: the tab, the zooms, the
/// pinned path, the trajectories, the selection and the roots' colours.
class WindowState : public QObject {
    Q_OBJECT

public:
    /// It belongs to the workbench.
    WindowState(Workbench& workbench, Workspace& workspace);

    /// Zooms the plots that are in sight as they were saved. A plot chooses its own ranges when its result
    /// comes, so this does nothing while there is work. It is tried again and again until all are done.
    void restoreZooms();

private:
    void gather(Studies& window) const;
    void begin();
    void restore();

    Workbench& workbench_;
    Workspace& workspace_;
    bool isRestored_ = true;
    std::map<QString, std::pair<Axis, Axis>> zooms_;  // Those that wait, by the names of their plots.
    QTimer retry_;
};

}  // namespace rootsweep::gui
