#include "gui/plot/chart.hpp"

#include <qcustomplot.h>

#include "gui/models/text.hpp"
#include "gui/plot/math_text.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

constexpr int tickLength = 4;
constexpr int tickPadding = 3;
constexpr int titlePadding = 3;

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
public:
    explicit DecadeTicker(const Axis& range) : usesPowers_(range.low < 1e-4 || range.high >= 1e5) {}

protected:
    QString getTickLabel(double tick, const QLocale&, QChar, int) override {
        if (!usesPowers_) return numberText(tick);
        QString label = "10";
        for (const QChar digit : QString::number(qRound(std::log10(tick))))
            label += digit == '-' ? QChar(u'⁻') : QStringView(u"⁰¹²³⁴⁵⁶⁷⁸⁹")[digit.digitValue()];
        return label;
    }

private:
    bool usesPowers_;
};

/// For a logarithmic axis of about a decade, on which even steps would crowd at the top.
QSharedPointer<QCPAxisTicker> oneTwoFiveTicker(const Axis& range) {
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    const double unit = TickScale(range).unit;
    const double decade = std::pow(10.0, std::floor(std::log10(range.low)));
    for (const double multiple : {1, 2, 5, 10, 20, 50, 100, 200, 500})
        ticker->addTick(multiple * decade, numberText(multiple * decade / unit));
    return ticker;
}

bool spansDecades(const Axis& range) {
    return range.log && range.high / range.low > 50;
}

QSharedPointer<QCPAxisTicker> tickerFor(const Axis& range, int tickCount) {
    QSharedPointer<QCPAxisTicker> ticker;
    if (spansDecades(range)) {
        ticker.reset(new DecadeTicker(range));
    } else if (range.log && range.high > 10 * range.low) {
        ticker = oneTwoFiveTicker(range);
    } else {
        ticker.reset(new OffsetTicker(TickScale(range)));
    }
    ticker->setTickCount(std::max(2, tickCount));
    return ticker;
}

int verticalTicks(int height) {
    return std::max(height / 70 + 1, height < 50 ? 2 : 3);
}

void configure(QCPAxis& axis, const Axis& range, int tickCount, bool isLabelled) {
    // The marks within a decade are right only while every decade has a tick.
    const bool marksDecades = spansDecades(range) && std::log10(range.high / range.low) < 1.5 * tickCount;
    axis.setTicker(tickerFor(range, tickCount));
    axis.setSubTicks(marksDecades);
    axis.setTickLabels(isLabelled);
    axis.setScaleType(range.log ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    axis.setRange(range.low, range.high);
}

void drawSpans(QPainter& painter, const PlotMap& map, const Series& series) {
    // An end far outside would overflow the painter, and one below a logarithmic axis has no place at all.
    const QRectF reach = map.rect.adjusted(-1e4, -10, 1e4, 10);
    const auto pixel = [&](std::size_t at, double value) {
        const QPointF point = map.toPixel({series.points[at].x(), value});
        return QPointF(
            std::clamp(point.x(), reach.left(), reach.right()),
            std::isnan(point.y()) ? reach.bottom() : std::clamp(point.y(), reach.top(), reach.bottom()));
    };
    const auto isKnown = [&](std::size_t at) {
        return at < series.spans.size() && std::isfinite(series.spans[at].second - series.spans[at].first) &&
               std::isfinite(shareOf(map.x, series.points[at].x()));
    };
    const bool isBand = series.kind != Series::Kind::points;
    const QPointF cap(3 * series.markerScale, 0);
    painter.setPen(isBand ? QPen(Qt::NoPen) : QPen(series.colour, 1));
    painter.setBrush(withAlpha(series.colour, 56));
    QPolygonF outline;
    for (std::size_t at = 0; at <= series.spans.size(); ++at) {
        if (!isKnown(at)) {
            painter.drawPolygon(std::exchange(outline, {}));
            continue;
        }
        const QPointF low = pixel(at, series.spans[at].first);
        const QPointF high = pixel(at, series.spans[at].second);
        if (isBand) {
            outline.prepend(low);
            outline.append(high);
        } else {
            painter.drawLines(QList<QLineF>{{low, high}, {low - cap, low + cap}, {high - cap, high + cap}});
        }
    }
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
void addPlottable(QCustomPlot& plot, const Series& series) {
    const QColor colour = inTheme(series.colour);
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
        bars->setBrush(colour);
        return;
    }
    const bool loose = series.kind == Series::Kind::points;
    auto* curve = new QCPCurve(plot.xAxis, plot.yAxis);
    curve->setData(xs, ys);
    curve->setLineStyle(loose ? QCPCurve::lsNone : QCPCurve::lsLine);
    QCPScatterStyle scatter =
        scatterOf(loose && series.marker == Marker::none ? Marker::disc : series.marker);
    scatter.setSize(scatter.size() * series.markerScale);
    if (series.isFilled) scatter.setBrush(colour);
    curve->setScatterStyle(scatter);
    curve->setPen(QPen(colour, series.width, series.style));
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

int tickLabelWidth(const Axis& range, int height, const QFont& font) {
    QVector<double> ticks;
    QVector<QString> labels;
    tickerFor(range, verticalTicks(height))
        ->generate({range.low, range.high}, {}, 'g', 6, ticks, nullptr, &labels);
    int width = 0;
    for (const QString& label : labels) width = std::max(width, QFontMetrics(font).horizontalAdvance(label));
    return width;
}

QColor inTheme(const QColor& colour) {
    const Theme& theme = Theme::current();
    if (!colour.isValid()) return theme.accent;
    for (const auto role : {&Theme::text, &Theme::muted, &Theme::line, &Theme::accent, &Theme::good,
                            &Theme::warning, &Theme::error}) {
        if (colour.rgb() == (Theme::of(!theme.dark).*role).rgb())
            return withAlpha(theme.*role, colour.alpha());
    }
    return colour;
}

Chart::Chart(Painting below, Painting above) : plot_(std::make_unique<QCustomPlot>()) {
    plot_->addLayer("picture", plot_->layer("grid"), QCustomPlot::limBelow);
    plot_->addLayer("marks", plot_->layer("main"), QCustomPlot::limAbove);
    new PaintedLayer(plot_.get(), "picture", map_, std::move(below));
    new PaintedLayer(plot_.get(), "main", map_, [this](QPainter& painter, const PlotMap& map) {
        painter.setRenderHint(QPainter::Antialiasing);
        for (const Series& series : spanned_) drawSpans(painter, map, series);
    });
    new PaintedLayer(plot_.get(), "marks", map_, std::move(above));
    plot_->setBackground(QBrush());
    plot_->setAutoAddPlottableToLegend(false);
    plot_->axisRect()->setAutoMargins(QCP::msNone);
    plot_->axisRect()->setMinimumSize(1, 1);
    for (QCPAxis* axis : {plot_->xAxis, plot_->yAxis}) {
        axis->setTickLength(0, tickLength);
        axis->setSubTickLength(0, 2);
        axis->setTickLabelPadding(tickPadding);
    }
}

Chart::~Chart() = default;

void Chart::setSeries(const std::vector<Series>& series) {
    plot_->clearPlottables();
    spanned_.clear();
    isDark_ = Theme::current().dark;
    for (const Series& one : series) {
        addPlottable(*plot_, one);
        if (!one.spans.empty()) spanned_.emplace_back(one).colour = inTheme(one.colour);
    }
}

bool Chart::suitsTheme() const {
    return isDark_ == Theme::current().dark;
}

bool Chart::setGridVisible(bool visible) {
    return std::exchange(hasGrid_, visible) != visible;
}

void Chart::applyTheme(const QFont& font, bool isFigure) {
    const Theme& theme = Theme::current();

    for (QCPAxis* axis : {plot_->xAxis, plot_->yAxis}) {
        axis->setBasePen(QPen(isFigure ? theme.muted : theme.line));
        axis->setTickPen(QPen(theme.muted));
        axis->setTickLabelColor(isFigure ? theme.text : theme.muted);
        axis->setTickLabelFont(font);
        axis->setSubTickPen(QPen(theme.muted));
        axis->grid()->setPen(QPen(withAlpha(theme.line, 130)));
        axis->grid()->setZeroLinePen(QPen(withAlpha(theme.muted, 130)));
    }
}

void Chart::drawTitles(QPainter& painter, const PlotLayout& layout) const {
    const QRectF& area = map_.rect;
    const double line = QFontMetricsF(layout.font).height();
    const double gap = tickLength + tickPadding + titlePadding;
    // A title that is longer than its axis would run into the next pane's, so it is set smaller.
    const auto draw = [&](const QString& title, double room) {
        const MathText text(title, layout.font);
        const double scale = std::clamp(room / text.width(), 0.6, 1.0);
        painter.scale(scale, scale);
        text.draw(painter, {0, -line / 2, 0, line});
    };
    painter.setPen(Theme::current().text);
    if (layout.labelsAcross) {
        painter.save();
        painter.translate(area.center().x(), area.bottom() + gap + 1.5 * line);
        draw(axisTitle(layout.xLabel, map_.x), area.width() + 2 * line);
        painter.restore();
    }
    if (!layout.labelsUp) return;
    const int ticks =
        layout.tickRoom > 0 ? layout.tickRoom : tickLabelWidth(map_.y, qRound(area.height()), layout.font);
    painter.translate(std::max(area.left() - gap - ticks, line) - line / 2, area.center().y());
    painter.rotate(-90);
    draw(axisTitle(layout.yLabel, map_.y), area.height() + line);
}

void Chart::draw(QPaintDevice& device, const PlotLayout& layout, bool isFigure) {
    map_ = layout.map;
    const QSize size = layout.size;
    const QRect inner = map_.rect.toRect();
    applyTheme(layout.font, isFigure);
    for (QCPAxis* axis : {plot_->xAxis, plot_->yAxis}) axis->grid()->setVisible(hasGrid_ && layout.grid);
    plot_->axisRect()->setMargins(
        {inner.left(), inner.top(), size.width() - inner.right() - 1, size.height() - inner.bottom() - 1});
    configure(*plot_->xAxis, map_.x, inner.width() / 80 + 1, layout.labelsAcross);
    configure(*plot_->yAxis, map_.y, verticalTicks(inner.height()), layout.labelsUp);

    QCPPainter painter(&device);
    painter.setMode(QCPPainter::pmVectorized, isFigure);
    painter.setMode(QCPPainter::pmNonCosmetic, isFigure);
    painter.setFont(layout.font);
    plot_->toPainter(&painter, size.width(), size.height());
    drawTitles(painter, layout);
}

}  // namespace rootsweep::gui
