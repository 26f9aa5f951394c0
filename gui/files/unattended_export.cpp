#include "gui/files/unattended_export.hpp"

#include <QCoreApplication>

#include <cstdio>

#include "base/file.hpp"
#include "gui/basins/basin_plot.hpp"
#include "gui/files/exporter.hpp"
#include "gui/files/file_dialog.hpp"
#include "gui/files/models/grid_export.hpp"
#include "gui/files/models/native_path.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

constexpr QSize layoutSize(800, 700);
constexpr qint64 mostPixelsWithAxes = qint64{4096} * 4096;

void note(const QString& text) {
    std::fprintf(stderr, "note: %s\n", qUtf8Printable(text));
}

void waitUntil(const std::function<bool()>& done) {
    while (!done()) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

/// Meets the faults of the input on this thread, where their kinds can still be told apart.
void load(Workspace& workspace, const std::string& file) {
    Project project = load_document(file);
    const System system = project.setup.read(file);
    for (const std::string& text : system.notes) note(QString::fromStdString(text));
    Backend& backend = project.setup.options.device.backend;
    if (backend == Backend::cuda) backend = Backend::automatic;

    workspace.document.load(project);
    waitUntil([&] { return !workspace.document.isReading(); });
    if (const auto& fault = workspace.document.diagnostic()) throw InputError(fault->message);
    const Scene scene = workspace.scene(layoutSize).value();
    const Job job{.iteration = scene.iteration, .starts = scene.plane, .labels = true, .wants_fates = true};
    workspace.compute.engine()->prepare(scene.problem, job, {});
}

void draw(const QString& file, const QString& output, const QString& size) {
    if (file.isEmpty()) throw InputError("--export needs a .eqs or .rsproj file to draw");
    if (!QStringList{"png", "pdf", "svg"}.contains(suffixOf(output)))
        throw InputError("--export: the file's name must end in .png, .pdf or .svg");
    QSize pixels = 2 * layoutSize;
    if (!size.isEmpty()) {
        const ImageSize wanted = parse_image_size(size.toStdString());
        pixels = {wanted.width, wanted.height};
    }
    const qint64 area = qint64{pixels.width()} * pixels.height();
    const bool streams = suffixOf(output) == "png" && area > mostPixelsWithAxes;
    if (!streams && area > mostPlotPixels)
        throw InputError("--size: a PDF or SVG may hold 16384x16384 pixels in all");
    check_writable(nativePath(output));

    Theme::of(false).apply();
    Workspace workspace;
    QObject::connect(&workspace.compute, &Compute::notice, note);
    BasinPlot plot(workspace);
    load(workspace, nativePath(file));
    workspace.search.hurry();
    waitUntil([&] { return workspace.search.isSettled(); });

    QString failure;
    Exporter exporter(workspace.compute);
    QObject::connect(&exporter, &Exporter::failed, [&failure](const QString& message) { failure = message; });
    if (streams) {
        note("a picture of this size is streamed, with no axes");
        exporter.write(output, gridExport(workspace, pixels, output));
    } else {
        exporter.writePlot(plot, output, pixels, layoutSize);
    }
    waitUntil([&] { return !exporter.isBusy(); });
    if (!failure.isEmpty()) throw MachineError(failure.toStdString());
}

}  // namespace

int exportUnattended(const QString& file, const QString& output, const QString& size) {
    try {
        draw(file, output, size);
        return 0;
    } catch (const std::exception& error) {
        const bool hasPlace = dynamic_cast<const TextError*>(&error) != nullptr;
        std::fprintf(stderr, "%s%s\n", hasPlace ? "" : "rootsweep-gui: ", error.what());
        return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 3;
    }
}

}  // namespace rootsweep::gui
