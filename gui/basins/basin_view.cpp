#include "gui/basins/basin_view.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QToolButton>

#include "gui/basins/basin_plot.hpp"
#include "gui/basins/flow_panel.hpp"
#include "gui/basins/legend.hpp"
#include "gui/basins/slice_bar.hpp"
#include "gui/models/text.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/method_chooser.hpp"
#include "roots/stability.hpp"

namespace rootsweep::gui {

BasinView::BasinView(Workbench& workbench, Workspace& workspace)
    : workspace_(workspace), plot_(new BasinPlot(tr("Basins"), workspace, workspace.picture)) {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setFocusProxy(plot_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(makeBar(workbench));
    auto* beside = new QHBoxLayout;
    layout->addLayout(beside, 1);
    beside->addWidget(plot_, 1);
    beside->addWidget(new FlowPanel(workspace));
    layout->addWidget(new Legend(*plot_));
    layout->addWidget(new SliceBar(workspace));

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
    auto* layout = new QHBoxLayout(bar);
    layout->setContentsMargins(10, 6, 12, 0);
    layout->setSpacing(4);
    layout->addWidget(makeLabel(tr("Method"), "muted"));
    layout->addWidget(new MethodChooser(tr("Method of the basins"), workspace_.document));
    solver_ = described(new QToolButton, tr("Solver's basins"),
                        tr("Show where Newton's method takes each start, in place of where it goes in time"));
    solver_->setText(solver_->accessibleName());
    solver_->setCheckable(true);
    connect(solver_, &QToolButton::clicked, this, [this](bool wantsSolver) {
        const bool isMap =
            workspace_.document.problem() != nullptr && workspace_.document.problem()->system().is_map;
        chooseMethod(workspace_.document, !wantsSolver ? "flow" : isMap ? "newton" : "auto");
    });
    layout->addWidget(solver_);
    solver_->hide();
    layout->addWidget(colouring_);
    layout->addWidget(axes_);
    layout->addStretch();
    portrait_ = addOverlay(workbench, &Overlays::portrait, "portrait", tr("Phase P&ortrait"),
                           tr("Draw the direction field, the nullclines and the saddles' separatrices"),
                           tr("Ctrl+Shift+O"));
    for (QAction* action :
         {portrait_,
          addOverlay(workbench, &Overlays::roots, "roots", tr("&Roots"), tr("Mark the roots"),
                     tr("Ctrl+Shift+R")),
          addOverlay(workbench, &Overlays::zero_curves, "curves", tr("Zero &Curves"),
                     tr("Draw where each equation holds; roots lie where all the curves cross"),
                     tr("Ctrl+Shift+U")),
          addOverlay(workbench, &Overlays::cursor_path, "path", tr("Path from the C&ursor"),
                     tr("Follow the iteration from the point under the cursor"), tr("Ctrl+Shift+P"))}) {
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
    if (document.problem() == nullptr) return;

    const std::vector<std::string> names = coordinate_names(document.problem()->system());
    const View view = usableView(*document.problem(), document.view());
    for (const auto& [choice, axis] : {std::pair{across_, &view.x}, {up_, &view.y}}) {
        setItems(choice, names);
        choice->setCurrentText(toQt(axis->name));
    }
    axes_->setVisible(names.size() > 2);

    const System& system = document.problem()->system();
    const Scene scene = workspace_.scene({1, 1}).value();
    solver_->setVisible(system.is_map || why_no_flow(system).empty());
    solver_->setChecked(!isDynamical(scene));
    portrait_->setEnabled(hasPortrait(scene));
    colouring_->setItemText(0, isDynamical(scene) ? tr("By attractor") : tr("By root"));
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
