// A text with rates in the app: its basins, portrait, trajectories, studies and kept runs.

#include <QSlider>
#include <QTableView>

#include "app_driver.hpp"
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

        moveMouse(app.plot(), app.pixelOf(0.3, 1.5));
        waitUntil([&] { return app.find<PlotWidget>("Time course")->series().size() == 2; });
        QVERIFY(std::abs(app.find<PlotWidget>("Time course")->series()[0].points.back().y() - 1) < 0.01);
        QTest::mouseClick(app.plot(), Qt::LeftButton, {}, app.pixelOf(0.3, 1.5));
        waitUntil([&] { return app.workspace.paths.pinnedOrbit() != nullptr; });
        VERIFY_CONTAINS(app.label("path-verdict"), "steady state");

        QTest::keyClick(app.use<QSlider>("c"), Qt::Key_Home);
        settle();
        waitUntil([&] {
            return portrait.separatrices.empty() &&
                   app.workspace.paths.pinnedOrbit()->trajectory.path.back()[0] < -1;
        });
        QCOMPARE(basinCount(), 1U);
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
        QCOMPARE(app.find<PlotWidget>("Shares of the attractors")->series().front().points.front().y(),
                 100.0);

        const auto* map = app.use<PlotWidget>("Map of root counts");
        waitUntil([&] { return !map->series().empty() && map->series().back().name == "fold"; });
    }
};

QTEST_MAIN(FlowsTest)
#include "flows_test.moc"
