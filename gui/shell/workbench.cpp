#include "gui/shell/workbench.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QCloseEvent>
#include <QDockWidget>
#include <QFile>
#include <QLabel>
#include <QMenuBar>
#include <QScreen>
#include <QSettings>
#include <QTabWidget>
#include <QToolBar>
#include <QToolButton>

#include "gui/plot/plot_widget.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

constexpr auto geometryKey = "window/geometry";
constexpr auto layoutKey = "window/layout";

/// A tab names its panel already, so a tabbed panel has a slim grip to drag it by, in place of a title.
void fitTitle(QMainWindow& window, QDockWidget& dock) {
    const bool tabbed = !dock.isFloating() && !window.tabifiedDockWidgets(&dock).isEmpty();
    QWidget* grip = dock.titleBarWidget();
    if (tabbed == (grip != nullptr)) return;
    if (grip != nullptr) {
        dock.setTitleBarWidget(nullptr);
        return grip->deleteLater();
    }
    grip = new QWidget;
    grip->setCursor(Qt::OpenHandCursor);
    grip->setToolTip(Workbench::tr("Drag to move this panel"));
    auto* layout = new QVBoxLayout(grip);
    layout->setContentsMargins(0, 3, 0, 3);
    auto* handle = new QFrame;
    handle->setProperty("role", "grip");
    handle->setFixedSize(32, 3);
    layout->addWidget(handle, 0, Qt::AlignHCenter);
    dock.setTitleBarWidget(grip);
}

/// The control that takes the focus when a shortcut opens `part`: its focus proxy. Tab would jump to that
/// proxy too, past the controls before it, so a part that has such controls gives it up.
QWidget* takeEntry(QWidget* part) {
    QWidget* entry = part->focusProxy();
    if (entry == nullptr) return part;
    for (QWidget* next = part->nextInFocusChain(); next != entry && next != part;
         next = next->nextInFocusChain()) {
        if (part->isAncestorOf(next) && (next->focusPolicy() & Qt::TabFocus) != 0)
            part->setFocusProxy(nullptr);
    }
    return entry;
}

}  // namespace

Workbench::Workbench() : views_(new QTabWidget) {
    const std::array titles{tr("&File"), tr("&Edit"), tr("&View"), tr("&Run"), tr("&Study"), tr("&Help")};
    for (std::size_t index = 0; index < titles.size(); ++index) {
        menus_[index] = menuBar()->addMenu(titles[index]);
        menus_[index]->setToolTipsVisible(true);
    }
    panelMenu_ = menu(Menu::view)->addMenu(tr("&Panels"));

    toolBar_ = addToolBar(tr("Tool bar"));
    toolBar_->setObjectName("tools");
    toolBar_->setMovable(false);
    toolBar_->setIconSize({18, 18});
    toolBar_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);

    views_->setObjectName("views");
    views_->setAccessibleName(tr("Views"));
    auto* centre = new QWidget;
    auto* layout = new QVBoxLayout(centre);
    layout->setContentsMargins({});
    layout->addWidget(makeNoticeBar());
    layout->addWidget(views_, 1);
    setCentralWidget(centre);

    setDockOptions(AllowNestedDocks | AllowTabbedDocks);
    setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    connect(qApp, &QApplication::focusChanged, this, [this](QWidget*, QWidget* now) {
        if (of(now) != this) return;
        if (qobject_cast<PlotWidget*>(now) != nullptr) lastPlot_ = now;
        // Tab also reaches panels that are behind another.
        if (now->isVisible() && now->visibleRegion().isEmpty()) reveal(now);
    });
}

Workbench* Workbench::of(QWidget* widget) {
    for (; widget != nullptr; widget = widget->parentWidget()) {
        if (auto* workbench = qobject_cast<Workbench*>(widget)) return workbench;
    }
    return nullptr;
}

QWidget* Workbench::makeNoticeBar() {
    auto* bar = new QFrame;
    bar->setProperty("role", "notice");
    notice_ = new QLabel;
    notice_->setObjectName("notice");
    notice_->setTextFormat(Qt::PlainText);
    notice_->setWordWrap(true);
    notice_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* dismiss = new QToolButton;
    dismiss->setText(tr("Dismiss"));
    connect(dismiss, &QToolButton::clicked, bar, &QWidget::hide);

    auto* layout = new QHBoxLayout(bar);
    layout->setContentsMargins(10, 4, 4, 4);
    layout->addWidget(notice_, 1);
    layout->addWidget(dismiss);
    bar->hide();
    return bar;
}

void Workbench::notify(const QString& text) {
    notice_->setText(text);
    notice_->parentWidget()->show();
}

QAction* Workbench::addCommand(Menu where, const QString& id, const QString& text, const QString& tip,
                               const QKeySequence& shortcut, const std::function<void()>& run) {
    QAction* action = menu(where)->addAction(text);
    action->setObjectName(id);
    action->setShortcut(shortcut);
    action->setToolTip(shortcut.isEmpty() ? tip
                                          : tip + " (" + shortcut.toString(QKeySequence::NativeText) + ")");
    if (QFile::exists(":/resources/icons/" + id + ".svg")) action->setIcon(themedIcon(id));
    connect(action, &QAction::triggered, this, run);
    return action;
}

void Workbench::addView(QWidget* view, const QString& title) {
    const int number = views_->addTab(view, title) + 1;
    auto* action = new QAction(title, this);
    if (number <= 9) action->setShortcut(QKeySequence(QString("Ctrl+%1").arg(number)));
    connect(action, &QAction::triggered, view, [this, view, entry = takeEntry(view)] {
        reveal(view);
        entry->setFocus(Qt::ShortcutFocusReason);
    });
    menu(Menu::view)->insertAction(panelMenu_->menuAction(), action);
}

QDockWidget* Workbench::addPanel(QWidget* panel, const QString& id, const QString& title, Place place) {
    auto* dock = new QDockWidget(title, this);
    dock->setObjectName(id);
    dock->setWidget(panel);
    if (panel->accessibleName().isEmpty()) panel->setAccessibleName(title);
    panels_.emplace_back(dock, place);
    const auto fitTitles = [this] {
        for (const auto& entry : panels_) fitTitle(*this, *entry.first);
    };
    connect(dock, &QDockWidget::visibilityChanged, this, fitTitles, Qt::QueuedConnection);
    connect(dock, &QDockWidget::dockLocationChanged, this, fitTitles, Qt::QueuedConnection);

    QAction* action = panelMenu_->addAction(title);
    if (panels_.size() <= 9) action->setShortcut(QKeySequence(QString("Alt+%1").arg(panels_.size())));
    connect(action, &QAction::triggered, panel, [this, panel, entry = takeEntry(panel)] {
        reveal(panel);
        entry->setFocus(Qt::ShortcutFocusReason);
    });
    return dock;
}

void Workbench::reveal(QWidget* widget) {
    for (; widget != nullptr; widget = widget->parentWidget()) {
        if (views_->indexOf(widget) >= 0) views_->setCurrentWidget(widget);
        if (qobject_cast<QDockWidget*>(widget) != nullptr) {
            widget->show();
            widget->raise();
        }
    }
}

PlotWidget* Workbench::currentPlot() const {
    if (lastPlot_ && !lastPlot_->visibleRegion().isEmpty()) return qobject_cast<PlotWidget*>(lastPlot_);
    return frontPlot();
}

PlotWidget* Workbench::frontPlot() const {
    QWidget* view = views_->currentWidget();
    if (view == nullptr) return nullptr;
    if (auto* plot = qobject_cast<PlotWidget*>(view)) return plot;
    for (PlotWidget* plot : view->findChildren<PlotWidget*>()) {
        if (plot->isVisibleTo(view)) return plot;
    }
    return nullptr;
}

bool Workbench::mayDiscardDocument() {
    return std::ranges::all_of(guards_, [](const auto& guard) { return guard(); });
}

void Workbench::resetLayout() {
    std::array<QDockWidget*, 4> firsts{};
    for (const Place place : {Place::topLeft, Place::bottomLeft, Place::topRight, Place::bottomRight}) {
        QDockWidget*& first = firsts[static_cast<int>(place)];
        for (const auto& [dock, home] : panels_) {
            if (home != place) continue;
            dock->setFloating(false);
            addDockWidget(place < Place::topRight ? Qt::LeftDockWidgetArea : Qt::RightDockWidgetArea, dock);
            if (first != nullptr) tabifyDockWidget(first, dock);
            if (first == nullptr) first = dock;
            dock->show();
        }
        if (first != nullptr) first->raise();
    }
    if (std::ranges::count(firsts, nullptr) > 0) return;
    const QList<QDockWidget*> docks(firsts.begin(), firsts.end());
    const int left = width() * 27 / 100;
    const int right = width() * 30 / 100;
    resizeDocks(docks, {left, left, right, right}, Qt::Horizontal);
    const int tenth = height() / 10;
    resizeDocks(docks, {5 * tenth, 4 * tenth, 4 * tenth, 5 * tenth}, Qt::Vertical);
}

void Workbench::restoreLayout() {
    const QSettings settings;
    if (!restoreGeometry(settings.value(geometryKey).toByteArray()))
        resize(QSize(1500, 900).boundedTo(screen()->availableSize()));
    resetLayout();
    restoreState(settings.value(layoutKey).toByteArray());
}

void Workbench::closeEvent(QCloseEvent* event) {
    event->setAccepted(mayDiscardDocument());
    if (!event->isAccepted()) return;
    QSettings settings;
    settings.setValue(geometryKey, saveGeometry());
    settings.setValue(layoutKey, saveState());
}

}  // namespace rootsweep::gui
