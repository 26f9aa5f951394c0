// A text with rates in the app: its portrait, trajectories, time course, view in space, studies and kept
// runs.

#include <QMenu>
#include <QSlider>
#include <QTableView>
#include <QToolButton>

#include "app_driver.hpp"
#include "gui/dynamics/inks.hpp"
#include "gui/dynamics/space_plot.hpp"
#include "gui/shell/theme.hpp"
#include "gui/studies/study_view.hpp"
#include "support/files.hpp"

using namespace rootsweep;
using namespace rootsweep::gui;
using namespace rootsweep::gui::testing;

namespace {

constexpr auto wells =
    "var x, y in [-2, 2]\nparam c = 0 in [-1, 1]\nparam d = 1 in [-1, 2]\nx' = c + d*x - x^3\ny' = -y\n";

}  // namespace

class FlowsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<App> app_;

    void settle() {
        waitUntil([this] { return !app_->workspace.document.isReading(); });
        app_->settle();
    }

    const std::vector<Trajectories::Traced>& traced() const { return app_->workspace.trajectories.traced(); }

    void clickAt(double x, double y) {
        QTest::mouseClick(app_->plot(), Qt::LeftButton, {}, app_->pixelOf(x, y));
        settle();
    }

    QColor swatch(int row) {
        return app_->find<QTableView>("Attractors")
            ->model()
            ->index(row, 0)
            .data(Qt::DecorationRole)
            .value<QColor>();
    }

    std::size_t basinCount() {
        return app_->frame().attractors.empty() ? app_->frame().marks.size()
                                                : app_->frame().attractors.size();
    }

private slots:
    void init() {
        useScratchSettings();
        app_ = std::make_unique<App>(enginesOn(Backend::cpu), nullptr);
        app_->workspace.document.load(read_document(wells, "wells.eqs"));
        settle();
    }
    void cleanup() { app_.reset(); }

    void aTextOpensOnItsFlowAndAProjectAsItWasSaved() {
        App& app = *app_;
        QVERIFY(isDynamical(app.frame().scene) && basinCount() == 2);
        QCOMPARE(app.frame().fateAt({0.2, 1})->root, app.frame().fateAt({1.9, -1})->root);
        QCOMPARE(cell(app.find<QTableView>("Attractors"), 1, 0), "x = 1, y = 0");
        VERIFY_CONTAINS(app.label("attractors-conclusion"), "not proved");

        app.click("Solver's basins");
        settle();
        QVERIFY(!isDynamical(app.frame().scene) && basinCount() == 3 && !app.find("Attractors")->isVisible());
        app.workspace.document.load(read_project(write_project(app.workspace.document.project()), "saved"));
        settle();
        QVERIFY(!isDynamical(app.frame().scene));

        app.workspace.document.replaceText(cubicText);
        settle();
        app.workspace.document.replaceText(wells);
        settle();
        QVERIFY(isDynamical(app.frame().scene));
        app.workspace.document.replaceText(cubicText);
        settle();
        QVERIFY(!isDynamical(app.frame().scene) && app.workspace.picture.error().isEmpty());
    }

    void thePortraitAndTheTrajectoryFollowTheSlider() {
        App& app = *app_;
        const Portrait& portrait = app.plot()->shownPortrait();
        waitUntil([&] { return portrait.separatrices.size() == 4; });
        QVERIFY(portrait.field.size() > 100 && app.plot()->shownZeroCurves().size() == 2);
        for (const QLineF& way : portrait.field) QVERIFY(way.dy() * way.y1() <= 0);
        QVERIFY(std::abs(portrait.separatrices[0].path.back()[0]) < 1e-6 &&
                std::abs(portrait.separatrices[0].path.back()[1]) > 2);

        const auto* course = app.find<PlotWidget>("Time course");
        QVERIFY(course->isVisible() && course->width() > app.window.width() / 2);
        moveMouse(app.plot(), app.pixelOf(-0.3, 1.5));
        settle();
        QVERIFY(course->series().size() == 2 && std::abs(course->series()[0].points.back().y() + 1) < 0.01);
        clickAt(0.3, 1.5);
        QVERIFY(traced().size() == 1 && std::abs(traced()[0].report->trajectory.path.back()[0] - 1) < 0.01);

        QTest::keyClick(app.use<QSlider>("c"), Qt::Key_Home);
        settle();
        waitUntil([&] {
            return portrait.separatrices.empty() && traced()[0].report->trajectory.path.back()[0] < -1;
        });
        QCOMPARE(basinCount(), 1U);
    }

    void eachClickAddsATrajectoryInItsAttractorsColour() {
        App& app = *app_;
        for (const double x : {-1.7, -0.4, 0.4, 1.7}) clickAt(x, 1.5);
        QCOMPARE(traced().size(), 4U);
        for (int row = 0; row < 4; ++row)
            QCOMPARE(QColor(root_colour(traced()[row].colour)), swatch(row / 2));
        QVERIFY(swatch(0) != swatch(1));

        // The basin is a light tint of that colour, and without it the ground is plain.
        app.click("Phase Portrait");
        settle();
        const QColor tint = app.colourAt(1.5, -1.5);
        QVERIFY(tint.lightness() > 215 && std::abs(tint.hue() - swatch(1).hue()) < 8);
        QTest::keyClick(app.use("Tint the basins"), Qt::Key_Space);
        settle();
        QCOMPARE(app.colourAt(1.5, -1.5), Theme::current().surface);

        auto* starts = app.use<QTableView>("Starts of the trajectories");
        editCell(starts, 0, 1, "1/2");
        settle();
        QCOMPARE(cell(starts, 0, 3), "x = 1, y = 0");
        app.click("Remove the selected trajectories");
        settle();
        QCOMPARE(traced().size(), 3U);
        app.reopen();
        QVERIFY(traced().size() == 3 && traced()[0].start[0] < 0 && app.frame().scene.isBare);
    }

    void theTimeCourseHasTheChosenVariables() {
        App& app = *app_;
        app.open("var x = 2 in [-3, 3]\nvar y = 1 in [-3, 3]\nx' = -x\ny' = -2*y\nshow product = x*y\n");
        app.press("Ctrl+2");
        app.enter("Duration", "3");
        QMenu* menu = app.find<QToolButton>("Variables in time")->menu();
        for (const int entry : {2, 1}) {
            emit menu->aboutToShow();
            menu->actions().at(entry)->trigger();
        }
        settle();
        const auto* product = app.find<PlotWidget>("Time course 2");
        QCOMPARE(product->yLabel(), "product");
        QCOMPARE(product->series().at(0).points.back().x(), 3.0);
        for (const QPointF point : product->series()[0].points)
            QVERIFY(std::abs(point.y() - 2 * std::exp(-3 * point.x())) < 1e-6);

        QTest::keyClick(app.use("One plot"), Qt::Key_Space);
        QCOMPARE(app.find<PlotWidget>("Time course 1")->series().at(1).name, "product");
        app.enter("Duration", "-1");
        VERIFY_CONTAINS(app.label("time-note"), "not changed");
    }

    void chaosHasOneColourAndTurnsInSpace() {
        App& app = *app_;
        Project lorenz = load_document("resources/examples/lorenz-attractor.eqs");
        lorenz.setup.options.starts = 500;
        app.window.resize(900, 600);
        app.workspace.document.load(lorenz);
        settle();
        const Attractor& chaos = app.frame().attractors.at(0);
        QCOMPARE(chaos.kind, Attractor::Kind::other);
        const int colour = app.frame().colours.at(chaos.id);
        QCOMPARE(swatch(0), QColor(root_colour(colour)));
        QCOMPARE(traced().at(0).colour, colour);
        QVERIFY(app.colourAt(-21, 3).lightness() > attractorInk(colour).lightness() + 50);

        auto* space = app.use<SpacePlot>("Phase space");
        QVERIFY(space->threads().at(0).points.size() > 1000 && space->threads().at(1).colour == colour);
        const SpacePlot::Point low{0, 0, 10};
        const SpacePlot::Point high{0, 0, 40};
        const SpacePlot::Point wing{15, 15, 35};
        const QPointF before = space->pixelOf(wing);
        drag(space, {100, 100}, {400, 120});
        QVERIFY(QLineF(before, space->pixelOf(wing)).length() > 50);
        QVERIFY(space->pixelOf(low).x() == space->pixelOf(high).x() &&
                space->pixelOf(high).y() < space->pixelOf(low).y());
        const Viewpoint turned = space->viewpoint();
        app.reopen();
        QVERIFY(space->isVisible() && space->viewpoint() == turned);
    }

    void aModelWithInitialValuesOpensOnItsTimeCourse() {
        App& app = *app_;
        app.workspace.document.load({});
        app.open("time t in [0, 2]\nx(0) = 3\nx' = -x\n");
        const auto* course = app.find<PlotWidget>("Time course 1");
        QVERIFY(course->isVisible() && course->series().at(0).points.back().x() == 2);
        QVERIFY(std::abs(course->series()[0].points.back().y() - 3 * std::exp(-2)) < 1e-6);
    }

    void thePlotsHoldTheOrbitFromItsOwnStart() {
        App& app = *app_;
        app.open("time t in [1900, 1907]\nx' = y\ny' = -36*x\nx(1900) = 5\ny(1900) = 0\n");
        QVERIFY(app.workspace.document.problem()->ranges()[1].high.value >= 30);
        app.press("Ctrl+2");
        const auto* course = app.find<PlotWidget>("Time course 1");
        QVERIFY(course->figureRanges(false).first.low > 1899 &&
                course->series().at(0).points.back().x() == 1907);
    }

    void aFlowWithNoAttractorsStillHasItsTrajectories() {
        App& app = *app_;
        app.open("time t\nvar x = 0 in [-2, 2]\nx' = cos(t) + cos(sqrt(2)*t)\n");
        QCOMPARE(app.label("workspace"), "Dynamics");
        QVERIFY(!app.panels().contains("Attractors") && !app.panels().contains("Steady states"));
        app.press("Ctrl+2");
        app.enter("Duration", "5");
        settle();
        const double end = std::sin(5) + std::sin(5 * std::sqrt(2)) / std::sqrt(2);
        QVERIFY(std::abs(traced().at(0).report->trajectory.path.back()[0] - end) < 1e-6);
    }

    void studiesAndKeptRunsHaveTheAttractors() {
        App& app = *app_;
        app.press("Ctrl+K");
        waitUntil([&] { return !app.workspace.document.runs().empty(); });
        const Project saved = read_project(write_project(app.workspace.document.project()), "saved");
        QVERIFY(saved.runs[0].census->attractors.size() == 2 && !saved.runs[0].thumbnail.empty());

        const auto* shares = app.use<QTableView>("Basin shares");
        waitUntil([&] { return cell(shares, 1, 1) == "50.00 %"; });
        QCOMPARE(cell(shares, 0, 0), "x = -1, y = 0");

        app.use<PlotWidget>("Bifurcation diagram");
        waitUntil([&] {
            return app.workspace.compute.isIdle() &&
                   app.find<PlotWidget>("Shares of the attractors")->isVisible();
        });
        const std::vector<Series>& tracks = app.find<PlotWidget>("Shares of the attractors")->series();
        QCOMPARE(tracks.front().points.front().y(), 100.0);
        QVERIFY(tracks.at(0).colour == swatch(0) && tracks.at(1).colour == swatch(1));

        const auto* map = app.use<PlotWidget>("Map of root counts");
        waitUntil([&] { return !map->series().empty() && map->series().back().name == "fold"; });
    }
};

QTEST_MAIN(FlowsTest)
#include "flows_test.moc"
