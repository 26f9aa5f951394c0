#include "gui/files/exporter.hpp"

#include <QBuffer>
#include <QClipboard>
#include <QGuiApplication>
#include <QPdfWriter>
#include <QPointer>
#include <QSvgGenerator>

#include <cmath>

#include "base/file.hpp"
#include "gui/files/file_dialog.hpp"
#include "gui/files/models/native_path.hpp"
#include "gui/plot/plot_widget.hpp"
#include "gui/shell/theme.hpp"
#include "io/png.hpp"

namespace rootsweep::gui {
namespace {

void writePng(const QImage& image, const QString& path, const Stop& stop) {
    PngWriter png(nativePath(path), image.width(), image.height());
    for (int row = 0; row < image.height(); ++row) {
        if (stop.requested()) throw Cancelled();
        png.write({reinterpret_cast<const Rgb*>(image.constScanLine(row)),
                   static_cast<std::size_t>(image.width())});
    }
    png.commit();
}

}  // namespace

/// A plot's size in a file: `size` logical pixels, magnified by `scale`, cover `pixels`.
struct Exporter::Sheet {
    QSize pixels;
    double scale;
    QSize size;

    Sheet(QSize wanted, QSize layout)
        : pixels(wanted),
          scale(std::max(
              1.0, std::sqrt(1.0 * wanted.width() * wanted.height() / layout.width() / layout.height()))),
          size(wanted / scale) {}

    QImage image(PlotWidget& plot) const {
        QImage image(pixels, QImage::Format_RGB32);
        if (image.isNull()) throw std::bad_alloc();
        image.fill(Theme::current().surface);
        plot.drawOn(image, size, scale);
        return image;
    }

    QByteArray pdf(PlotWidget& plot) const {
        constexpr int screenDotsPerInch = 96;
        QBuffer buffer;
        buffer.open(QIODevice::WriteOnly);
        QPdfWriter writer(&buffer);
        writer.setTitle(plot.accessibleName());
        writer.setCreator("Rootsweep");
        writer.setResolution(qRound(screenDotsPerInch * scale));
        writer.setPageSize(
            QPageSize(QSizeF(pixels) / writer.resolution(), QPageSize::Inch, {}, QPageSize::ExactMatch));
        writer.setPageMargins({});
        plot.drawOn(writer, size, scale);
        return buffer.data();
    }

    QByteArray svg(PlotWidget& plot) const {
        QBuffer buffer;
        QSvgGenerator generator;
        generator.setOutputDevice(&buffer);
        // Qt writes these two as they are.
        generator.setTitle(plot.accessibleName().toHtmlEscaped());
        generator.setDescription("Drawn by Rootsweep");
        generator.setSize(size);
        generator.setViewBox(QRect({}, pixels));
        plot.drawOn(generator, size, scale);
        return buffer.data();
    }
};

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

void Exporter::writePlot(PlotWidget& plot, const QString& path, QSize pixels, QSize layout) {
    if (qint64{pixels.width()} * pixels.height() > mostPlotPixels)
        return end(path, tr("a plot with axes may have at most 16384 × 16384 pixels in all"));
    const Sheet sheet(pixels, layout);
    whenSharp(plot, sheet, [this, &plot, sheet, path] {
        if (suffixOf(path) == "png") {
            write(path,
                  [path, image = sheet.image(plot)](JobContext& job) { writePng(image, path, job.stop()); });
            return;
        }
        const QByteArray bytes = suffixOf(path) == "pdf" ? sheet.pdf(plot) : sheet.svg(plot);
        write(path, [path, bytes](JobContext&) {
            write_file(nativePath(path), {bytes.begin(), bytes.end()});
        });
    });
}

void Exporter::copyPlot(PlotWidget& plot) {
    const Sheet sheet(2 * plot.size(), plot.size());
    whenSharp(plot, sheet, [this, &plot, sheet] {
        QGuiApplication::clipboard()->setImage(sheet.image(plot));
        end({}, {});
    });
}

void Exporter::whenSharp(PlotWidget& plot, const Sheet& sheet, const std::function<void()>& draw) {
    busy_ = true;
    const auto closed =
        connect(&plot, &QObject::destroyed, this, [this] { end({}, tr("the plot was closed")); });
    plot.prepareDrawing(sheet.size, sheet.scale, [self = QPointer(this), closed, draw](const QString& error) {
        disconnect(closed);
        if (!self) return;
        if (!error.isEmpty()) return self->end({}, error);
        try {
            draw();
        } catch (const std::bad_alloc&) {
            self->end({}, tr("there is not enough memory for a plot of this size"));
        }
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
