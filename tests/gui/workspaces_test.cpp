// What the window shows for each kind of work, and what it keeps.

#include <QClipboard>
#include <QSlider>
#include <QTableView>
#include <QTemporaryDir>
#include <QTextBrowser>
#include <QToolButton>

#include "app_driver.hpp"
#include "base/file.hpp"
#include "gui/editor/models/typesetting.hpp"
#include "gui/models/text.hpp"
#include "gui/shell/nvrtc_offer.hpp"
#include "support/files.hpp"

using namespace rootsweep;
using namespace rootsweep::gui;
using namespace rootsweep::gui::testing;

namespace {

constexpr auto decayText =
    "let y[0..3] = [2.02, 0.98, 0.51, 0.25]\nvar a, k in [0.1, 5]\nfor t in 0..3: fit y[t] = a*exp(-k*t)\n";

Formula formulaOf(const QString& line) {
    QFont font;
    font.setPixelSize(20);
    return typeset(line, font).at(0);
}

}  // namespace

class WorkspacesTest : public QObject {
    Q_OBJECT

    std::unique_ptr<App> app_;

    void paste(const QString& text) {
        QApplication::clipboard()->setText(text);
        app_->editor()->selectAll();
        app_->editor()->paste();
        app_->settle();
    }

    QList<QColor> swatches() {
        const QAbstractItemModel* roots = app_->find<QTableView>("Root table")->model();
        QList<QColor> colours;
        for (int row = 0; row < roots->rowCount(); ++row)
            colours << roots->index(row, 0).data(Qt::DecorationRole).value<QColor>();
        return colours;
    }

private slots:
    void init() {
        useScratchSettings();
        app_ = std::make_unique<App>(enginesOn(Backend::cpu), nullptr);
        app_->window.resize(1280, 720);
    }
    void cleanup() { app_.reset(); }

    void nvrtcIsFetchedOnlyWhenAsked() {
        const QTemporaryDir folder;
        const QString getter = folder.filePath("get");
        write_file(getter.toStdString(), "#!/bin/sh\ntouch \"$0.done\"\n");
        QFile::setPermissions(getter, QFile::ReadOwner | QFile::ExeOwner);
        const NvrtcOffer offer(app_->window, app_->workspace.compute, getter,
                               [] { return std::vector<DeviceInfo>(1, {.name = "T4", .wanted_nvrtc = 12}); });
        QTRY_VERIFY(app_->label("notice").startsWith("The T4 needs NVRTC"));
        QVERIFY(!QFile::exists(getter + ".done"));
        app_->window.findChild<QToolButton*>("offer")->click();
        QTRY_VERIFY(app_->label("notice").startsWith("NVRTC is installed"));
        QVERIFY(QFile::exists(getter + ".done"));
    }

    void theTextChoosesTheWorkspace() {
        App& app = *app_;
        QCOMPARE(app.tabs(), QStringList{"Start"});
        QCOMPARE(app.panels(), QStringList{"Equations"});
        QTRY_VERIFY(app.find<QPlainTextEdit>("Equations")->hasFocus());

        paste("var x, y in [-2, 2]\nx' = -x\ny' = -y\n");
        QCOMPARE(app.label("workspace"), "Dynamics");
        QCOMPARE(app.tabs(), (QStringList{"Portrait", "Time course", "3D", "Measures", "Examples"}));
        QCOMPARE(app.panels(), (QStringList{"As read", "Attractors", "Model", "Runs", "Solver",
                                            "Steady states", "Trajectories", "Variables"}));
        QCOMPARE(app.label("roots-headline"), "1 steady state, proved to be all");

        paste(decayText);
        QCOMPARE(app.label("workspace"), "Fit");
        QCOMPARE(app.tabs(), (QStringList{"Data and fit", "Basins", "Examples"}));
        QCOMPARE(app.panels(), (QStringList{"As read", "Model", "Runs", "Solver", "Variables"}));
        QCOMPARE(app.window.frontView()->accessibleName(), "Fit");

        app.type("x^2 = 2");
        app.settle();
        QCOMPARE(app.label("workspace"), "Solve");
        QVERIFY(app.plot()->isVisible() && app.find<QPlainTextEdit>("Equations")->hasFocus());
        QCOMPARE(app.results().roots.size(), 2U);
        QCOMPARE(app.window.size(), QSize(1280, 720));
    }

    void theStartPageOffersEachKindOfWork() {
        App& app = *app_;
        auto* kinds = app.find<QAbstractItemView>("Kinds of work");
        const QStringList titles{"Solve", "Fit", "Dynamics", "Compare methods"};
        for (int row = 0; row < titles.size(); ++row) {
            QCOMPARE(cell(kinds, row, 0), titles[row]);
            clickCell(kinds, row, 0);
            waitUntil([&] { return !app.workspace.document.isReading(); });
            QCOMPARE(app.label("workspace"), titles[row % 3]);
            QCOMPARE(app.window.nameOf(app.window.frontView()),
                     (QStringList{"basins", "Fit", "basins", "Compare"}[row]));
            app.press("Ctrl+N");
            QTRY_VERIFY(kinds->isVisible() && app.find<QPlainTextEdit>("Equations")->hasFocus());
        }
    }

    void theGalleryIsGroupedAndSearched() {
        App& app = *app_;
        QVERIFY(app.find<QAbstractItemView>("Examples: Fit")->model()->rowCount() >= 4);
        for (const char* group : {"Solve", "Fit", "Dynamics", "Compare methods"}) {
            const QAbstractItemModel& examples =
                *app.find<QAbstractItemView>(QString("Examples: ") + group)->model();
            for (int row = 0; row < examples.rowCount(); ++row) {
                QVERIFY(examples.index(row, 0).data(Qt::AccessibleDescriptionRole).toString().endsWith('.'));
                waitUntil([&] {
                    return !examples.index(row, 0).data(Qt::DecorationRole).value<QImage>().isNull();
                });
            }
        }
        app.enter("Search the examples", "orbit LAGRANGE");
        auto* found = app.find<QAbstractItemView>("Examples: Solve");
        QVERIFY(found->model()->rowCount() == 1 && !app.find("Examples: Dynamics")->isVisible());
        clickCell(found, 0, 0);
        app.settle();
        QVERIFY(app.plot()->isVisible() && app.results().roots.size() == 5);
    }

    void manyUnknownsAreAllInSightOverASliceThroughARoot() {
        App& app = *app_;
        app.open(read_file("tests/cases/literature/puma.eqs"));
        const auto* table = app.find<QTableView>("Root table");
        QVERIFY(table->columnViewportPosition(9) + table->columnWidth(9) <= table->viewport()->width());
        QCOMPARE(app.window.size(), QSize(1280, 720));
        const std::vector<Axis>& box = app.frame().scene.plane.box;
        QVERIFY(std::ranges::any_of(app.results().roots, [&](const Root& root) {
            return std::ranges::equal(std::span(root.x).subspan(2), std::span(box).subspan(2), {}, {},
                                      &Axis::low);
        }));
    }

    void solutionsThatAreNotIsolatedAreDrawnAsACurve_data() {
        QTest::addColumn<QString>("text");
        QTest::newRow("one equation") << "var x, y in [-2, 2]\nx^2 + y^2 = 1\n";
        QTest::newRow("the same twice")
            << "var x, y in [-2, 2]\nx^2 + y^2 = 1\n(x^2 + y^2 - 1)*(x + 5) = 0\n";
    }
    void solutionsThatAreNotIsolatedAreDrawnAsACurve() {
        QFETCH(QString, text);
        app_->open(text.toStdString());
        const auto& curves = app_->workspace.search.result()->curves;
        QCOMPARE(curves.size(), 1U);
        double length = 0;
        for (std::size_t point = 1; point < curves[0].size(); ++point) {
            const std::vector<double>& x = curves[0][point];
            QVERIFY(std::abs(std::hypot(x[0], x[1]) - 1) < 1e-9);
            length += std::hypot(x[0] - curves[0][point - 1][0], x[1] - curves[0][point - 1][1]);
        }
        QVERIFY(std::abs(length - 2 * std::numbers::pi) < 0.03);
        VERIFY_CONTAINS(app_->label("roots-explanation"), "Not proved");
        QVERIFY(app_->label("roots-explanation").size() < 80 &&
                app_->find("More about the results")->isVisible());
    }

    void theLegendHasOnlyWhatOccurs() {
        App& app = *app_;
        app.open("var x, y in [-2, 2]\nx = 1\ny + x = 0\n");
        QCOMPARE(app.find("Legend")->accessibleDescription(),
                 "each root has a colour, and darker means more steps");
        app.open("var x, y in [-2, 2]\nx = 3\ny + x = 0\n");
        QCOMPARE(app.find("Legend")->accessibleDescription(), "converged outside");
    }

    void adviceNamesControlsAndNoFlags_data() {
        QTest::addColumn<QString>("message");
        QTest::addColumn<QString>("shown");
        QTest::newRow("control") << "A longer --time-limit may prove more"
                                 << "A longer \"Time limit\" under Solver may prove more";
        QTest::newRow("reworded") << "It is not whole: ask for more with --starts."
                                  << "It is not whole: set more Starts under Solver.";
        QTest::newRow("bracket") << "some values (--csv and --json list all) differ"
                                 << "some values differ";
        QTest::newRow("clause") << "say which parameter to scan, as in --param a=0.5:2"
                                << "say which parameter to scan";
        QTest::newRow("sentence") << "It ended at 1.5. --csv gives all 9 points. Done."
                                  << "It ended at 1.5. Done.";
        QTest::newRow("the user's text") << "unexpected 'x--y'"
                                         << "unexpected 'x--y'";
    }
    void adviceNamesControlsAndNoFlags() {
        QFETCH(QString, message);
        QTEST(withoutFlags(message), "shown");
    }

    void whatWasReadIsTypeset() {
        QVERIFY(formulaOf("alpha").outline == formulaOf("α").outline);
        QVERIFY(formulaOf("x^2").ascent > formulaOf("x").ascent &&
                formulaOf("x^2").width < formulaOf("x*2").width);
        const Formula fraction = formulaOf("(a + b)/(a - b)");
        QVERIFY(fraction.descent > 2 * formulaOf("a").descent &&
                fraction.width < 1.2 * formulaOf("(a + b)").width);
        // A quotient binds from the left, and a power from the right.
        QVERIFY(formulaOf("a/b*c").outline != formulaOf("a/(b*c)").outline);
        QVERIFY(formulaOf("a*b/c").outline == formulaOf("(a*b)/c").outline);
        QVERIFY(formulaOf("a^b^c").outline == formulaOf("a^(b^c)").outline);
        for (const char* broken : {"((", "a/", "sum(k in", "x^", ")]", "u[", "-"})
            QVERIFY(formulaOf(broken).width >= 0);

        app_->open("param omega = 2\nx^2/omega = 1\n");
        const auto* reading = app_->use<QTextBrowser>("How the text was read");
        QTRY_VERIFY(reading->toPlainText().contains("ω = 2") && reading->toHtml().contains("<img"));
    }

    void aMinimumIsProvedOnRequest() {
        App& app = *app_;
        app.workspace.document.load({.setup = {.text = "var x in [-3, 3]\nminimize (x^2 - 1)^2 + x/4\n",
                                               .options = {.starts = 200}}});
        app.settle();
        QVERIFY(app.panels().contains("Minima") && !app.results().complete());
        app.click("Prove");
        app.settle();
        QVERIFY(app.results().complete() && app.results().minima.at(0).x[0] < -1);
        VERIFY_CONTAINS(app.label("roots-explanation"), "proved to be the global minimum");
    }

    void anUnknownWithNoRangeIsGivenNone() {
        App& app = *app_;
        app.open("x^2 = 400\n");
        auto* unknowns = app.use<QTableView>("Unknowns");
        QVERIFY(cell(unknowns, 0, 1) == "any" && cell(unknowns, 0, 2) == "any");
        editCell(unknowns, 0, 1, "0");
        QCOMPARE(app.text(), "x^2 = 400\n");
        editCell(unknowns, 0, 2, "50");
        app.settle();
        QCOMPARE(app.text(), "var x in [0, 50]\nx^2 = 400\n");
    }

    void aSliderCarriesWhatFollowsIt() {
        App& app = *app_;
        app.open("param a = 1 in [1, 9]\nparam b = 2*a\nvar x in [0, a]\nx^2 = b\n");
        QVERIFY(app.results().roots.empty() && !app.find<QSlider>("b")->isVisible());
        editCell(app.use<QTableView>("Unknowns"), 0, 1, "1/2");
        app.settle();
        QTest::keyClick(app.use<QSlider>("a"), Qt::Key_End);
        app.settle();
        QCOMPARE(app.text(), "param a = 9 in [1, 9]\nparam b = 2*a\nvar x in [1/2, a]\nx^2 = b\n");
        QCOMPARE(cell(app.find<QTableView>("Parameters"), 1, 2), "18");
        QCOMPARE(app.plot()->map().x.high, 9.0);
        QCOMPARE(app.results().roots.at(0).x[0], std::sqrt(18.0));
    }

    void aSliderPlaysToAndFroAsOneStep() {
        App& app = *app_;
        const std::string text = "var x in [0, 3]\nparam a = 3.9 in [0, 4]\nx^2 = a\n";
        app.open(text);
        const auto* slider = app.find<QSlider>("a");
        app.click("Play a");
        waitUntil([&] { return slider->value() == slider->maximum(); });
        waitUntil([&] { return slider->value() < 950; });
        app.click("Play a");
        app.settle();
        QVERIFY(app.results().roots.at(0).x[0] < std::sqrt(3.81));
        app.press("Ctrl+Z");
        QCOMPARE(app.text().toStdString(), text);
    }

    void undoCoversSettings() {
        App& app = *app_;
        Document& document = app.workspace.document;
        paste(cubicText);
        app.choose("Method", "Newton");
        app.enter("Seed", "7");
        QTest::keyClick(app.editor(), Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(document.options().seed != 7 && document.options().iteration.method == Method::newton);
        app.press("Ctrl+Z");
        QCOMPARE(app.find<QComboBox>("Method")->currentText(), "Automatic");
        QCOMPARE(app.text(), cubicText);
        app.press("Ctrl+Y");
        QCOMPARE(document.options().iteration.method, Method::newton);

        app.click("Filter");
        app.enter("Condition on the roots", "x > 0");
        app.settle();
        QCOMPARE(swatches().size(), 1);
        QTest::keyClick(app.editor(), Qt::Key_Z, Qt::ControlModifier);
        app.settle();
        QVERIFY(swatches().size() == 3 && app.find<QLineEdit>("Condition on the roots")->text().isEmpty());
    }

    void aProjectReopensAsItWasLeft() {
        App& app = *app_;
        // The two roots that come later take the later colours, which a fresh start would not give them.
        app.open("var x in [-3, 3]\nparam a = 5 in [-5, 5]\nx^3 - 3*x = a\n");
        app.workspace.document.setParameter("a", 0);
        app.settle();
        QTest::mouseClick(app.plot(), Qt::LeftButton, {}, app.pixelOf(-2.5, 1));
        auto* diagram = app.use<NavigablePlot>("Bifurcation diagram");
        app.settle();
        diagram->zoom(3);
        const QList<QColor> colours = swatches();
        const PlotMap zoomed = diagram->map();
        const std::vector<int> selection = app.workspace.selection.colours();
        const std::vector<double> start = app.workspace.paths.start();
        QVERIFY(colours.size() == 3 && selection.size() == 1 && start.size() == 1);

        const std::string bytes = write_project(app.workspace.document.snapshot());
        cleanup();
        init();
        app_->workspace.document.load(read_project(bytes, "saved"));
        app_->settle();
        diagram = app_->find<NavigablePlot>("Bifurcation diagram");
        waitUntil([&] { return !diagram->isAtHome(); });
        QVERIFY(diagram->isVisible() && diagram->map().x == zoomed.x && diagram->map().y == zoomed.y);
        QCOMPARE(swatches(), colours);
        QVERIFY(app_->find<QTableView>("Root table")->selectionModel()->isRowSelected(0));
        QCOMPARE(app_->workspace.paths.pinned()->trace.path.at(0).x, start);
        QVERIFY(!app_->window.isWindowModified());
    }

    void aDamagedWindowStateIsLeftAside() {
        Project project{.setup = {.text = cubicText}};
        project.window.json =
            R"({"main": {"tab": "none", "zooms": ["=", "Profile=1 2"], "colours": ["nan", "-4 1", "1e99 0 0"],
            "selection": 3, "path": "1 x", "path_method": "a:b:c", "trajectories": ["1"]}, "space": []})";
        app_->workspace.document.load(read_project(write_project(project), "saved"));
        app_->settle();
        QVERIFY(app_->plot()->isVisible() && swatches().size() == 3 && !app_->workspace.paths.pinned());
    }

    void aBatchHasItsResultsWhenItReopens() {
        App& app = *app_;
        const rootsweep::testing::Scratch folder;
        write_file(folder.file("rows.csv"), "a\n1\n8\n");
        app.open(cubicText);
        app.enter("Table", QString::fromStdString(folder.file("rows.csv")));
        app.settle();
        save_project(app.workspace.document.snapshot(), folder.file("batch.rsproj"));
        app.workspace.document.load({});
        app.workspace.document.load(load_document(folder.file("batch.rsproj")));
        app.settle();
        const auto* results = app.find<QTableView>("Batch results");
        QVERIFY(results->isVisible() && results->model()->rowCount() == 6);
    }

    void aParameterPlaneOpensOnTheTextsOwnIteration() {
        App& app = *app_;
        app.open(read_file("resources/examples/king-family.eqs"));
        app.use("Parameter plane");
        app.settle();
        QCOMPARE(app.find<QComboBox>("Method of the plane")->currentText(), "king");
        QCOMPARE(app.frame().scene.iteration.name, "king");
        QVERIFY(!app.window.isWindowModified());
    }
};

QTEST_MAIN(WorkspacesTest)
#include "workspaces_test.moc"
