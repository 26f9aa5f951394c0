#include "gui/fits/course_plots.hpp"

#include "gui/fits/fit_plots.hpp"
#include "gui/fits/pane_grid.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

/// A longer legend would leave a small pane no room.
constexpr qsizetype mostListed = 6;
constexpr std::size_t mostStatePanes = 60;
constexpr std::size_t mostPointsOfAPane = 4000;

class CoursePlots : public PaneGrid {
public:
    CoursePlots(const QString& title, FitResults& results, const FitPlots& plots)
        : PaneGrid(title), results_(results), plots_(plots) {
        connect(&results, &FitResults::pictureChanged, this, [this] { refresh(); });
    }

protected:
    /// One of the `experiments`, which the first pane lists. A new one joins them.
    static Series lineFor(const QString& experiment, QStringList& experiments, bool isInFirstPane) {
        if (!experiments.contains(experiment)) experiments << experiment;
        return {.colour = experiment.isEmpty()
                              ? Theme::current().accent
                              : QColor(root_colour(static_cast<int>(experiments.indexOf(experiment)))),
                .width = 1.8,
                .name = experiment,
                .isListed = isInFirstPane && experiments.size() <= mostListed};
    }

    void fill(PlotWidget& pane, const QString& across, const QString& up, std::vector<Series> series) const {
        pane.setAccessibleName(tr("Course of %1").arg(up));
        pane.setPaneName(up);
        pane.setLabels(across, up);
        pane.setSeries(std::move(series));
        const auto [x, y] = pane.seriesRanges(plots_.hasLogX(), plots_.hasLogY());
        pane.setRanges(x, y);
    }

    static QPointF orGap(QPointF point) { return std::isfinite(point.y()) ? point : QPointF(NAN, NAN); }

    FitResults& results_;
    const FitPlots& plots_;
};

class ObservablePlots final : public CoursePlots {
public:
    ObservablePlots(FitResults& results, const FitPlots& plots)
        : CoursePlots(tr("Observables"), results, plots) {}

private:
    void present() override {
        const std::shared_ptr<const FitPicture>& picture = results_.picture();
        std::map<std::size_t, std::vector<const DataSet*>> lines;
        for (const DataSet& set : picture ? std::span(picture->sets) : std::span<const DataSet>()) {
            if (std::ranges::any_of(set.points, &DataSet::Point::isChosen)) lines[set.line].push_back(&set);
        }
        QStringList experiments = picture ? picture->states.experiments : QStringList();
        experiments.removeAll(QString());  // It would take the first group's colour.
        auto pane = panes(lines.size()).begin();
        for (const auto& [line, sets] : lines) {
            std::vector<Series> series;
            for (const DataSet* set : sets)
                add(*set, lineFor(set->experiment, experiments, line == lines.begin()->first), series);
            fill(**pane++, picture->xTitle, sets.front()->title, std::move(series));
        }
        setWords(picture && picture->lines.size() > std::ssize(lines)
                     ? tr("%1 of the %2 lines are drawn. The list above chooses any.")
                           .arg(lines.size())
                           .arg(picture->lines.size())
                     : QString());
    }

    void add(const DataSet& set, Series curve, std::vector<Series>& series) const {
        Series data{.kind = Series::Kind::points,
                    .colour = curve.colour,
                    .width = 1.2,
                    .marker = Marker::ring,
                    .name = curve.name,
                    .isListed = false,
                    .markerScale = 0.8};
        for (std::size_t at = 0; at < set.points.size(); at += set.points.size() / mostPointsOfAPane + 1) {
            const DataSet::Point& point = set.points[at];
            if (!point.isChosen || results_.omitted(set.table).contains(point.number)) continue;
            data.points.emplace_back(point.x, point.data.real());
            if (set.curve.empty()) curve.points.push_back(orGap({point.x, point.model.real()}));
        }
        if (set.curve.empty())
            std::tie(curve.kind, curve.marker) = std::pair(Series::Kind::points, Marker::disc);
        for (const DataSet::Sample& sample : set.curve) {
            const double value = sample.model.real();
            curve.points.push_back(orGap({sample.x, value}));
            if (results_.settings().band)
                curve.spans.emplace_back(value - sample.band.real(), value + sample.band.real());
        }
        series.insert(series.end(), {std::move(data), std::move(curve)});
    }
};

class StatePlots final : public CoursePlots {
public:
    StatePlots(FitResults& results, const FitPlots& plots) : CoursePlots(tr("States"), results, plots) {}

private:
    void present() override {
        const StateCourses none;
        const StateCourses& courses = results_.picture() ? results_.picture()->states : none;
        const std::vector<PlotWidget*>& plots = panes(std::min(courses.quantities.size(), mostStatePanes));
        QStringList experiments = courses.experiments;
        QStringList hidden;
        for (std::size_t at = 0; at < plots.size(); ++at) {
            const StateCourses::Quantity& quantity = courses.quantities[at];
            std::vector<Series> series;
            for (qsizetype experiment = 0; const std::vector<QPointF>& curve : quantity.curves) {
                Series& line =
                    series.emplace_back(lineFor(courses.experiments[experiment++], experiments, at == 0));
                std::ranges::transform(curve, back_inserter(line.points), orGap);
            }
            fill(*plots[at], courses.timeTitle, quantity.name, std::move(series));
            if (quantity.kind == StateCourses::Quantity::Kind::hidden) hidden << quantity.name;
        }
        QStringList words;
        if (hidden.size() > mostListed)
            words << tr("The first %1 are hidden: no line observes them.").arg(hidden.size());
        if (!hidden.isEmpty() && words.isEmpty())
            words << tr("Hidden, since no line observes them: %1.").arg(hidden.join(", "));
        if (courses.quantities.size() > plots.size())
            words << tr("%1 more are not drawn.").arg(courses.quantities.size() - plots.size());
        if (courses.hasMoreExperiments)
            words << tr("The first %1 experiments are drawn.").arg(courses.experiments.size());
        setWords(words.join(' '));
    }
};

}  // namespace

QWidget* makeObservablePlots(FitResults& results, const FitPlots& plots) {
    return new ObservablePlots(results, plots);
}

QWidget* makeStatePlots(FitResults& results, const FitPlots& plots) {
    return new StatePlots(results, plots);
}

}  // namespace rootsweep::gui
