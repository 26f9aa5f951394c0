#include "gui/plot/plot_widget.hpp"

#include <QContextMenuEvent>
#include <QMenu>
#include <QPainter>

#include <limits>

#include "gui/plot/chart.hpp"
#include "gui/shell/theme.hpp"
#include "gui/shell/workbench.hpp"

namespace rootsweep::gui {
namespace {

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
    if (chart_->setLabels(x, y)) update();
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
    // Margins do not follow the tick labels, or zooming would resize the picture.
    const QFontMetrics metrics = fontMetrics();
    const int left = metrics.horizontalAdvance("-0.0025") + metrics.height() + 8;
    const int bottom = 2 * metrics.height() + 12;
    constexpr int top = 10;
    constexpr int right = 14;
    PlotMap map{
        QRect(left, top, std::max(8, size.width() - left - right), std::max(8, size.height() - top - bottom)),
        x_, y_};
    if (!equalScale_ || x_.log || y_.log) return map;

    const double ratio = ((y_.high - y_.low) / map.rect.height()) / ((x_.high - x_.low) / map.rect.width());
    // Ranges that are in proportion already must stay as they are, to the last digit.
    if (ratio > 1.001) map.x = partOf(x_, 0.5 - ratio / 2, 0.5 + ratio / 2);
    if (ratio < 0.999) map.y = partOf(y_, 0.5 - 0.5 / ratio, 0.5 + 0.5 / ratio);
    return map;
}

void PlotWidget::prepareDrawing(QSize /*size*/, double /*scale*/,
                                const std::function<void(const QString& error)>& ready) {
    ready({});
}

void PlotWidget::drawOn(QPaintDevice& device, QSize size, double scale) {
    // In pixels, so that the text keeps its size on a device of any resolution.
    QFont fixed = font();
    fixed.setPixelSize(std::max(1, fontInfo().pixelSize()));
    const PlotMap drawn = mapFor(size);
    chart_->draw(device, size, scale, drawn, fixed, &device == this && coversArea(drawn));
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
    painter.setRenderHint(QPainter::SmoothPixmapTransform, smooth);
    painter.setRenderHint(QPainter::LosslessImageRendering);  // A PDF would hold a JPEG otherwise.
    painter.drawImage(target, image, source);
}

void PlotWidget::paintEvent(QPaintEvent* /*event*/) {
    drawOn(*this, size());

    const PlotMap shown = map();
    const Theme& theme = Theme::current();
    QPainter painter(this);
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
