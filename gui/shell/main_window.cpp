#include "gui/shell/main_window.hpp"

#include <QAction>
#include <QMenu>

#include "gui/basins/basin_plot.hpp"
#include "gui/basins/basin_view.hpp"
#include "gui/basins/compare_view.hpp"
#include "gui/basins/plane_view.hpp"
#include "gui/editor/editor_panel.hpp"
#include "gui/editor/reading_panel.hpp"
#include "gui/files/export_actions.hpp"
#include "gui/files/file_actions.hpp"
#include "gui/panels/gallery_view.hpp"
#include "gui/panels/path_panel.hpp"
#include "gui/panels/roots_panel.hpp"
#include "gui/panels/runs_panel.hpp"
#include "gui/panels/solver_panel.hpp"
#include "gui/panels/statistics_panel.hpp"
#include "gui/panels/variables_panel.hpp"
#include "gui/shell/commands.hpp"
#include "gui/shell/status_bar.hpp"
#include "gui/studies/studies.hpp"

namespace rootsweep::gui {

MainWindow::MainWindow(Workspace& workspace) {
    Document& document = workspace.document;
    applySavedTheme();
    setWindowIcon(QIcon(":/resources/icons/rootsweep.svg"));

    files_ = new FileActions(*this, workspace);
    new ExportActions(*this, workspace);

    auto* basins = new BasinView(*this, workspace);
    auto* comparison = new CompareView(workspace);
    auto* gallery = new GalleryView(workspace.compute);
    addView(basins, tr("Basins"));
    addView(comparison, tr("Compare"));
    addViewCommands(*this);
    addRunCommands(*this, workspace, [this, comparison] {
        comparison->restart();
        findChild<PlaneView*>()->restart();
    });
    addHelpCommands(*this, workspace);

    auto* editor = new EditorPanel(*this, document);
    addPanel(editor, "equations", tr("Equations"), Place::topLeft);
    addPanel(new VariablesPanel(document), "variables", tr("Variables"), Place::bottomLeft);
    addPanel(new SolverPanel(workspace), "solver", tr("Solver"), Place::bottomLeft);
    addPanel(new ReadingPanel(workspace), "reading", tr("As read"), Place::bottomLeft);
    addPanel(new RootsPanel(*this, workspace), "root-table", tr("Roots"), Place::topRight);
    addPanel(new StatisticsPanel(workspace), "statistics", tr("Statistics"), Place::bottomRight);
    addPanel(new PathPanel(*this, workspace.paths), "pinned-path", tr("Path"), Place::bottomRight);
    addPanel(new RunsPanel(*this, workspace), "runs", tr("Runs"), Place::bottomRight);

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
    connect(gallery, &GalleryView::chosen, this, [this, &document, basins](const Project& example) {
        if (!mayDiscardDocument()) return;
        document.load(example);
        reveal(basins);
    });

    restoreLayout();
    document.load(gallery->firstExample());
    editor->setFocus();
}

}  // namespace rootsweep::gui
