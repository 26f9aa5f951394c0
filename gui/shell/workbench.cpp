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

#include "gui/models/text.hpp"
#include "gui/plot/plot_widget.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

constexpr auto geometryKey = "window/geometry";
constexpr auto layoutKey = "window/layouts";
constexpr auto lastFileKey = "files/last";
/// A saved layout of another version gives way to the default.
constexpr int layoutVersion = 2;
/// Below this, a second column of panels would leave the plot less than half of the window.
constexpr int leastWidthForTwoColumns = 1750;
constexpr int columnWidth = 410;
/// For a column with no table of results in it.
constexpr int slimColumnWidth = 370;

/// A tab names its panel already, so a tabbed panel has a slim grip to drag it by, in place of a title.
void fitTitle(QMainWindow& window, QDockWidget& dock) {
    const bool tabbed = !dock.isFloating() &&
                        std::ranges::any_of(window.tabifiedDockWidgets(&dock),
                                            [](const QDockWidget* other) { return !other->isHidden(); });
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
    heading_ = new QLabel;
    heading_->setObjectName("workspace");
    heading_->setProperty("role", "badge");
    views_->setCornerWidget(heading_, Qt::TopLeftCorner);
    auto* centre = new QWidget;
    auto* layout = new QVBoxLayout(centre);
    layout->setContentsMargins({});
    layout->addWidget(makeNoticeBar());
    layout->addWidget(views_, 1);
    setCentralWidget(centre);

    connect(views_, &QTabWidget::currentChanged, this, &Workbench::showUsefulTabs, Qt::QueuedConnection);
    setDockOptions(AllowNestedDocks | AllowTabbedDocks);
    setCorner(Qt::TopLeftCorner, Qt::LeftDockWidgetArea);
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
    notice_->setText(withoutFlags(text));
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
    views_->addTab(view, title);
    auto* action = new QAction(title, this);
    openers_[view] = action;
    firstTitles_[view] = title;
    connect(action, &QAction::triggered, view, [this, view, entry = takeEntry(view)] {
        reveal(view);
        entry->setFocus(Qt::ShortcutFocusReason);
    });
    menu(Menu::view)->insertAction(panelMenu_->menuAction(), action);
    numberShortcuts();
}

QDockWidget* Workbench::dockOf(const QWidget* panel) const {
    return qobject_cast<QDockWidget*>(panel->parentWidget());
}

void Workbench::setUseful(QWidget* part, bool useful) {
    if (isUseful(part) == useful) return;
    if (useless_.removeAll(part) == 0) useless_ << part;
    if (QDockWidget* dock = dockOf(part)) dock->setVisible(useful);
    showUsefulTabs();
    numberShortcuts();
}

/// Ctrl+1 is the first tab of the workspace, and Alt+1 its first panel.
void Workbench::numberShortcuts() {
    int views = 0;
    int panels = 0;
    for (const auto& [title, part] : parts()) {
        const bool isPanel = dockOf(part) != nullptr;
        const int number = isUseful(part) ? ++(isPanel ? panels : views) : 0;
        openers_[part]->setVisible(number > 0);
        openers_[part]->setShortcut(number > 0 && number <= 9
                                        ? QKeySequence(QString(isPanel ? "Alt+%1" : "Ctrl+%1").arg(number))
                                        : QKeySequence());
    }
}

void Workbench::setTitle(QWidget* part, const QString& title) {
    if (openers_[part]->text() == title) return;
    openers_[part]->setText(title);
    if (QDockWidget* dock = dockOf(part)) return dock->setWindowTitle(title);
    views_->setTabText(views_->indexOf(part), title);
}

void Workbench::setHeading(const QString& heading) {
    heading_->setText(heading);
    heading_->setVisible(!heading.isEmpty());
}

QWidget* Workbench::frontView() const {
    return views_->currentWidget();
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

QString Workbench::nameOf(const QWidget* part) const {
    return part->objectName().isEmpty() ? firstTitles_.value(part) : part->objectName();
}

QWidget* Workbench::partTitled(const QString& title) const {
    for (const auto& [name, part] : parts()) {
        if (nameOf(part).compare(title, Qt::CaseInsensitive) == 0) return part;
    }
    for (const auto& [name, part] : parts()) {
        if ((' ' + name).endsWith(' ' + title, Qt::CaseInsensitive)) return part;
    }
    return nullptr;
}

QStringList Workbench::titlesWithPlots() const {
    QStringList titles;
    for (const auto& [name, part] : parts()) {
        if (part->findChild<PlotWidget*>() != nullptr && isUseful(part))
            titles << (part->objectName().isEmpty() ? name : part->objectName());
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
    openers_[panel] = action;
    firstTitles_[panel] = title;
    numberShortcuts();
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
        if (const auto* dock = qobject_cast<QDockWidget*>(widget);
            dock != nullptr && isUseful(dock->widget())) {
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
    const bool isWide = width() >= leastWidthForTwoColumns && layout_ != Layout::table;
    const bool listsAnswer = layout_ != Layout::start && layout_ != Layout::fit;
    const auto placeOf = [&](Place home) {
        if (home < Place::answer) return home;
        return !listsAnswer ? Place::settings : isWide ? home : Place::answer;
    };
    const auto areaOf = [&](Place place) {
        if (place < Place::answer) return Qt::LeftDockWidgetArea;
        return layout_ == Layout::table ? Qt::TopDockWidgetArea
               : isWide                 ? Qt::RightDockWidgetArea
                                        : Qt::LeftDockWidgetArea;
    };
    // The percentages of the window's height, by place.
    const std::array shares = layout_ == Layout::table ? std::array{45, 45, 40, 0}
                              : listsAnswer && !isWide ? std::array{33, 25, 30, 0}
                                                       : std::array{50, 40, 45, 45};
    QList<QDockWidget*> fronts;
    QList<QDockWidget*> columns;
    QList<int> heights;
    for (const Place place : {Place::text, Place::settings, Place::answer, Place::details}) {
        QDockWidget* first = nullptr;
        QDockWidget* front = nullptr;
        for (const auto& [dock, home] : panels_) {
            if (placeOf(home) != place) continue;
            dock->setFloating(false);
            addDockWidget(areaOf(place), dock);
            dock->show();
            if (first != nullptr) tabifyDockWidget(first, dock);
            if (first == nullptr) first = dock;
            if (front == nullptr && isUseful(dock->widget())) front = dock;
        }
        if (front == nullptr) continue;
        fronts << front;
        heights << height() * shares[static_cast<int>(place)] / 100;
        if (areaOf(place) != Qt::TopDockWidgetArea) columns << front;
    }
    for (const auto& [dock, home] : panels_) dock->setVisible(isUseful(dock->widget()));
    for (QDockWidget* front : fronts) front->raise();
    const bool isSlim = !listsAnswer || layout_ == Layout::table;
    const int column = std::max(isSlim ? slimColumnWidth : columnWidth, width() * 21 / 100);
    resizeDocks(columns, QList<int>(columns.size(), column), Qt::Horizontal);
    resizeDocks(fronts, heights, Qt::Vertical);
}

void Workbench::keepLayout() {
    // Until it is shown, the panels have no sizes.
    if (!isVisible()) return;
    QStringList useless;
    for (const auto& [dock, home] : panels_) {
        if (!isUseful(dock->widget())) useless << dock->objectName();
    }
    layouts_[QString::number(static_cast<int>(layout_))] = QVariantList{saveState(layoutVersion), useless};
}

void Workbench::applyLayout() {
    const QPointer<QWidget> focused = focusWidget();
    const QVariantList kept = layouts_.value(QString::number(static_cast<int>(layout_))).toList();
    if (!restoreState(kept.value(0).toByteArray(), layoutVersion)) resetLayout();
    for (const auto& [dock, home] : panels_) {
        if (!isUseful(dock->widget()) || kept.value(1).toStringList().contains(dock->objectName()))
            dock->setVisible(isUseful(dock->widget()));
    }
    if (focused && focused->isVisible()) focused->setFocus();
}

void Workbench::useLayout(Layout layout, const std::function<void()>& chooseParts) {
    if (layout == layout_) return chooseParts();
    keepLayout();
    layout_ = layout;
    // On the way the panels of both layouts are there, and must not push the window out.
    QLayout* const frame = QMainWindow::layout();
    const QLayout::SizeConstraint constraint = frame->sizeConstraint();
    frame->setSizeConstraint(QLayout::SetNoConstraint);
    chooseParts();
    applyLayout();
    frame->setSizeConstraint(constraint);
}

QString Workbench::lastFile() {
    const QString path = QSettings().value(lastFileKey).toString();
    return QFile::exists(path) ? path : QString();
}

void Workbench::restoreLayout() {
    const QSettings settings;
    if (!restoreGeometry(settings.value(geometryKey).toByteArray()))
        resize(QSize(1500, 900).boundedTo(screen()->availableSize()));
    layouts_ = settings.value(layoutKey).toMap();
    applyLayout();
}

void Workbench::closeEvent(QCloseEvent* event) {
    event->setAccepted(mayDiscardDocument());
    if (!event->isAccepted()) return;
    QSettings settings;
    settings.setValue(geometryKey, saveGeometry());
    keepLayout();
    settings.setValue(layoutKey, layouts_);
    settings.setValue(lastFileKey, windowFilePath());
}

}  // namespace rootsweep::gui
