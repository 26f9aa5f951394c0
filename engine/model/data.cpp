#include "model/data.hpp"

#include <fmt/core.h>

#include <algorithm>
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
    return chosen;
}

Data single_fit(const Data& data, std::size_t fit) {
    Data own = chosen_fits(data, {&fit, 1});
    own.fits = 0;
    for (DataTable& table : own.tables) {
        if (!table.starts.empty()) table.rows = std::exchange(table.starts, {}).back();
    }
    return own;
}

}  // namespace rootsweep
