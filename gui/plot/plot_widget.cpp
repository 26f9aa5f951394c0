#include "gui/plot/plot_widget.hpp"

#include <QContextMenuEvent>
#include <QMenu>
#include <QPainter>
#include <QScopedValueRollback>

#include <limits>

#include "gui/plot/chart.hpp"
#include "gui/shell/theme.hpp"
#include "gui/shell/workbench.hpp"

namespace rootsweep::gui {
namespace {

constexpr auto figureProperty = "figure";

const QWidget* holderOf(const QWidget* plot) {
    while (plot != nullptr && !plot->property(figureProperty).isValid()) plot = plot->parentWidget();
    return plot;
}

Axis drawable(Axis axis) {
    if (isDrawable(axis)) return axis;
    constexpr double largest = 1e119;
    const auto tame = [&](double value) {
        return std::isnan(value) ? 1 : std::clamp(value, axis.log ? 1 / largest : -largest, largest);
    };
    axis = {tame(axis.low), tame(axis.high), axis.log};
    if (isDrawable(axis)) return axis;
    if (axis.log) return {axis.low / 2, axis.low * 2, true};
    const double margin = std::abs(axis.low) > 1 / largest ? std::abs(axis.low) / 10 : 1;
    return {axis.low - margin, axis.low + margin};
}

/// The smallest range that holds the values that it can show.
class Extent {
public:
    explicit Extent(bool log) : axis_{infinity, -infinity, log} {}

    void add(double value) {
        if (!std::isfinite(value) || (axis_.log && value <= 0)) return;
        axis_.low = std::min(axis_.low, value);
        axis_.high = std::max(axis_.high, value);
    }
    Axis padded() const {
        if (axis_.low > axis_.high) return {axis_.log ? 0.1 : 0, 1, axis_.log};
        return partOf(drawable(axis_), -0.05, 1.05);
    }

private:
    static constexpr double infinity = std::numeric_limits<double>::infinity();
    Axis axis_;
};

}  // namespace

PlotWidget::PlotWidget(const QString& title, QWidget* parent) : QWidget(parent) {
    setAccessibleName(title);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    chart_ =
        std::make_unique<Chart>([this](QPainter& painter, const PlotMap& map) { paintBelow(painter, map); },
                                [this](QPainter& painter, const PlotMap& map) { paintAbove(painter, map); });
}

PlotWidget::~PlotWidget() = default;

void PlotWidget::setLabels(const QString& x, const QString& y) {
    if (x == xLabel_ && y == yLabel_) return;
    xLabel_ = x;
    yLabel_ = y;
    update();
}

void PlotWidget::setRanges(const Axis& x, const Axis& y) {
    if (drawable(x) == x_ && drawable(y) == y_) return;
    x_ = drawable(x);
    y_ = drawable(y);
    update();
    emit mapChanged();
}

void PlotWidget::setSeries(std::vector<Series> series) {
    series_ = std::move(series);
    chart_->setSeries(series_);
    update();
}

std::pair<Axis, Axis> PlotWidget::seriesRanges(bool logX, bool logY) const {
    Extent across(logX);
    Extent up(logY);
    for (const Series& series : series_) {
        const bool bars = series.kind == Series::Kind::bars;
        if (bars) up.add(0);
        for (const QPointF& point : series.points) {
            across.add(point.x() - (bars ? series.width / 2 : 0));
            across.add(point.x() + (bars ? series.width / 2 : 0));
            up.add(point.y());
        }
    }
    return {across.padded(), up.padded()};
}

void PlotWidget::setEqualScale(bool equal) {
    if (std::exchange(equalScale_, equal) == equal) return;
    update();
    emit mapChanged();
}

void PlotWidget::setGridVisible(bool visible) {
    if (chart_->setGridVisible(visible)) update();
}

void PlotWidget::setPlaceholder(const QString& text) {
    placeholder_ = text;
    update();
}

PlotMap PlotWidget::mapFor(QSize size) const {
    const QMargins margins = axisMargins(fontMetrics());
    PlotMap map{QRect({margins.left(), margins.top()}, size.shrunkBy(margins).expandedTo({8, 8})), x_, y_};
    if (!equalScale_ || x_.log || y_.log) return map;

    const double ratio = ((y_.high - y_.low) / map.rect.height()) / ((x_.high - x_.low) / map.rect.width());
    // Ranges that are in proportion already must stay as they are, to the last digit.
    if (ratio > 1.001) map.x = partOf(x_, 0.5 - ratio / 2, 0.5 + ratio / 2);
    if (ratio < 0.999) map.y = partOf(y_, 0.5 - 0.5 / ratio, 0.5 + 0.5 / ratio);
    return map;
}

QMargins PlotWidget::axisMargins(const QFontMetrics& metrics) {
    // They do not follow the tick labels, or zooming would resize the picture.
    return {metrics.horizontalAdvance("-0.01255") + metrics.height() + 10, 10, 14, 2 * metrics.height() + 12};
}

std::pair<Axis, Axis> PlotWidget::figureRanges(bool /*whole*/) const {
    return {x_, y_};
}

QColor PlotWidget::inPalette(const QColor& colour, Palette palette) {
    if (palette == Palette::standard) return colour;
    const int grey = qGray(colour.rgb());
    const double share = palette == Palette::grey ? 0 : palette == Palette::vivid ? 1.5 : 0.55;
    const auto mixed = [&](int channel) {
        return std::clamp(qRound(grey + share * (channel - grey)), 0, 255);
    };
    return {mixed(colour.red()), mixed(colour.green()), mixed(colour.blue()), colour.alpha()};
}

Key PlotWidget::key(Palette palette) const {
    Key entries;
    for (const Series& series : series_) {
        if (series.name.isEmpty()) continue;
        const QColor colour =
            inPalette(series.colour.isValid() ? series.colour : Theme::current().accent, palette);
        if (series.kind == Series::Kind::line || series.kind == Series::Kind::steps) {
            entries.push_back({.label = series.name, .line = QPen(colour, series.width, series.style)});
        } else {
            entries.push_back({series.name, {colour}, series.marker});
        }
    }
    return entries;
}

void PlotWidget::print(const PlotLayout& layout, const std::function<void(Printed)>& done) {
    Printed printed = record(layout, series_);
    for (Printed::Image& image : printed.images) {
        if (layout.palette == Palette::standard) break;
        image.pixels.convertTo(QImage::Format_ARGB32);
        for (QRgb& pixel :
             std::span(reinterpret_cast<QRgb*>(image.pixels.bits()), image.pixels.sizeInBytes() / 4))
            pixel = inPalette(QColor::fromRgba(pixel), layout.palette).rgba();
    }
    done(std::move(printed));
}

Printed PlotWidget::record(const PlotLayout& layout, std::vector<Series> series) {
    const LightPaper paper;
    const QScopedValueRollback printing(figure_, &layout);
    for (Series& one : series)
        one.colour = inPalette(one.colour.isValid() ? one.colour : Theme::current().accent, layout.palette);
    Printed printed;
    chart_->setSeries(series);
    chart_->draw(printed.drawing, layout, true);
    chart_->setSeries(series_);
    printed.images = std::exchange(printedImages_, {});
    return printed;
}

void PlotWidget::groupPanes(QWidget* holder, const QString& figureName) {
    holder->setProperty(figureProperty, figureName);
}

QList<PlotWidget*> PlotWidget::panes() {
    const QWidget* holder = holderOf(this);
    return holder != nullptr ? holder->findChildren<PlotWidget*>() : QList{this};
}

QString PlotWidget::figureName() const {
    const QWidget* holder = holderOf(this);
    return holder != nullptr ? holder->property(figureProperty).toString() : accessibleName();
}

void PlotWidget::paintBelow(QPainter& /*painter*/, const PlotMap& /*map*/) {}
void PlotWidget::paintAbove(QPainter& /*painter*/, const PlotMap& /*map*/) {}
void PlotWidget::paintTransient(QPainter& /*painter*/, const PlotMap& /*map*/) {}

void PlotWidget::drawPicture(QPainter& painter, const PlotMap& map, const QImage& image, const Axis& x,
                             const Axis& y, bool smooth) {
    const QRectF whole = map.toPixels(x, y);
    const QRectF target = whole.intersected(map.rect);
    if (image.isNull() || !(target.width() > 0 && target.height() > 0)) return;

    // Only the part in view is scaled, so the cost does not grow with the zoom.
    const double perX = image.width() / whole.width();
    const double perY = image.height() / whole.height();
    const QRectF source((target.left() - whole.left()) * perX, (target.top() - whole.top()) * perY,
                        target.width() * perX, target.height() * perY);
    if (!(source.width() > 1e-3 && source.height() > 1e-3)) return;
    if (figure_ != nullptr) return printedImages_.push_back({image, target, source});
    painter.setRenderHint(QPainter::SmoothPixmapTransform, smooth);
    painter.drawImage(target, image, source);
}

void PlotWidget::paintEvent(QPaintEvent* /*event*/) {
    const PlotMap shown = map();
    const Theme& theme = Theme::current();
    QPainter painter(this);
    const QRegion whole(rect());
    for (const QRect& part : coversArea(shown) ? whole - shown.rect.toRect().adjusted(1, 1, -1, -1) : whole)
        painter.fillRect(part, theme.surface);
    painter.end();
    chart_->draw(*this, {size(), shown, font(), xLabel_, yLabel_}, false);

    painter.begin(this);
    if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange)) {
        painter.setPen(QPen(theme.accent, 2));
        painter.drawRect(rect().adjusted(1, 1, -1, -1));
    }
    painter.setClipRect(shown.rect);
    if (!placeholder_.isEmpty()) drawBadge(painter, shown.rect, Qt::AlignCenter, placeholder_, theme.muted);
    paintTransient(painter, shown);
}

void PlotWidget::resizeEvent(QResizeEvent* /*event*/) {
    emit mapChanged();
}

void PlotWidget::contextMenuEvent(QContextMenuEvent* event) {
    setFocus();
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addActions(actions());
    if (Workbench* workbench = Workbench::of(this)) {
        menu->addSeparator();
        menu->addActions(workbench->plotActions());
    }
    menu->popup(event->globalPos());
}

}  // namespace rootsweep::gui
