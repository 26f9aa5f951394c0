#include "gui/fits/fit_plot.hpp"

#include <QPainter>

#include <algorithm>
#include <cmath>

#include "gui/models/text.hpp"
#include "gui/shell/theme.hpp"
#include "model/objective.hpp"

namespace rootsweep::gui {
namespace {

/// Of longer data, evenly spaced rows are drawn.
constexpr std::size_t mostPoints = 20'000;
constexpr std::size_t mostMarkedPoints = 600;
constexpr int curveSamples = 1500;
/// Positive data that span this ratio, with most of them in the lowest tenth, get a logarithmic axis.
constexpr double leastRatioForLog = 300;

bool suitsLog(std::vector<double> places) {
    std::ranges::sort(places);
    return places.front() > 0 && places.back() > leastRatioForLog * places.front() &&
           places[places.size() / 2] < places.back() / 10;
}

}  // namespace

FitPlot::FitPlot(const QString& title, Shows shows) : NavigablePlot(title), shows_(shows) {
    setPaneName(title);
}

void FitPlot::clear() {
    band_.clear();
    errorBars_.clear();
    setSeries({});
}

void FitPlot::present(const Problem& problem, const Minimum& minimum, std::size_t line, int across,
                      const QColor& colour) {
    const Objective& objective = *problem.system().objective;
    const FitLine& fit = objective.lines[line];
    FitCurve curve(problem, minimum, line);
    std::vector<FittedPoint> points;
    std::vector<double> places;
    for (std::size_t row = 0; row < curve.rows(); row += curve.rows() / mostPoints + 1) {
        std::optional<FittedPoint> point = curve.at_row(row);
        if (!point) continue;
        places.push_back(across < 0 ? static_cast<double>(row + 1) : point->cells[across]);
        points.push_back(*std::move(point));
    }
    clear();
    if (points.empty()) return;
    colour_ = colour;
    const bool isFew = points.size() <= mostMarkedPoints;
    const Axis span{std::ranges::min(places), std::ranges::max(places), suitsLog(places)};
    const bool showsCurve = shows_ == Shows::curve;
    Series data{.kind = Series::Kind::points,
                .colour = Theme::current().text,
                .marker = isFew ? Marker::ring : Marker::dot};
    for (std::size_t at = 0; at < points.size(); ++at) {
        const FittedPoint& point = points[at];
        data.points.emplace_back(places[at], showsCurve ? point.data : point.residual());
        if (showsCurve && isFew && fit.sigma != no_node)
            errorBars_.push_back({places[at], point.data - point.sigma, point.data + point.sigma});
    }
    Series model{.colour = colour, .width = showsCurve ? 2 : 1.2};
    const std::vector<int> columns = curve.model_columns();
    if (!showsCurve) {
        model.points = {{span.low, 0}, {span.high, 0}};
    } else if (across >= 0 && (columns.empty() || columns == std::vector{across})) {
        std::vector<double> cells = points.front().cells;
        for (int sample = 0; sample <= curveSamples; ++sample) {
            cells[across] = span.at(1.0 * sample / curveSamples);
            const FittedPoint point = curve.at(cells);
            model.points.emplace_back(cells[across], std::isfinite(point.model) ? point.model : NAN);
            band_.push_back({cells[across], point.model - point.band, point.model + point.band});
        }
    } else {
        // The model depends on other columns too, so it has a value at the rows alone.
        model.kind = Series::Kind::points;
        model.marker = isFew ? Marker::cross : Marker::dot;
        for (std::size_t at = 0; at < points.size(); ++at)
            model.points.emplace_back(places[at], points[at].model);
    }
    if (showsCurve) {
        data.name = tr("data");
        model.name = band_.empty() ? tr("model") : tr("model, with its 95% band");
    }
    const bool isScaled = fit.sigma != no_node || fit.loss == Loss::poisson;
    const QString name = across < 0 ? tr("row") : toQt(objective.sources[fit.table].titles[across]);
    const bool isNew = name != xLabel();
    setLabels(name, showsCurve ? toQt(fit.left_text) : isScaled ? tr("residual in sigmas") : tr("residual"));
    // The data set the view, since a poor model may be far from them.
    setSeries({data});
    const auto [x, y] = seriesRanges(span.log);
    setSeries({data, model});
    setHome(x, partOf(y, -0.05, 1.05));
    if (isNew) resetView();
}

void FitPlot::paintBelow(QPainter& painter, const PlotMap& map) {
    const auto pixel = [&map](double place, double value) {
        const QPointF point = map.toPixel({place, value});
        return QPointF(point.x(), std::clamp(point.y(), map.rect.top() - 10, map.rect.bottom() + 10));
    };
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(QColor(colour_.red(), colour_.green(), colour_.blue(), 70));
    const auto isKnown = [](const Stretch& stretch) { return std::isfinite(stretch.high - stretch.low); };
    for (auto first = std::ranges::find_if(band_, isKnown); first != band_.end();) {
        const auto end = std::find_if_not(first, band_.end(), isKnown);
        QPolygonF outline;
        for (auto stretch = first; stretch != end; ++stretch) outline << pixel(stretch->place, stretch->high);
        for (auto stretch = end; stretch != first; --stretch)
            outline << pixel((stretch - 1)->place, (stretch - 1)->low);
        painter.drawPolygon(outline);
        first = std::find_if(end, band_.end(), isKnown);
    }
    painter.setPen(QPen(Theme::current().muted, 1));
    for (const Stretch& bar : errorBars_)
        painter.drawLine(pixel(bar.place, bar.low), pixel(bar.place, bar.high));
}

}  // namespace rootsweep::gui
