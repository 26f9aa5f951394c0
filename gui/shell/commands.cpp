#include "gui/shell/commands.hpp"

#include <QAction>
#include <QMenu>
#include <QSettings>
#include <QToolBar>
#include <QToolButton>

#include "gui/dialogs/dialogs.hpp"
#include "gui/models/workspace.hpp"
#include "gui/plot/navigable_plot.hpp"
#include "gui/shell/theme.hpp"
#include "gui/shell/workbench.hpp"

namespace rootsweep::gui {
namespace {

constexpr auto themeKey = "window/dark";

QString tr(const char* text) {
    return Workbench::tr(text);
}

}  // namespace

void addViewCommands(Workbench& workbench) {
    constexpr auto view = Workbench::Menu::view;
    const auto addMove = [&workbench](const QString& id, const QString& text, const QString& tip,
                                      const QKeySequence& keys,
                                      const std::function<void(NavigablePlot&)>& move) {
        return workbench.addCommand(view, id, text, tip, keys, [&workbench, move] {
            auto* plot = qobject_cast<NavigablePlot*>(workbench.currentPlot());
            if (plot == nullptr) plot = qobject_cast<NavigablePlot*>(workbench.frontPlot());
            if (plot != nullptr) move(*plot);
        });
    };
    workbench.menu(view)->addSeparator();
    addMove("reset-view", tr("Reset the &View"), tr("Show the whole box"), tr("Ctrl+0"),
            &NavigablePlot::resetView)
        ->setIconText(tr("Reset"));
    addMove("back", tr("&Back"), tr("Go back to the view before"), tr("Alt+Left"), &NavigablePlot::goBack);
    addMove("zoom-in", tr("Zoom &In"), tr("Zoom in"), QKeySequence::ZoomIn,
            [](NavigablePlot& plot) { plot.zoom(2); });
    addMove("zoom-out", tr("Zoom &Out"), tr("Zoom out"), QKeySequence::ZoomOut,
            [](NavigablePlot& plot) { plot.zoom(0.5); });

    workbench.menu(view)->addSeparator();
    QAction* dark =
        workbench.addCommand(view, "theme", tr("&Dark Theme"), tr("Switch between the light and dark themes"),
                             tr("Ctrl+Shift+D"), [] {
                                 const bool wanted = !Theme::current().dark;
                                 Theme::of(wanted).apply();
                                 QSettings().setValue(themeKey, wanted);
                             });
    dark->setCheckable(true);
    dark->setChecked(Theme::current().dark);
    dark->setIconVisibleInMenu(false);
    workbench.addCommand(view, "reset-layout", tr("Reset the &Layout"),
                         tr("Put every panel back in its first place"), {},
                         [&workbench] { workbench.resetLayout(); });
}

void addRunCommands(Workbench& workbench, Workspace& workspace, const std::function<void()>& restartOthers) {
    constexpr auto run = Workbench::Menu::run;
    workbench
        .addCommand(run, "run", tr("&Run Again"), tr("Draw and search afresh"), Qt::Key_F5,
                    [&workspace, restartOthers] {
                        workspace.picture.restart();
                        workspace.search.restart();
                        restartOthers();
                    })
        ->setIconText(tr("Run"));
    Compute* compute = &workspace.compute;
    QAction* stop =
        workbench.addCommand(run, "stop", tr("&Stop"), tr("Stop all work, and keep what it has found"),
                             Qt::Key_Escape, [compute] { compute->stopAll(); });
    stop->setEnabled(false);
    QObject::connect(compute, &Compute::activityChanged, stop,
                     [=] { stop->setEnabled(!compute->activeJobs().isEmpty()); });
    workbench.addCommand(run, "source", tr("Generated &CUDA Source"),
                         tr("View and copy the kernel that is compiled for these equations"), tr("Ctrl+U"),
                         [&] { showGeneratedSource(&workbench, workspace); });
    workbench.menu(run)->addSeparator();
}

void addHelpCommands(Workbench& workbench, Workspace& workspace) {
    constexpr auto help = Workbench::Menu::help;
    workbench.addCommand(help, "manual", tr("&Manual"), tr("The manual, from a tour of the app on"),
                         Qt::Key_F1, [&] { showManual(&workbench, "app.md"); });
    workbench.addCommand(help, "language", tr("&Language Reference"), tr("All that can be typed"),
                         tr("Shift+F1"), [&] { showManual(&workbench, "language.md"); });
    workbench.addCommand(help, "devices", tr("&Devices"),
                         tr("What was found on this machine, and what to install"), {},
                         [&] { showDevices(&workbench, workspace.compute); });
    workbench.addCommand(help, "about", tr("&About Rootsweep"), tr("Version and licence"), {},
                         [&] { showAbout(&workbench); });
}

void fillToolBar(Workbench& workbench) {
    QToolBar* bar = workbench.toolBar();
    const auto add = [&](const QStringList& ids, Qt::ToolButtonStyle style) {
        for (const QString& id : ids) {
            auto* action = workbench.findChild<QAction*>(id);
            if (action == nullptr) continue;
            bar->addAction(action);
            auto* button = qobject_cast<QToolButton*>(bar->widgetForAction(action));
            button->setToolButtonStyle(style);
            button->setAccessibleName(action->iconText());
        }
    };
    add({"new", "open", "save"}, Qt::ToolButtonIconOnly);
    add({"gallery"}, Qt::ToolButtonTextBesideIcon);
    bar->addSeparator();
    add({"undo", "redo"}, Qt::ToolButtonIconOnly);
    bar->addSeparator();
    add({"run", "stop", "keep-run"}, Qt::ToolButtonTextBesideIcon);
    bar->addSeparator();
    add({"back", "reset-view"}, Qt::ToolButtonTextBesideIcon);
    add({"zoom-in", "zoom-out"}, Qt::ToolButtonIconOnly);
    auto* gap = new QWidget;
    gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    bar->addWidget(gap);
    add({"source", "theme", "manual"}, Qt::ToolButtonIconOnly);
}

void applySavedTheme() {
    Theme::of(QSettings().value(themeKey, Theme::current().dark).toBool()).apply();
}

}  // namespace rootsweep::gui
