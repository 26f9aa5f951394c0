#pragma once

#include <QObject>

#include "gui/files/exporter.hpp"
#include "gui/files/file_dialog.hpp"

namespace rootsweep::gui {

class Workbench;
class Workspace;
struct TableExport;

/// The File menu's exports, of the plot in front, of any table, and of the roots, the pinned path, the basin
/// grid and the solver.
class ExportActions : public QObject {
    Q_OBJECT

public:
    /// It belongs to the workbench.
    ExportActions(Workbench& workbench, Workspace& workspace);

private:
    void exportPlot();
    void copyPlot();
    void exportPlotData();
    void exportRoots();
    void exportPetab();
    void exportPath();
    void exportGrid();
    void exportCuda();
    void exportTable(const TableExport& table);

    /// Tells the user `otherwise` unless the condition holds.
    bool require(bool condition, const QString& otherwise);
    PlotWidget* requirePlot();
    FigureSettings figureSettings(const PlotWidget& plot) const;
    QString askForPath(const QString& subject, const QList<FileType>& types);
    void exportCsv(const QString& subject, const std::function<void(const std::string&)>& write);

    Workbench& workbench_;
    Workspace& workspace_;
    Exporter exporter_;
    JobRunner copier_;
};

}  // namespace rootsweep::gui
