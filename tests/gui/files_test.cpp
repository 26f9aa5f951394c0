// Opening, saving, recovery and exports, through the window's own keys, menus and dialogs.

#include <QApplication>
#include <QClipboard>
#include <QDialogButtonBox>
#include <QDockWidget>
#include <QDropEvent>
#include <QLabel>
#include <QMenu>
#include <QMessageBox>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSignalSpy>
#include <QStandardPaths>
#include <QTimer>
#include <QXmlStreamReader>

#include <deque>

#include "base/file.hpp"
#include "gui/basins/basin_plot.hpp"
#include "gui/files/exporter.hpp"
#include "gui/files/file_actions.hpp"
#include "gui/files/models/grid_export.hpp"
#include "gui/files/models/recent_files.hpp"
#include "gui/shell/main_window.hpp"
#include "gui/shell/theme.hpp"
#include "gui/widgets/table.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

using namespace rootsweep;
using namespace rootsweep::gui;
using namespace rootsweep::testing;

namespace {

constexpr int patience = 120'000;
constexpr auto victimArgument = "--edit-until-killed";
const std::string quadrants = "var x in [-3, 3]\nvar y in [-4, 4]\nx^2 = 1\ny^2 = 4\n";

using Answer = std::function<void(QWidget& dialog)>;

Answer chooseFile(const std::string& path) {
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

Answer press(QMessageBox::StandardButton button, const QString& expectedText) {
    return [=](QWidget& dialog) {
        auto* box = qobject_cast<QMessageBox*>(&dialog);
        QVERIFY(box != nullptr);
        VERIFY_CONTAINS(box->text(), expectedText);
        QTest::mouseClick(box->button(button), Qt::LeftButton);
    };
}

Answer chooseSize(int width, int height) {
    return [=](QWidget& dialog) {
        QTest::keyClick(dialog.findChild<QWidget*>("proportional"), Qt::Key_Space);
        for (const auto& [id, pixels] : {std::pair{"width", width}, {"height", height}}) {
            QTest::keyClick(dialog.findChild<QWidget*>(id), Qt::Key_A, Qt::ControlModifier);
            QTest::keyClicks(dialog.findChild<QWidget*>(id), QString::number(pixels));
        }
        QTest::keyClick(&dialog, Qt::Key_Return);
    };
}

using Entries = std::vector<std::pair<const char*, const char*>>;

void fillIn(QWidget& dialog, const Entries& entries) {
    for (const auto& [name, text] : entries) {
        for (QWidget* control : dialog.findChildren<QWidget*>()) {
            if (control->accessibleName() != name) continue;
            if (control->inherits("QLineEdit")) QTest::keyClick(control, Qt::Key_A, Qt::ControlModifier);
            QTest::keyClicks(control, text);
        }
    }
}

Answer chooseFigure(const Entries& entries) {
    return [=](QWidget& dialog) {
        fillIn(dialog, entries);
        QTest::keyClick(&dialog, Qt::Key_Return);
    };
}

/// Does `action`, which must bring up exactly one modal dialog for each of `answers`.
void converse(const std::function<void()>& action, std::deque<Answer> answers) {
    // A timer does not fire again while its slot runs, and an answer may lead straight to the next dialog.
    QTimer poll;
    QObject::connect(&poll, &QTimer::timeout, [&answers] {
        QWidget* dialog = QApplication::activeModalWidget();
        if (dialog == nullptr) return;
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
        menu->popup(window.pos());
        const QPoint entry = menu->actionGeometry(window.findChild<QAction*>(id)).center();
        converse([&] { QTest::mouseClick(menu, Qt::LeftButton, {}, entry); }, std::move(answers));
        settle();
    }
    QString notice() const { return window.findChild<QLabel*>("notice")->text(); }
};

/// What the process that the recovery test kills does.
int editUntilKilled(const QString& path) {
    App app;
    app.files.open(path);
    app.type("# unsaved");
    return QApplication::exec();
}

QStringList svgTexts(const std::string& path) {
    QStringList texts;
    QXmlStreamReader xml(QByteArray::fromStdString(read_file(path)));
    while (!xml.atEnd()) {
        if (xml.readNext() == QXmlStreamReader::StartElement && xml.name() == u"text")
            texts << xml.readElementText();
    }
    return xml.hasError() ? QStringList() : texts;
}

bool showsAllFourBasins(const Image& image) {
    for (int slot = 0; slot < 4; ++slot) {
        const auto pixels = std::count(image.pixels.begin(), image.pixels.end(), root_colour(slot));
        if (pixels < std::ssize(image.pixels) / 500) return false;
    }
    return true;
}

}  // namespace

class FilesTest : public QObject {
    Q_OBJECT

private slots:
    void init() {
        scratch_ = std::make_unique<Scratch>();
        write_file(file("q.eqs"), quadrants);
        forgetAllFiles();
        app_ = std::make_unique<App>();
        QVERIFY(!app_->window.isWindowModified());
        QVERIFY(app_->files.open(QString::fromStdString(file("q.eqs"))));
    }
    void cleanup() {
        app_->workspace.document.load({});
        app_.reset();
    }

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

    void plotGoesToFilesAndTheClipboard() {
        app_->settle();
        app_->command("exportPlot", {chooseFigure({{"Unit", "Inches"}, {"Width", "5"}, {"Height", "3.33"}}),
                                     chooseFile(file("p.png"))});
        const Image image = read_png(file("p.png"));
        QVERIFY(image.width == 1500 && image.height == 999 && showsAllFourBasins(image));

        app_->command("exportPlot", {chooseFigure({{"Pixels an inch", "100"}}), chooseFile(file("p.svg"))});
        const QStringList texts = svgTexts(file("p.svg"));
        QVERIFY2(texts.contains("x") && texts.contains("y") && texts.contains("2"),
                 qUtf8Printable(texts.join(' ')));

        app_->command("exportPlot", {chooseFigure({}), chooseFile(file("p.pdf"))});
        const QByteArray pdf = QByteArray::fromStdString(read_file(file("p.pdf")));
        QVERIFY(pdf.startsWith("%PDF") && pdf.contains("/Font") && pdf.contains("/Image"));
        QVERIFY2(!pdf.contains("/DCTDecode"), "the picture is a JPEG");

        app_->command("copyPlot");
        QCOMPARE(QApplication::clipboard()->image().size(), QSize(500, 333));
    }

    void aFigureIsAsSetAndShowsNothingOfTheScreen() {
        app_->settle();
        const auto picture = [this](const std::string& name) {
            app_->command("exportPlot", {chooseFigure({{"Pixels an inch", "80"}}), chooseFile(file(name))});
            return read_png(file(name)).pixels;
        };
        const std::vector<Rgb> plain = picture("a.png");
        app_->workspace.selection.set({0, 1});
        Theme::of(true).apply();
        const std::vector<Rgb> fromTheDark = picture("b.png");
        Theme::of(false).apply();
        QVERIFY(fromTheDark == plain && plain.front() == 0xffffffff);

        app_->command("exportPlot", {chooseFigure({{"Title", "<b>A & B"},
                                                   {"Vertical label", "height"},
                                                   {"Left limit", "20*pi"},
                                                   {"Right limit", "70"}}),
                                     chooseFile(file("a.svg"))});
        const QStringList texts = svgTexts(file("a.svg"));
        for (const char* text : {"<b>A & B", "height", "68", "x = -1, y = -2", "did not converge", "steps"})
            QVERIFY2(texts.contains(text), qUtf8Printable(text + (" is not in " + texts.join('|'))));

        app_->shortcut("Ctrl+S", {chooseFile(file("figure"))});
        Run program({"figure.rsproj", "--export", "b.svg"}, "rootsweep-gui");
        QCOMPARE(program.in_folder(scratch_->path()).finish().status, 0);
        QCOMPARE(svgTexts(file("b.svg")).mid(0, 8), texts.mid(0, 8));
        QVERIFY(svgTexts(file("b.svg")).contains("<b>A & B"));
    }

    void aBadFigureIsRefusedInTheDialog() {
        app_->settle();
        for (const auto& setting :
             {std::pair{"Width", "wide"}, {"Width", "0.1"}, {"Left limit", "9"}, {"Font size", "72"}}) {
            app_->command("exportPlot", {[&](QWidget& dialog) {
                              fillIn(dialog, {setting});
                              QTest::keyClick(&dialog, Qt::Key_Return);
                              QVERIFY2(dialog.isVisible(), setting.first);
                              QTest::keyClick(&dialog, Qt::Key_Escape);
                          }});
        }
        QVERIFY(!app_->window.isWindowModified());
    }

    void aTableGoesToCsvAndLatex() {
        app_->settle();
        const auto tables = app_->window.findChildren<QTableView*>();
        auto* table =
            static_cast<Table*>(*std::ranges::find(tables, QString("Root table"), &QWidget::accessibleName));
        for (const char* name : {"t.csv", "t.tex"}) {
            converse([&] { table->send(TableExport::Target::file); }, {chooseFile(file(name))});
            app_->settle();
        }
        QVERIFY(
            read_file(file("t.csv")).starts_with("x,y,status,residual,condition,share\n-1,-2,certified,0,"));
        VERIFY_CONTAINS(QString::fromStdString(read_file(file("t.tex"))), "$-1$ & $-2$ & certified");
    }

    void theLastFileIsRememberedOnClosing() {
        QVERIFY(app_->window.close());
        QCOMPARE(Workbench::lastFile().toStdString(), file("q.eqs"));
        QVERIFY(QFile::remove(file("q.eqs").c_str()) && Workbench::lastFile().isEmpty());
    }

    void everyPlotExports() {
        app_->settle();
        const QList<PlotWidget*> plots = app_->window.findChildren<PlotWidget*>();
        QVERIFY(plots.size() > 4);
        Exporter exporter(app_->workspace.compute);
        for (PlotWidget* plot : plots) {
            // These equations have no parameters, and so no plane of them.
            if (plot->accessibleName() == "Parameter plane") continue;
            QFile::remove(file("p.svg").c_str());
            exporter.writePlot(*plot, QString::fromStdString(file("p.svg")), {}, QSize(400, 300));
            QTRY_VERIFY_WITH_TIMEOUT(!exporter.isBusy(), patience);
            QVERIFY2(QFile::exists(file("p.svg").c_str()) && !svgTexts(file("p.svg")).isEmpty(),
                     qUtf8Printable(plot->accessibleName()));
        }
    }

    void stoppedExportLeavesNoFile() {
        app_->settle();
        Exporter exporter(app_->workspace.compute);
        QSignalSpy failed(&exporter, &Exporter::failed);
        const QString path = QString::fromStdString(file("huge.png"));
        exporter.write(path, gridExport(app_->workspace, {32'768, 32'768}, path));
        app_->workspace.compute.stopAll();
        QVERIFY(failed.wait(patience));
        QCOMPARE(scratch_->entries(), QStringList{"q.eqs"});
    }

    void dataGoesToCsvAndNumPy() {
        app_->settle();
        app_->command("exportPath");
        VERIFY_CONTAINS(app_->notice(), "pin a path");
        PlotWidget* plot = app_->window.currentPlot();
        QTest::mouseClick(plot, Qt::LeftButton, {}, plot->map().toPixel({2, 3.5}).toPoint());
        app_->settle();
        app_->command("exportPath", {chooseFile(file("path"))});
        app_->command("exportRoots", {chooseFile(file("roots"))});

        // Only the last root's basin is in view, and it must keep its number.
        app_->workspace.document.setView({.x = {"x", Axis{1, 2}}, .y = {"y", Axis{1, 3}}});
        app_->command("exportGrid", {chooseFile(file("grid.npy")), chooseSize(30, 20)});
        VERIFY_WITH_NUMPY(scratch_->path(), R"(
def table(name):
    return np.genfromtxt(name, delimiter=',', names=True, dtype=None, encoding='utf-8')
assert [(row['x'], row['y']) for row in table('roots.csv')] == [(-1, -2), (-1, 2), (1, -2), (1, 2)]
assert np.allclose(table('path.csv')['y'][[0, -1]], [3.5, 2], atol=0.05)
grid = np.load('grid.npy')
assert grid.shape == (20, 30) and (grid['root'] == 4).all())");
    }

    void curvesGoToCsv() {
        app_->workspace.document.replaceText("x^2 = 2");
        app_->settle();
        app_->command("exportPlotData", {chooseFile(file("graph.csv"))});
        VERIFY_WITH_NUMPY(scratch_->path(),
                          "x, y = np.loadtxt('graph.csv', delimiter=',', skiprows=1, usecols=(1, 2)).T\n"
                          "assert len(x) > 100 and np.allclose(y, x * x - 2)");
    }

    void solverGoesToCudaSource() {
        app_->settle();
        app_->command("exportCuda", {chooseFile(file("quadrant"))});
        QVERIFY(read_file(file("quadrant.cu")).find("quadrant_solve(") != std::string::npos);
    }

    void programExportsWithNoDisplay() {
        const auto run = [this](const QStringList& arguments) {
            Run program(arguments, "rootsweep-gui");
            for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
                program.with_variable(name, "");
            return program.in_folder(scratch_->path()).finish();
        };
        QCOMPARE(run({"q.eqs", "--export", "a.png", "--size", "640x480"}).status, 0);
        const Image image = read_png(file("a.png"));
        QVERIFY(image.width == 640 && showsAllFourBasins(image));
        QCOMPARE(run({"q.eqs", "--export", "a.svg", "--size", "400"}).status, 0);
        QVERIFY(svgTexts(file("a.svg")).contains("x"));

        QCOMPARE(run({"q.eqs", "--export", "c.svg", "--size", "400", "--tab", "compare"}).status, 0);
        QVERIFY(svgTexts(file("c.svg")).contains("Newton") &&
                svgTexts(file("c.svg")).contains("Damped Newton"));
        VERIFY_CONTAINS(run({"q.eqs", "--export", "d.svg", "--tab", "diagram"}).err, "needs a parameter");
        write_file(file("fold.eqs"), "var x in [-2, 2]\nparam r = 0 in [-1, 1]\nx' = r - x^2");
        QCOMPARE(run({"fold.eqs", "--export", "d.svg", "--tab", "Diagram"}).status, 0);
        QVERIFY(svgTexts(file("d.svg")).contains("unstable"));
        VERIFY_CONTAINS(run({"q.eqs", "--export", "d.svg", "--tab", "chart"}).err, "basins, compare");

        QCOMPARE(run({"q.eqs", "--export", "a.gif"}).status, 2);
        write_file(file("bad.eqs"), "x +* 2");
        const Finished bad = run({"bad.eqs", "--export", "b.pdf"});
        QCOMPARE(bad.status, 2);
        VERIFY_CONTAINS(bad.err, "bad.eqs:1:");
    }

private:
    std::string file(const std::string& name) const { return scratch_->file(name); }

    std::unique_ptr<Scratch> scratch_;
    std::unique_ptr<App> app_;
};

int main(int argc, char** argv) {
    const bool isVictim = argc == 3 && std::string_view(argv[1]) == victimArgument;
    std::optional<Scratch> home;
    if (!isVictim) {
        for (const char* name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME"})
            qputenv(name, (home ? *home : home.emplace()).path().c_str());
    }
    const QApplication application(argc, argv);
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    QApplication::setOrganizationName("rootsweep");
    if (isVictim) return editUntilKilled(argv[2]);
    FilesTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "files_test.moc"
