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

/// A tick at x is labelled (x - offset) / unit, so that labels stay short at any zoom.
struct TickScale {
    double offset = 0;
    double unit = 1;
    int offsetDigits = 0;

    explicit TickScale(const Axis& range) {
        const auto decade = [](double value) { return std::floor(std::log10(std::abs(value))); };
        if (relativeWidth(range) <= 5e-3) {
            const double grain = std::pow(10.0, decade(range.high - range.low) + 1);
            offsetDigits = static_cast<int>(std::clamp(decade(range.low) - decade(grain) + 1, 1.0, 17.0));
            offset = QString::number(range.low, 'g', offsetDigits).toDouble();
        }
        const double reach = std::max(std::abs(range.low - offset), std::abs(range.high - offset));
        if (reach < 1e-2 || reach >= 1e5) unit = std::pow(10.0, decade(reach));
    }
};

class OffsetTicker : public QCPAxisTicker {
public:
    explicit OffsetTicker(const TickScale& scale) : unit_(scale.unit) { setTickOrigin(scale.offset); }

protected:
    QString getTickLabel(double tick, const QLocale&, QChar, int) override {
        return numberText(std::round((tick - tickOrigin()) / step_) * step_ / unit_ + 0.0);
    }
    double getTickStep(const QCPRange& range) override { return step_ = QCPAxisTicker::getTickStep(range); }

private:
    double unit_;
    double step_ = 1;
};

class DecadeTicker : public QCPAxisTickerLog {
protected:
    QString getTickLabel(double tick, const QLocale&, QChar, int) override { return numberText(tick); }
};

bool spansDecades(const Axis& range) {
    return range.log && range.high / range.low > 50;
}

void configure(QCPAxis& axis, const Axis& range, const QString& label, int tickCount) {
    QSharedPointer<QCPAxisTicker> ticker;
    if (spansDecades(range)) {
        ticker.reset(new DecadeTicker);
    } else {
        ticker.reset(new OffsetTicker(TickScale(range)));
    }
    ticker->setTickCount(std::max(2, tickCount));
    axis.setTicker(ticker);
    axis.setLabel(axisTitle(label, range));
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

QString axisTitle(const QString& label, const Axis& range) {
    if (spansDecades(range)) return label;
    const TickScale scale(range);
    QString title = label;
    if (scale.offset != 0)
        title += (scale.offset > 0 ? " − " : " + ") +
                 numberText(std::abs(scale.offset), std::max(15, scale.offsetDigits));
    if (scale.unit == 1) return title;
    return (scale.offset != 0 ? '(' + title + ')' : title) + " / " +
           QString("1e%1").arg(std::round(std::log10(scale.unit)));
}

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

void Chart::setSeries(const std::vector<Series>& series) {
    plot_->clearPlottables();
    for (const Series& one : series) {
        QCPAbstractPlottable* plottable = addPlottable(*plot_, one);
        plottable->setProperty(followsAccent, !one.colour.isValid());
        plottable->setName(one.name);
        if (!one.name.isEmpty()) plottable->addToLegend();
    }
}

bool Chart::setGridVisible(bool visible) {
    if (plot_->xAxis->grid()->visible() == visible) return false;
    plot_->xAxis->grid()->setVisible(visible);
    plot_->yAxis->grid()->setVisible(visible);
    return true;
}

void Chart::applyTheme(const QFont& font, bool isFigure) {
    const Theme& theme = Theme::current();

    for (QCPAxis* axis : {plot_->xAxis, plot_->yAxis}) {
        axis->setBasePen(QPen(isFigure ? theme.muted : theme.line));
        axis->setTickPen(QPen(theme.muted));
        axis->setTickLabelColor(isFigure ? theme.text : theme.muted);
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

void Chart::draw(QPaintDevice& device, const PlotLayout& layout, bool isFigure) {
    map_ = layout.map;
    const QSize size = layout.size;
    const QRect inner = map_.rect.toRect();
    applyTheme(layout.font, isFigure);
    plot_->legend->setVisible(!isFigure && plot_->legend->itemCount() > 0);
    plot_->axisRect()->setMargins(
        {inner.left(), inner.top(), size.width() - inner.right() - 1, size.height() - inner.bottom() - 1});
    configure(*plot_->xAxis, map_.x, layout.xLabel, inner.width() / 80 + 1);
    configure(*plot_->yAxis, map_.y, layout.yLabel, inner.height() / 80 + (isFigure ? 1 : 0));

    QCPPainter painter(&device);
    painter.setMode(QCPPainter::pmVectorized, isFigure);
    painter.setMode(QCPPainter::pmNonCosmetic, isFigure);
    painter.setFont(layout.font);
    plot_->toPainter(&painter, size.width(), size.height());
}

}  // namespace rootsweep::gui
