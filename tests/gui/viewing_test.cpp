#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QHeaderView>
#include <QSlider>
#include <QSpinBox>
#include <QTableView>

#include "app_driver.hpp"
#include "gui/basins/compare_view.hpp"
#include "support/backends.hpp"

using namespace rootsweep;
using namespace rootsweep::gui;
using namespace rootsweep::gui::testing;

namespace {

Compute::EngineFactory engines() {
    return enginesOn(rootsweep::testing::current_backend());
}

double widthOf(const Axis& axis) {
    return axis.high - axis.low;
}

}  // namespace

/// Seeing and experimenting.
class ViewingTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { rootsweep::testing::add_backend_rows(); }
    void init() {
        useScratchSettings();
        rootsweep::testing::skip_unless_backend_works();
    }

    void theViewMovesLikeAMap() {
        App app(engines());
        app.settle();
        BasinPlot* plot = app.use<BasinPlot>("Basins");
        const PlotMap home = plot->map();
        const QPoint cursor = app.pixelOf(-1, 0.5);
        turnWheel(plot, cursor, 3);
        QCOMPARE(widthOf(plot->map().x), widthOf(home.x) / std::pow(1.25, 3));
        QVERIFY(QLineF(plot->map().toPixel(home.toData(cursor)), cursor).length() < 1e-6);
        // No event has been handled since, so this is the old picture in its new place.
        QVERIFY(!app.workspace.picture.isComplete());
        QVERIFY(app.colourAt(-1, 1).saturation() > 100);

        const PlotMap zoomed = plot->map();
        drag(plot, cursor, cursor + QPoint(60, 40));
        QVERIFY(QLineF(plot->map().toPixel(zoomed.toData(cursor)), cursor + QPoint(60, 40)).length() < 1e-6);
        const PlotMap panned = plot->map();
        drag(plot, cursor, cursor + QPoint(100, 20), Qt::ShiftModifier);
        QCOMPARE(plot->map().x.low, panned.toData(cursor).x());
        QCOMPARE(plot->map().x.high, panned.toData(cursor + QPoint(100, 20)).x());
        app.settle();
        QVERIFY(acrossOf(app.frame().scene.plane) == plot->map().x);

        app.press("Alt+Left");
        QVERIFY(plot->map().x == panned.x);
        QTest::keyClick(plot, Qt::Key_Right);
        QVERIFY(plot->map().x.low > panned.x.low);
        app.press("Ctrl+0");
        QVERIFY(plot->map().x == home.x && plot->map().y == home.y);
    }

    void thePictureFillsInAndIsSmoothedWhenIdle() {
        App app(engines());
        FramePointer full;
        bool sawCoarse = false;
        connect(&app.workspace.picture, &BasinRenderer::changed, &app.window, [&] {
            const FramePointer& frame = app.workspace.picture.latest();
            if (frame && frame->quality == Frame::Quality::full) full = frame;
            sawCoarse |= frame && frame->quality == Frame::Quality::coarse;
        });
        app.enter("Iteration limit", "99");
        waitUntil([&] { return app.workspace.isSettled(); });
        QVERIFY(sawCoarse && full);
        QCOMPARE(app.frame().quality, Frame::Quality::smooth);
        QCOMPARE(app.frame().image.size(),
                 (app.plot()->map().rect.size() * app.plot()->devicePixelRatio()).toSize());
        QVERIFY(app.frame().image != full->image);
    }

    void itSaysWhenTheZoomOutrunsThePrecision() {
        App app(engines());
        app.choose("Precision", "Single");
        app.settle();
        const auto warningsAfter = [&](int notches) {
            for (int notch = 0; notch < notches; ++notch) turnWheel(app.plot(), app.pixelOf(1.5, 1.5), 1);
            app.settle();
            return app.plot()->warnings().join(' ');
        };
        QCOMPARE(warningsAfter(20), "");
        QVERIFY(warningsAfter(40).contains("limit of single precision"));
        app.choose("Precision", "Double");
        QCOMPARE(warningsAfter(0), "");
        QVERIFY(warningsAfter(200).contains("limit of double precision"));
        QVERIFY(app.workspace.picture.isComplete());
    }

    void eachColouringHasItsPictureAndLegend() {
        App app(engines());
        QSet<QRgb> colours;
        for (const auto& [choice, legend] : {std::pair{"By root", "each root has a colour"},
                                             {"By iterations", "8 steps"},
                                             {"By residual", "1e-8"},
                                             {"By cause of failure", "reached a root"}}) {
            app.settle();
            app.choose("Colouring", choice);
            app.settle();
            colours.insert(app.colourAt(1.5, 0.3).rgb());
            QVERIFY(app.find("Legend")->accessibleDescription().contains(legend));
        }
        QCOMPARE(colours.size(), 4);
        QCOMPARE(app.colourAt(1.5, 0.3).rgb(), outcome_colour(Outcome::root));
    }

    void zeroCurvesFollowTheEquationsAndSkipPoles() {
        App app(engines(), "var x in [-2, 2]\nvar y in [-2, 2]\nx^2 + y^2 = 2\n1/(x - 0.3) = 1\n");
        app.settle();
        app.click("Zero Curves");
        app.settle();
        const auto& curves = app.plot()->shownZeroCurves();
        QVERIFY(curves.size() == 2 && curves[0].size() > 100 && curves[1].size() > 50);
        for (const QLineF& line : curves[0])
            QVERIFY(std::abs(std::hypot(line.x1(), line.y1()) - std::sqrt(2.0)) < 1e-4);
        for (const QLineF& line : curves[1]) QVERIFY(std::abs(line.x1() - 1.3) < 1e-4);
    }

    void theCursorHasAPathAndAClickPinsIt() {
        App app(engines());
        app.settle();
        const QPoint pixel = app.pixelOf(1.8, 0.4);
        moveMouse(app.plot(), pixel);
        app.settle();
        QCOMPARE(app.workspace.paths.hovered().at(0).x[0], app.plot()->map().toData(pixel).x());
        QVERIFY(app.label("readout").contains("reached a root"));

        QTest::mouseClick(app.plot(), Qt::LeftButton, {}, pixel);
        app.settle();
        QVERIFY(app.label("path-verdict").startsWith("Newton: reached a root"));
        const auto* iterates = app.find<QTableView>("Iterates");
        QTRY_VERIFY(!iterates->visibleRegion().isEmpty());
        QCOMPARE(cell(iterates, iterates->model()->rowCount() - 1, 1), "1");
        const std::vector<QPointF>& residuals =
            app.find<PlotWidget>("Residual against step")->series().at(0).points;
        QVERIFY(residuals.front().y() > 1 && residuals.back().y() < 1e-6);
        app.click("Unpin");
        QCOMPARE(iterates->model()->rowCount(), 0);
    }

    void oneUnknownHasAGraphAndAComplexOneAPlane() {
        App app(engines(), "var x in [-2, 2]\nx^3 = x\n");
        app.settle();
        QCOMPARE(app.frame().image.height(), 1);
        for (const QPointF& point : app.plot()->series().at(0).points)
            QVERIFY(std::abs(point.y() - (std::pow(point.x(), 3) - point.x())) < 1e-12);
        const double strip = valueAt(app.plot()->map().y, 0.02);
        QVERIFY(std::abs(app.colourAt(-1.5, strip).hue() - app.colourAt(1.5, strip).hue()) > 20);

        app.type("complex z in [-2, 2] x [-2, 2]\nz^3 = 1");
        app.settle();
        QVERIFY(app.plot()->series().empty() && app.frame().image.height() > 100);
        QCOMPARE(cell(app.find<QTableView>("Root table"), 1, 1), "-0.5 + 0.8660254038i");
    }

    void moreUnknownsAreSliced() {
        App app(engines(),
                "var x in [-3, 3]\nvar y in [-3, 3]\nvar z in [-3, 3]\nx^2 = 1\ny = x*z\nz^2 = 4\n");
        app.settle();
        QTest::keyClick(app.use<QSlider>("Slice at z"), Qt::Key_End);
        app.settle();
        QCOMPARE(app.frame().scene.plane.box[2].low, 3.0);
        QCOMPARE(app.frame().marks.size(), 2U);
        auto* table = app.find<QTableView>("Root table");
        QCOMPARE(table->model()->rowCount(), 4);

        app.choose("Vertical axis", "z");
        clickCell(table, 0, 1);
        app.click("Slice");
        app.settle();
        QCOMPARE(app.frame().scene.plane.y_axis, 2);
        QCOMPARE(app.frame().scene.plane.box[1].low, -2.0);
    }

    void theRootTableSortsCopiesAndSharesItsSelection() {
        App app(engines(), (QString(cubicText) + "let r = x - y\nshow r\n").toUtf8());
        auto* table = app.use<QTableView>("Root table");
        const QAbstractItemModelTester tester(table->model());
        app.settle();
        QTest::mouseClick(app.plot(), Qt::LeftButton, {}, app.pixelOf(-0.5, 0.866));
        QVERIFY(table->selectionModel()->isRowSelected(1));
        QVERIFY(app.label("roots-explanation").contains("exactly one root"));

        QHeaderView* header = table->horizontalHeader();
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                          {header->sectionViewportPosition(3) + 15, 8});
        app.settle();
        QCOMPARE(cell(table, 0, 3), "-1.366025404");
        QVERIFY(table->selectionModel()->isRowSelected(0) && !table->selectionModel()->isRowSelected(1));

        const QColor unselected = app.plot()->grab().toImage().pixelColor(app.pixelOf(1, 0) + QPoint(12, 0));
        clickCell(table, 2, 1);
        QVERIFY(app.plot()->grab().toImage().pixelColor(app.pixelOf(1, 0) + QPoint(12, 0)) != unselected);
        QTest::keyClick(table, Qt::Key_C, Qt::ControlModifier);
        app.settle();
        const QStringList lines = QApplication::clipboard()->text().trimmed().split('\n');
        QCOMPARE(lines.size(), 2);
        QVERIFY(lines[0].startsWith("x\ty\tr\tstatus") && lines[1].startsWith("1\t0\t1\tcertified"));
    }

    void aProofShadesWhatIsUndecided() {
        App app(engines(), "var x in [-2, 2]\nvar y in [-2, 2]\nx^2 = 0\ny = 1\n");
        app.enter("Starts", "1000");
        app.settle();
        app.press("Ctrl+Shift+R");
        const QColor before = app.colourAt(0, 1);
        app.click("Prove");
        QVERIFY(app.find("Share of the box that is decided")->isVisible());
        app.settle();
        QVERIFY(!app.results().complete() && !app.results().proof->undecided.empty());
        QVERIFY(app.colourAt(0, 1).red() > before.red() + 30);

        app.workspace.document.load({.setup = {.text = cubicText, .options = {.starts = 1}}});
        app.settle();
        QVERIFY(app.results().roots.size() < 3);
        app.press("F6");
        app.settle();
        QCOMPARE(app.label("roots-headline"), "3 roots, proved to be all");
        // Keep saves this sentence.
        QCOMPARE(app.results().conclusion, "Proved complete: the box holds no other root.");
        QCOMPARE(app.results().tally.starts, std::uint64_t{1});
    }

    void statisticsCountTheRun() {
        App app(engines());
        app.enter("Iteration limit", "6");
        app.enter("Starts", "1e5");
        app.use("Outcomes");
        waitUntil([&] { return app.find<PlotWidget>("Histogram of iterations")->isVisible(); });
        app.settle();
        QVERIFY(app.find("Outcomes")->accessibleDescription().contains("ran out of iterations"));
        double percent = 0;
        for (const QPointF& bar : app.find<PlotWidget>("Histogram of iterations")->series().at(0).points)
            percent += bar.y();
        const Task task{rootsweep::testing::engine, app.frame().scene.problem,
                        app.workspace.document.options()};
        const Tally grid =
            static_cast<const BasinsReport&>(*run(BasinsRequest{.size = "256"}, task)).summary.tally;
        QCOMPARE(percent, 100 * share_of(grid.outcomes[0], grid.starts));
        QCOMPARE(app.find<PlotWidget>("Roots found against starts tried")->series().at(0).points.back(),
                 QPointF(1e5, 3));
    }

    void stopKeepsWhatWasFound() {
        App app(engines());
        app.enter("Starts", "1e15");
        waitUntil([&] { return app.workspace.search.isCurrent() && app.results().roots.size() == 3; });
        QTRY_VERIFY(app.label("activity").contains("Searching"));
        app.press("Esc");
        app.settle();
        QCOMPARE(app.results().ending, Ending::interrupted);
        QCOMPARE(app.find<QTableView>("Root table")->model()->rowCount(), 3);
    }

    void methodsAreComparedSideBySide() {
        App app(engines(), "complex z in [-2, 2] x [-2, 2]\nz^3 = 1\nnext z = z - (z^3 - 1)/(3*z^2)\n");
        app.press("Ctrl+2");
        QTest::keyClick(app.use<QSpinBox>("Number of panes"), Qt::Key_Up);
        app.choose("Method 3", "Your 'next' lines");
        app.choose("Method 2", "Halley");
        auto* first = app.find<BasinPlot>("Comparison 1");
        const PlotMap home = first->map();
        turnWheel(app.find<BasinPlot>("Comparison 3"), home.rect.center().toPoint(), 2);
        QVERIFY(widthOf(first->map().x) < 0.7 * widthOf(home.x));
        waitUntil([&] {
            return app.workspace.compute.isIdle() && app.window.findChild<CompareView*>()->isSettled();
        });

        const auto* table = app.find<QTableView>("Comparison of methods");
        QCOMPARE(cell(table, 1, 0), "halley");
        const double newtonSteps = cell(table, 0, 2).toDouble();
        QVERIFY(cell(table, 1, 2).toDouble() > 1 && cell(table, 1, 2).toDouble() < newtonSteps - 1);
        QVERIFY(std::abs(cell(table, 2, 2).toDouble() - newtonSteps) < 1.5);
    }

    void aRootKeepsItsColourAsOthersComeAndGo() {
        const Problem problem(read_system("x = 0"));
        RootColours colours;
        std::uint64_t revision = 0;
        const auto coloursOf = [&](const std::vector<double>& places) {
            std::vector<Basin> roots(places.size());
            for (int id = 0; id < std::ssize(places); ++id) roots[id] = {.id = id, .x = {places[id]}};
            return colours.assign(++revision, problem, roots);
        };
        QCOMPARE(coloursOf({-5, 0, 5}), (std::vector{0, 1, 2}));
        QCOMPARE(coloursOf({5.5, -4.5}), (std::vector{2, 0}));
        QCOMPARE(coloursOf({9, 6, 0.5, -4}), (std::vector{3, 2, 1, 0}));
    }
};

QTEST_MAIN(ViewingTest)
#include "viewing_test.moc"
