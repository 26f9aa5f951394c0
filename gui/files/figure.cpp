#include "gui/files/figure.hpp"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QPointer>
#include <QSvgGenerator>

#include "base/errors.hpp"
#include "gui/files/figure_layout.hpp"
#include "gui/models/text.hpp"

namespace rootsweep::gui {
namespace {

constexpr double pointsAnInch = 72;

void draw(const Figure& figure, QPaintDevice& device, QSizeF target) {
    QPainter painter(&device);
    painter.scale(target.width() / figure.size.width(), target.height() / figure.size.height());
    painter.fillRect(QRectF({}, figure.size), Qt::white);
    for (const Printed& layer : figure.layers) {
        painter.save();
        painter.setRenderHint(QPainter::LosslessImageRendering);  // A PDF would hold a JPEG otherwise.
        for (const Printed::Image& image : layer.images)
            painter.drawImage(image.target, image.pixels, image.source);
        // Playing a picture scales it by the ratio of the two resolutions.
        painter.scale(1.0 * layer.drawing.logicalDpiX() / device.logicalDpiX(),
                      1.0 * layer.drawing.logicalDpiY() / device.logicalDpiY());
        painter.drawPicture(QPointF(), layer.drawing);
        painter.restore();
    }
}

/// The sizes of a figure that has nothing on it yet. Throws InputError.
Figure blankFigure(const QString& name, const FigureSettings& settings, std::optional<QSize> pixels) {
    settings.validate();
    Figure figure{.name = name, .inches = settings.inches(), .pixels = pixels.value_or(settings.pixels())};
    if (qint64{figure.pixels.width()} * figure.pixels.height() > mostPlotPixels)
        throw InputError("a figure may have at most 16384 × 16384 pixels in all");
    if (pixels) figure.inches.setHeight(figure.inches.width() * pixels->height() / pixels->width());
    figure.size = figure.inches * pointsAnInch / settings.font_size * FigureLayout::fontUnits;
    return figure;
}

/// Has each pane print itself in turn.
class Composer : public std::enable_shared_from_this<Composer> {
public:
    Composer(PlotWidget& plot, const FigureSettings& settings, std::optional<QSize> pixels,
             std::function<void(Figure)> done)
        : figure_(blankFigure(plot.figureName(), settings, pixels)),
          layout_(plot.panes(), settings, figure_.size.toSize(),
                  figure_.pixels.width() / figure_.size.width()),
          done_(std::move(done)) {}

    void printNext() {
        if (figure_.layers.size() == layout_.panes().size()) return finish();
        const FigureLayout::Pane& pane = layout_.panes()[figure_.layers.size()];
        if (!pane.plot) return done_({.error = QObject::tr("the plot was closed")});
        pane.plot->print(pane.layout, [self = shared_from_this()](Printed printed) {
            if (!printed.error.isEmpty()) return self->done_({.error = printed.error});
            self->figure_.layers.push_back(std::move(printed));
            self->printNext();
        });
    }

private:
    void finish() {
        Printed captions;
        QPainter painter(&captions.drawing);
        layout_.drawCaptions(painter, figure_.layers.front().bar);
        painter.end();
        figure_.layers.push_back(std::move(captions));
        done_(std::move(figure_));
    }

    Figure figure_;
    FigureLayout layout_;
    std::function<void(Figure)> done_;
};

}  // namespace

QImage Figure::image() const {
    QImage image(pixels, QImage::Format_RGB32);
    if (image.isNull()) throw std::bad_alloc();
    image.fill(Qt::white);
    draw(*this, image, pixels);
    const int dotsAMetre = qRound(pixels.width() / inches.width() / 0.0254);
    image.setDotsPerMeterX(dotsAMetre);
    image.setDotsPerMeterY(dotsAMetre);
    return image;
}

QByteArray Figure::file(const QString& suffix) const {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (suffix == "pdf") {
        QPdfWriter writer(&buffer);
        writer.setTitle(name);
        writer.setCreator("Rootsweep");
        writer.setPageSize(QPageSize(inches, QPageSize::Inch, {}, QPageSize::ExactMatch));
        writer.setPageMargins({});
        draw(*this, writer, QSizeF(writer.width(), writer.height()));
    } else if (suffix == "svg") {
        constexpr int dotsAnInch = 254;  // The size is in whole dots, and is written in millimetres.
        QSvgGenerator generator;
        generator.setOutputDevice(&buffer);
        // Qt writes these two as they are.
        generator.setTitle(name.toHtmlEscaped());
        generator.setDescription("Drawn by Rootsweep");
        generator.setResolution(dotsAnInch);
        generator.setSize((inches * dotsAnInch).toSize());
        generator.setViewBox(QRect({}, generator.size()));
        draw(*this, generator, generator.size());
    } else if (!image().save(&buffer, "PNG")) {
        throw std::bad_alloc();
    }
    return buffer.data();
}

void composeFigure(PlotWidget& plot, const FigureSettings& settings, std::optional<QSize> pixels,
                   const std::function<void(Figure)>& done) {
    std::shared_ptr<Composer> composer;
    try {
        composer = std::make_shared<Composer>(plot, settings, pixels, done);
    } catch (const InputError& error) {
        return done({.error = toQt(error.what())});
    }
    composer->printNext();
}

}  // namespace rootsweep::gui
