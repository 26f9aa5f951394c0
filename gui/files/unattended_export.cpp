#include "gui/files/unattended_export.hpp"

#include <QCoreApplication>

#include <cstdio>

#include "base/file.hpp"
#include "gui/basins/plane_view.hpp"
#include "gui/files/exporter.hpp"
#include "gui/files/file_dialog.hpp"
#include "gui/files/models/grid_export.hpp"
#include "gui/files/models/native_path.hpp"
#include "gui/fits/models/fit_settings.hpp"
#include "gui/models/solution_shapes.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/main_window.hpp"
#include "gui/shell/window_state.hpp"
#include "gui/studies/study_view.hpp"
#include "model/objective.hpp"
#include "task/arguments.hpp"

namespace rootsweep::gui {
namespace {

constexpr auto basinsTab = "basins";
constexpr QSize usualPixels(1600, 1400);
/// No figure depends on it, and a small window's own pictures are soon drawn.
constexpr QSize windowSize(640, 480);
constexpr qint64 mostPixelsWithAxes = qint64{4096} * 4096;

void note(const QString& text) {
    std::fprintf(stderr, "note: %s\n", qUtf8Printable(text));
}

/// Qt's offscreen platform complains about every window that has a least size.
void printQtMessage(QtMsgType /*type*/, const QMessageLogContext& /*context*/, const QString& text) {
    if (!text.contains("propagateSizeHints")) std::fprintf(stderr, "%s\n", qUtf8Printable(text));
}

void waitUntil(const std::function<bool()>& done) {
    while (!done()) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

/// Meets the faults of the input on this thread, where their kinds can still be told apart.
void load(Workspace& workspace, const std::string& file, const Arguments& arguments) {
    Project project = load_document(file);
    arguments.apply(project.setup);
    const System system = project.setup.read(file);
    // Nobody is there to take up an offer, so a file that differs from its copy is refused.
    DataFiles& files = project.setup.files;
    if (!files.copies.empty() || !files.carried.empty()) files = with_copies(project.setup);
    files.reloads = false;
    for (const std::string& text : system.notes) note(QString::fromStdString(text));
    Backend& backend = project.setup.options.device.backend;
    if (backend == Backend::cuda) backend = Backend::automatic;

    workspace.document.load(project);
    waitUntil([&] { return !workspace.document.isReading(); });
    if (const auto& fault = workspace.document.diagnostic()) throw InputError(fault->message);
    if (system.objective || hasOnlyShapes(system) || workspace.document.hasOnlyTrajectories()) return;
    const Scene scene = workspace.scene(usualPixels).value();
    tableFor(scene).endpoints().prepare(*workspace.compute.engine(), {scene.iteration, scene.plane}, {});
}

/// Brings the tab to the front, and waits for what it shows.
PlotWidget& plotOf(MainWindow& window, Workspace& workspace, const QString& tab) {
    const bool moves = workspace.document.work() == Work::dynamics;
    const bool wantsPath = tab.toLower() == "path";
    const auto pages = names_of<FitPage>();
    const auto page = std::ranges::find(pages, tab.toLower().toStdString());
    const bool wantsFitPage = workspace.document.work() == Work::fit && page != pages.end();
    QWidget* const part = window.partTitled(moves && wantsPath ? "time" : wantsFitPage ? "fit" : tab);
    if (wantsFitPage) {
        Studies studies = workspace.document.studies();
        auto settings = studies.get<FitSettings>();
        settings.page = static_cast<FitPage>(page - pages.begin());
        const bool isOfTime = settings.page == FitPage::observables || settings.page == FitPage::states;
        if (isOfTime && !workspace.document.problem()->system().objective->simulation)
            throw InputError("--tab: '" + tab.toStdString() + "' is for the fit of a model in time");
        studies.set(settings);
        workspace.document.setStudies(studies);
        Options options = workspace.document.options();
        options.profile = options.profile || settings.page == FitPage::profiles;
        workspace.document.setOptions(options);
    }
    if (!moves && QStringList{"time", "portrait", "space"}.contains(tab.toLower()))
        throw InputError("--tab: '" + tab.toStdString() +
                         "' is for a flow or a map that is followed in time");
    QList<PlotWidget*> plots = part != nullptr ? part->findChildren<PlotWidget*>() : QList<PlotWidget*>();
    if (plots.isEmpty())
        throw InputError("--tab: '" + tab.toStdString() + "' has no plot. Choose from " +
                         window.titlesWithPlots().join(", ").toLower().toStdString());
    window.setUseful(part, true);
    window.reveal(part);
    window.show();
    auto* const study = qobject_cast<StudyView*>(part);
    if (study != nullptr) study->run();
    if (wantsPath && moves) {
        workspace.trajectories.clear();
        workspace.trajectories.addGuess();
    } else if (wantsPath) {
        workspace.paths.pinGuess();
    }
    workspace.search.hurry();
    // A result may start other work as it is painted.
    for (int round = 0; round < 2; ++round) {
        waitUntil([&] { return workspace.compute.isIdle() && workspace.search.isSettled(); });
        window.findChild<WindowState*>()->restoreZooms();
        part->grab();
    }
    if (const QString& fault = workspace.trajectories.error();
        !fault.isEmpty() && (wantsPath || tab.toLower() == "time"))
        throw InputError("--tab: " + fault.toStdString());
    plots = part->findChildren<PlotWidget*>();
    // A tab may have pages of its own.
    std::stable_partition(plots.begin(), plots.end(),
                          [part](PlotWidget* plot) { return plot->isVisibleTo(part); });
    if (study != nullptr && !study->hasResult()) throw InputError("--tab: " + study->status().toStdString());
    if (const auto* plane = qobject_cast<PlaneView*>(part); plane != nullptr && !plane->fault().isEmpty())
        throw InputError("--tab: " + plane->fault().toStdString());
    if (!plots.front()->isVisibleTo(part) || plots.front()->xLabel().isEmpty())
        throw InputError("--tab: these equations give '" + tab.toStdString() + "' nothing to draw");
    return *plots.front();
}

void draw(const QString& file, const QString& output, const QString& tab, const QString& size,
          const Arguments& arguments) {
    if (file.isEmpty()) throw InputError("--export needs a .eqs or .rsproj file to draw");
    if (!QStringList{"png", "pdf", "svg"}.contains(suffixOf(output)))
        throw InputError("--export: the file's name must end in .png, .pdf or .svg");
    std::optional<QSize> pixels;
    if (!size.isEmpty()) {
        const ImageSize wanted = parse_image_size(size.toStdString());
        pixels = QSize(wanted.width, wanted.height);
    }
    const qint64 area = pixels ? qint64{pixels->width()} * pixels->height() : 0;
    const bool streams = tab.toLower() == basinsTab && suffixOf(output) == "png" && area > mostPixelsWithAxes;
    if (!streams && area > mostPlotPixels)
        throw InputError("--size: a figure with axes may hold 16384x16384 pixels in all");
    check_writable(nativePath(output));

    Workspace workspace;
    QObject::connect(&workspace.compute, &Compute::notice, note);
    MainWindow window(workspace);
    window.resize(windowSize);
    load(workspace, nativePath(file), arguments);
    PlotWidget& plot = plotOf(window, workspace, tab);
    const auto settings = workspace.document.studies().get<FigureSettings>(figureKey(plot.figureName()));
    if (!pixels && settings == FigureSettings()) pixels = usualPixels;

    QString failure;
    Exporter exporter(workspace.compute);
    QObject::connect(&exporter, &Exporter::failed, [&failure](const QString& message) { failure = message; });
    if (streams) {
        note("a picture of this size is streamed, with no axes");
        exporter.write(output, gridExport(workspace, *pixels, output));
    } else {
        exporter.writePlot(plot, output, settings, pixels);
    }
    // Only the settings can be refused at once.
    if (!failure.isEmpty()) throw InputError(failure.toStdString());
    waitUntil([&] { return !exporter.isBusy(); });
    if (!failure.isEmpty()) throw MachineError(failure.toStdString());
}

}  // namespace

int exportUnattended(const QString& file, const QString& output, const QString& tab, const QString& size,
                     const Arguments& arguments) {
    qInstallMessageHandler(printQtMessage);
    try {
        draw(file, output, tab.isEmpty() ? basinsTab : tab, size, arguments);
        return 0;
    } catch (const std::exception& error) {
        const bool hasPlace = dynamic_cast<const TextError*>(&error) != nullptr;
        std::fprintf(stderr, "%s%s\n", hasPlace ? "" : "rootsweep-gui: ", error.what());
        return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 3;
    }
}

}  // namespace rootsweep::gui
