// Solutions that are functions, and cycles in the diagram.

#include <QCheckBox>
#include <numbers>

#include "app_driver.hpp"
#include "gui/studies/diagram_plot.hpp"
#include "gui/studies/diagram_view.hpp"

using namespace rootsweep;
using namespace rootsweep::gui;
using namespace rootsweep::gui::testing;

class ShapesTest : public QObject {
    Q_OBJECT

private slots:
    void init() { useScratchSettings(); }

    void aBoundaryValueProblemOpensOnItsProfiles() {
        App app(enginesOn(Backend::cpu), nullptr);
        app.open("time x in [0, pi]\nvar a in [0, 5]\ny'' = -a*y\ny(0) = 0\ny'(0) = 1\ny(pi) = 0");
        QCOMPARE(app.tabs(), (QStringList{"Profile", "Examples"}));
        const std::vector<Series>& lines = app.find<PlotWidget>("Profile")->series();
        QCOMPARE(lines.size(), std::size_t{2});
        for (const QPointF point : lines[1].points)
            QVERIFY(std::abs(point.y() - std::sin(2 * point.x()) / 2) < 1e-6);
    }

    void twoIndicesGiveAPictureOfEachRoot() {
        App app(enginesOn(Backend::cpu), nullptr);
        app.open(
            "var u[1..12, 1..12] in [-200, 200]\nvar w in [-2, 2]\nw^2 = 1\nfor i in 1..12, j in 1..12: "
            "u[i,j] = w*i*j");
        QCOMPARE(app.find<PlotWidget>("Solution over two indices")->panes().size(), 2);
        QVERIFY(!app.find<PlotWidget>("Profile")->isVisible());
    }

    void aClickOnAnUnstableCycleShowsItsOrbit() {
        App app(enginesOn(Backend::cpu),
                "var x, y in [-2, 2]\nparam a = -1 in [-1, 0.5]\nlet g = a + x^2 + y^2\nx' = g*x - y\ny' = "
                "g*y + x");
        app.settle();
        auto* view = app.use<DiagramView>("Diagram");
        app.use<QCheckBox>("Cycles")->click();
        waitUntil([&] {
            return view->result() != nullptr && !view->result()->report->diagram.cycle_branches.empty();
        });
        app.settle();
        auto* plot = app.find<PlotWidget>("Bifurcation diagram");
        const auto line = std::ranges::find(plot->series(), "unstable cycle", &Series::name);
        QVERIFY(line != plot->series().end() && line->style == Qt::DashLine);
        const QSize size = plot->size();
        QTest::mouseClick(plot, Qt::LeftButton, {}, plot->map().toPixel({-0.25, 0.5}).toPoint());
        QApplication::processEvents();
        QCOMPARE(plot->size(), size);
        auto* orbit = app.find<PlotWidget>("Cycle in a plane");
        QVERIFY(orbit->isVisible());
        for (const QPointF point : orbit->series().front().points)
            QVERIFY(std::abs(std::hypot(point.x(), point.y()) - 0.5) < 0.03);
        QVERIFY(std::abs(app.find<PlotWidget>("Cycle in time")->series().front().points.back().x() -
                         2 * std::numbers::pi) < 1e-6);
    }
};

QTEST_MAIN(ShapesTest)
#include "shapes_test.moc"
