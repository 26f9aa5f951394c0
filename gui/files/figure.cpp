#include "gui/files/figure.hpp"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QPointer>
#include <QSvgGenerator>

#include "base/errors.hpp"
#include "gui/models/text.hpp"
#include "gui/shell/theme.hpp"
#include "study/parameter_axis.hpp"

namespace rootsweep::gui {
namespace {

/// Text has this size in the layout. The font size decides how large a unit of the layout is on paper.
constexpr int fontUnits = 12;
constexpr double pointsAnInch = 72;
constexpr int barWidth = 76;
constexpr int edge = 6;
/// Axes keep equal scales unless that would make them more slender than this.
constexpr double mostSlender = 4;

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

Axis limited(Axis range, const std::string& low, const std::string& high, const std::string& axis) {
    if (!trimmed(low).empty()) range.low = read_constant(low);
    if (!trimmed(high).empty()) range.high = read_constant(high);
    if (range.log && range.low <= 0)
        throw InputError("the " + axis + " axis is logarithmic, so its limits must be above 0");
    if (!isDrawable(range)) throw InputError("the " + axis + " limits must differ, with the lower one first");
    return range;
}

/// Lays a figure out, and has each pane print itself in turn.
class Composer : public std::enable_shared_from_this<Composer> {
public:
    Composer(PlotWidget& plot, FigureSettings settings, std::optional<QSize> pixels,
             std::function<void(Figure)> done)
        : settings_(std::move(settings)), font_(plot.font()), done_(std::move(done)) {
        settings_.validate();
        font_.setPixelSize(fontUnits);
        font_.setHintingPreference(QFont::PreferNoHinting);
        figure_ = {.name = plot.figureName(),
                   .inches = settings_.inches(),
                   .pixels = pixels.value_or(settings_.pixels())};
        if (qint64{figure_.pixels.width()} * figure_.pixels.height() > mostPlotPixels)
            throw InputError("a figure may have at most 16384 × 16384 pixels in all");
        if (pixels) figure_.inches.setHeight(figure_.inches.width() * pixels->height() / pixels->width());
        figure_.size = figure_.inches * pointsAnInch / settings_.font_size * fontUnits;
        layOut(plot.panes());
    }

    void printNext() {
        const std::size_t next = figure_.layers.size();
        if (next == panes_.size()) return finish();
        if (!panes_[next].plot) return done_({.error = QObject::tr("the plot was closed")});
        panes_[next].plot->print(panes_[next].layout, [self = shared_from_this()](Printed printed) {
            if (!printed.error.isEmpty()) return self->done_({.error = printed.error});
            self->figure_.layers.push_back(std::move(printed));
            self->printNext();
        });
    }

private:
    struct Pane {
        QPointer<PlotWidget> plot;
        QString name;
        PlotLayout layout;
    };

    int line() const { return QFontMetrics(font_).height(); }

    void layOut(const QList<PlotWidget*>& plots) {
        const LightPaper paper;
        for (const PlotWidget* plot : plots) {
            hasBar_ = hasBar_ || (settings_.colour_bar && plot->hasColourBar());
            for (const KeyEntry& entry : settings_.legend ? plot->key(settings_.palette) : Key()) {
                if (std::ranges::count(key_, entry) == 0) key_.push_back(entry);
            }
        }
        QRect room = QRect({}, figure_.size.toSize()).marginsRemoved(QMargins() + edge);
        keyPlaces_ = layOutKey(key_, QFontMetrics(font_), room.width() - 2 * edge);
        room.adjust(0, settings_.title.empty() ? 0 : 3 * line() / 2, hasBar_ ? -barWidth : 0,
                    key_.empty() ? 0 : -keyPlaces_.back().bottom() - edge);

        // The number of columns that gives the panes the longest shorter side.
        const int count = static_cast<int>(plots.size());
        QSize cell;
        int columns = 1;
        for (int tried = 1; tried <= count; ++tried) {
            const QSize size(room.width() / tried, room.height() / ((count + tried - 1) / tried));
            if (tried > 1 && std::min(size.width(), size.height()) <= std::min(cell.width(), cell.height()))
                continue;
            cell = size;
            columns = tried;
        }
        QSize used;
        for (PlotWidget* plot : plots) used = used.expandedTo(addPane(*plot, cell));
        block_ = QRect(0, 0, columns * used.width(), (count + columns - 1) / columns * used.height());
        block_.moveCenter(room.center());
        for (int index = 0; index < count; ++index) {
            panes_[index].layout.map.rect.translate(
                block_.topLeft() + QPoint(index % columns * used.width(), index / columns * used.height()));
        }
    }

    /// Puts it at the origin, and returns how much of the cell it takes.
    QSize addPane(PlotWidget& plot, QSize cell) {
        const auto [x, y] = figureRanges(plot, settings_);
        QMargins margins = PlotWidget::axisMargins(QFontMetrics(font_));
        if (!plot.paneName().isEmpty()) margins.setTop(margins.top() + line());
        QSize area = cell.shrunkBy(margins);
        if (std::min(area.width(), area.height()) < fontUnits)
            throw InputError(
                "the text leaves no room for the plot. Choose a larger figure, or a smaller font");
        const double proportion = (x.high - x.low) / (y.high - y.low);
        if (plot.hasEqualScale() && !x.log && !y.log && proportion < mostSlender &&
            proportion > 1 / mostSlender)
            area = QSizeF(proportion, 1).scaled(area, Qt::KeepAspectRatio).toSize();
        const auto label = [](const std::string& typed, const QString& own) {
            return typed.empty() ? own : toQt(typed);
        };
        panes_.push_back({&plot,
                          plot.paneName(),
                          {.size = figure_.size.toSize(),
                           .map = {QRect({margins.left(), margins.top()}, area), x, y},
                           .font = font_,
                           .xLabel = label(settings_.x_label, plot.xLabel()),
                           .yLabel = label(settings_.y_label, plot.yLabel()),
                           .scale = figure_.pixels.width() / figure_.size.width(),
                           .palette = settings_.palette,
                           .fitsVertically = settings_.y_low.empty() && settings_.y_high.empty()}});
        return area.grownBy(margins);
    }

    void finish() {
        const LightPaper paper;
        Printed captions;
        QPainter painter(&captions.drawing);
        painter.setFont(font_);
        painter.setPen(Theme::current().text);
        QRectF areas;
        for (const Pane& pane : panes_) {
            const QRectF& area = pane.layout.map.rect;
            areas |= area;
            painter.drawText(QRectF(area.left() - 40, area.top() - line() - 3, area.width() + 80, line()),
                             Qt::AlignCenter, pane.name);
        }
        if (hasBar_)
            drawColourBar(painter, figure_.layers.front().bar,
                          QRectF(block_.right() + 2, areas.top(), barWidth - 2, areas.height()));

        QRect key;
        for (const QRect& place : keyPlaces_) key |= place;
        const int left = std::clamp(qRound(areas.center().x()) - key.width() / 2, edge,
                                    std::max(edge, qRound(figure_.size.width()) - edge - key.width()));
        for (QRect& place : keyPlaces_) place.translate(left, block_.bottom() + edge);
        drawKey(painter, key_, keyPlaces_, Theme::current().text);

        QFont heading = font_;
        heading.setBold(true);
        heading.setPixelSize(fontUnits + 2);
        painter.setFont(heading);
        painter.setPen(Theme::current().text);
        painter.drawText(QRectF(0, block_.top() - 1.5 * line(), figure_.size.width(), 1.5 * line()),
                         Qt::AlignCenter, toQt(settings_.title));
        painter.end();
        figure_.layers.push_back(std::move(captions));
        done_(std::move(figure_));
    }

    FigureSettings settings_;
    QFont font_;
    std::function<void(Figure)> done_;
    Figure figure_;
    std::vector<Pane> panes_;
    QRect block_;  // All the panes with their axes.
    Key key_;
    std::vector<QRect> keyPlaces_;
    bool hasBar_ = false;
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

std::pair<Axis, Axis> figureRanges(const PlotWidget& plot, const FigureSettings& settings) {
    const auto [x, y] = plot.figureRanges(settings.exact_box);
    return {limited(x, settings.x_low, settings.x_high, "horizontal"),
            limited(y, settings.y_low, settings.y_high, "vertical")};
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
