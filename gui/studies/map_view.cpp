#include "gui/studies/map_view.hpp"

#include <fmt/core.h>
#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QPainter>
#include <QSpinBox>

#include <set>

#include "gui/models/document.hpp"
#include "gui/models/text.hpp"
#include "gui/models/wording.hpp"
#include "gui/plot/navigable_plot.hpp"
#include "gui/shell/theme.hpp"
#include "gui/studies/axis_chooser.hpp"
#include "gui/widgets/controls.hpp"

namespace rootsweep::gui {
namespace {

constexpr std::size_t longestLegend = 12;
constexpr int mostSteps = 1024;  // A screen shows no more.

/// A value is the middle of its cell, so the picture reaches half a cell beyond the range.
Axis extentOf(const Axis& range, std::size_t steps) {
    const double half = 0.5 / static_cast<double>(steps - 1);
    return partOf(range, -half, 1 + half);
}

QString foundText(std::uint32_t count, Nouns nouns) {
    return count == 0 ? QObject::tr("no %1").arg(toQt(nouns.first))
                      : toQt(counted(count, nouns.first, nouns.second));
}

std::vector<Series> legendOf(const RootMap& map, Nouns nouns, bool stableOnly) {
    std::set<std::uint32_t> counts;
    std::uint32_t last = UINT32_MAX;
    for (const MapCell& cell : map.cells) {
        const std::uint32_t count = stableOnly ? cell.stable : cell.roots;
        if (count != last) counts.insert(count);
        last = count;
    }
    std::vector<Series> legend;
    const auto add = [&](Rgb colour, const QString& name) {
        legend.push_back({.kind = Series::Kind::bars, .colour = QColor(colour), .name = name});
    };
    for (const std::uint32_t count : counts) {
        if (legend.size() < longestLegend)
            add(count_colour(count),
                stableOnly ? QObject::tr("%1 stable").arg(count) : foundText(count, nouns));
    }
    if (std::ranges::any_of(map.cells, [](const MapCell& cell) { return cell.outcome.non_isolated; }))
        add(non_isolated_colour, QObject::tr("a curve"));
    return legend;
}

/// One series for the folds, and one for each kind of Hopf point.
std::vector<Series> curvesOf(const BifurcationCurves& bifurcations) {
    const QColor hopf(0xd55e00);
    std::vector<Series> lines{
        {.colour = markerInk, .width = 2, .name = QObject::tr("fold")},
        {.colour = hopf, .width = 2, .name = QObject::tr("supercritical Hopf")},
        {.colour = hopf, .style = Qt::DashLine, .width = 2, .name = QObject::tr("subcritical Hopf")},
        {.colour = hopf, .style = Qt::DotLine, .width = 2, .name = QObject::tr("degenerate Hopf")}};
    for (const BifurcationCurve& curve : bifurcations.curves) {
        for (std::size_t k = 1; k < curve.vertices.size(); ++k) {
            const CurveVertex& from = curve.vertices[k - 1];
            const CurveVertex& to = curve.vertices[k];
            const double coefficient =
                from.lyapunov_coefficient.value_or(0) + to.lyapunov_coefficient.value_or(0);
            std::vector<QPointF>& points = lines[curve.type == EventType::fold ? 0
                                                 : coefficient < 0             ? 1
                                                 : coefficient > 0             ? 2
                                                                               : 3]
                                               .points;
            const QPointF start(from.values[0], from.values[1]);
            if (!points.empty() && points.back() != start) points.emplace_back(NAN, NAN);
            if (points.empty() || std::isnan(points.back().x())) points.push_back(start);
            points.emplace_back(to.values[0], to.values[1]);
        }
    }
    std::erase_if(lines, [](const Series& line) { return line.points.empty(); });
    return lines;
}

}  // namespace

QString cellText(const MapCell& cell, const PointsReport& report) {
    if (cell.outcome.non_isolated) return QObject::tr("a curve of solutions");
    const QString found = foundText(cell.roots, report.nouns);
    if (cell.roots == 0)
        return QObject::tr("%1; most starts: %2").arg(found, outcomeText(cell.outcome.main).toLower());
    return has_dynamics(report.problem.system()) ? QObject::tr("%1, %2 stable").arg(found).arg(cell.stable)
                                                 : found;
}

class MapView::Plot : public NavigablePlot {
public:
    Plot() : NavigablePlot(tr("Map of root counts")) {
        setGridVisible(false);
        connect(this, &NavigablePlot::hovered, this, &Plot::describe);
        connect(this, &NavigablePlot::hoverEnded, this, [this] { describe({NAN, NAN}); });
    }

    void setResult(std::shared_ptr<const MapReport> result, bool stableOnly) {
        result_ = std::move(result);
        if (!result_) {
            setLabels({}, {});
            return setSeries({});
        }
        const RootMap& map = result_->map;
        const std::vector<Rgb> pixels = result_->pixels(stableOnly);
        const int side = static_cast<int>(map.first_values.size());
        image_ = QImage(reinterpret_cast<const uchar*>(pixels.data()), side, side,
                        QImage::Format_ARGB32_Premultiplied)
                     .copy();
        std::vector<Series> series = legendOf(map, result_->nouns, stableOnly);
        std::ranges::move(curvesOf(result_->bifurcations), back_inserter(series));
        setSeries(std::move(series));
        setLabels(toQt(result_->parameter_name(map.first)), toQt(result_->parameter_name(map.second)));
        setHome(map.first.range, map.second.range);
    }

    void setPresentValues(QPointF values) {
        present_ = values;
        update();
    }

protected:
    void paintBelow(QPainter& painter, const PlotMap& map) override {
        if (!result_) return;
        drawPicture(painter, map, image_, extentOf(result_->map.first.range, image_.width()),
                    extentOf(result_->map.second.range, image_.height()));
    }

    void paintAbove(QPainter& painter, const PlotMap& map) override {
        if (!result_) return;
        const QString names[] = {tr("cusp"), tr("Bogdanov-Takens"), tr("Bautin")};
        for (const CurveEvent& event : result_->bifurcations.events) {
            const QPointF centre = map.toPixel({event.at.values[0], event.at.values[1]});
            if (!map.rect.contains(centre)) continue;
            drawMarker(painter, centre, event.type == CurveEvent::Type::cusp ? Marker::disc : Marker::diamond,
                       Qt::white, 4.5);
            painter.setPen(markerInk);
            painter.drawText(centre + QPointF(9, -7), names[static_cast<std::size_t>(event.type)]);
        }
    }

    void paintTransient(QPainter& painter, const PlotMap& map) override {
        NavigablePlot::paintTransient(painter, map);
        if (!result_) return;
        if (map.rect.contains(map.toPixel(present_)))
            drawMarker(painter, map.toPixel(present_), Marker::ring, Qt::white, 6);
        if (!description_.isEmpty())
            drawBadge(painter, map.rect, Qt::AlignLeft | Qt::AlignTop, description_, Theme::current().text);
    }

private:
    void describe(QPointF point) {
        description_.clear();
        update();
        if (!result_) return;
        const RootMap& map = result_->map;
        const double side = image_.width();
        const double column = std::round(shareOf(map.first.range, point.x()) * (side - 1));
        const double row = std::round(shareOf(map.second.range, point.y()) * (side - 1));
        if (!(column >= 0 && row >= 0 && row < side &&
              column * side + row < static_cast<double>(map.cells.size())))
            return;
        description_ = QString("%1 = %2, %3 = %4: %5")
                           .arg(toQt(result_->parameter_name(map.first)),
                                numberText(map.first_values[static_cast<std::size_t>(column)], 4),
                                toQt(result_->parameter_name(map.second)),
                                numberText(map.second_values[static_cast<std::size_t>(row)], 4),
                                cellText(map.cells[static_cast<std::size_t>(column * side + row)], *result_));
    }

    std::shared_ptr<const MapReport> result_;
    QImage image_;
    QPointF present_;
    QString description_;
};

MapView::MapView(Workspace& workspace)
    : StudyView(workspace, tr("Map")),
      across_(
          new AxisChooser(tr("Horizontal parameter"),
                          [this](const std::string& axis) { bar()->change(&MapRequest::horizontal, axis); })),
      up_(new AxisChooser(tr("Vertical parameter"),
                          [this](const std::string& axis) {
                              if (document().problem() == nullptr) return;
                              const System& system = document().problem()->system();
                              auto settings = bar()->settings<MapRequest>();
                              settings.vertical = axis;
                              settings.horizontal = usable_axis(system, settings.horizontal, axis);
                              bar()->store(settings);
                          })),
      plot_(new Plot) {
    bar()->addWidget(across_);
    bar()->addWidget(makeLabel("×", "muted"));
    bar()->addWidget(up_);
    steps_ = bar()->addCount(tr("Steps"), tr("Values of each parameter, both ends included"), 2, mostSteps,
                             &MapRequest::steps);
    bar()->addStretch();
    stableOnly_ =
        bar()->addSwitch(tr("Stable"), tr("Count only the stable steady states"), &MapRequest::stable_only);
    setBody(plot_, plot_);
    connect(stableOnly_, &QCheckBox::clicked, this, &MapView::draw);
    connect(plot_, &NavigablePlot::clicked, this, &MapView::setParametersAt);

    auto* rescan = new QAction(tr("Scan the Visible Range"), this);
    connect(rescan, &QAction::triggered, this, [this] {
        if (!result_) return;
        auto settings = bar()->settings<MapRequest>();
        settings.horizontal = axisSetting(result_->parameter_name(result_->map.first), plot_->map().x);
        settings.vertical = axisSetting(result_->parameter_name(result_->map.second), plot_->map().y);
        bar()->store(settings);
    });
    auto* curves = new QAction(tr("Export Fold and Hopf Curves as CSV…"), this);
    connect(curves, &QAction::triggered, this, [this] {
        if (result_)
            exportCsv([report = result_](const std::string& path) { report->write_curves_csv(path); });
    });
    plot_->addActions({rescan, curves});
}

void MapView::setParametersAt(QPointF point) {
    if (!result_) return;
    const auto set = [this](const ParameterAxis& axis, double value) {
        document().setParameter(result_->parameter_name(axis),
                                std::clamp(value, axis.range.low, axis.range.high));
    };
    document().beginGesture();
    set(result_->map.first, clickedValue(plot_->map().x, point.x()));
    set(result_->map.second, clickedValue(plot_->map().y, point.y()));
    document().endGesture();
}

void MapView::present(const Problem& problem) {
    const auto settings = bar()->settings<MapRequest>();
    const std::string across = usable_axis(problem.system(), settings.horizontal);
    across_->present(problem.system(), across);
    up_->present(problem.system(), usable_axis(problem.system(), settings.vertical, across));
    steps_->setValue(settings.steps);
    stableOnly_->setEnabled(has_dynamics(problem.system()));
    stableOnly_->setChecked(stableOnly_->isEnabled() && settings.stable_only);
}

StudyOrder MapView::order(const Problem& problem) {
    const auto settings = bar()->settings<MapRequest>();
    const MapRequest request{settings.horizontal, settings.vertical, steps_->value()};
    const auto [first, second] = request.axes(problem.system());
    plot_->setPresentValues(
        {problem.parameter_values()[first.parameter], problem.parameter_values()[second.parameter]});
    return {request, {first.parameter, second.parameter}};
}

void MapView::accept(const std::shared_ptr<const Report>& report, bool isLast) {
    auto result = std::static_pointer_cast<const MapReport>(report);
    if (!result_ || result_->map.first != result->map.first || result_->map.second != result->map.second) {
        plot_->resetView();
        plot_->forgetHistory();
    }
    result_ = std::move(result);
    draw();
    revealResult();
    const RootMap& map = result_->map;
    if (!isLast) return;
    setStatus(map.finished()
                  ? tr("The %1 at %2 pairs of values. Click to set both parameters.")
                        .arg(toQt(result_->nouns.second), countText(static_cast<double>(map.size())))
                  : tr("Stopped after %1 of %2 points.").arg(map.cells.size()).arg(map.size()));
}

void MapView::draw() {
    plot_->setResult(result_, stableOnly_->isChecked());
}

void MapView::clearResult() {
    result_.reset();
    draw();
}

}  // namespace rootsweep::gui
