#include "gui/files/exporter.hpp"

#include <QClipboard>
#include <QGuiApplication>
#include <QPointer>

#include "base/errors.hpp"
#include "base/file.hpp"
#include "gui/files/file_dialog.hpp"
#include "gui/files/models/native_path.hpp"

namespace rootsweep::gui {

Exporter::Exporter(Compute& compute) : runner_(compute, tr("Exporting")) {
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) { end({}, message); });
}

void Exporter::write(const QString& path, JobRunner::Work write) {
    busy_ = true;
    runner_.start([this, path, write = std::move(write)](JobContext& job) {
        QString error;
        try {
            write(job);
        } catch (const Cancelled&) {
            error = tr("it was stopped");
        }
        job.post([this, path, error] { end(path, error); });
    });
}

void Exporter::writePlot(PlotWidget& plot, const QString& path, const FigureSettings& settings,
                         std::optional<QSize> pixels) {
    busy_ = true;
    QList<QMetaObject::Connection> watches;
    for (const PlotWidget* pane : plot.panes())
        watches << connect(pane, &QObject::destroyed, this, [this] { end({}, tr("the plot was closed")); });
    composeFigure(plot, settings, pixels, [self = QPointer(this), watches, path](const Figure& figure) {
        for (const QMetaObject::Connection& watch : watches) disconnect(watch);
        if (!self) return;
        if (!figure.error.isEmpty()) return self->end({}, figure.error);
        self->write(path, [path, figure](JobContext& job) {
            if (path.isEmpty())
                return job.post([image = figure.image()] { QGuiApplication::clipboard()->setImage(image); });
            const QByteArray bytes = figure.file(suffixOf(path));
            if (job.stop().requested()) throw Cancelled();
            write_file(nativePath(path), {bytes.begin(), bytes.end()});
        });
    });
}

void Exporter::end(const QString& path, const QString& error) {
    busy_ = false;
    if (error.isEmpty()) {
        emit finished(path);
    } else {
        emit failed(error);
    }
}

}  // namespace rootsweep::gui
