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
constexpr auto lastFileKey = "files/last";
/// A saved layout of another version gives way to the default.
constexpr int layoutVersion = 1;
/// Below this, a second column of panels would leave the plot less than half of the window.
constexpr int leastWidthForTwoColumns = 1750;
constexpr int columnWidth = 410;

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

    connect(views_, &QTabWidget::currentChanged, this, &Workbench::showUsefulTabs, Qt::QueuedConnection);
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
    offerButton_ = new QToolButton;
    offerButton_->setObjectName("offer");
    connect(offerButton_, &QToolButton::clicked, this, [this] {
        const std::function<void()> action = offered_;
        withdrawOffer();
        if (action) action();
    });
    auto* dismiss = new QToolButton;
    dismiss->setText(tr("Dismiss"));
    connect(dismiss, &QToolButton::clicked, bar, &QWidget::hide);

    auto* layout = new QHBoxLayout(bar);
    layout->setContentsMargins(10, 4, 4, 4);
    layout->addWidget(notice_, 1);
    layout->addWidget(offerButton_);
    layout->addWidget(dismiss);
    bar->hide();
    return bar;
}

void Workbench::notify(const QString& text) {
    offer(text, {}, {});
}

void Workbench::offer(const QString& text, const QString& button, std::function<void()> action) {
    offered_ = std::move(action);
    offerButton_->setText(button);
    offerButton_->setVisible(offered_ != nullptr);
    notice_->setText(text);
    notice_->parentWidget()->show();
}

void Workbench::withdrawOffer() {
    if (std::exchange(offered_, {})) notice_->parentWidget()->hide();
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

void Workbench::setUseful(QWidget* view, bool useful) {
    if (useless_.contains(view) != useful) return;
    if (useless_.removeAll(view) == 0) useless_ << view;
    showUsefulTabs();
}

void Workbench::showUsefulTabs() {
    for (int index = 0; index < views_->count(); ++index) {
        const bool shown = index == views_->currentIndex() || !useless_.contains(views_->widget(index));
        if (views_->isTabVisible(index) != shown) views_->setTabVisible(index, shown);
    }
}

std::vector<std::pair<QString, QWidget*>> Workbench::parts() const {
    std::vector<std::pair<QString, QWidget*>> all;
    all.reserve(views_->count() + panels_.size());
    for (int index = 0; index < views_->count(); ++index)
        all.emplace_back(views_->tabText(index), views_->widget(index));
    for (const auto& panel : panels_) all.emplace_back(panel.first->windowTitle(), panel.first->widget());
    return all;
}

QWidget* Workbench::partTitled(const QString& title) const {
    for (const auto& [name, part] : parts()) {
        if ((' ' + name).endsWith(' ' + title, Qt::CaseInsensitive)) return part;
    }
    return nullptr;
}

QStringList Workbench::titlesWithPlots() const {
    QStringList titles;
    for (const auto& [name, part] : parts()) {
        if (part->findChild<PlotWidget*>() != nullptr) titles << name;
    }
    return titles;
}

void Workbench::exportTable(const TableExport& table) const {
    if (tableExporter_) tableExporter_(table);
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
        if (const int index = views_->indexOf(widget); index >= 0) {
            if (!views_->isTabVisible(index)) views_->setTabVisible(index, true);
            views_->setCurrentIndex(index);
        }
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
    const bool isNarrow = width() < leastWidthForTwoColumns;
    QList<QDockWidget*> firsts;
    for (const Place place : {Place::topLeft, Place::bottomLeft, Place::topRight, Place::bottomRight}) {
        const bool onLeft = isNarrow || place < Place::topRight;
        QDockWidget* first = isNarrow && place == Place::bottomRight ? firsts.value(2) : nullptr;
        for (const auto& [dock, home] : panels_) {
            if (home != place) continue;
            dock->setFloating(false);
            addDockWidget(onLeft ? Qt::LeftDockWidgetArea : Qt::RightDockWidgetArea, dock);
            if (first != nullptr) tabifyDockWidget(first, dock);
            if (first == nullptr) firsts << (first = dock);
            dock->show();
        }
        if (first != nullptr) first->raise();
    }
    if (firsts.size() != (isNarrow ? 3 : 4)) return;
    const auto share = [this](int percent) { return height() * percent / 100; };
    resizeDocks(firsts, QList<int>(firsts.size(), isNarrow ? columnWidth : width() * 21 / 100),
                Qt::Horizontal);
    resizeDocks(
        firsts,
        isNarrow ? QList{share(27), share(24), share(37)} : QList{share(50), share(40), share(45), share(45)},
        Qt::Vertical);
}

QString Workbench::lastFile() {
    const QString path = QSettings().value(lastFileKey).toString();
    return QFile::exists(path) ? path : QString();
}

void Workbench::restoreLayout() {
    const QSettings settings;
    if (!restoreGeometry(settings.value(geometryKey).toByteArray()))
        resize(QSize(1500, 900).boundedTo(screen()->availableSize()));
    resetLayout();
    restoreState(settings.value(layoutKey).toByteArray(), layoutVersion);
}

void Workbench::closeEvent(QCloseEvent* event) {
    event->setAccepted(mayDiscardDocument());
    if (!event->isAccepted()) return;
    QSettings settings;
    settings.setValue(geometryKey, saveGeometry());
    settings.setValue(layoutKey, saveState(layoutVersion));
    settings.setValue(lastFileKey, windowFilePath());
}

}  // namespace rootsweep::gui
