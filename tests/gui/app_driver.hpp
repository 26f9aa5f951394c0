#pragma once

#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>

#include <QDockWidget>
#include <QTabWidget>
#include <stdexcept>

#include "gui/basins/basin_plot.hpp"
#include "gui/shell/main_window.hpp"

namespace rootsweep::gui::testing {

inline constexpr int patienceMs = 240'000;

inline constexpr auto cubicText =
    "var x in [-2, 2]\nvar y in [-2, 2]\nparam a = 1 in [0.1, 4]\nx^3 - 3*x*y^2 = a\n3*x^2*y = y^3\n";

/// Keeps settings and autosaves out of the user's own folders, and starts with none.
inline void useScratchSettings() {
    static const QTemporaryDir home;
    for (const char* name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"})
        qputenv(name, home.path().toUtf8());
    QApplication::setOrganizationName("rootsweep-tests");
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, home.path());
    QSettings().clear();
}

/// "Automatic" then means this back end.
inline Compute::EngineFactory enginesOn(Backend backend) {
    return [backend](DeviceChoice choice) {
        if (choice.backend == Backend::automatic) choice.backend = backend;
        return open_engine(choice);
    };
}

template <class Condition>
void waitUntil(Condition condition) {
    if (!QTest::qWaitFor(condition, patienceMs))
        throw std::runtime_error("the app did not get there in time");
}

/// The whole app on screen, worked as a user would: by mouse and keys, on controls found by their accessible
/// names.
class App {
public:
    explicit App(Compute::EngineFactory engines, const char* text = cubicText)
        : workspace(std::move(engines)) {
        if (text != nullptr) workspace.document.load({.setup = {.text = text}});
        window.resize(1366, 768);
        window.show();
        activate();
    }

    void activate() {
        window.activateWindow();
        waitUntil([this] { return window.isActiveWindow(); });
    }

    /// Waits for the full picture and the search, but not for the smoothing.
    void settle() {
        waitUntil([this] {
            // Work that is already done may still have a layout or a result waiting in the queue.
            QCoreApplication::processEvents();
            return workspace.compute.isIdle() && workspace.search.isSettled() &&
                   (workspace.picture.isComplete() || workspace.picture.isSettled());
        });
    }

    template <class Widget = QWidget>
    Widget* find(const QString& name) {
        for (const bool hiddenWillDo : {false, true}) {
            for (Widget* widget : window.findChildren<Widget*>()) {
                if (widget->accessibleName() == name && (hiddenWillDo || widget->isVisible())) return widget;
            }
        }
        throw std::runtime_error("no control is named " + name.toStdString());
    }

    /// Brings the control to the front, with the focus.
    template <class Widget = QWidget>
    Widget* use(const QString& name) {
        auto* widget = find<Widget>(name);
        window.reveal(widget);
        QApplication::processEvents();
        widget->setFocus();
        return widget;
    }

    /// Opens a text as a file of equations is opened, and waits for its results.
    void open(const std::string& text) {
        workspace.document.load(read_document(text, "text.eqs"));
        settle();
    }

    /// Saves the project, and opens that in place of another.
    void reopen() {
        const std::string bytes = write_project(workspace.document.snapshot());
        open("x = 1");
        workspace.document.load(read_project(bytes, "saved"));
        settle();
    }

    QStringList tabs() const {
        const auto* views = window.findChild<QTabWidget*>("views");
        QStringList titles;
        for (int index = 0; index < views->count(); ++index) {
            if (views->isTabVisible(index)) titles << views->tabText(index);
        }
        return titles;
    }

    QStringList panels() const {
        QStringList titles;
        for (const QDockWidget* dock : window.findChildren<QDockWidget*>()) {
            if (dock->isVisible()) titles << dock->windowTitle();
        }
        titles.sort();
        return titles;
    }

    BasinPlot* plot() { return find<BasinPlot>("Basins"); }
    QPlainTextEdit* editor() { return use<QPlainTextEdit>("Equations"); }
    QString text() const { return QString::fromStdString(workspace.document.text()); }
    QString label(const char* objectName) const { return window.findChild<QLabel*>(objectName)->text(); }
    const Frame& frame() const { return *workspace.picture.latest(); }
    const Summary& results() const { return workspace.search.result()->summary; }

    void press(const char* keys) { QTest::keySequence(&window, QKeySequence(keys)); }
    void click(const QString& name) { QTest::mouseClick(use(name), Qt::LeftButton); }

    /// Replaces the whole text, key by key.
    void type(const QString& lines) {
        QPlainTextEdit* target = editor();
        QTest::keyClick(target, Qt::Key_A, Qt::ControlModifier);
        for (const QChar key : lines) QTest::keyClick(target, key == '\n' ? '\r' : key.toLatin1());
    }

    void enter(const QString& field, const QString& value) {
        auto* edit = use<QLineEdit>(field);
        QTest::keyClick(edit, Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(edit, value + '\r');
    }

    void choose(const QString& name, const QString& item) {
        auto* choice = use<QComboBox>(name);
        const int index = choice->findText(item);
        if (index < 0) throw std::runtime_error("there is no choice " + item.toStdString());
        while (choice->currentIndex() != index)
            QTest::keyClick(choice, choice->currentIndex() < index ? Qt::Key_Down : Qt::Key_Up);
    }

    QPoint pixelOf(double x, double y) { return plot()->map().toPixel({x, y}).toPoint(); }
    QColor colourAt(double x, double y) {
        return plot()->grab().toImage().pixelColor(pixelOf(x, y) * plot()->devicePixelRatio());
    }

    Workspace workspace;
    MainWindow window{workspace};
};

inline QString cell(const QAbstractItemView* table, int row, int column) {
    return table->model()->index(row, column).data().toString();
}

inline void clickCell(QAbstractItemView* table, int row, int column, Qt::KeyboardModifiers modifiers = {}) {
    const QModelIndex index = table->model()->index(row, column);
    table->scrollTo(index);
    QTest::mouseClick(table->viewport(), Qt::LeftButton, modifiers, table->visualRect(index).center());
}

inline void editCell(QAbstractItemView* table, int row, int column, const QString& text) {
    clickCell(table, row, column);
    QTest::keyClick(table, Qt::Key_F2);
    waitUntil([&] { return qobject_cast<QLineEdit*>(table->viewport()->focusWidget()) != nullptr; });
    QTest::keyClicks(table->viewport()->focusWidget(), text + '\r');
    QApplication::processEvents();
}

inline void moveMouse(QWidget* widget, QPoint to, Qt::MouseButtons buttons = {}) {
    QMouseEvent move(QEvent::MouseMove, to, widget->mapToGlobal(to), Qt::NoButton, buttons, {});
    QApplication::sendEvent(widget, &move);
}

inline void drag(QWidget* widget, QPoint from, QPoint to, Qt::KeyboardModifiers modifiers = {}) {
    QTest::mousePress(widget, Qt::LeftButton, modifiers, from);
    for (const double share : {0.3, 0.7, 1.0}) moveMouse(widget, from + (to - from) * share, Qt::LeftButton);
    QTest::mouseRelease(widget, Qt::LeftButton, modifiers, to);
}

inline void turnWheel(QWidget* widget, QPoint at, int notches) {
    QWheelEvent wheel(at, widget->mapToGlobal(at), {}, {0, 120 * notches}, Qt::NoButton, {},
                      Qt::NoScrollPhase, false);
    QApplication::sendEvent(widget, &wheel);
}

}  // namespace rootsweep::gui::testing
