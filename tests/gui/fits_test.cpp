#include <QClipboard>
#include <QMimeData>

#include "app_driver.hpp"
#include "base/file.hpp"
#include "gui/fits/fit_plot.hpp"
#include "gui/widgets/table.hpp"
#include "support/files.hpp"

using namespace rootsweep;
using namespace rootsweep::gui;
using namespace rootsweep::gui::testing;

namespace {

void waitForFit(App& app) {
    waitUntil([&app] {
        const Workspace& workspace = app.workspace;
        return !workspace.document.isReading() && workspace.search.isSettled() &&
               (workspace.search.isCurrent() || !workspace.search.error().isEmpty());
    });
    QCoreApplication::processEvents();
}

FitPlot& curveOf(App& app) {
    return *static_cast<FitPlot*>(app.find<PlotWidget>("Data and model"));
}

void drop(App& app, const std::string& path) {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(QString::fromStdString(path))});
    QDragEnterEvent enter({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&app.window, &enter);
    QDropEvent release({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&app.window, &release);
    waitUntil([&app] { return app.text().startsWith("data "); });
}

}  // namespace

class FitsTest : public QObject {
    Q_OBJECT

private slots:
    void init() { useScratchSettings(); }

    void fitsADroppedTable() {
        const rootsweep::testing::Scratch folder;
        std::string table = "Time (s),Signal\n";
        for (int row = 0; row < 30; ++row)
            table += std::to_string(0.2 * row) + "," +
                     std::to_string(2 * std::sin(0.5 * row) + 0.2 * (row % 3 - 1)) + "\n";
        write_file(folder.file("run.csv"), table);
        App app(enginesOn(Backend::cpu));
        drop(app, folder.file("run.csv"));
        waitForFit(app);
        QVERIFY(curveOf(app).isVisible() && curveOf(app).series().at(0).points.size() == 30);

        app.workspace.document.replaceText(
            "data t = \"Time (s)\", Signal from \"run.csv\"\nvar a in [-5, 5]\nvar w in [0.5, 5]\nfit Signal "
            "= a*sin(w*t)");
        waitForFit(app);
        auto* estimates = app.find<QTableView>("Estimates");
        QVERIFY(cell(estimates, 1, 0) == "w" && std::abs(cell(estimates, 1, 1).toDouble() - 2.5) < 0.01);
        QVERIFY2(app.label("fit-headline").contains("28 degrees of freedom"),
                 qUtf8Printable(app.label("fit-headline")));

        const QPointF best = curveOf(app).series().at(1).points.at(200);
        clickCell(app.find<QTableView>("Minima"), 1, 1);
        QVERIFY(curveOf(app).series().at(1).points.at(200) != best &&
                app.label("fit-headline").startsWith("Minimum 2"));
        QCOMPARE(curveOf(app).series().at(1).colour,
                 QColor(root_colour(app.workspace.search.result()->colours.at(1))));
        curveOf(app).csvWriter()(folder.file("curve.csv"));
        QCOMPARE(std::ranges::count(read_file(folder.file("curve.csv")), '\n'), 31);

        // The best minimum's basin has its colour.
        app.window.reveal(app.plot());
        waitUntil([&app] {
            return app.workspace.picture.latest() && app.frame().scene.problem.system().objective &&
                   app.frame().isWhole();
        });
        const Fate* fate = app.frame().fateAt({2, 2.5});
        QVERIFY(fate != nullptr && fate->outcome == Outcome::root);
        QCOMPARE(app.frame().colours.at(fate->root), app.workspace.search.result()->colours.at(0));
        QCOMPARE(*read_project(write_project(app.workspace.document.project()), "p")
                      .setup.files.carried.at("run.csv"),
                 table);
    }

    void fitsPastedCells() {
        App app(enginesOn(Backend::cpu));
        QApplication::clipboard()->setText("0\t1\n1\t3\n2\t5,5\n");
        app.editor()->selectAll();
        app.editor()->paste();
        QVERIFY(app.text().startsWith("data x, y from \"pasted\"\n"));
        waitForFit(app);
        QCOMPARE(cell(app.find<QTableView>("Estimates"), 1, 1), "2.25");

        QApplication::clipboard()->setText("x\ty\n0\t1\n1\t4\n2\t7\n");
        app.editor()->paste();
        waitForFit(app);
        QCOMPARE(cell(app.find<QTableView>("Estimates"), 1, 1), "3");
    }
};

QTEST_MAIN(FitsTest)
#include "fits_test.moc"
