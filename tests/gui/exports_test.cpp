// Figures, tables and data as the window exports them.

#include <QSignalSpy>
#include <QSpinBox>
#include <QXmlStreamReader>

#include "file_dialogs.hpp"
#include "gui/basins/basin_plot.hpp"
#include "gui/files/exporter.hpp"
#include "gui/files/models/grid_export.hpp"
#include "gui/shell/theme.hpp"
#include "gui/widgets/table.hpp"
#include "support/program.hpp"

using namespace rootsweep;
using namespace rootsweep::gui;
using namespace rootsweep::gui::dialogs;
using namespace rootsweep::testing;

namespace {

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

class ExportsTest : public OpenFileTest {
    Q_OBJECT

private slots:
    void aSweepIsExportedAsNumberedFrames() {
        const std::string text =
            "var x in [-3, 3]\nvar y in [-3, 3]\nparam a = 1 in [1, 4]\nx^2 = a\ny = 0\n";
        app_->workspace.document.replaceText(text);
        app_->settle();
        const Answer threeSmall = [](QWidget& dialog) {
            const QList<QSpinBox*> counts = dialog.findChildren<QSpinBox*>();
            for (int box = 0; box < 3; ++box) counts[box]->setValue(std::array{3, 320, 240}[box]);
            dialog.findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Ok)->click();
        };
        QList<double> values;
        connect(&app_->workspace.document, &Document::problemChanged, &app_->window,
                [&] { values << app_->workspace.document.problem()->parameter_values()[0]; });
        app_->command("exportFrames", {threeSmall, chooseFile(file("sweep.png"))});
        QCOMPARE(values, (QList{2.5, 4.0, 1.0}));
        QCOMPARE(app_->workspace.document.text(), text);
        QCOMPARE(read_png(file("sweep-0003.png")).width, 320);
        QVERIFY(read_file(file("sweep-0001.png")) != read_file(file("sweep-0002.png")));
        QVERIFY(!QFile::exists(file("sweep-0004.png").c_str()));
        app_->workspace.document.disconnect(&app_->window);
    }

    void init() { openWindow(); }
    void cleanup() { closeWindow(); }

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
        for (const char* text : {"<b>A & B", "height", "68", "x = -1, y = -2", "steps"})
            QVERIFY2(texts.contains(text), qUtf8Printable(text + (" is not in " + texts.join('|'))));
        QVERIFY(!texts.contains("did not converge"));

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

        write_file(file("spiral.eqs"), "var u, v, w in [-1, 1]\nu' = v - u\nv' = -u\nw' = -w");
        for (const char* tab : {"time", "portrait", "space"}) {
            QCOMPARE(run({"spiral.eqs", "--export", "s.svg", "--size", "300", "--tab", tab}).status, 0);
            QVERIFY(svgTexts(file("s.svg")).contains("v"));
            QCOMPARE(svgTexts(file("s.svg")).contains("t"), QString(tab) == "time");
            QCOMPARE(svgTexts(file("s.svg")).contains("w"), QString(tab) != "portrait");
        }
        VERIFY_CONTAINS(run({"q.eqs", "--export", "s.svg", "--tab", "time"}).err, "is for a flow");

        QCOMPARE(run({"q.eqs", "--export", "a.gif"}).status, 2);
        write_file(file("bad.eqs"), "x +* 2");
        const Finished bad = run({"bad.eqs", "--export", "b.pdf"});
        QCOMPARE(bad.status, 2);
        VERIFY_CONTAINS(bad.err, "bad.eqs:1:");
    }
};

int main(int argc, char** argv) {
    const Scratch home;
    moveHomeTo(home);
    const QApplication application(argc, argv);
    setUpApplication();
    ExportsTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "exports_test.moc"
