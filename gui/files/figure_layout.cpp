#include "gui/files/figure_layout.hpp"

#include <QPainter>

#include <numeric>

#include "base/errors.hpp"
#include "gui/models/text.hpp"
#include "gui/plot/chart.hpp"
#include "gui/plot/math_text.hpp"
#include "gui/shell/theme.hpp"
#include "study/parameter_axis.hpp"

namespace rootsweep::gui {
namespace {

constexpr int colourBarWidth = 76;
constexpr int paperEdge = 6;
/// Beside an axis whose numbers another pane shows.
constexpr int sharedAxisMargin = 6;
/// Axes keep equal scales unless that would make them more slender than this.
constexpr double mostSlender = 4;

/// The members of a pane's settings for one of its axes.
struct AxisFields {
    const char* name;
    std::string PaneSettings::*label;
    std::string PaneSettings::*low;
    std::string PaneSettings::*high;
    AxisScale PaneSettings::*scale;

    void inherit(PaneSettings& own, const PaneSettings& first) const {
        for (const auto member : {label, low, high}) {
            if ((own.*member).empty()) own.*member = first.*member;
        }
        if (own.*scale == AxisScale::shown) own.*scale = first.*scale;
    }

    /// `positive` holds what a logarithmic axis can show of the series.
    Axis range(Axis shown, const Axis& positive, const PaneSettings& settings) const {
        if (settings.*scale != AxisScale::shown) shown.log = settings.*scale == AxisScale::log;
        if (shown.log && shown.low <= 0 && positive.low < shown.high) shown.low = positive.low;
        if (!trimmed(settings.*low).empty()) shown.low = read_constant(settings.*low);
        if (!trimmed(settings.*high).empty()) shown.high = read_constant(settings.*high);
        const std::string axis = name;
        if (shown.log && shown.low <= 0)
            throw InputError("the " + axis + " axis is logarithmic, so its limits must be above 0");
        if (!isDrawable(shown))
            throw InputError("the " + axis + " limits must differ, with the lower one first");
        return shown;
    }
};

constexpr AxisFields horizontalFields{"horizontal", &PaneSettings::x_label, &PaneSettings::x_low,
                                      &PaneSettings::x_high, &PaneSettings::x_scale};
constexpr AxisFields verticalFields{"vertical", &PaneSettings::y_label, &PaneSettings::y_low,
                                    &PaneSettings::y_high, &PaneSettings::y_scale};

QString typedOr(const std::string& typed, const QString& own) {
    return typed.empty() ? own : toQt(typed);
}

SeriesLook lookOf(const SeriesSettings& settings) {
    constexpr std::pair<Marker, bool> shapes[] = {
        {Marker::none, false},    {Marker::ring, false},    {Marker::ring, true},
        {Marker::square, false},  {Marker::square, true},   {Marker::triangle, false},
        {Marker::triangle, true}, {Marker::diamond, false}, {Marker::diamond, true},
        {Marker::cross, false},   {Marker::dot, false}};
    const QString name = toQt(trimmed(settings.colour));
    if (!name.isEmpty() && !QColor(name).isValid())
        throw InputError("'" + settings.colour + "' is no colour. Write one such as #d55e00 or navy");
    const auto [marker, isFilled] = shapes[static_cast<int>(settings.marker)];
    return {name.isEmpty() ? QColor() : QColor(name), marker, isFilled};
}

QString letterOf(PanelLetters style, int position) {
    if (style == PanelLetters::none) return {};
    const QString letter(QChar((style == PanelLetters::upper ? 'A' : 'a') + position));
    return style == PanelLetters::bracketed ? '(' + letter + ')' : letter;
}

}  // namespace

PaneAxes paneAxes(const QList<PlotWidget*>& plots, int position, const FigureSettings& settings) {
    const PlotWidget& plot = *plots[position];
    PaneSettings own = settings.pane(position);
    if (plot.xLabel() == plots.front()->xLabel()) horizontalFields.inherit(own, settings);
    if (plot.yLabel() == plots.front()->yLabel()) verticalFields.inherit(own, settings);
    const auto [x, y] = plot.figureRanges(settings.exact_box);
    auto [positiveX, positiveY] = plot.series().empty() ? std::pair(x, y) : plot.seriesRanges(true, true);
    // Panes that share an axis must agree on it, whatever each one draws.
    if (!plots.front()->series().empty() && plot.xLabel() == plots.front()->xLabel())
        positiveX = plots.front()->seriesRanges(true, true).first;
    return {horizontalFields.range(x, positiveX, own), verticalFields.range(y, positiveY, own),
            typedOr(own.x_label, plot.xLabel()),       typedOr(own.y_label, plot.yLabel()),
            !(own.x_low + own.x_high).empty(),         !(own.y_low + own.y_high).empty()};
}

FigureLayout::FigureLayout(const QList<PlotWidget*>& plots, FigureSettings settings, QSize size, double scale)
    : settings_(std::move(settings)), size_(size), font_(plots.front()->font()) {
    const LightPaper paper;
    if (!settings_.font.empty()) font_.setFamilies({toQt(settings_.font)});
    font_.setPixelSize(fontUnits);
    font_.setHintingPreference(QFont::PreferNoHinting);
    for (const PlotWidget* plot : plots) {
        hasBar_ = hasBar_ || (settings_.colour_bar && plot->hasColourBar());
        for (const Series& series : plot->series()) {
            if (!series.name.isEmpty()) looks_[series.name] = lookOf(settings_.series(series.name));
        }
        if (settings_.legend) addToLegend(*plot);
    }
    for (int position = 0; position < plots.size(); ++position) addPane(plots, position, scale);

    QRect room = QRect({}, size_).marginsRemoved(QMargins() + paperEdge);
    const LegendPlace place = settings_.legend_place;
    keyPlaces_ = layOutKey(key_, font_, place == LegendPlace::right ? 0 : room.width() - 2 * paperEdge);
    for (const QRect& entry : keyPlaces_)
        keySize_ = keySize_.expandedTo({entry.right() + 1, entry.bottom() + paperEdge});
    room -= QMargins(0,
                     (settings_.title.empty() ? 0 : 3 * line() / 2) +
                         (place == LegendPlace::above ? keySize_.height() : 0),
                     (hasBar_ ? colourBarWidth : 0) + (place == LegendPlace::right ? keySize_.width() : 0),
                     place == LegendPlace::below ? keySize_.height() : 0);
    const int columns = columnsFor(room.size());
    setMargins(columns);
    placePanes(room, columns);
    placeLegend();
}

void FigureLayout::addToLegend(const PlotWidget& plot) {
    for (KeyEntry entry : plot.key(settings_.palette)) {
        if (const auto found = looks_.find(entry.label); found != looks_.end()) {
            const SeriesLook& look = found->second;
            if (look.colour.isValid() && entry.line) entry.line->setColor(look.colour);
            if (look.colour.isValid() && !entry.line) entry.colours = {look.colour};
            if (look.marker != Marker::none && entry.isPlain)
                std::tie(entry.marker, entry.isFilled) = std::tie(look.marker, look.isFilled);
            entry.label = typedOr(settings_.series(entry.label).label, entry.label);
        }
        if (std::ranges::count(key_, entry) == 0) key_.push_back(entry);
    }
}

void FigureLayout::addPane(const QList<PlotWidget*>& plots, int position, double scale) {
    const PaneAxes& axes = axes_.emplace_back(paneAxes(plots, position, settings_));
    panes_.push_back({.plot = plots[position],
                      .heading = typedOr(settings_.pane(position).heading, plots[position]->paneName()),
                      .letter = letterOf(settings_.letters, position),
                      .layout = {.size = size_,
                                 .map = {{}, axes.x, axes.y},
                                 .font = font_,
                                 .xLabel = axes.xLabel,
                                 .yLabel = axes.yLabel,
                                 .scale = scale,
                                 .palette = settings_.palette,
                                 .fitsVertically = !axes.hasTypedY,
                                 .grid = settings_.grid,
                                 .lineScale = settings_.line_scale,
                                 .markerScale = settings_.marker_scale,
                                 .looks = looks_}});
}

int FigureLayout::columnsFor(QSize room) const {
    const int count = static_cast<int>(panes_.size());
    if (settings_.arrangement == Arrangement::row) return count;
    if (settings_.arrangement == Arrangement::column || panes_.front().plot->paneShare() > 0) return 1;
    // The number that gives the panes the longest shorter side.
    const auto side = [&](int columns) {
        return std::min(room.width() / columns, room.height() / ((count + columns - 1) / columns));
    };
    int best = 1;
    for (int columns = 2; columns <= count; ++columns) best = side(columns) > side(best) ? columns : best;
    return best;
}

/// The panes of a row have the same top and bottom margins, and those of a column the same sides.
void FigureLayout::setMargins(int columns) {
    const int count = static_cast<int>(panes_.size());
    const auto all = [&](int first, int end, int step, const auto& holds) {
        for (int at = first; at < std::min(end, count); at += step) {
            if (!holds(at)) return false;
        }
        return true;
    };
    const auto sharesWithLower = [&](int at) {
        const int lower = at + columns;
        return lower < count && axes_[at].x == axes_[lower].x && axes_[at].xLabel == axes_[lower].xLabel &&
               panes_[at].plot->hasEqualScale() == panes_[lower].plot->hasEqualScale();
    };
    const auto sharesWithLeft = [&](int at) {
        return at % columns > 0 && axes_[at].y == axes_[at - 1].y && axes_[at].yLabel == axes_[at - 1].yLabel;
    };
    const auto isBare = [&](int at) { return panes_[at].heading.isEmpty() && panes_[at].letter.isEmpty(); };
    for (int at = 0; at < count; ++at) {
        Pane& pane = panes_[at];
        const int first = at - at % columns;
        pane.layout.labelsAcross = !settings_.shares_axes || !all(first, first + columns, 1, sharesWithLower);
        pane.layout.labelsUp = !settings_.shares_axes || !all(at % columns, count, columns, sharesWithLeft);
        pane.margins = PlotWidget::axisMargins(QFontMetrics(font_));
        if (!all(first, first + columns, 1, isBare)) pane.margins.setTop(pane.margins.top() + line());
        if (!pane.layout.labelsAcross) pane.margins.setBottom(sharedAxisMargin);
        if (!pane.layout.labelsUp) pane.margins.setLeft(sharedAxisMargin);
    }
}

void FigureLayout::placePanes(const QRect& room, int columns) {
    const int count = static_cast<int>(panes_.size());
    const auto shareOfRow = [&](const Pane& pane) {
        return columns == 1 ? std::max(pane.plot->paneShare(), 1) : 1;
    };
    QSize free = room.size();
    int shares = 0;
    for (int at = 0; at < count; ++at) {
        const QMargins& margins = panes_[at].margins;
        if (at < columns) free.rwidth() -= margins.left() + margins.right();
        if (at % columns > 0) continue;
        free.rheight() -= margins.top() + margins.bottom();
        shares += shareOfRow(panes_[at]);
    }
    std::vector<int> widths(columns);
    std::vector<int> heights((count + columns - 1) / columns);
    int tickRoom = 0;
    for (int at = 0; at < count; ++at) {
        const Pane& pane = panes_[at];
        PlotMap& map = panes_[at].layout.map;
        QSize area(free.width() / columns, free.height() * shareOfRow(pane) / shares);
        if (std::min(area.width(), area.height()) < fontUnits)
            throw InputError(
                "the text leaves no room for the plot. Choose a larger figure, or a smaller font");
        // A stacked pane keeps its width, as on screen. Any other keeps its ranges.
        const bool widens = pane.plot->paneShare() > 0 && !axes_[at].hasTypedX && !axes_[at].hasTypedY;
        const double proportion = (map.x.high - map.x.low) / (map.y.high - map.y.low);
        if (pane.plot->hasEqualScale() && !widens && !map.x.log && !map.y.log && proportion < mostSlender &&
            proportion > 1 / mostSlender)
            area = QSizeF(proportion, 1).scaled(area, Qt::KeepAspectRatio).toSize();
        map.rect = QRect({pane.margins.left(), pane.margins.top()}, area);
        if (pane.plot->hasEqualScale() && widens) map = map.withEqualScale();
        tickRoom = std::max(tickRoom, tickLabelWidth(map.y, area.height(), font_));
        widths[at % columns] = std::max(widths[at % columns], area.grownBy(pane.margins).width());
        heights[at / columns] = std::max(heights[at / columns], area.grownBy(pane.margins).height());
    }
    const auto sum = [](const std::vector<int>& lengths, std::size_t end) {
        return std::reduce(lengths.begin(), lengths.begin() + static_cast<std::ptrdiff_t>(end));
    };
    block_ = QRect(0, 0, sum(widths, widths.size()), sum(heights, heights.size()));
    block_.moveCenter(room.center());
    for (int at = 0; at < count; ++at) {
        PlotLayout& layout = panes_[at].layout;
        layout.map.rect.translate(block_.topLeft() +
                                  QPoint(sum(widths, at % columns), sum(heights, at / columns)));
        if (columns == 1 && count > 1) layout.tickRoom = tickRoom;
        areas_ |= layout.map.rect;
    }
}

void FigureLayout::placeLegend() {
    QPoint corner(std::clamp(qRound(areas_.center().x()) - keySize_.width() / 2, paperEdge,
                             std::max(paperEdge, size_.width() - paperEdge - keySize_.width())),
                  block_.bottom() + paperEdge);
    if (settings_.legend_place == LegendPlace::above)
        corner.setY(block_.top() - keySize_.height() + paperEdge);
    if (settings_.legend_place == LegendPlace::right) {
        corner = {block_.right() + (hasBar_ ? colourBarWidth : 0), qRound(areas_.top())};
        if (corner.y() + keySize_.height() > size_.height())
            throw InputError(
                "the legend is too long to stand at the right. Put it below, or choose a taller figure");
    }
    for (QRect& place : keyPlaces_) place.translate(corner);
}

void FigureLayout::drawCaptions(QPainter& painter, const ColourBar& bar) const {
    const LightPaper paper;
    QFont bold = font_;
    bold.setBold(true);
    bold.setPixelSize(fontUnits + 2);
    painter.setFont(font_);
    painter.setPen(Theme::current().text);
    for (const Pane& pane : panes_) {
        const QRectF& area = pane.layout.map.rect;
        const QRectF above(area.left(), area.top() - line() - 5, area.width(), line());
        MathText(pane.heading, font_).draw(painter, above);
        const int reach = pane.layout.labelsUp ? pane.layout.tickRoom + line() + 10 : 0;
        MathText(pane.letter, bold).draw(painter, above.translated(-reach, 0), Qt::AlignLeft);
    }
    const int top = block_.top() - (settings_.legend_place == LegendPlace::above ? keySize_.height() : 0);
    MathText(toQt(settings_.title), bold)
        .draw(painter, QRectF(0, top - 1.5 * line(), size_.width(), 1.5 * line()));
    if (hasBar_)
        drawColourBar(painter, bar,
                      QRectF(block_.right() + 2, areas_.top(), colourBarWidth - 2, areas_.height()));
    drawKey(painter, key_, keyPlaces_, Theme::current().text);
}

}  // namespace rootsweep::gui
