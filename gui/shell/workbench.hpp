#pragma once

#include <QKeySequence>
#include <QMainWindow>
#include <QPointer>

#include <QVariant>
#include <array>
#include <functional>
#include <vector>

class QLabel;
class QTabWidget;
class QToolButton;

namespace rootsweep::gui {

class PlotWidget;
struct TableExport;

/// The window's frame. Each part of the app adds its own views, panels and actions to it.
class Workbench : public QMainWindow {
    Q_OBJECT

public:
    enum class Menu { file, edit, view, run, study, help };
    /// Panels that share a place are tabs there, until the user moves them. In a narrow window the answer and
    /// its details share one, under the text and the settings.
    enum class Place { text, settings, answer, details };
    /// Each is remembered apart. In `table` the answer has many columns, and so lies across the top.
    enum class Layout { start, solve, table, fit, dynamics };

    Workbench();

    /// The workbench that holds `widget`, or null.
    static Workbench* of(QWidget* widget);

    QMenu* menu(Menu which) const { return menus_[static_cast<int>(which)]; }
    QToolBar* toolBar() const { return toolBar_; }
    /// `id` is the action's object name, and the name of its icon if resources/icons has one.
    QAction* addCommand(Menu where, const QString& id, const QString& text, const QString& tip,
                        const QKeySequence& shortcut, const std::function<void()>& run);

    /// A tab in the middle of the window.
    void addView(QWidget* view, const QString& title);
    /// A view that is of no use has no tab, unless it is in front. Its commands still reveal it. A panel that
    /// is of no use is put away.
    void setUseful(QWidget* part, bool useful);
    bool isUseful(QWidget* part) const { return !useless_.contains(part); }
    void setTitle(QWidget* part, const QString& title);
    /// Names the workspace, before its tabs.
    void setHeading(const QString& heading);
    QWidget* frontView() const;
    /// `id` keeps the panel's place between runs of the app.
    QDockWidget* addPanel(QWidget* panel, const QString& id, const QString& title, Place place);
    /// Brings the view or panel that holds `widget` to the front.
    void reveal(QWidget* widget);
    /// What `partTitled` finds a part by, whatever its title has become.
    QString nameOf(const QWidget* part) const;
    /// The view or panel of this object name, title or last word of one, in either letter case; or null.
    QWidget* partTitled(const QString& title) const;
    QStringList titlesWithPlots() const;

    /// The visible plot that had the focus last, or else the first of the view in front. May be null.
    PlotWidget* currentPlot() const;
    PlotWidget* frontPlot() const;
    /// Offered in the context menu of every plot, where it should act on `currentPlot()`.
    void addPlotAction(QAction* action) { plotActions_.append(action); }
    const QList<QAction*>& plotActions() const { return plotActions_; }

    /// Every table sends its rows to `exporter`.
    void setTableExporter(std::function<void(const TableExport&)> exporter) {
        tableExporter_ = std::move(exporter);
    }
    void exportTable(const TableExport& table) const;

    /// Shows plain text above the views until the user dismisses it.
    void notify(const QString& text);
    /// The same with a button, which also dismisses it.
    void offer(const QString& text, const QString& button, std::function<void()> action);
    /// Takes back an offer that is still shown.
    void withdrawOffer();

    /// A guard returns false to keep the document, such as when the user cancels a question.
    void addDiscardGuard(std::function<bool()> guard) { guards_.push_back(std::move(guard)); }
    /// Asks the guards, before the document is replaced or the window closes.
    bool mayDiscardDocument();

    /// Call once all the parts are added: lays them out as they were left.
    void restoreLayout();
    void resetLayout();
    /// Calls `chooseParts`, which says what is useful, and lays those panels out as they were left there.
    void useLayout(Layout layout, const std::function<void()>& chooseParts);
    /// The file that was open when a window was last closed. Empty if there was none, or it is gone.
    static QString lastFile();

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    QWidget* makeNoticeBar();
    void showUsefulTabs();
    void numberShortcuts();
    void keepLayout();
    void applyLayout();
    QDockWidget* dockOf(const QWidget* panel) const;
    std::vector<std::pair<QString, QWidget*>> parts() const;

    std::array<QMenu*, 6> menus_{};
    QMenu* panelMenu_ = nullptr;
    QToolBar* toolBar_ = nullptr;
    QTabWidget* views_ = nullptr;
    QLabel* heading_ = nullptr;
    QLabel* notice_ = nullptr;
    QToolButton* offerButton_ = nullptr;
    std::function<void()> offered_;
    std::vector<std::pair<QDockWidget*, Place>> panels_;
    QList<QAction*> plotActions_;
    QList<QWidget*> useless_;
    QHash<const QWidget*, QAction*> openers_;  // Each part's entry in the View menu.
    QHash<const QWidget*, QString> firstTitles_;
    Layout layout_ = Layout::start;
    QVariantMap layouts_;  // By their numbers: Qt's state, and the panels that were put away as useless.
    std::function<void(const TableExport&)> tableExporter_;
    QPointer<QWidget> lastPlot_;
    std::vector<std::function<bool()>> guards_;
};

}  // namespace rootsweep::gui
