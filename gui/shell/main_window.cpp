#include "gui/shell/main_window.hpp"

#include <QAction>
#include <QMenu>

#include "gui/basins/basin_plot.hpp"
#include "gui/basins/basin_view.hpp"
#include "gui/basins/compare_view.hpp"
#include "gui/basins/plane_view.hpp"
#include "gui/dynamics/attractors_panel.hpp"
#include "gui/dynamics/space_view.hpp"
#include "gui/dynamics/time_view.hpp"
#include "gui/dynamics/trajectories_panel.hpp"
#include "gui/editor/editor_panel.hpp"
#include "gui/editor/reading_panel.hpp"
#include "gui/files/export_actions.hpp"
#include "gui/files/file_actions.hpp"
#include "gui/fits/fit_view.hpp"
#include "gui/panels/gallery_view.hpp"
#include "gui/panels/path_panel.hpp"
#include "gui/panels/roots_panel.hpp"
#include "gui/panels/runs_panel.hpp"
#include "gui/panels/solver_panel.hpp"
#include "gui/panels/statistics_panel.hpp"
#include "gui/panels/variables_panel.hpp"
#include "gui/shell/commands.hpp"
#include "gui/shell/status_bar.hpp"
#include "gui/shell/window_state.hpp"
#include "gui/shell/workspaces.hpp"
#include "gui/studies/studies.hpp"
#include "gui/sweeps/sweep_actions.hpp"

namespace rootsweep::gui {

MainWindow::MainWindow(Workspace& workspace) {
    Document& document = workspace.document;
    applySavedTheme();
    setWindowIcon(QIcon(":/resources/icons/rootsweep.svg"));

    files_ = new FileActions(*this, workspace);
    new ExportActions(*this, workspace);
    new SweepActions(*this, workspace);

    auto* basins = new BasinView(*this, workspace);
    auto* comparison = new CompareView(workspace);
    auto* gallery = new GalleryView(workspace);
    addFitView(*this, workspace);
    addView(basins, tr("Basins"));
    addView(new TimeView(workspace), tr("Time course"));
    addView(new SpaceView(workspace), tr("3D"));
    addView(comparison, tr("Compare"));
    addViewCommands(*this);
    addRunCommands(*this, workspace, [this, comparison, &workspace] {
        workspace.trajectories.restart();
        comparison->restart();
        findChild<PlaneView*>()->restart();
    });
    addHelpCommands(*this, workspace);

    auto* editor = new EditorPanel(*this, document);
    addPanel(editor, "equations", tr("Equations"), Place::text);
    addPanel(new VariablesPanel(workspace), "variables", tr("Variables"), Place::settings);
    addPanel(new SolverPanel(workspace), "solver", tr("Solver"), Place::settings);
    addPanel(new ReadingPanel(workspace), "reading", tr("As read"), Place::settings);
    addPanel(new AttractorsPanel(workspace), "attractors", tr("Attractors"), Place::answer);
    addPanel(new RootsPanel(*this, workspace), "root-table", tr("Roots"), Place::answer);
    addPanel(new TrajectoriesPanel(*this, workspace), "trajectories", tr("Trajectories"), Place::details);
    addPanel(new StatisticsPanel(workspace), "statistics", tr("Statistics"), Place::details);
    addPanel(new PathPanel(*this, workspace), "pinned-path", tr("Path"), Place::details);
    addPanel(new RunsPanel(*this, workspace), "runs", tr("Runs"), Place::details);

    addStudies(*this, workspace);
    addView(gallery, tr("Examples"));
    menu(Menu::file)->addSeparator();
    addCommand(Menu::file, "gallery", tr("E&xamples"), tr("Browse the gallery of examples"), tr("Ctrl+G"),
               [this, gallery] {
                   reveal(gallery);
                   gallery->setFocus();
               });
    addCommand(Menu::file, "quit", tr("&Quit"), tr("Close Rootsweep"), tr("Ctrl+Q"), [this] { close(); });
    fillToolBar(*this);
    auto* status = new StatusBar(workspace);
    setStatusBar(status);

    for (const PicturePlot* plot : findChildren<PicturePlot*>())
        connect(plot, &PicturePlot::readout, status, &StatusBar::setReadout);
    connect(&workspace.compute, &Compute::notice, this, &Workbench::notify);
    connect(&document, &Document::editRefused, this, &Workbench::notify);
    connect(gallery, &GalleryView::chosen, this,
            [this, &document, comparison](const Project& example, bool compares) {
                if (!mayDiscardDocument()) return;
                document.load(example);
                if (compares) reveal(comparison);
            });
    connect(gallery, &GalleryView::fileChosen, files_, &FileActions::open);
    connect(
        &document, &Document::loaded, this,
        [this, &document, editor] {
            if (document.work() != Work::none) return;
            reveal(editor);
            editor->setFocus();
        },
        Qt::QueuedConnection);

    // In this order, since the saved tab comes after the workspace's own choice.
    new Workspaces(*this, document);
    new WindowState(*this, workspace);
    document.load({});
    restoreLayout();
    editor->setFocus();
}

}  // namespace rootsweep::gui
