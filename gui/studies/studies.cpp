#include "gui/studies/studies.hpp"

#include "gui/basins/plane_view.hpp"
#include "gui/models/solution_shapes.hpp"
#include "gui/models/workspace.hpp"
#include "gui/panels/profile_view.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/studies/batch_view.hpp"
#include "gui/studies/diagram_view.hpp"
#include "gui/studies/map_view.hpp"
#include "gui/studies/metrics_view.hpp"

namespace rootsweep::gui {
namespace {

void showTabWhen(Workbench& workbench, const Document& document, QWidget* view,
                 const std::function<bool(const System&)>& isUseful) {
    workbench.setUseful(view, false);
    for (const auto signal : {&Document::textRead, &Document::optionsChanged}) {
        QObject::connect(&document, signal, view, [&workbench, &document, view, isUseful] {
            if (document.problem() == nullptr && document.isReading()) return;
            workbench.setUseful(view,
                                document.problem() != nullptr && isUseful(document.problem()->system()));
        });
    }
}

}  // namespace

void addStudies(Workbench& workbench, Workspace& workspace) {
    const auto add = [&](QWidget* view, const QString& id, const QString& command, const QString& tip,
                         const QString& shortcut, std::size_t parameters,
                         const std::function<bool(const System&)>& applies = {}) {
        workbench.addView(view, view->accessibleName());
        showTabWhen(workbench, workspace.document, view, [=](const System& system) {
            return system.parameters.size() - system.time.has_value() >= parameters &&
                   (!applies || applies(system));
        });
        workbench.addCommand(Workbench::Menu::study, id, command, tip, QKeySequence(shortcut),
                             [&workbench, view] { workbench.reveal(view); });
    };
    const Document& document = workspace.document;
    const auto hasBasins = [&document](const System& system) {
        return !system.objective && !hasOnlyShapes(system) && !document.hasOnlyTrajectories();
    };
    // A plane is of an iteration, which a flow does not have.
    const auto iterates = [&document](const System& system) {
        return !system.objective && !hasOnlyShapes(system) &&
               (document.work() == Work::solve || system.is_map);
    };
    auto* diagram = new DiagramView(workspace);
    add(diagram, "diagram", StudyView::tr("Bifurcation &Diagram"),
        StudyView::tr("Every root or minimum as one parameter varies"), "Ctrl+Alt+D", 1);
    workbench.addCommand(
        Workbench::Menu::study, "parameterBasins", StudyView::tr("Basins Along a &Parameter"),
        StudyView::tr("A basin plot with a parameter as its horizontal axis"), {}, [&workbench, diagram] {
            diagram->showBasins();
            workbench.reveal(diagram);
        });
    add(new MapView(workspace), "map", StudyView::tr("&Map of Root Counts"),
        StudyView::tr("The number of roots or minima over two parameters"), "Ctrl+Alt+M", 2,
        std::not_fn(hasOnlyShapes));
    add(new BatchView(workspace), "batch", StudyView::tr("&Batch"),
        StudyView::tr("Solve each row of a table of parameter values"), "Ctrl+Alt+B", 1);
    add(new MetricsView(workspace), "measures", StudyView::tr("Basin M&easures"),
        StudyView::tr("Shares, entropy and the roughness of the boundary"), "Ctrl+Alt+E", 0, hasBasins);
    add(new PlaneView(workspace), "plane", StudyView::tr("Parameter P&lane"),
        StudyView::tr("What becomes of one start, over a complex parameter or two real ones"), "Ctrl+Alt+P",
        2, iterates);

    auto* profile = new ProfileView(workspace);
    workbench.addView(profile, StudyView::tr("Profile"));
    showTabWhen(workbench, workspace.document, profile,
                [](const System& system) { return !system.objective && !arraysOf(system).empty(); });
}

}  // namespace rootsweep::gui
