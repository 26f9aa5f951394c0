#include "gui/studies/attractor_series.hpp"

#include <map>

#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

using Kind = Attractor::Kind;

constexpr std::size_t mostDotsAtValue = 150;
constexpr QRgb cycleColour = 0xff009e73;
constexpr QRgb irregularColour = 0xff8a63d2;

/// A line for each track. `value` gives NaN where there is nothing to draw.
template <class Value>
std::vector<Series> tracksOf(std::span<const CensusAt> along, const Value& value) {
    std::map<int, Series> tracks;
    for (const CensusAt& at : along) {
        for (std::size_t k = 0; k < at.tracks.size(); ++k) {
            const double height = value(at.census, at.census.attractors[k]);
            if (std::isnan(height) && !tracks.contains(at.tracks[k])) continue;
            Series& line = tracks[at.tracks[k]];
            line.colour = root_colour(at.tracks[k]);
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

std::vector<Series> rangeSeries(std::span<const CensusAt> along, std::size_t unknown) {
    Series cycles{.kind = Series::Kind::points, .colour = QColor(cycleColour), .marker = Marker::dot};
    Series others{.kind = Series::Kind::points, .colour = QColor(irregularColour), .marker = Marker::dot};
    for (const CensusAt& at : along) {
        for (const Attractor& attractor : at.census.attractors) {
            const std::size_t size = attractor.x.size();
            if (attractor.kind == Kind::point || unknown >= size) continue;
            const bool isCycle = attractor.kind == Kind::cycle;
            Series& series = isCycle ? cycles : others;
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
    std::vector<Series> all{cycles, others};
    std::erase_if(all, [](const Series& series) { return series.points.empty(); });
    return all;
}

std::vector<Series> shareSeries(std::span<const CensusAt> along) {
    std::vector<Series> lines = tracksOf(along, [](const Census& census, const Attractor& attractor) {
        return 100 * census.share(attractor);
    });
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

std::vector<Series> periodSeries(std::span<const CensusAt> along) {
    return tracksOf(along, [](const Census&, const Attractor& attractor) {
        return attractor.kind == Kind::cycle ? attractor.period : NAN;
    });
}

}  // namespace rootsweep::gui
