#pragma once

#include <QImage>
#include <QObject>

#include "gui/models/job_runner.hpp"

namespace rootsweep::gui {

class PlotWidget;

/// A plot is drawn in memory, so it may have at most this many pixels.
inline constexpr qint64 mostPlotPixels = qint64{16'384} * 16'384;

/// Writes one file at a time in the background. Each request ends in one signal.
class Exporter : public QObject {
    Q_OBJECT

public:
    explicit Exporter(Compute& compute);

    bool isBusy() const { return busy_; }

    /// Runs `write`, which makes the file at `path`.
    void write(const QString& path, JobRunner::Work write);
    /// As PNG, PDF or SVG, by the suffix. It is laid out as at `layout` pixels, and magnified to `pixels`.
    /// In PDF and SVG, `pixels` matters only to a picture inside the plot.
    void writePlot(PlotWidget& plot, const QString& path, QSize pixels, QSize layout);
    /// At twice the size that it has on screen.
    void copyPlot(PlotWidget& plot);

signals:
    /// `path` is empty for the clipboard.
    void finished(const QString& path);
    void failed(const QString& message);

private:
    struct Sheet;

    void whenSharp(PlotWidget& plot, const Sheet& sheet, const std::function<void()>& draw);
    void end(const QString& path, const QString& error);

    bool busy_ = false;
    JobRunner runner_;
};

}  // namespace rootsweep::gui
