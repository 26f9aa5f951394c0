#include "cluster/share.hpp"

namespace rootsweep::cluster {
namespace {

Column part_of(const Column& column, std::size_t first, std::size_t count) {
    if (column.is_shared || column.size() == 0) return column;
    if (!column.floats.empty()) return {.floats = column.floats.subspan(first, count)};
    return {.doubles = (column.own.empty() ? column.doubles : std::span(column.own)).subspan(first, count)};
}

Data part_of(const Data& data, IndexRange fits) {
    Data part{.fits = fits.count};
    for (const DataTable& table : data.tables) {
        const std::size_t first = table.first_row(fits.first);
        DataTable& kept = part.tables.emplace_back(DataTable{.rows = table.rows});
        for (std::size_t fit = fits.first; fit <= fits.end() && !table.starts.empty(); ++fit)
            kept.starts.push_back(table.starts[fit] - first);
        for (const Column& column : table.columns)
            kept.columns.push_back(part_of(column, first, table.first_row(fits.end()) - first));
    }
    for (const Column& guesses : data.guesses)
        part.guesses.push_back(part_of(guesses, fits.first, fits.count));
    return part;
}

}  // namespace

bool is_dealt_with_its_data(const Problem& problem) {
    return problem.data() && problem.data()->fits > 0;
}

Share share_for(const Problem& problem, const Job& job, IndexRange range) {
    if (!is_dealt_with_its_data(problem)) return {range};
    const std::uint64_t each = job.points.starts_per_point;
    const std::uint64_t first = range.first / each;
    const IndexRange fits{first, (range.end() - 1) / each + 1 - first};
    return {{range.first - first * each, range.count},
            std::make_shared<const Data>(part_of(*problem.data(), fits)),
            first * each};
}

}  // namespace rootsweep::cluster
