#include <sys/resource.h>

#include <QAbstractItemModelTester>
#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSignalSpy>
#include <QSpinBox>
#include <QTableView>
#include <QTest>
#include <csignal>

#include "base/file.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/studies/batch_view.hpp"
#include "gui/studies/diagram_plot.hpp"
#include "gui/studies/diagram_view.hpp"
#include "gui/studies/map_view.hpp"
#include "gui/studies/metrics_view.hpp"
#include "gui/studies/studies.hpp"
#include "support/files.hpp"

using namespace rootsweep;
using namespace rootsweep::gui;

namespace {

constexpr int patience = 120'000;
const char* const cusp =
    "var x in [-3, 3]\nparam r = 0 in [-1, 1]\nparam s = 1 in [-1, 2]\nx' = r + s*x - x^3\nlet energy = "
    "x^2\nshow energy\n";

template <class Widget>
Widget* named(QWidget* parent, const QString& name) {
    for (Widget* widget : parent->findChildren<Widget*>()) {
        if (widget->accessibleName() == name) return widget;
    }
    qFatal("nothing is named %s", qPrintable(name));
}

void type(QWidget* field, const QString& text) {
    QTest::keyClick(field, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(field, text);
    QTest::keyClick(field, Qt::Key_Return);
}

void click(QWidget* button) {
    QTest::mouseClick(button, Qt::LeftButton, {}, {8, button->height() / 2});
}

void clickAt(PlotWidget* plot, QPointF point) {
    QTest::mouseClick(plot, Qt::LeftButton, {}, plot->map().toPixel(point).toPoint());
}

QStringList seriesNames(const PlotWidget* plot) {
    QStringList names;
    for (const Series& series : plot->series()) names << series.name;
    names.removeAll("");
    return names;
}

}  // namespace

class StudiesTest : public QObject {
    Q_OBJECT

    testing::Scratch scratch_;
    std::unique_ptr<Workspace> workspace_;
    std::unique_ptr<Workbench> workbench_;

    bool settle() {
        return QTest::qWaitFor(
            [this] { return workspace_->compute.isIdle() && !workspace_->document.isReading(); }, patience);
    }
    double parameter(int position) const {
        return workspace_->document.problem()->parameter_values()[position];
    }

    template <class View>
    View* open(const char* text, const QString& command) {
        workspace_->document.load({.setup = {.text = text}});
        workbench_->findChild<QAction*>(command)->trigger();
        return settle() ? workbench_->findChild<View*>() : nullptr;
    }

    void exportTo(StudyView* view, const std::string& path) {
        click(named<QPushButton>(view, "Export CSV"));
        auto* name = view->findChild<QFileDialog*>()->findChild<QLineEdit*>("fileNameEdit");
        name->setText(QString::fromStdString(path));
        QTest::keyClick(name, Qt::Key_Return);
    }
    QStringList exported(StudyView* view) {
        const std::string path = scratch_.file(view->accessibleName().toStdString() + ".csv");
        QFile::remove(QString::fromStdString(path));
        exportTo(view, path);
        return settle() ? QString::fromStdString(read_file(path)).trimmed().split('\n') : QStringList();
    }

private slots:
    void initTestCase() { QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs); }

    void init() {
        workspace_ = std::make_unique<Workspace>();
        workbench_ = std::make_unique<Workbench>();
        workbench_->addView(new QWidget, "Other");
        addStudies(*workbench_, *workspace_);
        workbench_->resize(900, 650);
        workbench_->show();
    }

    void cleanup() {
        workbench_.reset();
        workspace_.reset();
    }

    void aDiagramIsDrawnAndSetsTheSlider() {
        auto* view = open<DiagramView>(cusp, "diagram");
        auto* plot = view->findChild<PlotWidget*>();
        VERIFY_CONTAINS(view->status(), "1 branch, 2 folds");
        QCOMPARE(seriesNames(plot), (QStringList{"stable", "unstable"}));
        QCOMPARE(plot->series().at(1).style, Qt::DashLine);
        // This is the plot that the File menu exports.
        QCOMPARE(workbench_->currentPlot(), plot);
        QVERIFY(plot->csvWriter() != nullptr);
        QVERIFY(workbench_->findChild<MapView*>()->result() == nullptr);

        const DiagramResult* const first = view->result();
        clickAt(plot, {0.7, -1});
        QVERIFY(settle());
        QVERIFY(std::abs(parameter(0) - 0.7) < 0.005);
        clickAt(plot, {0.385, -0.577});
        QVERIFY(settle());
        // Just short of the fold, so that its two roots are there.
        QVERIFY(parameter(0) < 2 / std::sqrt(27.0) && parameter(0) > 2 / std::sqrt(27.0) - 2e-12);
        QVERIFY(QTest::qWaitFor([&] { return workspace_->search.isSettled(); }, patience));
        QCOMPARE(workspace_->search.result()->summary.roots.size(), 3UL);
        const QAbstractItemModel* events = named<QTableView>(view, "Folds and Hopf points")->model();
        QCOMPARE(events->rowCount(), 2);
        QCOMPARE(events->index(1, 1).data().toString(), "0.38490017946");
        QCOMPARE(view->result(), first);

        workspace_->document.setParameter("s", -0.5);
        QVERIFY(settle());
        QCOMPARE(seriesNames(plot), QStringList{"stable"});
    }

    void aFormulaHasADiagramAndABatchOfItsMinima() {
        const char* const wells = "var x in [-3, 3]\nparam a = 0 in [1, 4]\nminimize (x^2 - a)^2 + x/1000\n";
        auto* diagram = open<DiagramView>(wells, "batch");
        write_file(scratch_.file("depths.csv"), "a\n-1\n4\n");
        auto* batch = workbench_->findChild<BatchView*>();
        type(named<QLineEdit>(batch, "Table"), QString::fromStdString(scratch_.file("depths.csv")));
        QVERIFY(settle());
        VERIFY_CONTAINS(batch->status(), "2 rows: 2 solved with 3 minima");
        QCOMPARE(named<QTableView>(batch, "Batch results")->model()->rowCount(), 3);

        type(named<QSpinBox>(diagram, "Steps"), "3");
        workbench_->findChild<QAction*>("diagram")->trigger();
        QVERIFY(settle());
        VERIFY_CONTAINS(diagram->status(), "The minima at 3 values");
        const std::vector<Series>& series = diagram->findChild<PlotWidget*>()->series();
        QVERIFY(series.size() == 2 && series[0].points.size() == 3 && series[1].points.size() == 6);
        QVERIFY(std::abs(series[0].points.back().y() + 2) < 1e-3);
    }

    void settingsAreSavedAndResultsExported() {
        auto* view = open<DiagramView>(cusp, "diagram");
        type(named<QLineEdit>(view, "Scanned parameter range"), "1:3");
        type(named<QSpinBox>(view, "Steps"), "3");
        QTest::keyClick(named<QComboBox>(view, "Plotted quantity"), Qt::Key_Down);
        QVERIFY(settle());

        const std::string saved = write_project(workspace_->document.project());
        workspace_->document.load({.setup = {.text = "x = 1"}});
        QVERIFY(settle());
        VERIFY_CONTAINS(view->status(), "needs a parameter");
        workspace_->document.load(read_project(saved, "saved"));
        QVERIFY(settle());
        QCOMPARE(view->result()->report->diagram.values, (std::vector{1.0, 2.0, 3.0}));
        const double x = view->result()->report->diagram.points[0].roots.at(0).x[0];
        QCOMPARE(view->findChild<PlotWidget*>()->series().at(0).points.front().y(), x * x);
        QCOMPARE(exported(view).size(), 4);

        type(named<QLineEdit>(view, "Scanned parameter range"), "3:1");
        VERIFY_CONTAINS(view->status(), "Bad range");
        QVERIFY(view->result() == nullptr);
    }

    void aChangedShowLineIsDrawnAndExported() {
        const std::string text = "var x in [-3, 4]\nparam r = 0 in [-2, -1]\nx = r\nshow s = ";
        auto* view = open<DiagramView>((text + "x").c_str(), "diagram");
        workspace_->document.replaceText(text + "abs(x)");
        QVERIFY(settle());
        QVERIFY(exported(view).at(1).startsWith("-2,root,1,-2,2,"));
    }

    void aFullDiskIsNotTheFaultOfTheGpu() {
        auto* view = open<DiagramView>(cusp, "diagram");
        const QSignalSpy notices(&workspace_->compute, &Compute::notice);
        std::signal(SIGXFSZ, SIG_IGN);
        rlimit usual{};
        getrlimit(RLIMIT_FSIZE, &usual);
        const rlimit small{4096, usual.rlim_max};
        setrlimit(RLIMIT_FSIZE, &small);
        exportTo(view, scratch_.file("full.csv"));
        const bool settled = settle();
        setrlimit(RLIMIT_FSIZE, &usual);
        QVERIFY(settled);
        VERIFY_CONTAINS(view->status(), "Free some space");
        QVERIFY(notices.isEmpty());
    }

    void basinsTakeAParameterForAnAxis() {
        auto* view = open<DiagramView>(cusp, "parameterBasins");
        const QImage& picture = view->result()->basins;
        const auto hue = [&](double across, double down) {
            return picture
                       .pixelColor(static_cast<int>(across * picture.width()),
                                   static_cast<int>(down * picture.height()))
                       .hue() /
                   10.0;
        };
        QVERIFY(std::abs(hue(0.5, 0.1) - hue(0.95, 0.1)) < 1);
        QVERIFY(std::abs(hue(0.5, 0.1) - hue(0.5, 0.9)) > 1);
        VERIFY_CONTAINS(view->status(), "not the flow's");
    }

    void aMapSetsBothSliders() {
        auto* view = open<MapView>(cusp, "map");
        auto* plot = view->findChild<PlotWidget*>();
        QCOMPARE(seriesNames(plot), (QStringList{"1 root", "3 roots", "fold"}));
        click(named<QCheckBox>(view, "Stable"));
        QCOMPARE(seriesNames(plot), (QStringList{"1 stable", "2 stable", "fold"}));
        clickAt(plot, {-0.5, 1.5});
        QVERIFY(settle());
        QVERIFY(std::abs(parameter(0) + 0.5) < 0.01 && std::abs(parameter(1) - 1.5) < 0.01);
        QCOMPARE(exported(view).size(), 1 + 200 * 200);
    }

    void aMapFillsInAndCanBeStopped() {
        auto* view = open<MapView>(cusp, "map");
        type(named<QSpinBox>(view, "Steps"), "1024");
        workspace_->document.setOptions({.starts = 4096});
        QVERIFY(QTest::qWaitFor([&] { return !view->result()->map.finished(); }, patience));
        click(named<QPushButton>(view, "Run or stop"));
        QVERIFY(settle());
        VERIFY_CONTAINS(view->status(), "Stopped after");
        QVERIFY(!view->result()->map.cells.empty());
    }

    void aStoredTableOutsideTheFolderWaitsToBeChosen() {
        write_file(scratch_.file("rows.csv"), "r\n0\n");
        auto* view = open<BatchView>(cusp, "batch");
        Project sent{.setup = {.text = cusp, .files = {"docs"}}};
        sent.studies.set(BatchRequest{scratch_.file("rows.csv")});
        workspace_->document.load(sent);
        QVERIFY(settle());
        view->run();
        VERIFY_CONTAINS(view->status(), "outside its own folder");
        QTest::keyClick(named<QLineEdit>(view, "Table"), Qt::Key_Return);
        QVERIFY(settle());
        VERIFY_CONTAINS(view->status(), "1 solved");
    }

    void aBatchIsShownAndExported() {
        write_file(scratch_.file("rows.csv"), "id;R\n<b>p</b>;0\nq;oops\nr;6\n");
        auto* view = open<BatchView>(cusp, "batch");
        QAbstractItemModel* rows = named<QTableView>(view, "Batch results")->model();
        const QAbstractItemModelTester tester(rows);
        type(named<QLineEdit>(view, "Table"), QString::fromStdString(scratch_.file("rows.csv")));
        QVERIFY(settle());
        VERIFY_CONTAINS(view->status(), "3 rows: 2 solved with 4 roots, 1 unreadable");
        QCOMPARE(rows->rowCount(), 5);
        QCOMPARE(rows->index(0, 0).data().toString(), "<b>p</b>");
        QCOMPARE(rows->index(1, 4).data().toString(), "certified, unstable node");
        VERIFY_CONTAINS(rows->index(3, 4).data().toString(), "row 3, column 2");
        QCOMPARE(view->findChild<PlotWidget*>()->series().at(0).points.back(), QPointF(6, 2));
        QVERIFY(exported(view).last().startsWith("r,6,root,1,2,4,certified"));

        named<QComboBox>(view, "Batch plot's horizontal axis")->setCurrentText("energy");
        QTest::keyClick(named<QComboBox>(view, "Batch plot's vertical axis"), Qt::Key_Home);
        QCOMPARE(view->findChild<PlotWidget*>()->series().at(0).points.back(), QPointF(4, 6));
        const auto isMarked = [&] {
            return std::ranges::any_of(view->findChildren<QLabel*>(),
                                       [](QLabel* label) { return label->text().startsWith("From before"); });
        };
        for (const char* slider : {"r", "s"}) {
            QVERIFY(!isMarked());
            workspace_->document.setParameter(slider, 0.5);
            QVERIFY(settle());
            QCOMPARE(rows->rowCount(), 5);
        }
        QVERIFY(isMarked());

        click(named<QCheckBox>(view, "From guess"));
        QCOMPARE(rows->rowCount(), 0);
        click(named<QPushButton>(view, "Run or stop"));
        QVERIFY(settle());
        QCOMPARE(rows->rowCount(), 3);
    }

    void measuresFollowTheView() {
        auto* view = open<MetricsView>("complex z in [-2, 2] x [-2, 2]\nz^3 = 1", "measures");
        QVERIFY(std::abs(*view->result()->metrics->uncertainty_exponent - 0.56) < 0.06);
        QCOMPARE(named<QTableView>(view, "Basin shares")->model()->index(2, 0).data().toString(),
                 "z = 1 + 0i");
        QCOMPARE(view->findChild<PlotWidget*>()->series().at(1).points.size(), 5UL);
        QVERIFY(exported(view).at(1).startsWith("entropy,,0.0"));

        workspace_->document.setView({.x = {"re(z)", Axis{0.9, 1.1}}, .y = {"im(z)", Axis{-0.1, 0.1}}});
        QVERIFY(settle());
        QCOMPARE(view->result()->metrics->shares.size(), 1UL);
    }
};

QTEST_MAIN(StudiesTest)
#include "studies_test.moc"
