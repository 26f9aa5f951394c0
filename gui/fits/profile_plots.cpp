#include "gui/fits/profile_plots.hpp"

#include <QPushButton>

#include "gui/fits/models/interval_text.hpp"
#include "gui/models/document.hpp"
#include "gui/models/root_search.hpp"
#include "gui/models/text.hpp"
#include "gui/models/wording.hpp"
#include "gui/plot/plot_widget.hpp"
#include "gui/shell/theme.hpp"
#include "gui/widgets/controls.hpp"
#include "minima/search.hpp"
#include "report/view.hpp"

namespace rootsweep::gui {
namespace {

constexpr double highestRise = 1.6 * Profile::threshold;

/// A little more than the interval. Points far above the threshold would squeeze the rest.
Axis rangeOf(const Profile& profile, double estimate, bool isLog) {
    Axis range{estimate, estimate, isLog};
    for (const Profile::Point& point : profile.points) {
        if (point.rise <= highestRise)
            range = {std::min(range.low, point.x), std::max(range.high, point.x), isLog};
    }
    range.log = range.low > 0 && range.high > (isLog ? 5 : 200) * range.low;
    return isDrawable(range) ? partOf(range, -0.12, 1.12) : range;
}

void drawProfile(PlotWidget& pane, const Minimum& best, std::size_t i, const QString& name, bool isLog) {
    constexpr int parabolaSteps = 120;
    const Profile& profile = best.profiles[i];
    const Theme& theme = Theme::current();
    const Axis across = rangeOf(profile, best.x[i], isLog);
    Series walked{.width = 2,
                  .marker = Marker::disc,
                  .name = QObject::tr("profile"),
                  .isListed = false,
                  .markerScale = 0.55};
    for (const Profile::Point& point : profile.points)
        walked.points.emplace_back(point.x, std::min(point.rise, 1e3 * highestRise));
    Series parabola{.colour = theme.muted,
                    .style = Qt::DotLine,
                    .width = 1.4,
                    .name = QObject::tr("standard error"),
                    .isListed = false};
    for (int step = 0; step <= parabolaSteps && best.errors[i] > 0; ++step) {
        const double x = valueAt(across, 1.0 * step / parabolaSteps);
        const double share = (x - best.x[i]) / (best.quantile * best.errors[i]);
        parabola.points.emplace_back(x, std::min(Profile::threshold * share * share, 1e3 * highestRise));
    }
    const Series threshold{.points = {{across.low, Profile::threshold}, {across.high, Profile::threshold}},
                           .colour = theme.warning,
                           .style = Qt::DashLine,
                           .width = 1.2,
                           .name = "95%",
                           .isListed = false};
    const QString interval = intervalText(profile.interval, best.x[i], best.errors[i]);
    pane.setAccessibleName(QObject::tr("Profile of %1").arg(name));
    pane.setPaneName(interval.isEmpty() ? name : name + ": " + interval);
    pane.setToolTip(plainTip(pane.paneName()));
    pane.setLabels(name, "Δχ²");
    pane.setSeries({parabola, threshold, walked});
    pane.setRanges(across, {-0.05 * highestRise, highestRise});
}

}  // namespace

ProfilePlots::ProfilePlots(FitResults& results, const RootSearch& search)
    : PaneGrid(tr("Profiles")),
      results_(results),
      search_(search),
      ask_(described(
          new QPushButton(tr("Profile All")), tr("Profile All"),
          tr("Walk every profile, however long that takes. The Solver panel turns this off again"))) {
    addBesideWords(ask_);
    connect(ask_, &QPushButton::clicked, this, [this] {
        Options options = results_.document().options();
        options.profile = true;
        results_.document().setOptions(options);
    });
    connect(&results, &FitResults::choiceChanged, this, &ProfilePlots::refresh);
    connect(&search, &RootSearch::stateChanged, this, &ProfilePlots::refresh);
}

QString ProfilePlots::explanation(const Minimum* best, std::size_t profiled) const {
    if (profiled > 0)
        return tr(
            "The least loss at each value, with the other unknowns fitted again. The 95% interval lies under "
            "the "
            "dashed line. The dotted one is what the standard error assumes.");
    if (!search_.isSettled()) return tr("The profiles follow the search.");
    if (best == nullptr) return {};
    if (results_.many() && results_.whole() == nullptr)
        return tr(
            "Profiles are for a single fit or a global one. Choose one group with a condition, or add a "
            "'shared' line.");
    if (!((results_.many() ? *results_.whole() : *best).intervals.rise > 0))
        return sentenceOf(toQt(why_no_profiles(*results_.found()->problem.system().objective)));
    return results_.document().options().profile
               ? conclusionText(results_.found()->summary)
               : tr("These profiles would take a while, so they wait until you ask.");
}

void ProfilePlots::present() {
    const Minimum* best = results_.profiled();
    std::vector<std::size_t> drawn;
    for (std::size_t i = 0; best != nullptr && i < best->profiles.size(); ++i) {
        if (!best->profiles[i].points.empty()) drawn.push_back(i);
    }
    const std::vector<PlotWidget*>& plots = panes(drawn.size());
    for (std::size_t at = 0; at < drawn.size(); ++at) {
        const System& system = results_.found()->problem.system();
        drawProfile(*plots[at], *best, drawn[at], toQt(coordinate_names(system)[drawn[at]]),
                    system.unknowns[drawn[at]].range.log);
    }
    const Minimum* figures = results_.many() ? results_.whole() : best;
    setWords(explanation(best, drawn.size()));
    ask_->setVisible(search_.isSettled() && best != nullptr && figures != nullptr &&
                     figures->intervals.rise > 0 && drawn.size() < best->x.size() &&
                     !results_.document().options().profile);
}

}  // namespace rootsweep::gui
