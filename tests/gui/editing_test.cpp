#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QCompleter>
#include <QDialog>
#include <QDockWidget>
#include <QSlider>
#include <QTableView>
#include <QTextBlock>
#include <QTextBrowser>
#include <QToolButton>

#include <atomic>

#include "app_driver.hpp"
#include "gui/shell/theme.hpp"
#include "support/backends.hpp"

using namespace rootsweep;
using namespace rootsweep::gui;
using namespace rootsweep::gui::testing;

namespace {

Compute::EngineFactory engines() {
    return enginesOn(rootsweep::testing::current_backend());
}

/// Says that it is a GPU, and fails as one does once `broken` is set.
class FragileGpu : public Engine, private Device {
public:
    explicit FragileGpu(const std::atomic<bool>& broken) : broken_(broken) {}

    Preparation prepare(const Problem& problem, const Job& job, const Stop& stop) override {
        return inner().prepare(problem, job, stop);
    }
    std::uint64_t run(const Problem& problem, const Job& job, IndexRange range, const LaunchSink& sink,
                      const Stop& stop) override {
        return inner().run(problem, job, range, sink, stop);
    }
    Device& device() override { return *this; }
    const std::vector<std::string>& notes() const override { return inner_->notes(); }
    int threads() const override { return 0; }

private:
    Engine& inner() const { return broken_ ? throw MachineError("the launch timed out") : *inner_; }
    const DeviceInfo& info() const override { return info_; }
    std::shared_ptr<const Program> compile(const std::string& source, const Stop& stop) override {
        return inner().device().compile(source, stop);
    }
    std::unique_ptr<Buffer> allocate(std::size_t bytes) override { return inner().device().allocate(bytes); }
    std::unique_ptr<Buffer> allocate_scratch(std::size_t bytes) override {
        return inner().device().allocate_scratch(bytes);
    }
    std::unique_ptr<Queue> make_queue() override { return inner().device().make_queue(); }

    const std::atomic<bool>& broken_;
    std::unique_ptr<Engine> inner_ = open_engine({.backend = Backend::cpu});
    DeviceInfo info_{.backend = Backend::cuda, .name = "fragile", .usable = true};
};

}  // namespace

/// Entering a system, and the app's habits.
class EditingTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { rootsweep::testing::add_backend_rows(); }
    void init() {
        useScratchSettings();
        rootsweep::testing::skip_unless_backend_works();
    }

    void typedEquationsGiveBasinsAndRoots() {
        App app(engines(), "");
        app.type("x^3 - 3*x*y^2 = 1\n3*x^2*y = y^3");
        app.settle();

        auto* table = app.find<QTableView>("Root table");
        QCOMPARE(table->model()->rowCount(), 3);
        const double height = std::sqrt(3.0) / 2;
        const QPointF roots[] = {{-0.5, -height}, {-0.5, height}, {1, 0}};
        for (int row = 0; row < 3; ++row) {
            QVERIFY(QLineF(roots[row], {cell(table, row, 1).toDouble(), cell(table, row, 2).toDouble()})
                        .length() < 1e-9);
            // The ray through a root lies in its basin, which has the hue of the root's row.
            const auto swatch = table->model()->index(row, 0).data(Qt::DecorationRole).value<QColor>();
            QVERIFY(std::abs(app.colourAt(3 * roots[row].x(), 3 * roots[row].y()).hue() - swatch.hue()) <= 3);
        }
        QCOMPARE(app.workspace.compute.device().backend, rootsweep::testing::current_backend());
        QTRY_VERIFY(app.label("speed").endsWith("starts/s"));
        QVERIFY(
            app.find<QToolButton>("Back end")->text().endsWith(app.workspace.compute.device().name.c_str()));
    }

    void anErrorIsUnderlinedAndTheLastPictureStays() {
        App app(engines());
        app.settle();
        const std::uint64_t revision = app.frame().scene.revision;
        QPlainTextEdit* editor = app.editor();
        QTest::keyClick(editor, Qt::Key_End, Qt::ControlModifier);
        QTest::keyClicks(editor, "= exq(x) ");
        QTest::keyClick(editor, Qt::Key_Home);
        QTest::keyClicks(editor, "1 ");
        app.settle();

        QVERIFY2(app.label("reading-status").contains("'exp'"), qPrintable(app.label("reading-status")));
        const QTextEdit::ExtraSelection mark = editor->extraSelections().last();
        QCOMPARE(mark.cursor.selectedText(), "exq");
        QCOMPARE(mark.format.underlineStyle(), QTextCharFormat::WaveUnderline);
        QVERIFY(app.plot()->warnings().join(' ').contains("Stale"));
        QCOMPARE(app.frame().scene.revision, revision);

        while (app.text() != cubicText) QTest::keyClick(editor, Qt::Key_Z, Qt::ControlModifier);
        app.settle();
        QVERIFY(app.plot()->warnings().isEmpty());
    }

    void theEditorCompletesHighlightsAndMatchesBrackets() {
        App app(engines(), "");
        app.type("var x in [0, 3]\nsq");
        QPlainTextEdit* editor = app.find<QPlainTextEdit>("Equations");
        QAbstractItemView* popup = editor->findChild<QCompleter*>()->popup();
        QVERIFY(popup->isVisible());
        QTest::keyClick(popup, Qt::Key_Tab);
        QTest::keyClicks(editor, "(x))");
        QVERIFY2(app.text().endsWith("\nsqrt((x))"), qPrintable(app.text()));

        const int line = editor->document()->lastBlock().position();
        QCOMPARE(editor->extraSelections().at(0).cursor.selectionStart(), line + 8);
        QCOMPARE(editor->extraSelections().at(1).cursor.selectionStart(), line + 4);
        const auto formats = editor->document()->firstBlock().layout()->formats();
        QCOMPARE(formats.at(0).length, 3);
        QVERIFY(formats.at(0).format.foreground().color() != Theme::current().text);
    }

    void aSliderEditsTheTextAndOneUndoTakesTheDragBack() {
        App app(engines());
        app.settle();
        const auto hues = [&] {
            return QList{app.colourAt(1.9, 0).hue() / 8, app.colourAt(-1, 1.73).hue() / 8};
        };
        const QList<int> before = hues();
        auto* slider = app.use<QSlider>("a");
        const QPoint handle(7 + (slider->width() - 14) * slider->value() / slider->maximum(),
                            slider->height() / 2);
        drag(slider, handle, {slider->width() - 1, handle.y()});
        app.settle();
        QVERIFY2(app.text().contains("param a = 4 in [0.1, 4]"), qPrintable(app.text()));
        QCOMPARE(app.results().roots.back().x[0], std::cbrt(4.0));
        QCOMPARE(hues(), before);

        app.press("Ctrl+Z");
        app.settle();
        QCOMPARE(app.text(), cubicText);
        QCOMPARE(slider->value(), 231);
    }

    void theTablesEditTheText() {
        App app(engines());
        app.settle();
        auto* unknowns = app.use<QTableView>("Unknowns");
        const QAbstractItemModelTester unknownTester(unknowns->model());
        const QAbstractItemModelTester parameterTester(app.find<QTableView>("Parameters")->model());
        editCell(unknowns, 0, 1, "1/100");
        app.settle();
        editCell(unknowns, 0, 3, "0.5");
        clickCell(unknowns, 0, 4);
        QTest::keyClick(unknowns, Qt::Key_Space);
        app.settle();
        editCell(app.use<QTableView>("Parameters"), 0, 2, "pi/4");
        app.settle();
        QVERIFY2(app.text().startsWith("var x = 0.5 in [1/100, 2] log\n"), qPrintable(app.text()));
        QVERIFY2(app.text().contains("param a = pi/4 in"), qPrintable(app.text()));
        QVERIFY(app.plot()->map().x.log);
        QCOMPARE(app.results().roots.size(), 1U);
    }

    void anUndeclaredNameBecomesAParameterInOneClick() {
        App app(engines(), "var x in [-2, 2]\nvar y in [-2, 2]\nx^3 - 3*x*y^2 = a\n3*x^2*y = y^3\n");
        waitUntil([&] { return app.workspace.document.problem() != nullptr; });
        app.click("Make a a parameter");
        app.settle();
        QCOMPARE(app.results().roots.size(), 3U);
        QVERIFY(app.find<QSlider>("a")->isVisible());
        const auto* reading = app.use<QTextBrowser>("How the text was read");
        QTRY_VERIFY(reading->toPlainText().contains("a = 1"));
        QVERIFY(app.text().contains("param a = 1\n"));
    }

    void settingsReachTheEngineAndBadOnesAreRefused() {
        App app(engines());
        app.choose("Method", "Damped Newton");
        app.enter("Starts", "1.000");
        QVERIFY(!app.workspace.document.options().starts);
        app.enter("Starts", "5_000");
        app.settle();
        QCOMPARE(app.frame().preparation.iteration.method, Method::damped);
        QCOMPARE(app.results().tally.starts, 5000U);

        for (const char* bad : {"7", "1,5", "small"}) {
            app.enter("Tolerance", bad);
            QVERIFY(app.window.findChild<QLabel*>("option-error")->isVisible());
            QVERIFY(!app.workspace.document.options().iteration.tolerance);
        }
        app.choose("Method", "Halley");
        app.settle();
        QVERIFY(!app.workspace.picture.error().isEmpty());
        QVERIFY(app.plot()->warnings().contains(app.workspace.picture.error()));
    }

    void runsAreKeptNamedComparedAndRestored() {
        App app(engines());
        auto* runs = app.find<QAbstractItemView>("Kept runs");
        const QAbstractItemModelTester tester(runs->model());
        for (const char* value : {"1", "2"}) {
            app.settle();
            editCell(app.use<QTableView>("Parameters"), 0, 2, value);
            app.settle();
            QVERIFY2(app.text().contains(QString("a = ") + value), qPrintable(app.text()));
            app.press("Ctrl+K");
        }
        app.settle();
        editCell(app.use<QAbstractItemView>("Kept runs"), 0, 0, "<b>first");
        QCOMPARE(app.workspace.document.runs().at(0).name, "<b>first");
        QVERIFY(!runs->model()->index(1, 0).data(Qt::DecorationRole).value<QImage>().isNull());

        app.click("Restore");
        app.settle();
        QCOMPARE(app.text(), cubicText);
        clickCell(runs, 1, 0, Qt::ControlModifier);
        app.click("Compare");
        const auto* comparison = app.find<QTableView>("Comparison of runs");
        QCOMPARE(cell(comparison, 1, 2), "param a = 2 in [0.1, 4]");
        QVERIFY(cell(comparison, comparison->model()->rowCount() - 1, 2).startsWith("1.259921"));
    }

    void dialogsShowTheSourceTheDevicesAndTheManual() {
        App app(engines());
        app.settle();
        app.press("Ctrl+U");
        app.settle();
        app.click("Copy all");
        QCOMPARE(QApplication::clipboard()->text().toStdString(),
                 generated_source(app.frame().scene.problem, app.frame().scene.iteration));

        app.click("Back end");
        app.settle();
        QVERIFY(app.find<QTextBrowser>("Devices")->toPlainText().contains("in use"));
        app.activate();
        app.press("F1");
        auto* manual = app.find<QTextBrowser>("Manual");
        QVERIFY(manual->toPlainText().startsWith("A tour of the app"));
        emit manual->anchorClicked(QUrl("language.md#limits"));
        QVERIFY(manual->toPlainText().contains("periodic"));
        QCOMPARE(manual->textCursor().block().text(), "Limits");
    }

    void theThemeAndThePanelsAreRemembered() {
        bool dark = false;
        {
            App app(engines(), "");
            app.press("Ctrl+Shift+D");
            dark = Theme::current().dark;
            QCOMPARE(app.plot()->grab().toImage().pixelColor(3, 3), Theme::of(dark).surface);
            app.window.addDockWidget(Qt::BottomDockWidgetArea, app.window.findChild<QDockWidget*>("solver"));
            QVERIFY(app.window.close());
        }
        Theme::of(!dark).apply();
        App app(engines(), "");
        QCOMPARE(Theme::current().dark, dark);
        QCOMPARE(app.window.dockWidgetArea(app.window.findChild<QDockWidget*>("solver")),
                 Qt::BottomDockWidgetArea);
    }

    void theKeyboardReachesTheControlsAndEachHasAName() {
        App app(engines());
        app.settle();
        QCOMPARE(app.window.size(), QSize(1366, 768));
        app.press("Alt+1");
        QSet<QWidget*> reached;
        QStringList names;
        while (!reached.contains(QApplication::focusWidget())) {
            QWidget* widget = QApplication::focusWidget();
            reached.insert(widget);
            names << widget->accessibleName();
            QVERIFY2(!widget->accessibleName().isEmpty() || widget->inherits("QTabBar"),
                     widget->metaObject()->className());
            QTest::keyClick(widget, Qt::Key_Tab);
        }
        for (const char* name : {"Basins", "Colouring", "a", "Unknowns", "Root table", "Prove"})
            QVERIFY2(names.contains(name), qPrintable(names.join(", ")));
    }

    void aGpuFailureMovesTheWorkToTheCpu() {
        std::atomic<bool> broken = false;
        App app([&](const DeviceChoice& choice) -> std::unique_ptr<Engine> {
            if (choice.backend == Backend::cpu) return open_engine(choice);
            return std::make_unique<FragileGpu>(broken);
        });
        app.settle();
        QCOMPARE(app.workspace.compute.device().name, "fragile");
        broken = true;
        QTest::keyClick(app.use<QSlider>("a"), Qt::Key_End);
        app.settle();
        QVERIFY(app.label("notice").contains("the launch timed out"));
        QCOMPARE(app.workspace.compute.device().backend, Backend::cpu);
        QVERIFY(app.workspace.picture.isComplete());
        QCOMPARE(app.results().roots.back().x[0], std::cbrt(4.0));
    }
};

QTEST_MAIN(EditingTest)
#include "editing_test.moc"
