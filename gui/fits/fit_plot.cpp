#include "gui/fits/fit_plot.hpp"

#include <QPainter>

#include <map>
#include <numbers>

#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

/// Of longer data, evenly spaced rows are drawn.
constexpr std::size_t mostDrawnPoints = 20'000;
constexpr std::size_t mostLargeMarkers = 150;
constexpr std::size_t mostMarkedPoints = 1200;
constexpr std::size_t mostNamedTerms = 9;
constexpr double pickingReach = 9;
/// It is the same in both themes, and shows on either.
constexpr QColor leftOutGrey(0x9b, 0xa1, 0xaa);
constexpr Marker setMarkers[] = {Marker::ring, Marker::square, Marker::triangle, Marker::diamond};

/// The mean of some replicates, with its bar.
struct Mean {
    double value = 0;
    double reach = NAN;

    Mean(const std::vector<double>& values, Replicates bars) {
        const auto count = static_cast<double>(values.size());
        for (const double one : values) value += one / count;
        if (values.size() < 2) return;
        double squares = 0;
        for (const double one : values) squares += (one - value) * (one - value);
        reach = std::sqrt(squares / (count - 1) / (bars == Replicates::error ? count : 1));
    }
};

/// One title for all the sets, which may be of different lines.
QString valuesTitle(const FitPicture& picture) {
    QStringList titles;
    for (const DataSet& set : picture.sets) titles << set.title;
    titles.removeDuplicates();
    return titles.join(", ");
}

QString verticalTitle(const FitPicture& picture, FitPlot::Shows shows) {
    // A left side such as "re + 1i*im" is too long to be a title.
    const QString own = valuesTitle(picture);
    QString name = picture.isComplex() && own.contains(' ') ? "Z" : own;
    switch (shows) {
        case FitPlot::Shows::values:
            return name;
        case FitPlot::Shows::nyquist:
            return "−Im " + name;
        case FitPlot::Shows::magnitude:
            return '|' + name + '|';
        case FitPlot::Shows::phase:
            return QObject::tr("phase (°)");
        case FitPlot::Shows::residuals:
            break;
    }
    if (std::ranges::any_of(picture.sets, &DataSet::isWeighted)) return QObject::tr("residual × √w");
    return std::ranges::all_of(picture.sets, &DataSet::statesNoise) ? QObject::tr("residual / σ")
                                                                    : QObject::tr("residual");
}

}  // namespace

/// Turns the sets into what one pane draws.
class FitPlot::SeriesMaker {
public:
    SeriesMaker(const FitPlot& plot, const FitPicture& picture)
        : results_(plot.results_),
          settings_(results_.settings()),
          shows_(plot.shows_),
          isAlone_(picture.sets.size() == 1),
          takesMeans_(shows_ == Shows::values && !plot.isLeavingOut_ &&
                      settings_.replicates != Replicates::each) {
        for (const DataSet& set : picture.sets) count_ += set.points.size();
        leftOut = pointSeries(tr("left out"), leftOutGrey, Marker::cross);
        for (const DataSet& set : picture.sets) {
            const bool hasParts = set.isComplex && (shows_ == Shows::values || shows_ == Shows::residuals);
            add(set, false, hasParts);
            if (hasParts) add(set, true, true);
        }
    }

    std::vector<Series> data;
    std::vector<Series> models;
    std::vector<Series> terms;
    Series leftOut;
    std::vector<Mark> marks;

private:
    Series pointSeries(const QString& name, const QColor& colour, Marker marker) const {
        return {.kind = Series::Kind::points,
                .colour = colour,
                .width = 1.2,
                .marker = count_ > mostMarkedPoints ? Marker::dot : marker,
                .name = name,
                .isListed = shows_ != Shows::phase && shows_ != Shows::residuals,
                .markerScale = count_ > mostMarkedPoints    ? 1
                               : count_ > mostLargeMarkers  ? 0.6
                               : shows_ == Shows::residuals ? 0.75
                                                            : 1};
    }

    QPointF placeOf(double x, std::complex<double> value) const {
        if (shows_ == Shows::nyquist) return {value.real(), -value.imag()};
        if (shows_ == Shows::magnitude) return {x, std::abs(value)};
        if (shows_ == Shows::phase) return {x, std::arg(value) * 180 / std::numbers::pi};
        return {x, isImaginary_ ? value.imag() : value.real()};
    }

    void add(const DataSet& set, bool isImaginary, bool hasParts) {
        isImaginary_ = isImaginary;
        const bool isPlain = isAlone_ && set.name.isEmpty() && !hasParts;
        QStringList names{set.name, !hasParts ? "" : isImaginary ? tr("imaginary part") : tr("real part")};
        names.removeAll("");
        const QColor colour = isPlain
                                  ? Theme::current().accent
                                  : QColor(root_colour(isAlone_ && isImaginary ? set.slot + 1 : set.slot));
        Series points = pointSeries(
            isPlain ? (set.isLikelihood ? tr("each row") : tr("data")) : names.join(", "),
            isPlain ? Theme::current().text : colour, setMarkers[set.slot % std::ssize(setMarkers)]);
        points.isFilled = !isPlain && !isImaginary;
        // No other pane has the two parts apart, so the residuals say which is which.
        if (hasParts && isAlone_ && settings_.complex != ComplexPlot::parts) points.isListed = true;
        addPoints(set, points);
        if (shows_ != Shows::residuals)
            addModel(set, isPlain ? tr("fit") : points.name, colour, isPlain && points.isListed);
        if (shows_ == Shows::values && settings_.components) addTerms(set, colour, isPlain);
        data.push_back(std::move(points));
    }

    void addPoints(const DataSet& set, Series& series) {
        const RowSet& omitted = results_.omitted(set.table);
        const bool hasBars = set.hasSigma && shows_ == Shows::values && count_ <= mostLargeMarkers;
        std::vector<std::vector<const DataSet::Point*>> fitted;
        std::map<double, std::size_t> replicatesAt;
        for (std::size_t at = 0; at < set.points.size(); ++at) {
            const DataSet::Point& point = set.points[at];
            if (point.isChosen && !omitted.contains(point.number)) {
                const bool joins = takesMeans_ && !set.curve.empty();
                const std::size_t place =
                    joins ? replicatesAt.try_emplace(point.x, fitted.size()).first->second : fitted.size();
                (place == fitted.size() ? fitted.emplace_back() : fitted[place]).push_back(&point);
            } else if (shows_ != Shows::residuals) {
                const QPointF place = placeOf(point.x, point.data);
                if (at % (count_ / mostDrawnPoints + 1) == 0) leftOut.points.push_back(place);
                if (point.isChosen) marks.push_back({place, set.table, {point.number}});
            }
        }
        for (std::size_t at = 0; at < fitted.size(); ++at) {
            Mark mark{{}, set.table};
            std::vector<double> values;
            for (const DataSet::Point* point : fitted[at]) {
                mark.place =
                    placeOf(point->x, shows_ == Shows::residuals ? (point->data - point->model) / point->sigma
                                                                 : point->data);
                mark.numbers.push_back(point->number);
                values.push_back(mark.place.y());
            }
            const Mean mean(values, settings_.replicates);
            const double reach = values.size() == 1 && hasBars ? fitted[at].front()->sigma : mean.reach;
            mark.place.setY(mean.value);
            if (at % (fitted.size() / mostDrawnPoints + 1) == 0 && std::isfinite(mean.value)) {
                series.points.push_back(mark.place);
                series.spans.emplace_back(mean.value - reach, mean.value + reach);
            }
            if (set.table != no_table) marks.push_back(std::move(mark));
        }
    }

    void addModel(const DataSet& set, const QString& name, const QColor& colour, bool isListed) {
        Series model{.colour = colour, .width = 2, .name = name, .isListed = isListed};
        for (const DataSet::Sample& sample : set.curve) {
            const QPointF place = placeOf(sample.x, sample.model);
            const double reach = isImaginary_ ? sample.band.imag() : sample.band.real();
            model.points.push_back(std::isfinite(place.x() + place.y()) ? place : QPointF(NAN, NAN));
            if (shows_ == Shows::values && settings_.band)
                model.spans.emplace_back(place.y() - reach, place.y() + reach);
        }
        if (set.curve.empty()) {
            model = pointSeries(name, colour, Marker::disc);
            model.isListed = isListed;
            for (std::size_t at = 0; at < set.points.size(); at += count_ / mostDrawnPoints + 1)
                model.points.push_back(placeOf(set.points[at].x, set.points[at].model));
        }
        if (std::ranges::any_of(model.points, [](QPointF point) { return std::isfinite(point.y()); }))
            models.push_back(std::move(model));
    }

    void addTerms(const DataSet& set, const QColor& colour, bool isPlain) {
        for (int slot = 0; const DataSet::Term& term : set.terms) {
            if (std::ranges::none_of(term.curve, [](QPointF point) { return std::isfinite(point.y()); }))
                continue;
            terms.push_back({.points = term.curve,
                             .colour = !isPlain          ? colour
                                       : term.isBaseline ? Theme::current().muted
                                                         : QColor(root_colour(++slot)),
                             .style = term.isBaseline ? Qt::DotLine : Qt::DashLine,
                             .width = 1.4,
                             .name = isPlain ? term.name : set.name,
                             .isListed = isPlain && set.terms.size() <= mostNamedTerms});
        }
    }

    const FitResults& results_;
    const FitSettings& settings_;
    Shows shows_;
    bool isAlone_;
    bool takesMeans_;
    bool isImaginary_ = false;
    std::size_t count_ = 0;
};

FitPlot::FitPlot(const QString& title, FitResults& results) : NavigablePlot(title), results_(results) {
    offerPicking(false);
    connect(this, &FitPlot::clicked, this, [this](QPointF point) {
        if (const Mark* mark = markNear(point)) pick({mark});
    });
    connect(this, &FitPlot::boxPicked, this, [this](QRectF box) {
        const PlotMap shown = map();
        std::vector<const Mark*> inside;
        for (const Mark& mark : marks_) {
            const QPointF pixel = shown.toPixel(mark.place);
            if (std::isfinite(pixel.x() + pixel.y()) && box.contains(pixel)) inside.push_back(&mark);
        }
        pick(inside);
    });
    const auto hover = [this](const Mark* mark) {
        const std::optional<QPointF> place = mark != nullptr ? std::optional(mark->place) : std::nullopt;
        if (std::exchange(hovered_, place) != place) update();
    };
    connect(this, &FitPlot::hovered, this, [this, hover](QPointF point) { hover(markNear(point)); });
    connect(this, &FitPlot::hoverEnded, this, [hover] { hover(nullptr); });
}

void FitPlot::clear() {
    marks_.clear();
    unplaced_ = 0;
    setLabels({}, {});
    setSeries({});
}

void FitPlot::setLeavingOut(bool on) {
    isLeavingOut_ = on;
    offerPicking(on);
}

void FitPlot::present(Shows shows, bool logX, bool logY) {
    const FitPicture& picture = *results_.picture();
    shows_ = shows;
    if (shows == Shows::nyquist) logX = logY = false;
    SeriesMaker made(*this, picture);
    marks_ = std::move(made.marks);
    hovered_.reset();
    unplaced_ = std::ranges::count_if(marks_, [&](const Mark& mark) {
        return (logX && mark.place.x() <= 0) || (logY && mark.place.y() <= 0);
    });
    const QString up = verticalTitle(picture, shows);
    const QString across = shows == Shows::nyquist ? "Re " + up.mid(4) : picture.xTitle;
    const bool isOtherView = !xLabel().isEmpty() && (across != xLabel() || up != yLabel() ||
                                                     logX != whole_.first.log || logY != whole_.second.log);
    setLabels(across, up);
    setEqualScale(shows == Shows::nyquist);
    setVerticalLocked(shows == Shows::residuals);

    // The data set the view, since a poor model may be far from them.
    std::vector<Series> series = made.data;
    series.push_back(made.leftOut);
    setSeries(series);
    whole_ = seriesRanges(logX, logY);
    series.pop_back();
    for (std::vector<Series>* more : {&made.terms, &made.models})
        std::ranges::move(*more, back_inserter(series));
    if (!made.leftOut.points.empty()) series.push_back(std::move(made.leftOut));
    setSeries(std::move(series));
    if (shows == Shows::residuals) {
        // Points that are left out have no residual, but the panes must line up.
        Axis all{HUGE_VAL, -HUGE_VAL, logX};
        for (const DataSet& set : picture.sets) {
            for (const DataSet::Point& point : set.points) {
                if (!logX || point.x > 0)
                    all = {std::min(all.low, point.x), std::max(all.high, point.x), logX};
            }
        }
        if (isDrawable(all)) whole_.first = partOf(all, -0.05, 1.05);
        whole_.second = residualRange(whole_.first);
    }
    setHome(whole_.first, whole_.second);
    if (isOtherView || map().x.log != logX) {
        follow(whole_.first, whole_.second, true);
        forgetHistory();
    }
}

Axis FitPlot::residualRange(const Axis& across) const {
    double reach = 0;
    for (const Series& one : series()) {
        for (const QPointF point : one.points) {
            if (point.x() >= across.low && point.x() <= across.high)
                reach = std::max(reach, std::abs(point.y()));
        }
    }
    reach = reach > 0 ? 1.2 * reach : 1;
    return {-reach, reach};
}

void FitPlot::followAcross(const FitPlot& leader) {
    const Axis across = leader.map().x;
    const Axis up = shows_ == Shows::residuals ? residualRange(across)
                    : leader.isAtHome()        ? whole_.second
                                               : map().y;
    follow(across, up, leader.isAtHome());
}

std::pair<Axis, Axis> FitPlot::figureRanges(bool whole) const {
    return whole ? whole_ : NavigablePlot::figureRanges(false);
}

const FitPlot::Mark* FitPlot::markNear(QPointF point) const {
    const PlotMap shown = map();
    const QPointF cursor = shown.toPixel(point);
    const Mark* nearest = nullptr;
    double least = pickingReach;
    for (const Mark& mark : marks_) {
        const double distance = QLineF(shown.toPixel(mark.place), cursor).length();
        if (distance < least) std::tie(nearest, least) = std::pair(&mark, distance);
    }
    return nearest;
}

void FitPlot::pick(const std::vector<const Mark*>& marks) {
    if (marks.empty()) return;
    if (std::ranges::any_of(results_.picture()->sets, &DataSet::isThinned))
        return emit results_.refused(
            tr("Not all of these rows are drawn. Leave some out with a condition, such as t > 2."));
    std::vector<std::pair<int, std::uint64_t>> points;
    for (const Mark* mark : marks) {
        for (const std::uint64_t number : mark->numbers) points.emplace_back(mark->table, number);
    }
    results_.toggle(points);
}

void FitPlot::paintTransient(QPainter& painter, const PlotMap& map) {
    if (hovered_) {
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(Theme::current().accent, 1.5));
        painter.setBrush(Qt::NoBrush);
        painter.drawEllipse(map.toPixel(*hovered_), pickingReach - 1, pickingReach - 1);
    }
    NavigablePlot::paintTransient(painter, map);
}

}  // namespace rootsweep::gui
