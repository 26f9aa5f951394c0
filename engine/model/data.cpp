#include "model/data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace rootsweep {

void Column::append(double value, std::string_view decimal) {
    if (!decimal.empty()) {
        digits += decimal;
        long_cells.push_back(
            {static_cast<std::uint32_t>(own.size()), static_cast<std::uint32_t>(digits.size())});
    }
    own.push_back(value);
}

std::string Column::decimal(std::size_t at) const {
    const auto cell = std::ranges::lower_bound(long_cells, at, {}, &LongCell::row);
    if (cell == long_cells.end() || cell->row != at) return fmt::format("{}", own[at]);
    const std::size_t begin = cell == long_cells.begin() ? 0 : (cell - 1)->end;
    return digits.substr(begin, cell->end - begin);
}

std::size_t Data::rows() const {
    std::size_t count = 0;
    for (const DataTable& table : tables) count += table.rows;
    return count;
}

Data chosen_fits(const Data& data, std::span<const std::size_t> fits) {
    Data chosen{.fits = fits.size()};
    for (const DataTable& table : data.tables) {
        DataTable& kept = chosen.tables.emplace_back(DataTable{.rows = table.rows});
        if (!table.starts.empty()) {
            kept.starts = {0};
            for (const std::size_t fit : fits)
                kept.starts.push_back(kept.starts.back() + table.starts[fit + 1] - table.starts[fit]);
        }
        for (const Column& column : table.columns) {
            Column& copy = kept.columns.emplace_back(column.is_shared ? column : Column());
            if (column.is_shared) continue;
            for (const std::size_t fit : fits) {
                for (std::size_t row = table.first_row(fit); row < table.first_row(fit + 1); ++row)
                    copy.append(column[row]);
            }
        }
    }
    for (const Column& guesses : data.guesses) {
        Column& copy = chosen.guesses.emplace_back();
        for (const std::size_t fit : fits.first(guesses.size() > 0 ? fits.size() : 0))
            copy.append(guesses[fit]);
    }
    return chosen;
}

static Column part_of(const Column& column, std::size_t first, std::size_t count) {
    if (column.is_shared || column.size() == 0) std::tie(first, count) = std::pair(0, column.size());
    if (!column.floats.empty())
        return {.floats = column.floats.subspan(first, count), .is_shared = column.is_shared};
    return {.doubles = (column.own.empty() ? column.doubles : std::span(column.own)).subspan(first, count),
            .is_shared = column.is_shared};
}

Data part_of(const Data& data, std::size_t first, std::size_t count) {
    Data part{.fits = count};
    for (const DataTable& table : data.tables) {
        const std::size_t row = table.first_row(first);
        DataTable& kept = part.tables.emplace_back(DataTable{.rows = table.rows});
        for (std::size_t fit = first; fit <= first + count && !table.starts.empty(); ++fit)
            kept.starts.push_back(table.starts[fit] - row);
        for (const Column& column : table.columns)
            kept.columns.push_back(part_of(column, row, table.first_row(first + count) - row));
    }
    for (const Column& guesses : data.guesses) part.guesses.push_back(part_of(guesses, first, count));
    return part;
}

Data single_fit(const Data& data, std::size_t fit) {
    Data own = chosen_fits(data, {&fit, 1});
    own.fits = 0;
    own.guesses.clear();
    for (DataTable& table : own.tables) {
        if (!table.starts.empty()) table.rows = std::exchange(table.starts, {}).back();
    }
    return own;
}

}  // namespace rootsweep
