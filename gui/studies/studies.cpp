#include "gui/studies/studies.hpp"

#include "gui/shell/workbench.hpp"
#include "gui/studies/batch_view.hpp"
#include "gui/studies/diagram_view.hpp"
#include "gui/studies/map_view.hpp"
#include "gui/studies/metrics_view.hpp"

namespace rootsweep::gui {

void addStudies(Workbench& workbench, Workspace& workspace) {
    const auto add = [&](StudyView* view, const QString& id, const QString& command, const QString& tip,
                         const QString& shortcut) {
        workbench.addView(view, view->accessibleName());
        workbench.addCommand(Workbench::Menu::study, id, command, tip, QKeySequence(shortcut),
                             [&workbench, view] { workbench.reveal(view); });
    };
    auto* diagram = new DiagramView(workspace);
    add(diagram, "diagram", StudyView::tr("Bifurcation &Diagram"),
        StudyView::tr("Every root as one parameter varies"), "Ctrl+Alt+D");
    workbench.addCommand(
        Workbench::Menu::study, "parameterBasins", StudyView::tr("Basins Along a &Parameter"),
        StudyView::tr("A basin plot with a parameter as its horizontal axis"), {}, [&workbench, diagram] {
            diagram->showBasins();
            workbench.reveal(diagram);
        });
    add(new MapView(workspace), "map", StudyView::tr("&Map of Root Counts"),
        StudyView::tr("The number of roots over two parameters"), "Ctrl+Alt+M");
    add(new BatchView(workspace), "batch", StudyView::tr("&Batch"),
        StudyView::tr("Solve each row of a table of parameter values"), "Ctrl+Alt+B");
    add(new MetricsView(workspace), "measures", StudyView::tr("Basin M&easures"),
        StudyView::tr("Shares, entropy and the roughness of the boundary"), "Ctrl+Alt+E");
}

}  // namespace rootsweep::gui
