#include "gui/plot/chart.hpp"

#include <qcustomplot.h>

#include "gui/models/text.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

constexpr auto followsAccent = "followsAccent";

/// Lets the widget paint on one of the plot's layers.
class PaintedLayer : public QCPLayerable {
public:
    PaintedLayer(QCustomPlot* plot, const QString& layer, const PlotMap& map, Chart::Painting painting)
        : QCPLayerable(plot, layer), map_(map), painting_(std::move(painting)) {}

protected:
    QRect clipRect() const override { return parentPlot()->axisRect()->rect().translated(0, 1); }
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
    void draw(QCPPainter* painter) override { painting_(*painter, map_); }

private:
    const PlotMap& map_;
    Chart::Painting painting_;
};

/// Labels ticks by their distance from the origin, so that they stay short at any zoom.
class OffsetTicker : public QCPAxisTicker {
protected:
    QString getTickLabel(double tick, const QLocale&, QChar, int) override {
        return numberText(std::round((tick - tickOrigin()) / step_) * step_ + 0.0);
    }
    double getTickStep(const QCPRange& range) override { return step_ = QCPAxisTicker::getTickStep(range); }

private:
    double step_ = 1;
};

class DecadeTicker : public QCPAxisTickerLog {
protected:
    QString getTickLabel(double tick, const QLocale&, QChar, int) override { return numberText(tick); }
};

/// A round number near a range that is too narrow for its ticks to differ in their first digits; else 0.
double offsetFor(const Axis& range) {
    if (relativeWidth(range) > 5e-3) return 0;
    const double unit = std::pow(10.0, std::ceil(std::log10(range.high - range.low)));
    return std::round(range.low / unit) * unit;
}

void configure(QCPAxis& axis, const Axis& range, QString label, int tickCount) {
    QSharedPointer<QCPAxisTicker> ticker;
    if (range.log && range.high / range.low > 50) {
        ticker.reset(new DecadeTicker);
    } else {
        ticker.reset(new OffsetTicker);
        const double offset = offsetFor(range);
        ticker->setTickOrigin(offset);
        if (offset != 0) label += (offset > 0 ? " − " : " + ") + QString::number(std::abs(offset), 'g', 15);
    }
    ticker->setTickCount(std::max(2, tickCount));
    axis.setTicker(ticker);
    axis.setLabel(label);
    axis.setScaleType(range.log ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    axis.setRange(range.low, range.high);
}

QCPScatterStyle scatterOf(Marker marker) {
    switch (marker) {
        case Marker::none:
            return {};
        case Marker::dot:
            return {QCPScatterStyle::ssDisc, 2};
        case Marker::disc:
            return {QCPScatterStyle::ssDisc, 5};
        case Marker::ring:
            return {QCPScatterStyle::ssCircle, 7};
        case Marker::halfDisc:
            return {QCPScatterStyle::ssPlusCircle, 7};
        case Marker::diamond:
            return {QCPScatterStyle::ssDiamond, 9};
        case Marker::square:
            return {QCPScatterStyle::ssSquare, 7};
        case Marker::triangle:
            return {QCPScatterStyle::ssTriangle, 9};
        case Marker::cross:
            return {QCPScatterStyle::ssCross, 7};
    }
    return {};
}

/// The plot owns what is made for its axes.
QCPAbstractPlottable* addPlottable(QCustomPlot& plot, const Series& series) {
    QVector<double> xs;
    QVector<double> ys;
    for (const QPointF& point : series.points) {
        if (series.kind == Series::Kind::steps && !xs.isEmpty()) {
            xs.append(point.x());
            ys.append(ys.last());
        }
        xs.append(point.x());
        ys.append(std::isnan(point.x()) ? point.x() : point.y());
    }
    if (series.kind == Series::Kind::bars) {
        auto* bars = new QCPBars(plot.xAxis, plot.yAxis);
        bars->setData(xs, ys);
        bars->setWidth(series.width);
        bars->setPen(Qt::NoPen);
        bars->setBrush(series.colour);
        return bars;
    }
    const bool loose = series.kind == Series::Kind::points;
    auto* curve = new QCPCurve(plot.xAxis, plot.yAxis);
    curve->setData(xs, ys);
    curve->setLineStyle(loose ? QCPCurve::lsNone : QCPCurve::lsLine);
    curve->setScatterStyle(scatterOf(loose && series.marker == Marker::none ? Marker::disc : series.marker));
    curve->setPen(QPen(series.colour, series.width, series.style));
    return curve;
}

}  // namespace

Chart::Chart(Painting below, Painting above) : plot_(std::make_unique<QCustomPlot>()) {
    plot_->addLayer("picture", plot_->layer("grid"), QCustomPlot::limBelow);
    plot_->addLayer("marks", plot_->layer("main"), QCustomPlot::limAbove);
    new PaintedLayer(plot_.get(), "picture", map_, std::move(below));
    new PaintedLayer(plot_.get(), "marks", map_, std::move(above));
    plot_->setBackground(QBrush());
    plot_->setAutoAddPlottableToLegend(false);
    plot_->axisRect()->setAutoMargins(QCP::msNone);
    plot_->axisRect()->setMinimumSize(1, 1);
    for (QCPAxis* axis : {plot_->xAxis, plot_->yAxis}) {
        axis->setTickLength(0, 4);
        axis->setSubTicks(false);
        axis->setTickLabelPadding(3);
        axis->setLabelPadding(2);
    }
}

Chart::~Chart() = default;

bool Chart::setLabels(const QString& x, const QString& y) {
    if (x == xLabel_ && y == yLabel_) return false;
    xLabel_ = x;
    yLabel_ = y;
    return true;
}

void Chart::setSeries(const std::vector<Series>& series) {
    plot_->clearPlottables();
    for (const Series& one : series) {
        QCPAbstractPlottable* plottable = addPlottable(*plot_, one);
        plottable->setProperty(followsAccent, !one.colour.isValid());
        plottable->setName(one.name);
        if (!one.name.isEmpty()) plottable->addToLegend();
    }
    plot_->legend->setVisible(plot_->legend->itemCount() > 0);
}

bool Chart::setGridVisible(bool visible) {
    if (plot_->xAxis->grid()->visible() == visible) return false;
    plot_->xAxis->grid()->setVisible(visible);
    plot_->yAxis->grid()->setVisible(visible);
    return true;
}

void Chart::applyTheme(const QFont& font) {
    const Theme& theme = Theme::current();

    for (QCPAxis* axis : {plot_->xAxis, plot_->yAxis}) {
        axis->setBasePen(QPen(theme.line));
        axis->setTickPen(QPen(theme.muted));
        axis->setTickLabelColor(theme.muted);
        axis->setTickLabelFont(font);
        axis->setLabelColor(theme.text);
        axis->setLabelFont(font);
        axis->grid()->setPen(QPen(withAlpha(theme.line, 130)));
        axis->grid()->setZeroLinePen(QPen(withAlpha(theme.muted, 130)));
    }
    plot_->legend->setFont(font);
    plot_->legend->setTextColor(theme.text);
    plot_->legend->setBrush(withAlpha(theme.surface, 225));
    plot_->legend->setBorderPen(QPen(theme.line));

    for (int index = 0; index < plot_->plottableCount(); ++index) {
        QCPAbstractPlottable* plottable = plot_->plottable(index);
        if (!plottable->property(followsAccent).toBool()) continue;
        QPen pen = plottable->pen();
        pen.setColor(theme.accent);
        plottable->setPen(pen);
        if (pen.style() == Qt::NoPen) plottable->setBrush(theme.accent);
    }
}

void Chart::draw(QPaintDevice& device, QSize size, double scale, const PlotMap& map, const QFont& font,
                 bool covered) {
    map_ = map;
    const QRect inner = map.rect.toRect();
    applyTheme(font);
    plot_->axisRect()->setMargins(
        {inner.left(), inner.top(), size.width() - inner.right() - 1, size.height() - inner.bottom() - 1});
    configure(*plot_->xAxis, map.x, xLabel_, inner.width() / 80 + 1);
    configure(*plot_->yAxis, map.y, yLabel_, inner.height() / 80);

    QCPPainter painter(&device);
    painter.setMode(QCPPainter::pmVectorized, painter.paintEngine()->type() != QPaintEngine::Raster);
    painter.setMode(QCPPainter::pmNonCosmetic, scale != 1);
    painter.scale(scale, scale);
    painter.setFont(font);
    const QRegion whole(QRect({}, size));
    for (const QRect& part : covered ? whole - inner.adjusted(1, 1, -1, -1) : whole)
        painter.fillRect(part, Theme::current().surface);
    plot_->toPainter(&painter, size.width(), size.height());
}

}  // namespace rootsweep::gui
