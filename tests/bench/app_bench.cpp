// Times the app itself, from an input event until its result has been painted, on the cubic system in a
// 1920x1080 plot. Run it with QT_QPA_PLATFORM=offscreen:  app_bench [cpu|cuda] [flow]
// It prints a Markdown table. With `flow` it times only the slider, on the basins of a toggle switch in time.

#include <QHeaderView>
#include <QSlider>
#include <QTableView>
#include <QThread>

#include <algorithm>
#include <cstdio>
#include <ctime>

#include "../gui/app_driver.hpp"
#include "gui/models/root_model.hpp"

using namespace rootsweep;
using namespace rootsweep::gui;
using namespace rootsweep::gui::testing;

namespace {

constexpr QSize viewSize(1920, 1080);
constexpr int sliderMoves = 21;
constexpr auto toggleSwitch =
    "var u, v in [0, 6]\nparam a = 4 in [1, 6]\nu' = a/(1 + v^2) - u\nv' = 5/(1 + u^2) - v\n";
constexpr int edits = 5;
constexpr int manyRoots = 100'000;

double threadSeconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

/// Notes how long the GUI thread spends on any one event.
class TimedApplication : public QApplication {
public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override {
        if (QThread::currentThread() != thread() || depth_ > 0) return QApplication::notify(receiver, event);
        const Stopwatch clock;
        const double began = threadSeconds();
        ++depth_;
        const bool handled = QApplication::notify(receiver, event);
        --depth_;
        longestWall_ = std::max(longestWall_, clock.seconds());
        longestCpu_ = std::max(longestCpu_, threadSeconds() - began);
        return handled;
    }

    void reportLongestEvent(const char* during) {
        if (during != nullptr)
            std::printf("| %s | %.1f ms (%.1f of CPU time) |\n", during, 1e3 * longestWall_,
                        1e3 * longestCpu_);
        longestWall_ = longestCpu_ = 0;
    }

private:
    int depth_ = 0;
    double longestWall_ = 0;
    double longestCpu_ = 0;
};

/// Remembers which frame the plot showed when it was last painted.
class PaintWatcher : public QObject {
public:
    explicit PaintWatcher(App& app) : picture_(app.workspace.picture) {
        app.plot()->installEventFilter(this);
    }

    /// Returns once the paint is over.
    void awaitFrameAfter(std::uint64_t revision, bool full) const {
        const Stopwatch clock;
        while (!painted_ || painted_->scene.revision <= revision ||
               (full && painted_->quality == Frame::Quality::coarse)) {
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
            if (clock.seconds() > 120) throw std::runtime_error("no picture came");
        }
    }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::Paint) painted_ = picture_.latest();
        return false;
    }

private:
    const BasinRenderer& picture_;
    FramePointer painted_;
};

void report(const char* what, std::vector<double> seconds) {
    std::ranges::sort(seconds);
    std::printf("| %s | %.1f ms (%.1f to %.1f) |\n", what, 1e3 * seconds[seconds.size() / 2],
                1e3 * seconds.front(), 1e3 * seconds.back());
}

void fitPlot(App& app) {
    for (int attempt = 0; attempt < 20 && app.plot()->map().rect.size() != viewSize; ++attempt) {
        app.window.resize(app.window.size() + viewSize - app.plot()->map().rect.size().toSize());
        QTest::qWait(20);
    }
    waitUntil([&] { return app.workspace.isSettled(); });
    std::printf("| Response | %s, at %dx%d |\n|---|---|\n", app.workspace.compute.device().name.c_str(),
                app.frame().image.width(), app.frame().image.height());
}

void timeSlider(App& app, const PaintWatcher& watcher, const QString& parameter) {
    auto* slider = app.use<QSlider>(parameter);
    std::vector<double> first;
    std::vector<double> full;
    std::vector<double> sweeps;
    for (int move = 0; move < sliderMoves; ++move) {
        const std::uint64_t revision = app.workspace.document.revision();
        const Stopwatch clock;
        QTest::keyClick(slider, Qt::Key_Right);
        watcher.awaitFrameAfter(revision, false);
        first.push_back(clock.seconds());
        watcher.awaitFrameAfter(revision, true);
        full.push_back(clock.seconds());
        sweeps.push_back(app.frame().tally.sweep_seconds);
        app.settle();
    }
    report("Slider move to the first picture", first);
    report("Slider move to the full picture", full);
    report("The sweep alone", sweeps);
}

/// Each edit gives equations that no cache has seen.
void timeEdits(App& app, const PaintWatcher& watcher) {
    QPlainTextEdit* editor = app.editor();
    QTest::keyClick(editor, Qt::Key_End, Qt::ControlModifier);
    QTest::keyClick(editor, Qt::Key_Left);
    std::vector<double> first;
    std::vector<double> full;
    for (int edit = 0; edit < edits; ++edit) {
        const std::uint64_t revision = app.workspace.document.revision();
        const Stopwatch clock;
        editor->insertPlainText(QString(" + %1e-12*x").arg(std::time(nullptr) % 1'000'000'000));
        watcher.awaitFrameAfter(revision, false);
        first.push_back(clock.seconds());
        watcher.awaitFrameAfter(revision, true);
        full.push_back(clock.seconds());
        waitUntil([&] { return app.workspace.isSettled(); });
    }
    report("Valid edit to the first picture", first);
    report("Valid edit to the full picture, with a compile", full);
}

/// Fills the table with made-up rows, then sorts, scrolls and selects them all.
void workLargeTable(App& app) {
    auto* table = app.use<QTableView>("Root table");
    const auto report = std::make_shared<SolveReport>(*app.workspace.search.result()->report);
    const auto found =
        std::make_shared<SearchResult>(SearchResult{report, app.workspace.document.revision()});
    report->summary.roots.clear();
    for (int id = 0; id < manyRoots; ++id) {
        report->summary.roots.push_back({.id = id, .x = {id * 1e-5, std::sin(id)}});
        found->colours.push_back(id);
    }
    qobject_cast<RootModel*>(table->model())->setResult(found);
    app.settle();
    QHeaderView* header = table->horizontalHeader();
    QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, {header->sectionViewportPosition(2) + 15, 8});
    app.settle();
    for (const Qt::Key key : {Qt::Key_End, Qt::Key_A}) {
        QTest::keyClick(table, key, Qt::ControlModifier);
        QTest::qWait(50);
    }
}

}  // namespace

int main(int argc, char** argv) try {
    TimedApplication application(argc, argv);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    useScratchSettings();
    App app(enginesOn(named<Backend>(argc > 1 ? argv[1] : "auto")));
    const PaintWatcher watcher(app);
    const bool isFlow = argc > 2 && argv[2] == std::string("flow");
    if (isFlow) app.workspace.document.load(read_document(toggleSwitch, "toggle.eqs"));
    app.settle();
    fitPlot(app);
    if (isFlow) {
        timeSlider(app, watcher, "a");
        return 0;
    }

    application.reportLongestEvent(nullptr);
    timeSlider(app, watcher, "a");
    timeEdits(app, watcher);
    application.reportLongestEvent("Longest event on the window's thread");
    workLargeTable(app);
    application.reportLongestEvent("The same while sorting, scrolling and selecting 100,000 roots");
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "app_bench: %s\n", error.what());
    return 1;
}
