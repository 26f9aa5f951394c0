// Opening, saving and recovery, through the window's own keys, menus and dialogs.

#include <QDropEvent>
#include <QMessageBox>
#include <QMimeData>
#include <QStandardPaths>

#include "file_dialogs.hpp"
#include "support/program.hpp"

using namespace rootsweep;
using namespace rootsweep::gui;
using namespace rootsweep::gui::dialogs;
using namespace rootsweep::testing;

namespace {

constexpr auto victimArgument = "--edit-until-killed";

Answer press(QMessageBox::StandardButton button, const QString& expectedText) {
    return [=](QWidget& dialog) {
        auto* box = qobject_cast<QMessageBox*>(&dialog);
        QVERIFY(box != nullptr);
        VERIFY_CONTAINS(box->text(), expectedText);
        QTest::mouseClick(box->button(button), Qt::LeftButton);
    };
}

/// What the process that the recovery test kills does.
int editUntilKilled(const QString& path) {
    App app;
    app.files.open(path);
    app.type("# unsaved");
    return QApplication::exec();
}

}  // namespace

class FilesTest : public OpenFileTest {
    Q_OBJECT

private slots:
    void init() { openWindow(); }
    void cleanup() { closeWindow(); }

    void saveWritesTextBackUntilThereAreSettings() {
        app_->type("# more");
        QVERIFY(app_->window.isWindowModified());
        app_->shortcut("Ctrl+S");
        QCOMPARE(read_file(file("q.eqs")), quadrants + "# more");
        QVERIFY(!app_->window.isWindowModified());

        app_->workspace.document.setOptions({.sampler = Sampler::random, .starts = 999, .seed = 3});
        app_->shortcut("Ctrl+S", {chooseFile(file("run 1.5"))});
        QVERIFY(app_->window.windowTitle().startsWith("run 1.5.rsproj"));
        app_->settle();

        FINISH(done, Run({"solve", QString::fromStdString(file("run 1.5.rsproj")), "--json"}), 0);
        const std::vector<Root>& roots = app_->workspace.search.result()->summary.roots;
        const Json printed = done.json()["roots"];
        QCOMPARE(printed.size(), std::size_t{4});
        for (std::size_t row = 0; row < 4; ++row) {
            QVERIFY(printed[row]["x"].get<std::vector<double>>() == roots.at(row).x);
            QCOMPARE(printed[row]["hits"].get<std::uint64_t>(), roots.at(row).hits);
        }
    }

    void changesAreNotDiscardedUnasked() {
        app_->type("# more");
        app_->shortcut("Ctrl+Q", {press(QMessageBox::Cancel, "q.eqs")});
        QVERIFY(app_->window.isVisible());
        app_->shortcut("Ctrl+N", {press(QMessageBox::Cancel, "q.eqs")});
        QCOMPARE(app_->workspace.document.text(), quadrants + "# more");

        app_->shortcut("Ctrl+O", {chooseFile(file("q.eqs")), press(QMessageBox::Discard, "q.eqs")});
        QCOMPARE(app_->workspace.document.text(), quadrants);

        app_->type("# kept");
        app_->shortcut("Ctrl+N", {press(QMessageBox::Save, "q.eqs")});
        QCOMPARE(read_file(file("q.eqs")), quadrants + "# kept");
        QCOMPARE(app_->workspace.document.text(), "");
        QVERIFY(app_->window.windowTitle().startsWith("Untitled"));
    }

    void failuresLoseNothing() {
        write_file(file("new.rsproj"), R"({"format": "rootsweep-project", "version": 99})");
        app_->type("# more");
        app_->shortcut("Ctrl+O", {chooseFile(file("new.rsproj")), press(QMessageBox::Ok, "newer Rootsweep")});

        QVERIFY(QFile::remove(file("q.eqs").c_str()) && QFile::link("/dev/full", file("q.eqs").c_str()));
        app_->shortcut("Ctrl+Q",
                       {press(QMessageBox::Save, "q.eqs"), press(QMessageBox::Ok, "No space left")});
        QVERIFY(app_->window.isVisible() && app_->window.isWindowModified());
        QCOMPARE(app_->workspace.document.text(), quadrants + "# more");
    }

    void droppedAndRecentFilesOpen() {
        write_file(file("b.eqs"), "x = 1");
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(QString::fromStdString(file("b.eqs")))});
        QDragEnterEvent enter({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent drop({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(app_->editor.viewport(), &enter);
        QApplication::sendEvent(app_->editor.viewport(), &drop);
        QTRY_COMPARE(app_->workspace.document.text(), "x = 1");

        auto* recent = app_->window.findChild<QMenu*>("recent");
        recent->popup(app_->window.pos());
        QCOMPARE(recent->actions().at(0)->text(), "&1 b.eqs");
        QTest::keyClick(recent, Qt::Key_2);
        QTRY_COMPARE(app_->workspace.document.text(), quadrants);
    }

    void workSurvivesAKill() {
        const auto copies = [] {
            const QString data = QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation);
            return QDir(data + "/recovery").entryList({"*.rsproj"}).size();
        };
        QProcess victim;
        victim.start(QApplication::applicationFilePath(),
                     {victimArgument, QString::fromStdString(file("q.eqs"))});
        QTRY_COMPARE_WITH_TIMEOUT(copies(), 1, patience);
        converse([this] { app_->files.offerRecovery(); }, {});  // Its window is still alive.
        victim.kill();
        victim.waitForFinished();

        converse([this] { app_->files.offerRecovery(); }, {press(QMessageBox::Cancel, "q.eqs")});
        converse([this] { app_->files.offerRecovery(); }, {press(QMessageBox::Yes, "q.eqs")});
        QCOMPARE(app_->workspace.document.text(), quadrants + "# unsaved");
        QVERIFY(app_->window.isWindowModified());
        QCOMPARE(read_file(file("q.eqs")), quadrants);

        app_->shortcut("Ctrl+S");
        QCOMPARE(read_file(file("q.eqs")), quadrants + "# unsaved");
        QTRY_COMPARE(copies(), 0);
    }

    void theLastFileIsRememberedOnClosing() {
        QVERIFY(app_->window.close());
        QCOMPARE(Workbench::lastFile().toStdString(), file("q.eqs"));
        QVERIFY(QFile::remove(file("q.eqs").c_str()) && Workbench::lastFile().isEmpty());
    }
};

int main(int argc, char** argv) {
    const bool isVictim = argc == 3 && std::string_view(argv[1]) == victimArgument;
    std::optional<Scratch> home;
    if (!isVictim) moveHomeTo(home.emplace());
    const QApplication application(argc, argv);
    setUpApplication();
    if (isVictim) return editUntilKilled(argv[2]);
    FilesTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "files_test.moc"
