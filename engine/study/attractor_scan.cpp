#include "study/attractor_scan.hpp"

#include <algorithm>
#include <cmath>

#include "base/pacer.hpp"
#include "study/point.hpp"

namespace rootsweep {
namespace {

/// These put a share within a few percent.
constexpr std::uint64_t starts_at_each_value = 1 << 10;
constexpr std::size_t most_values = 101;
/// Between two values an attractor's range moves by less than this share of the box, or it is another.
constexpr double farthest_move = 0.25;

/// Each attractor goes on the track of the nearest at the value before, the closest pair first.
void link_tracks(std::vector<CensusAt>& along, const Problem& problem) {
    const std::vector<Axis> box = search_box(problem);
    const auto distance = [&](const Attractor& a, const Attractor& b) {
        double largest = 0;
        for (std::size_t i = 0; i < box.size(); ++i) {
            const double size = std::max(box[i].high - box[i].low, a.range[i].high - a.range[i].low);
            largest = std::max({largest, std::abs(a.range[i].low - b.range[i].low) / size,
                                std::abs(a.range[i].high - b.range[i].high) / size});
        }
        return largest;
    };
    int tracks = 0;
    for (std::size_t k = 0; k < along.size(); ++k) {
        const std::vector<Attractor>& now = along[k].census.attractors;
        std::vector<std::tuple<double, std::size_t, int>> pairs;
        for (std::size_t i = 0; k > 0 && i < now.size(); ++i) {
            for (std::size_t j = 0; j < along[k - 1].tracks.size(); ++j)
                pairs.emplace_back(distance(now[i], along[k - 1].census.attractors[j]), i,
                                   along[k - 1].tracks[j]);
        }
        std::ranges::sort(pairs);
        std::vector<int>& own = along[k].tracks = std::vector(now.size(), -1);
        for (const auto& [gap, i, track] : pairs) {
            if (gap < farthest_move && own[i] < 0 && std::ranges::count(own, track) == 0) own[i] = track;
        }
        for (int& track : own) track = track < 0 ? tracks++ : track;
    }
}

}  // namespace

std::vector<CensusAt> census_along(
    Engine& engine, const Problem& problem, Options options, int parameter, std::span<const double> values,
    const std::function<std::vector<Root>(std::size_t)>& roots_at,
    const std::function<void(const std::vector<CensusAt>&, double share)>& progress, const Stop& stop) {
    options.starts = options.starts.value_or(starts_at_each_value);
    const std::size_t count = std::min(values.size(), most_values);
    std::vector<CensusAt> along;
    Pacer pacer;
    for (const std::size_t place : coarse_to_fine(count)) {
        const std::size_t point =
            count == 1 ? 0 : (place * (values.size() - 1) + (count - 1) / 2) / (count - 1);
        std::vector<Number> parameters = problem.parameters();
        parameters[parameter] = {values[point]};
        Census census = take_census(engine, problem.with_parameters(std::move(parameters)), options,
                                    roots_at(point), {}, stop);
        if (census.tally.starts < *options.starts) break;
        for (Attractor& attractor : census.attractors) attractor.curve = {};
        along.insert(std::ranges::upper_bound(along, point, {}, &CensusAt::point),
                     {point, values[point], std::move(census)});
        if (!progress) continue;
        pacer.when_due([&] {
            link_tracks(along, problem);
            progress(along, share_of(along.size(), count));
        });
    }
    link_tracks(along, problem);
    return along;
}

}  // namespace rootsweep
