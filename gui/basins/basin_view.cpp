#include "gui/basins/basin_view.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QSplitter>
#include <QToolButton>

#include "gui/basins/basin_plot.hpp"
#include "gui/basins/legend.hpp"
#include "gui/basins/slice_bar.hpp"
#include "gui/dynamics/course_plot.hpp"
#include "gui/models/solution_shapes.hpp"
#include "gui/models/text.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/studies/settings_bar.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/method_chooser.hpp"
#include "roots/stability.hpp"

namespace rootsweep::gui {

BasinView::BasinView(Workbench& workbench, Workspace& workspace)
    : workspace_(workspace),
      plot_(new BasinPlot(tr("Basins"), workspace, workspace.picture)),
      course_(new CourseStrip(workspace)) {
    setObjectName("basins");
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setFocusProxy(plot_);
    auto* picture = new QWidget;
    auto* parts = new QVBoxLayout(picture);
    parts->setContentsMargins({});
    parts->setSpacing(0);
    parts->addWidget(plot_, 1);
    parts->addWidget(new Legend(*plot_));
    parts->addWidget(new SliceBar(workspace));
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(picture);
    splitter->addWidget(course_);
    splitter->setCollapsible(0, false);
    splitter->setSizes({7200, 2800});
    course_->hide();
    // A splitter puts each new part first among its children, and exports take a view's first plot.
    picture->lower();

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(makeBar(workbench));
    layout->addWidget(splitter, 1);

    connect(&workspace.document, &Document::studiesChanged, this, &BasinView::refresh);
    connect(&workspace.document, &Document::problemChanged, this, &BasinView::refresh);
    connect(&workspace.document, &Document::viewChanged, this, &BasinView::refresh);
    connect(&workspace.document, &Document::optionsChanged, this, &BasinView::refresh);
}

QWidget* BasinView::makeBar(Workbench& workbench) {
    colouring_ =
        makeChoice(tr("Colouring"), tr("What the colours of the picture show"),
                   {tr("By root"), tr("By iterations"), tr("By residual"), tr("By cause of failure")});
    connect(colouring_, &QComboBox::activated, this, [this](int index) {
        View view = workspace_.document.view();
        view.colouring = static_cast<Colouring>(index);
        workspace_.document.setView(view);
    });

    across_ = makeChoice(tr("Horizontal axis"), tr("The unknown that runs across the picture"));
    up_ = makeChoice(tr("Vertical axis"), tr("The unknown that runs up the picture"));
    connect(across_, &QComboBox::textActivated, this,
            [this](const QString& name) { chooseAxis(&View::x, &View::y, name); });
    connect(up_, &QComboBox::textActivated, this,
            [this](const QString& name) { chooseAxis(&View::y, &View::x, name); });
    axes_ = new QWidget;
    auto* axes = new QHBoxLayout(axes_);
    axes->setContentsMargins(6, 0, 0, 0);
    axes->setSpacing(4);
    axes->addWidget(across_);
    axes->addWidget(makeLabel("×", "muted"));
    axes->addWidget(up_);
    axes_->hide();

    auto* bar = new QWidget;
    auto* layout = new SettingsBar(workspace_.document);
    bar->setLayout(layout);
    layout->setContentsMargins(10, 6, 12, 0);
    method_ = new MethodChooser(tr("Method of the basins"), workspace_.document);
    layout->addWidget(method_);
    solver_ = described(new QToolButton, tr("Solver's basins"),
                        tr("Show where Newton's method takes each start, in place of where it goes in time"));
    solver_->setText(solver_->accessibleName());
    solver_->setCheckable(true);
    connect(solver_, &QToolButton::clicked, this, [this](bool wantsSolver) {
        Document& document = workspace_.document;
        chooseMethod(document,
                     document.movesByDefault() == wantsSolver ? (wantsSolver ? "newton" : "flow") : "auto");
    });
    tint_ = layout->addSwitch(tr("Basins"), tr("Tint each start with the colour of its attractor"),
                              &DynamicsSettings::basins);
    tint_->setAccessibleName(tr("Tint the basins"));
    layout->addWidget(colouring_);
    layout->addWidget(axes_);
    auto* clear = described(new QToolButton, tr("Clear the portrait"), tr("Remove all the trajectories"));
    clear->setText(tr("Clear"));
    connect(clear, &QToolButton::clicked, &workspace_.trajectories, &Trajectories::clear);
    layout->addWidget(clear_ = clear);
    layout->addStretch();
    layout->addWidget(solver_);
    for (QWidget* ofDynamics : QWidgetList{solver_, tint_, clear_}) ofDynamics->hide();
    curves_ = addOverlay(workbench, &Overlays::zero_curves, "curves", tr("Zero &Curves"),
                         tr("Draw where each equation holds; roots lie where all the curves cross"),
                         tr("Ctrl+Shift+U"));
    portrait_ = addOverlay(workbench, &Overlays::portrait, "portrait", tr("Phase P&ortrait"),
                           tr("Draw the direction field, the nullclines and the saddles' separatrices"),
                           tr("Ctrl+Shift+O"));
    for (QAction* action :
         {portrait_,
          addOverlay(workbench, &Overlays::roots, "roots", tr("Ma&rkers"),
                     tr("Mark the roots, the minima or the attractors"), tr("Ctrl+Shift+R")),
          curves_,
          addOverlay(workbench, &Overlays::cursor_path, "path", tr("Path from the C&ursor"),
                     tr("Follow the start under the cursor"), tr("Ctrl+Shift+P"))}) {
        auto* button = described(new QToolButton, action->iconText());
        button->setDefaultAction(action);
        connect(action, &QAction::enabledChanged, button, &QWidget::setVisible);
        button->setAutoRaise(true);
        button->setIconSize({18, 18});
        layout->addWidget(button);
    }
    return bar;
}

QAction* BasinView::addOverlay(Workbench& workbench, bool Overlays::*overlay, const QString& id,
                               const QString& text, const QString& tip, const QKeySequence& shortcut) {
    Document* document = &workspace_.document;
    QAction* action =
        workbench.addCommand(Workbench::Menu::view, id, text, tip, shortcut, [document, overlay] {
            View view = document->view();
            view.overlays.*overlay = !(view.overlays.*overlay);
            document->setView(view);
        });
    action->setCheckable(true);
    action->setIconVisibleInMenu(false);
    connect(document, &Document::viewChanged, action,
            [=] { action->setChecked(document->view().overlays.*overlay); });
    return action;
}

void BasinView::refresh() {
    const Document& document = workspace_.document;
    colouring_->setCurrentIndex(static_cast<int>(document.view().colouring));
    if (document.problem() == nullptr || hasOnlyShapes(document.problem()->system())) return;

    const std::vector<std::string> names = coordinate_names(document.problem()->system());
    const View view = usableView(*document.problem(), document.view());
    for (const auto& [choice, axis] : {std::pair{across_, &view.x}, {up_, &view.y}}) {
        setItems(choice, names);
        choice->setCurrentText(toQt(axis->name));
    }
    axes_->setVisible(names.size() > 2);

    const System& system = document.problem()->system();
    Scene scene = workspace_.scene({1, 1}).value();
    const bool moves = document.work() == Work::dynamics;
    if (moves) scene.iteration.method = Method::flow;
    const bool hasBasins = !document.hasOnlyTrajectories();
    const bool isTinted = document.studies().get<DynamicsSettings>().basins;
    method_->setVisible(!moves && !system.objective);
    solver_->setVisible(workOf(system) == Work::dynamics);
    solver_->setChecked(!moves);
    tint_->setVisible(moves && hasBasins);
    tint_->setChecked(isTinted);
    colouring_->setVisible(!moves || (hasBasins && isTinted));
    clear_->setVisible(moves);
    course_->setVisible(moves);
    portrait_->setEnabled(hasPortrait(scene));
    curves_->setEnabled(!system.objective && !(hasPortrait(scene) && document.view().overlays.portrait));
    colouring_->setItemText(0, moves              ? tr("By attractor")
                               : system.objective ? tr("By minimum")
                                                  : tr("By root"));
}

void BasinView::chooseAxis(ViewAxis View::*axis, ViewAxis View::*other, const QString& name) {
    Document& document = workspace_.document;
    if (document.problem() == nullptr) return;
    View view = usableView(*document.problem(), document.view());
    if (toQt((view.*axis).name) == name) return;
    if (toQt((view.*other).name) == name) {
        std::swap(view.x, view.y);
    } else {
        view.*axis = {name.toStdString()};
    }
    plot_->forgetHistory();
    document.setView(view);
}

}  // namespace rootsweep::gui
