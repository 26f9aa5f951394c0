#include <QClipboard>
#include <QSlider>

#include <random>

#include "app_driver.hpp"
#include "roots/root_table.hpp"
#include "support/backends.hpp"

using namespace rootsweep;
using namespace rootsweep::gui;
using namespace rootsweep::gui::testing;

namespace {

/// A user with no plan and no patience.
class Monkey {
public:
    Monkey(App& app, unsigned seed) : app_(app), random_(seed) {}

    void act() {
        static constexpr void (Monkey::*actions[])() = {
            &Monkey::mistype, &Monkey::paste, &Monkey::slide, &Monkey::slide,   &Monkey::pan,
            &Monkey::pan,     &Monkey::zoom,  &Monkey::point, &Monkey::command, &Monkey::cancel};
        (this->*pick(actions))();
        QApplication::processEvents();
        // Pauses let some jobs get further than others before they are replaced.
        if (below(12) == 0) QTest::qWait(below(25));
    }

private:
    int below(int limit) { return static_cast<int>(random_() % limit); }
    template <class Item, std::size_t Count>
    const Item& pick(const Item (&items)[Count]) {
        return items[below(Count)];
    }
    QPoint somewhere(const QWidget* widget) { return {below(widget->width()), below(widget->height())}; }

    void mistype() {
        QPlainTextEdit* editor = app_.editor();
        QTest::mouseClick(editor->viewport(), Qt::LeftButton, {}, somewhere(editor->viewport()));
        if (below(3) == 0) {
            QTest::keyClick(editor, Qt::Key_Backspace);
        } else {
            QTest::keyClick(editor, pick({'1', '7', '(', ')', '*', '-', '.', ' ', '#', '=', '\r'}));
        }
        QApplication::processEvents();
        if (below(3) > 0) QTest::keyClick(editor, Qt::Key_Z, Qt::ControlModifier);
    }

    void paste() {
        QApplication::clipboard()->setText(pick<const char*>(
            {cubicText, cubicText, "var x in [-2, 2]\nparam a = 1\nx^3 = a*x\n",
             "var x in [0.1, 3] log\nvar y in [-3, 3]\nvar z in [-3, 3]\nx^2 = 1\ny = x*z\nz^2 = 4\n",
             "x^2 + = 1"}));
        QTest::keyClick(app_.editor(), Qt::Key_A, Qt::ControlModifier);
        QTest::keyClick(app_.editor(), Qt::Key_V, Qt::ControlModifier);
    }

    void slide() {
        for (QSlider* slider : app_.window.findChildren<QSlider*>()) {
            if (!slider->isVisible()) continue;
            const int handle = 7 + (slider->width() - 14) * slider->value() / slider->maximum();
            drag(slider, {handle, slider->height() / 2}, somewhere(slider));
        }
    }

    void pan() {
        BasinPlot* plot = app_.plot();
        drag(plot, somewhere(plot), somewhere(plot), below(4) == 0 ? Qt::ShiftModifier : Qt::NoModifier);
    }

    void zoom() { turnWheel(app_.plot(), somewhere(app_.plot()), below(13) - 6); }

    void point() {
        moveMouse(app_.plot(), somewhere(app_.plot()));
        if (below(2) == 0) QTest::mouseClick(app_.plot(), Qt::LeftButton, {}, somewhere(app_.plot()));
    }

    void command() {
        app_.press(
            pick<const char*>({"Ctrl+0", "Ctrl+0", "Alt+Left", "Ctrl+Z", "Ctrl+Y", "F5", "F6", "Ctrl+K",
                               "Ctrl+T", "Ctrl+L", "Ctrl+Shift+U", "Ctrl+1", "Ctrl+1", "Ctrl+1", "Ctrl+2"}));
    }

    void cancel() { app_.press("Esc"); }

    App& app_;
    std::mt19937 random_;
};

}  // namespace

class StressTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { rootsweep::testing::add_backend_rows(); }
    void init() { rootsweep::testing::skip_unless_backend_works(); }

    void afterRandomActionsThePictureEqualsAFreshOne() {
        useScratchSettings();
        const Compute::EngineFactory engines = enginesOn(rootsweep::testing::current_backend());
        App app(engines);
        app.window.resize(1000, 560);
        Monkey monkey(app, 1879);
        for (int action = 0; action < 2000; ++action) monkey.act();

        // The last steps are ordinary ones, so nothing tells the app to start afresh.
        app.press("Ctrl+1");
        app.type(cubicText);
        waitUntil([&] { return !app.workspace.document.isReading(); });
        app.press("Ctrl+0");
        QTest::keyClick(app.use<QSlider>("a"), Qt::Key_PageUp);
        turnWheel(app.plot(), app.pixelOf(-0.8, 0.1), 4);
        waitUntil([&] { return app.workspace.isSettled(); });
        QVERIFY(app.workspace.picture.isComplete());
        QCOMPARE(app.workspace.picture.layers().size(), 1U);

        // Only the choice of colours is history, so the fresh picture borrows that and nothing else.
        Scene scene = *app.workspace.scene(app.frame().image.size());
        scene.problem = Problem(read_system(app.workspace.document.text()));
        scene.plane.box = {app.plot()->map().x, app.plot()->map().y};
        PictureTable table = tableFor(scene);
        const std::unique_ptr<Engine> engine = engines({});
        FramePainter painter(*engine, table, app.workspace.colours, scene, {});
        const QSize size = app.frame().image.size();
        const bool smooth = app.frame().quality == Frame::Quality::smooth;
        QCOMPARE(app.frame().image, smooth ? painter.image(size, 2) : painter.frame(size)->image);
        QCOMPARE(table.endpoints().basins().size(), 3U);
        QCOMPARE(app.results().roots.size(), 3U);
    }
};

QTEST_MAIN(StressTest)
#include "stress_test.moc"
