#pragma once

// Drives the window's File menu and its modal dialogs.

#include <QApplication>
#include <QClipboard>
#include <QDialogButtonBox>
#include <QDockWidget>
#include <QLabel>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTimer>

#include <deque>

#include "base/file.hpp"
#include "gui/files/file_actions.hpp"
#include "gui/files/models/recent_files.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/main_window.hpp"
#include "support/files.hpp"

namespace rootsweep::gui::dialogs {

inline constexpr int patience = 120'000;
inline const std::string quadrants = "var x in [-3, 3]\nvar y in [-4, 4]\nx^2 = 1\ny^2 = 4\n";

using Answer = std::function<void(QWidget& dialog)>;

inline Answer chooseFile(const std::string& path) {
    return [path](QWidget& dialog) {
        auto* name = dialog.findChild<QWidget*>("fileNameEdit");
        QVERIFY(name != nullptr);
        QTest::keyClick(name, Qt::Key_A, Qt::ControlModifier);
        // Pasted, since the dialog selects each folder that is typed on the way.
        QApplication::clipboard()->setText(QString::fromStdString(path));
        QTest::keyClick(name, Qt::Key_V, Qt::ControlModifier);
        if (QWidget* completions = QApplication::activePopupWidget()) completions->close();
        QTest::mouseClick(dialog.findChild<QDialogButtonBox*>()->buttons().front(), Qt::LeftButton);
    };
}

/// Does `action`, which must bring up exactly one modal dialog for each of `answers`.
inline void converse(const std::function<void()>& action, std::deque<Answer> answers) {
    // A timer does not fire again while its slot runs, and an answer may lead straight to the next dialog.
    QTimer poll;
    QObject::connect(&poll, &QTimer::timeout, [&answers] {
        QWidget* dialog = QApplication::activeModalWidget();
        if (dialog == nullptr || dialog->inherits("QProgressDialog")) return;
        const Answer answer = answers.empty() ? Answer() : answers.front();
        if (answer) {
            answers.pop_front();
            answer(*dialog);
        }
        const bool left = dialog->isVisible();
        if (left) dialog->close();
        QVERIFY2(!left, qUtf8Printable("an unexpected or unanswered dialog: " + dialog->windowTitle()));
    });
    poll.start(10);
    action();
    QTRY_VERIFY(answers.empty());
}

struct App {
    Workspace workspace;
    MainWindow window{workspace};
    FileActions& files = window.files();
    QPlainTextEdit& editor = *window.findChild<QDockWidget*>("equations")->findChild<QPlainTextEdit*>();

    App() {
        window.resize(1000, 640);
        window.show();
    }

    void settle() { QTRY_VERIFY_WITH_TIMEOUT(workspace.isSettled(), patience); }
    void type(const char* text) {
        QTest::keyClick(&editor, Qt::Key_End, Qt::ControlModifier);
        QTest::keyClicks(&editor, text);
    }
    void shortcut(const char* keys, std::deque<Answer> answers = {}) {
        window.activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&window));
        converse([&] { QTest::keySequence(&window, QKeySequence(keys)); }, std::move(answers));
    }
    /// Picks an entry of the File menu with the mouse, and waits for its work.
    void command(const char* id, std::deque<Answer> answers = {}) {
        QMenu* menu = window.menu(Workbench::Menu::file);
        // Newer versions of Qt ignore a click unless the pointer has moved since the menu opened.
        QTest::mouseMove(window.windowHandle(), QPoint(1, 1));
        menu->popup(window.pos());
        const QPoint entry = menu->actionGeometry(window.findChild<QAction*>(id)).center();
        QTest::mouseMove(menu->windowHandle(), entry);
        converse([&] { QTest::mouseClick(menu, Qt::LeftButton, {}, entry); }, std::move(answers));
        settle();
    }
    QString notice() const { return window.findChild<QLabel*>("notice")->text(); }
};

/// Each test has a window of its own, with `quadrants` open as q.eqs in a new folder.
class OpenFileTest : public QObject {
protected:
    void openWindow() {
        scratch_ = std::make_unique<rootsweep::testing::Scratch>();
        write_file(file("q.eqs"), quadrants);
        forgetAllFiles();
        app_ = std::make_unique<App>();
        QVERIFY(!app_->window.isWindowModified());
        QVERIFY(app_->files.open(QString::fromStdString(file("q.eqs"))));
    }
    void closeWindow() {
        app_->workspace.document.load({});
        app_.reset();
    }

    std::string file(const std::string& name) const { return scratch_->file(name); }

    std::unique_ptr<rootsweep::testing::Scratch> scratch_;
    std::unique_ptr<App> app_;
};

/// Keeps the settings and the recovery copies out of the user's home.
inline void moveHomeTo(const rootsweep::testing::Scratch& home) {
    for (const char* name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME"}) qputenv(name, home.path().c_str());
}

inline void setUpApplication() {
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    QApplication::setOrganizationName("rootsweep");
}

}  // namespace rootsweep::gui::dialogs
