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

/// A figure has every series in the light theme's colours, and then as its settings say.
void restyle(std::vector<Series>& series, const std::map<QString, SeriesLook>& looks,
             const std::vector<Series>& models) {
    for (std::size_t at = 0; at < series.size(); ++at) {
        const Series& own = models[at];
        const auto named = std::ranges::find_if(models, [&own](const Series& other) {
            return !other.name.isEmpty() &&
                   (own.name.isEmpty() ? other.colour == own.colour && other.style == own.style
                                       : other.name == own.name);
        });
        const auto look = named == models.end() ? looks.end() : looks.find(named->name);
        if (look == looks.end()) continue;
        if (look->second.colour.isValid()) series[at].colour = look->second.colour;
        if (look->second.marker == Marker::none || own.marker != named->marker || own.kind != named->kind)
            continue;
        series[at].marker = look->second.marker;
        series[at].isFilled = look->second.isFilled;
    }
}

bool crosses(const QRectF& box, const QLineF& line) {
    if (!std::isfinite(line.dx() + line.dy())) return false;
    const QPolygonF corners(box);
    for (int side = 0; side < 4; ++side) {
        if (line.intersects({corners[side], corners[side + 1]}) == QLineF::BoundedIntersection) return true;
    }
    return box.contains(line.p1());
}

}  // namespace

PlotMap PlotMap::withEqualScale() const {
    PlotMap map = *this;
    if (x.log || y.log) return map;
    const double ratio = ((y.high - y.low) / rect.height()) / ((x.high - x.low) / rect.width());
    // Ranges that are in proportion already must stay as they are, to the last digit.
    if (ratio > 1.001) map.x = partOf(x, 0.5 - ratio / 2, 0.5 + ratio / 2);
    if (ratio < 0.999) map.y = partOf(y, 0.5 - 0.5 / ratio, 0.5 + 0.5 / ratio);
    return map;
}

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
    const int before = legendHeight(width());
    series_ = std::move(series);
    chart_->setSeries(series_);
    legend_ = PlotWidget::key(Palette::standard);
    legendPlaces_.first = -1;
    update();
    if (legendHeight(width()) != before) emit mapChanged();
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
        if (series.kind != Series::Kind::points) continue;
        for (const auto& [low, high] : series.spans) {
            up.add(low);
            up.add(high);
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

void PlotWidget::setHorizontalLabelsVisible(bool visible) {
    if (std::exchange(labelsAcross_, visible) == visible) return;
    update();
    emit mapChanged();
}

void PlotWidget::setPlaceholder(const QString& text) {
    placeholder_ = text;
    update();
}

std::vector<QRect> PlotWidget::legendPlaces(int width) const {
    constexpr int mostLines = 3;
    if (legendPlaces_.first == width) return legendPlaces_.second;
    const QMargins margins = axisMargins(fontMetrics());
    std::vector<QRect> places = layOutKey(legend_, font(), width - margins.left() - margins.right());
    std::erase_if(places, [](const QRect& place) { return place.top() >= mostLines * place.height(); });
    for (QRect& place : places) place.translate(margins.left(), 3);
    legendPlaces_ = {width, places};
    return places;
}

int PlotWidget::legendHeight(int width) const {
    const std::vector<QRect> places = legendPlaces(width);
    return places.empty() ? 0 : places.back().bottom() - 4;
}

PlotMap PlotWidget::mapFor(QSize size) const {
    QMargins margins = axisMargins(fontMetrics());
    margins.setTop(margins.top() + legendHeight(size.width()));
    if (!labelsAcross_) margins.setBottom(6);
    const PlotMap map{QRect({margins.left(), margins.top()}, size.shrunkBy(margins).expandedTo({8, 8})), x_,
                      y_};
    return equalScale_ ? map.withEqualScale() : map;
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
        if (series.name.isEmpty() || !series.isListed ||
            std::ranges::count(entries, series.name, &KeyEntry::label) > 0)
            continue;
        const QColor colour = inPalette(inTheme(series.colour), palette);
        if (series.kind == Series::Kind::line || series.kind == Series::Kind::steps) {
            entries.push_back({.label = series.name, .line = QPen(colour, series.width, series.style)});
        } else if (series.kind == Series::Kind::bars) {
            entries.push_back({series.name, {colour}});
        } else {
            const Marker marker = series.marker == Marker::none ? Marker::disc : series.marker;
            entries.push_back({series.name, {colour}, marker, {}, true, series.isFilled});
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
    std::vector<Series> models;
    for (Series& one : series) {
        models.push_back({one.kind, {}, one.colour, one.style, one.width, one.marker, one.name});
        one.colour = inPalette(inTheme(one.colour), layout.palette);
        if (one.kind == Series::Kind::line || one.kind == Series::Kind::steps) one.width *= layout.lineScale;
        one.markerScale *= layout.markerScale;
    }
    restyle(series, layout.looks, models);
    Printed printed;
    chart_->setSeries(series);
    chart_->draw(printed.drawing, layout, true);
    chart_->setSeries(series_);
    printed.images = std::exchange(printedImages_, {});
    if (std::exchange(hasBentPicture_, false))
        printed.error =
            tr("this picture was computed on its own axes. Change their scale in the plot itself");
    return printed;
}

std::optional<QRectF> PlotWidget::placeLabel(QPointF anchor, QSizeF size, const PlotMap& map,
                                             const std::vector<QRectF>& taken) const {
    const auto isFree = [&](const QRectF& box) {
        for (const Series& series : series_) {
            const bool isLine = series.kind != Series::Kind::points;
            for (std::size_t at = 0; at < series.points.size(); ++at) {
                const std::size_t next = isLine ? std::min(at + 1, series.points.size() - 1) : at;
                if (crosses(box, {map.toPixel(series.points[at]), map.toPixel(series.points[next])}))
                    return false;
            }
        }
        return std::ranges::none_of(taken, [&box](const QRectF& other) { return other.intersects(box); });
    };
    for (const double gap : {7.0, 16.0}) {
        for (const QPointF side :
             {QPointF(1, -1), {-1, -1}, {1, 1}, {-1, 1}, {1, 0}, {-1, 0}, {0, -1}, {0, 1}}) {
            QRectF box({}, size);
            box.moveCenter(
                anchor + QPointF(side.x() * (size.width() / 2 + gap), side.y() * (size.height() / 2 + gap)));
            if (map.rect.contains(box) && isFree(box)) return box;
        }
    }
    return std::nullopt;
}

void PlotWidget::groupPanes(QWidget* holder, const QString& figureName) {
    holder->setProperty(figureProperty, figureName);
}

QList<PlotWidget*> PlotWidget::panes() {
    const QWidget* holder = holderOf(this);
    if (holder == nullptr) return {this};
    QList<PlotWidget*> plots = holder->findChildren<PlotWidget*>();
    plots.removeIf([this](const PlotWidget* plot) {
        return plot != this && plot->isHidden() && plot->testAttribute(Qt::WA_WState_ExplicitShowHide);
    });
    return plots;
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
    if (figure_ != nullptr && !image.isNull() &&
        (x.log != map.x.log || (y.log != map.y.log && image.height() > 1)))
        hasBentPicture_ = true;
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
    if (!chart_->suitsTheme()) chart_->setSeries(series_);
    const int tickRoom = paneShare_ > 0 ? axisMargins(fontMetrics()).left() - fontMetrics().height() - 12 : 0;
    chart_->draw(*this,
                 {.size = size(),
                  .map = shown,
                  .font = font(),
                  .xLabel = xLabel_,
                  .yLabel = yLabel_,
                  .labelsAcross = labelsAcross_,
                  .tickRoom = tickRoom},
                 false);

    painter.begin(this);
    drawKey(painter, PlotWidget::key(Palette::standard), legendPlaces(width()), theme.text);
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
