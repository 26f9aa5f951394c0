#include "gui/shell/workspaces.hpp"

#include <QAction>
#include <QToolBar>

#include "dynamics/dynamical_system.hpp"
#include "gui/models/document.hpp"
#include "gui/models/solution_shapes.hpp"
#include "gui/shell/workbench.hpp"
#include "model/initial_values.hpp"
#include "model/objective.hpp"
#include "report/root_values.hpp"

namespace rootsweep::gui {
namespace {

/// The column of panels has room for this many values of a root.
constexpr std::size_t mostValuesInColumn = 3;

Workbench::Layout layoutFor(const Document& document) {
    using Layout = Workbench::Layout;
    switch (document.work()) {
        case Work::none:
            return Layout::start;
        case Work::fit:
            return Layout::fit;
        case Work::dynamics:
            return Layout::dynamics;
        default:
            const Problem* problem = document.problem();
            const bool hasMany =
                problem != nullptr && value_names(problem->system()).size() > mostValuesInColumn;
            return hasMany ? Layout::table : Layout::solve;
    }
}

}  // namespace

Workspaces::Workspaces(Workbench& workbench, const Document& document)
    : QObject(&workbench), workbench_(workbench), document_(document) {
    for (const auto signal : {&Document::textRead, &Document::optionsChanged})
        connect(&document, signal, this, &Workspaces::follow);
    connect(&document, &Document::loaded, this, [this] {
        follow();
        if (work_ == Work::none || workbench_.frontView() == workbench_.partTitled("examples"))
            workbench_.reveal(home());
    });
}

QWidget* Workspaces::home() const {
    // A model that states its initial values is meant to be run, unless its plane shows all of it.
    if (const Problem* problem = document_.problem(); work_ == Work::dynamics && problem != nullptr &&
                                                      has_initial_values(problem->system()) &&
                                                      problem->unknown_count() != 2)
        return workbench_.partTitled("time");
    if (const Problem* problem = document_.problem(); problem != nullptr && hasOnlyShapes(problem->system()))
        return workbench_.partTitled("profile");
    return workbench_.partTitled(work_ == Work::none ? "examples" : work_ == Work::fit ? "fit" : "basins");
}

void Workspaces::follow() {
    // The layout of the last text stands while a new one is read.
    if (document_.problem() == nullptr && document_.work() == work_ && work_ != Work::none) return;
    const bool wasAtHome =
        QStringList{"basins", "examples"}.contains(workbench_.nameOf(workbench_.frontView()));
    const bool isNew = std::exchange(work_, document_.work()) != document_.work();
    workbench_.useLayout(layoutFor(document_), [this] { chooseParts(); });
    chooseCommands();
    workbench_.setHeading(titleOf(work_));
    const bool hasLostBasins =
        workbench_.nameOf(workbench_.frontView()) == "basins" && !workbench_.isUseful(workbench_.frontView());
    if (hasLostBasins ||
        (isNew && (wasAtHome || work_ == Work::fit || !workbench_.isUseful(workbench_.frontView()))))
        workbench_.reveal(home());
}

void Workspaces::chooseParts() {
    const System* system = document_.problem() != nullptr ? &document_.problem()->system() : nullptr;
    const Objective* objective = system != nullptr ? system->objective.get() : nullptr;
    const bool begun = work_ != Work::none;
    const bool moves = work_ == Work::dynamics;
    const bool sweeps = system == nullptr || !hasOnlyShapes(*system);
    const bool seeksRoots = work_ == Work::solve && objective == nullptr && sweeps;
    const bool isForced = moves && system != nullptr && needs_clock(*system);
    const auto offer = [this](const char* name, bool isUseful, const QString& title = {}) {
        QWidget* part = workbench_.partTitled(name);
        workbench_.setUseful(part, isUseful);
        if (!title.isEmpty()) workbench_.setTitle(part, title);
    };

    offer("fit", work_ == Work::fit, tr("Data and fit"));
    offer("basins", begun && sweeps, moves ? tr("Portrait") : tr("Basins"));
    offer("time", moves);
    offer("space", moves && system != nullptr && system->unknowns.size() > 1);
    offer("compare", seeksRoots);
    offer("examples", true, begun ? tr("Examples") : tr("Start"));

    offer("equations", true, work_ == Work::fit || moves ? tr("Model") : tr("Equations"));
    for (const char* name : {"variables", "solver", "as read", "runs"}) offer(name, begun);
    offer("attractors",
          moves ? !document_.hasOnlyTrajectories() : seeksRoots && document_.options().iteration.attractors,
          moves ? tr("Attractors") : tr("Cycles"));
    offer("roots", work_ == Work::solve || (moves && !isForced),
          objective != nullptr ? (objective->kind == Objective::Kind::maximize ? tr("Maxima") : tr("Minima"))
          : !moves             ? tr("Roots")
          : system != nullptr && system->is_map ? tr("Fixed points")
                                                : tr("Steady states"));
    offer("trajectories", moves);
    offer("statistics", seeksRoots);
    offer("path", seeksRoots);
}

void Workspaces::chooseCommands() {
    const bool hasPaths = work_ == Work::dynamics || workbench_.isUseful(workbench_.partTitled("path"));
    const auto offer = [this](const char* id, bool isUseful) {
        if (auto* action = workbench_.findChild<QAction*>(id)) action->setVisible(isUseful);
    };
    for (const char* id : {"trace", "exportPath", "path"}) offer(id, hasPaths);
    for (const char* id : {"run", "stop", "keep-run", "back", "reset-view", "zoom-in", "zoom-out"})
        offer(id, work_ != Work::none);
    offer("unpin", hasPaths && work_ == Work::solve);
    offer("slice", work_ != Work::fit && workbench_.isUseful(workbench_.partTitled("basins")));
    for (const char* id : {"exportGrid", "exportCuda", "source"})
        offer(id, workbench_.isUseful(workbench_.partTitled("basins")));
    offer("exportPetab", work_ == Work::fit);
    offer("clearTrajectories", work_ == Work::dynamics);

    QToolBar* bar = workbench_.toolBar();
    const QList<QAction*> tools = bar->actions();
    for (qsizetype tool = 0; tool + 1 < tools.size(); ++tool) {
        if (tools[tool]->isSeparator()) tools[tool]->setVisible(tools[tool + 1]->isVisible());
    }
    // A fit has no table of roots to carry the button.
    auto* prove = workbench_.findChild<QAction*>("prove");
    if (work_ != Work::fit) return bar->removeAction(prove);
    if (!bar->actions().contains(prove)) bar->insertAction(workbench_.findChild<QAction*>("keep-run"), prove);
}

}  // namespace rootsweep::gui
