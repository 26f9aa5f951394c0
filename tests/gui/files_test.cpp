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

    QAbstractButton& offer() const { return *app_->window.findChild<QAbstractButton*>("offer"); }
    /// Of the open fit, to the nearest whole number. 0 while there is none.
    long estimate() const {
        const RootSearch& search = app_->workspace.search;
        if (!search.isCurrent() || !search.result() || search.result()->summary.minima.empty()) return 0;
        return std::lround(search.result()->summary.minima.front().x.front());
    }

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

    void saveAsksBeforeItDestroysOutsideEdits() {
        app_->type("# mine");
        write_file(file("q.eqs"), "x = 1 # theirs");
        app_->shortcut("Ctrl+S", {press(QMessageBox::Cancel, "Another program has changed q.eqs")});
        app_->shortcut("Ctrl+N",
                       {press(QMessageBox::Save, "q.eqs"), press(QMessageBox::Cancel, "Another program")});
        QCOMPARE(read_file(file("q.eqs")), "x = 1 # theirs");
        QVERIFY(app_->window.isWindowModified());

        app_->shortcut("Ctrl+S", {press(QMessageBox::Yes, "Another program")});
        app_->type("!");
        app_->shortcut("Ctrl+S");
        QCOMPARE(read_file(file("q.eqs")), quadrants + "# mine!");

        write_file(file("q.eqs"), "x = 2");
        app_->shortcut("Ctrl+S",
                       {press(QMessageBox::Save, "Another program"), chooseFile(file("mine.rsproj"))});
        QCOMPARE(read_file(file("q.eqs")), "x = 2");
        QCOMPARE(load_document(file("mine.rsproj")).setup.text, quadrants + "# mine!");
    }

    void anEditedTableIsFollowedOrOffered() {
        write_file(file("t.csv"), "who,y\nSECRET,1\n");
        write_file(file("fit.eqs"), "data y from 't.csv'\nvar a in [0, 9]\nfit y = a\n");
        QVERIFY(app_->files.open(QString::fromStdString(file("fit.eqs"))));
        QTRY_COMPARE_WITH_TIMEOUT(estimate(), 1, patience);
        write_file(file("t.csv"), "who,y\nSECRET,2.0\n");
        QTRY_COMPARE_WITH_TIMEOUT(estimate(), 2, patience);
        QVERIFY(!offer().isVisible() && !app_->window.isWindowModified());

        app_->shortcut("Ctrl+Shift+S", {chooseFile(file("fit.rsproj"))});
        QVERIFY(read_file(file("fit.rsproj")).find("SECRET") == std::string::npos);
        write_file(file("t.csv"), "who,y\nSECRET,3.00\n");
        QTRY_VERIFY_WITH_TIMEOUT(offer().isVisible(), patience);
        QVERIFY(app_->files.open(QString::fromStdString(file("fit.rsproj"))));
        QTRY_VERIFY_WITH_TIMEOUT(offer().isVisible() && estimate() == 2, patience);
        VERIFY_CONTAINS(app_->notice(), "t.csv differs");

        QTest::mouseClick(&offer(), Qt::LeftButton);
        QTRY_COMPARE_WITH_TIMEOUT(estimate(), 3, patience);
        QVERIFY(!offer().isVisible() && app_->window.isWindowModified());
        app_->shortcut("Ctrl+S");
        QCOMPARE(load_document(file("fit.rsproj")).setup.files.copies.at(0)->rows, "3\n");
    }

    void aProjectReadsOutsideItsFolderOnlyWhenAllowed() {
        const Scratch elsewhere;
        write_file(elsewhere.file("t.csv"), "y\n4\n");
        const std::string text =
            "data y from '" + elsewhere.file("t.csv") + "'\nvar a in [0, 9]\nfit y = a\n";
        write_file(file("sent.rsproj"), write_project({.setup = {.text = text}}));
        QVERIFY(app_->files.open(QString::fromStdString(file("sent.rsproj"))));
        QTRY_VERIFY_WITH_TIMEOUT(offer().isVisible(), patience);
        VERIFY_CONTAINS(app_->notice(), "outside the project's folder");
        app_->shortcut("Ctrl+S");
        QVERIFY(load_document(file("sent.rsproj")).setup.files.copies.empty());

        QTest::mouseClick(&offer(), Qt::LeftButton);
        QTRY_COMPARE_WITH_TIMEOUT(estimate(), 4, patience);
    }

    void aKeptRunBringsItsTable() {
        write_file(file("one.csv"), "y\n1\n");
        write_file(file("fit.eqs"), "data y from 'one.csv'\nvar a in [0, 9]\nfit y = a\n");
        QVERIFY(app_->files.open(QString::fromStdString(file("fit.eqs"))));
        QTRY_COMPARE_WITH_TIMEOUT(estimate(), 1, patience);
        app_->shortcut("Ctrl+K");
        QTRY_COMPARE_WITH_TIMEOUT(app_->workspace.document.runs().size(), std::size_t{1}, patience);
        app_->workspace.document.replaceText("x = 1");
        app_->shortcut("Ctrl+S", {chooseFile(file("fit.rsproj"))});
        QCOMPARE(load_document(file("fit.rsproj")).setup.files.copies.at(0)->rows, "1\n");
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

    void aZoomAloneIsRememberedWithoutSaving() {
        app_->shortcut("Ctrl+Shift+S", {chooseFile(file("q.rsproj"))});
        const std::string saved = read_file(file("q.rsproj"));
        app_->settle();
        app_->shortcut("Ctrl++");
        app_->shortcut("Ctrl+2");
        const View zoomed = app_->workspace.document.view();
        QWidget* const compare = app_->window.frontView();
        app_->shortcut("Ctrl+N");
        QTRY_VERIFY(app_->editor.hasFocus());
        QVERIFY(app_->files.open(QString::fromStdString(file("q.rsproj"))));
        app_->settle();
        QVERIFY(zoomed.x.range && app_->workspace.document.view() == zoomed &&
                app_->window.frontView() == compare);
        QCOMPARE(read_file(file("q.rsproj")), saved);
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
