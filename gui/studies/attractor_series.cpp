#include "gui/studies/attractor_series.hpp"

#include <map>
#include <set>

#include "gui/models/root_search.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

using Kind = Attractor::Kind;

constexpr std::size_t mostDotsAtValue = 150;

/// A line for each track. `value` gives NaN where there is nothing to draw.
template <class Value>
std::vector<Series> tracksOf(std::span<const CensusAt> along, const TrackColours& colours,
                             const Value& value) {
    std::map<int, Series> tracks;
    for (const CensusAt& at : along) {
        for (std::size_t k = 0; k < at.tracks.size(); ++k) {
            const double height = value(at.census, at.census.attractors[k]);
            if (std::isnan(height) && !tracks.contains(at.tracks[k])) continue;
            Series& line = tracks[at.tracks[k]];
            line.colour = root_colour(colours.at(at.tracks[k]));
            line.marker = Marker::dot;
            line.points.emplace_back(at.value, height);
        }
    }
    std::vector<Series> lines;
    lines.reserve(tracks.size());
    for (auto& [track, line] : tracks) lines.push_back(std::move(line));
    return lines;
}

}  // namespace

TrackColours trackColours(std::span<const CensusAt> along, int parameter, const SearchResult* found) {
    TrackColours colours;
    if (found != nullptr && found->report->census && !found->attractorColours.empty() && !along.empty() &&
        parameter < std::ssize(found->problem.parameter_values())) {
        const double now = found->problem.parameter_values()[parameter];
        const CensusAt& nearest = *std::ranges::min_element(
            along, {}, [now](const CensusAt& at) { return std::abs(at.value - now); });
        // Each attractor there takes the colour of the nearest one here, as it would if a slider had moved.
        const std::vector<Basin> here = basinsOf(found->report->census->attractors);
        RootColours matcher;
        matcher.assign(1, found->problem, here);
        const std::vector<int> matches =
            matcher.assign(2, found->problem, basinsOf(nearest.census.attractors));
        for (std::size_t k = 0; k < nearest.tracks.size(); ++k) {
            if (const int match = matches[nearest.census.attractors[k].id]; match < std::ssize(here))
                colours[nearest.tracks[k]] = found->attractorColours[here[match].id];
        }
    }
    std::set<int> taken;
    for (const auto& [track, colour] : colours) taken.insert(colour);
    int next = 0;
    for (const CensusAt& at : along) {
        for (const int track : at.tracks) {
            while (taken.contains(next)) ++next;
            if (colours.try_emplace(track, next).second) taken.insert(next);
        }
    }
    return colours;
}

std::vector<Series> rangeSeries(std::span<const CensusAt> along, const TrackColours& colours,
                                std::size_t unknown) {
    std::map<int, Series> tracks;
    for (const CensusAt& at : along) {
        for (std::size_t k = 0; k < at.tracks.size(); ++k) {
            const Attractor& attractor = at.census.attractors[k];
            const std::size_t size = attractor.x.size();
            if (attractor.kind == Kind::point || unknown >= size) continue;
            const bool isCycle = attractor.kind == Kind::cycle;
            Series& series = tracks[at.tracks[k]];
            series.kind = Series::Kind::points;
            series.colour = root_colour(colours.at(at.tracks[k]));
            series.marker = Marker::dot;
            const bool visits =
                at.census.kind == DynamicalSystem::Kind::map || (!isCycle && !attractor.dots.empty());
            series.name = !isCycle ? QObject::tr("irregular")
                          : visits ? QObject::tr("stable cycle")
                                   : QObject::tr("stable cycle, least and most");
            if (!visits)
                series.points.insert(series.points.end(), {{at.value, attractor.range[unknown].low},
                                                           {at.value, attractor.range[unknown].high}});
            for (std::size_t dot = 0; visits && dot < std::min(attractor.dots.size() / size, mostDotsAtValue);
                 ++dot)
                series.points.emplace_back(at.value, attractor.dots[dot * size + unknown]);
        }
    }
    std::vector<Series> all;
    for (auto& [track, series] : tracks) {
        if (std::ranges::count(all, series.name, &Series::name) > 0) series.name.clear();
        all.push_back(std::move(series));
    }
    return all;
}

std::vector<Series> shareSeries(std::span<const CensusAt> along, const TrackColours& colours) {
    std::vector<Series> lines = tracksOf(
        along, colours,
        [](const Census& census, const Attractor& attractor) { return 100 * census.share(attractor); });
    Series rest{.colour = Theme::current().muted, .style = Qt::DashLine, .width = 1.2};
    for (const CensusAt& at : along) {
        const std::uint64_t lost =
            at.census.starts() - at.census.tally.outcomes[static_cast<std::size_t>(Outcome::root)];
        rest.points.emplace_back(at.value, 100 * share_of(lost, at.census.starts()));
        if (lost > 0) rest.name = QObject::tr("none");
    }
    if (!rest.name.isEmpty()) lines.push_back(std::move(rest));
    return lines;
}

std::vector<Series> periodSeries(std::span<const CensusAt> along, const TrackColours& colours) {
    return tracksOf(along, colours, [](const Census&, const Attractor& attractor) {
        return attractor.kind == Kind::cycle ? attractor.period : NAN;
    });
}

}  // namespace rootsweep::gui
