#include "gui/fits/waterfall_plot.hpp"

#include "gui/models/root_search.hpp"
#include "gui/models/text.hpp"
#include "gui/plot/navigable_plot.hpp"
#include "gui/shell/theme.hpp"
#include "model/objective.hpp"
#include "report/profile_tables.hpp"

namespace rootsweep::gui {
namespace {

/// Steps beyond so many are drawn in one colour.
constexpr int mostColouredSteps = 24;

class WaterfallPlot : public NavigablePlot {
public:
    explicit WaterfallPlot(FitResults& results) : NavigablePlot(tr("Waterfall")), results_(results) {
        connect(&results, &FitResults::foundChanged, this, [this] { present(); });
        setCsvSource([this]() -> CsvWriter {
            return [steps = steps_](const std::string& path) { write_waterfall_csv(path, steps); };
        });
        present();
    }

private:
    void present() {
        const auto& found = results_.found();
        steps_ = found && !found->summary.minima.empty() ? found->report->waterfall()
                                                         : std::vector<WaterfallStep>();
        const bool isMany = results_.many() && found->problem.system().objective->shared == 0;
        setPlaceholder(isMany
                           ? tr("Each of these fits has its own starts. Choose one group with a condition.")
                           : QString());
        if (steps_.empty()) {
            setLabels({}, {});
            return setSeries({});
        }
        // A likelihood has no zero for a logarithmic axis to count from, and an exact fit lies on it.
        const Objective& objective = *found->problem.system().objective;
        const double best = steps_.front().value;
        const bool isShifted = objective.is_likelihood || !(best > 0);
        setLabels(tr("starts, from the best to the worst"), objective.is_likelihood
                                                                ? tr("−log L above the best, plus 1")
                                                            : isShifted                  ? tr("loss + 1")
                                                            : objective.is_least_squares ? tr("rss")
                                                                                         : tr("loss"));
        setSeries(seriesOf(*found, isShifted ? 1 - best : 0));
        Axis up = seriesRanges(false, true).second;
        up.high = std::max(up.high, 3 * up.low);
        const auto starts = static_cast<double>(std::max<std::uint64_t>(found->summary.tally.starts, 1));
        setHome({-0.02 * starts, 1.02 * starts}, up);
    }

    std::vector<Series> seriesOf(const SearchResult& found, double shift) const {
        const std::vector<Minimum>& minima = found.summary.minima;
        const Theme& theme = Theme::current();
        const auto shareText = [&](double starts) {
            return percentText(starts /
                               static_cast<double>(std::max<std::uint64_t>(found.summary.tally.starts, 1)));
        };
        std::vector<Series> coloured;
        Series stairs{.colour = theme.line, .width = 1};
        Series others{.colour = theme.text, .width = 3};
        Series strays{.colour = theme.muted, .width = 2};
        double atBest = 0;
        double atNone = 0;
        for (double before = 0; const WaterfallStep& step : steps_) {
            const std::vector<QPointF> ends{{before, step.value + shift},
                                            {before + step.starts, step.value + shift}};
            before += step.starts;
            atNone += step.minimum < 0 ? step.starts : 0;
            if (std::isnan(step.value)) continue;
            stairs.points.insert(stairs.points.end(), ends.begin(), ends.end());
            if (step.minimum == 0 || (step.minimum > 0 && minima[step.minimum].twin_of == 0))
                atBest += step.starts;
            if (step.minimum >= 0 &&
                step.minimum < std::min<int>(mostColouredSteps, static_cast<int>(found.colours.size()))) {
                // A minimum that few starts reach has no width, and shows by its markers.
                coloured.push_back({.points = ends,
                                    .colour = QColor(root_colour(found.colours[step.minimum])),
                                    .width = 3.5,
                                    .marker = Marker::disc,
                                    .markerScale = 0.7});
                continue;
            }
            std::vector<QPointF>& points = (step.minimum < 0 ? strays : others).points;
            points.insert(points.end(), {ends[0], ends[1], {NAN, NAN}});
        }
        if (!coloured.empty())
            coloured.front().name = tr("best fit: %1 of the starts").arg(shareText(atBest));
        if (!others.points.empty()) others.name = tr("further minima");
        if (atNone > 0) strays.name = tr("no listed minimum: %1").arg(shareText(atNone));
        coloured.insert(coloured.begin(), std::move(stairs));
        coloured.insert(coloured.end(), {std::move(others), std::move(strays)});
        return coloured;
    }

    FitResults& results_;
    std::vector<WaterfallStep> steps_;
};

}  // namespace

QWidget* makeWaterfallPlot(FitResults& results) {
    return new WaterfallPlot(results);
}

}  // namespace rootsweep::gui
