// Takes the manual's pictures of the app. Run it from the project's root, with QT_QPA_PLATFORM=offscreen:
//
//   app_pictures docs/images [WIDTH HEIGHT [NAME...]]

#include <QCheckBox>
#include <QFile>
#include <QSpinBox>
#include <QTableView>

#include <QTabWidget>
#include <cstdio>

#include "../gui/app_driver.hpp"
#include "gui/files/figure_dialog.hpp"
#include "gui/shell/theme.hpp"

using namespace rootsweep;
using namespace rootsweep::gui;
using namespace rootsweep::gui::testing;

namespace {

void rest(App& app) {
    for (int round = 0; round < 2; ++round) {
        QTest::qWait(500);
        waitUntil([&] { return app.workspace.isSettled(); });
    }
}

void open(App& app, const QString& example, const Iteration& iteration = {}) {
    QFile file(":/resources/examples/" + example + ".eqs");
    if (!file.open(QIODevice::ReadOnly))
        throw std::runtime_error("there is no example " + example.toStdString());
    app.workspace.document.load(
        {.setup = {.text = file.readAll().toStdString(), .options = {.iteration = iteration}}});
    app.settle();
}

void tick(App& app, const QString& name) {
    app.use<QCheckBox>(name)->click();
}

/// Each sets the scene, and returns a window to show in place of the main one, or null.
const std::pair<const char*, QWidget* (*)(App&)> scenes[] = {
    {"app",
     [](App& app) -> QWidget* {
         open(app, "cubic");
         return nullptr;
     }},
    {"app-start",
     [](App& app) -> QWidget* {
         app.workspace.document.load({});
         return nullptr;
     }},
    {"app-gallery",
     [](App& app) -> QWidget* {
         app.press("Ctrl+G");
         app.enter("Search the examples", "dynamics");
         return nullptr;
     }},
    {"app-table",
     [](App& app) -> QWidget* {
         app.workspace.document.load(load_document("tests/cases/literature/puma.eqs"));
         app.settle();
         app.use("How the text was read");
         return nullptr;
     }},
    {"app-reading",
     [](App& app) -> QWidget* {
         app.open(
             "var x, theta in [-3, 3]\nparam alpha = 1.2 in [0, 2]\n"
             "sqrt(x^2 + theta^2)/(1 + alpha*cos(3*theta)^2) = 1 + x/4\n");
         app.use("How the text was read");
         return nullptr;
     }},
    {"app-time",
     [](App& app) -> QWidget* {
         open(app, "fitzhugh-nagumo", {.method = Method::flow});
         app.workspace.document.setParameter("b", 0.8);
         app.settle();
         for (const double v : {-1.5, 0.2, 1.8}) app.workspace.trajectories.add({v, 0.3 * v});
         app.press("Ctrl+2");
         app.use("Starts of the trajectories");
         return nullptr;
     }},
    {"app-space",
     [](App& app) -> QWidget* {
         Theme::of(true).apply();
         open(app, "lorenz-attractor", {.method = Method::flow});
         app.use("Phase space");
         return nullptr;
     }},
    {"app-path",
     [](App& app) -> QWidget* {
         Theme::of(true).apply();
         open(app, "lagrange-points");
         app.click("Zero Curves");
         rest(app);
         QTest::mouseClick(app.plot(), Qt::LeftButton, {}, app.pixelOf(1.2, -1.1));
         return nullptr;
     }},
    {"app-graph",
     [](App& app) -> QWidget* {
         open(app, "kepler");
         app.workspace.paths.pin({5.18});
         app.use("Outcomes");
         return nullptr;
     }},
    {"app-roots",
     [](App& app) -> QWidget* {
         app.workspace.document.load(
             {.setup = {.text =
                            "var u[1..8] in [-1.5, 1.5]\nparam d = 0.3 in [0, 1]\nlet u[0] = 0, u[9] = 0\n"
                            "for k in 1..8:\n  u[k]' = u[k] - u[k]^3 + d*(u[k-1] - 2*u[k] + u[k+1])\n"
                            "show size = sum(k in 1..8, u[k]^2)\n",
                        .options = {.starts = 200'000}}});
         app.settle();
         app.click("Filter");
         QTest::keyClick(app.use("Stable only"), Qt::Key_Space);
         app.choose("Group by", "size");
         app.settle();
         clickCell(app.use<QTableView>("Root table"), 0, 0);
         app.use<PlotWidget>("Profile");
         return nullptr;
     }},
    {"app-compare",
     [](App& app) -> QWidget* {
         open(app, "king-family");
         app.press("Ctrl+2");
         return nullptr;
     }},
    {"app-plane",
     [](App& app) -> QWidget* {
         open(app, "king-family");
         auto* plane = app.use<PicturePlot>("Parameter plane");
         QTest::mouseClick(plane, Qt::LeftButton, {}, plane->map().toPixel({-2.3, 0.1}).toPoint());
         return nullptr;
     }},
    {"app-figure",
     [](App& app) -> QWidget* {
         app.workspace.document.load(load_document("resources/examples/dose-response.eqs"));
         rest(app);
         FigureSettings settings{.font = "serif",
                                 .grid = false,
                                 .legend_place = LegendPlace::above,
                                 .letters = PanelLetters::bracketed};
         settings.setPane(0, {.x_label = "$c$ ($10^{-9}$ M)", .y_label = "$E/E_\\mathrm{max}$ (%)"});
         auto* dialog = new FigureDialog(&app.window, *app.window.frontPlot(), settings);
         dialog->findChild<QTabWidget*>()->setCurrentIndex(1);
         dialog->show();
         return dialog;
     }},
    {"app-fit",
     [](App& app) -> QWidget* {
         app.workspace.document.load(load_document("resources/examples/spectrum.eqs"));
         return nullptr;
     }},
    {"app-fit-groups",
     [](App& app) -> QWidget* {
         Theme::of(true).apply();
         app.workspace.document.load(load_document("resources/examples/dose-response.eqs"));
         return nullptr;
     }},
    {"app-fit-profiles",
     [](App& app) -> QWidget* {
         app.workspace.document.load(load_document("resources/examples/oral-doses.eqs"));
         app.settle();
         app.use<QTabWidget>("Fit's plots")->setCurrentIndex(3);
         return nullptr;
     }},
    {"app-fit-time",
     [](App& app) -> QWidget* {
         app.workspace.document.load(load_document("resources/examples/oral-doses.eqs"));
         return nullptr;
     }},
    {"tutorial-solve",
     [](App& app) -> QWidget* {
         app.open("x^2 + y^2 = 4\ny = exp(x) - 1\n");
         return nullptr;
     }},
    {"tutorial-compare",
     [](App& app) -> QWidget* {
         open(app, "chebyshev-method");
         app.press("Ctrl+2");
         return nullptr;
     }},
    {"tutorial-fit",
     [](App& app) -> QWidget* {
         app.workspace.document.load(load_document("resources/examples/enzyme.eqs"));
         return nullptr;
     }},
    {"flow-portrait",
     [](App& app) -> QWidget* {
         open(app, "josephson-junction", {.method = Method::flow});
         rest(app);
         for (const QPointF start :
              {QPointF(-2.8, -1.2), {-2.5, 3.6}, {2.8, -2.6}, {-1, -2.5}, {-2.8, 0.7}, {1.5, -1.6}})
             app.workspace.trajectories.add({start.x(), start.y()});
         return nullptr;
     }},
    {"flow-diagram",
     [](App& app) -> QWidget* {
         open(app, "fitzhugh-nagumo", {.method = Method::flow});
         app.workspace.document.setParameter("b", 0.8);
         app.use<PlotWidget>("Bifurcation diagram");
         return nullptr;
     }},
    {"flow-map",
     [](App& app) -> QWidget* {
         open(app, "predator-prey", {.method = Method::flow});
         app.use<PlotWidget>("Map of root counts");
         return nullptr;
     }},
    {"study-diagram",
     [](App& app) -> QWidget* {
         open(app, "isola");
         app.use<PlotWidget>("Bifurcation diagram");
         return nullptr;
     }},
    {"study-map",
     [](App& app) -> QWidget* {
         open(app, "budworm");
         app.use<PlotWidget>("Map of root counts");
         tick(app, "Stable");
         return nullptr;
     }},
    {"study-basins",
     [](App& app) -> QWidget* {
         open(app, "lorenz");
         app.use<PlotWidget>("Bifurcation diagram");
         tick(app, "Basins");
         return nullptr;
     }},
    {"study-measures",
     [](App& app) -> QWidget* {
         open(app, "cubic");
         app.use("Pixels a box");
         return nullptr;
     }},
    {"cycles",
     [](App& app) -> QWidget* {
         open(app, "hodgkin-huxley");
         app.use<PlotWidget>("Bifurcation diagram");
         // The table of roots would take half of the window.
         for (QDockWidget* panel : app.window.findChildren<QDockWidget*>()) {
             if (app.window.dockWidgetArea(panel) == Qt::TopDockWidgetArea) panel->hide();
         }
         tick(app, "Cycles");
         return nullptr;
     }},
};

}  // namespace

int main(int argc, char** argv) try {
    const QApplication application(argc, argv);
    const QStringList arguments = QApplication::arguments();
    if (arguments.size() < 2) throw std::runtime_error("name the folder for the pictures");
    for (const auto& [name, arrange] : scenes) {
        if (arguments.size() > 4 && !arguments.mid(4).contains(name)) continue;
        useScratchSettings();
        Theme::of(false).apply();
        App app(open_engine);
        app.window.resize(arguments.value(2, "1280").toInt(), arguments.value(3, "780").toInt());
        app.window.resetLayout();
        QWidget* other = arrange(app);
        rest(app);
        const QString path = arguments[1] + '/' + name + ".png";
        if (!(other != nullptr ? other : &app.window)->grab().save(path))
            throw std::runtime_error("cannot write " + path.toStdString());
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "app_pictures: %s\n", error.what());
    return 1;
}
