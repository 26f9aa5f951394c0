#include "gui/files/export_actions.hpp"

#include <QAction>
#include <QClipboard>
#include <QFileInfo>
#include <QGuiApplication>
#include <QPointer>
#include <QStatusBar>

#include "formats/csv.hpp"
#include "formats/text_table.hpp"
#include "gui/files/figure_dialog.hpp"
#include "gui/files/models/grid_export.hpp"
#include "gui/files/models/native_path.hpp"
#include "gui/files/size_dialog.hpp"
#include "gui/models/text.hpp"
#include "gui/models/workspace.hpp"
#include "gui/plot/plot_widget.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/widgets/table.hpp"
#include "model/objective.hpp"
#include "report/petab_table.hpp"
#include "task/request.hpp"

namespace rootsweep::gui {
namespace {

constexpr int messageMilliseconds = 6000;

void writeSeries(const std::vector<Series>& all, const std::string& path) {
    CsvWriter csv(path, {{"series", "x", "y"}});
    for (int number = 0; const Series& series : all) {
        ++number;
        const std::string name = series.name.isEmpty() ? std::to_string(number) : series.name.toStdString();
        for (const QPointF& point : series.points)
            csv.text(name).number(point.x()).number(point.y()).end_row();
    }
    csv.commit();
}

}  // namespace

ExportActions::ExportActions(Workbench& workbench, Workspace& workspace)
    : QObject(&workbench),
      workbench_(workbench),
      workspace_(workspace),
      exporter_(workspace.compute),
      copier_(workspace.compute, tr("Copying")) {
    const auto add = [this](const QString& id, const QString& text, const QString& tip, const char* shortcut,
                            void (ExportActions::*run)()) {
        return workbench_.addCommand(
            Workbench::Menu::file, id, text, tip, QKeySequence(shortcut), [this, run] {
                if (require(!exporter_.isBusy(), tr("An export is under way. Wait for it, or stop it.")))
                    (this->*run)();
            });
    };
    workbench.addPlotAction(add("exportPlot", tr("&Export Figure…"),
                                tr("Make a figure of the plot, as PNG, PDF or SVG"), "Ctrl+E",
                                &ExportActions::exportPlot));
    workbench.addPlotAction(add("copyPlot", tr("&Copy Figure"), tr("Copy the plot's figure to the clipboard"),
                                "Ctrl+Shift+C", &ExportActions::copyPlot));
    workbench.addPlotAction(add("exportPlotData", tr("Export Plot &Data…"),
                                tr("Save the plot's numbers as CSV"), "", &ExportActions::exportPlotData));
    add("exportRoots", tr("Export Roo&ts…"), tr("Save the root table as CSV"), "",
        &ExportActions::exportRoots);
    add("exportPetab", tr("Export PEtab Para&meters…"), tr("Save the best fit as a PEtab parameter table"),
        "", &ExportActions::exportPetab);
    add("exportPath", tr("Export Pinned &Path…"), tr("Save the iterates as CSV"), "",
        &ExportActions::exportPath);
    add("exportGrid", tr("Export &Basin Grid…"),
        tr("Save the basins, at any size, as a bare PNG, CSV or NumPy array"), "",
        &ExportActions::exportGrid);
    add("exportCuda", tr("Export C&UDA Solver…"),
        tr("Save a solver for this system to use in your own kernels"), "", &ExportActions::exportCuda);

    workbench.setTableExporter([this](const TableExport& table) { exportTable(table); });
    connect(&copier_, &JobRunner::failed, &workbench, &Workbench::notify);
    connect(&exporter_, &Exporter::finished, this, [this](const QString& path) {
        workbench_.statusBar()->showMessage(
            path.isEmpty() ? tr("Copied the figure") : tr("Wrote %1").arg(path), messageMilliseconds);
    });
    connect(&exporter_, &Exporter::failed, this, [this](const QString& message) {
        workbench_.notify(tr("Nothing was exported: %1").arg(message));
    });
}

bool ExportActions::require(bool condition, const QString& otherwise) {
    if (!condition) workbench_.notify(otherwise);
    return condition;
}

PlotWidget* ExportActions::requirePlot() {
    PlotWidget* plot = workbench_.currentPlot();
    require(plot != nullptr, tr("Click the plot that you want first."));
    return plot;
}

QString ExportActions::askForPath(const QString& subject, const QList<FileType>& types) {
    const QString project = QFileInfo(workbench_.windowFilePath()).completeBaseName();
    const QString words = slugOf(subject);
    return askWhereToWrite(&workbench_, tr("Export"), project.isEmpty() ? words : project + "-" + words,
                           types);
}

void ExportActions::exportCsv(const QString& subject, const std::function<void(const std::string&)>& write) {
    const QString path = askForPath(subject, {{tr("Table"), "csv"}});
    if (!path.isEmpty()) exporter_.write(path, [write, path](JobContext&) { write(nativePath(path)); });
}

FigureSettings ExportActions::figureSettings(const PlotWidget& plot) const {
    return workspace_.document.studies().get<FigureSettings>(figureKey(plot.figureName()));
}

void ExportActions::exportPlot() {
    const QPointer<PlotWidget> plot = requirePlot();
    if (!plot) return;
    const QString name = plot->figureName();
    FigureDialog dialog(&workbench_, *plot, figureSettings(*plot));
    const int answer = dialog.exec();
    Studies studies = workspace_.document.studies();
    studies.set(dialog.settings(), figureKey(name));
    workspace_.document.setStudies(studies);

    QString path;
    if (answer == FigureDialog::exported)
        path = askForPath(name, {{tr("Picture"), "png"}, {tr("Document"), "pdf"}, {tr("Drawing"), "svg"}});
    if (plot && (answer == FigureDialog::copied || !path.isEmpty()))
        exporter_.writePlot(*plot, path, dialog.settings());
}

void ExportActions::copyPlot() {
    if (PlotWidget* plot = requirePlot()) exporter_.writePlot(*plot, {}, figureSettings(*plot));
}

void ExportActions::exportTable(const TableExport& table) {
    const auto textOf = [table](bool isLatex, char separator, const Stop& stop) {
        return isLatex ? latex_table(table.rows(false, stop), table.note.toStdString())
                       : separated_table(table.rows(true, stop), separator);
    };
    if (table.target != TableExport::Target::file) {
        return copier_.start(
            [textOf, isLatex = table.target == TableExport::Target::latexClipboard](JobContext& job) {
                job.post([text = toQt(textOf(isLatex, '\t', job.stop()))] {
                    QGuiApplication::clipboard()->setText(text);
                });
            });
    }
    if (!require(!exporter_.isBusy(), tr("An export is under way. Wait for it, or stop it."))) return;
    const QString path = askForPath(table.name, {{tr("Table"), "csv"}, {tr("LaTeX"), "tex"}});
    if (path.isEmpty()) return;
    exporter_.write(path, [textOf, file = nativePath(path)](JobContext& job) {
        write_file(file, textOf(names_latex(file), ',', job.stop()));
    });
}

void ExportActions::exportPlotData() {
    const PlotWidget* plot = requirePlot();
    if (plot == nullptr) return;
    if (const PlotWidget::CsvWriter writer = plot->csvWriter())
        return exportCsv(plot->accessibleName(), writer);
    if (require(!plot->series().empty(),
                tr("This plot has no curves to export. For basins, use File > Export Basin Grid.")))
        exportCsv(plot->accessibleName(),
                  [all = plot->series()](const std::string& path) { writeSeries(all, path); });
}

void ExportActions::exportRoots() {
    const std::shared_ptr<const SearchResult> found = workspace_.search.result();
    if (!require(found && workspace_.search.isCurrent() && found->final,
                 tr("The search for roots has not ended. Wait for it, or stop it."))) {
        return;
    }
    exportCsv(tr("roots"), [found](const std::string& path) { found->report->write_csv(path); });
}

void ExportActions::exportPetab() {
    const std::shared_ptr<const SearchResult> found = workspace_.search.result();
    if (!require(found && workspace_.search.isCurrent() && found->final && !found->summary.minima.empty() &&
                     found->problem.system().objective->grouped() == nullptr,
                 tr("This is for a single fit whose search has ended."))) {
        return;
    }
    const QString path = askForPath(tr("parameters"), {{tr("PEtab table"), "tsv"}});
    if (path.isEmpty()) return;
    exporter_.write(path,
                    [found, file = nativePath(path), files = workspace_.document.setup().files](JobContext&) {
                        write_petab_parameters(file, found->problem, found->summary.minima.front(), files);
                    });
}

void ExportActions::exportPath() {
    std::shared_ptr<const Report> pinned = workspace_.paths.pinned();
    if (!pinned) pinned = workspace_.trajectories.chosenReport();
    if (!require(pinned != nullptr, tr("Click in the basin plot to pin a path first."))) return;
    exportCsv(tr("path"), [pinned](const std::string& path) { pinned->write_csv(path); });
}

void ExportActions::exportGrid() {
    const std::optional<Scene>& scene = workspace_.picture.scene();
    if (!require(workspace_.scene({1, 1}).has_value(), tr("There is no system that has basins."))) return;
    const QSize shown = scene ? QSize(scene->plane.width, scene->plane.height) : QSize(1024, 1024);
    const QString path =
        askForPath(tr("basins"), {{tr("Picture"), "png"}, {tr("Table"), "csv"}, {tr("NumPy array"), "npy"}});
    if (path.isEmpty()) return;
    const std::optional<QSize> pixels =
        askForSize(&workbench_, tr("Export Basin Grid"),
                   tr("One start for each pixel of the view, with no axes."), shown);
    if (pixels) exporter_.write(path, gridExport(workspace_, *pixels, path));
}

void ExportActions::exportCuda() {
    const Document& document = workspace_.document;
    if (!require(document.problem() != nullptr, tr("There is no valid system to export."))) return;
    const QString path = askForPath(tr("solver"), {{tr("CUDA source"), "cu"}});
    if (path.isEmpty()) return;
    exporter_.write(path,
                    [file = nativePath(path), problem = *document.problem(), options = document.options()](
                        JobContext& job) { run(ExportRequest{file}, job.task(problem, options)); });
}

}  // namespace rootsweep::gui
