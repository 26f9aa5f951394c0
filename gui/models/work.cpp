#include "gui/models/work.hpp"

#include <QObject>

#include "model/initial_values.hpp"
#include "model/objective.hpp"
#include "roots/stability.hpp"

namespace rootsweep::gui {

Work workOf(const System& system) {
    if (system.objective) return system.objective->is_fit() ? Work::fit : Work::solve;
    // A large system is followed in time only if it says where to begin.
    if (system.is_large && !has_initial_values(system)) return Work::solve;
    return system.is_map || why_no_flow(system).empty() ? Work::dynamics : Work::solve;
}

QString titleOf(Work work) {
    const QString titles[] = {{}, QObject::tr("Solve"), QObject::tr("Fit"), QObject::tr("Dynamics")};
    return titles[static_cast<int>(work)];
}

}  // namespace rootsweep::gui
