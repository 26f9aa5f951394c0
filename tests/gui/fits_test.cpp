// The jobs of a fit, done as a user would.

#include <fmt/core.h>
#include <QDialogButtonBox>
#include <QMimeData>
#include <QTabWidget>
#include <QToolButton>
#include <QXmlStreamReader>

#include "app_driver.hpp"
#include "file_dialogs.hpp"
#include "gui/files/figure.hpp"
#include "gui/fits/fit_plot.hpp"
#include "gui/fits/models/model_library.hpp"
#include "gui/plot/math_text.hpp"
#include "gui/shell/theme.hpp"
#include "gui/widgets/table.hpp"
#include "support/program.hpp"

using namespace rootsweep;
using namespace rootsweep::gui;
using namespace rootsweep::gui::testing;

namespace {

void waitForFit(App& app) {
    waitUntil([&app] {
        const Workspace& workspace = app.workspace;
        return !workspace.document.isReading() && workspace.search.isSettled() &&
               workspace.compute.isIdle() &&
               (workspace.search.isCurrent() || !workspace.search.error().isEmpty());
    });
    QCoreApplication::processEvents();
}

NavigablePlot& curveOf(App& app) {
    return *app.find<NavigablePlot>("Data and model");
}

/// A few starts on the built-in kernel serve these tests, and spare them a compile each.
class FitApp : public App {
public:
    FitApp() : App([](const DeviceChoice&) { return open_builtin_engine(); }, nullptr) {}

    void open(Project project) {
        project.setup.options.starts = 200;
        workspace.document.load(project);
        waitForFit(*this);
    }
    void open(const std::string& text, const std::string& table) {
        open({.setup = {.text = text,
                        .files = {.carried = {{"t", std::make_shared<const std::string>(table)}}}}});
    }
    void openExample(const std::string& name) { open(load_document("resources/examples/" + name + ".eqs")); }

    /// Of the estimates, by its name.
    int row(const QString& name) {
        const auto* table = find<QTableView>("Estimates");
        int at = 0;
        while (at < table->model()->rowCount() && cell(table, at, 0) != name) ++at;
        return at;
    }
    QString estimate(const QString& name) { return cell(find<QTableView>("Estimates"), row(name), 1); }
    double value(const QString& name) { return estimate(name).section(' ', 0, 0).toDouble(); }
    void pick(const QString& button, const QString& entry) {
        for (const QMenu* menu : find(button)->parentWidget()->findChildren<QMenu*>()) {
            for (QAction* action : menu->actions()) {
                if (action->text().remove('&') == entry) action->trigger();
            }
        }
        waitForFit(*this);
    }
    Figure figure(const FigureSettings& settings) {
        Figure made;
        composeFigure(curveOf(*this), settings, QSize(800, 700),
                      [&made](const Figure& done) { made = done; });
        return made;
    }
};

/// The first with this name in the legend.
Series seriesOf(App& app, const QString& name) {
    const std::vector<Series>& all = curveOf(app).series();
    const auto found = std::ranges::find(all, name, &Series::name);
    return found == all.end() ? Series() : *found;
}

QStringList textsIn(const QByteArray& svg) {
    QStringList texts;
    for (QXmlStreamReader xml(svg); !xml.atEnd();) {
        if (xml.readNext() == QXmlStreamReader::StartElement && xml.name() == u"text")
            texts << xml.readElementText();
    }
    return texts;
}

dialogs::Answer chooseRoles(const QMap<QString, QString>& choices) {
    return [choices](QWidget& dialog) {
        for (QComboBox* choice : dialog.findChildren<QComboBox*>()) {
            if (!choices.contains(choice->accessibleName())) continue;
            choice->setCurrentText(choices[choice->accessibleName()]);
            emit choice->activated(choice->currentIndex());
        }
        QTest::mouseClick(dialog.findChild<QDialogButtonBox*>()->buttons().front(), Qt::LeftButton);
    };
}

constexpr auto lineText = "data x, y from \"t\"\nvar a, b\nfit y = a + b*x\n";
constexpr auto lineTable = "x,y\n0,1.1\n1,2.9\n2,5.1\n3,12\n4,9.1\n5,10.9\n";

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
    void init() {
        useScratchSettings();
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    }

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
        QVERIFY(cell(estimates, 1, 0) == "w" &&
                std::abs(cell(estimates, 1, 1).section(' ', 0, 0).toDouble() - 2.5) < 0.01);
        QVERIFY(cell(estimates, 1, 1).contains(" ± 0.00"));

        const QPointF best = curveOf(app).series().at(1).points.at(200);
        clickCell(app.find<QTableView>("Minima"), 1, 1);
        waitForFit(app);
        QVERIFY(curveOf(app).series().at(1).points.at(200) != best &&
                app.label("fit-headline").startsWith("Minimum 2"));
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
        QCOMPARE(cell(app.find<QTableView>("Estimates"), 1, 1), "2.25 ± 0.14");

        QApplication::clipboard()->setText("x\ty\n0\t1\n1\t4\n2\t7\n");
        app.editor()->paste();
        waitForFit(app);
        QCOMPARE(cell(app.find<QTableView>("Estimates"), 1, 1), "3");
    }

    void loadsDataAndChoosesColumnsAndModels() {
        const rootsweep::testing::Scratch folder;
        std::string table = "Sample,Time (s),Slow,Fast,Noise\n";
        for (int row = 0; row < 20; ++row) {
            const double noise = 0.01 * (row % 3 - 1);
            table += QString("s%1,%1,%2,%3,0.01\n")
                         .arg(row)
                         .arg(5 * std::exp(-0.2 * row) + noise)
                         .arg(5 * std::exp(-0.6 * row) + noise)
                         .toStdString();
        }
        write_file(folder.file("run.csv"), table);
        FitApp app;
        app.open(lineText, lineTable);
        dialogs::converse([&] { app.click("Load Data"); },
                          {dialogs::chooseFile(folder.file("run.csv")),
                           chooseRoles({{"Model", "Decays: Exponential decay"}})});
        waitForFit(app);
        QVERIFY2(std::abs(app.value("k") - 0.2) < 0.005 && app.estimate("half_life").contains("±"),
                 qUtf8Printable(app.text()));
        QCOMPARE(app.find<QTableView>("Data")->model()->rowCount(), 20);

        dialogs::converse([&] { app.click("Columns"); },
                          {chooseRoles({{"Y", "Fast"}, {"Error of Y", "Noise"}})});
        waitForFit(app);
        QVERIFY2(app.text().contains("fit Fast = plateau + A*exp(-k*Time) sigma Noise\n"),
                 qUtf8Printable(app.text()));
        QVERIFY(std::abs(app.value("k") - 0.6) < 0.01);

        app.pick("Model", "Straight line");
        QVERIFY2(app.text().endsWith("fit Fast = intercept + slope*Time sigma Noise\n"),
                 qUtf8Printable(app.text()));
    }

    void everyModelOfTheLibraryIsOrdinaryText() {
        // The columns have names that the models use too, and lie far from zero.
        const DataFiles files{.carried = {{"t", std::make_shared<const std::string>(
                                                    "k,A,C\n1e9,3,1\n1.00001e9,2,2\n1.00003e9,1,1\n")}}};
        for (const LibraryModel& model : modelLibrary()) {
            const ColumnRoles roles{"k", "A", model.isComplex ? "C" : ""};
            const DataSource source = sourceFor(roles, "t");
            const std::string text = dataLineOf(source) + '\n' +
                                     model.textFor(targetFor(source, roles), read_points(source, files, 1));
            try {
                const System system = read_system(text);
                QVERIFY2(rolesIn(system) == roles && std::ranges::all_of(system.unknowns, &Unknown::declared),
                         text.c_str());
            } catch (const InputError& error) {
                QFAIL((text + error.what()).c_str());
            }
        }
    }

    void pointsAreLeftOutInTheText() {
        FitApp app;
        app.open(lineText, lineTable);
        NavigablePlot& plot = curveOf(app);
        const auto pixel = [&plot](double x, double y) { return plot.map().toPixel({x, y}).toPoint(); };
        QTest::mouseClick(&plot, Qt::LeftButton, {}, pixel(3, 12));
        waitForFit(app);
        QVERIFY2(app.text().startsWith("data x, y from \"t\" omit 4\n"), qUtf8Printable(app.text()));
        QVERIFY(seriesOf(app, "left out").points == (std::vector<QPointF>{{3, 12}}) &&
                std::abs(app.value("b") - 2) < 0.02);

        app.click("Leave Out");
        drag(&plot, pixel(-0.1, 4), pixel(1.5, 0.8));
        waitForFit(app);
        QVERIFY(app.text().contains("omit 1, 2, 4\n") && plot.isAtHome() && app.estimate("dof") == "1");
        app.find<QTableView>("Data")->model()->setData(app.find<QTableView>("Data")->model()->index(0, 0),
                                                       Qt::Checked, Qt::CheckStateRole);
        waitForFit(app);
        QVERIFY(app.text().contains("omit 2, 4\n"));
        app.pick("Show", "Take All Points Back");
        QCOMPARE(app.text(), lineText);
    }

    void aFixedEstimateStaysAndFitsCompare() {
        FitApp app;
        app.open(lineText, lineTable);
        const Minimum before = app.results().minima.at(0);
        auto* estimates = app.use<QTableView>("Estimates");
        QTest::keyClick(estimates, Qt::Key_C, Qt::ControlModifier);
        waitUntil([] { return QApplication::clipboard()->text().startsWith("name\tvalue"); });
        QCOMPARE(QApplication::clipboard()->text().section('\n', 1, 1).section('\t', 1, 1).toDouble(),
                 before.x[0]);
        app.click("Keep This Fit");
        waitUntil([&app] { return !app.workspace.document.runs().empty(); });

        estimates->setCurrentIndex(estimates->model()->index(app.row("a"), 2));
        QTest::keyClick(estimates, Qt::Key_Space);
        waitForFit(app);
        QCOMPARE(app.workspace.document.problem()->parameter_values()[0], before.x[0]);
        QCOMPARE(app.results().minima.at(0).x.at(0), before.x[1]);
        // Holding an unknown at its best costs nothing, so the test is all for the simpler model.
        const auto* compared = app.find<QTableView>("Kept fits");
        QVERIFY(cell(compared, 0, 9) == "1" && cell(compared, 0, 10) == "This fit");

        estimates->setCurrentIndex(estimates->model()->index(app.row("a"), 2));
        QTest::keyClick(estimates, Qt::Key_Space);
        waitForFit(app);
        QCOMPARE(app.workspace.document.problem()->unknown_count(), 2);
    }

    void groupsShareAPlotWithMeansAndBars() {
        FitApp app;
        app.open("data x, y from \"t\" by id\nvar a, b\nfit y = a + b*x\n",
                 "id,x,y\nA,1,1\nA,1,3\nA,2,4\nA,3,6\nB,1,90\nB,2,70\nB,3,51\n");
        const Series first = seriesOf(app, "A");
        QVERIFY(first.points.at(0) == QPointF(1, 2) && seriesOf(app, "B").points.size() == 3);
        QCOMPARE(first.spans.at(0).second, 2 + std::sqrt(2.0));
        app.pick("Show", "Replicates as Mean and SEM");
        QCOMPARE(seriesOf(app, "A").spans.at(0).second, 3.0);
        auto* groups = app.use<QTableView>("Minima");
        QCOMPARE(cell(groups, 1, 2), "-19.50 ± 0.29");
        clickCell(groups, 1, 1);
        waitForFit(app);
        QVERIFY(seriesOf(app, "A").points.empty() && app.label("fit-headline") == "id: B");
    }

    void profilesAndTheWaterfallHaveTheirPages() {
        FitApp app;
        app.open("data x, y from \"t\"\nvar tau in [0.1, 1e6] log\nfit y = a*exp(-x/tau)\n",
                 "x,y\n0,4.2\n1,3.8\n2,3.8\n3,4.1\n4,4.2\n5,3.7\n6,3.8\n7,4.1\n");
        QVERIFY(cell(app.find<QTableView>("Estimates"), app.row("tau"), 3).startsWith("above "));
        QVERIFY(app.label("fit-words").contains("do not bound tau from above"));
        auto* pages = app.use<QTabWidget>("Fit's plots");
        pages->setCurrentIndex(static_cast<int>(FitPage::profiles));
        const std::vector<QPointF> walked = app.find<PlotWidget>("Profile of tau")->series().back().points;
        QVERIFY(walked.front().y() > 3.84 && walked.back().y() < 3.84 &&
                qFuzzyCompare(walked.back().x(), 1e6));
        QVERIFY(app.workspace.document.studies().get<FitSettings>().page == FitPage::profiles);
        const Series stairs = app.find<PlotWidget>("Waterfall")->series().at(0);
        QCOMPARE(stairs.points.front().y(), app.results().minima.at(0).rss);
        QCOMPARE(stairs.points.back().x(), 200.0);
    }

    void aGlobalFitAndALikelihoodShowTheirOwnFigures() {
        FitApp app;
        const std::string table = "id,x,y\nA,1,1\nA,2,4\nA,3,5\nB,1,90\nB,2,92\nB,3,96\n";
        app.open("data x, y from \"t\" by id\nvar a, b\nshared b\nfit y = a + b*x\n", table);
        QVERIFY(app.value("b") == 2.5 && app.value("dof") == 3 && app.row("Shared") == 0);
        const auto* groups = app.find<QTableView>("Minima");
        QVERIFY(cell(groups, 1, 1).startsWith("87.7 ±") && cell(groups, 1, 3) == "converged");
        QVERIFY(!seriesOf(app, "B").points.empty());

        app.open("data y from \"t\"\nvar tau in [1, 1000]\nloglik -y/tau - log(tau)\n", table);
        QCOMPARE(app.value("tau"), 48.0);
        QCOMPARE(seriesOf(app, "each row").points.at(0).y(), -1.0 / 48 - std::log(48));
        QVERIFY(app.estimate("−log L") == "29.227" && !app.find<PlotWidget>("Residuals")->isVisible());
    }

    void aModelInTimeShowsItsExperimentsAndHiddenStates() {
        FitApp app;
        std::string table = "dose,t,c\n";
        for (const int dose : {1, 3}) {
            for (const int t : {1, 2, 4, 6})
                table += std::to_string(dose) + ',' + std::to_string(t) + ',' +
                         std::to_string(dose * (1 - std::exp(-0.5 * t)) + 0.001 * (t % 4 - 1)) + '\n';
        }
        app.open(
            "time t\ndata dose, t, c from \"t\"\nvar k in [0.1, 3]\nA' = -k*A\nC' = k*A\nA(0) = dose\nC(0) = "
            "0\nfit c = C\n",
            table);
        const double k = app.results().minima.at(0).x.at(0);
        QVERIFY(std::abs(k - 0.5) < 0.01 && cell(app.find<QTableView>("Estimates"), 0, 3).contains(" to "));
        auto* pages = app.use<QTabWidget>("Fit's plots");
        pages->setCurrentIndex(static_cast<int>(FitPage::observables));
        const Series curve = app.find<PlotWidget>("Course of c")->series().back();
        QVERIFY(curve.name == "dose = 3" && curve.points.front() == QPointF(0, 0));
        QVERIFY(std::abs(curve.points.back().y() - 3 * (1 - std::exp(-6 * k))) < 1e-4);
        pages->setCurrentIndex(static_cast<int>(FitPage::states));
        const Series hidden = app.find<PlotWidget>("Course of A")->series().at(1);
        QVERIFY(hidden.colour == curve.colour &&
                std::abs(hidden.points.back().y() - 3 * std::exp(-6 * k)) < 1e-4);
        QCOMPARE(app.find<PlotWidget>("Waterfall")->series().at(0).points.front().y(),
                 app.results().minima.at(0).rss);
        app.open(lineText, lineTable);
        QVERIFY(!pages->isTabVisible(static_cast<int>(FitPage::states)) && pages->currentIndex() == 0);
    }

    void eachGroupIsDrawnFromItsStartWithItsOwnForcing() {
        FitApp app;
        std::string table = "id,t,u,y\n";
        for (const int id : {1, 2}) {
            for (int t = 0; t <= 6; ++t)
                table += fmt::format("{},{},{},{}\n", id, 1990 + t, id * t,
                                     0.25 * id * t * t + 0.001 * (t % 3 - 1));
        }
        app.open("data t, u, y from \"t\" by id\nvar k in [0.1, 3]\nx' = k*u(t)\nx(1990) = 0\nfit y = x\n",
                 table);
        app.use<QTabWidget>("Fit's plots")->setCurrentIndex(static_cast<int>(FitPage::observables));
        std::vector<double> ends;
        for (const Series& series : app.find<PlotWidget>("Course of y")->series()) {
            if (series.points.size() > 100 && series.points.front() == QPointF(1990, 0))
                ends.push_back(std::round(series.points.back().y()));
        }
        QCOMPARE(ends, (std::vector{9.0, 18.0}));
    }

    void thePagesOfAModelInTimeFillInDuringTheSearch_data() {
        QTest::addColumn<QString>("ending");
        QTest::newRow("single") << "";
        QTest::newRow("global") << " by id\nshared k";
    }
    void thePagesOfAModelInTimeFillInDuringTheSearch() {
        QFETCH(QString, ending);
        FitApp app;
        const auto table = std::make_shared<const std::string>(
            "id,t,c\nA,1,0.40\nA,2,0.63\nA,4,0.87\nB,1,0.39\nB,3,0.78\nB,6,0.95\n");
        // So many starts never end.
        app.workspace.document.load(
            {.setup = {
                 .text =
                     "data t, c from \"t\"" + ending.toStdString() +
                     "\ntime t\nvar k, a in [0.1, 3]\nA' = -k*A\nC' = k*A\nA(0) = a\nC(0) = 0\nfit c = C\n",
                 .options = {.starts = 1'000'000'000},
                 .files = {.carried = {{"t", table}}}}});
        auto* pages = app.use<QTabWidget>("Fit's plots");
        const auto lastOf = [&app](const QString& name) {
            for (const PlotWidget* plot : app.window.findChildren<PlotWidget*>()) {
                if (plot->accessibleName() == name && plot->isVisible() && !plot->series().empty() &&
                    !plot->series().back().points.empty())
                    return plot->series().back().points.back();
            }
            return QPointF(NAN, NAN);
        };
        waitUntil([pages] { return pages->isTabVisible(static_cast<int>(FitPage::states)); });
        pages->setCurrentIndex(static_cast<int>(FitPage::observables));
        waitUntil([&] {
            return std::abs(lastOf("Course of c").y() - (1 - std::exp(-lastOf("Course of c").x() / 2))) <
                   0.02;
        });
        pages->setCurrentIndex(static_cast<int>(FitPage::states));
        waitUntil([&] {
            return std::abs(lastOf("Course of A").y() - std::exp(-lastOf("Course of A").x() / 2)) < 0.02;
        });
        const auto startsDrawn = [&app] {
            return app.find<PlotWidget>("Waterfall")->series().at(0).points.back().x();
        };
        const double before = startsDrawn();
        waitUntil([&] { return startsDrawn() > before; });
        QCOMPARE(app.label("fit-headline"), QString("Fitting…"));
        app.workspace.compute.stopAll();
        waitForFit(app);
        QVERIFY(std::abs(app.value("k") - 0.5) < 0.02);
    }

    void aSumShowsItsTermsAndResidualsFollowTheZoom() {
        FitApp app;
        app.openExample("fluorescence");
        QVERIFY(!seriesOf(app, "tau1").points.empty() && !seriesOf(app, "tau2").points.empty());
        QVERIFY(cell(app.find<QTableView>("Minima"), 0, 2).endsWith("in 2 orders"));
        app.click("Log y");
        QVERIFY(curveOf(app).map().y.log);
        turnWheel(&curveOf(app), curveOf(app).rect().center(), 4);
        const auto* residuals = app.find<NavigablePlot>("Residuals");
        QVERIFY(!curveOf(app).isAtHome() && residuals->map().x == curveOf(app).map().x);

        const Axis zoomed = curveOf(app).map().x;
        app.open(app.workspace.document.snapshot());
        waitUntil([&] { return curveOf(app).map().x == zoomed; });
        QVERIFY(curveOf(app).map().y.log && residuals->map().x == zoomed);
    }

    void anImpedanceHasNyquistAndBodePlots() {
        FitApp app;
        app.openExample("impedance");
        QVERIFY(std::abs(app.value("Rct") - 250) < 3 && curveOf(app).hasEqualScale());
        const QPointF nyquist = seriesOf(app, "data").points.at(0);
        QVERIFY(nyquist.x() > 300 && nyquist.y() > 100);
        app.choose("Complex plot", "Bode");
        QVERIFY(curveOf(app).map().x.log && curveOf(app).map().y.log && curveOf(app).panes().size() == 3);
        QCOMPARE(seriesOf(app, "data").points.at(0).y(), std::hypot(nyquist.x(), nyquist.y()));
        QVERIFY(app.find<PlotWidget>("Phase")->series().at(0).points.at(0).y() < -10);

        // The new model still fits Z, which a line of the old text defines.
        app.pick("Model", "One arc with a constant phase element");
        QVERIFY2(!app.workspace.document.diagnostic() && app.text().contains("let Z = Zr + 1i*Zi\n") &&
                     !app.text().contains("omega"),
                 qUtf8Printable(app.text()));
        QVERIFY(std::abs(app.value("Rs") - 20) < 1);
    }

    void aFigureHasSettingsForEachPaneOnLightPaper() {
        FitApp app;
        app.open(lineText, lineTable);
        const QImage light = app.figure({}).image();
        Theme::of(true).apply();
        app.open(lineText, lineTable);
        const QImage fromTheDark = app.figure({}).image();
        Theme::of(false).apply();
        QVERIFY(light == fromTheDark);

        FigureSettings settings;
        settings.setPane(0,
                         {.x_label = "$z^5$ across", .y_label = "Signal", .y_low = "100", .y_high = "900"});
        settings.setPane(1, {.heading = "Misfit"});
        settings.setSeries("data", {"measured", "#ff0000", MarkerShape::filledSquare});
        settings.letters = PanelLetters::bracketed;
        Studies studies;
        studies.set(settings, "figure-fit");
        QVERIFY(studies.get<FigureSettings>("figure-fit") == settings);
        const QStringList texts = textsIn(app.figure(settings).file("svg"));
        for (const char* once :
             {"z", " across", "Signal", "residual", "800", "Misfit", "measured", "(a)", "(b)"})
            QVERIFY2(texts.count(once) == 1, qUtf8Printable(once + (" in " + texts.join('|'))));
        settings.shares_axes = false;
        QCOMPARE(textsIn(app.figure(settings).file("svg")).count(" across"), 2);
        const QImage styled = app.figure(settings).image();
        QVERIFY(std::ranges::count(
                    std::span(reinterpret_cast<const QRgb*>(styled.bits()), styled.sizeInBytes() / 4),
                    0xffff0000) > 100);

        dialogs::converse([&] { app.press("Ctrl+E"); }, {[](QWidget& dialog) {
                              for (QWidget* control : dialog.findChildren<QWidget*>()) {
                                  if (control->accessibleName() == "Pane")
                                      QTest::keyClick(control, Qt::Key_Down);
                                  if (control->accessibleName() == "Vertical label")
                                      QTest::keyClicks(control, "misfit");
                                  if (control->accessibleName() == "Colour")
                                      QTest::keyClicks(control, "navy");
                              }
                              dialog.findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Close)->click();
                          }});
        const auto typed = app.workspace.document.studies().get<FigureSettings>("figure-fit");
        QVERIFY(typed.y_label.empty() && typed.pane(1).y_label == "misfit" &&
                typed.series("data").colour == "navy");

        settings.x_scale = AxisScale::log;
        QCOMPARE(app.figure(settings).error, "");
        settings.x_low = "0";
        QVERIFY(app.figure(settings).error.contains("above 0"));
        settings.setSeries("data", {.colour = "reddish"});
        QVERIFY(app.figure(settings).error.contains("no colour"));
    }

    void labelsHoldSimpleMathematics() {
        const auto words = [](const QString& text) {
            QString all;
            const MathText label(text, {});
            for (const MathText::Run& run : label.runs())
                all += (run.place.y() < 0 ? "^" : run.place.y() > 0 ? "_" : "") + run.text;
            return all;
        };
        QCOMPARE(words("$z^5 - 1$"), "z^5 − 1");
        QCOMPARE(words("$\\tau_{1/2}$ (s)"), "τ_1/2 (s)");
        QCOMPARE(words("$\\frac{a+b}{2\\pi}$"), "(a + b)/(2π)");
        QCOMPARE(words("x_1 costs $5"), "x_1 costs $5");
        QCOMPARE(words("$\\nothing{$"), "\\nothing");
    }

    void theProgramExportsAFit() {
        const rootsweep::testing::Scratch folder;
        rootsweep::testing::Run program({"resources/examples/enzyme.eqs", "--export",
                                         QString::fromStdString(folder.file("fit.svg")), "--tab", "fit"},
                                        "rootsweep-gui");
        QCOMPARE(program.finish().status, 0);
        const QStringList texts = textsIn(QByteArray::fromStdString(read_file(folder.file("fit.svg"))));
        for (const char* text : {"inhibitor = 20", "left out", "Rate (nM/s)", "residual"})
            QVERIFY2(texts.contains(text), qUtf8Printable(texts.join('|')));
    }
};

QTEST_MAIN(FitsTest)
#include "fits_test.moc"
