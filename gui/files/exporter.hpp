#pragma once

#include <QObject>

#include "gui/files/figure.hpp"
#include "gui/models/job_runner.hpp"

namespace rootsweep::gui {

/// Writes one file at a time in the background. Each request ends in one signal.
class Exporter : public QObject {
    Q_OBJECT

public:
    explicit Exporter(Compute& compute);

    bool isBusy() const { return busy_; }

    /// Runs `write`, which makes the file at `path`.
    void write(const QString& path, JobRunner::Work write);
    /// The figure of the plot and its panes, as PNG, PDF or SVG by the suffix, or to the clipboard if `path`
    /// is empty. `pixels` as in `composeFigure`.
    void writePlot(PlotWidget& plot, const QString& path, const FigureSettings& settings,
                   std::optional<QSize> pixels = {});

signals:
    /// `path` is empty for the clipboard.
    void finished(const QString& path);
    void failed(const QString& message);

private:
    void end(const QString& path, const QString& error);

    bool busy_ = false;
    JobRunner runner_;
};

}  // namespace rootsweep::gui
