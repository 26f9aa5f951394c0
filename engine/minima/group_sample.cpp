#include "minima/group_sample.hpp"

#include <utility>

#include "minima/tournament.hpp"
#include "model/simulation.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t most_sampled_groups = 48;
constexpr std::size_t most_simulated_groups = 12;
constexpr std::size_t fewest_sampled_groups = 8;
constexpr std::size_t most_sampled_rows = 2048;

/// Those need all of a group's rows, and none of another's.
bool has_forcings(const Problem& problem) {
    const Simulation* simulation = problem.system().objective->simulation.get();
    return simulation != nullptr && !simulation->forcings.empty();
}

Data spread_groups(const Data& data, std::size_t count, std::size_t most_rows) {
    Random random(0);  // Evenly spaced rows would turn one frequency into another.
    Data sample = part_of(data, 0, count);
    sample.guesses.clear();
    for (std::size_t at = 0; at < data.tables.size(); ++at) {
        const DataTable& table = data.tables[at];
        if (std::ranges::all_of(table.columns, &Column::is_shared)) continue;
        DataTable& kept =
            sample.tables[at] = {.columns = std::vector<Column>(table.columns.size()), .starts = {0}};
        for (std::size_t k = 0; k < count; ++k) {
            const std::size_t group = (2 * k + 1) * data.fits / (2 * count);
            const std::size_t first = table.first_row(group);
            const std::size_t rows = table.first_row(group + 1) - first;
            const std::size_t stretch = (table.rows + most_rows - 1) / most_rows;
            for (std::size_t begin = 0; begin < rows; begin += stretch) {
                const std::size_t row = begin + random.below(std::min(stretch, rows - begin));
                for (std::size_t c = 0; c < table.columns.size(); ++c)
                    kept.columns[c].append(table.columns[c][table.columns[c].is_shared ? row : first + row]);
            }
            kept.rows = std::max<std::size_t>(kept.rows, kept.columns.front().size() - kept.starts.back());
            kept.starts.push_back(kept.columns.front().size());
        }
    }
    return sample;
}

/// The rows of so many groups, as those of a single fit.
Data pooled(const Data& data, std::size_t count) {
    Data all = spread_groups(data, count, most_sampled_rows / count);
    all.fits = 0;
    all.is_pooled = true;
    for (DataTable& table : all.tables) {
        if (!table.starts.empty()) table.rows = std::exchange(table.starts, {}).back();
    }
    return all;
}

}  // namespace

std::shared_ptr<const Data> sample_of_groups(const Problem& problem) {
    const Data& data = *problem.data();
    const std::size_t most =
        problem.system().objective->simulation ? most_simulated_groups : most_sampled_groups;
    const std::size_t count =
        std::min(data.fits, std::clamp(most_sampled_rows / data.rows(), fewest_sampled_groups, most));
    const std::size_t most_rows = has_forcings(problem) ? data.rows() : 2 * most_sampled_rows / count;
    if (2 * count >= data.fits && data.rows() <= most_rows) return nullptr;
    return std::make_shared<const Data>(spread_groups(data, count, most_rows));
}

Seeds seeds_from_groups(Engine& engine, const Problem& groups, const Options& options, Random& random,
                        const Stop& stop) {
    constexpr std::size_t most_pooled = 4;
    constexpr std::size_t leaders_taken = 2;
    constexpr double share_of_starts = 1.0 / 4;
    const Data& data = *groups.data();
    std::vector<Data> fits{has_forcings(groups) ? single_fit(data, data.fits / 2)
                                                : pooled(data, std::min(data.fits, most_pooled))};
    if (data.fits > 1) fits.insert(fits.end(), {single_fit(data, 0), single_fit(data, data.fits - 1)});
    Seeds seeds{.step_allowance = options.iteration.step_allowance};
    for (std::size_t at = 0; at < fits.size(); ++at) {
        const Problem single = groups.with_data(std::make_shared<const Data>(std::move(fits[at])));
        const Stop until = stop.within(stop.seconds_left() / static_cast<double>(fits.size() - at));
        SearchRecord record;
        Tournament tournament(engine, single, options, random, record, share_of_starts);
        if (has_guess(single)) tournament.enter(starting_guess(single));
        while (!until.due() && tournament.run_heat(until)) continue;
        const std::vector<FoundMinimum> leaders = tournament.leaders();
        for (const FoundMinimum& leader : std::span(leaders).first(std::min(leaders.size(), leaders_taken))) {
            if (std::isfinite(leader.point.value))
                std::ranges::copy(to_doubles(leader.point.x), back_inserter(seeds.points));
        }
        seeds.step_allowance = std::max(seeds.step_allowance, tournament.step_allowance());
    }
    return seeds;
}

}  // namespace rootsweep
