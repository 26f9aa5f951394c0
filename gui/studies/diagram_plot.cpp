#include "gui/studies/diagram_plot.hpp"

#include <QPainter>

#include <array>

#include "gui/models/text.hpp"
#include "gui/shell/theme.hpp"
#include "gui/studies/attractor_series.hpp"
#include "gui/studies/map_view.hpp"
#include "report/colour.hpp"
#include "report/root_values.hpp"
#include "study/hopf.hpp"

namespace rootsweep::gui {
namespace {

constexpr std::size_t mostLabelledEvents = 24;
constexpr std::size_t mostDots = 50'000;

constexpr double clickReach = 9;

struct LineStyle {
    Rgb colour;
    Qt::PenStyle dashes;
    double width;
};

/// By Stability. The dashes alone tell them apart in print.
constexpr std::array<LineStyle, 4> stabilityStyles{{{0xff1a85cc, Qt::SolidLine, 2.4},
                                                    {0xffd55e00, Qt::DashLine, 1.7},
                                                    {0xffb866a0, Qt::DotLine, 1.9},
                                                    {0xff8a8f98, Qt::DashDotLine, 1.7}}};
/// By EventType. The ends of branches share one.
constexpr std::array eventMarkers{Marker::disc,     Marker::diamond,  Marker::square,  Marker::triangle,
                                  Marker::ring,     Marker::halfDisc, Marker::diamond, Marker::square,
                                  Marker::triangle, Marker::cross};

/// The events, and then the ends.
const Event& eventOf(const Diagram& diagram, std::size_t position) {
    return position < diagram.events.size() ? diagram.events[position]
                                            : diagram.ends[position - diagram.events.size()];
}

QColor eventColour(EventType type) {
    if (type >= EventType::cycle_fold && type < EventType::box) return {0xffd1344f};
    return {type == EventType::hopf ? 0xff009e73 : 0xffe69f00};
}

/// Sorts the stretches of branches into one series for each stability, and one for those that have none.
class SeriesBuilder {
public:
    SeriesBuilder(const DiagramResult& result, std::size_t quantity)
        : result_(result), values_(result.report->problem), quantity_(quantity) {
        for (const LineStyle& style : stabilityStyles)
            series_.push_back({.colour = QColor(style.colour), .style = style.dashes, .width = style.width});
        series_.push_back({.width = 2});
        const std::vector<Unknown>& unknowns = result.report->problem.system().unknowns;
        if (quantity < unknowns.size() && unknowns[quantity].periodic)
            wrap_ = unknowns[quantity].range.width() / 2;
    }

    /// `x` is a point or a judged root.
    QPointF place(double value, const auto& x) {
        values_.set_parameters({&result_.report->diagram.axis.parameter, 1}, {&value, 1});
        return {value, values_.at(x)[quantity_]};
    }

    void addBranch(const Branch& branch) {
        QPointF from = place(branch.vertices.front().value, branch.vertices.front().x);
        if (branch.vertices.size() == 1) dots_.points.push_back(from);
        for (std::size_t next = 1; next < branch.vertices.size(); ++next) {
            const std::optional<Stability> stability = branch.vertices[next - 1].stability;
            const QPointF to = place(branch.vertices[next].value, branch.vertices[next].x);
            Series& line = series_[stability ? static_cast<std::size_t>(*stability) : stabilityStyles.size()];
            if (stability) line.name = toQt(name_of(*stability));
            if (std::abs(to.y() - from.y()) < wrap_) {
                if (line.points.empty() || line.points.back() != from)
                    line.points.insert(line.points.end(), {QPointF(NAN, NAN), from});
                line.points.push_back(to);
            }
            from = to;
        }
    }

    /// Those that no branch holds yet.
    void addLooseRoots() {
        const Diagram& diagram = result_.report->diagram;
        for (std::size_t point = 0; point < diagram.points.size() && dots_.points.size() < mostDots;
             ++point) {
            for (const PointRoot& root : diagram.points[point].roots) {
                if (root.branch < 0) dots_.points.push_back(place(diagram.values[point], root));
            }
        }
    }

    /// Each is a dot, and a line joins the best. That line breaks where another minimum takes the lead.
    void addMinima() {
        const Diagram& diagram = result_.report->diagram;
        const std::size_t ofValue = value_names(result_.report->problem.system()).size();
        std::vector<QPointF>& best = series_.back().points;
        for (std::size_t point = 0; point < diagram.points.size(); ++point) {
            const std::vector<Minimum>& minima = diagram.points[point].minima;
            for (const Minimum& minimum : minima) {
                const double value = diagram.values[point];
                const QPointF at =
                    quantity_ == ofValue ? QPointF(value, minimum.value) : place(value, minimum.x);
                if (dots_.points.size() < mostDots) dots_.points.push_back(at);
                if (&minimum != minima.data()) continue;
                if (point == 0 || !staysBest(diagram.points[point - 1].minima, minimum))
                    best.emplace_back(NAN, NAN);
                best.push_back(at);
            }
        }
    }

    std::vector<Series> take() {
        std::erase_if(series_, [](const Series& line) { return line.points.empty(); });
        std::vector<Series> all;
        for (Series& line : series_) {
            line.points.erase(line.points.begin());
            if (result_.basins.isNull()) continue;
            // Over basins, colours belong to the picture.
            all.push_back(
                {.points = line.points, .colour = QColor(255, 255, 255, 200), .width = line.width + 2.5});
            line.colour = QColor(20, 22, 26);
        }
        all.insert(all.end(), series_.begin(), series_.end());
        if (!dots_.points.empty()) all.push_back(dots_);
        return all;
    }

private:
    /// Whether the nearest of the minima at the value before was the best there.
    bool staysBest(const std::vector<Minimum>& before, const Minimum& best) const {
        const std::vector<Unknown>& unknowns = result_.report->problem.system().unknowns;
        const auto distance = [&](const Minimum& other) {
            double sum = 0;
            for (std::size_t k = 0; k < unknowns.size(); ++k)
                sum += std::abs(other.x[k] - best.x[k]) / unknowns[k].range.width();
            return sum;
        };
        return !before.empty() && std::ranges::min_element(before, {}, distance) == before.begin();
    }

    const DiagramResult& result_;
    RootValues values_;
    std::size_t quantity_;
    double wrap_ = HUGE_VAL;  // A longer jump is an angle's, from one end of its range to the other.
    std::vector<Series> series_;
    Series dots_{.kind = Series::Kind::points, .marker = Marker::dot};
};

}  // namespace

std::vector<std::string> quantityNames(const System& system) {
    std::vector<std::string> names = value_names(system);
    if (system.objective) names.emplace_back(std::ranges::count(names, "value") > 0 ? "the value" : "value");
    return names;
}

QString eventText(EventType type) {
    const QString names[] = {QObject::tr("fold"),           QObject::tr("Hopf"),
                             QObject::tr("branch point"),   QObject::tr("stability change"),
                             QObject::tr("fold of cycles"), QObject::tr("period doubling"),
                             QObject::tr("torus"),          QObject::tr("branch point of cycles"),
                             QObject::tr("homoclinic"),     QObject::tr("end")};
    return names[static_cast<std::size_t>(std::min(type, EventType::box))];
}

QString eventText(const Event& event) {
    return event.lyapunov_coefficient
               ? toQt(criticality_of(*event.lyapunov_coefficient)) + ' ' + eventText(event.type)
               : eventText(event.type);
}

DiagramPlot::DiagramPlot() : NavigablePlot(tr("Bifurcation diagram")) {
    const auto track = [this](std::optional<QPointF> cursor) {
        cursor_ = cursor;
        update();
    };
    connect(this, &NavigablePlot::hovered, this, track);
    connect(this, &NavigablePlot::hoverEnded, this, [track] { track(std::nullopt); });
}

void DiagramPlot::setResult(std::shared_ptr<const DiagramResult> result, std::size_t quantity) {
    result_ = std::move(result);
    events_.clear();
    cycles_.clear();
    if (!result_) {
        setLabels({}, {});
        return setSeries({});
    }
    const Diagram& diagram = result_->report->diagram;
    const System& system = result_->report->problem.system();
    SeriesBuilder builder(*result_, quantity);
    for (const Branch& branch : diagram.branches) builder.addBranch(branch);
    builder.addLooseRoots();
    builder.addMinima();
    CycleValues ofCycles(result_->report->problem, diagram.axis.parameter);
    for (std::size_t position = 0; position < diagram.events.size() + diagram.ends.size(); ++position) {
        const Event& event = eventOf(diagram, position);
        events_.push_back(event.cycle ? QPointF(event.value, ofCycles.range(*event.cycle, quantity).high)
                                      : builder.place(event.value, event.x));
    }
    cycles_ = cycleMarks(result_->report->problem, diagram, quantity);
    std::vector<Series> series = rangeSeries(result_->report->attractors, result_->colours, quantity);
    // The branches of cycles take the place of the attractors' lines. Dots are of irregular ones.
    if (!cycles_.empty())
        std::erase_if(series, [](const Series& line) { return line.kind == Series::Kind::line; });
    std::ranges::move(builder.take(), back_inserter(series));
    std::ranges::move(cycleSeries(cycles_), back_inserter(series));
    setSeries(std::move(series));

    setLabels(toQt(result_->report->parameter_name()), toQt(quantityNames(system)[quantity]));
    setGridVisible(result_->basins.isNull());
    const bool isLog = quantity < system.unknowns.size() && system.unknowns[quantity].range.log;
    const double roomForLegend = has_dynamics(system) ? 0.15 : 0;
    const Axis fitted = partOf(seriesRanges(false, isLog).second, 0, 1 + roomForLegend);
    setHome(diagram.axis.range, result_->basins.isNull() ? fitted : result_->basinRange);
}

void DiagramPlot::setPresentValue(double value) {
    presentValue_ = value;
    update();
}

const Event* DiagramPlot::eventAt(QPointF point) const {
    const PlotMap shown = map();
    const Event* nearest = nullptr;
    double reach = clickReach;
    for (std::size_t event = 0; event < events_.size(); ++event) {
        const double distance = QLineF(shown.toPixel(point), shown.toPixel(events_[event])).length();
        if (!(distance < reach)) continue;
        reach = distance;
        nearest = &eventOf(result_->report->diagram, event);
    }
    return nearest;
}

const Cycle* DiagramPlot::cycleAt(QPointF point) const {
    const PlotMap shown = map();
    const QPointF cursor = shown.toPixel(point);
    const Cycle* nearest = nullptr;
    double reach = clickReach;
    for (const std::vector<CycleMark>& branch : cycles_) {
        for (std::size_t k = 1; k < branch.size(); ++k) {
            for (const std::size_t end : {0, 1}) {
                const QLineF line(shown.toPixel(branch[k - 1].ends[end]), shown.toPixel(branch[k].ends[end]));
                const double along = QPointF::dotProduct(cursor - line.p1(), line.p2() - line.p1()) /
                                     (line.length() * line.length());
                const double share = along > 0 ? std::min(along, 1.0) : 0;
                const double distance = QLineF(cursor, line.pointAt(share)).length();
                if (!(distance < reach)) continue;
                reach = distance;
                nearest = branch[share < 0.5 ? k - 1 : k].cycle;
            }
        }
    }
    return nearest;
}

Key DiagramPlot::key(Palette palette) const {
    Key entries = NavigablePlot::key(palette);
    if (!result_) return entries;
    const Diagram& diagram = result_->report->diagram;
    for (int number = 0; number <= static_cast<int>(EventType::box); ++number) {
        const auto type = static_cast<EventType>(number);
        if (type == EventType::box ? !diagram.ends.empty()
                                   : std::ranges::count(diagram.events, type, &Event::type) > 0)
            entries.push_back({eventText(type),
                               {inPalette(eventColour(type), palette)},
                               eventMarkers[static_cast<std::size_t>(type)]});
    }
    return entries;
}

void DiagramPlot::paintBelow(QPainter& painter, const PlotMap& map) {
    if (result_)
        drawPicture(painter, map, result_->basins, result_->report->diagram.axis.range, result_->basinRange,
                    true);
}

void DiagramPlot::paintAbove(QPainter& painter, const PlotMap& map) {
    const Theme& theme = Theme::current();
    std::vector<QRectF> taken;
    for (const QPointF event : events_)
        taken.emplace_back(map.toPixel(event) - QPointF(6, 6), QSizeF(12, 12));
    for (std::size_t event = 0; event < events_.size(); ++event) {
        const QPointF centre = map.toPixel(events_[event]);
        if (!map.rect.adjusted(-1, -1, 1, 1).contains(centre)) continue;
        const EventType type = std::min(eventOf(result_->report->diagram, event).type, EventType::box);
        drawMarker(painter, centre, eventMarkers[static_cast<std::size_t>(type)],
                   inPalette(eventColour(type), figure() != nullptr ? figure()->palette : Palette::standard),
                   4.5);
        if (result_->report->diagram.events.size() > mostLabelledEvents || !result_->basins.isNull() ||
            type == EventType::box)
            continue;
        const QString label = eventText(eventOf(result_->report->diagram, event));
        const std::optional<QRectF> place =
            placeLabel(centre, painter.fontMetrics().size(0, label), map, taken);
        if (!place) continue;
        taken.push_back(*place);
        painter.setPen(theme.text);
        painter.drawText(*place, Qt::AlignCenter | Qt::TextDontClip, label);
    }
}

QString DiagramPlot::describe(QPointF point) const {
    const Diagram& diagram = result_->report->diagram;
    const QString name = toQt(result_->report->parameter_name());
    if (const Event* event = eventAt(point)) {
        const QString text = tr("%1 at %2 = %3").arg(eventText(*event), name, numberText(event->value, 10));
        if (event->type >= EventType::box)
            return tr("%1: it %2").arg(text, toQt(result_->report->describe_end(*event)));
        return event->type == EventType::hopf ? tr("%1, frequency %2").arg(text, numberText(event->frequency))
                                              : text;
    }
    if (const Cycle* cycle = cycleAt(point))
        return tr("%1 of period %2 at %3 = %4. Click to see it")
            .arg(seriesLike(*cycle).name, numberText(cycle->period), name, numberText(cycle->value));
    const std::size_t level = std::ranges::lower_bound(diagram.values, point.x()) - diagram.values.begin();
    if (level >= diagram.points.size() || point.x() < diagram.axis.range.low) return {};
    if (diagram.points[level].outcome().gap == SetOutcome::Gap::unsearched) return {};
    return QString("%1 = %2: %3")
        .arg(name, numberText(diagram.values[level], 5),
             cellText(cell_of(diagram.points[level]), *result_->report));
}

void DiagramPlot::paintTransient(QPainter& painter, const PlotMap& map) {
    NavigablePlot::paintTransient(painter, map);
    if (!result_) return;
    const double x = map.toPixel({presentValue_, map.y.low}).x();
    if (x >= map.rect.left() && x <= map.rect.right()) {
        painter.setPen(QPen(withAlpha(result_->basins.isNull() ? Theme::current().text : Qt::white, 130), 1));
        painter.drawLine(QLineF(x, map.rect.top(), x, map.rect.bottom()));
    }
    const QString text = cursor_ ? describe(*cursor_) : QString();
    if (!text.isEmpty())
        drawBadge(painter, map.rect, Qt::AlignLeft | Qt::AlignTop, text, Theme::current().text);
}

}  // namespace rootsweep::gui
