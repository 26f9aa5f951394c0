#include "study/root_map.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/pacer.hpp"
#include "study/point_minima.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t cells_in_a_band = 1 << 15;
// Few, since a root found anywhere in a band spreads through its neighbours.
constexpr int starts_per_unknown = 16;
/// Full searches that find nothing new may add this share to a map's time.
constexpr double share_for_full_searches = 0.01;
constexpr double usual_misses = 0.25;

RootMap blank_map(const Problem& problem, const ParameterAxis& first, const ParameterAxis& second,
                  int steps) {
    if (first.parameter == second.parameter) {
        throw InputError(fmt::format("a map needs two different parameters, but both are '{}'",
                                     problem.system().parameters[first.parameter].name));
    }
    return {first, second, first.values(steps, RootMap::most_steps),
            second.values(steps, RootMap::most_steps)};
}

}  // namespace

MapCell cell_of(const PointResult& result) {
    return {static_cast<std::uint32_t>(result.count()), static_cast<std::uint32_t>(result.stable_count()),
            result.outcome(), result.complete == true};
}

RootMap scan_map(Engine& engine, const Problem& problem, const Options& options, const ParameterAxis& first,
                 const ParameterAxis& second, int steps, const MapObserver& observer, const Stop& stop) {
    RootMap map = blank_map(problem, first, second, steps);
    const std::size_t length = steps;
    const std::size_t band_lines = std::min(length, cells_in_a_band / length);

    // A band follows the last line of the one before, whose roots seed it.
    std::vector<PointResult> results((band_lines + 1) * length);
    std::vector<double> values(2 * results.size());
    const auto sets_of = [&](std::size_t begin, std::size_t count) {
        return ParameterSets{{first.parameter, second.parameter},
                             std::span(values).subspan(2 * begin, 2 * count),
                             count,
                             true};
    };
    Pacer pacer;
    const Stopwatch clock;
    ThoroughSearch thorough(engine, problem, options, map.assurance, stop);
    double proving_seconds = 0;
    const double seconds_to_prove = proof_seconds(stop);
    for (std::size_t line = 0; line < length && !stop.due(); line += band_lines) {
        const std::size_t count = std::min(band_lines, length - line) * length;
        const std::size_t carried = line == 0 ? 0 : length;
        for (std::size_t cell = length - carried; cell < length + count; ++cell) {
            values[2 * cell] = map.first_values[line + cell / length - 1];
            values[2 * cell + 1] = map.second_values[cell % length];
        }
        std::swap_ranges(results.begin(), results.begin() + carried, results.end() - length);
        const std::span<PointResult> band = std::span(results).subspan(length, count);
        for_each_block(count, engine.threads(), [&](std::size_t begin, std::size_t end) {
            std::fill(band.begin() + begin, band.begin() + end, PointResult{});
        });

        const auto show = [&](std::size_t done) {
            if (!observer.progress || !pacer.due()) return;
            for (std::size_t cell = map.cells.size() - line * length; cell < done; ++cell)
                map.cells.push_back(cell_of(band[cell]));
            observer.progress(map);
        };
        const ParameterSets sets = sets_of(length, count);
        const std::size_t done =
            PointSearch(engine, problem, options, sets, band, stop).sample({starts_per_unknown}, show);
        const ParameterSets seeded = sets_of(length - carried, carried + count);
        PointSearch neighbours(engine, problem, options, seeded, std::span(results).subspan(length - carried),
                               stop);
        const ThoroughSearch::Part part{sets, band, [&] { neighbours.seed_neighbours(length); }};
        thorough.look_further(part, {share_for_full_searches * clock.seconds(), usual_misses});
        if (options.prove) {
            const Stopwatch proving;
            const double left = std::min(seconds_to_prove - proving_seconds, proof_seconds(stop));
            thorough.prove(part, left * share_of(count, map.size() - line * length));
            proving_seconds += proving.seconds();
        }
        map.assurance.count(band.first(done));

        map.cells.resize(line * length + done);
        for_each_block(done, engine.threads(), [&](std::size_t begin, std::size_t end) {
            for (std::size_t cell = begin; cell < end; ++cell) {
                band[cell].sort_roots();
                map.cells[line * length + cell] = cell_of(band[cell]);
            }
        });
        if (observer.points) observer.points(sets_of(length, done), band.first(done));
    }
    return map;
}

RootMap scan_map_of_minima(Engine& engine, const Problem& problem, const Options& options,
                           const ParameterAxis& first, const ParameterAxis& second, int steps,
                           const MapObserver& observer, const Stop& stop) {
    RootMap map = blank_map(problem, first, second, steps);
    for (std::size_t line = 0; line < map.first_values.size() && !stop.due(); ++line) {
        std::vector<double> values;
        for (const double value : map.second_values)
            values.insert(values.end(), {map.first_values[line], value});
        ParameterSets sets{{first.parameter, second.parameter}, values, map.second_values.size(), true};
        const std::vector<PointResult> results = minima_at_sets(engine, problem, options, sets, {}, {}, stop);
        sets.count = results.size();
        map.assurance.count(results);
        std::ranges::transform(results, back_inserter(map.cells), cell_of);
        if (observer.points) observer.points(sets, results);
        if (observer.progress) observer.progress(map);
    }
    return map;
}

}  // namespace rootsweep
