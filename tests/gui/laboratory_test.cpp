// Experiments on methods, the tables, and what keeps the window calm.

#include <QClipboard>
#include <QHeaderView>
#include <QSpinBox>
#include <QTabWidget>
#include <QTableView>

#include "app_driver.hpp"
#include "gui/basins/compare_view.hpp"
#include "gui/models/text.hpp"
#include "gui/plot/chart.hpp"
#include "support/backends.hpp"

using namespace rootsweep;
using namespace rootsweep::gui;
using namespace rootsweep::gui::testing;

namespace {

const QString quintic = "complex z in [-2, 2] x [-2, 2]\nz^5 = 1\n";
constexpr auto wells = "var x, y in [-2, 2]\nx' = x - x^3\ny' = y - y^3\nshow r = x^2 + y^2\n";

Compute::EngineFactory engines() {
    return enginesOn(rootsweep::testing::current_backend());
}

QStringList copiedLines(App& app, QTableView* table) {
    QTest::keyClick(table, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(table, Qt::Key_C, Qt::ControlModifier);
    app.settle();
    return QApplication::clipboard()->text().trimmed().split('\n');
}

void replaceText(App& app, const QString& text) {
    app.workspace.document.replaceText(text.toStdString());
    app.settle();
}

}  // namespace

class LaboratoryTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { rootsweep::testing::add_backend_rows(); }
    void init() {
        useScratchSettings();
        rootsweep::testing::skip_unless_backend_works();
    }

    void theComparisonIsTheCommandLinesWhateverThePanes() {
        App app(engines(), quintic.toUtf8());
        app.press("Ctrl+2");
        app.settle();
        app.use<QSpinBox>("Starts a side")->setValue(100);
        app.settle();
        auto* table = app.find<QTableView>("Comparison of methods");
        const QString withTwo = cell(table, 0, 2);
        app.use<QSpinBox>("Number of panes")->setValue(3);
        app.choose("Method 3", "Halley");
        turnWheel(app.find<BasinPlot>("Comparison 1"), {100, 100}, 3);
        app.window.resize(1100, 700);
        app.settle();
        QCOMPARE(cell(table, 0, 2), withTwo);
        QVERIFY(app.window.findChild<CompareView*>()->status().contains(
            "100 x 100 starts over re(z) in [-2, 2]"));

        const Project saved = read_project(write_project(app.workspace.document.project()), "saved");
        const Task task{rootsweep::testing::engine, Problem(saved.setup.read("saved"))};
        Arguments arguments;
        arguments.add("compare", "true");
        const TextRows expected = static_cast<const BasinsReport&>(
                                      *run(read_request("basins", arguments, saved, task.problem, {}), task))
                                      .comparison(true);
        const QStringList lines = copiedLines(app, table);
        QCOMPARE(lines.size(), 4);
        for (const int row : {0, 1, 2, 3}) {
            for (const int column : {0, 1, 2, 3, 4, 7})
                QCOMPARE(lines[row].split('\t')[column], toQt(expected[row][column]));
        }
    }

    void aTypedIterationIsOfferedAndFollowedByName() {
        App app(engines(), quintic.toUtf8());
        app.settle();
        const QString line = "next slow: z = z - (z^5 - 1)/(10*z^4)\n";
        replaceText(app, quintic + line);
        app.click("Use the iteration slow");
        app.settle();
        QCOMPARE(app.frame().preparation.iteration.name, "slow");
        replaceText(app, quintic + QString(line).replace("slow", "half"));
        QCOMPARE(app.find<QComboBox>("Method")->currentText(), "half");
        replaceText(app, quintic);
        QCOMPARE(app.frame().preparation.iteration.method, Method::newton);
    }

    void aClickInTheParameterPlaneSetsTheParameter() {
        App app(
            engines(),
            "complex z in [-3, 3] x [-3, 3]\nparam a = 1 in [-2, 2] x [-2, 2]\nz^2 = a\nstart z = a + 1\n");
        app.settle();
        auto* plane = app.use<PicturePlot>("Parameter plane");
        app.settle();
        QVERIFY(plane->grab().toImage().pixelColor(plane->map().toPixel({1, 1}).toPoint()).saturation() >
                100);
        QTest::mouseClick(plane, Qt::LeftButton, {}, plane->map().toPixel({0, 1.9}).toPoint());
        app.settle();
        const std::span<const double> a = app.workspace.document.problem()->parameter_values();
        QVERIFY(std::abs(a[0]) < 0.03 && std::abs(a[1] - 1.9) < 0.03);
        QVERIFY(app.find<BasinPlot>("Basins at these parameters")->isVisible());
        QCOMPARE(app.frame().scene.revision, app.workspace.document.revision());
    }

    void rootsAreFilteredGroupedAndGivenInFull() {
        App app(engines(), wells);
        app.window.resize(1280, 720);
        app.settle();
        auto* table = app.use<QTableView>("Root table");
        for (const int column : {4, 5}) {
            const int left = table->columnViewportPosition(column);
            QVERIFY(!table->isColumnHidden(column) && left >= 0 &&
                    left + table->columnWidth(column) <= table->viewport()->width());
        }
        const auto rowsAfter = [&](const std::function<void()>& act) {
            act();
            app.settle();
            return table->model()->rowCount();
        };
        QCOMPARE(rowsAfter([&] { app.click("Filter"); }), 9);
        QCOMPARE(rowsAfter([&] { app.choose("Group by", "r"); }), 9);
        const int last = table->model()->columnCount() - 1;
        QCOMPARE((QStringList{cell(table, 0, last), cell(table, 1, last), cell(table, 5, last)}),
                 (QStringList{"0 (1 root)", "1 (4 roots)", "2 (4 roots)"}));
        QCOMPARE(rowsAfter([&] { app.enter("Condition on the roots", "r > 0.5 && x >= 0"); }), 5);
        QCOMPARE(rowsAfter([&] { QTest::keyClick(app.use("Stable only"), Qt::Key_Space); }), 2);
        QCOMPARE(copiedLines(app, table).size(), 3);
        clickCell(table, 0, 1);
        QVERIFY2(app.label("root-detail").contains("y = -1\nr = 2\n") &&
                     app.label("root-detail").contains("eigenvalues: -2, -2"),
                 qPrintable(app.label("root-detail")));
        QCOMPARE(rowsAfter([&] { app.enter("Condition on the roots", "w > 0"); }), 4);
        QVERIFY(app.label("roots-explanation").contains("left aside"));

        // In its basin's colour it would look hollow.
        app.workspace.selection.set({});
        QCOMPARE(app.colourAt(1, 1), markerInk);
    }

    void everyTableCopiesAllOfItself() {
        App app(engines(), "var x in [-2, 2]\nparam a = 1\nx^2 = a\nx = 0.1\n");
        app.press("Ctrl+T");
        app.settle();
        int tables = 0;
        for (QTableView* table : app.window.findChildren<QTableView*>()) {
            if (!table->isVisible() || table->model()->rowCount() == 0) continue;
            ++tables;
            const QStringList lines = copiedLines(app, table);
            QCOMPARE(lines.size(), table->model()->rowCount() + 1);
            QCOMPARE(lines[0].count('\t'), table->model()->columnCount() - 1);
        }
        QCOMPARE(tables, 4);
    }

    void tabsComeWithWhatTheTextCanUse() {
        App app(engines(), quintic.toUtf8());
        app.window.resize(1280, 720);
        app.settle();
        QVERIFY(app.plot()->map().rect.width() > 0.55 * 1280);
        QCOMPARE(app.tabs(), (QStringList{"Basins", "Compare", "Measures", "Examples"}));
        replaceText(app, "var u[1..3] in [0, 9]\nparam a = 2\nfor k in 1..3: u[k] = a*k");
        QCOMPARE(app.tabs(),
                 (QStringList{"Basins", "Compare", "Diagram", "Batch", "Measures", "Profile", "Examples"}));
        QVERIFY(app.use<PlotWidget>("Profile")->series().at(0).points ==
                (std::vector<QPointF>{{1, 2}, {2, 4}, {3, 6}}));
        QVERIFY(!app.find("Roots found against starts tried")->isVisible());
    }

    void aDeepZoomStaysBrightAndNamed() {
        App app(engines(), "complex z in [-2, 2] x [-2, 2]\nz^3 = 1\n");
        const double edge = -std::cbrt(0.5);
        app.workspace.document.setOptions(
            {.iteration = {.precision = Precision::double_, .max_iterations = 400}});
        app.workspace.document.setView(
            {.x = {"re(z)", Axis{edge - 1e-10, edge + 1e-10}}, .y = {"im(z)", Axis{-1e-10, 1e-10}}});
        app.settle();
        const QImage small = app.frame().image.scaled(1, 1, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
        QVERIFY(app.frame().shading.skipped > 50 && small.pixelColor(0, 0).value() > 100);
        QCOMPARE(axisTitle("x", {1.5 - 2e-10, 1.5 + 2e-10}), "(x − 1.5) / 1e-10");
        QCOMPARE(axisTitle("x", {-2, 2}), "x");
    }

    void whatIsOfAnotherSystemGoes() {
        App app(engines(), quintic.toUtf8());
        app.use("Outcomes");
        app.settle();
        QTest::mouseClick(app.plot(), Qt::LeftButton, {}, app.pixelOf(1.5, 0.1));
        replaceText(app, QString(quintic).replace("= 1", "= 2"));
        QVERIFY(app.workspace.paths.pinned() && !app.workspace.selection.isEmpty());

        app.press("Ctrl+2");
        app.use("Outcomes");
        replaceText(app, "complex z in [-2, 2] x [-2, 2]\nz^2 + z*1e-9 = 1\n");
        QVERIFY(!app.workspace.paths.pinned() && app.workspace.selection.isEmpty());
        const auto* histogram = app.find<PlotWidget>("Histogram of iterations");
        waitUntil([&] { return histogram->isVisible(); });
        QVERIFY(histogram->series().at(0).points.back().x() < 25);

        app.workspace.document.load({});
        app.settle();
        QCOMPARE(app.label("roots-headline"), "No equations yet");
    }

    void aDeletedRunComesBack() {
        App app(engines());
        app.settle();
        app.press("Ctrl+K");
        app.settle();
        app.click("Delete");
        QVERIFY(app.workspace.document.runs().empty());
        QTest::keyClick(app.find("Kept runs"), Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(app.workspace.document.runs().at(0).results.roots.size(), 3U);
    }

    void aLongPathIsDrawnToItsEnd() {
        App app(engines(), "var x, y in [-2, 2]\nx = 1.5\ny = 0\nnext x = x + 0.001, y = y\n");
        app.workspace.document.setOptions(
            {.iteration = {.method = Method::custom, .max_iterations = 2500}, .starts = 1});
        waitUntil([&] { return app.workspace.picture.latest() != nullptr; });
        app.workspace.paths.pin({-1.5, 1});
        waitUntil([&] { return app.workspace.paths.pinned() != nullptr; });
        const QImage picture = app.plot()->grab().toImage();
        const QPoint nearTheEnd = app.pixelOf(0.9, 1);
        QVERIFY(std::ranges::any_of(std::array{-1, 0, 1}, [&](int down) {
            return picture.pixelColor(nearTheEnd + QPoint(0, down)) == Qt::white;
        }));
    }

    void sharesAddUp() {
        QCOMPARE(
            (QStringList{percentText(0.999878), percentText(0.000122), percentText(1), percentText(0.5)}),
            (QStringList{"99.9878 %", "0.0122 %", "100 %", "50 %"}));
    }
};

QTEST_MAIN(LaboratoryTest)
#include "laboratory_test.moc"
